//! The one look at a work tree that `loss`, snapshots, `format` and `done` share.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::git::{output_of, records, stdout_of, stdout_on_success};
use super::index::{self, Overlooked};
use super::{GitError, Repo};
use crate::process::Running;
use crate::{limits, os, paths};

/// Each option overrides a setting that could hide work or cost time. Git would look inside a
/// submodule with that submodule's filters on, so each gets a status of its own instead.
const STATUS: &[&str] = &[
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=dirty",
    "--",
];

/// Git matches every file against every pathspec, so past this many the whole status is quicker.
const MOST_PATHSPECS: usize = 32;

/// Everything in a work tree that differs from its last commit. Paths are absolute and sorted.
#[derive(Clone, Debug, Default)]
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
    /// Set if git overlooks the edit, and so would not stage or stash it.
    pub hidden_by: Option<Hiding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hiding {
    /// Git overwrites such a file whenever it resets the work tree.
    AssumeUnchanged,
    SkipWorktree,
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

/// The statuses that this call has asked for, by the paths that each is limited to.
pub(super) type Limited = Vec<(Vec<PathBuf>, Rc<Status>)>;

impl Repo {
    pub fn status(&self) -> Result<&Status, GitError> {
        let read = || {
            let git = self.begun_status.take().map_or_else(|| self.start_status(&[]), Ok)?;
            self.finish_status(git, &[])
        };
        self.status.get_or_init(read).as_ref().map_err(GitError::clone)
    }

    /// Sets git to work on the status, for a caller that has other things to do first.
    pub fn begin_status(&self) {
        if !self.has_asked_for_status() {
            self.begun_status.replace(self.start_status(&[]).ok());
        }
    }

    fn has_asked_for_status(&self) -> bool {
        self.status.get().is_some() || self.begun_status.borrow().is_some()
    }

    /// The part of the status that lies at or below some resolved paths, with any ignored folder
    /// or nested repository that holds one of them.
    pub fn status_of(&self, paths: &[impl AsRef<Path>]) -> Result<Rc<Status>, GitError> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_path_buf()).collect();
        if let Some((_, known)) = self.limited.borrow().iter().find(|(asked, _)| *asked == paths) {
            return Ok(Rc::clone(known));
        }
        let pathspecs: Option<Vec<_>> = paths.iter().map(|path| self.pathspec(path)).collect();
        let worth_limiting =
            !self.has_asked_for_status() && (1..=MOST_PATHSPECS).contains(&paths.len());
        let status = Rc::new(match pathspecs.filter(|_| worth_limiting) {
            Some(pathspecs) => {
                self.finish_status(self.start_status(&pathspecs)?, &pathspecs)?.limited_to(&paths)
            }
            None => self.status()?.limited_to(&paths),
        });
        self.limited.borrow_mut().push((paths, Rc::clone(&status)));
        Ok(status)
    }

    /// Whether the index holds the file, or a file in the folder.
    pub fn is_tracked(&self, path: &Path) -> Result<bool, GitError> {
        let mut git = self.command(&["ls-files", "-z", "--"])?;
        Ok(path.starts_with(&self.root)
            && !stdout_of(git.args(self.pathspec(path)), b"")?.is_empty())
    }

    /// Whether git ignores the path, which need not exist. A tracked file is never ignored.
    pub fn is_ignored(&self, path: &Path) -> Result<bool, GitError> {
        let output = output_of(self.command(&["check-ignore", "-q", "--"])?.arg(path), b"")?;
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(GitError::said(&output)),
        }
    }

    /// `None` unless the path lies below the root.
    fn pathspec(&self, path: &Path) -> Option<OsString> {
        let inside = path.strip_prefix(&self.root).ok().filter(|_| path != self.root)?;
        let mut pathspec = OsString::from(":(literal)");
        pathspec.push(inside);
        Some(pathspec)
    }

    fn start_status(&self, pathspecs: &[OsString]) -> Result<Running, GitError> {
        Running::start(self.command(STATUS)?.args(pathspecs), limits::WORK)
            .map_err(GitError::not_run)
    }

    fn finish_status(&self, git: Running, pathspecs: &[OsString]) -> Result<Status, GitError> {
        let listing = if index::is_plain(&self.git_dir) {
            Ok(Vec::new())
        } else {
            stdout_of(self.command(index::LIST)?.args(pathspecs), b"")
        };
        let report = stdout_on_success(git.finish(b"").map_err(GitError::not_run)?)?;
        let mut status = Status::parse(&self.root, &report)?;
        let overlooked = Overlooked::parse(&self.root, &listing?);
        let checked_out = |submodule: &PathBuf| submodule.join(".git").exists();
        status.nested.extend(overlooked.submodules.into_iter().filter(checked_out));
        status.add_hidden_edits(self.differing(overlooked.hidden)?, &overlooked.assumed);
        self.clear_lfs_files(&mut status.changed)?;
        status.changed.sort_by(|a, b| paths::order(&a.path, &b.path));
        for list in [&mut status.untracked, &mut status.ignored, &mut status.nested] {
            list.sort_by(|a, b| paths::order(a, b));
            list.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        }
        Ok(status)
    }

    fn clear_lfs_files(&self, changed: &mut Vec<Changed>) -> Result<(), GitError> {
        let modified = changed.iter().filter(|file| file.worktree == WorktreeState::Modified);
        let files = modified.filter_map(|file| Some((&*file.path, file.index.as_deref()?)));
        let unchanged = self.unchanged_in_lfs(files.collect())?;
        changed.retain_mut(|file| {
            if !unchanged.contains(&file.path) {
                return true;
            }
            file.worktree = WorktreeState::Same;
            file.head != file.index
        });
        Ok(())
    }
}

