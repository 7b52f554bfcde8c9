//! Commands that make commits and move refs.

use std::rc::Rc;
use std::slice;

use super::trees::{Commit, NewCommit, differing};
use super::{Halt, Played, Scene, refuse_if, unknown_if};
use crate::programs::git::{NAMESPACES, Overwrite, ResetMode, Switch};
use crate::repo::history::Head;

const COMMIT_HOOKS: &str =
    "pre-commit prepare-commit-msg commit-msg post-commit pre-merge-commit post-merge";
/// With any of these, a merge may take another course.
const MERGE_SETTINGS: [&str; 3] = ["merge.ff", "merge.autoStash", "merge.verifySignatures"];

impl Scene<'_, '_> {
    pub(super) fn commit(&mut self) -> Played {
        self.expect_no_hook(COMMIT_HOOKS)?;
        let tree = self.index_as_tree();
        refuse_if(tree == self.head_tree()? && self.now.merging.is_none())?;
        let is_set = |key| {
            self.repo.setting(key).map(|it| it.is_some_and(|it| !matches!(&*it, "" | "false")))
        };
        unknown_if(!is_set("user.name")? || !is_set("user.email")? || is_set("commit.gpgSign")?)?;
        let parents = [self.now.head.clone()].into_iter().chain(self.now.merging.take()).collect();
        let root = self.repo.root.clone();
        self.move_head(Commit::New(Rc::new(NewCommit { root, tree, parents })));
        Ok(())
    }

    pub(super) fn reset(&mut self, to: &str, mode: ResetMode) -> Played {
        let commit = self.resolve(to)?;
        let tree = self.tree_of(&commit)?;
        refuse_if(self.now.merging.is_some() && matches!(mode, ResetMode::Soft | ResetMode::Keep))?;
        match mode {
            ResetMode::Soft | ResetMode::Mixed => {}
            ResetMode::Keep => self.carry(&self.head_tree()?, &tree)?,
            ResetMode::Merge => self.discard_staged_for(&tree)?,
            ResetMode::Hard => self.discard_for(&tree)?,
        }
        if mode != ResetMode::Soft {
            self.now.index = tree;
        }
        self.now.merging = None;
        self.move_head(commit);
        Ok(())
    }

    pub(super) fn switch(&mut self, switch: &Switch) -> Played {
        let name = switch.branch.as_ref().map(|branch| format!("refs/heads/{branch}"));
        refuse_if(self.subcommand == "switch" && (self.now.merging.is_some() || name.is_none()))?;
        let existing = name.as_ref().map(|name| self.ref_value(name)).transpose()?.flatten();
        let commit = match (&switch.start, &name) {
            (Some(start), Some(name)) => {
                refuse_if(existing.is_some() && !switch.reset_branch)?;
                self.expect_usable(name)?;
                self.resolve(start)?
            }
            (Some(start), None) => self.resolve(start)?,
            // Git may start it from a remote's branch.
            (None, _) => existing.ok_or(Halt::Unknown)?,
        };
        if let Some(name) = name.as_ref().filter(|_| name != self.now.branch) {
            // Before 2.44, git would reset a branch that is checked out elsewhere.
            let halt = if switch.reset_branch { Halt::Unknown } else { Halt::Refused };
            if self.is_checked_out(name)? {
                return Err(halt);
            }
        }
        let tree = self.tree_of(&commit)?;
        if switch.discard_changes {
            for file in differing(&self.now.index.clone(), &tree) {
                refuse_if(
                    !switch.force && self.staged(file)?.is_none() && self.is_in_the_way(file)?,
                )?;
            }
            self.discard_for(&tree)?;
        } else {
            self.carry(&self.head_tree()?, &tree)?;
        }
        self.expect_no_hook("post-checkout")?;
        (self.now.branch, self.now.merging) = (name, None);
        self.move_head(commit);
        Ok(())
    }

    pub(super) fn merge(&mut self, revision: &str) -> Played {
        refuse_if(self.now.merging.is_some())?;
        let branch = self.now.branch.as_deref().and_then(|it| it.strip_prefix("refs/heads/"));
        let options = format!("branch.{}.mergeOptions", branch.unwrap_or_default());
        for key in MERGE_SETTINGS.into_iter().chain([&*options]) {
            unknown_if(self.repo.setting(key)?.is_some())?;
        }
        // Git does not fast-forward to an annotated tag.
        unknown_if(self.ref_value(&format!("refs/tags/{revision}"))?.is_some())?;
        let (head, other) = (self.now.head.clone(), self.resolve(revision)?);
        if self.reaches(&head, &other)? {
            return Ok(());
        } else if self.reaches(&other, &head)? {
            self.carry(&self.head_tree()?, &self.tree_of(&other)?)?;
            self.move_head(other);
            return self.expect_no_hook("post-merge");
        }
        let joined = self.join(&self.merge_base(&head, &other)?, &other);
        // Git cleans up after a failed merge with a reset, which takes the edits that it overlooks.
        if joined == Err(Halt::Refused)
            && self.repo.status()?.changed.iter().any(|it| it.hidden_by.is_some())
        {
            return Err(Halt::BreaksOff);
        }
        joined?;
        self.now.merging = Some(other);
        self.commit()
    }

