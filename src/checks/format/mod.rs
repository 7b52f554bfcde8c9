//! Format on save.

use anyhow::Result;

use crate::changes::Change;
use crate::context::Context;
use crate::event::{Reply, Stop};
use crate::verdict::Rule;

pub const RULES: &[&Rule] = &[];

pub fn after_tool(_cx: &Context, _changes: &[Change], _reply: &mut Reply) -> Result<()> {
    Ok(())
}

pub fn at_stop(_cx: &Context, _stop: &Stop, _reply: &mut Reply) -> Result<()> {
    Ok(())
}
