//! What the store's files hold. `docs/undo.md` describes the same.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::rc::Rc;

use litemap::LiteMap;
use serde::{Deserialize, Serialize};

use super::Digest;
use crate::os::Stamp;
use crate::paths::{self, Name};
use crate::repo::tips::Tips;

/// The work as it was before one call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub id: u64,
    /// In seconds since 1970.
    pub time: i64,
    /// Shortened, and with credentials masked.
    pub command: String,
    pub trees: Vec<Digest>,
    /// What the call took.
    pub lost: Vec<Lost>,
    /// When that was noticed, in nanoseconds since 1970.
    pub recorded_ns: i64,
    /// Set when `undo` overwrote only what a losing call had left, which nobody misses.
    pub is_only_a_precaution: bool,
}

/// The work in one checkout, or all the files at or below one other path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub root: Name,
    pub kind: TreeKind,
    /// Shared with the earlier tree where nothing has changed.
    pub files: Rc<LiteMap<Name, Entry>>,
    /// The permissions of the folders on the way to the files, where they are not the usual ones.
    pub folder_modes: BTreeMap<Name, u32>,
    /// Where git keeps a checkout's refs and objects.
    pub common_dir: Option<Name>,
    pub head: Option<String>,
    pub tips: Tips,
    /// A git pack of the commits that no remote has.
    pub unpushed: Option<Blob>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TreeKind {
    Checkout,
    /// Some of git's own files, kept because the call is about to destroy them.
    GitData,
    #[default]
    Files,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub standing: Standing,
    /// `None` for a tracked file that has been deleted.
    pub file: Option<File>,
    /// Boxed, since few files have one and a tree can have thousands of entries.
    pub staged: Option<Box<Staged>>,
}

/// What git makes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It differs from the index.
    Edited,
    /// It is as the index has it.
    Staged,
    Conflicted,
    Untracked,
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// A symlink's contents are its target.
    pub contents: Result<Blob, Gap>,
    /// The permission bits, or `None` for a symlink.
    pub mode: Option<u32>,
    pub stamp: Stamp,
    /// Whether it was read so soon after a write that another might not alter the stamp.
    pub is_racy: bool,
}

/// Contents in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub digest: Digest,
    pub size: u64,
}

/// Why something is not covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    TooLarge,
    TooManyFiles,
    NoRoom,
    NoTime,
    Unreadable,
    NotWritten,
}

/// The index's version of a file, where that is not the last commit's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staged {
    /// Git's id for it.
    pub id: String,
    /// Kept only where it differs from the file.
    pub contents: Option<Result<Blob, Gap>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lost {
    /// The file, or for a branch or a stash its checkout.
    pub path: Name,
    pub fate: Fate,
    /// What the call left in its place.
    pub left: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Deleted,
    Reverted,
    Overwritten,
    /// Its staged version is gone.
    Unstaged,
    /// It held no work, and went together with some that did.
    DeletedWhileClean,
    /// One of git's own files is gone or empty.
    GitData,
    /// Nothing reaches the commit that this branch stood at any more.
    Branch(String),
    /// The stash with this commit is gone.
    Stash(String),
}

impl Snapshot {
    pub fn is_losing(&self) -> bool {
        !self.lost.is_empty() && !self.is_only_a_precaution
    }
}

impl Tree {
    /// Finds many paths in one pass, if they are asked for in order. Each entry comes with its index.
    pub fn finder<'a>(&'a self) -> impl FnMut(&Path) -> Option<(usize, &'a Entry)> {
        let mut next = 0;
        move |path| loop {
            let (name, entry) = self.files.get_indexed(next)?;
            match paths::order(name, path) {
                Ordering::Less => next += 1,
                Ordering::Equal => {
                    next += 1;
                    return Some((next - 1, entry));
                }
                Ordering::Greater => return None,
            }
        }
    }

    pub fn blobs(&self) -> impl Iterator<Item = Blob> {
        let files = self.files.values().flat_map(|entry| [entry.blob(), entry.staged_blob()]);
        files.chain([self.unpushed]).flatten()
    }

    pub fn gaps(&self) -> impl Iterator<Item = (&Path, Gap)> {
        self.files.iter().filter_map(|(path, entry)| {
            let staged = || entry.staged.as_ref()?.contents?.err();
            Some((&**path, entry.file.and_then(|file| file.contents.err()).or_else(staged)?))
        })
    }
}

impl Entry {
    pub fn blob(&self) -> Option<Blob> {
        self.file?.contents.ok()
    }

    pub fn staged_blob(&self) -> Option<Blob> {
        self.staged.as_ref()?.contents?.ok()
    }
}

impl Standing {
    pub fn is_tracked(self) -> bool {
        matches!(self, Self::Edited | Self::Staged | Self::Conflicted)
    }
}

impl File {
    pub fn digest(&self) -> Option<Digest> {
        self.contents.ok().map(|blob| blob.digest)
    }

    /// By contents where both are known, and otherwise by stamp.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self.digest(), other.digest()) {
            (Some(ours), Some(theirs)) => {
                ours == theirs && self.mode.is_some() == other.mode.is_some()
            }
            _ => self.stamp == other.stamp,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLarge => "larger than undo.max_file_mb",
            Self::TooManyFiles => "a folder of too many files",
            Self::NoRoom => "past half of undo.max_store_mb",
            Self::NoTime => "not reached in time",
            Self::Unreadable => "unreadable",
            Self::NotWritten => "the store could not be written",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Postcard names no fields, so any change to these types changes the format.
    #[test]
    fn a_tree_of_the_first_format_still_opens() {
        let stored = [
            &b"\x02/r\x00\x01\x04/r/a\x03\x01\x00\x20"[..],
            &[7; 32],
            b"\x05\x01\xa4\x03\x05\x09\x02\x04\x01\x01\x01i\x01\x01\x03",
            b"\x01\x02/r\xc0\x03\x01\x02/g\x01\x01h\x01\x01b\x01c\x01\x01s\x01m\x08\x00",
        ]
        .concat();
        let tree: Tree = postcard::from_bytes(&stored).unwrap();
        let entry = tree.files.get(Path::new("/r/a")).unwrap();
        let stamp = Stamp { size: 5, inode: 9, modified_ns: 1, changed_ns: 2 };
        let contents = Ok(Blob { digest: Digest::parse(&"07".repeat(32)).unwrap(), size: 5 });
        assert_eq!(entry.file, Some(File { contents, mode: Some(0o644), stamp, is_racy: true }));
        assert_eq!(
            entry.staged.as_deref(),
            Some(&Staged { id: "i".into(), contents: Some(Err(Gap::NoTime)) })
        );
        assert_eq!((tree.kind, entry.standing), (TreeKind::Checkout, Standing::Untracked));
        assert_eq!((tree.folder_modes[Path::new("/r")], tree.tips.log_bytes), (0o700, 8));
        assert_eq!(postcard::to_stdvec(&tree).unwrap(), stored);
    }
}
