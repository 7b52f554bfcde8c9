//! Commits, the index and the files, each as it differs from `HEAD` when the call starts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Halt, Played, Rehearsal, Scene, refuse_if, unknown_if};
use crate::effect::{Effect, WriteMode};
use crate::eval::{Kind, Shell};
use crate::programs::git::Pathspec;
use crate::repo::Repo;
use crate::repo::history::{Head, Operation, ignore};
use crate::repo::status::WorktreeState;

/// The contents of a file. Versions that are not equal are taken to differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Version {
    /// As `HEAD` has it when the call starts.
    First,
    Blob(String),
    Draft(usize),
    /// What `git add -N` leaves in the index.
    Intent,
}

/// `None` stands for a file that has been taken out.
pub(super) type Tree = BTreeMap<PathBuf, Option<Version>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Commit {
    Real(String),
    New(Rc<NewCommit>),
}

#[derive(Debug, PartialEq)]
pub(super) struct NewCommit {
    /// The work tree that `tree` speaks of.
    pub root: PathBuf,
    pub tree: Tree,
    pub parents: Vec<Commit>,
}

#[derive(Clone, Debug)]
pub(super) struct WorkTree {
    /// The full name of the branch that it is on.
    pub branch: Option<String>,
    pub head: Commit,
    pub index: Tree,
    /// Whether a file is there at all is for the world to say.
    files: Tree,
    /// The other side of an unfinished merge.
    pub merging: Option<Commit>,
    /// How many steps of the call `files` knows of.
    steps_seen: usize,
}

impl<'a, 'cx> Scene<'a, 'cx> {
    pub(super) fn open(
        shell: &'a mut Shell<'cx>,
        rehearsal: &'a mut Rehearsal,
        repo: Rc<Repo>,
        subcommand: &'static str,
    ) -> Played<Self> {
        let in_git_dir = |name| repo.git_dir.join(name).exists();
        unknown_if(
            !shell.world.is_sure_of(&repo.root)
                || !shell.world.is_folder(shell.cwd())
                || !repo.submodules().is_empty()
                || ["index.lock", "info/sparse-checkout", "sequencer"].into_iter().any(in_git_dir),
        )?;
        let now = match rehearsal.work_trees.get(&repo.root) {
            Some(known) => known.clone(),
            None => rehearsal.first_state(&repo)?,
        };
        let (gone, made) = (Vec::new(), Vec::new());
        let mut scene = Self { shell, rehearsal, repo, subcommand, now, gone, made };
        scene.follow_writes()?;
        Ok(scene)
    }

    /// Takes in what the steps since the last git command here have written.
    fn follow_writes(&mut self) -> Played {
        let steps = self.shell.steps();
        let mut unseen = &steps[std::mem::replace(&mut self.now.steps_seen, steps.len())..];
        // That of `git mv` is its own.
        if self.subcommand == "mv" {
            unseen = &unseen[..unseen.len().saturating_sub(1)];
        }
        let is_git_data = |path: &Path| {
            path.starts_with(&self.repo.common_dir) || self.repo.common_dir.starts_with(path)
        };
        for step in unseen.iter().filter(|step| step.is_live()) {
            let (written, is_sure_to_differ) = match &step.effect {
                Effect::Write(write) => {
                    (&write.path, write.mode == WriteMode::Append && write.text.ends_with('\n'))
                }
                Effect::Copy { to: path, .. } | Effect::Link { path, .. } => (path, false),
                Effect::Move { from, to } if !is_git_data(from) => (to, false),
                Effect::Create { path, folder: false } => (path, false),
                Effect::Delete { path, .. } if !is_git_data(path) => continue,
                Effect::Git(_) | Effect::Create { .. } => continue,
                effect if effect.may_change_files() => return Err(Halt::Unknown),
                _ => continue,
            };
            unknown_if(is_git_data(written))?;
            let known = self.paths_in(&[&self.now.index, &self.now.files], written)?;
            unknown_if(!known.is_empty() && !is_sure_to_differ)?;
            for file in known {
                self.now.files.insert(file, Some(self.rehearsal.draft()));
            }
        }
        Ok(())
    }

    pub(super) fn get(&self, tree: &Tree, file: &Path) -> Played<Option<Version>> {
        if let Some(version) = tree.get(file) {
            return Ok(version.clone());
        }
        let is_in_first = match self.repo.status()?.change_of(file) {
            Some(change) => change.head.is_some(),
            None => self.repo.tracked_in(file)?.first().is_some_and(|first| first == file),
        };
        Ok(is_in_first.then_some(Version::First))
    }

    pub(super) fn set(&self, tree: &mut Tree, file: &Path, version: Option<Version>) -> Played {
        tree.remove(file);
        if self.get(tree, file)? != version {
            tree.insert(file.to_path_buf(), version);
        }
        Ok(())
    }

    pub(super) fn staged(&self, file: &Path) -> Played<Option<Version>> {
        self.get(&self.now.index, file)
    }

