//! `hookkit scope`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

/// Keep a parallel worker in its own modules
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _folder: &Path) -> Result<ExitCode> {
    anyhow::bail!("not built yet")
}
