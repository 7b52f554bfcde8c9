//! Every ecosystem's lock files.

#[derive(Debug)]
pub struct Lockfile {
    pub name: &'static str,
    /// The command that brings it up to date.
    pub update: &'static str,
}

/// The lock file with this name, in any letter case.
pub fn named(_file_name: &str) -> Option<&'static Lockfile> {
    None
}
