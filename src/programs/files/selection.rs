//! The include and exclude patterns of `rsync`, `tar` and `zip`.

use std::path::Path;

use super::join;
use super::walk::MOST_ENTRIES;
use crate::eval::{Kind, Shell, pattern};
use crate::os;
use crate::stack::rebuildable;

/// The first rule that fits a path decides, and a path that none fits is included.
#[derive(Debug, Default)]
pub(super) struct Selection {
    rules: Vec<(bool, String)>,
}

impl Selection {
    pub fn add(&mut self, includes: bool, pattern: &str) {
        self.rules.push((includes, pattern.to_owned()));
    }

    /// Adds each line of a file, as far as it is known.
    pub fn add_from(&mut self, shell: &mut Shell, includes: bool, file: &str) {
        let text = shell.known_text(&shell.path(file)).unwrap_or_default();
        let lines =
            text.lines().filter(|line| !line.is_empty() && !line.starts_with(['#', ';', '!']));
        lines.for_each(|line| self.add(includes, line));
    }

    pub fn is_everything(&self) -> bool {
        self.rules.is_empty()
    }

    /// `name` is the path as the transfer or the archive has it.
    pub fn includes(&self, name: &str, kind: Kind) -> bool {
        let name = name.trim_start_matches("./");
        let fits = |pattern: &str| {
            let pattern =
                pattern.strip_suffix("/***").filter(|_| kind == Kind::Folder).unwrap_or(pattern);
            let is_for_folders = pattern.ends_with('/');
            let pattern = pattern.trim_end_matches('/');
            let fits = match pattern.strip_prefix('/').or(pattern.strip_prefix("./")) {
                Some(anchored) => pattern::matches(anchored, name),
                None => {
                    pattern::matches(pattern, name)
                        || pattern::matches(&format!("*/{pattern}"), name)
                }
            };
            fits && (kind == Kind::Folder || !is_for_folders)
        };
        name.is_empty()
            || name == "."
            || self.rules.iter().find(|(_, pattern)| fits(pattern)).is_none_or(|rule| rule.0)
    }

    /// The largest parts of `top` that are included whole, as paths below it. `top` itself is "".
    pub fn parts(&self, shell: &Shell, top: &Path, name: &str) -> Vec<String> {
        let mut parts = Vec::new();
        let kind = shell.world.kind(top).unwrap_or(Kind::File);
        let mut budget = if self.is_everything() { 0 } else { MOST_ENTRIES };
        self.gather(shell, (top, name), (String::new(), kind), &mut budget, &mut parts);
        parts
    }

    /// Whether all of the entry is included.
    fn gather(
        &self,
        shell: &Shell,
        (top, name): (&Path, &str),
        (below, kind): (String, Kind),
        budget: &mut usize,
        parts: &mut Vec<String>,
    ) -> bool {
        if !self.includes(join(name, &below).trim_end_matches('/'), kind) {
            return false;
        }
        let (first, mut is_whole) = (parts.len(), true);
        if kind == Kind::Folder
            && *budget > 0
            && !rebuildable::is_never_work(super::base_name(&below))
        {
            let inside = shell.world.list(&top.join(os::to_path(&below)));
            *budget = budget.saturating_sub(inside.len());
            for (child, kind) in inside {
                is_whole &=
                    self.gather(shell, (top, name), (join(&below, &child), kind), budget, parts);
            }
        }
        if is_whole {
            parts.truncate(first);
            parts.push(below);
        }
        is_whole
    }
}

/// `top` itself for an empty `part`, without the slash that `Path::join` would leave.
pub(super) fn part_of(top: &Path, part: &str) -> std::path::PathBuf {
    if part.is_empty() { top.to_path_buf() } else { top.join(os::to_path(part)) }
}
