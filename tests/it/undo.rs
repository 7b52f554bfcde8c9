//! Noticing lost work, and `hookkit undo`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::support::calls::{OPAQUE, bash_fields};
use crate::support::client::bash;
use crate::support::{HOOKKIT, PROJECT, Sandbox, run};

const PLAN: &str = "split the checkout into three steps\n";
const APP: &str = "export const port = 3000;\n";
const EDITED_APP: &str = "export const port = 3000;\nexport const discount = 5;\n";
const SECRET: &str = "API_TOKEN=made-up-value\n";

fn with_work() -> Sandbox {
    let sandbox = Sandbox::with_files(&[
        (".gitignore", ".env\nnode_modules/\ndata/\n"),
        ("src/app.js", APP),
        ("src/util.js", "export const sum = 1;\n"),
    ]);
    sandbox.write("src/app.js", EDITED_APP);
    sandbox.write("wip/plan.md", PLAN);
    sandbox.write(".env", SECRET);
    sandbox
}

#[track_caller]
fn undo(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.hookkit(&[&["undo"], args].concat()).ok().stdout
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn unforeseen_loss_is_told_and_comes_back_with_modes_and_links() {
    let sandbox = with_work();
    sandbox.set_up(
        "chmod 750 wip/plan.md; chmod 700 wip; ln -s plan.md wip/link; mkdir data node_modules
         echo rows > data/users.csv; echo code > node_modules/pad.js; echo odd > 'wip/-a\nb'",
    );
    let told = sandbox
        .call(OPAQUE, "rm -r wip data .env node_modules src/util.js; git checkout -q src/app.js");
    for words in
        ["deleted .env, data/users.csv", "reverted the edits in src/app.js", "hookkit undo 1 --yes"]
    {
        assert!(told.to_agent().contains(words), "{told:?}");
    }
    assert_eq!(told.to_agent(), told.to_user());

    sandbox.write("later.md", "unrelated");
    undo(&sandbox, &["--yes"]);
    for (path, text) in [
        ("wip/plan.md", PLAN),
        ("wip/-a\nb", "odd\n"),
        ("src/app.js", EDITED_APP),
        ("src/util.js", "export const sum = 1;\n"),
        (".env", SECRET),
        ("data/users.csv", "rows\n"),
        ("later.md", "unrelated"),
    ] {
        assert_eq!(sandbox.read(path), text);
    }
    let wip = sandbox.repo.join("wip");
    assert_eq!((mode(&wip), mode(&wip.join("plan.md"))), (0o700, 0o750));
    assert_eq!(fs::read_link(wip.join("link")).unwrap(), Path::new("plan.md"));
    assert!(!sandbox.repo.join("node_modules").exists());
    assert!(undo(&sandbox, &["--yes"]).contains("Nothing of this snapshot is missing"));
}

#[test]
fn work_that_is_kept_somewhere_is_not_lost() {
    for effect in [
        "git add -A; git commit -qm all",
        "git stash -qu",
        "git add -A; git stash -q",
        "git switch -qc side; git add -A; git commit -qm all; git switch -q main",
        "echo more >> src/app.js; git commit -qam edit",
        "git commit -qam one; git commit -q --amend -m two",
        "mv wip docs",
        "git add wip; rm -r wip",
        "echo 'and a fourth' >> wip/plan.md",
        "echo wip > .git/info/exclude",
        "git pack-refs --all",
    ] {
        let sandbox = with_work();
        let told = sandbox.call(OPAQUE, effect);
        assert!(told.0.is_null(), "{effect}: {told:?}");
        assert!(undo(&sandbox, &[]).contains("No call is known"), "{effect}");
    }
}

#[test]
fn work_that_is_only_saved_for_a_moment_is_lost() {
    for effect in [
        "git add -A; git commit -qm all; git reset -q --hard HEAD~1",
        "git stash -qu; git stash drop -q",
        "git stash -q; git clean -qfd",
        "echo generated > wip/plan.md",
        ": > wip/plan.md",
    ] {
        let sandbox = with_work();
        assert!(sandbox.call(OPAQUE, effect).to_agent().contains("wip/plan.md"), "{effect}");
        undo(&sandbox, &["--yes"]);
        assert_eq!(sandbox.read("wip/plan.md"), PLAN, "{effect}");
    }
}

#[test]
fn a_file_moved_over_another_goes_back_too() {
    let sandbox = with_work();
    sandbox.call(OPAQUE, "mv wip/plan.md src/app.js");
    undo(&sandbox, &["--yes"]);
    assert_eq!([sandbox.read("wip/plan.md"), sandbox.read("src/app.js")], [PLAN, EDITED_APP]);
}

#[test]
fn a_foreseen_loss_is_not_told_but_can_be_undone() {
    let sandbox = with_work();
    assert!(sandbox.call("rm -r wip", "rm -r wip").0.is_null());
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.read("wip/plan.md"), PLAN);
}

