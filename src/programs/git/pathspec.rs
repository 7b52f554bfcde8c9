//! Git's pathspecs: which files a command's operands choose.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::eval::{Status, hole, pattern};
use crate::repo::Repo;
use crate::repo::history::ignore::wildmatch;
use crate::{os, paths};

#[derive(Clone, Debug, Default)]
pub struct Pathspec {
    /// Files and folders, absolute.
    literals: BTreeSet<PathBuf>,
    patterns: Vec<Pattern>,
    excluded: Vec<Pattern>,
    /// Whether the command spells the literals out.
    is_spelled_out: bool,
}

#[derive(Clone, Debug)]
struct Pattern {
    /// The part before any wildcard.
    folder: PathBuf,
    rest: String,
    magic: Magic,
}

#[derive(Clone, Copy, Debug, Default)]
struct Magic {
    top: bool,
    exclude: bool,
    literal: bool,
    /// Whether `*` stops at a slash.
    glob: bool,
    any_case: bool,
}

impl Pathspec {
    pub fn all(repo: &Repo) -> Self {
        Self::of([repo.root.clone()])
    }

    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { literals: paths.into_iter().collect(), ..Self::default() }
    }

    /// Reads operands given in `folder` of the work tree at `root`. None at all stand for `folder`.
    pub(super) fn parse(
        operands: &[&str],
        root: &Path,
        folder: &Path,
        is_spelled_out: bool,
    ) -> Self {
        let mut pathspec = Self { is_spelled_out, ..Self::default() };
        for operand in operands.iter().filter(|operand| !operand.is_empty()) {
            let (magic, text) = Magic::split(operand);
            let pattern = Pattern::new(if magic.top { root } else { folder }, text, magic);
            if !pattern.folder.starts_with(root) {
                continue;
            } else if magic.exclude {
                pathspec.excluded.push(pattern);
            } else if pattern.rest.is_empty() {
                pathspec.literals.insert(pattern.folder);
            } else {
                pathspec.patterns.push(pattern);
            }
        }
        if pathspec.excluded.len() == operands.len() {
            pathspec.literals.insert(folder.to_path_buf());
        }
        pathspec
    }

    /// Whether the file may be chosen.
    pub fn matches(&self, file: &Path) -> bool {
        self.chooses(file) != Status::Failed
    }

    pub fn surely_matches(&self, file: &Path) -> bool {
        self.chooses(file) == Status::Ok
    }

    /// Whether the command spells out this very file.
    pub fn names(&self, file: &Path) -> bool {
        self.is_spelled_out && self.literals.contains(file)
    }

    pub fn literals(&self) -> impl Iterator<Item = &Path> {
        self.literals.iter().map(PathBuf::as_path)
    }

    pub fn patterns(&self) -> usize {
        self.patterns.len()
    }

    /// Paths at or below which everything that matches lies.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.literals().chain(self.patterns.iter().map(|pattern| &*pattern.folder))
    }

    fn chooses(&self, file: &Path) -> Status {
        let any = |patterns: &[Pattern]| {
            patterns.iter().fold(Status::Failed, |so_far, pattern| so_far.or(pattern.fits(file)))
        };
        let is_listed = paths::upwards(file).any(|above| self.literals.contains(above));
        Status::from(is_listed).or(any(&self.patterns)).and(!any(&self.excluded))
    }
}

impl Pattern {
    fn new(base: &Path, text: &str, magic: Magic) -> Self {
        let resolve = |text: &str| match os::to_path(text) {
            // An absolute path may reach the work tree through a symlink, such as macOS's `/tmp`.
            path if path.is_absolute() && !path.starts_with(base) => paths::physical(&path),
            path => paths::shallow(paths::lexical(&base.join(path)), Path::exists),
        };
        // A name such as `[id].tsx` is first of all itself.
        let is_literal = magic.literal || (text.contains('[') && resolve(text).exists());
        let is_open = |name: &str| {
            hole::has_holes(name)
                || (!is_literal && pattern::has_wildcards(name))
                || (magic.any_case && !matches!(name, "" | "." | ".."))
        };
        let fixed =
            text.split_inclusive('/').take_while(|name| !is_open(name.trim_end_matches('/')));
        let (folder, rest) = text.split_at(fixed.map(str::len).sum());
        Self { folder: resolve(folder), rest: rest.to_owned(), magic }
    }

    fn fits(&self, file: &Path) -> Status {
        let Ok(inside) = file.strip_prefix(&self.folder) else { return Status::Failed };
        let fold =
            |text: &str| if self.magic.any_case { text.to_lowercase() } else { text.to_owned() };
        let (rest, inside) = (fold(&self.rest), fold(&os::to_text(inside)));
        let is_below = || Path::new(&inside).starts_with(&rest);
        if hole::has_holes(&rest) {
            let shape = hole::as_wildcards(rest.trim_end_matches('/'));
            let could_be =
                pattern::matches(&shape, &inside) || pattern::matches(&(shape + "/*"), &inside);
            if could_be { Status::Unknown } else { Status::Failed }
        } else if self.magic.glob {
            (is_below() || wildmatch(&rest, &inside)).into()
        } else {
            (is_below() || pattern::matches(&rest, &inside)).into()
        }
    }
}

impl Magic {
    /// Takes a prefix such as `:!`, `:/` or `:(glob,icase)` off an operand.
    fn split(operand: &str) -> (Self, &str) {
        let Some(rest) = operand.strip_prefix(':') else { return (Self::default(), operand) };
        if let Some((words, text)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            let has = |word| words.split(',').any(|given| given == word);
            let (top, exclude, literal) = (has("top"), has("exclude"), has("literal"));
            return (
                Self { top, exclude, literal, glob: has("glob"), any_case: has("icase") },
                text,
            );
        }
        let text = rest.trim_start_matches(['/', '!', '^']);
        let signs = &rest[..rest.len() - text.len()];
        let magic = Self {
            top: signs.contains('/'),
            exclude: signs.contains(['!', '^']),
            ..Self::default()
        };
        (magic, text.strip_prefix(':').unwrap_or(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chooses(operands: &[&str], file: &str) -> bool {
        Pathspec::parse(operands, Path::new("/r"), Path::new("/r/src"), true)
            .matches(Path::new(file))
    }

    #[test]
    fn a_star_crosses_folders_unless_told_not_to() {
        assert!(chooses(&["*.js"], "/r/src/a/b.js") && !chooses(&["*.js"], "/r/b.js"));
        assert!(!chooses(&[":(glob)*.js"], "/r/src/a/b.js"));
        assert!(chooses(&[":(icase)A"], "/r/src/a/b.js"));
    }

    #[test]
    fn exclusions_and_the_top() {
        assert!(chooses(&[":!a"], "/r/src/b") && !chooses(&[":!a"], "/r/src/a/b"));
        assert!(chooses(&[":/"], "/r/b") && chooses(&["../lib"], "/r/lib/c"));
        assert!(!chooses(&["../.."], "/r/b") && !chooses(&[""], "/r/src/b"));
    }
}
