//! What a git command would do, free of its many spellings.
//!
//! Revisions and names are as the command gives them, and may have holes.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Pathspec;
use crate::repo::Repo;
use crate::repo::history::Operation;

/// The folder of the made-up files that stand for what git prints.
pub const EXPORTS: &str = "/dev/git";
/// Where git looks for a short name, in order.
pub const NAMESPACES: [&str; 5] = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];

/// The place in the stash that `stash` or `stash@{2}` names.
pub fn stash_position(name: &str) -> Option<usize> {
    match name.strip_prefix("refs/").unwrap_or(name).strip_prefix("stash")? {
        "" => Some(0),
        selector => selector.strip_prefix("@{")?.strip_suffix('}')?.parse().ok(),
    }
}

#[derive(Clone, Debug)]
pub struct GitEffect {
    /// `None` where there is no repository yet, or it is on another machine.
    pub repo: Option<Rc<Repo>>,
    /// In order, and ending at the first that fails. None for a change that no check follows.
    pub actions: Vec<GitAction>,
}

impl GitEffect {
    pub fn is_read_only(&self) -> bool {
        !self.actions.is_empty()
            && self.actions.iter().all(|action| matches!(action, GitAction::Export { .. }))
    }

    pub fn may_change_work_tree(&self) -> bool {
        use GitAction::{Add, DeleteRef, Export, SetRef};
        let spares =
            |it| matches!(it, &(Add { .. } | SetRef { .. } | DeleteRef { .. } | Export { .. }));
        self.actions.is_empty() || !self.actions.iter().all(spares)
    }

    /// Whether all that there was is still there afterwards.
    pub fn only_adds(&self) -> bool {
        use GitAction::{Add, Commit, Export, Fetch, Push, SetRef, SkipHooks};
        self.actions.iter().all(|action| match action {
            SetRef { overwrite, .. } => *overwrite == Overwrite::IfSafe,
            GitAction::ApplyStash { .. } | GitAction::DropStash { once_applied: true, .. } => true,
            _ => matches!(
                action,
                Add { .. } | Commit(_) | Export { .. } | Fetch | Push(_) | SkipHooks
            ),
        })
    }

    /// Whether git has reasons to turn it down that only a rehearsal shows.
    pub fn is_often_refused(&self) -> bool {
        self.actions.iter().any(|action| match action {
            GitAction::Reset { mode, .. } => {
                matches!(mode, ResetMode::Soft | ResetMode::Keep | ResetMode::Merge)
            }
            GitAction::Switch(_) | GitAction::Stash(_) | GitAction::Remove { .. } => true,
            _ => false,
        })
    }

    /// Whether it could take the last file out of a folder, which then goes too.
    pub fn could_empty(&self, folder: &Path) -> bool {
        let is_inside = |repo: &Rc<Repo>| folder.starts_with(&repo.root) && folder != repo.root;
        self.repo.as_ref().is_some_and(is_inside) && !self.only_adds()
    }

    /// Whether it sets out to remove all that the folder holds when the call starts. Git is asked.
    pub fn aims_to_empty(&self, folder: &Path) -> bool {
        let Some(repo) = self.repo.as_ref().filter(|_| self.could_empty(folder)) else {
            return false;
        };
        let Ok(status) = repo.status() else { return true };
        let any_in = |paths: &[PathBuf]| {
            paths.iter().any(|it| it.starts_with(folder) || folder.starts_with(it))
        };
        let has_tracked = || repo.tracked_in(folder).is_ok_and(|files| !files.is_empty());
        let sweeps = |paths: &Pathspec, takes_ignored: bool| {
            paths.matches(folder) && (takes_ignored || !any_in(&status.ignored)) && !has_tracked()
        };
        self.actions.iter().any(|action| match action {
            GitAction::Clean(clean) => clean.folders && sweeps(&clean.paths, clean.ignored),
            GitAction::Stash(stash) => {
                stash.reach > Reach::Tracked && sweeps(&stash.paths, stash.reach == Reach::Ignored)
            }
            GitAction::Remove { paths, keep_files: false, .. } => {
                paths.matches(folder) && !any_in(&status.untracked) && !any_in(&status.ignored)
            }
            GitAction::RemoveWorktree { path, .. } => folder.starts_with(path),
            _ => false,
        })
    }
}

#[derive(Clone, Debug)]
pub enum GitAction {
    Add {
        paths: Pathspec,
        reach: Reach,
    },
    Commit(Commit),
    Restore(Restore),
    Reset {
        to: String,
        mode: ResetMode,
    },
    Clean(Clean),
    Remove {
        paths: Pathspec,
        force: bool,
        keep_files: bool,
    },
    /// The index follows a move that is a step of its own.
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    /// The operation is left unfinished.
    Begin(Operation),
    /// The actions after it happen only while this operation is unfinished.
    During(Operation),
    /// `HEAD` goes back to where it was before the unfinished rebase.
    LeaveRebase,

