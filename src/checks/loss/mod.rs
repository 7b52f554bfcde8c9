//! Would this destroy the only copy of some work?
//!
//! A ledger lists each piece of work with the places that hold it: files, the index, commits, the
//! stash. The call's steps are played through it, and work is lost when its last holder goes.

mod commits;
mod elsewhere;
mod exempt;
mod files;
mod ledger;
mod refs;
mod refusals;
mod replay;
mod report;
mod shelves;
mod standing;
mod survey;
mod worktree;

use std::path::{Path, PathBuf};

use self::replay::Replay;
use crate::context::Context;
use crate::effect::{Author, Effect, Step, WriteMode};
use crate::eval::hole;
use crate::programs::git::{GitAction, Overwrite, ResetMode};
use crate::repo::GitError;
use crate::verdict::{Finding, Level, Rule};

const UNCOMMITTED: Rule = Rule {
    id: "loss.uncommitted",
    level: Level::Ask,
    summary: "Destroying the only copy of an untracked file or an uncommitted edit",
};
const IGNORED: Rule = Rule {
    id: "loss.ignored",
    level: Level::Ask,
    summary: "Destroying an ignored file that no build gives back",
};
const COMMITS: Rule = Rule {
    id: "loss.commits",
    level: Level::Ask,
    summary: "Dropping commits whose changes no other ref or remote holds",
};
const STASH: Rule = Rule {
    id: "loss.stash",
    level: Level::Ask,
    summary: "Dropping a stash whose changes are nowhere else",
};
const OUTSIDE_GIT: Rule = Rule {
    id: "loss.outside-git",
    level: Level::Ask,
    summary: "Recursively deleting files that no repository holds",
};
const GIT_FAILED: Rule = Rule {
    id: "loss.git-failed",
    level: Level::Ask,
    summary: "A destructive step while git cannot say what it would lose",
};

pub const RULES: &[&Rule] = &[&UNCOMMITTED, &IGNORED, &COMMITS, &STASH, &OUTSIDE_GIT, &GIT_FAILED];

/// A file that a git step takes away or reverts.
#[derive(Clone, Debug)]
pub struct Touched {
    pub step: usize,
    pub path: PathBuf,
    pub removed: bool,
}

pub fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let Some(threat) = steps.iter().find(|step| step.is_live() && is_threat(cx, &step.effect))
    else {
        return Vec::new();
    };
    if !RULES.iter().any(|rule| cx.is_on(rule)) {
        return Vec::new();
    }
    let judge = |replay: Replay| {
        let losses = exempt::remaining(&replay, steps, replay.real_losses()?);
        replay.findings(steps, &losses)
    };
    let findings = Replay::run(cx, steps, threat)
        .and_then(|replay| judge(replay).map_err(|error| (threat, error)));
    findings.unwrap_or_else(|(step, error)| vec![git_failed(step, &error)])
}

/// The files that the call's git steps would take away or revert. Those that are clean count
/// only where a step names them: a switch of branches is left out.
pub fn touched_by_git(cx: &Context, steps: &[Step]) -> Vec<Touched> {
    let touches = |step: &&Step| match &step.effect {
        Effect::Git(git) if step.is_live() => git
            .actions
            .iter()
            .any(|action| matches!(action, GitAction::Stash(_)) || is_git_threat(action)),
        _ => false,
    };
    // Where git fails, `check` stops the call.
    let replay = steps.iter().find(touches).and_then(|first| Replay::run(cx, steps, first).ok());
    replay.map(|replay| replay.touched).unwrap_or_default()
}

/// Whether a step could take work away. A call without one costs no question to git.
fn is_threat(cx: &Context, effect: &Effect) -> bool {
    let may_hold_work = |path: &Path| {
        let known = hole::known_prefix(path);
        !survey::is_expendable(cx, known) && known.symlink_metadata().is_ok()
    };
    match effect {
        Effect::Delete { path, .. } | Effect::Link { path, .. } | Effect::Copy { to: path, .. } => {
            may_hold_work(path)
        }
        Effect::Write(write) => {
            write.mode == WriteMode::Replace
                && write.author != Author::Tool
                && may_hold_work(&write.path)
        }
        Effect::Move { from, to } => may_hold_work(from) || may_hold_work(to),
        Effect::Git(git) => git.repo.as_ref().is_some_and(|repo| {
            git.actions.iter().any(|action| match action {
                GitAction::Stash(_) => !shelves::wiped_by_stash(repo).is_empty(),
                _ => is_git_threat(action),
            })
        }),
        _ => false,
    }
}

fn is_git_threat(action: &GitAction) -> bool {
    match action {
        GitAction::Restore(_)
        | GitAction::Clean(_)
        | GitAction::Remove { .. }
        | GitAction::RemoveWorktree { .. }
        | GitAction::DropStash { once_applied: false, .. }
        | GitAction::ApplyPatch { reverse: true, .. } => true,
        GitAction::Reset { mode, .. } => *mode != ResetMode::Soft,
        GitAction::Switch(switch) => {
            switch.discard_changes || switch.reset_branch || switch.start.as_deref() != Some("HEAD")
        }
        GitAction::SetRef { overwrite, .. } | GitAction::DeleteRef { overwrite, .. } => {
            *overwrite != Overwrite::IfSafe
        }
        GitAction::RenameBranch { force, .. } => *force,
        _ => false,
    }
}

fn git_failed(step: &Step, error: &GitError) -> Finding {
    let reason = format!(
        "may destroy work, and git could not say what is at stake: {error}. Repair that until `git status` runs, then try again."
    );
    Finding::at(&GIT_FAILED, step, reason)
}
