//! Everything that reaches stdout or stderr. A closed pipe is a quiet success.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use console::style;
use serde::Serialize;

use crate::text;

pub fn bytes(bytes: &[u8]) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(bytes).and_then(|()| stdout.flush());
}

pub fn line(line: impl Display) {
    bytes(format!("{line}\n").as_bytes());
}

/// A paragraph that fits the terminal, with its later lines indented to the width of `lead`.
pub fn wrapped(lead: impl Display, paragraph: &str) {
    let lead = lead.to_string();
    let indent = console::measure_text_width(&lead);
    let columns = console::Term::stdout().size_checked().map_or(usize::MAX, |size| size.1.into());
    let (mut text, mut used) = (lead, indent);
    for (position, word) in paragraph.split(' ').enumerate() {
        let width = console::measure_text_width(word);
        if position > 0 && used + 1 + width > columns {
            text.push('\n');
            text.push_str(&" ".repeat(indent));
            used = indent;
        } else if position > 0 {
            text.push(' ');
            used += 1;
        }
        text.push_str(word);
        used += width;
    }
    line(text);
}

pub fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value)?);
    Ok(())
}

/// A remark on stderr, which leaves stdout to the result.
pub fn note(note: impl Display) {
    let _ = writeln!(io::stderr(), "{note}");
}

pub fn error(error: &anyhow::Error) {
    let message = format!("{error:#}");
    let lines: Vec<_> = message.lines().map(|line| text::printable(line, 2000)).collect();
    note(format_args!("{} {}", style("error:").for_stderr().red().bold(), lines.join("\n")));
}

/// Whether a person can answer a prompt.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}
