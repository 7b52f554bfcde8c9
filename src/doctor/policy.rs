//! Whether the config is sound, and whether the checks that depend on it can do their work.

use std::path::Path;

use anyhow::Result;

use super::Diagnosis;
use super::probes::judge;
use crate::config::{self, CommandRule};
use crate::context::Context;
use crate::install::setup::Audience;
use crate::stack::detect::{self, Stack};
use crate::stack::formatters;
use crate::verdict::{Level, check_of};
use crate::{checks, text};

pub fn of_config(cx: &Context, audiences: &[Audience]) -> Vec<Diagnosis> {
    let project = &cx.project;
    let error = project.config_error.iter().map(|error| {
        Diagnosis::problem("config", error.to_string(), "Correct it. Until then, changes stop.")
    });
    let unknown = project.unknown_keys(checks::rules()).into_iter().map(|key| {
        let fix = match &key.near_miss {
            Some(_) if key.is_misplaced() => {
                "Move it under its own heading, or above the first if it has none.".to_owned()
            }
            Some(near_miss) => format!("Rename it to `{near_miss}`."),
            None => "Remove it, or upgrade hookkit if a teammate has a newer one.".to_owned(),
        };
        let message = format!("{}: unknown key `{}`", key.file.display(), key.key);
        Diagnosis::problem("config", message, fix)
    });
    let mut found: Vec<_> = error.chain(unknown).collect();
    if found.is_empty() {
        let state = if project.configured { "is valid" } else { "is absent, so defaults apply" };
        found.push(Diagnosis::ok("config", format!("the config {state}")));
    }
    if !project.trusted && (project.configured || audiences != [Audience::User]) {
        let message =
            "this clone is not trusted: its config only tightens, and nothing is formatted";
        found.push(Diagnosis::warning("trust", message, "If you trust it, run `hookkit init`."));
    }
    found
}

pub fn of_checks(cx: &Context) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    if cx.project.trusted {
        let stack = detect::detect(cx, &cx.project.root);
        found.extend(when_on(cx, "format", || of_formatters(cx, &stack)));
        found.extend(when_on(cx, "done", || of_tests(cx, &stack)));
    }
    found.extend(when_on(cx, "undo", || vec![of_snapshots(cx)]));
    found.extend(checks::handoff::describe(cx).map(|it| Diagnosis::ok("handoff", it)));
    found.extend(of_state("flow", checks::flow::describe(cx), "Run `hookkit flow abort`."));
    found.extend(of_state(
        "scope",
        checks::scope::describe(cx),
        "Run `hookkit scope clear --all`.",
    ));
    found.extend(cx.config().commands.iter().flat_map(|rule| of_custom_rule(cx, rule)));
    found
}

fn of_snapshots(cx: &Context) -> Diagnosis {
    match checks::undo::examine(cx) {
        Ok(state) => Diagnosis::ok("undo", state),
        Err(error) => Diagnosis::warning(
            "undo",
            text::printable(&format!("no work is being saved: {error:#}"), 400),
            "Make room on that disk, or make the folder writable.",
        ),
    }
}

/// A check that does nothing until somebody starts it, from the state that its hook would read.
fn of_state(check: &'static str, state: Result<Option<String>>, fix: &str) -> Option<Diagnosis> {
    match state {
        Ok(active) => Some(Diagnosis::ok(check, active?)),
        Err(error) => Some(Diagnosis::problem(check, format!("{error:#}"), fix)),
    }
}

fn when_on(
    cx: &Context,
    check: &'static str,
    examine: impl FnOnce() -> Vec<Diagnosis>,
) -> Vec<Diagnosis> {
    if checks::rules().any(|rule| check_of(rule.id) == check && cx.is_on(rule)) {
        examine()
    } else {
        vec![Diagnosis::ok(check, "is switched off")]
    }
}

fn drift(check: &'static str, message: &str, advice: &str) -> Diagnosis {
    let message = format!("the config has drifted: {message}");
    Diagnosis::warning(check, message, format!("{advice} in {}.", config::FILE))
}

