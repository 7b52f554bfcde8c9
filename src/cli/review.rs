//! Shows a plan of file changes, and gets the user's consent to it.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use console::style;

use super::{output, prompt};
use crate::context::Context;
use crate::install::plan::{Change, Kind, Plan};
use crate::text;

const USAGE_ERROR: u8 = 2;

#[derive(Debug, clap::Args)]
pub struct Consent {
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Print the diff and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Consent {
    pub fn asks(&self) -> bool {
        !self.yes && !self.dry_run && output::is_interactive()
    }

    /// Shows the plan, and returns the status to exit with unless it is to be carried out.
    pub fn refusal(
        &self,
        cx: &Context,
        plan: &Plan,
        question: &str,
        default: bool,
    ) -> Result<Option<ExitCode>> {
        heading("Plan");
        show(cx, plan);
        output::line("");
        Ok(if self.dry_run {
            plan.changes
                .iter()
                .filter(|change| change.kind == Kind::Text)
                .for_each(|change| diff(cx, change));
            output::line("This was a dry run. Nothing was changed.");
            Some(ExitCode::SUCCESS)
        } else if self.yes {
            None
        } else if !self.asks() {
            output::error(&anyhow::anyhow!(
                "there is no terminal to ask at; pass --yes to go ahead"
            ));
            Some(USAGE_ERROR.into())
        } else if prompt::confirm(question, default)? {
            output::line("");
            None
        } else {
            Some(declined())
        })
    }
}

pub fn declined() -> ExitCode {
    output::line("Nothing was changed.");
    ExitCode::FAILURE
}

pub fn heading(title: &str) {
    output::line(style(title).bold());
}

pub fn show(cx: &Context, plan: &Plan) {
    let changes = plan.changes.iter().filter(|change| change.kind != Kind::Record);
    let changes = changes.map(|change| {
        let verb = match (&change.before, &change.after) {
            (None, _) => style("create").green(),
            (_, None) => style("delete").red(),
            _ => style("change").yellow(),
        };
        (verb, cx.show(&change.path), change.purpose.as_str())
    });
    let purges =
        plan.purges.iter().map(|(folder, what)| (style("delete").red(), cx.show(folder), *what));
    let rows: Vec<_> = changes.chain(purges).collect();
    let width = rows.iter().map(|(_, path, _)| path.chars().count()).max().unwrap_or_default();
    for (verb, path, purpose) in &rows {
        output::wrapped(format_args!("  {verb}  {path:width$}  "), purpose);
    }
    if !rows.is_empty() && !plan.notes.is_empty() {
        output::line("");
    }
    for note in &plan.notes {
        output::wrapped("  ", note);
    }
}

/// In the form that `git apply` takes.
fn diff(cx: &Context, change: &Change) {
    let side = |prefix, contents: &Option<Vec<u8>>| match contents {
        Some(bytes) => {
            // A byte-order mark in UTF-8 stays, so that the patch applies.
            let text = str::from_utf8(bytes).map_or_else(|_| text::decode(bytes), Into::into);
            (format!("{prefix}/{}", cx.show(&change.path)), text.into_owned())
        }
        None => ("/dev/null".to_owned(), String::new()),
    };
    let ((old_name, old), (new_name, new)) = (side("a", &change.before), side("b", &change.after));
    let mut options = diffy::DiffOptions::new();
    options.set_original_filename(old_name).set_modified_filename(new_name);
    let patch = options.create_patch(&old, &new).to_string();
    if !std::io::stdout().is_terminal() {
        return output::line(patch);
    }
    for line in patch.lines() {
        let shown = style(text::printable(&line.replace('\t', "    "), usize::MAX));
        output::line(match line.as_bytes() {
            [b'-', b'-', b'-', ..] | [b'+', b'+', b'+', ..] => shown.bold(),
            [b'+', ..] => shown.green(),
            [b'-', ..] => shown.red(),
            [b'@', ..] => shown.cyan(),
            _ => shown,
        });
    }
    output::line("");
}
