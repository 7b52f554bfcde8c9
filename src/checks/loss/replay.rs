//! Plays a call's steps through the ledger.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Touched;
use super::ledger::{Cargo, Ledger, WorkId};
use super::refs::Refs;
use crate::context::Context;
use crate::effect::{Effect, Step};
use crate::eval::hole;
use crate::paths;
use crate::programs::git::{GitAction, GitEffect, Overwrite};
use crate::repo::history::Operation;
use crate::repo::{GitError, Repo};

pub type Result<T = ()> = std::result::Result<T, GitError>;

/// Whether git would carry a command out. One that it refuses changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Refused,
}

pub struct Replay<'a> {
    pub(super) cx: &'a Context,
    steps: &'a [Step],
    pub(super) step: &'a Step,
    /// The paths that some step of the call may take work from, sorted.
    at_risk: Vec<&'a Path>,
    /// Whether later steps run only if the current command succeeds, so that it may be taken to.
    pub(super) must_succeed: bool,
    /// The last step that is known to change something.
    pub(super) last_change: usize,
    pub(super) ledger: Ledger,

    pub(super) surveyed: HashSet<PathBuf>,
    /// The git folders of the work trees whose status is in the ledger.
    pub(super) statuses_read: HashSet<PathBuf>,
    /// The work that each file holds when the call starts.
    pub(super) on_disk: HashMap<PathBuf, WorkId>,
    /// Versions of files that come from commits, by path and blob.
    pub(super) versions: HashMap<(PathBuf, String), WorkId>,

    /// Files and folders that the call has written, and those that it has taken away.
    pub(super) written: HashSet<PathBuf>,
    pub(super) removed: HashSet<PathBuf>,
    /// The clones and worktrees that the call has made.
    pub(super) checkouts: Vec<PathBuf>,
    /// Files that the call has put in the index, or taken out.
    pub(super) tracking: HashMap<PathBuf, bool>,
    /// The text of ignore files that the call has changed, where it can be known.
    pub(super) ignore_files: HashMap<PathBuf, Option<String>>,
    /// The operations that the call has left unfinished, by the git folder.
    begun: Vec<(PathBuf, Operation)>,
    pub(super) refs: Refs,
    pub(super) touched: Vec<Touched>,
}

impl<'a> Replay<'a> {
    /// On an error, the step that git could not answer for comes with it.
    pub fn run(
        cx: &'a Context,
        steps: &'a [Step],
        first: &'a Step,
    ) -> std::result::Result<Self, (&'a Step, GitError)> {
        let mut replay = Self::new(cx, steps, first);
        for step in steps.iter().filter(|step| step.is_live()) {
            replay.step = step;
            replay.play().map_err(|error| (step, error))?;
            replay.ledger.settle(step);
        }
        Ok(replay)
    }

