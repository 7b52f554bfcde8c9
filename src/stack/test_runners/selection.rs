//! The tests that a command selects, and whether one selection includes another.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::os;
use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ecosystem {
    JavaScript,
    Python,
    Rust,
    Go,
    Ruby,
    Php,
    Elixir,
    Jvm,
    Swift,
    Dart,
}

/// The files that make a folder a package.
const MANIFESTS: &[(Ecosystem, &[&str])] = &[
    (Ecosystem::JavaScript, &["package.json", "deno.json", "deno.jsonc"]),
    (Ecosystem::Python, &["pyproject.toml", "setup.py", "setup.cfg"]),
    (Ecosystem::Rust, &["Cargo.toml"]),
    (Ecosystem::Go, &["go.mod"]),
    (Ecosystem::Ruby, &["Gemfile"]),
    (Ecosystem::Php, &["composer.json"]),
    (Ecosystem::Elixir, &["mix.exs"]),
    (Ecosystem::Jvm, &["pom.xml", "build.gradle", "build.gradle.kts", "build.sbt"]),
    (Ecosystem::Swift, &["Package.swift"]),
    (Ecosystem::Dart, &["pubspec.yaml"]),
];

impl Ecosystem {
    /// The manifests in a folder.
    pub fn manifests(folder: &Path) -> impl Iterator<Item = (Self, PathBuf)> {
        let all = MANIFESTS.iter().flat_map(|&(kind, names)| names.iter().map(move |n| (kind, n)));
        all.map(|(kind, name)| (kind, folder.join(name))).filter(|(_, file)| file.is_file())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// `None` for a task or a script, which may start any runner of its ecosystem.
    pub runner: Option<String>,
    pub ecosystem: Option<Ecosystem>,
    pub targets: Vec<Target>,
    /// Only these members of a workspace.
    pub packages: Vec<String>,
    /// Only tests whose name holds one of these.
    pub(super) names: Vec<String>,
    /// Options that each leave tests out.
    pub(super) limits: Vec<String>,
    /// Options that each bring in tests that a plain run leaves out.
    pub(super) extras: Vec<String>,
}

/// A file or a folder with all that is below it, or some part of that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub path: PathBuf,
    part: String,
}

impl Target {
    pub(super) fn whole(path: PathBuf) -> Self {
        Self::part(path, "")
    }

    pub(super) fn part(path: PathBuf, part: &str) -> Self {
        Self { path, part: part.to_owned() }
    }

    /// Whether all that is in `folder` is selected.
    pub fn spans(&self, folder: &Path) -> bool {
        self.part.is_empty() && folder.starts_with(&self.path)
    }

    fn covers(&self, other: &Self) -> bool {
        let within = |rest: &str| rest.is_empty() || rest.starts_with([':', '[']);
        self.spans(&other.path)
            || self.path == other.path && other.part.strip_prefix(&self.part).is_some_and(within)
    }
}

impl Selection {
    pub(super) fn new(runner: Option<&str>, ecosystem: Option<Ecosystem>) -> Self {
        Self { runner: runner.map(str::to_owned), ecosystem, ..Self::default() }
    }

    /// What a command that the project calls its own selects, when nothing else is known of it.
    pub fn of_own_command(command: &str, folder: &Path, more_args: &[String]) -> Self {
        let mut selection = Self { targets: vec![Target::whole(folder.into())], ..Self::default() };
        selection.set_apart(command);
        more_args
            .iter()
            .filter(|arg| !arg.starts_with('-'))
            .for_each(|arg| selection.add_name(arg));
        selection
    }

    /// Adds a filter, in which `|` and ` or ` part alternatives.
    pub(super) fn add_name(&mut self, filter: &str) {
        let alternatives = filter.split('|').flat_map(|part| part.split(" or "));
        let bare = alternatives.map(|name| name.trim_matches(['^', '$', '(', ')', '*', '.', ' ']));
        self.names.extend(bare.filter(|name| !name.is_empty()).map(str::to_owned));
    }

    /// Marks this as a suite of its own, which neither includes a plain run nor is part of one.
    pub(super) fn set_apart(&mut self, suite: &str) {
        self.limits.push(suite.to_owned());
        self.extras.push(suite.to_owned());
    }

    /// The folder that a run without operands tests. Most tools look upwards for their manifest.
    pub(super) fn home(&self, cwd: &Path) -> PathBuf {
        let looks_up = |&kind: &Ecosystem| !matches!(kind, Ecosystem::Python | Ecosystem::Go);
        let home = self.ecosystem.filter(looks_up).and_then(|ours| {
            cwd.ancestors().find(|up| Ecosystem::manifests(up).any(|(kind, _)| kind == ours))
        });
        home.unwrap_or(cwd).to_path_buf()
    }

    /// Whether the output has one summary, at its end, and not one for each package or binary.
    pub fn has_one_summary(&self) -> bool {
        match self.runner.as_deref() {
            Some("go") => matches!(&self.targets[..], [only] if !only.part.is_empty()),
            Some("cargo") => self.limits.len() == 1,
            Some(_) => true,
            None => false,
        }
    }

    /// Whether the last line counts the passes alone, even when there are failures above it.
    pub fn ends_on_passes(&self) -> bool {
        self.runner.as_deref() == Some("playwright")
    }

    /// Whether the line that counts the passes says nothing of the failures.
    pub fn counts_failures_apart(&self) -> bool {
        let runner = self.runner.as_deref().unwrap_or_default();
        listed("go bun node mocha ava playwright", runner)
    }

    pub fn is_filtered_by_name(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether running these tests runs all of `other`'s too.
    pub fn covers(&self, other: &Self) -> bool {
        let subset = |few: &[String], many: &[String]| few.iter().all(|one| many.contains(one));
        let same_kind = match &self.runner {
            Some(_) => self.runner == other.runner,
            None => self.ecosystem.is_none() || self.ecosystem == other.ecosystem,
        };
        let same_packages = self.packages.is_empty()
            || !other.packages.is_empty() && subset(&other.packages, &self.packages);
        same_kind
            && same_packages
            && subset(&self.limits, &other.limits)
            && subset(&other.extras, &self.extras)
            && other
                .targets
                .iter()
                .all(|theirs| self.targets.iter().any(|ours| ours.covers(theirs)))
            && self.names_cover(other)
    }

    fn names_cover(&self, other: &Self) -> bool {
        let matches = |text: &str| self.names.iter().any(|name| text.contains(name));
        let file_matches = |target: &Target| {
            target.path.is_file() && matches(&(os::to_text(&target.path) + &target.part))
        };
        self.names.is_empty()
            || other.is_filtered_by_name() && other.names.iter().all(|name| matches(name))
            || other.targets.iter().all(file_matches)
    }
}
