//! Which formatters a folder has adopted, and on what evidence.

use super::Tool;
use crate::stack::commands::DENO_FILES;
use crate::stack::folder::Folder;
use crate::stack::requirements;

/// Evidence of adoption, beside a tool's own config files and the commands that run it.
#[derive(Debug)]
pub(super) enum Sign {
    /// One of these files has settings for it at this JSON pointer.
    Section(&'static str, &'static str),
    /// Likewise, but the settings may be there only for the linter in the same program.
    Shared(&'static str, &'static str),
    /// One of these files names one of these words, which are its settings.
    Setting(&'static str, &'static str),
    /// One of these files lists it at this JSON pointer.
    Dependency(&'static str, &'static str),
    /// One of these files, in a format that has no pointers, lists it by one of these words.
    Requirement(&'static str, &'static str),
    /// A Python project requires this package.
    PythonPackage(&'static str),
    /// It comes with the toolchain that these files call for.
    Toolchain(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// Perhaps only for another tool's sake, so it yields to a rival here or above.
    Present,
    Configured,
    /// Configs outlive a change of formatter. Commands do not.
    Run,
}

#[derive(Clone, Debug)]
pub struct Adoption {
    pub tool: &'static Tool,
    pub evidence: String,
    /// Whether a script is all the evidence. A script may well work in another folder.
    pub only_by_script: bool,
    weight: Weight,
}

/// Those of `tools` that the folder has adopted itself, given what the folders above it have.
pub fn adopted_in(
    folder: &Folder,
    tools: impl Iterator<Item = &'static Tool>,
    above: &[&Tool],
) -> Vec<Adoption> {
    let found: Vec<_> = tools.filter_map(|tool| tool.adoption(folder)).collect();
    let yields = |own: &Adoption| {
        found.iter().any(|other| other.tool.competes_with(own.tool) && other.weight > own.weight)
            || own.weight == Weight::Present && above.iter().any(|it| it.competes_with(own.tool))
    };
    found.iter().filter(|own| !yields(own)).cloned().collect()
}

impl Tool {
    fn adoption(&'static self, folder: &Folder) -> Option<Adoption> {
        let config = folder.find(self.configs).map(|file| (Weight::Configured, file));
        let declared = config.or_else(|| self.signs.iter().find_map(|sign| sign.seen_in(folder)));
        let scripts = if self.commands.is_empty() { &[] } else { folder.scripts() };
        let script = scripts.iter().find(|script| script.runs(self.commands));
        let only_by_script = declared.is_none();
        let (weight, evidence) = match (declared, script.map(|script| &script.file)) {
            (Some((_, sign)), Some(file)) => (Weight::Run, format!("{sign}; run by {file}")),
            (None, Some(file)) => (Weight::Run, format!("run by {file}")),
            (declared, None) => declared?,
        };
        let adoption = Adoption { tool: self, evidence, only_by_script, weight };
        (!(self.declined)(folder)).then_some(adoption)
    }
}

impl Sign {
    fn seen_in(&self, folder: &Folder) -> Option<(Weight, String)> {
        let listed = |file| (Weight::Present, format!("listed in {file}"));
        let configured = |file| (Weight::Configured, format!("settings in {file}"));
        match *self {
            Self::Section(files, pointer) => folder.find_key(files, pointer).map(configured),
            Self::Shared(files, pointer) => {
                folder.find_key(files, pointer).map(|file| (Weight::Present, configured(file).1))
            }
            Self::Setting(files, words) => folder.find_word(files, words).map(configured),
            Self::Dependency(files, pointer) => folder.find_key(files, pointer).map(listed),
            Self::Requirement(files, words) => folder.find_word(files, words).map(listed),
            Self::PythonPackage(name) => requirements::file_requiring(folder, name).map(listed),
            Self::Toolchain(files) => folder.find(files).map(|file| (Weight::Present, file)),
        }
    }
}

/// Biome with its formatter switched off, or run only as `biome lint` and never set up to format.
pub(super) fn biome_declined(folder: &Folder) -> bool {
    let config = folder.find("biome.json biome.jsonc").map(|file| folder.data(&file));
    let config = config.unwrap_or_default();
    let switch = |table: &serde_json::Value| table["formatter"]["enabled"].as_bool();
    match switch(&config["javascript"]).or(switch(&config)) {
        Some(enabled) => !enabled,
        None => {
            config.get("formatter").is_none()
                && folder.runs("biome lint, biome-lint")
                && !folder.runs(super::table::BIOME_COMMANDS)
        }
    }
}

/// Ruff is first of all a linter. Its config speaks for the formatter if it has a `format` table,
/// or if neither it nor any script says a word about linting.
pub(super) fn ruff_declined(folder: &Folder) -> bool {
    const LINT_KEYS: &[&str] =
        &["lint", "select", "extend-select", "ignore", "extend-ignore", "per-file-ignores", "fix"];
    let has = |key: &&str| {
        folder.find_key("ruff.toml .ruff.toml", &format!("/{key}")).is_some()
            || folder.find_key("pyproject.toml", &format!("/tool/ruff/{key}")).is_some()
    };
    !has(&"format")
        && !folder.runs(super::table::RUFF_COMMANDS)
        && (LINT_KEYS.iter().any(has) || folder.runs("ruff, ruff-check, ruff-action"))
}

pub(super) fn rubocop_declined(folder: &Folder) -> bool {
    folder.data(".rubocop.yml")["Layout"]["Enabled"] == false
}

/// A `deno.json` beside a `package.json` is usually there to publish to JSR.
pub(super) fn deno_declined(folder: &Folder) -> bool {
    folder.has("package.json")
        && folder.find_key(DENO_FILES, "/fmt").is_none()
        && !folder.runs("deno fmt")
}
