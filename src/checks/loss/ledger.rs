//! Each piece of work, and the places that hold it as the call goes on.
//!
//! Every place is a path. The index and new commits get made-up ones inside the git folder, so
//! that copying, moving or deleting a folder does the right thing for all that lies in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, Range};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::effect::Step;
use crate::paths::{self, Name, rebased};
use crate::programs::git::EXPORTS;
use crate::repo::Repo;

pub type WorkId = usize;

/// One version of one file, or a repository's history.
#[derive(Clone, Debug)]
pub struct Work {
    pub kind: Kind,
    /// Where it is, or would be checked out, when the call starts.
    pub path: PathBuf,
    pub repo: Option<Rc<Repo>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Untracked,
    Ignored,
    /// A file that no repository holds.
    Loose,
    Edit,
    Staged {
        blob: String,
    },
    /// In commits that the call has left no ref for.
    Committed {
        tip: String,
        name: String,
        commits: usize,
    },
    Stashed {
        commit: String,
        name: String,
    },
    /// Taken from a commit that is still held, and so not at stake.
    Borrowed,
    /// All the commits of a repository.
    History,
}

/// The steps that can rely on something having happened.
#[derive(Clone, Debug)]
pub struct Span {
    step: usize,
    settled: Range<usize>,
}

impl Span {
    pub const ALWAYS: Self = Self { step: 0, settled: 0..usize::MAX };
    const NEVER: Self = Self { step: usize::MAX, settled: 0..0 };

    pub fn of(step: &Step) -> Self {
        Self { step: step.index, settled: step.settled.clone() }
    }

    pub fn covers(&self, step: &Step) -> bool {
        self.step == step.index || self.settled.contains(&step.index)
    }
}

#[derive(Clone, Debug)]
struct Holding {
    work: WorkId,
    whole: bool,
    arrived: Span,
    /// Set once a step may have removed it.
    left: Option<Span>,
}

/// Work on its way from one place to another.
#[derive(Clone, Copy, Debug)]
pub struct Cargo {
    pub work: WorkId,
    /// False for text that only derives from the work, such as `grep`'s output.
    pub whole: bool,
    /// Whether it had certainly reached the place that it is taken from.
    pub sure: bool,
}

