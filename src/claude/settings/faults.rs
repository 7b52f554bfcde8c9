//! What the client would not load. Headless, it skips such a file without a word.

use std::collections::HashSet;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use super::{Fault, Harm, Settings, is_true, line_at, property, string, value};
use crate::text;

#[derive(Clone, Copy)]
enum Type {
    Boolean,
    List,
    Number,
    Object,
    Text,
}

/// Common settings, for which a value of another type costs the whole file.
const SETTING_TYPES: &[(&str, Type)] = &[
    ("$schema", Type::Text),
    ("alwaysThinkingEnabled", Type::Boolean),
    ("apiKeyHelper", Type::Text),
    ("availableModels", Type::List),
    ("cleanupPeriodDays", Type::Number),
    ("companyAnnouncements", Type::List),
    ("disableAllHooks", Type::Boolean),
    ("disabledMcpjsonServers", Type::List),
    ("enableAllProjectMcpServers", Type::Boolean),
    ("enabledMcpjsonServers", Type::List),
    ("enabledPlugins", Type::Object),
    ("env", Type::Object),
    ("hooks", Type::Object),
    ("includeCoAuthoredBy", Type::Boolean),
    ("language", Type::Text),
    ("model", Type::Text),
    ("outputStyle", Type::Text),
    ("permissions", Type::Object),
    ("respectGitignore", Type::Boolean),
    ("sandbox", Type::Object),
    ("spinnerTipsEnabled", Type::Boolean),
    ("statusLine", Type::Object),
];

const PERMISSION_TYPES: &[(&str, Type)] = &[
    ("additionalDirectories", Type::List),
    ("allow", Type::List),
    ("ask", Type::List),
    ("deny", Type::List),
];

const PERMISSION_MODES: &[&str] =
    &["acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"];

const GROUP_TYPES: &[(&str, Type)] = &[("hooks", Type::List), ("matcher", Type::Text)];

const HANDLER_TYPES: &[(&str, Type)] = &[
    ("args", Type::List),
    ("async", Type::Boolean),
    ("if", Type::Text),
    ("statusMessage", Type::Text),
    ("timeout", Type::Number),
];

/// Each type of handler and the text field that it cannot do without.
const HANDLER_KINDS: &[(&str, &str)] = &[
    ("agent", "prompt"),
    ("command", "command"),
    ("http", "url"),
    ("mcp_tool", "tool"),
    ("prompt", "prompt"),
];

/// Rather than run with part of these missing, the client drops the file.
const DECIDING_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

impl Type {
    fn admits(self, value: &Value<'_>) -> bool {
        matches!(
            (self, value),
            (Self::Boolean, Value::BooleanLit(_))
                | (Self::List, Value::Array(_))
                | (Self::Number, Value::NumberLit(_))
                | (Self::Object, Value::Object(_))
                | (Self::Text, Value::StringLit(_))
        )
    }

    fn name(self) -> &'static str {
        match self {
            Self::Boolean => "true or false",
            Self::List => "a list",
            Self::Number => "a number",
            Self::Object => "an object",
            Self::Text => "a string",
        }
    }
}

/// Names the usual slips, which the parser reports only as an unexpected character.
pub(super) fn of_syntax(body: &str, error: &serde_json::Error) -> Fault {
    let line_start: usize =
        body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = body.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let (before, rest) = (body[..offset].trim_ascii_end(), &body[offset..]);
    let (line, what, fix) = if body.contains('\0') {
        (1, "the file is in an unusual encoding".to_owned(), "Save it as UTF-8.")
    } else if before.ends_with(',') && rest.starts_with([']', '}']) {
        (
            line_at(body, before.len()),
            "a trailing comma is not JSON".to_owned(),
            "Remove the comma.",
        )
    } else if rest.starts_with("//") || rest.starts_with("/*") {
        (error.line(), "a comment is not JSON".to_owned(), "Remove the comment.")
    } else if rest.starts_with("<<<<<<<") {
        (error.line(), "a merge conflict is unresolved".to_owned(), "Resolve the conflict.")
    } else {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        (error.line(), format!("this is not valid JSON ({cause})"), "Correct the JSON.")
    };
    Fault { line, what, fix, harm: Harm::SkipsFile }
}

