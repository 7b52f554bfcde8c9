//! Whether a run passed, from the call's exit status where that tells and else from its output.

use serde::{Deserialize, Serialize};

use super::runs::TestRun;
use crate::event::Ending;
use crate::stack::test_runners::{self, Selection, Signal};
use crate::text;

/// How much of a log file's end to read.
pub const LOG_TAIL: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    Failed,
    NoTests,
    /// Neither the exit status nor the output that was kept tells.
    Hidden,
    Interrupted,
    Running,
}

/// The outcome of each of one call's runs.
pub fn of_runs(runs: &[TestRun], ending: &Ending, output: &str) -> Vec<Outcome> {
    let lines = output.lines().count();
    let judge = |(position, run): (usize, &TestRun)| {
        let alike = |runs: &[TestRun]| runs.iter().filter(|it| runners(it) == runners(run)).count();
        let said = signals(run, output, alike(runs) == runs.len());
        let said = share_of(said, alike(&runs[..position]), alike(runs));
        let is_cut = |kept: Option<usize>| kept.is_some_and(|kept| lines >= kept);
        let start_cut = is_cut(run.tail) && !test_runners::shows_start(output);
        let mut logs = run.logs.iter().filter(|log| log.is_file());
        let logged = logs.find_map(|log| text::read_tail(log, LOG_TAIL).ok());
        match logged.map(|log| signals(run, &log, true)).filter(|logged| !logged.is_empty()) {
            Some(logged) => decide(run, ending, by_output(run, &logged, false, false)),
            None => decide(run, ending, by_output(run, &said, start_cut, is_cut(run.head))),
        }
    };
    runs.iter().enumerate().map(judge).collect()
}

/// Runs that print alike get a summary each, in order, unless the summaries cannot be told apart.
fn share_of(said: Vec<Signal>, position: usize, runs: usize) -> Vec<Signal> {
    let is_summary = |said: &Signal| matches!(said, Signal::Passed | Signal::Failed);
    let summaries: Vec<_> = said.iter().copied().filter(is_summary).collect();
    let only_passes = !said.is_empty() && said.iter().all(|&said| said == Signal::Passed);
    if runs > 1 && (summaries.len() == runs || only_passes && summaries.len() < runs) {
        summaries.get(position).copied().into_iter().collect()
    } else {
        said
    }
}

fn runners(run: &TestRun) -> Vec<Option<&str>> {
    run.selections.iter().map(|selection| selection.runner.as_deref()).collect()
}

fn signals(run: &TestRun, output: &str, all_its_own: bool) -> Vec<Signal> {
    let said = test_runners::signals(output, &runners(run));
    // A reporter or a wrapper may have put the summary in other words.
    if said.is_empty() && all_its_own { test_runners::signals(output, &[None]) } else { said }
}

/// What the output says, and whether it has a summary of failures.
fn by_output(run: &TestRun, said: &[Signal], start_cut: bool, end_cut: bool) -> (Outcome, bool) {
    let has = |signal| said.contains(&signal);
    let has_one_summary = matches!(&run.selections[..], [only] if only.has_one_summary());
    let hides_failures =
        run.sifted || run.tail == Some(1) && run.selections.iter().any(Selection::ends_on_passes);
    let outcome = if has(Signal::Failed) || has(Signal::Trouble) {
        Outcome::Failed
    } else if end_cut && !has_one_summary || hides_failures {
        Outcome::Hidden
    } else if has(Signal::Passed) {
        Outcome::Passed
    } else if has(Signal::Empty) {
        Outcome::NoTests
    } else if has(Signal::EmptyPart) {
        // `cargo test | tail -3` shows only the doc-tests, but a failure would have had the last word.
        match (start_cut, run.selections.iter().any(Selection::is_filtered_by_name)) {
            (true, false) => Outcome::Passed,
            (true, true) => Outcome::Hidden,
            (false, _) => Outcome::NoTests,
        }
    } else if has(Signal::Finished) && !end_cut {
        Outcome::Passed
    } else {
        Outcome::Hidden
    };
    (outcome, has(Signal::Failed))
}

