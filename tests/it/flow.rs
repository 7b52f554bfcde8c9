//! The `flow` command, and the check that holds a session to it.

use serde_json::json;

use crate::support::Sandbox;

fn started() -> Sandbox {
    let sandbox = Sandbox::with_files(&[("src/cart.py", "")]).trusted();
    let stages = ["--stage", "plan", "--stage", "build=test -f built", "--stage", "final review"];
    sandbox.flow(&[&["start", "checkout"], &stages[..]].concat()).ok();
    sandbox
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, args: &[&str], code: i32, why: &str) {
    let ran = sandbox.flow(args);
    assert!(ran.code == code && ran.stderr.contains(why), "{ran:?}");
}

#[test]
fn each_stage_closes_on_its_own_evidence() {
    let sandbox = started();
    sandbox.agent_says("Stopping.").assert_tells_agent(&["0 of 3", "flow pass plan --note"]);
    assert_refused(&sandbox, &["pass", "plan", "--note", " "], 1, "needs evidence");
    sandbox.flow(&["pass", "plan", "--note", "in docs"]).ok();
    sandbox.agent_says("Stopping.").assert_tells_agent(&["flow pass build", "`test -f built`"]);
    assert_refused(&sandbox, &["pass", "build", "--note", "trust me"], 1, "stays open");
    sandbox.write("built", "");
    sandbox.flow(&["pass", "build", "-C", "src"]).ok();
    sandbox.agent_says("Stopping.").assert_tells_agent(&["flow pass 'final review'"]);
    sandbox.flow(&["pass", "final review", "--note", "read it"]).ok();
    sandbox.agent_says("Stopping.").assert_silent();

    let status = sandbox.flow(&["status", "--json"]).ok().json();
    assert_eq!(
        (&status["state"], &status["stages"][0]["note"]),
        (&json!("finished"), &json!("in docs"))
    );
    sandbox.flow(&["start", "another", "--stage", "a"]).ok();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? built\n");
}

#[test]
fn bad_input_is_named_and_loses_nothing() {
    let sandbox = started();
    assert_refused(&sandbox, &["start", "b", "--stage", "a"], 1, "checkout is not finished");
    assert_refused(&sandbox, &["start", "b", "--stage", "a", "--stage", "a"], 1, "two stages");
    assert_refused(&sandbox, &["start", "b", "--stage", "a="], 2, "no command");
    assert_refused(&sandbox, &["start", "b\nc", "--stage", "a"], 2, "one line");
    assert_refused(&sandbox, &["pass", "biuld"], 1, "plan, build, 'final review'");
    assert_eq!(sandbox.flow(&["status", "--json"]).json()["next"], "plan");
    sandbox.flow(&["abort"]).ok();
    assert_refused(&sandbox, &["pause"], 1, "no flow");
    assert!(sandbox.flow(&["status", "--json"]).ok().json().is_null());
}

#[test]
fn a_flow_on_hold_lets_the_turn_end_until_it_is_resumed() {
    for hold in [&["pause"][..], &["block", "no key"], &["await", "--note", "the plan"]] {
        let sandbox = started();
        sandbox.flow(hold).ok();
        sandbox.agent_says("Stopping.").assert_silent();
        assert_refused(&sandbox, &["pass", "plan", "--note", "x"], 1, "flow resume");
        sandbox.flow(&["resume"]).ok();
        sandbox.agent_says("Stopping.").assert_tells_agent(&["flow.unfinished"]);
    }
}

#[test]
fn a_question_a_background_task_or_another_session_ends_the_turn() {
    let sandbox = started();
    sandbox.agent_says("**Which database do you use?**\n").assert_silent();
    let running = json!([{"id": "b1", "status": "running"}]);
    sandbox.hook("Stop", json!({"background_tasks": running})).assert_silent();
    sandbox.hook("Stop", json!({"session_id": "session-2"})).assert_silent();
    sandbox.agent_says("Why? Because.").assert_tells_agent(&["flow.unfinished"]);
}

#[test]
fn two_nudges_that_change_nothing_are_the_last() {
    let outside_git = Sandbox::folder("shop");
    outside_git.flow(&["start", "job", "--stage", "a"]).ok();
    for sandbox in [started(), outside_git] {
        for round in ["x", "xx"] {
            sandbox.write("src/cart.py", round);
            sandbox.agent_says("Stopping.").assert_tells_agent(&["flow.unfinished"]);
            sandbox.agent_says("Stopping.").assert_tells_agent(&["flow.unfinished"]);
            let third = sandbox.agent_says("Stopping.");
            assert!(third.to_agent().is_empty() && third.to_user().contains("changed nothing"));
            sandbox.agent_says("Stopping.").assert_silent();
        }
    }
}

#[test]
fn a_busy_agent_gets_25_nudges_for_each_prompt() {
    let sandbox = started();
    let is_sent_back = |length: &usize| {
        sandbox.write("src/cart.py", "x".repeat(*length));
        !sandbox.agent_says("Stopping.").to_agent().is_empty()
    };
    assert_eq!((1..30).filter(is_sent_back).count(), 25);
    sandbox.task_ends("completed");
    assert!(!is_sent_back(&30));
    sandbox.user_says("Go on");
    assert!(is_sent_back(&31));
}

#[test]
fn a_damaged_flow_traps_nobody_and_abort_clears_it() {
    let sandbox = started();
    sandbox.set_up("for file in ~/.hookkit/projects/*/flows/*.json; do echo '{' > \"$file\"; done");
    let answer = sandbox.agent_says("Stopping.");
    assert!(answer.to_agent().is_empty() && answer.to_user().contains("flow abort"), "{answer:?}");
    sandbox.flow(&["abort"]).ok();
    sandbox.agent_says("Stopping.").assert_silent();
}

#[test]
fn a_passed_stage_a_new_file_or_a_commit_is_progress_and_output_is_not() {
    let sandbox = started();
    let nudges =
        || (0..3).filter(|_| !sandbox.agent_says("Stopping.").to_agent().is_empty()).count();
    assert_eq!(nudges(), 2);
    sandbox.flow(&["pass", "plan", "--note", "in docs"]).ok();
    assert_eq!(nudges(), 2);
    sandbox.commit();
    assert_eq!(nudges(), 2);
    sandbox.write("src/tax.py", "");
    assert_eq!(nudges(), 2);
    sandbox.set_up("echo run.log > .git/info/exclude; date > run.log");
    assert_eq!(nudges(), 0);
}

#[test]
fn at_a_lower_level_nobody_is_sent_back() {
    for (level, notes) in [("warn", 2), ("off", 0)] {
        let sandbox = started();
        sandbox.write(".claude/hookkit.toml", format!("[rules]\nflow = '{level}'"));
        let answers = [(); 3].map(|()| sandbox.agent_says("Stopping."));
        assert!(answers.iter().all(|answer| answer.to_agent().is_empty()), "{answers:?}");
        assert_eq!(answers.iter().filter(|answer| !answer.to_user().is_empty()).count(), notes);
    }
}
