//! Starts git so that looking is harmless: no program that a repository names, no lock, no
//! network, and no say for the variables that hookkit happens to inherit.

use std::ffi::OsStr;
use std::process::{Command, Output};
use std::{fs, io};

use memchr::memmem;

use super::{GitError, Repo};
use crate::{env, limits, os, process, text};

const SETTINGS: &[&str] = &[
    // Empty, because git before 2.36 would run a program called `false`.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    // Either would hide an edit that keeps a file's size and modification time.
    "core.trustctime=true",
    "core.checkStat=default",
];

const VARIABLES: &[(&str, &str)] = &[
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // Stops the lazy fetch of a git too old for the variable above.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("LC_ALL", "C"),
];

/// Inherited from a git hook, `rebase --exec` or a shell profile, these would point git at other
/// data, change what a pathspec means, or name a program.
const MISLEADING_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_TEST_FSMONITOR",
    "GIT_WORK_TREE",
];

/// Commands that run external diff and textconv programs unless told otherwise.
const DIFFING_COMMANDS: &[&str] = &["diff", "log", "show"];

impl Repo {
    /// Git's stdout. Any exit status but 0 is an error.
    pub(super) fn git<S: AsRef<OsStr>>(
        &self,
        args: &[S],
        input: &[u8],
    ) -> Result<Vec<u8>, GitError> {
        stdout_of(&mut self.command(args)?, input)
    }

    /// A harmless git command, for a caller that needs the exit status or has other work.
    ///
    /// Merge drivers stay on, so `merge-tree` is not harmless.
    pub(super) fn command<S: AsRef<OsStr>>(&self, args: &[S]) -> Result<Command, GitError> {
        let mut git = self.command_with_filters()?;
        let filters = self.filters.get_or_init(|| self.filter_names());
        for filter in filters.as_ref().map_err(GitError::clone)? {
            // An empty `required` is false. Were it left true, git would give up.
            for key in ["clean", "smudge", "process", "required"] {
                if filter.contains('=') {
                    // `-c` would split the name at its first `=`.
                    let setting = format!("--config-env=filter.{filter}.{key}=HOOKKIT_EMPTY");
                    git.env("HOOKKIT_EMPTY", "").arg(os::to_path(&setting));
                } else {
                    git.arg("-c").arg(os::to_path(&format!("filter.{filter}.{key}=")));
                }
            }
        }
        if let Some((name, rest)) = args.split_first() {
            git.arg(name);
            if DIFFING_COMMANDS.iter().any(|diffing| name.as_ref() == *diffing) {
                git.args(["--no-ext-diff", "--no-textconv"]);
            }
            git.args(rest);
        }
        Ok(git)
    }

    /// Git before its arguments, with clean and smudge filters still on.
    pub(super) fn command_with_filters(&self) -> Result<Command, GitError> {
        let program = env::find_program("git");
        let mut git = Command::new(program.ok_or_else(|| GitError("git is not on PATH".into()))?);
        for name in MISLEADING_VARIABLES {
            git.env_remove(name);
        }
        git.envs(VARIABLES.iter().copied()).current_dir(&self.root);
        if self.is_named {
            git.arg("--git-dir").arg(&self.git_dir);
        } else {
            // Only when git finds the repository itself does it refuse another user's. The
            // ceiling keeps it from answering for an outer repository when this one is damaged.
            git.env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap_or(&self.root));
        }
        git.arg("--work-tree").arg(&self.root);
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        Ok(git)
    }

    /// Git has no switch for all filters, so each is blanked by name.
    fn filter_names(&self) -> Result<Vec<String>, GitError> {
        let mut names = vec!["lfs".to_owned()];
        if !self.may_have_other_filters() {
            return Ok(names);
        }
        let mut git = self.command_with_filters()?;
        let keys = stdout_of(git.args(["config", "--list", "--name-only", "-z"]), b"")?;
        names.extend(records(&keys).filter_map(|key| {
            let key = os::bytes_to_text(key.strip_prefix(b"filter.")?);
            Some(key.rsplit_once('.')?.0.to_owned())
        }));
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// Reading the config files saves a process wherever they name no filter but Git LFS.
    fn may_have_other_filters(&self) -> bool {
        let home = env::path("HOME").unwrap_or_default();
        let xdg = env::path("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        let files = [
            self.common_dir.join("config"),
            self.git_dir.join("config.worktree"),
            env::path("GIT_CONFIG_GLOBAL").unwrap_or_else(|| home.join(".gitconfig")),
            xdg.join("git/config"),
            env::path("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()),
        ];
        env::var("GIT_CONFIG_COUNT").is_some()
            || files.iter().filter_map(|file| fs::read(file).ok()).any(|config| {
                let lowercase = config.to_ascii_lowercase();
                memmem::find(&lowercase, b"[include").is_some()
                    || memmem::find_iter(&lowercase, b"[filter")
                        .any(|start| !config[start..].starts_with(br#"[filter "lfs"]"#))
            })
    }
}

impl GitError {
    pub(super) fn not_run(error: io::Error) -> Self {
        Self(format!("cannot run git: {error}"))
    }

    pub(super) fn said(output: &Output) -> Self {
        Self(text::printable(text::decode(&output.stderr).trim(), 200))
    }
}

pub(super) fn output_of(git: &mut Command, input: &[u8]) -> Result<Output, GitError> {
    process::run(git, input, limits::WORK).map_err(GitError::not_run)
}

pub(super) fn stdout_of(git: &mut Command, input: &[u8]) -> Result<Vec<u8>, GitError> {
    stdout_on_success(output_of(git, input)?)
}

pub(super) fn stdout_on_success(output: Output) -> Result<Vec<u8>, GitError> {
    if output.status.success() { Ok(output.stdout) } else { Err(GitError::said(&output)) }
}

/// The records of a command that was given `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}
