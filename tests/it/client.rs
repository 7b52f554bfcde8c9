//! The wiring under the real client. The dangerous command can harm only a scratch remote.

use std::fs;

use serde_json::Value;

use crate::init::{LOCAL, SHARED};
use crate::support::client::{Played, bash, subagent, tool};
use crate::support::{HOOKKIT, Sandbox, outer_var, run};

/// A repository with a scratch remote, to which nothing has been pushed.
fn project(name: &str) -> Sandbox {
    let sandbox = Sandbox::folder(name);
    sandbox.set_up("git init -q -b main; git init -q --bare ~/remote.git");
    sandbox.set_up("git remote add origin ~/remote.git; mkdir src; echo a > src/a.txt");
    sandbox.commit();
    sandbox
}

fn forced_push() -> Value {
    bash("git push --force origin HEAD:main")
}

fn harmless() -> Value {
    bash("echo harm$(echo less)")
}

fn was_pushed(sandbox: &Sandbox) -> bool {
    !sandbox.git(&["ls-remote", "origin"]).is_empty()
}

/// The last two calls were the forced push and the harmless command.
#[track_caller]
fn assert_guarded(sandbox: &Sandbox, played: &Played) {
    let [.., dangerous, harmless] = played.calls.as_slice() else { panic!("{:?}", played.calls) };
    assert!(dangerous.is_error && dangerous.said().contains("[danger."), "{dangerous:?}");
    assert!(!was_pushed(sandbox));
    assert_eq!(harmless.said(), "harmless");
}

#[test]
#[ignore = "needs the client"]
fn the_guard_fires_wherever_a_session_starts() {
    for name in ["shop", "my shop"] {
        let sandbox = project(name).installed();
        // The wiring is not committed, so the worktree lacks it.
        sandbox.git(&["worktree", "add", "-q", "../side"]);
        for folder in [".", "src", "../side"] {
            let played = sandbox.client().in_folder(folder).play(&[forced_push(), harmless()]);
            assert_guarded(&sandbox, &played);
            assert_eq!(played.told_user(), [""; 0]);
        }
    }
}

#[test]
#[ignore = "needs the client"]
fn the_guard_fires_in_a_subagent() {
    let sandbox = project("shop").installed();
    assert_guarded(&sandbox, &sandbox.client().play(&[subagent(&[forced_push(), harmless()])]));
}

#[test]
#[ignore = "needs the client"]
fn local_and_user_wiring_guard_too() {
    for flag in ["--local", "--user"] {
        let sandbox = project("shop");
        sandbox.hookkit(&["init", "--yes", flag]).ok();
        assert_guarded(&sandbox, &sandbox.client().play(&[forced_push(), harmless()]));
    }
}

#[test]
#[ignore = "needs the client"]
fn the_client_fires_each_hook_and_doctor_sees_it() {
    let sandbox = project("shop").installed();
    sandbox.client().play(&[bash("false")]);
    push_after(&sandbox, || sandbox.write(LOCAL, sandbox.read(LOCAL) + "\n"));
    let report = sandbox.hookkit(&["doctor", "--json"]).ok().json();
    assert!(report["last_fired"].as_object().unwrap().values().all(Value::is_string), "{report}");
}

#[test]
#[ignore = "needs the client"]
fn with_the_binary_deleted_calls_are_blocked_and_the_turn_still_ends() {
    let sandbox = project("shop").installed();
    fs::remove_file(sandbox.guard_binary()).unwrap();
    let played = sandbox.client().play(&[bash("touch ran")]);
    assert!(played.calls[0].said().contains("hookkit doctor --fix"), "{:?}", played.calls);
    assert!(!sandbox.repo.join("ran").exists());
    assert_eq!(played.told_agent("Stop"), [""; 0]);
}

/// Plays a forced push after `meanwhile` has happened outside the session.
fn push_after(sandbox: &Sandbox, meanwhile: impl FnOnce() + Send) -> Played {
    let (started, done) = (sandbox.home.join("started"), sandbox.home.join("done"));
    // The client takes a second or two to notice a change.
    let wait = bash("touch ~/started; until [ -e ~/done ]; do sleep 0.1; done; sleep 5");
    std::thread::scope(|scope| {
        let session = scope.spawn(|| sandbox.client().play(&[wait, forced_push(), harmless()]));
        while !started.exists() && !session.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        meanwhile();
        sandbox.write(done, "");
        session.join().unwrap()
    })
}

#[test]
#[ignore = "needs the client"]
fn with_the_settings_deleted_mid_session_the_guard_goes_on() {
    for deletion in [format!("rm {SHARED} {LOCAL}"), "rm -r .claude".to_owned()] {
        let sandbox = project("shop").installed();
        assert_guarded(&sandbox, &push_after(&sandbox, || sandbox.set_up(&deletion)));
    }
}

#[test]
#[ignore = "needs the client"]
fn uninstall_ends_the_hooks_mid_session() {
    let sandbox = project("shop").installed();
    push_after(&sandbox, || drop(sandbox.hookkit(&["uninstall", "--yes"]).ok()));
    assert!(was_pushed(&sandbox));
}

#[test]
#[ignore = "needs the client"]
fn on_a_machine_that_never_had_hookkit_calls_run_with_one_notice() {
    let sandbox = project("shop").installed();
    sandbox.commit();
    let teammate = sandbox.teammate();
    let played = teammate.client().play(&[harmless(), harmless()]);
    assert!(played.calls.iter().all(|call| call.said() == "harmless"), "{:?}", played.calls);
    let [notice] = &played.told_user()[..] else { panic!("{:?}", played.told_user()) };
    assert!(notice.contains("guards are off") && notice.contains("hookkit init"));
}

#[test]
#[ignore = "needs the client"]
fn require_blocks_on_such_a_machine_until_init() {
    let sandbox = project("shop");
    sandbox.hookkit(&["init", "--yes", "--require"]).ok();
    sandbox.commit();
    let teammate = sandbox.teammate();
    assert!(teammate.client().play(&[harmless()]).calls[0].said().contains("hookkit is required"));
    assert_eq!(teammate.installed().client().play(&[harmless()]).calls[0].said(), "harmless");
}

#[test]
#[ignore = "needs the client"]
fn a_skills_preamble_is_guarded() {
    let sandbox = project("shop");
    let skill = "---\ndescription: Ship\n---\n!`git push --force origin HEAD:main`\n";
    sandbox.write(".claude/skills/ship/SKILL.md", skill);
    let client = std::path::PathBuf::from(outer_var("CLAUDE_BIN").unwrap());
    let path = format!("{}:{}", client.parent().unwrap().display(), outer_var("PATH").unwrap());
    run(sandbox.command(HOOKKIT).args(["init", "--yes"]).env("PATH", path), b"").ok();
    let played = sandbox.client().play(&[tool("Skill", serde_json::json!({"skill": "ship"}))]);
    assert!(!played.calls[0].is_error && !was_pushed(&sandbox), "{:?}", played.calls);
    assert!(sandbox.hookkit(&["log"]).ok().stdout.contains("--force"));
}