    pub(super) fn stage(&mut self, file: &Path, version: Option<Version>) -> Played {
        let mut index = std::mem::take(&mut self.now.index);
        self.set(&mut index, file, version)?;
        self.now.index = index;
        Ok(())
    }

    /// The tree that a commit of the index would have.
    pub(super) fn index_as_tree(&self) -> Tree {
        let mut tree = self.now.index.clone();
        tree.retain(|_, version| *version != Some(Version::Intent));
        tree
    }

    /// A file as git sees it in the work tree.
    pub(super) fn on_disk(&mut self, file: &Path) -> Played<Option<Version>> {
        if !self.shell.world.exists(file) {
            return Ok(None);
        }
        unknown_if(self.shell.world.is_folder(file))?;
        if self.last_version(file)?.is_none() {
            self.now.files.insert(file.to_path_buf(), Some(self.rehearsal.draft()));
        }
        self.last_version(file)
    }

    pub(super) fn write(&mut self, file: &Path, version: Option<Version>) -> Played {
        if self.on_disk(file)? == version {
            return Ok(());
        }
        let is_as_at_first =
            version == Some(Version::First) && self.repo.status()?.change_of(file).is_none();
        let is_rules = file.ends_with(ignore::FILE_NAME);
        let mut folders = file.ancestors().skip(1).filter_map(|up| self.shell.world.kind(up));
        unknown_if(
            version.is_some()
                && (is_rules && !is_as_at_first || folders.any(|it| it != Kind::Folder)),
        )?;
        if version.is_none() {
            self.gone.push((file.to_path_buf(), self.repo.root.clone()));
        } else if is_rules || !self.shell.world.exists(file) {
            self.made.push(file.to_path_buf());
        }
        self.note_version(file, version);
        Ok(())
    }

    /// What the file held when it was last seen, whether or not it is still there.
    pub(super) fn last_version(&self, file: &Path) -> Played<Option<Version>> {
        self.get(&self.now.files, file)
    }

    pub(super) fn note_version(&mut self, file: &Path, version: Option<Version>) {
        self.now.files.insert(file.to_path_buf(), version);
    }

    /// Puts a version in both the index and the work tree.
    pub(super) fn check_out(&mut self, file: &Path, version: Option<Version>) -> Played {
        self.write(file, version.clone())?;
        self.stage(file, version)
    }

    pub(super) fn tree_of(&self, commit: &Commit) -> Played<Tree> {
        match (commit, self.repo.status()?.head.as_deref()) {
            (Commit::New(new), _) if new.root == self.repo.root => Ok(new.tree.clone()),
            (Commit::Real(id), Some(first)) if id == first => Ok(Tree::new()),
            (Commit::Real(id), Some(first)) => {
                let blobs = self.repo.differences(first, id)?.into_iter();
                Ok(blobs.map(|(file, blob)| (file, blob.map(Version::Blob))).collect())
            }
            _ => Err(Halt::Unknown),
        }
    }

    pub(super) fn head_tree(&self) -> Played<Tree> {
        self.tree_of(&self.now.head)
    }

    /// The files at or below a path that any of the trees has.
    pub(super) fn paths_in(&self, trees: &[&Tree], top: &Path) -> Played<BTreeSet<PathBuf>> {
        let changed = self.repo.status()?.changed.iter().map(|change| &change.path);
        let differing = trees.iter().flat_map(|tree| tree.keys());
        let below = changed.chain(differing).filter(|file| file.starts_with(top));
        let mut paths = BTreeSet::new();
        for file in self.repo.tracked_in(top)?.iter().chain(below) {
            for tree in trees {
                if self.get(tree, file)?.is_some() {
                    paths.insert(file.clone());
                }
            }
        }
        unknown_if(paths.len() > super::untracked::MOST_ENTRIES)?;
        Ok(paths)
    }

    /// The files of the trees that a pathspec chooses. Git refuses a path that chooses none.
    pub(super) fn chosen(&self, trees: &[&Tree], paths: &Pathspec) -> Played<BTreeSet<PathBuf>> {
        let mut chosen = BTreeSet::new();
        for folder in paths.folders() {
            let mut files = self.paths_in(trees, folder)?;
            refuse_if(files.is_empty())?;
            files.retain(|file| paths.matches(file));
            unknown_if(files.is_empty())?;
            chosen.append(&mut files);
        }
        unknown_if(chosen.is_empty() || paths.patterns() > 1)?;
        Ok(chosen)
    }

    /// Whether git overlooks an edit of the file, as with `assume-unchanged`.
    pub(super) fn is_hidden(&self, file: &Path) -> Played<bool> {
        Ok(self.repo.status()?.change_of(file).is_some_and(|change| change.hidden_by.is_some()))
    }

