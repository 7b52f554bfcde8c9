//! Whose work the uncommitted part of a file is.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::snapshots::Digest;
use crate::paths::Name;
use crate::repo::Repos;

/// Keeps the record quick to read. A forgotten file costs a prompt at worst.
const MOST_FILES: usize = 1000;

/// The files that one session has written.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Authorship {
    files: BTreeMap<Name, Run>,
    writes: u64,
}

/// An unbroken run of the session's writes to one file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Run {
    /// What the first write found, unless that is known to have been nobody's work.
    found: Option<Digest>,
    /// What the last write left, or `None` while the file is yet to be created.
    left: Option<Digest>,
    /// The count of writes at the last one.
    turn: u64,
}

impl Authorship {
    /// What the session left in the file, if it has set out to write it.
    pub fn left_in(&self, path: &Path) -> Option<Option<Digest>> {
        self.files.get(path).map(|run| run.left)
    }

    /// Notes a write that found uncommitted contents, or with `None` a missing or clean file.
    pub fn wrote(&mut self, path: &Path, found: Option<Digest>, left: Option<Digest>) {
        let unbroken = self.files.get(path).filter(|run| found.is_some() && run.left == found);
        let found = unbroken.map_or(found, |run| run.found);
        self.writes += 1;
        self.files.insert(path.into(), Run { found, left, turn: self.writes });
        if self.files.len() > MOST_FILES {
            self.files.retain(|_, run| self.writes - run.turn < MOST_FILES as u64 * 3 / 4);
        }
    }

    /// Notes that the file is about to be written by a tool, whose result is not known yet.
    pub fn begin(&mut self, path: &Path, found: Option<Digest>) {
        self.wrote(path, found, found);
    }

    /// Carries on the file's run, if there is one.
    pub fn carry_on(&mut self, path: &Path, left: Option<Digest>) {
        if let Some(run) = self.files.get_mut(path) {
            run.left = left;
        }
    }

    /// Whether the session is known, without asking git, to have put all of this in the file.
    pub fn has_created(&self, path: &Path, contents: Option<Digest>) -> bool {
        self.files.get(path).is_some_and(|run| run.found.is_none() && run.left == contents)
    }

    /// Whether all that is uncommitted in the file is the session's.
    pub fn is_sole(&self, path: &Path) -> bool {
        let Some(run) = self.files.get(path) else { return false };
        // Asking git only now keeps it out of every edit's way.
        let was_clean = |found| {
            let repo = Repos::default().containing(path);
            let committed = repo.and_then(|repo| repo.read_committed("HEAD", path));
            committed.is_some_and(|contents| Digest::of(&contents) == found)
        };
        run.left.is_some() && run.left == Digest::of_file(path) && run.found.is_none_or(was_clean)
    }
}
