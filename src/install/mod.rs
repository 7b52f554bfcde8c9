//! One plan of file changes, which `init`, `--dry-run`, `doctor --fix` and `uninstall` all use.

pub mod binary;
mod config_file;

mod exclude;
pub mod neighbours;
pub mod plan;
mod provenance;
mod receipt;
pub mod removal;
pub mod setup;
mod text_file;
mod watch;

use std::fs::File;

pub use watch::objection_to_change;

use crate::claude::settings::Places;
use crate::claude::wiring;
use crate::context::{Context, Wiring};

pub const WIRING: Wiring = Wiring {
    settings_files: |cx| Places::of(cx).resolved(),
    holds_guard: wiring::is_wired,
    is_only_ours: provenance::is_only_ours,
};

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
