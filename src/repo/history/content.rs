//! What commits hold, and whether other commits hold the same.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::os;
use crate::repo::{GitError, Repo};

/// Lists changed files by their blobs, whatever the config says about renames and abbreviation.
const RAW: [&str; 5] = ["--raw", "-z", "--no-abbrev", "--no-renames", "--root"];
const SUBMODULE_MODE: &str = "160000";
/// More paths than this do not go on a command line.
const MOST_PATHSPECS: usize = 500;
/// How many of a file's other versions are read, from each end of its history.
const VERSIONS_READ: usize = 4;
/// How far clocks may disagree about which of two commits came first.
const CLOCK_SKEW_SECONDS: u64 = 24 * 60 * 60;

/// A file that a change adds or edits. Deleting one creates nothing that could be lost.
#[derive(Clone, Debug)]
pub struct Delta {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: String,
}

/// The commits that one tip reaches and others do not.
#[derive(Clone, Debug, Default)]
pub struct Unreached {
    pub commits: usize,
    /// The newest commit that is shared.
    pub base: Option<String>,
    /// When the oldest of them was written.
    pub since: u64,
}

impl Repo {
    /// The contents of blobs, by id. Those that a partial clone lacks are left out.
    pub fn blobs<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a str>,
    ) -> Result<HashMap<String, Vec<u8>>, GitError> {
        let ids: Vec<_> = ids.into_iter().collect();
        let found = ids.iter().zip(self.read_blobs(&ids)?);
        Ok(found.filter_map(|(&id, blob)| Some((id.to_owned(), blob?))).collect())
    }

    /// What `to` adds or edits since `from`, or since nothing. Both are object ids.
    pub fn deltas(&self, from: Option<&str>, to: &str) -> Result<Vec<Delta>, GitError> {
        let empty_tree;
        let from = match from {
            Some(from) => from,
            None => {
                empty_tree = self.ask(&["hash-object", "-t", "tree", "--stdin"], "")?;
                empty_tree.trim()
            }
        };
        Ok(parse_raw(&self.root, &self.raw_diff(from, to)?))
    }

    /// Each file that differs between two commits, with its blob in `to` if that has it.
    pub fn differences(
        &self,
        from: &str,
        to: &str,
    ) -> Result<Vec<(PathBuf, Option<String>)>, GitError> {
        let raw = self.raw_diff(from, to)?;
        Ok(raw_records(&self.root, &raw).map(|record| (record.path, record.new)).collect())
    }

    fn raw_diff(&self, from: &str, to: &str) -> Result<Rc<str>, GitError> {
        self.ask(&[&["diff-tree", "-r"], &RAW[..], &[from, to, "--"]].concat(), "")
    }

    /// What `tips` reach and `kept` do not. All are object ids.
    pub fn unreached(&self, tips: &[String], kept: &[String]) -> Result<Unreached, GitError> {
        let mut unreached = Unreached { since: u64::MAX, ..Unreached::default() };
        if tips.iter().all(|tip| kept.contains(tip)) {
            return Ok(unreached);
        }
        let args = ["rev-list", "--boundary", "--topo-order", "--format=%m %H %at", "--stdin"];
        for line in self.ask(&args, &revisions(tips, kept))?.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["-", commit, _] if unreached.base.is_none() => {
                    unreached.base = Some(commit.to_owned())
                }
                // A merge brings in changes that may be of any age.
                ["-", ..] => unreached.since = 0,
                [_, _, written] => {
                    unreached.commits += 1;
                    unreached.since = unreached.since.min(written.parse().unwrap_or(0));
                }
                _ => {}
            }
        }
        Ok(unreached)
    }

    /// The deltas that no commit of `kept` has made as well, as a squash merge or a rebase does.
    pub fn not_replayed(
        &self,
        mut deltas: Vec<Delta>,
        unreached: &Unreached,
        kept: &[String],
    ) -> Result<Vec<Delta>, GitError> {
        if deltas.is_empty() || kept.is_empty() {
            return Ok(deltas);
        }
        let versions = self.later_versions(&deltas, unreached, kept)?;
        let of = |delta: &Delta| versions.get(&delta.path).map_or(&[][..], Vec::as_slice);
        deltas.retain(|delta| !of(delta).contains(&delta.new));

        let to_read = |delta: &Delta| {
            let (newest, rest) = of(delta).split_at(VERSIONS_READ.min(of(delta).len()));
            newest.iter().chain(rest.iter().rev().take(VERSIONS_READ)).map(String::as_str)
        };
        let doubtful = deltas.iter().filter(|delta| !of(delta).is_empty());
        let blobs = self.blobs(doubtful.flat_map(|delta| delta.blobs().chain(to_read(delta))))?;
        deltas.retain(|delta| {
            !to_read(delta).filter_map(|id| blobs.get(id)).any(|other| delta.is_in(other, &blobs))
        });
        Ok(deltas)
    }

    /// The blobs that `kept` has given these files since the histories parted, newest first.
    fn later_versions(
        &self,
        deltas: &[Delta],
        unreached: &Unreached,
        kept: &[String],
    ) -> Result<HashMap<PathBuf, Vec<String>>, GitError> {
        let since = format!("--max-age={}", unreached.since.saturating_sub(CLOCK_SKEW_SECONDS));
        let log = ["log", "--format=", "--no-show-signature", "--no-follow", "--full-history"];
        let scope = ["--diff-merges=first-parent", "--max-count=2000", &since, "--stdin", "--"];
        let mut args: Vec<_> =
            [&log[..], &RAW, &scope].concat().into_iter().map(str::to_owned).collect();
        if deltas.len() <= MOST_PATHSPECS {
            args.extend(
                deltas.iter().map(|delta| format!(":(literal){}", self.relative(&delta.path))),
            );
        }
        let mut versions: HashMap<_, Vec<_>> = HashMap::new();
        let changes = self.ask(&args, &revisions(kept, unreached.base.as_slice()))?;
        for change in parse_raw(&self.root, &changes) {
            versions.entry(change.path).or_default().push(change.new);
        }
        Ok(versions)
    }
}

