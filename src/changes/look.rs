//! One look at all the work that a call can reach.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use litemap::LiteMap;

use super::head_start::Checked;
use super::reach::{Kind, Reach};
use super::reader::{Known, Reader};
use super::walk::{self, MOST_FILES_IN_A_FOLDER};
use crate::context::Context;
use crate::paths::Name;
use crate::repo::status::{Changed, WorktreeState};
use crate::repo::{GitError, Repo};
use crate::stack::rebuildable;
use crate::state::snapshots::{Digest, Entry, File, Gap, Staged, Standing, Tree, TreeKind};
use crate::{os, paths};

/// Parallel workers' checkouts. Their own calls save them, and each would cost every other call
/// a whole status.
const WORKERS_FOLDER: &str = ".claude/worktrees";
/// Past this many untracked files, the largest folders of them are left uncovered.
const MOST_UNTRACKED: usize = 20_000;
const USUAL_FOLDER_MODE: u32 = 0o755;

pub struct Look<'a> {
    pub cx: &'a Context,
    pub reach: &'a Reach,
    pub reader: Reader<'a>,
    /// The roots whose trees are just as the latest look left them.
    pub unchanged: Vec<Name>,
    /// The first checkout that git could not answer for.
    pub failure: Option<GitError>,
}

/// What git says of a file.
type Facts = (Standing, Option<Box<Staged>>);

/// A tree in the making.
#[derive(Default)]
struct Listed<'a> {
    /// Of two entries for one path, the last counts.
    files: Vec<(Cow<'a, Path>, Facts)>,
    too_large: Vec<PathBuf>,
    checkouts: Vec<PathBuf>,
}

