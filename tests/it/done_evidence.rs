//! What `done` takes for an edit, a run and its result. No test command here is executed.

use serde_json::json;

use crate::done::{FAIL, PASS, edited, python, workspace};
use crate::support::Sandbox;

/// Each row is a command, its exit status and output, and what `claim` then hears, if anything.
#[track_caller]
fn assert_runs(start: impl Fn() -> Sandbox, claim: &str, runs: &[(&str, i32, &str, &str)]) {
    for &(command, status, output, heard) in runs {
        let sandbox = start();
        sandbox.agent_ran(command, status, output);
        sandbox.agent_says(claim).assert_hears(heard, command);
    }
}

fn edited_in(files: &[(&str, &str)], file: &str) -> Sandbox {
    let sandbox = Sandbox::with_files(files).trusted();
    sandbox.agent_writes(file, "1\n");
    sandbox
}

#[test]
fn a_file_is_code_by_what_reads_it() {
    let sandbox = python("");
    for file in
        ["LICENSE", "notes.txt", "requirements.md", ".claude/agents/a.yaml", "__pycache__/a"]
    {
        sandbox.agent_writes(file, "words\n");
    }
    sandbox.agent_says("Done.").assert_silent();
    sandbox.agent_writes("requirements.txt", "flask\n");
    sandbox.agent_says("Done.").assert_tells_agent(&["since requirements.txt changed"]);
}

#[test]
fn outside_git_an_edit_counts_too() {
    let sandbox = Sandbox::folder("shop").trusted();
    sandbox.write(".claude/hookkit.toml", "[[test]]\ncommand = 'pytest'\n");
    sandbox.agent_writes("cart.py", "a = 2\n");

    sandbox.agent_says("Done.").assert_tells_agent(&["since cart.py changed"]);
}

#[test]
fn what_a_tidying_command_rewrites_is_no_edit() {
    let (tidy, heard) = ("", "done.untested");
    for (command, heard) in [
        ("black .", tidy),
        ("cargo +nightly fmt", tidy),
        ("just fmt", tidy),
        ("git commit -am Cart", tidy),
        ("git apply -R fix.patch", heard),
        ("echo format && codemod", heard),
    ] {
        let sandbox = edited();
        sandbox.agent_ran("pytest", 0, PASS);
        sandbox.agent_caused(command, "echo 'a=2' > cart.py");
        sandbox.agent_says("Done.").assert_hears(heard, command);
    }
}

#[test]
fn what_a_run_writes_is_no_edit_beside_one_that_the_call_spells_out() {
    let sandbox = python("");
    let edit = "echo 'a = 2' > cart.py";
    sandbox.agent_caused("timeout 9 pytest && echo ok > notes.md", "echo 1 > tests/seen.json");
    sandbox.agent_says("Done.").assert_silent();
    sandbox.agent_caused(&format!("pytest && {edit}"), &format!("{edit}; echo 2 > tests/new.json"));
    sandbox.agent_says("Done.").assert_tells_agent(&["since cart.py changed"]);
}

#[test]
fn an_edit_after_a_revert_is_a_new_one() {
    let sandbox = edited();
    sandbox.agent_ran("pytest", 0, PASS);
    sandbox.agent_writes("cart.py", "a = 1\n");
    sandbox.agent_writes("cart.py", "a = 3\n");
    sandbox.agent_says("Done.").assert_tells_agent(&["done.untested"]);
}

#[test]
fn what_a_merge_brings_in_is_no_edit() {
    let sandbox = python("");
    sandbox.set_up("git switch -qc other; echo b > cart.py; git commit -qam b; git switch -q main");
    let merge = "git merge -q --no-ff --no-commit other";
    sandbox.agent_caused(merge, merge);
    sandbox.agent_says("Done.").assert_silent();
}

#[test]
fn the_calls_status_is_the_runs_only_if_nothing_else_can_have_set_it() {
    let runs = [
        ("cd tests && pytest", 1, "", "done.failing"),
        ("ruff check .; pytest", 1, "", "done.failing"),
        ("pytest | grep slow", 1, "", "done.untested"),
        ("pytest -s", 0, FAIL, ""),
        ("pytest -k 'a or b' tests/test_cart.py", 1, "", "`pytest -k 'a or b' tests/test_cart.py`"),
    ];
    assert_runs(edited, "Done.", &runs);
}

