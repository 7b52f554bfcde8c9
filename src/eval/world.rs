//! The file system as a step will find it: the disk, under what earlier steps have done.
//!
//! Every path given here is absolute and resolved, and a symlink at its end is not followed.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use super::{Foresight, hole};
use crate::effect::{Effect, GitEffect};
use crate::programs::git;
use crate::{os, paths};

/// A loop repeats the same few git steps, so these many stand for all.
const MOST_UNFOLLOWED: usize = 32;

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
    /// `None` from the first step that it could not follow.
    pub rehearsal: Option<git::Rehearsal>,
    /// The git steps of which it is not known which files they remove.
    unfollowed: Vec<GitEffect>,
    /// The commands of the flow stages that earlier steps have started.
    pub stages: BTreeMap<String, String>,
    /// By `key`, since bytes compare ten times as fast as paths.
    overlay: BTreeMap<OsString, Node>,
    /// What each deletion hid, so that one which may not have happened can be taken back.
    deleted: Vec<(PathBuf, Vec<(OsString, Node)>)>,
    /// Whether a step may have made or removed files that we do not know of.
    unsure: bool,
    /// On another machine nothing is known to exist, or not to.
    pub(super) remote: bool,
    /// Where each path on the disk leads. Most of a call's paths begin alike.
    links: RefCell<HashMap<OsString, Result<PathBuf, io::ErrorKind>>>,
}

impl World {
    pub(super) fn new(foresight: Foresight) -> Self {
        let rehearsal = (foresight == Foresight::Rehearsed).then(git::Rehearsal::default);
        Self { rehearsal, ..Self::default() }
    }

    /// Whether git may have removed a folder that seems to be there.
    pub fn may_have_gone(&self, folder: &Path, foresight: Foresight) -> bool {
        let may_empty = |git: &GitEffect| match foresight {
            Foresight::Hopeful => false,
            Foresight::Wary => git.could_empty(folder),
            Foresight::Rehearsed => git.aims_to_empty(folder),
        };
        matches!(self.node(folder), Node::Disk(_)) && self.unfollowed.iter().any(may_empty)
    }

    /// Takes in all that the last git step has done to the files, and so is sure again. Each that
    /// is `gone` comes with the folder up to which emptied ones go too. Git spares `cwd`.
    pub fn follow_git(&mut self, gone: &[(PathBuf, PathBuf)], made: &[PathBuf], cwd: &Path) {
        for (path, _) in gone.iter().filter(|(path, _)| path != cwd) {
            self.delete(path);
        }
        for file in made {
            self.make_folders(file.parent().unwrap_or(file));
            let is_on_disk = file.symlink_metadata().is_ok();
            self.set(
                file,
                if is_on_disk {
                    Node::Disk(file.clone())
                } else {
                    Node::File(hole::unknown().into())
                },
            );
        }
        let above = gone
            .iter()
            .flat_map(|(path, kept)| path.ancestors().skip(1).take_while(move |up| up != kept));
        for folder in above.collect::<BTreeSet<_>>().into_iter().rev() {
            if folder != cwd && self.list(folder).is_empty() {
                self.delete(folder);
            }
        }
        self.unsure = false;
        self.unfollowed.clear();
    }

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
        // The length of the step that is not there. No link lies below it.
        let missing = Cell::new(usize::MAX);
        let resolved = paths::resolve(path, |step| {
            let length = step.as_os_str().len();
            if length > missing.get() && step.parent()?.as_os_str().len() >= missing.get() {
                return None;
            }
            let link = self.link_at(step);
            missing.set(if link == Err(io::ErrorKind::NotFound) { length } else { usize::MAX });
            link.ok()
        });
        paths::shallow(resolved, |deep| self.exists(deep))
    }

    fn link_at(&self, path: &Path) -> Result<PathBuf, io::ErrorKind> {
        match self.node(path) {
            Node::Link(target) => Ok(target),
            // `/dev/stdout` and its kin would lead to the hook's own descriptors.
            Node::Disk(real) if !real.starts_with("/dev") => {
                let read = |real: &OsString| fs::read_link(real).map_err(|error| error.kind());
                self.links.borrow_mut().entry(real.into()).or_insert_with_key(read).clone()
            }
            Node::Gone => Err(io::ErrorKind::NotFound),
            _ => Err(io::ErrorKind::InvalidInput),
        }
    }

    pub(super) fn node(&self, path: &Path) -> Node {
        if self.remote && !path.starts_with("/dev/fd") {
            return Node::Gone;
        }
        if self.overlay.is_empty() {
            return Node::Disk(path.to_path_buf());
        }
        let key = key(path);
        let mut above = Path::new(&key).ancestors();
        let nearest = above.find_map(|up| Some((up, self.overlay.get(up.as_os_str())?)));
        match nearest {
            None => Node::Disk(path.to_path_buf()),
            Some((up, node)) if up == path => node.clone(),
            Some((up, Node::Disk(real))) => Node::Disk(paths::rebased(path, up, real)),
            Some(_) => Node::Gone,
        }
    }

    fn below(&self, folder: &Path) -> impl Iterator<Item = (&Path, &Node)> {
        let start = Path::new(&key(folder)).join("").into_os_string();
        let after = self.overlay.range((Bound::Excluded(start.clone()), Bound::Unbounded));
        after
            .take_while(move |(path, _)| {
                path.as_encoded_bytes().starts_with(start.as_encoded_bytes())
            })
            .map(|(path, node)| (Path::new(path), node))
    }

    /// Puts `node` at `path`, and returns the entries of the overlay that it displaces.
    pub(super) fn set(&mut self, path: &Path, node: Node) -> Vec<(OsString, Node)> {
        let mut keys: Vec<OsString> = self.below(path).map(|(path, _)| path.into()).collect();
        keys.push(key(path).into_owned());
        let displaced = keys.iter().filter_map(|key| self.overlay.remove_entry(key)).collect();
        self.overlay.extend(keys.pop().zip(Some(node)));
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
            Effect::Git(git) if git.may_change_work_tree() => {
                self.unsure = true;
                if self.unfollowed.len() < MOST_UNFOLLOWED {
                    self.unfollowed.push(GitEffect::clone(git));
                }
            }
            _ => {}
        }
    }

    fn make_folders(&mut self, path: &Path) {
        let missing: Vec<_> = path.ancestors().take_while(|up| !self.exists(up)).collect();
        for folder in missing.into_iter().rev() {
            self.overlay.insert(key(folder).into_owned(), Node::Folder);
        }
    }

    fn delete(&mut self, path: &Path) {
        self.unsure |= hole::path_has_holes(path);
        if self.exists(path) || self.below(path).next().is_some() {
            let hidden = self.set(path, Node::Gone);
            self.deleted.push((path.to_path_buf(), hidden));
        }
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
        let inside: Vec<(OsString, _)> = self
            .below(from)
            .map(|(path, node)| (paths::rebased(path, from, to).into(), node.clone()))
            .collect();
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
            if matches!(self.overlay.get(&*key(&path)), Some(Node::Gone)) {
                self.overlay.remove(&*key(&path));
                self.overlay.extend(hidden);
            }
        }
    }
}

/// The one spelling of a path that may end in a slash, or have an empty or a `.` part.
fn key(path: &Path) -> Cow<'_, OsStr> {
    let mut parts = path.as_os_str().as_encoded_bytes().split(|&byte| byte == b'/').skip(1);
    match parts.any(|part| matches!(part, b"" | b".")) {
        true => Cow::Owned(path.components().collect::<PathBuf>().into()),
        false => Cow::Borrowed(path.as_os_str()),
    }
}
