//! `hookkit check`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use console::style;

use super::output;
use crate::event::{Action, Dialect, Subagent};
use crate::verdict::Decision;
use crate::{hooks, text};

/// Say what the guard would answer to a command, without running it
///
/// Exits 1 if the command would be stopped.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The command, quoted as one argument, or - to read it from stdin
    command: String,
    /// Read it as PowerShell
    #[arg(long)]
    powershell: bool,
    /// Judge it as a subagent's call, which cannot ask the user
    #[arg(long)]
    subagent: bool,
    /// Print the decision and the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let mut cx = super::context_at(folder)?;
    cx.origin.subagent = args.subagent.then(Subagent::default);
    let command =
        if args.command == "-" { text::read("/dev/stdin".as_ref())? } else { args.command.clone() };
    let dialect = if args.powershell { Dialect::PowerShell } else { Dialect::Posix };
    let verdict = hooks::judge(&cx, &Action::Shell { dialect, command });
    if args.json {
        output::json(&verdict)?;
    } else {
        let decision = style(verdict.decision).bold();
        output::line(match verdict.decision {
            Decision::Pass => decision.green(),
            Decision::Ask => decision.yellow(),
            Decision::Deny => decision.red(),
        });
        verdict.findings.iter().for_each(|finding| output::wrapped("  ", &finding.to_string()));
    }
    Ok(if verdict.decision == Decision::Pass { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
