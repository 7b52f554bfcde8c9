//! Finds the repository around a path from the file system alone, which is far cheaper than git.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Repo;
use crate::{os, paths};

/// Every repository that this call has met, so that each is asked once.
#[derive(Debug, Default)]
pub struct Repos {
    by_folder: RefCell<HashMap<OsString, Option<Rc<Repo>>>>,
}

impl Repos {
    /// The innermost work tree that holds a resolved path, or is that path.
    pub fn containing(&self, path: &Path) -> Option<Rc<Repo>> {
        paths::upwards(path).find_map(|folder| self.at(folder))
    }

    /// The work tree whose top is exactly `folder`.
    pub fn at(&self, folder: &Path) -> Option<Rc<Repo>> {
        if let Some(known) = self.by_folder.borrow().get(folder.as_os_str()) {
            return known.clone();
        }
        let repo = Repo::open(folder, &folder.join(".git")).map(Rc::new);
        self.by_folder.borrow_mut().insert(folder.into(), repo.clone());
        repo
    }

    /// The repository that `--git-dir` and `--work-tree` describe.
    pub fn with_git_dir(&self, work_tree: &Path, git_dir: &Path) -> Option<Rc<Repo>> {
        let named = Repo::open(work_tree, git_dir)?;
        self.at(work_tree).filter(|usual| usual.git_dir == named.git_dir).or(Some(Rc::new(named)))
    }
}

impl Repo {
    fn open(root: &Path, dot_git: &Path) -> Option<Self> {
        let metadata = fs::symlink_metadata(dot_git).ok()?;
        let git_dir = if metadata.is_dir() {
            dot_git.to_path_buf()
        } else if dot_git.is_dir() {
            paths::physical(dot_git)
        } else {
            read_pointer(dot_git, "gitdir: ")?
        };
        fs::symlink_metadata(git_dir.join("HEAD")).ok()?;
        let common_dir = read_pointer(&git_dir.join("commondir"), "");
        Some(Self {
            root: root.to_path_buf(),
            common_dir: common_dir.unwrap_or_else(|| git_dir.clone()),
            git_dir,
            is_named: dot_git != root.join(".git"),
            filters: Default::default(),
            status: Default::default(),
            limited: Default::default(),
            refs: Default::default(),
            begun_status: Default::default(),
            measurer: Default::default(),
            history: Default::default(),
        })
    }
}

/// The path that one of git's one-line files names, relative to that file's folder.
pub(super) fn read_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let line = fs::read(file).ok()?;
    let target = line.trim_ascii_end().strip_prefix(prefix.as_bytes())?;
    Some(paths::physical(&file.parent()?.join(os::path_from_bytes(target))))
}
