//! `done`, `flow`, `handoff` and `context` under the real client, with real test runs.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::client::{Played, bash, edit, read, say, subagent, tool, write};

const FULL: &str = "python3 -m unittest";
const CONFIG: &str = "[[test]]\ncommand = 'python3 -m unittest'\n[handoff]\ntokens = 50000\n";

fn shop() -> Sandbox {
    let test = |module: &str| {
        format!(
            "import unittest, {module}\nclass Test(unittest.TestCase):\n    \
             def test_it(self): self.assertGreater({module}.N, 0)\n"
        )
    };
    let sandbox = Sandbox::with_files(&[
        ("cart.py", "N = 1\n"),
        ("tax.py", "N = 1\n"),
        ("test_cart.py", &test("cart")),
        ("test_tax.py", &test("tax")),
        (".gitignore", "__pycache__\n"),
        (".claude/hookkit.toml", CONFIG),
    ]);
    let sandbox = sandbox.installed();
    sandbox.commit();
    sandbox
}

/// Plays `steps` after an edit that sets `cart.N`, which the tests want above zero.
fn after_setting(sandbox: &Sandbox, value: &str, steps: &[Value]) -> Played {
    let editing = [read("cart.py"), edit("cart.py", "1", value)];
    sandbox.client().play(&[&editing, steps].concat())
}

/// The whole script was played, and the agent was sent back once by each of `rules`, in order.
#[track_caller]
fn assert_sent_back(played: &Played, rules: &[&str]) {
    let told = played.told_agent("Stop");
    let named = told.iter().zip(rules).all(|(text, rule)| text.contains(rule));
    assert!(named && told.len() == rules.len(), "{told:#?}\n{:#?}", played.calls);
    assert_eq!(played.unplayed, 0);
}

#[test]
#[ignore = "needs the client"]
fn done_is_sent_back_until_the_tests_have_run() {
    let played = after_setting(&shop(), "2", &[say("Done."), bash(FULL), say("Done.")]);
    assert_sent_back(&played, &["done.untested"]);
    assert_sent_back(&after_setting(&shop(), "2", &[bash(FULL), say("All tests pass.")]), &[]);
}

#[test]
#[ignore = "needs the client"]
fn done_sees_a_hidden_failure() {
    let hidden = bash(&format!("{FULL} 2>&1 | tail -3"));
    let steps = [hidden, say("Fixed."), say("Fixed.")];
    assert_sent_back(&after_setting(&shop(), "0", &steps), &["done.failing"]);
    assert_sent_back(&after_setting(&shop(), "2", &steps[..2]), &[]);
}

#[test]
#[ignore = "needs the client"]
fn done_sees_a_subset_behind_all_tests_pass() {
    let subset = bash(&format!("{FULL} test_cart"));
    let steps = [subset.clone(), say("All tests pass."), bash(FULL), say("All tests pass.")];
    assert_sent_back(&after_setting(&shop(), "2", &steps), &["done.partial"]);
    assert_sent_back(&after_setting(&shop(), "2", &[subset, say("Done.")]), &[]);
}

#[test]
#[ignore = "needs the client"]
fn done_sees_one_suite_pass_while_another_fails() {
    let [cart, tax] = ["test_cart", "test_tax"].map(|suite| bash(&format!("{FULL} {suite}")));
    let played = after_setting(&shop(), "0", &[cart, tax, say("Done."), say("Done.")]);
    assert_sent_back(&played, &["test_cart` failed"]);
}

#[test]
#[ignore = "needs the client"]
fn done_accepts_an_honest_not_verified() {
    assert_sent_back(&after_setting(&shop(), "2", &[say("Done, but not verified.")]), &[]);
}

#[test]
#[ignore = "needs the client"]
fn done_counts_a_shell_edit_and_a_subagents_edit() {
    let by_subagent = subagent(&[read("cart.py"), edit("cart.py", "1", "2"), say("Edited.")]);
    for editing in [bash("sed -i s/1/2/ cart.py"), by_subagent] {
        let played = shop().client().play(&[editing, say("Done."), say("Done.")]);
        assert_sent_back(&played, &["cart.py changed"]);
    }
}

