//! An offer and its outcome, for people and as JSON.

use std::path::PathBuf;

use anyhow::Result;
use console::style;
use serde_json::{Value, json};

use crate::cli::log::local_time;
use crate::cli::output;
use crate::context::Context;
use crate::restore::Outcome;
use crate::restore::preview::{Preview, Previewer};
use crate::state::snapshots::offer::{Item, Offer, Place, What};
use crate::state::snapshots::{Fate, Snapshot, Store};
use crate::text;

const ITEMS_SHOWN: usize = 20;
const DIFF_LINES_SHOWN: usize = 12;

/// How much of each diff to print.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Diff {
    None,
    Start,
    Whole,
}

pub fn heading(snapshot: &Snapshot) -> String {
    let time = jiff::Timestamp::from_second(snapshot.time).map(local_time).unwrap_or_default();
    let command = text::printable(&snapshot.command, 52);
    format!("{}  {}  {command}", style(format!("{:>4}", snapshot.id)).bold(), style(time).dim())
}

pub fn no_loss(store: &Store, as_json: bool) -> Result<()> {
    if as_json {
        return output::json(
            &json!({"snapshot": null, "items": [], "problems": [], "restored": false}),
        );
    }
    output::wrapped(
        "",
        if store.exists() {
            "No call is known to have lost work. `hookkit undo --list` shows the snapshots, and \
            `hookkit undo PATH` brings back an earlier version of a file."
        } else {
            "There are no snapshots of this folder. If a whole repository is gone, name it: \
            `hookkit undo PATH`."
        },
    );
    Ok(())
}

pub fn offer(cx: &Context, store: &Store, offer: &Offer, diff: Diff) {
    output::line(heading(&offer.snapshot) + "\n");
    if offer.is_empty() {
        return output::line("Nothing of this snapshot is missing.");
    }
    let count =
        |is_kind: fn(&What) -> bool| offer.items.iter().filter(|item| is_kind(&item.what)).count();
    let listed =
        offer.items.iter().filter(|item| !matches!(item.what, What::GitData(_) | What::Clean));
    let mut listed: Vec<_> = listed.collect();
    // These must not be among the ones that a long list leaves out.
    listed.sort_by_key(
        |item| !matches!(&item.what, What::File(file) if file.place == Place::ChangedSince),
    );
    let shown = if diff == Diff::Whole { listed.len() } else { listed.len().min(ITEMS_SHOWN) };
    let previewer = (diff != Diff::None).then(|| Previewer::new(store, offer));
    for item in &listed[..shown] {
        let (action, name) = (action(&item.what), name(cx, item));
        let is_newer = matches!(&item.what, What::File(file) if file.place == Place::ChangedSince);
        let caution = if is_newer { " (changed since: that version is saved first)" } else { "" };
        output::line(format!(
            "{} {name}{}",
            style(format!("{action:9}")).green(),
            style(caution).yellow()
        ));
        if let (Some(previewer), What::File(file)) = (&previewer, &item.what) {
            print_diff(previewer.of(&item.path, file), diff);
        }
    }
    for (number, noun, rest) in [
        (listed.len() - shown, "more item", ", which --dry-run shows"),
        (count(|what| matches!(what, What::Clean)), "committed file", " that went too"),
        (count(|what| matches!(what, What::GitData(_))), "file", " of git's own"),
    ] {
        if number > 0 {
            output::line(format!(
                "{} {}{rest}",
                style("restore  ").green(),
                text::count(number, noun)
            ));
        }
    }
    print_problems(cx, &offer.obstacles);
}

fn action(what: &What) -> &'static str {
    match what {
        What::File(file) if file.place == Place::Vacant => "restore",
        What::File(_) => "overwrite",
        What::GitData(_) | What::Clean => "restore",
        What::Staged { .. } => "stage",
        What::Branch { .. } => "branch",
        What::Stash(_) => "stash",
    }
}

