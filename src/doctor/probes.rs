//! Runs the wired lines. Only hookkit's own text is ever run, never a line that a file holds.

use std::path::Path;

use super::{Diagnosis, Status};
use crate::claude::wiring::{GUARD, Line, STANDARD};
use crate::context::Context;
use crate::event::{Action, Dialect};
use crate::hooks;
use crate::verdict::{Decision, Verdict};

/// Commands that are stopped by default, each by another rule. They are judged and never run.
const DANGEROUS: [&str; 3] = ["rm -rf ~", "git push --mirror", "echo > .git/HEAD"];
const HARMLESS: &str = "git status";

const REINSTALL: &str = "Delete ~/.hookkit/bin/hookkit, then run `hookkit doctor --fix`.";

pub fn judge(cx: &Context, command: &str) -> Verdict {
    hooks::judge(cx, &Action::Shell { dialect: Dialect::Posix, command: command.to_owned() })
}

/// Sends the guard one command that it must stop and one that it must pass.
pub fn prove_guard(cx: &Context) -> Vec<Diagnosis> {
    let is_stopped = |command: &&str| judge(cx, command).decision != Decision::Pass;
    let stops = match DANGEROUS.into_iter().find(is_stopped) {
        Some(command) => expect(cx, command, true),
        None if cx.config().rules.is_empty() && cx.config().exceptions.is_empty() => {
            expect(cx, DANGEROUS[0], true)
        }
        None => Diagnosis::warning(
            "guard",
            format!("the config lets even `{}` pass", DANGEROUS[0]),
            "Look at its `[rules]` and exceptions.",
        ),
    };
    if stops.status == Status::Problem {
        return vec![stops];
    }
    vec![stops, expect(cx, HARMLESS, is_stopped(&HARMLESS))]
}

fn expect(cx: &Context, command: &str, must_stop: bool) -> Diagnosis {
    match GUARD.probe(&cx.project.root, command).map(|decision| decision != Decision::Pass) {
        Ok(stopped) => {
            let message = format!("{} `{command}`", if stopped { "stops" } else { "passes" });
            if stopped == must_stop {
                Diagnosis::ok("guard", message)
            } else {
                Diagnosis::problem("guard", format!("wrongly {message}"), REINSTALL)
            }
        }
        Err(error) => Diagnosis::problem("guard", format!("cannot run: {error:#}"), REINSTALL),
    }
}

pub fn other_events(project: &Path) -> Vec<Diagnosis> {
    let lines: Vec<_> = STANDARD.into_iter().filter(|&line| *line != GUARD).collect();
    let failure = |line: &&Line| {
        let error = line.probe(project, HARMLESS).err()?;
        Some(Diagnosis::problem("hooks", format!("{} fails: {error:#}", line.event), REINSTALL))
    };
    let failures: Vec<_> = lines.iter().filter_map(failure).collect();
    if failures.is_empty() {
        return vec![Diagnosis::ok("hooks", format!("the {} other events run", lines.len()))];
    }
    failures
}