fn of_formatters(cx: &Context, stack: &Stack) -> Vec<Diagnosis> {
    let listed = &cx.config().formatters;
    let mut found = Vec::new();
    let mut working = Vec::new();
    let is_same = |entry: &config::FormatterEntry, adopted: &detect::Formatter| {
        entry.tool.eq_ignore_ascii_case(adopted.tool)
            && cx.project.root.join(&entry.root) == cx.project.root.join(&adopted.root)
    };
    for adopted in &stack.formatters {
        let name = text::placed(adopted.tool, &adopted.root);
        if !listed.is_empty() && !listed.iter().any(|entry| is_same(entry, adopted)) {
            let message = format!("the project now uses {name}");
            found.push(drift("format", &message, "Add a `[[formatter]]` for it"));
        } else if adopted.installed {
            working.push(name);
        } else {
            let message = format!("{name} is missing, so edits are not formatted");
            found.push(Diagnosis::warning(
                "format",
                message,
                "Install it, as you would for this project.",
            ));
        }
    }
    for entry in listed {
        if formatters::named(&entry.tool).is_none() {
            let message = format!("hookkit knows no formatter called `{}`", entry.tool);
            found.push(Diagnosis::problem("format", message, "Use a name from `hookkit detect`."));
        } else if !stack.formatters.iter().any(|adopted| is_same(entry, adopted)) {
            let message = format!(
                "nothing shows that the project uses {}",
                text::placed(&entry.tool, &entry.root)
            );
            found.push(drift("format", &message, "If it does not, remove its `[[formatter]]`"));
        }
    }
    if !working.is_empty() {
        found.insert(0, Diagnosis::ok("format", format!("uses {}", text::first_few(&working))));
    } else if found.is_empty() {
        found.push(Diagnosis::ok("format", "has nothing to do: the project has no formatter"));
    }
    found
}

fn of_tests(cx: &Context, stack: &Stack) -> Vec<Diagnosis> {
    let root = &cx.project.root;
    let listed = &cx.config().tests;
    let shown = |command: &str, folder: &Path| text::placed(&format!("`{command}`"), folder);
    let mut commands: Vec<_> = listed.iter().map(|test| shown(&test.command, &test.root)).collect();
    let mut found = Vec::new();
    for test in &stack.tests {
        let name = shown(&test.command, &test.root);
        if listed.is_empty() {
            commands.push(name);
        } else if !listed
            .iter()
            .any(|entry| root.join(&test.root).starts_with(root.join(&entry.root)))
        {
            found.push(drift(
                "done",
                &format!("the project now has {name}"),
                "Add a `[[test]]` for it",
            ));
        }
    }
    for entry in listed.iter().filter(|entry| !root.join(&entry.root).is_dir()) {
        let message = format!("the folder of {} is gone", shown(&entry.command, &entry.root));
        found.push(drift("done", &message, "Remove its `[[test]]`"));
    }
    let summary = match commands.as_slice() {
        [] => "has nothing to ask for: the project has no test command".to_owned(),
        commands => format!("asks for {}", text::first_few(commands)),
    };
    found.insert(0, Diagnosis::ok("done", summary));
    found
}

fn of_custom_rule(cx: &Context, rule: &CommandRule) -> Vec<Diagnosis> {
    let id = rule.id();
    let examples = rule.stops.iter().map(|command| (command, true));
    let examples = examples.chain(rule.passes.iter().map(|command| (command, false)));

    let wrong_answer = |(command, must_match): (&String, bool)| {
        let matches = judge(cx, command).findings.iter().any(|finding| finding.rule == id);
        let verb = if matches { "stops" } else { "does not stop" };
        let message = format!("{id} {verb} its example `{}`", text::printable(command, 120));
        (matches != must_match)
            .then(|| Diagnosis::problem("custom", message, "Correct the rule or the example."))
    };
    let count = rule.stops.len() + rule.passes.len();
    if count == 0 || cx.config().level(&id, rule.level) == Level::Off {
        return Vec::new();
    }
    let wrong: Vec<_> = examples.filter_map(wrong_answer).collect();
    if wrong.is_empty() {
        let message = format!("{id} is right on {}", text::count(count, "example"));
        return vec![Diagnosis::ok("custom", message)];
    }
    wrong
}
