//! `hookkit detect`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

/// Show the formatters, lock files and test commands that the project has adopted
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _folder: &Path) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}
