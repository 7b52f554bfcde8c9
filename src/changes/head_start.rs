//! The part of the first look that needs no verdict, done while git works and the guard judges.

use std::fs;
use std::rc::Rc;

use super::look::is_covered;
use super::reader::Reader;
use crate::context::Context;
use crate::repo::Repo;
use crate::state::snapshots::{Digest, Store, Tree};

pub struct HeadStart {
    pub(super) store: Store,
    pub(super) checked: Option<Checked>,
}

/// The latest tree of the checkout that the call runs in, compared with the disk.
pub(super) struct Checked {
    /// Keeps the stored copies that were checked from being pruned.
    _hold: fs::File,
    pub digest: Digest,
    pub tree: Tree,
    pub unchanged: Vec<bool>,
    /// In nanoseconds since 1970.
    pub started: i64,
}

impl HeadStart {
    pub(super) fn new(cx: &Context) -> Self {
        let store = Store::of(cx);
        Self { checked: check(cx, &store), store }
    }
}

/// Sets git to work on the checkout that the call runs in, which nearly every look covers.
pub(super) fn begin_status_here(cx: &Context) -> Option<Rc<Repo>> {
    let repo = cx.checkout_of(&cx.origin.cwd).filter(|repo| is_covered(cx, repo))?;
    repo.begin_status();
    Some(repo)
}

/// Whatever fails here is met again, and reported, by the look itself.
fn check(cx: &Context, store: &Store) -> Option<Checked> {
    let reader = Reader::new(cx, store);
    let repo = begin_status_here(cx)?;
    let hold = store.hold_at_once()?;
    let digest = *store.ledger().latest.get(&*repo.root)?;
    let tree = store.read_tree(digest).ok()?;
    let unchanged = reader.unchanged_in(&tree);
    Some(Checked { _hold: hold, digest, tree, unchanged, started: reader.started })
}
