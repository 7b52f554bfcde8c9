//! `hookkit undo`.

mod list;
mod show;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::{output, prompt};
use crate::restore::restore;
use crate::state::snapshots::offer::{Offer, find_store};
use crate::{changes, paths};

/// Bring back lost work
///
/// With no arguments, offers what the latest losing call took. Whatever it overwrites is saved
/// first, so it can itself be undone, and it never deletes anything or moves a branch.
#[derive(Debug, clap::Args)]
#[command(override_usage = "hookkit undo [OPTIONS] [ID] [PATH]...")]
pub struct Args {
    /// A snapshot's number from --list, then the files or folders to bring back. Write a file
    /// whose name is a number as ./7
    #[arg(value_name = "ID|PATH")]
    operands: Vec<PathBuf>,
    /// List the snapshots, or with an ID the files in one
    #[arg(long, conflicts_with_all = ["dry_run", "yes"])]
    list: bool,
    /// Show the whole diff and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let id = args.operands.first().and_then(|first| first.to_str()?.parse::<u64>().ok());
    let paths = args.operands.iter().skip(id.is_some().into());
    let paths: Vec<_> = paths.map(|path| without_following(&folder.join(path))).collect();
    let cx = super::context_at(folder)?;
    let store = find_store(&cx, &cx.origin.cwd, &paths);
    // A store that cannot be written can still be read.
    let _ = changes::settle_last_call(&cx, &store);
    if args.list {
        list::print(&cx, &store, id, args.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Some(offer) = Offer::find(&cx, &store, id, &paths)? else {
        if let Some(path) = paths.first() {
            bail!("no snapshot holds another version of {}", cx.show(path));
        }
        show::no_loss(&store, args.json)?;
        return Ok(ExitCode::SUCCESS);
    };
    let is_wanted = !args.dry_run && !offer.items.is_empty();
    if !args.json {
        let diff = if args.dry_run {
            show::Diff::Whole
        } else if args.yes {
            show::Diff::None
        } else {
            show::Diff::Start
        };
        show::offer(&cx, &store, &offer, diff);
    }
    if is_wanted && !args.yes {
        if args.json {
            show::json(&offer, None)?;
        }
        ensure!(
            !args.json && output::is_interactive(),
            "nothing was changed: add --yes to bring this back"
        );
        if !prompt::confirm("Bring this back?", true)? {
            return Ok(ExitCode::FAILURE);
        }
    }
    let outcome = is_wanted.then(|| restore(&cx, &store, &offer)).transpose()?;
    match &outcome {
        _ if args.json => show::json(&offer, outcome.as_ref())?,
        Some(outcome) => show::outcome(&cx, outcome),
        None => {}
    }
    let is_complete =
        offer.obstacles.is_empty() && outcome.is_none_or(|done| done.failures.is_empty());
    Ok(if is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A symlink at the end of the path is itself the file.
fn without_following(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => paths::physical(folder).join(name),
        _ => paths::physical(path),
    }
}
