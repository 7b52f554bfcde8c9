//! Lists the files in a folder that git does not list for us.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::context::Context;
use crate::stack::rebuildable;

/// Every call pays for each file, so a folder of more is left uncovered as a whole.
pub const MOST_FILES_IN_A_FOLDER: usize = 5000;

#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// The tops of the work trees inside, which are not entered.
    pub checkouts: Vec<PathBuf>,
}

/// What may be work at or below `top`, or `None` if that is too much.
pub fn work_below(cx: &Context, top: &Path) -> Option<Listing> {
    let mut listing = Listing::default();
    let mut entries = WalkDir::new(top).follow_root_links(false).into_iter();
    let mut visited = 0;
    while let Some(entry) = entries.next() {
        let Ok(entry) = entry else { continue };
        visited += 1;
        if visited > MOST_FILES_IN_A_FOLDER {
            return None;
        }
        let path = entry.path();
        if !entry.file_type().is_dir() {
            listing.files.push(entry.into_path());
        } else if cx.repos.at(path).is_some() {
            listing.checkouts.push(entry.into_path());
            entries.skip_current_dir();
        } else if path == cx.state.root || rebuildable::is_tool_folder(path) {
            entries.skip_current_dir();
        }
    }
    Some(listing)
}

/// Every file at or below a path in git's own folder, but for locks, which must not come back.
pub fn git_data_below(top: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(top).follow_root_links(false).into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path());
    files.filter(|path| path.extension().is_none_or(|ending| ending != "lock")).collect()
}
