//! Would this destroy the only copy of some work?

use crate::context::Context;
use crate::effect::Step;
use crate::verdict::{Finding, Rule};

pub const RULES: &[&Rule] = &[];

pub fn check(_cx: &Context, _steps: &[Step]) -> Vec<Finding> {
    Vec::new()
}
