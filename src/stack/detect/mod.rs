//! What a project has adopted.

mod suites;
mod tree;

use std::path::{Path, PathBuf};

use serde::Serialize;
use tree::{Place, Tree};

use super::formatters::{self, Adoption, Tool};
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

type Adopted<'a> = (Place<'a>, Adoption);

fn formatters_in(tree: &Tree, checkouts: &[&Path]) -> Vec<Formatter> {
    let all = adoptions(tree);
    let mut roots: Vec<&Adopted> = Vec::new();
    for adopted in &all {
        if !serves_a_package(adopted, &all) && !folds_into(adopted, &roots) {
            roots.push(adopted);
        }
    }
    let describe = |adopted @ (place, adoption): &Adopted| Formatter {
        tool: adoption.tool.name,
        root: place.root(),
        evidence: adoption.evidence.clone(),
        installed: with_members(adopted, &all)
            .any(|member| adoption.tool.program(member.relative(), checkouts).is_some()),
    };
    roots.into_iter().map(describe).collect()
}

fn adoptions(tree: &Tree) -> Vec<Adopted<'_>> {
    let mut all = Vec::new();
    let mut around: Vec<(Place, &Tool)> = Vec::new();
    for place in tree.places() {
        around.retain(|(above, _)| above.holds(place));
        let above: Vec<_> = around.iter().map(|&(_, tool)| tool).collect();
        for adoption in formatters::adopted_in(&place, formatters::TOOLS.iter(), &above) {
            around.push((place, adoption.tool));
            all.push((place, adoption));
        }
    }
    all
}

/// The places that have adopted the same tool, from this one down.
fn with_members<'a>(
    (root, adoption): &Adopted<'a>,
    all: &[Adopted<'a>],
) -> impl Iterator<Item = Place<'a>> {
    let members = all.iter().filter(|(place, it)| it.tool == adoption.tool && root.holds(*place));
    members.map(|&(place, _)| place)
}

/// A hook or a job at the top of a mixed repository is there for the package that has the tool.
fn serves_a_package(adopted @ (place, adoption): &Adopted, all: &[Adopted]) -> bool {
    adoption.only_by_script
        && !place.has("package.json pyproject.toml composer.json Gemfile")
        && with_members(adopted, all).any(|member| member != *place)
}

/// Whether the nearest root above with a formatter for this language has the same one.
fn folds_into((place, Adoption { tool, .. }): &Adopted, roots: &[&Adopted]) -> bool {
    let mut above = roots.iter().filter(|(root, _)| root != place && root.holds(*place));
    let nearest = above.clone().rfind(|(_, it)| it.tool == *tool || it.tool.competes_with(tool));
    nearest.is_some_and(|(nearest, _)| above.any(|(root, it)| root == nearest && it.tool == *tool))
}
