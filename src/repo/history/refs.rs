//! Branches, tags, `HEAD` and the stash.

use std::fs;

use crate::os;
use crate::repo::{GitError, Repo};

/// What `HEAD` says in a repository that keeps its refs in a reftable.
const REFTABLE_PLACEHOLDER: &str = "refs/heads/.invalid";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Head {
    /// The short name of a branch, which may have no commit yet.
    Branch(String),
    Detached(String),
}

/// Something that git has begun and that waits to be continued or aborted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Merge,
    Rebase,
    CherryPick,
    Revert,
}

impl Repo {
    pub fn head(&self) -> Result<Head, GitError> {
        let file = fs::read(self.git_dir.join("HEAD"))
            .map_err(|error| GitError(format!("cannot read HEAD: {error}")))?;
        let line = os::bytes_to_text(file.trim_ascii());
        Ok(match line.strip_prefix("ref: ") {
            None => Head::Detached(line),
            Some(REFTABLE_PLACEHOLDER) => match self.ask(&["branch", "--show-current"], "")?.trim()
            {
                "" => Head::Detached(self.resolve("HEAD")?.unwrap_or_default()),
                branch => Head::Branch(branch.to_owned()),
            },
            Some(name) => Head::Branch(name.strip_prefix("refs/heads/").unwrap_or(name).to_owned()),
        })
    }

    /// The commit that a revision names, if there is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>, GitError> {
        let name = format!("{}^{{commit}}\n", revision.replace('\n', " "));
        match self.ask(&["cat-file", "--batch-check=%(objectname)"], &name) {
            // Where git finds none, it repeats the name and adds a word.
            Ok(line) => Ok(Some(line.trim_end().to_owned()).filter(|id| !id.contains(' '))),
            // Git dies on a missing upstream or a reflog that is too short.
            Err(_) if revision.contains("@{") => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The commits of the stash, newest first.
    pub fn stashes(&self) -> Result<Vec<String>, GitError> {
        if !self.refs()?.contains_key("refs/stash") {
            return Ok(Vec::new());
        }
        Ok(self.stash_log()?.into_iter().rev().map(|stash| stash.commit).collect())
    }

    /// The branch that `git checkout -` goes to.
    pub fn previous_branch(&self) -> Option<String> {
        let name = self.ask(&["rev-parse", "--symbolic-full-name", "@{-1}"], "").ok()?;
        name.trim().strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// The branch that a remote's `HEAD` names, as far as this clone knows.
    pub fn default_branch(&self, remote: &str) -> Result<Option<String>, GitError> {
        let prefix = format!("refs/remotes/{remote}/");
        let head = self.refs()?.get(&format!("{prefix}HEAD"));
        Ok(head.and_then(|head| head.target.as_ref()?.strip_prefix(&prefix)).map(str::to_owned))
    }

    pub fn operation(&self) -> Option<Operation> {
        const SIGNS: &[(&str, Operation)] = &[
            ("rebase-merge", Operation::Rebase),
            ("rebase-apply", Operation::Rebase),
            ("MERGE_HEAD", Operation::Merge),
            ("CHERRY_PICK_HEAD", Operation::CherryPick),
            ("REVERT_HEAD", Operation::Revert),
        ];
        let begun = SIGNS.iter().find(|(sign, _)| self.git_dir.join(sign).exists());
        begun.map(|&(_, operation)| operation)
    }
}
