//! Where a work tree stands, as a person would ask on sitting down at it.

use super::history::Head;
use super::{GitError, Repo};
use crate::text;

/// What git leaves in its folder while an operation waits, most telling first.
const OPERATIONS: &[(&str, &str)] = &[
    ("rebase-apply/applying", "`git am`"),
    ("rebase-apply", "rebase"),
    ("rebase-merge", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisect"),
];

/// Its texts are the repository's own, and not yet safe to show.
#[derive(Debug)]
pub struct Summary {
    /// `None` when `HEAD` is detached.
    pub branch: Option<String>,
    pub unfinished: Option<&'static str>,
    /// Its short id and subject.
    pub last_commit: Option<String>,
    pub stashes: usize,
}

impl Repo {
    pub fn summary(&self) -> Result<Summary, GitError> {
        // `--ignore-missing` makes an unborn branch an empty answer.
        let log = [
            "log",
            "-1",
            "--no-show-signature",
            "--format=%h %s",
            "--ignore-missing",
            "HEAD",
            "--",
        ];
        let last_commit = text::decode(&self.git(&log, b"")?).trim_end().to_owned();
        let operation = OPERATIONS.iter().find(|(sign, _)| self.git_dir.join(sign).exists());
        Ok(Summary {
            branch: if let Head::Branch(name) = self.head()? { Some(name) } else { None },
            unfinished: operation.map(|&(_, name)| name),
            last_commit: Some(last_commit).filter(|line| !line.is_empty()),
            stashes: self.stash_log()?.len(),
        })
    }
}
