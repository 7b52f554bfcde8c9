//! The one place that reads the process environment.

#![expect(clippy::disallowed_methods, reason = "this module is the door")]

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::os;

pub fn var(name: &str) -> Option<String> {
    std::env::var_os(name).map(os::to_text)
}

/// A variable as the agent's shell would inherit it, which is without the one set for hooks alone.
pub fn inherited(name: &str) -> Option<String> {
    if name == "CLAUDE_PROJECT_DIR" { None } else { var(name) }
}

/// A variable that holds a path, unless it is empty.
pub fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The home folder as the shell expands `~`, with symlinks resolved.
///
/// Not [`std::env::home_dir`]: its look at the user database makes a static program load libraries.
pub fn home() -> Result<PathBuf> {
    let home = path("HOME").context("cannot find the home folder: set HOME")?;
    Ok(crate::paths::physical(&home))
}

/// The first executable called `name` in an absolute folder of `PATH`.
///
/// A relative entry would pick up a program from whatever repository we stand in.
pub fn find_program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(name))
        .find(|candidate| os::is_executable(candidate))
}
