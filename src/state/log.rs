//! The decision log: a JSON object a line, in two files of which the older is dropped in turn.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::StateDir;
use super::document::creating_parent;
use super::redact::safe_to_keep;
use crate::context::Context;
use crate::repo::Repos;
use crate::verdict::{Decision, Finding, Level};
use crate::{env, os, paths, text};

const VERSION: u32 = 1;
const FILE_BYTES: u64 = 1 << 20;
const MOST_FINDINGS: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    /// RFC 3339, in UTC.
    pub time: String,
    pub session: Option<String>,
    pub tool: String,
    pub command: String,
    pub decision: Decision,
    pub findings: Vec<LoggedFinding>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedFinding {
    pub rule: String,
    pub level: Level,
    pub fragment: String,
    pub reason: String,
}

/// Records a stop or a warning. A log that cannot be written never stops a call.
pub fn record(cx: &Context, tool: &str, command: &str, decision: Decision, findings: &[Finding]) {
    let session = cx.origin.session_id.as_ref().map(|id| text::printable(id, 100));
    let _ = append(
        &cx.project.state_dir,
        &Entry { session, ..entry(tool, command, decision, findings) },
    );
}

/// Records a fault of the hook's own, which may have come before there was a context.
pub fn record_fault(event_name: &str, decision: Decision, fault: &Finding) {
    let folder = env::path("CLAUDE_PROJECT_DIR").unwrap_or_else(|| ".".into());
    let (Ok(home), Ok(folder)) = (env::home(), std::path::absolute(folder)) else { return };
    let folder = paths::physical(&folder);
    let repo = Repos::default().containing(&folder);
    let project = repo.as_ref().map_or(&*folder, |repo| repo.main_checkout());
    let entry = entry(event_name, "", decision, std::slice::from_ref(fault));
    let _ = append(&StateDir::in_home(&home).project_dir(project), &entry);
}

fn entry(tool: &str, command: &str, decision: Decision, findings: &[Finding]) -> Entry {
    let logged = findings.iter().take(MOST_FINDINGS).map(|finding| LoggedFinding {
        rule: text::printable(&finding.rule, 100),
        level: finding.level,
        fragment: safe_to_keep(&finding.fragment),
        reason: safe_to_keep(&finding.reason),
    });
    Entry {
        version: VERSION,
        time: format!("{:.0}", jiff::Timestamp::now()),
        session: None,
        tool: text::printable(tool, 100),
        command: safe_to_keep(command),
        decision,
        findings: logged.collect(),
    }
}

/// Oldest first. Lines that are damaged or from a newer hookkit are passed over.
pub fn read(project_dir: &Path) -> Vec<Entry> {
    let bytes = files(project_dir).map(|file| fs::read(file).unwrap_or_default()).join(&b'\n');
    let lines = bytes.split(|&byte| byte == b'\n');
    let entries = lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
    entries.filter(|entry| entry.version <= VERSION).collect()
}

fn files(project_dir: &Path) -> [PathBuf; 2] {
    ["log.old.jsonl", "log.jsonl"].map(|name| project_dir.join(name))
}

fn append(project_dir: &Path, entry: &Entry) -> io::Result<()> {
    let [old, current] = files(project_dir);
    let mut log = creating_parent(&current, || os::open_to_append(&current))?;
    log.lock()?;
    // The break comes first, so that a line which a killed writer left short spoils no other.
    log.write_all(&[b"\n", &serde_json::to_vec(entry)?[..]].concat())?;
    // By name, since a writer that held the lock earlier may have moved this file aside.
    if fs::metadata(&current)?.len() > FILE_BYTES {
        fs::rename(&current, old)?;
    }
    Ok(())
}
