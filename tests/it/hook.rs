//! The hook's protocol, and failing closed.

use std::process::Stdio;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Answer, Sandbox, run, seeded};

fn answer(sandbox: &Sandbox, payload: &[u8]) -> Answer {
    let ran = run(&mut sandbox.hook_command(), payload).ok();
    assert_eq!(ran.stderr, "");
    Answer(if ran.stdout.is_empty() { Value::Null } else { ran.json() })
}

#[test]
fn a_bad_payload_is_a_stop_that_names_the_fault() {
    let sandbox = Sandbox::with_files(&[]);
    let call = |fields| sandbox.payload("PreToolUse", fields).to_string();
    for (payload, fault) in [
        (String::new(), "it is empty"),
        (r#"{"hook_event_name": "PreToolUse", "tool_na"#.into(), "EOF"),
        (r#"["PreToolUse"]"#.into(), "not a JSON object"),
        ("{}".into(), "hook_event_name"),
        (call(json!({})), "`tool_name` is missing"),
        (call(json!({"tool_name": 7})), "`tool_name` is wrong"),
        (call(json!({"tool_name": "Bash"})), "`tool_input` is wrong"),
        (call(json!({"tool_name": "Bash", "tool_input": ["ls"]})), "`tool_input` is wrong"),
        (
            call(json!({"tool_name": "Bash", "tool_input": {"command": ["ls"]}})),
            "expected a string",
        ),
        (call(json!({"tool_name": "Write", "tool_input": {"content": ""}})), "file_path"),
        (
            call(json!({"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": 5})),
            "`cwd` is wrong",
        ),
        (" ".repeat(65 << 20), "64 MB"),
    ] {
        let answer = answer(&sandbox, payload.as_bytes());
        assert_eq!(answer.decision(), "deny", "{fault}");
        assert!(answer.reason().contains(fault), "{fault}: {answer:?}");
    }
}

#[test]
fn what_is_unknown_passes_quietly() {
    let sandbox = Sandbox::with_files(&[]);
    for (event, fields) in [
        ("SomethingNew", json!({"tool_name": 5, "source": {}})),
        ("PreToolUse", json!({"tool_name": "mcp__db__query", "tool_input": 5})),
        (
            "PreToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": "ls", "new": 1}, "more": []}),
        ),
    ] {
        assert_eq!(sandbox.hook(event, fields).0, Value::Null, "{event}");
    }
}

#[test]
fn half_a_character_and_a_byte_order_mark_are_read() {
    let sandbox = Sandbox::with_files(&[]);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "echo HALF; rm -rf /"}});
    let payload = sandbox.payload("PreToolUse", call).to_string().replace("HALF", r"\ud83d");
    assert!(
        answer(&sandbox, format!("\u{feff}{payload}\r\n").as_bytes()).reason().contains("[danger.")
    );
}

#[test]
fn a_fault_in_another_hook_is_shown_and_blocks_nothing() {
    let answer = Sandbox::with_files(&[]).hook("Stop", json!({"last_assistant_message": 5}));
    assert!(answer.to_user().contains("last_assistant_message"), "{answer:?}");
    assert_eq!(answer.0.as_object().unwrap().len(), 1);
}

#[test]
fn the_watchdog_answers_when_the_guard_hangs() {
    let sandbox = Sandbox::with_files(&[]);
    let mut hook =
        sandbox.hook_command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _never_closed = hook.stdin.take();
    let answer = Answer(serde_json::from_slice(&hook.wait_with_output().unwrap().stdout).unwrap());
    assert_eq!(answer.decision(), "deny");
    assert!(answer.reason().contains("3 s"), "{answer:?}");
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::with_files(&[]);
    let output =
        sandbox.command(crate::support::HOOKKIT).arg("rules").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_stop_is_worded_for_whoever_can_answer_it() {
    let sandbox = Sandbox::with_files(&[]);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "terraform destroy"}});
    let attended = sandbox.hook("PreToolUse", call.clone());
    assert!(attended.decision() == "ask" && !attended.reason().contains("Nobody"), "{attended:?}");

    let mut payload = sandbox.payload("PreToolUse", call);
    let mut headless = sandbox.hook_command();
    let ran =
        run(headless.env("CLAUDE_CODE_SESSION_ATTENDED", "0"), payload.to_string().as_bytes());
    assert!(Answer(ran.json()).reason().contains("Nobody can approve"));

    payload["agent_id"] = json!("a1");
    assert_eq!(answer(&sandbox, payload.to_string().as_bytes()).decision(), "deny");
}

#[test]
fn a_home_that_cannot_be_written_locks_nobody_out() {
    let sandbox = Sandbox::with_files(&[]);
    // Permissions do not bind root, but a file where a folder should be does.
    sandbox.write(sandbox.home.join(".hookkit"), "");
    sandbox.write("notes.txt", "work");
    for (command, expected) in
        [("ls", "pass"), ("touch a && npm test", "pass"), ("rm -rf /", "deny")]
    {
        assert_eq!(sandbox.guard(command).decision(), expected, "{command}");
    }
}

#[test]
fn the_guard_prints_one_object_or_nothing_and_never_allows() {
    let sandbox = Sandbox::fixture();
    let pieces = [
        "rm",
        "-rf",
        "wip",
        "git",
        "reset",
        "--hard",
        "cat",
        ".env",
        "\"",
        "'",
        "$(",
        ")",
        "`",
        "|",
        "&&",
        ";",
        "\n",
        "<<E",
        "E",
        ">",
        "*",
        "${x",
        "}",
        "{a,b}",
        "python3 -c",
        "\u{100010}",
        "\0",
        "é",
        "\x1b[2J",
        "xargs",
        "find .",
    ];
    let commands = prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..10);
    let property = |words: Vec<&str>| {
        let answer = sandbox.guard(&words.join(" "));
        prop_assert!(
            answer.0.is_null() || ["ask", "deny"].contains(&answer.decision()),
            "{answer:?}"
        );
        prop_assert!(
            !answer.reason().contains("guard.fault") && !answer.reason().contains('\x1b'),
            "{answer:?}"
        );
        Ok(())
    };
    seeded(200).run(&commands, property).unwrap();
}
