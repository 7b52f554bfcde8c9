//! One folder's listing and manifests, each read at most once.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::commands::{self, Script};
use crate::{os, text};

/// A larger file is data, whatever its name.
const LARGEST_MANIFEST: u64 = 1 << 20;

/// A missing, unreadable or malformed file reads as empty: it is evidence of nothing.
#[derive(Debug, Default)]
pub struct Folder {
    pub path: PathBuf,
    /// Sorted. Symlinks count as files, so a walk never follows one.
    pub files: Vec<String>,
    /// Sorted.
    pub folders: Vec<String>,
    texts: RefCell<BTreeMap<String, Rc<str>>>,
    values: RefCell<BTreeMap<String, Rc<Value>>>,
    malformed: RefCell<Vec<(String, String)>>,
    scripts: OnceCell<Vec<Script>>,
}

impl Folder {
    pub fn read(path: &Path) -> Self {
        let mut folder = Self { path: path.to_path_buf(), ..Self::default() };
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let names = if is_folder { &mut folder.folders } else { &mut folder.files };
            names.push(os::to_text(entry.file_name()));
        }
        folder.files.sort_unstable();
        folder.folders.sort_unstable();
        folder
    }

    /// The files that `patterns` names, in its order. It is a list of paths parted by spaces, in
    /// which a file name may hold one `*`.
    pub fn matching(&self, patterns: &str) -> Vec<String> {
        let mut found = Vec::new();
        for pattern in patterns.split_ascii_whitespace() {
            // This runs for each pattern in each folder, so it looks at the pattern only once.
            let Some(at) = pattern.bytes().position(|byte| matches!(byte, b'/' | b'*')) else {
                found.extend(holds(&self.files, pattern).then(|| pattern.to_owned()));
                continue;
            };
            let (start, end) = (&pattern[..at], &pattern[at + 1..]);
            if pattern.as_bytes()[at] == b'*' {
                let first = self.files.partition_point(|name| name.as_str() < start);
                let names = self.files[first..].iter().take_while(|name| name.starts_with(start));
                found.extend(names.filter(|name| name.ends_with(end)).cloned());
            } else if self.has_folder(start) {
                let names = Self::read(&self.path.join(start)).matching(end);
                found.extend(names.iter().map(|name| format!("{start}/{name}")));
            }
        }
        found
    }

    pub fn find(&self, patterns: &str) -> Option<String> {
        self.matching(patterns).into_iter().next()
    }

    pub fn has(&self, patterns: &str) -> bool {
        self.find(patterns).is_some()
    }

    pub fn has_folder(&self, name: &str) -> bool {
        holds(&self.folders, name)
    }

    /// The first of the files that has one of these words outside its comments.
    pub fn find_word(&self, patterns: &str, words: &str) -> Option<String> {
        self.matching(patterns).into_iter().find(|name| commands::mentions(&self.text(name), words))
    }

    /// The first of the files that has a value at this JSON pointer.
    pub fn find_key(&self, patterns: &str, pointer: &str) -> Option<String> {
        self.matching(patterns).into_iter().find(|name| self.data(name).pointer(pointer).is_some())
    }

    pub fn text(&self, name: &str) -> Rc<str> {
        remembered(&self.texts, name, || {
            let path = self.path.join(os::to_path(name));
            let fits = |meta: fs::Metadata| meta.is_file() && meta.len() <= LARGEST_MANIFEST;
            let text = fs::metadata(&path).is_ok_and(fits).then(|| text::read(&path).ok());
            text.flatten().unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n").into()
        })
    }

    pub fn data(&self, name: &str) -> Rc<Value> {
        remembered(&self.values, name, || {
            let value = parse(name, &self.text(name)).inspect_err(|error| {
                self.malformed.borrow_mut().push((name.to_owned(), error.to_string()));
            });
            Rc::new(value.unwrap_or_default())
        })
    }

    /// The files that were read so far and could not be parsed, each with the parser's complaint.
    pub fn malformed(&self) -> Vec<(String, String)> {
        self.malformed.borrow().clone()
    }

    /// Every string at or below a JSON pointer into a file.
    pub fn strings(&self, name: &str, pointer: &str) -> Vec<String> {
        self.data(name).pointer(pointer).map(strings_in).unwrap_or_default()
    }

    /// All that the folder's tasks, git hooks and CI jobs run.
    pub fn scripts(&self) -> &[Script] {
        self.scripts.get_or_init(|| commands::scripts_in(self))
    }

    pub fn runs(&self, commands: &str) -> bool {
        self.scripts().iter().any(|script| script.runs(commands))
    }
}

/// TOML, YAML or JSON, by the name's extension.
pub fn parse(name: &str, text: &str) -> Result<Value> {
    Ok(match name.rsplit('.').next() {
        Some("toml") => toml_edit::de::from_str(text)?,
        Some("yaml" | "yml") => {
            YamlLoader::load_from_str(text)?.into_iter().next().map(from_yaml).unwrap_or_default()
        }
        _ => jsonc_parser::parse_to_serde_value(text, &Default::default())?,
    })
}

pub fn strings_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

fn holds(sorted: &[String], name: &str) -> bool {
    sorted.binary_search_by(|other| other.as_str().cmp(name)).is_ok()
}

fn remembered<T: Clone>(
    known: &RefCell<BTreeMap<String, T>>,
    name: &str,
    read: impl FnOnce() -> T,
) -> T {
    known.borrow_mut().entry(name.to_owned()).or_insert_with(read).clone()
}

fn from_yaml(yaml: Yaml) -> Value {
    match yaml {
        Yaml::String(text) | Yaml::Real(text) => text.into(),
        Yaml::Integer(number) => number.to_string().into(),
        Yaml::Boolean(truth) => truth.into(),
        Yaml::Array(items) => items.into_iter().map(from_yaml).collect(),
        Yaml::Hash(fields) => fields
            .into_iter()
            .filter_map(|(key, value)| Some((key.into_string()?, from_yaml(value))))
            .collect(),
        Yaml::Alias(_) | Yaml::Null | Yaml::BadValue => Value::Null,
    }
}
