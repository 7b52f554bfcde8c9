//! The handlers that `init` writes. Teams commit them, so they are frozen once released.

mod merge;
pub mod probe;

use std::path::Path;

use jsonc_parser::ast;
pub use merge::{Hollows, unwire, wire};
use serde_json::{Value, json};

use super::settings::{self, Handler, Settings};

/// Blocks when the binary is missing or crashes, but only on a machine that has hookkit.
const GUARD_COMMAND: &str = "[ -d ~/.hookkit/bin ] || exit 0; ~/.hookkit/bin/hookkit hook || \
    { echo 'hookkit cannot run: reinstall it, then run hookkit doctor --fix' >&2; exit 2; }";

const REQUIRE_COMMAND: &str = "[ -d ~/.hookkit/bin ] || \
    { echo 'hookkit is required here: install it, then run hookkit init' >&2; exit 2; }";

/// Never exits 2, which would swallow a prompt or refuse every stop.
const PLAIN_COMMAND: &str =
    "[ -d ~/.hookkit/bin ] || exit 0; ~/.hookkit/bin/hookkit hook || exit 1";

const START_COMMAND: &str = "[ -d ~/.hookkit/bin ] || { echo '{\"systemMessage\":\"hookkit is \
    not installed on this machine, so its guards are off. To turn them on, install hookkit and \
    run: hookkit init\"}'; exit 0; }; ~/.hookkit/bin/hookkit hook || \
    { echo 'hookkit cannot run: reinstall it, then run hookkit doctor --fix' >&2; exit 1; }";

/// What every line that starts the guard holds, even one that somebody has edited.
const SIGNATURE: &str = ".hookkit/bin/hookkit hook";

const JUDGED_TOOLS: &str = "Bash|Monitor|PowerShell|Edit|Write|MultiEdit|NotebookEdit|Read|Grep";
const CHANGING_TOOLS: &str = "Bash|Monitor|PowerShell|Edit|Write|MultiEdit|NotebookEdit";

/// One handler in a group of its own.
#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    pub event: &'static str,
    matcher: Option<&'static str>,
    command: &'static str,
    timeout_seconds: u64,
    blocks_on_failure: bool,
}

pub const GUARD: Line = Line::blocking("PreToolUse", Some(JUDGED_TOOLS), GUARD_COMMAND);
/// Blocks on a machine that never had hookkit.
pub const REQUIRE: Line = Line { command: REQUIRE_COMMAND, ..GUARD };
/// Guards the commands in a skill's preamble. An older client stops at a warning about this
/// event, so it is never committed.
pub const SKILL_GUARD: Line = Line::blocking("PreSkillShellCommand", None, GUARD_COMMAND);
/// The oldest client that is known to have that event.
pub const SKILL_GUARD_SINCE: semver::Version = semver::Version::new(2, 1, 358);
const WATCH: Line = Line::plain("ConfigChange", None, 10);

/// What every wired file holds. The longer timeouts leave room for formatters.
pub const STANDARD: [&Line; 7] = [
    &GUARD,
    &Line::plain("PostToolUse", Some(CHANGING_TOOLS), 60),
    &Line::plain("PostToolUseFailure", Some(CHANGING_TOOLS), 60),
    &Line::plain("UserPromptSubmit", None, 30),
    &Line::plain("Stop", None, 120),
    &Line { command: START_COMMAND, ..Line::plain("SessionStart", None, 30) },
    &WATCH,
];

impl Line {
    const fn blocking(
        event: &'static str,
        matcher: Option<&'static str>,
        command: &'static str,
    ) -> Self {
        Self { event, matcher, command, timeout_seconds: 10, blocks_on_failure: true }
    }

    const fn plain(event: &'static str, matcher: Option<&'static str>, timeout: u64) -> Self {
        let command = PLAIN_COMMAND;
        Self { event, matcher, command, timeout_seconds: timeout, blocks_on_failure: false }
    }

