//! Write things down before the context runs out.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::turn;
use crate::context::Context;
use crate::event::{Reply, Stop};
use crate::state::document::Document;
use crate::verdict::{Level, Rule};

const DUE: Rule = Rule {
    id: "handoff.due",
    level: Level::Deny,
    summary: "Asks once for the handoff file when usage reaches `[handoff] tokens`, if that is set",
};

pub const RULES: &[&Rule] = &[&DUE];

/// Even a session that is compacted and full again before every stop gets to end its turn.
const MOST_IN_A_ROW: u32 = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
struct Asked {
    since_compaction: bool,
    /// At how many stops in a row.
    in_a_row: u32,
}

impl Asked {
    /// Whether to ask at this stop.
    fn take(&mut self, is_due: bool) -> bool {
        let asks = is_due && !self.since_compaction && self.in_a_row < MOST_IN_A_ROW;
        self.since_compaction |= asks;
        self.in_a_row = if asks { self.in_a_row + 1 } else { 0 };
        asks
    }
}

/// Returns whether a handoff is due. `tokens_used` reads the main thread's usage from a transcript.
pub fn at_stop(
    cx: &Context,
    stop: &Stop,
    tokens_used: fn(&Path) -> io::Result<u64>,
    reply: &mut Reply,
) -> Result<bool> {
    let asked = asked(cx).filter(|_| !stop.background_tasks_running);
    let (Some(asked), Some(transcript)) = (asked, &cx.origin.transcript) else { return Ok(false) };
    let tokens =
        tokens_used(transcript).with_context(|| format!("cannot read {}", transcript.display()))?;
    let is_due = tokens >= cx.config().handoff.tokens;
    if asked.update(|asked| asked.take(is_due))? {
        let file = cx.show(&file(cx));
        let facts = format!("This session has used {tokens} tokens, so {file} is due a refresh.");
        let advice = "Write down the goal, what is done, what is left, the decisions made and how \
                      to check the work, so that a new session can go on from it. Then end the turn.";
        turn::send_back(cx, &DUE, &facts, advice, reply);
    }
    Ok(is_due)
}

pub fn at_start(cx: &Context, after_compaction: bool, reply: &mut Reply) -> Result<()> {
    let Some(asked) = asked(cx) else { return Ok(()) };
    let file = file(cx);
    if file.is_file() {
        let file = cx.show(&file);
        reply.to_agent.push(format!("{file} holds handoff notes: read it before going on."));
    }
    if after_compaction {
        asked.update(|asked| asked.since_compaction = false)?;
    }
    Ok(())
}

/// For `doctor`, if a threshold is set.
pub fn describe(cx: &Context) -> Option<String> {
    let tokens = cx.config().handoff.tokens;
    is_on(cx).then(|| format!("asks for {} at {tokens} tokens", cx.show(&file(cx))))
}

fn is_on(cx: &Context) -> bool {
    cx.config().handoff.tokens > 0 && cx.is_on(&DUE)
}

fn file(cx: &Context) -> PathBuf {
    crate::paths::lexical(&cx.project.root.join(&cx.config().handoff.file))
}

fn asked(cx: &Context) -> Option<Document<Asked>> {
    Some(cx.session.as_ref().filter(|_| is_on(cx))?.document("handoff"))
}
