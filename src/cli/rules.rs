//! `hookkit rules`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use console::style;
use serde::Serialize;

use super::output;
use crate::verdict::Level;
use crate::{checks, text};

/// List the rules and their levels in this repository
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    id: String,
    level: Level,
    default: Level,
    summary: String,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = super::context_at(folder)?;
    if let Some(error) = &cx.project.config_error {
        anyhow::bail!("{error}");
    }
    let row = |id: String, default, summary| Row {
        level: cx.config().level(&id, default),
        id,
        default,
        summary,
    };
    let built_in = checks::rules().map(|rule| row(rule.id.into(), rule.level, rule.summary.into()));
    let own = cx
        .config()
        .commands
        .iter()
        .map(|rule| row(rule.id(), rule.level, text::printable(&rule.reason, 200)));
    let rows: Vec<_> = built_in.chain(own).collect();
    if args.json {
        output::json(&rows)?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = rows.iter().map(|row| row.id.len()).max().unwrap_or_default();
    for row in rows {
        let changed = if row.level == row.default {
            String::new()
        } else {
            format!(" (default: {})", row.default)
        };
        output::wrapped(
            format!("{:width$}  {:4}  ", style(row.id).bold(), row.level),
            &(row.summary + &changed),
        );
    }
    Ok(ExitCode::SUCCESS)
}
