//! When git may turn a command down, so that it saves nothing.

use std::rc::Rc;

use super::refs::Node;
use super::replay::{Replay, Result};
use crate::repo::Repo;
use crate::repo::status::{Changed, WorktreeState};

impl Replay<'_> {
    /// Whether a refusal would change the verdict. Where the call's harm depends on a command, it
    /// is taken to succeed.
    pub(super) fn heeds_refusals(&self) -> bool {
        !self.must_succeed
    }

    /// Whether a conflict is still unresolved, amid which git will not commit or stash.
    pub(super) fn has_conflicts(&self, repo: &Repo) -> Result<bool> {
        Ok(repo
            .status()?
            .changed
            .iter()
            .any(|change| change.is_conflict() && !self.tracking.contains_key(&change.path)))
    }

    /// Whether `git add -N` has left an entry that git may fail to stash.
    pub(super) fn has_intent_to_add(&self, repo: &Repo) -> Result<bool> {
        let is_left = |change: &Changed| !self.tracking.contains_key(&change.path);
        Ok(repo.status()?.changed.iter().any(|change| change.is_intent_to_add() && is_left(change)))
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