    fn new(cx: &'a Context, steps: &'a [Step], step: &'a Step) -> Self {
        let targets = |step: &'a Step| match &step.effect {
            Effect::Delete { path, .. }
            | Effect::Link { path, .. }
            | Effect::Copy { to: path, .. } => vec![&**path],
            Effect::Write(write) => vec![&*write.path],
            Effect::Move { from, to } => vec![&**from, to],
            Effect::Git(git) => git.repo.iter().map(|repo| &*repo.root).collect(),
            _ => Vec::new(),
        };
        let mut at_risk: Vec<_> = steps.iter().flat_map(targets).map(hole::known_prefix).collect();
        at_risk.sort_unstable_by(|one, other| paths::order(one, other));
        let is_known_change =
            |step: &Step| step.effect.may_change_files() && !matches!(step.effect, Effect::Opaque);
        Self {
            cx,
            steps,
            step,
            at_risk,
            must_succeed: false,
            last_change: steps.iter().rposition(is_known_change).unwrap_or_default(),
            ledger: Ledger::default(),
            surveyed: HashSet::new(),
            statuses_read: HashSet::new(),
            on_disk: HashMap::new(),
            versions: HashMap::new(),
            written: HashSet::new(),
            removed: HashSet::new(),
            checkouts: Vec::new(),
            tracking: HashMap::new(),
            ignore_files: HashMap::new(),
            begun: Vec::new(),
            refs: Refs::default(),
            touched: Vec::new(),
        }
    }

    fn play(&mut self) -> Result {
        match &self.step.effect {
            Effect::Run(run) => {
                self.must_succeed =
                    run.decides_status || run.required_by.contains(&self.last_change)
            }
            Effect::Delete { path, recursive, spelling } => {
                self.delete(path, *recursive, spelling)?
            }
            Effect::Write(write) => self.write(write)?,
            Effect::Copy { from, to } => self.copy(from, to)?,
            Effect::Move { from, to } => self.relocate(from, to)?,
            Effect::Link { path, .. } => self.overwrite(path)?,
            Effect::Create { path, folder: false } if !path.exists() => {
                _ = self.written.insert(path.clone())
            }
            Effect::Git(git) => self.git(git)?,
            Effect::Opaque => self.refs.may_have_grown = true,
            _ => {}
        }
        Ok(())
    }

    fn git(&mut self, git: &GitEffect) -> Result {
        if let [GitAction::CheckOut { top }] = &git.actions[..] {
            self.checkouts.push(top.clone());
        }
        let Some(repo) = git.repo.as_ref().filter(|repo| !self.cx.is_temporary(&repo.root)) else {
            return Ok(());
        };
        for action in &git.actions {
            if self.act(repo, action)? == Outcome::Refused {
                break;
            }
        }
        Ok(())
    }

    fn act(&mut self, repo: &Rc<Repo>, action: &GitAction) -> Result<Outcome> {
        if matches!(action, GitAction::Join { .. } | GitAction::Pick { .. }) {
            self.note_possible_conflict(repo)?;
        }
        match action {
            GitAction::Add { paths, reach } => return self.add(repo, paths, *reach),
            GitAction::Commit(commit) => return self.commit(repo, commit),
            GitAction::Restore(restore) => return self.restore(repo, restore),
            GitAction::Reset { to, mode } => return self.reset(repo, to, *mode),
            GitAction::Clean(clean) => self.clean(repo, clean)?,
            GitAction::Remove { paths, force, keep_files } => {
                return self.remove(repo, paths, *force, *keep_files);
            }
            GitAction::Rename { from, to } => self.rename_in_index(repo, from, to)?,
            GitAction::Begin(operation) => self.begun.push((repo.git_dir.clone(), *operation)),
            GitAction::During(operation) if !self.is_during(repo, *operation) => {
                return Ok(Outcome::Refused);
            }
            GitAction::LeaveRebase => self.forget_detached_head(repo)?,
            GitAction::Switch(switch) => return self.switch(repo, switch),
            GitAction::SetRef { name, to, overwrite } => {
                return self.set_ref(repo, name, to, *overwrite);
            }
            GitAction::DeleteRef { name, overwrite } => self.delete_refs(repo, name, *overwrite)?,
            GitAction::RenameBranch { from, to, force, keep_old } => {
                self.rename_branch(repo, from.as_deref(), to, *force, *keep_old)?;
            }
            GitAction::Join { revision, may_stash } => {
                return self.join(repo, revision, *may_stash);
            }
            GitAction::Pick { revisions, commit } => return self.pick(repo, revisions, *commit),
            GitAction::RemoveWorktree { path, forces } => {
                self.remove_worktree(repo, path, *forces)?
            }
            GitAction::Fetch => self.refs.may_have_grown = true,
            GitAction::Push(push) => self.push(repo, push)?,
            GitAction::Stash(stash) => return self.stash(repo, stash),
            GitAction::ApplyStash { entry } => return self.apply_stash(repo, entry),
            GitAction::DropStash { entry, .. } => self.drop_stashes(repo, entry)?,
            GitAction::Export { what, paths, to } => self.export(repo, what, paths, to)?,
            GitAction::ApplyPatch { patch, reverse } => self.apply_patch(repo, patch, *reverse)?,
            GitAction::During(_)
            | GitAction::CheckOut { .. }
            | GitAction::ExpireReflog
            | GitAction::PruneNow
            | GitAction::FilterHistory
            | GitAction::SkipHooks => {}
        }
        Ok(Outcome::Done)
    }

    /// A merge or a pick, which git starts only with nothing staged, may be left to be aborted.
    fn note_possible_conflict(&mut self, repo: &Rc<Repo>) -> Result {
        let aborts = |action: &GitAction| matches!(action, GitAction::During(_));
        if self.comes_later(aborts) && self.staged_files(repo)?.is_empty() {
            let operations = [Operation::Merge, Operation::CherryPick];
            self.begun.extend(operations.map(|operation| (repo.git_dir.clone(), operation)));
        }
        Ok(())
    }

    fn is_during(&self, repo: &Repo, operation: Operation) -> bool {
        repo.operation() == Some(operation)
            || self.begun.contains(&(repo.git_dir.clone(), operation))
    }

    /// A redirect opens its file before git runs, so the step that exports to it comes later.
    pub(super) fn export_ahead(&mut self, source: &Path) -> Result {
        let fills =
            |action: &GitAction| matches!(action, GitAction::Export { to, .. } if to == source);
        let export = self.steps[self.step.index..].iter().find_map(|step| match &step.effect {
            Effect::Git(git) if step.is_live() && git.actions.iter().any(fills) => Some(git),
            _ => None,
        });
        export.map_or(Ok(()), |git| self.git(git))
    }

    pub(super) fn earlier(&self) -> impl Iterator<Item = &'a Step> {
        self.steps[..self.step.index].iter().filter(|step| step.is_live())
    }

    pub(super) fn lets_go_of_a_ref_later(&self) -> bool {
        let lets_go = |action: &GitAction| match action {
            GitAction::Switch(switch) => switch.reset_branch,
            GitAction::SetRef { overwrite, .. } => *overwrite != Overwrite::IfSafe,
            _ => matches!(action, GitAction::DeleteRef { .. } | GitAction::RenameBranch { .. }),
        };
        self.comes_later(lets_go)
    }

    fn comes_later(&self, fits: fn(&GitAction) -> bool) -> bool {
        let mut later = self.steps[self.step.index + 1..].iter();
        later.any(|step| matches!(&step.effect, Effect::Git(git) if git.actions.iter().any(fits)))
    }

    pub(super) fn is_at_risk(&self, path: &Path) -> bool {
        let find = |path| self.at_risk.binary_search_by(|target| paths::order(target, path));
        let next = self.at_risk.get(find(path).unwrap_or_else(|position| position));
        next.is_some_and(|target| target.starts_with(path))
            || path.ancestors().any(|above| find(above).is_ok())
    }

    pub(super) fn cargo(&self, place: &Path) -> Vec<Cargo> {
        self.ledger.cargo(place, self.step)
    }

    pub(super) fn put(&mut self, place: &Path, cargo: &[Cargo]) {
        if !cargo.is_empty() {
            let lasting = !place.starts_with("/dev") && !self.cx.is_temporary(place);
            self.ledger.put(place, cargo, lasting, self.step);
        }
    }

    /// Puts what `from` holds in `to` as well.
    pub(super) fn share(&mut self, from: &Path, to: &Path) {
        self.put(to, &self.cargo(from));
    }

    pub(super) fn was_written(&self, path: &Path) -> bool {
        !self.written.is_empty() && paths::upwards(path).any(|above| self.written.contains(above))
    }

    pub(super) fn was_removed(&self, path: &Path) -> bool {
        !self.removed.is_empty() && paths::upwards(path).any(|above| self.removed.contains(above))
    }
}
