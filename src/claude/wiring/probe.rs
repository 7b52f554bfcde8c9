//! Runs one of our lines as the client would. The payloads name no session, so the hook keeps no
//! record of them, and no tool is ever run.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Line;
use crate::verdict::Decision;
use crate::{process, text};

impl Line {
    /// The hook's decision in `project`. Where the event is about a tool, that runs `command`.
    pub fn probe(&self, project: &Path, command: &str) -> Result<Decision> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", self.command]).current_dir(project);
        shell.env("CLAUDE_PROJECT_DIR", project).env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        let payload = self.payload(project, command).to_string();
        let timeout = Duration::from_secs(self.timeout_seconds);
        let output = process::run(&mut shell, payload.as_bytes(), timeout)?;
        let complaint = text::printable(text::decode(&output.stderr).trim(), 300);
        ensure!(output.status.success(), "{}: {complaint}", output.status);
        if output.stdout.is_empty() {
            return Ok(Decision::Pass);
        }
        let answer: Value =
            serde_json::from_slice(&output.stdout).context("its answer is not one JSON object")?;
        match answer.pointer("/hookSpecificOutput/permissionDecision") {
            Some(decision) => Ok(serde_json::from_value(decision.clone())?),
            None => Ok(Decision::Pass),
        }
    }

    fn payload(&self, project: &Path, command: &str) -> Value {
        let mut payload = match self.event {
            "UserPromptSubmit" => json!({"prompt": "Hello"}),
            "Stop" => json!({"stop_hook_active": false, "last_assistant_message": "Hello"}),
            "SessionStart" => json!({"source": "startup"}),
            "ConfigChange" => {
                let file = project.join(".claude/settings.json");
                json!({"source": "project_settings", "file_path": file.to_string_lossy()})
            }
            _ => json!({
                "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "probe",
                "tool_response": {"stdout": "", "stderr": ""}, "error": "Exit code 1",
            }),
        };
        payload["hook_event_name"] = self.event.into();
        payload["cwd"] = project.to_string_lossy().into();
        payload
    }
}
