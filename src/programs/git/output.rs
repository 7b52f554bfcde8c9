//! What git prints: listings that feed other commands, and patches that save work.

use std::path::PathBuf;

use super::invocation::Git;
use super::{EXPORTS, Exported, GitAction, Pathspec, harmless, questions, rehearsal};
use crate::effect::{self, Author, Effect, Step, WriteMode};
use crate::eval::{Extent, Status, hole, pattern};
use crate::os;
use crate::programs::options::Options;
use crate::repo::history::ignore;
use crate::stack::secret_files;

/// With these a diff has no lines of the files in it.
const SUMMARIES: &str = "--stat --numstat --shortstat --name-only --name-status --raw --summary \
    --dirstat --compact-summary --quiet --check -s --no-patch";
const DIFF_VALUES: &str = "--output -S -G -O -I -n -L -e";

/// A command that changes nothing in the repository.
pub(super) fn read(git: &mut Git, command: &[String]) -> Status {
    let (name, options) = (command[0].as_str(), Options::parse(&command[1..], DIFF_VALUES));
    let has_contents = match name {
        "diff" | "show" => !options.has(SUMMARIES) || options.has("-p --patch"),
        "log" | "whatchanged" => options.has("-p -u --patch -L"),
        "cat-file" => !options.has("-e -s -t"),
        "grep" => !options.has("-l -L -c -q --count --quiet --name-only --files-with-matches"),
        _ => matches!(name, "blame" | "annotate"),
    };
    let file = options.value("--output");
    if has_contents {
        let mut text = secrets_among(git, name, &options);
        if git.shell.output_is_used() || file.is_some() {
            let exported = exported_by(git, name, &options);
            text += &exported.map_or_else(hole::unknown, |(what, paths)| export(git, what, paths));
        }
        deliver(git, file, &text);
    } else if file.is_some() {
        deliver(git, file, &hole::unknown());
    } else if git.shell.output_is_used() {
        list(git, command, &options);
    }
    questions::status(git, name, &options)
}

/// The text of the secrets files that the operands name, which git prints a version of.
fn secrets_among(git: &mut Git, name: &str, options: &Options) -> String {
    let mut text = String::new();
    for operand in options
        .operands
        .iter()
        .filter(|operand| !operand.starts_with(":!") && !operand.starts_with(":("))
    {
        let in_revision = operand.split_once(':').map(|(_, path)| path);
        if secret_files::is_secret(&os::to_path(in_revision.unwrap_or(operand)))
            && !(name == "diff" && in_revision.is_none() && has_no_diff(git, options, operand))
        {
            let path = in_revision
                .map_or_else(|| git.shell.path(operand), |path| git.file_in_revision(path));
            let contents = git.shell.read(&path);
            text += &git.shell.narrow(&contents, Extent::Derived);
        }
    }
    text
}

/// Whether `git diff` has nothing to show of a file, as of any that git has never tracked.
fn has_no_diff(git: &Git, options: &Options, file: &str) -> bool {
    let is_revision = |operand: &&&str| **operand != file && !git.is_path(operand);
    let count = options
        .separator
        .unwrap_or_else(|| options.operands.iter().take_while(is_revision).count());
    let staged = options.has("--cached --staged").then_some("--cached");
    let words = ["diff", "--name-only"].into_iter().chain(staged);
    let words = words.chain(options.operands[..count].iter().copied()).chain(["--", file]);
    let command: Vec<_> = words.map(str::to_owned).collect();
    !options.has("--no-index")
        && !command.iter().any(|word| hole::has_holes(word))
        && effect::is_read_only(git.shell.steps())
        && git
            .repo()
            .and_then(|repo| repo.listing(&git.folder, &command))
            .is_some_and(|names| names.is_empty())
}

/// The work that can be had back from what `git diff` or `git show` prints.
fn exported_by(git: &Git, name: &str, options: &Options) -> Option<(Exported, Pathspec)> {
    let is_revision = |operand: &&&str| !git.shell.world.exists(&git.shell.entry(operand));
    let count = options
        .separator
        .unwrap_or_else(|| options.operands.iter().take_while(is_revision).count());
    let (revisions, paths) = options.operands.split_at(count);
    let mut paths = if paths.is_empty() { git.everything() } else { git.paths(paths) };
    let what = match (name, revisions) {
        _ if options.has("--no-index --diff-filter -S -G") => return None,
        ("diff", _) if options.has("--cached --staged") => Exported::Staged,
        ("diff", []) => Exported::Unstaged,
        ("diff", [range]) if range.contains("..") => Exported::Commits((*range).to_owned()),
        ("diff", [_]) => Exported::Uncommitted,
        ("diff", [from, to]) => Exported::Commits(format!("{from}..{to}")),
        ("show" | "cat-file", [.., object]) if object.contains(':') => {
            let (revision, path) = object.split_once(':')?;
            paths = Pathspec::of([git.file_in_revision(path)]);
            if revision.is_empty() {
                Exported::Staged
            } else {
                Exported::Commits(revision.to_owned())
            }
        }
        ("show", [] | [_]) => {
            Exported::Commits(format!("{0}^..{0}", revisions.first().unwrap_or(&"HEAD")))
        }
        _ => return None,
    };
    Some((what, paths))
}

/// Text that holds the work, as a hole that `loss` can follow into a file.
fn export(git: &mut Git, what: Exported, paths: Pathspec) -> String {
    let to = PathBuf::from(format!("{EXPORTS}/{}", git.shell.steps().len()));
    git.emit(vec![GitAction::Export { what, paths, to: to.clone() }]);
    let text = git.shell.read(&to);
    git.shell.narrow(&text, Extent::Packed)
}

