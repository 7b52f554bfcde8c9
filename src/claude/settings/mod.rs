//! A settings file: its handlers, and the place in the text of each.

mod faults;
mod managed;
mod places;
pub(super) mod splice;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

pub use faults::faults_in;
use jsonc_parser::ast::{self, Object, ObjectProp};
use jsonc_parser::{CollectOptions, ParseOptions};
pub use places::{Places, client_version};
use serde::de::IgnoredAny;
pub use splice::line_end;

/// A settings file's text as the client reads it, which knows only the little-endian UTF-16.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xFE, 0xFF, ..] => String::from_utf8_lossy(bytes),
        _ => crate::text::decode(bytes),
    }
}

/// Empty for a file that cannot be read.
pub fn read(file: &Path) -> String {
    decode(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// Strict JSON whose top level is an object, or a blank file.
pub struct Settings<'a> {
    /// The text after any byte-order mark. The tree's offsets count from its start.
    pub(super) body: &'a str,
    pub(super) root: Option<Object<'a>>,
}

/// A mistake in a settings file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: usize,
    pub what: String,
    pub fix: &'static str,
    pub harm: Harm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// The client loads nothing from the file.
    SkipsFile,
    /// The client runs no hook from any file.
    DisablesHooks,
    /// A duplicate key hides hooks.
    HidesHooks,
    /// A duplicate key hides some other setting.
    HidesSetting,
    /// The client drops one entry and loads the rest.
    SkipsEntry,
}

impl Harm {
    fn consequence(self) -> &'static str {
        match self {
            Self::SkipsFile => "Claude Code skips the whole file",
            Self::DisablesHooks => "no hook runs",
            Self::HidesHooks | Self::HidesSetting => "only the last one counts",
            Self::SkipsEntry => "Claude Code drops this entry",
        }
    }
}

impl Fault {
    /// The error of a command that will not go on while `file` has this fault.
    pub fn refusal(&self, file: &str) -> anyhow::Error {
        let Self { line, what, fix, harm } = self;
        let consequence = harm.consequence();
        anyhow::anyhow!(
            "{file}, line {line}: {what},\nso {consequence}. {fix}\nNothing was changed."
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}, so {}", self.line, self.what, self.harm.consequence())
    }
}

impl std::error::Error for Fault {}

/// One handler, with the containers around it.
pub struct Handler<'s> {
    pub event: &'s str,
    pub(super) hooks: &'s ObjectProp<'s>,
    pub(super) groups: &'s ObjectProp<'s>,
    pub(super) group: &'s Object<'s>,
    pub(super) fields: &'s Object<'s>,
}

impl<'a> Settings<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        if body.trim_matches([' ', '\t', '\r', '\n']).is_empty() {
            return Ok(Self { body, root: None });
        }
        let skips = |line, what: &str, fix| Fault {
            line,
            what: what.to_owned(),
            fix,
            harm: Harm::SkipsFile,
        };
        let tree =
            jsonc_parser::parse_to_ast(body, &CollectOptions::default(), &ParseOptions::default());
        if let Err(error) = serde_json::from_str::<IgnoredAny>(body) {
            return Err(faults::of_syntax(body, &error));
        }
        match tree.map(|tree| tree.value) {
            Ok(Some(ast::Value::Object(root))) => Ok(Self { body, root: Some(root) }),
            Ok(_) => Err(skips(1, "the top level is not an object", "Put the settings in `{ }`.")),
            Err(error) => {
                Err(skips(error.line_display(), &error.kind().to_string(), "Correct the JSON."))
            }
        }
    }

    /// The handlers that no duplicate key hides.
    pub fn handlers(&self) -> impl Iterator<Item = Handler<'_>> {
        self.all_handlers().filter(|handler| {
            let last = self.event(handler.event);
            last.is_some_and(|groups| std::ptr::eq(groups, handler.groups))
        })
    }

    pub(super) fn all_handlers(&self) -> impl Iterator<Item = Handler<'_>> {
        let top = self.root.iter().flat_map(|root| &root.properties);
        top.filter(|hooks| hooks.name.as_str() == "hooks").flat_map(|hooks| {
            let events = hooks.value.as_object().into_iter().flat_map(|all| &all.properties);
            events.flat_map(move |groups| {
                objects(Some(&groups.value)).flat_map(move |group| {
                    let event = groups.name.as_str();
                    let handler = move |fields| Handler { event, hooks, groups, group, fields };
                    objects(value(group, "hooks")).map(handler)
                })
            })
        })
    }

    pub(super) fn hooks(&self) -> Option<&Object<'_>> {
        value(self.root.as_ref()?, "hooks")?.as_object()
    }

    pub(super) fn event(&self, name: &str) -> Option<&ObjectProp<'_>> {
        property(self.hooks()?, name)
    }

    fn line_at(&self, offset: usize) -> usize {
        line_at(self.body, offset)
    }
}

impl<'s> Handler<'s> {
    /// The shell line, or in exec form the program.
    pub fn command(&self) -> Option<&'s str> {
        string(self.fields, "command")
    }

    /// The arguments, if the handler is in exec form.
    pub fn args(&self) -> Option<Vec<&'s str>> {
        let args = value(self.fields, "args")?.as_array()?.elements.iter();
        Some(args.filter_map(|arg| Some(&*arg.as_string_lit()?.value)).collect())
    }

    /// `None` matches everything.
    pub fn matcher(&self) -> Option<&'s str> {
        string(self.group, "matcher").filter(|matcher| !["", "*"].contains(matcher))
    }
}

/// The last of that name, which is the one that the client keeps.
fn property<'s>(object: &'s Object<'s>, name: &str) -> Option<&'s ObjectProp<'s>> {
    object.properties.iter().rfind(|property| property.name.as_str() == name)
}

pub(super) fn value<'s>(object: &'s Object<'s>, name: &str) -> Option<&'s ast::Value<'s>> {
    property(object, name).map(|property| &property.value)
}

pub(super) fn string<'s>(object: &'s Object<'s>, name: &str) -> Option<&'s str> {
    Some(&value(object, name)?.as_string_lit()?.value)
}

pub(super) fn is_true(object: &Object<'_>, name: &str) -> bool {
    value(object, name).and_then(ast::Value::as_boolean_lit).is_some_and(|flag| flag.value)
}

fn objects<'s>(list: Option<&'s ast::Value<'s>>) -> impl Iterator<Item = &'s Object<'s>> {
    let items = list.and_then(ast::Value::as_array).into_iter().flat_map(|list| &list.elements);
    items.filter_map(ast::Value::as_object)
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count()
}
