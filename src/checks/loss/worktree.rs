//! What git commands do to the files and the index.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Touched;
use super::ledger::{Blow, Cargo, in_commit, in_index};
use super::refs::Node;
use super::replay::{Outcome, Replay, Result};
use super::standing::{change_of, is_conflict};
use crate::effect::Spelling;
use crate::paths::rebased;
use crate::programs::git::{Clean, Pathspec, Reach, Restore};
use crate::repo::Repo;
use crate::repo::history::ignore;
use crate::stack::rebuildable;
use crate::text;

impl Replay<'_> {
    pub(super) fn add(
        &mut self,
        repo: &Rc<Repo>,
        paths: &Pathspec,
        reach: Reach,
    ) -> Result<Outcome> {
        let files = self.files_of(repo, paths, reach)?;
        if self.heeds_refusals() && self.names_nothing(repo, paths, reach)? {
            return Ok(Outcome::Refused);
        }
        for file in files.iter().filter(|file| paths.surely_matches(file)) {
            if !self.is_within(repo, file, reach)? {
                continue;
            }
            let entry = in_index(repo, file);
            // Whoever deleted or rewrote a staged file before this call meant its old text to go.
            if self.was_removed(file) || self.was_written(file) {
                self.ledger.clear(&entry, Blow::Discard { named: false }, self.step);
            } else {
                self.ledger.withdraw(&entry, self.step, |_| true);
            }
            self.share(file, &entry);
            self.tracking.insert(file.clone(), true);
        }
        Ok(Outcome::Done)
    }

    /// Whether one of the paths matches no file, for which git refuses the whole command.
    pub(super) fn names_nothing(
        &self,
        repo: &Repo,
        paths: &Pathspec,
        reach: Reach,
    ) -> Result<bool> {
        for path in paths.literals().filter(|&path| path != repo.root) {
            let exists = self.was_written(path)
                || (path.symlink_metadata().is_ok() && !self.was_removed(path));
            let is_change = change_of(repo, path)?.is_some();
            if !(exists && reach > Reach::Tracked || is_change || self.has_tracked(repo, path)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn restore(&mut self, repo: &Rc<Repo>, restore: &Restore) -> Result<Outcome> {
        let has_work = !self.files_of(repo, &restore.paths, Reach::Tracked)?.is_empty();
        let source = match &restore.source {
            Some(revision) => match self.resolve(repo, revision)? {
                None => return Ok(Outcome::Refused),
                found => found,
            },
            None if has_work && self.names_nothing(repo, &restore.paths, Reach::Tracked)? => {
                return Ok(Outcome::Refused);
            }
            None => None,
        };
        self.check_out(repo, source.as_ref(), restore)?;

        let head = repo.status()?.head.as_deref();
        if let Some(Node::Real(commit)) =
            source.filter(|source| self.refs.real_base(source) != head)
        {
            for delta in repo
                .deltas(head, &commit)?
                .iter()
                .filter(|delta| restore.paths.matches(&delta.path))
            {
                let cargo = [self.borrow(repo, delta)];
                if restore.files {
                    self.put(&delta.path, &cargo);
                    self.touched.push(Touched { step: self.step.index, path: delta.path.clone() });
                }
                if restore.index {
                    self.put(&in_index(repo, &delta.path), &cargo);
                    self.tracking.insert(delta.path.clone(), true);
                }
            }
        }
        Ok(Outcome::Done)
    }

    /// Gives files, the index or both the contents of a commit, or else of the index.
    pub(super) fn check_out(
        &mut self,
        repo: &Rc<Repo>,
        source: Option<&Node>,
        what: &Restore,
    ) -> Result {
        if source.is_some() && what.files {
            self.survey_ignored_files(repo)?;
        }
        let mut files = self.files_of(repo, &what.paths, Reach::Tracked)?;
        if let Some(Node::New(number)) = source {
            files.extend(
                self.files_in_commit(repo, *number)
                    .into_iter()
                    .filter(|file| what.paths.matches(file)),
            );
            files.sort_unstable();
            files.dedup();
        }
        let in_source =
            source.map(|commit| self.are_in_commit(repo, commit, &files)).transpose()?;
        for (at, file) in files.iter().enumerate() {
            let is_tracked = self.is_tracked(repo, file)?;
            let is_in_source = in_source.as_ref().map_or(is_tracked, |found| found[at]);
            if !is_in_source && (what.overlay || !is_tracked) {
                continue;
            }
            let entry = in_index(repo, file);
            let cargo = match source {
                Some(Node::New(number)) => self.cargo(&in_commit(repo, *number, file)),
                Some(_) => Vec::new(),
                None => self.cargo(&entry),
            };
            let blow = Blow::Discard { named: what.paths.names(file) };
            if what.files {
                self.discard(file, blow);
                self.put(file, &cargo);
                self.restore_ignore_file(repo, file, source, &cargo);
            }
            if what.index {
                self.ledger.clear(&entry, blow, self.step);
                self.put(&entry, &cargo);
                self.tracking.insert(file.clone(), is_in_source);
            }
        }
        if what.files {
            self.restore_changed_ignore_files(repo, source, &what.paths)?;
        }
        Ok(())
    }

    /// Moves a work tree from one commit to another, taking local changes along.
    pub(super) fn carry_changes(&mut self, repo: &Rc<Repo>, from: &Node, to: &Node) -> Result {
        if from == to {
            return Ok(());
        }
        if let Node::New(number) = from {
            for file in self.files_in_commit(repo, *number) {
                let committed = self.cargo(&in_commit(repo, *number, &file));
                let goes = |work| committed.iter().any(|held| held.sure && held.work == work);
                let may_go = |work| committed.iter().any(|held| held.work == work);
                for place in [&file, &in_index(repo, &file)] {
                    self.ledger.withdraw(place, self.step, goes);
                    self.ledger.doubt(place, may_go);
                }
            }
        }
        // Git protects untracked files from a commit's, but not ignored ones.
        let ignored = self.survey_ignored_files(repo)?;
        for (file, is_in_commit) in ignored.iter().zip(self.are_in_commit(repo, to, &ignored)?) {
            if is_in_commit && !self.is_tracked(repo, file)? {
                self.discard(file, Blow::Discard { named: false });
            }
        }
        if let Node::New(number) = to {
            for file in self.files_in_commit(repo, *number) {
                self.share(&in_commit(repo, *number, &file), &file);
                self.share(&in_commit(repo, *number, &file), &in_index(repo, &file));
            }
        }
        Ok(())
    }

    /// The files that `reset --merge` resets: those with a staged change or a conflict.
    pub(super) fn staged_files(&mut self, repo: &Rc<Repo>) -> Result<Vec<PathBuf>> {
        let mut staged = Vec::new();
        for file in self.files_of(repo, &Pathspec::all(repo), Reach::Tracked)? {
            if is_conflict(repo, &file)?
                || !self.uncommitted(repo, &in_index(repo, &file), &file)?.is_empty()
            {
                staged.push(file);
            }
        }
        Ok(staged)
    }

    pub(super) fn has_unstaged_edit(&self, repo: &Repo, file: &Path) -> Result<bool> {
        let staged = self.cargo(&in_index(repo, file));
        let is_unstaged = |held: &Cargo| staged.iter().all(|entry| entry.work != held.work);
        Ok(self.uncommitted(repo, file, file)?.iter().any(is_unstaged))
    }

    /// What a place holds that `HEAD` does not have in this file.
    pub(super) fn uncommitted(&self, repo: &Repo, place: &Path, file: &Path) -> Result<Vec<Cargo>> {
        let mut cargo = self.cargo(place);
        if let Node::New(number) = self.head_node(repo)? {
            let committed = self.cargo(&in_commit(repo, number, file));
            cargo.retain(|held| committed.iter().all(|old| old.work != held.work));
        }
        Ok(cargo)
    }

    pub(super) fn clean(&mut self, repo: &Rc<Repo>, clean: &Clean) -> Result {
        let reach = if clean.ignored { Reach::Ignored } else { Reach::Untracked };
        let mut doomed = Vec::new();
        for file in self.files_of(repo, &clean.paths, reach)? {
            if !self.is_tracked(repo, &file)? && self.is_cleaned(repo, &file, clean)? {
                doomed.push(file);
            }
        }
        if clean.nested_repositories {
            self.clean_nested(repo, clean)?;
        }
        for file in doomed {
            let named = clean.paths.names(&file);
            self.discard(&file, Blow::Discard { named });
            self.set_ignore_file(&file, || Some(String::new()));
        }
        Ok(())
    }

    fn is_cleaned(&self, repo: &Repo, file: &Path, clean: &Clean) -> Result<bool> {
        let is_chosen = if clean.untracked && clean.ignored {
            !ignore::covers(&[(&repo.root, clean.excludes.clone())], file)
        } else {
            self.is_ignored(repo, file, &clean.excludes)?
                .is_none_or(|ignored| ignored == clean.ignored)
        };
        let folder = file.parent().unwrap_or(file);
        if !is_chosen || clean.folders || folder == repo.root {
            return Ok(is_chosen);
        }
        // Looking for ignored files alone, git enters an untracked folder that has other files too.
        let has_untracked =
            || Ok(repo.status()?.untracked.iter().any(|other| other.starts_with(folder)));
        Ok(self.has_tracked(repo, folder)? || (!clean.untracked && has_untracked()?))
    }

    fn clean_nested(&mut self, repo: &Rc<Repo>, clean: &Clean) -> Result {
        let mut roots = Vec::new();
        for folder in clean.paths.folders() {
            self.survey(folder)?;
            for place in self.ledger.places_in(folder) {
                let inside = place.ancestors().take_while(|&above| above != repo.root);
                roots.extend(
                    inside.filter(|above| self.is_repository(above)).last().map(Path::to_path_buf),
                );
            }
        }
        roots.dedup();
        for root in roots.iter().filter(|root| clean.paths.matches(root) && clean.folders) {
            if !self.has_tracked(repo, root)? && self.is_cleaned(repo, &root.join(".git"), clean)? {
                self.delete(root, true, &Spelling::Found)?;
            }
        }
        Ok(())
    }

    pub(super) fn remove(
        &mut self,
        repo: &Rc<Repo>,
        paths: &Pathspec,
        force: bool,
        keep_files: bool,
    ) -> Result<Outcome> {
        let mut files = Vec::new();
        for file in self.files_of(repo, paths, Reach::Tracked)? {
            if self.is_tracked(repo, &file)? {
                let staged = self.uncommitted(repo, &in_index(repo, &file), &file)?;
                let edits = self.uncommitted(repo, &file, &file)?;
                let is_overlooked = change_of(repo, &file)?.is_some_and(|change| {
                    change.hidden_by.is_some() && change.index == change.head
                });
                let is_refused = if is_overlooked {
                    false
                } else if keep_files {
                    !staged.is_empty() && staged.len() != edits.len() && !edits.is_empty()
                } else {
                    !edits.is_empty()
                };
                if is_refused && !force {
                    return Ok(Outcome::Refused);
                }
                files.push(file);
            }
        }
        for folder in paths.folders() {
            let tracked = repo.tracked_in(folder)?.iter();
            files.extend(tracked.filter(|file| paths.matches(file)).cloned());
        }
        files.sort_unstable();
        files.dedup();
        for file in files {
            let blow = Blow::Discard { named: paths.names(&file) };
            self.ledger.clear(&in_index(repo, &file), blow, self.step);
            if !keep_files {
                self.discard(&file, blow);
                self.set_ignore_file(&file, || Some(String::new()));
                if force && self.cx.repos.at(&file).is_some() {
                    self.delete(&file, true, &Spelling::Found)?;
                }
            }
            self.tracking.insert(file, false);
        }
        Ok(Outcome::Done)
    }

    pub(super) fn rename_in_index(&mut self, repo: &Rc<Repo>, from: &Path, to: &Path) -> Result {
        let blow = Blow::Discard { named: false };
        self.ledger.clear(&in_index(repo, to), blow, self.step);
        for file in self.files_of(repo, &Pathspec::of([from.to_path_buf()]), Reach::Tracked)? {
            if self.is_tracked(repo, &file)? {
                let renamed = rebased(&file, from, to);

                self.share(&in_index(repo, &file), &in_index(repo, &renamed));
                self.ledger.clear(&in_index(repo, &file), blow, self.step);
                self.tracking.extend([(file, false), (renamed, true)]);
            }
        }
        Ok(())
    }

    pub(super) fn remove_worktree(
        &mut self,
        repo: &Rc<Repo>,
        path: &Path,
        forces: usize,
    ) -> Result {
        for root in
            repo.worktrees().iter().skip(1).filter(|root| super::files::could_be(path, root))
        {
            let Some(linked) = self.cx.repos.at(root) else { continue };
            let is_locked = linked.git_dir.join("locked").exists()
                && !self.earlier().any(|step| step.effect.may_change_files());
            let goes = match forces {
                0 => {
                    // Git asks its own status, which the config can blind to untracked files.
                    let shown = linked.setting("status.showUntrackedFiles")?;
                    let is_blind = matches!(shown.as_deref(), Some("no" | "false" | "off" | "0"));
                    let reach = if is_blind { Reach::Tracked } else { Reach::Untracked };
                    !is_locked && !self.has_changes(&linked, &Pathspec::all(&linked), reach)?
                }
                1 => !is_locked,
                _ => true,
            };
            if goes {
                self.delete(root, true, &Spelling::Found)?;
                for place in self.ledger.places_in(&linked.git_dir) {
                    self.ledger.clear(&place, Blow::Discard { named: false }, self.step);
                }
                self.forget_detached_head(&linked)?;
            }
        }
        Ok(())
    }

    /// Whether anything that matches is uncommitted.
    pub(super) fn has_changes(
        &mut self,
        repo: &Rc<Repo>,
        paths: &Pathspec,
        reach: Reach,
    ) -> Result<bool> {
        for file in self.files_of(repo, paths, reach)? {
            let is_changed = !self.uncommitted(repo, &file, &file)?.is_empty()
                || !self.uncommitted(repo, &in_index(repo, &file), &file)?.is_empty();
            if is_changed && self.is_within(repo, &file, reach)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn discard(&mut self, file: &Path, blow: Blow) {
        self.ledger.clear(file, blow, self.step);
        self.touched.push(Touched { step: self.step.index, path: file.to_path_buf() });
    }

    pub(super) fn files_in_commit(&self, repo: &Repo, number: usize) -> Vec<PathBuf> {
        let tree = in_commit(repo, number, &repo.root);
        self.ledger.places_in(&tree).iter().map(|place| rebased(place, &tree, &repo.root)).collect()
    }

    /// Enters the ignored files that lie outside ignored folders, and returns them.
    fn survey_ignored_files(&mut self, repo: &Repo) -> Result<Vec<PathBuf>> {
        let mut files = repo.status()?.ignored.clone();
        files.retain(|file| file.is_file() && !rebuildable::is_rebuildable(self.cx, file));
        files.iter().try_for_each(|file| self.survey(file))?;
        Ok(files)
    }

    fn restore_ignore_file(
        &mut self,
        repo: &Repo,
        file: &Path,
        source: Option<&Node>,
        cargo: &[Cargo],
    ) {
        // With work in it, the file is taken to stay as it is.
        if cargo.is_empty() {
            let commit =
                source.map_or(Some(""), |node| self.refs.real_base(node)).map(str::to_owned);
            self.set_ignore_file(file, || {
                Some(
                    text::decode(&repo.read_committed(&commit?, file).unwrap_or_default())
                        .into_owned(),
                )
            });
        }
    }

    /// Ignore files that were clean until this call changed them are in no place of the ledger.
    fn restore_changed_ignore_files(
        &mut self,
        repo: &Repo,
        source: Option<&Node>,
        paths: &Pathspec,
    ) -> Result {
        let changed: Vec<_> =
            self.ignore_files.keys().filter(|file| paths.matches(file)).cloned().collect();
        for file in changed {
            if !self.on_disk.contains_key(&file)
                && !matches!(source, Some(Node::New(_)))
                && self.is_tracked(repo, &file)?
            {
                self.restore_ignore_file(repo, &file, source, &[]);
            }
        }
        Ok(())
    }
}
