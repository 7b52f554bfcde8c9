//! The lines by which runners tell how a run ended.

use regex_lite::Regex;

use self::Signal::{Empty, EmptyPart, Failed, Finished, Passed, Trouble};

/// What one line says, in the order in which the patterns are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// A summary with failures.
    Failed,
    /// No test ran, or the runner is missing.
    Empty,
    /// A sign of failure short of a summary: one test, the build, or a task runner's verdict.
    Trouble,
    /// One package or binary of several has no tests.
    EmptyPart,
    /// A summary with passes and no failures.
    Passed,
    /// Success, whether or not any test ran.
    Finished,
}

/// Stands for every runner.
const ALL: &str = "*";
/// Stands for a task or a script, which may print in any runner's style or in its own.
const UNKNOWN: &str = "?";

/// By runner, patterns for the start of a line. `N` is a number above zero.
const LINES: &[(&str, Signal, &str)] = &[
    ("python", Failed, r"=* ?(\d+ \w+, )*N (failed|errors?)\b.* in [\d.]+ ?s|FAILED \(\w+"),
    (
        "python",
        Empty,
        r"=* ?no tests ran|Ran 0 tests|NO TESTS RAN|ERROR: (usage|file or dir|not found)",
    ),
    ("python", Empty, r"=* ?(\d+ (skipped|deselected|warnings?),? )+in [\d.]+ ?s"),
    (
        "python",
        Trouble,
        r"(FAILED|ERROR) \S+\.py|(FAIL|ERROR): \w+ \(|\S+::\S+ FAILED|=+ FAILURES =+",
    ),
    ("python", Trouble, r"ImportError while loading conftest|FAIL Required test coverage"),
    ("python", Passed, r"=* ?N passed\b.* in [\d.]+ ?s"),
    ("python", Finished, r"OK( \(.*\))?$"),
    ("jest", Failed, r"Tests: +N failed"),
    ("jest", Empty, r"No tests found|Tests: +\d+ skipped, \d+ total"),
    ("jest", Trouble, r"Test Suites: +N failed|FAIL +\S|Jest: .*coverage threshold"),
    ("jest", Passed, r"Tests: +(\d+ \w+, )*N passed"),
    ("vitest", Failed, r"Tests +N failed"),
    ("vitest", Empty, r"No test files found|Tests +\d+ skipped \("),
    ("vitest", Trouble, r"Test Files +N failed|FAIL +\S|Errors +N errors?$"),
    ("vitest", Passed, r"Tests +N passed"),
    ("node", Failed, r"(#|ℹ) (fail|cancelled) N$"),
    ("node", Empty, r"(#|ℹ) pass 0$|Could not find '"),
    ("node", Trouble, r"not ok \d+ [^#]*$|✖ "),
    ("node", Passed, r"(#|ℹ) pass N$"),
    ("node", Finished, r"(#|ℹ) fail 0$"),
    ("bun", Failed, r"N fail$"),
    ("bun", Empty, r"No tests found|error: regex .* matched 0 tests|0 pass$"),
    ("bun", Trouble, r"\(fail\) |N errors?$"),
    ("bun", Passed, r"N pass$"),
    ("bun", Finished, r"0 fail$"),
    ("deno", Failed, r"FAILED \| \d+ passed"),
    ("deno", Empty, r"ok \| 0 passed|error: No test modules found"),
    ("deno", Trouble, r"error: (Test failed|Type checking failed)"),
    ("deno", Passed, r"ok \| N passed"),
    ("mocha", Failed, r"N failing$"),
    ("mocha", Empty, r"0 passing|Error: No test files found"),
    ("mocha", Passed, r"N passing( \(.*\))?$"),
    ("ava", Failed, r"N (tests? failed|uncaught exceptions?)$"),
    ("ava", Empty, r"✘ Couldn.t find any"),
    ("ava", Passed, r"N tests? passed$"),
    ("playwright", Failed, r"N failed$"),
    ("playwright", Empty, r"Error: No tests found"),
    ("playwright", Trouble, r".*:\d+:\d+ › .* ─+$"),
    ("playwright", Passed, r"N passed \(.*\)$"),
    ("cypress", Failed, r"✖ +N of \d+ failed"),
    ("cypress", Passed, r"✔ +All specs passed"),
    ("cargo", Failed, r"test result: FAILED|Summary \[.* N (failed|timed out)"),
    ("cargo", Empty, r"Summary \[.*\] 0 tests run|error: no tests to run"),
    ("cargo", Trouble, r"error: ((doc)?test (run )?failed|could not compile|N targets? failed)"),
    ("cargo", Trouble, r"test .* \.\.\. FAILED$|FAIL \[|error\[E\d+\]"),
    ("cargo", EmptyPart, r"test result: ok\. 0 passed"),
    ("cargo", Passed, r"test result: ok\. N passed|Summary \[.* run: N passed"),
    ("go", Failed, r#"FAIL\s+\S+\s+(\[|[\d.]+s)|DONE \d+ tests.* N (failure|error)"#),
    ("go", Trouble, r#"FAIL$|--- FAIL: |\{.*"Action":"fail""#),
    ("go", EmptyPart, r"\?\s+\S+\s+\[no test files\]|ok\s.*\[no tests to run\]"),
    ("go", Passed, r#"ok\s+\S+\s+([\d.]+s|\(cached\))|DONE N tests"#),
    ("go", Passed, r#"\{.*"Output":"ok +\\t[^\[]*\}$"#),
    ("go", Finished, r"PASS$"),
    ("rspec", Failed, r"\d+ examples?, (N failures?|.* occurred outside of examples)"),
    ("rspec", Empty, r"0 examples, 0 failures"),
    ("rspec", Trouble, r"rspec \./\S+ # "),
    ("rspec", Passed, r"N examples?, 0 failures"),
    ("minitest", Failed, r"\d+ (runs|tests), \d+ assertions, (N failures|0 failures, N errors)"),
    ("minitest", Empty, r"0 runs, 0 assertions"),
    ("minitest", Passed, r"N (runs|tests), \d+ assertions, 0 failures, 0 errors"),
    ("phpunit", Failed, r"Tests: (\d+, .*(Failures|Errors): N| *N failed)"),
    ("phpunit", Empty, r"No tests executed"),
    ("phpunit", Trouble, r"(FAILURES|ERRORS)!$"),
    ("phpunit", Passed, r"OK \(N tests?|OK, but |Tests: +(\d+ \w+, )*N passed"),
    ("mix", Failed, r"(\d+ \w+, )+N failures?"),
    ("mix", Empty, r"(0 tests, )?0 failures$|There are no tests to run"),
    ("mix", Passed, r"(\d+ \w+, )*N (tests?|doctests?), 0 failures"),
    ("swift", Failed, r"Executed \d+ tests?, with N failure|\S+ Test run with .* failed"),
    ("swift", Passed, r"Executed N tests?, with 0 failures|\S+ Test run with N tests? .*passed"),
    ("dart", Failed, r"\d+:\d+ \+\d+.*: Some tests failed"),
    ("dart", Empty, r"No tests (ran|were found|match)"),
    ("dart", Passed, r"\d+:\d+ \+N.*: All tests passed"),
    ("dotnet", Failed, r"Failed! +- Failed:|Test summary: total: \d+, failed: N"),
    ("dotnet", Empty, r"No test (is available|matches)"),
    ("dotnet", Passed, r"Passed! +- Failed: +0|Test summary: total: N, failed: 0"),
    ("ctest", Failed, r"\d+% tests passed, N tests failed"),
    ("ctest", Empty, r"No tests were found"),
    ("ctest", Trouble, r"Errors while running CTest"),
    ("ctest", Passed, r"100% tests passed"),
    ("bats", Empty, r"1\.\.0$"),
    ("bats", Trouble, r"not ok \d+ [^#]*$"),
    ("bats", Finished, r"ok \d+ "),
    // Maven and Gradle.
    (UNKNOWN, Failed, r"Tests run: \d+, Failures: (N|0, Errors: N)|\d+ tests? completed, N failed"),
    (UNKNOWN, Empty, r"No tests to run|Tests are skipped|Tests run: 0,|> Task :test NO-SOURCE"),
    (UNKNOWN, Trouble, r"BUILD (FAILURE|FAILED)|COMPILATION ERROR|Failed to execute goal"),
    (UNKNOWN, Passed, r"Tests run: N, Failures: 0, Errors: 0"),
    (UNKNOWN, Finished, r"BUILD SUCCESS"),
    // Harnesses of a project's own.
    (
        UNKNOWN,
        Failed,
        r"(?i:(\d+ (tests? )?\w+[,;|] +)*N (tests? )?(failed|failures?|failing)([,;.]|$))",
    ),
    (
        UNKNOWN,
        Empty,
        r"(?i:0 (tests? )?(passed|run|ran)(, 0 \w+)*\.?$|no tests (found|ran)|ran 0 tests)",
    ),
    (UNKNOWN, Trouble, r"FAIL(ED)?\b|\w*AssertionError\b|(?i:(some )?tests? failed[.!]?$)"),
    (
        UNKNOWN,
        Passed,
        r"(?i:\W*(N(/\d+)? (tests? )?|all (\d+ )?tests )pass(ed|ing)?([,;.!]| in | \(|$))",
    ),
    // Task runners and the shell.
    (ALL, Empty, r".*(command not found|: not found$|No module named '?pytest|no test specified)"),
    (ALL, Empty, r".*(Missing script|No rule to make target|No tasks were executed)"),
    (ALL, Trouble, r"g?make(\[\d+\])?: \*\*\* \[.*test.*\] Error|error: Recipe `.*test.*` failed"),
    (
        ALL,
        Trouble,
        r#"npm (error|ERR!) (Lifecycle script .*test|command failed)|error: script "test"#,
    ),
    (ALL, Trouble, r"ELIFECYCLE\W+Test failed|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|ERROR +run failed"),
    (
        ALL,
        Trouble,
        r"\[test\S*\] ERROR task failed|NX +Running targets? .* failed|evaluation failed :\(",
    ),
    (ALL, Finished, r"Tasks: +N successful|NX +Successfully ran|congratulations :\)"),
];

/// What a task runner, a build tool or a container puts before each line: `[INFO]`, `api:test:`,
/// `packages/api test:` or `web-1 |`.
const PREFIX: &str = r"(?:\[[^\]]+\]:? |\S+(?: \S+)?: |\S+ +\| )?\s*";
/// The result is at the end, and a longer output costs time.
const MOST_LINES: usize = 3000;

/// What `output` says, line by line, of a run of `runners`, where `None` is any runner.
pub fn signals(output: &str, runners: &[Option<&str>]) -> Vec<Signal> {
    let applies = |name| name == ALL || runners.contains(&None) || runners.contains(&Some(name));
    let patterns = [Failed, Empty, Trouble, EmptyPart, Passed, Finished].map(|signal| {
        let rows = LINES.iter().filter(|&&(name, says, _)| says == signal && applies(name));
        let any: Vec<_> = rows.map(|&(_, _, pattern)| pattern).collect();
        (signal, (!any.is_empty()).then(|| compile(&any.join("|"))))
    });
    let plain = console::strip_ansi_codes(output);
    let lines = plain.rsplit(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let said = lines.take(MOST_LINES).filter_map(|line| {
        let matches = |pattern: &Option<Regex>| pattern.as_ref().is_some_and(|p| p.is_match(line));
        patterns.iter().find(|(_, pattern)| matches(pattern)).map(|&(signal, _)| signal)
    });
    let mut said: Vec<_> = said.collect();
    said.reverse();
    said
}

/// Whether the output goes back to before the first test ran, as Cargo's build line shows.
pub fn shows_start(output: &str) -> bool {
    output.contains(" `test` profile [")
}

fn compile(pattern: &str) -> Regex {
    let number = Regex::new(r"\bN\b").expect("the pattern is fixed");
    let pattern = number.replace_all(pattern, regex_lite::NoExpand(r"[1-9]\d*"));
    Regex::new(&format!("^{PREFIX}(?:{pattern})")).expect("the tests compile every row")
}
