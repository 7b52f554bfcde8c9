//! The content-addressed store of uncommitted work.
//!
//! Objects are written before the trees that name them, and trees before the snapshots that name
//! those. Pruning goes the other way. So a process killed at any point leaves only litter.

mod format;
mod objects;
pub mod offer;
mod prune;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context as _, Result};
pub use format::{Blob, Entry, Fate, File, Gap, Lost, Snapshot, Staged, Standing, Tree, TreeKind};
pub use objects::{Digest, Objects};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::document::{Document, creating_parent};
use crate::config::Undo;
use crate::context::Context;
use crate::os;
use crate::paths::Name;

/// A hookkit with another format uses another folder, and so never prunes what it cannot read.
const FOLDER: &str = "snapshots/v1";
const DAY_SECONDS: i64 = 24 * 60 * 60;
/// For this long, one snapshot stands for every call that finds the same work.
const SHARED_FOR_SECONDS: i64 = 60 * 60;

#[derive(Debug)]
pub struct Store {
    dir: PathBuf,
    pub objects: Objects,
    pub bounds: Bounds,
    was_damaged: AtomicBool,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub file_bytes: u64,
    pub store_bytes: u64,
    pub age_seconds: i64,
}

/// The store's running state. All of it can be worked out again.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The last tree of each root, whose stamps spare the next look its reading.
    pub latest: BTreeMap<Name, Digest>,
    last_id: u64,
    /// The trees and the time of the last snapshot.
    last_trees: Vec<Digest>,
    last_time: i64,
    bytes: u64,
    pruned_time: i64,
    pruned_id: u64,
    /// When all that the store holds will be too old.
    expires: i64,
}

impl Bounds {
    pub fn of(config: &Undo) -> Self {
        let days = i64::try_from(config.max_age_days).unwrap_or(i64::MAX);
        Self {
            file_bytes: config.max_file_mb.saturating_mul(1 << 20),
            store_bytes: config.max_store_mb.saturating_mul(1 << 20),
            age_seconds: days.saturating_mul(DAY_SECONDS),
        }
    }

    /// Half the store, so that the snapshot before a loss and the one after it both fit.
    pub fn snapshot_bytes(&self) -> u64 {
        self.store_bytes / 2
    }
}

impl Store {
    pub fn new(project_dir: &Path, config: &Undo) -> Self {
        let dir = project_dir.join(FOLDER);
        let (objects, bounds) = (Objects::in_store(&dir), Bounds::of(config));
        Self { dir, objects, bounds, was_damaged: AtomicBool::new(false) }
    }

    pub fn of(cx: &Context) -> Self {
        Self::new(&cx.project.state_dir, &cx.config().undo)
    }

    pub fn exists(&self) -> bool {
        self.dir.exists()
    }

