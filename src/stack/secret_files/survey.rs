//! Where the secrets files are, at a cost that does not grow with the tree.
//!
//! The project is walked once in a while, and what was found is remembered. In between, a few
//! likely folders are watched through their modification times, and listed again if they change.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::context::Context;
use crate::stack::rebuildable;
use crate::state::document::Document;
use crate::{os, state};

const LIFETIME: Duration = Duration::from_mins(10);
/// File systems stamp by a clock that lags the one we read.
const CLOCK_LAG: Duration = Duration::from_millis(20);
const WATCHED_FOLDERS: usize = 48;
const ENTRIES_IN_PROJECT: usize = 60_000;
const ENTRIES_ELSEWHERE: usize = 2_000;

#[derive(Serialize, Deserialize)]
struct Survey {
    walked: SystemTime,
    refreshed: SystemTime,
    files: BTreeSet<PathBuf>,
    watched: Vec<PathBuf>,
}

/// The secrets files below a resolved folder.
pub fn below(cx: &Context, folder: &Path) -> Vec<PathBuf> {
    let root = &cx.project.root;
    let mut files = BTreeSet::new();
    if folder.starts_with(root) || root.starts_with(folder) {
        files = in_project(cx);
    }
    if !folder.starts_with(root) {
        files.extend(look(folder, ENTRIES_ELSEWHERE, |below| below != root).files);
    }
    files.into_iter().filter(|file| file.starts_with(folder)).collect()
}

fn in_project(cx: &Context) -> BTreeSet<PathBuf> {
    let root = &cx.project.root;
    let name = format!("secret-files-{}.json", state::key(root.as_os_str().as_encoded_bytes()));
    let document = Document::<Survey>::at(cx.project.state_dir.join(name));
    let is_fresh = |survey: &Survey| survey.walked.elapsed().is_ok_and(|age| age < LIFETIME);
    let (survey, is_new) = match document.load().ok().flatten().filter(is_fresh) {
        Some(mut survey) => {
            let changed = survey.refresh();
            (survey, changed)
        }
        None => (Survey::of(root), true),
    };
    if is_new && (cx.session.is_some() || cx.project.trusted) {
        // Without the record, the next search walks again.
        let _ = document.save(&survey);
    }
    survey.files
}

impl Survey {
    fn of(root: &Path) -> Self {
        let walked = SystemTime::now() - CLOCK_LAG;
        let Sighting { files, mut folders } = look(root, ENTRIES_IN_PROJECT, |_| true);
        folders.sort_by_key(|(folder, is_likely)| !is_likely && folder != root);
        let watched = folders.into_iter().take(WATCHED_FOLDERS).map(|(folder, _)| folder).collect();
        Self { walked, refreshed: walked, files, watched }
    }

    /// Whether a watched folder has changed.
    fn refresh(&mut self) -> bool {
        let (since, now) = (self.refreshed, SystemTime::now() - CLOCK_LAG);
        let has_changed = |folder: &Path| {
            fs::metadata(folder).and_then(|meta| meta.modified()).is_ok_and(|at| at >= since)
        };
        let changed: Vec<_> = self.watched.iter().filter(|it| has_changed(it)).cloned().collect();
        for folder in &changed {
            let sighting = look(folder, ENTRIES_ELSEWHERE, has_changed);
            self.files.extend(sighting.files);
            for (folder, _) in sighting.folders {
                if self.watched.len() < 2 * WATCHED_FOLDERS && !self.watched.contains(&folder) {
                    self.watched.push(folder);
                }
            }
        }
        self.refreshed = now;
        !changed.is_empty()
    }
}

#[derive(Default)]
struct Sighting {
    files: BTreeSet<PathBuf>,
    /// Shallowest first, and whether each holds a secrets file or a template of one.
    folders: Vec<(PathBuf, bool)>,
}

/// Breadth first, since secrets sit near the top, until `budget` entries have been seen.
fn look(top: &Path, mut budget: usize, enters: impl Fn(&Path) -> bool) -> Sighting {
    let mut sighting = Sighting::default();
    let mut queue = VecDeque::from([top.to_path_buf()]);
    while let Some(folder) = queue.pop_front().filter(|_| budget > 0) {
        let mut is_likely = false;
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            budget = budget.saturating_sub(1);
            let (path, name) = (entry.path(), os::to_text(entry.file_name()));
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                is_likely |= name.starts_with(".env");
                if is_worth_reading(&path, top) {
                    is_likely = true;
                    sighting.files.insert(path);
                }
            } else if name == ".git" || rebuildable::is_never_work(&name) || !enters(&path) {
                continue;
            } else if matches!(&*name, ".ssh" | ".aws" | "secrets") {
                queue.push_front(path);
            } else {
                queue.push_back(path);
            }
        }
        sighting.folders.push((folder, is_likely));
    }
    sighting
}

/// A test suite may hold hundreds of keys, which every search would otherwise have to read.
fn is_worth_reading(path: &Path, top: &Path) -> bool {
    match super::kind(path) {
        None | Some(Kind::Trust) => false,
        Some(Kind::Key) => {
            !path.ancestors().take_while(|above| *above != top).any(super::is_named_for_tests)
        }
        Some(_) => true,
    }
}
