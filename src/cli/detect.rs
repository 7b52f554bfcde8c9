//! `hookkit detect`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use console::style;

use super::output;
use crate::stack::{detect, lockfiles};
use crate::{os, text};

/// Show the formatters, lock files and test commands that the project has adopted
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = super::context_at(folder)?;
    let stack = detect::detect(&cx, &cx.project.root);
    for (file, why) in &stack.malformed {
        let why = why.lines().next().unwrap_or_default();
        output::note(text::printable(&format!("skipped {}: {why}", file.display()), 300));
    }
    if args.json {
        output::json(&stack)?;
        return Ok(ExitCode::SUCCESS);
    }
    let formatters = stack.formatters.iter().map(|formatter| {
        let missing = if formatter.installed { "" } else { "; its program is not installed" };
        (located(formatter.tool, &formatter.root), format!("{}{missing}", formatter.evidence))
    });
    section("Formatters", formatters.collect());
    let lockfiles = stack.lockfiles.iter().filter_map(|path| {
        let lockfile = lockfiles::named(&os::to_text(path.file_name()?))?;
        Some((os::to_text(path), format!("updated by `{}`", lockfile.update)))
    });
    section("Lock files", lockfiles.collect());
    let tests = stack.tests.iter().map(|it| (located(&it.command, &it.root), it.evidence.clone()));
    section("Tests", tests.collect());
    Ok(ExitCode::SUCCESS)
}

fn located(what: &str, root: &Path) -> String {
    if root == Path::new(".") { what.to_owned() } else { format!("{what} (in {})", root.display()) }
}

fn section(title: &str, rows: Vec<(String, String)>) {
    /// A longer entry has its evidence on the same line, out of column.
    const WIDEST_COLUMN: usize = 36;
    output::line(style(title).bold());
    if rows.is_empty() {
        output::line("  none found");
    }
    let widths = rows.iter().map(|(entry, _)| entry.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or_default();
    for (entry, evidence) in rows {
        let lead = format!("  {:width$}  ", text::printable(&entry, 200));
        output::wrapped(lead, &text::printable(&evidence, 200));
    }
}
