//! Reads what Claude Code sends a hook. Unknown events, tools and fields pass quietly.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use super::json_text::Text;
use super::notification;
use crate::event::{
    Action, Dialect, Edit, Ending, Event, Origin, Request, Stop, Subagent, TextSearch, ToolCall,
    ToolResult,
};
use crate::{env, os};

/// The event to answer for when a payload does not say which it is.
pub const GUARD_EVENT: &str = "PreToolUse";

/// Whether this event decides if a call runs.
pub fn is_guarded(event_name: &str) -> bool {
    matches!(event_name, GUARD_EVENT | "PreSkillShellCommand")
}

/// A payload whose event is known. Its other fields are read only for the events that use them.
#[derive(Debug, Deserialize)]
pub struct Payload<'a> {
    #[serde(rename = "hook_event_name")]
    pub event_name: String,
    #[serde(borrow)]
    session_id: Raw<'a>,

    cwd: Raw<'a>,
    transcript_path: Raw<'a>,
    agent_id: Raw<'a>,
    agent_type: Raw<'a>,
    tool_name: Raw<'a>,
    tool_use_id: Raw<'a>,
    tool_input: Raw<'a>,
    tool_response: Raw<'a>,
    error: Raw<'a>,
    is_interrupt: Raw<'a>,
    prompt: Raw<'a>,
    last_assistant_message: Raw<'a>,

    background_tasks: Raw<'a>,
    source: Raw<'a>,
    file_path: Raw<'a>,
}

type Raw<'a> = Option<&'a RawValue>;

fn field<T: DeserializeOwned>(name: &str, raw: Raw) -> Result<Option<T>> {
    raw.map(|raw| serde_json::from_str(raw.get()))
        .transpose()
        .with_context(|| format!("`{name}` is wrong"))
}

fn text(name: &str, raw: Raw) -> Result<Option<String>> {
    Ok(field::<Text>(name, raw)?.map(|text| text.0))
}

impl<'a> Payload<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        ensure!(!json.trim().is_empty(), "it is empty");
        ensure!(json.trim_start().starts_with('{'), "it is not a JSON object");
        Ok(serde_json::from_str(json)?)
    }

    /// `None` for an event that hookkit has no part in.
    pub fn request(&self) -> Result<Option<Request>> {
        let event = match self.event_name.as_str() {
            name if is_guarded(name) => Event::BeforeTool(self.tool_call()?),
            "PostToolUse" => Event::AfterTool(self.tool_call()?, self.tool_result()),
            "PostToolUseFailure" => Event::AfterTool(self.tool_call()?, self.tool_failure()?),
            "UserPromptSubmit" => {
                let prompt = text("prompt", self.prompt)?.unwrap_or_default();
                notification::ended_tasks(&prompt).map_or(Event::Prompt, Event::TasksEnded)
            }
            "Stop" => Event::Stop(self.stop()?),
            "SessionStart" => Event::SessionStart {
                after_compaction: text("source", self.source)?
                    .is_some_and(|source| source == "compact"),
            },
            "ConfigChange" => match text("file_path", self.file_path)? {
                Some(file) => Event::SettingsChanged(file.into()),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(Request { origin: self.origin()?, event }))
    }

    fn origin(&self) -> Result<Origin> {
        let cwd = text("cwd", self.cwd)?.filter(|cwd| !cwd.is_empty());
        let cwd = std::path::absolute(cwd.as_deref().unwrap_or(".")).context("`cwd` is wrong")?;
        let kind = text("agent_type", self.agent_type)?.unwrap_or_default();
        Ok(Origin {
            session_id: text("session_id", self.session_id)?,

            project_dir: env::path("CLAUDE_PROJECT_DIR")
                .map_or_else(|| cwd.clone(), |folder| cwd.join(folder)),
            cwd,
            transcript: text("transcript_path", self.transcript_path)?.map(PathBuf::from),
            subagent: text("agent_id", self.agent_id)?.map(|id| Subagent { id, kind }),
            // A skill's preamble gets no dialog, even when someone is there.
            attended: env::var("CLAUDE_CODE_SESSION_ATTENDED")
                .is_none_or(|attended| attended != "0")
                && self.event_name != "PreSkillShellCommand",
        })
    }

    fn tool_call(&self) -> Result<ToolCall> {
        let tool = text("tool_name", self.tool_name)?.context("`tool_name` is missing")?;
        let action = action(&tool, self.tool_input.map_or("null", RawValue::get))
            .with_context(|| format!("`tool_input` is wrong for {tool}"))?;
        Ok(ToolCall {
            id: text("tool_use_id", self.tool_use_id)?.unwrap_or_default(),
            tool,
            action,
        })
    }

    fn tool_result(&self) -> ToolResult {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Response {
            stdout: Text,
            stderr: Text,
            interrupted: bool,
            #[serde(alias = "taskId")]
            background_task_id: Option<String>,
            background_output_path: Option<PathBuf>,
            #[serde(alias = "original_file")]
            original_file: Option<Text>,
        }
        // Each tool answers in a shape of its own, which is not documented.
        let response: Response =
            field("tool_response", self.tool_response).ok().flatten().unwrap_or_default();
        let ending = match response.background_task_id {
            Some(task_id) => {
                Ending::Background { task_id, output_file: response.background_output_path }
            }
            None if response.interrupted => Ending::Interrupted,
            None => Ending::Succeeded,
        };
        let output = response.stdout.0 + "\n" + &response.stderr.0;
        ToolResult { ending, output, original: response.original_file.map(|text| text.0) }
    }

    fn tool_failure(&self) -> Result<ToolResult> {
        let output = text("error", self.error)?.unwrap_or_default();
        let timed_out = output.lines().take(2).any(|line| line.starts_with("Command timed out"));
        let interrupted = timed_out || field("is_interrupt", self.is_interrupt)? == Some(true);
        Ok(ToolResult {
            ending: if interrupted { Ending::Interrupted } else { Ending::Failed },
            output,
            original: None,
        })
    }

    fn stop(&self) -> Result<Stop> {
        #[derive(Deserialize)]
        struct Task {
            status: Option<String>,
        }
        let tasks: Vec<Task> =
            field("background_tasks", self.background_tasks)?.unwrap_or_default();
        let is_running = |task: &Task| {
            task.status.as_ref().is_none_or(|status| status == "running" || status == "pending")
        };
        Ok(Stop {
            last_message: text("last_assistant_message", self.last_assistant_message)?
                .unwrap_or_default(),

            background_tasks_running: tasks.iter().any(is_running),
        })
    }
}

