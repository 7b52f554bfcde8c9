//! Globs, and listings of folders.

use std::collections::HashSet;

use super::value::{Args, Items, Value};
use super::{Jump, Walker};
use crate::eval::{Kind, Status, hole, pattern};
use crate::programs::files::walk::{Visit, walk};
use crate::programs::files::{base_name, join};
use crate::stack::rebuildable;

impl Walker<'_, '_> {
    /// The paths below `folder` that fit `glob`. A hole stands for those in a folder that is too
    /// costly to enter.
    pub(super) fn glob(
        &mut self,
        folder: &str,
        glob: &str,
        with_dots: bool,
        wrap: fn(String) -> Value,
    ) -> Value {
        let folder = if folder == "." { "" } else { folder };
        let fixed = glob.find(['*', '?', '[', '{']).unwrap_or(glob.len());
        let (start, rest) = glob.split_at(glob[..fixed].rfind('/').map_or(0, |at| at + 1));
        let top = if start.starts_with('/') { start.to_owned() } else { join(folder, start) };
        let rest = hole::as_wildcards(rest);
        let (rest, only_folders) = (rest.trim_end_matches('/'), rest.ends_with('/'));
        let deepest = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        let with_dots = with_dots || rest.starts_with('.') || rest.contains("/.");
        let root = if top.is_empty() { "./" } else { &top };
        let (mut found, mut is_exact, mut visited) = (Vec::new(), true, 0);
        walk(self.shell, root, true, |visit| match visit {
            Visit::Entry(entry) => {
                visited += 1;
                let below = entry.spelled[root.len()..].trim_start_matches('/');
                let is_shown = entry.depth == 0 || with_dots || !entry.name().starts_with('.');
                let fits = entry.depth > 0 && fast_glob::glob_match(rest, below);
                if is_shown && fits && (!only_folders || entry.kind == Kind::Folder) {
                    found.push(join(&top, below));
                }
                is_shown && entry.depth < deepest
            }
            Visit::Unentered(entry) => {
                is_exact = false;
                let name = base_name(rest).replace(['*', '?'], &hole::unknown());
                let below = entry.spelled[root.len()..].trim_start_matches('/');
                let is_skipped = entry.depth > 0 && rebuildable::is_never_work(entry.name());
                found.extend((!is_skipped).then(|| join(&join(&top, below), &name)));
                false
            }
        });
        self.nodes += visited;
        found.iter().for_each(|path| self.found(path));
        Value::List(Items::new(found.into_iter().map(wrap).collect(), is_exact))
    }

    /// `glob.glob` and its like, for one pattern or several.
    pub(super) fn glob_call(&mut self, args: &Args) -> Value {
        let folder = args.option("root_dir cwd base").map(|folder| folder.to_text());
        let mut found = Vec::new();
        for glob in args.get(0, "pathname").flattened() {
            let with_dots = args.has("include_hidden dot");
            let paths =
                self.glob(folder.as_deref().unwrap_or(""), &glob.to_text(), with_dots, Value::Text);
            let base = folder.as_deref().filter(|_| !args.has("absolute")).unwrap_or_default();
            found.extend(self.relative(&paths, base));
        }
        Value::list(found)
    }

    /// The names in a folder.
    pub(super) fn names_in(&mut self, args: &Args) -> Value {
        let folder = args.get(0, "path").given().unwrap_or_default();
        let glob = if args.has("recursive") { "**/*" } else { "*" };
        if args.has("withFileTypes") {
            return self.glob(&folder, glob, true, Value::Path);
        }
        let paths = self.glob(&folder, glob, true, Value::Text);
        let is_exact = paths.is_true().is_some();
        Value::List(Items::new(self.relative(&paths, &folder), is_exact))
    }

    fn relative(&mut self, paths: &Value, folder: &str) -> Vec<Value> {
        let prefix = join(folder, "");
        let names = paths.flattened().into_iter().map(|path| {
            let path = path.to_text();
            let name = path.strip_prefix(&prefix).unwrap_or(&path);
            self.found(name);
            Value::text(name)
        });
        names.collect()
    }

    fn found(&mut self, path: &str) {
        self.listed.insert(base_name(path).to_owned());
    }

    /// Hands `round` each folder's path, folders and files, as `os.walk` does.
    pub(super) fn walk_folders(
        &mut self,
        top: &str,
        round: &mut dyn FnMut(&mut Self, Value) -> Result<(), Jump>,
    ) -> Result<(), Jump> {
        const MOST_FOLDERS: usize = 5_000;
        let mut stack = vec![top.to_owned()];
        for _ in 0..MOST_FOLDERS {
            let Some(folder) = stack.pop() else { return Ok(()) };
            let names = self.names_in(&Args::of([Value::text(&folder)])).flattened();
            let (folders, files): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| {
                self.shell.world.is_folder(&self.shell.entry(&join(&folder, &name.to_text())))
            });
            let inside: Vec<_> = folders.iter().map(Value::to_text).collect();
            let folders = Value::list(folders);
            round(self, Value::list([Value::text(&folder), folders.clone(), Value::list(files)]))?;
            // The round may prune the list. An unknown name may be any of them, but no other.
            let left: HashSet<_> = folders.flattened().iter().map(Value::to_text).collect();
            let is_unknown = left.iter().any(|name| hole::has_holes(name));
            let kept = inside.into_iter().filter(|name| is_unknown || left.contains(name));
            stack.extend(
                kept.filter(|name| !rebuildable::is_never_work(name))
                    .map(|name| join(&folder, &name)),
            );
        }
        self.opaque();
        Ok(())
    }

    pub(super) fn fits(&mut self, name: &str, glob: &Value) -> Value {
        match pattern::fits(&glob.to_text(), name) {
            Status::Unknown => Value::unknown(),
            status => Value::Bool(status == Status::Ok),
        }
    }
}