#[test]
fn nothing_changes_without_a_yes() {
    let sandbox = with_work();
    sandbox.call(OPAQUE, "rm -r wip");
    assert!(undo(&sandbox, &["--dry-run"]).contains(&format!("+{PLAN}")));
    let ran = sandbox.hookkit(&["undo"]);
    assert!(ran.code == 1 && ran.stderr.contains("--yes"), "{ran:?}");
    let offered = sandbox.hookkit(&["undo", "--json", "--dry-run"]).ok().json();
    assert_eq!(
        offered["items"],
        json!([{"action": "restore", "path": sandbox.repo.join("wip/plan.md")}])
    );
    assert!(!sandbox.repo.join("wip").exists());
}

#[test]
fn undo_can_itself_be_undone_whatever_the_size() {
    let sandbox = with_work().trusted();
    sandbox.write(".claude/hookkit.toml", "[undo]\nmax_file_mb = 1\n");
    sandbox.call(OPAQUE, "rm -r wip");
    let later = "a later plan\n".repeat(100_000);
    sandbox.write("wip/plan.md", &later);
    let said = undo(&sandbox, &["--yes"]);
    assert!(said.contains("changed since") && said.contains("`hookkit undo 2`"), "{said}");
    assert_eq!(sandbox.read("wip/plan.md"), PLAN);
    undo(&sandbox, &["2", "--yes"]);
    assert!(sandbox.read("wip/plan.md") == later);
}

#[test]
fn paths_limit_it_and_reach_earlier_versions() {
    let sandbox = with_work();
    sandbox.call(OPAQUE, "rm -r wip .env; echo '// more' >> src/app.js");
    undo(&sandbox, &["wip", "--yes"]);
    assert!(sandbox.repo.join("wip/plan.md").exists() && !sandbox.repo.join(".env").exists());
    assert!(sandbox.read("src/app.js").contains("// more"));
    undo(&sandbox, &["-C", "src", "app.js", "--yes"]);
    assert_eq!(sandbox.read("src/app.js"), EDITED_APP);
    for bad in ["99", "never-there"] {
        assert_eq!(sandbox.hookkit(&["undo", bad, "--yes"]).code, 1);
    }
}

#[test]
fn it_never_writes_through_a_link_or_over_a_folder() {
    let sandbox = with_work();
    sandbox.write(sandbox.home.join("elsewhere/plan.md"), "someone else's");
    sandbox.call(OPAQUE, "rm -r wip .env src/app.js");
    sandbox.set_up(
        "ln -s ~/elsewhere wip; mkdir .env; touch .env/kept; ln -s ~/elsewhere/plan.md src/app.js",
    );
    let ran = sandbox.hookkit(&["undo", "--yes", "--json"]);
    assert_eq!((ran.code, ran.json()["problems"].as_array().unwrap().len()), (1, 2));
    assert_eq!(sandbox.read(sandbox.home.join("elsewhere/plan.md")), "someone else's");
    assert!(sandbox.repo.join(".env/kept").exists());
    assert_eq!(sandbox.read("src/app.js"), EDITED_APP);
}

