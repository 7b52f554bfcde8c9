//! The documented limits. Past any of them the guard stops the call and says which.

use std::fmt;
use std::time::Duration;

pub const COMMAND_BYTES: usize = 1 << 20;
pub const PAYLOAD_BYTES: usize = 64 << 20;
pub const NESTING: usize = 64;
/// tree-sitter needs quadratic time and memory for a long pipeline with a syntax error.
pub const PIPELINE_STAGES: usize = 256;
pub const WORK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Command,
    Payload,
    Nesting,
    Pipeline,
    Work,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command => write!(f, "the limit of {} MB for a command", COMMAND_BYTES >> 20),
            Self::Payload => write!(f, "the limit of {} MB for a payload", PAYLOAD_BYTES >> 20),
            Self::Nesting => write!(f, "the limit of {NESTING} levels of nesting"),
            Self::Pipeline => write!(f, "the limit of {PIPELINE_STAGES} stages in a pipeline"),
            Self::Work => write!(f, "the limit of {} s of work for a call", WORK.as_secs()),
        }
    }
}
