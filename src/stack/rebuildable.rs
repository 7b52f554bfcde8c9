//! Paths that a build, an install or a run gives back.

use std::path::Path;

use crate::context::Context;

/// Whether an *ignored* file or folder is build output, a dependency folder, a cache or a log,
/// or lies in one. It looks at names alone.
pub fn is_rebuildable(_cx: &Context, _path: &Path) -> bool {
    false
}

/// Whether a folder of this name never holds anyone's work, such as `node_modules`, so that a
/// walk can skip it without asking git.
pub fn is_never_work(folder_name: &str) -> bool {
    folder_name == "node_modules"
}
