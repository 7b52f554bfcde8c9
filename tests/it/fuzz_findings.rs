//! Input that once crashed or hung the guard. It is judged, and never executed.

use serde_json::json;

use crate::support::Sandbox;

/// The guard gets past `command`, and stops the one that follows it.
#[track_caller]
fn assert_survives(sandbox: &Sandbox, tool: &str, command: &str) {
    let input = json!({"command": format!("{command}\nterraform destroy")});
    let answer = sandbox.hook("PreToolUse", json!({"tool_name": tool, "tool_input": input}));
    assert!(answer.reason().contains("[danger."), "{command}: {answer:?}");
    assert!(!answer.reason().contains("[guard."), "{command}: {answer:?}");
}

#[test]
fn shell() {
    let sandbox = Sandbox::with_files(&[("a.txt", "")]);
    for command in [format!("ls {}", "@(a|b)".repeat(40)), format!("ls {}", "[".repeat(100_000))] {
        assert_survives(&sandbox, "Bash", &command);
    }
}

#[test]
fn scripts_and_tasks() {
    let sandbox = Sandbox::with_files(&[]);
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "0" + &close.repeat(depth);
    for (command, file, text) in [
        (
            "python3 a.py",
            "a.py",
            "import os\nfor _, dirs, _ in os.walk('.'):\n  dirs[:] = [f() for d in dirs]".into(),
        ),
        ("node a.js", "a.js", nested("a[", "] += 1", 40)),
        ("node a.js", "a.js", nested("for (let i = () => {", "}; i < 1; i--);", 26)),
        ("perl a.pl", "a.pl", nested("(", " += 1)", 40)),
        ("perl a.pl", "a.pl", format!("$a{}", " =~ s/a/b/".repeat(40))),
        ("make", "Makefile", format!("all:\n\techo $({})", "call ".repeat(10_000))),
    ] {
        sandbox.write(file, text);
        assert_survives(&sandbox, "Bash", command);
    }
}

#[test]
fn powershell() {
    let sandbox = Sandbox::with_files(&[]);
    assert_survives(&sandbox, "PowerShell", "$p =`Ä h a");
}
