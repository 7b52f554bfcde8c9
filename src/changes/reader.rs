//! Brings files into the store, within its bounds, reading only those that have changed.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::SNAPSHOT;
use crate::context::Context;
use crate::limits;
use crate::os::{self, Stamp};
use crate::state::snapshots::{self, Blob, File, Gap, Store, Tree};

/// Below this much work, starting threads costs more than it saves.
const WORTH_SHARING_BYTES: u64 = 2 << 20;
const WORTH_SHARING_STAMPS: usize = 1000;
const STAMPED_AT_ONCE: usize = 64;
/// Creating a file costs about as much as copying this much.
const BYTES_PER_FILE: u64 = 32 << 10;
const MOST_THREADS: usize = 4;
/// The stored copies that one look checks for damage, besides urgent ones. Others get their turn.
const MOST_CHECKED: usize = 256;
/// A slow disk must not use up the time that the guard has for its verdict.
const MOST_TIME_AHEAD: Duration = Duration::from_millis(300);

pub struct Reader<'a> {
    pub store: &'a Store,
    /// With `undo` off, files are only stamped.
    keeps_contents: bool,
    /// In nanoseconds since 1970.
    pub started: i64,
    deadline: Instant,
    room: u64,
    /// The first time that the store could not be written.
    pub failure: Option<io::Error>,
}

/// An earlier tree, and what [`Reader::unchanged_in`] has said of it.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub tree: &'a Tree,
    pub unchanged: &'a [bool],
}

/// A file whose contents are yet to be stored.
struct Unread<'a> {
    path: &'a Path,
    file: &'a mut File,
    is_urgent: bool,
}

