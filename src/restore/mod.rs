//! Brings back what `hookkit undo` offers. Whatever is overwritten is saved first, each file is
//! replaced in one step, and nothing is ever deleted.

pub mod preview;

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result, anyhow, ensure};
use tempfile::TempPath;

use self::preview::{Preview, Previewer};
use crate::context::Context;
use crate::os::{self, Stamp};
use crate::repo::status::WorktreeState;
use crate::repo::{Repo, Repos};
use crate::state::snapshots::offer::{Item, Offer, Place, SavedFile, What, is_within};
use crate::state::snapshots::{
    self, Entry, Fate, File, Lost, Snapshot, Standing, Store, Tree, TreeKind,
};

#[derive(Debug, Default)]
pub struct Outcome {
    /// The snapshot of what was overwritten, if anything was.
    pub saved_as: Option<u64>,
    /// Branches that came back under another name, because theirs is in use.
    pub renamed: Vec<(String, String)>,
    pub failures: Vec<(PathBuf, String)>,
}

pub fn restore(cx: &Context, store: &Store, offer: &Offer) -> Result<Outcome> {
    let _hold = store.hold()?;
    let files: Vec<_> = offer.items.iter().filter_map(Item::as_file).collect();
    let (overwritten, saved_as) = save_first(cx, store, offer, &files)
        .context("nothing was changed, because what would be overwritten could not be saved")?;
    let mut outcome = Outcome { saved_as, ..Outcome::default() };
    let folder_modes = offer.trees.iter().flat_map(|tree| &tree.folder_modes);
    let folder_modes = folder_modes.map(|(folder, &mode)| (&**folder, mode)).collect();
    for (path, file) in files {
        let expected = overwritten.files.get(path).and_then(|entry| entry.file);
        let put = make_folders(path, &folder_modes)
            .and_then(|()| put_back(store, path, file, expected.map(|file| file.stamp)));
        outcome.note(path, put);
    }
    // Git's own files may be back by now, so what was known of the repositories is out of date.
    let repos = Repos::default();
    for tree in offer.trees.iter().filter(|tree| tree.kind == TreeKind::Checkout) {
        let mut checkout = Checkout { cx, store, offer, tree, outcome: &mut outcome };
        checkout.restore(&repos);
    }
    Ok(outcome)
}

impl Item {
    fn as_file(&self) -> Option<(&Path, &SavedFile)> {
        match &self.what {
            What::File(file) | What::GitData(file) => Some((&self.path, file)),
            _ => None,
        }
    }
}

impl Outcome {
    fn note(&mut self, path: &Path, result: Result<()>) {
        self.failures.extend(result.err().map(|error| (path.to_path_buf(), format!("{error:#}"))));
    }
}

/// Makes a snapshot of the files that are in the way, whatever their size.
fn save_first(
    cx: &Context,
    store: &Store,
    offer: &Offer,
    files: &[(&Path, &SavedFile)],
) -> Result<(Tree, Option<u64>)> {
    let root = cx.project.root.as_path().into();
    let mut tree = Tree { root, kind: TreeKind::Checkout, ..Tree::default() };
    let mut is_only_a_precaution = true;
    // What this offer knows to keep out of a diff must stay out of the next one too.
    let previewer = Previewer::new(store, offer);
    for &(path, saved) in files {
        let Ok(found) = fs::symlink_metadata(path) else { continue };
        ensure!(found.is_file() || found.is_symlink(), "{} is not a file", path.display());
        let blob = store.objects.put_path(path, found.is_symlink(), found.len())?;
        let blob = blob.map_err(|gap| anyhow!("{} is {gap}", path.display()))?;
        // An object that was there already could be damaged, and this may become the only copy.
        if store.objects.read(blob.digest).is_err() {
            ensure!(store.objects.put_path(path, found.is_symlink(), found.len())? == Ok(blob));
        }
        let mode = found.is_file().then(|| os::mode(&found));
        let file = Some(File { contents: Ok(blob), mode, stamp: Stamp::of(&found), is_racy: true });
        let standing = if matches!(previewer.of(path, saved), Preview::Text { .. }) {
            Standing::Untracked
        } else {
            Standing::Ignored
        };
        Rc::make_mut(&mut tree.files).insert(path.into(), Entry { standing, file, staged: None });
        is_only_a_precaution &= saved.place == Place::AsTheCallLeftIt;
    }
    if tree.files.is_empty() {
        return Ok((tree, None));
    }
    let lost = tree.files.keys().map(|path| Lost {
        path: path.clone(),
        fate: Fate::Overwritten,
        left: None,
    });
    let snapshot = Snapshot {
        id: 0,
        time: snapshots::now(),
        command: format!("hookkit undo {}", offer.snapshot.id),
        trees: vec![store.write_tree(&tree)?],
        lost: lost.collect(),
        recorded_ns: snapshots::now_ns(),
        is_only_a_precaution,
    };
    let id = store.record(&[], Some(snapshot))?;
    Ok((tree, Some(id)))
}

fn make_folders(file: &Path, modes: &BTreeMap<&Path, u32>) -> Result<()> {
    let missing: Vec<_> = file.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        if let Some(mode) = modes.get(folder) {
            // We have yet to write in it.
            fs::set_permissions(folder, os::permissions(mode | 0o700))?;
        }
    }
    Ok(())
}

