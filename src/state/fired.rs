//! When each hook last fired for real, to the minute, which `doctor` shows.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::document::creating_parent;
use crate::os;

const PRECISION: Duration = Duration::from_secs(60);

pub fn last(project_dir: &Path, event_name: &str) -> Option<SystemTime> {
    project_dir.join("fired").join(event_name).metadata().ok()?.modified().ok()
}

pub fn note(project_dir: &Path, event_name: &str) {
    let age = last(project_dir, event_name).and_then(|last| last.elapsed().ok());
    if age.is_none_or(|age| age > PRECISION) {
        let marker = project_dir.join("fired").join(event_name);
        let open = || os::open_to_append(&marker);
        // A home folder that cannot be written must not stop a call.
        let _ =
            creating_parent(&marker, open).and_then(|file| file.set_modified(SystemTime::now()));
    }
}
