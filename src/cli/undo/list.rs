//! `hookkit undo --list`.

use std::path::Path;

use anyhow::{Context as _, Result};
use console::style;
use serde_json::{Value, json};

use super::show::{heading, snapshot_json};
use crate::checks::undo::describe;
use crate::cli::output;
use crate::context::Context;
use crate::state::snapshots::{Gap, Store, Tree, TreeKind};
use crate::text;

/// Of the snapshots before calls that lost nothing. JSON has them all.
const PLAIN_SHOWN: usize = 10;

pub fn print(cx: &Context, store: &Store, id: Option<u64>, as_json: bool) -> Result<()> {
    match id {
        Some(id) => files(cx, store, id, as_json),
        None => snapshots(cx, store, as_json),
    }
}

fn snapshots(cx: &Context, store: &Store, as_json: bool) -> Result<()> {
    let snapshots: Vec<_> = store.snapshots().collect();
    let latest = store.ledger().latest.into_values().filter_map(|tree| store.read_tree(tree).ok());
    let latest: Vec<_> = latest.collect();
    if as_json {
        let snapshots: Vec<_> = snapshots.iter().map(snapshot_json).collect();
        return output::json(&json!({"snapshots": snapshots, "not_covered": gaps_json(&latest)}));
    }
    if snapshots.is_empty() {
        output::line(
            "No snapshots yet. One is taken before each shell call that may change files.",
        );
    }
    let mut plain = 0;
    for snapshot in &snapshots {
        plain += usize::from(snapshot.lost.is_empty());
        if !snapshot.lost.is_empty() {
            output::line(heading(snapshot));
            output::wrapped("    ", &style(describe(cx, &snapshot.lost)).yellow().to_string());
        } else if plain <= PLAIN_SHOWN {
            output::line(heading(snapshot));
        }
    }
    if plain > PLAIN_SHOWN {
        output::line(format!("and {} more before calls that lost nothing", plain - PLAIN_SHOWN));
    }
    print_gaps(cx, &latest);
    Ok(())
}

fn files(cx: &Context, store: &Store, id: u64, as_json: bool) -> Result<()> {
    let snapshot = store.snapshot(id)?.with_context(|| format!("there is no snapshot {id}"))?;
    let trees = store.read_trees(&snapshot.trees)?;
    let entries =
        trees.iter().filter(|tree| tree.kind != TreeKind::GitData).flat_map(|tree| &*tree.files);
    let saved = entries.filter_map(|(path, entry)| Some((path, entry.blob()?.size)));
    if as_json {
        let file =
            |(path, size): (&Path, u64)| json!({"path": path.to_string_lossy(), "size": size});
        let mut listed = snapshot_json(&snapshot);
        listed["files"] = saved.map(|(path, size)| file((path, size))).collect();
        listed["not_covered"] = gaps_json(&trees);
        return output::json(&listed);
    }
    output::line(heading(&snapshot));
    saved.for_each(|(path, size)| {
        output::line(format!(
            "  {}  {}",
            cx.show(path),
            style(text::count(size as usize, "byte")).dim()
        ));
    });
    print_gaps(cx, &trees);
    Ok(())
}

fn gaps(trees: &[Tree]) -> impl Iterator<Item = (&Path, Gap)> {
    trees.iter().flat_map(Tree::gaps)
}

fn gaps_json(trees: &[Tree]) -> Value {
    gaps(trees).map(|(path, gap)| json!({"path": path.to_string_lossy(), "why": gap})).collect()
}

fn print_gaps(cx: &Context, trees: &[Tree]) {
    for (position, (path, gap)) in gaps(trees).enumerate() {
        if position == 0 {
            output::line(style("\nNot covered").bold());
        }
        output::line(format!("  {} ({gap})", cx.show(path)));
    }
}
