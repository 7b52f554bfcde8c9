//! The commands that a project keeps in its tasks, git hooks and CI jobs, as lines of words.
//!
//! They are written in shell, YAML, INI, Python and Ruby, and only serve as evidence of which
//! tools the project uses, so one loose reading does for all.

use std::path::Path;

use serde_json::Value;

use super::folder::{Folder, strings_in};
use super::test_runners;
use crate::syntax::tasks;

pub const MAKEFILES: &str = "GNUmakefile makefile Makefile";
pub const JUSTFILES: &str = "justfile Justfile .justfile JUSTFILE";
pub const MISE_FILES: &str =
    "mise.toml .mise.toml .config/mise.toml .config/mise/config.toml .mise/config.toml";
pub const TASKFILES: &str = "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml";
pub const DENO_FILES: &str = "deno.json deno.jsonc";
const PRE_COMMIT_FILES: &str = ".pre-commit-config.yaml .pre-commit-config.yml prek.toml";

/// Files that are commands from top to bottom.
const SCRIPT_FILES: &str = "lefthook.y* .lefthook.y* .lintstagedrc* lint-staged.config.* \
    .husky/pre-commit .githooks/pre-commit tox.ini tox.toml noxfile.py hatch.toml Rakefile \
    format.sh lint.sh scripts/format* scripts/fmt* scripts/lint* scripts/check scripts/check.sh \
    .github/workflows/*.yml .github/workflows/*.yaml .gitlab-ci.yml .circleci/config.yml";

/// Parts of a manifest that hold commands.
const SCRIPT_KEYS: &[(&str, &str)] = &[
    ("package.json", "/lint-staged /nano-staged /simple-git-hooks"),
    (
        "pyproject.toml",
        "/tool/pdm/scripts /tool/poe/tasks /tool/hatch/envs /tool/taskipy /tool/tox /tool/pixi/tasks",
    ),
];

#[derive(Debug, Default)]
pub struct Script {
    /// The file that holds it.
    pub file: String,
    lines: Vec<Vec<String>>,
}

impl Script {
    pub fn new(file: &str, text: &str) -> Self {
        let mut lines: Vec<Vec<String>> = Vec::new();
        let mut continued = false;
        for line in code_lines(text) {
            let is_part = |c: char| c.is_alphanumeric() || "-_./@*:".contains(c);
            let words = line.split(|c| !is_part(c)).map(|word| word.trim_matches(':'));
            let words = words.filter(|word| !word.is_empty()).map(str::to_owned);
            match lines.last_mut() {
                Some(last) if continued => last.extend(words),
                _ => lines.push(words.collect()),
            }
            continued = line.ends_with(['\\', ',', '(']);
        }
        lines.retain(|words| !only_talks(words));
        Self { file: file.to_owned(), lines }
    }

    /// The words after each use of `command`, which is a program and perhaps its first arguments.
    pub fn arguments_after(&self, command: &str) -> impl Iterator<Item = &[String]> {
        let length = command.split(' ').count();
        self.lines.iter().flat_map(move |words| {
            let runs = words.windows(length).enumerate();
            runs.filter(move |(_, run)| run.iter().map(|word| bare(word)).eq(command.split(' ')))
                .map(move |(start, _)| &words[start + length..])
        })
    }

    /// Whether it runs one of `commands`, which are parted by commas.
    pub fn runs(&self, commands: &str) -> bool {
        commands.split(", ").any(|command| self.arguments_after(command).next().is_some())
    }

    /// Whether it starts a test runner or a test task, behind any wrapper.
    pub fn runs_tests(&self, folder: &Path) -> bool {
        let mut tails = self.lines.iter().flat_map(|words| (0..words.len()).map(|at| &words[at..]));
        tails.any(|command| test_runners::recognise(command, folder).is_some())
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().flatten().map(String::as_str)
    }
}

/// A program's name without its folder or version: `@biomejs/biome@2`, `clang-format-18`.
fn bare(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word).trim_start_matches('@');
    let name = name.split('@').next().unwrap_or(name);
    name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('-').unwrap_or(name)
}

