//! The stash.

use std::path::PathBuf;

use super::trees::{Commit, Tree, Version, differing};
use super::{Halt, Played, Scene, refuse_if, unknown_if};
use crate::programs::git::{Reach, Stash, stash_position};

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Real(String),
    /// With the work tree that it speaks of.
    New(PathBuf, Stashed),
}

#[derive(Clone, Debug)]
pub(super) struct Stashed {
    base: Tree,
    files: Tree,
    untracked: Vec<(PathBuf, Option<Version>)>,
}

impl Scene<'_, '_> {
    pub(super) fn stashes(&mut self) -> Played<&mut Vec<Entry>> {
        let first = self.repo.stashes()?.into_iter().map(Entry::Real).collect();
        Ok(self.rehearsal.stashes.entry(self.repo.common_dir.clone()).or_insert(first))
    }

    pub(super) fn stash(&mut self, stash: &Stash) -> Played {
        let (base, index, paths) = (self.head_tree()?, self.now.index.clone(), &stash.paths);
        let mut found = Vec::new();
        if stash.reach == Reach::Untracked {
            found = self.untracked(paths, false, "")?;
            found.retain(|it| !it.is_ignored && !it.is_repository);
        }
        if stash.has_paths {
            // What git makes of a path that it does not track depends on its version.
            let tracked = self.chosen(&[&index], paths);
            unknown_if(tracked.is_err() && stash.reach == Reach::Untracked)?;
            tracked?;
        }
        let mut untracked = Vec::new();
        for entry in found.iter().filter(|it| !it.is_folder) {
            untracked.push((entry.path.clone(), self.on_disk(&entry.path)?));
        }
        if untracked.is_empty() && !self.has_changes(paths)? {
            return Ok(());
        }
        refuse_if(index != self.index_as_tree())?;
        let mut files = index.clone();
        for file in self.touched()?.iter().chain(base.keys()).filter(|file| paths.matches(file)) {
            let (committed, staged) = (self.get(&base, file)?, self.get(&index, file)?);
            if committed.is_some() || staged.is_some() {
                let version = self.on_disk(file)?;
                // Git trips over a file that has left the index and is still there.
                if staged.is_none() && version.is_some() {
                    unknown_if(stash.reach > Reach::Tracked || stash.keep_index)?;
                    if stash.has_paths {
                        return Err(Halt::BreaksOff);
                    }
                }
                self.set(&mut files, file, version)?;
                self.check_out(file, if stash.keep_index { staged } else { committed })?;
            }
        }
        for entry in found {
            self.sweep(entry.path, paths)?;
        }
        self.now.merging.take_if(|_| !stash.has_paths);
        let entry = Entry::New(self.repo.root.clone(), Stashed { base, files, untracked });
        self.stashes()?.insert(0, entry);
        Ok(())
    }

    pub(super) fn apply_stash(&mut self, name: &str) -> Played {
        let position = self.stash_position(name)?;
        let stashed = match self.stashes()?[position].clone() {
            Entry::New(root, stashed) if root == self.repo.root => stashed,
            Entry::New(..) => return Err(Halt::Unknown),
            Entry::Real(id) => {
                let untracked = self.repo.resolve(&format!("{id}^3"))?;
                let untracked = untracked.map(|id| self.repo.deltas(None, &id)).transpose()?;
                let blobs = untracked.into_iter().flatten();
                Stashed {
                    base: self.tree_of(&self.resolve(&format!("{id}^"))?)?,
                    untracked: blobs.map(|it| (it.path, Some(Version::Blob(it.new)))).collect(),
                    files: self.tree_of(&Commit::Real(id))?,
                }
            }
        };
        let ours = self.index_as_tree();
        let merged = self.merged(&stashed.base, &ours, &stashed.files)?;
        // `git add -N` is in the way too. Git goes on to the untracked files all the same.
        match refuse_if(ours != self.now.index).and_then(|()| self.carry(&ours, &merged)) {
            Err(Halt::Refused) if !stashed.untracked.is_empty() => Err(Halt::BreaksOff),
            carried => carried,
        }?;
        // Only new files stay staged.
        for file in differing(&ours, &merged) {
            if let version @ Some(_) = self.get(&ours, file)? {
                self.stage(file, version)?;
            }
        }
        for (file, version) in stashed.untracked {
            if self.shell.world.exists(&file) {
                return Err(Halt::BreaksOff);
            }
            self.write(&file, version)?;
        }
        Ok(())
    }

    pub(super) fn drop_stash(&mut self, name: &str) -> Played {
        let position = self.stash_position(name)?;
        self.stashes()?.remove(position);
        Ok(())
    }

    fn stash_position(&mut self, name: &str) -> Played<usize> {
        let position = stash_position(name).ok_or(Halt::Unknown)?;
        refuse_if(position >= self.stashes()?.len())?;
        Ok(position)
    }
}
