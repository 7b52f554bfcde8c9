//! Which differences between two looks are work that has gone.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::compare::{Comparison, Difference};
use super::reach::{Kind, Reach, covers};
use crate::repo::tips::Logged;
use crate::state::snapshots::{Blob, Digest, Entry, Fate, Lost, Standing, Store, TreeKind};

/// Programs make and remove files with these endings as a matter of course.
const TRANSIENT_ENDINGS: &[&str] = &[
    "-wal",
    "-shm",
    "-journal",
    ".lock",
    ".pid",
    ".swp",
    ".swo",
    ".swx",
    ".tmp",
    "~",
    ".DS_Store",
];

/// How much of each version is compared to tell an edit from a replacement.
const COMPARED_BYTES: usize = 1 << 20;

/// All that is gone from the trees, or nothing if none of it was work.
pub fn find(store: &Store, comparisons: &[Comparison<'_>], reach: &Reach) -> Vec<Lost> {
    let find_apart_from = |overwritten: &BTreeSet<&Path>| -> Vec<Lost> {
        let differences = comparisons.iter().flat_map(|comparison| &comparison.differences);
        let lasting = differences.filter(|difference| !overwritten.contains(difference.path));
        let arrived = &lasting.filter_map(|difference| difference.now?.digest()).collect();
        let lost_in = |comparison| Finder { store, comparison, reach, arrived }.lost();
        comparisons.iter().flat_map(lost_in).collect()
    };
    let mut lost = find_apart_from(&BTreeSet::new());
    // What was moved on top of lost work must go back too, or undoing that would take it away.
    let overwritten = lost.iter().filter(|lost| lost.left.is_some()).map(|lost| &*lost.path);
    let overwritten: BTreeSet<_> = overwritten.collect();
    if !overwritten.is_empty() {
        lost = find_apart_from(&overwritten);
    }
    let is_work = |lost: &Lost| lost.fate != Fate::DeletedWhileClean && !is_transient(&lost.path);
    if lost.iter().any(is_work) { lost } else { Vec::new() }
}

/// Whether the loss is no news: the call spelled it out, the guard foresaw it, or it is trivial.
pub fn is_expected(
    reach: &Reach,
    lost: &Lost,
    was: Option<&Entry>,
    was_agents: impl Fn() -> bool,
) -> bool {
    let was_gits =
        was.is_some_and(|was| matches!(was.standing, Standing::Staged | Standing::Conflicted));
    match lost.fate {
        Fate::DeletedWhileClean | Fate::GitData => true,
        Fate::Branch(_) | Fate::Stash(_) => {
            reach.has(Kind::Git) || reach.touches(&lost.path.join(".git"))
        }
        _ if reach.foresees(&lost.path) || is_transient(&lost.path) => true,
        Fate::Unstaged => reach.has(Kind::Git),
        // What git is told to discard, `loss` has judged file by file.
        _ => reach.has(Kind::GitDiscard) && (!reach.has(Kind::Opaque) || was_gits || was_agents()),
    }
}

fn is_transient(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    TRANSIENT_ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
}

struct Finder<'a> {
    store: &'a Store,
    comparison: &'a Comparison<'a>,
    reach: &'a Reach,
    /// Contents that have turned up somewhere new, and so were moved.
    arrived: &'a HashSet<Digest>,
}

