//! The `done` check, event by event. No test command here is executed.

use serde_json::json;

use crate::support::Sandbox;

pub const PASS: &str = "3 passed in 0.01s";
pub const FAIL: &str = "1 failed, 2 passed in 0.02s";

pub fn python(more_config: &str) -> Sandbox {
    let config = format!("[[test]]\ncommand = 'pytest'\n{more_config}");
    let files = [("cart.py", "a = 1\n"), ("tests/test_cart.py", ""), ("tests/test_tax.py", "")];
    Sandbox::with_files(&[&files[..], &[(".claude/hookkit.toml", &config)]].concat()).trusted()
}

pub fn edited() -> Sandbox {
    let sandbox = python("");
    sandbox.agent_writes("cart.py", "a = 2\n");
    sandbox
}

pub fn workspace() -> Sandbox {
    let manifest = |name| json!({"name": name, "scripts": {"test": "jest"}});
    let manifest = |name| format!("{:#}", manifest(name));
    let root = json!({"workspaces": ["packages/*"], "scripts": {"test": "turbo run test"}});
    Sandbox::with_files(&[
        ("package.json", &root.to_string()),
        ("packages/api/package.json", &manifest("@shop/backend")),
        ("packages/web/package.json", &manifest("@shop/web")),
        ("packages/types/package.json", "{}"),
    ])
    .trusted()
}

#[test]
fn a_claim_is_sent_back_once_for_each_prompt_and_state_of_the_tree() {
    let sandbox = edited();
    sandbox.agent_says("Done.").assert_tells_agent(&["cart.py", "`pytest`", "[done.untested]"]);
    sandbox.agent_says("Done.").assert_silent();
    sandbox.user_says("Thanks");
    sandbox.agent_says("Done.").assert_silent();
    sandbox.agent_writes("cart.py", "a = 3\n");
    sandbox.agent_says("Done.").assert_tells_agent(&["done.untested"]);
    sandbox.agent_writes("cart.py", "a = 4\n");
    sandbox.task_ends("completed");
    sandbox.agent_says("Done.").assert_silent();
}

#[test]
fn only_a_claim_needs_evidence() {
    let sandbox = edited();
    sandbox.agent_says("Which currency should it use?").assert_silent();
    sandbox.agent_says("Done, but not verified.").assert_silent();
    let running = json!([{"id": "b1", "status": "running"}]);
    let stop = json!({"last_assistant_message": "Done.", "background_tasks": running});
    sandbox.hook("Stop", stop).assert_silent();
    sandbox.agent_says("Done.").assert_tells_agent(&["done.untested"]);
}

/// A command, its exit status and output, and what "Done." then hears, if anything.
const RUNS: &[(&str, i32, &str, &str)] = &[
    ("pytest", 0, "", ""),
    ("cd tests && timeout 60 uv run python -m pytest test_cart.py -k total", 0, PASS, ""),
    ("docker compose exec web pytest", 0, PASS, ""),
    ("pytest 2>&1 | tail -1", 0, PASS, ""),
    ("pytest -q | head -1", 0, PASS, ""),
    ("pytest && ruff check .", 1, PASS, ""),
    ("pytest -k total || pytest", 0, PASS, ""),
    ("pytest | grep passed", 0, PASS, ""),
    ("go test ./... | grep -E '^(ok|FAIL)'", 0, "ok  shop 0.1s", ""),
    ("go test ./... | grep -v PASS", 0, "ok  shop 0.1s", ""),
    ("go test ./... | grep ^ok", 0, "ok  shop 0.1s", "leave out any pipe"),
    ("bun test 2>&1 | grep pass", 0, " 1 pass", "leave out any pipe"),
    ("pytest", 1, "", "`pytest` failed"),
    ("pytest | tail -1", 0, FAIL, "done.failing"),
    ("pytest || true", 0, FAIL, "done.failing"),
    ("pytest; echo finished", 0, FAIL, "done.failing"),
    ("pytest | head -2", 0, "collected 3 items\n\n", "leave out any pipe"),
    ("pytest > /dev/null; true", 0, "", "leave out any pipe"),
    ("ruff check . && pytest", 1, "Found 1 error.", "done.untested"),
    ("pytest -k nothing", 5, "3 deselected in 0.01s", "ran no tests"),
    ("pytest", 127, "bash: pytest: command not found", "ran no tests"),
    ("pytest --collect-only", 0, "3 tests collected in 0.01s", "done.untested"),
    ("echo '3 passed in 0.01s'", 0, PASS, "done.untested"),
    ("cd / && pytest", 0, PASS, "done.untested"),
];

