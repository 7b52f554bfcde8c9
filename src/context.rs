//! Everything that a check or a command may consult, gathered once.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::config::Config;
use crate::event::Origin;
use crate::project::Project;
use crate::repo::{Repo, Repos};
use crate::state::StateDir;
use crate::state::session::Session;
use crate::verdict::{Level, Rule};
use crate::{env, os, paths, text};

/// How the guard is wired into the agent. Checks ask here, and so need to know no agent.
#[derive(Clone, Copy, Debug)]
pub struct Wiring {
    /// The files that this session's hooks can come from, resolved.
    pub settings_files: fn(&Context) -> Vec<PathBuf>,
    /// Whether a settings file holds the guard, in a form that would run.
    pub holds_guard: fn(&Path) -> bool,
    /// Whether all that is uncommitted in a file is what `init` wrote, and would write again.
    pub is_only_ours: fn(&Context, &Path) -> bool,
}

#[derive(Debug)]
pub struct Context {
    /// Its folders have symlinks resolved.
    pub origin: Origin,
    pub home: PathBuf,
    pub state: StateDir,
    pub project: Project,
    pub repos: Repos,
    pub wiring: Wiring,
    /// `None` outside a live session, where nothing is recorded.
    pub session: Option<Session>,
    /// Which paths a tool has marked as its folders, since each file below would ask again.
    pub marked_folders: RefCell<HashMap<OsString, bool>>,
    temporary_roots: OnceCell<Vec<PathBuf>>,
}

impl Context {
    pub fn new(mut origin: Origin, home: PathBuf, wiring: Wiring) -> Self {
        let same_folder = origin.project_dir == origin.cwd;
        origin.cwd = paths::physical(&origin.cwd);
        origin.project_dir =
            if same_folder { origin.cwd.clone() } else { paths::physical(&origin.project_dir) };
        let state = StateDir::in_home(&home);
        let repos = Repos::default();
        let project = Project::around(&origin.project_dir, &repos, &state);
        let session = origin.session_id.as_ref().map(|id| Session::new(&project.state_dir, id));
        Self {
            origin,
            home,
            state,
            project,
            repos,
            wiring,
            session,
            marked_folders: RefCell::default(),
            temporary_roots: OnceCell::new(),
        }
    }

    pub fn config(&self) -> &Config {
        &self.project.config
    }

    pub fn level(&self, rule: &Rule) -> Level {
        self.config().level(rule.id, rule.level)
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        self.level(rule) != Level::Off
    }

    /// True once in a session for each topic, so that a notice is not repeated.
    pub fn is_news(&self, topic: &str) -> bool {
        self.session.as_ref().is_none_or(|session| session.first_time(topic))
    }

    /// The work tree of this project that holds `path`: the main checkout or a linked worktree,
    /// but not a nested clone or a submodule.
    pub fn checkout_of(&self, path: &Path) -> Option<Rc<Repo>> {
        let ours = self.project.repo.as_ref()?;
        self.repos.containing(path).filter(|repo| repo.common_dir == ours.common_dir)
    }

    /// The top of that work tree, or else of the project.
    pub fn root_around(&self, path: &Path) -> PathBuf {
        self.checkout_of(path).as_ref().map_or(&self.project.root, |repo| &repo.root).clone()
    }

    /// Whether `path` is scratch space: below a temporary folder, and neither part of nor a
    /// parent of the project or of a home folder that happens to live there.
    pub fn is_temporary(&self, path: &Path) -> bool {
        let roots = self.temporary_roots.get_or_init(|| {
            let fixed = ["/tmp", "/var/tmp", "/var/folders", "/dev/shm"].map(PathBuf::from);
            let roots = fixed.into_iter().chain(env::path("TMPDIR"));
            roots
                .map(|root| paths::physical(&root))
                .filter(|root| root.parent().is_some())
                .collect()
        });
        let holds = |root: &PathBuf| {
            let kept = [&self.project.root, &self.project.main_checkout, &self.home];
            let overlaps = |kept: &PathBuf| paths::is_within(path, kept) || kept.starts_with(path);
            paths::is_within(path, root)
                && !kept.into_iter().any(|kept| paths::is_within(kept, root) && overlaps(kept))
        };
        roots.iter().any(holds) && self.checkout_of(path).is_none()
    }

    /// A path from the top of its checkout, if it is in this project.
    pub fn in_project<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(self.root_around(path)).ok()
    }

    /// Whether one of the config's globs covers `path`.
    pub fn is_covered_by(&self, path: &Path, globs: &[String]) -> bool {
        globs.iter().any(|glob| {
            self.in_project(path).is_some_and(|inside| paths::glob_covers(glob, inside))
        })
    }

    /// A path as a reason names it: short, and safe to print.
    pub fn show(&self, path: &Path) -> String {
        let short = if let Ok(inside) = path.strip_prefix(&self.origin.cwd)
            && self.origin.cwd.parent().is_some()
        {
            if inside.as_os_str().is_empty() { ".".to_owned() } else { os::to_text(inside) }
        } else if let Ok(inside) = path.strip_prefix(&self.home) {
            format!("~/{}", os::to_text(inside)).trim_end_matches('/').to_owned()
        } else {
            os::to_text(path)
        };
        text::printable(&crate::eval::hole::as_wildcards(&short), 120)
    }
}
