//! Writes the config from its template, keeping whatever the user has put in it.

use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::claude::settings::line_end;
use crate::stack::detect::Stack;
use crate::{os, text};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// A check that the config switches off, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SwitchedOff {
    pub check: &'static str,
    pub why: String,
}

pub struct ConfigFile {
    document: DocumentMut,
    /// The text that was parsed, whose byte-order mark and line ends are kept.
    original: String,
}

impl ConfigFile {
    /// Without any `text`, starts from the template that has the file's name.
    pub fn open(path: &Path, text: Option<&str>) -> Result<Self> {
        let template = || TEMPLATES.get_file(path.file_name()?)?.contents_utf8();
        let original = text.or_else(template).context("there is no template for it")?;
        let document = original.trim_start_matches('\u{feff}').parse()?;
        Ok(Self { document, original: original.to_owned() })
    }

    /// Lists the formatters and test commands. A list that is there stays, unless `refresh`.
    pub fn list(&mut self, stack: &Stack, refresh: bool) {
        let formatters =
            stack.formatters.iter().map(|found| entry("tool", found.tool, &found.root));
        let tests = stack.tests.iter().map(|found| entry("command", &found.command, &found.root));
        let lists: [(_, _, ArrayOfTables); 2] = [
            ("formatter", "Runs on each file that the agent edits.", formatters.collect()),
            ("test", "What has to pass before the agent says that it is done.", tests.collect()),
        ];
        for (name, comment, mut entries) in lists {
            if refresh {
                self.document.remove(name);
            }
            if let Some(first) = entries.get_mut(0).filter(|_| !self.document.contains_key(name)) {
                first
                    .decor_mut()
                    .set_prefix(format!("{}\n# {comment}\n", self.take_last_comments()));
                self.document[name] = Item::ArrayOfTables(entries);
            }
        }
    }

    /// The comments that end the file, which would otherwise move below a table that is added.
    fn take_last_comments(&mut self) -> String {
        let comments = self.document.trailing().as_str().unwrap_or_default().to_owned();
        self.document.set_trailing("");
        comments
    }

    /// Returns false if the check already has a level, which stays.
    pub fn switch_off(&mut self, off: &SwitchedOff) -> bool {
        if !self.document.contains_key("rules") {
            let mut rules = Table::new();
            rules.decor_mut().set_prefix(self.take_last_comments() + "\n");
            self.document["rules"] = rules.into();
        }
        let rules = &mut self.document["rules"];
        let takes_comments = rules.is_table();
        let Some(rules) = rules.as_table_like_mut().filter(|rules| !rules.contains_key(off.check))
        else {
            return false;
        };
        rules.insert(off.check, value("off"));
        if let Some(mut key) = rules.key_mut(off.check).filter(|_| takes_comments) {
            key.leaf_decor_mut().set_prefix(format!("# {}\n", text::printable(&off.why, 200)));
        }
        true
    }

    pub fn into_text(self) -> String {
        let mark = if self.original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let body = self.document.to_string().replace("\r\n", "\n");
        let text = format!("{mark}{}", body.replace('\n', line_end(&self.original)));
        // Printing adds a final line end, which alone is no reason to touch the file.
        if text.trim_end() == self.original.trim_end() { self.original } else { text }
    }
}

fn entry(key: &str, text: &str, root: &Path) -> Table {
    let mut table = Table::new();
    table[key] = value(text);
    if root != Path::new(".") {
        table["root"] = value(os::to_text(root));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{self, Config};
    use crate::stack::detect::Test;

    fn stack(command: &str) -> Stack {
        let test =
            Test { command: command.into(), root: "a \"b\"".into(), evidence: String::new() };
        Stack { tests: vec![test], ..Stack::default() }
    }

    #[test]
    fn each_template_takes_any_command() {
        for name in [config::FILE, config::LOCAL_FILE] {
            let mut file = ConfigFile::open(Path::new(name), None).unwrap();
            file.list(&stack("make 'a'\n[rules]"), false);
            file.switch_off(&SwitchedOff { check: "format", why: "x\nloss = 'off'".into() });
            let config: Config = toml_edit::de::from_str(&file.into_text()).unwrap();
            assert_eq!(config.tests[0].command, "make 'a'\n[rules]");
            assert_eq!(config.rules.keys().collect::<Vec<_>>(), ["format"]);
        }
    }

    #[test]
    fn the_users_entries_comments_and_line_ends_stay() {
        let theirs = "\u{feff}# Ours\r\n[[test]]\r\ncommand = 'just t' # fast\r\n# root = 'a'\r\n";
        let mut file = ConfigFile::open(Path::new(config::FILE), Some(theirs)).unwrap();
        file.list(&stack("make test"), false);
        file.switch_off(&SwitchedOff { check: "done", why: "Why".into() });
        assert_eq!(file.into_text(), format!("{theirs}\r\n[rules]\r\n# Why\r\ndone = \"off\"\r\n"));
    }
}
