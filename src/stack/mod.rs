//! Tables of formatters, lock files, test runners and kinds of file, and detection.

pub mod detect;
pub mod lockfiles;
pub mod rebuildable;
pub mod secret_files;
pub mod test_runners;
