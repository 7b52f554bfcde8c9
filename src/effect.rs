//! What a tool call would do, step by step. This is all that checks see of it.
//!
//! Paths are absolute, with symlinks resolved as the kernel would for that operation. Text that
//! cannot be known is a *hole* ([`crate::eval::hole`]), also inside a path: `/tmp/run-␀` stands
//! for every path that fits.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

pub use crate::programs::git::GitAction;
pub use crate::programs::git::GitEffect;
pub use crate::programs::hazard::Hazard;
pub use crate::programs::hookkit::HookkitEffect;
pub use crate::programs::search::Search;
pub use crate::syntax::Unreadable;

#[derive(Clone, Debug)]
pub struct Step {
    /// Its place in the call's steps.
    pub index: usize,
    pub effect: Effect,
    /// The command of the call itself that leads here, as the agent wrote it.
    pub fragment: Rc<str>,
    /// The script file or task that the step is in, such as `scripts/tidy.py`.
    pub script: Option<Rc<str>>,
    /// The machine or container that it runs on, where its paths mean nothing to us.
    pub host: Option<Rc<str>>,
    /// False where the repository's state rules it out, as after `cd missing &&`.
    pub reachable: bool,
    /// The indexes of the steps that can rely on this one having finished. It ends at
    /// `usize::MAX` when the step is sure to have happened by the end of the call.
    pub settled: Range<usize>,
}

impl Step {
    /// Whether it can touch this machine as things stand.
    pub fn is_live(&self) -> bool {
        self.reachable && self.host.is_none()
    }

    pub fn is_git_change(&self) -> bool {
        self.is_live() && matches!(&self.effect, Effect::Git(git) if !git.is_read_only())
    }

    pub fn is_certain(&self) -> bool {
        self.settled.end == usize::MAX
    }
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// A command starts. A wrapper and the command inside it each have one.
    Run(Run),
    /// A program whose behaviour is not known, and which may change anything.
    Opaque,
    Unreadable(Unreadable),

    /// `recursive` is false where a folder would be refused, as by a plain `rm`.
    Delete {
        path: PathBuf,
        recursive: bool,
        spelling: Spelling,
    },
    Write(Write),
    /// `to` is the final name. A folder is merged into `to`, file by file.
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    /// `to` is the final name, and whatever it held is replaced.
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// A symlink replaces whatever `path` held.
    Link {
        path: PathBuf,
        /// As the link holds it, so perhaps relative.
        target: PathBuf,
    },
    /// A folder or an empty file appears, and nothing is replaced.
    Create {
        path: PathBuf,
        folder: bool,
    },
    /// `chmod`, `chown` and their like.
    Permissions {
        path: PathBuf,
        recursive: bool,
        world_writable: bool,
        /// Whether the owner could no longer enter it as a folder, or run it as a program.
        locks_out: bool,
        /// Whether the owner could no longer read it.
        hides: bool,
        spelling: Spelling,
    },

    /// Text from this file reaches the conversation.
    Print {
        path: PathBuf,
    },
    /// The file is an operand of a pager-like command, so the agent has read it.
    View {
        path: PathBuf,
    },
    /// Text from this file leaves the machine.
    Upload {
        path: PathBuf,
    },
    /// Lines that a search through folders finds reach the conversation.
    Search(Box<Search>),

    /// A script file starts, directly or through its interpreter.
    Script {
        path: PathBuf,
        args: Vec<String>,
        /// Its text when the call starts it, or `None` if that cannot be known.
        source: Option<Rc<str>>,
    },
    /// Code that nobody has read becomes a program.
    UnreadCode(CodeSource),
    /// A function that starts copies of itself without end.
    ForkBomb,
    /// Something destructive whatever the repository holds.
    Hazard(Hazard),
    Git(Box<GitEffect>),
    Hookkit(HookkitEffect),
}

/// How a command came by a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// It is written out, perhaps through a variable.
    Named,
    /// It is a match of this absolute pattern, or the pattern itself when nothing matches.
    Glob(PathBuf),
    /// A search, a listing or a substitution yields it.
    Found,
}

#[derive(Clone, Debug)]
pub struct Run {
    /// The program as written, then its arguments, expanded.
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    /// The `Run` step of the wrapper, script or task that starts this one.
    pub parent: Option<usize>,
    /// Whether the call can only succeed if this command did: no `| tail`, `|| true` or `; echo`.
    pub decides_status: bool,
    /// The steps that follow it after `&&`, and so happen only if it succeeds.
    pub required_by: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Write {
    pub path: PathBuf,
    pub mode: WriteMode,
    /// The text that goes in, with holes for what is unknown.
    pub text: Rc<str>,
    /// Files and folders that the text comes from, by their names when they were read.
    pub sources: Vec<Source>,
    pub author: Author,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    /// The old contents go.
    Replace,
    Append,
    /// A change in place, such as the Edit tool or `sed -i`.
    Edit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    /// Whether all of it can be had back from the text, as from a copy or an archive.
    pub whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// An editing tool of the agent's.
    Tool,
    /// Text that the command spells out or edits: `echo`, a here-document, `sed`, `jq`.
    Hand,
    /// The output of a program: a build, a download, an archive.
    Program,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeSource {
    Download,
    Decoded,
    Socket,
}

impl Effect {
    /// Whether it is known to delete or replace anything, if only what is of no worth.
    pub fn may_destroy(&self) -> bool {
        match self {
            Self::Git(git) => !git.only_adds(),
            Self::Write(write) => write.mode == WriteMode::Replace,
            _ => matches!(
                self,
                Self::Delete { .. } | Self::Copy { .. } | Self::Move { .. } | Self::Link { .. }
            ),
        }
    }

    /// Whether files or git state may differ afterwards.
    pub fn may_change_files(&self) -> bool {
        match self {
            Self::Run(_)
            | Self::Print { .. }
            | Self::View { .. }
            | Self::Upload { .. }
            | Self::Search(_)
            | Self::Script { .. } => false,
            Self::Git(git) => !git.is_read_only(),
            _ => true,
        }
    }
}

/// The first step that may destroy files which a stash has brought back, and so are not on the disk.
pub fn harm_after_unstashing(steps: &[Step]) -> Option<&Step> {
    let unstashes = |step: &Step| match &step.effect {
        Effect::Git(git) => git.actions.iter().any(|it| matches!(it, GitAction::ApplyStash { .. })),
        _ => false,
    };
    let mut later = steps.iter().skip_while(|step| !(step.is_live() && unstashes(step))).skip(1);
    later.find(|step| step.effect.may_destroy())
}

/// Whether the call is known to leave every local file as it is.
pub fn is_read_only(steps: &[Step]) -> bool {
    !steps.iter().any(|step| step.host.is_none() && step.effect.may_change_files())
}
