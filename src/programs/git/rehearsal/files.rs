//! Commands that work on the index and the files.

use std::path::Path;

use super::trees::{Tree, Version, differing};
use super::untracked::Untracked;
use super::{Halt, Played, Scene, refuse_if, unknown_if};
use crate::eval::Kind;
use crate::programs::git::{Clean, Pathspec, Reach, Restore};
use crate::repo::history::ignore;

impl Scene<'_, '_> {
    pub(super) fn add(&mut self, paths: &Pathspec, reach: Reach) -> Played {
        let mut names_ignored = false;
        for path in paths.literals().filter(|&path| path != self.repo.root).collect::<Vec<_>>() {
            let world = &self.shell.world;
            refuse_if(path.ancestors().skip(1).any(|up| world.kind(up) == Some(Kind::Link)))?;
            let (exists, is_folder) = (world.exists(path), world.is_folder(path));
            if !self.holds_tracked(path)? {
                refuse_if(!exists)?;
                unknown_if(reach == Reach::Tracked)?;
                names_ignored |=
                    reach == Reach::Untracked && self.is_ignored(path, is_folder, "")?;
            } else {
                unknown_if(self.is_ignored(path, is_folder, "")?)?;
            }
        }
        if names_ignored {
            // Git adds the others before it complains.
            return Err(if paths.folders().count() == 1 { Halt::Refused } else { Halt::BreaksOff });
        }
        unknown_if(paths.patterns() > 0 || paths.folders().next().is_none())?;
        let mut files = Vec::new();
        for file in self.touched()?.into_iter().filter(|file| paths.matches(file)) {
            files.extend(self.staged(&file)?.map(|_| file));
        }
        if reach > Reach::Tracked {
            for found in self.untracked(paths, reach == Reach::Ignored, "")? {
                if !found.is_ignored || reach == Reach::Ignored {
                    unknown_if(found.is_repository || found.is_folder && found.is_ignored)?;
                    files.extend((!found.is_folder).then_some(found.path));
                }
            }
        }
        for file in files {
            let version = self.on_disk(&file)?;
            self.stage(&file, version)?;
        }
        Ok(())
    }

    pub(super) fn restore(&mut self, restore: &Restore) -> Played {
        let index = self.now.index.clone();
        let source = match &restore.source {
            Some(revision) => self.tree_of(&self.resolve(revision)?)?,
            None => index.clone(),
        };
        if !restore.overlay && restore.index && restore.paths.folders().eq([&*self.repo.root]) {
            unknown_if(self.now.merging.is_some())?;
        }
        let trees = if restore.overlay { &[&source][..] } else { &[&source, &index] };
        let chosen = match self.chosen(trees, &restore.paths) {
            // These have no objection to a path that chooses nothing, or have others.
            Err(Halt::Refused) if !matches!(self.subcommand, "checkout" | "restore") => {
                Err(Halt::Unknown)
            }
            chosen => chosen,
        }?;
        for file in chosen {
            let version = self.get(&source, &file)?;
            if restore.files {
                self.write(&file, version.clone())?;
            }
            if restore.index {
                self.stage(&file, version)?;
            }
        }
        Ok(())
    }

    /// As `git reset --hard` does.
    pub(super) fn discard_for(&mut self, tree: &Tree) -> Played {
        for file in self.touched()?.iter().chain(tree.keys()) {
            let version = self.get(tree, file)?;
            if version.is_some() || self.staged(file)?.is_some() {
                self.check_out(file, version)?;
            }
        }
        Ok(())
    }

    /// As `git reset --merge` does.
    pub(super) fn discard_staged_for(&mut self, tree: &Tree) -> Played {
        let index = self.now.index.clone();
        for file in differing(&index, tree) {
            refuse_if(self.is_in_the_way(file)?)?;
            self.check_out(file, self.get(tree, file)?)?;
        }
        Ok(())
    }

