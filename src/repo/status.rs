//! The one look at a work tree that `loss`, snapshots, `format` and `done` share.

use std::path::PathBuf;

use super::{GitError, Repo};

/// Everything in a work tree that differs from its last commit. Paths are absolute and sorted.
#[derive(Debug, Default)]
pub struct Status {
    /// The commit that `HEAD` names, unless there is none yet.
    pub head: Option<String>,
    /// Tracked files, also those hidden by `assume-unchanged` or `skip-worktree`.
    pub changed: Vec<Changed>,
    /// File by file, apart from nested repositories.
    pub untracked: Vec<PathBuf>,
    /// Files, and folders that are ignored whole, which are not walked.
    pub ignored: Vec<PathBuf>,
    /// Checked-out submodules and untracked nested repositories. Each has a status of its own.
    pub nested: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Changed {
    pub path: PathBuf,
    /// The blob in `HEAD`, if the file is there.
    pub head: Option<String>,
    /// The blob in the index, if the file is there. Differs from `head` when a change is staged.
    pub index: Option<String>,
    pub worktree: WorktreeState,
}

/// A file compared with the index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WorktreeState {
    Same,
    Modified,
    Deleted,
    /// An unresolved conflict, with the blob of each side that has the file.
    Conflict {
        base: Option<String>,
        ours: Option<String>,
        theirs: Option<String>,
    },
}

impl Repo {
    pub fn status(&self) -> Result<&Status, GitError> {
        let read = || self.git(&["status"], b"").map(|_| Status::default());
        self.status.get_or_init(read).as_ref().map_err(GitError::clone)
    }
}
