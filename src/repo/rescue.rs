//! Taking unpushed commits out of a repository, and putting lost things back.
//!
//! These are the only calls that write to a repository, and only `hookkit undo` makes them. None
//! moves or replaces a ref, and none overwrites a file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::git::stdout_of;
use super::tips::{Logged, Tips};
use super::{GitError, Repo};
use crate::{os, process};

impl Repo {
    /// A pack of all that the tips reach and no remote has, if git can make it in time.
    pub fn pack_unpushed(&self, tips: &Tips, time: Duration) -> Option<Vec<u8>> {
        let pushed = self.git(&["for-each-ref", "--format=^%(objectname)", "refs/remotes"], b"");
        let mut input: Vec<u8> = tips.commits().flat_map(|id| id.bytes().chain(*b"\n")).collect();
        input.extend(pushed.ok()?);
        let mut git = self.command(&["pack-objects", "--revs", "--stdout", "--quiet"]).ok()?;
        let output = process::run(&mut git, &input, time).ok()?;
        output.status.success().then_some(output.stdout)
    }

    pub fn add_pack(&self, pack: &[u8]) -> Result<(), GitError> {
        self.git(&["index-pack", "--stdin"], pack).map(drop)
    }

    /// Fails if the branch exists.
    pub fn create_branch(&self, name: &str, commit: &str) -> Result<(), GitError> {
        let mut git = self.command(&["update-ref", "-m", "hookkit undo"])?;
        git.arg(os::to_path(&format!("refs/heads/{name}"))).args([commit, ""]);
        stdout_of(&mut git, b"").map(drop)
    }

    pub fn add_stash(&self, stash: &Logged) -> Result<(), GitError> {
        let args = ["stash", "store", "-m", &stash.message, &stash.commit];
        self.git(&args.map(os::to_path), b"").map(drop)
    }

    /// Puts contents in the index under `path`, and leaves the file alone.
    pub fn stage(&self, path: &Path, contents: &[u8], is_program: bool) -> Result<(), GitError> {
        let id = self.git(&["hash-object", "-w", "--no-filters", "--stdin"], contents)?;
        let mode: &[u8] = if is_program { b"100755 " } else { b"100644 " };
        let entry = [mode, id.trim_ascii(), b"\t", self.name_of(path), b"\0"].concat();
        self.git(&["update-index", "-z", "--index-info"], &entry).map(drop)
    }

    /// Makes missing files again from the index. Without the repository's filters, a Git LFS file
    /// comes back as its pointer.
    pub fn check_out(&self, paths: &[PathBuf], with_filters: bool) -> Result<(), GitError> {
        let args = ["checkout-index", "--quiet", "-z", "--stdin"];
        let mut git =
            if with_filters { self.command_with_filters()? } else { self.command(&args[..0])? };
        let names: Vec<u8> =
            paths.iter().flat_map(|path| [self.name_of(path), b"\0"].concat()).collect();
        // A person is waiting for this, not a hook.
        let output = process::run(git.args(args), &names, Duration::from_hours(1))
            .map_err(|error| GitError(format!("cannot run git: {error}")))?;
        if output.status.success() { Ok(()) } else { Err(GitError::said(&output)) }
    }

    fn name_of<'a>(&self, path: &'a Path) -> &'a [u8] {
        path.strip_prefix(&self.root).unwrap_or(path).as_os_str().as_encoded_bytes()
    }
}
