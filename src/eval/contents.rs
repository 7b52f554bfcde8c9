//! Text that comes from files and goes into them.
//!
//! Reading a file costs nothing: it gives a hole that remembers the file. Only what needs the
//! text itself, such as `xargs` or a shell, has it [revealed](Shell::reveal).

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::world::Node;
use super::{Shell, hole};
use crate::effect::{Author, Effect, Source, Write, WriteMode};
use crate::stack::secret_files;
use crate::{limits, text};

impl Author {
    /// Who is behind text that a program only passes on.
    pub fn of(text: &str) -> Self {
        let made = [hole::UNKNOWN, hole::SKIPPED, hole::DOWNLOAD, hole::DECODED, hole::SOCKET];
        if text.starts_with(made) { Self::Program } else { Self::Hand }
    }
}

/// How much of a file some text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// All of it, as it is.
    Whole,
    /// All of it can be had back, as from an archive or an encoding.
    Packed,
    /// Some of its lines, in any order.
    Lines,
    /// Something made from it.
    Derived,
}

#[derive(Clone, Debug)]
pub(super) struct FileText {
    /// The file's name when it was read.
    name: PathBuf,
    /// Where the same text lies on the disk, before any step moved or copied it.
    pub(super) disk: PathBuf,
    extent: Extent,
    /// The most that a filter has left of it, where that was worked out.
    filtered: Option<Rc<str>>,
}

