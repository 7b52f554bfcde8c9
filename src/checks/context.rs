//! What a new session should know.

use anyhow::Result;

use crate::context::Context;
use crate::event::Reply;
use crate::verdict::Rule;

pub const RULES: &[&Rule] = &[];

pub fn at_start(_cx: &Context, _reply: &mut Reply) -> Result<()> {
    Ok(())
}
