//! The token usage at the end of a transcript.

use std::io;
use std::path::Path;

use serde::Deserialize;

use crate::text;

/// How much of the end to read at each try. One line can hold a whole screenshot.
const TAILS: [u64; 3] = [64 << 10, 1 << 20, 16 << 20];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    r#type: String,
    subtype: String,
    is_sidechain: bool,
    message: Message,
}

#[derive(Default, Deserialize)]
struct Message {
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

/// The tokens that the main thread's latest reply used: 0 if it has made none since it started or
/// was compacted.
pub fn latest(transcript: &Path) -> io::Result<u64> {
    for size in TAILS {
        let tail = match text::read_tail(transcript, size) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => break,
            tail => tail?,
        };
        if let Some(tokens) = tail.lines().rev().find_map(tokens_after) {
            return Ok(tokens);
        }
    }
    Ok(0)
}

/// The size of the context after this line, if the line tells. A line cut short does not parse.
fn tokens_after(line: &str) -> Option<u64> {
    let line = serde_json::from_str::<Line>(line).ok().filter(|line| !line.is_sidechain)?;
    if line.subtype == "compact_boundary" {
        return Some(0);
    }
    let usage = line.message.usage.filter(|_| line.r#type == "assistant")?;
    let parts = [
        usage.input_tokens,
        usage.cache_creation_input_tokens,
        usage.cache_read_input_tokens,
        usage.output_tokens,
    ];
    // The client's own error notices are written as replies that used nothing.
    Some(parts.into_iter().flatten().fold(0, u64::saturating_add)).filter(|&tokens| tokens > 0)
}
