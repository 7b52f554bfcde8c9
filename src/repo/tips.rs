//! Where the branches and stashes stand, and how they came to stand there.
//!
//! Every snapshot asks, so git's files are read directly. See gitrepository-layout(5).

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::git::records;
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
        if self.common_dir.join("reftable").exists() {
            return self.tips_in_reftable();
        }
        let mut branches = self.packed_branches();
        let folder = self.common_dir.join(BRANCHES);
        let loose = WalkDir::new(&folder).into_iter().flatten();
        branches.extend(loose.filter(|file| file.file_type().is_file()).filter_map(|file| {
            let name = os::to_text(file.path().strip_prefix(&folder).ok()?);
            let commit = object_id(&fs::read(file.path()).ok()?)?;
            (!name.ends_with(".lock")).then_some((name, commit))
        }));
        let detached = fs::read(self.git_dir.join("HEAD")).ok().and_then(|head| object_id(&head));
        branches.extend(detached.map(|commit| ("HEAD".to_owned(), commit)));
        let stashes = read_log(self.common_dir.join("logs/refs/stash"), 0);
        let log = fs::metadata(self.git_dir.join("logs/HEAD"));
        Ok(Tips { branches, stashes, log_bytes: log.map_or(0, |log| log.len()) })
    }

    fn packed_branches(&self) -> BTreeMap<String, String> {
        let Ok(file) = File::open(self.common_dir.join("packed-refs")) else {
            return BTreeMap::new();
        };
        let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
        let refs = lines.filter_map(|line| {
            let (commit, name) = line.split_at(memchr::memchr(b' ', &line)?);
            Some((os::bytes_to_text(&name[1..]), object_id(commit)?))
        });
        // The file is sorted, and the many tags and remote branches come later.
        refs.skip_while(|(name, _)| name.as_str() < BRANCHES)
            .map_while(|(name, commit)| Some((name.strip_prefix(BRANCHES)?.to_owned(), commit)))
            .collect()
    }

    fn tips_in_reftable(&self) -> Result<Tips, GitError> {
        let pairs = |args: &[&str]| -> Result<Vec<(String, String)>, GitError> {
            let lines = os::bytes_to_text(&self.git(args, b"")?);
            let pairs = lines.lines().filter_map(|line| line.split_once(' '));
            Ok(pairs.map(|(first, rest)| (first.to_owned(), rest.to_owned())).collect())
        };
        let branches = ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", BRANCHES];
        let stashes = ["log", "-g", "--format=%H %gs", "--ignore-missing", "refs/stash", "--"];
        let stashes = pairs(&stashes)?.into_iter().rev();
        Ok(Tips {
            branches: pairs(&branches)?.into_iter().collect(),
            stashes: stashes.map(|(commit, message)| Logged { commit, message }).collect(),
            log_bytes: 0,
        })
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
        let stashes = self.tips()?.stashes;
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

fn object_id(line: &[u8]) -> Option<String> {
    let id = line.trim_ascii();
    (id.len() >= 40 && id.iter().all(u8::is_ascii_hexdigit)).then(|| os::bytes_to_text(id))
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
