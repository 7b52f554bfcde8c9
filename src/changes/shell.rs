//! The two looks around a shell call, and the record that carries the first to the second.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::compare::Comparison;
use super::head_start::{Checked, begin_status_here};
use super::look::Look;
use super::reach::{Kind, Reach};
use super::reader::Reader;
use super::{Change, Notice, Repaired, SNAPSHOT, lost, update_authorship};
use crate::context::Context;
use crate::event::Ending;
use crate::paths::Name;
use crate::state::document::Document;
use crate::state::redact;
use crate::state::session::Session;
use crate::state::snapshots::{self, Digest, Fate, Snapshot, Standing, Store, Tree, TreeKind};

/// No hook says when a background command ends, so it is a suspect for this long.
const WATCHED_FOR_SECONDS: i64 = 30 * 60;

/// A call between its two looks.
#[derive(Debug, Serialize, Deserialize)]
struct OpenCall {
    /// Its id is 0 until it is recorded for this call's sake.
    snapshot: Snapshot,
    reach: Reach,
    /// When the first look began, in nanoseconds since 1970.
    since: i64,
    is_in_background: bool,
}

/// The newest tree of each root.
type Latest = Vec<(Name, Digest)>;

pub struct Looks<'a> {
    pub cx: &'a Context,
    pub store: &'a Store,
}

impl Looks<'_> {
    /// Takes the snapshot. After an error, part of the work may still have been saved.
    pub fn before(
        &self,
        call_id: &str,
        command: &str,
        reach: Reach,
        checked: Option<Checked>,
    ) -> Result<()> {
        let hold = self.store.hold()?;
        let ledger = self.store.ledger();
        let mut look = self.look(&reach);
        let trees = look.everywhere(&ledger.latest, checked);
        let (digests, latest) = self.write(&trees, &look.unchanged, &ledger)?;
        let (time, command) = (snapshots::now(), redact::safe_to_keep(command));
        let mut snapshot = Snapshot { time, command, trees: digests, ..Snapshot::default() };
        if !trees.is_empty() && !ledger.has_snapshot_of(&snapshot.trees) {
            snapshot.id = self.store.record(&latest, Some(snapshot.clone()))?;
        } else if !latest.is_empty() {
            self.store.record(&latest, None)?;
        }
        let (since, git_failure, write_failure) =
            (look.reader.started, look.failure, look.reader.failure);
        let call = OpenCall { snapshot, reach, since, is_in_background: false };
        self.open_call(call_id).save(&call)?;
        if let Some(watched) = self.watched() {
            self.settle_against(&watched, &trees)?;
            self.watch(watched, &call.snapshot.trees, since)?;
        }
        drop(hold);
        self.store.prune_if_due()?;
        write_failure.map_or(Ok(()), Err).context("cannot write to the snapshot store")?;
        git_failure.map_or(Ok(()), Err)?;
        anyhow::ensure!(!self.store.was_damaged(), Repaired);
        Ok(())
    }

    pub fn after(&self, session: &Session, call_id: &str, ending: &Ending) -> Result<Vec<Change>> {
        let file = self.open_call(call_id);
        let Ok(Some(call)) = file.load() else { return Ok(Vec::new()) };
        let mut look = self.look(&call.reach);
        begin_status_here(self.cx);
        file.remove()?;
        let _hold = self.store.hold()?;
        let before = self.store.read_trees(&call.snapshot.trees)?;
        let after: Vec<_> = before.iter().map(|tree| look.again(tree)).collect();
        let pairs = before.iter().zip(&after);
        let mut comparisons: Vec<_> = pairs
            .map(|(before, after)| Comparison::new(&mut look, before, after, call.since))
            .collect();
        self.record_loss(&call, &comparisons)?;

        comparisons.retain(|one| one.before.kind != TreeKind::GitData);
        note_writes(session, &comparisons, &call.reach)?;
        let changes = comparisons.iter().flat_map(|one| one.changes(&call.reach)).collect();
        let since = look.reader.started;
        let is_unchanged = before == after;
        let watched =
            if matches!(ending, Ending::Background { .. }) { Some(call) } else { self.watched() };
        if !is_unchanged || watched.is_some() {
            let (digests, latest) = self.write(&after, &[], &self.store.ledger())?;
            self.store.record(&latest, None)?;
            watched.map_or(Ok(()), |watched| self.watch(watched, &digests, since))?;
        }
        Ok(changes)
    }

    /// Takes the second look for the last call, if no hook has: it was killed, is still running,
    /// or took the hooks away.
    pub fn settle_last_call(&self) -> Result<()> {
        let last_loss = self.store.snapshots().find(|snapshot| !snapshot.lost.is_empty());
        let is_later = |call: &OpenCall| last_loss.is_none_or(|loss| loss.recorded_ns < call.since);
        let Some(call) = self.store.last_open_call().filter(is_later) else { return Ok(()) };
        let _hold = self.store.hold()?;
        self.settle_against(&call, &[])
    }

    /// Records what an open call has lost so far. `known` are trees as they are now.
    fn settle_against(&self, call: &OpenCall, known: &[Tree]) -> Result<()> {
        let Ok(before) = self.store.read_trees(&call.snapshot.trees) else { return Ok(()) };
        let mut look = self.look(&call.reach);
        let now = |tree: &Tree| known.iter().find(|now| now.root == tree.root).cloned();
        let after: Vec<_> =
            before.iter().map(|tree| now(tree).unwrap_or_else(|| look.again(tree))).collect();
        let pairs = before.iter().zip(&after);
        let comparisons: Vec<_> = pairs
            .map(|(before, after)| Comparison::new(&mut look, before, after, call.since))
            .collect();
        self.record_loss(call, &comparisons)
    }

    fn record_loss(&self, call: &OpenCall, comparisons: &[Comparison<'_>]) -> Result<()> {
        if !self.cx.is_on(&SNAPSHOT) {
            return Ok(());
        }
        let mut lost = lost::find(self.store, comparisons, &call.reach);
        let authorship = LazyCell::new(|| {
            let record = self.cx.session.as_ref().and_then(|one| one.authorship().load().ok()?);
            record.unwrap_or_default()
        });
        let is_agents = |path: &Path, contents: Option<Digest>| {
            contents.is_some() && authorship.left_in(path) == Some(contents)
        };
        if call.reach.has(Kind::Undo) {
            lost.retain(|lost| lost.left.is_none());
        }
        if call.is_in_background {
            // Between calls, files are also edited by tools and by hand.
            lost.retain(|lost| {
                lost.fate != Fate::Overwritten
                    && !is_agents(&lost.path, Digest::of_file(&lost.path))
            });
        }
        if lost.iter().all(|lost| lost.fate == Fate::DeletedWhileClean) {
            return Ok(());
        }
        let mut snapshot =
            Snapshot { lost, recorded_ns: snapshots::now_ns(), ..call.snapshot.clone() };
        let is_newest = self
            .store
            .snapshots()
            .next()
            .is_some_and(|newest| newest.id == snapshot.id && newest.lost.is_empty());
        if is_newest {
            self.store.amend(&snapshot)?;
        } else {
            snapshot.id = self.store.record(&[], Some(snapshot.clone()))?;
        }
        let (mut saved, mut unsaved) = (Vec::new(), Vec::new());
        for lost in snapshot.lost {
            let was = comparisons.iter().find_map(|one| one.before.files.get(&lost.path));
            let was_agents = || is_agents(&lost.path, was.and_then(|was| was.file?.digest()));
            if !lost::is_expected(&call.reach, &lost, was, was_agents) {
                let is_saved =
                    was.is_none_or(|was| was.blob().is_some() || lost.fate == Fate::Unstaged);
                if is_saved { saved.push(lost) } else { unsaved.push(lost) }
            }
        }
        let command = call.is_in_background.then(|| snapshot.command.clone());
        Notice { id: snapshot.id, background_command: command, saved, unsaved }.queue(self.cx)
    }

    fn look<'b>(&'b self, reach: &'b Reach) -> Look<'b> {
        let reader = Reader::new(self.cx, self.store);
        Look { cx: self.cx, reach, reader, unchanged: Vec::new(), failure: None }
    }

    /// Stores the trees. Gives their digests, and those that are news to the ledger.
    fn write(
        &self,
        trees: &[Tree],
        unchanged: &[Name],
        ledger: &snapshots::Ledger,
    ) -> Result<(Vec<Digest>, Latest)> {
        let store = |tree: &Tree| match ledger.latest.get(&tree.root) {
            Some(&digest) if unchanged.contains(&tree.root) => Ok(digest),
            _ => self.store.write_tree(tree),
        };
        let digests: Vec<_> = trees.iter().map(store).collect::<Result<_>>()?;
        let lasting = trees.iter().zip(&digests).filter(|&(tree, digest)| {
            let lasts = tree.kind == TreeKind::Checkout || *tree.root == self.cx.project.root;
            lasts && ledger.latest.get(&tree.root) != Some(digest)
        });
        let latest = lasting.map(|(tree, &digest)| (tree.root.clone(), digest)).collect();
        Ok((digests, latest))
    }

    fn open_call(&self, call_id: &str) -> Document<OpenCall> {
        let session = self.cx.origin.session_id.as_deref().unwrap_or_default();
        self.store.open_call(&format!("{session}\0{call_id}"))
    }

    /// The session's last background command, while it may be running.
    fn watched(&self) -> Option<OpenCall> {
        let file = self.open_call("\0background");
        let call = file.load().ok()??;
        let is_recent = snapshots::now() - call.snapshot.time < WATCHED_FOR_SECONDS;
        if !is_recent {
            let _ = file.remove();
        }
        is_recent.then_some(call)
    }

    /// Keeps a background command open, to be judged from these trees on.
    fn watch(&self, call: OpenCall, trees: &[Digest], since: i64) -> Result<()> {
        let snapshot = Snapshot { id: 0, trees: trees.to_vec(), ..call.snapshot };
        let watched = OpenCall { snapshot, reach: call.reach, since, is_in_background: true };
        self.open_call("\0background").save(&watched)
    }
}

