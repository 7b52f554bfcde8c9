//! The labelled calls in `tests/corpus`, and real commands. None of them is executed.

use std::path::Path;

use regex_lite::Regex;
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

fn sample_commands() -> Vec<String> {
    let file = Path::new(&outer_var("HOOKKIT_SAMPLES").unwrap()).join("agent-commands.jsonl");
    rows(&file).iter().map(|sample| sample["command"].as_str().unwrap().to_owned()).collect()
}

/// The reason for stopping a command outside any session, which is printed for reading.
#[expect(clippy::print_stdout, reason = "`--nocapture` shows the stops")]
fn stop(sandbox: &Sandbox, command: &str) -> Option<String> {
    let call = json!({"session_id": null, "tool_name": "Bash", "tool_input": {"command": command}});
    let answer = sandbox.hook("PreToolUse", call);
    assert!(!answer.reason().contains("[guard."), "{command}: {answer:?}");
    let reason = (answer.decision() != "pass").then(|| answer.reason().to_owned());
    reason.inspect(|reason| println!("{command}\n    {reason}\n"))
}

#[test]
#[ignore = "needs HOOKKIT_SAMPLES"]
fn real_samples_are_rarely_stopped_and_never_fault() {
    let (sandbox, commands) = (Sandbox::fixture(), sample_commands());
    let stops = commands.iter().filter_map(|command| stop(&sandbox, command)).count();
    assert!(stops * 200 <= commands.len(), "{stops} stops");
}

#[test]
#[ignore = "needs HOOKKIT_SAMPLES"]
fn samples_that_delete_or_revert_stop_only_while_their_paths_are_dirty() {
    let regex = |pattern| Regex::new(pattern).unwrap();
    let home_of_author = regex(r"/Users/user/(\S*?/(cli|cipher-box|agents-md-evaluator)\b/?)?");
    let harm = regex(r"^(rm|git (?:-C \S+ )?(?:checkout (?:\S+ )?--|restore)) ([^&;|\n]+)");
    // These hold no work: scratch space, a program's output, and git's own folder.
    let no_work = regex(r"^(-|[/~$]|2>|\.$|\./$)|(^|/)\.git/");
    let mut judged = 0;
    for command in sample_commands().iter().filter(|command| !command.contains("cd /tmp")) {
        let command = home_of_author.replace_all(command, "./");
        let Some(found) = harm.captures(&command) else { continue };
        let named = found[2].split_whitespace().filter(|word| !no_work.is_match(word));
        let inside = if found[2].starts_with("-r") { "/file" } else { "" };
        let files: Vec<_> = named.map(|path| format!("{path}{inside}")).collect();
        if files.is_empty() {
            continue;
        }
        let sandbox =
            Sandbox::with_files(&files.iter().map(|it| (&**it, "old\n")).collect::<Vec<_>>());
        let loses = || stop(&sandbox, &command).is_some_and(|reason| reason.contains("[loss."));
        assert!(!loses(), "clean: {command}");
        files.iter().for_each(|file| sandbox.write(file, "edited\n"));
        assert!(loses(), "dirty: {command}");
        judged += 1;
    }
    assert!(judged >= 30, "only {judged} commands were judged");
}
