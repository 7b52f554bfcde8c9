//! The documented limits. Past any of them the guard stops the call and says which.

use std::fmt;
use std::time::Duration;

pub const COMMAND_BYTES: usize = 1 << 20;
pub const PAYLOAD_BYTES: usize = 64 << 20;
pub const NESTING: usize = 64;
/// tree-sitter needs quadratic time and memory for a long pipeline with a syntax error.
pub const PIPELINE_STAGES: usize = 256;
/// A short word costs a hundred times its length in memory once it is parsed.
pub const WORDS: usize = 250_000;
/// PowerShell's grammar builds a dozen nodes for each statement or value.
pub const POWERSHELL_TERMS: usize = 50_000;
/// Of Python, JavaScript, Perl or Ruby.
pub const SCRIPT_BYTES: usize = 256 << 10;
/// The memory for what variables, loops and wrappers make of a call.
pub const EXPANSION_BYTES: usize = 64 << 20;
pub const WORK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Command,
    Payload,
    Nesting,
    Pipeline,
    Words,
    Terms,
    Script,
    Expansion,
    Work,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command => write!(f, "the limit of {} MB for a command", COMMAND_BYTES >> 20),
            Self::Payload => write!(f, "the limit of {} MB for a payload", PAYLOAD_BYTES >> 20),
            Self::Nesting => write!(f, "the limit of {NESTING} levels of nesting"),
            Self::Pipeline => write!(f, "the limit of {PIPELINE_STAGES} stages in a pipeline"),
            Self::Words => write!(f, "the limit of {WORDS} words in a command"),
            Self::Terms => write!(f, "the limit of {POWERSHELL_TERMS} statements and values"),
            Self::Script => write!(f, "the limit of {} KB for inline code", SCRIPT_BYTES >> 10),
            Self::Expansion => write!(f, "the limit on how far a command may expand"),
            Self::Work => write!(f, "the limit of {} s of work for a call", WORK.as_secs()),
        }
    }
}
