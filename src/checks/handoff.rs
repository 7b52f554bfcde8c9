//! Write things down before the context runs out.

use anyhow::Result;

use crate::context::Context;
use crate::event::{Reply, Stop};
use crate::verdict::Rule;

pub const RULES: &[&Rule] = &[];

pub fn at_stop(_cx: &Context, _stop: &Stop, _reply: &mut Reply) -> Result<()> {
    Ok(())
}

pub fn at_start(_cx: &Context, _after_compaction: bool, _reply: &mut Reply) -> Result<()> {
    Ok(())
}
