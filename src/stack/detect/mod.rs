//! What a project has adopted.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::context::Context;

/// Paths are relative to the project's root, which is itself `.`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stack {
    pub formatters: Vec<Formatter>,
    pub lockfiles: Vec<PathBuf>,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Formatter {
    pub tool: &'static str,
    pub root: PathBuf,
    pub evidence: String,
    /// Whether its program is there.
    pub installed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Test {
    pub command: String,
    pub root: PathBuf,
    pub evidence: String,
}

/// The stack of the work tree at `root`. It runs none of the project's programs.
pub fn detect(_cx: &Context, _root: &Path) -> Stack {
    Stack::default()
}

/// The config's test commands, or without any the detected ones.
pub fn tests(cx: &Context) -> Vec<crate::config::TestEntry> {
    cx.config().tests.clone()
}
