//! The reminder to write things down.

use std::io::{Seek, SeekFrom, Write};

use serde_json::json;

use crate::support::Sandbox;
use crate::support::turn::reply_line;

fn configured() -> Sandbox {
    let config = "[handoff]\ntokens = 1000\nfile = 'docs/next.md'\n";
    Sandbox::with_files(&[(".claude/hookkit.toml", config)]).trusted()
}

#[test]
fn it_is_off_by_default() {
    let sandbox = Sandbox::with_files(&[]).trusted();
    sandbox.used_tokens(900_000);
    sandbox.agent_says("Stopping.").assert_silent();
}

#[test]
fn it_asks_once_and_again_only_after_a_compaction() {
    let sandbox = configured();
    sandbox.agent_says("There is no transcript yet.").assert_silent();
    sandbox.used_tokens(999);
    sandbox.agent_says("Stopping.").assert_silent();
    sandbox.used_tokens(1000);
    sandbox.agent_says("Stopping.").assert_tells_agent(&["1000 tokens", "docs/next.md"]);
    sandbox.user_says("Go on");
    sandbox.hook("SessionStart", json!({"source": "resume"}));
    sandbox.agent_says("Stopping.").assert_silent();
    sandbox.hook("SessionStart", json!({"source": "compact"}));
    sandbox.agent_says("Stopping.").assert_tells_agent(&["handoff.due"]);
}

#[test]
fn only_the_main_threads_latest_reply_counts() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    let picture = json!({"type": "user", "message": {"content": "x".repeat(200_000)}});
    for (after_a_large_reply, is_due) in [
        (reply_line(10, false), false),
        (format!("{boundary}\n"), false),
        (reply_line(10, true), true),
        (format!("{picture}\r\n{{\"type\":\"assist"), true),
    ] {
        let sandbox = configured();
        let lines = reply_line(5000, false) + &after_a_large_reply;
        sandbox.write(sandbox.home.join("transcript.jsonl"), lines);
        assert_eq!(!sandbox.agent_says("Stopping.").0.is_null(), is_due);
    }
}

#[test]
fn only_the_end_of_the_transcript_is_read() {
    let sandbox = configured();
    let mut sparse = std::fs::File::create(sandbox.home.join("transcript.jsonl")).unwrap();
    // Far more than would fit in memory.
    sparse.seek(SeekFrom::Start(200 << 30)).unwrap();
    write!(sparse, "\n{}", reply_line(5000, false)).unwrap();
    sandbox.agent_says("Stopping.").assert_tells_agent(&["5000 tokens"]);
}

#[test]
fn a_due_handoff_comes_before_a_flow() {
    let sandbox = configured();
    sandbox.flow(&["start", "job", "--stage", "a"]).ok();
    sandbox.used_tokens(5000);
    let first = sandbox.agent_says("Stopping.");
    assert!(first.to_agent().contains("handoff.due") && !first.to_agent().contains("flow"));
    sandbox.agent_says("Stopping.").assert_silent();
}

#[test]
fn a_new_session_is_told_of_the_file() {
    let sandbox = configured();
    let start = || sandbox.hook("SessionStart", json!({"source": "startup"}));
    assert!(!start().to_agent().contains("next.md"));
    sandbox.write("docs/next.md", "Notes\n");
    start().assert_tells_agent(&["docs/next.md holds handoff notes"]);
}

#[test]
fn it_waits_for_background_tasks() {
    let sandbox = configured();
    sandbox.used_tokens(5000);
    let (running, file) = (json!([{"id": "b1", "status": "running"}]), "transcript.jsonl");
    let stop = json!({"background_tasks": running, "transcript_path": sandbox.home.join(file)});
    sandbox.hook("Stop", stop).assert_silent();
    sandbox.agent_says("Stopping.").assert_tells_agent(&["handoff.due"]);
}

#[test]
fn switched_off_it_does_not_end_a_flows_turn() {
    for config in ["", "[handoff]\ntokens = 1000\n[rules]\nhandoff = 'off'"] {
        let sandbox = Sandbox::configured(config, &[]);
        sandbox.flow(&["start", "job", "--stage", "a"]).ok();
        sandbox.used_tokens(5000);
        sandbox.agent_says("Stopping.").assert_tells_agent(&["flow.unfinished"]);
    }
}
