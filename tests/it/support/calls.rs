//! Whole tool calls: the hook before, the test's own stand-in for the tool, and the hook after.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{Answer, Sandbox};

/// A command of which the guard knows nothing.
pub const OPAQUE: &str = "some-tool run";

thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });

/// The fields that both hooks of one Bash call get.
pub fn bash_fields(command: &str) -> Value {
    let id = format!("call-{}", CALLS.replace(CALLS.get() + 1));
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id})
}

impl Sandbox {
    /// The hooks are told of `command`, and `effect` runs in its place. Gives the second answer.
    #[track_caller]
    pub fn call(&self, command: &str, effect: &str) -> Answer {
        let fields = bash_fields(command);
        let before = self.hook("PreToolUse", fields.clone());
        assert_ne!(before.decision(), "deny", "{}", before.reason());
        self.set_up(effect);
        self.hook("PostToolUse", fields)
    }

    /// The Write tool's call.
    #[track_caller]
    pub fn tool_write(&self, path: &str, content: &str) {
        let input = json!({"file_path": self.repo.join(path), "content": content});
        let fields = json!({"tool_name": "Write", "tool_input": input});
        self.hook("PreToolUse", fields.clone());
        self.write(path, content);
        self.hook("PostToolUse", fields);
    }
}