    pub(super) fn clean(&mut self, clean: &Clean) -> Played {
        let takes_all = clean.untracked && clean.ignored;
        unknown_if(clean.ignored && !clean.excludes.is_empty())?;
        let found = self.untracked(&clean.paths, clean.ignored, &clean.excludes)?;
        for entry in &found {
            let folder = entry.path.parent().unwrap_or(&entry.path);
            // Looking for ignored files alone, git enters an untracked folder that has others too.
            let is_mixed = || found.iter().any(|it| !it.is_ignored && it.path.starts_with(folder));
            let is_reached = clean.folders
                || !entry.is_folder
                    && (folder == self.repo.root
                        || self.holds_tracked(folder)?
                        || !clean.untracked && is_mixed());
            if is_reached
                && (takes_all || entry.is_ignored == clean.ignored)
                && (clean.nested_repositories || !entry.is_repository)
            {
                self.sweep(entry.path.clone(), &clean.paths)?;
            }
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, paths: &Pathspec, force: bool, keep_files: bool) -> Played {
        let head = self.head_tree()?;
        for file in self.chosen(&[&self.now.index], paths)? {
            let (staged, on_disk) = (self.staged(&file)?, self.on_disk(&file)?);
            let (is_staged, is_edited) = (staged != self.get(&head, &file)?, on_disk != staged);
            let is_refused = match keep_files {
                true => is_staged && is_edited && staged != Some(Version::Intent),
                false => is_staged || is_edited,
            };
            refuse_if(is_refused && on_disk.is_some() && !force)?;
            if !keep_files {
                self.write(&file, None)?;
            } else if self.is_hidden(&file)? {
                let edit = self.rehearsal.draft();
                self.note_version(&file, Some(edit));
            }
            self.stage(&file, None)?;
        }
        Ok(())
    }

    /// The file has moved already.
    pub(super) fn rename(&mut self, from: &Path, to: &Path) -> Played {
        let staged = self.staged(from)?;
        let is_rules = [from, to].iter().any(|file| file.ends_with(ignore::FILE_NAME));
        unknown_if(
            staged.is_none()
                || is_rules
                || self.is_out_of_reach(to)
                || !to.starts_with(&self.repo.root),
        )?;
        // Under another name, the first version is a new one.
        let moved = Some(self.rehearsal.draft());
        let is_edited = self.last_version(from)? != staged;
        let on_disk = if is_edited { Some(self.rehearsal.draft()) } else { moved.clone() };
        self.note_version(to, on_disk);
        self.stage(from, None)?;
        self.stage(to, moved)
    }

    pub(super) fn remove_worktree(&mut self, root: &Path, forces: usize) -> Played {
        let is_linked = self.repo.worktrees().iter().skip(1).any(|linked| linked == root);
        refuse_if(!is_linked)?;
        let linked = self.shell.cx.repos.at(root).ok_or(Halt::Unknown)?;
        refuse_if(forces < 2 && linked.git_dir.join("locked").exists())?;
        unknown_if(!self.shell.world.is_folder(root))?;
        if forces == 0 {
            let mut inner = Scene::open(self.shell, self.rehearsal, linked.clone(), "worktree")?;
            let all = Pathspec::all(&linked);
            let is_work = |it: &Untracked| !it.is_ignored && (it.is_repository || !it.is_folder);
            refuse_if(inner.has_changes(&all)?)?;
            if inner.untracked(&all, false, "")?.iter().any(is_work) {
                let is_overlooked = linked.setting("status.showUntrackedFiles")?.is_some();
                return Err(if is_overlooked { Halt::Unknown } else { Halt::Refused });
            }
        }
        self.gone.push((root.to_path_buf(), root.parent().unwrap_or(root).to_path_buf()));
        Ok(())
    }

    /// Whether a tracked file that matches has a change, staged or not.
    pub(super) fn has_changes(&mut self, paths: &Pathspec) -> Played<bool> {
        let head = self.head_tree()?;
        for file in self.touched()?.iter().chain(head.keys()).filter(|file| paths.matches(file)) {
            let staged = self.staged(file)?;
            if staged != self.get(&head, file)?
                || staged.is_some() && staged != self.on_disk(file)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