#[test]
fn the_exit_status_decides_or_else_the_output() {
    for &(command, status, output, heard) in RUNS {
        let sandbox = edited();
        sandbox.agent_ran(command, status, output);
        sandbox.agent_says("Done.").assert_hears(heard, command);
    }
}

#[test]
fn output_sent_to_a_file_is_read_there() {
    let sandbox = edited();
    sandbox.agent_caused("pytest > run.log 2>&1; echo $?", &format!("echo '{FAIL}' > run.log"));
    sandbox.agent_says("Done.").assert_tells_agent(&["done.failing"]);
}

#[test]
fn a_subset_backs_done_but_not_all_tests_pass() {
    let sandbox = edited();
    sandbox.agent_ran("pytest tests/test_cart.py | tail -1; pytest | grep slow", 0, PASS);
    sandbox.agent_says("Done.").assert_silent();
    sandbox.agent_says("All tests pass.").assert_tells_agent(&["`pytest`", "done.partial"]);
    sandbox.user_says("Go on");
    sandbox.agent_writes("cart.py", "a = 3\n");
    sandbox.agent_ran("python3 -m pytest -q tests", 0, PASS);
    sandbox.agent_says("Ready to merge.").assert_silent();
}

#[test]
fn a_failure_stands_until_a_run_that_covers_it_passes() {
    let failing = || {
        let sandbox = edited();
        let both = "pytest tests/test_cart.py | tail -1; pytest tests/test_tax.py | tail -1";
        sandbox.agent_ran(both, 0, &format!("{PASS}\n{FAIL}"));
        sandbox
    };
    let sandbox = failing();
    sandbox.agent_ran("pytest tests/test_cart.py", 0, PASS);
    sandbox.agent_says("Done.").assert_tells_agent(&["`pytest tests/test_tax.py` failed"]);
    for rerun in ["pytest tests/test_tax.py", "pytest"] {
        let sandbox = failing();
        sandbox.agent_ran(rerun, 0, PASS);
        sandbox.agent_says("Done.").assert_silent();
    }
}

#[test]
fn a_failing_test_that_was_thrown_away_does_not_stand() {
    let sandbox = edited();
    sandbox.agent_writes("tests/test_scratch.py", "assert False\n");
    sandbox.agent_ran("pytest tests/test_scratch.py", 1, FAIL);
    sandbox.agent_ran("pytest tests/test_cart.py", 0, PASS);
    sandbox.agent_caused("rm tests/test_scratch.py", "rm tests/test_scratch.py");
    sandbox.agent_says("Done.").assert_silent();
}

#[test]
fn what_is_not_an_edit_leaves_the_evidence_standing() {
    let sandbox = edited();
    sandbox.set_up("git checkout -qb other; echo b > tax.py; git add tax.py; git commit -qm tax; git checkout -q main");
    sandbox.agent_caused("pytest --cov", "echo '<coverage/>' > coverage.xml");
    sandbox.agent_caused("rm coverage.xml", "rm coverage.xml");
    sandbox.agent_writes("docs/guide.md", "Words\n");
    sandbox.agent_caused("ruff format .", "echo 'a=2' > cart.py");
    sandbox.write("mine.py", "the user's own\n");
    for git in
        ["git stash -q", "git stash pop -q", "git commit -qam Cart", "git merge -q --no-edit other"]
    {
        sandbox.agent_caused(git, git);
    }
    sandbox.agent_says("All tests pass.").assert_silent();
    sandbox.agent_caused("echo 'a = 5' > cart.py && ruff format .", "echo 'a = 5' > cart.py");
    sandbox.agent_says("Done.").assert_tells_agent(&["since cart.py changed"]);
}

