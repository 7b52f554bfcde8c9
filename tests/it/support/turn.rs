//! The hook events of a session, sent as the client would send them.

use serde_json::{Value, json};

use super::{Answer, HOOKKIT, Ran, Sandbox, run};

impl Sandbox {
    /// Sends the events around a tool call, and does `work` between them.
    fn around(&self, call: Value, work: impl FnOnce(), event: &str, result: Value) {
        self.hook("PreToolUse", call.clone());
        work();
        let mut fields = call;
        fields.as_object_mut().unwrap().extend(result.as_object().unwrap().clone());
        self.hook(event, fields);
    }

    /// The agent writes a file with its Write tool.
    pub fn agent_writes(&self, path: &str, content: &str) {
        let file = self.repo.join(path);
        let original = std::fs::read_to_string(&file).ok();
        let call =
            json!({"tool_name": "Write", "tool_input": {"file_path": file, "content": content}});
        let result = json!({"tool_response": {"originalFile": original}});
        self.around(call, || self.write(path, content), "PostToolUse", result);
    }

    /// The agent's command is said to have printed `output` and exited so. It is not run.
    pub fn agent_ran(&self, command: &str, status: i32, output: &str) {
        let (event, result) = match status {
            0 => ("PostToolUse", json!({"tool_response": {"stdout": output, "stderr": ""}})),
            _ => ("PostToolUseFailure", json!({"error": format!("Exit code {status}\n{output}")})),
        };
        self.around(shell_call(command), || (), event, result);
    }

    /// The agent's command is said to have succeeded, while the test's own `effect` is run.
    pub fn agent_caused(&self, command: &str, effect: &str) {
        let result = json!({"tool_response": {"stdout": "", "stderr": ""}});
        self.around(shell_call(command), || self.set_up(effect), "PostToolUse", result);
    }

    /// The agent's command goes to the background as task `b1`, printing to `~/b1.output`.
    pub fn agent_started(&self, command: &str) {
        let file = self.home.join("b1.output");
        let response =
            json!({"stdout": "", "backgroundTaskId": "b1", "backgroundOutputPath": file});
        self.around(shell_call(command), || (), "PostToolUse", json!({"tool_response": response}));
    }

    /// The client's own prompt when task `b1` has ended.
    pub fn task_ends(&self, status: &str) {
        self.user_says(&format!(
            "<task-notification>\n<task-id>b1</task-id>\n<status>{status}</status>\n</task-notification>"
        ));
    }

    pub fn user_says(&self, prompt: &str) {
        self.hook("UserPromptSubmit", json!({"prompt": prompt}));
    }

    /// The agent tries to end its turn. The transcript, if any, is `~/transcript.jsonl`.
    #[track_caller]
    pub fn agent_says(&self, message: &str) -> Answer {
        let transcript = self.home.join("transcript.jsonl");
        let fields = json!({
            "last_assistant_message": message, "stop_hook_active": false,
            "transcript_path": transcript,
        });
        self.hook("Stop", fields)
    }

    /// `hookkit flow`, from the agent's shell.
    pub fn flow(&self, args: &[&str]) -> Ran {
        let mut command = self.command(HOOKKIT);
        run(command.env("CLAUDE_CODE_SESSION_ID", "session-1").arg("flow").args(args), b"")
    }

    /// A transcript whose latest reply used this many tokens.
    pub fn used_tokens(&self, tokens: u64) {
        self.write(self.home.join("transcript.jsonl"), reply_line(tokens, false));
    }
}

pub fn reply_line(tokens: u64, in_subagent: bool) -> String {
    let usage = json!({
        "input_tokens": 1, "cache_creation_input_tokens": 2,
        "cache_read_input_tokens": tokens - 6, "output_tokens": 3,
    });
    let line =
        json!({"type": "assistant", "isSidechain": in_subagent, "message": {"usage": usage}});
    format!("{line}\n")
}

fn shell_call(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}})
}

impl Answer {
    #[track_caller]
    pub fn assert_silent(&self) {
        assert_eq!(self.0, Value::Null);
    }

    /// The agent hears `part`, or if that is empty nothing is said at all. `case` names the row.
    #[track_caller]
    pub fn assert_hears(&self, part: &str, case: &str) {
        let as_expected = self.to_agent().contains(part) && self.0.is_null() == part.is_empty();
        assert!(as_expected, "{case}: expected {part:?}, got {}", self.0);
    }

    #[track_caller]
    pub fn assert_tells_agent(&self, parts: &[&str]) {
        for part in parts {
            assert!(self.to_agent().contains(part), "no {part:?} in {}", self.0);
        }
    }
}
