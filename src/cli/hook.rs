//! `hookkit hook`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

/// Answer one hook event (Claude Code calls this)
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _folder: &Path) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}

pub fn serve() -> ExitCode {
    ExitCode::SUCCESS
}
