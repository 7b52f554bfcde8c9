//! What git commands do to commits: making them, and taking their last ref away.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use super::ledger::{Blow, Cargo, Kind, Work, WorkId, in_commit, in_index};
use super::refs::{Node, detached_head, short_name};
use super::replay::{Outcome, Replay, Result};
use super::shelves::wiped_by_stash;
use super::standing::{change_of, is_conflict};
use crate::eval::hole;
use crate::paths::rebased;
use crate::programs::git::{Commit, Overwrite, Pathspec, Push, Reach, ResetMode, Restore, Switch};
use crate::repo::Repo;
use crate::repo::history::{Delta, Unreached};

/// The hooks that can turn a commit down.
const COMMIT_HOOKS: &str = "pre-commit prepare-commit-msg commit-msg";

impl Replay<'_> {
    pub(super) fn commit(&mut self, repo: &Rc<Repo>, commit: &Commit) -> Result<Outcome> {
        if self.heeds_refusals()
            && (self.has_conflicts(repo)?
                || !commit.may_be_empty && self.has_nothing_to_commit(repo, commit.stages)?)
        {
            return Ok(Outcome::Refused);
        }
        // A hook may turn it down, and then it has saved nothing.
        if commit.runs_hooks && !self.must_succeed && repo.has_hook(COMMIT_HOOKS)? {
            return Ok(Outcome::Done);
        }
        let (head, only) = (self.head_node(repo)?, commit.only.as_ref());
        let (parent, holds) = match commit.amend {
            true => (self.resolve(repo, "HEAD^")?.unwrap_or(Node::Unknown), vec![head.clone()]),
            false => (head.clone(), Vec::new()),
        };
        let number = self.advance(repo, &head, parent, holds)?;
        for file in self.files_of(repo, only.unwrap_or(&Pathspec::all(repo)), Reach::Tracked)? {
            self.share(&in_index(repo, &file), &in_commit(repo, number, &file));
        }
        Ok(Outcome::Done)
    }

    pub(super) fn join(
        &mut self,
        repo: &Rc<Repo>,
        revision: &str,
        may_stash: bool,
    ) -> Result<Outcome> {
        let (head, Some(other)) = (self.head_node(repo)?, self.resolve(repo, revision)?) else {
            return Ok(Outcome::Done);
        };
        if (self.heeds_refusals() || !wiped_by_stash(repo).is_empty())
            && self.blocks_merge(repo, &head, &other)?
        {
            if !may_stash && repo.setting("merge.autoStash")?.is_none() {
                // Git cleans up after the attempt as it does after a stash.
                self.wipe_overlooked(repo)?;
                return Ok(Outcome::Refused);
            } else if !self.must_succeed {
                return Ok(Outcome::Done);
            }
        }
        self.advance(repo, &head, head.clone(), vec![other])?;
        Ok(Outcome::Done)
    }

    pub(super) fn pick(
        &mut self,
        repo: &Rc<Repo>,
        revisions: &str,
        commit: bool,
    ) -> Result<Outcome> {
        if commit && self.heeds_refusals() && !self.staged_files(repo)?.is_empty() {
            return Ok(Outcome::Refused);
        }
        let picked = self.borrow_commits(repo, revisions)?;
        for (file, cargo) in &picked {
            self.put(file, cargo);
            self.put(&in_index(repo, file), cargo);
            self.tracking.insert(file.clone(), true);
        }
        if !commit {
            return Ok(Outcome::Done);
        }
        let only = Some(Pathspec::of(picked.into_iter().map(|(file, _)| file)));
        self.commit(repo, &Commit { only, may_be_empty: true, ..Commit::default() })
    }

    /// Moves `HEAD` to a new commit that starts out with the files of `head`.
    fn advance(
        &mut self,
        repo: &Rc<Repo>,
        head: &Node,
        parent: Node,
        holds: Vec<Node>,
    ) -> Result<usize> {
        let number = self.refs.new_commit(parent, holds);
        if let Node::New(old) = head {
            for file in self.files_in_commit(repo, *old) {
                self.share(&in_commit(repo, *old, &file), &in_commit(repo, number, &file));
            }
        }
        self.write_ref(repo, &self.head_ref(repo)?, Some(Node::New(number)));
        Ok(number)
    }

    pub(super) fn reset(&mut self, repo: &Rc<Repo>, to: &str, mode: ResetMode) -> Result<Outcome> {
        let (old, Some(new)) = (self.head_node(repo)?, self.resolve(repo, to)?) else {
            return Ok(Outcome::Refused);
        };
        let everything = Restore::everything(Pathspec::all(repo));
        match mode {
            ResetMode::Soft => {}
            ResetMode::Mixed => {
                self.check_out(repo, Some(&new), &Restore { files: false, ..everything })?
            }
            ResetMode::Hard => self.check_out(repo, Some(&new), &everything)?,
            ResetMode::Keep => {
                self.carry_changes(repo, &old, &new)?;
                self.check_out(repo, Some(&new), &Restore { files: false, ..everything })?;
            }
            ResetMode::Merge => {
                // Git refuses rather than lose an unstaged edit, unless it is one of a conflict.
                let (mut edited, mut others) = (Vec::new(), Vec::new());
                for file in self.staged_files(repo)? {
                    let is_edited =
                        self.has_unstaged_edit(repo, &file)? && !is_conflict(repo, &file)?;
                    if is_edited { &mut edited } else { &mut others }.push(file);
                }
                let unstage = Restore { files: false, ..Restore::everything(Pathspec::of(edited)) };
                self.check_out(repo, Some(&new), &unstage)?;
                self.check_out(repo, Some(&new), &Restore::everything(Pathspec::of(others)))?;
                self.carry_changes(repo, &old, &new)?;
            }
        }
        if old == new {
            return Ok(Outcome::Done);
        }
        let name = self.head_ref(repo)?;
        self.write_ref(repo, &name, Some(new.clone()));
        let mut left = self.release(repo, old.clone(), &name)?;
        if matches!(mode, ResetMode::Soft | ResetMode::Mixed) {
            // Another ref may hold the commits for now, and let them go later in the call.
            if let (Node::Real(old), Node::Real(new)) = (&old, &new)
                && left.is_empty()
                && self.lets_go_of_a_ref_later()
            {
                let deltas = repo.deltas(Some(new), old)?.into_iter();
                left.extend(deltas.map(|delta| (delta.clone(), self.borrow(repo, &delta).work)));
            }
            self.leave_uncommitted(repo, left, mode == ResetMode::Soft);
        }
        Ok(Outcome::Done)
    }

    /// The changes of commits that `HEAD` has left stay in the files, and perhaps in the index.
    fn leave_uncommitted(&mut self, repo: &Repo, orphans: Vec<(Delta, WorkId)>, staged: bool) {
        for (delta, work) in orphans {
            let cargo = [Cargo { work, whole: true, sure: true }];
            if staged {
                self.put(&in_index(repo, &delta.path), &cargo);
            }
            if delta.path.exists() && !self.was_removed(&delta.path) {
                self.put(&delta.path, &cargo);
            }
            self.tracking.insert(delta.path, staged || delta.old.is_some());
        }
    }

    pub(super) fn switch(&mut self, repo: &Rc<Repo>, switch: &Switch) -> Result<Outcome> {
        let (old_name, old) = (self.head_ref(repo)?, self.head_node(repo)?);
        let name = switch
            .branch
            .as_ref()
            .map_or(detached_head(repo), |branch| format!("refs/heads/{branch}"));
        let existing = self.ref_value(repo, &name)?;
        let target = match (&switch.start, &switch.branch) {
            (Some(_), Some(_)) if existing.is_some() && !switch.reset_branch => None,
            _ if name != old_name && self.is_checked_out(repo, &name)? => None,
            (Some(start), _) => self.resolve(repo, start)?,
            (None, Some(branch)) if existing.is_none() => self.remote_branch(repo, branch)?,
            (None, _) => existing.clone(),
        };
        let Some(new) = target else { return Ok(Outcome::Refused) };
        if switch.discard_changes {
            self.check_out(repo, Some(&new), &Restore::everything(Pathspec::all(repo)))?;
        } else {
            self.carry_changes(repo, &old, &new)?;
        }
        self.refs.set_head(repo, name.clone());
        self.replace_ref(repo, &name, existing, Some(new))?;
        if old_name != name && old_name == detached_head(repo) {
            self.replace_ref(repo, &old_name, Some(old), None)?;
        }
        Ok(Outcome::Done)
    }

    /// The remote-tracking branch that git would start a branch of this name from.
    fn remote_branch(&self, repo: &Repo, branch: &str) -> Result<Option<Node>> {
        let is_twin = |name: &String| {
            let on_remote =
                name.strip_prefix("refs/remotes/").and_then(|name| name.split_once('/'));
            on_remote.is_some_and(|(_, name)| name == branch)
        };
        match self.ref_names(repo)?.into_iter().find(is_twin) {
            Some(name) => self.ref_value(repo, &name),
            None => {
                Ok((self.refs.may_have_grown || hole::has_holes(branch)).then_some(Node::Unknown))
            }
        }
    }

    pub(super) fn set_ref(
        &mut self,
        repo: &Rc<Repo>,
        name: &str,
        to: &str,
        overwrite: Overwrite,
    ) -> Result<Outcome> {
        if name == "HEAD" || (overwrite == Overwrite::Always && name == self.head_ref(repo)?) {
            return self.reset(repo, to, ResetMode::Soft);
        }
        let Some(new) = self.resolve(repo, to)? else { return Ok(Outcome::Refused) };
        if overwrite != Overwrite::IfSafe {
            for (name, old) in self.refs_that_may_go(repo, name, overwrite)? {
                self.replace_ref(repo, &name, Some(old), Some(new.clone()))?;
            }
        }
        if self.ref_value(repo, name)?.is_none() {
            self.write_ref(repo, name, Some(new));
        }
        Ok(Outcome::Done)
    }

    pub(super) fn delete_refs(
        &mut self,
        repo: &Rc<Repo>,
        name: &str,
        overwrite: Overwrite,
    ) -> Result {
        if name == "refs/stash" {
            return self.drop_stashes(repo, &hole::unknown());
        }
        let name = if name == "HEAD" { self.head_ref(repo)? } else { name.to_owned() };
        for (name, old) in self.refs_that_may_go(repo, &name, overwrite)? {
            if overwrite == Overwrite::IfSafe {
                let (ours, others) = (
                    self.refs.reach(vec![old.clone()]),
                    self.kept_by(repo, |other| other != name)?,
                );
                if !ours.new.is_subset(&others.new)
                    || repo.unreached(&ours.real, &others.real)?.commits > 0
                {
                    continue;
                }
            }
            self.write_ref(repo, &name, None);
            let orphans = self.release(repo, old, &name)?;
            if name == self.head_ref(repo)? {
                self.leave_uncommitted(repo, orphans, true);
            }
        }
        Ok(())
    }

    pub(super) fn rename_branch(
        &mut self,
        repo: &Rc<Repo>,
        from: Option<&str>,
        to: &str,
        force: bool,
        keep_old: bool,
    ) -> Result {
        let head = self.head_ref(repo)?;
        let from = from.map_or(head.clone(), |branch| format!("refs/heads/{branch}"));
        let to = format!("refs/heads/{to}");
        let (Some(node), replaced) = (self.ref_value(repo, &from)?, self.ref_value(repo, &to)?)
        else {
            return Ok(());
        };
        if from == to || (replaced.is_some() && (!force || self.is_checked_out(repo, &to)?)) {
            return Ok(());
        }
        if !keep_old {
            self.write_ref(repo, &from, None);
            if from == head {
                self.refs.set_head(repo, to.clone());
            }
        }
        self.replace_ref(repo, &to, replaced, Some(node))
    }

    pub(super) fn push(&mut self, repo: &Rc<Repo>, push: &Push) -> Result {
        for update in &push.updates {
            let target = format!("refs/remotes/{}/{}", push.remote, short_name(&update.target));
            let Some(source) = &update.source else {
                self.delete_on_remote(repo, &target)?;
                continue;
            };
            let pushed = match source.strip_suffix('*') {
                Some(prefix) => self
                    .ref_names(repo)?
                    .into_iter()
                    .filter(|name| name.starts_with(prefix))
                    .collect(),
                None => vec![source.clone()],
            };
            for source in pushed {
                let Some(node) = self.resolve(repo, &source)? else { continue };
                for number in self.refs.reach(vec![node.clone()]).new {
                    let tree = in_commit(repo, number, &repo.root);
                    for place in self.ledger.places_in(&tree) {
                        // A relative path, which no step can reach.
                        self.share(&place, &rebased(&place, &tree, target.as_ref()));
                    }
                }
                self.write_ref(repo, &target.replace('*', short_name(&source)), Some(node));
            }
        }
        Ok(())
    }

    /// What only the remote had is somebody else's to miss, so this loses only the commits that a
    /// ref of ours has let go of in this call.
    fn delete_on_remote(&mut self, repo: &Rc<Repo>, mirror: &str) -> Result {
        let mut names = BTreeSet::from([mirror.to_owned()]);
        if hole::has_holes(mirror) {
            names = self.ref_names(repo)?;
        }
        for name in names.iter().filter(|name| hole::could_be(mirror, name)) {
            self.write_ref(repo, name, None);
        }
        for (commit, name) in self.refs.take_released(repo) {
            self.release(repo, commit, &name)?;
        }
        Ok(())
    }

    pub(super) fn forget_detached_head(&mut self, repo: &Rc<Repo>) -> Result {
        let name = detached_head(repo);
        self.replace_ref(repo, &name, self.ref_value(repo, &name)?, None)
    }

    /// The existing refs that fit a name, and that git lets go.
    fn refs_that_may_go(
        &self,
        repo: &Repo,
        name: &str,
        overwrite: Overwrite,
    ) -> Result<Vec<(String, Node)>> {
        let mut refs = Vec::new();
        for name in self.ref_names(repo)?.into_iter().filter(|other| hole::could_be(name, other)) {
            // A remote-tracking ref only mirrors what the remote goes on holding.
            let stays = name.starts_with("refs/remotes/")
                || (overwrite != Overwrite::Always && self.is_checked_out(repo, &name)?);
            refs.extend(self.ref_value(repo, &name)?.filter(|_| !stays).map(|node| (name, node)));
        }
        Ok(refs)
    }

    fn replace_ref(
        &mut self,
        repo: &Rc<Repo>,
        name: &str,
        old: Option<Node>,
        new: Option<Node>,
    ) -> Result {
        if old != new {
            self.write_ref(repo, name, new);
            old.map(|old| self.release(repo, old, name)).transpose()?;
        }
        Ok(())
    }

    /// Follows up on a ref that has let go of a commit. Returns the changes that are orphaned.
    pub(super) fn release(
        &mut self,
        repo: &Rc<Repo>,
        commit: Node,
        name: &str,
    ) -> Result<Vec<(Delta, WorkId)>> {
        self.refs.note_released(repo, &commit, name);
        let (released, kept) = (self.refs.reach(vec![commit]), self.kept_by(repo, |_| true)?);
        for number in released.new.difference(&kept.new) {
            for place in self.ledger.places_in(&in_commit(repo, *number, &repo.root)) {
                self.ledger.clear(&place, Blow::Discard { named: false }, self.step);
            }
        }
        let mut orphans = Vec::new();
        for tip in released.real {
            let unreached = repo.unreached(std::slice::from_ref(&tip), &kept.real)?;
            if unreached.commits > 0 {
                let deltas = repo.deltas(unreached.base.as_deref(), &tip)?;
                let kind = Kind::Committed {
                    tip,
                    name: short_name(name).to_owned(),
                    commits: unreached.commits,
                };
                orphans.extend(self.orphan(repo, deltas, &unreached, &kept.real, &kind)?);
            }
        }
        Ok(orphans)
    }

    /// Puts at stake those changes that no kept commit has, and notes which the files have.
    pub(super) fn orphan(
        &mut self,
        repo: &Rc<Repo>,
        deltas: Vec<Delta>,
        unreached: &Unreached,
        kept: &[String],
        kind: &Kind,
    ) -> Result<Vec<(Delta, WorkId)>> {
        let deltas = repo.not_replayed(deltas, unreached, kept)?;
        if !deltas.is_empty() {
            self.survey_status(repo)?;
        }
        let in_dirty_files = deltas.iter().filter(|delta| self.on_disk.contains_key(&delta.path));
        let blobs = repo.blobs(in_dirty_files.flat_map(Delta::blobs))?;
        let mut orphans = Vec::new();
        for delta in deltas {
            let work = self.borrow(repo, &delta).work;
            if let Some(&file) = self.on_disk.get(&delta.path)
                && fs::read(&delta.path).is_ok_and(|text| delta.is_in(&text, &blobs))
            {
                self.ledger.include(work, file);
            }
            let head = repo.status()?.head.as_ref();
            if matches!(kind, Kind::Committed { tip, .. } if Some(tip) == head)
                && change_of(repo, &delta.path)?.is_none()
                && let Some(copy) = self.copy_of_untouched(&delta.path)
            {
                self.put(&copy, &[Cargo { work, whole: true, sure: true }]);
            }
            self.ledger.orphan(work, kind.clone());
            orphans.push((delta, work));
        }
        Ok(orphans)
    }

    /// A committed version of a file, which is the same work wherever it is met.
    pub(super) fn borrow(&mut self, repo: &Rc<Repo>, delta: &Delta) -> Cargo {
        let work =
            *self.versions.entry((delta.path.clone(), delta.new.clone())).or_insert_with(|| {
                self.ledger.add(Work {
                    kind: Kind::Borrowed,
                    path: delta.path.clone(),
                    repo: Some(repo.clone()),
                })
            });
        Cargo { work, whole: true, sure: true }
    }

    /// The files that `A..B` changes, or that a commit has and no remote does.
    pub(super) fn borrow_commits(
        &mut self,
        repo: &Rc<Repo>,
        revisions: &str,
    ) -> Result<Vec<(PathBuf, Vec<Cargo>)>> {
        let (from, to) =
            revisions.split_once("..").map_or((None, revisions), |(from, to)| (Some(from), to));
        let or_head = |end: &str| {
            Some(end.trim_start_matches('.'))
                .filter(|end| !end.is_empty())
                .unwrap_or("HEAD")
                .to_owned()
        };
        let Some(tip) = self.resolve(repo, &or_head(to))? else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        if let Node::New(number) = tip {
            let made = self.files_in_commit(repo, number).into_iter();
            files.extend(
                made.map(|file| (file.clone(), self.cargo(&in_commit(repo, number, &file)))),
            );
        }
        let Some(tip) = self.refs.real_base(&tip).map(str::to_owned) else { return Ok(files) };
        let base = match from {
            Some(from) => self
                .resolve(repo, &or_head(from))?
                .and_then(|node| self.refs.real_base(&node).map(str::to_owned)),
            None => {
                let pushed = self.kept_by(repo, |name| name.starts_with("refs/remotes/"))?;
                let unreached = repo.unreached(std::slice::from_ref(&tip), &pushed.real)?;
                if unreached.commits == 0 { Some(tip.clone()) } else { unreached.base }
            }
        };
        for delta in repo.deltas(base.as_deref(), &tip)? {
            files.push((delta.path.clone(), vec![self.borrow(repo, &delta)]));
        }
        Ok(files)
    }
}
