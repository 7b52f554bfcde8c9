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

/// The names of the variables that hold a token or a password.
pub fn secret_names() -> impl Iterator<Item = String> {
    let names = std::env::vars_os().map(|(name, _)| os::to_text(name));
    names.filter(|name| holds_secret(name))
}

/// A short value is a development default, such as `postgres`.
pub fn holds_secret(name: &str) -> bool {
    const ENDINGS: [&str; 6] =
        ["TOKEN", "SECRET", "PASSWORD", "API_KEY", "SECRET_KEY", "ACCESS_KEY"];
    ENDINGS.iter().any(|it| name.ends_with(it)) && var(name).is_some_and(|value| value.len() >= 16)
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
