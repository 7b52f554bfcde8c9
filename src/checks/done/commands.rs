//! The commands among a call's steps, and what kind each is.

use crate::effect::{Effect, Run, Step};
use crate::programs::options::Options;
use crate::stack::test_runners::program_name;
use crate::text::listed;

/// Programs, and below them subcommands and tasks, that only lay out, check or build code.
const TIDYING_PROGRAMS: &str = "prettier biome ruff black isort yapf autopep8 rustfmt gofmt \
    goimports gofumpt oxfmt dprint clang-format shfmt standardrb rubocop pint php-cs-fixer \
    csharpier ktlint swift-format swiftformat stylua taplo treefmt pre-commit lint-staged eslint \
    oxlint golangci-lint tsc mypy pyright flake8 pylint shellcheck";
const TIDYING_VERBS: &str =
    "fmt format prettier lint typecheck clippy vet check build spotlessApply";
/// Commands that prepare a run and do not fail in its place.
pub const PRELUDES: &str = "cd pushd popd export unset set source . echo printf true mkdir sleep";
/// Commands that pass on some of their input.
pub const FILTERS: &str = "head tail grep egrep rg sed awk cut sort uniq tee cat tr";

pub fn commands(steps: &[Step]) -> impl Iterator<Item = (usize, &Run)> {
    steps.iter().filter(|step| step.reachable).filter_map(|step| Some((step.index, run_of(step)?)))
}

pub fn run_of(step: &Step) -> Option<&Run> {
    match &step.effect {
        Effect::Run(run) => Some(run),
        _ => None,
    }
}

/// A command, then the wrappers and tasks that it is in, from the inside out.
pub fn lineage(steps: &[Step], index: usize) -> impl Iterator<Item = (usize, &Run)> {
    let at = |index: usize| Some((index, run_of(steps.get(index)?)?));
    std::iter::successors(at(index), move |(_, run)| at(run.parent?))
}

pub fn is_inside(steps: &[Step], inner: usize, outer: usize) -> bool {
    lineage(steps, inner).any(|(up, _)| up == outer)
}

pub fn program(run: &Run) -> &str {
    run.argv.first().map_or("", |written| program_name(written))
}

/// The subcommand and operands of a git command, or nothing for another program.
pub fn git_words(run: &Run) -> impl Iterator<Item = &str> {
    let args = if program(run) == "git" { &run.argv[1..] } else { &[] };
    Options::parse(args, "-C -c -m").operands.into_iter()
}

pub fn only_tidies(run: &Run) -> bool {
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
