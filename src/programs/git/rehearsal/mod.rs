//! Plays git's commands on a model of `HEAD`, the index and the files, to tell whether git will
//! carry each one out, and which files it will leave.
//!
//! That takes questions to git, so it is done only for a call that would otherwise be stopped. The
//! model answers only where it is sure, and ends at the first step that it cannot follow.

mod commits;
mod files;
mod listing;
mod stash;
mod trees;
mod untracked;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

pub(super) use self::listing::listing;
use self::trees::{Commit, WorkTree};
use super::GitAction;
use super::invocation::Git;
use crate::eval::{Shell, Status, hole};
use crate::programs::files::transfer::in_vain;
use crate::programs::options::Options;
use crate::repo::history::Operation;
use crate::repo::{GitError, Repo};

/// The subcommands that are modelled, with the options that the model knows.
const MODELLED: &[(&str, &str)] = &[
    ("add", "-A --all -u --update -f --force"),
    ("branch", "-q -d -D -f -m -M --delete --force"),
    ("checkout", "-q -b -B -f --force"),
    ("checkout-index", "-q -a -f --all --force"),
    ("cherry-pick", "--abort"),
    ("clean", "-q -f -d -x -X -e --force"),
    ("commit", "-q -m -a --message --all"),
    ("merge", "-q --no-edit --abort"),
    ("mv", "-f --force"),
    ("push", "-q -u --set-upstream"),
    ("read-tree", "-u --reset"),
    ("reset", "-q --soft --mixed --keep --merge --hard"),
    ("restore", "-q -s -S -W --source --staged --worktree"),
    ("rm", "-q -r -f --force --cached"),
    ("stash", "-q -m -u -k --message --include-untracked --keep-index"),
    ("switch", "-q -c -C -f --force --discard-changes"),
    ("tag", ""),
    ("update-ref", "-d"),
    ("worktree", "-f --force"),
];
/// Each command walks the tree, which a loop must not do without end.
const MOST_COMMANDS: usize = 32;

#[derive(Debug, Default)]
pub struct Rehearsal {
    /// By their roots.
    work_trees: BTreeMap<PathBuf, WorkTree>,
    /// By the repository's common folder and the full name. `None` is a deleted one.
    refs: BTreeMap<(PathBuf, String), Option<Commit>>,
    /// By the common folder, newest first.
    stashes: BTreeMap<PathBuf, Vec<stash::Entry>>,
    drafts: usize,
    commands: usize,
    has_pushed: bool,
}

/// Why a command does not simply succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Halt {
    /// It fails and changes nothing.
    Refused,
    /// It fails after doing a part of its work.
    BreaksOff,
    Unknown,
}

impl From<GitError> for Halt {
    fn from(_: GitError) -> Self {
        Self::Unknown
    }
}

type Played<T = ()> = Result<T, Halt>;

fn refuse_if(is_refused: bool) -> Played {
    if is_refused { Err(Halt::Refused) } else { Ok(()) }
}

fn unknown_if(is_unknown: bool) -> Played {
    if is_unknown { Err(Halt::Unknown) } else { Ok(()) }
}

/// One command in one work tree.
struct Scene<'a, 'cx> {
    shell: &'a mut Shell<'cx>,
    rehearsal: &'a mut Rehearsal,
    repo: Rc<Repo>,
    subcommand: &'static str,
    /// A copy, which is kept unless the command is refused.
    now: WorkTree,
    /// Each file that goes, with the folder up to which those that it leaves empty go too.
    gone: Vec<(PathBuf, PathBuf)>,
    made: Vec<PathBuf>,
}

/// The subcommand's name, if the model knows all that its arguments ask for.
pub(super) fn modelled(name: &str, args: &[String]) -> Option<&'static str> {
    let &(name, known) = MODELLED.iter().find(|(listed, _)| *listed == name)?;
    let has_message = matches!(name, "commit" | "stash");
    let options = Options::parse(args, if has_message { "-m --message" } else { "-e -s --source" });
    // Without a message, it is up to an editor.
    let lacks_message =
        name == "commit" && options.value("-m --message").is_none_or(|it| it.trim().is_empty());
    let is_known = options.flags.iter().all(|flag| flag.is(known))
        && !args.iter().any(|arg| arg.is_empty() || hole::has_holes(arg));
    (is_known && !lacks_message).then_some(name)
}

