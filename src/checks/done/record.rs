//! One session's edits and test runs, for each checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::checkout_root;
use super::outcome::{self, LOG_TAIL, Outcome};
use super::plan::Plan;
use super::runs::TestRun;
use crate::changes::{Change, ChangeKind};
use crate::context::Context;
use crate::event::{Ending, ToolResult};
use crate::stack::rebuildable;
use crate::text::listed;
use crate::{os, state, text};

/// The oldest go first. Both bounds are for one checkout.
const MOST_EDITS: usize = 500;
const MOST_RUNS: usize = 200;
/// Getting a file's old text can cost a call to git, so a bulk change goes without.
const MOST_ORIGINALS: usize = 8;

/// Prose, media, logs and what running a program leaves behind, by extension and by name.
const NOT_CODE: &str = "md mdx markdown rst adoc asciidoc org txt text rtf pdf doc docx png jpg \
    jpeg gif svg webp avif ico bmp tif tiff heic drawio excalidraw mp3 mp4 mov webm log out pid tmp \
    bak orig rej patch diff db sqlite sqlite3 prof zip gz tgz";
const NOT_CODE_NAMES: &str = "readme license licence copying notice authors contributors \
    changelog changes news todo codeowners .gitignore .gitattributes .mailmap .editorconfig";
/// Text files that builds read.
const CODE_IN_TEXT: [&str; 3] = ["cmakelists", "requirements", "constraints"];

/// Microseconds since 1970. Parallel calls share no other clock.
pub type Time = i64;

