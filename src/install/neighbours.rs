//! Other people's hooks: which of our jobs they do, and whether they can start. They are only read.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::config_file::SwitchedOff;
use crate::claude::settings::{self, Handler, Settings};
use crate::context::Context;
use crate::{env, os, paths, text};

/// A job of ours, and how to know it in somebody else's hook.
struct Job {
    check: &'static str,
    events: &'static [&'static str],
    does: &'static str,
    /// Matches a command, or a line of the script that it runs.
    sign: LazyLock<Regex>,
    /// Matches such a line if it only looks.
    unless: &'static [&'static str],
}

static JOBS: [Job; 2] = [
    Job {
        check: "format",
        events: &["PostToolUse", "Stop"],
        does: "formats",
        sign: LazyLock::new(|| {
            pattern(
                r"prettier|oxfmt|black|rustfmt|gofmt|gofumpt|goimports|clang-format|shfmt
                | csharpier|swiftformat|swift-format|pint|php-cs-fixer|spotlessApply
                | (biome|ultracite)\S*\s+(fix|format|check\s.*--(write|fix|apply))
                | (rubocop|standardrb|ktlint)\s.*-(a|A|F|autocorrect|fix|format)
                | (ruff|mix|dart|dotnet|cargo|go|deno|zig|terraform|tofu|dprint|nix)\s+(format|fmt)
                | (run|make|just|task|pnpm|yarn|bun)\s+(format|fmt)
                | (auto[-_]?)?format(ter)?([-_][\w-]+)?\.(sh|py|js|mjs|ts)",
            )
        }),
        unless: &["--check", "--diff", "--dry-run", "--list-different", ":check"],
    },
    Job {
        check: "done",
        events: &["Stop"],
        does: "runs the tests",
        sign: LazyLock::new(|| {
            pattern(
                r"pytest|vitest|jest|rspec|phpunit|nextest
                | (npm|run|make|just|task|pnpm|yarn|bun|deno|cargo|go|mix|dotnet|mvn|gradlew?)\s+test",
            )
        }),
        unless: &[],
    },
];

/// Any of the `words`, but not as part of a longer name or of an option.
fn pattern(words: &str) -> Regex {
    Regex::new(&format!(r"(?x)(^|[^\w.-])({words})($|[^\w.-])")).expect("the pattern is fixed")
}

/// Words that the shell itself handles, after which a plain reading of the line says nothing.
const SHELL_WORDS: &[&str] = &[
    ".", ":", "[", "[[", "case", "cd", "command", "echo", "eval", "exec", "exit", "export", "for",
    "if", "printf", "read", "set", "source", "test", "true", "type", "while",
];

const SCRIPT_ENDINGS: &[&str] = &[".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"];

/// Our checks whose job a hook in this file already does.
pub fn overlaps(cx: &Context, settings_file: &Path) -> Vec<SwitchedOff> {
    let text = settings::read(settings_file);
    let Ok(settings) = Settings::parse(&text) else { return Vec::new() };
    let overlap = |job: &Job| {
        let theirs = settings.handlers().filter(|handler| !handler.is_ours());
        let mut theirs = theirs.filter(|handler| job.events.contains(&handler.event));
        let event = theirs.find(|handler| job.is_done_by(cx, handler))?.event;
        let why = format!("A {event} hook in {} already {}.", cx.show(settings_file), job.does);
        Some(SwitchedOff { check: job.check, why })
    };
    JOBS.iter().filter_map(overlap).collect()
}

impl Job {
    fn is_done_by(&self, cx: &Context, handler: &Handler) -> bool {
        let words = words_of(handler);
        let scripts = words.iter().filter_map(|word| script_path(cx, word));
        let scripts = scripts.filter(|path| {
            path.metadata().is_ok_and(|file| file.is_file() && file.len() < 1 << 20)
        });
        let mut texts = scripts
            .filter_map(|path| text::read(&path).ok())
            .chain([handler.command().unwrap_or_default().to_owned(), words.join(" ")]);
        texts.any(|text| text.lines().any(|line| self.is_done_in(line.trim_start())))
    }

    fn is_done_in(&self, line: &str) -> bool {
        let only_says = ["#", "//", "echo ", "print", "console."];
        !only_says.iter().any(|start| line.starts_with(start))
            && self.sign.is_match(line)
            && !self.unless.iter().any(|word| line.contains(word))
    }
}

/// The handler's program and arguments, as far as a plain reading finds them.
pub fn words_of(handler: &Handler) -> Vec<String> {
    let command = handler.command().unwrap_or_default();
    match handler.args() {
        Some(args) => [command].into_iter().chain(args).map(String::from).collect(),
        None => shlex::split(command).unwrap_or_default(),
    }
}

/// Why a command certainly cannot start, as a clause.
pub fn obstacle(cx: &Context, words: &[String]) -> Option<String> {
    let (program, args) = words.split_first()?;
    let has_fallback = args.iter().any(|word| word == "||");
    if has_fallback || SHELL_WORDS.contains(&program.as_str()) {
        return None;
    }
    if program.contains('/') {
        let path = script_path(cx, program)?;
        let flaw = if path.exists() { "is not executable" } else { "does not exist" };
        return (!os::is_executable(&path)).then(|| format!("{} {flaw}", cx.show(&path)));
    }
    if !program.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c)) {
        return None;
    }
    if env::find_program(program).is_none() {
        return Some(format!("`{program}` is not on PATH"));
    }
    let script =
        args.iter().take(2).find(|word| SCRIPT_ENDINGS.iter().any(|end| word.ends_with(end)));
    let script = script_path(cx, script?).filter(|path| !path.exists())?;
    Some(format!("{} does not exist", cx.show(&script)))
}

/// The file that a word names for a hook that starts at the project's root.
fn script_path(cx: &Context, word: &str) -> Option<PathBuf> {
    let (root, home) = (&cx.project.root, &cx.home);
    let starts = [
        ("$CLAUDE_PROJECT_DIR/", root),
        ("${CLAUDE_PROJECT_DIR}/", root),
        ("$HOME/", home),
        ("${HOME}/", home),
        ("~/", home),
        ("", root),
    ];
    let (rest, folder) =
        starts.iter().find_map(|(start, folder)| Some((word.strip_prefix(start)?, folder)))?;
    let is_plain = !rest.contains(|c| "$`=;&|<>(){}*?[".contains(c));
    is_plain.then(|| paths::lexical(&folder.join(rest)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_is_told_from_its_look_alikes() {
        let [format, _] = &JOBS;
        for line in [
            "bunx prettier@3.5.3 --write .",
            "jq -r .tool_input.file_path | xargs ruff format",
            "npx @biomejs/biome check --write \"$f\"",
            "npm run format",
            ".claude/hooks/auto-format.sh",
        ] {
            assert!(format.is_done_in(line), "{line}");
        }
        for line in [
            "npx prettier --check .",
            "ruff check --output-format json",
            "git log --format %s",
            "cat .prettierrc blacklist.txt",
            "# prettier runs in CI",
            "biome check .",
        ] {
            assert!(!format.is_done_in(line), "{line}");
        }
    }
}
