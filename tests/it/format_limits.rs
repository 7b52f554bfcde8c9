//! When format on save holds back, and what it says of a formatter that fails.

use serde_json::json;

use crate::format::{SQUEEZE, call, install, project, saved, shell, stop, with_stand_in, write};

const PRETTIER: &str = "node_modules/.bin/prettier";
/// Squeezes the file that is its last argument.
const IN_PLACE: &str =
    r#"for file; do :; done; text=$(tr -s ' ' < "$file"); echo "$text" > "$file""#;

#[test]
fn secrets_gits_files_and_ignored_code_are_never_given_to_it() {
    let sandbox = with_stand_in(&[]);
    for path in ["credentials.json", ".git/a.js"] {
        assert_eq!(saved(&sandbox, path, "a  b\n"), "a  b\n", "{path}");
    }
    sandbox.write(".git/info/exclude", "prettier.config.js\n");
    sandbox.write("prettier.config.js", "run()");
    assert_eq!(saved(&sandbox, "a.js", "a  b\n"), "a  b\n");
}

#[test]
fn a_legacy_file_is_known_by_its_name_or_its_text() {
    let sandbox = with_stand_in(&[("old.js", "a  b\n"), ("gone.js", "c  d\n"), ("empty.js", "\n")]);
    shell(&sandbox, "mv old.js old.ts; echo 'e  f' >> old.ts");
    shell(&sandbox, "rm gone.js; echo 'g  h' > fresh.js");
    assert_eq!([sandbox.read("old.ts"), sandbox.read("fresh.js")], ["a  b\ne  f\n", "g h\n"]);
    assert_eq!(saved(&sandbox, "empty.js", "i  j\n"), "i j\n");
}

#[test]
fn a_formatter_that_works_in_place_spares_a_legacy_file_and_never_empties_one() {
    let sandbox = project(&[("pint.json", "{}"), ("old.php", "a  b\n"), ("new.php", "a b\n")]);
    install(&sandbox, "vendor/bin/pint", &format!("case $* in *.php) {IN_PLACE};; esac"));
    write(&sandbox, "old.php", "a  c\n");
    write(&sandbox, "new.php", "a  c\n");
    stop(&sandbox);
    assert_eq!([sandbox.read("old.php"), sandbox.read("new.php")], ["a  c\n", "a c\n"]);

    write(&sandbox, "new.php", "a  d\n");
    install(&sandbox, "vendor/bin/pint", r#"for file; do :; done; : > "$file""#);
    stop(&sandbox);
    assert_eq!(sandbox.read("new.php"), "a  d\n");
}

#[test]
fn a_subagents_file_waits_while_background_tasks_run() {
    let sandbox = project(&[("pint.json", "{}")]);
    install(&sandbox, "vendor/bin/pint", IN_PLACE);
    write(&sandbox, "main.php", "a  b\n");
    let input = json!({"file_path": sandbox.repo.join("sub.php"), "content": "a  b\n"});
    let fields = json!({"agent_id": "a1", "tool_name": "Write", "tool_input": input});
    call(&sandbox, fields, json!({"originalFile": null}), || sandbox.write("sub.php", "a  b\n"));
    let running = json!({"background_tasks": [{"id": "a1", "status": "running"}]});
    assert_eq!(sandbox.hook("Stop", running).to_user(), "hookkit formatted main.php.");
    assert_eq!(stop(&sandbox).to_user(), "hookkit formatted sub.php.");
}

#[test]
fn a_config_that_cannot_be_read_may_have_switched_it_off() {
    let sandbox = project(&[("pint.json", "{}")]);
    install(&sandbox, "vendor/bin/pint", IN_PLACE);
    write(&sandbox, "a.php", "a  b\n");
    sandbox.write(".claude/hookkit.toml", "[rules]\nformat = 'off");
    stop(&sandbox);
    assert_eq!(sandbox.read("a.php"), "a  b\n");
}

#[test]
fn it_runs_offline_in_the_folder_that_adopted_it() {
    let sandbox = project(&[("web/.prettierrc", "{}")]);
    let checks = r#"test -f .prettierrc && test "$RUSTUP_AUTO_INSTALL$NO_COLOR" = 01 || exit 1"#;
    install(&sandbox, PRETTIER, &format!("{checks}\n{SQUEEZE}"));
    assert_eq!(saved(&sandbox, "web/src/a.js", "a  b\n"), "a b\n");
}

#[test]
fn a_new_word_is_no_noise_if_a_second_run_adds_none() {
    let sandbox = with_stand_in(&[]);
    install(&sandbox, PRETTIER, "sed 's/^a$/a as b/'");
    assert_eq!(saved(&sandbox, "a.js", "a\n"), "a as b\n");
}

#[test]
fn a_failure_is_told_in_one_plain_line() {
    for (script, said) in [
        ("exit 1", "left a.js as it was: prettier failed. ["),
        ("printf '=====\\n  × no such option\\nmore\\n' >&2; exit 1", "failed: no such option ["),
    ] {
        let sandbox = with_stand_in(&[("a.js", "a b\n")]);
        install(&sandbox, PRETTIER, script);
        let answer = write(&sandbox, "a.js", "a  c\n");
        assert!(answer.to_user().contains(said), "{answer:?}");
    }
}

#[test]
fn a_formatted_file_is_still_the_agents_own() {
    let sandbox = with_stand_in(&[]);
    for (path, text) in [("scratch/a.js", "a  b\n"), ("scratch/b.js", "c  d\n")] {
        assert_ne!(saved(&sandbox, path, text), text);
    }
    assert_eq!(sandbox.guard("rm -r scratch").reason(), "");
}

#[test]
fn a_new_file_beside_an_edited_legacy_namesake_is_formatted() {
    let sandbox = with_stand_in(&[("cart.js", "a  b\n")]);
    shell(&sandbox, "echo c >> cart.js; echo 'd  e' > cart.css");
    assert_eq!(sandbox.read("cart.css"), "d e\n");
}