    fn reaches(&self, newer: &Commit, older: &Commit) -> Played<bool> {
        let (real, new) = ancestry(newer);
        Ok(match older {
            Commit::Real(id) => self.repo.unreached(slice::from_ref(id), &real)?.commits == 0,
            Commit::New(older) => new.contains(&Rc::as_ptr(older)),
        })
    }

    /// Where two histories part, if that is at one commit which exists today.
    fn merge_base(&self, one: &Commit, other: &Commit) -> Played<Commit> {
        let ((ours, our_new), (theirs, their_new)) = (ancestry(one), ancestry(other));
        unknown_if(theirs.len() > 1 || our_new.iter().any(|new| their_new.contains(new)))?;
        let ahead = self.repo.unreached(&theirs, &ours)?;
        let base = if ahead.commits == 0 { theirs.first().cloned() } else { ahead.base };
        base.filter(|_| ahead.since > 0).map(Commit::Real).ok_or(Halt::Unknown)
    }

    pub(super) fn pick(&mut self, revisions: &str) -> Played {
        let one = revisions.split_once("^..").filter(|(parent, commit)| parent == commit);
        let (name, _) = one.ok_or(Halt::Unknown)?;
        let commit = self.resolve(name)?;
        let is_merge = self.resolve(&format!("{name}^2")) != Err(Halt::Refused);
        let parent = self.resolve(&format!("{name}^")).map_err(|_| Halt::Unknown)?;
        unknown_if(is_merge)?;
        self.join(&parent, &commit)?;
        unknown_if(self.now.merging.is_some())?;
        // With nothing left to commit, git stops in the middle of the pick.
        self.commit().map_err(|halt| if halt == Halt::Refused { Halt::BreaksOff } else { halt })
    }

    /// Brings the changes from `base` to `other` into the index and the files.
    fn join(&mut self, base: &Commit, other: &Commit) -> Played {
        let ours = self.head_tree()?;
        refuse_if(self.now.index != ours)?;
        let merged = self.merged(&self.tree_of(base)?, &ours, &self.tree_of(other)?)?;
        self.carry(&ours, &merged)
    }

    pub(super) fn set_ref(&mut self, name: &str, to: &str, overwrite: Overwrite) -> Played {
        unknown_if(overwrite == Overwrite::Always || self.subcommand == "worktree")?;
        let commit = self.resolve(to)?;
        let is_taken = self.ref_value(name)?.is_some();
        refuse_if(is_taken && (overwrite == Overwrite::IfSafe || self.is_checked_out(name)?))?;
        self.expect_usable(name)?;
        unknown_if(self.subcommand == "tag" && self.repo.setting("tag.gpgSign")?.is_some())?;
        self.write_ref(name, Some(commit));
        Ok(())
    }

    pub(super) fn delete_ref(&mut self, name: &str, overwrite: Overwrite) -> Played {
        let branch = name.strip_prefix("refs/heads/").ok_or(Halt::Unknown)?;
        let (value, is_checked_out) = (self.ref_value(name)?, self.is_checked_out(name)?);
        if overwrite == Overwrite::Always {
            unknown_if(is_checked_out)?;
        } else {
            refuse_if(value.is_none() || is_checked_out)?;
        }
        if overwrite == Overwrite::IfSafe {
            let tip = value.ok_or(Halt::Unknown)?;
            let upstream = self.repo.resolve(&format!("{branch}@{{upstream}}"))?;
            unknown_if(self.rehearsal.has_pushed && upstream.is_some())?;
            let holder = upstream.map_or_else(|| self.now.head.clone(), Commit::Real);
            refuse_if(!self.reaches(&holder, &tip)?)?;
        }
        self.write_ref(name, None);
        Ok(())
    }

    pub(super) fn rename_branch(&mut self, from: &str, to: &str, force: bool) -> Played {
        let [from, to] = [from, to].map(|branch| format!("refs/heads/{branch}"));
        let commit = self.ref_value(&from)?.ok_or(Halt::Refused)?;
        if from == to {
            return Ok(());
        }
        refuse_if(self.ref_value(&to)?.is_some() && (!force || self.is_checked_out(&to)?))?;
        self.expect_usable(&to)?;
        if self.now.branch.as_ref() == Some(&from) {
            self.now.branch = Some(to.clone());
        }
        unknown_if(self.is_checked_out(&from)?)?;
        self.write_ref(&from, None);
        self.write_ref(&to, Some(commit));
        Ok(())
    }

