//! Turns losses into findings that name what is at stake and a way forward.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use super::ledger::{Blow, Kind, Loss, Work};
use super::replay::{Replay, Result};
use super::standing::change_of;
use super::{COMMITS, IGNORED, OUTSIDE_GIT, STASH, UNCOMMITTED};
use crate::context::Context;
use crate::effect::Step;
use crate::repo::Repo;
use crate::repo::status::{Changed, Hiding};
use crate::verdict::{Finding, Rule};
use crate::{os, text};

const FOR_SUBAGENT: &str = "Other uncommitted work here is not yours: leave it, and report back.";
/// Bounds the commands in a suggestion. A stash of more files than this takes everything.
const MOST_SUGGESTED: usize = 3;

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
        paths.sort_by(|a, b| crate::paths::order(a, b));
        paths.dedup();
        let stake = self.stake(group, &paths)?;
        let (advice, alternative) = match self.cx.origin.subagent {
            Some(_) => (FOR_SUBAGENT.to_owned(), None),
            None => self.way_forward(group),
        };
        let finding =
            Finding::at(group.rule, group.step, format!("{stake} {advice}")).with_paths(paths);
        Ok(Finding { alternative, ..finding })
    }

    /// A sentence of advice, and the command in it.
    fn way_forward(&self, group: &Group) -> (String, Option<String>) {
        let (lead, otherwise) = match group.works[0].kind {
            Kind::Committed { .. } | Kind::Stashed { .. } => {
                ("Keep a ref to it first:", "Push it or keep a ref to it first.")
            }
            Kind::History => ("", "Push the commits first, or move the folder aside."),
            Kind::Ignored => (
                "",
                "Leave it out or copy it first; if a build does make it, list it under `loss.rebuildable`.",
            ),
            _ => (
                "Commit it first, or set it aside with",
                "Copy what matters to a folder that is not temporary first.",
            ),
        };
        match self.saves(&group.works).filter(|saves| saves.len() <= MOST_SUGGESTED) {
            Some(saves) => {
                let command = saves.join(" && ");
                (format!("{lead} `{command}`."), Some(command))
            }
            None => (otherwise.to_owned(), None),
        }
    }

    /// The commands that put all of the work out of the call's reach, if git can do that.
    fn saves(&self, works: &[&Work]) -> Option<Vec<String>> {
        let mut by_repo: BTreeMap<&Path, Vec<&Work>> = BTreeMap::new();
        let mut saves = BTreeSet::new();
        for work in works {
            // What goes into a repository that the call deletes is not saved.
            let repo = work.repo.as_ref().filter(|repo| !self.was_removed(&repo.common_dir))?;
            match &work.kind {
                Kind::Committed { tip: commit, .. } | Kind::Stashed { commit, .. } => {
                    let short = commit.get(..8).unwrap_or(commit);
                    saves.insert(format!(
                        "{} branch backup-{short} {short}",
                        git_in(self.cx, repo)?
                    ));
                }
                Kind::Untracked | Kind::Edit | Kind::Staged { .. } => {
                    by_repo.entry(&repo.root).or_default().push(work);
                }
                _ => return None,
            }
        }
        let stashes = by_repo.values().map(|works| stash_command(self.cx, works));
        saves.into_iter().map(Some).chain(stashes).collect()
    }

    fn stake(&self, group: &Group, paths: &[PathBuf]) -> Result<String> {
        let shown = paths.iter().map(|path| fmt::from_fn(|f| f.write_str(&self.cx.show(path))));
        let files = text::first_few(&shown.collect::<Vec<_>>());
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

pub fn rule_for(kind: &Kind) -> &'static Rule {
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

/// Git stashes nothing before the first commit or amid conflicts, and no edit that it overlooks.
fn can_stash(repo: &Repo, works: &[&Work]) -> bool {
    let is_in_the_way = |change: &Changed| {
        change.is_conflict()
            || change.is_intent_to_add()
            || change.hidden_by == Some(Hiding::AssumeUnchanged)
    };
    repo.operation().is_none()
        && repo.status().is_ok_and(|it| it.head.is_some() && !it.changed.iter().any(is_in_the_way))
        && works.iter().all(|work| {
            change_of(repo, &work.path)
                .is_ok_and(|change| change.is_none_or(|it| it.hidden_by.is_none()))
        })
}

/// All of the work is in one work tree.
fn stash_command(cx: &Context, works: &[&Work]) -> Option<String> {
    let repo = works.first()?.repo.as_ref().filter(|repo| can_stash(repo, works))?;
    let is_untracked = works.iter().any(|work| work.kind == Kind::Untracked);
    let command =
        format!("{} stash push{}", git_in(cx, repo)?, if is_untracked { " -u" } else { "" });
    let names: BTreeSet<_> = works.iter().map(|work| repo.relative(&work.path)).collect();
    if names.len() > MOST_SUGGESTED {
        return Some(command);
    }
    // Git would take some names for patterns.
    let words = names.iter().map(|name| {
        as_word(name).filter(|_| !name.starts_with(':') && !name.contains(['*', '?', '[', '\\']))
    });
    Some(match words.collect::<Option<Vec<_>>>() {
        Some(words) => format!("{command} -- {}", words.join(" ")),
        None => command,
    })
}

/// How to start git at the top of a work tree from where the call runs.
fn git_in(cx: &Context, repo: &Repo) -> Option<String> {
    if repo.root == cx.origin.cwd {
        return Some("git".to_owned());
    }
    let folder = os::to_text(repo.root.strip_prefix(&cx.origin.cwd).unwrap_or(&repo.root));
    Some(format!("git -C {}", as_word(&folder)?))
}

/// A name as a shell word, if a reason can show it exactly.
fn as_word(name: &str) -> Option<Cow<'_, str>> {
    (text::printable(name, 400) == name && !name.contains('`')).then(|| text::quote(name))
}
