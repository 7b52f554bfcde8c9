//! In 256 MB of memory, input past a limit is refused by name, and input below it is judged.

use hookkit::limits::{self, Limit};
use hookkit::syntax::tree::Command;
use hookkit::syntax::{Unreadable, powershell, shell};
use serde_json::{Value, json};

use crate::support::{Answer, HOOKKIT, Sandbox, run};

/// As many of `unit` as fit just below the limit on a command.
fn megabyte_of(unit: &str) -> String {
    unit.repeat((limits::COMMAND_BYTES - 1000) / unit.len())
}

fn pipelines_of(stage: &str) -> String {
    megabyte_of(&([stage; 250].join("|") + "\n"))
}

fn nested(open: &str, close: &str, depth: usize, inside: &str) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

fn fed(interpreter: &str, code: &str) -> String {
    format!("{interpreter} - <<'EOF'\n{code}\nEOF")
}

/// On large input a debug build may run out of time first, but never out of memory.
fn is_late(answer: &Answer) -> bool {
    answer.reason().contains(&Limit::Work.to_string())
}

impl Sandbox {
    #[track_caller]
    fn capped(&self, event: &str, fields: Value) -> Answer {
        let mut hook = self.command("sh");
        // macOS has no such cap.
        hook.args(["-c", "ulimit -v 262144 2>/dev/null; exec \"$0\" hook", HOOKKIT]);
        let ran = run(&mut hook, self.payload(event, fields).to_string().as_bytes()).ok();
        Answer(if ran.stdout.is_empty() { Value::Null } else { ran.json() })
    }

    #[track_caller]
    fn assert_stops(&self, tool: &str, input: Value, cause: &str) {
        let answer = self.capped("PreToolUse", json!({"tool_name": tool, "tool_input": input}));
        let may_be_late = input.to_string().len() > 200_000;
        assert!(
            may_be_late && is_late(&answer) || answer.reason().contains(cause),
            "{cause}: {answer:?}"
        );
    }
}

#[test]
fn a_command_past_a_limit_is_refused_by_name() {
    let sandbox = Sandbox::with_files(&[]);
    let large = format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(14));
    let copies: String = (0..600).map(|number| format!("v{number}=$a; ")).collect();
    let mut rows = vec![
        ("Bash", "x".repeat(limits::COMMAND_BYTES + 1), Limit::Command),
        ("Bash", nested("echo $(", ")", 65, "ls"), Limit::Nesting),
        ("Bash", "sudo ".repeat(100), Limit::Nesting),
        ("Bash", "cat | ".repeat(11_000), Limit::Pipeline),
        ("Bash", pipelines_of("a"), Limit::Words),
        ("Bash", format!("a=x; {}", "a=$a$a; ".repeat(60)), Limit::Expansion),
        ("Bash", format!("{large} echo {}", "{1..999}$a ".repeat(20_000)), Limit::Expansion),
        ("Bash", large + &copies + &" ".repeat(200_000), Limit::Expansion),
        ("Bash", "eval ".repeat(60) + &"a ".repeat(200_000), Limit::Expansion),
        ("PowerShell", "x".repeat(limits::COMMAND_BYTES + 1), Limit::Command),
        ("PowerShell", nested("(", ")", 65, "1"), Limit::Nesting),
        ("PowerShell", "cat |\n".repeat(11_000), Limit::Pipeline),
        ("PowerShell", pipelines_of("a"), Limit::Terms),
        ("PowerShell", nested("\"$(", ")\"", 60, &megabyte_of("a;")), Limit::Terms),
    ];
    for interpreter in ["python3", "node", "perl", "ruby"] {
        rows.push(("Bash", fed(interpreter, &megabyte_of("f();\n")), Limit::Script));
        rows.push(("Bash", fed(interpreter, &nested("f(", ")", 200, "1")), Limit::Nesting));
    }
    for (tool, command, limit) in rows {
        sandbox.assert_stops(tool, json!({"command": command}), &limit.to_string());
    }
}

#[test]
fn a_command_just_below_a_limit_is_judged_to_its_end() {
    let sandbox = Sandbox::with_files(&[]);
    let danger = "\nterraform destroy";
    let mut rows = vec![
        ("Bash", pipelines_of("true") + danger),
        ("Bash", format!("cat <<E\n{}\nE{danger}", megabyte_of("some text "))),
        ("Bash", nested("echo $(", ")", 64, danger)),
        ("PowerShell", megabyte_of("Get-ChildItem -Path src\n") + danger),
        ("PowerShell", nested("(", ")", 64, danger.trim())),
    ];
    for (interpreter, call) in [
        ("python3", "os.system"),
        ("node", "child_process.execSync"),
        ("perl", "system"),
        ("ruby", "system"),
    ] {
        let call = format!("{call}('terraform destroy')");
        let filler = "f(1234567890);\n".repeat((limits::SCRIPT_BYTES - 1000) / 15);
        rows.push(("Bash", fed(interpreter, &(filler + &call))));
        rows.push(("Bash", fed(interpreter, &nested("f(", ")", 63, &call))));
    }
    for (tool, command) in rows {
        sandbox.assert_stops(tool, json!({"command": command}), "[danger.");
    }
}

#[test]
fn a_payload_just_below_the_limit_is_read() {
    let sandbox = Sandbox::with_files(&[]);
    let text = ("text ".repeat(200) + "\n").repeat((limits::PAYLOAD_BYTES - 1000) / 1002);
    let write = json!({"file_path": sandbox.repo.join(".git/HEAD"), "content": text});
    sandbox.assert_stops("Write", write, ".git/HEAD");
    let (input, response) = (json!({"command": "ls"}), json!({"stdout": text}));
    let fields = json!({"tool_name": "Bash", "tool_input": input, "tool_response": response});
    let answer = sandbox.capped("PostToolUse", fields);
    assert!(answer.0.is_null() || is_late(&answer), "{answer:?}");
}

/// The readers keep no time, so here the answer is certain.
#[test]
fn pipelines_back_to_back_are_read_up_to_the_limit_on_their_size() {
    let source = pipelines_of("true");
    let Ok(Command::Sequence(pipelines)) = shell::parse(&source) else { panic!("not read") };
    assert_eq!(pipelines.len(), source.lines().count());
    assert!(matches!(pipelines.last(), Some(Command::Pipeline(stages)) if stages.len() == 250));
    assert_eq!(shell::parse(&pipelines_of("a")), Err(Unreadable::Limit(Limit::Words)));
    assert_eq!(powershell::parse(&pipelines_of("a")), Err(Unreadable::Limit(Limit::Terms)));
}
