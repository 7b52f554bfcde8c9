//! Text from a secrets file that reaches the conversation or leaves the machine.

use std::path::{Path, PathBuf};

use super::{contents, is_tracked_fixture};
use crate::context::Context;
use crate::effect::{Effect, Search, Step};
use crate::eval::hole;
use crate::programs::search::Searcher;
use crate::stack::secret_files::{self, Kind};
use crate::verdict::{Finding, Level, Rule};
use crate::{os, text};

pub(super) const PRINT: Rule = Rule {
    id: "secrets.print",
    level: Level::Ask,
    summary: "Reading a secrets file, or a variable loaded from one, into the conversation",
};

pub(super) const UPLOAD: Rule = Rule {
    id: "secrets.upload",
    level: Level::Ask,
    summary: "Sending a secrets file off the machine, or to the clipboard",
};

pub(super) const STORE: Rule = Rule {
    id: "secrets.store",
    level: Level::Ask,
    summary: "Printing a secret from the environment, a keychain, a vault or a cloud",
};

pub(super) const SEARCH: Rule = Rule {
    id: "secrets.search",
    level: Level::Deny,
    summary: "A search through folders that would print a line of a secrets file",
};

/// Words that mark a line of a settings file as a login.
const LOGIN_WORDS: &[&str] = &["auth", "token", "secret", "password", "passwd", "_key", "apikey"];

pub(super) fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut searches = Vec::new();
    for step in steps.iter().filter(|step| step.reachable) {
        let is_secret = |path: &Path| holds_secrets(cx, path, step.host.is_none());
        let finding = match &step.effect {
            Effect::Search(search) => {
                searches.push((step, search));
                None
            }
            Effect::Print { path } if path.starts_with(secret_files::STORE) => {
                let reason = "would put a token or a password into the conversation. Hand it \
                              straight to the program that needs it, or print only its length.";
                Some(Finding::at(
                    &STORE,
                    reader(&steps[..=step.index], path).unwrap_or(step),
                    reason,
                ))
            }
            Effect::Upload { path } if path.starts_with(secret_files::STORE) => None,
            Effect::Print { path } if is_secret(path) => {
                Some(match searches.iter().rfind(|(_, search)| search.secrets.contains(path)) {
                    Some((step, search)) => searched(cx, steps, step, search),
                    None => printed(cx, reader(&steps[..=step.index], path).unwrap_or(step), path),
                })
            }
            Effect::Upload { path } if step.host.is_none() => {
                let mut files =
                    if path.is_dir() { secret_files::below(cx, path) } else { vec![path.clone()] };
                files.retain(|file| is_secret(file));
                (!files.is_empty()).then(|| uploaded(cx, step, files))
            }
            _ => None,
        };
        if let Some(finding) = finding {
            finding.add_to(&mut findings);
        }
    }
    findings
}

/// By its name, unless what it holds shows that there is nothing to keep secret.
pub(super) fn holds_secrets(cx: &Context, path: &Path, is_local: bool) -> bool {
    // A pattern or a hole is judged by the name that it is after.
    let named = || {
        let name = hole::as_wildcards(&os::to_text(path.file_name()?));
        name.contains('*')
            .then(|| secret_files::kind(&path.with_file_name(name.trim_matches('*'))))?
    };
    let Some(kind) = secret_files::kind(path).or_else(named) else { return false };
    if kind == Kind::Trust || !is_local {
        return kind != Kind::Trust;
    }

    let is_harmless = match (kind, contents(path)) {
        (_, Some(text)) if text.trim().is_empty() => true,
        (Kind::Key, Some(text)) => {
            (text.contains("BEGIN CERTIFICATE") || text.contains("PUBLIC KEY"))
                && !text.contains("PRIVATE KEY")
        }
        (Kind::Settings, Some(text)) => !text.lines().any(is_login),
        (Kind::Settings, None) => path.starts_with(&cx.project.root),
        _ => path.is_dir(),
    };
    !is_harmless && !is_tracked_fixture(cx, path)
}

