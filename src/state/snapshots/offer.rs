//! What `undo` offers to bring back: which snapshot, and what in it is still missing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};

use super::{Blob, Digest, Entry, Fate, Gap, Lost, Snapshot, Standing, Store, Tree, TreeKind};
use crate::context::Context;
use crate::os::{self, Stamp};
use crate::repo::Repo;
use crate::repo::status::WorktreeState;
use crate::repo::tips::Logged;

#[derive(Debug)]
pub struct Offer {
    pub snapshot: Snapshot,
    pub trees: Vec<Tree>,
    /// The paths that it is limited to, if any.
    pub paths: Vec<PathBuf>,
    pub items: Vec<Item>,
    /// What cannot be brought back, and why.
    pub obstacles: Vec<(PathBuf, String)>,
}

#[derive(Debug)]
pub struct Item {
    /// The file, or for a branch or a stash its checkout.
    pub path: PathBuf,
    pub what: What,
}

#[derive(Debug)]
pub enum What {
    File(SavedFile),
    /// One of git's own files.
    GitData(SavedFile),
    /// A file that the index still has.
    Clean,
    Staged {
        blob: Blob,
        is_program: bool,
    },
    Branch {
        name: String,
        commit: String,
    },
    Stash(Logged),
}

#[derive(Debug)]
pub struct SavedFile {
    pub blob: Blob,
    /// `None` for a symlink.
    pub mode: Option<u32>,
    pub place: Place,
    /// Whether git would commit it. The contents of other files are never shown.
    pub is_public: bool,
}

/// What is where a file would come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Vacant,
    AsTheCallLeftIt,
    ChangedSince,
}

impl Offer {
    /// With no id, the last loss; with paths too, the last that one of them suffered, or else
    /// the newest other version of them. `None` if there is no such snapshot.
    pub fn find(
        cx: &Context,
        store: &Store,
        id: Option<u64>,
        paths: &[PathBuf],
    ) -> Result<Option<Self>> {
        let of = |snapshot| Self::of(cx, store, snapshot, paths);
        if let Some(id) = id {
            let Some(snapshot) = store.snapshot(id)? else {
                bail!("there is no snapshot {id}: see `hookkit undo --list`");
            };
            return of(snapshot).map(Some);
        }
        let took_one =
            |snapshot: &Snapshot| snapshot.lost.iter().any(|lost| is_within(&lost.path, paths));
        if let Some(loss) =
            store.snapshots().find(|snapshot| snapshot.is_losing() && took_one(snapshot))
        {
            return of(loss).map(Some);
        }
        let others = store.snapshots().take_while(|_| !paths.is_empty());
        let mut offers =
            others.filter(|one| !one.is_only_a_precaution).filter_map(|one| of(one).ok());
        Ok(offers.find(|offer| !offer.is_empty()))
    }

