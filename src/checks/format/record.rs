//! The files that this session has found formatted, and those that wait for the turn's end.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::state::document::Document;
use crate::{os, state};

type Files = BTreeMap<String, Entry>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    /// The hash of the text that we last saw. Whatever is unformatted in it is the agent's doing.
    left_as: String,
    /// Who edited it, if it waits for the turn's end.
    waits_for: Option<Author>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Author {
    MainThread,
    Subagent,
}

pub struct Record {
    document: Option<Document<Files>>,
    loaded: Files,
    /// Only these are saved, so that a parallel call's entries survive.
    changed: Files,
}

impl Record {
    pub fn load(cx: &Context) -> Result<Self> {
        let document = cx.session.as_ref().map(|session| session.document("format"));
        let loaded = document.as_ref().map(Document::load).transpose()?;
        Ok(Self { document, loaded: loaded.flatten().unwrap_or_default(), changed: Files::new() })
    }

    pub fn is_ours(&self, file: &Path, text: &[u8]) -> bool {
        self.loaded.get(&os::to_text(file)).is_some_and(|entry| entry.left_as == state::key(text))
    }

    pub fn leave(&mut self, file: &Path, text: &[u8]) {
        self.changed
            .insert(os::to_text(file), Entry { left_as: state::key(text), waits_for: None });
    }

    pub fn wait(&mut self, file: &Path, text: &[u8], by_subagent: bool) {
        let author = if by_subagent { Author::Subagent } else { Author::MainThread };
        let entry = Entry { left_as: state::key(text), waits_for: Some(author) };
        self.changed.insert(os::to_text(file), entry);
    }

    pub fn stop_waiting(&mut self, file: &Path) {
        let name = os::to_text(file);
        if let Some(entry) = self.loaded.get(&name) {
            self.changed.entry(name).or_insert(Entry { waits_for: None, ..entry.clone() });
        }
    }

    /// The files that wait for the turn's end. A subagent in the background may not be through
    /// with its own.
    pub fn due(&self, background_tasks_running: bool) -> Vec<PathBuf> {
        let is_due = |author| author == Author::MainThread || !background_tasks_running;
        let due = self.loaded.iter().filter(|(_, entry)| entry.waits_for.is_some_and(is_due));
        due.map(|(name, _)| os::to_path(name)).collect()
    }

    pub fn save(self) -> Result<()> {
        match self.document {
            Some(document) if !self.changed.is_empty() => {
                document.update(|files| files.extend(self.changed))
            }
            _ => Ok(()),
        }
    }
}
