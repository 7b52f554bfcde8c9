//! Puts our handlers into the text of a settings file, and takes them out again.

use std::collections::BTreeMap;

use anyhow::Context;
use jsonc_parser::common::Ranged;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Line, LineState};
use crate::claude::settings::splice::{Container, Layout};
use crate::claude::settings::{self, Fault, Handler, Settings, line_end};

/// What was empty in a file before it was wired, with the white space that it held.
///
/// Nothing else is lost by wiring: afterwards, these cannot be told from containers that we made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hollows {
    file: Option<String>,
    root: Option<String>,
    hooks: Option<String>,
    events: BTreeMap<String, String>,
}

impl Hollows {
    pub fn of(text: &str) -> Result<Self, Fault> {
        let settings = Settings::parse(text)?;
        let hollow = |container: Container| {
            (container.len() == 0).then(|| container.inside(settings.body).to_owned())
        };
        let events = settings.hooks().into_iter().flat_map(|hooks| &hooks.properties);
        let events = events.filter_map(|event| {
            Some((event.name.as_str().to_owned(), hollow(event.value.as_array()?.into())?))
        });
        Ok(Self {
            file: settings.root.is_none().then(|| text.to_owned()),
            root: settings.root.as_ref().and_then(|root| hollow(root.into())),
            hooks: settings.hooks().and_then(|hooks| hollow(hooks.into())),
            events: events.collect(),
        })
    }
}

/// Adds each of `lines` that is missing, and replaces a copy that somebody has edited.
pub fn wire(text: &str, lines: &[&Line]) -> anyhow::Result<String> {
    let mut text = text.to_owned();
    if Settings::parse(&text)?.root.is_none() {
        text = format!("{text}{{}}{}", line_end(&text));
    }
    for line in lines {
        let settings = Settings::parse(&text)?;
        if line.state_in(&settings) == LineState::Intact {
            continue;
        }
        let is_copy = |handler: &Handler| line.is_role_of(handler);
        let has_sound_copy =
            settings.handlers().any(|handler| is_copy(&handler) && line.change(&handler).is_none());
        if !has_sound_copy {
            let body = append(&settings, line)
                .with_context(|| format!("`hooks.{}` is not a list", line.event))?;
            text = with_body(&text, &settings, &body);
        }
        let is_edited = |handler: &Handler| is_copy(handler) && line.change(handler).is_some();
        text = remove_all(text, is_edited, &Hollows::default())?;
    }
    Ok(text)
}

/// The file without our handlers, or `None` if it exists only because of them.
pub fn unwire(text: &str, hollows: &Hollows) -> Result<Option<String>, Fault> {
    let bare = remove_all(text.to_owned(), |handler| handler.is_ours(), hollows)?;
    let emptied = Settings::parse(&bare)?.root.is_some_and(|root| root.properties.is_empty());
    Ok(if emptied && bare != text && hollows.root.is_none() {
        hollows.file.clone()
    } else {
        Some(bare)
    })
}

/// Keeps any byte-order mark.
fn with_body(text: &str, settings: &Settings, body: &str) -> String {
    [&text[..text.len() - settings.body.len()], body].concat()
}

/// `None` if a value of another type is in the way.
fn append(settings: &Settings, line: &Line) -> Option<String> {
    let root = settings.root.as_ref()?;
    let groups = settings.event(line.event).map(|groups| groups.value.as_array());
    let (container, key, value): (Container, _, Value) = match (settings.hooks(), groups) {
        (_, Some(Some(groups))) => (groups.into(), None, line.group()),
        (Some(hooks), None) => (hooks.into(), Some(line.event), json!([line.group()])),
        (None, _) if settings::value(root, "hooks").is_none() => {
            (root.into(), Some("hooks"), json!({line.event: [line.group()]}))
        }
        _ => return None,
    };
    Some(container.append(settings.body, &Layout::of(settings.body, &root.into()), key, &value))
}

fn remove_all(
    mut text: String,
    unwanted: impl Fn(&Handler) -> bool,
    hollows: &Hollows,
) -> Result<String, Fault> {
    loop {
        let settings = Settings::parse(&text)?;
        let last = settings.all_handlers().filter(&unwanted).last();
        let Some(body) = last.and_then(|handler| remove(&settings, &handler, hollows)) else {
            return Ok(text);
        };
        text = with_body(&text, &settings, &body);
    }
}

