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

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use self::replay::Replay;
use crate::context::Context;
use crate::effect::{self, Author, Effect, Step, WriteMode};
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
}

/// What a call would do to the work. Its steps are played at most once, whichever checks ask.
pub struct Outlook<'a> {
    cx: &'a Context,
    steps: &'a [Step],
    /// On an error, the step that git could not answer for comes with it.
    replay: OnceCell<Result<Replay<'a>, (&'a Step, GitError)>>,
}

impl<'a> Outlook<'a> {
    pub fn new(cx: &'a Context, steps: &'a [Step]) -> Self {
        Self { cx, steps, replay: OnceCell::new() }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let Self { cx, steps, .. } = *self;
        let Some(threat) = first_threat(cx, steps) else {
            return Vec::new();
        };
        let judge = |replay: &Replay| {
            let losses = exempt::remaining(replay, steps, replay.real_losses()?);
            replay.findings(steps, &losses)
        };
        match self.replay(threat) {
            Ok(replay) => judge(replay).unwrap_or_else(|error| vec![git_failed(threat, &error)]),
            Err((step, error)) => vec![git_failed(step, error)],
        }
    }

    /// The files that the call's git steps would take away or revert. Those that are clean count
    /// only where a step names them: a switch of branches is left out.
    pub fn touched_by_git(&self) -> &[Touched] {
        let touches = |step: &&Step| match &step.effect {
            Effect::Git(git) if step.is_live() => git
                .actions
                .iter()
                .any(|action| matches!(action, GitAction::Stash(_)) || is_git_threat(action)),
            _ => false,
        };
        // Where git fails, the findings stop the call.
        let first = self.steps.iter().find(touches);
        let replay = first.and_then(|first| self.replay(first).as_ref().ok());
        replay.map_or(&[], |replay| &replay.touched)
    }

    fn replay(&self, first: &'a Step) -> &Result<Replay<'a>, (&'a Step, GitError)> {
        self.replay.get_or_init(|| {
            // Whatever the status puts at stake will be sought in commits.
            self.cx.project.repo.iter().for_each(|repo| repo.expect_question_of_sizes());
            Replay::run(self.cx, self.steps, first)
        })
    }
}

fn first_threat<'a>(cx: &Context, steps: &'a [Step]) -> Option<&'a Step> {
    let plain = steps.iter().find(|step| step.is_live() && is_threat(cx, &step.effect));
    plain.or_else(|| effect::harm_after_unstashing(steps))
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
                GitAction::Stash(_) | GitAction::Join { may_stash: false, .. } => {
                    !shelves::wiped_by_stash(repo).is_empty()
                }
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
        GitAction::Push(push) => push.updates.iter().any(|update| update.source.is_none()),
        _ => false,
    }
}

fn git_failed(step: &Step, error: &GitError) -> Finding {
    let reason = format!(
        "may destroy work, and git could not say what is at stake: {error}. Repair that until `git status` runs, then try again."
    );
    Finding::at(&GIT_FAILED, step, reason)
}
