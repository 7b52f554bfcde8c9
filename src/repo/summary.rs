//! Where a work tree stands, as a person would ask on sitting down at it.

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
        let ask = |args: &[&str]| -> Result<_, GitError> {
            let answer = text::decode(&self.git(args, b"")?).trim_end().to_owned();
            Ok(Some(answer).filter(|answer| !answer.is_empty()))
        };
        // `--ignore-missing` makes an unborn branch, or no stash, an empty answer.
        let log = ["log", "-1", "--no-show-signature", "--format=%h %s", "--ignore-missing"];
        let stashes = ["rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--"];
        let operation = OPERATIONS.iter().find(|(sign, _)| self.git_dir.join(sign).exists());
        Ok(Summary {
            branch: ask(&["branch", "--show-current"])?,
            unfinished: operation.map(|&(_, name)| name),
            last_commit: ask(&[&log[..], &["HEAD", "--"]].concat())?,
            stashes: ask(&stashes)?.map_or(0, |list| list.lines().count()),
        })
    }
}
