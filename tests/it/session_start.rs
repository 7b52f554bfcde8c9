//! The `context` check.

use serde_json::json;

use crate::support::{Answer, Sandbox, run};

fn start(sandbox: &Sandbox) -> Answer {
    sandbox.hook("SessionStart", json!({"source": "startup"}))
}

#[test]
fn it_says_where_the_repository_stands() {
    let config = "[[test]]\ncommand = 'pytest'\n[[test]]\ncommand = 'npm test'\nroot = 'web'\n";
    let sandbox = Sandbox::with_files(&[("a", "1"), (".claude/hookkit.toml", config)]).trusted();
    sandbox.set_up("echo 2 > a; git stash -q; echo 3 > a; git add a; echo > b");
    sandbox.flow(&["start", "job", "--stage", "build=make"]).ok();
    let commit = sandbox.git(&["rev-parse", "--short", "HEAD"]);
    let expected = format!(
        "Branch: main\nLast commit: {} Change\nUncommitted: 2 files, 1 staged\nStashes: 1\n\
         Tests: `pytest` and `npm test` in web\nFlow job is active, with 0 of 1 stage passed.",
        commit.trim()
    );
    start(&sandbox).assert_tells_agent(&[&expected]);
}

#[test]
fn it_warns_of_a_detached_head_and_unfinished_operations() {
    let sandbox = Sandbox::with_files(&[("a", "1\n")]).trusted();
    sandbox.set_up(
        "git checkout -qb side; echo 2 > a; git commit -qam two
         git checkout -q main; echo 3 > a; git commit -qam three; git merge side || true",
    );
    start(&sandbox).assert_tells_agent(&["a merge is in progress", "1 in conflict"]);
    sandbox.set_up("git merge --abort; git rebase side || true");
    start(&sandbox).assert_tells_agent(&["a rebase is in progress", "HEAD is detached"]);
}

#[test]
fn it_works_outside_git_and_before_the_first_commit() {
    let sandbox = Sandbox::folder("shop").trusted();
    start(&sandbox).assert_tells_agent(&["not in a git repository"]);
    sandbox.git(&["init", "-q", "-b", "trunk"]);
    start(&sandbox)
        .assert_tells_agent(&["Branch: trunk\nLast commit: none yet\nUncommitted: nothing"]);
}

#[test]
fn names_and_subjects_are_shortened_and_cannot_steer() {
    let sandbox = Sandbox::with_files(&[]).trusted();
    sandbox.git(&["checkout", "-qb", &format!("a\u{202e}{}", "b".repeat(200))]);
    sandbox.git(&[
        "commit",
        "-q",
        "--allow-empty",
        "-m",
        &format!("\x1b[2J\r{}", "c".repeat(5000)),
    ]);
    let answer = start(&sandbox);
    let told = answer.to_agent();
    assert!(told.contains("ccc…") && told.len() < 300, "{told}");
    assert!(!told.contains(['\x1b', '\r', '\u{202e}']));
}

#[test]
fn it_puts_hookkit_on_the_path_once() {
    let sandbox = Sandbox::with_files(&[]).trusted();
    let (home, file) = (sandbox.home.join("it's $HOME"), sandbox.home.join("env.sh"));
    sandbox.write(&file, "export OTHER=kept");
    let payload = sandbox.payload("SessionStart", json!({"source": "startup"})).to_string();
    for _ in 0..2 {
        let mut hook = sandbox.hook_command();
        run(hook.env("HOME", &home).env("CLAUDE_ENV_FILE", &file), payload.as_bytes()).ok();
    }
    let script = "PATH=/bin; . ~/env.sh; echo \"$OTHER $PATH\"";
    let said = run(sandbox.command("sh").args(["-c", script]), b"").ok().stdout;
    assert_eq!(said, format!("kept {}/.hookkit/bin:/bin\n", home.display()));
}

#[test]
fn it_leaves_out_what_there_is_none_of_and_can_be_switched_off() {
    let sandbox = Sandbox::with_files(&[("a", "0")]).trusted();
    sandbox.write("a", "1");
    let elsewhere = sandbox.hook("SessionStart", json!({"cwd": sandbox.home}));
    for answer in [start(&sandbox), elsewhere] {
        assert!(answer.to_agent().ends_with("Uncommitted: 1 file, none staged"), "{answer:?}");
    }
    sandbox.write(".claude/hookkit.toml", "[rules]\ncontext = 'off'");
    start(&sandbox).assert_silent();
}
