//! What a project has adopted.

mod suites;
mod tree;

use std::path::{Path, PathBuf};

use serde::Serialize;
use tree::{Place, Tree};

use super::formatters::{self, Adoption};
use super::lockfiles;
use crate::config::TestEntry;
use crate::context::Context;
use crate::os;

/// Paths are relative to the project's root, which is itself `.`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stack {
    pub formatters: Vec<Formatter>,
    pub lockfiles: Vec<PathBuf>,
    pub tests: Vec<Test>,
    /// Manifests that gave no evidence because they cannot be parsed, and why.
    #[serde(skip)]
    pub malformed: Vec<(PathBuf, String)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Formatter {
    pub tool: &'static str,
    pub root: PathBuf,
    pub evidence: String,
    /// Whether its program is there.
    pub installed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Test {
    pub command: String,
    pub root: PathBuf,
    pub evidence: String,
}

/// The stack of the work tree at `root`. It runs none of the project's programs.
pub fn detect(cx: &Context, root: &Path) -> Stack {
    let tree = Tree::read(cx, root);
    Stack {
        formatters: formatters_in(&tree, &[root, &cx.project.main_checkout]),
        lockfiles: tree.places().flat_map(lockfiles_in).collect(),
        tests: suites::find(&tree),
        malformed: tree.places().flat_map(malformed_in).collect(),
    }
}

/// The config's test commands, or without any the detected ones.
pub fn tests(cx: &Context) -> Vec<TestEntry> {
    if !cx.config().tests.is_empty() {
        return cx.config().tests.clone();
    }
    let found = suites::find(&Tree::read(cx, &cx.project.root));
    found.into_iter().map(|Test { command, root, .. }| TestEntry { command, root }).collect()
}

fn lockfiles_in(place: Place) -> Vec<PathBuf> {
    let names = place.files.iter().filter(|name| lockfiles::named(name).is_some());
    names.map(|name| place.relative().join(os::to_path(name))).collect()
}

fn malformed_in(place: Place) -> Vec<(PathBuf, String)> {
    place.malformed().into_iter().map(|(name, why)| (place.relative().join(name), why)).collect()
}

fn formatters_in(tree: &Tree, checkouts: &[&Path]) -> Vec<Formatter> {
    let mut all: Vec<(Place, Adoption)> = Vec::new();
    let mut around: Vec<(Place, Adoption)> = Vec::new();
    for place in tree.places() {
        around.retain(|(other, _)| other.holds(place));
        let above: Vec<_> = around.iter().map(|(_, adoption)| adoption.tool).collect();
        for adoption in formatters::adopted_in(&place, formatters::TOOLS.iter(), &above) {
            around.push((place, adoption.clone()));
            all.push((place, adoption));
        }
    }

    let mut found: Vec<&(Place, Adoption)> = Vec::new();
    for entry @ (place, adoption) in &all {
        let tool = adoption.tool;
        // A hook or a job at the top of a mixed repository serves the package that has the tool.
        let serves_a_package = adoption.only_by_script
            && !place.has("package.json pyproject.toml composer.json Gemfile")
            && all
                .iter()
                .any(|(below, it)| it.tool == tool && below != place && place.holds(*below));
        let mut above = found.iter().filter(|(other, _)| other != place && other.holds(*place));
        let nearest = above.clone().rfind(|(_, it)| it.tool == tool || it.tool.competes_with(tool));
        let folded = nearest.is_some_and(|(nearest, _)| {
            above.any(|(other, it)| other == nearest && it.tool == tool)
        });
        if !serves_a_package && !folded {
            found.push(entry);
        }
    }

    let describe = |(place, adoption): &(Place, Adoption)| {
        let members = all.iter().filter(|(it, own)| own.tool == adoption.tool && place.holds(*it));
        let mut programs = members.map(|(it, _)| adoption.tool.program(it.relative(), checkouts));
        Formatter {
            tool: adoption.tool.name,
            root: place.root(),
            evidence: adoption.evidence.clone(),
            installed: programs.any(|program| program.is_some()),
        }
    };
    found.into_iter().map(describe).collect()
}
