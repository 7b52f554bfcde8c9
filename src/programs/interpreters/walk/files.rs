//! What library calls do to files.

use super::value::{Args, Value};
use super::{Outcome, Walker};
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Extent, Status, hole};
use crate::programs::files::transfer::{Overwrite, Transfer, destination};
use crate::programs::files::{base_name, join};

impl Walker<'_, '_> {
    /// Deletes a path or a list of them.
    pub(super) fn delete(&mut self, paths: &Value, recursive: bool) -> Value {
        for path in paths.flattened().iter().filter_map(Value::given) {
            let path = self.revealed(&Value::Text(path)).to_text();
            if self.is_beyond_us(&path) {
                self.opaque();
                continue;
            }
            if self.listed.contains(base_name(&path)) {
                self.shell.note_found(&path);
            }
            self.act(|shell| {
                shell.delete(&path, recursive);
                Status::Ok
            });
        }
        Value::unknown()
    }

    /// In a script file, a path that we cannot place mostly comes from code that we have not read,
    /// such as a test's scratch folder. To judge it against the whole tree would stop ordinary work.
    pub(super) fn is_beyond_us(&self, path: &str) -> bool {
        let is_unplaced = || {
            let (place, cx) = (self.shell.entry(path), self.shell.cx);
            let known = hole::known_prefix(&place);
            cx.project.root.starts_with(known) || self.shell.cwd().starts_with(known)
        };
        !self.is_inline() && hole::has_holes(path) && is_unplaced()
    }

    pub(super) fn read(&mut self, file: &str) -> Value {
        const COST: usize = 10;
        self.nodes += COST;
        if file == "0" {
            return Value::Text(self.shell.stdin());
        }
        if hole::has_holes(file) {
            return Value::unknown();
        }
        let path = self.shell.path(file);
        let text = self.shell.read(&path);
        self.files_read.entry(path).or_insert_with(|| text.clone());
        Value::Text(text)
    }

    pub(super) fn write(&mut self, file: &str, mode: WriteMode, text: &str) -> Value {
        let is_text = self.is_inline() && !self.opened_as_bytes.contains(file);
        let author = if is_text { Author::of(text) } else { Author::Program };
        self.write_as(author, file, mode, text)
    }

    pub(super) fn write_as(
        &mut self,
        author: Author,
        file: &str,
        mode: WriteMode,
        text: &str,
    ) -> Value {
        // An unknown name is far more often a new file's than an old one's.
        if hole::has_holes(file) || file == "None" {
            return self.opaque();
        }
        let path = self.shell.path(file);
        // Text rarely keeps the marks of its file through all that a script does to it, and a file
        // that was read before it is replaced is being edited.
        let old = self
            .files_read
            .get(&path)
            .filter(|old| mode == WriteMode::Replace && !text.contains(*old));
        let text = match old.cloned() {
            Some(old) => self.shell.narrow(&old, Extent::Derived) + text,
            None => text.to_owned(),
        };
        self.act(|shell| {
            shell.write(&path, mode, &text, author);
            Status::Ok
        });
        Value::Nothing
    }

    /// `writeFile(path, text)` and its like.
    pub(super) fn write_call(&mut self, args: &Args, mode: WriteMode) -> Outcome {
        let flag = args.option("flag mode").map(|flag| flag.to_text()).unwrap_or_default();
        let mode = if flag.contains(['a', 'x']) { WriteMode::Append } else { mode };
        let text = self.joined(&args.plain[args.plain.len().min(1)..args.plain.len().min(2)], "");
        self.write(&args.at(0).to_text(), mode, &text);
        self.pass_on(Value::Nothing, args)
    }

    pub(super) fn open(&mut self, args: &Args) -> Outcome {
        let file = args.get(0, "file").to_text();
        let mode = args.get(1, "mode flags").known().unwrap_or_default().to_owned();
        if mode.contains('b') {
            self.opened_as_bytes.insert(file.clone());
        }
        if mode.contains(['w', 'a', 'x', '+']) || args.at(1).is_unknown() {
            let replaces = mode.contains('w') && !mode.contains('x');
            self.write(&file, if replaces { WriteMode::Replace } else { WriteMode::Append }, "");
        }
        self.pass_on(Value::OpenFile(file), args)
    }

    /// Perl's `open HANDLE, MODE, PATH`, where the last two may be one text.
    pub(super) fn open_handle(&mut self, args: &Args) -> Outcome {
        let spec = self.joined(&args.rest().plain, " ");
        let file = spec.trim_start_matches(['<', '>', '+', ' ']);
        let file =
            file.split_once(' ').filter(|_| file.starts_with(':')).map_or(file, |(_, file)| file);
        if spec.contains('|') {
            return Ok(self.opaque());
        }
        let mode = [(">>", "a"), (">", "w"), ("+", "r+")]
            .into_iter()
            .find(|(mark, _)| spec.starts_with(mark));
        let opened = self
            .open(&Args::of([Value::text(file), Value::text(mode.map_or("r", |mode| mode.1))]))?;
        self.set_handle(&args.at(0), opened);
        Ok(Value::Bool(true))
    }

