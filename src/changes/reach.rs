//! What a shell call is known to touch, worked out from its steps before it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::effect::{Effect, GitEffect, Step};
use crate::eval::hole;
use crate::paths::{self, Name};
use crate::programs::git::{GitAction, ResetMode};
use crate::verdict::{Finding, Level, check_of};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reach {
    /// What its steps delete, move, write or replace.
    pub targets: BTreeSet<Name>,
    /// What the guard said that it would lose.
    pub at_stake: BTreeSet<Name>,
    /// The folders that it works in.
    pub folders: BTreeSet<Name>,
    pub kinds: BTreeSet<Kind>,
}

/// A kind of step that the call has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A program that may do anything.
    Opaque,
    /// Anything but git and hookkit that changes files.
    Edit,
    Git,
    /// Git brings changes into the work tree that it held already: a merge, a stash.
    GitReplay,
    /// Git throws files or changes away.
    GitDiscard,
    /// Git deletes the objects that nothing reaches.
    GitPrune,
    /// `hookkit undo`, which saves what it overwrites and writes nothing of the agent's.
    Undo,
    /// `loss` has judged the call and found nothing at stake.
    Cleared,
}

impl Reach {
    pub fn of(cx: &Context, steps: &[Step], findings: &[Finding]) -> Self {
        let mut reach = Self::default();
        reach.folders.insert(cx.origin.cwd.as_path().into());
        for step in steps.iter().filter(|step| step.host.is_none()) {
            reach.add(&step.effect);
        }
        let losses: Vec<_> = findings.iter().filter(|one| check_of(&one.rule) == "loss").collect();
        let paths = losses.iter().flat_map(|finding| &finding.paths);
        reach.at_stake.extend(paths.map(|path| hole::known_prefix(path).into()));
        if losses.is_empty() && cx.config().level("loss", Level::Ask) != Level::Off {
            reach.kinds.insert(Kind::Cleared);
        }
        reach
    }

    fn add(&mut self, effect: &Effect) {
        match effect {
            Effect::Run(run) => {
                self.add_folder(&run.cwd);
                let is_hookkit = run.argv.first().is_some_and(|name| name.ends_with("hookkit"));
                let is_undo = is_hookkit && run.argv.iter().any(|word| word == "undo");
                self.kinds.extend(is_undo.then_some(Kind::Undo));
            }
            Effect::Git(git) => return self.add_git(git),
            Effect::Hookkit(_) => return,
            Effect::Write(write) => self.add_target(&write.path),
            Effect::Move { from, to } => {
                [from, to].into_iter().for_each(|end| self.add_target(end))
            }
            Effect::Delete { path, .. }
            | Effect::Link { path, .. }
            | Effect::Copy { to: path, .. } => {
                self.add_target(path);
            }
            Effect::Create { path, .. } | Effect::Permissions { path, .. } => self.add_folder(path),
            _ if effect.may_change_files() => _ = self.kinds.insert(Kind::Opaque),
            _ => {}
        }
        if effect.may_change_files() {
            self.kinds.insert(Kind::Edit);
        }
    }

    fn add_git(&mut self, git: &GitEffect) {
        if git.is_read_only() {
            return;
        }
        self.kinds.insert(Kind::Git);
        self.folders.extend(git.repo.iter().map(|repo| repo.root.as_path().into()));
        for action in &git.actions {
            let kinds: &[Kind] = match action {
                GitAction::Join { .. } | GitAction::Pick { .. } | GitAction::ApplyStash { .. } => {
                    &[Kind::GitReplay]
                }
                GitAction::Reset { mode: ResetMode::Soft | ResetMode::Mixed, .. } => &[],
                GitAction::Switch(switch) if !switch.discard_changes => &[],
                GitAction::Restore(_)
                | GitAction::Reset { .. }
                | GitAction::Switch(_)
                | GitAction::Clean(_)
                | GitAction::Remove { .. }
                | GitAction::During(_) => &[Kind::GitDiscard],
                GitAction::RemoveWorktree { path, .. } => {
                    self.add_target(path);
                    &[]
                }
                GitAction::ApplyPatch { .. } => &[Kind::Edit],
                GitAction::ExpireReflog | GitAction::PruneNow | GitAction::FilterHistory => {
                    &[Kind::GitPrune]
                }
                _ => &[],
            };
            self.kinds.extend(kinds);
        }
    }

    fn add_target(&mut self, path: &Path) {
        if hole::path_has_holes(path) {
            self.add_folder(path);
        } else {
            self.targets.insert(path.into());
        }
    }

    fn add_folder(&mut self, path: &Path) {
        self.folders.insert(hole::known_prefix(path).into());
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    /// Whether a step names the path or a folder above it.
    pub fn names(&self, path: &Path) -> bool {
        covers(&self.targets, path)
    }

    /// Whether a step or a finding names the path or a folder above it.
    pub fn foresees(&self, path: &Path) -> bool {
        self.names(path) || covers(&self.at_stake, path)
    }

    /// Every path that is known to matter.
    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().chain(&self.targets).chain(&self.at_stake).map(|name| &name.0)
    }

    /// Whether the call works in the folder, or is aimed at it.
    pub fn touches(&self, folder: &Path) -> bool {
        self.foresees(folder) || self.places().any(|place| place.starts_with(folder))
    }
}

pub fn covers(names: &BTreeSet<Name>, path: &Path) -> bool {
    !names.is_empty() && paths::upwards(path).any(|above| names.contains(&Name::from(above)))
}
