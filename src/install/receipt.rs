//! What `init` found and wrote, so that `uninstall` can give back the same bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::text_file::TextFile;
use crate::claude::wiring::Hollows;
use crate::context::Context;
use crate::os;

/// The maps are keyed by [`key`].
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// Every settings file that is meant to be wired.
    pub settings: BTreeMap<String, Hollows>,
    /// The other files that `init` has written.
    pub edits: BTreeMap<String, Edit>,
    /// Files and folders that were there before `init`.
    pub found: BTreeSet<String>,
    /// The project in which `init --user` was run.
    pub made_in: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub before: Option<String>,
    pub after: String,
}

/// Whose wiring a receipt is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Project,
    User,
}

pub fn key(path: &Path) -> String {
    os::to_text(path)
}

impl Receipt {
    fn path(cx: &Context, owner: Owner) -> PathBuf {
        match owner {
            Owner::Project => cx.project.state_dir.join("receipt.json"),
            Owner::User => cx.state.root.join("receipt.json"),
        }
    }

    /// Without a readable receipt, as in a teammate's clone, our entries can still be taken out.
    pub fn load(cx: &Context, owner: Owner) -> Self {
        let bytes = fs::read(Self::path(cx, owner)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save(&self, cx: &Context, owner: Owner, plan: &mut Plan) -> Result<()> {
        let bytes = (*self != Self::default()).then(|| serde_json::to_vec(self)).transpose()?;
        plan.record(Self::path(cx, owner), bytes)
    }

    pub fn lists(&self, settings_file: &Path) -> bool {
        self.settings.contains_key(&key(settings_file))
    }

    /// What `init` did to the file, if nobody has changed it since.
    pub fn last_word_on(&self, file: &TextFile) -> Option<&Edit> {
        self.edits.get(&key(&file.path)).filter(|edit| Some(&edit.after) == file.text.as_ref())
    }

    pub fn note_edit(&mut self, file: &TextFile, after: &str) {
        if file.text.as_deref() != Some(after) {
            let before = self.last_word_on(file).map_or(&file.text, |edit| &edit.before).clone();
            self.edits.insert(key(&file.path), Edit { before, after: after.to_owned() });
        }
    }
}
