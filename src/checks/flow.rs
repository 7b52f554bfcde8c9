//! Keeps a multi-stage job moving.

use anyhow::Result;

use crate::context::Context;
use crate::event::{Reply, Stop};
use crate::verdict::Rule;

pub const RULES: &[&Rule] = &[];

pub fn at_stop(_cx: &Context, _stop: &Stop, _reply: &mut Reply) -> Result<()> {
    Ok(())
}