fn deliver(git: &mut Git, file: Option<&str>, text: &str) {
    match file.filter(|&file| file != "-") {
        Some(file) => {
            git.shell.write(&git.shell.path(file), WriteMode::Replace, text, Author::Program)
        }
        None => git.shell.print(text),
    }
}

fn list(git: &mut Git, command: &[String], options: &Options) {
    let words: Vec<_> = command.iter().map(String::as_str).collect();
    let known = match words[..] {
        ["rev-parse", "--show-toplevel"] => git.repo().map(|repo| os::to_text(&repo.root)),
        ["branch", "--show-current"]
        | ["rev-parse", "--abbrev-ref", "HEAD"]
        | ["symbolic-ref", "--short", "HEAD"]
        | ["symbolic-ref", "--short" | "-q" | "--quiet", "--short" | "-q" | "--quiet", "HEAD"] => {
            <[_; 1]>::try_from(git.branches()).ok().map(|[branch]| branch)
        }
        _ => None,
    };
    if let Some(line) = known {
        return git.shell.print(&format!("{line}\n"));
    }
    if let Some(names) = rehearsal::listing(git, &command[0], options) {
        names.split(['\n', '\0']).for_each(|name| git.shell.note_found(name));
        return git.shell.print(&names);
    }
    let repo = git.repo().filter(|_| !command.iter().any(|word| hole::has_holes(word)));
    let folder = git.folder.clone();
    let paths = git.paths(&options.operands);
    git.shell.listing("", |shell| {
        let repo = repo.filter(|_| !is_stale(shell.steps(), words[0], options, &paths));
        let Some(text) = repo.and_then(|repo| repo.listing(&folder, command)) else {
            return unknown_names(words[0], options);
        };
        text.split(['\n', '\0']).for_each(|name| shell.note_found(name));
        text
    });
}

/// The most that a listing could be: `ls-files` keeps to the paths that it is given.
fn unknown_names(name: &str, options: &Options) -> String {
    let is_plain =
        |path: &&str| !path.starts_with([':', '.', '/']) && !pattern::has_wildcards(path);
    let keeps_to_paths = name == "ls-files"
        && !options.operands.is_empty()
        && options.operands.iter().all(is_plain)
        && !options.has("--full-name -s --stage -t -v -x -X --exclude --exclude-from");
    let starts = if keeps_to_paths { &options.operands[..] } else { &[""] };
    let end = if options.has("-z") { '\0' } else { '\n' };
    starts.iter().map(|start| format!("{start}{}{end}", hole::UNKNOWN)).collect()
}

/// Whether earlier steps may have put names on a listing that git would not give now.
fn is_stale(steps: &[Step], name: &str, options: &Options, paths: &Pathspec) -> bool {
    // Staging only takes files off these.
    let shrinks = name == "ls-files"
        && options.has("-o --others -m --modified")
        && !options.has("-c --cached")
        || name == "diff" && options.operands.is_empty() && !options.has("--cached --staged")
        || name == "clean";
    let adds_names = |action: &GitAction| {
        action.changes_index() && !(shrinks && matches!(action, GitAction::Add { .. }))
    };
    matches!(name, "status" | "diff" | "diff-index" | "ls-files" | "clean")
        && steps.iter().filter(|step| step.is_live()).any(|step| match &step.effect {
            Effect::Git(git) => git.actions.iter().any(adds_names),
            Effect::Move { from, to } if name == "clean" || options.has("-o --others") => {
                [from, to].iter().any(|it| it.ends_with(ignore::FILE_NAME))
                    || paths
                        .folders()
                        .any(|folder| to.starts_with(folder) || folder.starts_with(to))
            }
            _ => false,
        })
}

pub(super) fn show_stash(git: &mut Git, options: &Options, entry: String) -> Status {
    if options.has("-p --patch") && git.shell.output_is_used() {
        let text = export(git, Exported::Stash(entry), git.everything());
        git.shell.print(&text);
    } else {
        git.shell.print_unknown();
    }
    Status::Unknown
}

pub(super) fn archive(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-o --output --format --prefix --remote --add-file");
    let Some((&revision, paths)) = options.operands.split_first() else { return Status::Unknown };
    let text = export(git, Exported::Commits(revision.to_owned()), git.paths(paths));
    deliver(git, options.value("-o --output"), &text);
    Status::Unknown
}

pub(super) fn bundle(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let ["create", file, ref revisions @ ..] = options.operands[..] else { return harmless(git) };
    let named = revisions.iter().map(|&revision| Exported::Commits(revision.to_owned()));
    let exported = named.chain(options.has("--all --branches").then_some(Exported::Branches));
    let text: String = exported.map(|what| export(git, what, git.everything())).collect();
    deliver(git, Some(file), &text);
    Status::Unknown
}

pub(super) fn format_patch(git: &mut Git, args: &[String]) -> Status {
    let options =
        Options::parse(args, "-o --output-directory --subject-prefix -v --to --cc --base");
    let count = args.iter().find_map(|arg| arg.strip_prefix('-')?.parse::<usize>().ok());
    let range = match (options.operands.first(), count) {
        (Some(range), _) if range.contains("..") => (*range).to_owned(),
        (tip, Some(count)) => format!("{0}~{count}..{0}", tip.unwrap_or(&"HEAD")),
        (Some(base), None) => format!("{base}..HEAD"),
        (None, None) => return Status::Unknown,
    };
    let text = export(git, Exported::Commits(range), git.everything());
    // The files are named for their commits' subjects.
    let files = format!(
        "{}/0001-{}.patch",
        options.value("-o --output-directory").unwrap_or("."),
        hole::UNKNOWN
    );
    deliver(git, (!options.has("--stdout")).then_some(&files), &text);
    Status::Unknown
}
