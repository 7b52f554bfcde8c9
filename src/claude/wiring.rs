//! The handlers that `init` writes.

use std::path::Path;

/// Whether this settings file holds hookkit's guard, in a form that the client would load.
pub fn is_wired(_settings_file: &Path) -> bool {
    false
}
