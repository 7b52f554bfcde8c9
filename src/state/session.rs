//! What one agent session has read and written.
//!
//! A fact is an empty file named by a hash, so noting or asking one costs the same after any
//! number of calls, needs no lock, and cannot be left half written.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::authorship::Authorship;
use super::document::Document;
use crate::event::Subagent;
use crate::os;

/// Claude Code forgets a session's transcript after as long.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const MOST_KEPT: usize = 500;
/// More than each new session adds, and few enough not to hold up a call.
const REMOVED_AT_ONCE: usize = 4;

#[derive(Debug)]
pub struct Session {
    dir: PathBuf,
    /// As it was when first asked about, since a call may put thousands of files at stake.
    known_authorship: OnceCell<Authorship>,
}

impl Session {
    pub fn new(project_dir: &Path, session_id: &str) -> Self {
        Self {
            dir: project_dir.join("sessions").join(super::key(session_id.as_bytes())),
            known_authorship: OnceCell::new(),
        }
    }

    /// A check's own record for this session.
    pub fn document<T: Serialize + DeserializeOwned>(&self, name: &str) -> Document<T> {
        Document::at(self.dir.join(format!("{name}.json")))
    }

    /// Notes that the agent has read or written `path`, on `host` if it is not this machine's.
    pub fn note_seen(&self, host: Option<&str>, path: &Path) -> Result<()> {
        let noted = self.note(&seen(host, path));
        noted.map(drop).with_context(|| format!("cannot write in {}", self.dir.display()))
    }

    /// Whether the agent has read or written the file in this session.
    pub fn has_seen(&self, host: Option<&str>, path: &Path) -> bool {
        self.fact_file(&seen(host, path)).exists()
    }

    /// Notes that the main thread or a subagent has been told to undo a snapshot.
    pub fn note_offered(&self, subagent: Option<&Subagent>, snapshot: u64) -> io::Result<()> {
        self.note(&offered(subagent, snapshot)).map(drop)
    }

    pub fn was_offered(&self, subagent: Option<&Subagent>, snapshot: u64) -> bool {
        self.fact_file(&offered(subagent, snapshot)).exists()
    }

    pub fn authorship(&self) -> Document<Authorship> {
        self.document("authorship")
    }

    /// Whether this session is known to be the author of all that is uncommitted in the file:
    /// it created the file or first changed it while clean, and nobody has changed it since.
    pub fn owns(&self, path: &Path) -> bool {
        let load = || self.authorship().load().ok().flatten().unwrap_or_default();
        self.known_authorship.get_or_init(load).is_sole(path)
    }

    /// True the first time that it is asked about `topic`, so that a notice appears once.
    pub fn first_time(&self, topic: &str) -> bool {
        self.note(topic.as_bytes()).unwrap_or_else(|_| {
            // The notice may well be about a home folder that cannot be written.
            let name = super::key(self.fact_file(topic.as_bytes()).as_os_str().as_encoded_bytes());
            create_new(&std::env::temp_dir().join(format!("hookkit-{name}"))).unwrap_or(true)
        })
    }

    fn fact_file(&self, fact: &[u8]) -> PathBuf {
        self.dir.join("facts").join(super::key(fact))
    }

    /// Whether the fact is new.
    fn note(&self, fact: &[u8]) -> io::Result<bool> {
        let file = self.fact_file(fact);
        match create_new(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                os::create_private_dir(&self.dir.join("facts"))?;
                self.remove_old_sessions();
                create_new(&file)
            }
            result => result,
        }
    }

    fn remove_old_sessions(&self) {
        let Some(Ok(entries)) = self.dir.parent().map(fs::read_dir) else { return };
        let last_used = |dir: &Path| {
            let modified = |path: &Path| fs::metadata(path).and_then(|meta| meta.modified()).ok();
            modified(dir).max(modified(&dir.join("facts")))
        };
        let mut sessions: Vec<_> =
            entries.flatten().map(|entry| (last_used(&entry.path()), entry.path())).collect();
        sessions.sort_by_key(|&(used, _)| Reverse(used));
        let oldest_kept = SystemTime::now().checked_sub(KEPT_FOR);
        let recent = sessions.partition_point(|&(used, _)| used >= oldest_kept);
        for (_, dir) in sessions[recent.min(MOST_KEPT)..].iter().rev().take(REMOVED_AT_ONCE) {
            // Another session may be removing it too.
            let _ = fs::remove_dir_all(dir);
        }
    }
}

fn seen(host: Option<&str>, path: &Path) -> Vec<u8> {
    [host.unwrap_or_default().as_bytes(), b"\0", path.as_os_str().as_encoded_bytes()].concat()
}

fn offered(subagent: Option<&Subagent>, snapshot: u64) -> Vec<u8> {
    format!("undo {snapshot} {}", subagent.map_or("", |subagent| &subagent.id)).into()
}

/// Makes an empty file. False if it was there already.
fn create_new(file: &Path) -> io::Result<bool> {
    match os::private_file().write(true).create_new(true).open(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        result => result.map(|_| true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_read_says_nothing_of_another_host_or_session() {
        let project = tempfile::tempdir().unwrap();
        let (session, script) = (Session::new(project.path(), "one"), Path::new("/deploy.sh"));
        session.note_seen(None, script).unwrap();
        assert!(session.has_seen(None, script));
        assert!(!session.has_seen(Some("web"), script));
        assert!(!Session::new(project.path(), "two").has_seen(None, script));
        assert!(session.first_time("topic") && !session.first_time("topic"));
    }

    #[test]
    fn a_new_session_removes_only_old_ones() {
        let project = tempfile::tempdir().unwrap();
        let [old, recent, new] = ["a", "b", "c"].map(|id| Session::new(project.path(), id));
        assert!(old.first_time("topic") && recent.first_time("topic"));
        for dir in [old.dir.join("facts"), old.dir.clone()] {
            fs::File::open(dir).unwrap().set_modified(SystemTime::now() - 2 * KEPT_FOR).unwrap();
        }
        assert!(new.first_time("topic"));
        assert!(!old.dir.exists() && recent.dir.exists());
    }
}