    fn of(cx: &Context, store: &Store, snapshot: Snapshot, paths: &[PathBuf]) -> Result<Self> {
        let trees = store.read_trees(&snapshot.trees);
        let trees = trees.with_context(|| format!("snapshot {} is damaged", snapshot.id))?;
        let mut wanted: Vec<_> =
            snapshot.lost.iter().filter(|lost| is_within(&lost.path, paths)).cloned().collect();
        if wanted.is_empty() {
            wanted = trees.iter().flat_map(|tree| candidates(tree, paths)).collect();
        }
        // A file that is named comes back whether or not the call took it.
        let named = paths.iter().filter(|path| !wanted.iter().any(|lost| *lost.path == **path));
        let named = named.filter(|path| trees.iter().any(|tree| tree.files.contains_key(&***path)));
        let named: Vec<_> = named.map(|path| unnoticed(path, Fate::Overwritten)).collect();
        let (mut items, mut obstacles, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for lost in wanted.iter().chain(&named) {
            let path = lost.path.0.clone();
            match needed(cx, store, &trees, lost) {
                Ok(Some(what)) if seen.insert((path.clone(), format!("{what:?}"))) => {
                    items.push(Item { path, what })
                }
                Ok(_) => {}
                Err(why) => obstacles.push((path, why)),
            }
        }
        let mut offer = Self { snapshot, trees, paths: paths.to_vec(), items, obstacles };
        offer.leave_out_partial_git_folders();
        Ok(offer)
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.obstacles.is_empty()
    }

    /// Without all its objects, a git folder is worse than none.
    fn leave_out_partial_git_folders(&mut self) {
        let git_data = self.trees.iter().filter(|tree| tree.kind == TreeKind::GitData);
        for root in git_data.filter(|tree| tree.gaps().next().is_some()).map(|tree| &*tree.root) {
            self.items.retain(|item| !item.path.starts_with(root));
            self.obstacles.retain(|(path, _)| !path.starts_with(root));
            if !root.exists() {
                let advice = "was too large to keep whole. Run `git init`, add and fetch the remote, \
                    then run this again to get back the unpushed commits";
                self.obstacles.push((root.to_path_buf(), advice.to_owned()));
            }
        }
    }
}

/// The nearest store, going by folder names too, since the repository itself may be what is gone.
pub fn find_store(cx: &Context, here: &Path, paths: &[PathBuf]) -> Store {
    let in_project = here.ancestors().take_while(|folder| folder.starts_with(&cx.project.root));
    let named = paths
        .iter()
        .filter(|path| !path.starts_with(&cx.project.root))
        .flat_map(|path| path.ancestors());
    let roots = in_project.chain([&*cx.project.main_checkout]).chain(named).chain(here.ancestors());
    let roots = roots.chain(paths.iter().flat_map(|path| path.ancestors()));
    let mut stores = roots.map(|root| Store::new(&cx.state.project_dir(root), &cx.config().undo));
    stores.find(Store::exists).unwrap_or_else(|| Store::of(cx))
}

pub fn is_within(path: &Path, paths: &[PathBuf]) -> bool {
    paths.is_empty() || paths.iter().any(|wanted| path.starts_with(wanted))
}

fn unnoticed(path: &Path, fate: Fate) -> Lost {
    Lost { path: path.into(), fate, left: None }
}

/// What to look for where no loss was noticed. A file that is still there is replaced only when
/// a path asks for it, since what differs in it is most likely later work.
fn candidates(tree: &Tree, paths: &[PathBuf]) -> Vec<Lost> {
    let is_wanted = |path: &Path| {
        is_within(path, paths) && (!paths.is_empty() || fs::symlink_metadata(path).is_err())
    };
    let fate = if tree.kind == TreeKind::GitData { Fate::GitData } else { Fate::Deleted };
    let files =
        tree.files.keys().filter(|path| is_wanted(path)).map(|path| unnoticed(path, fate.clone()));
    let branches = tree.tips.branches.keys().map(|name| Fate::Branch(name.clone()));
    let stashes = tree.tips.stashes.iter().map(|stash| Fate::Stash(stash.commit.clone()));
    let tips = branches.chain(stashes).filter(|_| is_within(&tree.root, paths));
    files.chain(tips.map(|fate| unnoticed(&tree.root, fate))).collect()
}

/// How to bring one thing back, `None` if it is there already, or why that cannot be done.
fn needed(
    cx: &Context,
    store: &Store,
    trees: &[Tree],
    lost: &Lost,
) -> Result<Option<What>, String> {
    let path = &*lost.path;
    let entry = trees.iter().find_map(|tree| Some((tree.kind, tree.files.get(path)?)));
    let tips = trees.iter().find(|tree| *tree.root == *path).map(|tree| &tree.tips);
    let repo = cx.repos.containing(path);
    let is_unreachable = |commit: &str| {
        cx.repos
            .at(path)
            .is_none_or(|repo| repo.unreachable(&[commit]).is_ok_and(|lost| !lost.is_empty()))
    };
    Ok(match (&lost.fate, entry) {
        (Fate::Branch(name), _) => tips
            .and_then(|tips| tips.branches.get(name))
            .filter(|commit| is_unreachable(commit))
            .map(|commit| What::Branch { name: name.clone(), commit: commit.clone() }),
        (Fate::Stash(commit), _) => tips
            .and_then(|tips| tips.stashes.iter().find(|stash| stash.commit == *commit))
            .filter(|_| is_unreachable(commit))
            .map(|stash| What::Stash(stash.clone())),
        (Fate::DeletedWhileClean, _) => {
            repo.filter(|repo| is_deleted(repo, path)).map(|_| What::Clean)
        }
        (Fate::Unstaged, Some((_, entry))) => staged_version(repo.as_deref(), path, entry)?,
        (Fate::GitData, Some((kind, entry))) => saved_file(store, lost, kind, entry)?
            // Git has moved on from a file that it has written since.
            .filter(|saved| saved.place != Place::ChangedSince)
            .filter(|_| !repo.is_some_and(|repo| is_a_current_branch(&repo, path)))
            .map(What::GitData),
        (_, Some((kind, entry))) => saved_file(store, lost, kind, entry)?.map(What::File),
        (_, None) => None,
    })
}

fn is_deleted(repo: &Repo, path: &Path) -> bool {
    repo.status().is_ok_and(|status| {
        status.change_of(path).is_some_and(|change| change.worktree == WorktreeState::Deleted)
    })
}

/// Putting back such a file would move the branch.
fn is_a_current_branch(repo: &Repo, path: &Path) -> bool {
    let name = path.strip_prefix(repo.common_dir.join("refs/heads"));
    name.is_ok_and(|name| {
        repo.tips().is_ok_and(|tips| tips.branches.contains_key(&os::to_text(name)))
    })
}

fn staged_version(repo: Option<&Repo>, path: &Path, entry: &Entry) -> Result<Option<What>, String> {
    let (Some(staged), Some(blob)) = (&entry.staged, entry.staged_blob()) else { return Ok(None) };
    let status = repo.and_then(|repo| repo.status().ok());
    match status.and_then(|status| status.changed.iter().find(|file| file.path == path)) {
        Some(now) if now.index.as_ref() == Some(&staged.id) => Ok(None),
        Some(now) if now.index != now.head => Err("has other changes staged now".to_owned()),
        _ => {
            let is_program =
                entry.file.and_then(|file| file.mode).is_some_and(|mode| mode & 0o100 != 0);
            Ok(Some(What::Staged { blob, is_program }))
        }
    }
}

fn saved_file(
    store: &Store,
    lost: &Lost,
    kind: TreeKind,
    entry: &Entry,
) -> Result<Option<SavedFile>, String> {
    let (path, Some(file)) = (&*lost.path, entry.file) else { return Ok(None) };
    let found = fs::symlink_metadata(path).ok();
    let blob = match file.contents {
        Ok(blob) => blob,
        Err(Gap::TooManyFiles) if found.is_some() => return Ok(None),
        Err(_) if found.as_ref().map(Stamp::of) == Some(file.stamp) => return Ok(None),
        Err(gap) => return Err(format!("was not covered: {gap}")),
    };
    let mut above =
        path.ancestors().skip(1).filter_map(|up| Some((up, fs::symlink_metadata(up).ok()?)));
    if let Some((blocker, _)) = above.find(|(_, metadata)| !metadata.is_dir()) {
        return Err(format!("cannot come back while {} is not a folder", blocker.display()));
    }
    let place = match found {
        None => Place::Vacant,
        Some(found) if !found.is_file() && !found.is_symlink() => {
            return Err("cannot come back until the folder or device in its place is moved".into());
        }
        Some(found) => {
            let mode = found.is_file().then(|| os::mode(&found));
            let target = fs::read_link(path).ok();
            let target = target.map(|target| Digest::of(target.as_os_str().as_encoded_bytes()));
            if mode == file.mode && target.or_else(|| Digest::of_file(path)) == Some(blob.digest) {
                return Ok(None);
            }
            if lost.left == Some(Stamp::of(&found)) {
                Place::AsTheCallLeftIt
            } else {
                Place::ChangedSince
            }
        }
    };
    if !store.objects.has(blob) {
        return Err("is missing from the snapshot store, which is damaged".to_owned());
    }
    let is_public = kind == TreeKind::Checkout && entry.standing != Standing::Ignored;
    Ok(Some(SavedFile { blob, mode: file.mode, place, is_public }))
}
