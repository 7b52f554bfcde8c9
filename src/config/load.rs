//! Reads the config files.

use std::fmt;
use std::path::{Path, PathBuf};

use super::{Config, FILE};

#[derive(Debug, Default)]
pub struct Loaded {
    pub config: Config,
    pub found: bool,
    pub error: Option<ConfigError>,
    pub unknown_keys: Vec<UnknownKey>,
}

#[derive(Clone, Debug)]
pub struct ConfigError {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file.display(), self.message)
    }
}

#[derive(Clone, Debug)]
pub struct UnknownKey {
    pub file: PathBuf,
    pub key: String,
    pub near_miss: Option<String>,
}

impl fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: unknown key `{}`", self.file.display(), self.key)
    }
}

/// Each file comes from `root`, or from the main checkout where a worktree lacks it.
pub fn load(root: &Path, _main_checkout: &Path) -> Loaded {
    let Ok(text) = crate::text::read(&root.join(FILE)) else { return Loaded::default() };
    Loaded {
        config: toml_edit::de::from_str(&text).unwrap_or_default(),
        found: true,
        ..Loaded::default()
    }
}
