//! Text to a small tree of our own, with words unexpanded. No I/O.

pub mod cmd;
pub mod powershell;
pub mod script;
pub mod shell;
pub mod tasks;
pub mod tree;

use crate::limits::Limit;

/// Why text could not be read. What could not be read is unknown, not harmless.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// A syntax error, with the text where it starts.
    Syntax(String),
    Limit(Limit),
}

/// Whether `text` can name a shell variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
