//! Whether git tracks or ignores a file at this point of the call.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::ledger::{Kind, in_commit, in_index};
use super::refs::Node;
use super::replay::{Replay, Result};
use crate::effect::{Write, WriteMode};
use crate::eval::hole;
use crate::paths::rebased;
use crate::programs::git::{Pathspec, Reach};
use crate::repo::Repo;
use crate::repo::history::ignore;
use crate::repo::status::{Changed, WorktreeState};
use crate::{paths, text};

impl Replay<'_> {
    /// The files of this very work tree that match and have held work, on disk or in the index.
    pub(super) fn files_of(
        &mut self,
        repo: &Rc<Repo>,
        paths: &Pathspec,
        reach: Reach,
    ) -> Result<Vec<PathBuf>> {
        self.survey_status(repo)?;
        if reach == Reach::Ignored || (reach == Reach::Untracked && !self.ignore_files.is_empty()) {
            for folder in paths.folders() {
                self.survey(folder)?;
            }
        }
        let mut files = Vec::new();
        let index = in_index(repo, &repo.root);
        for folder in paths.folders() {
            files.extend(self.ledger.places_in(folder));
            let staged = self.ledger.places_in(&in_index(repo, folder));
            files.extend(staged.iter().map(|place| rebased(place, &index, &repo.root)));
        }
        files.sort_by(|a, b| paths::order(a, b));
        files.dedup();
        files.retain(|file| paths.matches(file) && self.belongs_to(repo, file));
        Ok(files)
    }

    /// False for what lies in a nested repository or in git's own folder.
    pub(super) fn belongs_to(&self, repo: &Repo, file: &Path) -> bool {
        let mut folders = paths::upwards(file)
            .skip(1)
            .take_while(|folder| folder.as_os_str().len() > repo.root.as_os_str().len());
        paths::is_within(file, &repo.root)
            && !(paths::is_within(file, &repo.common_dir)
                && repo.common_dir.starts_with(&repo.root))
            && folders.all(|folder| !self.is_repository(folder))
    }

    /// Whether a work tree has its top here, also one that the call has moved or copied here.
    pub(super) fn is_repository(&self, folder: &Path) -> bool {
        let has_arrived = || self.cargo(&folder.join(".git/objects")).iter().any(|held| held.sure);
        self.cx.repos.at(folder).is_some() || !self.written.is_empty() && has_arrived()
    }

    pub(super) fn is_tracked(&self, repo: &Repo, file: &Path) -> Result<bool> {
        match self.tracking.get(file) {
            Some(&tracked) => Ok(tracked),
            None => match change_of(repo, file)? {
                Some(change) => {
                    Ok(change.index.is_some() || change.worktree != WorktreeState::Same)
                }
                None => self.is_clean_and_tracked(repo, file),
            },
        }
    }

    /// Whether any tracked file lies in the folder.
    pub(super) fn has_tracked(&self, repo: &Repo, folder: &Path) -> Result<bool> {
        let stays = |file: &PathBuf| self.tracking.get(file) != Some(&false);
        Ok(self.tracking.iter().any(|(file, &tracked)| tracked && file.starts_with(folder))
            || repo.tracked_in(folder)?.iter().any(stays))
    }

    fn is_clean_and_tracked(&self, repo: &Repo, file: &Path) -> Result<bool> {
        Ok(!self.on_disk.contains_key(file)
            && repo.tracked_in(file)?.first().is_some_and(|first| first == file))
    }

    /// For each file, whether a commit has it.
    pub(super) fn are_in_commit(
        &self,
        repo: &Repo,
        commit: &Node,
        files: &[PathBuf],
    ) -> Result<Vec<bool>> {
        let mut found = match self.refs.real_base(commit) {
            Some(id) if Some(id) != repo.status()?.head.as_deref() => {
                let names: Vec<_> =
                    files.iter().map(|file| format!("{id}:{}", repo.relative(file))).collect();
                repo.object_sizes(&names)?.iter().map(Option::is_some).collect()
            }
            // An unknown commit is taken to have the files that this one has.
            _ => {
                let in_head = |file: &PathBuf| match change_of(repo, file)? {
                    Some(change) => Ok(change.head.is_some()),
                    None => self.is_clean_and_tracked(repo, file),
                };
                files.iter().map(in_head).collect::<Result<Vec<_>>>()?
            }
        };
        if let Node::New(number) = commit {
            for (found, file) in found.iter_mut().zip(files) {
                *found |= !self.cargo(&in_commit(repo, *number, file)).is_empty();
            }
        }
        Ok(found)
    }

    /// Whether a command that takes in files up to `reach` certainly takes this one.
    pub(super) fn is_within(&self, repo: &Repo, file: &Path, reach: Reach) -> Result<bool> {
        if change_of(repo, file)?.is_some_and(|change| change.hidden_by.is_some()) {
            return Ok(false);
        }
        Ok(reach == Reach::Ignored
            || self.is_tracked(repo, file)?
            || (reach == Reach::Untracked && self.is_ignored(repo, file, "")? == Some(false)))
    }

    /// Whether the rules, followed by `extra` ones, ignore a file. `None` if the call has changed
    /// them in a way that cannot be read.
    pub(super) fn is_ignored(&self, repo: &Repo, file: &Path, extra: &str) -> Result<Option<bool>> {
        let found_as = self.on_disk.get(file).map(|&work| &self.ledger.work(work).kind);
        if let Some(kind @ (Kind::Ignored | Kind::Untracked)) = found_as
            && self.ignore_files.is_empty()
            && extra.is_empty()
        {
            return Ok(Some(*kind == Kind::Ignored));
        }
        let files = repo.ignore_files(file)?.into_iter();
        let rules = files.map(|(folder, rules)| Some((folder, self.ignore_text(&rules)?)));
        let rules: Option<Vec<_>> = rules.chain([Some((&*repo.root, extra.to_owned()))]).collect();
        Ok(rules.map(|rules| ignore::covers(&rules, file)))
    }

    pub(super) fn note_ignore_edit(&mut self, write: &Write) {
        if !is_ignore_file(&write.path) {
            return;
        }
        let text = match write.mode {
            _ if hole::has_holes(&write.text) => None,
            WriteMode::Replace => Some(write.text.to_string()),
            WriteMode::Append => self.ignore_text(&write.path).map(|old| old + &write.text),
            WriteMode::Edit => None,
        };
        self.ignore_files.insert(write.path.clone(), text);
    }

    pub(super) fn note_ignore_copy(&mut self, from: &Path, to: &Path) {
        let is_known = !self.was_written(from);
        self.set_ignore_file(to, || text::read(from).ok().filter(|_| is_known));
    }

    /// Notes the new text of a file, if it holds ignore rules.
    pub(super) fn set_ignore_file(&mut self, file: &Path, text: impl FnOnce() -> Option<String>) {
        if is_ignore_file(file) {
            self.ignore_files.insert(file.to_path_buf(), text());
        }
    }

    fn ignore_text(&self, file: &Path) -> Option<String> {
        let unchanged = || Some(text::read(file).unwrap_or_default());
        self.ignore_files.get(file).map_or_else(unchanged, Option::clone)
    }
}

fn is_ignore_file(file: &Path) -> bool {
    file.ends_with(ignore::FILE_NAME) || file.ends_with("info/exclude")
}

/// How a tracked file differs from `HEAD` when the call starts.
pub fn change_of<'a>(repo: &'a Repo, file: &Path) -> Result<Option<&'a Changed>> {
    Ok(repo.status()?.change_of(file))
}

pub fn is_conflict(repo: &Repo, file: &Path) -> Result<bool> {
    let change = change_of(repo, file)?;
    Ok(change.is_some_and(Changed::is_conflict))
}
