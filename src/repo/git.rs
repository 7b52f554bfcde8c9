//! Starts git so that looking is harmless.

use std::ffi::OsStr;
use std::process::Command;

use super::{GitError, Repo};
use crate::{limits, process, text};

impl Repo {
    /// Git's stdout. Any exit status but 0 is an error.
    pub(super) fn git<S: AsRef<OsStr>>(
        &self,
        args: &[S],
        input: &[u8],
    ) -> Result<Vec<u8>, GitError> {
        let mut git = Command::new("git");
        git.current_dir(&self.root).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
        let output = process::run(git.args(args), input, limits::WORK)
            .map_err(|error| GitError(format!("cannot run git: {error}")))?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(GitError(text::printable(text::decode(&output.stderr).trim(), 200)))
        }
    }
}
