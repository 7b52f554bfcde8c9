//! The snapshot store and the session's record: bounds, damage, kills and parallel calls.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use hookkit::config::Undo;
use hookkit::event::Action;
use hookkit::state::StateDir;
use hookkit::state::session::Session;
use hookkit::state::snapshots::Store;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::calls::{OPAQUE, bash_fields};
use crate::support::{HOOKKIT, Sandbox, outer_var};

fn project_dir(sandbox: &Sandbox) -> PathBuf {
    StateDir::in_home(&sandbox.home).project_dir(&sandbox.repo)
}

fn store_dir(sandbox: &Sandbox) -> PathBuf {
    project_dir(sandbox).join("snapshots/v1")
}

fn session(sandbox: &Sandbox) -> Session {
    Session::new(&project_dir(sandbox), "session-1")
}

fn with_bounds(bounds: &str) -> Sandbox {
    Sandbox::with_files(&[(".claude/hookkit.toml", &format!("[undo]\n{bounds}\n"))]).trusted()
}

fn files_below(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().to_path_buf(), fs::read(file.path()).unwrap())).collect()
}

fn listed(sandbox: &Sandbox) -> Value {
    sandbox.hookkit(&["undo", "--list", "--json"]).ok().json()
}

#[track_caller]
fn assert_sound(sandbox: &Sandbox) {
    let store = Store::new(&project_dir(sandbox), &Undo::default());
    for snapshot in store.snapshots() {
        for tree in store.read_trees(&snapshot.trees).unwrap() {
            tree.blobs().for_each(|blob| drop(store.objects.read(blob.digest).unwrap()));
        }
    }
    store.ledger();
    assert!(!store.was_damaged());
}

#[test]
fn a_snapshot_is_private_and_leaves_git_alone() {
    let sandbox = Sandbox::fixture();
    let before = files_below(&sandbox.repo);
    sandbox.call(OPAQUE, "");
    assert!(files_below(&sandbox.repo) == before);
    let mut entries = WalkDir::new(sandbox.home.join(".hookkit")).into_iter().flatten();
    assert!(
        entries.all(|entry| entry.path().metadata().unwrap().permissions().mode() & 0o077 == 0)
    );
    let files = sandbox.hookkit(&["undo", "1", "--list"]).ok().stdout;
    for work in [".env", "src/config.js", "third_party/widget/widget.c", "hotfix/src/util.js"] {
        assert!(files.contains(work), "{files}");
    }
    assert!(!files.contains("node_modules") && !files.contains("README"), "{files}");
}

#[test]
fn a_read_only_call_takes_no_snapshot() {
    let sandbox = Sandbox::with_files(&[("a", "1")]);
    sandbox.call("ls -la; cat a | wc -l; git status", "");
    assert!(!store_dir(&sandbox).exists());
}

#[test]
fn inherited_git_variables_do_not_mislead() {
    let sandbox = Sandbox::with_files(&[("a", "1")]);
    sandbox.set_up("git init -q ~/other; echo 2 > a");
    let other = sandbox.home.join("other");
    let mut hook = sandbox.hook_command();
    hook.env("GIT_DIR", other.join(".git")).env("GIT_WORK_TREE", &other);
    hook.env("GIT_INDEX_FILE", other.join("index")).env("GIT_OBJECT_DIRECTORY", &other);
    let payload = sandbox.payload("PreToolUse", bash_fields(OPAQUE)).to_string();
    assert_eq!(crate::support::run(&mut hook, payload.as_bytes()).ok().stdout, "");
    let files = sandbox.hookkit(&["undo", "1", "--list", "--json"]).ok().json()["files"].take();
    assert_eq!(files, json!([{"path": sandbox.repo.join("a"), "size": 2}]));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_still_saved() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.set_up("echo one > notes; touch -t 200101010000 notes");
    sandbox.call(OPAQUE, "");
    sandbox.set_up("echo two > notes; touch -t 200101010000 notes");
    sandbox.call(OPAQUE, "rm notes");
    sandbox.hookkit(&["undo", "--yes"]).ok();
    assert_eq!(sandbox.read("notes"), "two\n");
}

