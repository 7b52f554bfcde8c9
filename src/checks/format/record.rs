//! The files that this session has found formatted, and those that wait for the turn's end.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::event::Subagent;
use crate::state::document::Document;
use crate::{os, state};

type Files = BTreeMap<String, Entry>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    /// The hash of the text that we last saw. Whatever is unformatted in it is the agent's doing.
    left_as: String,
    waits_for: Option<Turn>,
}

/// Whose turn must end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Turn {
    Main,
    Subagent(String),
}

impl Turn {
    fn of(subagent: Option<&Subagent>) -> Self {
        subagent.map_or(Self::Main, |subagent| Self::Subagent(subagent.id.clone()))
    }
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

    pub fn wait(&mut self, file: &Path, text: &[u8], subagent: Option<&Subagent>) {
        let entry = Entry { left_as: state::key(text), waits_for: Some(Turn::of(subagent)) };
        self.changed.insert(os::to_text(file), entry);
    }

    pub fn stop_waiting(&mut self, file: &Path) {
        let name = os::to_text(file);
        if let Some(entry) = self.loaded.get(&name) {
            self.changed.entry(name).or_insert(Entry { waits_for: None, ..entry.clone() });
        }
    }

    /// The files that wait for this turn's end. A subagent's are also due when the main thread
    /// stops with nothing left running.
    pub fn due(&self, subagent: Option<&Subagent>, others_running: bool) -> Vec<PathBuf> {
        let ending = Turn::of(subagent);
        let is_due = |turn: &Turn| *turn == ending || ending == Turn::Main && !others_running;
        let due = self.loaded.iter().filter(|(_, it)| it.waits_for.as_ref().is_some_and(is_due));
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