impl Look<'_> {
    /// The first look. `latest` names the trees whose stamps can be trusted.
    pub fn everywhere(
        &mut self,
        latest: &BTreeMap<Name, Digest>,
        mut checked: Option<Checked>,
    ) -> Vec<Tree> {
        self.reader.started = checked.as_ref().map_or(self.reader.started, |it| it.started);
        let (mut trees, mut seen) = (Vec::<Tree>::new(), BTreeSet::new());
        let mut roots = self.first_roots();
        let mut targets = self.reach.targets.iter();
        loop {
            // Checkouts come first, since they cover most targets.
            let next = roots.pop_front().or_else(|| {
                let target = targets.find(|target| self.is_left_out(target, &trees))?;
                Some((target.0.clone(), TreeKind::Files))
            });
            let Some((root, kind)) = next else { return trees };
            if !seen.insert(root.clone()) {
                continue;
            }
            self.begin_status(&root, kind);
            let digest = latest.get(&*root).copied();
            let earlier = match checked.take_if(|it| Some(it.digest) == digest) {
                Some(checked) => Some((checked.tree, checked.unchanged)),
                None => {
                    digest.and_then(|digest| self.reader.store.read_tree(digest).ok()).map(|tree| {
                        let unchanged = self.reader.unchanged_in(&tree);
                        (tree, unchanged)
                    })
                }
            };
            let known = earlier.as_ref().map(|(tree, unchanged)| Known { tree, unchanged });
            let Some((mut tree, inner)) = self.at(&root, kind, known) else { continue };
            let inner = inner.into_iter().filter(|inner| self.is_within_reach(inner));
            roots.extend(inner.map(|inner| (inner, TreeKind::Checkout)));
            if let Some(repo) = self.checkout_at(&root, kind) {
                let endangered = self.endangered_git_data(&repo);
                if !endangered.is_empty() || self.reach.has(Kind::GitPrune) {
                    let pack = repo.pack_unpushed(&tree.tips, self.reader.time_left() / 2);
                    tree.unpushed = pack.and_then(|pack| self.reader.keep(&pack).ok());
                }
                roots.extend(endangered.into_iter().map(|path| (path, TreeKind::GitData)));
            }
            if known.is_some_and(|known| *known.tree == tree) {
                self.unchanged.push(tree.root.clone());
            }
            trees.push(tree);
        }
    }

    /// The second look at one tree. A checkout that is gone or broken yields no files.
    pub fn again(&mut self, earlier: &Tree) -> Tree {
        let looked = (earlier.kind != TreeKind::GitData).then(|| {
            self.begin_status(&earlier.root, earlier.kind);
            let unchanged = &self.reader.unchanged_in(earlier);
            self.at(&earlier.root, earlier.kind, Some(Known { tree: earlier, unchanged }))
        });
        let empty = || Tree { root: earlier.root.clone(), ..Tree::default() };
        looked.flatten().map_or_else(empty, |(tree, _)| tree)
    }

    /// The repository that answers for a tree, if the tree is a checkout.
    pub fn checkout_at(&self, root: &Path, kind: TreeKind) -> Option<Rc<Repo>> {
        self.cx.repos.at(root).filter(|_| kind == TreeKind::Checkout)
    }

    fn begin_status(&self, root: &Path, kind: TreeKind) {
        if let Some(repo) = self.checkout_at(root, kind) {
            repo.begin_status();
        }
    }

    fn first_roots(&self) -> VecDeque<(PathBuf, TreeKind)> {
        let (cx, project) = (self.cx, &self.cx.project);
        let works_in_project = cx.checkout_of(&cx.origin.cwd).is_some();
        let places = (!works_in_project).then_some(&project.root).into_iter();
        let mut repos: Vec<_> = places
            .chain(self.reach.places())
            .filter_map(|place| cx.repos.containing(place))
            .collect();
        repos.dedup_by(|a, b| Rc::ptr_eq(a, b));
        let repos = repos.iter().filter(|repo| is_covered(cx, repo));
        let mut roots: VecDeque<_> =
            repos.map(|repo| (repo.root.clone(), TreeKind::Checkout)).collect();
        if project.repo.is_none() && project.configured && !cx.home.starts_with(&project.root) {
            roots.push_back((project.root.clone(), TreeKind::Files));
        }
        roots
    }

    fn is_within_reach(&self, inner: &Path) -> bool {
        let is_a_workers = inner.parent().is_some_and(|folder| folder.ends_with(WORKERS_FOLDER));
        self.reach.touches(inner)
            || (!is_a_workers && (self.reach.has(Kind::Opaque) || self.reach.has(Kind::GitDiscard)))
    }

    /// Whether a target may hold work that none of the trees covers.
    fn is_left_out(&self, target: &Path, trees: &[Tree]) -> bool {
        let is_in_a_gap = |tree: &Tree| {
            let mut above = target.ancestors().skip(1).filter_map(|folder| tree.files.get(folder));
            above
                .any(|entry| entry.file.is_some_and(|file| file.contents == Err(Gap::TooManyFiles)))
        };
        let covered =
            trees.iter().any(|tree| target.starts_with(&*tree.root) && !is_in_a_gap(tree));
        !(covered
            || target.starts_with(&self.cx.state.root)
            || self.cx.is_temporary(target)
            || target.ancestors().any(rebuildable::is_tool_folder))
    }

    fn endangered_git_data(&self, repo: &Repo) -> Vec<PathBuf> {
        let is_cleaned_away = repo.root != self.cx.project.root
            && self.reach.has(Kind::GitDiscard)
            && !self.reach.folders.iter().any(|folder| folder.starts_with(&repo.root))
            && self.reach.at_stake.iter().any(|path| path.starts_with(&repo.root));
        let dot_git = repo.root.join(".git");
        if is_cleaned_away || self.reach.foresees(&dot_git) {
            return vec![dot_git, repo.git_dir.clone()];
        }
        let parts = self.reach.targets.iter().filter(|path| path.starts_with(&repo.common_dir));
        let parts = parts.filter(|path| path.extension().is_none_or(|ending| ending != "lock"));
        parts.filter(|path| path.exists()).map(|path| path.0.clone()).collect()
    }

    /// One tree, and the tops of the checkouts inside it.
    fn at(
        &mut self,
        root: &Path,
        kind: TreeKind,
        known: Option<Known>,
    ) -> Option<(Tree, Vec<PathBuf>)> {
        let mut tree = Tree { root: root.into(), kind, ..Tree::default() };
        let repo = self.checkout_at(root, kind);
        let (mut listed, earlier) = (Listed::default(), known.map(|known| known.tree));
        match kind {
            TreeKind::Checkout => {
                let result = self.list_checkout(repo.as_deref()?, &mut tree, &mut listed, earlier);
                result.map_err(|error| self.failure.get_or_insert(error)).ok()?;
            }
            TreeKind::Files => listed.add_below(self.cx, root, Standing::Untracked),
            TreeKind::GitData => listed.add(walk::git_data_below(root), Standing::Ignored),
        }
        listed.files.sort_by(|a, b| paths::order(&a.0, &b.0));
        let is_urgent = &|path: &Path| self.reach.foresees(path);
        tree.files = match known {
            Some(known) if listed.matches(known.tree) && self.reader.keep_all(known, is_urgent) => {
                Rc::clone(&known.tree.files)
            }
            _ => {
                let mut files = self.read(listed.files, known);
                let too_large = listed.too_large.into_iter();
                files.extend(too_large.map(|folder| (Name(folder), uncovered_folder())));
                if let Some(repo) = &repo
                    && let Err(error) = self.keep_staged(repo, &mut files, earlier)
                {
                    self.failure.get_or_insert(error);
                }
                Rc::new(files)
            }
        };
        tree.folder_modes = unusual_folder_modes(&tree);
        Some((tree, listed.checkouts))
    }

    fn read(
        &mut self,
        listed: Vec<(Cow<Path>, Facts)>,
        known: Option<Known>,
    ) -> LiteMap<Name, Entry> {
        let paths: Vec<&Path> = listed.iter().map(|(path, _)| &**path).collect();
        let files = self.reader.read(&paths, known, &|path| self.reach.foresees(path));
        let mut entries = LiteMap::with_capacity(listed.len());
        for ((path, (standing, staged)), file) in listed.into_iter().zip(files) {
            if (file.is_some() || standing.is_tracked())
                && let Some((again, entry)) =
                    entries.try_append(Name(path.into_owned()), Entry { standing, file, staged })
            {
                entries.insert(again, entry);
            }
        }
        entries
    }

    fn list_checkout<'r>(
        &self,
        repo: &'r Repo,
        tree: &mut Tree,
        listed: &mut Listed<'r>,
        earlier: Option<&Tree>,
    ) -> Result<(), GitError> {
        let status = repo.status()?;
        (tree.head, tree.tips) = (status.head.clone(), repo.tips()?);
        tree.common_dir = Some(repo.common_dir.as_path().into());
        listed.checkouts.clone_from(&status.nested);
        listed
            .files
            .extend(status.changed.iter().map(|file| (Cow::from(&file.path), facts_of(file))));
        let may_hold_work = |siblings: &&[PathBuf]| {
            let folders = siblings[0].ancestors().skip(1);
            !folders.take_while(|&folder| folder != repo.root).any(rebuildable::is_tool_folder)
        };
        let untracked = status.untracked.chunk_by(|a, b| folder_of(a) == folder_of(b));
        let untracked = untracked.filter(may_hold_work).flatten();
        let untracked = untracked.filter(|path| !rebuildable::is_configured(self.cx, path));
        listed.add_untracked(&repo.root, &untracked.collect::<Vec<_>>());
        for path in &status.ignored {
            if earlier.is_some_and(|tree| tree.files.contains_key(&**path))
                || !rebuildable::is_rebuildable(self.cx, path)
            {
                listed.add_below(self.cx, path, Standing::Ignored);
            }
        }
        Ok(())
    }

    /// Stores the staged versions that differ from their files.
    fn keep_staged(
        &mut self,
        repo: &Repo,
        files: &mut LiteMap<Name, Entry>,
        earlier: Option<&Tree>,
    ) -> Result<(), GitError> {
        let mut unread = Vec::new();
        for (path, entry) in
            files.iter_mut().filter(|(_, entry)| entry.standing == Standing::Edited)
        {
            let Some(staged) = &mut entry.staged else { continue };
            let known = earlier.and_then(|tree| tree.files.get(path)).and_then(|was| {
                was.staged.as_ref().filter(|was| was.id == staged.id)?;
                if was.standing == Standing::Staged { was.blob() } else { was.staged_blob() }
            });
            match known.filter(|&blob| self.reader.store.objects.has(blob)) {
                Some(blob) => staged.contents = Some(Ok(blob)),
                None => unread.push(&mut **staged),
            }
        }
        let ids = |all: &[&mut Staged]| all.iter().map(|one| one.id.clone()).collect::<Vec<_>>();
        let mut sizes = repo.object_sizes(&ids(&unread))?.into_iter();
        unread.retain_mut(|staged| {
            staged.contents = Some(Err(Gap::TooLarge));
            sizes.next().flatten() <= Some(self.reader.store.bounds.file_bytes)
        });
        let blobs = repo.read_blobs(&ids(&unread))?;
        for (staged, blob) in unread.into_iter().zip(blobs) {
            staged.contents =
                Some(blob.ok_or(Gap::Unreadable).and_then(|blob| self.reader.keep(&blob)));
        }
        Ok(())
    }
}

