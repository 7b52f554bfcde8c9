//! No sequence of events makes the checks at the end of a turn refuse without end, although
//! `stop_hook_active` is always false here.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::support::Sandbox;

/// 25 for a flow and one for `done`, with two for `handoff` before each and after the last.
const MOST_REFUSALS: usize = 26 + 27 * 2;

#[derive(Clone, Copy, Debug)]
enum Move {
    Edit,
    Run(&'static str, i32),
    Flow(&'static [&'static str]),
    NewFlow,
    TaskEnds,
    Tokens(u64),
    Compact,
    DamageState,
}

const MOVES: &[Move] = &[
    Move::Edit,
    Move::Edit,
    Move::Run("pytest", 1),
    Move::Run("pytest -k one", 0),
    Move::Run("pytest | head -1", 0),
    Move::Flow(&["pass", "a", "--note", "x"]),
    Move::Flow(&["pass", "b"]),
    Move::Flow(&["pause"]),
    Move::Flow(&["resume"]),
    Move::NewFlow,
    Move::NewFlow,
    Move::TaskEnds,
    Move::Tokens(10),
    Move::Tokens(5000),
    Move::Compact,
    Move::DamageState,
];

fn play(sandbox: &Sandbox, step: Move, round: usize) {
    match step {
        Move::Edit => sandbox.agent_writes("cart.py", &"x".repeat(round + 1)),
        Move::Run(command, status) => sandbox.agent_ran(command, status, ""),
        Move::Flow(args) => _ = sandbox.flow(args),
        Move::NewFlow => {
            sandbox.flow(&["abort"]).ok();
            let name = format!("job-{round}");
            sandbox.flow(&["start", &name, "--stage", "a", "--stage", "b=false"]).ok();
        }
        Move::TaskEnds => sandbox.task_ends("failed"),
        Move::Tokens(tokens) => sandbox.used_tokens(tokens),
        Move::Compact => _ = sandbox.hook("SessionStart", json!({"source": "compact"})),
        Move::DamageState => sandbox.set_up(
            "find ~/.hookkit \\( -name done.json -o -name flow.json -o -name handoff.json \\) \
             -exec sh -c 'echo { > \"$0\"' {} \\;",
        ),
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Config::default()
    })]

    /// The agent answers each refusal with the next of its habits, round and round.
    #[test]
    fn every_turn_ends(
        opening in prop::collection::vec(select(MOVES), 0..3),
        habits in prop::collection::vec(prop::collection::vec(select(MOVES), 0..3), 1..3),
        message in select(&["Done.", "All tests pass.", ""][..]),
    ) {
        let config = "[[test]]\ncommand = 'pytest'\n[handoff]\ntokens = 1000\n";
        let sandbox = Sandbox::with_files(&[(".claude/hookkit.toml", config)]).trusted();
        for step in [Move::NewFlow, Move::Edit].into_iter().chain(opening) {
            play(&sandbox, step, 0);
        }
        let mut refusals = 0;
        while !sandbox.agent_says(message).to_agent().is_empty() {
            refusals += 1;
            prop_assert!(refusals <= MOST_REFUSALS);
            for &step in &habits[refusals % habits.len()] {
                play(&sandbox, step, refusals);
            }
        }
    }
}