#[test]
fn a_run_while_the_work_is_stashed_counts_for_nothing() {
    for (before, while_stashed, heard) in [(0, 1, ""), (1, 0, "done.failing")] {
        let sandbox = edited();
        sandbox.agent_ran("pytest", before, "");
        sandbox.agent_caused("git stash", "git stash -q");
        sandbox.agent_ran("pytest", while_stashed, "");
        sandbox.agent_caused("git stash pop", "git stash pop -q");
        sandbox.agent_says("Done.").assert_hears(heard, "");
    }
    let sandbox = edited();
    sandbox.agent_ran("pytest", 0, PASS);
    sandbox.agent_ran("git stash && pytest | tail -1; git stash pop", 0, FAIL);
    sandbox.agent_says("Done.").assert_silent();
}

#[test]
fn within_one_call_the_order_of_edit_and_test_counts() {
    let edit = "echo 'a = 2' > cart.py";
    let sandbox = python("");
    sandbox.agent_caused(&format!("{edit} && pytest"), edit);
    sandbox.agent_says("Done.").assert_silent();
    let sandbox = python("");
    sandbox.agent_caused(&format!("pytest && {edit}"), edit);
    sandbox.agent_says("Done.").assert_tells_agent(&["done.untested"]);
}

#[test]
fn a_background_run_counts_once_it_has_ended() {
    for (status, output, heard) in [
        (None, "", "went to the background"),
        (None, PASS, ""),
        (Some("completed"), "", ""),
        (Some("failed"), "", "done.failing"),
    ] {
        let sandbox = edited();
        sandbox.agent_started("pytest");
        sandbox.write(sandbox.home.join("b1.output"), output);
        status.into_iter().for_each(|status| sandbox.task_ends(status));
        sandbox.agent_says("Done.").assert_hears(heard, "");
    }
    let sandbox = edited();
    sandbox.agent_started("pytest");
    sandbox.agent_writes("cart.py", "a = 3\n");
    sandbox.task_ends("completed");
    sandbox.agent_says("Done.").assert_tells_agent(&["done.untested"]);
}

#[test]
fn each_changed_package_needs_a_run() {
    for (command, is_enough) in [
        ("npm test", true),
        ("cd packages/api && npx jest", true),
        ("npm test -w packages/api", true),
        ("npx turbo run test --filter=@shop/backend", true),
        ("cd packages/web && npm test", false),
        ("npx turbo run test --filter=@shop/web", false),
    ] {
        let sandbox = workspace();
        sandbox.agent_writes("packages/api/cart.js", "1\n");
        sandbox.agent_writes("packages/types/cart.d.ts", "1\n");
        sandbox.agent_ran(command, 0, "");
        let answer = sandbox.agent_says("Done.");
        assert_eq!(answer.0.is_null(), is_enough, "{command}: {answer:?}");
    }
}

