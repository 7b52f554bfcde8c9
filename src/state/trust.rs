//! Which clones the user has run `init` in, and so trusts to loosen rules and name programs.

use std::path::{Path, PathBuf};

/// The file whose existence marks a clone as trusted. It holds the clone's path.
pub fn marker(project_dir: &Path) -> PathBuf {
    project_dir.join("trusted")
}
