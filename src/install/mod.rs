//! One plan of file changes, which `init`, `--dry-run`, `doctor --fix` and `uninstall` all use.

use std::path::Path;

use crate::context::Context;

/// Why a change to this settings file must not take effect mid-session, if it would end the
/// hooks and `uninstall` did not make it.
pub fn objection_to_change(_cx: &Context, _settings_file: &Path) -> Option<String> {
    None
}