#[test]
fn only_a_run_between_stash_and_pop_tries_the_old_code() {
    let runs = [
        ("git stash push -u && pytest", 0, PASS, "done.untested"),
        ("git stash && git stash pop && pytest", 0, PASS, ""),
        ("pytest && git stash", 0, PASS, ""),
        ("[ -f missing ] && pytest", 0, PASS, "done.untested"),
    ];
    assert_runs(edited, "Done.", &runs);
}

#[test]
fn a_filter_hides_the_result_only_if_it_drops_failures() {
    let hidden = "leave out any pipe";
    let runs = [
        ("bun test 2>&1 | grep 'pass.*fail'", 0, " 1 pass\n 0 fail", ""),
        ("bun test 2>&1 | grep ' pass' | cat", 0, " 1 pass", hidden),
        ("bun test 2>&1 | grep '^ [0-9]'", 0, " 1 pass\n 0 fail", ""),
        ("go test ./... | sed s/ok/ok/", 0, "ok  shop 0.1s", ""),
        ("go test ./... | head -5", 0, "ok  shop 0.1s", ""),
        ("go test ./... | cat; ls | grep ok", 0, "ok  shop 0.1s", ""),
    ];
    assert_runs(edited, "Done.", &runs);
}

#[test]
fn each_run_of_a_call_gets_its_own_summary() {
    let both = "pytest tests/test_cart.py | cat; pytest tests/test_tax.py | cat";
    let runs = [
        (both, 0, FAIL, "`pytest tests/test_tax.py` and `pytest tests/test_cart.py` failed"),
        ("go test ./... | cat; pytest | cat", 0, FAIL, "but `pytest` failed"),
        ("pytest | cat; pytest | cat", 0, &format!("{FAIL}\n{FAIL}"), "but `pytest` failed"),
    ];
    assert_runs(edited, "Done.", &runs);
}

#[test]
fn only_the_file_that_a_run_fills_is_read_as_its_output() {
    for command in ["pytest >> old.log; true", "pytest > /dev/null; date > old.log"] {
        let sandbox = edited();
        sandbox.write("old.log", PASS);
        sandbox.agent_ran(command, 0, "");
        sandbox.agent_says("Done.").assert_hears("done.untested", command);
    }
}

#[test]
fn a_run_that_is_cut_short_or_still_running_is_no_evidence() {
    let sandbox = edited();
    let mut call = json!({"tool_name": "Bash", "tool_input": {"command": "pytest"}});
    sandbox.hook("PreToolUse", call.clone());
    call["tool_response"] = json!({"stdout": PASS, "stderr": "", "interrupted": true});
    sandbox.hook("PostToolUse", call);
    sandbox.agent_says("Done.").assert_tells_agent(&["`pytest` was cut short"]);

    let sandbox = edited();
    sandbox.agent_started("pytest");
    sandbox.user_says(
        "<task-notification>\n<task-id>b2</task-id>\n<status>completed</status>\n</task-notification>",
    );
    sandbox.agent_says("Done.").assert_tells_agent(&["went to the background"]);
}

#[test]
fn a_task_counts_by_what_it_holds() {
    let scripts = json!({"scripts": {
        "test": "jest && playwright test", "test:lenient": "jest || true",
    }});
    let files =
        [("package.json", &*scripts.to_string()), ("Makefile", "check:\n\teslint .\n\tacme\n")];
    let start = || edited_in(&files, "cart.js");
    let runs = [
        (
            "npm run test:lenient",
            0,
            "Tests: 1 failed, 1 total",
            "but `npm run test:lenient` failed",
        ),
        ("npx jest", 0, "", "done.partial"),
        ("npx jest && npx playwright test", 0, "", ""),
        ("make check", 0, "", ""),
    ];
    assert_runs(start, "All tests pass.", &runs);
}

