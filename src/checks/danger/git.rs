//! Pushes that others would feel, and commands that destroy git's own safety net.

use crate::context::Context;
use crate::effect::{GitEffect, Step};
use crate::eval::hole;
use crate::programs::git::{GitAction, Push, RemoteUpdate};
use crate::repo::{GitError, Repo};
use crate::text;
use crate::verdict::{Finding, Level, Rule};

pub const PROTECTED_BRANCH: Rule = Rule {
    id: "danger.protected-branch",
    level: Level::Ask,
    summary: "Pushing to, or deleting, the default or a protected branch on a remote",
};
pub const FORCE_PUSH: Rule = Rule {
    id: "danger.force-push",
    level: Level::Ask,
    summary: "A forced push without a lease, or a mirror push",
};
pub const HISTORY: Rule = Rule {
    id: "danger.history",
    level: Level::Ask,
    summary: "Expiring the reflog, pruning at once, or a forced history filter",
};
pub const SKIP_HOOKS: Rule = Rule {
    id: "danger.skip-hooks",
    level: Level::Off,
    summary: "Committing or pushing without the repository's git hooks",
};

/// Protected whatever the remote's default is, which a clone often does not know.
const USUAL_DEFAULTS: [&str; 2] = ["main", "master"];

pub fn judge(cx: &Context, step: &Step, git: &GitEffect) -> Vec<Finding> {
    let judge = |action: &GitAction| match action {
        GitAction::Push(push) => {
            [protected_branch(cx, step, git.repo.as_deref(), push), forced(step, push)]
        }
        other => [safety_net(step, other), None],
    };
    git.actions.iter().flat_map(judge).flatten().collect()
}

fn safety_net(step: &Step, action: &GitAction) -> Option<Finding> {
    let (rule, reason) = match action {
        GitAction::ExpireReflog => (
            &HISTORY,
            "would erase the reflog, which is how dropped commits are found again. Let git expire \
             it in its own time.",
        ),
        GitAction::PruneNow => {
            let reason = "would delete at once every commit and stash that no ref holds. Run \
                          `git gc`, which spares recent ones.";
            return Some(Finding::at(&HISTORY, step, reason).with_alternative("git gc"));
        }
        GitAction::FilterHistory => (
            &HISTORY,
            "would rewrite history past the tool's own safety check. Run it without force, in a \
             fresh clone.",
        ),
        GitAction::SkipHooks => (
            &SKIP_HOOKS,
            "would skip the repository's git hooks. Let them run, and fix what they report.",
        ),
        _ => return None,
    };
    Some(Finding::at(rule, step, reason))
}

fn forced(step: &Step, push: &Push) -> Option<Finding> {
    let reason = if push.mirror {
        "would make the remote match this clone, deleting every branch that only the remote has. Push the branches by name."
    } else if push.is_forced {
        "would overwrite whatever others have pushed since the last fetch. Use `--force-with-lease` in place of force."
    } else {
        return None;
    };
    Some(Finding::at(&FORCE_PUSH, step, reason))
}

fn protected_branch(
    cx: &Context,
    step: &Step,
    repo: Option<&Repo>,
    push: &Push,
) -> Option<Finding> {
    let reason = push.updates.iter().find_map(|update| {
        let branch = match protected_target(cx, repo, &push.remote, update) {
            Ok(branch) => text::printable(&branch?, 60),
            Err(error) => return Some(format!("may land on the default branch, which git could not name: {error}.")),
        };
        Some(match update.source {
            None => format!("would delete the protected branch {branch} on the remote. Leave that to its maintainers."),
            Some(_) if hole::has_holes(&update.target) => {
                format!("pushes to a branch that cannot be worked out, and may be {branch}. Write its name out.")
            }
            Some(_) => format!("would push straight to the protected branch {branch}. Push a branch of its own, and open a pull request."),
        })
    })?;
    Some(Finding::at(&PROTECTED_BRANCH, step, reason))
}

/// A protected branch that the update lands on, or may.
fn protected_target(
    cx: &Context,
    repo: Option<&Repo>,
    remote: &str,
    update: &RemoteUpdate,
) -> Result<Option<String>, GitError> {
    let Some(target) = update.target.strip_prefix("refs/heads/") else { return Ok(None) };
    let shape = target.replace('*', &hole::unknown());
    let listed = &cx.config().protect.branches;
    if listed.iter().any(|glob| fast_glob::glob_match(glob, target)) {
        return Ok(Some(hole::as_wildcards(target)));
    }
    let mut names = USUAL_DEFAULTS.into_iter().chain(listed.iter().map(String::as_str));
    if let Some(name) = names.find(|name| hole::could_be(&shape, name)) {
        return Ok(Some(name.to_owned()));
    }
    let Some(repo) = repo else { return Ok(None) };
    let default = repo
        .default_branch(remote)?
        .map_or_else(|| repo.default_branch("origin"), |name| Ok(Some(name)))?;
    Ok(default.filter(|name| hole::could_be(&shape, name)))
}