pub fn faults_in(text: &str) -> Vec<Fault> {
    Settings::parse(text).map_or_else(|fault| vec![fault], |settings| settings.faults())
}

impl Settings<'_> {
    /// In the order of the text.
    pub fn faults(&self) -> Vec<Fault> {
        let mut search = Search { settings: self, faults: Vec::new() };
        if let Some(root) = &self.root {
            search.top_level(root);
        }
        search.faults.sort_by_key(|fault| fault.line);
        search.faults
    }

    pub fn loads(&self) -> bool {
        self.faults().iter().all(|fault| fault.harm != Harm::SkipsFile)
    }
}

struct Search<'s> {
    settings: &'s Settings<'s>,
    faults: Vec<Fault>,
}

impl Search<'_> {
    fn report(&mut self, at: &impl Ranged, what: String, fix: &'static str, harm: Harm) {
        self.faults.push(Fault { line: self.settings.line_at(at.start()), what, fix, harm });
    }

    fn top_level(&mut self, root: &Object<'_>) {
        self.duplicates(root, false);
        self.types(root, SETTING_TYPES, Harm::SkipsFile);
        if let Some(permissions) = value(root, "permissions").and_then(Value::as_object) {
            self.types(permissions, PERMISSION_TYPES, Harm::SkipsFile);
            let name = string(permissions, "defaultMode").unwrap_or_default();
            if let Some(mode) = value(permissions, "defaultMode")
                && !PERMISSION_MODES.contains(&name)
            {
                let what = "`defaultMode` names no permission mode".to_owned();
                self.report(mode, what, "Correct its value.", Harm::SkipsFile);
            }
        }
        if let Some(switch) = property(root, "disableAllHooks")
            && is_true(root, "disableAllHooks")
        {
            let what = "`disableAllHooks` is true".to_owned();
            self.report(switch, what, "Remove that setting.", Harm::DisablesHooks);
        }
        let strays = DECIDING_EVENTS.iter().filter_map(|event| property(root, event));
        for stray in strays.filter(|stray| super::objects(Some(&stray.value)).next().is_some()) {
            let what = format!("`{}` is outside `hooks`", stray.name.as_str());
            self.report(stray, what, "Move it into `hooks`.", Harm::SkipsFile);
        }
        for event in self.settings.hooks().into_iter().flat_map(|hooks| &hooks.properties) {
            let name = event.name.as_str();
            let decides = DECIDING_EVENTS.contains(&name);
            let harm = if decides { Harm::SkipsFile } else { Harm::SkipsEntry };
            match event.value.as_array() {
                Some(groups) => groups.elements.iter().for_each(|group| self.group(group, harm)),
                None => self.mistyped(event, name, Type::List, harm),
            }
        }
    }

    fn group(&mut self, group: &Value<'_>, harm: Harm) {
        let found = group.as_object().and_then(|fields| Some((fields, value(fields, "hooks")?)));
        let Some((fields, handlers)) = found else {
            let fix = r#"Write it as {"matcher": "…", "hooks": […]}."#;
            return self.report(group, "a hook group has no `hooks` list".to_owned(), fix, harm);
        };
        self.types(fields, GROUP_TYPES, harm);
        for handler in handlers.as_array().into_iter().flat_map(|list| &list.elements) {
            let flaw = match handler.as_object() {
                Some(fields) => {
                    self.types(fields, HANDLER_TYPES, harm);
                    handler_flaw(fields)
                }
                None => Some("a hook is not an object".to_owned()),
            };
            if let Some(what) = flaw {
                self.report(handler, what, "Correct or remove that hook.", harm);
            }
        }
    }

    fn types(&mut self, object: &Object<'_>, types: &[(&str, Type)], harm: Harm) {
        for &(name, expected) in types {
            if let Some(found) = value(object, name).filter(|found| !expected.admits(found)) {
                self.mistyped(found, name, expected, harm);
            }
        }
    }

    fn mistyped(&mut self, at: &impl Ranged, name: &str, expected: Type, harm: Harm) {
        let what = format!("`{}` is not {}", text::printable(name, 40), expected.name());
        self.report(at, what, "Correct its value.", harm);
    }

    fn duplicates(&mut self, object: &Object<'_>, in_hooks: bool) {
        let mut seen = HashSet::new();
        for property in &object.properties {
            let name = property.name.as_str();
            let in_hooks = in_hooks || name == "hooks";
            if !seen.insert(name) {
                let what = format!("`{}` is a duplicate key", text::printable(name, 40));
                let harm = if in_hooks { Harm::HidesHooks } else { Harm::HidesSetting };
                self.report(property, what, "Merge the two into one.", harm);
            }
            let inner = property.value.as_object().into_iter();
            for inner in inner.chain(super::objects(Some(&property.value))) {
                self.duplicates(inner, in_hooks);
            }
        }
    }
}