impl Shell<'_> {
    /// The text of a resolved file, or for an archive of a folder.
    pub fn read(&mut self, path: &Path) -> String {
        match path.to_str() {
            Some("/dev/stdin" | "/dev/fd/0") => return self.stdin(),
            Some("/dev/null") => return String::new(),
            _ => {}
        }
        let disk = match self.world.node(path) {
            Node::File(text) => return text.to_string(),
            Node::Disk(real) => real,
            _ => path.to_path_buf(),
        };
        // Printing a file of another machine is still a step, but its text cannot be had.
        let extent = if self.world.remote { Extent::Derived } else { Extent::Whole };
        self.hole_for(FileText { name: path.into(), disk, extent, filtered: None }).into()
    }

    /// What an operand names, where `-` is stdin.
    pub fn read_operand(&mut self, operand: &str) -> String {
        if operand == "-" { self.stdin() } else { self.read(&self.path(operand)) }
    }

    fn hole_for(&mut self, file: FileText) -> char {
        self.files.push(file);
        hole::for_file(self.files.len() - 1)
    }

    pub(super) fn file_behind(&self, c: char) -> Option<&FileText> {
        self.files.get(hole::file_index(c)?)
    }

    /// `text` after a program has kept only this much of it.
    ///
    /// Known text stays for [`Extent::Lines`], as the most that the result can be. For `Packed`
    /// and `Derived`, only the holes stay, so that it is still known where the result comes from.
    pub fn narrow(&mut self, text: &str, extent: Extent) -> String {
        let keeps_text = matches!(extent, Extent::Whole | Extent::Lines);
        let mut narrowed = String::new();
        for c in text.chars().filter(|&c| keeps_text || hole::is_hole(c)) {
            let changes = |it: &&FileText| it.extent < extent || it.filtered.is_some();
            narrowed.push(self.file_behind(c).filter(changes).cloned().map_or(c, |file| {
                let filtered = file.filtered.filter(|_| keeps_text);
                self.hole_for(FileText { extent: extent.max(file.extent), filtered, ..file })
            }));
        }
        if narrowed.is_empty() && !keeps_text { hole::unknown() } else { narrowed }
    }

    /// As [`Self::narrow`], for a filter of lines. Like a listing, a file is really put through it
    /// only in the second evaluation.
    pub fn narrow_by(
        &mut self,
        text: &str,
        extent: Extent,
        filter: impl Fn(&str) -> Option<String>,
    ) -> String {
        let narrowed = self.narrow(text, extent);
        let is_one_file = self.thorough && self.output_is_used() && text.chars().count() == 1;
        let file = narrowed.chars().find_map(|c| self.file_behind(c)).filter(|_| is_one_file);
        let filtered = file.cloned().and_then(|file| {
            let contents = Some(self.reveal(text)).filter(|it| !hole::has_holes(it))?;
            let left: String = contents.lines().map(filter).collect::<Option<_>>()?;
            Some(FileText { filtered: Some(left.trim_end_matches('\n').into()), ..file })
        });
        filtered.map_or(narrowed, |file| self.hole_for(file).into())
    }

    /// Whether some of `text` is what a program has made of a file.
    pub(super) fn is_narrowed(&self, text: &str) -> bool {
        text.chars().filter_map(|c| self.file_behind(c)).any(|file| file.extent != Extent::Whole)
    }

    /// Fills in the holes that stand for files. A secrets file stays a hole, as does one that is
    /// large or not text.
    pub fn reveal<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if !hole::has_holes(text) {
            return text.into();
        }
        if self.is_narrowed(text) {
            self.consulted_skipped.set(true);
        }
        let mut revealed = String::new();
        for c in text.chars() {
            let file = self.file_behind(c).filter(|_| !self.is_secret(c));
            match file.and_then(FileText::load) {
                Some(contents) => revealed.push_str(&contents),
                None => revealed.push(c),
            }
        }
        revealed.into()
    }

    /// The text of a resolved file, such as a manifest, if it is there and all of it is known.
    pub fn known_text(&mut self, path: &Path) -> Option<String> {
        self.world.exists(path).then_some(())?;
        let text = self.read(path);
        Some(self.reveal(&text).into_owned()).filter(|text| !hole::has_holes(text))
    }

    /// Whether a hole stands for text from a secrets file.
    pub(super) fn is_secret(&self, c: char) -> bool {
        c == hole::SECRET
            || self.file_behind(c).is_some_and(|file| secret_files::is_secret(&file.disk))
    }

    /// The contents of the secrets file of assignments that a hole stands for.
    pub(super) fn env_file_behind(&self, c: char) -> Option<String> {
        let file = self.file_behind(c)?;
        secret_files::kind(&file.disk).filter(|&kind| kind != secret_files::Kind::Key)?;
        file.load().filter(|contents| contents.contains('='))
    }

    /// Writes to a resolved path, which may also be `/dev/stdout` or the like.
    pub fn write(&mut self, path: &Path, mode: WriteMode, text: &str, author: Author) {
        if let Some(sink) = self.standard_sink(path) {
            return self.send(&sink, text);
        }
        let sources = self.sources(text, (mode == WriteMode::Replace).then_some(path));
        let (path, text) = (path.to_path_buf(), text.into());
        self.emit(Effect::Write(Write { path, mode, text, sources, author }));
    }

    /// The files that `text` comes from, on its way into a file that may be `emptied` first.
    pub fn sources(&self, text: &str, emptied: Option<&Path>) -> Vec<Source> {
        let mut sources = Vec::new();
        for index in text.chars().filter_map(hole::file_index) {
            let Some(file) = self.files.get(index) else { continue };
            // In `sort a | tee a`, the file is emptied before it has been read.
            let raced = emptied == Some(&file.name)
                && self.pipeline_files.is_some_and(|first| index >= first);
            let source = Source { path: file.name.clone(), whole: file.extent <= Extent::Packed };
            if !raced && sources.last() != Some(&source) {
                sources.push(source);
            }
        }
        sources
    }

    /// Whether some of `text` was read from this file.
    pub fn comes_from(&self, text: &str, path: &Path) -> bool {
        self.sources(text, None).iter().any(|source| source.path == path)
    }

    /// Plays a write on the world.
    pub(super) fn store(&mut self, path: &Path, mode: WriteMode, text: &Rc<str>) {
        let old = match mode {
            WriteMode::Edit if self.world.exists(path) => return,
            WriteMode::Append if self.world.exists(path) => self.read(path),
            _ => String::new(),
        };
        if !self.world.is_folder(path) {
            self.world.set(
                path,
                Node::File(if old.is_empty() { text.clone() } else { (old + text).into() }),
            );
        }
    }
}

impl FileText {
    fn load(&self) -> Option<String> {
        if let Some(filtered) = &self.filtered {
            return Some(filtered.to_string());
        }
        let metadata = std::fs::metadata(&self.disk).ok()?;
        let readable = matches!(self.extent, Extent::Whole | Extent::Lines)
            && metadata.is_file()
            && metadata.len() <= limits::COMMAND_BYTES as u64;
        readable.then(|| text::read(&self.disk).ok())?.filter(|text| !text.contains('\0'))
    }
}
