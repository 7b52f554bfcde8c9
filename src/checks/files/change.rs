//! Every way of changing a file, in the one form that the policies judge.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::context::Context;
use crate::effect::{Author, Effect, Spelling, Step, Write};
use crate::stack::rebuildable;
use crate::verdict::{Finding, Rule};

pub(super) struct Change<'a> {
    pub step: &'a Step,
    pub earlier: &'a [Step],
    pub path: Cow<'a, Path>,
    pub how: How<'a>,
}

pub(super) enum How<'a> {
    Written(&'a Write),
    /// It becomes a copy of this file, or this file under a new name.
    ReplacedBy(Cow<'a, Path>),
    /// It becomes a symlink to this file.
    Linked(PathBuf),
    Removed(&'a Spelling),
}

pub(super) fn all(steps: &[Step]) -> Vec<Change<'_>> {
    let mut changes = Vec::new();
    for (at, step) in steps.iter().enumerate().filter(|(_, step)| is_meant(step)) {
        let mut add = |path, how| changes.push(Change { step, earlier: &steps[..at], path, how });
        match &step.effect {
            Effect::Write(write) => add(Cow::from(&write.path), How::Written(write)),
            Effect::Delete { path, spelling, .. } => add(path.into(), How::Removed(spelling)),
            Effect::Link { path, target } => {
                add(
                    path.into(),
                    How::Linked(crate::paths::lexical(&path.with_file_name("").join(target))),
                );
            }
            Effect::Move { from, to } => {
                add(from.into(), How::Removed(&Spelling::Named));
                add(to.into(), How::ReplacedBy(from.into()));
            }
            Effect::Copy { from, to } if from.is_dir() && to.is_dir() => {
                for inside in near_files(from) {
                    add(to.join(&inside).into(), How::ReplacedBy(from.join(inside).into()));
                }
            }
            Effect::Copy { from, to } => add(to.into(), How::ReplacedBy(from.into())),
            _ => {}
        }
    }
    changes
}

/// A copy that fails only for want of its source or its folder is still an attempt on its target.
fn is_meant(step: &Step) -> bool {
    let lacks_a_part = || match &step.effect {
        Effect::Copy { from, to } | Effect::Move { from, to } => {
            !from.exists() || to.parent().is_some_and(|folder| !folder.exists())
        }
        _ => false,
    };
    step.host.is_none() && (step.reachable || lacks_a_part())
}

/// The files near the top of a folder, where settings and secrets live, relative to it.
fn near_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    const MOST_ENTRIES: usize = 2000;
    let walk = WalkDir::new(folder).max_depth(3).into_iter();
    let entries = walk.filter_entry(|it| !rebuildable::is_tool_folder(it.path()));
    let files = entries.flatten().take(MOST_ENTRIES).filter(|it| !it.file_type().is_dir());
    files.filter_map(move |file| Some(file.path().strip_prefix(folder).ok()?.to_path_buf()))
}

impl Change<'_> {
    pub fn is_removal(&self) -> bool {
        matches!(self.how, How::Removed(_))
    }

    pub fn exists(&self) -> bool {
        self.path.symlink_metadata().is_ok()
    }

    /// The files that the new contents come from.
    pub fn sources(&self) -> Vec<&Path> {
        match &self.how {
            How::Written(write) => write.sources.iter().map(|source| &*source.path).collect(),
            How::ReplacedBy(source) => vec![source],
            How::Linked(target) => vec![target],
            How::Removed(_) => Vec::new(),
        }
    }

    /// The one file that this becomes a copy of.
    pub fn copied_from(&self) -> Option<&Path> {
        match &self.how {
            How::ReplacedBy(source) => Some(source),
            How::Written(Write { sources, author: Author::Hand, .. }) => {
                // What git prints of a commit has no file behind it.
                sources.first().map(|source| &*source.path).filter(|path| !path.starts_with("/dev"))
            }
            _ => None,
        }
    }

    /// Whether an earlier step has saved the file under the name `copy`.
    pub fn was_copied_to(&self, copy: &Path) -> bool {
        self.earlier.iter().any(|step| match &step.effect {
            Effect::Copy { from, to } | Effect::Move { from, to } => {
                *from == *self.path && to == copy
            }
            _ => false,
        })
    }

    /// Whether the agent composes the new text, here or in a file that this step puts in place.
    pub fn is_by_hand(&self) -> bool {
        let is_composed = |write: &Write| {
            let is_copy = !write.sources.is_empty()
                && write.sources.iter().all(|source| source.whole && source.path != write.path);
            write.author == Author::Tool || (write.author == Author::Hand && !is_copy)
        };
        match &self.how {
            How::Written(write) => is_composed(write),
            How::ReplacedBy(source) => self.earlier.iter().any(|step| {
                matches!(&step.effect, Effect::Write(write) if write.path == **source && is_composed(write))
            }),
            How::Linked(_) | How::Removed(_) => false,
        }
    }

    /// `rest` follows "would change FILE, ".
    pub fn finding(&self, cx: &Context, rule: &Rule, rest: &str) -> Finding {
        let verb = match self.how {
            How::Removed(_) => "remove",
            _ if self.exists() => "change",
            _ => "write",
        };
        let reason = format!("would {verb} {}, {rest}", cx.show(&self.path));
        Finding::at(rule, self.step, reason).with_paths([self.path.to_path_buf()])
    }
}