fn handler_flaw(fields: &Object<'_>) -> Option<String> {
    let kind = string(fields, "type");
    let Some((_, needed)) = HANDLER_KINDS.iter().find(|(name, _)| Some(*name) == kind) else {
        return Some("a hook's `type` is missing or unknown".to_owned());
    };
    let timeout = value(fields, "timeout").and_then(Value::as_number_lit);
    let on_failure = value(fields, "onFailure").map(|_| string(fields, "onFailure"));
    if string(fields, needed).is_none() {
        Some(format!("a hook has no `{needed}`"))
    } else if timeout.is_some_and(|timeout| timeout.value.parse().is_ok_and(|s: f64| s <= 0.0)) {
        Some("a hook's `timeout` is not above 0".to_owned())
    } else if on_failure.is_some_and(|action| !matches!(action, Some("block" | "continue"))) {
        Some("a hook's `onFailure` is unknown".to_owned())
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_fault(text: &str) -> Option<String> {
        faults_in(text)
            .first()
            .map(|fault| format!("{}: {}: {:?}", fault.line, fault.what, fault.harm))
    }

    #[test]
    fn faults_have_a_line_a_cause_and_a_harm() {
        for (text, expected) in [
            ("{\"a\": [1,\n\n]}", "1: a trailing comma is not JSON: SkipsFile"),
            ("{\"a\": 1,\r\n}", "1: a trailing comma is not JSON: SkipsFile"),
            ("\u{feff}{\n\"é\": 1 // why\n}", "2: a comment is not JSON: SkipsFile"),
            ("{\n<<<<<<< HEAD\n}", "2: a merge conflict is unresolved: SkipsFile"),
            ("{\n", "2: this is not valid JSON (EOF while parsing an object): SkipsFile"),
            ("\x0c", "1: this is not valid JSON (expected value): SkipsFile"),
            ("[]", "1: the top level is not an object: SkipsFile"),
            ("{\n\"model\": 5}", "2: `model` is not a string: SkipsFile"),
            (r#"{"PreToolUse": [{}]}"#, "1: `PreToolUse` is outside `hooks`: SkipsFile"),
            (r#"{"hooks": {"PreToolUse": "x"}}"#, "1: `PreToolUse` is not a list: SkipsFile"),
            (r#"{"hooks": {"Stop": [{}]}}"#, "1: a hook group has no `hooks` list: SkipsEntry"),
            (
                r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}"#,
                "1: a hook has no `command`: SkipsFile",
            ),
            ("{\"hooks\": {},\n\"hooks\": {}}", "2: `hooks` is a duplicate key: HidesHooks"),
            (r#"{"env": {"A": "1", "A": "2"}}"#, "1: `A` is a duplicate key: HidesSetting"),
            (r#"{"disableAllHooks": true}"#, "1: `disableAllHooks` is true: DisablesHooks"),
        ] {
            assert_eq!(first_fault(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn what_the_client_loads_has_no_fault() {
        for text in ["", " \n", "\u{feff}{}\r\n", r#"{"disableAllHooks": false, "new": [1]}"#] {
            assert_eq!(first_fault(text), None, "{text}");
        }
    }
}
