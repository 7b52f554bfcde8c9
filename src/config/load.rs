//! Reads the config files, and lays the local one over the shared one.

use std::fmt;
use std::path::{Path, PathBuf};

use toml_edit::de::Deserializer;
use toml_edit::{DocumentMut, Item, TableLike};

use super::{Config, FILE, LOCAL_FILE, UnknownKey};
use crate::{os, text};

const MOST_BYTES: u64 = 1 << 20;
/// The local file adds to these lists, and replaces any other value.
const JOINED_LISTS: [&str; 3] = ["command", "exception", "hook"];

#[derive(Debug, Default)]
pub struct Loaded {
    pub config: Config,
    pub found: bool,
    pub error: Option<ConfigError>,
    pub unknown_keys: Vec<UnknownKey>,
    /// Each file with a rule or a check that it names.
    pub rule_ids: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug)]
pub struct ConfigError {
    /// From the project's root.
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.iter().try_for_each(|line| write!(f, " line {line}"))?;
        write!(f, ": {}", text::printable(self.message.trim(), 200))
    }
}

impl ConfigError {
    fn new(file: &str, message: impl fmt::Display) -> Self {
        Self { file: file.into(), line: None, message: message.to_string() }
    }

    fn in_text(file: &str, text: &str, error: &toml_edit::de::Error) -> Self {
        if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
            return Self {
                line: Some(index + 1),
                ..Self::new(file, "a merge conflict is not resolved")
            };
        }
        let line = error
            .span()
            .map(|span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1);
        Self { line, ..Self::new(file, error.message()) }
    }
}

/// Each file comes from `root`, or from the main checkout where a worktree lacks it.
pub fn load(root: &Path, main_checkout: &Path) -> Loaded {
    let folders = if root == main_checkout { &[root][..] } else { &[root, main_checkout] };
    try_load(folders).unwrap_or_else(|error| Loaded {
        found: true,
        error: Some(error),
        ..Loaded::default()
    })
}

fn try_load(folders: &[&Path]) -> Result<Loaded, ConfigError> {
    let (shared, local) = (read(folders, FILE)?, read(folders, LOCAL_FILE)?);
    let mut loaded = Loaded { found: shared.is_some() || local.is_some(), ..Loaded::default() };
    for (file, text) in [(FILE, &shared), (LOCAL_FILE, &local)] {
        if let Some(text) = text {
            loaded.config = parse(file, text, &mut loaded.unknown_keys)?;
            let Config { rules, exceptions, .. } = &loaded.config;
            let ids = rules.keys().chain(exceptions.iter().map(|exception| &exception.rule));
            loaded.rule_ids.extend(ids.map(|id| (file, id.clone())));
        }
    }
    if let (Some(shared), Some(local)) = (shared, local) {
        let mut rules = parse(FILE, &shared, &mut Vec::new())?.rules;
        rules.append(&mut loaded.config.rules);
        let merged = merge(&shared, &local).map_err(|error| ConfigError::new(LOCAL_FILE, error))?;
        loaded.config = Config { rules, ..merged };
    }
    Ok(loaded)
}

fn read(folders: &[&Path], file: &str) -> Result<Option<String>, ConfigError> {
    for path in folders.iter().map(|folder| folder.join(file)) {
        return match std::fs::metadata(&path) {
            Err(error) if os::is_absent(&error) => continue,
            Ok(metadata) if !metadata.is_file() || metadata.len() > MOST_BYTES => {
                Err(ConfigError::new(file, "it must be a file of at most 1 MB"))
            }
            _ => text::read(&path).map(Some).map_err(|error| ConfigError::new(file, error)),
        };
    }
    Ok(None)
}

fn parse(
    file: &str,
    text: &str,
    unknown_keys: &mut Vec<UnknownKey>,
) -> Result<Config, ConfigError> {
    let mut note = |key: serde_ignored::Path| {
        unknown_keys.push(UnknownKey::in_schema(file.as_ref(), key.to_string()))
    };
    let config: Config = Deserializer::parse(text)
        .and_then(|toml| deserialize(toml, &mut note))
        .map_err(|error| ConfigError::in_text(file, text, &error))?;

    match config
        .exceptions
        .iter()
        .find(|exception| exception.command.is_none() && exception.path.is_none())
    {
        Some(broad) => Err(ConfigError::new(
            file,
            format!("the exception to `{}` needs a `command` or a `path`", broad.rule),
        )),
        None => Ok(config),
    }
}

/// The callback is not generic, because each copy of this adds 60 KB to the binary.
fn deserialize(
    toml: Deserializer<impl AsRef<str>>,
    note_unknown: &mut dyn FnMut(serde_ignored::Path),
) -> Result<Config, toml_edit::de::Error> {
    serde_ignored::deserialize(toml, note_unknown)
}

fn merge(shared: &str, local: &str) -> anyhow::Result<Config> {
    let (mut merged, local): (DocumentMut, DocumentMut) = (shared.parse()?, local.parse()?);
    lay_over(merged.as_table_mut(), local.as_table());
    Ok(deserialize(Deserializer::from(merged), &mut |_| ())?)
}

fn lay_over(under: &mut dyn TableLike, over: &dyn TableLike) {
    for (key, item) in over.iter() {
        let below = under.entry(key).or_insert(Item::None);
        if let (Some(below), Some(table)) = (below.as_table_like_mut(), item.as_table_like()) {
            lay_over(below, table);
        } else if JOINED_LISTS.contains(&key)
            && let (Ok(mut list), Ok(more)) =
                (below.clone().into_array_of_tables(), item.clone().into_array_of_tables())
        {
            list.extend(more);
            *below = list.into();
        } else {
            *below = item.clone();
        }
    }
}
