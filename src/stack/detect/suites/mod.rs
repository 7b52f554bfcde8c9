//! The project's test commands: its own tasks first, then each ecosystem's convention, less
//! whatever a command further up already covers.

mod javascript;
mod python;
mod tasks;
mod toolchains;

use super::Test;
use super::tree::{Place, Tree};
use crate::stack::commands::Script;

/// A command that runs tests.
#[derive(Debug)]
struct Suite {
    command: String,
    evidence: String,
    /// What it runs in turn, if it is a task.
    script: Script,
}

impl Suite {
    fn new(command: impl Into<String>, evidence: impl Into<String>) -> Self {
        Self { command: command.into(), evidence: evidence.into(), script: Script::default() }
    }
}

struct Ecosystem {
    /// The commands by which a task runs its tests.
    commands: &'static str,
    /// The suite of the package in a folder.
    suite: fn(Place) -> Option<Suite>,
    /// Whether the suite in the first folder also runs that of the second, which lies below.
    folds: fn(Place, &Suite, Place) -> bool,
}

/// JavaScript is first, because its test scripts may run the others' tests.
const ECOSYSTEMS: [&[Ecosystem]; 3] = [javascript::ALL, python::ALL, toolchains::ALL];

struct Found<'a> {
    place: Place<'a>,
    suite: Suite,
    /// `None` for a task runner's task, which may run anything.
    ecosystem: Option<&'static Ecosystem>,
    /// Whether no other command runs it.
    is_listed: bool,
}

pub fn find(tree: &Tree) -> Vec<Test> {
    let mut all: Vec<Found> = Vec::new();
    // The indexes of those that were found in the current place or above it.
    let mut around: Vec<usize> = Vec::new();
    for place in tree.places() {
        around.retain(|&index| all[index].place.holds(place));
        let here = found_at(place, &around.iter().map(|&index| &all[index]).collect::<Vec<_>>());
        around.extend(all.len()..all.len() + here.len());
        all.extend(here);
    }
    let listed = all.into_iter().filter(|found| found.is_listed);
    let test = |Found { place, suite, .. }: Found| Test {
        command: suite.command,
        root: place.root(),
        evidence: suite.evidence,
    };
    listed.map(test).collect()
}

fn found_at<'a>(place: Place<'a>, above: &[&Found]) -> Vec<Found<'a>> {
    let mut here = Vec::new();
    let packages: Vec<_> = ecosystems().filter_map(|it| Some((it, (it.suite)(place)?))).collect();
    let is_covered = |ecosystem| above.iter().any(|found| found.covers(ecosystem, place));
    // Beside no package of its own, a task is a step of whatever runs the tests further up.
    let stands_alone = above.is_empty() || packages.iter().any(|(it, _)| !is_covered(it));
    let task = tasks::of_runner(place).or_else(|| tasks::script_file(place, packages.is_empty()));
    if let Some(suite) = task {
        here.push(Found { place, suite, ecosystem: None, is_listed: stands_alone });
    }
    for (ecosystem, suite) in packages {
        let is_listed =
            !is_covered(ecosystem) && !here.iter().any(|it| it.covers(ecosystem, place));
        here.push(Found { place, suite, ecosystem: Some(ecosystem), is_listed });
    }
    here
}

fn ecosystems() -> impl Iterator<Item = &'static Ecosystem> {
    ECOSYSTEMS.into_iter().flatten()
}

impl Found<'_> {
    /// Whether this command runs an ecosystem's tests in `place`, which is here or below.
    fn covers(&self, ecosystem: &Ecosystem, place: Place) -> bool {
        let script = &self.suite.script;
        let is_same = self.ecosystem.is_some_and(|own| own.commands == ecosystem.commands);
        if self.place == place {
            let is_opaque = || !ecosystems().any(|other| script.runs(other.commands));
            return script.runs(ecosystem.commands) || self.ecosystem.is_none() && is_opaque();
        }
        let path = place.path_from(self.place);
        let names_place = script.words().any(|word| {
            let rest = word.trim_start_matches("./").strip_prefix(&path);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        });
        names_place || is_same && (ecosystem.folds)(self.place, &self.suite, place)
    }
}

/// Whether a workspace's globs, of which those with a `!` exclude, take in a member's path.
fn is_member(globs: &[String], path: &str) -> bool {
    let fits = |glob: &str| {
        fast_glob::glob_match(glob.trim_start_matches("./").trim_end_matches('/'), path)
    };
    globs.iter().any(|glob| !glob.starts_with('!') && fits(glob))
        && !globs.iter().filter_map(|glob| glob.strip_prefix('!')).any(fits)
}
