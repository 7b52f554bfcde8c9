//! The paths that the config protects.

use std::path::Path;

use walkdir::WalkDir;

use super::change::Change;
use crate::context::Context;
use crate::stack::rebuildable;
use crate::verdict::{Finding, Level, Rule};
use crate::{os, paths};

pub(super) const PROTECTED: Rule = Rule {
    id: "files.protected",
    level: Level::Ask,
    summary: "Writing or deleting a path that `protect.paths` lists",
};

pub(super) fn judge(cx: &Context, change: &Change) -> Option<Finding> {
    let globs = &cx.config().protect.paths;
    if globs.is_empty() || (change.is_removal() && !change.exists()) {
        return None;
    }
    // On a case-insensitive disk, any spelling reaches the file.
    let globs: Vec<_> = globs.iter().map(|glob| glob.to_lowercase()).collect();
    let is_protected = |path: &Path| {
        let inside =
            cx.in_project(path).map(|inside| os::to_path(&os::to_text(inside).to_lowercase()));
        inside.is_some_and(|inside| globs.iter().any(|glob| paths::glob_covers(glob, &inside)))
    };
    let rest = if is_protected(&change.path) {
        "which this project protects.".to_owned()
    } else if change.is_removal() && cx.in_project(&change.path).is_some() {
        let walk = WalkDir::new(&change.path).follow_root_links(false).into_iter();
        let walk = walk.filter_entry(|it| !rebuildable::is_tool_folder(it.path()));
        let inside = walk.flatten().find(|entry| is_protected(entry.path()))?;
        format!("and with it {}, which this project protects.", cx.show(inside.path()))
    } else {
        return None;
    };
    Some(change.finding(cx, &PROTECTED, &format!("{rest} Tell the user what should change.")))
}