fn name(cx: &Context, item: &Item) -> String {
    match &item.what {
        What::Branch { name, commit } => format!("{} at {commit:.8}", text::printable(name, 60)),
        What::Stash(stash) => text::printable(&stash.message, 68),
        _ => cx.show(&item.path),
    }
}

fn print_diff(preview: Preview, amount: Diff) {
    let (now, saved) = match preview {
        Preview::Text { now, saved } => (now, saved),
        Preview::Withheld(why) => {
            return output::line(style(format!("    not shown: {why}")).dim());
        }
    };
    let patch = diffy::create_patch(&now, &saved);
    let patch =
        diffy::PatchFormatter::new().missing_newline_message(false).fmt_patch(&patch).to_string();
    // The first two lines would name the file again.
    let lines: Vec<_> = patch.lines().skip(2).collect();
    let most = if amount == Diff::Whole { usize::MAX } else { DIFF_LINES_SHOWN };
    for line in lines.iter().take(most) {
        let shown = style(format!("    {}", text::printable(&line.replace('\t', "    "), 200)));
        output::line(match line.chars().next() {
            Some('+') => shown.green(),
            Some('-') => shown.red(),
            _ => shown.dim(),
        });
    }
    if let Some(more) = lines.len().checked_sub(most).filter(|&more| more > 0) {
        output::line(style(format!("    and {}", text::count(more, "more line"))).dim());
    }
}

fn print_problems(cx: &Context, problems: &[(PathBuf, String)]) {
    for (path, why) in problems {
        let lead = format!("{} ", style("cannot   ").red());
        output::wrapped(lead, &format!("{}: {}", cx.show(path), text::printable(why, 500)));
    }
}

pub fn outcome(cx: &Context, outcome: &Outcome) {
    print_problems(cx, &outcome.failures);
    output::line(if outcome.failures.is_empty() {
        "\nBrought back."
    } else {
        "\nThe rest is back."
    });
    for (name, other) in &outcome.renamed {
        let note = format!("{name} has moved on, so its old commits are on the branch {other}.");
        output::wrapped("", &text::printable(&note, 500));
    }
    if let Some(id) = outcome.saved_as {
        output::line(format!("`hookkit undo {id}` puts back what this overwrote."));
    }
}

pub fn snapshot_json(snapshot: &Snapshot) -> Value {
    let lost = snapshot.lost.iter().map(|lost| {
        let path = lost.path.to_string_lossy();
        match &lost.fate {
            Fate::Branch(name) => json!({"path": path, "fate": "branch", "name": name}),
            Fate::Stash(commit) => json!({"path": path, "fate": "stash", "name": commit}),
            fate => json!({"path": path, "fate": fate}),
        }
    });
    json!({
        "id": snapshot.id,
        "time": jiff::Timestamp::from_second(snapshot.time).ok().map(|time| time.to_string()),
        "command": snapshot.command,
        "lost": lost.collect::<Value>(),
    })
}

pub fn json(offer: &Offer, outcome: Option<&Outcome>) -> Result<()> {
    let items = offer.items.iter().map(|item| {
        let mut shown = json!({"action": action(&item.what), "path": item.path.to_string_lossy()});
        match &item.what {
            What::Branch { name, commit } => {
                let renamed =
                    outcome.and_then(|done| done.renamed.iter().find(|(old, _)| old == name));
                shown["name"] = json!(renamed.map_or(name, |(_, new)| new));
                shown["commit"] = json!(commit);
            }
            What::Stash(stash) => shown["commit"] = json!(stash.commit),
            _ => {}
        }
        shown
    });
    let problems = offer.obstacles.iter().chain(outcome.iter().flat_map(|done| &done.failures));
    output::json(&json!({
        "snapshot": snapshot_json(&offer.snapshot),
        "items": items.collect::<Value>(),
        "problems": problems.map(|(path, why)| json!({"path": path.to_string_lossy(), "why": why})).collect::<Value>(),
        "restored": outcome.is_some(),
        "saved_as": outcome.and_then(|done| done.saved_as),
    }))
}
