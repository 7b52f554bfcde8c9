//! The parts of a checkout that have tests of their own, and the runs that try each.

use std::path::{Path, PathBuf};

use crate::config::TestEntry;
use crate::context::Context;
use crate::stack::detect;
use crate::stack::test_runners::{Ecosystem, Selection};
use crate::{os, paths, text};

/// One of the project's full test commands, in one checkout.
#[derive(Debug)]
pub struct Suite {
    pub entry: TestEntry,
    pub root: PathBuf,
}

impl Suite {
    pub fn all_in(checkout: &Path, entries: &[TestEntry]) -> Vec<Self> {
        let root = |entry: &TestEntry| paths::physical(&checkout.join(&entry.root));
        entries.iter().map(|entry| Self { entry: entry.clone(), root: root(entry) }).collect()
    }

    /// The innermost suite that holds `path`.
    pub fn nearest<'a>(suites: &'a [Self], path: &Path) -> Option<&'a Self> {
        path.ancestors().find_map(|folder| suites.iter().find(|suite| suite.root == folder))
    }
}

/// The nearest folder above `path` that has a manifest or a test command.
pub fn nearest<'a>(suites: &[Suite], path: &'a Path) -> Option<&'a Path> {
    let suite = Suite::nearest(suites, path)?;
    path.ancestors().find(|&up| up == suite.root || Ecosystem::manifests(up).next().is_some())
}

/// `folder`, or if it is a member of a workspace with no tests of its own, the suite around it.
pub fn tested_as(cx: &Context, suite: &Suite, folder: &Path) -> PathBuf {
    let has_tests =
        || detect::detect(cx, folder).tests.iter().any(|test| test.root == Path::new("."));
    if folder == suite.root || has_tests() { folder.to_path_buf() } else { suite.root.clone() }
}

/// Whether `selection` runs any of the tests of the package at `package`.
pub fn tries(suites: &[Suite], selection: &Selection, package: &Path) -> bool {
    let same_ecosystem = selection.ecosystem.is_none_or(|ours| {
        let kinds: Vec<_> = Ecosystem::manifests(package).map(|(kind, _)| kind).collect();
        kinds.is_empty() || kinds.contains(&ours)
    });
    let names_it = || selection.packages.iter().any(|name| is_called(package, name));
    selection.targets.iter().any(|target| {
        if target.path.starts_with(package) {
            same_ecosystem || nearest(suites, &target.path) == Some(package)
        } else {
            target.spans(package) && same_ecosystem && (selection.packages.is_empty() || names_it())
        }
    })
}

/// Whether a workspace filter, such as `api`, `@shop/api...` or `./packages/*`, may mean `package`.
fn is_called(package: &Path, filter: &str) -> bool {
    let name = filter.trim_matches(['.', '^', '/', ':', '{', '}']);
    let last = name.rsplit('/').next().unwrap_or(name);
    let declares_it = |manifest: String| {
        let mut names = manifest
            .lines()
            .filter(|line| line.trim_start_matches([' ', '\t', '"']).starts_with("name"));
        names.next().is_some_and(|line| line.split(['"', '\'', '/']).any(|word| word == last))
    };
    name.contains(['*', '[', '!'])
        || package.file_name().is_some_and(|folder| os::to_text(folder) == last)
        || Ecosystem::manifests(package).any(|(_, file)| text::read(&file).is_ok_and(declares_it))
}