#[test]
fn no_output_shows_a_secret() {
    let sandbox = with_work();
    sandbox.set_up(
        "cp .env backup.txt; (echo head; cat .env) > notes.txt; echo made-up-key > id_rsa
         mkdir data; echo made-up-row > data/rows",
    );
    let command = "PASSWORD=made-up-word some-tool";
    sandbox.call(command, "rm backup.txt notes.txt id_rsa data/rows; cp .env src/app.js; : > .env");
    for args in [
        &["--dry-run"][..],
        &["--dry-run", "--json"],
        &["--list"],
        &["1", "--list"],
        &["--yes"],
        &["2", "--dry-run"],
    ] {
        let said = undo(&sandbox, args);
        assert!(said.contains(".env") && !said.contains("made-up"), "{said}");
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a disk that takes names which are not UTF-8")]
fn odd_names_stay_data() {
    let sandbox = Sandbox::with_files(&[("a", "1\n")]);
    sandbox.set_up(
        r#"latin=$(printf 'caf\351') escape=$(printf '\033[2J')
        echo 2 > a; git stash -qm "$latin $escape"
        for name in 'a b' 'a
        b' "'\"" -rf '*' ':(top)a' "$latin" "$escape"; do
            echo "staged $escape" > "./$name"; git --literal-pathspecs add -- "$name"
            echo later >> "./$name"
        done
        for name in "$latin" "'\"" -D '$(false)'; do
            git update-ref "refs/heads/$name" $(git commit-tree -p HEAD -m "$name" HEAD^{tree})
        done"#,
    );
    let state = || {
        let script = "git ls-files -s; git diff; git for-each-ref; git stash list";
        run(sandbox.command("sh").args(["-c", script]), b"").ok().stdout
    };
    let before = state();
    let answer = sandbox.call(
        OPAQUE,
        "git reset -q --hard; git stash clear
         git for-each-ref --format='delete %(refname)' | grep -av main | git update-ref --stdin",
    );
    let mut said = answer.to_agent().to_owned();
    for args in [&["--list"][..], &["1", "--list"], &["--dry-run"], &["--yes"]] {
        said += &undo(&sandbox, args);
    }
    assert!(said.contains("caf") && !said.contains('\x1b'), "{said}");
    assert_eq!(state(), before);
}

#[test]
fn a_staged_version_comes_back_beside_the_file() {
    let sandbox = with_work();
    sandbox.set_up("git add src/app.js; echo '// after staging' >> src/app.js");
    sandbox.call(OPAQUE, "git reset -q --hard; git prune --expire=now");
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.git(&["show", ":src/app.js"]), EDITED_APP);
    assert!(sandbox.read("src/app.js").ends_with("// after staging\n"));
}

#[test]
fn branches_and_stashes_come_back_and_no_branch_moves() {
    let sandbox = with_work();
    sandbox.set_up(
        "git stash -q; git switch -qc spike; git commit -q --allow-empty -m spike; git switch -q main
         git commit -q --allow-empty -m second; git pack-refs --all",
    );
    let tips = sandbox.git(&["rev-parse", "spike", "main", "stash", "main~1"]);
    let told =
        sandbox.call(OPAQUE, "git branch -qD spike; git stash clear; git reset -q --hard HEAD~1");
    assert!(told.to_agent().contains("commits of main and spike"), "{told:?}");
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.git(&["rev-parse", "spike", "main-restored-1", "stash", "main"]), tips);
}

#[test]
fn it_survives_the_deletion_of_the_whole_repository() {
    let sandbox = with_work();
    sandbox.set_up("git pack-refs --all");
    let before = sandbox.git(&["status", "--porcelain=v2", "--branch", "--ignored"]);
    sandbox.hook("PreToolUse", bash_fields("rm -rf .git src wip .env .gitignore"));
    fs::remove_dir_all(&sandbox.repo).unwrap();
    let mut undo = sandbox.command(HOOKKIT);
    run(undo.current_dir(&sandbox.home).args(["undo", "code/shop", "--yes"]), b"").ok();
    assert_eq!(sandbox.git(&["status", "--porcelain=v2", "--branch", "--ignored"]), before);
    assert_eq!(sandbox.read("src/app.js"), EDITED_APP);
    sandbox.git(&["fsck"]);
}

