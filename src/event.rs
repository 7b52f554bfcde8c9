//! What an agent tells a hook and what the hook answers, in no one agent's format.

use std::path::{Path, PathBuf};

use crate::verdict::Decision;

#[derive(Clone, Debug)]
pub struct Request {
    pub origin: Origin,
    pub event: Event,
}

/// Who is calling, and from where.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Absent for `check` and `replay`, which leave no record.
    pub session_id: Option<String>,

    /// Where a command runs.
    pub cwd: PathBuf,
    /// Where the session started, which decides whose policy applies.
    pub project_dir: PathBuf,
    pub transcript: Option<PathBuf>,
    pub subagent: Option<Subagent>,
    /// Whether a person can answer a prompt.
    pub attended: bool,
}

impl Origin {
    /// For a command that a person or an agent runs in `folder`.
    pub fn at(folder: &Path) -> Self {
        Self { cwd: folder.into(), project_dir: folder.into(), attended: true, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Subagent {
    pub id: String,
    pub kind: String,
}

#[derive(Clone, Debug)]
pub enum Event {
    BeforeTool(ToolCall),
    AfterTool(ToolCall, ToolResult),
    /// A person has written to the agent.
    Prompt,
    /// Background tasks have ended, each with this id and in this way.
    TasksEnded(Vec<(String, Ending)>),
    Stop(Stop),
    SessionStart {
        after_compaction: bool,
    },
    /// A settings file changed while the session runs.
    SettingsChanged(PathBuf),
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    /// The same before and after the call.
    pub id: String,
    /// The agent's name for the tool.
    pub tool: String,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    Shell { dialect: Dialect, command: String },
    Edit(Edit),
    Read(PathBuf),
    Search(TextSearch),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// bash or zsh: the hook is not told which.
    Posix,
    PowerShell,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub path: PathBuf,
    /// The text that goes in.
    pub added: String,
    /// Whether that becomes the whole file.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TextSearch {
    pub pattern: String,
    pub path: Option<PathBuf>,
    pub glob: Option<String>,
    pub file_type: Option<String>,
    pub ignore_case: bool,
    /// False when only names or counts come back.
    pub prints_lines: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ToolResult {
    pub ending: Ending,
    /// A shell call's stdout and stderr.
    pub output: String,
    /// An edited file as it was, or `None` when the edit created it.
    pub original: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Succeeded,
    Failed,
    /// Cut short by the user or by a timeout.
    Interrupted,
    /// Still running.
    Background {
        task_id: String,
        output_file: Option<PathBuf>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Stop {
    pub last_message: String,
    pub background_tasks_running: bool,
}

/// A hook's answer. The default is silence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub decision: Decision,
    /// Why a call or a settings change is stopped.
    pub reason: String,
    /// Text for the model. At the end of a turn, any of it sends the agent back to work.
    pub to_agent: Vec<String>,
    pub to_user: Vec<String>,
}

impl Reply {
    /// Takes on what another reply has to say, but not its decision.
    pub fn add_messages(&mut self, other: Self) {
        self.to_agent.extend(other.to_agent);
        self.to_user.extend(other.to_user);
    }
}