/// Removes a handler, with each container around it that held nothing else and was not there
/// before.
fn remove(settings: &Settings, handler: &Handler, hollows: &Hollows) -> Option<String> {
    let inside_out: [(Container, Option<&str>); 4] = [
        (settings::value(handler.group, "hooks")?.as_array()?.into(), None),
        (
            handler.groups.value.as_array()?.into(),
            hollows.events.get(handler.event).map(String::as_str),
        ),
        (handler.hooks.value.as_object()?.into(), hollows.hooks.as_deref()),
        (settings.root.as_ref()?.into(), Some(hollows.root.as_deref().unwrap_or_default())),
    ];
    inside_out.iter().find_map(|(container, hollow)| match container.len() {
        1 => hollow.map(|inside| container.with_inside(settings.body, inside)),
        _ => Some(container.without(settings.body, handler.fields.start())),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::{GUARD, REQUIRE, STANDARD};
    use super::*;

    fn space() -> impl Strategy<Value = &'static str> {
        prop::sample::select(&["", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    ", " \n"])
    }

    fn container(
        brackets: [char; 2],
        items: impl Strategy<Value = Vec<String>>,
    ) -> impl Strategy<Value = String> {
        (items, [space(), space(), space(), space()]).prop_map(move |(items, [a, b, c, d])| {
            format!("{}{a}{}{d}{}", brackets[0], items.join(&format!("{b},{c}")), brackets[1])
        })
    }

    fn settings_file() -> impl Strategy<Value = String> {
        let group = prop::sample::select(&[
            r#"{"hooks": []}"#,
            r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo \"é]}\""}]}"#,
        ]);
        let groups = container(['[', ']'], prop::collection::vec(group.prop_map(From::from), 0..3));
        let event = prop::sample::select(&["PreToolUse", "Stop", "ConfigChange", "Notification"]);
        let events = prop::collection::btree_map(event, groups, 0..4).prop_map(|events| {
            events.iter().map(|(event, groups)| format!(r#""{event}": {groups}"#)).collect()
        });
        let hooks = container(['{', '}'], events).prop_map(|hooks| format!(r#""hooks":{hooks}"#));
        let others =
            prop::sample::subsequence(&[r#""model": "x""#, r#""env": {"hooks": "1"}"#], 0..3);
        let keys = (prop::option::of(hooks), others).prop_map(|(hooks, others)| {
            others.into_iter().map(String::from).chain(hooks).collect::<Vec<_>>()
        });
        let root = prop::option::weighted(0.95, container(['{', '}'], keys.prop_shuffle()));
        (prop::sample::select(&["", "\u{feff}"]), space(), root, space())
            .prop_map(|(mark, a, root, b)| format!("{mark}{a}{}{b}", root.unwrap_or_default()))
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn merge_only_inserts_and_remove_undoes_it(original in settings_file()) {
            let lines = [&STANDARD[..], &[&REQUIRE]].concat();
            let wired = wire(&original, &lines).unwrap();
            let mut rest = wired.chars();
            prop_assert!(original.chars().all(|kept| rest.any(|c| c == kept)));
            let settings = Settings::parse(&wired).unwrap();
            prop_assert_eq!(settings.faults(), []);
            prop_assert!(lines.iter().all(|line| line.state_in(&settings) == LineState::Intact));
            prop_assert_eq!(&wire(&wired, &lines).unwrap(), &wired);
            let hollows = Hollows::of(&original).unwrap();
            prop_assert_eq!(unwire(&wired, &hollows).unwrap(), Some(original));
        }
    }

    #[test]
    fn new_text_takes_the_files_layout() {
        let wired = wire("{\r\n\t\"model\": \"x\"\r\n}\r\n", &[&GUARD]).unwrap();
        let start =
            "{\r\n\t\"model\": \"x\",\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{";
        assert!(
            wired.starts_with(start) && wired.ends_with("\r\n\t\t]\r\n\t}\r\n}\r\n"),
            "{wired}"
        );
        assert!(!wire(r#"{"hooks":{}}"#, &STANDARD).unwrap().contains('\n'));
    }

    #[test]
    fn a_handler_that_joined_our_group_stays() {
        let theirs = r#"{"type": "command", "command": "~/.hookkit/bin/hookkit log"}"#;
        let wired =
            wire(r#"{"a":1}"#, &[&GUARD]).unwrap().replace("}]}]", &format!("}},{theirs}]}}]"));
        let bare = unwire(&wired, &Hollows::default()).unwrap().unwrap();
        assert!(bare.ends_with(&format!(r#""hooks":[{theirs}]}}]}}}}"#)), "{bare}");
    }

    #[test]
    fn an_edited_copy_is_replaced_where_it_stands() {
        let wired = wire("", &STANDARD).unwrap();
        let edited = wired.replace(r#""onFailure": "block""#, r#""async": true"#);
        assert_eq!(wire(&edited, &STANDARD).unwrap(), wired);
    }
}