    fn group(&self) -> Value {
        let mut handler =
            json!({"type": "command", "command": self.command, "timeout": self.timeout_seconds});
        if self.blocks_on_failure {
            handler["onFailure"] = "block".into();
        }
        match self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
            None => json!({"hooks": [handler]}),
        }
    }

    /// Whether `handler` is this line, or was before somebody edited it.
    fn is_role_of(&self, handler: &Handler) -> bool {
        let requires = |command| command == Some(REQUIRE_COMMAND);
        handler.event == self.event
            && handler.is_ours()
            && requires(handler.command()) == requires(Some(self.command))
    }

    /// A change that keeps the handler from running as this line does.
    fn crippling_change(&self, handler: &Handler) -> Option<&'static str> {
        let fields = handler.fields;
        let changes = [
            ("type", settings::string(fields, "type") != Some("command")),
            ("command", handler.command() != Some(self.command)),
            ("matcher", handler.matcher() != self.matcher),
            ("async", settings::is_true(fields, "async")),
            ("asyncRewake", settings::is_true(fields, "asyncRewake")),
            ("if", settings::value(fields, "if").is_some()),
            ("args", settings::value(fields, "args").is_some()),
        ];
        changes.into_iter().find_map(|(field, changed)| changed.then_some(field))
    }

    /// The first field in which `handler` differs from this line.
    fn change(&self, handler: &Handler) -> Option<&'static str> {
        let timeout =
            settings::value(handler.fields, "timeout").and_then(ast::Value::as_number_lit);
        let timeout = timeout.and_then(|number| number.value.parse().ok());
        let blocks = settings::string(handler.fields, "onFailure") == Some("block");
        self.crippling_change(handler)
            .or((blocks != self.blocks_on_failure).then_some("onFailure"))
            .or((timeout != Some(self.timeout_seconds)).then_some("timeout"))
    }

    pub fn state_in(&self, settings: &Settings) -> LineState {
        let copies: Vec<_> = settings.handlers().filter(|found| self.is_role_of(found)).collect();
        match copies.iter().find_map(|copy| self.change(copy)) {
            Some(field) => LineState::Changed(field),
            None if copies.is_empty() => LineState::Missing,
            None => LineState::Intact,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineState {
    Intact,
    Missing,
    /// The field that differs.
    Changed(&'static str),
}

impl Handler<'_> {
    /// Only the command tells: the client drops unknown keys when it rewrites a file.
    pub fn is_ours(&self) -> bool {
        self.command().is_some_and(mentions_us)
    }
}

/// Whether a text, which need not be valid JSON, holds a line of ours.
pub fn mentions_us(text: &str) -> bool {
    text.contains(SIGNATURE) || text.contains(REQUIRE_COMMAND)
}

/// Whether this settings file holds hookkit's guard, in a form that the client would load.
pub fn is_wired(settings_file: &Path) -> bool {
    let text = settings::read(settings_file);
    Settings::parse(&text).is_ok_and(|settings| settings.loads() && runs(&GUARD, &[settings]))
}

/// Whether a session that loads these files is guarded, and will hear of their next change.
pub fn in_force(settings_files: &[&Path]) -> bool {
    let texts: Vec<_> = settings_files.iter().map(|file| settings::read(file)).collect();
    let parsed = texts.iter().filter_map(|text| Settings::parse(text).ok());
    let loaded: Vec<_> = parsed.filter(Settings::loads).collect();
    let mut faults = loaded.iter().flat_map(Settings::faults);
    !faults.any(|fault| fault.harm == settings::Harm::DisablesHooks)
        && runs(&GUARD, &loaded)
        && runs(&WATCH, &loaded)
}

/// The client runs one copy of identical commands, so an `async` copy can displace a sound one.
fn runs(line: &Line, loaded: &[Settings]) -> bool {
    let copies = loaded.iter().flat_map(Settings::handlers).filter(|found| line.is_role_of(found));
    let changes: Vec<_> = copies.map(|copy| line.crippling_change(&copy)).collect();
    changes.contains(&None) && !changes.iter().flatten().any(|field| field.starts_with("async"))
}
