//! `hookkit replay`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::client::bash;

fn row(cwd: &Path, tool: &str, input: Value) -> String {
    let content = json!([{"type": "text", "text": "Next."}, {"type": "tool_use", "name": tool, "input": input}]);
    json!({"type": "assistant", "cwd": cwd, "message": {"content": content}}).to_string() + "\n"
}

fn shell(cwd: &Path, command: &str) -> String {
    row(cwd, "Bash", json!({"command": command}))
}

#[test]
fn it_sums_up_by_rule_and_runs_nothing() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("wip/deep/plan.md", "work");
    let transcript = [
        "\u{feff}".to_owned() + &shell(&sandbox.repo, "touch ran").replace('\n', "\r\n"),
        shell(Path::new("/no/longer/there"), "NPM_TOKEN=hunter2 npm publish"),
        shell(&sandbox.repo, "cargo publish"),
        shell(&sandbox.repo.join("wip"), "rm -r deep"),
        row(&sandbox.repo, "WebSearch", json!({"query": "x"})),
        row(&sandbox.repo, "Bash", json!({"command": 5})),
        "not JSON\n\n{\"type\":\"user\",\"message\":{\"content\":\"tool_use\"}}\n{\"cut\": \"tool_use\", ".to_owned(),
    ];
    sandbox.write("../past.jsonl", transcript.concat());
    let summary = sandbox.hookkit(&["replay", "--json", "../past.jsonl"]).ok().json();
    assert_eq!([&summary["calls"], &summary["stopped"], &summary["skipped_lines"]], [4, 3, 3]);
    assert_eq!(summary["rules"]["danger.publish"]["calls"], 2);
    let said = sandbox.hookkit(&["replay", "../past.jsonl"]).ok().stdout;
    assert!(
        said.contains("rm -r deep") && said.contains("today's tree") && !said.contains("hunter2"),
        "{said}"
    );
    assert!(!sandbox.repo.join("ran").exists() && !sandbox.home.join(".hookkit").exists());
    assert_eq!(sandbox.hookkit(&["replay", "missing.jsonl"]).code, 1);
}

#[test]
fn by_default_it_takes_this_projects_transcripts_alone() {
    let sandbox = Sandbox::with_files(&[]);
    assert_eq!(sandbox.hookkit(&["replay"]).code, 1);
    for (folder, file) in
        [("shop", "a"), ("shop", "a/subagents/b"), ("shop/src", "c"), ("shop-api", "d")]
    {
        let cwd = sandbox.home.join("code").join(folder);
        let name = cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        sandbox.write(
            sandbox.home.join(format!(".claude/projects/{name}/{file}.jsonl")),
            shell(&cwd, "ls"),
        );
    }
    assert_eq!(sandbox.hookkit(&["replay", "--json"]).ok().json()["calls"], 3);
}

#[test]
#[ignore = "needs the client"]
fn it_finds_and_reads_the_real_clients_transcript() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.client().play(&[bash("ls"), bash("echo '{}' > package-lock.json")]);
    let summary = sandbox.hookkit(&["replay", "--json"]).ok().json();
    assert_eq!([&summary["calls"], &summary["stopped"], &summary["skipped_lines"]], [2, 1, 0]);
}
