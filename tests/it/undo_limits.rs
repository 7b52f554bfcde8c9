//! What `undo` can hold, what it shows, and what it says when it cannot help.

use crate::support::calls::{OPAQUE, bash_fields};
use crate::support::{Sandbox, run};

#[track_caller]
fn undo(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.hookkit(&[&["undo"], args].concat()).ok().stdout
}

#[test]
fn a_diff_is_withheld_only_for_secrets_binaries_and_large_files() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("secrets.json", "{\n\"password\": \"made-up\"\n}\n");
    sandbox.write("plain.json", "{\n\"port\": 3000\n}\n");
    sandbox.write("client.js", format!("const token = '{}';\n", crate::secrets::token()));
    sandbox.write("picture", "pixels\0");
    sandbox.write("large", "a line\n".repeat(160_000));
    sandbox.write("replaced", "text\n");
    sandbox.call(OPAQUE, r"rm plain.json client.js picture large; printf 'other\0' > replaced");
    for (file, shown) in [
        ("plain.json", "+\"port\": 3000"),
        ("client.js", "it may hold secrets"),
        ("picture", "it is binary"),
        ("replaced", "it is binary"),
        ("large", "it is large"),
    ] {
        let said = undo(&sandbox, &[file, "--dry-run"]);
        assert!(said.contains(shown), "{file}: {said:.400}");
    }
}

#[test]
fn a_link_that_was_in_the_way_comes_back_as_a_link() {
    let sandbox = Sandbox::with_files(&[("README.md", "# Shop\n")]);
    sandbox.write("notes", "the only copy\n");
    sandbox.call(OPAQUE, "rm notes");
    sandbox.set_up("ln -s README.md notes");
    undo(&sandbox, &["--yes"]);
    undo(&sandbox, &["2", "--yes"]);
    assert_eq!(sandbox.repo.join("notes").read_link().unwrap().to_str(), Some("README.md"));
}

#[test]
fn a_detached_commit_and_a_stash_come_back() {
    let sandbox = Sandbox::with_files(&[("a", "1\n")]);
    sandbox
        .set_up("echo 2 > a; git stash -q; git switch -q --detach; echo 3 > a; git commit -qam 3");
    let tips = sandbox.git(&["rev-parse", "HEAD", "stash"]);
    sandbox.call(OPAQUE, "git switch -q main; git stash clear");
    let said = undo(&sandbox, &["--yes"]);
    assert!(said.contains("detached-restored-1"), "{said}");
    assert_eq!(sandbox.git(&["rev-parse", "detached-restored-1", "stash"]), tips);
}

#[test]
fn a_nested_repository_gets_its_own_branch_back() {
    let sandbox = Sandbox::with_files(&[(".gitignore", "clone/\n")]);
    sandbox.set_up(
        "git clone -q . clone; cd clone; git switch -qc spike; echo x > x; git add x
         git commit -qm x; git switch -q main; echo note > ../note",
    );
    let command = "git -C clone branch -qD spike; rm note";
    sandbox.call(command, command);
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.git(&["-C", "clone", "show", "spike:x"]), "x\n");
    assert_eq!(sandbox.git(&["branch", "--list", "spike*"]), "");
}

#[test]
fn a_revived_repository_keeps_a_deletion_that_was_meant() {
    let sandbox = Sandbox::with_files(&[("kept", "1\n"), ("dropped", "2\n")]);
    sandbox.set_up("rm dropped");
    sandbox.call("rm -rf .git kept", "rm -rf .git kept");
    undo(&sandbox, &["--yes"]);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " D dropped\n");
}

#[test]
fn a_notice_names_only_work_and_offers_only_what_is_saved() {
    let sandbox = Sandbox::configured("[undo]\nmax_file_mb = 1", &[("clean", "1\n")]);
    sandbox.write("large", vec![b'x'; 1_100_000]);
    sandbox.write("note", "the only copy\n");
    assert_eq!(
        sandbox.call(OPAQUE, "rm note clean").to_agent(),
        "hookkit: this command deleted note, which git did not hold. If that was not meant, \
         `hookkit undo 1 --yes` brings it back. [undo.notice]"
    );
    assert_eq!(
        sandbox.call(OPAQUE, "rm large").to_agent(),
        "hookkit: this command deleted large, which git did not hold. The snapshot could not hold \
         large. [undo.notice]"
    );
}

#[test]
fn without_notices_work_is_still_saved_and_without_snapshots_nothing_is_exempt() {
    let quiet = Sandbox::configured("[rules]\n'undo.notice' = 'off'", &[]);
    quiet.write("note", "the only copy\n");
    quiet.call(OPAQUE, "rm note").assert_silent();
    undo(&quiet, &["--yes"]);
    quiet.assert_rows("pass :: rm note");
    quiet.write(".claude/hookkit.toml", "[rules]\n'undo.snapshot' = 'off'");
    quiet.assert_rows("ask loss :: rm note");
}

#[test]
fn a_checkout_by_undo_runs_the_filters_only_of_a_trusted_clone() {
    for is_trusted in [false, true] {
        let sandbox = Sandbox::with_files(&[("clean", "1\n")]);
        let sandbox = if is_trusted { sandbox.trusted() } else { sandbox };
        sandbox.set_up(
            "echo 'clean filter=spy' > .git/info/attributes; echo note > note
             git config filter.spy.smudge 'touch ~/ran; cat'",
        );
        sandbox.call(OPAQUE, "rm note clean");
        undo(&sandbox, &["--yes"]);
        assert_eq!(sandbox.read("clean"), "1\n");
        assert_eq!(sandbox.home.join("ran").exists(), is_trusted);
    }
}

#[test]
fn with_the_project_gone_the_notice_names_its_path() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("note", "the only copy\n");
    let fields = bash_fields(OPAQUE);
    sandbox.hook("PreToolUse", fields.clone());
    std::fs::remove_dir_all(&sandbox.repo).unwrap();
    let payload = sandbox.payload("PostToolUse", fields).to_string();
    let said = run(sandbox.hook_command().current_dir(&sandbox.home), payload.as_bytes()).stdout;
    assert!(said.contains(&format!("hookkit undo 1 {} --yes", sandbox.repo.display())), "{said}");
}
