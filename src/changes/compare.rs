//! How one tree differs between two looks.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::look::Look;
use super::reach::{Kind, Reach};
use super::reader::{Known, may_have_changed_since};
use super::{Change, ChangeKind, Earlier};
use crate::os::Stamp;
use crate::repo::Repo;
use crate::state::snapshots::{Entry, File, Gap, Standing, Tree};

pub struct Comparison<'a> {
    pub before: &'a Tree,
    pub after: &'a Tree,
    /// `None` outside git, or if git no longer answers for it.
    pub repo: Option<Rc<Repo>>,
    pub differences: Vec<Difference<'a>>,
    /// When the first look began, in nanoseconds since 1970.
    since: i64,
    committed: OnceCell<BTreeSet<PathBuf>>,
}

/// A path whose contents differ.
pub struct Difference<'a> {
    pub path: &'a Path,
    /// `None` if it held no work: it was clean, or not there.
    pub was: Option<&'a Entry>,
    pub now: Option<File>,
    /// `None` if it holds no work now.
    pub standing: Option<Standing>,
}

impl<'a> Comparison<'a> {
    pub fn new(look: &mut Look<'_>, before: &'a Tree, after: &'a Tree, since: i64) -> Self {
        let mut find = after.finder();
        let listed: Vec<_> = before.files.keys().map(|path| Some(find(path)?.1)).collect();
        let unlisted = before.files.keys().zip(&listed).filter(|(_, listed)| listed.is_none());
        let unlisted: Vec<_> = unlisted.map(|(path, _)| &**path).collect();
        let mut on_disk = look
            .reader
            .read(&unlisted, Some(Known { tree: before, unchanged: &[] }), &|_| false)
            .into_iter();
        let mut differences = Vec::new();
        for ((path, was), listed) in before.files.iter().zip(listed) {
            let now = listed.map_or_else(|| on_disk.next().flatten(), |entry| entry.file);
            let is_same = match (was.file, now) {
                (Some(was), _) if was.contents == Err(Gap::TooManyFiles) => path.exists(),
                (Some(was), Some(now)) => was.is_same_as(&now),
                (was, now) => was.is_none() && now.is_none(),
            };
            if !is_same {
                let standing = listed.map(|entry| entry.standing);
                differences.push(Difference { path, was: Some(was), now, standing });
            }
        }
        // A reset or a new ignore rule makes work of files that nobody has touched, while moving a
        // folder leaves the times of its files as they were.
        let has_deletion = differences.iter().any(|difference| difference.now.is_none());
        let mut find = before.finder();
        for (path, now) in after.files.iter().filter(|(path, _)| find(path).is_none()) {
            let may_be_moved = has_deletion && !now.standing.is_tracked();
            if may_be_moved || now.file.is_none_or(|file| may_have_changed_since(file.stamp, since))
            {
                let standing = Some(now.standing);
                differences.push(Difference { path, was: None, now: now.file, standing });
            }
        }
        let repo = look.checkout_at(&after.root, after.kind);
        Self { before, after, repo, differences, since, committed: OnceCell::new() }
    }

    /// The files written in the commits that the call made and did not throw away again.
    pub fn committed(&self) -> &BTreeSet<PathBuf> {
        self.committed.get_or_init(|| {
            let Some(repo) = &self.repo else { return BTreeSet::new() };
            repo.files_written_in(&self.commits_made(repo)).unwrap_or_default()
        })
    }

    fn commits_made(&self, repo: &Repo) -> Vec<String> {
        let moves = repo.head_moves_since(&self.before.tips);
        if moves.is_empty() {
            // Without a log, a commit cannot be told from a pull.
            let moved = self.after.head != self.before.head;
            return self.after.head.iter().filter(|_| moved).cloned().collect();
        }
        let is_commit = |message: &str| {
            message.starts_with("rebase (continue)")
                || (message.starts_with("commit") && !message.starts_with("commit (merge)"))
        };
        let made = moves.iter().filter(|entry| is_commit(&entry.message));
        let mut made: Vec<&str> = made.map(|entry| entry.commit.as_str()).collect();
        let mut later = moves.iter().skip_while(|entry| !is_commit(&entry.message));
        if later.any(|entry| entry.message.starts_with("reset")) {
            let dropped = repo.unreachable(&made).unwrap_or_default();
            made.retain(|commit| !dropped.contains(commit));
        }
        made.into_iter().map(str::to_owned).collect()
    }

    /// The changes to files that git would commit.
    pub fn changes(&self, reach: &Reach) -> Vec<Change> {
        let is_ignored = |difference: &&Difference<'_>| {
            let standing = difference.standing.or(difference.was.map(|was| was.standing));
            standing == Some(Standing::Ignored)
        };
        let differences = self.differences.iter().filter(|difference| !is_ignored(difference));
        let mut changes: Vec<_> = differences.map(|one| self.change(one, reach)).collect();
        if reach.has(Kind::Edit) {
            // Edited and committed in one call, a file is clean in both looks.
            let is_unlisted = |path: &Path| {
                !self.before.files.contains_key(path) && !self.after.files.contains_key(path)
            };
            let is_fresh = |path: &Path| {
                let metadata = fs::symlink_metadata(path);
                metadata.is_ok_and(|found| may_have_changed_since(Stamp::of(&found), self.since))
            };
            let edited = self.committed().iter().filter(|path| is_unlisted(path) && is_fresh(path));
            changes.extend(edited.map(|path| Change {
                path: path.clone(),
                kind: ChangeKind::Modified,
                by_git: false,
                earlier: self.in_last_commit(),
            }));
        }
        changes
    }

    fn change(&self, difference: &Difference<'_>, reach: &Reach) -> Change {
        let existed = match difference.was {
            Some(was) => was.file.is_some(),
            None => self.is_in_head(difference.path),
        };
        let kind = match difference.now {
            None => ChangeKind::Deleted,
            Some(_) if existed => ChangeKind::Modified,
            Some(_) => ChangeKind::Created,
        };
        let earlier = match difference.was {
            Some(was) => was.blob().map_or(Earlier::Unknown, |blob| Earlier::Stored(blob.digest)),
            None if existed => self.in_last_commit(),
            None => Earlier::Unknown,
        };
        let by_git = self.is_by_git(difference, reach);
        Change { path: difference.path.to_path_buf(), kind, by_git, earlier }
    }

    pub fn is_by_git(&self, difference: &Difference<'_>, reach: &Reach) -> bool {
        if reach.has(Kind::Undo) || self.repo.is_none() || reach.names(difference.path) {
            return reach.has(Kind::Undo);
        }
        match difference.standing {
            Some(Standing::Conflicted) if difference.was.is_none() => true,
            Some(_) => reach.has(Kind::GitReplay),
            None if !reach.has(Kind::Git) && self.before.tips == self.after.tips => false,
            None => !self.committed().contains(difference.path),
        }
    }

    fn is_in_head(&self, path: &Path) -> bool {
        let Some(Ok(status)) = self.repo.as_ref().map(|repo| repo.status()) else { return false };
        status.change_of(path).is_some_and(|change| change.head.is_some())
    }

    fn in_last_commit(&self) -> Earlier {
        self.before.head.clone().map_or(Earlier::Unknown, Earlier::Committed)
    }
}
