//! `.claude/hookkit.toml` and its local override. The doc comments here are the JSON schema's.

mod levels;
mod load;
mod unknown;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use load::{ConfigError, load};
use serde::Deserialize;
pub use unknown::UnknownKey;

use crate::verdict::{Level, check_of};

pub const FILE: &str = ".claude/hookkit.toml";
pub const LOCAL_FILE: &str = ".claude/hookkit.local.toml";

/// hookkit's settings for one repository.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Config {
    /// Levels by check (`loss = "deny"`) or by rule (`"danger.publish" = "off"`).
    #[serde(deserialize_with = "levels::deserialize")]
    pub rules: BTreeMap<String, Level>,
    pub protect: Protect,
    pub loss: Loss,
    pub undo: Undo,
    pub done: Done,
    pub handoff: Handoff,
    /// The formatters that run after an edit. Without any, they are detected.
    #[serde(rename = "formatter")]
    pub formatters: Vec<FormatterEntry>,
    /// The project's full test commands. Without any, they are detected.
    #[serde(rename = "test")]
    pub tests: Vec<TestEntry>,
    /// The team's own command rules.
    #[serde(rename = "command")]
    pub commands: Vec<CommandRule>,
    /// Narrow exceptions to a rule.
    #[serde(rename = "exception")]
    pub exceptions: Vec<Exception>,
    /// The team's own hook programs.
    #[serde(rename = "hook")]
    pub hooks: Vec<TeamHook>,
    /// Programs that run the rest of their arguments as a command, such as `"with-env"` or
    /// `"acme run"`.
    pub wrappers: Vec<String>,
    #[serde(skip)]
    tightens_only: bool,
}

/// What needs a person's approval to change.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Protect {
    /// Globs of branches that are protected like the default branch.
    pub branches: Vec<String>,
    /// Globs of paths, from the project's root, that the agent may not write or delete.
    pub paths: Vec<String>,
}

/// What counts as work.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Loss {
    /// Globs of further paths that a build gives back.
    pub rebuildable: Vec<String>,
}

/// Bounds on the snapshot store.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Undo {
    /// A larger file is listed as not covered.
    pub max_file_mb: u64,
    /// The oldest snapshots go when this repository's store is larger.
    pub max_store_mb: u64,
    /// Older snapshots go.
    pub max_age_days: u64,
}

impl Default for Undo {
    fn default() -> Self {
        Self { max_file_mb: 50, max_store_mb: 1000, max_age_days: 14 }
    }
}

/// What a claim of "done" needs.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Done {
    #[serde(deserialize_with = "levels::in_any_case")]
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// Any passing run backs any claim.
    Any,
    /// A run in each changed package backs "done"; "all tests pass" needs the full command.
    #[default]
    Claim,
    /// Every claim needs the full command.
    Full,
}

/// The reminder to write things down before the context runs out.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Handoff {
    /// The usage at which to ask. Unset or 0, the check is off.
    pub tokens: u64,
    /// The file to refresh, from the project's root.
    pub file: PathBuf,
}

impl Default for Handoff {
    fn default() -> Self {
        Self { tokens: 0, file: "HANDOFF.md".into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FormatterEntry {
    /// A name from `hookkit detect`, such as `prettier`.
    pub tool: String,
    /// The folder that it formats, from the project's root.
    #[serde(default = "here")]
    pub root: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TestEntry {
    pub command: String,
    /// The folder that it runs in and covers, from the project's root.
    #[serde(default = "here")]
    pub root: PathBuf,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CommandRule {
    /// The rule's id is `custom.NAME`.
    pub name: String,
    /// The program's name, behind any wrapper.
    pub program: String,
    /// Globs that must each match an argument, in this order.
    #[serde(default)]
    pub args: Vec<String>,
    /// Globs of which none may match an argument.
    #[serde(default)]
    pub unless: Vec<String>,
    #[serde(default = "ask", deserialize_with = "levels::in_any_case")]
    pub level: Level,
    /// Why, and what to do instead.
    pub reason: String,
    /// Commands that the rule must match. `doctor` tries them.
    #[serde(default)]
    pub stops: Vec<String>,
    /// Commands that the rule must not match. `doctor` tries them.
    #[serde(default)]
    pub passes: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Exception {
    /// A rule or a check.
    pub rule: String,
    /// The one command that is excepted, in which `*` stands for any text.
    pub command: Option<String>,
    /// A glob, from the project's root, that covers every file at stake.
    pub path: Option<String>,
    pub reason: String,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TeamHook {
    pub event: HookEvent,
    /// Tool names. Without any, every tool that hookkit is wired for.
    #[serde(default)]
    pub tools: Vec<String>,
    /// A shell command, run in the project's root with the payload on stdin.
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum HookEvent {
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    UserPromptSubmit,
    Stop,
    SessionStart,
}

fn here() -> PathBuf {
    ".".into()
}

fn ask() -> Level {
    Level::Ask
}

impl Config {
    /// A rule's level: its own entry, else its check's, else `default`.
    ///
    /// A rule that starts off comes on only by its own id.
    pub fn level(&self, rule_id: &str, default: Level) -> Level {
        let by_check = || self.rules.get(check_of(rule_id)).filter(|_| default != Level::Off);
        let level = self.rules.get(rule_id).or_else(by_check).copied().unwrap_or(default);
        if self.tightens_only { level.max(default) } else { level }
    }

    /// What remains of the config of a clone that the user has not trusted.
    #[must_use]
    pub fn only_tightening(self) -> Self {
        Self {
            rules: self.rules,
            protect: self.protect,
            done: Done { evidence: self.done.evidence.max(Evidence::default()) },
            commands: self.commands,
            tightens_only: true,
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_json_schema_is_current() {
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(Config)).unwrap() + "\n";
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/hookkit.schema.json");
        if crate::env::var("UPDATE_DOCS").is_some() {
            std::fs::write(file, &schema).unwrap();
        }
        let is_current = std::fs::read_to_string(file).is_ok_and(|stored| stored == schema);
        assert!(is_current, "{file} is stale: run `UPDATE_DOCS=1 cargo test`");
    }
}
