//! What git knows beyond the work tree: refs, commits, stashes, the index and the config.

mod content;
pub mod ignore;
mod listing;
mod refs;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use content::{Delta, Unreached};
pub use refs::{Head, Operation};

use super::{GitError, Repo};
use crate::{os, paths, text};

/// Git's arguments and its input.
type Question = (Vec<String>, String);

#[derive(Debug, Default)]
pub(super) struct Cache {
    answers: RefCell<BTreeMap<Question, Result<Rc<str>, GitError>>>,
    tracked: OnceCell<Result<Vec<PathBuf>, GitError>>,
}

impl Repo {
    /// Every file in the index, absolute and sorted.
    fn tracked(&self) -> Result<&[PathBuf], GitError> {
        let read = || {
            let mut files = self.absolute(&self.ask(&["ls-files", "-z"], "")?);
            files.sort_unstable();
            files.dedup();
            Ok(files)
        };
        self.history.tracked.get_or_init(read).as_deref().map_err(GitError::clone)
    }

    /// The files in the index at or below a path. However many are asked about, git runs once.
    pub fn tracked_in(&self, path: &Path) -> Result<&[PathBuf], GitError> {
        let files = self.tracked()?;
        let rest = &files[files.partition_point(|file| file.as_path() < path)..];
        Ok(&rest[..rest.partition_point(|file| file.starts_with(path))])
    }

    /// Every value that git's config gives a key, in order. The last one usually counts.
    pub fn settings(&self, key: &str) -> Result<Vec<String>, GitError> {
        let config = self.ask(&["config", "-z", "--list"], "")?;
        let entries =
            config.split('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        let named = entries.filter(|(name, _)| name.eq_ignore_ascii_case(key));
        Ok(named.map(|(_, value)| value.to_owned()).collect())
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>, GitError> {
        Ok(self.settings(key)?.pop())
    }

    /// Whether one of these hooks is installed. Their names are parted by spaces.
    pub fn has_hook(&self, names: &str) -> Result<bool, GitError> {
        // The last value is the one with which we switch the hooks off for our own questions.
        let configured = self.settings("core.hooksPath")?.into_iter().nth_back(1);
        let configured = configured.map(|folder| self.root.join(folder));
        let folder = configured.unwrap_or_else(|| self.common_dir.join("hooks"));
        Ok(names.split(' ').any(|hook| os::is_executable(&folder.join(hook))))
    }

    /// Where `.gitmodules` says that the submodules are.
    pub fn submodules(&self) -> Vec<PathBuf> {
        let list = text::read(&self.root.join(".gitmodules")).unwrap_or_default();
        let entries = list.lines().filter_map(|line| line.split_once('='));
        let paths = entries.filter(|(key, _)| key.trim().eq_ignore_ascii_case("path"));
        let roots =
            paths.map(|(_, path)| paths::lexical(&self.root.join(path.trim().trim_matches('"'))));
        roots.filter(|root| root.starts_with(&self.root) && *root != self.root).collect()
    }

    /// A path in the work tree as git names it.
    pub fn relative(&self, path: &Path) -> String {
        os::to_text(path.strip_prefix(&self.root).unwrap_or(path))
    }

    fn absolute(&self, names: &str) -> Vec<PathBuf> {
        names.split_terminator('\0').map(|name| self.root.join(os::to_path(name))).collect()
    }

    /// Git's answer as text, from memory if the question has been put before.
    fn ask<S: AsRef<str>>(&self, args: &[S], input: &str) -> Result<Rc<str>, GitError> {
        let args = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        let mut answers = self.history.answers.borrow_mut();
        let answer = answers.entry((args, input.to_owned())).or_insert_with_key(|(args, input)| {
            let args: Vec<_> = args.iter().map(|arg| os::to_path(arg)).collect();
            let output = self.git(&args, os::to_path(input).as_os_str().as_encoded_bytes())?;
            Ok(os::bytes_to_text(&output).into())
        });
        answer.clone()
    }
}
