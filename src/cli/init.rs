//! `hookkit init`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

/// Set up the hooks for this repository
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _folder: &Path) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}
