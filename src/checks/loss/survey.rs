//! Enters the work that lies at a path in the ledger, looking no further than a step reaches.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::ledger::{Kind, Work, in_history, in_index};
use super::replay::{Replay, Result};
use crate::context::Context;
use crate::os;
use crate::repo::Repo;
use crate::repo::status::{Changed, WorktreeState};
use crate::stack::rebuildable;

/// Past this many entries, the rest of a folder is entered as one piece of work.
const MOST_ENTRIES_WALKED: usize = 2000;

/// Whether a path can be told to hold no work without asking git.
pub fn is_expendable(cx: &Context, path: &Path) -> bool {
    let mut names = path.strip_prefix(&cx.project.root).unwrap_or(path).iter();
    names.any(|name| rebuildable::is_never_work(&os::to_text(name)))
        || path.starts_with("/dev")
        || cx.is_temporary(path)
}

impl Replay<'_> {
    /// Enters all work at or below `path`. Call it before a step first touches the path.
    pub(super) fn survey(&mut self, path: &Path) -> Result {
        if path.ancestors().any(|above| self.surveyed.contains(above))
            || is_expendable(self.cx, path)
        {
            return Ok(());
        }
        self.surveyed.insert(path.to_path_buf());
        match self.cx.repos.containing(path) {
            Some(repo) => self.survey_in(&repo, path),
            None => self.walk(path, None),
        }
    }

    fn survey_in(&mut self, repo: &Rc<Repo>, path: &Path) -> Result {
        self.survey_status(repo)?;
        let status = repo.status()?;
        let is_ignored =
            |above| status.ignored.binary_search_by(|ignored| ignored.as_path().cmp(above)).is_ok();
        if path.ancestors().any(is_ignored) {
            self.walk(path, Some(repo))?;
        }
        if !path.is_dir() {
            return Ok(());
        }
        let is_inside = |inner: &&PathBuf| inner.starts_with(path) && *inner != path;
        for ignored in status.ignored.iter().filter(is_inside) {
            self.walk(ignored, Some(repo))?;
        }
        // A linked worktree may lie in a folder that is never walked.
        for root in status.nested.iter().chain(&repo.worktrees()).filter(|root| **root != repo.root)
        {
            match self.cx.repos.at(root) {
                Some(inner) if is_inside(&root) => self.survey_in(&inner, root)?,
                // Its index, and a submodule's commits, lie in the outer git folder.
                Some(inner) if inner.git_dir.starts_with(path) => self.survey_status(&inner)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Enters a work tree's edits and untracked files, but not what it ignores or nests.
    pub(super) fn survey_status(&mut self, repo: &Rc<Repo>) -> Result {
        if !self.statuses_read.insert(repo.git_dir.clone()) {
            return Ok(());
        }
        if self.ledger.places_in(&in_history(repo)).is_empty() {
            let history = Work {
                kind: Kind::History,
                path: repo.common_dir.clone(),
                repo: Some(repo.clone()),
            };
            let history = self.ledger.add(history);
            self.ledger.find_in(in_history(repo), history);
        }
        let status = repo.status()?;
        for file in &status.untracked {
            self.enter(file, Kind::Untracked, Some(repo));
        }
        let changed_back = changed_back(repo, &status.changed)?;
        for file in &status.changed {
            self.enter_changed(repo, file, changed_back.contains(&&*file.path));
        }
        Ok(())
    }

    fn enter_changed(&mut self, repo: &Rc<Repo>, file: &Changed, is_changed_back: bool) {
        let is_edited = !matches!(file.worktree, WorktreeState::Same | WorktreeState::Deleted);
        if is_edited {
            self.enter(&file.path, Kind::Edit, Some(repo));
        }
        let Some(blob) = file.index.as_ref().filter(|_| file.index != file.head) else { return };
        let kind = Kind::Staged { blob: blob.clone() };
        let staged =
            self.ledger.add(Work { kind, path: file.path.clone(), repo: Some(repo.clone()) });
        self.ledger.find_in(in_index(repo, &file.path), staged);
        // A further edit carries a staged one on, unless it takes the file back to the commit's.
        if file.worktree == WorktreeState::Same || (is_edited && !is_changed_back) {
            self.ledger.find_in(file.path.clone(), staged);
            self.on_disk.entry(file.path.clone()).or_insert(staged);
        }
    }

    /// Enters the files of an ignored folder, or of one outside any repository.
    fn walk(&mut self, top: &Path, repo: Option<&Rc<Repo>>) -> Result {
        let kind = if repo.is_some() { Kind::Ignored } else { Kind::Loose };
        let mut entries = WalkDir::new(top).follow_root_links(false).into_iter();
        for _ in 0..MOST_ENTRIES_WALKED {
            let Some(entry) = entries.next() else { return Ok(()) };
            // What cannot be listed cannot be deleted either.
            let Ok(entry) = entry else { continue };
            let path = entry.path();
            if entry.file_type().is_file() {
                self.enter(path, kind.clone(), repo);
            } else if !entry.file_type().is_dir() {
                continue;
            } else if is_expendable(self.cx, path) || rebuildable::is_rebuildable(self.cx, path) {
                entries.skip_current_dir();
            } else if let Some(inner) = self.cx.repos.at(path) {
                entries.skip_current_dir();
                self.survey_in(&inner, path)?;
            }
        }
        self.enter(top, kind, repo);
        Ok(())
    }

    fn enter(&mut self, file: &Path, kind: Kind, repo: Option<&Rc<Repo>>) {
        if !self.on_disk.contains_key(file) {
            let work =
                self.ledger.add(Work { kind, path: file.to_path_buf(), repo: repo.cloned() });
            self.ledger.find_in(file.to_path_buf(), work);
            self.on_disk.insert(file.to_path_buf(), work);
        }
    }
}

/// The files with a staged edit that have since been changed back to what the commit has.
fn changed_back<'a>(repo: &Repo, changed: &'a [Changed]) -> Result<Vec<&'a Path>> {
    let twice = changed
        .iter()
        .filter(|file| file.worktree == WorktreeState::Modified && file.index != file.head);
    let (files, blobs): (Vec<&Path>, Vec<_>) =
        twice.filter_map(|file| Some((&*file.path, file.head.as_ref()?))).unzip();
    let committed = files.into_iter().zip(repo.read_blobs(&blobs)?);
    Ok(committed
        .filter(|(file, blob)| *blob == fs::read(file).ok())
        .map(|(file, _)| file)
        .collect())
}
