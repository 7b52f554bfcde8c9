//! Work survives anyway.

use anyhow::Result;

use crate::changes::Change;
use crate::context::Context;
use crate::event::{Reply, ToolCall};
use crate::verdict::Rule;
use std::path::Path;

pub const RULES: &[&Rule] = &[];

/// Whether the snapshot taken before this call holds the file as it is now.
pub fn holds(_cx: &Context, _path: &Path) -> bool {
    true
}

pub fn after_tool(
    _cx: &Context,
    _call: &ToolCall,
    _changes: &[Change],
    _reply: &mut Reply,
) -> Result<()> {
    Ok(())
}