/// Records a command, and gives its status: the `expected` one where the model cannot tell.
pub(super) fn perform(git: &mut Git, actions: Vec<GitAction>, expected: Status) -> Status {
    let played = match git.shell.is_live().then(|| git.shell.world.rehearsal.take()).flatten() {
        Some(rehearsal) => play(git, rehearsal, &actions),
        None => Err(Halt::Unknown),
    };
    if matches!(played, Err(Halt::Refused)) {
        let effect = git.effect(actions);
        return in_vain(git.shell, |shell| shell.emit(effect));
    }
    let is_push = matches!(actions[..], [GitAction::Push(_)]);
    git.emit(actions);
    let Ok(Changes { gone, made }) = played else {
        return if matches!(played, Err(Halt::BreaksOff)) { Status::Failed } else { expected };
    };
    let cwd = git.shell.cwd().to_path_buf();
    git.shell.world.follow_git(&gone, &made, &cwd);
    // Only the remote can say whether it takes a push.
    if is_push { Status::Unknown } else { Status::Ok }
}

struct Changes {
    gone: Vec<(PathBuf, PathBuf)>,
    made: Vec<PathBuf>,
}

/// Gives the rehearsal back to the world if it can go on.
fn play(git: &mut Git, mut rehearsal: Rehearsal, actions: &[GitAction]) -> Played<Changes> {
    let (Some(repo), Some(subcommand)) = (git.repo(), git.modelled) else {
        return Err(Halt::Unknown);
    };
    rehearsal.commands += 1;
    unknown_if(actions.is_empty() || rehearsal.commands > MOST_COMMANDS || !git.is_plain())?;
    let deletions = actions.iter().filter(|it| matches!(it, GitAction::DeleteRef { .. }));
    unknown_if(deletions.count() > 1)?;
    let mut scene = Scene::open(git.shell, &mut rehearsal, repo, subcommand)?;
    let played = actions.iter().try_for_each(|action| scene.act(action));
    let Scene { repo, now, gone, made, .. } = scene;
    if played.is_ok() {
        rehearsal.work_trees.insert(repo.root.clone(), now);
    }
    if matches!(played, Ok(()) | Err(Halt::Refused)) {
        git.shell.world.rehearsal = Some(rehearsal);
    }
    played.map(|()| Changes { gone, made })
}

impl Scene<'_, '_> {
    fn act(&mut self, action: &GitAction) -> Played {
        match action {
            GitAction::Add { paths, reach } => self.add(paths, *reach),
            GitAction::Commit(commit) if commit.only.is_none() => self.commit(),
            GitAction::Restore(restore) => self.restore(restore),
            GitAction::Reset { to, mode } => self.reset(to, *mode),
            GitAction::Clean(clean) => self.clean(clean),
            GitAction::Remove { paths, force, keep_files } => {
                self.remove(paths, *force, *keep_files)
            }
            GitAction::Rename { from, to } => self.rename(from, to),
            GitAction::During(operation) => {
                refuse_if(*operation != Operation::Merge || self.now.merging.is_none())
            }
            GitAction::Switch(switch) => self.switch(switch),
            GitAction::SetRef { name, to, overwrite } => self.set_ref(name, to, *overwrite),
            GitAction::DeleteRef { name, .. } if name == "refs/stash" => {
                self.stashes().map(Vec::clear)
            }
            GitAction::DeleteRef { name, overwrite } => self.delete_ref(name, *overwrite),
            GitAction::RenameBranch { from: Some(from), to, force, .. } => {
                self.rename_branch(from, to, *force)
            }
            GitAction::Join { revision, .. } => self.merge(revision),
            GitAction::Pick { revisions, .. } => self.pick(revisions),
            GitAction::RemoveWorktree { path, forces } => self.remove_worktree(path, *forces),
            GitAction::Push(_) => {
                self.rehearsal.has_pushed = true;
                self.expect_no_hook("pre-push")
            }
            GitAction::Stash(stash) if !stash.keep_files => self.stash(stash),
            GitAction::ApplyStash { entry } => self.apply_stash(entry),
            GitAction::DropStash { entry, .. } => self.drop_stash(entry),
            _ => Err(Halt::Unknown),
        }
    }

    /// A hook may turn the command down, or change any file.
    fn expect_no_hook(&self, names: &str) -> Played {
        unknown_if(self.repo.has_hook(names)?)
    }
}