    /// Writes to a nameless file where contents would go, without making the store.
    pub fn try_writing(&self) -> Result<()> {
        let folder = self.objects.dir.ancestors().find(|up| up.exists()).unwrap_or(&self.dir);
        let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&[0; 4096]));
        written.with_context(|| format!("cannot write in {}", folder.display()))
    }

    /// Whether this process has met a file of the store's that it could not read.
    pub fn was_damaged(&self) -> bool {
        self.was_damaged.load(Ordering::Relaxed)
    }

    fn note_damage(&self) {
        self.was_damaged.store(true, Ordering::Relaxed);
    }

    /// Keeps pruning away, while it lives, from objects that no snapshot names yet.
    pub fn hold(&self) -> Result<fs::File> {
        let lock = self.lock_file()?;
        lock.lock_shared().context("cannot lock the snapshot store")?;
        Ok(lock)
    }

    /// The same, unless the store is yet to be made or is being pruned.
    pub fn hold_at_once(&self) -> Option<fs::File> {
        fs::File::open(self.dir.join("lock")).ok().filter(|lock| lock.try_lock_shared().is_ok())
    }

    fn lock_file(&self) -> Result<fs::File> {
        let path = self.dir.join("lock");
        creating_parent(&path, || os::open_to_append(&path))
            .with_context(|| format!("cannot write in {}", self.dir.display()))
    }

    pub fn read_tree(&self, digest: Digest) -> Result<Tree> {
        let tree = self.objects.read(digest).and_then(|bytes| Ok(postcard::from_bytes(&bytes)?));
        tree.inspect_err(|_| self.note_damage())
    }

    pub fn read_trees(&self, digests: &[Digest]) -> Result<Vec<Tree>> {
        digests.iter().map(|&digest| self.read_tree(digest)).collect()
    }

    pub fn write_tree(&self, tree: &Tree) -> Result<Digest> {
        let stored = self.objects.put(&postcard::to_stdvec(tree)?);
        Ok(stored.with_context(|| format!("cannot write in {}", self.dir.display()))?.digest)
    }

    fn ledger_file(&self) -> Document<Ledger> {
        Document::at(self.dir.join("ledger.json"))
    }

    pub fn ledger(&self) -> Ledger {
        let file = self.ledger_file();
        let loaded = file.load();
        if loaded.is_err() && file.remove().is_ok() {
            self.note_damage();
        }
        loaded.ok().flatten().unwrap_or_default()
    }

    /// Makes these trees the latest of their roots, and adds `snapshot` under the next id.
    pub fn record(&self, latest: &[(Name, Digest)], snapshot: Option<Snapshot>) -> Result<u64> {
        self.ledger_file().update(|ledger| {
            ledger.latest.extend(latest.iter().cloned());
            ledger.bytes += self.objects.added.swap(0, Ordering::Relaxed);
            ledger.expires = now().saturating_add(self.bounds.age_seconds);
            let Some(mut snapshot) = snapshot else { return Ok(ledger.last_id) };
            if ledger.last_id == 0 || self.snapshot_file(ledger.last_id + 1).path().exists() {
                ledger.last_id = self.ids().first().copied().unwrap_or(0);
            }
            ledger.last_id += 1;
            snapshot.id = ledger.last_id;
            (ledger.last_trees, ledger.last_time) = (snapshot.trees.clone(), snapshot.time);
            self.snapshot_file(snapshot.id).save(&snapshot).map(|()| snapshot.id)
        })?
    }

    /// Rewrites a snapshot that has been recorded.
    pub fn amend(&self, snapshot: &Snapshot) -> Result<()> {
        self.snapshot_file(snapshot.id).save(snapshot)
    }

    fn snapshot_file(&self, id: u64) -> Document<Snapshot> {
        Document::at(self.dir.join(format!("list/{id}.json")))
    }

    pub fn snapshot(&self, id: u64) -> Result<Option<Snapshot>> {
        self.snapshot_file(id).load().inspect_err(|_| self.note_damage())
    }

    /// Newest first, leaving out any that are damaged.
    pub fn snapshots(&self) -> impl Iterator<Item = Snapshot> {
        self.ids().into_iter().filter_map(|id| self.snapshot(id).ok()?)
    }

    /// Newest first.
    pub fn ids(&self) -> Vec<u64> {
        let id =
            |file: fs::DirEntry| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok();
        let mut ids: Vec<u64> = files_in(&self.dir.join("list")).filter_map(id).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    /// What is known of a call between its two looks.
    pub fn open_call<T: Serialize + DeserializeOwned>(&self, id: &str) -> Document<T> {
        Document::at(self.dir.join("calls").join(super::key(id.as_bytes()) + ".json"))
    }

    /// The open call that was written last.
    pub fn last_open_call<T: Serialize + DeserializeOwned>(&self) -> Option<T> {
        let newest = files_in(&self.dir.join("calls"))
            .filter(|file| file.file_name().as_encoded_bytes().ends_with(b".json"))
            .max_by_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok())?;
        Document::at(newest.path()).load().ok()?
    }
}

impl Ledger {
    /// Whether a recent snapshot already holds just these trees.
    pub fn has_snapshot_of(&self, trees: &[Digest]) -> bool {
        self.last_trees == trees && now() - self.last_time < SHARED_FOR_SECONDS
    }
}

/// In seconds since 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub fn now_ns() -> i64 {
    i64::try_from(jiff::Timestamp::now().as_nanosecond()).unwrap_or(i64::MAX)
}

fn files_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