fn decide(run: &TestRun, ending: &Ending, (read, sums_up_failures): (Outcome, bool)) -> Outcome {
    match (ending, read) {
        (Ending::Background { .. }, _) => Outcome::Running,
        (_, Outcome::NoTests) => Outcome::NoTests,
        // A script can swallow its runner's status, but a runner's own is beyond doubt.
        (Ending::Succeeded, _) if run.status.shows_success => {
            let swallowed = sums_up_failures && !run.status.from_runners;
            if swallowed { Outcome::Failed } else { Outcome::Passed }
        }
        (Ending::Failed, _) if run.status.shows_failure => Outcome::Failed,
        (Ending::Interrupted, Outcome::Passed | Outcome::Hidden) => Outcome::Interrupted,
        _ => read,
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::super::runs::Status;
    use super::*;

    /// What a real runner printed. In the files, `>>> OUTCOME EXIT-STATUS COMMAND` starts each.
    struct Capture {
        run: TestRun,
        outcome: Outcome,
        ending: Ending,
        output: String,
    }

    fn captures() -> Vec<Capture> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runner_output");
        let files = folder.read_dir().unwrap().map(|file| text::read(&file.unwrap().path()));
        let all: String = files.map(Result::unwrap).collect();
        let capture = |section: &str| {
            let (header, output) = section.split_once('\n').unwrap();
            let words = shlex::split(header).unwrap();
            let selection = test_runners::recognise(&words[2..], Path::new("/nowhere"));
            let run = TestRun {
                command: header.to_owned(),
                cwd: "/nowhere".into(),
                selections: vec![selection.expect(header)],
                status: Status { shows_success: false, from_runners: false, shows_failure: false },
                head: None,
                tail: None,
                sifted: false,
                logs: Vec::new(),
            };
            let outcome = match words[0].as_str() {
                "passed" => Outcome::Passed,
                "failed" => Outcome::Failed,
                _ => Outcome::NoTests,
            };
            let ending = if words[1] == "0" { Ending::Succeeded } else { Ending::Failed };
            Capture { run, outcome, ending, output: output.to_owned() }
        };
        let captures: Vec<_> = all.split(">>> ").skip(1).map(capture).collect();
        assert!(captures.len() > 100);
        captures
    }

    fn judge(run: &TestRun, ending: &Ending, output: &str) -> Outcome {
        of_runs(std::slice::from_ref(run), ending, output)[0]
    }

    #[test]
    fn real_output_is_read_with_and_without_its_exit_status() {
        let mut wrong = Vec::new();
        for Capture { mut run, outcome, ending, output } in captures() {
            let mut got = vec![judge(&run, &Ending::Succeeded, &output)];
            run.status = Status { shows_success: true, from_runners: false, shows_failure: true };
            got.push(judge(&run, &ending, &output));
            if got != [outcome; 2] {
                wrong.push(format!("{}: {got:?}", run.command));
            }
        }
        assert_eq!(wrong, [""; 0]);
    }

    #[test]
    fn real_output_is_read_from_behind_a_task_that_labels_each_line() {
        let mut wrong = Vec::new();
        let direct = captures().into_iter().filter(|it| it.run.selections[0].runner.is_some());
        let labels = ["@shop/api:test: ", "packages/api test: ", "[test] ", "web-1  | "];
        for (Capture { mut run, outcome, output, .. }, label) in direct.zip(labels.iter().cycle()) {
            run.selections[0].runner = None;
            let labelled: Vec<_> = output.lines().map(|line| format!("{label}{line}")).collect();
            let got = judge(&run, &Ending::Succeeded, &labelled.join("\r\n"));
            if got != outcome {
                wrong.push(format!("{}: {got:?}", run.command));
            }
        }
        assert_eq!(wrong, [""; 0]);
    }

    #[test]
    fn no_cut_of_a_failed_run_reads_as_a_pass() {
        let mut wrong = Vec::new();
        for capture in captures().into_iter().filter(|it| it.outcome == Outcome::Failed) {
            let lines: Vec<_> = capture.output.lines().collect();
            for kept in [1, 3, 5, 10, 20].into_iter().filter(|&kept| kept < lines.len()) {
                let head = (TestRun { head: Some(kept), ..capture.run.clone() }, &lines[..kept]);
                let end = &lines[lines.len() - kept..];
                for (run, lines) in
                    [head, (TestRun { tail: Some(kept), ..capture.run.clone() }, end)]
                {
                    if judge(&run, &Ending::Succeeded, &(lines.join("\n") + "\n"))
                        == Outcome::Passed
                    {
                        wrong.push(format!("{}: {:?} {:?}", run.command, run.head, run.tail));
                    }
                }
            }
        }
        assert_eq!(wrong, [""; 0]);
    }
}
