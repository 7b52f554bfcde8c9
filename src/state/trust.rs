//! Which clones the user has run `init` in, and so trusts to loosen rules and name programs.

use std::fs;
use std::path::{Path, PathBuf};

use super::StateDir;
use crate::os;

/// The file whose existence marks a clone as trusted. It holds the clone's path.
pub fn marker(project_dir: &Path) -> PathBuf {
    project_dir.join("trusted")
}

/// The main checkout of every trusted clone, which may since have moved.
pub fn clones(state: &StateDir) -> impl Iterator<Item = PathBuf> {
    let projects = fs::read_dir(state.projects_dir()).into_iter().flatten().flatten();
    let markers = projects.filter_map(|project| fs::read(marker(&project.path())).ok());
    markers.map(|path| os::path_from_bytes(&path).to_path_buf())
}
