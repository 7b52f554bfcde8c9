//! Work survives anyway: what the snapshot can hold, and what is said when work goes.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::changes::{self, Notice, Repaired, SNAPSHOT};
use crate::context::Context;
use crate::effect::{self, Step};
use crate::event::{Action, Reply, ToolCall};
use crate::state::snapshots::{Fate, Lost, Store};
use crate::verdict::{Level, Rule};
use crate::{os, state, text};

const NOTICE: Rule = Rule {
    id: "undo.notice",
    level: Level::Warn,
    summary: "Reports work that a call removed or reverted unforeseen",
};
pub const RULES: &[&Rule] = &[&SNAPSHOT, &NOTICE];

/// Whether the snapshot taken before this call holds the file or folder as it is now.
///
/// In a live session the contents are stored to make sure. Otherwise the bounds decide.
pub fn holds(cx: &Context, path: &Path) -> bool {
    let listing = cx.is_on(&SNAPSHOT).then(|| changes::work_below(cx, path)).flatten();
    let Some(listing) = listing.filter(|listing| listing.checkouts.is_empty()) else {
        return false;
    };
    let store = Store::of(cx);
    let mut total = 0;
    listing.files.iter().all(|path| {
        let Ok(metadata) = fs::symlink_metadata(path) else { return false };
        let (is_link, size) = (metadata.is_symlink(), metadata.len());
        let is_stored = || matches!(store.objects.put_path(path, is_link, size), Ok(Ok(_)));
        total += size;
        size <= store.bounds.file_bytes
            && total <= store.bounds.snapshot_bytes()
            && (cx.session.is_none() || !(is_link || metadata.is_file()) || is_stored())
    })
}

/// `look` is how the snapshot went. One that fails never stops the call: the user is warned once.
pub fn before_tool(
    cx: &Context,
    call: &ToolCall,
    steps: &[Step],
    look: Result<()>,
    reply: &mut Reply,
) {
    if !effect::is_read_only(steps) {
        after_tool(cx, call, reply);
    }
    if let Err(error) = look {
        warn(cx, &error, reply);
    }
}

pub fn after_tool(cx: &Context, call: &ToolCall, reply: &mut Reply) {
    if matches!(call.action, Action::Shell { .. }) {
        tell(cx, reply);
    }
}

/// Tells the agent and the user of a queued loss.
fn tell(cx: &Context, reply: &mut Reply) {
    let Some(notice) = Notice::take(cx).filter(|_| cx.is_on(&NOTICE)) else { return };
    let what = describe(cx, &[&notice.saved[..], &notice.unsaved[..]].concat());
    let mut message = match &notice.background_command {
        None => format!("hookkit: this command {what}, which git did not hold."),
        Some(command) => format!(
            "hookkit: something {what}, which git did not hold, after `{}` went to the background.",
            text::printable(command, 80)
        ),
    };
    if !notice.saved.is_empty() {
        let id = notice.id;
        // Without the note, the undo is only judged more strictly.
        let _ = cx.session.as_ref().map(|one| one.note_offered(cx.origin.subagent.as_ref(), id));
        // With the project gone, only its path leads to its store.
        let root = os::to_text(&cx.project.root);
        let place = if cx.project.root.exists() {
            String::new()
        } else {
            format!(" {}", text::printable(&text::quote(&root), 500))
        };
        message +=
            &format!(" If that was not meant, `hookkit undo {id}{place} --yes` brings it back.");
    }
    if !notice.unsaved.is_empty() {
        let names: Vec<_> = notice.unsaved.iter().map(|lost| cx.show(&lost.path)).collect();
        message += &format!(" The snapshot could not hold {}.", text::first_few(&names));
    }
    message += &format!(" [{}]", NOTICE.id);
    reply.to_agent.push(message.clone());
    reply.to_user.push(message);
}

/// "deleted a and b, and reverted c".
pub fn describe(cx: &Context, lost: &[Lost]) -> String {
    let name = |lost: &Lost| match &lost.fate {
        Fate::Deleted | Fate::DeletedWhileClean => ("deleted", cx.show(&lost.path)),
        Fate::GitData => ("destroyed", "git's own files".to_owned()),
        Fate::Reverted => ("reverted the edits in", cx.show(&lost.path)),
        Fate::Overwritten => ("overwrote", cx.show(&lost.path)),
        Fate::Unstaged => ("dropped the staged version of", cx.show(&lost.path)),
        Fate::Branch(name) => ("dropped the commits of", text::printable(name, 60)),
        Fate::Stash(commit) => ("dropped the stash", commit.chars().take(8).collect()),
    };
    let work = lost.iter().filter(|lost| lost.fate != Fate::DeletedWhileClean);
    let mut named: Vec<_> = work.map(name).collect();
    named.dedup();
    named.sort_by_key(|&(verb, _)| verb);
    let clauses = named.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let names: Vec<_> = group.iter().map(|(_, name)| name).collect();
        format!("{} {}", group[0].0, text::first_few(&names))
    });
    clauses.collect::<Vec<_>>().join(", and ")
}

/// For `doctor`: what the store holds, or why it cannot be relied on. It leaves nothing behind.
pub fn examine(cx: &Context) -> Result<String> {
    let store = Store::of(cx);
    store.try_writing()?;
    Ok(format!("saves uncommitted work, and has {}", text::count(store.ids().len(), "snapshot")))
}

/// Tells the user, once in a session, that a snapshot went wrong.
pub fn warn(cx: &Context, error: &anyhow::Error, reply: &mut Reply) {
    if state::is_out_of_space(error) {
        let notice = format!(
            "hookkit: the disk that holds {} is full. The guards go on, but until there is room, \
             `hookkit undo` may not be able to bring work back and the other checks may not run.",
            cx.show(&cx.state.root)
        );
        return reply.to_user.extend(cx.is_news(&notice).then_some(notice));
    }
    let is_repaired = error.is::<Repaired>();
    let topic = if is_repaired { "undo.repaired" } else { SNAPSHOT.id };
    if cx.is_on(&SNAPSHOT) && cx.is_news(topic) {
        let cause = text::printable(&format!("{error:#}"), 300);
        let outlook = if is_repaired {
            "The work is saved afresh, but older snapshots may be incomplete"
        } else {
            "Until that is put right, `hookkit undo` may not be able to bring work back"
        };
        reply.to_user.push(format!("hookkit: {cause}. {outlook}. [{}]", SNAPSHOT.id));
    }
}