#[derive(Deserialize)]
struct ShellInput {
    command: Text,
}

#[derive(Deserialize)]
struct FileInput {
    #[serde(alias = "notebook_path")]
    file_path: Text,
    #[serde(default, alias = "content", alias = "new_source")]
    new_string: Text,

    #[serde(default)]
    edits: Vec<Replacement>,
}

#[derive(Deserialize)]
struct Replacement {
    new_string: Text,
}

#[derive(Deserialize)]
struct GrepInput {
    pattern: Text,
    path: Option<Text>,
    glob: Option<String>,
    #[serde(rename = "type")]
    file_type: Option<String>,
    #[serde(rename = "-i")]
    ignore_case: Option<bool>,
    output_mode: Option<String>,
}

/// What a tool is asked to do, from its name and the JSON of its input.
pub fn action(tool: &str, input: &str) -> Result<Action> {
    #[derive(Deserialize)]
    struct MonitorInput {
        command: Option<IgnoredAny>,
    }
    fn read<T: DeserializeOwned>(input: &str) -> Result<T> {
        ensure!(input.trim_start().starts_with('{'), "it is not an object");
        Ok(serde_json::from_str(input)?)
    }
    let shell =
        |dialect| Ok(Action::Shell { dialect, command: read::<ShellInput>(input)?.command.0 });
    match tool {
        "Monitor" if read::<MonitorInput>(input)?.command.is_none() => Ok(Action::Other),
        "Bash" | "Monitor" => shell(Dialect::Posix),
        "PowerShell" => shell(Dialect::PowerShell),
        "Read" => Ok(Action::Read(os::to_path(&read::<FileInput>(input)?.file_path.0))),
        "Edit" | "MultiEdit" | "NotebookEdit" | "Write" => {
            let FileInput { file_path, new_string: Text(mut added), edits } = read(input)?;
            added.extend(edits.iter().flat_map(|edit| [&edit.new_string.0, "\n"]));
            let path = os::to_path(&file_path.0);
            Ok(Action::Edit(Edit { path, added, is_whole: tool == "Write" }))
        }
        "Grep" => {
            let grep: GrepInput = read(input)?;
            Ok(Action::Search(TextSearch {
                pattern: grep.pattern.0,
                path: grep.path.map(|path| os::to_path(&path.0)),
                glob: grep.glob,
                file_type: grep.file_type,
                ignore_case: grep.ignore_case.unwrap_or_default(),
                prints_lines: grep.output_mode.is_some_and(|mode| mode == "content"),
            }))
        }
        _ => Ok(Action::Other),
    }
}