impl Finder<'_> {
    fn lost(&self) -> Vec<Lost> {
        let Comparison { before, after, differences, .. } = self.comparison;
        let stashed = LazyCell::new(|| self.stashed());
        let is_saved =
            |path: &Path| self.comparison.committed().contains(path) || stashed.contains(path);
        let mut lost = Vec::new();
        for difference in differences {
            if let Some(fate) = self.fate_of(difference, is_saved) {
                let left = difference.now.map(|file| file.stamp);
                lost.push(Lost { path: difference.path.into(), fate, left });
            }
        }
        for (path, was) in before.files.iter().filter(|(_, was)| was.staged_blob().is_some()) {
            let is_staged = after.files.get(path).is_some_and(|now| now.staged.is_some());
            if !is_staged && !self.has_arrived(was.staged_blob()) && !is_saved(path) {
                lost.push(Lost { path: path.clone(), fate: Fate::Unstaged, left: None });
            }
        }
        let tip = |fate| Lost { path: before.root.clone(), fate, left: None };
        lost.extend(self.lost_tips().into_iter().map(tip));
        lost
    }

    fn fate_of(
        &self,
        difference: &Difference<'_>,
        is_saved: impl Fn(&Path) -> bool,
    ) -> Option<Fate> {
        let Some(was) = difference.was else {
            return difference.now.is_none().then_some(Fate::DeletedWhileClean);
        };
        was.file?;
        if self.comparison.before.kind == TreeKind::GitData {
            let is_foreseen = covers(&self.reach.at_stake, difference.path);
            let is_gone = difference.now.is_none_or(|now| now.stamp.size == 0 || is_foreseen);
            return is_gone.then_some(Fate::GitData);
        }
        if self.has_arrived(was.blob()) || self.is_in_index(difference.path, was) {
            return None;
        }
        let is_as_git_has_it = match difference.standing {
            None => self.comparison.repo.is_some() && was.standing != Standing::Ignored,
            Some(Standing::Staged) => {
                self.staged_id(difference.path) == was.staged.as_ref().map(|old| &old.id)
            }
            Some(_) => false,
        };
        let fate = match difference.now {
            None => Fate::Deleted,
            Some(_) if is_as_git_has_it => Fate::Reverted,
            Some(now) => {
                let is_foreseen = covers(&self.reach.at_stake, difference.path);
                if !is_foreseen && !self.is_replaced(was.blob(), now.contents.ok()) {
                    return None;
                }
                Fate::Overwritten
            }
        };
        (!is_saved(difference.path)).then_some(fate)
    }

    fn has_arrived(&self, blob: Option<Blob>) -> bool {
        blob.is_some_and(|blob| self.arrived.contains(&blob.digest))
    }

    fn staged_id(&self, path: &Path) -> Option<&String> {
        Some(&self.comparison.after.files.get(path)?.staged.as_ref()?.id)
    }

    /// Whether the index now holds what the file held.
    fn is_in_index(&self, path: &Path, was: &Entry) -> bool {
        let staged = self.comparison.after.files.get(path).and_then(Entry::staged_blob);
        staged.is_some() && staged == was.blob()
    }

    fn is_replaced(&self, old: Option<Blob>, new: Option<Blob>) -> bool {
        let read = |blob: Option<Blob>| self.store.objects.read(blob?.digest).ok();
        read(old).zip(read(new)).is_some_and(|(old, new)| is_replacement(&old, &new))
    }

    /// The files in the stashes that the call made.
    fn stashed(&self) -> BTreeSet<PathBuf> {
        let Comparison { before, after, repo: Some(repo), .. } = self.comparison else {
            return BTreeSet::new();
        };
        let new = after.tips.stashes.iter().filter(|stash| !before.tips.stashes.contains(stash));
        // Its second parent is the index, and its third holds the untracked files.
        let parts = |stash: &Logged| ["", "^2", "^3"].map(|part| format!("{}{part}", stash.commit));
        repo.files_written_in(&new.flat_map(parts).collect::<Vec<_>>()).unwrap_or_default()
    }

    fn lost_tips(&self) -> Vec<Fate> {
        let Comparison { before, after, repo, .. } = self.comparison;
        // `loss` can tell a pop from a drop and a squash from a rewind, which tips alone cannot.
        let is_cleared = self.reach.has(Kind::Git) && self.reach.has(Kind::Cleared);
        let branches = before.tips.branches.iter().filter(|&(name, commit)| {
            match (after.tips.branches.get(name), repo) {
                (_, None) => true,
                (None, _) => !is_cleared || (name != "HEAD" && self.reach.has(Kind::Opaque)),
                (Some(now), Some(repo)) => {
                    now != commit && !is_cleared && !repo.has_only_advanced(name, commit)
                }
            }
        });
        let was_applied =
            is_cleared || (self.reach.has(Kind::GitReplay) && !self.reach.has(Kind::GitDiscard));
        let stashes =
            before.tips.stashes.iter().filter(|stash| !after.tips.stashes.contains(stash));
        let stashes = stashes
            .filter(|_| !was_applied)
            .map(|stash| (Fate::Stash(stash.commit.clone()), &stash.commit));
        let branches = branches.map(|(name, commit)| (Fate::Branch(name.clone()), commit));
        let mut tips: Vec<_> = branches.chain(stashes).collect();
        if let Some(repo) = repo {
            let commits: Vec<_> = tips.iter().map(|(_, commit)| commit.as_str()).collect();
            let unreachable = repo.unreachable(&commits).unwrap_or(commits);
            tips.retain(|(_, commit)| unreachable.contains(&commit.as_str()));
        } else if self.is_in_a_surviving_repository() {
            tips.clear();
        }
        tips.into_iter().map(|(fate, _)| fate).collect()
    }

    /// A linked worktree and a submodule can go without taking their refs along.
    fn is_in_a_surviving_repository(&self) -> bool {
        let before = self.comparison.before;
        before
            .common_dir
            .as_ref()
            .is_some_and(|dir| !dir.starts_with(&*before.root) && dir.exists())
    }
}

/// Whether fewer than half of the old words are left. A formatter or an edit keeps far more.
fn is_replacement(old: &[u8], new: &[u8]) -> bool {
    fn words(bytes: &[u8]) -> HashSet<&[u8]> {
        let is_break = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        let start = &bytes[..bytes.len().min(COMPARED_BYTES)];
        start.split(is_break).filter(|word| !word.is_empty()).collect()
    }
    let (old_words, new_words) = (words(old), words(new));
    new.len() * 4 < old.len() || old_words.intersection(&new_words).count() * 2 < old_words.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_and_editing_are_not_replacing() {
        let old = b"const total=items.map(i=>i.price);\nexport default total\n";
        assert!(!is_replacement(
            old,
            b"const total = items.map((i) => i.price);\nexport default total;\n"
        ));
        assert!(!is_replacement(old, b"const sum = items.map(i => i.cost);\nexport default sum\n"));
        assert!(is_replacement(
            old,
            b"// Generated by the build, and not to be edited.\nexport {}\n"
        ));
        assert!(is_replacement(old, b""));
        assert!(!is_replacement(b"", b"first words"));
    }
}