#[test]
fn a_tree_that_stays_as_it_was_still_notices_each_kind_of_change() {
    let sandbox = Sandbox::with_files(&[("tracked", "1\n")]);
    sandbox.set_up("echo 2 > tracked; echo one > a; echo two > b");
    let latest = || {
        // A file that was written a moment ago is never taken on trust.
        std::thread::sleep(Duration::from_millis(50));
        sandbox.guard(OPAQUE);
        sandbox.guard(OPAQUE);
        let store = Store::new(&project_dir(&sandbox), &Undo::default());
        store.ledger().latest.into_values().next().unwrap()
    };
    let mut trees = vec![latest()];
    assert_eq!(latest(), trees[0]);
    for change in
        ["git add tracked", "git add a", "chmod 600 b", "mv b c", "rm tracked", "echo 3 > tracked"]
    {
        sandbox.set_up(change);
        let tree = latest();
        assert!(!trees.contains(&tree), "{change}");
        trees.push(tree);
    }
    assert_sound(&sandbox);
}

#[test]
fn a_file_that_grows_while_git_works_is_saved_whole() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.set_up("echo one > notes");
    sandbox.call(OPAQUE, "echo two >> notes");
    sandbox.set_up(
        r#"mkdir ~/slow; git=$(command -v git)
           printf '#!/bin/sh\nsleep 0.3; echo three >> notes; exec "%s" "$@"' "$git" > ~/slow/git
           chmod +x ~/slow/git"#,
    );
    let mut hook = sandbox.hook_command();
    hook.env("PATH", format!("{}/slow:{}", sandbox.home.display(), outer_var("PATH").unwrap()));
    let payload = sandbox.payload("PreToolUse", bash_fields(OPAQUE)).to_string();
    crate::support::run(&mut hook, payload.as_bytes()).ok();
    sandbox.set_up("rm notes");
    sandbox.hookkit(&["undo", "--yes"]).ok();
    assert_eq!(sandbox.read("notes"), "one\ntwo\nthree\n");
}

#[test]
fn what_is_too_large_is_listed_and_never_counts_as_saved() {
    let sandbox = with_bounds("max_file_mb = 1");
    sandbox.write("big", vec![b'x'; (1 << 20) + 1]);
    sandbox.write("small", "kept");
    let cx = sandbox.context();
    let holds = |name| hookkit::checks::undo::holds(&cx, &sandbox.repo.join(name));
    assert!(holds("small") && !holds("big"));
    sandbox.call(OPAQUE, "");
    assert_eq!(
        listed(&sandbox)["not_covered"],
        json!([{"path": sandbox.repo.join("big"), "why": "too_large"}])
    );
    assert!(sandbox.call(OPAQUE, "rm big small").to_user().contains("could not hold big"));
    assert_eq!(sandbox.hookkit(&["undo", "--yes"]).code, 1);
    assert_eq!(sandbox.read("small"), "kept");
}

#[test]
fn the_store_stays_within_its_size_and_keeps_the_last_loss() {
    let sandbox = with_bounds("max_store_mb = 2");
    sandbox.write("notes", "the only copy");
    sandbox.call(OPAQUE, "rm notes");
    for turn in 0..12 {
        sandbox.write("data", vec![turn; 500_000]);
        sandbox.call(OPAQUE, "");
        let bytes: usize = files_below(&store_dir(&sandbox)).iter().map(|file| file.1.len()).sum();
        assert!(bytes <= 2 << 20, "{bytes}");
    }
    assert_sound(&sandbox);
    sandbox.hookkit(&["undo", "--yes"]).ok();
    assert_eq!(sandbox.read("notes"), "the only copy");
}

#[test]
fn old_snapshots_go_with_their_contents() {
    let sandbox = with_bounds("max_age_days = 1");
    sandbox.write("notes", "an old secret");
    sandbox.call(OPAQUE, "rm notes");
    for (file, field) in [("list/1.json", "time"), ("ledger.json", "pruned_time")] {
        let file = store_dir(&sandbox).join(file);
        let mut stored: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
        stored["data"][field] = json!(1);
        sandbox.write(file, stored.to_string());
    }
    sandbox.call(OPAQUE, "");
    assert_eq!(listed(&sandbox)["snapshots"].as_array().unwrap().len(), 1);
    assert!(files_below(&store_dir(&sandbox)).iter().all(|file| file.1 != b"an old secret"));
}

