//! `hookkit replay`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use console::style;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::output;
use crate::claude::transcript::{self, PastCall};
use crate::context::Context;
use crate::event::{Action, Subagent};
use crate::state::redact;
use crate::verdict::{Decision, Level};
use crate::{hooks, paths, text};

const EXAMPLES: usize = 3;
/// A context remembers every path that it is asked about, so it is replaced now and then.
const CALLS_PER_CONTEXT: usize = 10_000;
const CAVEAT: &str = "Nothing was run. `loss` is judged on today's tree, not on the files as they \
    were, and as if the agent had read and written nothing before each call.";

/// Try the guard on past transcripts, and sum up what it would have stopped
///
/// Nothing is run and nothing is recorded.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Claude Code transcripts, or folders of them [default: this project's]
    #[arg(value_name = "TRANSCRIPT")]
    transcripts: Vec<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    transcripts: usize,
    calls: usize,
    stopped: usize,
    skipped_lines: usize,
    rules: BTreeMap<String, Tally>,
    note: &'static str,
}

#[derive(Serialize)]
struct Tally {
    level: Level,
    calls: usize,
    examples: BTreeSet<String>,
}

/// Judges past calls under this project's policy.
struct Judge<'a> {
    folder: &'a Path,
    cx: Context,
    /// The last call's folder as its transcript gave it.
    cwd: Option<PathBuf>,
    summary: Summary,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = Context::at(folder)?;
    let mut places: Vec<_> = args.transcripts.iter().map(|path| folder.join(path)).collect();
    if places.is_empty() {
        places = transcript::folders_of(&cx);
    }
    let expand = |place: PathBuf| {
        if place.is_dir() { transcript::files_in(&place).collect() } else { vec![place] }
    };
    let files: Vec<_> = places.into_iter().flat_map(expand).collect();
    ensure!(!files.is_empty(), "found no transcripts: name a .jsonl file, or a folder of them");

    let bytes = files.iter().filter_map(|file| fs::metadata(file).ok()).map(|found| found.len());
    let look = ProgressStyle::with_template("Replaying {wide_bar} {bytes}/{total_bytes}")?;
    let progress = ProgressBar::new(bytes.sum()).with_style(look);
    let summary = Summary { transcripts: files.len(), note: CAVEAT, ..Summary::default() };
    let mut judge = Judge { folder, cx, cwd: None, summary };
    let replayed = files.iter().try_for_each(|file| {
        judge.replay(file, &progress).with_context(|| format!("cannot replay {}", file.display()))
    });
    progress.finish_and_clear();
    replayed?;
    if args.json {
        output::json(&judge.summary)?;
    } else {
        judge.summary.print();
    }
    Ok(ExitCode::SUCCESS)
}

impl Judge<'_> {
    fn replay(&mut self, file: &Path, progress: &ProgressBar) -> Result<()> {
        for line in transcript::lines(BufReader::with_capacity(256 << 10, File::open(file)?)) {
            let line = line?;
            progress.inc(line.bytes);
            self.summary.skipped_lines += usize::from(line.is_unreadable);
            for call in line.calls.into_iter().filter(|call| !matches!(call.action, Action::Other))
            {
                self.judge(call)?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, call: PastCall) -> Result<()> {
        self.summary.calls += 1;
        if self.summary.calls.is_multiple_of(CALLS_PER_CONTEXT) {
            (self.cx, self.cwd) = (Context::at(self.folder)?, None);
        }
        if call.cwd != self.cwd {
            let existing = call.cwd.as_deref().filter(|cwd| cwd.is_absolute() && cwd.is_dir());
            self.cx.origin.cwd = paths::physical(existing.unwrap_or(self.folder));
            self.cwd = call.cwd;
        }
        let subagent = || Subagent { id: String::new(), kind: String::new() };
        self.cx.origin.subagent = call.is_by_subagent.then(subagent);
        let verdict = hooks::judge(&self.cx, &call.action);
        self.summary.stopped += usize::from(verdict.decision != Decision::Pass);
        let mut counted = BTreeSet::new();
        for finding in verdict.findings.iter().filter(|finding| counted.insert(&finding.rule)) {
            let new = || Tally { level: finding.level, calls: 0, examples: BTreeSet::new() };
            let tally = self.summary.rules.entry(finding.rule.to_string()).or_insert_with(new);
            tally.calls += 1;
            if tally.examples.len() < EXAMPLES {
                tally.examples.insert(redact::safe_to_keep(&finding.fragment));
            }
        }
        Ok(())
    }
}

impl Summary {
    fn print(&self) {
        let (calls, transcripts) =
            (text::count(self.calls, "call"), text::count(self.transcripts, "transcript"));
        let share = 100.0 * self.stopped as f64 / self.calls.max(1) as f64;
        output::wrapped(
            "",
            &format!(
                "Of {calls} in {transcripts}, the guard would have stopped {} ({share:.1}%).",
                self.stopped
            ),
        );
        let mut rules: Vec<_> = self.rules.iter().collect();
        rules.sort_by_key(|(_, tally)| Reverse(tally.calls));
        for (rule, tally) in rules {
            output::line(format!("\n{:>6}  {} ({})", tally.calls, style(rule).bold(), tally.level));
            for example in &tally.examples {
                output::line(format!("        {}", style(text::printable(example, 72)).dim()));
            }
        }
        output::line("");
        if self.skipped_lines > 0 {
            output::line(format!(
                "Skipped {} that could not be read.",
                text::count(self.skipped_lines, "line")
            ));
        }
        output::wrapped("", self.note);
    }
}