/// Whether the line prints or labels something, and so runs none of the tools that it names.
fn only_talks(words: &[String]) -> bool {
    let first = words.iter().find(|word| *word != "-");
    first.is_none_or(|word| ["echo", "@echo", "name", "desc", "description"].contains(&&**word))
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(|line| line.split(" #").next().unwrap_or(line).trim())
        .filter(|line| !line.starts_with('#') && !line.starts_with("//"))
        .flat_map(|line| line.split("&&").flat_map(|part| part.split(';')))
        .filter(|line| !line.is_empty())
}

/// Whether `text` has one of these words, in any letter case, outside its comments.
pub fn mentions(text: &str, words: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let mut found = code_lines(text).flat_map(|line| line.split(|c| !is_part(c)));
    found.any(|found| words.split(' ').any(|word| word.eq_ignore_ascii_case(found)))
}

pub fn tasks_in(folder: &Folder, file: &str) -> Vec<tasks::Task> {
    if file.ends_with(".toml") {
        // So that one which cannot be parsed is named.
        folder.data(file);
    }
    tasks::list(file.rsplit('/').next().unwrap_or(file), &folder.text(file))
}

pub(super) fn scripts_in(folder: &Folder) -> Vec<Script> {
    let mut scripts = Vec::new();
    let with_tasks = ["package.json composer.json", DENO_FILES, MAKEFILES, JUSTFILES, MISE_FILES];
    for file in with_tasks.iter().flat_map(|patterns| folder.matching(patterns)) {
        let lines: Vec<_> = tasks_in(folder, &file).into_iter().flat_map(|t| t.lines).collect();
        scripts.push(Script::new(&file, &lines.join("\n")));
    }
    scripts.extend(pre_commit_hooks(folder).into_iter().map(|hook| hook.script));
    for (file, pointers) in SCRIPT_KEYS.iter().filter(|(file, _)| folder.has(file)) {
        let lines: Vec<_> = pointers.split(' ').flat_map(|at| folder.strings(file, at)).collect();
        scripts.push(Script::new(file, &lines.join("\n")));
    }
    for file in [TASKFILES, SCRIPT_FILES].iter().flat_map(|patterns| folder.matching(patterns)) {
        scripts.push(Script::new(&file, &folder.text(&file)));
    }
    scripts
}

/// A hook of the pre-commit framework.
#[derive(Debug)]
pub struct Hook {
    pub script: Script,
    /// Regular expressions that a path must all match.
    pub files: Vec<String>,
    /// Regular expressions of which a path must match none.
    pub exclude: Vec<String>,
}

pub fn pre_commit_hooks(folder: &Folder) -> Vec<Hook> {
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let Some(file) = folder.find(PRE_COMMIT_FILES) else { return Vec::new() };
    let config = folder.data(&file);
    let read = |hook: &Value| {
        let program = hook.get("entry").unwrap_or(&hook["id"]);
        let line = [strings_in(program), strings_in(&hook["args"])].concat().join(" ");
        let patterns = |key| [&*config, hook].map(|table| table[key].as_str().map(str::to_owned));
        Hook {
            script: Script::new(&file, &line),
            files: patterns("files").into_iter().flatten().collect(),
            exclude: patterns("exclude").into_iter().flatten().collect(),
        }
    };
    items(&config["repos"]).flat_map(|repo| items(&repo["hooks"])).map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_found_behind_its_folder_version_and_language() {
        for (text, command) in [
            ("${PREFIX}ruff format src", "ruff format"),
            ("npx @biomejs/biome@2.1 check .", "biome check"),
            ("git ls-files | xargs clang-format-18 -i", "clang-format"),
            ("session.run(\n  \"ruff\",\n  \"format\",\n)", "ruff format"),
            ("echo formatting && .venv/bin/black .", "black"),
        ] {
            assert!(Script::new("", text).runs(command), "{text}");
        }
    }

    #[test]
    fn comments_labels_and_longer_names_run_nothing() {
        for text in ["# black .", "ls # black", "echo black", "- name: Run black", "blacken-docs"] {
            assert!(!Script::new("", text).runs("black"), "{text}");
        }
    }
}