impl<'a> Listed<'a> {
    fn add(&mut self, paths: impl IntoIterator<Item: Into<Cow<'a, Path>>>, standing: Standing) {
        self.files.extend(paths.into_iter().map(|path| (path.into(), (standing, None))));
    }

    /// Whether git says of the same files just what it said for `tree`. The list must be sorted.
    fn matches(&self, tree: &Tree) -> bool {
        self.too_large.is_empty()
            && self.files.len() == tree.files.len()
            && self.files.iter().zip(&*tree.files).all(
                |((path, (standing, staged)), (name, was))| {
                    path.as_os_str() == name.as_os_str()
                        && *standing == was.standing
                        && *staged == was.staged
                        // Such a staged version has a stored copy of its own to check.
                        && (staged.is_none() || *standing != Standing::Edited)
                },
            )
    }

    fn add_below(&mut self, cx: &Context, top: &Path, standing: Standing) {
        match walk::work_below(cx, top) {
            Some(mut listing) => {
                self.add(listing.files, standing);
                self.checkouts.append(&mut listing.checkouts);
            }
            None => self.too_large.push(top.to_path_buf()),
        }
    }

    /// `paths` are sorted.
    fn add_untracked(&mut self, root: &Path, paths: &[&'a PathBuf]) {
        if paths.len() <= MOST_UNTRACKED {
            return self.add(paths.iter().copied(), Standing::Untracked);
        }
        let depth = root.iter().count() + 1;
        for group in paths.chunk_by(|a, b| a.iter().take(depth).eq(b.iter().take(depth))) {
            if group.len() > MOST_FILES_IN_A_FOLDER {
                self.too_large.push(group[0].iter().take(depth).collect());
            } else {
                self.add(group.iter().copied(), Standing::Untracked);
            }
        }
    }
}

/// A repository of dotfiles would make the whole home folder untracked work.
pub fn is_covered(cx: &Context, repo: &Repo) -> bool {
    !cx.home.starts_with(&repo.root) && !cx.is_temporary(&repo.root)
}

/// [`Path::parent`] for telling siblings apart, without the cost of parsing.
fn folder_of(file: &Path) -> Option<&OsStr> {
    paths::upwards(file).nth(1).map(Path::as_os_str)
}

fn facts_of(file: &Changed) -> Facts {
    let standing = match file.worktree {
        WorktreeState::Same => Standing::Staged,
        WorktreeState::Modified | WorktreeState::Deleted => Standing::Edited,
        WorktreeState::Conflict { .. } => Standing::Conflicted,
    };
    let staged = file.index.clone().filter(|_| file.index != file.head);
    (standing, staged.map(|id| Box::new(Staged { id, contents: None })))
}

fn uncovered_folder() -> Entry {
    let file = File {
        contents: Err(Gap::TooManyFiles),
        mode: Some(USUAL_FOLDER_MODE),
        stamp: os::Stamp::default(),
        is_racy: false,
    };
    Entry { standing: Standing::Ignored, file: Some(file), staged: None }
}

/// A private folder must not come back open to others.
fn unusual_folder_modes(tree: &Tree) -> BTreeMap<Name, u32> {
    let mut folders = BTreeSet::new();
    let mut files: Vec<_> = tree.files.keys().collect();
    files.dedup_by_key(|file| folder_of(file));
    for path in files {
        for folder in path.ancestors().skip(1) {
            if folder.as_os_str().len() < tree.root.as_os_str().len()
                || !folders.insert(folder.as_os_str())
            {
                break;
            }
        }
    }
    let modes = folders
        .into_iter()
        .map(Path::new)
        .filter_map(|folder| Some((folder.into(), os::mode(&fs::metadata(folder).ok()?))));
    modes.filter(|&(_, mode)| mode != USUAL_FOLDER_MODE).collect()
}
