//! The file system as a step will find it: the disk, under what earlier steps have done.
//!
//! Every path given here is absolute and resolved, and a symlink at its end is not followed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::hole;
use crate::effect::Effect;
use crate::programs::git;
use crate::{os, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A device, a socket or a pipe.
    Special,
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match () {
            () if kind.is_file() => Self::File,
            () if kind.is_dir() => Self::Folder,
            () if kind.is_symlink() => Self::Link,
            () => Self::Special,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Gone,
    /// A new folder, which holds only what later steps put in it.
    Folder,
    File(Rc<str>),
    Link(PathBuf),
    /// Whatever is at this path on the disk, before any step.
    Disk(PathBuf),
}

#[derive(Debug, Default)]
pub struct World {
    /// What earlier steps have done to git's state.
    pub git: git::State,
    /// The commands of the flow stages that earlier steps have started.
    pub stages: BTreeMap<String, String>,
    overlay: BTreeMap<PathBuf, Node>,
    /// What each deletion hid, so that one which may not have happened can be taken back.
    deleted: Vec<(PathBuf, Vec<(PathBuf, Node)>)>,
    /// Whether a step may have made or removed files that we do not know of.
    unsure: bool,
    /// On another machine nothing is known to exist, or not to.
    pub(super) remote: bool,
    /// Where each path on the disk leads. Most of a call's paths begin alike.
    links: RefCell<BTreeMap<OsString, Option<PathBuf>>>,
}

impl World {
    /// Whether what [`Self::kind`] says of this path is certain.
    pub fn is_sure_of(&self, path: &Path) -> bool {
        !self.unsure && !self.remote && !hole::path_has_holes(path)
    }

    pub fn kind(&self, path: &Path) -> Option<Kind> {
        match self.node(path) {
            Node::Gone => None,
            Node::Folder => Some(Kind::Folder),
            Node::File(_) => Some(Kind::File),
            Node::Link(_) => Some(Kind::Link),
            Node::Disk(real) => fs::symlink_metadata(real).ok().map(|meta| meta.file_type().into()),
        }
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::Folder)
    }

    /// Where the thing at `path` lies on the disk now, unless a step made or removed it.
    pub fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        match self.node(path) {
            Node::Disk(real) => Some(real),
            _ => None,
        }
    }

    /// A folder's entries, sorted by name.
    pub fn list(&self, folder: &Path) -> Vec<(String, Kind)> {
        let mut entries = BTreeMap::new();
        if let Node::Disk(real) = self.node(folder) {
            let found = fs::read_dir(real).into_iter().flatten().flatten();
            entries.extend(found.filter_map(|entry| {
                Some((os::to_text(entry.file_name()), Kind::from(entry.file_type().ok()?)))
            }));
        }
        let touched: BTreeSet<_> = self
            .below(folder)
            .filter_map(|(path, _)| path.strip_prefix(folder).ok()?.iter().next())
            .collect();
        for name in touched {
            match self.kind(&folder.join(name)) {
                Some(kind) => entries.insert(os::to_text(name), kind),
                None => entries.remove(&os::to_text(name)),
            };
        }
        entries.into_iter().collect()
    }

    /// Resolves every symlink and `..` in an absolute path.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        paths::resolve(path, |step| match self.node(step) {
            Node::Link(target) => Some(target),
            // `/dev/stdout` and its kin would lead to the hook's own descriptors.
            Node::Disk(real) if !real.starts_with("/dev") => {
                let mut links = self.links.borrow_mut();
                links.entry(real.into()).or_insert_with_key(|real| fs::read_link(real).ok()).clone()
            }
            _ => None,
        })
    }

    pub(super) fn node(&self, path: &Path) -> Node {
        if self.remote && !path.starts_with("/dev/fd") {
            return Node::Gone;
        }
        let mut above = path.ancestors().take_while(|_| !self.overlay.is_empty());
        let nearest = above.find_map(|up| Some((up, self.overlay.get(up)?)));
        match nearest {
            None => Node::Disk(path.to_path_buf()),
            Some((up, node)) if up == path => node.clone(),
            Some((up, Node::Disk(real))) => Node::Disk(rebase(path, up, real)),
            Some(_) => Node::Gone,
        }
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Node)> {
        let after = self.overlay.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.take_while(move |(path, _)| path.starts_with(folder))
    }

    /// Puts `node` at `path`, and returns the entries of the overlay that it displaces.
    pub(super) fn set(&mut self, path: &Path, node: Node) -> Vec<(PathBuf, Node)> {
        let inside: Vec<_> = self.below(path).map(|(path, _)| path.clone()).collect();
        let mut displaced: Vec<_> =
            inside.iter().filter_map(|path| self.overlay.remove_entry(path)).collect();
        displaced
            .extend(self.overlay.insert(path.to_path_buf(), node).map(|old| (path.into(), old)));
        displaced
    }

    /// Plays an effect on everything but the contents of files.
    pub(super) fn apply(&mut self, effect: &Effect) {
        match effect {
            Effect::Delete { path, recursive, .. } if *recursive || !self.is_folder(path) => {
                self.delete(path);
            }
            Effect::Copy { from, to } => self.copy(from, to),
            Effect::Move { from, to } if from != to && self.exists(from) => {
                self.set(to, Node::Gone);
                self.copy(from, to);
                self.delete(from);
            }
            Effect::Link { path, target } => _ = self.set(path, Node::Link(target.clone())),
            Effect::Create { path, folder: true } => self.make_folders(path),
            Effect::Create { path, .. } if !self.exists(path) => {
                self.set(path, Node::File("".into()));
            }
            Effect::Opaque => self.unsure = true,
            Effect::Git(git) if git.may_change_work_tree() => self.unsure = true,
            _ => {}
        }
    }

    fn make_folders(&mut self, path: &Path) {
        let missing: Vec<_> = path.ancestors().take_while(|up| !self.exists(up)).collect();
        for folder in missing.into_iter().rev() {
            self.overlay.insert(folder.to_path_buf(), Node::Folder);
        }
    }

    fn delete(&mut self, path: &Path) {
        self.unsure |= hole::path_has_holes(path);
        let hidden = self.set(path, Node::Gone);
        self.deleted.push((path.to_path_buf(), hidden));
    }

    fn copy(&mut self, from: &Path, to: &Path) {
        if to.starts_with(from) || !self.exists(from) {
            return;
        }
        if self.is_folder(from) && self.is_folder(to) {
            for (name, _) in self.list(from) {
                let name = os::to_path(&name);
                self.copy(&from.join(&name), &to.join(&name));
            }
            return;
        }
        let inside: Vec<_> =
            self.below(from).map(|(path, node)| (rebase(path, from, to), node.clone())).collect();
        self.make_folders(to.parent().unwrap_or(to));
        self.set(to, self.node(from));
        self.overlay.extend(inside);
    }

    pub(super) fn deletions(&self) -> usize {
        self.deleted.len()
    }

    /// Brings back what was deleted since there were `count` deletions, and gives up certainty.
    pub(super) fn doubt_since(&mut self, count: usize) {
        self.unsure = true;
        for (path, hidden) in
            self.deleted.split_off(count.min(self.deleted.len())).into_iter().rev()
        {
            if matches!(self.overlay.get(&path), Some(Node::Gone)) {
                self.overlay.remove(&path);
                self.overlay.extend(hidden);
            }
        }
    }
}

fn rebase(path: &Path, from: &Path, onto: &Path) -> PathBuf {
    onto.join(path.strip_prefix(from).unwrap_or(path))
}
