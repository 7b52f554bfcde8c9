//! Tables of commands and the guard's right answers, kept in `tests/cases`. Nothing is executed.
//!
//! A row is `EXPECTED [RULE] [subagent] [powershell] :: COMMAND`. `EXPECTED` is `pass`, `stop`
//! (ask or deny), `ask` or `deny`; `RULE` is a rule or a check that must be among the findings;
//! `⏎` is a newline and `$REPO` the repository. Every alternative that a reason suggests must pass.

use std::path::Path;

use serde_json::Value;

use super::{PROJECT, Sandbox};

impl Sandbox {
    /// Judges every row of `tests/cases/NAME.txt` here.
    #[track_caller]
    pub fn assert_cases(&self, name: &str) {
        let file = Path::new(PROJECT).join("tests/cases").join(name).with_extension("txt");
        self.assert_rows(&std::fs::read_to_string(file).unwrap());
    }

    #[track_caller]
    pub fn assert_rows(&self, table: &str) {
        let rows = table.lines().map(str::trim_start);
        let rows: Vec<_> = rows.filter(|row| !row.is_empty() && !row.starts_with('#')).collect();
        assert!(!rows.is_empty(), "the table has no rows");
        let wrong: Vec<_> = rows.iter().filter_map(|row| self.fault_in(row)).collect();
        assert!(wrong.is_empty(), "{} of {} wrong:\n{}", wrong.len(), rows.len(), wrong.join("\n"));
    }

    fn fault_in(&self, row: &str) -> Option<String> {
        let (head, command) = row.split_once(" :: ").unwrap_or_else(|| panic!("bad row: {row}"));
        let command = command.replace('⏎', "\n").replace("$REPO", self.repo.to_str().unwrap());
        let (flags, expected): (Vec<_>, Vec<_>) =
            head.split_whitespace().partition(|word| ["subagent", "powershell"].contains(word));
        let verdict = self.verdict(&flags, &command);
        let (decision, findings) = (&verdict["decision"], verdict["findings"].as_array().unwrap());
        let decided =
            if expected[0] == "stop" { decision != "pass" } else { decision == expected[0] };
        let ruled = expected.get(1).is_none_or(|&rule| {
            let mut ids = findings.iter().map(|finding| finding["rule"].as_str().unwrap());
            ids.any(|id| id == rule || hookkit::verdict::check_of(id) == rule)
        });
        if !(decided && ruled) {
            let said: Vec<_> =
                findings.iter().map(|f| format!("{} {}", f["rule"], f["reason"])).collect();
            return Some(format!("{row}\n    got {decision} {}", said.join("; ")));
        }
        let mut alternatives =
            findings.iter().filter_map(|finding| finding["alternative"].as_str());
        let stopped =
            alternatives.find(|other| self.verdict(&flags, other)["decision"] != "pass")?;
        Some(format!("{row}\n    suggests `{stopped}`, which is stopped too"))
    }

    fn verdict(&self, flags: &[&str], command: &str) -> Value {
        let flags: Vec<_> = flags.iter().map(|flag| format!("--{flag}")).collect();
        let flags = flags.iter().map(String::as_str);
        let args: Vec<_> =
            ["check", "--json"].into_iter().chain(flags).chain(["--", command]).collect();
        self.hookkit(&args).json()
    }
}
