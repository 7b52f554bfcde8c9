//! "Done" needs evidence.
//!
//! Tool calls leave a record of edits and test runs. When a turn ends on a claim of finished work,
//! `evidence` says what that record lacks.

pub mod claims;
mod commands;
mod evidence;
mod outcome;
mod packages;
mod plan;
mod record;
mod runs;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::claims::Claim;
use self::plan::Plan;
use self::record::Record;
use super::turn;
use crate::changes::Change;
use crate::config::TestEntry;
use crate::context::Context;
use crate::effect::Step;
use crate::event::{Action, Ending, Reply, Stop, ToolCall, ToolResult};
use crate::state::document::Document;
use crate::verdict::{Level, Rule};
use crate::{state, text};

const UNTESTED: Rule = Rule {
    id: "done.untested",
    level: Level::Deny,
    summary: "A claim of finished work when no test has passed since the code changed",
};
const FAILING: Rule = Rule {
    id: "done.failing",
    level: Level::Deny,
    summary: "A claim of finished work after a failed run that has not passed since",
};
const PARTIAL: Rule = Rule {
    id: "done.partial",
    level: Level::Deny,
    summary: "\"All tests pass\" or \"ready to merge\" when only some tests ran",
};

pub const RULES: &[&Rule] = &[&UNTESTED, &FAILING, &PARTIAL];

pub fn before_tool(cx: &Context, call: &ToolCall, steps: &[Step]) -> Result<()> {
    let Some(plan) = Plan::of(cx, steps) else { return Ok(()) };
    plan_of(cx, call).map_or(Ok(()), |document| document.save(&plan))
}

pub fn after_tool(
    cx: &Context,
    call: &ToolCall,
    result: &ToolResult,
    changes: &[Change],
) -> Result<()> {
    let Some(record) = record(cx) else { return Ok(()) };
    let plan = take_plan(cx, call)?;
    let code: Vec<_> = changes.iter().filter(|change| record::is_code(cx, &change.path)).collect();
    if code.is_empty() && plan.as_ref().is_none_or(|plan| plan.runs.is_empty()) {
        return Ok(());
    }
    record.update(|record| {
        record.note_changes(cx, &code, plan.as_ref());
        if let Some(plan) = plan {
            record.note_runs(cx, plan, result);
        }
    })
}

pub fn at_prompt(cx: &Context) -> Result<()> {
    amend(cx, |record| record.nudged_since_prompt = false)
}

pub fn after_tasks(cx: &Context, ended: &[(String, Ending)]) -> Result<()> {
    amend(cx, |record| ended.iter().for_each(|(id, ending)| record.note_task_end(id, ending)))
}

pub fn at_stop(cx: &Context, stop: &Stop, reply: &mut Reply) -> Result<()> {
    let Some(document) = record(cx).filter(|_| !stop.background_tasks_running) else {
        return Ok(());
    };
    let Some(mut record) = document.load()?.filter(Record::may_nudge) else { return Ok(()) };
    let Some(claim) = claims::read(&stop.last_message) else { return Ok(()) };
    record.read_background_output();
    let gaps = evidence::gaps(cx, &record, claim);
    if gaps.is_empty() || !document.update(Record::take_nudge)? {
        return Ok(());
    }
    let said = match claim {
        Claim::Finished => "that the work is done",
        Claim::AllPassing => "that all tests pass or that the work is ready",
    };
    for gap in gaps {
        let facts = format!("The last message says {said}, but {}.", gap.fact);
        turn::send_back(cx, gap.rule, &facts, &gap.advice, reply);
    }
    Ok(())
}

/// "`npm test`", or "`npm test` in web".
pub fn show_command(test: &TestEntry) -> String {
    text::placed(&format!("`{}`", text::printable(&test.command, 120)), &test.root)
}

/// The top of this project's checkout that holds `path`.
fn checkout_root(cx: &Context, path: &Path) -> Option<PathBuf> {
    match &cx.project.repo {
        Some(_) => cx.checkout_of(path).map(|repo| repo.root.clone()),
        None => path.starts_with(&cx.project.root).then(|| cx.project.root.clone()),
    }
}

fn record(cx: &Context) -> Option<Document<Record>> {
    document(cx, "done")
}

fn amend(cx: &Context, change: impl FnOnce(&mut Record)) -> Result<()> {
    record(cx).map_or(Ok(()), |record| record.amend(change))
}

/// A file of its own for each call, so that a call without tests never reads the record.
fn plan_of(cx: &Context, call: &ToolCall) -> Option<Document<Plan>> {
    document(cx, &format!("done-{}", state::key(call.id.as_bytes())))
}

fn take_plan(cx: &Context, call: &ToolCall) -> Result<Option<Plan>> {
    let is_shell = matches!(call.action, Action::Shell { .. });
    let Some(document) = plan_of(cx, call).filter(|_| is_shell) else { return Ok(None) };
    document.load()?.map(|plan| document.remove().map(|()| plan)).transpose()
}

fn document<T>(cx: &Context, name: &str) -> Option<Document<T>>
where
    T: serde::Serialize + serde::de::DeserializeOwned,
{
    let session = cx.session.as_ref().filter(|_| RULES.iter().any(|rule| cx.is_on(rule)))?;
    Some(session.document(name))
}