/// How a step goes for a place, which the exemptions turn on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blow {
    /// `named` if the command spells out this very file.
    Delete {
        named: bool,
        recursive: bool,
    },
    Overwrite,
    Move,
    /// By git.
    Discard {
        named: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Loss {
    pub work: WorkId,
    pub step: usize,
    pub blow: Blow,
}

#[derive(Debug)]
struct Entry {
    work: Work,
    /// The places that would count as keeping it, whether or not it is still there.
    lasting: Vec<Name>,
    loss: Option<Loss>,
}

#[derive(Debug, Default)]
pub struct Ledger {
    entries: Vec<Entry>,
    places: BTreeMap<Name, Vec<Holding>>,
    /// What the current step has taken out of a place, and what it has put in a lasting one.
    struck: BTreeMap<WorkId, Blow>,
    carried: BTreeSet<WorkId>,
}

impl Ledger {
    pub fn add(&mut self, work: Work) -> WorkId {
        self.entries.push(Entry { work, lasting: Vec::new(), loss: None });
        self.entries.len() - 1
    }

    pub fn work(&self, id: WorkId) -> &Work {
        &self.entries[id].work
    }

    /// Records that work is in a place when the call starts.
    pub fn find_in(&mut self, place: PathBuf, work: WorkId) {
        self.insert(place, Holding { work, whole: true, arrived: Span::ALWAYS, left: None }, true);
    }

    /// Records that `inner` is part of `outer`, and so has been wherever that has.
    pub fn include(&mut self, inner: WorkId, outer: WorkId) {
        for place in self.entries[outer].lasting.clone() {
            let holdings = self.places[&place].iter().filter(|holding| holding.work == outer);
            for holding in holdings.cloned().collect::<Vec<_>>() {
                self.insert(place.0.clone(), Holding { work: inner, ..holding }, true);
            }
        }
    }

    /// The places at or below `folder` that have ever held work.
    pub fn places_in(&self, folder: &Path) -> Vec<PathBuf> {
        let onward = self.places.range::<Path, _>((Bound::Included(folder), Bound::Unbounded));
        onward
            .map(|(place, _)| &place.0)
            .take_while(|place| paths::is_within(place, folder))
            .cloned()
            .collect()
    }

    /// What may be in a place as `step` begins.
    pub fn cargo(&self, place: &Path, step: &Step) -> Vec<Cargo> {
        let holdings = self.places.get(&Name::from(place)).into_iter().flatten();
        let present =
            holdings.filter(|held| !held.left.as_ref().is_some_and(|left| left.covers(step)));
        let cargo = |held: &Holding| Cargo {
            work: held.work,
            whole: held.whole,
            sure: held.arrived.covers(step),
        };
        present.map(cargo).collect()
    }

    /// A place that is not `lasting` keeps nothing, but work can be fetched back from it.
    pub fn put(&mut self, place: &Path, cargo: &[Cargo], lasting: bool, step: &Step) {
        for &Cargo { work, whole, sure } in cargo {
            let arrived = match sure {
                // Whatever reads git's output has waited for it, even in the same pipeline.
                true if place.starts_with(EXPORTS) => Span::ALWAYS,
                true => Span::of(step),
                false => Span::NEVER,
            };
            self.insert(place.to_path_buf(), Holding { work, whole, arrived, left: None }, lasting);
            if whole && lasting {
                self.carried.insert(work);
                if sure && step.is_certain() {
                    self.entries[work].loss = None;
                }
            }
        }
    }

    pub fn clear(&mut self, place: &Path, blow: Blow, step: &Step) {
        for work in self.withdraw(place, step, |_| true) {
            self.struck.entry(work).or_insert(blow);
        }
    }

    /// Takes work out of a place where that is known to lose nothing, and says which it was.
    pub fn withdraw(
        &mut self,
        place: &Path,
        step: &Step,
        goes: impl Fn(WorkId) -> bool,
    ) -> Vec<WorkId> {
        let mut gone = Vec::new();
        for held in self.places.get_mut(&Name::from(place)).into_iter().flatten() {
            if goes(held.work) && !held.left.as_ref().is_some_and(|left| left.covers(step)) {
                held.left = Some(Span::of(step));
                gone.extend(held.whole.then_some(held.work));
            }
        }
        gone
    }

    /// Records that work may have left a place, which can then no longer be counted on to keep it.
    pub fn doubt(&mut self, place: &Path, may_go: impl Fn(WorkId) -> bool) {
        let holdings = self.places.get_mut(place).into_iter().flatten();
        for held in holdings.filter(|held| may_go(held.work)) {
            held.left.get_or_insert(Span::NEVER);
        }
    }

    /// Records that the commits which held this work have lost their last ref.
    pub fn orphan(&mut self, work: WorkId, kind: Kind) {
        self.entries[work].work.kind = kind;
        self.struck.insert(work, Blow::Discard { named: false });
    }

    /// Ends a step: what it struck is lost, unless a lasting place certainly still holds it.
    pub fn settle(&mut self, step: &Step) {
        let carried = std::mem::take(&mut self.carried);
        for (work, blow) in std::mem::take(&mut self.struck) {
            let entry = &self.entries[work];
            let mut holdings = entry.lasting.iter().flat_map(|place| &self.places[place]);
            let is_safe = entry.work.kind == Kind::Borrowed
                || carried.contains(&work)
                || holdings.any(|held| {
                    held.work == work
                        && held.whole
                        && held.left.is_none()
                        && held.arrived.covers(step)
                });
            if !is_safe {
                self.entries[work].loss.get_or_insert(Loss { work, step: step.index, blow });
            }
        }
    }

    pub fn losses(&self) -> Vec<Loss> {
        self.entries.iter().filter_map(|entry| entry.loss.clone()).collect()
    }

    fn insert(&mut self, place: PathBuf, holding: Holding, lasting: bool) {
        let place = Name(place);
        if lasting && !self.entries[holding.work].lasting.contains(&place) {
            self.entries[holding.work].lasting.push(place.clone());
        }
        self.places.entry(place).or_default().push(holding);
    }
}

/// The place that stands for a file's entry in the index.
pub fn in_index(repo: &Repo, file: &Path) -> PathBuf {
    rebased(file, &repo.root, &repo.git_dir.join("index"))
}

/// The place that stands for all of a repository's commits.
pub fn in_history(repo: &Repo) -> PathBuf {
    repo.common_dir.join("objects")
}

/// The place that stands for a file in the `number`th commit that the call makes.
pub fn in_commit(repo: &Repo, number: usize, file: &Path) -> PathBuf {
    rebased(file, &repo.root, &in_history(repo).join(format!("new-{number}")))
}
