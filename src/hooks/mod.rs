//! What happens on each event: which checks run, in which order, and what a fault means.

mod judge;
mod team;
pub mod watchdog;

use std::time::{Duration, Instant};

use anyhow::Result;
pub use judge::{explain, judge};

use crate::checks::{self, context, done, flow, format, handoff, scope, undo};
use crate::claude::{shell, usage};
use crate::context::Context;
use crate::event::{Action, Event, Reply, Stop, ToolCall, ToolResult};
use crate::state::{fired, log};
use crate::verdict::Decision;
use crate::{changes, eval, install, os, state, text};

/// The guard answers before the client's timeout of 10 s, with or without its snapshot.
const GUARD_TIME: Duration = Duration::from_secs(9);

/// An event as it arrived, for the team's own hook programs.
pub struct Received<'a> {
    pub event_name: &'a str,
    pub payload: &'a str,
}

pub fn respond(cx: &Context, event: &Event, received: &Received) -> Reply {
    let mut reply = Reply::default();
    match event {
        Event::BeforeTool(call) => before_tool(cx, call, received, &mut reply),
        Event::AfterTool(call, result) => {
            after_tool(cx, call, result, &mut reply);
            team::notify(cx, received, Some(&call.tool), &mut reply);
        }
        Event::Prompt => {
            attempt(cx, "done", &mut reply, |_| done::at_prompt(cx));
            attempt(cx, "flow", &mut reply, |_| flow::at_prompt(cx));
            attempt(cx, "custom", &mut reply, |_| team::at_prompt(cx));
            team::notify(cx, received, None, &mut reply);
        }
        Event::TasksEnded(tasks) => {
            attempt(cx, "done", &mut reply, |_| done::after_tasks(cx, tasks));
            team::notify(cx, received, None, &mut reply);
        }
        Event::Stop(stop) => at_stop(cx, stop, received, &mut reply),
        Event::SessionStart { after_compaction } => {
            attempt(cx, "context", &mut reply, |reply| context::at_start(cx, reply));
            // The checks' messages name `hookkit` commands.
            attempt(cx, "context", &mut reply, |_| shell::add_to_path(&cx.state.bin_dir()));
            attempt(cx, "handoff", &mut reply, |reply| {
                handoff::at_start(cx, *after_compaction, reply)
            });
            team::notify(cx, received, None, &mut reply);
        }
        Event::SettingsChanged(file) => {
            if let Some(objection) = install::objection_to_change(cx, file) {
                (reply.decision, reply.reason) = (Decision::Deny, objection);
            }
        }
    }
    if cx.session.is_some() {
        fired::note(&cx.project.state_dir, received.event_name);
    }
    if matches!(event, Event::BeforeTool(_) | Event::SessionStart { .. }) {
        tell_of_config(cx, &mut reply);
    }
    reply
}

fn before_tool(cx: &Context, call: &ToolCall, received: &Received, reply: &mut Reply) {
    let started = Instant::now();
    let steps = eval::steps(cx, &call.action);
    let head_start = changes::head_start(cx, call, &steps);
    let mut findings = judge::weigh(cx, &call.action, &steps);
    let mut from_team = Reply::default();
    if team::has_hooks(cx) {
        watchdog::allow(GUARD_TIME.saturating_sub(started.elapsed()), None);
        findings
            .extend(judge::configured(cx, team::guard(cx, received, &call.tool, &mut from_team)));
    }
    let verdict = judge::verdict(cx, findings);
    *reply = explain(&cx.origin, &verdict);
    reply.add_messages(from_team);
    watchdog::allow(GUARD_TIME.saturating_sub(started.elapsed()), Some(reply.clone()));
    if !verdict.findings.is_empty() && cx.session.is_some() {
        log::record(cx, &call.tool, &subject(&call.action), verdict.decision, &verdict.findings);
    }
    if verdict.decision != Decision::Deny {
        let look = changes::before(cx, call, &steps, &verdict.findings, head_start);
        undo::before_tool(cx, call, &steps, look, reply);
        attempt(cx, "done", reply, |_| done::before_tool(cx, call, &steps));
    }
}

/// The command or path that a call is about.
fn subject(action: &Action) -> String {
    match action {
        Action::Shell { command, .. } => command.clone(),
        Action::Edit(edit) => os::to_text(&edit.path),
        Action::Read(path) => os::to_text(path),
        Action::Search(search) => search.pattern.clone(),
        Action::Other => String::new(),
    }
}

fn after_tool(cx: &Context, call: &ToolCall, result: &ToolResult, reply: &mut Reply) {
    let changed = attempt(cx, "undo", reply, |_| changes::after(cx, call, result));
    undo::after_tool(cx, call, reply);
    attempt(cx, "scope", reply, |reply| scope::after_tool(cx, &changed, reply));
    attempt(cx, "format", reply, |reply| format::after_tool(cx, &changed, reply));
    attempt(cx, "done", reply, |_| done::after_tool(cx, call, result, &changed));
}

fn at_stop(cx: &Context, stop: &Stop, received: &Received, reply: &mut Reply) {
    attempt(cx, "format", reply, |reply| format::at_stop(cx, stop, reply));
    let is_handoff_due =
        attempt(cx, "handoff", reply, |reply| handoff::at_stop(cx, stop, usage::latest, reply));
    attempt(cx, "done", reply, |reply| done::at_stop(cx, stop, reply));
    if !is_handoff_due {
        attempt(cx, "flow", reply, |reply| flow::at_stop(cx, stop, reply));
    }
    attempt(cx, "custom", reply, |reply| team::at_stop(cx, received, reply));
}

/// Runs work that guards nothing. If it fails, the user is told and the rest goes on.
fn attempt<T: Default>(
    cx: &Context,
    check: &str,
    reply: &mut Reply,
    work: impl FnOnce(&mut Reply) -> Result<T>,
) -> T {
    let error = match work(reply) {
        Ok(result) => return result,
        Err(error) => error,
    };
    // The cause may name a temporary file, and so differ each time.
    let what = format!("the {check} check failed");
    if state::is_out_of_space(&error) {
        undo::warn(cx, &error, reply);
    } else if cx.is_news(&what) {
        reply.to_user.push(fault_notice(&what, &format!("{error:#}")));
    }
    T::default()
}

fn fault_notice(what: &str, why: &str) -> String {
    format!(
        "hookkit: {}: {}. Run `hookkit doctor`.",
        text::printable(what, 120),
        text::printable(why, 300)
    )
}

fn tell_of_config(cx: &Context, reply: &mut Reply) {
    let project = &cx.project;
    if let Some(error) = &project.config_error {
        tell_once(cx, format!("hookkit: {error}. Changes need approval until it is fixed."), reply);
    }
    let unknown = project.unknown_keys(checks::rules());
    if !unknown.is_empty() {
        let keys = text::first_few(&unknown);
        tell_once(
            cx,
            format!("hookkit: {keys}. It is ignored; a newer hookkit may know it."),
            reply,
        );
    }
    if project.configured && !project.trusted {
        let notice = "hookkit: this clone is not trusted yet, so its config can only tighten the \
            guards and none of its programs is run. Run `hookkit init` to trust it.";
        tell_once(cx, notice.to_owned(), reply);
    }
}

fn tell_once(cx: &Context, notice: String, reply: &mut Reply) {
    if cx.is_news(&notice) {
        reply.to_user.push(notice);
    }
}
