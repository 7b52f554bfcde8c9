//! Finds the test runs in a call, and how much of each one's result the call will show.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::commands::{
    FILTERS, PRELUDES, commands, git_words, is_inside, lineage, only_tidies, program, run_of,
};
use crate::context::Context;
use crate::effect::{Effect, Run, Step, WriteMode};
use crate::eval::hole;
use crate::programs::options::Options;
use crate::stack::test_runners::{self, Selection, program_name};
use crate::text::{self, listed};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestRun {
    /// Safe to show.
    pub command: String,
    pub cwd: PathBuf,
    /// More than one where a task starts several runners.
    pub selections: Vec<Selection>,
    pub status: Status,
    /// The number of lines that a `head` after it keeps.
    pub head: Option<usize>,
    pub tail: Option<usize>,
    /// Whether a `grep` after it lets only the good news through.
    #[serde(default)]
    pub sifted: bool,
    /// Files that its output may be sent to.
    pub logs: Vec<PathBuf>,
}

/// What the call's exit status says of a run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Status {
    /// The call succeeds only if this command does.
    pub shows_success: bool,
    /// That holds for each runner inside it too.
    pub from_runners: bool,
    /// No other command can have made the call fail.
    pub shows_failure: bool,
}

/// The test runs among `steps`.
pub fn test_runs(cx: &Context, steps: &[Step]) -> Vec<TestRun> {
    group(steps, &test_steps(cx, steps))
}

/// The folder on this machine that a command stands for, also when it runs in a container.
fn local_folder(steps: &[Step], index: usize) -> Option<&Path> {
    lineage(steps, index).find(|&(up, _)| steps[up].host.is_none()).map(|(_, run)| &*run.cwd)
}

pub fn test_steps(cx: &Context, steps: &[Step]) -> Vec<(usize, Selection)> {
    let select = |(index, run): (usize, &Run)| {
        let cwd = local_folder(steps, index)?;
        let selection = test_runners::recognise(&run.argv, cwd).or_else(|| own(cx, run, cwd))?;
        let counts = !is_lint_task(cx, steps, index, run) && !is_behind_stash(steps, index);
        counts.then_some((index, selection))
    };
    commands(steps).filter_map(select).collect()
}

/// Whether a `check` task turns out to be the linters alone, and the config does not vouch for it.
fn is_lint_task(cx: &Context, steps: &[Step], index: usize, run: &Run) -> bool {
    let mut inside = commands(steps).filter(|(_, inner)| inner.parent == Some(index)).peekable();
    run.argv.iter().any(|word| word == "check")
        && !cx.config().tests.iter().any(|test| test.command == run.argv.join(" "))
        && inside.peek().is_some()
        && inside.all(|(_, inner)| only_tidies(inner))
}

/// A test command that only the config knows for one, or the last command of such a list.
fn own(cx: &Context, run: &Run, cwd: &Path) -> Option<Selection> {
    let name = Some(program(run)).filter(|name| !name.is_empty())?;
    cx.config().tests.iter().filter(|test| test.command.contains(name)).find_map(|test| {
        let words = shlex::split(&test.command)?;
        let last = words.rsplit(|word| word == "&&").next()?;
        let argv = &last[last.iter().position(|word| !word.contains('='))?..];
        let more_args = run.argv[1..].strip_prefix(&argv[1..])?;
        if program_name(&argv[0]) != name {
            return None;
        }
        // Where it ends in a known runner, the table knows better: `--collect-only` is no run.
        let is_known = |&start: &usize| test_runners::recognise(&argv[start..], cwd).is_some();
        if let Some(start) = (0..argv.len()).find(is_known) {
            return test_runners::recognise(&run.argv[start..], cwd);
        }
        Some(Selection::of_own_command(&test.command, cwd, more_args))
    })
}

/// Whether an earlier command of the call has put the work away, so that this one tries old code.
fn is_behind_stash(steps: &[Step], index: usize) -> bool {
    let earlier = commands(steps).take_while(|&(other, _)| other < index);
    let stashed = earlier.filter_map(|(_, run)| match git_words(run).collect::<Vec<_>>()[..] {
        ["stash"] | ["stash", "push" | "save", ..] => Some(true),
        ["stash", "pop" | "apply", ..] => Some(false),
        _ => None,
    });
    stashed.last() == Some(true)
}

