//! What a shell call is about to do that bears on evidence: the tests that it runs, and whose
//! work the files that it changes will be.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::record::{Time, now};
use crate::context::Context;
use crate::effect::{Author, Effect, Run, Step, WriteMode, is_read_only};
use crate::eval::hole;
use crate::programs::options::Options;
use crate::stack::test_runners::{self, Selection, listed, program_name};
use crate::{os, text};

/// Programs, and below them subcommands and tasks, that only lay out, check or build code.
const TIDYING_PROGRAMS: &str = "prettier biome ruff black isort yapf autopep8 rustfmt gofmt \
    goimports gofumpt oxfmt dprint clang-format shfmt standardrb rubocop pint php-cs-fixer \
    csharpier ktlint swift-format swiftformat stylua taplo treefmt pre-commit lint-staged eslint \
    oxlint golangci-lint tsc mypy pyright flake8 pylint shellcheck";
const TIDYING_VERBS: &str =
    "fmt format prettier lint typecheck clippy vet check build spotlessApply";
/// Commands that prepare a run and do not fail in its place.
const PRELUDES: &str = "cd pushd popd export unset set source . echo printf true mkdir sleep";
/// Commands that pass on some of their input.
const FILTERS: &str = "head tail grep egrep rg sed awk cut sort uniq tee cat tr";

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub started: Time,
    pub runs: Vec<TestRun>,
    /// Paths that the call itself spells out changes to, and whether that comes after its tests.
    edits: Vec<(String, bool)>,
    /// Whether it also starts a program that may edit anything.
    edits_anything: bool,
}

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

impl Plan {
    /// `None` for a call that runs neither tests nor a formatter.
    pub fn of(cx: &Context, steps: &[Step]) -> Option<Self> {
        let found = test_steps(cx, steps);
        let tidies = || !is_read_only(steps) && commands(steps).any(|(_, run)| only_tidies(run));
        if found.is_empty() && !tidies() {
            return None;
        }
        let last_test = found.last().map(|&(index, _)| index);
        let mut plan = Self {
            started: now(),
            runs: group(steps, &found),
            edits: Vec::new(),
            edits_anything: false,
        };
        let is_bystander = |index| {
            lineage(steps, index)
                .any(|(up, run)| only_tidies(run) || found.iter().any(|&(test, _)| test == up))
        };
        let wrappers: BTreeSet<_> = commands(steps).filter_map(|(_, run)| run.parent).collect();
        let mut in_bystander = false;
        for step in steps.iter().filter(|step| step.is_live()) {
            let path = match &step.effect {
                Effect::Run(run) => {
                    plan.edits_anything |= git_words(run).next() == Some("apply");
                    in_bystander = wrappers.contains(&step.index) || is_bystander(step.index);
                    continue;
                }
                Effect::Write(write) if write.author != Author::Program => &write.path,
                _ if in_bystander => continue,
                Effect::Write(write) => &write.path,
                Effect::Delete { path, .. } => path,
                Effect::Copy { to, .. } | Effect::Move { to, .. } => to,
                effect => {
                    plan.edits_anything |= matches!(effect, Effect::Opaque);
                    continue;
                }
            };
            plan.edits.push((os::to_text(path), last_test.is_some_and(|test| step.index > test)));
        }
        Some(plan)
    }

    /// When a file that the call changed was edited, or `None` if a test or a formatter wrote it.
    pub fn time_of_edit(&self, file: &Path) -> Option<Time> {
        let could_be = |path: &str| file.starts_with(hole::known_prefix(&os::to_path(path)));
        let spelled = self.edits.iter().rfind(|(path, _)| could_be(path));
        match spelled {
            Some((_, true)) => Some(now()),
            Some(_) => Some(self.started - 1),
            None => self.edits_anything.then_some(self.started - 1),
        }
    }
}

/// The test runs among `steps`.
pub fn test_runs(cx: &Context, steps: &[Step]) -> Vec<TestRun> {
    group(steps, &test_steps(cx, steps))
}

fn commands(steps: &[Step]) -> impl Iterator<Item = (usize, &Run)> {
    steps.iter().filter(|step| step.reachable).filter_map(|step| Some((step.index, run_of(step)?)))
}

fn run_of(step: &Step) -> Option<&Run> {
    match &step.effect {
        Effect::Run(run) => Some(run),
        _ => None,
    }
}

/// A command, then the wrappers and tasks that it is in, from the inside out.
fn lineage(steps: &[Step], index: usize) -> impl Iterator<Item = (usize, &Run)> {
    let at = |index: usize| Some((index, run_of(steps.get(index)?)?));
    std::iter::successors(at(index), move |(_, run)| at(run.parent?))
}

fn is_inside(steps: &[Step], inner: usize, outer: usize) -> bool {
    lineage(steps, inner).any(|(up, _)| up == outer)
}

fn program(run: &Run) -> &str {
    run.argv.first().map_or("", |written| program_name(written))
}

/// The folder on this machine that a command stands for, also when it runs in a container.
fn local_folder(steps: &[Step], index: usize) -> Option<&Path> {
    lineage(steps, index).find(|&(up, _)| steps[up].host.is_none()).map(|(_, run)| &*run.cwd)
}

fn test_steps(cx: &Context, steps: &[Step]) -> Vec<(usize, Selection)> {
    let select = |(index, run): (usize, &Run)| {
        let cwd = local_folder(steps, index)?;
        let selection = test_runners::recognise(&run.argv, cwd).or_else(|| own(cx, run, cwd))?;
        // `make check` may turn out to be the linters alone.
        let mut inside =
            commands(steps).filter(|(_, inner)| inner.parent == Some(index)).peekable();
        let only_lints = inside.peek().is_some() && inside.all(|(_, inner)| only_tidies(inner));
        (!only_lints && !is_behind_stash(steps, index)).then_some((index, selection))
    };
    commands(steps).filter_map(select).collect()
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

/// The subcommand and operands of a git command, or nothing for another program.
fn git_words(run: &Run) -> impl Iterator<Item = &str> {
    let args = if program(run) == "git" { &run.argv[1..] } else { &[] };
    Options::parse(args, "-C -c -m").operands.into_iter()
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

fn only_tidies(run: &Run) -> bool {
    let mut words = run.argv.iter().skip(1).filter(|word| !word.starts_with(['-', '+']));
    match program(run) {
        // Its hooks may format.
        "git" => git_words(run).next() == Some("commit"),
        name if listed(TIDYING_PROGRAMS, name) => true,
        name if listed(FILTERS, name) || listed(PRELUDES, name) => false,
        _ => (words.find(|&word| word != "run").and_then(|verb| verb.split([':', '-']).next()))
            .is_some_and(|verb| listed(TIDYING_VERBS, verb)),
    }
}

/// One run for each outermost test command, selecting what the innermost ones in it do.
fn group(steps: &[Step], found: &[(usize, Selection)]) -> Vec<TestRun> {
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

fn lines_kept(filter: &Run) -> usize {
    const BY_DEFAULT: usize = 10;
    let options = Options::words(&filter.argv[1..], "-n --lines");
    let short = filter.argv.iter().map(|arg| arg.trim_start_matches(['-', 'n']));
    let counts = options.value("-n --lines").into_iter().chain(short);
    counts.into_iter().find_map(|count| count.parse().ok()).unwrap_or(BY_DEFAULT)
}
