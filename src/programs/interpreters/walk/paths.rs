//! Paths: as text, as `pathlib` objects, and as directory entries.

use std::path::Path;

use super::value::{Args, Value};
use super::{Outcome, Walker};
use crate::effect::WriteMode;
use crate::eval::{Kind, hole};
use crate::programs::files::{self, base_name};
use crate::{os, paths};

/// Joins as Python does: an absolute part starts anew.
pub(super) fn join(parts: &[Value]) -> String {
    parts.iter().map(Value::to_text).fold(String::new(), |path, part| {
        if part.starts_with('/') || path == "." { part } else { files::join(&path, &part) }
    })
}

pub(super) fn parent(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/".to_owned(),
        Some((parent, _)) => parent.to_owned(),
        None if hole::has_holes(path) => hole::unknown(),
        None => ".".to_owned(),
    }
}

/// A path without its extension, and the extension with its dot.
pub(super) fn split_extension(path: &str) -> (String, String) {
    let name = base_name(path);
    match name.rfind('.').filter(|&at| at > 0 && path.ends_with(name)) {
        Some(at) => (path[..path.len() - name.len() + at].to_owned(), name[at..].to_owned()),
        None if name.ends_with(hole::is_hole) => (path.to_owned(), hole::unknown()),
        None => (path.to_owned(), String::new()),
    }
}

impl Walker<'_, '_> {
    pub(super) fn path_property(&mut self, path: &str, name: &str) -> Option<Value> {
        Some(match name {
            "name" | "basename" => Value::text(base_name(path)),
            "path" | "pathname" | "to_s" | "as_posix" => Value::text(path),
            "parent" | "dirname" | "parentPath" => Value::Path(parent(path)),
            "stem" => Value::Text(split_extension(base_name(path)).0),
            "suffix" | "extname" => Value::Text(split_extension(path).1),
            "parts" => {
                Value::list(Path::new(path).iter().map(|part| Value::Text(os::to_text(part))))
            }
            "parents" => {
                let parents = Path::new(path).ancestors().skip(1).map(os::to_text);
                Value::list(
                    parents.map(|up| Value::Path(if up.is_empty() { ".".into() } else { up })),
                )
            }
            "st_size" | "size" => {
                let on_disk = self.shell.world.on_disk(&self.shell.path(path));
                Value::count(on_disk.and_then(|file| file.metadata().ok()?.len().try_into().ok()))
            }
            _ => return None,
        })
    }

    pub(super) fn path_method(&mut self, path: &str, name: &str, args: &Args) -> Outcome {
        let (whole, first) = (Value::Path(path.to_owned()), args.at(0).to_text());
        let sibling =
            |name: &str| Value::Path(join(&[Value::Text(parent(path)), Value::text(name)]));
        Ok(match name {
            "exists" | "exist?" => self.is_kind(path, None),
            "is_file" | "isFile" | "file?" => self.is_kind(path, Some(Kind::File)),
            "is_dir" | "isDirectory" | "directory?" => self.is_kind(path, Some(Kind::Folder)),
            "is_symlink" | "isSymbolicLink" => self.is_kind(path, Some(Kind::Link)),
            "stat" | "lstat" => whole,
            "resolve" | "absolute" | "realpath" => Value::Path(self.absolute(path)),
            "expanduser" => Value::Path(self.with_home(path)),
            "joinpath" | "join" => Value::Path(join(&args.after(whole).plain)),
            "with_name" => sibling(&first),
            "with_suffix" => Value::Path(split_extension(path).0 + &first),
            "relative_to" => {
                let (path, base) = (self.absolute(path), self.absolute(&first));
                Path::new(&path)
                    .strip_prefix(base)
                    .map_or_else(|_| Value::unknown(), |rest| Value::Path(os::to_text(rest)))
            }
            "match" => self.fits(base_name(path), &args.at(0)),
            "glob" => self.glob(path, &first, true, Value::Path),
            "rglob" => self.glob(path, &format!("**/{first}"), true, Value::Path),
            "iterdir" | "children" => self.glob(path, "*", true, Value::Path),
            "walk" => Value::Walk(path.to_owned()),
            "read_text" | "read_bytes" | "read" => self.read(path),
            "write_text" | "write_bytes" | "write" => {
                self.opened_as_bytes.extend((name == "write_bytes").then(|| path.to_owned()));
                let text = self.joined(&[args.at(0)], "");
                self.write(path, WriteMode::Replace, &text)
            }
            "open" => return self.open(&args.after(whole)),
            "unlink" | "delete" => self.delete(&whole, false),
            "rmtree" => self.delete(&whole, true),
            "rename" | "replace" => self.rename(&args.after(whole), false),
            "mkdir" | "mkpath" => self.create(path, true),
            "touch" => self.create(path, false),
            "chmod" => self.change_mode(path, &args.get(0, "mode")),
            "chown" => self.change_mode(path, &Value::Nothing),
            "rmdir" | "symlink_to" | "hardlink_to" | "copy" | "move" | "cleanup" => self.opaque(),
            _ => self.path_property(path, name).unwrap_or_else(Value::unknown),
        })
    }

    /// A function of `os.path` and its like, which gives text where the method gives a path.
    pub(super) fn on_path(&mut self, method: &str, args: &Args) -> Outcome {
        Ok(match self.path_method(&args.at(0).to_text(), method, &args.rest())? {
            Value::Path(text) => Value::Text(text),
            other => other,
        })
    }

    pub(super) fn absolute(&self, path: &str) -> String {
        if path.starts_with(hole::is_hole) {
            return path.to_owned();
        }
        os::to_text(paths::lexical(&self.shell.cwd().join(os::to_path(path))))
    }

    pub(super) fn with_home(&self, path: &str) -> String {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => self.shell.var("HOME").unwrap_or_else(hole::unknown) + rest,
            None => path.to_owned(),
        }
    }

    /// Whether something of this kind, or with `None` of any, is at `path`.
    pub(super) fn is_kind(&mut self, path: &str, wanted: Option<Kind>) -> Value {
        const COST: usize = 10;
        self.nodes += COST;
        let path =
            if wanted == Some(Kind::Link) { self.shell.entry(path) } else { self.shell.path(path) };
        match self.shell.world.kind(&path) {
            Some(kind) => Value::Bool(wanted.is_none_or(|wanted| wanted == kind)),
            None => Value::maybe(
                (self.shell.world.is_sure_of(&path) && !self.is_opaque).then_some(false),
            ),
        }
    }
}
