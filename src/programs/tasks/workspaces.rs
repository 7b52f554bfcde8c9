//! The members of a JavaScript workspace.

use std::path::{Path, PathBuf};

use super::in_folder;
use crate::eval::{Shell, Status, pattern};
use crate::os;
use crate::syntax::tasks::manifest::{Manifest, pnpm_workspaces};

/// Evaluates `body` in each member that the filters select, by name or by folder.
pub(super) fn in_members(
    shell: &mut Shell,
    filters: &[&str],
    body: impl Fn(&mut Shell) -> Status,
) -> Status {
    let Some((root, globs)) = nearest(shell) else { return shell.subshell(body) };
    let globs = globs.iter().map(|glob| format!("{}/package.json", glob.trim_end_matches('/')));
    let files: Vec<_> = globs.flat_map(|glob| shell.world.glob(&root, &glob, false)).collect();
    let mut status = None;
    for file in files {
        let name = read(shell, &root.join(os::to_path(&file))).and_then(|manifest| manifest.name);
        let folder = file.trim_end_matches("/package.json").trim_start_matches("./");
        if is_selected(filters, &name.unwrap_or_default(), folder) {
            let this = in_folder(shell, root.join(os::to_path(folder)), &body);
            status = Some(status.map_or(this, |status: Status| status.and(this)));
        }
    }
    status.unwrap_or_else(|| shell.opaque())
}

pub(super) fn in_root(shell: &mut Shell, body: impl FnOnce(&mut Shell) -> Status) -> Status {
    let root = nearest(shell).map_or_else(|| shell.cwd().to_path_buf(), |(root, _)| root);
    in_folder(shell, root, body)
}

/// The workspace's root, and the globs for its members.
fn nearest(shell: &mut Shell) -> Option<(PathBuf, Vec<String>)> {
    let here = shell.cwd().to_path_buf();
    here.ancestors().find_map(|folder| {
        let globs = match shell.known_text(&folder.join("pnpm-workspace.yaml")) {
            Some(text) => pnpm_workspaces(&text),
            None => read(shell, &folder.join("package.json"))?.workspaces,
        };
        (!globs.is_empty()).then(|| (folder.to_path_buf(), globs))
    })
}

fn read(shell: &mut Shell, file: &Path) -> Option<Manifest> {
    Manifest::read(&shell.known_text(file)?)
}

fn is_selected(filters: &[&str], name: &str, folder: &str) -> bool {
    let fits = |filter: &str| {
        let filter = filter.trim_start_matches("...").trim_end_matches("...");
        let filter =
            filter.trim_matches(['{', '}', '^']).trim_start_matches("./").trim_end_matches('/');
        let unscoped = name.rsplit('/').next().unwrap_or(name);
        [name, unscoped, folder].iter().any(|known| pattern::matches(filter, known))
            || Path::new(folder).starts_with(filter)
    };
    let (left_out, wanted): (Vec<&str>, Vec<&str>) =
        filters.iter().partition(|it| it.starts_with('!'));
    (wanted.is_empty() || wanted.into_iter().any(fits)) && !left_out.iter().any(|it| fits(&it[1..]))
}