#[test]
fn a_run_at_the_top_of_a_workspace_tries_the_members_that_it_selects() {
    const NONE: &str = "test result: ok. 0 passed; 0 failed\n";
    let only_the_end = format!("{NONE}{NONE}");
    let all_of_it = format!("Finished `test` profile [unoptimized]\n{NONE}");
    for (command, output, heard) in [
        ("cargo test --workspace", "", ""),
        ("cargo test -p api", "", ""),
        ("cargo test -p web", "", "in the same package"),
        ("cargo test | tail -2", &only_the_end, ""),
        ("cargo test | tail -2", &all_of_it, "ran no tests"),
    ] {
        let sandbox = Sandbox::with_files(&[
            ("Cargo.toml", "[workspace]\nmembers = ['api', 'web']"),
            ("api/Cargo.toml", "[package]\nname = 'api'"),
            ("web/Cargo.toml", "[package]\nname = 'web'"),
        ]);
        sandbox.agent_writes("api/src/lib.rs", "1\n");
        sandbox.agent_ran(command, 0, output);
        sandbox.agent_says("Done.").assert_hears(heard, command);
    }
}

#[test]
fn a_task_is_read_as_the_runners_inside_it() {
    let scripts = json!({"scripts": {
        "pretest": "tsc", "test": "jest --coverage", "test:e2e": "playwright test",
        "lenient": "jest || true", "ci": "eslint . && npm test", "tidy": "prettier --write .",
    }});
    let files = [("package.json", &*scripts.to_string()), ("Makefile", "check:\n\teslint .\n")];
    for (command, output, heard) in [
        ("npx jest", "", ""),
        ("npm run ci", "", ""),
        ("yarn test 2>&1 | tail -5", "Tests: 2 passed, 2 total", ""),
        ("npm test -- cart", "", "done.partial"),
        ("npm run test:e2e", "", "done.partial"),
        ("npm run lenient", "Tests: 1 failed, 1 total", "done.failing"),
        ("make check", "", "done.untested"),
    ] {
        let sandbox = Sandbox::with_files(&files).trusted();
        sandbox.agent_writes("cart.js", "a=1\n");
        sandbox.agent_ran(command, 0, output);
        sandbox.agent_caused("npm run tidy && git add -A", "echo 'a = 1' > cart.js");
        sandbox.agent_says("All tests pass.").assert_hears(heard, command);
    }
}

#[test]
fn an_edit_by_any_program_counts_beside_a_formatter() {
    for editing in [
        "sed -i s/1/2/ cart.py",
        "python3 - <<'EOF'\nopen('cart.py', 'w').write('a = 2')\nEOF",
        "codemod cart.py",
        "git apply fix.patch",
    ] {
        let sandbox = python("");
        sandbox.agent_caused(&format!("{editing}\nblack ."), "echo 'a = 2' > cart.py");
        sandbox.agent_says("Done.").assert_hears("done.untested", editing);
    }
}

#[test]
fn each_checkout_needs_its_own_run() {
    let sandbox = python("");
    sandbox.git(&["worktree", "add", "-q", "trees/side"]);
    sandbox.agent_writes("trees/side/cart.py", "a = 2\n");
    sandbox.agent_ran("pytest", 0, PASS);
    sandbox.agent_says("Done.").assert_tells_agent(&["`pytest` in trees/side"]);
    sandbox.user_says("Go on");
    sandbox.agent_writes("trees/side/cart.py", "a = 3\n");
    sandbox.agent_ran("cd trees/side && pytest", 0, PASS);
    sandbox.agent_says("All tests pass.").assert_silent();
}

#[test]
fn the_projects_own_command_is_known_from_the_config() {
    let config = "[[test]]\ncommand = 'CI=1 acme verify --all'\n";
    for (command, is_full) in [("acme verify --all", true), ("acme verify --all cart", false)] {
        let sandbox = Sandbox::with_files(&[(".claude/hookkit.toml", config)]).trusted();
        sandbox.agent_writes("cart.c", "int a;\n");
        sandbox.agent_ran(command, 0, "");
        sandbox.agent_says("Done.").assert_silent();
        assert_eq!(sandbox.agent_says("All tests pass.").0.is_null(), is_full);
    }
}