#[test]
fn unpushed_commits_outlive_a_git_folder_too_large_to_keep() {
    let sandbox = with_work().trusted();
    sandbox.write(".claude/hookkit.toml", "[undo]\nmax_file_mb = 1\n");
    sandbox.set_up(
        "head -c 1500000 /dev/urandom > big; git add big; git commit -qm big
         git init -q --bare ~/origin; git remote add origin ~/origin; git push -q origin main
         git commit -qam unpushed",
    );
    let tip = sandbox.git(&["rev-parse", "main"]);
    sandbox.call("rm -rf .git", "rm -rf .git");
    assert!(sandbox.hookkit(&["undo", "--yes"]).stdout.contains("git init"));
    sandbox.set_up("git init -q -b main; git remote add origin ~/origin; git fetch -q");
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.git(&["rev-parse", "main"]), tip);
    sandbox.git(&["fsck"]);
}

#[test]
fn nested_repositories_and_named_files_outside_git_are_covered() {
    let sandbox = with_work();
    sandbox.set_up("git init -q data/clone; echo patch > data/clone/notes; echo letter > ~/letter");
    sandbox.call("some-tool; rm ~/letter", "rm data/clone/notes ~/letter");
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.read("data/clone/notes"), "patch\n");
    assert_eq!(sandbox.read(sandbox.home.join("letter")), "letter\n");
}

#[test]
fn a_failed_call_and_a_background_one_are_noticed() {
    let sandbox = with_work();
    let mut fields = bash_fields(OPAQUE);
    sandbox.hook("PreToolUse", fields.clone());
    sandbox.set_up("rm .env");
    assert!(sandbox.hook("PostToolUseFailure", fields.clone()).to_agent().contains(".env"));

    sandbox.hook("PreToolUse", fields.clone());
    fields["tool_response"] = json!({"backgroundTaskId": "b1"});
    assert!(sandbox.hook("PostToolUse", fields).0.is_null());
    sandbox.tool_write("src/app.js", APP);
    sandbox.set_up("rm -r wip");
    let told = sandbox.guard("another-tool");
    assert!(told.to_agent().contains("deleted wip/plan.md, which"), "{told:?}");
    assert!(sandbox.guard("another-tool").0.is_null());
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.read("wip/plan.md"), PLAN);
}

#[test]
#[ignore = "needs bubblewrap, python3, node, make and rsync"]
fn after_every_losing_command_the_oracle_finds_nothing_lost() {
    let sandbox = Sandbox::folder("unused");
    let script = Path::new(PROJECT).join("tests/corpus/undo_all.py");
    run(sandbox.command("python3").arg("-B").arg(script).arg(HOOKKIT), b"").ok();
}

#[test]
#[ignore = "needs the client"]
fn the_real_client_is_told_and_brings_the_folder_back() {
    let sandbox = with_work().installed();
    // To the guard, a copy of `rm` under another name is just some compiled program.
    sandbox.set_up(r#"mkdir ~/bin; cp "$(command -v rm)" ~/bin/sweep"#);
    let batch =
        json!({"parallel": [bash("echo fresh > wip/fresh.md"), bash("~/bin/sweep -r wip")]});
    let played = sandbox.client().play(&[batch, bash("~/.hookkit/bin/hookkit undo --yes")]);
    let told = played.told_agent("PostToolUse");
    assert!(
        matches!(told[..], [only] if only.contains("wip/fresh.md and wip/plan.md")),
        "{told:?}"
    );
    assert!(played.told_user().iter().any(|message| message.contains("wip/plan.md")));
    assert_eq!(
        (sandbox.read("wip/plan.md"), sandbox.read("wip/fresh.md")),
        (PLAN.into(), "fresh\n".into())
    );
}
