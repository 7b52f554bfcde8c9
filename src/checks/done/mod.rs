//! "Done" needs evidence.

use anyhow::Result;

use crate::changes::Change;
use crate::context::Context;
use crate::effect::Step;
use crate::event::{Reply, Stop, ToolCall, ToolResult};
use crate::verdict::Rule;

pub const RULES: &[&Rule] = &[];

pub fn before_tool(_cx: &Context, _call: &ToolCall, _steps: &[Step]) -> Result<()> {
    Ok(())
}

pub fn after_tool(
    _cx: &Context,
    _call: &ToolCall,
    _result: &ToolResult,
    _changes: &[Change],
) -> Result<()> {
    Ok(())
}

pub fn at_prompt(_cx: &Context, _prompt: &str) -> Result<()> {
    Ok(())
}

pub fn at_stop(_cx: &Context, _stop: &Stop, _reply: &mut Reply) -> Result<()> {
    Ok(())
}
