//! `hookkit doctor`.

use std::path::Path;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Result;
use console::style;
use serde_json::{Map, Value, json};

use super::{output, review};
use crate::doctor::{self, Diagnosis, Status};
use crate::install::plan::Kind;
use crate::install::{self, setup};
use crate::text;

/// Verify the hooks by running them
///
/// Reads the settings as Claude Code does, runs each wired command, and gives the fix for each
/// problem. Exits 1 if there is one.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print one JSON value
    #[arg(long)]
    json: bool,
    /// First mend hookkit's own handlers and binary
    #[arg(long)]
    fix: bool,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = super::project_context(folder)?;
    let mut fixed = Vec::new();
    if args.fix {
        let _lock = install::lock(&cx);
        let plan = setup::repair(&cx)?;
        plan.apply()?;
        let changes = plan.changes.iter().filter(|change| change.kind != Kind::Record);
        fixed.extend(changes.map(|change| cx.show(&change.path)));
        if !args.json && !fixed.is_empty() {
            review::heading("Mended");
            review::show(&cx, &plan);
            output::line("");
        }
    }
    let diagnoses = doctor::examine(&cx)?;
    let (healthy, fired) = (doctor::is_healthy(&diagnoses), doctor::last_fired(&cx));
    if args.json {
        let stamp = |time| Some(jiff::Timestamp::try_from(time?).ok()?.to_string());
        let fired: Map<_, _> = fired
            .into_iter()
            .map(|(event, time)| (event.into(), Value::from(stamp(time))))
            .collect();
        output::json(
            &json!({"ok": healthy, "checks": diagnoses, "fixed": fixed, "last_fired": fired}),
        )?;
    } else {
        review::heading("Checks");
        show(&diagnoses);
        if !setup::audiences(&cx).is_empty() {
            show_last_fired(&fired);
        }
        output::line("");
        output::line(summary(&diagnoses));
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn show(diagnoses: &[Diagnosis]) {
    for Diagnosis { subject, status, message, fix } in diagnoses {
        let mark = match status {
            Status::Ok => style("✓").green(),
            Status::Warning => style("!").yellow().bold(),
            Status::Problem => style("✗").red().bold(),
        };
        output::wrapped(format_args!("  {mark} {subject:8}  "), &text::printable(message, 1000));
        if let Some(fix) = fix {
            let lead = format_args!("{:14}{} ", "", style("fix:").cyan());
            output::wrapped(lead, &text::printable(fix, 1000));
        }
    }
}

fn show_last_fired(fired: &[(&str, Option<SystemTime>)]) {
    output::line("");
    review::heading("Last fired");
    if fired.iter().all(|(_, time)| time.is_none()) {
        return output::line("  Claude Code has not called a hook here yet.");
    }
    for (event, time) in fired {
        output::line(format_args!(
            "  {event:18}  {}",
            time.map_or_else(|| "never".to_owned(), ago)
        ));
    }
}

fn ago(time: SystemTime) -> String {
    let minutes = time.elapsed().unwrap_or_default().as_secs() as usize / 60;
    let units = [(24 * 60, "day"), (60, "hour"), (1, "minute")];
    match units.into_iter().find(|&(length, _)| minutes >= length) {
        Some((length, unit)) => format!("{} ago", text::count(minutes / length, unit)),
        None => "just now".to_owned(),
    }
}

fn summary(diagnoses: &[Diagnosis]) -> String {
    let count = |status| diagnoses.iter().filter(|found| found.status == status).count();
    match (count(Status::Problem), count(Status::Warning)) {
        (0, 0) => "All is well.".to_owned(),
        (0, warnings) => format!("The hooks work, with {}.", text::count(warnings, "warning")),
        (problems, _) => format!("Found {}.", text::count(problems, "problem")),
    }
}
