//! The shell is followed as it would run: words, control flow, directories and wrappers.

use proptest::prelude::*;

use crate::support::{Sandbox, seeded};

#[test]
fn words() {
    Sandbox::fixture().assert_cases("words");
}

#[test]
fn control_flow() {
    Sandbox::fixture().assert_cases("control-flow");
}

#[test]
fn wrappers() {
    Sandbox::fixture().assert_cases("wrappers");
}

#[test]
fn long_input_is_judged_to_its_end() {
    let variables: String = (0..2000).map(|at| format!("some-tool && v{at}=1; ")).collect();
    let operands: String = (0..2000).map(|at| format!(" f{at}")).collect();
    let deep = "a/".repeat(25_000);
    Sandbox::fixture().assert_rows(&format!(
        "stop loss :: d=wip; {variables} rm -rf $d
         stop loss :: rm -rf {operands} wip
         stop loss :: mkdir -p {deep}; rm -rf {deep} wip"
    ));
}

/// `COMMAND` stands for the command, and `QUOTED` for it as one word.
const WRAPPINGS: &[&str] = &[
    "bash -c QUOTED",
    "eval QUOTED",
    "echo QUOTED | sh",
    "sudo -u me env A=1 timeout 5 zsh -ec QUOTED",
    "trap QUOTED EXIT",
    "code=QUOTED; sh -c \"$code\"",
    "(\nCOMMAND\n) 2>&1 | tail -5",
    "{\nCOMMAND\n} &",
    "if some-tool; then\nCOMMAND\nfi",
    "for i in 1; do\nCOMMAND\ndone",
    "x=$(\nCOMMAND\n)",
    "cd . && true; true | true | true\nCOMMAND",
];

#[test]
fn wrapping_or_requoting_never_weakens_a_verdict() {
    let sandbox = Sandbox::fixture();
    let commands = [
        "rm -rf wip",
        "git reset --hard",
        "rm -rf /",
        "terraform destroy",
        "cp README.md Cargo.lock",
    ];
    let quotings = ["WORD", "'WORD'", "\"WORD\"", "\\WORD", "$'WORD'", "\"\"WORD''"];
    let select = |items: &[&'static str]| prop::sample::select(items.to_vec());
    let cases =
        (select(&commands), select(&quotings), prop::collection::vec(select(WRAPPINGS), 0..4));
    let strictness = |command: &str| {
        let answer = sandbox.guard(command);
        assert!(!answer.reason().contains("[guard."), "{command}: {answer:?}");
        ["pass", "ask", "deny"].iter().position(|&known| known == answer.decision())
    };
    let property = |(plain, quoting, wrappings): (&str, &str, Vec<&str>)| {
        let words: Vec<_> = plain.split(' ').map(|word| quoting.replace("WORD", word)).collect();
        let wrapped = wrappings.iter().fold(words.join(" "), |inner, wrapping| {
            wrapping.replace("QUOTED", &hookkit::text::quote(&inner)).replace("COMMAND", &inner)
        });
        prop_assert!(
            strictness(plain) > Some(0) && strictness(&wrapped) >= strictness(plain),
            "{wrapped}"
        );
        Ok(())
    };
    seeded(120).run(&cases, property).unwrap();
}
