//! Verifies the wiring by reading it as the client does, and then by running it.

mod policy;
mod probes;
mod wiring;

use std::time::SystemTime;

use anyhow::Result;
pub use probes::prove_guard;
use serde::Serialize;
pub use wiring::of_managed_settings;

use crate::claude::wiring::STANDARD;
use crate::context::Context;
use crate::install::binary::{Guard, VERSION};
use crate::install::setup;
use crate::state::fired;

const RUN_FIX: &str = "Run `hookkit doctor --fix`.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// The guards work, but something deserves a look.
    Warning,
    Problem,
}

#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// The part that was examined, in one word.
    pub subject: &'static str,
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Diagnosis {
    fn ok(subject: &'static str, message: impl Into<String>) -> Self {
        Self { subject, status: Status::Ok, message: message.into(), fix: None }
    }

    fn warning(subject: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warning, fix: Some(fix.into()), ..Self::ok(subject, message) }
    }

    fn problem(subject: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Problem, ..Self::warning(subject, message, fix) }
    }
}

pub fn is_healthy(diagnoses: &[Diagnosis]) -> bool {
    diagnoses.iter().all(|diagnosis| diagnosis.status != Status::Problem)
}

pub fn examine(cx: &Context) -> Result<Vec<Diagnosis>> {
    let audiences = setup::audiences(cx);
    let mut found = wiring::examine(cx, &audiences);
    if audiences.is_empty() {
        return Ok(found);
    }
    let guard = Guard::inspect(cx)?;
    found.push(of_binary(cx, &guard));
    found.extend(policy::of_config(cx, &audiences));
    let can_run = matches!(guard, Guard::Same | Guard::Newer(_) | Guard::Stale(_));
    let root = &cx.project.root;
    std::thread::scope(|scope| {
        // The session's start and the search for the stack each wait for a `git status`.
        let events = can_run.then(|| scope.spawn(|| probes::other_events(root)));
        if can_run {
            found.extend(prove_guard(cx));
        }
        let checks = cx.project.config_error.is_none().then(|| policy::of_checks(cx));
        let events = events.map(|events| events.join().expect("a panic ends the process"));
        found.extend(events.into_iter().chain(checks).flatten());
    });
    found.extend(wiring::of_neighbours(cx));
    Ok(found)
}

fn of_binary(cx: &Context, guard: &Guard) -> Diagnosis {
    let path = cx.show(&cx.state.binary());
    let flaw = match guard {
        Guard::Same => return Diagnosis::ok("binary", format!("{path} is hookkit {VERSION}")),
        Guard::Newer(version) => {
            let message = format!("{path} is hookkit {version}, newer than this {VERSION}");
            return Diagnosis::warning("binary", message, format!("Run `{path} doctor` instead."));
        }
        Guard::Stale(version) if version.to_string() == VERSION => {
            format!("is stale: it is another build of hookkit {VERSION} than this one")
        }
        Guard::Stale(version) => format!("is stale: it is hookkit {version}, not {VERSION}"),
        Guard::Missing if cx.state.bin_dir().exists() => {
            "is missing, so every guarded tool call is blocked".to_owned()
        }
        Guard::Missing => "is missing, so the guards are off".to_owned(),
        Guard::NotExecutable => "is not executable, so every guarded call is blocked".to_owned(),
        Guard::Foreign => "is a foreign or damaged program, not hookkit".to_owned(),
    };
    Diagnosis::problem("binary", format!("{path} {flaw}"), RUN_FIX)
}

/// When the client last called each hook in this project, to the minute.
pub fn last_fired(cx: &Context) -> Vec<(&'static str, Option<SystemTime>)> {
    let time = |event| fired::last(&cx.project.state_dir, event);
    STANDARD.iter().map(|line| (line.event, time(line.event))).collect()
}
