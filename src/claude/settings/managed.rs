//! An administrator's settings, which can keep everybody else's hooks from running.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::Places;
use crate::claude::wiring;

const FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The one setting that also stops the administrator's own hooks.
const DISABLE_ALL: &str = "disableAllHooks";
const SETTINGS: [&str; 3] = [DISABLE_ALL, "allowManagedHooksOnly", "strictPluginOnlyCustomization"];

/// A managed setting under which hookkit's hooks do not run.
#[derive(Debug, PartialEq, Eq)]
pub struct Ban {
    pub file: PathBuf,
    pub setting: &'static str,
}

impl Places {
    pub fn ban(&self) -> Option<Ban> {
        find_ban(&self.user.with_file_name("remote-settings.json"), Path::new(FOLDER))
    }
}

/// What the organisation's server sent, of which the client keeps a copy, replaces the files.
fn find_ban(from_server: &Path, folder: &Path) -> Option<Ban> {
    let files =
        if keys_in(from_server).is_empty() { files_in(folder) } else { vec![from_server.into()] };
    let runs_our_guard = files.iter().any(|file| wiring::is_wired(file));
    let mut bans: Vec<Ban> = Vec::new();
    for file in files {
        let keys = keys_in(&file);
        for setting in SETTINGS {
            match keys.get(setting) {
                Some(Value::Bool(true)) => {}
                Some(Value::Array(locked)) if locked.contains(&"hooks".into()) => {}
                Some(Value::Bool(false)) => {
                    bans.retain(|ban| ban.setting != setting);
                    continue;
                }
                _ => continue,
            }
            bans.push(Ban { file: file.clone(), setting });
        }
    }
    bans.into_iter().rfind(|ban| ban.setting == DISABLE_ALL || !runs_our_guard)
}

/// In the order of loading, in which a later value replaces an earlier one and lists add up.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = visible.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

fn keys_in(file: &Path) -> Map<String, Value> {
    serde_json::from_str(super::read(file).trim_start_matches('\u{feff}')).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "managed-settings.json";
    const EARLY: &str = "managed-settings.d/10.json";
    const LATE: &str = "managed-settings.d/20.json";
    const SERVER: &str = "remote-settings.json";
    const ONLY_MANAGED: &str = r#"{"allowManagedHooksOnly": true}"#;

    /// The file that is blamed.
    fn blamed(files: &[(&str, &str)]) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::create_dir(folder.join("managed-settings.d")).unwrap();
        for (name, text) in files {
            fs::write(folder.join(name), text).unwrap();
        }
        let ban = find_ban(&folder.join(SERVER), folder)?;
        Some(ban.file.strip_prefix(folder).unwrap().display().to_string())
    }

    #[test]
    fn the_files_are_merged_as_the_client_merges_them() {
        let lifted = r#"{"allowManagedHooksOnly": false}"#;
        let locks_hooks = r#"{"strictPluginOnlyCustomization": ["hooks"]}"#;
        let locks_skills = r#"{"strictPluginOnlyCustomization": ["skills"]}"#;
        let cases: [(&[(&str, &str)], _); 10] = [
            (&[], None),
            (&[(BASE, "{")], None),
            (&[(BASE, r#"{"disableAllHooks": true}"#)], Some(BASE)),
            (&[(BASE, ONLY_MANAGED), (EARLY, lifted)], None),
            (&[(LATE, ONLY_MANAGED), (EARLY, lifted)], Some(LATE)),
            (&[("managed-settings.d/.10.json", ONLY_MANAGED)], None),
            (&[(BASE, locks_skills)], None),
            (&[(BASE, locks_hooks), (LATE, locks_skills)], Some(BASE)),
            (&[(BASE, ONLY_MANAGED), (SERVER, "{}")], Some(BASE)),
            (&[(BASE, ONLY_MANAGED), (SERVER, r#"{"model": "opus"}"#)], None),
        ];
        for (files, expected) in cases {
            assert_eq!(blamed(files).as_deref(), expected, "{files:?}");
        }
    }
}
