//! `hookkit completions`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, output};

/// Print shell completions
///
/// For example, add `source <(hookkit completions zsh)` to ~/.zshrc, after `compinit`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(args: &Args, _folder: &Path) -> Result<ExitCode> {
    // The generator panics when its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "hookkit", &mut script);
    output::bytes(&script);
    Ok(ExitCode::SUCCESS)
}
