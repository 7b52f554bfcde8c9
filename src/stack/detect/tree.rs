//! The folders that make up a project: not its fixtures, examples, vendored code or build output.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::os;
use crate::stack::folder::Folder;
use crate::stack::rebuildable;

/// Manifests lie near the top. Below this there is only source.
const DEEPEST: usize = 6;
/// Outside git there is nothing to say where the project ends, and it may be a home folder.
const DEEPEST_OUTSIDE_GIT: usize = 3;

const NOT_THE_PROJECT: &str = "fixture fixtures testdata test-data testing-data snapshots mocks \
    example examples sample samples demo demos tutorials playground playgrounds sandbox \
    template templates starters bench benches benchmark benchmarks fuzz \
    vendor vendored third-party thirdparty 3rdparty external extern deps pods carthage \
    node-modules site-packages venv";

/// A manifest below one of these is part of the tests.
const TEST_FOLDERS: &str = "test tests spec specs";

const SOURCE_EXTENSIONS: &[&str] = &[
    "ts", "tsx", "js", "jsx", "py", "go", "rs", "java", "kt", "cs", "c", "h", "cc", "cpp", "hpp",
    "php", "dart", "ex", "vue", "css", "scss", "html", "md", "mdx", "png", "svg", "jpg", "snap",
];

#[derive(Debug)]
struct Node {
    folder: Folder,
    relative: PathBuf,
    parent: Option<usize>,
    /// The index after its last descendant.
    end: usize,
    in_tests: bool,
}

/// Parents come before their children.
#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
}

/// A folder that knows its place in the tree.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    tree: &'a Tree,
    index: usize,
}

impl Tree {
    pub fn read(cx: &Context, root: &Path) -> Self {
        let repo = cx.repos.containing(root);
        // Without git's answer the walk only sees too much.
        let status = repo.as_ref().and_then(|repo| repo.status().ok());
        let ignored = status.map_or(&[][..], |status| &status.ignored);
        let mut tree = Self::default();
        let depth = if repo.is_some() { DEEPEST } else { DEEPEST_OUTSIDE_GIT };
        tree.add(Folder::read(root), None, depth, ignored);
        tree
    }

    fn add(
        &mut self,
        mut folder: Folder,
        parent: Option<usize>,
        depth: usize,
        ignored: &[PathBuf],
    ) {
        let first = ignored.partition_point(|path| *path < folder.path);
        let below = ignored[first..].iter().take_while(|path| path.starts_with(&folder.path));
        for path in below.filter(|path| path.parent() == Some(&folder.path)) {
            let name = os::to_text(path.file_name().unwrap_or_default());
            for names in [&mut folder.files, &mut folder.folders] {
                _ = names.binary_search(&name).map(|at| names.remove(at));
            }
        }
        let names = folder.folders.iter().filter(|name| depth > 0 && is_part(name));
        let children: Vec<_> = names.map(|name| folder.path.join(os::to_path(name))).collect();
        let (relative, in_tests) = parent.map_or_else(Default::default, |parent| {
            let (parent, name) = (&self.nodes[parent], folder.path.file_name().unwrap_or_default());
            // `runtime-tests` may be a package of its own, but what it holds are test cases.
            let holds_cases = os::to_text(&parent.relative).ends_with("tests");
            let in_tests =
                parent.in_tests || holds_cases || is_among(&os::to_text(name), TEST_FOLDERS);
            (parent.relative.join(name), in_tests)
        });
        let index = self.nodes.len();
        self.nodes.push(Node { folder, relative, parent, end: index, in_tests });
        for child in children.iter().map(|path| Folder::read(path)) {
            if !child.has(".git pyvenv.cfg") && !child.has_folder(".git") {
                self.add(child, Some(index), depth - 1, ignored);
            }
        }
        self.nodes[index].end = self.nodes.len();
    }

    /// The places where a package may start. Most folders are ruled out at a glance.
    pub fn places(&self) -> impl Iterator<Item = Place<'_>> {
        let all = (0..self.nodes.len()).map(|index| Place { tree: self, index });
        all.filter(|place| {
            place.is_top() || !place.in_tests() && !place.files.iter().all(|name| is_source(name))
        })
    }
}

/// Whether the file is certainly no manifest, config or lock file.
fn is_source(name: &str) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let is_config = stem.starts_with('.') || stem.ends_with(".config");
    SOURCE_EXTENSIONS.contains(&extension)
        && !is_config
        && !matches!(name, "setup.py" | "manage.py")
}

fn is_part(name: &str) -> bool {
    let name_of_fixtures = name.trim_end_matches(['_', 's']).ends_with("fixture");
    // Neither JSON nor the config could name it.
    let is_unicode = os::to_path(name).to_str().is_some();
    is_unicode
        && !name.starts_with('.')
        && !name_of_fixtures
        && !rebuildable::is_never_work(name)
        && !is_among(name, NOT_THE_PROJECT)
}

/// Compares without regard to letter case or the underscores of `__tests__` and `third_party`.
fn is_among(name: &str, names: &str) -> bool {
    let name = name.trim_matches('_').replace('_', "-");
    names.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(&name))
}

impl Deref for Place<'_> {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.node().folder
    }
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Place<'a> {
    fn node(self) -> &'a Node {
        &self.tree.nodes[self.index]
    }

    fn parent(self) -> Option<Self> {
        self.node().parent.map(|index| Self { index, ..self })
    }

    /// The path from the top, which is empty for the top itself.
    pub fn relative(self) -> &'a Path {
        &self.node().relative
    }

    /// The path from the top, which is itself `.`.
    pub fn root(self) -> PathBuf {
        if self.is_top() { ".".into() } else { self.relative().to_path_buf() }
    }

    /// The path from a place above.
    pub fn path_from(self, above: Self) -> String {
        os::to_text(self.relative().strip_prefix(above.relative()).unwrap_or(self.relative()))
    }

    pub fn is_top(self) -> bool {
        self.index == 0
    }

    pub fn in_tests(self) -> bool {
        self.node().in_tests
    }

    /// Whether `other` is this place or lies below it.
    pub fn holds(self, other: Self) -> bool {
        (self.index..self.node().end).contains(&other.index)
    }

    /// This place and those above it, nearest first.
    pub fn and_above(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |place| place.parent())
    }

    pub fn and_below(self) -> impl Iterator<Item = Self> {
        (self.index..self.node().end).map(move |index| Self { index, ..self })
    }

    /// The first file that fits `patterns` here or below, but not in a package of its own, which
    /// is a folder with one of `manifests`.
    pub fn find_own(self, patterns: &str, manifests: &str) -> Option<String> {
        let is_package = |place: Self| !place.in_tests() && place.has(manifests);
        self.and_below().find_map(|place| {
            let name = place.find(patterns)?;
            let nested = place.and_above().take_while(|above| *above != self).any(is_package);
            (!nested).then(|| os::to_text(Path::new(&place.path_from(self)).join(name)))
        })
    }
}