impl Changed {
    pub fn is_conflict(&self) -> bool {
        matches!(self.worktree, WorktreeState::Conflict { .. })
    }

    /// Whether this is an entry that `git add -N` has made.
    pub fn is_intent_to_add(&self) -> bool {
        self.head.is_none() && self.index.is_none() && self.worktree == WorktreeState::Modified
    }
}

impl Status {
    pub fn change_of(&self, file: &Path) -> Option<&Changed> {
        let found = self.changed.binary_search_by(|change| paths::order(&change.path, file));
        found.ok().map(|position| &self.changed[position])
    }

    fn parse(root: &Path, report: &[u8]) -> Result<Self, GitError> {
        let mut status = Self::default();
        for record in records(report) {
            status.add(root, record).ok_or_else(|| {
                GitError(format!("git status printed {:?}", os::bytes_to_text(record)))
            })?;
        }
        Ok(status)
    }

    /// Takes in one record of the format that git-status(1) calls porcelain version 2.
    fn add(&mut self, root: &Path, record: &[u8]) -> Option<()> {
        let (&kind, rest) = record.split_first()?;
        let field_count = match kind {
            b'1' => 7,
            b'u' => 9,
            _ => 0,
        };
        let mut parts = rest.get(1..)?.splitn(field_count + 1, |&byte| byte == b' ');
        let fields: Vec<_> = parts.by_ref().take(field_count).collect();
        let last = parts.next()?;
        let path =
            || paths::join(root, os::path_from_bytes(last.strip_suffix(b"/").unwrap_or(last)));
        let blob = |id: &[u8]| id.iter().any(|&digit| digit != b'0').then(|| os::bytes_to_text(id));
        match (kind, fields.as_slice()) {
            (b'#', _) => {
                if let Some(id) = last.strip_prefix(b"branch.oid ") {
                    self.head = (id != b"(initial)").then(|| os::bytes_to_text(id));
                }
            }
            (b'?', _) if last.ends_with(b"/") => self.nested.push(path()),
            (b'?', _) => self.untracked.push(path()),
            (b'!', _) => self.ignored.push(path()),
            // A submodule's commit is not a file's contents.
            (b'1', [_, [b'S', ..], _, _, b"160000" | b"000000", ..]) => {}
            (b'1', [[_, state], .., head, index]) => {
                let worktree = match state {
                    b'.' => WorktreeState::Same,
                    b'D' => WorktreeState::Deleted,
                    _ => WorktreeState::Modified,
                };
                let (head, index) = (blob(head), blob(index));
                self.changed.push(Changed { path: path(), head, index, worktree, hidden_by: None });
            }
            (b'u', [.., base, ours, theirs]) => {
                let (base, ours, theirs) = (blob(base), blob(ours), blob(theirs));
                let head = ours.clone();
                let worktree = WorktreeState::Conflict { base, ours, theirs };
                self.changed.push(Changed {
                    path: path(),
                    head,
                    index: None,
                    worktree,
                    hidden_by: None,
                });
            }
            _ => return None,
        }
        Some(())
    }

    fn add_hidden_edits(&mut self, edits: Vec<(PathBuf, String)>, assumed: &HashSet<PathBuf>) {
        let reported = self.changed.len();
        for (path, blob) in edits {
            let worktree = WorktreeState::Modified;
            let hidden_by = Some(if assumed.contains(&path) {
                Hiding::AssumeUnchanged
            } else {
                Hiding::SkipWorktree
            });
            if let Some(staged) = self.changed[..reported].iter_mut().find(|f| f.path == path) {
                (staged.worktree, staged.hidden_by) = (worktree, hidden_by);
            } else {
                let (head, index) = (Some(blob.clone()), Some(blob));
                self.changed.push(Changed { path, head, index, worktree, hidden_by });
            }
        }
    }

    fn limited_to(&self, paths: &[PathBuf]) -> Self {
        let within = |entry: &Path| paths.iter().any(|path| entry.starts_with(path));
        let overlapping = |entries: &[PathBuf]| {
            let holds_one = |entry: &Path| paths.iter().any(|path| path.starts_with(entry));
            entries.iter().filter(|entry| within(entry) || holds_one(entry)).cloned().collect()
        };
        Self {
            head: self.head.clone(),
            changed: self.changed.iter().filter(|file| within(&file.path)).cloned().collect(),
            untracked: self.untracked.iter().filter(|path| within(path)).cloned().collect(),
            ignored: overlapping(&self.ignored),
            nested: overlapping(&self.nested),
        }
    }
}
