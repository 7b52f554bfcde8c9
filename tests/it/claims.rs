//! Reading a final message, against the model-labelled ones in `tests/claims`.

use std::fs;
use std::path::Path;

use hookkit::checks::done::claims::{Claim, read};

use crate::support::PROJECT;

/// At most 2% of claims may be missed or misjudged, and 2% of other messages taken for one.
#[track_caller]
fn assert_reads(table: &str) {
    let rows = table.lines().filter(|row| !row.starts_with('#'));
    let rows = rows.map(|row| match row.split_once(" :: ") {
        Some(("done", message)) => (Some(Claim::Finished), message),
        Some(("all", message)) => (Some(Claim::AllPassing), message),
        Some(("none", message)) => (None, message),
        _ => panic!("bad row: {row}"),
    });
    let (claims, others): (Vec<_>, Vec<_>) = rows.partition(|(label, _)| label.is_some());
    let mut report = String::new();
    for rows in [claims, others] {
        let wrong = rows.iter().filter_map(|&(label, message)| {
            let got = read(&message.replace('⏎', "\n"));
            (got != label).then(|| format!("{got:?}, not {label:?}: {message}\n"))
        });
        let wrong: Vec<_> = wrong.collect();
        if rows.is_empty() || wrong.len() * 50 > rows.len() {
            report += &format!("{} of {} wrong:\n{}", wrong.len(), rows.len(), wrong.concat());
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn each_set_is_read_within_two_percent() {
    let sets = Path::new(PROJECT).join("tests/claims").read_dir().unwrap();
    let sets: Vec<_> = sets.map(|set| fs::read_to_string(set.unwrap().path()).unwrap()).collect();
    assert!(!sets.is_empty());
    sets.iter().for_each(|set| assert_reads(set));
}

/// The sets above allow a few misses, in which a whole rule could hide.
#[test]
fn each_rule_of_the_reading_holds_exactly() {
    for (message, expected) in [
        ("The bug is fixed, shall I commit it?", Some(Claim::Finished)),
        ("So the bug is fixed?", None),
        ("- Once you restart it, the bug is fixed.", None),
        ("Two tests are failing. All tests pass elsewhere.", None),
        ("The login test still failed. All tests pass otherwise.", None),
        (
            "Two tests failed. I changed the parser, and now all tests pass.",
            Some(Claim::AllPassing),
        ),
        ("Done. 9 of 10 tests pass.", None),
        ("All tests pass. Next I'll write the docs.", Some(Claim::AllPassing)),
        ("The bug is fixed. Next I'll write the docs.", None),
    ] {
        assert_eq!(read(message), expected, "{message}");
    }
}