impl<'a> Reader<'a> {
    pub fn new(cx: &Context, store: &'a Store) -> Self {
        Self {
            store,
            keeps_contents: cx.is_on(&SNAPSHOT),
            started: snapshots::now_ns(),
            deadline: Instant::now() + limits::WORK,
            room: store.bounds.snapshot_bytes(),
            failure: None,
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// For each file of an earlier look, whether it is as it was and its copy is sound. This is
    /// worked out while git is at work.
    pub fn unchanged_in(&self, earlier: &Tree) -> Vec<bool> {
        let (files, deadline) = (&*earlier.files, Instant::now() + MOST_TIME_AHEAD);
        let is_unchanged = |index| {
            files.get_indexed(index).is_some_and(|(path, was)| {
                was.file.is_none_or(|file| file.contents.is_ok())
                    && self.as_it_is(path, was.file, self.is_turn_of(index, files.len()))
                        == was.file
            })
        };
        let mut unchanged = vec![false; files.len()];
        let shares = unchanged.chunks_mut(STAMPED_AT_ONCE).enumerate();
        work_through(shares, files.len() > WORTH_SHARING_STAMPS, |(number, share)| {
            if Instant::now() < deadline {
                let indices = number * STAMPED_AT_ONCE..;
                share.iter_mut().zip(indices).for_each(|(it, index)| *it = is_unchanged(index));
            }
        });
        unchanged
    }

    /// Takes all of an earlier tree's files as read, if none needs another look and they fit.
    pub fn keep_all(&mut self, known: Known, is_urgent: &dyn Fn(&Path) -> bool) -> bool {
        let room = self.room;
        let is_kept = known.tree.files.iter().enumerate().all(|(index, (path, was))| {
            self.needs_no_look(known, index, || is_urgent(path))
                && was.blob().is_none_or(|blob| self.take_room(blob.size).is_ok())
        });
        if !is_kept {
            self.room = room;
        }
        is_kept
    }

    fn needs_no_look(&self, known: Known, index: usize, is_urgent: impl Fn() -> bool) -> bool {
        known.unchanged.get(index) == Some(&true)
            && (self.is_turn_of(index, known.tree.files.len()) || !is_urgent())
    }

    /// Each of the sorted paths as it is now, or `None` where there is no file or symlink. Where
    /// room or time runs out, urgent files come first and then small ones.
    pub fn read(
        &mut self,
        paths: &[&Path],
        known: Option<Known>,
        is_urgent: &dyn Fn(&Path) -> bool,
    ) -> Vec<Option<File>> {
        let nothing = Tree::default();
        let known = known.unwrap_or(Known { tree: &nothing, unchanged: &[] });
        let mut find = known.tree.finder();
        let look_at = |&path: &&Path| match find(path) {
            Some((index, was)) if self.needs_no_look(known, index, || is_urgent(path)) => was.file,
            Some((index, was)) => self.as_it_is(
                path,
                was.file,
                self.is_turn_of(index, known.tree.files.len()) || is_urgent(path),
            ),
            None => self.as_it_is(path, None, true),
        };
        let mut files: Vec<_> = paths.iter().map(look_at).collect();
        let mut unread = Vec::new();
        for (&path, file) in paths.iter().zip(&mut files) {
            let Some(file) = file.as_mut().filter(|_| self.keeps_contents) else { continue };
            if file.contents.and_then(|blob| self.take_room(blob.size)).is_err() {
                unread.push(Unread { path, file, is_urgent: is_urgent(path) });
            }
        }
        unread.sort_by_key(|one| (!one.is_urgent, one.file.stamp.size));
        unread.retain_mut(|one| {
            let room = self.take_room(one.file.stamp.size);
            room.map_err(|gap| one.file.contents = Err(gap)).is_ok()
        });
        self.store_all(unread);
        files
    }

    /// Stores contents that are not a file's.
    pub fn keep(&mut self, contents: &[u8]) -> Result<Blob, Gap> {
        if !self.keeps_contents {
            return Err(Gap::NotWritten);
        }
        self.room = self.room.checked_sub(contents.len() as u64).ok_or(Gap::NoRoom)?;
        self.store.objects.put(contents).map_err(|error| {
            self.failure.get_or_insert(error);
            Gap::NotWritten
        })
    }

    /// A file's stamp, with the contents that it is `known` to have if that has not changed.
    fn as_it_is(&self, path: &Path, known: Option<File>, is_checked: bool) -> Option<File> {
        let metadata = fs::symlink_metadata(path).ok()?;
        let stamp = Stamp::of(&metadata);
        let known = known.filter(|was| self.keeps_contents && was.stamp == stamp && !was.is_racy);
        let blob = known.and_then(|was| was.contents.ok());
        let blob = blob.filter(|&blob| !is_checked || self.store.objects.has(blob));
        (metadata.is_file() || metadata.is_symlink()).then(|| File {
            contents: blob.ok_or(Gap::NotWritten),
            mode: metadata.is_file().then(|| os::mode(&metadata)),
            stamp,
            is_racy: may_have_changed_since(stamp, self.started),
        })
    }

    fn is_turn_of(&self, index: usize, count: usize) -> bool {
        let turns = count.div_ceil(MOST_CHECKED);
        index % turns == (self.started / 1000) as usize % turns
    }

    fn take_room(&mut self, size: u64) -> Result<(), Gap> {
        if size > self.store.bounds.file_bytes {
            return Err(Gap::TooLarge);
        }
        self.room = self.room.checked_sub(size).ok_or(Gap::NoRoom)?;
        Ok(())
    }

    fn store_all(&mut self, unread: Vec<Unread<'_>>) {
        let failure = OnceLock::new();
        let work: u64 = unread.iter().map(|one| one.file.stamp.size + BYTES_PER_FILE).sum();
        work_through(
            unread.into_iter(),
            work >= WORTH_SHARING_BYTES,
            |Unread { path, file, .. }| {
                file.contents = if Instant::now() > self.deadline {
                    Err(Gap::NoTime)
                } else {
                    let stored =
                        self.store.objects.put_path(path, file.mode.is_none(), file.stamp.size);
                    stored.unwrap_or_else(|error| {
                        failure.get_or_init(|| error);
                        Err(Gap::NotWritten)
                    })
                };
            },
        );
        self.failure = self.failure.take().or(failure.into_inner());
    }
}

/// Takes the jobs in order, on several threads if there is enough work to share.
fn work_through<T>(jobs: impl Iterator<Item = T> + Send, is_shared: bool, work: impl Fn(T) + Sync) {
    let jobs = Mutex::new(jobs);
    let worker = || std::iter::from_fn(|| jobs.lock().ok()?.next()).for_each(&work);
    let threads = is_shared.then(thread::available_parallelism).and_then(Result::ok);
    thread::scope(|scope| {
        for _ in 1..threads.map_or(1, usize::from).min(MOST_THREADS) {
            scope.spawn(worker);
        }
        worker();
    });
}

/// Whether a file may have been written at or after a moment. File systems keep coarse time: a
/// tick of the kernel's clock at best, and two seconds at worst.
pub fn may_have_changed_since(stamp: Stamp, moment_ns: i64) -> bool {
    const SECOND_NS: i64 = 1_000_000_000;
    let tick = if stamp.changed_ns % SECOND_NS == 0 { 2 * SECOND_NS } else { SECOND_NS / 50 };
    stamp.changed_ns.saturating_add(tick) >= moment_ns
}