/// One run for each outermost test command, selecting what the innermost ones in it do.
pub fn group(steps: &[Step], found: &[(usize, Selection)]) -> Vec<TestRun> {
    let nested = |inner, outer| inner != outer && is_inside(steps, inner, outer);
    let outermost = found.iter().filter(|(it, _)| !found.iter().any(|(up, _)| nested(*it, *up)));
    let innermost =
        || found.iter().filter(|(it, _)| !found.iter().any(|(sub, _)| nested(*sub, *it)));
    let describe = |&(index, _): &(usize, Selection)| {
        let run = run_of(&steps[index])?;
        let runners: Vec<_> = innermost().filter(|(it, _)| is_inside(steps, *it, index)).collect();
        let is_other = |other| !is_inside(steps, other, index) && !is_inside(steps, index, other);
        let may_fail = |other: &Run| other.decides_status && !listed(PRELUDES, program(other));
        let is_sure = |(it, selection): &&(usize, Selection)| {
            selection.runner.is_some() && run_of(&steps[*it]).is_some_and(|run| run.decides_status)
        };
        let later = commands(steps).filter(|&(other, _)| other > index && is_other(other));
        let filters: Vec<_> = later.take_while(|(_, run)| listed(FILTERS, program(run))).collect();
        let kept_by = |name| filters.iter().find(|(_, run)| program(run) == name);
        let words: Vec<_> = run.argv.iter().map(|word| shown_word(word)).collect();
        Some(TestRun {
            command: text::printable(&words.join(" "), 120),
            cwd: local_folder(steps, index)?.to_path_buf(),
            selections: runners.iter().map(|(_, selection)| selection.clone()).collect(),
            status: Status {
                shows_success: run.decides_status,
                from_runners: runners.iter().all(is_sure),
                shows_failure: run.decides_status
                    && !commands(steps).any(|(other, run)| may_fail(run) && is_other(other)),
            },
            head: kept_by("head").map(|(_, head)| lines_kept(head)),
            tail: kept_by("tail").map(|(_, tail)| lines_kept(tail)),
            sifted: (filters.iter())
                .any(|(_, filter)| runners.iter().any(|(_, run)| drops_failures(filter, run))),
            logs: steps
                .iter()
                .filter_map(|step| log(step, &steps[index], &filters, steps))
                .collect(),
        })
    };
    outermost.filter_map(describe).collect()
}

/// The file that `step` fills with the output of `test` or of a filter after it.
fn log(step: &Step, test: &Step, filters: &[(usize, &Run)], steps: &[Step]) -> Option<PathBuf> {
    let Effect::Write(write) = &step.effect else { return None };
    let mut writers = filters.iter().map(|&(index, _)| &steps[index]).chain([test]);
    let is_theirs = step.script.is_none() && writers.any(|writer| writer.fragment == step.fragment);
    (is_theirs && write.mode == WriteMode::Replace).then(|| write.path.clone())
}

fn shown_word(word: &str) -> String {
    let word = hole::as_wildcards(word);
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./:=@,+".contains(c));
    if is_plain { word.to_string() } else { text::quote(&word).into_owned() }
}

/// `grep ^ok`, or `grep pass` where failures are counted on a line of their own.
fn drops_failures(filter: &Run, run: &Selection) -> bool {
    let options = Options::parse(&filter.argv[1..], "-e -m -A -B -C");
    let is_good_news = |pattern: &str| {
        let pattern = pattern.to_lowercase();
        let words: Vec<_> = pattern.split(|c: char| !c.is_alphabetic()).collect();
        let is_about = |start| words.iter().any(|word| word.starts_with(start));
        !is_about("fail")
            && !words.contains(&"not")
            && (words.contains(&"ok") || is_about("pass") && run.counts_failures_apart())
    };
    let patterns = [options.values("-e"), options.operands.clone()].concat();
    listed("grep egrep rg", program(filter))
        && !options.has("-v --invert-match -A -B -C")
        && !patterns.is_empty()
        && patterns.iter().flat_map(|pattern| pattern.split('|')).all(is_good_news)
}

fn lines_kept(filter: &Run) -> usize {
    const BY_DEFAULT: usize = 10;
    let options = Options::words(&filter.argv[1..], "-n --lines");
    let short = filter.argv.iter().map(|arg| arg.trim_start_matches(['-', 'n']));
    let counts = options.value("-n --lines").into_iter().chain(short);
    counts.into_iter().find_map(|count| count.parse().ok()).unwrap_or(BY_DEFAULT)
}
