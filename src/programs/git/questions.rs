//! Read-only commands that a careful script tests before it destroys something.

use std::rc::Rc;

use super::GitAction;
use super::invocation::Git;
use crate::effect::{Effect, Step};
use crate::eval::{Status, hole};
use crate::programs::options::Options;
use crate::repo::Repo;

/// The exit status, where it is sure. Git is asked only if the call goes on to change something.
pub(super) fn status(git: &Git, name: &str, options: &Options) -> Status {
    let question = match name {
        "diff" | "diff-index" | "diff-files" if options.has("--quiet --exit-code") => is_unchanged,
        "diff" if options.flags.is_empty() && git.shell.output_is_used() => {
            // `HEAD` has a log from its first commit on.
            let has_head = |repo: Rc<Repo>| repo.git_dir.join("logs/HEAD").exists();
            let is_plain = matches!(options.operands[..], [] | ["HEAD"]) && git.is_plain();
            return (is_plain && git.repo().is_some_and(has_head)).then_some(true).into();
        }
        "ls-files" if options.has("--error-unmatch") => is_tracked,
        "check-ignore" => is_ignored,
        "merge-base" if options.has("--is-ancestor") => is_ancestor,
        _ => return Status::Unknown,
    };
    let is_known = !options.operands.iter().any(|operand| hole::has_holes(operand));
    git.shell.costly(|| question(git, options).filter(|_| is_known)).into()
}

fn is_unchanged(git: &Git, options: &Options) -> Option<bool> {
    let plain = "--quiet --exit-code --cached --staged --no-ext-diff";
    (options.flags.iter().all(|flag| flag.is(plain)) && only_changes(git, |_| false))
        .then_some(())?;
    let (against_head, paths) = match &options.operands[..] {
        ["HEAD", paths @ ..] => (true, paths),
        paths => (false, paths),
    };
    let is_path = |path: &&str| git.shell.world.exists(&git.shell.entry(path));
    paths.iter().all(is_path).then_some(())?;
    let repo = git.repo().filter(|repo| repo.submodules().is_empty())?;
    let listing = ["status", "--porcelain", "-uno", "--"].iter().chain(paths);
    let lines = repo.listing(&git.folder, &listing.map(|&it| it.into()).collect::<Vec<_>>())?;
    let has_column = |at| lines.lines().any(|line| line.as_bytes().get(at) != Some(&b' '));
    match (options.has("--cached --staged"), against_head) {
        (true, _) => Some(!has_column(0)),
        // A second edit may take a staged one back.
        (false, true)
            if lines.lines().all(|line| line.get(..2).is_some_and(|it| !it.contains(' '))) =>
        {
            lines.is_empty().then_some(true)
        }
        (false, true) => Some(false),
        (false, false) => Some(!has_column(1)),
    }
}

fn is_tracked(git: &Git, options: &Options) -> Option<bool> {
    let ([operand], [_]) = (&options.operands[..], &options.flags[..]) else { return None };
    let path = git.shell.entry(operand);
    (git.shell.world.exists(&path) && only_changes(git, is_deletion)).then_some(())?;
    Some(!git.repo()?.tracked_in(&path).ok()?.is_empty())
}

fn is_ignored(git: &Git, options: &Options) -> Option<bool> {
    let [operand] = options.operands[..] else { return None };
    let is_plain = options.flags.iter().all(|flag| flag.is("-q --quiet"));
    (is_plain && only_changes(git, is_deletion)).then_some(())?;
    git.repo()?.is_ignored(&git.shell.entry(operand)).ok()
}

fn is_ancestor(git: &Git, options: &Options) -> Option<bool> {
    let [older, newer] = options.operands[..] else { return None };
    let repo = git.repo().filter(|_| only_changes(git, is_deletion))?;
    let [older, newer] = [older, newer].map(|name| repo.resolve(name).ok().flatten());
    Some(repo.unreached(&[older?], &[newer?]).ok()?.commits == 0)
}

/// Whether all that the call has changed so far is of a kind that leaves the answer as it is.
fn only_changes(git: &Git, is_beside_the_point: fn(&Effect) -> bool) -> bool {
    let matters = |step: &Step| {
        step.is_live() && step.effect.may_change_files() && !is_beside_the_point(&step.effect)
    };
    !git.shell.steps().iter().any(matters)
}

/// What the earlier turns of a tidying loop do.
fn is_deletion(effect: &Effect) -> bool {
    match effect {
        Effect::Delete { path, .. } => !path.ends_with(".gitignore"),
        Effect::Git(git) => matches!(git.actions[..], [GitAction::DeleteRef { .. }]),
        _ => false,
    }
}
