//! `hookkit replay`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::BufReader;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::{iter, thread};

use anyhow::{Context as _, Result, ensure};
use console::style;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::output;
use crate::claude::transcript::{self, PastCall};
use crate::event::{Action, Subagent};
use crate::state::redact;
use crate::verdict::{Decision, Level, Verdict};
use crate::{hooks, paths, text};

const EXAMPLES: usize = 3;
/// A context remembers every path that it is asked about, so it is replaced now and then.
const CALLS_PER_CONTEXT: usize = 10_000;
const MOST_THREADS: usize = 8;
/// As much as the main thread has, which the limit on nesting is made for.
const STACK_BYTES: usize = 8 << 20;
/// Of transcript, per trip through the queue.
const BATCH_BYTES: u64 = 32 << 10;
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

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = super::context_at(folder)?;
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
    let summary = replay(&files, folder, &progress);
    progress.finish_and_clear();
    let summary = Summary { transcripts: files.len(), note: CAVEAT, ..summary? };
    if args.json {
        output::json(&summary)?;
    } else {
        summary.print();
    }
    Ok(ExitCode::SUCCESS)
}

/// Reads on this thread and judges on others, with a bounded queue between.
fn replay(files: &[PathBuf], folder: &Path, progress: &ProgressBar) -> Result<Summary> {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let (queue, batches) = mpsc::sync_channel(threads);
    let batches = Arc::new(Mutex::new(batches));
    let summary = Mutex::new(Summary::default());
    let skipped_lines = thread::scope(|scope| {
        let mut judges = Vec::new();
        for batches in iter::repeat_n(batches, threads) {
            let next_batch = move || batches.lock().ok()?.recv().ok();
            let work = || judge(iter::from_fn(next_batch).flatten(), folder, &summary);
            judges.push(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?);
        }
        let skipped_lines = files.iter().try_fold(0, |skipped, file| {
            let more = read(file, &queue, progress);
            anyhow::Ok(skipped + more.with_context(|| format!("cannot replay {}", file.display()))?)
        });
        drop(queue);
        for judge in judges {
            judge.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        skipped_lines
    })?;
    Ok(Summary { skipped_lines, ..summary.into_inner().unwrap_or_else(PoisonError::into_inner) })
}

/// Queues a transcript's calls, and counts the lines that it cannot read.
fn read(file: &Path, queue: &SyncSender<Vec<PastCall>>, progress: &ProgressBar) -> Result<usize> {
    let (mut batch, mut batch_bytes, mut skipped) = (Vec::new(), 0, 0);
    for line in transcript::lines(BufReader::with_capacity(256 << 10, File::open(file)?)) {
        let line = line?;
        skipped += usize::from(line.is_unreadable);
        batch.extend(line.calls.into_iter().filter(|call| !matches!(call.action, Action::Other)));
        batch_bytes += line.bytes;
        if batch_bytes > BATCH_BYTES {
            progress.inc(take(&mut batch_bytes));
            queue.send(take(&mut batch))?;
        }
    }
    progress.inc(batch_bytes);
    queue.send(batch)?;
    Ok(skipped)
}

/// Judges past calls under this project's policy.
fn judge(
    calls: impl Iterator<Item = PastCall>,
    folder: &Path,
    summary: &Mutex<Summary>,
) -> Result<()> {
    let (mut cx, mut last_cwd) = (super::context_at(folder)?, None);
    for (call, number) in calls.zip(1_usize..) {
        if number.is_multiple_of(CALLS_PER_CONTEXT) {
            (cx, last_cwd) = (super::context_at(folder)?, None);
        }
        if call.cwd != last_cwd {
            let existing = call.cwd.as_deref().filter(|cwd| cwd.is_absolute() && cwd.is_dir());
            cx.origin.cwd = paths::physical(existing.unwrap_or(folder));
            last_cwd = call.cwd;
        }
        cx.origin.subagent = call.is_by_subagent.then(Subagent::default);
        let verdict = hooks::judge(&cx, &call.action);
        summary.lock().unwrap_or_else(PoisonError::into_inner).count(&verdict);
    }
    Ok(())
}

impl Summary {
    /// The result does not depend on the order of the calls.
    fn count(&mut self, verdict: &Verdict) {
        self.calls += 1;
        self.stopped += usize::from(verdict.decision != Decision::Pass);
        let mut counted = BTreeSet::new();
        for finding in verdict.findings.iter().filter(|finding| counted.insert(&finding.rule)) {
            let new = || Tally { level: finding.level, calls: 0, examples: BTreeSet::new() };
            let tally = self.rules.entry(finding.rule.to_string()).or_insert_with(new);
            (tally.calls, tally.level) = (tally.calls + 1, tally.level.max(finding.level));
            tally.examples.insert(redact::safe_to_keep(&finding.fragment));
            if tally.examples.len() > EXAMPLES {
                tally.examples.pop_last();
            }
        }
    }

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
