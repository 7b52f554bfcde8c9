//! `hookkit uninstall`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::review::{self, Consent};
use crate::install;
use crate::install::removal::{self, Reach};

/// Remove what `init` added
///
/// Every file gets its old bytes back. Where you have edited one since, your edits stay and only
/// hookkit's entries go.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    consent: Consent,
    /// Also delete this repository's snapshots and log, and the guard if nothing else uses it
    #[arg(long)]
    purge: bool,
    /// Undo `init --user`, and leave this repository alone
    #[arg(long)]
    user: bool,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = super::project_context(folder)?;
    let reach = Reach { user: args.user, purge: args.purge };
    let plan = removal::plan(&cx, reach)?;
    if plan.is_empty() {
        output::line("There is nothing of hookkit's to remove here.");
        review::show(&cx, &plan);
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(status) = args.consent.refusal(&cx, &plan, "Uninstall?", false)? {
        return Ok(status);
    }
    let _lock = install::lock(&cx);
    removal::plan(&cx, reach)?.apply()?;
    output::line("hookkit is uninstalled.");
    if !args.purge && !args.user && cx.project.state_dir.exists() {
        output::wrapped("", "Its snapshots and log are kept until `hookkit uninstall --purge`.");
    }
    Ok(ExitCode::SUCCESS)
}