#[test]
fn a_store_that_cannot_be_written_warns_once_and_stops_nothing() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write(store_dir(&sandbox).join("objects"), "in the way");
    sandbox.tool_write("scratch/a", "mine");
    let [first, second] = [(); 2].map(|()| sandbox.guard(OPAQUE));
    assert!(first.decision() == "pass" && first.to_user().contains("undo.snapshot"), "{first:?}");
    assert!(second.0.is_null(), "{second:?}");
    assert_eq!(sandbox.guard("rm -r scratch").decision(), "ask");
    let doctor = sandbox.installed().hookkit(&["doctor"]).ok().stdout;
    assert!(doctor.contains("no work is being saved"), "{doctor}");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_full_disk_gives_one_warning_and_stops_nothing() {
    let sandbox = Sandbox::with_files(&[(".claude/hookkit.toml", "[handoff]\ntokens = 9\n")]);
    sandbox.write("notes", "the only copy");
    let edit = json!({"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": ""}});
    let calls = [bash_fields("pytest"), edit, bash_fields(OPAQUE)];
    let events =
        calls.iter().flat_map(|call| ["PreToolUse", "PostToolUse", "Stop"].map(|it| (it, call)));
    let lines = events.map(|(event, call)| format!("{}\n", sandbox.payload(event, call.clone())));
    let script = r#"cat /dev/zero > ~/.hookkit/filler 2> /dev/null
        while read -r payload; do printf %s "$payload" | "$0" hook; done"#;
    let mut jail = sandbox.command("bwrap");
    jail.args(["--dev-bind", "/", "/", "--size", "65536", "--tmpfs"]);
    jail.arg(sandbox.home.join(".hookkit")).args(["sh", "-c", script, HOOKKIT]);
    let said = crate::support::run(&mut jail, lines.collect::<String>().as_bytes()).ok().stdout;
    assert_eq!(said.matches("is full").count(), 1, "{said}");
    assert!(!said.contains("failed") && !said.contains("permissionDecision"), "{said}");
}

#[test]
fn a_damaged_store_warns_once_and_mends_itself() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("notes", "the only copy");
    sandbox.call(OPAQUE, "");
    for (path, _) in files_below(&store_dir(&sandbox)) {
        fs::write(path, "rubbish").unwrap();
    }
    assert!(sandbox.guard(OPAQUE).to_user().contains("damaged"));
    assert!(sandbox.guard(OPAQUE).0.is_null());
    sandbox.call(OPAQUE, "rm notes");
    sandbox.hookkit(&["undo", "--yes"]).ok();
    assert_eq!(sandbox.read("notes"), "the only copy");
}

#[test]
fn damaged_contents_are_never_restored() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("notes", "the only copy");
    sandbox.call(OPAQUE, "echo new > notes");
    let files = files_below(&store_dir(&sandbox));
    fs::write(&files.iter().find(|file| file.1 == b"the only copy").unwrap().0, "the only c0py")
        .unwrap();
    assert_eq!(sandbox.hookkit(&["undo", "--yes"]).code, 1);
    assert_eq!(sandbox.read("notes"), "new\n");
}

/// True if it ended by itself first.
fn kill_after(command: &mut Command, input: &str, delay: Duration) -> bool {
    let quiet = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = quiet.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    std::thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap().code().is_some()
}

/// Ever longer, so that on any machine the kills fall all through a run.
fn delays() -> impl Iterator<Item = Duration> {
    std::iter::successors(Some(Duration::from_millis(1)), |delay| Some(delay.mul_f32(1.15)))
}

#[test]
fn a_kill_at_any_point_damages_neither_store_nor_tree() {
    // At this age every snapshot is followed by a prune.
    let sandbox = with_bounds("max_age_days = 0");
    let write_all =
        |text: &str| (0..40).for_each(|n| sandbox.write(format!("wip/{n}"), format!("{text} {n}")));
    for (turn, delay) in delays().enumerate() {
        write_all(&format!("turn {turn}"));
        let payload = sandbox.payload("PreToolUse", bash_fields(OPAQUE)).to_string();
        let has_ended = kill_after(&mut sandbox.hook_command(), &payload, delay);
        assert_sound(&sandbox);
        if has_ended {
            break;
        }
    }
    write_all("the real work");
    sandbox.call(OPAQUE, "for file in wip/*; do : > $file; done");
    for delay in delays() {
        let has_ended = kill_after(sandbox.command(HOOKKIT).args(["undo", "--yes"]), "", delay);
        assert_sound(&sandbox);
        let files = files_below(&sandbox.repo.join("wip"));
        let whole = files.iter().filter(|file| file.1.starts_with(b"the real work ")).count();
        let empty = files.iter().filter(|file| file.1.is_empty()).count();
        assert_eq!((files.len(), whole + empty), (40, 40));
        if has_ended {
            return assert_eq!(whole, 40);
        }
    }
}

fn with_tests() -> Sandbox {
    Sandbox::with_files(&[(".claude/hookkit.toml", "[[test]]\ncommand = 'pytest'\n")]).trusted()
}

