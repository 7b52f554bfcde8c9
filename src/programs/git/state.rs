//! What earlier steps of the call have done to git's state, as far as it changes how a later
//! command is read. What they do to work is for `loss` to follow.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// What a work tree's `HEAD` may be on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Checkout {
    /// What it is on when the call starts.
    Unchanged,
    Branch(String),
    Detached,
}

#[derive(Clone, Debug, Default)]
pub struct State(Option<Rc<Changes>>);

#[derive(Clone, Debug, Default)]
pub(super) struct Changes {
    /// By the top of the work tree. There are several where a switch may not have happened.
    checkouts: BTreeMap<PathBuf, BTreeSet<Checkout>>,
    previous_checkouts: BTreeMap<PathBuf, BTreeSet<Checkout>>,
    /// The tops of the repositories and worktrees that the call makes.
    pub new_work_trees: BTreeSet<PathBuf>,
    pub new_refs: BTreeSet<String>,
    /// Keys are in lower case.
    pub settings: BTreeMap<String, String>,
}

impl State {
    /// The steps since the state was `before` may not have happened.
    pub fn merge(&mut self, before: Self) {
        if self.0.is_some() {
            for (top, checkouts) in &mut self.edit().checkouts {
                checkouts.extend(before.checkouts(top));
            }
        }
    }

    pub(super) fn changes(&self) -> Option<&Changes> {
        self.0.as_deref()
    }

    pub(super) fn edit(&mut self) -> &mut Changes {
        Rc::make_mut(self.0.get_or_insert_default())
    }

    pub(super) fn checkouts(&self, top: &Path) -> BTreeSet<Checkout> {
        let changed = self.changes().and_then(|changes| changes.checkouts.get(top));
        changed.cloned().unwrap_or_else(|| [Checkout::Unchanged].into())
    }

    /// What `HEAD` was on before the call's last switch, if it has made one.
    pub(super) fn previous_checkout(&self, top: &Path) -> Option<Checkout> {
        self.changes()?.previous_checkouts.get(top)?.first().cloned()
    }

    pub(super) fn switch(&mut self, top: &Path, to: Checkout) {
        let previous = self.checkouts(top);
        self.edit().previous_checkouts.insert(top.to_path_buf(), previous);
        self.edit().checkouts.insert(top.to_path_buf(), [to].into());
    }
}