/// Records in the session which files the call wrote, and which of them are its own.
fn note_writes(session: &Session, comparisons: &[Comparison<'_>], reach: &Reach) -> Result<()> {
    let all =
        || comparisons.iter().flat_map(|one| one.differences.iter().map(move |each| (one, each)));
    let written: Vec<_> = all()
        .filter(|(one, each)| each.now.is_some() && !one.is_by_git(each, reach))
        .map(|(_, each)| each)
        .collect();
    if written.is_empty() {
        return Ok(());
    }
    for difference in written.iter().filter(|difference| reach.targets.contains(difference.path)) {
        session.note_seen(None, difference.path)?;
    }
    update_authorship(session, |authorship| {
        // Someone else's work may have been moved into what looks like a new file.
        let took_from_others = all().any(|(_, each)| {
            let digest = each.was.and_then(|was| was.file?.digest());
            let is_theirs = digest.is_some() && !authorship.has_created(each.path, digest);
            each.now.is_none() && is_theirs
        });
        for difference in &written {
            let left = difference.now.and_then(|file| file.digest());
            let found = match difference.was.and_then(|was| was.file) {
                Some(file) => file.digest().or(left),
                None if took_from_others && difference.standing != Some(Standing::Edited) => left,
                None => None,
            };
            authorship.wrote(difference.path, found, left);
        }
    })
}