    /// The commit that a revision names. Git refuses one that it does not know.
    pub(super) fn resolve(&self, revision: &str) -> Played<Commit> {
        let (name, mut steps) =
            revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        // The model follows neither these, nor what a push does to a remote-tracking ref.
        let is_unfollowed = name.contains(['@', ':', '.']) && self.rehearsal.commands > 1
            || name.contains("stash")
            || name.ends_with("_HEAD")
            || self.rehearsal.has_pushed
                && name != "HEAD"
                && self.ref_value(&format!("refs/heads/{name}"))?.is_none();
        unknown_if(is_unfollowed || name.contains("..") || revision.contains("^{"))?;
        let changed = |namespace| {
            self.rehearsal.refs.get(&(self.repo.common_dir.clone(), format!("{namespace}{name}")))
        };
        let mut commit = match NAMESPACES.iter().find_map(changed) {
            _ if name == "HEAD" => self.now.head.clone(),
            Some(value) => value.clone().ok_or(Halt::Unknown)?,
            None => Commit::Real(name.to_owned()),
        };
        while let (Commit::New(new), false) = (&commit, steps.is_empty()) {
            let rest = steps.strip_prefix("~1").or(steps.strip_prefix(['^', '~']));
            steps = rest
                .filter(|rest| rest.is_empty() || rest.starts_with(['^', '~']))
                .ok_or(Halt::Unknown)?;
            commit = new.parents[0].clone();
        }
        match commit {
            Commit::Real(id) if name != "HEAD" || !steps.is_empty() => {
                self.repo.resolve(&format!("{id}{steps}"))?.map(Commit::Real).ok_or(Halt::Refused)
            }
            commit => Ok(commit),
        }
    }

    fn ref_value(&self, name: &str) -> Played<Option<Commit>> {
        Ok(match self.rehearsal.refs.get(&(self.repo.common_dir.clone(), name.to_owned())) {
            Some(value) => value.clone(),
            None => self.repo.refs()?.get(name).map(|found| Commit::Real(found.object.clone())),
        })
    }

    fn write_ref(&mut self, name: &str, value: Option<Commit>) {
        self.rehearsal.refs.insert((self.repo.common_dir.clone(), name.to_owned()), value);
    }

    fn move_head(&mut self, commit: Commit) {
        if let Some(branch) = self.now.branch.clone() {
            self.write_ref(&branch, Some(commit.clone()));
        }
        self.now.head = commit;
    }

    /// Git has many rules for a ref's name, and no ref may lie below another.
    fn expect_usable(&self, name: &str) -> Played {
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
                && !(part == "HEAD"
                    || part.contains("..")
                    || part.ends_with('.')
                    || part.ends_with(".lock"))
        };
        let is_below = |one: &str, other: &str| one.starts_with(&format!("{other}/"));
        let mut others =
            self.repo.refs()?.keys().chain(self.rehearsal.refs.keys().map(|(_, name)| name));
        unknown_if(
            !name.split('/').all(is_plain)
                || others.any(|other| is_below(name, other) || is_below(other, name)),
        )
    }

    fn is_checked_out(&self, name: &str) -> Played<bool> {
        for root in self.repo.worktrees() {
            let known = if root == self.repo.root {
                Some(&self.now)
            } else {
                self.rehearsal.work_trees.get(&root)
            };
            let is_on_it = match (known, self.shell.cx.repos.at(&root)) {
                (Some(known), _) => known.branch.as_deref() == Some(name),
                (None, Some(other)) if other.operation().is_none() => {
                    matches!(other.head()?, Head::Branch(on) if name == format!("refs/heads/{on}"))
                }
                (None, _) => return Err(Halt::Unknown),
            };
            if is_on_it {
                // A worktree keeps its branch or not, by the way in which it has gone.
                return unknown_if(!self.shell.world.exists(&root)).map(|()| true);
            }
        }
        Ok(false)
    }
}

/// What a commit is or builds on: the newest commits that exist today, and the call's own.
fn ancestry(commit: &Commit) -> (Vec<String>, Vec<*const NewCommit>) {
    let (mut real, mut made, mut ahead) = (Vec::new(), Vec::new(), vec![commit]);
    while let Some(commit) = ahead.pop() {
        match commit {
            Commit::Real(id) => real.push(id.clone()),
            Commit::New(new) if made.contains(&Rc::as_ptr(new)) => {}
            Commit::New(new) => {
                made.push(Rc::as_ptr(new));
                ahead.extend(&new.parents);
            }
        }
    }
    (real, made)
}
