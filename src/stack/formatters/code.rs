//! The files that a formatter runs as code: configs that are programs or name plugins, and the
//! project's own modules that those load.

use std::path::{Path, PathBuf};

use super::Tool;
use crate::stack::commands;
use crate::stack::folder::{self, Folder};
use crate::{os, paths, text};

const MODULE_EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "ts", "mts", "cts", "rb", "php", "exs"];

/// A kind of config through which a formatter may run the project's code.
#[derive(Debug)]
pub(super) enum Loader {
    /// These files are programs.
    Program(&'static str),
    /// These files load code if they have one of these words, or are just a module's name.
    Data(&'static str, &'static str),
    /// So does this key of these files, if it lists plugins or is a module's name.
    Key(&'static str, &'static str),
}

#[derive(Debug, Default)]
pub struct Code {
    configs: Vec<Config>,
    /// Files, perhaps without their extension, and folders.
    modules: Vec<PathBuf>,
}

#[derive(Debug)]
struct Config {
    path: PathBuf,
    /// The key that matters, unless all of the file does.
    key: Option<&'static str>,
    /// The part that matters.
    text: String,
}

impl Tool {
    /// What the tool would run for a file below these folders.
    pub fn code(&self, folders: &[Folder]) -> Code {
        let mut code = Code::default();
        for folder in folders {
            for config in self.loaders.iter().flat_map(|loader| loader.found_in(folder)) {
                code.modules.extend(modules_named(folder, &config.text));
                code.configs.push(config);
            }
        }
        code
    }
}

impl Loader {
    fn found_in(&self, folder: &Folder) -> Vec<Config> {
        let (Self::Program(files) | Self::Data(files, _) | Self::Key(files, _)) = *self;
        let read = |file: String| {
            let (key, words) = match *self {
                Self::Program(_) => (None, None),
                Self::Data(_, words) => (None, Some(words)),
                Self::Key(_, key) => (Some(key), Some("plugins")),
            };
            let text = match key {
                Some(key) => folder.data(&file).get(key)?.to_string(),
                None => folder.text(&file).to_string(),
            };
            let is_name = text.contains(['"', '\'', '/']) && !text.contains([':', '=', '{']);
            let loads = is_name || words.is_none_or(|words| commands::mentions(&text, words));
            loads.then(|| Config { path: folder.path.join(os::to_path(&file)), key, text })
        };
        folder.matching(files).into_iter().filter_map(read).collect()
    }
}

impl Code {
    pub fn first_config(&self) -> Option<&Path> {
        self.configs.first().map(|config| config.path.as_path())
    }

    /// Whether the changes to a file since it held what `earlier` gives change what runs.
    pub fn is_changed_by(&self, file: &Path, earlier: impl Fn(&Path) -> Option<Vec<u8>>) -> bool {
        let earlier_part = |key| {
            let value = folder::parse(&os::to_text(file), &text::decode(&earlier(file)?)).ok()?;
            value.get(key).map(ToString::to_string)
        };
        let differs = |config: &Config| {
            config.path == file && config.key.and_then(earlier_part).as_ref() != Some(&config.text)
        };
        let is_module = || {
            file.extension().is_some_and(|own| MODULE_EXTENSIONS.iter().any(|known| own == *known))
                && self
                    .modules
                    .iter()
                    .any(|it| file.starts_with(it) || file.with_extension("") == *it)
        };
        self.configs.iter().any(differs) || is_module()
    }
}

/// The project's own modules among the quoted names in a config: paths to files, and packages
/// that are linked into `node_modules` from a workspace.
fn modules_named(folder: &Folder, text: &str) -> Vec<PathBuf> {
    let names = text.split(|c: char| c.is_whitespace() || "\"'`,[]()".contains(c));
    let module = |name: &str| {
        if name.starts_with("./") || name.starts_with("../") {
            let path = paths::lexical(&folder.path.join(name));
            return (!path.is_dir()).then_some(path);
        }
        let parts = if name.starts_with('@') { 2 } else { 1 };
        let package: PathBuf = name.split('/').take(parts).collect();
        let link = folder.path.join("node_modules").join(package);
        (name.contains("prettier") && link.is_symlink()).then(|| paths::physical(&link))
    };
    names.filter_map(module).collect()
}
