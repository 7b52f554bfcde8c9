//! Text to a small tree of our own, with words unexpanded. No I/O.

pub mod cmd;
pub mod powershell;
pub mod script;
pub mod shell;
pub mod tasks;
pub mod tree;

use std::fmt;

use crate::limits::Limit;

/// Why text could not be read. What could not be read is unknown, not harmless.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// A syntax error, with the text where it starts.
    Syntax(String),
    Limit(Limit),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(near) => write!(f, "cannot be parsed near `{near}`"),
            Self::Limit(limit) => write!(f, "is past {limit}"),
        }
    }
}

/// Whether `text` can name a shell variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
