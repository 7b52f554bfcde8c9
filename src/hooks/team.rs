//! Runs the team's own hook programs.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Received;
use crate::checks::custom;
use crate::claude::{answer, payload};
use crate::config::TeamHook;
use crate::context::Context;
use crate::event::Reply;
use crate::verdict::{Decision, Finding, Level};
use crate::{process, text};

/// With the guard's own work, this stays below the timeout in the wiring.
const TEAM_GUARD_TIME: Duration = Duration::from_secs(5);
const OTHER_TIME: Duration = Duration::from_secs(20);
/// How often they may send the agent back for one prompt.
const MOST_REFUSED_STOPS: u32 = 3;
const REFUSED_STOPS: &str = "team-stops";

pub(super) fn has_hooks(cx: &Context) -> bool {
    // `doctor` probes without a session, and must not start them.
    cx.session.is_some() && !cx.config().hooks.is_empty() && cx.is_on(&custom::HOOK)
}

/// Runs the programs for this event side by side.
fn run<'cx>(
    cx: &'cx Context,
    received: &Received,
    tool: Option<&str>,
) -> Vec<(&'cx TeamHook, Result<Reply>)> {
    if !has_hooks(cx) {
        return Vec::new();
    }
    let is_guard = payload::is_guarded(received.event_name);
    let event = if is_guard { payload::GUARD_EVENT } else { received.event_name };
    let applies = |hook: &&TeamHook| {
        let takes = |tool| hook.tools.is_empty() || hook.tools.iter().any(|listed| listed == tool);
        format!("{:?}", hook.event) == event && tool.is_none_or(takes)
    };
    let root = &cx.project.root;
    let start = |hook: &TeamHook| {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(&hook.command).current_dir(root);
        let time = if is_guard { TEAM_GUARD_TIME } else { OTHER_TIME };
        answer::read(event, &process::run(&mut command, received.payload.as_bytes(), time)?)
    };
    let hooks: Vec<_> = cx.config().hooks.iter().filter(applies).collect();
    std::thread::scope(|scope| {
        let running: Vec<_> =
            hooks.iter().map(|hook| (*hook, scope.spawn(|| start(hook)))).collect();
        let join = |thread: std::thread::ScopedJoinHandle<_>| {
            thread.join().unwrap_or_else(|_| anyhow::bail!("it crashed"))
        };
        running.into_iter().map(|(hook, thread)| (hook, join(thread))).collect()
    })
}

/// Their objections to a call. One that fails is an objection too.
pub(super) fn guard(
    cx: &Context,
    received: &Received,
    tool: &str,
    reply: &mut Reply,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (hook, answer) in run(cx, received, Some(tool)) {
        let finding =
            |level, reason| Finding { level, ..Finding::new(&custom::HOOK, &hook.command, reason) };
        match answer {
            Ok(answer) => {
                let level = if answer.decision == Decision::Ask { Level::Ask } else { Level::Deny };
                let reason = format!("stops this call: {}", text::printable(&answer.reason, 1000));
                findings
                    .extend((answer.decision != Decision::Pass).then(|| finding(level, reason)));
                reply.add_messages(answer);
            }
            Err(error) => {
                let reason = format!(
                    "is a hook of this project that failed ({error:#}). Fix it, or take it out of the config."
                );
                findings.push(finding(Level::Deny, reason));
            }
        }
    }
    findings
}

/// Their answers to an event that guards nothing, where a refusal is a message to the agent.
pub(super) fn notify(cx: &Context, received: &Received, tool: Option<&str>, reply: &mut Reply) {
    for (hook, answer) in run(cx, received, tool) {
        match answer {
            Ok(mut answer) => {
                if answer.decision != Decision::Pass {
                    answer.to_agent.push(std::mem::take(&mut answer.reason));
                }
                reply.add_messages(answer);
            }
            Err(error) => reply.to_user.push(super::fault_notice(
                &format!("`{}` failed", hook.command),
                &format!("{error:#}"),
            )),
        }
    }
}

/// As [`notify`], where any message to the agent keeps the turn going, so they are counted.
pub(super) fn at_stop(cx: &Context, received: &Received, reply: &mut Reply) -> Result<()> {
    let mut theirs = Reply::default();
    notify(cx, received, None, &mut theirs);
    if let Some(session) = cx.session.as_ref().filter(|_| !theirs.to_agent.is_empty()) {
        let refused = session.document(REFUSED_STOPS).update(|count: &mut u32| {
            *count += 1;
            *count
        })?;
        if refused > MOST_REFUSED_STOPS {
            theirs.to_user.append(&mut theirs.to_agent);
        }
    }
    reply.add_messages(theirs);
    Ok(())
}

pub(super) fn at_prompt(cx: &Context) -> Result<()> {
    match &cx.session {
        Some(session) if has_hooks(cx) => session.document::<u32>(REFUSED_STOPS).remove(),
        _ => Ok(()),
    }
}
