//! The files that git does not track, as the call has left them.

use std::path::{Path, PathBuf};

use super::{Halt, Played, Scene, unknown_if};
use crate::eval::Kind;
use crate::os;
use crate::programs::git::Pathspec;
use crate::repo::history::ignore;
use crate::stack::rebuildable;

/// Past this many files, a rehearsal would cost more than it is worth.
pub(super) const MOST_ENTRIES: usize = 5000;

pub(super) struct Untracked {
    pub path: PathBuf,
    pub is_ignored: bool,
    /// A folder stands for all that it holds: nothing, ignored files or a repository.
    pub is_folder: bool,
    pub is_repository: bool,
}

impl Scene<'_, '_> {
    /// What a pathspec chooses outside the index. `extra` has further ignore rules.
    pub(super) fn untracked(
        &mut self,
        paths: &Pathspec,
        enters_ignored: bool,
        extra: &str,
    ) -> Played<Vec<Untracked>> {
        let mut ahead = Vec::new();
        for top in paths.folders() {
            unknown_if(self.is_out_of_reach(top))?;
            ahead.extend(self.shell.world.kind(top).map(|kind| (top.to_path_buf(), kind)));
        }
        let mut found = Vec::new();
        for _ in 0..MOST_ENTRIES {
            let Some((path, kind)) = ahead.pop() else { return Ok(found) };
            let is_folder = kind == Kind::Folder;
            let is_tracked = match is_folder {
                true => path == self.repo.root || self.holds_tracked(&path)?,
                false => self.staged(&path)?.is_some(),
            };
            let is_ignored = !is_tracked && self.is_ignored(&path, is_folder, extra)?;
            let is_repository = is_folder && !is_tracked && self.is_repository(&path);
            let is_bulk = rebuildable::is_tool_folder(&path);
            let is_entered =
                is_folder && !is_repository && (!is_ignored || enters_ignored && !is_bulk);
            let entries = if is_entered { self.shell.world.list(&path) } else { Vec::new() };
            if entries.is_empty() && !is_tracked && paths.matches(&path) {
                found.push(Untracked { path, is_ignored, is_folder, is_repository });
            } else {
                let entries = entries.into_iter().filter(|(name, _)| name != ".git");
                ahead.extend(entries.map(|(name, kind)| (path.join(os::to_path(&name)), kind)));
            }
        }
        Err(Halt::Unknown)
    }

    pub(super) fn holds_tracked(&self, folder: &Path) -> Played<bool> {
        let added = self.now.index.keys().filter(|file| file.starts_with(folder));
        for file in self.repo.tracked_in(folder)?.iter().chain(added) {
            if self.staged(file)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the path lies behind a symlink or in a nested repository.
    pub(super) fn is_out_of_reach(&self, path: &Path) -> bool {
        let mut above = path.ancestors().skip(1).take_while(|up| *up != self.repo.root);
        path != self.repo.root
            && above
                .any(|up| self.shell.world.kind(up) == Some(Kind::Link) || self.is_repository(up))
    }

    fn is_repository(&self, folder: &Path) -> bool {
        self.shell.world.exists(&folder.join(".git"))
    }

    pub(super) fn is_ignored(&mut self, path: &Path, is_folder: bool, extra: &str) -> Played<bool> {
        let repo = self.repo.clone();
        let mut rules = Vec::new();
        for (folder, file) in repo.ignore_files(path)? {
            if self.shell.world.exists(&file) {
                rules.push((folder, self.shell.known_text(&file).ok_or(Halt::Unknown)?));
            }
        }
        rules.push((&repo.root, extra.to_owned()));
        Ok(ignore::covers_entry(&rules, path, is_folder))
    }

    /// Removes an untracked entry, with the chosen folders that it leaves empty.
    pub(super) fn sweep(&mut self, path: PathBuf, paths: &Pathspec) -> Played {
        let mut kept = &*self.repo.root;
        for folder in path.ancestors().skip(1).take_while(|up| *up != self.repo.root) {
            if !paths.matches(folder) || self.holds_tracked(folder)? {
                kept = folder;
                break;
            }
        }
        self.gone.push((path.clone(), kept.to_path_buf()));
        Ok(())
    }
}
