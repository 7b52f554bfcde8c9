//! Keeps a multi-stage job moving.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::turn;
use crate::context::Context;
use crate::event::{Reply, Stop};
use crate::os::Stamp;
use crate::stack::rebuildable;
use crate::state::document::Document;
use crate::state::flow::{Flow, Ledger, State};
use crate::verdict::{Level, Rule};

const UNFINISHED: Rule = Rule {
    id: "flow.unfinished",
    level: Level::Deny,
    summary: "Sends the agent back to the next stage of an active flow",
};

pub const RULES: &[&Rule] = &[&UNFINISHED];

const MOST_NUDGES: u32 = 25;
const MOST_IDLE_NUDGES: u32 = 2;
/// Bounds the look at a folder that git does not know.
const MOST_FILES_WALKED: usize = 20_000;

const WAYS_OUT: &str = "If you cannot go on, run `hookkit flow block 'why'`; if you need the \
    user's approval, `hookkit flow await 'for what'`; if the user wants something else, \
    `hookkit flow pause`.";

/// Counted for the session, so that dropping a flow and starting another wins no more of them.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Nudges {
    since_prompt: u32,
    /// How many in a row were given at `progress`.
    in_place: u32,
    progress: u64,
    /// Whether the user knows why there are no more.
    explained: bool,
}

impl Nudges {
    /// Counts one more, or else says once why there are no more.
    fn take(&mut self, progress: u64) -> Result<(), Option<String>> {
        if progress != self.progress {
            (self.progress, self.in_place) = (progress, 0);
        }
        let why = if self.in_place >= MOST_IDLE_NUDGES {
            format!("{MOST_IDLE_NUDGES} nudges in a row changed nothing")
        } else if self.since_prompt >= MOST_NUDGES {
            format!("the agent has had {MOST_NUDGES} nudges")
        } else {
            self.in_place += 1;
            self.since_prompt += 1;
            self.explained = false;
            return Ok(());
        };
        Err((!mem::replace(&mut self.explained, true)).then_some(why))
    }
}

pub fn at_prompt(cx: &Context) -> Result<()> {
    nudges(cx).map_or(Ok(()), |nudges| nudges.amend(|nudges| nudges.since_prompt = 0))
}

pub fn at_stop(cx: &Context, stop: &Stop, reply: &mut Reply) -> Result<()> {
    if !cx.is_on(&UNFINISHED) || stop.background_tasks_running || asks(&stop.last_message) {
        return Ok(());
    }
    let (Some(nudges), Some((root, flow))) = (nudges(cx), worked_on(cx)?) else { return Ok(()) };

    let progress = progress(cx, &root, &flow)?;
    match nudges.update(|nudges| nudges.take(progress))? {
        Ok(()) => {
            let advice = format!("{} {WAYS_OUT}", flow.next_step().unwrap_or_default());
            turn::send_back(cx, &UNFINISHED, &flow.headline(), &advice, reply);
        }
        Err(Some(why)) if cx.level(&UNFINISHED) > Level::Warn => {
            let (headline, rule) = (flow.headline(), UNFINISHED.id);
            reply.to_user.push(format!("{headline} The turn ends because {why}. [{rule}]"));
        }
        Err(_) => {}
    }
    Ok(())
}

/// What a session that is starting should know of an unfinished flow.
pub fn describe(cx: &Context) -> Result<Option<String>> {
    let flow = Ledger::around(cx, &cx.origin.cwd).load()?;
    Ok(flow.and_then(|flow| Some(format!("{} {}", flow.headline(), flow.next_step()?))))
}

fn nudges(cx: &Context) -> Option<Document<Nudges>> {
    Some(cx.session.as_ref()?.document("flow"))
}

/// The active flow that this session has worked on, where it stands now or where it started.
fn worked_on(cx: &Context) -> Result<Option<(PathBuf, Flow)>> {
    let Some(session) = &cx.origin.session_id else { return Ok(None) };
    for folder in [&cx.origin.cwd, &cx.project.root] {
        let ledger = Ledger::around(cx, folder);
        let binds = |flow: &Flow| flow.state == State::Active && flow.sessions.contains(session);
        if let Some(flow) = ledger.load()?.filter(binds) {
            return Ok(Some((ledger.root, flow)));
        }
    }
    Ok(None)
}

fn asks(message: &str) -> bool {
    let is_trimming = |c: char| c.is_whitespace() || "*_)\"'”’".contains(c);
    message.trim_end_matches(is_trimming).ends_with(['?', '？', '؟'])
}

/// A number that changes when the ledger or the tree does.
fn progress(cx: &Context, root: &Path, flow: &Flow) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    (&flow.name, &flow.stages).hash(&mut hasher);
    let files: Vec<PathBuf> = if let Some(repo) = cx.repos.at(root) {
        let status = repo.status()?;
        status.head.hash(&mut hasher);
        let changed = status.changed.iter().map(|changed| &changed.path);
        changed.chain(&status.untracked).cloned().collect()
    } else {
        let walk = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| {
            entry.path() != cx.state.root && !rebuildable::is_tool_folder(entry.path())
        });
        walk.take(MOST_FILES_WALKED).flatten().map(walkdir::DirEntry::into_path).collect()
    };
    for file in files {
        (fs::symlink_metadata(&file).ok().map(|meta| Stamp::of(&meta)), file).hash(&mut hasher);
    }
    Ok(hasher.finish())
}
