//! The repository whose policy applies, and that policy.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::config::{self, Config, ConfigError, UnknownKey};
use crate::repo::{Repo, Repos};
use crate::state::{StateDir, trust};
use crate::verdict::Rule;

#[derive(Debug)]
pub struct Project {
    /// The top of the work tree, or outside git the folder that holds the config.
    pub root: PathBuf,
    /// The same as `root`, unless that is a linked worktree.
    pub main_checkout: PathBuf,
    pub repo: Option<Rc<Repo>>,
    /// This clone's folder under `~/.hookkit`.
    pub state_dir: PathBuf,
    /// Whether the user has run `init` here. If not, `config` is already cut down to what
    /// tightens, and no program of the repository's may be run.
    pub trusted: bool,
    /// The defaults while `config_error` is set.
    pub config: Config,
    pub config_error: Option<ConfigError>,
    unknown_keys: Vec<UnknownKey>,
    rule_ids: Vec<(&'static str, String)>,
    /// Whether a config file exists.
    pub configured: bool,
}

impl Project {
    /// The project around a resolved folder.
    pub fn around(folder: &Path, repos: &Repos, state: &StateDir) -> Self {
        let repo = repos.containing(folder);
        let root = match &repo {
            Some(repo) => &repo.root,
            None => folder.ancestors().find(|up| up.join(config::FILE).exists()).unwrap_or(folder),
        };
        let main_checkout = repo.as_ref().map_or(root, |repo| repo.main_checkout());
        let state_dir = state.project_dir(main_checkout);
        let trusted = trust::marker(&state_dir).exists();
        let loaded = config::load(root, main_checkout);
        Self {
            root: root.to_path_buf(),
            main_checkout: main_checkout.to_path_buf(),
            state_dir,
            trusted,
            config: if trusted { loaded.config } else { loaded.config.only_tightening() },
            config_error: loaded.error,
            unknown_keys: loaded.unknown_keys,
            rule_ids: loaded.rule_ids,
            configured: loaded.found,
            repo,
        }
    }

    /// The keys in the config that the schema lacks, and the ids that none of `rules` has.
    pub fn unknown_keys(
        &self,
        rules: impl Iterator<Item = &'static Rule> + Clone,
    ) -> Vec<UnknownKey> {
        let ids = self
            .rule_ids
            .iter()
            .filter_map(|(file, id)| UnknownKey::among_rules(file, id, rules.clone()));
        self.unknown_keys.iter().cloned().chain(ids).collect()
    }
}