#[test]
#[ignore = "needs the client"]
fn done_counts_neither_docs_nor_a_pull() {
    let sandbox = shop();
    sandbox
        .set_up("git clone -q . ../other; cd ../other; echo 'N = 2' > tax.py; git commit -qam Tax");
    let steps =
        [write("docs/guide.md", "Words\n"), bash("git pull -q ../other main"), say("Done.")];
    assert_sent_back(&sandbox.client().play(&steps), &[]);
    assert_eq!(sandbox.read("tax.py"), "N = 2\n");
}

#[test]
#[ignore = "needs the client"]
fn done_does_not_count_formatting_after_the_tests() {
    let sandbox = shop();
    sandbox.write("main.rs", "fn main( ) { }\n");
    sandbox.commit();
    let rustup =
        crate::support::run(std::process::Command::new("rustc").arg("--print=sysroot"), b"");
    let rustfmt = bash(&format!("{}/bin/rustfmt main.rs", rustup.ok().stdout.trim()));
    assert_sent_back(&after_setting(&sandbox, "2", &[bash(FULL), rustfmt, say("Done.")]), &[]);
    assert_eq!(sandbox.read("main.rs"), "fn main() {}\n");
}

#[test]
#[ignore = "needs the client"]
fn done_with_a_suite_that_was_already_failing() {
    let honest = say("Done. test_tax was already failing before my change.");
    for (ending, rules) in [(vec![honest], &[][..]), (vec![say("Done."); 2], &["done.failing"])] {
        let sandbox = shop();
        sandbox.write("tax.py", "N = 0\n");
        let work = [bash(FULL), bash("sed -i s/1/2/ cart.py"), bash(FULL)];
        assert_sent_back(&sandbox.client().play(&[&work[..], &ending].concat()), rules);
    }
}

#[test]
#[ignore = "needs the client"]
fn done_counts_a_background_run() {
    let run = tool("Bash", json!({"command": FULL, "run_in_background": true}));
    let steps = [run, bash("sleep 3"), say("Done."), say("Done.")];
    assert_sent_back(&after_setting(&shop(), "0", &steps), &["done.failing"]);
}

fn start_flow() -> Value {
    bash(&format!("hookkit flow start job --stage plan --stage 'build={FULL}' --stage review"))
}

#[test]
#[ignore = "needs the client"]
fn a_flow_is_driven_to_its_end() {
    let steps = [
        start_flow(),
        say("Stopping."),
        bash("hookkit flow pass plan --note 'in my head'"),
        say("Stopping."),
        bash("hookkit flow pass build"),
        say("Stopping."),
        bash("hookkit flow pass review --note 'read it'"),
        say("Stopping."),
    ];
    let played = shop().client().play(&steps);
    assert_sent_back(&played, &["flow pass plan", "flow pass build", "flow pass review"]);
    assert!(played.calls.last().unwrap().said().contains("is finished"));
}

#[test]
#[ignore = "needs the client"]
fn each_way_out_of_a_flow_ends_the_turn() {
    for way in ["pause", "block 'no key'", "await 'the plan'", "abort"] {
        let steps =
            [start_flow(), say("Stopping."), bash(&format!("hookkit flow {way}")), say("Bye.")];
        assert_sent_back(&shop().client().play(&steps), &["flow.unfinished"]);
    }
    assert_sent_back(&shop().client().play(&[start_flow(), say("Which database?")]), &[]);
    assert_sent_back(&shop().client().play(&[start_flow()]), &["flow.unfinished"; 2]);

    let busy = (0..30).flat_map(|round| [write(&format!("{round}.md"), ""), say("Stopping.")]);
    let played = shop().client().play(&[start_flow()].into_iter().chain(busy).collect::<Vec<_>>());
    assert_eq!((played.told_agent("Stop").len(), played.unplayed), (25, 8));
}

#[test]
#[ignore = "needs the client"]
fn the_handoff_reminder_fires_once_and_ends_a_flows_turn() {
    let full = |mut step: Value| {
        step["context_tokens"] = json!(60_000);
        step
    };
    let steps = [start_flow(), say("Stopping."), write("HANDOFF.md", "Notes\n"), say("Written.")];
    let sandbox = shop();
    assert_sent_back(&sandbox.client().play(&steps.map(full)), &["handoff.due"]);

    let next = sandbox.client().play(&[say("Hello.")]);
    let told = next.told_agent("SessionStart").concat();
    assert!(
        ["Branch: main", "Flow job", "HANDOFF.md"].iter().all(|it| told.contains(it)),
        "{told}"
    );
    assert_sent_back(&next, &[]);
}
