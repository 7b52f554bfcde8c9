//! The command line: dispatch, a file per command, and all printing and prompting.

mod check;
mod completions;
mod detect;
mod doctor;
mod flow;
mod hook;
mod init;
mod log;
mod output;
mod prompt;
mod replay;
mod review;
mod rules;
mod scope;
mod undo;
mod uninstall;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use clap::Parser;

use crate::context::Context;
use crate::event::Origin;
use crate::{env, install, os, paths};

/// Claude Code hooks that stop real loss and stay silent otherwise
#[derive(Debug, Parser)]
#[command(name = "hookkit", version, max_term_width = 100)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Init(init::Args),
    Doctor(doctor::Args),
    Uninstall(uninstall::Args),
    Detect(detect::Args),
    Check(check::Args),
    Hook(hook::Args),
    Rules(rules::Args),
    Log(log::Args),
    Replay(replay::Args),
    Undo(undo::Args),
    Scope(scope::Args),
    Flow(flow::Args),
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    os::survive_closed_pipes();
    // Building the parser for every command would cost each tool call a tenth of its time.
    if std::env::args_os().skip(1).eq(["hook"]) {
        hook::serve();
    }
    dispatch(&Cli::parse()).unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::FAILURE
    })
}

fn dispatch(cli: &Cli) -> Result<ExitCode> {
    let folder = std::path::absolute(cli.folder.as_deref().unwrap_or(".".as_ref()))
        .context("cannot find the current folder")?;
    let folder = paths::physical(&folder);
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    match &cli.command {
        Command::Init(args) => init::run(args, &folder),
        Command::Doctor(args) => doctor::run(args, &folder),
        Command::Uninstall(args) => uninstall::run(args, &folder),
        Command::Detect(args) => detect::run(args, &folder),
        Command::Check(args) => check::run(args, &folder),
        Command::Hook(_) => hook::serve(),
        Command::Rules(args) => rules::run(args, &folder),
        Command::Log(args) => log::run(args, &folder),
        Command::Replay(args) => replay::run(args, &folder),
        Command::Undo(args) => undo::run(args, &folder),
        Command::Scope(args) => scope::run(args, &folder),
        Command::Flow(args) => flow::run(args, &folder),
        Command::Completions(args) => completions::run(args, &folder),
    }
}

fn context_at(folder: &Path) -> Result<Context> {
    Ok(Context::new(Origin::at(folder), env::home()?, install::WIRING))
}

/// For a command about the whole project, which shows paths from its root.
fn project_context(folder: &Path) -> Result<Context> {
    let mut cx = context_at(folder)?;
    cx.origin.cwd.clone_from(&cx.project.root);
    Ok(cx)
}
