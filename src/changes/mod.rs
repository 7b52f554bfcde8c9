//! What a tool call changed: one look at the tree before it and one after, which the snapshot,
//! `format` and `done` share.

mod compare;
mod edit;
mod head_start;
mod look;
mod lost;
mod notice;
mod reach;
mod reader;
mod shell;
mod walk;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use head_start::HeadStart;
pub use notice::{Notice, Repaired};
use reach::Reach;
use shell::Looks;
pub use walk::work_below;

use crate::context::Context;
use crate::effect::{self, Effect, Step};
use crate::event::{Action, ToolCall, ToolResult};
use crate::state::authorship::Authorship;
use crate::state::session::Session;
use crate::state::snapshots::{Digest, Store};
use crate::verdict::{Finding, Level, Rule};

/// With this off, the looks keep no contents.
pub const SNAPSHOT: Rule = Rule {
    id: "undo.snapshot",
    level: Level::Warn,
    summary: "Saves uncommitted work before a shell call that may change files",
};

/// A file whose contents differ after the call.
///
/// A shell call's changes leave out ignored files, and files that git took from one commit's
/// version to another's.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// Whether git or `undo` put it in this state (a merge, a stash, a revert) and nobody edited it.
    pub by_git: bool,
    earlier: Earlier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

/// Where a file's old contents are.
#[derive(Clone, Debug)]
enum Earlier {
    Unknown,
    Text(String),
    Stored(Digest),
    Committed(String),
}

impl Change {
    /// The file as it was before the call, if that can be had.
    pub fn before(&self, cx: &Context) -> Option<Vec<u8>> {
        match &self.earlier {
            Earlier::Unknown => None,
            Earlier::Text(text) => Some(text.clone().into_bytes()),
            Earlier::Stored(digest) => Store::of(cx).objects.read(*digest).ok(),
            Earlier::Committed(commit) => {
                cx.repos.containing(&self.path)?.read_committed(commit, &self.path)
            }
        }
    }
}

/// Begins the first look, if the call is one that gets a snapshot.
pub fn head_start(cx: &Context, call: &ToolCall, steps: &[Step]) -> Option<HeadStart> {
    let is_shell = matches!(call.action, Action::Shell { .. });
    (is_shell && cx.session.is_some() && !effect::is_read_only(steps)).then(|| HeadStart::new(cx))
}

/// Takes the first look, for a call that may run. `findings` is what the guard foresaw.
pub fn before(
    cx: &Context,
    call: &ToolCall,
    steps: &[Step],
    findings: &[Finding],
    head_start: Option<HeadStart>,
) -> Result<()> {
    let Some(session) = &cx.session else { return Ok(()) };
    let views =
        steps.iter().filter(|step| step.reachable).try_for_each(|step| match &step.effect {
            Effect::View { path } => session.note_seen(step.host.as_deref(), path),
            _ => Ok(()),
        });
    let look = match (&call.action, head_start) {
        (Action::Edit(edit), _) => edit::before(cx, session, edit),
        (Action::Shell { command, .. }, Some(HeadStart { store, checked })) => {
            let reach = Reach::of(cx, steps, findings);
            Looks { cx, store: &store }.before(&call.id, command, reach, checked)
        }
        _ => Ok(()),
    };
    look.and(views)
}

/// Takes the second look. After a read-only call it costs one failed lookup.
pub fn after(cx: &Context, call: &ToolCall, result: &ToolResult) -> Result<Vec<Change>> {
    let Some(session) = &cx.session else { return Ok(Vec::new()) };
    match &call.action {
        Action::Edit(edit) => edit::after(cx, session, edit, result),
        Action::Shell { .. } => {
            Looks { cx, store: &Store::of(cx) }.after(session, &call.id, &result.ending)
        }
        _ => Ok(Vec::new()),
    }
}

/// Notes that hookkit itself rewrote a file, so that it is not taken for someone else's edit.
pub fn rewrote(cx: &Context, path: &Path) -> Result<()> {
    let Some(session) = &cx.session else { return Ok(()) };
    update_authorship(session, |authorship| authorship.carry_on(path, Digest::of_file(path)))
}

/// Records what the last call has lost, if no hook has looked since it started.
pub fn settle_last_call(cx: &Context, store: &Store) -> Result<()> {
    Looks { cx, store }.settle_last_call()
}

/// A damaged record is started afresh, which costs a prompt at worst.
fn update_authorship<R>(session: &Session, change: impl Fn(&mut Authorship) -> R) -> Result<R> {
    let record = session.authorship();
    record.update(&change).or_else(|_| record.remove().and_then(|()| record.update(&change)))
}