/// `saved` is the stamp of what was saved from this place.
fn put_back(store: &Store, path: &Path, file: &SavedFile, saved: Option<Stamp>) -> Result<()> {
    let contents = store.objects.read(file.blob.digest)?;
    let replace_from = |folder: &Path| {
        let draft = draft_in(folder, &contents, file.mode)?;
        if fs::symlink_metadata(path).ok().as_ref().map(Stamp::of) != saved {
            return Err(std::io::Error::other("it has just changed, and was left alone"));
        }
        draft.persist(path).map_err(|failure| failure.error)
    };
    // A draft in the store leaves no litter in the tree if we are killed.
    match (store.objects.drafts().and_then(replace_from), path.parent()) {
        (Err(error), Some(folder)) if error.kind() != ErrorKind::Other => Ok(replace_from(folder)?),
        (result, _) => Ok(result?),
    }
}

fn draft_in(folder: &Path, contents: &[u8], mode: Option<u32>) -> std::io::Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".hookkit-");
    let Some(mode) = mode else {
        let link = builder.make_in(folder, |link| os::symlink(os::path_from_bytes(contents), link));
        return Ok(link?.into_temp_path());
    };
    let mut draft = builder.tempfile_in(folder)?;
    draft.write_all(contents)?;
    draft.as_file().set_permissions(os::permissions(mode))?;
    Ok(draft.into_temp_path())
}

/// The part of an offer that goes through git.
struct Checkout<'a> {
    cx: &'a Context,
    store: &'a Store,
    offer: &'a Offer,
    tree: &'a Tree,
    outcome: &'a mut Outcome,
}

impl Checkout<'_> {
    fn restore(&mut self, repos: &Repos) {
        let (offer, root) = (self.offer, &*self.tree.root);
        let roots = || {
            offer
                .trees
                .iter()
                .filter(|tree| tree.kind == TreeKind::Checkout)
                .map(|tree| &*tree.root)
        };
        let is_ours =
            |item: &&Item| roots().filter(|top| item.path.starts_with(top)).max() == Some(root);
        let items: Vec<_> = offer.items.iter().filter(is_ours).collect();
        let is_revived = items
            .iter()
            .any(|item| item.path == root.join(".git/HEAD") || item.path == root.join(".git"));
        let items: Vec<_> = items.into_iter().filter(|item| item.as_file().is_none()).collect();
        let Some(repo) = repos.at(root) else {
            if !items.is_empty() {
                let why = anyhow!("is not a git repository, which branches and stashes need");
                self.outcome.note(root, Err(why));
            }
            return;
        };
        if is_revived {
            // Git wants these folders even when they are empty, and only files are saved.
            let make = |name| fs::create_dir_all(repo.common_dir.join(name));
            self.outcome
                .note(root, ["refs", "objects"].into_iter().try_for_each(make).map_err(Into::into));
        }
        let clean: Vec<_> = items.iter().filter(|item| matches!(item.what, What::Clean)).collect();
        let mut missing: Vec<_> = clean.iter().map(|item| item.path.clone()).collect();
        if is_revived && let Ok(status) = repo.status() {
            let deleted =
                status.changed.iter().filter(|file| file.worktree == WorktreeState::Deleted);
            let was_clean = |path: &PathBuf| {
                !self.tree.files.contains_key(&**path) && is_within(path, &offer.paths)
            };
            missing = deleted.map(|file| file.path.clone()).filter(was_clean).collect();
        }
        if !missing.is_empty() {
            let is_trusted =
                self.cx.project.trusted && self.cx.project.main_checkout == repo.main_checkout();
            self.outcome.note(root, repo.check_out(&missing, is_trusted).map_err(Into::into));
        }
        for item in items {
            let result = self.put_back_in_git(&repo, item);
            self.outcome.note(&item.path, result);
        }
    }

    fn put_back_in_git(&mut self, repo: &Repo, item: &Item) -> Result<()> {
        match &item.what {
            &What::Staged { blob, is_program } => {
                repo.stage(&item.path, &self.store.objects.read(blob.digest)?, is_program)?;
            }
            What::Branch { name, commit } if repo.tips()?.branches.get(name) != Some(commit) => {
                self.supply(repo, commit)?;
                let is_free = name != "HEAD" && repo.create_branch(name, commit).is_ok();
                if !is_free {
                    let stem = if name == "HEAD" { "detached" } else { name };
                    let other = format!("{stem}-restored-{}", self.offer.snapshot.id);
                    repo.create_branch(&other, commit)?;
                    self.outcome.renamed.push((name.clone(), other));
                }
            }
            What::Stash(stash) if !repo.tips()?.commits().any(|tip| tip == stash.commit) => {
                self.supply(repo, &stash.commit)?;
                repo.add_stash(stash)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives git the commit's objects again, if it has thrown them away.
    fn supply(&self, repo: &Repo, commit: &str) -> Result<()> {
        if repo.resolve(commit)?.is_none() {
            let pack = self.tree.unpushed.with_context(|| format!("git no longer has {commit}"))?;
            repo.add_pack(&self.store.objects.read(pack.digest)?)?;
        }
        Ok(())
    }
}
