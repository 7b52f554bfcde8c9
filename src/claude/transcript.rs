//! The tool calls in a transcript. Its format is private, so what is not understood is skipped.

use std::fs;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::Deserialize;
use serde_json::value::RawValue;
use walkdir::WalkDir;

use super::payload;
use super::settings::Places;
use crate::context::Context;
use crate::event::Action;
use crate::{limits, os};

/// The client cuts a longer folder name here, and adds a hash.
const FOLDER_NAME_LENGTH: usize = 200;

#[derive(Debug)]
pub struct PastCall {
    pub action: Action,
    pub cwd: Option<PathBuf>,
    pub is_by_subagent: bool,
}

/// One line of a transcript.
#[derive(Debug, Default)]
pub struct Line {
    pub bytes: u64,
    pub calls: Vec<PastCall>,
    pub is_unreadable: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    cwd: Option<PathBuf>,
    #[serde(default)]
    is_sidechain: bool,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    /// A list of blocks, or plain text.
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Block<'a> {
    r#type: Option<&'a str>,
    name: Option<&'a str>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

/// The folders that hold the transcripts of this project, its subfolders and its worktrees.
pub fn folders_of(cx: &Context) -> Vec<PathBuf> {
    let flatten =
        |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name_of = |root: &PathBuf| {
        os::to_text(root).encode_utf16().take(FOLDER_NAME_LENGTH).map(flatten).collect::<String>()
    };
    let project = &cx.project;
    let roots =
        project.repo.as_ref().map_or_else(|| vec![project.root.clone()], |repo| repo.worktrees());
    let names: Vec<_> = roots.iter().map(name_of).collect();
    let is_ours = |folder: &PathBuf| {
        let found = folder.file_name().map(os::to_text).unwrap_or_default();
        // `shop-api` is the name for both `shop/api` and a neighbour, so a transcript must tell.
        let started_inside = || {
            first_folder_in(folder)
                .is_some_and(|cwd| roots.iter().any(|root| cwd.starts_with(root)))
        };
        names.iter().any(|name| found == *name || (found.starts_with(name) && started_inside()))
    };
    let all = fs::read_dir(Places::of(cx).user.with_file_name("projects")).into_iter().flatten();
    all.flatten().map(|entry| entry.path()).filter(is_ours).collect()
}

/// Where the first call in a folder of transcripts ran.
fn first_folder_in(folder: &Path) -> Option<PathBuf> {
    files_in(folder).find_map(|file| {
        let lines = lines(io::BufReader::new(fs::File::open(file).ok()?));
        lines.map_while(Result::ok).flat_map(|line| line.calls).find_map(|call| call.cwd)
    })
}

/// The transcripts at or below a folder, subagents' included.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files =
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))
}

/// Holds one line in memory at a time.
pub fn lines(mut transcript: impl BufRead) -> impl Iterator<Item = io::Result<Line>> {
    let mut text = Vec::new();
    let mut next = move || {
        text.clear();
        let mut bytes =
            transcript.by_ref().take(limits::PAYLOAD_BYTES as u64).read_until(b'\n', &mut text)?;
        if bytes == limits::PAYLOAD_BYTES && !text.ends_with(b"\n") {
            bytes += transcript.skip_until(b'\n')?;
        }
        let calls = calls_in(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text).trim_ascii());
        let (bytes, is_unreadable) = (bytes as u64, calls.is_none());
        Ok((bytes > 0).then(|| Line { bytes, calls: calls.unwrap_or_default(), is_unreadable }))
    };
    std::iter::from_fn(move || next().transpose())
}

fn calls_in(line: &[u8]) -> Option<Vec<PastCall>> {
    // Most of a transcript is tools' output, which is not worth parsing.
    if memmem::find(line, br#""tool_use""#).is_none() {
        return (line.is_empty() || (line.starts_with(b"{") && line.ends_with(b"}")))
            .then(Vec::new);
    }
    let row: Row = serde_json::from_slice(line).ok()?;
    let content = row.message.and_then(|message| message.content).map(RawValue::get);
    let Some(content) = content.filter(|json| json.starts_with('[')) else {
        return Some(Vec::new());
    };
    let blocks: Vec<Block> = serde_json::from_str(content).ok()?;
    let call = |block: &Block| {
        let action = payload::action(block.name?, block.input?.get()).ok()?;
        Some(PastCall { action, cwd: row.cwd.clone(), is_by_subagent: row.is_sidechain })
    };
    blocks.iter().filter(|block| block.r#type == Some("tool_use")).map(call).collect()
}
