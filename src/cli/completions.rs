//! `hookkit completions`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

/// Print shell completions
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _folder: &Path) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}