    Switch(Switch),
    /// `name` is a full ref name, or `HEAD`.
    SetRef {
        name: String,
        to: String,
        overwrite: Overwrite,
    },
    DeleteRef {
        name: String,
        overwrite: Overwrite,
    },
    RenameBranch {
        from: Option<String>,
        to: String,
        force: bool,
        keep_old: bool,
    },
    /// A new commit on `HEAD` that holds all of `revision` too: a merge or a rebase.
    Join {
        revision: String,
        /// False for a plain merge, which staged changes are sure to stop.
        may_stash: bool,
    },
    /// Makes the changes of a range of commits again, in the index and the files.
    Pick {
        revisions: String,
        commit: bool,
    },
    /// One `--force` overrides changes, and two a lock.
    RemoveWorktree {
        path: PathBuf,
        forces: usize,
    },
    /// A clone or a linked worktree appears.
    CheckOut {
        top: PathBuf,
    },
    /// Remote-tracking refs may appear.
    Fetch,
    Push(Push),

    Stash(Stash),
    /// Entries are named as git names them: `stash@{1}`.
    ApplyStash {
        entry: String,
    },
    /// `once_applied` if git drops it only after applying it cleanly.
    DropStash {
        entry: String,
        once_applied: bool,
    },

    /// Git prints a patch, an archive or a bundle, for which the made-up file `to` stands.
    Export {
        what: Exported,
        paths: Pathspec,
        to: PathBuf,
    },
    ApplyPatch {
        patch: PathBuf,
        reverse: bool,
    },

    ExpireReflog,
    PruneNow,
    FilterHistory,
    SkipHooks,
}

impl GitAction {
    pub fn changes_index(&self) -> bool {
        matches!(
            self,
            Self::Add { .. }
                | Self::Reset { .. }
                | Self::Restore(_)
                | Self::Remove { .. }
                | Self::Rename { .. }
                | Self::ApplyStash { .. }
                | Self::Pick { .. }
        )
    }
}

/// Which files a command takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Tracked,
    Untracked,
    Ignored,
}

#[derive(Clone, Debug, Default)]
pub struct Commit {
    pub amend: bool,
    /// Limits the commit to some of what is staged.
    pub only: Option<Pathspec>,
    /// Whether the same command stages files first.
    pub stages: bool,
    pub may_be_empty: bool,
    pub runs_hooks: bool,
}

#[derive(Clone, Debug)]
pub struct Restore {
    /// A revision, or else the index.
    pub source: Option<String>,
    pub paths: Pathspec,
    pub index: bool,
    pub files: bool,
    /// Whether files that the source lacks are left alone.
    pub overlay: bool,
}

impl Restore {
    /// Both the index and the files, as by `git reset --hard`.
    pub fn everything(paths: Pathspec) -> Self {
        Self { source: Some("HEAD".into()), paths, index: true, files: true, overlay: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetMode {
    Soft,
    Mixed,
    /// Local changes stay in the files, or git refuses.
    Keep,
    /// Staged changes and conflicts go, and unstaged changes stay.
    Merge,
    Hard,
}

#[derive(Clone, Debug)]
pub struct Clean {
    pub paths: Pathspec,
    /// Whether it enters folders that hold no tracked file.
    pub folders: bool,
    pub nested_repositories: bool,
    pub untracked: bool,
    pub ignored: bool,
    /// Further ignore rules, one a line.
    pub excludes: String,
}

#[derive(Clone, Debug)]
pub struct Switch {
    /// The branch to end up on, or none for a detached `HEAD`.
    pub branch: Option<String>,
    /// Where a new, reset or detached one starts.
    pub start: Option<String>,
    pub reset_branch: bool,
    pub discard_changes: bool,
    /// Whether untracked files that are in the way go too.
    pub force: bool,
}

/// When git lets a ref's old value go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    /// Only if no commit is left behind.
    IfSafe,
    UnlessCheckedOut,
    Always,
}

#[derive(Clone, Debug)]
pub struct Push {
    pub remote: String,
    pub updates: Vec<RemoteUpdate>,
    /// Forced without a lease.
    pub is_forced: bool,
    pub mirror: bool,
}

#[derive(Clone, Debug)]
pub struct RemoteUpdate {
    /// The local revision, or none for a deletion.
    pub source: Option<String>,
    /// The full name on the remote. It may have a `*`.
    pub target: String,
}

#[derive(Clone, Debug)]
pub struct Stash {
    pub paths: Pathspec,
    pub reach: Reach,
    pub keep_index: bool,
    pub only_staged: bool,
    /// Whether the command gives paths, for which git takes another course.
    pub has_paths: bool,
    /// Whether only the entry is made, as by `git stash store`.
    pub keep_files: bool,
}

#[derive(Clone, Debug)]
pub enum Exported {
    Unstaged,
    Staged,
    /// The files as they differ from a commit.
    Uncommitted,
    Stash(String),
    /// A commit with all that leads to it, or a range.
    Commits(String),
    Branches,
}
