//! What a project's configs say about formatting one file, where the formatter does not find it
//! out by itself. `folders` runs from the top of the checkout down to the file's own folder.

use std::path::Path;

use regex_lite::Regex;

use super::{Setup, Tool};
use crate::stack::commands::{self, Hook};
use crate::stack::folder::Folder;
use crate::{os, paths};

impl Tool {
    pub fn setup(&self, folders: &[Folder], file: &Path) -> Setup {
        let mut setup = Setup::default();
        if !self.commands.is_empty() {
            setup.options = self.style_in_scripts(folders);
            setup.ignored = folders.iter().any(|folder| self.hooks_leave_out(folder, file));
        }
        (self.settings)(&mut setup, folders, file);
        setup
    }

    /// The style options of the nearest script that runs the tool.
    fn style_in_scripts(&self, folders: &[Folder]) -> Vec<String> {
        let mut scripts = folders.iter().rev().flat_map(Folder::scripts);
        let words = scripts.find_map(|script| {
            self.commands.split(", ").find_map(|command| script.arguments_after(command).next())
        });
        let words = words.unwrap_or_default();
        let mut options = Vec::new();
        for known in self.style_options.split_ascii_whitespace() {
            let name = known.trim_end_matches('=');
            let Some(at) = words.iter().position(|word| word == name) else { continue };
            let length = if name == known { 1 } else { 2 };
            let option = words.get(at..at + length).unwrap_or_default();
            if option.iter().skip(1).all(|value| value.chars().all(char::is_alphanumeric)) {
                options.extend_from_slice(option);
            }
        }
        options
    }

    /// Whether the folder runs the tool through pre-commit, and no such hook would get the file.
    fn hooks_leave_out(&self, folder: &Folder, file: &Path) -> bool {
        let path = relative(folder, file);
        let gets_file = |hook: &Hook| {
            hook.files.iter().all(|pattern| search(pattern, &path) == Some(true))
                && hook.exclude.iter().all(|pattern| search(pattern, &path) == Some(false))
        };
        let mut hooks = commands::pre_commit_hooks(folder);
        hooks.retain(|hook| hook.script.runs(self.commands));
        !hooks.is_empty() && !hooks.iter().any(gets_file)
    }
}

fn relative(folder: &Folder, file: &Path) -> String {
    os::to_text(file.strip_prefix(&folder.path).unwrap_or(file))
}

/// Python's `re.search`, or `None` for a pattern that needs more than our engine has.
fn search(pattern: &str, path: &str) -> Option<bool> {
    Regex::new(pattern).ok().map(|regex| regex.is_match(path))
}

/// Whether a list of globs in one of the folder's files covers the file.
fn is_listed(folder: &Folder, config: &str, pointer: &str, file: &Path) -> bool {
    let path = file.strip_prefix(&folder.path).unwrap_or(file);
    folder.strings(config, pointer).iter().any(|glob| glob == "/" || paths::glob_covers(glob, path))
}

pub(super) fn removes_imports(setup: &mut Setup, _: &[Folder], _: &Path) {
    setup.removes_imports = true;
}

pub(super) fn prettier(setup: &mut Setup, folders: &[Folder], _: &Path) {
    const PRUNING_PLUGINS: &str = "prettier-plugin-organize-imports prettier-plugin-tidy-imports";
    for folder in folders {
        // It would read only the one in the folder where it starts.
        if folder.has(".prettierignore") {
            let ignore_file = os::to_text(folder.path.join(".prettierignore"));
            setup.options.push(format!("--ignore-path={ignore_file}"));
        }
        // Prettier 2 loads any plugin that is installed, so a dependency is enough.
        let files = "package.json .prettierrc* prettier.config.*";
        setup.removes_imports |= folder.find_word(files, PRUNING_PLUGINS).is_some();
    }
}

/// dprint downloads any plugin that it has not cached, and has no switch against that. Given a
/// proxy of a kind that it does not know, it fails before it opens a connection.
pub(super) fn dprint(setup: &mut Setup, _: &[Folder], _: &Path) {
    const NO_WAY_OUT: &str = "offline://hookkit";
    setup.environment =
        &[("HTTPS_PROXY", NO_WAY_OUT), ("HTTP_PROXY", NO_WAY_OUT), ("NO_PROXY", "")];
}

/// Black applies `exclude` and `extend-exclude` only to files that it finds by itself.
pub(super) fn black(setup: &mut Setup, folders: &[Folder], file: &Path) {
    let configures = |folder: &&Folder| folder.find_key("pyproject.toml", "/tool/black").is_some();
    let Some(folder) = folders.iter().rfind(configures) else { return };
    let path = format!("/{}", relative(folder, file));
    for key in ["exclude", "extend-exclude", "extend_exclude"] {
        for pattern in folder.strings("pyproject.toml", &format!("/tool/black/{key}")) {
            let verbose = if pattern.contains('\n') { "(?x)" } else { "" };
            let excluded = search(&format!("{verbose}{pattern}"), &path) != Some(false);
            setup.ignored |= excluded && !pattern.is_empty();
        }
    }
}

/// On stdin, rustfmt knows neither the crate's edition nor where the file is.
pub(super) fn rustfmt(setup: &mut Setup, folders: &[Folder], file: &Path) {
    let nearest =
        |files, at| folders.iter().rev().find_map(|it| Some((it, it.find_key(files, at)?)));
    let edition =
        |at| nearest("Cargo.toml", at).and_then(|(folder, file)| folder.strings(&file, at).pop());
    if let Some((package, manifest)) = nearest("Cargo.toml", "/package") {
        let edition = match &package.data(&manifest)["package"]["edition"] {
            serde_json::Value::Object(_) => edition("/workspace/package/edition"),
            own => own.as_str().map(str::to_owned),
        };
        setup.options.extend(edition.map(|edition| format!("--edition={edition}")));
    }
    if let Some((folder, config)) = nearest("rustfmt.toml .rustfmt.toml", "") {
        setup.ignored |= is_listed(folder, &config, "/ignore", file);
        setup.options.push(format!("--config-path={}", os::to_text(folder.path.join(config))));
    }
}

/// Mix must start in its project, and applies `inputs` only to files that it finds by itself.
pub(super) fn mix(setup: &mut Setup, folders: &[Folder], file: &Path) {
    let nearest = |name| folders.iter().rfind(|folder| folder.has(name));
    setup.folder = nearest("mix.exs").map(|folder| folder.path.clone());
    let Some(folder) = nearest(".formatter.exs") else { return };
    let (config, path) = (folder.text(".formatter.exs"), relative(folder, file));
    let Some((_, inputs)) = config.split_once("inputs:") else { return };
    let mut globs =
        inputs.split(']').next().unwrap_or_default().split('"').skip(1).step_by(2).peekable();
    setup.ignored |=
        globs.peek().is_some() && !globs.any(|glob| fast_glob::glob_match(glob, &path));
}

/// Pint applies its exclusions only to files that it finds by itself.
pub(super) fn pint(setup: &mut Setup, folders: &[Folder], file: &Path) {
    setup.removes_imports = true;
    const BY_DEFAULT: &str = "{*.blade.php,_ide_helper*.php,.*.php}";
    setup.ignored |= paths::glob_covers(BY_DEFAULT, file);
    for folder in folders.iter().filter(|folder| folder.has("pint.json")) {
        let lists = ["/exclude", "/notName", "/notPath"];
        setup.ignored |= lists.iter().any(|list| is_listed(folder, "pint.json", list, file));
    }
}
