//! Keeps the hooks in force when a settings file changes mid-session, unless `uninstall` did it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::plan::Plan;
use super::receipt::key;
use crate::claude::settings::Places;
use crate::claude::wiring;
use crate::context::Context;
use crate::paths;

/// The client notices a change within seconds.
const RELEASE_LASTS: Duration = Duration::from_secs(120);

/// Lists the files that the latest `uninstall` unwired. It outlives the repository's own state.
fn release_file(cx: &Context) -> PathBuf {
    cx.state.root.join("unwired.json")
}

/// Lets running sessions drop the hooks of these files, and of no others.
pub fn release(cx: &Context, settings_files: &[PathBuf], plan: &mut Plan) -> Result<()> {
    let keys: Vec<_> = settings_files.iter().map(|file| key(&paths::physical(file))).collect();
    let bytes = (!keys.is_empty()).then(|| serde_json::to_vec(&keys)).transpose()?;
    plan.record(release_file(cx), bytes)
}

fn is_released(cx: &Context, settings_file: &Path) -> Option<bool> {
    let file = release_file(cx);
    let age = fs::metadata(&file).ok()?.modified().ok()?.elapsed().unwrap_or_default();
    let keys: Vec<String> = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
    Some(age < RELEASE_LASTS && keys.contains(&key(&paths::physical(settings_file))))
}

/// Why a change to this settings file must not take effect mid-session, if it would end the
/// hooks and `uninstall` did not make it.
pub fn objection_to_change(cx: &Context, settings_file: &Path) -> Option<String> {
    if wiring::in_force(&Places::of(cx).loaded()) || is_released(cx, settings_file) == Some(true) {
        return None;
    }
    Some(format!(
        "The change to {} would switch hookkit off, so this session keeps its old settings. Run \
         `hookkit doctor --fix` to mend the wiring, or `hookkit uninstall` to remove it.",
        cx.show(settings_file)
    ))
}