fn is_login(line: &str) -> bool {
    line.to_ascii_lowercase().split_once('=').is_some_and(|(name, value)| {
        let value = value.trim().trim_matches(['"', '\'']);
        let is_literal = !matches!(value, "" | "true" | "false") && !value.starts_with('$');
        let has_password = value.split_once("://").is_some_and(|(_, rest)| rest.contains('@'));
        is_literal && (has_password || LOGIN_WORDS.iter().any(|word| name.contains(word)))
    })
}

/// The command that names the file: in `cat .env | head`, it is not the one that prints.
fn reader<'a>(steps: &'a [Step], file: &Path) -> Option<&'a Step> {
    let name = os::to_text(file.file_name()?);
    steps.iter().rfind(|step| step.fragment.contains(&name))
}

fn printed(cx: &Context, step: &Step, path: &Path) -> Finding {
    let name = cx.show(path);
    let finding = |advice: &str| {
        let reason = format!("would put secrets from {name} into the conversation. {advice}");
        Finding::at(&PRINT, step, reason).with_paths([path.to_path_buf()])
    };
    let is_env_file = secret_files::kind(path) == Some(Kind::Env) && step.host.is_none();
    if is_env_file && contents(path).is_some_and(|text| text.contains('=')) {
        let file = name
            .strip_prefix("~/")
            .map_or(text::quote(&name), |rest| format!("~/{}", text::quote(rest)).into());
        let command = format!("grep -o '^[A-Za-z0-9_ ]*=' {file}");
        return finding(&format!("List only its names, with `{command}`."))
            .with_alternative(command);
    }
    finding("Give its path to the program that needs it, or ask the user.")
}

fn uploaded(cx: &Context, step: &Step, files: Vec<PathBuf>) -> Finding {
    let reason = format!(
        "would send secrets from {} off this machine or to its clipboard. Leave them out, or have the user confirm it.",
        shown(cx, &files)
    );
    Finding::at(&UPLOAD, step, reason).with_paths(files)
}

fn searched(cx: &Context, steps: &[Step], step: &Step, search: &Search) -> Finding {
    // Each folder of the command is a search of its own, and the flags must cover them all.
    let secrets = steps.iter().flat_map(|other| match &other.effect {
        Effect::Search(search) if other.fragment == step.fragment => &search.secrets[..],
        _ => &[],
    });
    let files: Vec<_> = secrets.filter(|it| holds_secrets(cx, it, true)).cloned().collect();
    let mut names: Vec<_> =
        files.iter().filter_map(|file| file.file_name()).map(os::to_text).collect();
    names.sort();
    names.dedup();
    let flag = |name: &String| match search.searcher {
        Searcher::Grep => format!("--exclude={}", text::quote(name)),
        Searcher::Ripgrep => format!("--glob={}", text::quote(&format!("!{name}"))),
        Searcher::Ag => format!("--ignore={}", text::quote(name)),
        Searcher::Tool => format!("!{name}"),
    };
    let flags = text::printable(&names.iter().map(flag).collect::<Vec<_>>().join(" "), 400);
    let place = if search.searcher == Searcher::Tool { " to its glob" } else { "" };
    let reason = format!("would print secrets from {}. Add `{flags}`{place}.", shown(cx, &files));
    let finding = Finding::at(&SEARCH, step, reason).with_paths(files);
    let mut earlier = steps[..step.index].iter().map(|step| &step.effect);
    let Some(Effect::Run(run)) = earlier.rfind(|it| matches!(it, Effect::Run(_))) else {
        return finding;
    };
    let mut words: Vec<_> = run.argv.iter().map(|word| text::quote(word)).collect();
    words
        .insert(run.argv.iter().position(|word| word == "--").unwrap_or(words.len()), flags.into());
    finding.with_alternative(words.join(" "))
}

fn shown(cx: &Context, files: &[PathBuf]) -> String {
    text::first_few(&files.iter().map(|file| cx.show(file)).collect::<Vec<_>>())
}
