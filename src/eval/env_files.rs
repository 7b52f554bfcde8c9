//! Secrets files of `NAME=value` lines. Their names are known text, and their values stay holes.

use super::{Extent, Shell, hole};
use crate::syntax::is_name;

impl Shell<'_> {
    /// `text` with each env file spelled out, so that a command can take its lines apart.
    pub fn env_lines(&mut self, text: &str) -> String {
        let mut spelled = String::new();
        for c in text.chars() {
            let Some(contents) = self.env_file_behind(c) else {
                spelled.push(c);
                continue;
            };
            let value = self.narrow(&c.to_string(), Extent::Derived);
            for line in contents.lines().map(str::trim).filter(|line| !line.is_empty()) {
                spelled += &match line.split_once('=') {
                    Some((name, _)) if is_name(bare_name(name)) => format!("{name}={value}\n"),
                    _ if line.starts_with('#') => "#\n".to_owned(),
                    // It goes on with a value of several lines.
                    _ => format!("{value}\n"),
                };
            }
        }
        spelled
    }

    /// Exports all that the env files in `text` set. False if it has none.
    pub fn load_env(&mut self, text: &str) -> bool {
        let holes: String = text.chars().filter(|&c| hole::is_hole(c)).collect();
        let lines = self.env_lines(&holes);
        let set = lines.lines().filter(|line| !line.starts_with('#'));
        let set: Vec<_> = set.filter_map(|line| line.split_once('=')).collect();
        for (name, value) in &set {
            self.export(bare_name(name), *value);
        }
        self.trace(&lines);
        !set.is_empty()
    }

    /// What `--env-file FILE` does.
    pub fn load_env_file(&mut self, file: &str) {
        let text = self.read_operand(file);
        self.load_env(&text);
    }

    /// Whether `text` has secret assignments of which a filter of lines keeps only the names, as
    /// `cut -d= -f1` does. It is tried on a made-up value.
    pub fn hides_values(&mut self, text: &str, filter: impl Fn(&str) -> Option<String>) -> bool {
        const VALUE: &str = "qZ7-xW9/kV3+jY5.pQ1@hX8:gJ2=fZ4";
        if !text.chars().any(|c| self.is_secret(c)) {
            return false;
        }
        let lines = self.env_lines(text);
        let lines = lines.replace(|c| self.is_secret(c), VALUE);
        let (names, output): (Vec<_>, Option<String>) = (
            lines.lines().filter_map(|line| line.strip_suffix(VALUE)?.strip_suffix('=')).collect(),
            lines.lines().filter(|line| line.contains(VALUE)).map(filter).collect(),
        );
        output.is_some_and(|output| {
            let mut pieces = (2..=VALUE.len()).map(|end| &VALUE[end - 2..end]);
            names.iter().any(|name| output.contains(bare_name(name)))
                && !pieces.any(|piece| output.contains(piece))
        })
    }
}

fn bare_name(written: &str) -> &str {
    written.trim_start_matches(['#', ' ']).trim_start_matches("export ").trim()
}
