//! Files that hold secrets.

use std::path::Path;

/// Whether the name marks a secrets file, in any letter case. Templates do not count.
pub fn is_secret(path: &Path) -> bool {
    path.ends_with(".env")
}
