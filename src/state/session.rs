//! What one agent session has read and written.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::document::Document;

#[derive(Debug)]
pub struct Session {
    dir: PathBuf,
}

/// A file that the agent has dealt with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Read,
    Wrote,
}

impl Session {
    pub fn new(project_dir: &Path, session_id: &str) -> Self {
        Self { dir: project_dir.join("sessions").join(super::key(session_id.as_bytes())) }
    }

    /// A check's own record for this session.
    pub fn document<T: Serialize + DeserializeOwned>(&self, name: &str) -> Document<T> {
        Document::at(self.dir.join(format!("{name}.json")))
    }

    /// Notes that the agent has seen `path`, on `host` if it is not this machine's.
    pub fn note(&self, _host: Option<&str>, _path: &Path, _touch: Touch) -> Result<()> {
        Ok(())
    }

    /// Whether the agent has read or written the file in this session.
    pub fn has_seen(&self, _host: Option<&str>, _path: &Path) -> bool {
        false
    }

    /// Whether this session is known to be the author of all that is uncommitted in the file:
    /// it created the file or first changed it while clean, and nobody has changed it since.
    pub fn owns(&self, _path: &Path) -> bool {
        false
    }

    /// True the first time that it is asked about `topic`, so that a notice appears once.
    pub fn first_time(&self, _topic: &str) -> bool {
        true
    }
}
