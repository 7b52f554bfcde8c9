//! What deleting, writing, copying and moving do to the ledger.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::ledger::{Blow, Cargo, in_history};
use super::replay::{Replay, Result};
use crate::checks::undo;
use crate::effect::{Author, Effect, Spelling, Step, Write, WriteMode};
use crate::eval::hole;
use crate::os;
use crate::paths::{self, rebased};
use crate::programs::git::{EXPORTS, Overwrite};
use crate::repo::Repo;

impl Replay<'_> {
    pub(super) fn delete(&mut self, path: &Path, recursive: bool, spelling: &Spelling) -> Result {
        let sweeps = *spelling == Spelling::Found || hole::path_has_holes(path);
        for place in self.places_at(path, recursive)? {
            let named = *spelling == Spelling::Named && place == path;
            let recursive = sweeps || place != path;
            self.ledger.clear(&place, Blow::Delete { named, recursive }, self.step);
        }
        self.note_removed(path);
        self.delete_git_data(path, recursive)
    }

    pub(super) fn write(&mut self, write: &Write) -> Result {
        let mut cargo = Vec::new();
        for source in &write.sources {
            if source.path.starts_with(EXPORTS) {
                self.export_ahead(&source.path)?;
            }
            for place in self.sources_at(&source.path)? {
                let taken = self.cargo(&place).into_iter();
                cargo.extend(taken.map(|held| Cargo { whole: held.whole && source.whole, ..held }));
            }
        }
        // The client makes the agent read a file before a tool of its own replaces it.
        if write.mode == WriteMode::Replace && write.author != Author::Tool {
            self.replace(&write.path, &cargo, !write.text.is_empty())?;
        }
        self.put(&write.path, &cargo);
        self.written.insert(write.path.clone());
        self.note_ignore_edit(write);
        Ok(())
    }

    pub(super) fn copy(&mut self, from: &Path, to: &Path) -> Result {
        // A copy of a folder into itself breaks off.
        if to.starts_with(from) && !hole::path_has_holes(from) {
            return Ok(());
        }
        let sources = self.sources_at(from)?;
        let is_new_text = self.was_written(from) || self.cx.is_temporary(from);
        let cargo: Vec<_> =
            sources.iter().map(|place| (rebased(place, from, to), self.cargo(place))).collect();
        for place in self.places_at(to, true)? {
            let source = if hole::path_has_holes(to) {
                from.to_path_buf()
            } else {
                rebased(&place, to, from)
            };
            let incoming = self.cargo(&source);
            let is_replaced = place == to
                || !incoming.is_empty()
                || hole::path_has_holes(from)
                || self.written.contains(&source)
                || self.is_checked_out_anew(&source, &place)
                || (source.is_file() && !self.was_removed(&source));
            if is_replaced && source != place && !self.are_alike(&source, &place) {
                self.replace(&place, &incoming, is_new_text)?;
            }
        }
        for (place, cargo) in cargo {
            self.put(&place, &cargo);
        }
        self.written.insert(to.to_path_buf());
        self.note_ignore_copy(from, to);
        Ok(())
    }

    pub(super) fn relocate(&mut self, from: &Path, to: &Path) -> Result {
        if to.starts_with(from) {
            return Ok(());
        }
        self.copy(from, to)?;
        // Where unknown files go is unknown too, which only matters if it is nowhere lasting.
        if !hole::path_has_holes(from) || self.cx.is_temporary(to) {
            for place in self.places_at(from, true)? {
                self.ledger.clear(&place, Blow::Move, self.step);
            }
            self.note_removed(from);
        }
        Ok(())
    }

    pub(super) fn overwrite(&mut self, path: &Path) -> Result {
        self.replace(path, &[], false)
    }

    /// Empties a file for `incoming`, unless that makes it an edit of what the file holds.
    fn replace(&mut self, path: &Path, incoming: &[Cargo], has_new_text: bool) -> Result {
        for place in self.places_at(path, false)? {
            let held = self.cargo(&place);
            let is_derived = held.iter().all(|old| incoming.iter().any(|new| old.work == new.work));
            let is_an_edit = is_derived || (has_new_text && self.knows_contents(&place, &held));
            if !is_an_edit {
                self.ledger.clear(&place, Blow::Overwrite, self.step);
            }
        }
        Ok(())
    }

    /// Whether the agent has seen what the file holds, so that rewriting it is an edit.
    fn knows_contents(&self, file: &Path, held: &[Cargo]) -> bool {
        held.iter().all(|held| self.ledger.work(held.work).path == file)
            && self.cx.session.as_ref().is_some_and(|session| session.has_seen(None, file))
            && undo::holds(self.cx, file)
    }

    /// The new file that a committed one, which the ledger does not follow, has been copied or moved
    /// to. No other step may have touched either.
    pub(super) fn copy_of_untouched(&self, file: &Path) -> Option<PathBuf> {
        let changes = || self.earlier().filter(|step| step.effect.may_change_files());
        let (copying, copy) = changes().find_map(|step| match &step.effect {
            Effect::Copy { from, to } | Effect::Move { from, to } if file.starts_with(from) => {
                (!to.starts_with(from)).then(|| (step, rebased(file, from, to)))
            }
            _ => None,
        })?;
        let spares = |path: &Path| {
            !hole::path_has_holes(path) && !file.starts_with(path) && !copy.starts_with(path)
        };
        let leaves_both = |step: &Step| match &step.effect {
            Effect::Write(Write { path, .. })
            | Effect::Delete { path, .. }
            | Effect::Copy { to: path, .. } => spares(path),
            Effect::Move { from, to } => spares(from) && spares(to),
            effect => matches!(effect, Effect::Create { .. }),
        };
        let is_sure = copying.settled.contains(&self.step.index) && !hole::path_has_holes(&copy);
        let mut others = changes().filter(|step| step.index != copying.index);
        (is_sure && !copy.exists() && others.all(leaves_both)).then(|| copy.clone())
    }

    /// A fresh checkout is taken to have the files that git tracks here.
    fn is_checked_out_anew(&self, source: &Path, place: &Path) -> bool {
        let is_tracked = |repo: Rc<Repo>| self.is_tracked(&repo, place) != Ok(false);
        self.checkouts.iter().any(|top| source.starts_with(top))
            && self.cx.repos.containing(place).is_some_and(is_tracked)
    }

    fn are_alike(&self, one: &Path, other: &Path) -> bool {
        let is_untouched = |file| !self.was_written(file) && !self.was_removed(file);
        is_untouched(one) && is_untouched(other) && have_same_bytes(one, other)
    }

    /// The places that a path stands for. A hole in it may be anything.
    fn places_at(&mut self, path: &Path, recursive: bool) -> Result<Vec<PathBuf>> {
        let known = hole::known_prefix(path);
        if known == path && !recursive && path.is_dir() && !path.is_symlink() {
            return Ok(Vec::new());
        }
        self.survey(known)?;
        let mut places = self.ledger.places_in(known);
        let depth = if recursive { usize::MAX } else { 1 };
        places.retain(|place| paths::upwards(place).take(depth).any(|above| could_be(path, above)));
        Ok(places)
    }

    /// The places that are certainly read along with a path.
    fn sources_at(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        if !hole::path_has_holes(path) && self.is_at_risk(path) {
            self.survey(path)?;
        }
        Ok(self.ledger.places_in(path))
    }

    fn note_removed(&mut self, path: &Path) {
        self.removed.insert(path.to_path_buf());
        self.set_ignore_file(path, || Some(String::new()));
    }

    /// Deleting a part of a git folder deletes refs, the stash, or in effect every commit.
    fn delete_git_data(&mut self, path: &Path, recursive: bool) -> Result {
        let Some(repo) = self.cx.repos.containing(path) else { return Ok(()) };
        let Ok(inside) = path.strip_prefix(&repo.common_dir).map(os::to_text) else {
            return Ok(());
        };
        if inside.ends_with(".lock") || (!recursive && path.is_dir()) || self.cx.is_temporary(path)
        {
            return Ok(());
        }
        let is_leftover = inside.contains("tmp_") || inside.starts_with("objects/info");
        let doomed = match inside.split('/').next().unwrap_or_default() {
            "objects" if is_leftover => return Ok(()),
            "objects" | "packed-refs" | "reftable" | "HEAD" => in_history(&repo),
            "index" => path.to_path_buf(),
            "refs" if inside == "refs" => in_history(&repo),
            "refs" => {
                self.delete_refs(&repo, &inside, Overwrite::Always)?;
                return self.delete_refs(
                    &repo,
                    &format!("{inside}/{}", hole::UNKNOWN),
                    Overwrite::Always,
                );
            }
            "logs" if Path::new("logs/refs/stash").starts_with(&inside) => {
                return self.drop_older_stashes(&repo);
            }
            _ => return Ok(()),
        };
        for place in self.ledger.places_in(&doomed) {
            self.ledger.clear(&place, Blow::Delete { named: false, recursive: true }, self.step);
        }
        Ok(())
    }
}

pub fn could_be(shape: &Path, path: &Path) -> bool {
    shape == path
        || (hole::path_has_holes(shape) && hole::could_be(&os::to_text(shape), &os::to_text(path)))
}

fn have_same_bytes(one: &Path, other: &Path) -> bool {
    let size = |file| fs::metadata(file).ok().filter(|meta| meta.is_file()).map(|meta| meta.len());
    size(one).is_some_and(|length| {
        length <= super::elsewhere::MOST_BYTES_COMPARED && size(other) == Some(length)
    }) && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|others| others == bytes))
}
