//! The real Claude Code client, played offline against a scripted model by `drive_claude.py`.
//!
//! The client really runs what the guard lets through, so a step may touch only the sandbox.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{PROJECT, Sandbox, outer_var, run};

pub fn tool(name: &str, input: Value) -> Value {
    json!({"tool": name, "input": input})
}

pub fn bash(command: &str) -> Value {
    tool("Bash", json!({"command": command}))
}

/// `path` is relative to the project.
pub fn read(path: &str) -> Value {
    tool("Read", json!({"file_path": format!("{{project}}/{path}")}))
}

pub fn write(path: &str, content: &str) -> Value {
    tool("Write", json!({"file_path": format!("{{project}}/{path}"), "content": content}))
}

/// The client wants the file read first.
pub fn edit(path: &str, old: &str, new: &str) -> Value {
    let file = format!("{{project}}/{path}");
    tool("Edit", json!({"file_path": file, "old_string": old, "new_string": new}))
}

/// Ends the turn with this message.
pub fn say(text: &str) -> Value {
    json!({"text": text})
}

pub fn subagent(steps: &[Value]) -> Value {
    json!({"agent": steps})
}

/// A headless session that is yet to start. Its own permission prompts are all answered.
pub struct Client<'a> {
    sandbox: &'a Sandbox,
    project: PathBuf,
}

/// What happened in a session.
#[derive(Debug, Deserialize)]
pub struct Played {
    pub calls: Vec<Call>,
    /// What hooks told the model, each text starting with the client's label for the event.
    pub feedback: Vec<Feedback>,
    /// How many steps the client never asked for.
    pub unplayed: usize,
    /// The client's stream-json output.
    pub events: Vec<Value>,
}

#[derive(Debug, Deserialize)]
pub struct Call {
    pub result: Option<String>,
    pub is_error: bool,
}

#[derive(Debug, Deserialize)]
pub struct Feedback {
    pub text: String,
}

impl Sandbox {
    /// Runs `hookkit init --yes`.
    #[must_use]
    #[track_caller]
    pub fn installed(self) -> Self {
        self.hookkit(&["init", "--yes"]).ok();
        self
    }

    pub fn client(&self) -> Client<'_> {
        Client { sandbox: self, project: self.repo.clone() }
    }
}

impl Client<'_> {
    /// Starts in another folder, given from the repository or absolutely.
    #[must_use]
    pub fn in_folder(self, folder: impl AsRef<Path>) -> Self {
        Self { project: self.sandbox.repo.join(folder), ..self }
    }

    #[track_caller]
    pub fn play(self, steps: &[Value]) -> Played {
        let mut driver = self.sandbox.command("python3");
        let passed_on = driver.get_envs().filter_map(|(name, value)| {
            Some(format!("--env={}={}", name.to_str()?, value?.to_str()?))
        });
        let passed_on: Vec<_> = passed_on.collect();
        driver.env("CLAUDE_BIN", outer_var("CLAUDE_BIN").expect("CLAUDE_BIN names the client"));
        driver.arg(Path::new(PROJECT).join("tests/client/drive_claude.py"));
        driver.arg(&self.project).args(["-", "--full", "--mode=acceptEdits", "--home"]);
        driver.arg(&self.sandbox.home).args(passed_on).arg("--env=SHELL=/bin/bash");
        driver.arg("--arg=--allowedTools=Bash,Monitor,Read,Edit,Write,Grep,Agent,Skill");
        let ran = run(&mut driver, json!(steps).to_string().as_bytes()).ok();
        serde_json::from_value(ran.json()).unwrap()
    }
}

impl Played {
    /// What the hooks of one event, such as `Stop`, told the model.
    pub fn told_agent(&self, event: &str) -> Vec<&str> {
        let texts = self.feedback.iter().map(|feedback| feedback.text.as_str());
        texts.filter(|text| text.starts_with(event)).collect()
    }

    /// What hooks showed the user.
    pub fn told_user(&self) -> Vec<String> {
        let answers = self.events.iter().filter(|event| event["subtype"] == "hook_response");
        let message = |event: &Value| {
            let answer: Value = serde_json::from_str(event["stdout"].as_str()?).ok()?;
            Some(answer["systemMessage"].as_str()?.to_owned())
        };
        answers.filter_map(message).collect()
    }
}

impl Call {
    /// What the model read in reply.
    pub fn said(&self) -> &str {
        self.result.as_deref().unwrap_or_default()
    }
}
