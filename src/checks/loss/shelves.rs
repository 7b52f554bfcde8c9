//! Work that is set aside: in the stash, a patch or a bundle.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::ledger::{Blow, Cargo, Kind, Span, in_commit, in_index};
use super::refs::{Node, StashEntry};
use super::replay::{Outcome, Replay, Result};
use crate::effect::{Effect, Write};
use crate::eval::hole;
use crate::paths::rebased;
use crate::programs::git::{Exported, Pathspec, Reach, Restore, Stash, stash_position};
use crate::repo::Repo;
use crate::repo::history::Delta;
use crate::repo::status::Hiding;

impl Replay<'_> {
    pub(super) fn stash(&mut self, repo: &Rc<Repo>, stash: &Stash) -> Result<Outcome> {
        let head = self.head_node(repo)?;
        let is_unborn = head == Node::Unknown && repo.status()?.head.is_none();
        let is_refused = is_unborn
            || self.has_conflicts(repo)?
            || self.names_nothing(repo, &stash.paths, stash.reach)?;
        if is_refused && self.heeds_refusals() {
            return Ok(Outcome::Refused);
        } else if !self.has_something_to_stash(repo, stash)?
            || !self.must_succeed && self.has_intent_to_add(repo)?
        {
            return Ok(Outcome::Done);
        }
        let number = self.refs.new_commit(head.clone(), Vec::new());
        let chosen = match stash.only_staged {
            true => self.staged_files(repo)?,
            false => self.files_of(repo, &stash.paths, stash.reach)?,
        };
        // Whatever the paths, a stash records the whole index.
        for file in self.staged_files(repo)? {
            let staged = self.uncommitted(repo, &in_index(repo, &file), &file)?;
            self.put(&in_commit(repo, number, &file), &staged);
        }
        if !stash.has_paths && !stash.only_staged && !stash.keep_files {
            self.wipe_overlooked(repo)?;
        }
        let mut tracked = Vec::new();
        for file in chosen.into_iter().filter(|file| stash.paths.surely_matches(file)) {
            let (entry, stashed) = (in_index(repo, &file), in_commit(repo, number, &file));
            if self.is_within(repo, &file, stash.reach)? {
                self.put(&stashed, &self.uncommitted(repo, &entry, &file)?);
                self.put(&stashed, &self.uncommitted(repo, &file, &file)?);
                tracked.push((self.is_tracked(repo, &file)?, file));
            }
        }
        let mut entries = self.stashes(repo)?;
        entries.insert(0, StashEntry { commit: Node::New(number), made: Span::of(self.step) });
        self.refs.set_stashes(repo, entries);
        if stash.keep_files {
            return Ok(Outcome::Done);
        }
        for (_, file) in tracked.extract_if(.., |(is_tracked, _)| !*is_tracked).collect::<Vec<_>>()
        {
            self.discard(&file, Blow::Discard { named: false });
            self.set_ignore_file(&file, || Some(String::new()));
        }
        let changed_rules =
            self.ignore_files.keys().filter(|file| stash.paths.matches(file)).cloned();
        let paths = Pathspec::of(tracked.into_iter().map(|(_, file)| file).chain(changed_rules));
        let source = (!stash.keep_index).then_some(&head);
        self.check_out(
            repo,
            source,
            &Restore { index: !stash.keep_index, ..Restore::everything(paths) },
        )?;
        Ok(Outcome::Done)
    }

    pub(super) fn wipe_overlooked(&mut self, repo: &Rc<Repo>) -> Result {
        self.survey_status(repo)?;
        for file in wiped_by_stash(repo) {
            self.discard(file, Blow::Discard { named: false });
        }
        Ok(())
    }

    /// With nothing to save git makes no entry, and a later `drop` takes an older one.
    fn has_something_to_stash(&mut self, repo: &Rc<Repo>, stash: &Stash) -> Result<bool> {
        if self.has_changes(repo, &stash.paths, stash.reach)? {
            return Ok(true);
        }
        // What is no work is not in the ledger: a deletion, or text that the call has written.
        let deleted = repo.status()?.changed.iter().filter(|change| !change.path.exists());
        let mut changed: Vec<_> = deleted.map(|change| &change.path).collect();
        for step in self.earlier() {
            match &step.effect {
                Effect::Git(git) if git.may_change_work_tree() => changed.clear(),
                Effect::Write(Write { path, .. })
                | Effect::Delete { path, .. }
                | Effect::Copy { to: path, .. }
                | Effect::Move { to: path, .. } => changed.push(path),
                _ => {}
            }
        }
        for path in changed.into_iter().filter(|path| stash.paths.matches(path)) {
            if self.has_tracked(repo, path)?
                || !self.was_removed(path) && self.is_within(repo, path, stash.reach)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn apply_stash(&mut self, repo: &Rc<Repo>, entry: &str) -> Result<Outcome> {
        let files = self.borrow_stash(repo, entry)?;
        self.survey_status(repo)?;
        for (file, _) in &files {
            // Git will not apply over an unstaged edit or an untracked file.
            if self.heeds_refusals() && self.has_unstaged_edit(repo, file)? {
                return Ok(Outcome::Refused);
            }
        }
        for (file, cargo) in files {
            self.put(&file, &cargo);
            self.ignore_files.remove(&file);
            // A file that was new in the index comes back staged, and an untracked one untracked.
            if self.tracking.get(&file) == Some(&false) {
                self.put(&in_index(repo, &file), &cargo);
                self.tracking.insert(file, true);
            }
        }
        Ok(Outcome::Done)
    }

    /// An entry with a hole in its name stands for all.
    pub(super) fn drop_stashes(&mut self, repo: &Rc<Repo>, entry: &str) -> Result {
        self.drop_stashes_where(repo, |position| {
            hole::has_holes(entry) || stash_position(entry) == Some(position)
        })
    }

    /// All entries but the newest are known from the reflog alone.
    pub(super) fn drop_older_stashes(&mut self, repo: &Rc<Repo>) -> Result {
        self.drop_stashes_where(repo, |position| position > 0)
    }

    fn drop_stashes_where(&mut self, repo: &Rc<Repo>, goes: impl Fn(usize) -> bool) -> Result {
        let entries = self.stashes(repo)?.into_iter().enumerate();
        let (dropped, kept): (Vec<_>, Vec<_>) = entries.partition(|(position, _)| goes(*position));
        self.refs.set_stashes(repo, kept.into_iter().map(|(_, entry)| entry).collect());
        for (_, entry) in dropped {
            let Node::Real(commit) = entry.commit else {
                self.release(repo, entry.commit, &self.head_ref(repo)?)?;
                continue;
            };
            let kept = self.kept_by(repo, |_| true)?.real;
            let unreached = repo.unreached(std::slice::from_ref(&commit), &kept)?;
            if unreached.commits > 0 {
                let deltas = stashed_deltas(repo, &commit)?;
                let position =
                    repo.stashes()?.iter().position(|id| *id == commit).unwrap_or_default();
                let kind = Kind::Stashed { commit, name: format!("stash@{{{position}}}") };
                self.orphan(repo, deltas, &unreached, &kept, &kind)?;
            }
        }
        Ok(())
    }

    fn borrow_stash(&mut self, repo: &Rc<Repo>, entry: &str) -> Result<Vec<(PathBuf, Vec<Cargo>)>> {
        Ok(match self.resolve(repo, entry)? {
            Some(Node::Real(commit)) => {
                let deltas = stashed_deltas(repo, &commit)?;
                deltas
                    .iter()
                    .map(|delta| (delta.path.clone(), vec![self.borrow(repo, delta)]))
                    .collect()
            }
            Some(Node::New(number)) => {
                let files = self.files_in_commit(repo, number).into_iter();
                files
                    .map(|file| (file.clone(), self.cargo(&in_commit(repo, number, &file))))
                    .collect()
            }
            Some(Node::Unknown) | None => Vec::new(),
        })
    }

    pub(super) fn export(
        &mut self,
        repo: &Rc<Repo>,
        what: &Exported,
        paths: &Pathspec,
        to: &Path,
    ) -> Result {
        let mut files = Vec::new();
        match what {
            Exported::Stash(entry) => files = self.borrow_stash(repo, entry)?,
            Exported::Commits(revisions) => files = self.borrow_commits(repo, revisions)?,
            Exported::Branches => {
                for name in
                    self.ref_names(repo)?.iter().filter(|name| name.starts_with("refs/heads/"))
                {
                    files.extend(self.borrow_commits(repo, name)?);
                }
            }
            Exported::Unstaged | Exported::Staged | Exported::Uncommitted => {
                for file in self.files_of(repo, paths, Reach::Tracked)? {
                    let (mut cargo, staged) = (
                        self.uncommitted(repo, &file, &file)?,
                        self.uncommitted(repo, &in_index(repo, &file), &file)?,
                    );
                    match what {
                        Exported::Staged => cargo = staged,
                        Exported::Unstaged => {
                            cargo.retain(|held| staged.iter().all(|entry| entry.work != held.work))
                        }
                        _ => {}
                    }
                    if self.is_within(repo, &file, Reach::Tracked)? {
                        files.push((file, cargo));
                    }
                }
            }
        }
        for (_, cargo) in files.iter().filter(|(file, _)| paths.surely_matches(file)) {
            self.put(to, cargo);
        }
        Ok(())
    }

    pub(super) fn apply_patch(&mut self, repo: &Rc<Repo>, patch: &Path, reverse: bool) -> Result {
        self.survey_status(repo)?;
        for cargo in self.cargo(patch) {
            // The patch may come from another worktree.
            let work = self.ledger.work(cargo.work);
            let file = rebased(&work.path, &work.repo.as_ref().unwrap_or(repo).root, &repo.root);
            if !reverse {
                self.put(&file, &[cargo]);
            } else if cargo.whole {
                self.discard(&file, Blow::Discard { named: false });
            }
        }
        Ok(())
    }
}

/// The edits that a stash overlooks, and then resets with the rest of the work tree.
pub fn wiped_by_stash(repo: &Repo) -> Vec<&Path> {
    let changed = repo.status().into_iter().flat_map(|status| &status.changed);
    let assumed = changed.filter(|file| file.hidden_by == Some(Hiding::AssumeUnchanged));
    assumed.map(|file| &*file.path).collect()
}

/// A stash keeps its untracked files in a third parent.
fn stashed_deltas(repo: &Repo, commit: &str) -> Result<Vec<Delta>> {
    let Some(base) = repo.resolve(&format!("{commit}^"))? else { return Ok(Vec::new()) };
    let mut deltas = repo.deltas(Some(&base), commit)?;
    if let Some(untracked) = repo.resolve(&format!("{commit}^3"))? {
        deltas.extend(repo.deltas(None, &untracked)?);
    }
    Ok(deltas)
}
