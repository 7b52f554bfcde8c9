//! Where the client looks for settings, and which client this machine has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::{env, paths, text};

const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

#[derive(Clone, Debug)]
pub struct Places {
    /// Loads only in a session that starts at the top of this work tree.
    pub shared: PathBuf,
    /// Belongs to the main checkout, and loads in its subfolders and worktrees too.
    pub local: PathBuf,
    pub user: PathBuf,
    /// The two files of the folder in which the session starts.
    at_start: [PathBuf; 2],
}

impl Places {
    pub fn of(cx: &Context) -> Self {
        let moved = env::path("CLAUDE_CONFIG_DIR").filter(|folder| folder.is_absolute());
        Self {
            shared: cx.project.root.join(SHARED),
            local: cx.project.main_checkout.join(LOCAL),
            user: moved.unwrap_or_else(|| cx.home.join(".claude")).join("settings.json"),

            at_start: Self::in_folder(&cx.origin.project_dir),
        }
    }

    pub fn in_folder(folder: &Path) -> [PathBuf; 2] {
        [folder.join(SHARED), folder.join(LOCAL)]
    }

    /// What the session that started in this context's folder loads.
    pub fn loaded(&self) -> Vec<&Path> {
        distinct(self.at_start.iter().chain([&self.local, &self.user]))
    }

    /// What that session or one at the top of the work tree loads.
    pub fn all(&self) -> Vec<&Path> {
        distinct(self.each())
    }

    /// The same files, with symlinks resolved.
    pub fn resolved(&self) -> Vec<PathBuf> {
        let files: BTreeSet<_> = self.each().collect();
        files.into_iter().map(|file| paths::physical(file)).collect()
    }

    fn each(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.shared, &self.local, &self.user].into_iter().chain(&self.at_start)
    }
}

fn distinct<'p>(files: impl Iterator<Item = &'p PathBuf>) -> Vec<&'p Path> {
    let mut seen = BTreeSet::new();
    files.filter(|file| seen.insert(paths::physical(file))).map(PathBuf::as_path).collect()
}

/// The version of the `claude` on `PATH`, read from where it is installed: starting it would take
/// longer than all of `init`.
pub fn client_version() -> Option<semver::Version> {
    let program = paths::physical(&env::find_program("claude")?);
    // The native installer and Homebrew name a file or folder after it; npm has a manifest.
    program.ancestors().take(3).find_map(|place| {
        let named = place.file_name()?.to_str()?.parse().ok();
        named.or_else(|| {
            let manifest = text::read(&place.join("package.json")).ok()?;
            let manifest: serde_json::Value = serde_json::from_str(&manifest).ok()?;
            manifest["name"].as_str().filter(|name| name.contains("claude-code"))?;
            manifest["version"].as_str()?.parse().ok()
        })
    })
}
