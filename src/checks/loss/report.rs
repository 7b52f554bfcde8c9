//! Turns losses into findings that name what is at stake and a way forward.

use std::path::PathBuf;

use super::ledger::{Blow, Kind, Loss, Work};
use super::replay::{Replay, Result};
use super::{COMMITS, IGNORED, OUTSIDE_GIT, STASH, UNCOMMITTED};
use crate::context::Context;
use crate::effect::Step;
use crate::repo::Repo;
use crate::text;
use crate::verdict::{Finding, Rule};

const FOR_SUBAGENT: &str = "Other uncommitted work here is not yours: leave it, and report back.";
/// A stash that is suggested for more files than this takes everything.
const MOST_PATHS_SUGGESTED: usize = 3;

/// What one command of the call loses under one rule.
struct Group<'a> {
    rule: &'static Rule,
    step: &'a Step,
    blow: Blow,
    works: Vec<&'a Work>,
}

impl Replay<'_> {
    pub(super) fn findings(&self, steps: &[Step], losses: &[Loss]) -> Result<Vec<Finding>> {
        let mut groups: Vec<Group> = Vec::new();
        for loss in losses {
            let (work, step) = (self.ledger.work(loss.work), &steps[loss.step]);
            let rule = rule_for(&work.kind);
            match groups
                .iter_mut()
                .find(|group| group.rule.id == rule.id && group.step.fragment == step.fragment)
            {
                Some(group) => group.works.push(work),
                None => groups.push(Group { rule, step, blow: loss.blow, works: vec![work] }),
            }
        }
        groups.iter().map(|group| self.finding(group)).collect()
    }

    fn finding(&self, group: &Group) -> Result<Finding> {
        let mut paths: Vec<PathBuf> = group.works.iter().map(|work| work.path.clone()).collect();
        paths.sort();
        paths.dedup();
        let stake = self.stake(group, &paths)?;
        let (advice, alternative) = match self.cx.origin.subagent {
            Some(_) => (FOR_SUBAGENT.to_owned(), None),
            None => way_forward(self.cx, group, &paths),
        };
        let finding =
            Finding::at(group.rule, group.step, format!("{stake} {advice}")).with_paths(paths);
        Ok(Finding { alternative, ..finding })
    }

    fn stake(&self, group: &Group, paths: &[PathBuf]) -> Result<String> {
        let files =
            text::first_few(&paths.iter().map(|path| self.cx.show(path)).collect::<Vec<_>>());
        let verb = match group.blow {
            Blow::Delete { .. } => "delete",
            Blow::Overwrite => "overwrite",
            Blow::Move => "leave only a temporary copy of",
            Blow::Discard { .. } => "discard",
        };
        let first = group.works[0];
        let mut names: Vec<_> =
            group.works.iter().filter_map(|work| holder_name(&work.kind)).collect();
        names.sort();
        names.dedup();
        Ok(match (&first.kind, &first.repo) {
            (Kind::History, Some(repo)) => {
                let commits = text::count(self.unpushed_commits(repo)?, "commit");
                format!("would {verb} {files}, and with it {commits} that no remote has.")
            }
            (Kind::Committed { .. } | Kind::Stashed { .. }, _) => {
                format!(
                    "would drop {}, the only copy of changes to {files}.",
                    text::first_few(&names)
                )
            }
            (Kind::Ignored, _) => {
                format!("would {verb} {files}, which git ignores and no build gives back.")
            }
            (Kind::Loose, _) => format!("would {verb} {files}, which no repository holds."),
            _ if group.works.iter().all(|work| work.kind == Kind::Untracked) => {
                format!("would {verb} {files}, which git does not hold.")
            }
            _ => format!("would {verb} uncommitted work in {files}."),
        })
    }
}

fn rule_for(kind: &Kind) -> &'static Rule {
    match kind {
        Kind::Untracked | Kind::Edit | Kind::Staged { .. } => &UNCOMMITTED,
        Kind::Ignored => &IGNORED,
        Kind::Loose => &OUTSIDE_GIT,
        Kind::Stashed { .. } => &STASH,
        Kind::Committed { .. } | Kind::Borrowed | Kind::History => &COMMITS,
    }
}

fn holder_name(kind: &Kind) -> Option<String> {
    match kind {
        Kind::Committed { name, commits, .. } => {
            Some(format!("{} of {}", text::count(*commits, "commit"), text::printable(name, 60)))
        }
        Kind::Stashed { name, .. } => Some(name.clone()),
        _ => None,
    }
}

/// A sentence of advice, and the command in it.
fn way_forward(cx: &Context, group: &Group, paths: &[PathBuf]) -> (String, Option<String>) {
    let first = group.works[0];
    let advise = |lead: &str, command: String| (format!("{lead} `{command}`."), Some(command));
    match (&first.kind, &first.repo) {
        (Kind::Committed { tip: commit, .. } | Kind::Stashed { commit, .. }, Some(repo)) => {
            let short = commit.get(..8).unwrap_or(commit);
            advise("Keep a ref to it first:", format!("{} branch backup-{short} {short}", git_in(cx, repo)))
        }
        (Kind::History, _) => ("Push the commits first, or move the folder aside.".into(), None),
        (Kind::Ignored, _) => {
            ("Leave it out or copy it first; if a build does make it, list it under `loss.rebuildable`.".into(), None)
        }
        (Kind::Untracked | Kind::Edit | Kind::Staged { .. }, Some(repo)) if can_stash(repo) => {
            let is_untracked = group.works.iter().any(|work| work.kind == Kind::Untracked);
            let mut command = format!("{} stash push{}", git_in(cx, repo), if is_untracked { " -u" } else { "" });
            let names: Vec<_> = paths.iter().map(|path| repo.relative(path)).collect();
            let is_plain = |name: &String| !name.starts_with(['/', ':']) && !name.contains(['*', '?', '[', '\\', '`']) && text::printable(name, 120) == *name;
            if names.len() <= MOST_PATHS_SUGGESTED && names.iter().all(is_plain) {
                command = names.iter().fold(command + " --", |command, name| command + " " + &text::quote(name));
            }
            advise("Commit it first, or set it aside with", command)
        }
        _ => ("Copy what matters to a folder that is not temporary first.".into(), None),
    }
}

/// Git refuses to stash before the first commit and amid conflicts.
fn can_stash(repo: &Repo) -> bool {
    repo.operation().is_none() && repo.status().is_ok_and(|status| status.head.is_some())
}

/// How to start git at the top of a work tree from where the call runs.
fn git_in(cx: &Context, repo: &Repo) -> String {
    if repo.root == cx.origin.cwd {
        return "git".to_owned();
    }
    let folder = crate::os::to_text(repo.root.strip_prefix(&cx.origin.cwd).unwrap_or(&repo.root));
    format!("git -C {}", text::quote(&text::printable(&folder, 400)))
}
