//! Refs, commits and stashes.

#[derive(Debug, Default)]
pub(super) struct Cache {}
