//! One start of git: where it runs, on which repository, and with which settings.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::state::Checkout;
use super::{GitAction, GitEffect, Pathspec};
use crate::effect::{Effect, Spelling};
use crate::eval::{Shell, hole, pattern};
use crate::os;
use crate::programs::options::Options;
use crate::repo::Repo;
use crate::repo::history::Head;

/// The options before the subcommand that take a value.
pub(super) const GLOBAL_OPTIONS: &str =
    "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source";

pub(super) struct Git<'s, 'cx> {
    pub shell: &'s mut Shell<'cx>,
    /// The shell's own folder is this one while the model runs.
    pub folder: PathBuf,
    git_dir: Option<PathBuf>,
    work_tree: Option<PathBuf>,
    /// From the environment and `-c`, with keys in lower case.
    settings: Vec<(String, String)>,
    /// The subcommand, if a rehearsal can follow it.
    pub modelled: Option<&'static str>,
}

impl<'s, 'cx> Git<'s, 'cx> {
    /// Changes the shell's folder, so call it in a subshell if there is a `-C`.
    pub fn new(shell: &'s mut Shell<'cx>, globals: &Options) -> Self {
        for folder in globals.values("-C") {
            shell.set_cwd(&shell.path(folder));
        }
        let path = |option, variable| {
            let value = globals.value(option).map(str::to_owned).or_else(|| shell.var(variable));
            value.filter(|value| !value.is_empty()).map(|value| shell.path(&value))
        };
        let (git_dir, work_tree) =
            (path("--git-dir", "GIT_DIR"), path("--work-tree", "GIT_WORK_TREE"));
        let settings = globals.values("-c").into_iter().map(|setting| {
            let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
            (key.to_lowercase(), value.to_owned())
        });
        let count = shell.var("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok());
        let exported = (0..count.unwrap_or(0_u8)).filter_map(|at| {
            let key = shell.var(&format!("GIT_CONFIG_KEY_{at}"))?.to_lowercase();
            Some((key, shell.var(&format!("GIT_CONFIG_VALUE_{at}"))?))
        });
        Self {
            folder: shell.cwd().to_path_buf(),
            git_dir,
            work_tree,
            settings: exported.chain(settings).collect(),
            modelled: None,
            shell,
        }
    }

    /// The repository, unless there is none, the call makes it, or it is on another machine.
    pub fn repo(&self) -> Option<Rc<Repo>> {
        if self.shell.host().is_some() {
            return None;
        }
        let repos = &self.shell.cx.repos;
        let folder = hole::known_prefix(&self.folder);
        let around = || repos.containing(folder);
        let repo = match (&self.git_dir, &self.work_tree) {
            (None, None) => around(),
            (None, Some(work_tree)) => repos.with_git_dir(work_tree, &around()?.git_dir),
            // With no work tree named, git takes the current folder for its top.
            (Some(git_dir), work_tree) => {
                repos.with_git_dir(work_tree.as_deref().unwrap_or(folder), git_dir)
            }
        }?;
        self.new_work_tree().is_none_or(|new| !new.starts_with(&repo.root)).then_some(repo)
    }

    fn new_work_tree(&self) -> Option<&Path> {
        let new = &self.shell.world.git.changes()?.new_work_trees;
        self.folder.ancestors().find(|above| new.contains(*above))
    }

    /// The top of the work tree, or where that is unknown, the current folder.
    pub fn top(&self) -> PathBuf {
        self.repo().map_or_else(
            || self.new_work_tree().unwrap_or(&self.folder).into(),
            |repo| repo.root.clone(),
        )
    }

    pub fn effect(&self, actions: Vec<GitAction>) -> Effect {
        Effect::Git(Box::new(GitEffect { repo: self.repo(), actions }))
    }

    pub fn emit(&mut self, actions: Vec<GitAction>) {
        self.shell.emit(self.effect(actions));
    }

    /// Whether git finds its data and its settings as it would for us.
    pub fn is_plain(&self) -> bool {
        self.settings.is_empty()
            && self.git_dir.is_none()
            && self.work_tree.is_none()
            && self.shell.var("GIT_INDEX_FILE").is_none()
    }

    /// A setting that the call itself makes.
    pub fn own_setting(&self, key: &str) -> Option<String> {
        let key = key.to_lowercase();
        let given = self.settings.iter().rfind(|(name, _)| *name == key).map(|(_, value)| value);
        given.or_else(|| self.shell.world.git.changes()?.settings.get(&key)).cloned()
    }

    /// This may start git, so no read-only command asks.
    pub fn setting(&self, key: &str) -> Option<String> {
        self.own_setting(key).or_else(|| self.repo()?.setting(key).ok()?)
    }

    pub fn flag_setting(&self, key: &str) -> Option<bool> {
        let value = self.setting(key)?.to_lowercase();
        Some(!matches!(value.as_str(), "false" | "no" | "off" | "0" | ""))
    }

    /// The branches that `HEAD` may be on.
    pub fn branches(&self) -> Vec<String> {
        let checkouts = self.shell.world.git.checkouts(&self.top());
        checkouts.into_iter().filter_map(|checkout| self.branch_of(checkout)).collect()
    }

    pub fn branch_of(&self, checkout: Checkout) -> Option<String> {
        match checkout {
            Checkout::Branch(branch) => Some(branch),
            Checkout::Detached => None,
            Checkout::Unchanged => match self.repo()?.head().ok()? {
                Head::Branch(branch) => Some(branch),
                Head::Detached(_) => None,
            },
        }
    }

    /// The branch that `-` or `@{-1}` stands for. Any other name comes back as it is.
    pub fn expand_previous(&self, name: &str) -> String {
        let previous = || match self.shell.world.git.previous_checkout(&self.top()) {
            Some(checkout) => self.branch_of(checkout),
            None => self.repo()?.previous_branch(),
        };
        match name {
            "-" | "@{-1}" => previous().unwrap_or_else(|| "@{-1}".to_owned()),
            _ => name.to_owned(),
        }
    }

    /// Whether a ref of this full name exists, or an earlier step makes it.
    pub fn has_ref(&self, name: &str) -> bool {
        self.shell.world.git.changes().is_some_and(|changes| changes.new_refs.contains(name))
            || self.repo().is_some_and(|repo| repo.refs().is_ok_and(|refs| refs.contains_key(name)))
    }

    /// Whether git would take an operand that could be either for a path, and not a revision.
    pub fn is_path(&self, operand: &str) -> bool {
        if operand == "HEAD" || operand == "-" {
            return false;
        }
        if matches!(operand, "." | "..")
            || operand.starts_with(':')
            || pattern::has_wildcards(operand)
        {
            return true;
        }
        let path = self.shell.entry(operand);
        let is_ref = ["heads", "tags", "remotes"]
            .iter()
            .any(|kind| self.has_ref(&format!("refs/{kind}/{operand}")));
        // A deleted file is a path too.
        let is_tracked = |repo: Rc<Repo>| repo.is_tracked(&path) == Ok(true);
        !is_ref
            && (self.shell.world.exists(&path)
                || (!operand.contains(['~', '^', '{']) && self.repo().is_some_and(is_tracked)))
    }

    /// Splits operands into a leading revision, if there is one, and paths.
    pub fn revision_and_paths<'a>(
        &self,
        options: &'a Options<'a>,
    ) -> (Option<&'a str>, &'a [&'a str]) {
        match (options.operands.split_first(), options.separator) {
            (Some((first, rest)), Some(1..)) => (Some(first), rest),
            (Some((first, rest)), None) if !self.is_path(first) => (Some(first), rest),
            _ => (None, &options.operands),
        }
    }

    /// What `operands` choose, with those that `--pathspec-from-file` adds. `None` if there are none.
    pub fn given_paths(&mut self, options: &Options, operands: &[&str]) -> Option<Pathspec> {
        let Some(file) = options.value("--pathspec-from-file") else {
            return (!operands.is_empty()).then(|| self.paths(operands));
        };
        let list = self.shell.read_operand(file);
        let list = self.shell.reveal(&list).replace(hole::SKIPPED, &hole::unknown());
        let listed: Vec<_> =
            list.split(['\n', '\0']).map(|line| line.trim_end_matches('\r')).collect();
        Some(Pathspec::parse(&listed, &self.top(), &self.inner_folder(), false))
    }

    /// What `operands` choose. None at all stand for the current folder.
    pub fn paths(&self, operands: &[&str]) -> Pathspec {
        let is_spelled_out =
            operands.iter().all(|operand| self.shell.spelling(operand) == Spelling::Named);
        let revealed: Vec<_> = operands.iter().map(|operand| self.shell.reveal(operand)).collect();
        let operands: Vec<_> = revealed.iter().map(|operand| &**operand).collect();
        Pathspec::parse(&operands, &self.top(), &self.inner_folder(), is_spelled_out)
    }

    pub fn everything(&self) -> Pathspec {
        Pathspec::of([self.top()])
    }

    /// The folder that pathspecs start from, which is the top for a git that runs outside it.
    fn inner_folder(&self) -> PathBuf {
        let (top, folder) = (self.top(), hole::known_prefix(&self.folder));
        if folder.starts_with(&top) { folder.to_path_buf() } else { top }
    }

    /// The file that `REVISION:PATH` names.
    pub fn file_in_revision(&self, path: &str) -> PathBuf {
        if path.starts_with("./") || path.starts_with("../") {
            self.shell.entry(path)
        } else {
            self.top().join(os::to_path(path))
        }
    }
}