    /// Moves the index and the files from one tree to another, and takes local changes along.
    pub(super) fn carry(&mut self, from: &Tree, to: &Tree) -> Played {
        for file in differing(from, to) {
            let (old, new, staged) =
                (self.get(from, file)?, self.get(to, file)?, self.staged(file)?);
            if staged != new {
                // What has just been staged may be the very text that is to come.
                let is_new_text = matches!(staged, Some(Version::Draft(_))) && staged != old;
                unknown_if(staged == Some(Version::Intent) || is_new_text)?;
                refuse_if(staged != old || self.is_in_the_way(file)?)?;
                self.check_out(file, new)?;
            }
        }
        Ok(())
    }

    /// Whether the file has contents that git will not overwrite: an edit, or an untracked file.
    pub(super) fn is_in_the_way(&mut self, file: &Path) -> Played<bool> {
        unknown_if(self.is_hidden(file)?)?;
        let (on_disk, staged) = (self.on_disk(file)?, self.staged(file)?);
        Ok(on_disk.is_some()
            && on_disk != staged
            && (staged.is_some() || !self.is_ignored(file, false, "")?))
    }

    /// `ours` with the changes from `base` to `theirs`, where no file needs its lines merged.
    pub(super) fn merged(&self, base: &Tree, ours: &Tree, theirs: &Tree) -> Played<Tree> {
        let mut merged = ours.clone();
        for file in differing(base, theirs) {
            let (old, own, new) =
                (self.get(base, file)?, self.get(ours, file)?, self.get(theirs, file)?);
            // Git takes a new file along to where it thinks that its folder has moved.
            let has_folder = |tree| {
                Ok::<_, Halt>(!self.paths_in(&[tree], file.parent().unwrap_or(file))?.is_empty())
            };
            unknown_if(own != old && own != new)?;
            unknown_if(old.is_none() && has_folder(base)? && !has_folder(ours)?)?;
            self.set(&mut merged, file, new)?;
        }
        Ok(merged)
    }

    /// The files whose version in the work tree may differ from the first.
    pub(super) fn touched(&self) -> Played<BTreeSet<PathBuf>> {
        let changed = self.repo.status()?.changed.iter().map(|change| &change.path);
        let mut files: BTreeSet<_> =
            changed.chain(self.now.files.keys()).chain(self.now.index.keys()).cloned().collect();
        for step in self.shell.steps().iter().filter(|step| step.is_live()) {
            if let Effect::Delete { path, .. } | Effect::Move { from: path, .. } = &step.effect {
                files.extend(self.repo.tracked_in(path)?.iter().cloned());
            }
        }
        Ok(files)
    }
}

pub(super) fn differing<'t>(one: &'t Tree, other: &'t Tree) -> BTreeSet<&'t PathBuf> {
    one.keys().chain(other.keys()).filter(|file| one.get(*file) != other.get(*file)).collect()
}

impl Rehearsal {
    pub(super) fn draft(&mut self) -> Version {
        self.drafts += 1;
        Version::Draft(self.drafts)
    }

    fn first_state(&mut self, repo: &Repo) -> Played<WorkTree> {
        let status = repo.status()?;
        for nested in &status.nested {
            unknown_if(!repo.tracked_in(nested)?.is_empty())?;
        }
        let (mut index, mut files) = (Tree::new(), Tree::new());
        for change in &status.changed {
            let staged = match &change.index {
                _ if change.is_intent_to_add() => Some(Version::Intent),
                // Only its mode is staged.
                _ if change.index == change.head && change.worktree == WorktreeState::Same => {
                    Some(self.draft())
                }
                blob if *blob == change.head => Some(Version::First),
                blob => blob.clone().map(Version::Blob),
            };
            let is_as_committed = || {
                let committed = change.head.as_ref().filter(|_| change.index != change.head);
                let committed = repo.read_blobs(committed.as_slice())?.pop().flatten();
                Ok::<_, Halt>(committed.is_some() && committed == fs::read(&change.path).ok())
            };
            let on_disk = match change.worktree {
                WorktreeState::Conflict { .. } => return Err(Halt::Unknown),
                _ if change.hidden_by.is_some() => staged.clone(),
                WorktreeState::Same if staged.is_some() => staged.clone(),
                _ if is_as_committed()? => Some(Version::First),
                _ => Some(self.draft()),
            };
            files.insert(change.path.clone(), on_disk);
            if staged != Some(Version::First) {
                index.insert(change.path.clone(), staged);
            }
        }
        let merging = match repo.operation() {
            Some(Operation::Merge) => Some(repo.resolve("MERGE_HEAD")?.ok_or(Halt::Unknown)?),
            Some(_) => return Err(Halt::Unknown),
            None => None,
        };
        let branch = match repo.head()? {
            Head::Branch(branch) => Some(format!("refs/heads/{branch}")),
            Head::Detached(_) => None,
        };
        let head = Commit::Real(status.head.clone().ok_or(Halt::Unknown)?);
        Ok(WorkTree {
            branch,
            head,
            index,
            files,
            merging: merging.map(Commit::Real),
            steps_seen: 0,
        })
    }
}
