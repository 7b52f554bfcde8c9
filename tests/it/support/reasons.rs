//! The wording of the guard's reasons. Nothing is executed.

use serde_json::Value;

use super::Sandbox;

impl Sandbox {
    /// A row is `COMMAND => WORDS`, and one of the command's reasons must hold those words.
    #[track_caller]
    pub fn assert_reasons(&self, table: &str) {
        let fault = |row: &str| {
            let (command, words) = row.trim().split_once(" => ").expect(row);
            let findings = &self.hookkit(&["check", "--json", "--", command]).json()["findings"];
            let says = |finding: &Value| finding["reason"].as_str().unwrap().contains(words);
            (!findings.as_array().unwrap().iter().any(says)).then(|| format!("{row}\n{findings}"))
        };
        let wrong: Vec<_> = table.lines().filter_map(fault).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    /// A trusted repository with this config and these files committed.
    pub fn configured(config: &str, files: &[(&str, &str)]) -> Self {
        Self::with_files(&[files, &[(".claude/hookkit.toml", config)]].concat()).trusted()
    }
}
