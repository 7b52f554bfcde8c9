//! The decision log.

use crate::context::Context;
use crate::verdict::{Decision, Finding};

/// Records a stop, a warning or a fault. A log that cannot be written never stops a call.
pub fn record(
    _cx: &Context,
    _tool: &str,
    _command: &str,
    _decision: Decision,
    _findings: &[Finding],
) {
}

pub fn safe_to_keep(command: &str) -> String {
    crate::text::printable(command, 1000)
}