pub fn now() -> Time {
    jiff::Timestamp::now().as_microsecond()
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// By the checkout's root.
    pub checkouts: BTreeMap<String, Checkout>,
    pub nudged_since_prompt: bool,
    /// Whether code has changed since the last nudge.
    changed_since_nudge: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Checkout {
    edits: BTreeMap<String, Edit>,
    /// In the order in which they started.
    pub runs: Vec<Recorded>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Edit {
    at: Time,
    /// The digest of the file before this session's first edit, if that is known.
    original: Option<String>,
    /// Set while the file is as it first was, as in the middle of a stash round trip.
    undone: Option<Undone>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Undone {
    at: Time,
    /// The digest of the edited file.
    edited: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recorded {
    pub at: Time,
    pub run: TestRun,
    pub outcome: Outcome,
    task: Option<Task>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Task {
    id: String,
    output: Option<PathBuf>,
}

pub fn is_code(cx: &Context, path: &Path) -> bool {
    let lower = |part: Option<_>| part.map(os::to_text).unwrap_or_default().to_lowercase();
    let (name, extension) = (lower(path.file_name()), lower(path.extension()));
    let is_read_by_builds = extension == "txt" && CODE_IN_TEXT.iter().any(|it| name.contains(it));
    let is_prose =
        listed(NOT_CODE, &extension) && !is_read_by_builds || listed(NOT_CODE_NAMES, &name);
    let Some(root) = checkout_root(cx, path).filter(|_| !is_prose) else { return false };
    let mut folders = path.strip_prefix(root).unwrap_or(path).iter().map(os::to_text);
    !folders.any(|folder| rebuildable::is_never_work(&folder) || folder == ".claude")
}

impl Record {
    pub fn may_nudge(&self) -> bool {
        self.changed_since_nudge && !self.nudged_since_prompt
    }

    /// Uses up the one nudge for this prompt and this state of the tree, if it is still there.
    pub fn take_nudge(&mut self) -> bool {
        let may = self.may_nudge();
        if may {
            (self.changed_since_nudge, self.nudged_since_prompt) = (false, true);
        }
        may
    }

    fn checkout(&mut self, cx: &Context, path: &Path) -> Option<&mut Checkout> {
        Some(self.checkouts.entry(os::to_text(checkout_root(cx, path)?)).or_default())
    }

    pub fn note_changes(&mut self, cx: &Context, changes: &[&Change], plan: Option<&Plan>) {
        for (position, change) in changes.iter().enumerate() {
            let edited_at = plan.map_or(Some(now()), |plan| plan.time_of_edit(&change.path));
            let before = || match change.kind {
                ChangeKind::Created => Some(digest(None)),
                _ if position >= MOST_ORIGINALS => None,
                _ => change.before(cx).map(|bytes| digest(Some(bytes))),
            };
            let Some(checkout) = self.checkout(cx, &change.path) else { continue };
            if edited_at.is_none() && change.kind == ChangeKind::Created {
                checkout.note_output(&change.path);
            }
            let edited_at = edited_at.filter(|_| !change.by_git);
            let is_new_edit = checkout.note_change(&change.path, edited_at, before);
            self.changed_since_nudge |= is_new_edit;
        }
    }

    pub fn note_runs(&mut self, cx: &Context, plan: Plan, result: &ToolResult) {
        let outcomes = outcome::of_runs(&plan.runs, &result.ending, &result.output);
        for (run, outcome) in plan.runs.into_iter().zip(outcomes) {
            let task = match &result.ending {
                Ending::Background { task_id, output_file } => {
                    Some(Task { id: task_id.clone(), output: output_file.clone() })
                }
                _ => None,
            };
            let target = run.selections.iter().flat_map(|selection| &selection.targets).next();
            let place = target.map_or(&run.cwd, |target| &target.path);
            let Some(Checkout { runs, .. }) = self.checkout(cx, place) else { continue };
            let position = runs.partition_point(|earlier| earlier.at <= plan.started);
            runs.insert(position, Recorded { at: plan.started, run, outcome, task });
            runs.drain(..runs.len().saturating_sub(MOST_RUNS));
        }
    }

    pub fn note_task_end(&mut self, id: &str, ending: &Ending) {
        for (recorded, output) in self.in_background(|task| task.id == id) {
            recorded.outcome = recorded.judge(ending, &output);
        }
    }

    /// Judges by their output alone the background runs whose end nobody announced.
    pub fn read_background_output(&mut self) {
        for (recorded, output) in self.in_background(|_| true) {
            recorded.run.status.shows_failure = false;
            recorded.outcome = match recorded.judge(&Ending::Failed, &output) {
                Outcome::Hidden => Outcome::Running,
                told => told,
            };
        }
    }

    fn in_background(
        &mut self,
        wanted: impl Fn(&Task) -> bool,
    ) -> impl Iterator<Item = (&mut Recorded, String)> {
        let runs = self.checkouts.values_mut().flat_map(|checkout| &mut checkout.runs);
        runs.filter_map(move |recorded| {
            let task = recorded.task.take_if(|task| wanted(task))?;
            let output = task.output.and_then(|file| text::read_tail(&file, LOG_TAIL).ok());
            Some((recorded, output.unwrap_or_default()))
        })
    }
}

impl Recorded {
    fn judge(&self, ending: &Ending, output: &str) -> Outcome {
        outcome::of_runs(std::slice::from_ref(&self.run), ending, output)[0]
    }
}

impl Checkout {
    /// The files that stand changed by this session, and when each was last edited.
    pub fn edits(&self) -> impl Iterator<Item = (PathBuf, Time)> {
        let standing = self.edits.iter().filter(|(_, edit)| edit.undone.is_none());
        standing.map(|(path, edit)| (os::to_path(path), edit.at))
    }

    fn insert(&mut self, key: String, edit: Edit) {
        self.edits.insert(key, edit);
        if self.edits.len() > MOST_EDITS {
            let oldest = self.edits.iter().min_by_key(|(_, edit)| edit.at);
            let oldest = oldest.map(|(path, _)| path.clone()).unwrap_or_default();
            self.edits.remove(&oldest);
        }
    }

    /// Notes a file that a test or a build has made, so that clearing it away is no edit.
    fn note_output(&mut self, path: &Path) {
        let key = os::to_text(path);
        if !self.edits.contains_key(&key) {
            let undone = Some(Undone { at: now(), edited: None });
            self.insert(key, Edit { at: Time::MIN, original: Some(digest(None)), undone });
        }
    }

    /// Returns whether this is a new edit. `edited_at` is `None` when git or a formatter made it.
    fn note_change(
        &mut self,
        path: &Path,
        edited_at: Option<Time>,
        before: impl Fn() -> Option<String>,
    ) -> bool {
        let key = os::to_text(path);
        let Some(edit) = self.edits.get_mut(&key) else {
            let Some(at) = edited_at else { return false };
            self.insert(key, Edit { at, original: before(), undone: None });
            return true;
        };
        let current = Some(digest(fs::read(path).ok()));
        if current == edit.original {
            edit.undone.get_or_insert_with(|| Undone { at: now(), edited: before() });
            return false;
        }
        if let Some(undone) = edit.undone.take_if(|undone| undone.edited == current) {
            // What ran in between tried the old code.
            self.runs.retain(|recorded| recorded.at < undone.at);
            return false;
        }
        let Some(at) = edited_at else { return false };
        (edit.at, edit.undone) = (at.max(edit.at), None);
        true
    }
}

fn digest(contents: Option<Vec<u8>>) -> String {
    contents.map(|bytes| state::key(&bytes)).unwrap_or_default()
}