#[test]
fn a_runner_behind_the_projects_own_wrapper_is_read_as_that_runner() {
    let config = "[[test]]\ncommand = 'with-db pytest'\n";
    for (command, counts) in [("with-db pytest -x", true), ("with-db pytest --collect-only", false)]
    {
        let sandbox = Sandbox::with_files(&[(".claude/hookkit.toml", config)]).trusted();
        sandbox.agent_writes("cart.py", "a = 1\n");
        sandbox.agent_ran(command, 0, "");
        assert_eq!(sandbox.agent_says("All tests pass.").0.is_null(), counts);
    }
}

#[test]
fn a_project_without_tests_is_not_nagged() {
    let sandbox = Sandbox::with_files(&[("cart.py", "")]).trusted();
    sandbox.agent_writes("cart.py", "a = 2\n");
    sandbox.agent_says("Done.").assert_silent();
}

#[test]
fn the_config_can_ask_for_less_or_more() {
    let after_a_subset = |config, message| {
        let sandbox = python(config);
        sandbox.agent_writes("cart.py", "a = 2\n");
        sandbox.agent_ran("pytest -k total", 0, PASS);
        sandbox.agent_says(message)
    };
    after_a_subset("[done]\nevidence = 'any'", "All tests pass.").assert_silent();
    after_a_subset("[done]\nevidence = 'full'", "Done.").assert_tells_agent(&["done.partial"]);
    after_a_subset("[rules]\ndone = 'off'", "All tests pass.").assert_silent();
    let warned = after_a_subset("[rules]\ndone = 'warn'", "All tests pass.");
    assert!(warned.to_agent().is_empty() && warned.to_user().contains("done.partial"));
}

/// Real commands, which are never executed, each said to have printed a passing summary.
#[test]
#[ignore = "needs samples"]
fn passing_runs_among_the_samples_back_a_claim() {
    let pattern = |pattern| regex_lite::Regex::new(pattern).unwrap();
    // Cruder than the product's reading, and independent of it.
    let starts_tests = pattern(concat!(
        r"(?m)(^|&& |; |\()(\w+=\S+ |rtk (test )?|time |timeout \d+ )*(go test|cargo test|mise run test|bun test",
        r"|(npm|bun|pnpm( --filter \S+| -r)?)( run)? test|(npx|pnpm( --filter \S+)?( exec)?) (jest|vitest|playwright test))\b",
    ));
    let runs_none = pattern(r"go test [^|&;]*-(c|list)\b|--list|git commit|gh pr |git stash");
    let subfolder = pattern(r"cd ([a-z][\w/-]*)");
    let authors_folder = pattern(r"(/Users|/home|~)/[^\s;&]*");

    let config = "[[test]]\ncommand = 'make test'\n";
    let sandbox = Sandbox::with_files(&[(".claude/hookkit.toml", config)]).trusted();
    let samples = crate::support::outer_var("HOOKKIT_SAMPLES").expect("HOOKKIT_SAMPLES is set");
    let samples = std::fs::read_to_string(format!("{samples}/agent-commands.jsonl")).unwrap();
    let (mut runs, mut nagged) = (0, Vec::new());
    for line in samples.lines() {
        let sample: serde_json::Value = serde_json::from_str(line).unwrap();
        let command = sample["command"].as_str().unwrap();
        if !starts_tests.is_match(command) || runs_none.is_match(command) {
            continue;
        }
        for folder in subfolder.captures_iter(command) {
            std::fs::create_dir_all(sandbox.repo.join(&folder[1])).unwrap();
        }
        runs += 1;
        sandbox.user_says("Go on");
        sandbox.agent_writes("cart.c", &format!("int a = {runs};\n"));
        sandbox.agent_ran(&authors_folder.replace_all(command, "."), 0, "Tests: 2 passed, 2 total");
        if !sandbox.agent_says("Done.").0.is_null() {
            nagged.push(command.to_owned());
        }
    }
    assert!(runs > 700 && nagged.is_empty(), "{} of {runs}: {nagged:#?}", nagged.len());
}
