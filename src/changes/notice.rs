//! What the looks find that somebody must be told.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::state::document::Document;
use crate::state::snapshots::Lost;

/// Work that has gone unforeseen, waiting for the hook's answer.
#[derive(Debug, Serialize, Deserialize)]
pub struct Notice {
    /// The snapshot that holds it.
    pub id: u64,
    /// Set if it went between calls, while this command may have been running.
    pub background_command: Option<String>,
    pub saved: Vec<Lost>,
    pub unsaved: Vec<Lost>,
}

impl Notice {
    pub(super) fn queue(&self, cx: &Context) -> Result<()> {
        let has_news = !(self.saved.is_empty() && self.unsaved.is_empty());
        untold(cx).filter(|_| has_news).map_or(Ok(()), |file| file.save(self))
    }

    pub fn take(cx: &Context) -> Option<Self> {
        let file = untold(cx)?;
        file.load().ok()?.inspect(|_| _ = file.remove())
    }
}

fn untold(cx: &Context) -> Option<Document<Notice>> {
    Some(cx.session.as_ref()?.document("untold"))
}

/// The store was damaged, and the snapshot has been taken afresh.
#[derive(Debug)]
pub struct Repaired;

impl fmt::Display for Repaired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the snapshot store was damaged")
    }
}
