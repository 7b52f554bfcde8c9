//! The listings of files that earlier steps of the call have changed.

use std::path::PathBuf;

use super::{Played, Scene, unknown_if};
use crate::os;
use crate::programs::git::Pathspec;
use crate::programs::git::invocation::Git;
use crate::programs::options::Options;

/// What `git diff --name-only` or `git ls-files --others --exclude-standard` prints.
pub fn listing(git: &mut Git, name: &str, options: &Options) -> Option<String> {
    git.shell.world.rehearsal.as_ref()?;
    let needed = match name {
        "diff" if options.operands.is_empty() => &["--name-only"][..],
        "ls-files" => &["-o --others", "--exclude-standard"],
        _ => return None,
    };
    let is_modelled = needed.iter().all(|names| options.has(names))
        && options.flags.iter().all(|flag| flag.is("-z") || needed.iter().any(|it| flag.is(it)));
    let repo =
        git.repo().filter(|repo| is_modelled && git.is_plain() && repo.root == git.folder)?;
    let paths = git.paths(&options.operands);
    let mut rehearsal = git.shell.world.rehearsal.take()?;
    let files = Scene::open(git.shell, &mut rehearsal, repo.clone(), "")
        .and_then(|mut scene| if name == "diff" { scene.edited() } else { scene.others(&paths) });
    git.shell.world.rehearsal = Some(rehearsal);
    let end = if options.has("-z") { '\0' } else { '\n' };
    let line = |file: &PathBuf| {
        let name = os::to_text(file.strip_prefix(&repo.root).ok()?);
        let is_quoted = |c: char| !c.is_ascii() || c.is_control() || matches!(c, '"' | '\\');
        (end == '\0' || !name.contains(is_quoted)).then(|| format!("{name}{end}"))
    };
    files.ok()?.iter().map(line).collect()
}

impl Scene<'_, '_> {
    fn edited(&mut self) -> Played<Vec<PathBuf>> {
        let mut edited = Vec::new();
        for file in self.touched()? {
            let staged = self.staged(&file)?;
            if staged.is_some() && staged != self.on_disk(&file)? {
                edited.push(file);
            }
        }
        Ok(edited)
    }

    fn others(&mut self, paths: &Pathspec) -> Played<Vec<PathBuf>> {
        let mut found = self.untracked(paths, false, "")?;
        found.retain(|it| !it.is_ignored);
        unknown_if(found.iter().any(|it| it.is_repository || !paths.surely_matches(&it.path)))?;
        let mut files: Vec<_> =
            found.into_iter().filter(|it| !it.is_folder).map(|it| it.path).collect();
        files.sort();
        Ok(files)
    }
}