#[test]
fn a_kill_while_an_edit_is_recorded_leaves_a_record_that_can_be_read() {
    let sandbox = with_tests();
    sandbox.agent_writes("first.py", "a = 1\n");
    for (turn, delay) in delays().enumerate() {
        let input = json!({"file_path": format!("{turn}.py"), "content": ""});
        let payload =
            sandbox.payload("PostToolUse", json!({"tool_name": "Write", "tool_input": input}));
        let has_ended = kill_after(&mut sandbox.hook_command(), &payload.to_string(), delay);
        sandbox.agent_says("Working on it.").assert_silent();
        assert!(session(&sandbox).owns(&sandbox.repo.join("first.py")));
        if has_ended {
            break;
        }
    }
    sandbox.agent_says("Done.").assert_tells_agent(&["done.untested"]);
}

#[test]
fn fifty_calls_at_once_lose_no_record() {
    let sandbox = with_tests();
    sandbox.write("README.md", "shop");
    std::thread::scope(|scope| {
        for n in 0..50 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox.tool_write(&format!("new/{n}"), &format!("text {n}"));
                let mut fields = bash_fields(&format!("cat read/{n}; chmod 777 README.md"));
                fields["tool_use_id"] = json!(n.to_string());
                sandbox.hook("PreToolUse", fields);
            });
        }
    });
    let session = session(&sandbox);
    for n in 0..50 {
        assert!(session.owns(&sandbox.repo.join(format!("new/{n}"))), "{n}");
        assert!(session.has_seen(None, &sandbox.repo.join(format!("read/{n}"))), "{n}");
    }
    assert_eq!(sandbox.hookkit(&["log", "--json"]).json().as_array().unwrap().len(), 50);
    sandbox.agent_says("Done.").assert_tells_agent(&["and 47 more changed"]);
    assert_sound(&sandbox);
}

#[test]
fn the_session_owns_only_what_nobody_else_has_a_part_in() {
    let tracked = ["by-tool", "by-shell", "dirty-tool", "dirty-shell", "taken-over"];
    let sandbox = Sandbox::with_files(&tracked.map(|name| (name, "committed\n")));
    sandbox.set_up(
        "echo user | tee -a dirty-tool dirty-shell; echo ideas > theirs; echo words > restored",
    );
    for name in ["by-tool", "dirty-tool", "taken-over", "new-tool"] {
        sandbox.tool_write(name, "agent\n");
    }
    sandbox.call(OPAQUE, "echo agent | tee -a by-shell dirty-shell new-shell new-tool");
    sandbox.call(OPAQUE, "mv theirs moved; rm restored");
    sandbox.call("hookkit undo --yes", &format!("'{HOOKKIT}' undo --yes"));
    sandbox.set_up("echo user >> taken-over");
    sandbox.tool_write("taken-over", "agent and user\n");
    let owns = |name: &&str| session(&sandbox).owns(&sandbox.repo.join(name));
    let all = [&tracked[..], &["new-tool", "new-shell", "moved", "restored"]].concat();
    let owned: Vec<_> = all.into_iter().filter(owns).collect();
    assert_eq!(owned, ["by-tool", "by-shell", "new-tool", "new-shell"]);
}

#[test]
fn an_agent_clears_its_own_files_without_asking() {
    let sandbox = Sandbox::with_files(&[("mine.js", "1\n"), ("theirs.js", "2\n")]);
    sandbox.set_up("echo user >> theirs.js; mkdir notes; echo user > notes/a");
    sandbox.tool_write("mine.js", "agent\n");
    sandbox.call(OPAQUE, "mkdir scratch; echo agent | tee scratch/a scratch/b");
    for (command, decision) in [
        ("rm -r scratch", "pass"),
        ("git checkout -- mine.js", "pass"),
        ("rm -r notes", "ask"),
        ("git checkout -- theirs.js", "ask"),
        ("git clean -fd", "ask"),
    ] {
        assert_eq!(sandbox.guard(command).decision(), decision, "{command}");
    }
    let revert = "git checkout -- mine.js && some-tool";
    assert!(sandbox.call(revert, "git checkout -- mine.js").0.is_null());
}

#[test]
#[ignore = "needs samples"]
fn half_of_the_samples_are_known_to_be_read_only() {
    let sandbox = Sandbox::fixture();
    let cx = sandbox.context();
    let samples = sandbox
        .read(Path::new(&outer_var("HOOKKIT_SAMPLES").unwrap()).join("agent-commands.jsonl"));
    let is_read_only = |line: &&str| {
        let action: Action = hookkit::claude::payload::action("Bash", line).unwrap();
        hookkit::effect::is_read_only(&hookkit::eval::steps(&cx, &action))
    };
    let (read_only, all) = (samples.lines().filter(is_read_only).count(), samples.lines().count());
    assert!(read_only * 2 >= all, "{read_only} of {all}");
}
