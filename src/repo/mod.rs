//! The only door to git. Each question is asked lazily, and once per call.

mod discover;
mod git;
pub mod history;
mod index;
mod objects;
mod refs;
mod rescue;
pub mod status;
pub mod summary;
pub mod tips;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use discover::Repos;

use crate::process::Running;

/// One work tree and the git folders behind it.
#[derive(Debug)]
pub struct Repo {
    /// The top of the work tree, with symlinks resolved.
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// Holds the refs and objects. It differs from `git_dir` in a linked worktree.
    pub common_dir: PathBuf,
    /// Whether a command named `git_dir`, which git would not find from `root`.
    is_named: bool,
    filters: OnceCell<Result<Vec<String>, GitError>>,
    status: OnceCell<Result<status::Status, GitError>>,
    begun_status: RefCell<Option<Running>>,
    limited: RefCell<status::Limited>,
    refs: OnceCell<Result<BTreeMap<String, refs::Ref>, GitError>>,
    /// A git that was started early, and waits to be asked for the sizes of objects.
    measurer: RefCell<Option<Running>>,
    history: history::Cache,
}

/// Git could not answer, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitError(pub String);

impl std::fmt::Display for GitError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for GitError {}

impl Repo {
    /// The checkout that owns the repository: this one, unless it is a linked worktree.
    pub fn main_checkout(&self) -> &Path {
        let linked = self.git_dir != self.common_dir && self.common_dir.ends_with(".git");
        self.common_dir.parent().filter(|_| linked).unwrap_or(&self.root)
    }

    /// The roots of the main checkout and of every linked worktree.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten();
        let linked = entries.flatten().filter_map(|entry| {
            let dot_git = discover::read_pointer(&entry.path().join("gitdir"), "")?;
            dot_git.parent().map(Path::to_path_buf)
        });
        std::iter::once(self.main_checkout().to_path_buf()).chain(linked).collect()
    }
}
