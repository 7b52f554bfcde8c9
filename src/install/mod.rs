//! One plan of file changes, which `init`, `--dry-run`, `doctor --fix` and `uninstall` all use.

mod binary;
mod config_file;
pub mod doctor;
mod exclude;
mod neighbours;
pub mod plan;
mod provenance;
mod receipt;
pub mod removal;
pub mod setup;
mod text_file;
mod watch;

use std::fs::File;
use std::path::Path;

use anyhow::Result;
pub use provenance::is_only_ours;
pub use watch::objection_to_change;

use crate::context::Context;

/// The context of a command run in `folder`. It shows paths from the project's root.
pub fn context_at(folder: &Path) -> Result<Context> {
    let mut cx = Context::at(folder)?;
    cx.origin.cwd.clone_from(&cx.project.root);
    Ok(cx)
}

/// Keeps other runs from planning until the result is dropped.
///
/// Locking the folders themselves leaves no file behind. Where a file system cannot, a plan still
/// refuses to replace a file that has changed since it was read.
#[must_use]
pub fn lock(cx: &Context) -> Vec<File> {
    let mut folders = vec![&cx.home, &cx.project.main_checkout];
    folders.dedup();
    let opened = folders.into_iter().filter_map(|folder| File::open(folder).ok());
    opened.filter(|folder| folder.lock().is_ok()).collect()
}
