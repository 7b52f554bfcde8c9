//! `hookkit log`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use console::style;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

use super::output;
use crate::state::log::{self, Entry};
use crate::text;
use crate::verdict::{Decision, check_of};

const USUAL_LIMIT: usize = 20;

/// Show past stops, warnings and faults, oldest first
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only this rule or check, such as danger.publish or loss
    #[arg(long)]
    rule: Option<String>,
    /// Only this decision. A call that passed is logged when it drew a warning
    #[arg(long, value_parser = ["pass", "ask", "deny"])]
    decision: Option<String>,
    /// Only the session whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only since a date or a while ago, such as 2025-06-30, 3d or 90m
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    since: Option<Timestamp>,
    /// Only the last N [default: 20, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print the entries as a JSON list
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let mut entries = log::read(&super::context_at(folder)?.project.state_dir);
    entries.retain(|entry| args.selects(entry));
    let limit = args.limit.unwrap_or(if args.json { usize::MAX } else { USUAL_LIMIT });
    let (earlier, shown) = entries.split_at(entries.len().saturating_sub(limit));
    if args.json {
        output::json(&shown)?;
    } else if entries.is_empty() {
        output::line("Nothing is logged that matches.");
    } else {
        if !earlier.is_empty() {
            output::note(format!("{} earlier, which --limit shows.", earlier.len()));
        }
        shown.iter().for_each(print);
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn selects(&self, entry: &Entry) -> bool {
        let has_rule = |wanted: &String| {
            entry
                .findings
                .iter()
                .any(|found| found.rule == *wanted || check_of(&found.rule) == wanted)
        };
        let session = entry.session.as_deref().unwrap_or_default();
        self.rule.as_ref().is_none_or(has_rule)
            && self.decision.as_ref().is_none_or(|wanted| *wanted == entry.decision.to_string())
            && self.session.as_ref().is_none_or(|start| session.starts_with(start))
            && self
                .since
                .is_none_or(|since| entry.time.parse().is_ok_and(|time: Timestamp| time >= since))
    }
}

/// The file could have been edited, so its text is made harmless again.
fn print(entry: &Entry) {
    let time = entry.time.parse().map(local_time).unwrap_or_default();
    let decision = match entry.decision {
        Decision::Pass => style("warn").cyan(),
        Decision::Ask => style("ask ").yellow(),
        Decision::Deny => style("deny").red(),
    };
    let call = text::printable(&format!("{}: {}", entry.tool, entry.command), 300);
    output::wrapped(format!("{}  {}  ", style(time).dim(), decision.bold()), &call);
    for finding in &entry.findings {
        output::wrapped(
            "    ",
            &text::printable(&format!("[{}] {}", finding.rule, finding.reason), 1200),
        );
    }
}

pub(super) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

fn parse_moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let local = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    let moment = text.parse().ok().or_else(|| ago().or_else(local).map(|zoned| zoned.timestamp()));
    moment.ok_or("give a date such as 2025-06-30, or a while such as 3d or 90m")
}
