//! Walks a command in order, against a world, and yields its effects. No policy.
//!
//! [`Shell`] is the shell being acted out. A program's model ([`crate::programs`]) gets it with
//! the expanded arguments, and uses these parts of it:
//!
//! | File | For a model |
//! |---|---|
//! | `branch` | `emit` an effect; evaluate what only `maybe` happens |
//! | `operand` | `path`, `entry`, `delete` |
//! | `world`, `pattern` | what exists: `world.kind`, `list`, `glob` |
//! | `contents` | `read`, `write`, `narrow`, `reveal`, `known_text` |
//! | `env_files` | `load_env_file`, `env_lines`, `hides_values` |
//! | `streams` | `stdin`, `print`, `listing`, `upload`, `capture` |
//! | `launch` | `run` a command, `run_shell`, `script`, `code`, `subshell`, `on_host`, `opaque` |
//! | `state` | `cwd`, `set_cwd`, `var`, `export` |
//! | `hole` | text that is not known |

mod arithmetic;
mod braces;
mod branch;
mod budget;
mod contents;
mod env_files;
mod expand;
pub mod hole;
mod launch;
mod operand;
mod parameter;
pub mod pattern;
mod redirect;
mod simple;
mod state;
mod streams;
mod table;
mod tools;
mod walk;
mod world;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

pub use branch::Jump;
pub use contents::Extent;
pub use expand::Field;
pub use state::{ARGUMENTS, Flags};
pub use tools::{steps, steps_with};
pub use world::{Kind, World};

use crate::context::Context;
use crate::effect::{Effect, Spelling, Step};
use crate::limits::Limit;
use crate::syntax::Unreadable;
use crate::syntax::tree::Command;

/// How a command ends. A model says `Ok` for what it expects to work, such as a save, since a
/// command after `&&` can rely only on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Failed,
    Unknown,
}

impl Status {
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        !(!self).or(!other)
    }

    #[must_use]
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Ok, _) | (_, Self::Ok) => Self::Ok,
            (Self::Failed, Self::Failed) => Self::Failed,
            _ => Self::Unknown,
        }
    }
}

impl std::ops::Not for Status {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Ok => Self::Failed,
            Self::Failed => Self::Ok,
            Self::Unknown => Self::Unknown,
        }
    }
}

impl From<bool> for Status {
    fn from(succeeds: bool) -> Self {
        if succeeds { Self::Ok } else { Self::Failed }
    }
}

impl From<Option<bool>> for Status {
    fn from(succeeds: Option<bool>) -> Self {
        succeeds.map_or(Self::Unknown, Self::from)
    }
}

/// What is taken to come of a git command that changes something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foresight {
    /// It does what it usually does, and every folder stays.
    Hopeful,
    /// It may fail, and may remove any folder of its work tree.
    Wary,
    /// It is played on a model, which takes questions to git.
    Rehearsed,
}

pub struct Shell<'cx> {
    pub cx: &'cx Context,
    pub foresight: Foresight,
    pub world: World,
    steps: Vec<Step>,
    place: Place,
    streams: streams::Streams,
    /// Each `>(…)` of the running commands, and what has been written to it.
    outlets: Vec<(Command, streams::Buffer)>,

    state: state::State,
    /// The state on the way where the last command failed, if that differs.
    on_failure: Option<state::State>,
    last_status: Status,
    decided_by_text: Cell<bool>,
    parked: Vec<branch::Parked>,
    calls: Vec<simple::FunctionCall>,
    /// Conditions, and the code that runs on each.
    traps: Vec<(String, String)>,

    /// What each file hole stands for.
    files: Vec<contents::FileText>,
    /// How many of those there were when the running pipeline began.
    pipeline_files: Option<usize>,
    /// The arguments that were not written out.
    spellings: BTreeMap<String, Spelling>,
    split_a_variable: bool,
    substitution_status: Option<Status>,

    /// Whether listings are worked out.
    thorough: bool,
    /// Whether a listing that was skipped became an argument.
    consulted_skipped: Cell<bool>,
    /// Whether a file became code through a filter that was skipped.
    runs_skipped: bool,
    started: Instant,
    commands: usize,
    depth: usize,
    /// Bytes, as `budget` counts them.
    spent: usize,
    gave_up: bool,
}

/// Where in the call the evaluation is.
#[derive(Debug, Default)]
struct Place {
    fragment: Rc<str>,
    program: Rc<str>,
    /// The scripts and tasks that are running, outermost first.
    scripts: Vec<Rc<str>>,
    host: Option<Rc<str>>,
    parent: Option<usize>,
    decides_status: bool,
    /// Inside a condition, where `set -e` does not apply.
    tested: bool,
    /// How many pipelines and background jobs it is inside.
    concurrency: usize,
    /// How many programs have started one another.
    nesting: usize,
}

impl<'cx> Shell<'cx> {
    fn new(cx: &'cx Context, foresight: Foresight, thorough: bool) -> Self {
        Self {
            cx,
            foresight,
            world: World::new(foresight),
            steps: Vec::new(),
            place: Place { decides_status: true, ..Place::default() },
            streams: streams::Streams::default(),
            outlets: Vec::new(),
            state: state::State::new(&cx.origin.cwd),
            on_failure: None,
            last_status: Status::Ok,
            decided_by_text: Cell::new(false),
            parked: Vec::new(),
            calls: Vec::new(),
            traps: Vec::new(),
            files: Vec::new(),
            pipeline_files: None,
            spellings: BTreeMap::new(),
            split_a_variable: false,
            substitution_status: None,
            thorough,
            consulted_skipped: Cell::new(false),
            runs_skipped: false,
            started: Instant::now(),
            commands: 0,
            depth: 0,
            spent: 0,
            gave_up: false,
        }
    }

    /// Names the command that the next steps come from, unless it is inside a script.
    pub fn set_fragment(&mut self, text: &Rc<str>) {
        if self.place.scripts.is_empty() && !text.is_empty() {
            self.place.fragment = text.clone();
        }
    }

    /// False on a way that is not taken.
    pub fn is_live(&self) -> bool {
        self.state.live
    }

    /// The status of the last command.
    pub fn last_status(&self) -> Status {
        self.last_status
    }

    /// Ends the evaluation, which stops the call.
    pub fn give_up(&mut self, limit: Limit) {
        self.emit(Effect::Unreadable(Unreadable::Limit(limit)));
        self.gave_up = true;
    }

    /// Asks for the second evaluation, if `text` holds a listing that was skipped.
    pub fn consult(&self, text: &str) {
        if !text.is_ascii() && text.contains(hole::SKIPPED) {
            self.consulted_skipped.set(true);
        }
    }
}
