//! Where the branches and stashes stand, and how they came to stand there.
//!
//! Every snapshot asks, so git's files are read directly. See gitrepository-layout(5).

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::git::records;
use super::refs::object_id;
use super::{GitError, Repo};
use crate::os;

const BRANCHES: &str = "refs/heads/";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tips {
    /// Commits by short name, with a detached `HEAD` under that name.
    pub branches: BTreeMap<String, String>,
    /// Oldest first.
    pub stashes: Vec<Logged>,
    /// The length of the log of `HEAD`, from which [`Repo::head_moves_since`] reads on.
    pub log_bytes: u64,
}

/// One entry of a reflog.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Logged {
    pub commit: String,
    pub message: String,
}

impl Tips {
    pub fn commits(&self) -> impl Iterator<Item = &str> {
        let stashes = self.stashes.iter().map(|stash| &stash.commit);
        self.branches.values().chain(stashes).map(String::as_str)
    }
}

impl Repo {
    pub fn tips(&self) -> Result<Tips, GitError> {
        let branches = self.refs_below(BRANCHES)?.into_iter();
        let branches = branches.filter(|(_, branch)| branch.target.is_none());
        let mut branches: BTreeMap<_, _> = branches
            .map(|(name, branch)| (name[BRANCHES.len()..].to_owned(), branch.object))
            .collect();
        let detached = fs::read(self.git_dir.join("HEAD")).ok().and_then(|head| object_id(&head));
        branches.extend(detached.map(|commit| ("HEAD".to_owned(), commit)));
        let log = fs::metadata(self.git_dir.join("logs/HEAD"));
        Ok(Tips { branches, stashes: self.stash_log()?, log_bytes: log.map_or(0, |log| log.len()) })
    }

    /// Oldest first.
    pub(super) fn stash_log(&self) -> Result<Vec<Logged>, GitError> {
        if !self.has_reftable() {
            return Ok(read_log(self.common_dir.join("logs/refs/stash"), 0));
        }
        let args = ["log", "-g", "--format=%H %gs", "--ignore-missing", "refs/stash", "--"];
        let lines = os::bytes_to_text(&self.git(&args, b"")?);
        let entries = lines.lines().rev().filter_map(|line| line.split_once(' '));
        Ok(entries
            .map(|(commit, message)| Logged { commit: commit.into(), message: message.into() })
            .collect())
    }

    /// Oldest first. Empty where git keeps no log that can be read as a file.
    pub fn head_moves_since(&self, earlier: &Tips) -> Vec<Logged> {
        read_log(self.git_dir.join("logs/HEAD"), earlier.log_bytes)
    }

    /// Whether a branch has only been added to, amended or rebased since it stood at `commit`.
    pub fn has_only_advanced(&self, branch: &str, commit: &str) -> bool {
        const ADVANCES: &[&str] =
            &["commit", "merge", "pull", "rebase", "cherry-pick", "revert", "am"];
        let log =
            read_log(self.common_dir.join("logs").join(BRANCHES).join(os::to_path(branch)), 0);
        let advances = |entry: &Logged| ADVANCES.iter().any(|verb| entry.message.starts_with(verb));
        let start = log.iter().rposition(|entry| entry.commit == commit);
        start.is_some_and(|start| start + 1 < log.len() && log[start + 1..].iter().all(advances))
    }

    /// Those of the commits that no ref or stash reaches, also if git no longer has them.
    pub fn unreachable<'a>(&self, commits: &[&'a str]) -> Result<Vec<&'a str>, GitError> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let sizes = self.object_sizes(commits)?;
        let stashes = self.stash_log()?;
        let kept = stashes.iter().map(|stash| format!("^{}\n", stash.commit));
        let input: String =
            commits.iter().map(|commit| format!("{commit}\n")).chain(kept).collect();
        let args = ["rev-list", "--ignore-missing", "--stdin", "--not", "--all"];
        let unreached = os::bytes_to_text(&self.git(&args, input.as_bytes())?);
        let lost = commits.iter().zip(sizes);
        let lost = lost.filter(|(commit, size)| size.is_none() || unreached.contains(**commit));
        Ok(lost.map(|(commit, _)| *commit).collect())
    }

    /// The files that the commits add or change. A revision that does not exist is passed over.
    pub fn files_written_in(&self, commits: &[String]) -> Result<BTreeSet<PathBuf>, GitError> {
        if commits.is_empty() {
            return Ok(BTreeSet::new());
        }
        let args = "log --no-walk --ignore-missing --root --first-parent -m --format= --name-only \
            --no-renames --diff-filter=d -z --stdin";
        let input = commits.join("\n") + "\n";
        let names = self.git(&args.split(' ').collect::<Vec<_>>(), input.as_bytes())?;
        Ok(records(&names).map(|name| self.root.join(os::path_from_bytes(name))).collect())
    }
}

/// Each line is `OLD NEW WHO WHEN<tab>MESSAGE`.
fn read_log(path: PathBuf, from_byte: u64) -> Vec<Logged> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|mut log| {
        log.seek(SeekFrom::Start(from_byte))?;
        log.read_to_end(&mut bytes)
    });
    let entry = |line: &str| {
        let commit = object_id(line.split(' ').nth(1)?.as_bytes())?;
        let message = line.split_once('\t').map_or("", |(_, message)| message);
        Some(Logged { commit, message: message.to_owned() })
    };
    os::bytes_to_text(&bytes).lines().filter_map(entry).collect()
}
