//! Keeps the store within its bounds.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::{DAY_SECONDS, Digest, FOLDER, Ledger, Snapshot, Store, files_in, now};
use crate::state::document::Document;

/// Of the snapshots before calls that lost nothing. The others go by age and size alone.
const MOST_PLAIN_SNAPSHOTS: usize = 500;
/// Pruning reads every tree that it keeps, and a call waits for it.
const MOST_TREE_ENTRIES: usize = 200_000;
const SNAPSHOTS_BETWEEN_PRUNES: u64 = 200;
/// No call runs this long, so a draft or an open call of this age has been abandoned.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// The objects that stay, with their sizes.
#[derive(Default)]
struct Kept {
    sizes: HashMap<Digest, u64>,
    bytes: u64,
    tree_entries: usize,
}

impl Store {
    /// Prunes if that is due and no other process is using the store.
    pub fn prune_if_due(&self) -> Result<()> {
        let ledger = self.ledger();
        let is_due = ledger.bytes > self.bounds.store_bytes
            || ledger.last_id > ledger.pruned_id + SNAPSHOTS_BETWEEN_PRUNES
            || now() - ledger.pruned_time >= self.bounds.age_seconds.min(DAY_SECONDS);
        if !is_due {
            return Ok(());
        }
        let lock = self.lock_file()?;
        if lock.try_lock().is_ok() {
            self.prune()?;
            self.remove_expired_stores();
        }
        Ok(())
    }

    fn prune(&self) -> Result<()> {
        let (mut kept, mut ledger) = (Kept::default(), self.ledger());
        let mut snapshots: Vec<Snapshot> = self.snapshots().collect();
        let oldest_kept = now().saturating_sub(self.bounds.age_seconds);
        let newest = snapshots.first().map(|snapshot| snapshot.id);
        snapshots.retain(|snapshot| snapshot.time >= oldest_kept || Some(snapshot.id) == newest);
        let last_loss = snapshots.iter().find(|snapshot| snapshot.is_losing()).map(|loss| loss.id);
        // The newest belongs to a call that may be running, and the last loss is what `undo` offers.
        let (needed, mut others): (Vec<_>, Vec<_>) =
            snapshots.into_iter().partition(|one| [newest, last_loss].contains(&Some(one.id)));
        let mut ids: Vec<u64> = needed.iter().map(|snapshot| snapshot.id).collect();
        for snapshot in &needed {
            kept.add(self, &snapshot.trees, u64::MAX);
        }
        ledger.latest.retain(|root, &mut tree| {
            root.exists() && kept.add(self, &[tree], self.bounds.store_bytes)
        });
        others.sort_by_key(|snapshot| snapshot.lost.is_empty());
        others.truncate(others.partition_point(|one| !one.lost.is_empty()) + MOST_PLAIN_SNAPSHOTS);
        // Some room is left, so that the next call need not prune again.
        let room = self.bounds.store_bytes / 5 * 4;
        for snapshot in others {
            if kept.tree_entries < MOST_TREE_ENTRIES && kept.add(self, &snapshot.trees, room) {
                ids.push(snapshot.id);
            }
        }

        (ledger.bytes, ledger.pruned_time, ledger.pruned_id) = (kept.bytes, now(), ledger.last_id);
        self.ledger_file().save(&ledger)?;
        for id in self.ids().into_iter().filter(|id| !ids.contains(id)) {
            self.snapshot_file(id).remove()?;
        }
        for object in files_in(&self.objects.dir) {
            let digest = object.file_name().to_str().and_then(Digest::parse);
            if !digest.is_some_and(|digest| kept.sizes.contains_key(&digest)) {
                fs::remove_file(object.path())?;
            }
        }
        remove_abandoned(&self.objects.drafts);
        remove_abandoned(&self.dir.join("calls"));
        Ok(())
    }

    /// The store of a project that nobody works in any more would never be pruned by itself.
    fn remove_expired_stores(&self) {
        let Some(projects) = self.dir.ancestors().nth(Path::new(FOLDER).iter().count() + 1) else {
            return;
        };
        for store in files_in(projects).map(|project| project.path().join(FOLDER)) {
            let ledger = Document::<Ledger>::at(store.join("ledger.json")).load();
            if store != self.dir
                && matches!(ledger, Ok(Some(ledger)) if ledger.expires < now())
                && let Ok(lock) = fs::File::open(store.join("lock"))
                && lock.try_lock().is_ok()
            {
                // The ledger goes last, so that an interrupted removal is taken up again.
                for part in ["list", "calls", "objects", ""] {
                    let _ = fs::remove_dir_all(store.join(part));
                }
            }
        }
    }
}

impl Kept {
    /// Keeps the trees and their contents, unless that would take more than `room` in all.
    fn add(&mut self, store: &Store, trees: &[Digest], room: u64) -> bool {
        let mut new = HashMap::new();
        for &digest in trees.iter().filter(|digest| !self.sizes.contains_key(digest)) {
            let Ok(tree) = store.read_tree(digest) else { continue };
            self.tree_entries += tree.files.len();
            new.insert(digest, store.objects.size_of(digest).unwrap_or(0));
            let unkept = tree.blobs().filter(|blob| !self.sizes.contains_key(&blob.digest));
            new.extend(unkept.map(|blob| (blob.digest, blob.size)));
        }
        let added: u64 = new.values().sum();
        let fits = added == 0 || self.bytes + added <= room;
        if fits {
            self.bytes += added;
            self.sizes.extend(new);
        }
        fits
    }
}

fn remove_abandoned(folder: &Path) {
    for file in files_in(folder) {
        let age =
            file.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        if age > Some(ABANDONED_AFTER) {
            let _ = fs::remove_file(file.path());
        }
    }
}