impl Delta {
    pub fn blobs(&self) -> impl Iterator<Item = &str> {
        self.old.iter().chain([&self.new]).map(String::as_str)
    }

    /// Whether another version of the file has this change in it. `blobs` holds both sides.
    pub fn is_in(&self, other: &[u8], blobs: &HashMap<String, Vec<u8>>) -> bool {
        let old = self.old.as_ref().map_or(Some(&[][..]), |old| blobs.get(old).map(Vec::as_slice));
        old.zip(blobs.get(&self.new)).is_some_and(|(old, new)| has_change(other, old, new))
    }
}

/// Whether `other` has the lines that `new` adds, or where it only removes, lacks those.
fn has_change(other: &[u8], old: &[u8], new: &[u8]) -> bool {
    let mut counts: HashMap<&[u8], [usize; 3]> = HashMap::new();
    for (side, text) in [other, old, new].into_iter().enumerate() {
        for line in text.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
            counts.entry(line.strip_suffix(b"\r").unwrap_or(line)).or_default()[side] += 1;
        }
    }
    if counts.values().any(|[_, old, new]| new > old) {
        counts.values().all(|[other, old, new]| new <= old || other >= new)
    } else if counts.values().any(|[_, old, new]| new < old) {
        counts.values().all(|[other, old, new]| new == old || other < old)
    } else {
        other == new
    }
}

fn revisions(included: &[String], excluded: &[String]) -> String {
    let included = included.iter().map(|id| format!("{id}\n"));
    included.chain(excluded.iter().map(|id| format!("^{id}\n"))).collect()
}

struct RawRecord {
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
    is_submodule: bool,
}

fn raw_records<'a>(root: &'a Path, raw: &'a str) -> impl Iterator<Item = RawRecord> + 'a {
    let blob = |id: &str| Some(id.to_owned()).filter(|id| id.bytes().any(|digit| digit != b'0'));
    let mut fields = raw.split('\0');
    let pairs = std::iter::from_fn(move || fields.next().zip(fields.next()));
    pairs.filter_map(move |(header, name)| {
        let [_, mode, old, new, _] = header.split(' ').collect::<Vec<_>>()[..] else { return None };
        let (path, is_submodule) = (root.join(os::to_path(name)), mode == SUBMODULE_MODE);
        Some(RawRecord { path, old: blob(old), new: blob(new), is_submodule })
    })
}

fn parse_raw(root: &Path, raw: &str) -> Vec<Delta> {
    let edits = raw_records(root, raw).filter(|it| !it.is_submodule && it.old != it.new);
    edits.filter_map(|it| Some(Delta { path: it.path, old: it.old, new: it.new? })).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_found_among_other_changes() {
        assert!(has_change(b"top\r\na\r\nnew\r\n", b"a\n", b"a\nnew\n"));
        assert!(!has_change(b"top\na\n", b"a\n", b"a\nnew\n"));
        assert!(!has_change(b"a\n", b"a\n", b"a\na\n"));
    }

    #[test]
    fn removing_and_reordering_are_changes_too() {
        assert!(has_change(b"a\nc\n", b"a\nb\n", b"a\n"));
        assert!(!has_change(b"a\nb\nc\n", b"a\nb\n", b"a\n"));
        assert!(!has_change(b"a\nb\n", b"a\nb\n", b"b\na\n"));
    }
}
