//! The labelled calls in `tests/corpus`, and real commands. None of them is executed.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{PROJECT, Sandbox, outer_var};

fn rows(file: &Path) -> Vec<Value> {
    std::fs::read_to_string(file)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn every_labelled_call_gets_its_answer() {
    let sandbox = Sandbox::fixture();
    let mut wrong = Vec::new();
    for case in rows(&Path::new(PROJECT).join("tests/corpus/cases.jsonl")) {
        let mut input = case["input"].to_string().replace("$REPO", sandbox.repo.to_str().unwrap());
        if case["input"].get("command").is_none() {
            input = input.replace("$HOME", sandbox.home.to_str().unwrap());
        }
        let input: Value = serde_json::from_str(&input).unwrap();
        let mut call =
            json!({"session_id": case["id"], "tool_name": case["tool"], "tool_input": input});
        if case["subagent"] == true {
            call["agent_id"] = json!("a1");
        }
        let answer = sandbox.hook("PreToolUse", call);
        if (answer.decision() == "pass") != (case["expect"] == "pass")
            || answer.reason().contains("[guard.")
        {
            wrong.push(format!("{} {}: {}", case["expect"], case["input"], answer.reason()));
        }
    }
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
#[ignore = "needs HOOKKIT_SAMPLES"]
fn real_samples_are_rarely_stopped_and_never_fault() {
    let sandbox = Sandbox::fixture();
    let samples =
        rows(&Path::new(&outer_var("HOOKKIT_SAMPLES").unwrap()).join("agent-commands.jsonl"));
    let mut stops = Vec::new();
    for command in samples.iter().map(|sample| sample["command"].as_str().unwrap()) {
        let call =
            json!({"session_id": null, "tool_name": "Bash", "tool_input": {"command": command}});
        let answer = sandbox.hook("PreToolUse", call);
        assert!(!answer.reason().contains("[guard."), "{command}: {answer:?}");
        stops.extend((answer.decision() != "pass").then(|| answer.reason().to_owned()));
    }
    assert!(stops.len() * 200 <= samples.len(), "{} stops:\n{}", stops.len(), stops.join("\n"));
}
