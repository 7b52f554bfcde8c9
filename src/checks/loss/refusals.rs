//! When git turns a command down, so that it saves nothing and what follows `&&` does not run.

use std::rc::Rc;

use super::refs::Node;
use super::replay::{Replay, Result};
use crate::effect::{Effect, Run, Step};
use crate::os;
use crate::programs::git::GitAction;
use crate::repo::Repo;
use crate::repo::status::{Changed, WorktreeState};

/// The hooks that can turn a commit down.
const COMMIT_HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];
/// Each refusal looks back over the call, which only a short call can afford.
const MOST_STEPS_BEFORE: usize = 500;

impl Replay<'_> {
    pub(super) fn start(&mut self, run: &Run) {
        self.must_succeed = run.decides_status || run.required_by.contains(&self.last_change);
        let is_foreseeable = !run.required_by.is_empty() && self.is_state_sure();
        self.dependents = if is_foreseeable { run.required_by.clone() } else { 0..0 };
    }

    /// The current command ends in an error.
    pub(super) fn fail(&mut self) {
        self.skipped = self.dependents.clone();
    }

    /// Whether a refusal would change the verdict. Where the call's harm depends on a command, and
    /// its refusal is not sure, it is taken to succeed.
    pub(super) fn heeds_refusals(&self) -> bool {
        !self.must_succeed || !self.dependents.is_empty()
    }

    /// Whether the ledger knows all that the earlier steps have done.
    pub(super) fn is_state_sure(&self) -> bool {
        let is_followed = |step: &Step| match &step.effect {
            Effect::Write(_) | Effect::Copy { .. } | Effect::Move { .. } => true,
            Effect::Git(git) => !git.actions.is_empty() && git.actions.iter().all(is_followed),
            _ => false,
        };
        let mut changes = self.earlier().filter(|step| step.effect.may_change_files());
        self.step.index < MOST_STEPS_BEFORE
            && changes.all(|step| step.settled.contains(&self.step.index) && is_followed(step))
    }

    /// Whether a conflict is still unresolved, amid which git will not commit or stash.
    pub(super) fn has_conflicts(&self, repo: &Repo) -> Result<bool> {
        Ok(repo.status()?.changed.iter().any(|change| {
            matches!(change.worktree, WorktreeState::Conflict { .. })
                && !self.tracking.contains_key(&change.path)
        }))
    }

    /// Whether `git add -N` has left an entry that git may fail to stash.
    pub(super) fn has_intent_to_add(&self, repo: &Repo) -> Result<bool> {
        let is_left = |change: &Changed| !self.tracking.contains_key(&change.path);
        Ok(repo.status()?.changed.iter().any(|change| is_intent_to_add(change) && is_left(change)))
    }

    pub(super) fn has_nothing_to_commit(&self, repo: &Repo, stages_all: bool) -> Result<bool> {
        let status = repo.status()?;
        let is_unstaged = |change: &Changed| {
            !stages_all && change.index == change.head && change.worktree != WorktreeState::Same
        };
        Ok(status.changed.iter().all(is_unstaged)
            && status.nested.is_empty()
            && repo.operation().is_none()
            && !self.earlier().any(|step| step.effect.may_change_files()))
    }

    /// Git merges nothing over staged changes, unless it only has to move the branch forward.
    pub(super) fn blocks_merge(
        &mut self,
        repo: &Rc<Repo>,
        head: &Node,
        other: &Node,
    ) -> Result<bool> {
        let [ours, theirs] = [head, other].map(|tip| self.refs.reach(vec![tip.clone()]).real);
        Ok(!self.staged_files(repo)?.is_empty()
            && repo.unreached(&ours, &theirs)?.commits > 0
            && repo.unreached(&theirs, &ours)?.commits > 0)
    }
}

/// Whether the ledger follows all that an action does to the files and the index.
fn is_followed(action: &GitAction) -> bool {
    match action {
        GitAction::Switch(switch) => switch.start.as_deref() == Some("HEAD"),
        GitAction::Add { .. } | GitAction::SetRef { .. } | GitAction::Push(_) => true,
        _ => false,
    }
}

pub fn is_intent_to_add(change: &Changed) -> bool {
    change.head.is_none() && change.index.is_none() && change.worktree == WorktreeState::Modified
}

pub fn has_commit_hook(repo: &Repo) -> Result<bool> {
    // The last value is the one with which we switch the hooks off for our own questions.
    let configured = repo.settings("core.hooksPath")?.into_iter().nth_back(1);
    let configured = configured.map(|folder| repo.root.join(folder));
    let folder = configured.unwrap_or_else(|| repo.common_dir.join("hooks"));
    Ok(COMMIT_HOOKS.iter().any(|hook| os::is_executable(&folder.join(hook))))
}
