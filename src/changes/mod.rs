//! What a tool call changed: one look at the tree before it and one after, which the snapshot,
//! `format` and `done` share.

use std::path::PathBuf;

use anyhow::Result;

use crate::context::Context;
use crate::effect::Step;
use crate::event::{Reply, ToolCall, ToolResult};
use crate::verdict::Finding;

/// A file whose contents differ after the call.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// Whether git put it in this state (a pull, a switch, a stash, a revert) and nobody edited it.
    pub by_git: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

impl Change {
    /// The file as it was before the call, if that can be had.
    pub fn before(&self, _cx: &Context) -> Option<Vec<u8>> {
        None
    }
}

/// Takes the first look, for a call that may run. `findings` is what the guard foresaw.
pub fn before(
    _cx: &Context,
    _call: &ToolCall,
    _steps: &[Step],
    _findings: &[Finding],
    _reply: &mut Reply,
) -> Result<()> {
    Ok(())
}

/// Takes the second look. It costs nothing after a read-only call.
pub fn after(_cx: &Context, _call: &ToolCall, _result: &ToolResult) -> Result<Vec<Change>> {
    Ok(Vec::new())
}

/// Notes that hookkit itself rewrote a file, so that it is not taken for someone else's edit.
pub fn rewrote(_cx: &Context, _path: &std::path::Path) -> Result<()> {
    Ok(())
}
