//! Tables of formatters, lock files, test runners and kinds of file, and detection.

mod commands;
pub mod detect;
pub mod folder;
pub mod formatters;
pub mod generated;
pub mod lockfiles;
pub mod rebuildable;
mod requirements;
pub mod secret_files;
pub mod test_runners;