#[test]
fn the_config_vouches_for_its_own_commands() {
    let config = "[[test]]\ncommand = 'make check'\n[[test]]\ncommand = 'seed && acme verify'\n";
    let files = [(".claude/hookkit.toml", config), ("Makefile", "check:\n\tmypy .\n")];
    let runs =
        [("make check", 0, "", ""), ("acme verify", 0, "", ""), ("seed verify", 0, "", "untested")];
    assert_runs(|| edited_in(&files, "cart.py"), "Done.", &runs);
}

#[test]
fn a_workspace_filter_may_name_a_package_in_any_way() {
    let start = || {
        let sandbox = workspace();
        sandbox.agent_writes("packages/api/cart.js", "1\n");
        sandbox
    };
    let runs = [
        ("npx turbo run test --filter=@shop/web --filter=@shop/backend", 0, "", ""),
        ("npx turbo run test --filter='@shop/*'", 0, "", ""),
        ("npx turbo run test --filter=api", 0, "", ""),
        ("npx jest packages/web packages/api", 0, "", ""),
        ("pytest", 0, PASS, "no test in the same package"),
    ];
    assert_runs(start, "Done.", &runs);
}

#[test]
fn only_the_suites_of_changed_code_are_asked_for() {
    let config =
        "[[test]]\ncommand = 'pytest'\nroot = 'api'\n[[test]]\ncommand = 'jest'\nroot = 'web'";
    let sandbox = Sandbox::configured(config, &[("api/a.py", ""), ("web/a.js", "")]);
    sandbox.agent_writes("tools/a.sh", "1\n");
    sandbox.agent_writes("api/a.py", "1\n");
    sandbox.agent_ran("cd api && pytest", 0, PASS);
    sandbox.agent_says("All tests pass.").assert_silent();
    sandbox.agent_writes("api/a.py", "2\n");
    sandbox.agent_says("Done.").assert_tells_agent(&["no test has passed", "Run `pytest` in api,"]);
}

#[test]
fn a_worktree_that_is_gone_needs_no_run() {
    let sandbox = python("");
    sandbox.git(&["worktree", "add", "-q", "../side"]);
    sandbox.agent_writes(sandbox.home.join("code/side/cart.py").to_str().unwrap(), "a = 2\n");
    sandbox.git(&["worktree", "remove", "--force", "../side"]);
    sandbox.agent_says("Done.").assert_silent();
}

#[test]
fn a_rule_that_is_off_leaves_the_next_one_to_speak() {
    let sandbox = python("[rules]\n'done.failing' = 'off'");
    sandbox.agent_writes("cart.py", "a = 2\n");
    sandbox.agent_ran("pytest", 1, FAIL);
    sandbox.agent_says("Done.").assert_tells_agent(&["done.untested"]);
}

#[test]
fn any_evidence_may_come_from_another_package() {
    let sandbox = workspace();
    sandbox.write(".claude/hookkit.toml", "[done]\nevidence = 'any'");
    sandbox.agent_writes("packages/api/cart.js", "1\n");
    sandbox.agent_ran("cd packages/web && npm test", 0, "");
    sandbox.agent_says("Done.").assert_silent();
}

#[test]
fn a_crate_is_selected_by_the_name_in_its_manifest() {
    let files = [
        ("Cargo.toml", "[workspace]\nmembers = ['api', 'web']"),
        ("api/Cargo.toml", "[package]\nname = 'shop-api'"),
        ("web/Cargo.toml", "[package]\nname = 'shop-web'"),
    ];
    let none = "test result: ok. 0 passed; 0 failed\n".repeat(2);
    let runs = [
        ("cargo test -p shop-web -p shop-api", 0, "", ""),
        ("cargo test -p 'shop-*'", 0, "", ""),
        ("cargo test -p shop-web", 0, "", "in the same package"),
        ("cargo test total | tail -2", 0, &none, "leave out any pipe"),
    ];
    assert_runs(|| edited_in(&files, "api/src/lib.rs"), "Done.", &runs);
}

#[test]
fn another_languages_tests_do_not_try_a_package() {
    let start = || {
        let sandbox = workspace();
        sandbox.agent_writes("packages/api/cart.js", "1\n");
        sandbox.write("packages/api/tools/pyproject.toml", "[project]");
        sandbox
    };
    assert_runs(start, "Done.", &[("pytest packages/api/tools", 0, PASS, "in the same package")]);
}
