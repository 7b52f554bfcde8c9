//! The one walk through folders, which stays cheap by leaving some unentered.

use std::path::{Path, PathBuf};

use super::{base_name, join};
use crate::eval::{Kind, Shell, Status, hole};
use crate::os;
use crate::stack::rebuildable;

/// After this many entries, no further folder is entered.
pub(super) const MOST_ENTRIES: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Entry {
    /// As a program would print it: the root as it was given, then the names below.
    pub spelled: String,
    pub path: PathBuf,
    pub kind: Kind,
    pub depth: usize,
}

impl Entry {
    pub fn name(&self) -> &str {
        base_name(&self.spelled)
    }
}

pub enum Visit<'a> {
    Entry(&'a Entry),
    /// A folder whose contents a hole must stand for: it holds only dependencies or caches, lies
    /// outside any project, or is past the walk's budget.
    Unentered(&'a Entry),
}

/// Visits `root` and what is below it, parents first. `visit` says whether to enter a folder.
pub fn walk(shell: &Shell, root: &str, follows_links: bool, mut visit: impl FnMut(Visit) -> bool) {
    let world = &shell.world;
    let path = if follows_links { shell.path(root) } else { shell.entry(root) };
    let is_listable = is_within_reach(shell, &path);
    let kind = match world.kind(&path) {
        Some(kind) => kind,
        None if is_listable && world.is_sure_of(&path) => return,
        None => Kind::Folder,
    };
    let is_listable = is_listable && world.exists(&path);
    let mut budget = if is_listable { MOST_ENTRIES } else { 0 };
    let mut stack = vec![Entry { spelled: root.to_owned(), path, kind, depth: 0 }];
    while let Some(entry) = stack.pop() {
        if !visit(Visit::Entry(&entry)) || entry.kind != Kind::Folder {
            continue;
        }
        let is_entered = budget > 0 && !rebuildable::is_never_work(entry.name());
        let inside = is_entered.then(|| world.list(&entry.path));
        let Some(inside) = inside.filter(|it| !it.iter().any(|(name, _)| name == "CACHEDIR.TAG"))
        else {
            visit(Visit::Unentered(&entry));
            continue;
        };
        budget = budget.saturating_sub(inside.len());
        for (name, mut kind) in inside.into_iter().rev() {
            let mut path = entry.path.join(os::to_path(&name));
            if follows_links && kind == Kind::Link {
                let target = world.resolve(&path);
                if let Some(real) = world.kind(&target).filter(|_| !entry.path.starts_with(&target))
                {
                    (path, kind) = (target, real);
                }
            }
            stack.push(Entry {
                spelled: join(&entry.spelled, &name),
                path,
                kind,
                depth: entry.depth + 1,
            });
        }
    }
}

fn is_within_reach(shell: &Shell, folder: &Path) -> bool {
    let cx = shell.cx;
    let is_in_repository =
        || cx.repos.containing(folder).is_some_and(|repo| !cx.home.starts_with(&repo.root));
    shell.host().is_none()
        && !hole::path_has_holes(folder)
        && !cx.home.starts_with(folder)
        && (folder.starts_with(&cx.project.root) || cx.is_temporary(folder) || is_in_repository())
}

/// Works something out only if a step that matters turns out to depend on it, as
/// [`Shell::listing`] does. Until then, the error is a hole to use for each name.
pub(super) fn lazily<T>(
    shell: &mut Shell,
    work_out: impl FnOnce(&mut Shell) -> T,
) -> Result<T, String> {
    let mut result = None;
    let (hole, _) = shell.capture(|shell| {
        shell.listing("", |shell| {
            result = Some(work_out(shell));
            String::new()
        });
        Status::Ok
    });
    result.ok_or_else(|| hole.trim_end().to_owned())
}

/// Whether git ignores the entry, for the programs that skip such files.
pub fn is_ignored(shell: &Shell, entry: &Entry) -> bool {
    let repo = entry.path.parent().and_then(|folder| shell.cx.repos.containing(folder));
    repo.is_some_and(|repo| {
        repo.status().is_ok_and(|it| it.ignored.binary_search(&entry.path).is_ok())
    })
}