    /// A handle that has not been opened yet is a name with no value.
    pub(super) fn set_handle(&mut self, handle: &Value, opened: Value) {
        if let Value::Library(name) = handle {
            self.set(name, opened, false);
        }
    }

    /// `into_folder` is whether a folder as the target takes the file in, as with `cp`.
    pub(super) fn copy(&mut self, args: &Args, into_folder: bool) -> Value {
        let keeps = ["force", "overwrite"]
            .iter()
            .any(|name| matches!(args.option(name), Some(Value::Bool(false))));
        let overwrite = if keeps { Overwrite::Never } else { Overwrite::Always };
        for (from, to) in self.transfers(args, into_folder) {
            let transfer = Transfer { overwrite, backup: None };
            self.act(|shell| transfer.copy(shell, &shell.path(&from), &shell.path(&to)));
        }
        Value::text(args.get(1, "dst").to_text())
    }

    /// `shutil.copytree`, which refuses a target that exists unless it is told otherwise.
    pub(super) fn copy_tree(&mut self, args: &Args) -> Value {
        let target = self.shell.path(&args.get(1, "dst").to_text());
        let is_refused = self.shell.world.exists(&target) && !args.has("dirs_exist_ok");
        if is_refused || args.has("ignore") { self.opaque() } else { self.copy(args, false) }
    }

    pub(super) fn rename(&mut self, args: &Args, into_folder: bool) -> Value {
        for (from, to) in self.transfers(args, into_folder) {
            self.act(|shell| {
                Transfer::default().rename(shell, &shell.entry(&from), &shell.entry(&to))
            });
        }
        Value::Path(args.get(1, "dst").to_text())
    }

    fn transfers(&mut self, args: &Args, into_folder: bool) -> Vec<(String, String)> {
        let target = args.get(1, "dst target").given().unwrap_or_else(hole::unknown);
        let sources = args.get(0, "src").flattened().into_iter().map(|source| source.to_text());
        let (known, unknown): (Vec<_>, Vec<_>) =
            sources.partition(|source| !hole::has_holes(source) && !hole::has_holes(&target));
        self.is_opaque |= !unknown.is_empty();
        let pairs = known.into_iter().map(|source| {
            let to = if into_folder {
                destination(self.shell, &source, &target)
            } else {
                target.clone()
            };
            (source, to)
        });
        pairs.collect()
    }

    pub(super) fn create(&mut self, name: &str, folder: bool) -> Value {
        if hole::has_holes(name) {
            return self.opaque();
        }
        let path = self.shell.path(name);
        self.shell.emit(Effect::Create { path, folder });
        Value::Nothing
    }

    /// `chmod` or `chown` of one path. Only a mode that is written as a number is known.
    pub(super) fn change_mode(&mut self, file: &str, mode: &Value) -> Value {
        if hole::has_holes(file) {
            return self.opaque();
        }
        let mode = if let Value::Number(bits) = mode { format!("{bits:o}") } else { "u+r".into() };
        self.act(|shell| shell.run(&["chmod".into(), "--".into(), mode, file.to_owned()]));
        Value::Nothing
    }

    pub(super) fn temporary_root(&self) -> String {
        self.shell.var("TMPDIR").unwrap_or_else(|| "/tmp".to_owned())
    }

    /// A new file or folder whose name starts with `start`, or else is in the temporary folder.
    pub(super) fn temporary(&mut self, start: Option<String>, folder: bool) -> String {
        let start = start.unwrap_or_else(|| join(&self.temporary_root(), ""));
        let name = format!("{start}tmp{}x{}", self.shell.steps().len(), self.nodes);
        self.create(&name, folder);
        name
    }

    pub(super) fn change_folder(&mut self, args: &Args) -> Outcome {
        let (outer, folder) =
            (self.shell.cwd().to_path_buf(), self.shell.path(&args.at(0).to_text()));
        self.shell.set_cwd(&folder);
        let outcome = self.pass_on(Value::Bool(true), args);
        if args.callback().is_some() {
            self.shell.set_cwd(&outer);
        }
        outcome
    }

    /// Puts the settings of an env file in the environment, as `dotenv` does.
    pub(super) fn load_settings(&mut self, file: Option<String>) -> Value {
        let text = self.read(file.as_deref().unwrap_or(".env")).to_text();
        self.shell.load_env(&text);
        Value::unknown()
    }
}
