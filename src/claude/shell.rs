//! The environment of the shell in which Claude Code runs the agent's commands.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::{env, os, text};

/// The session that started this command, unless a person did.
pub fn session_id() -> Option<String> {
    env::var("CLAUDE_CODE_SESSION_ID").filter(|id| !id.is_empty())
}

/// Puts `folder` on the agent's `PATH`. Only a SessionStart hook is given the means.
pub fn add_to_path(folder: &Path) -> Result<()> {
    let Some(file) = env::path("CLAUDE_ENV_FILE") else { return Ok(()) };
    let line = format!("export PATH={}:\"$PATH\"", text::quote(&os::to_text(folder)));
    if text::read(&file).is_ok_and(|script| script.lines().any(|old| old == line)) {
        return Ok(());
    }
    // Other hooks write to the file too, and may not have ended their line.
    let opened = os::open_to_append(&file);
    opened
        .and_then(|mut script| script.write_all(format!("\n{line}\n").as_bytes()))
        .with_context(|| format!("cannot write {}", file.display()))
}
