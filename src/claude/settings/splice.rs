//! Adds an item to a JSON container, or takes one out, leaving every other byte as it is.

use jsonc_parser::ast::{Array, Object};
use jsonc_parser::common::{Range, Ranged};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// An object or an array, as places in the text.
pub struct Container {
    whole: Range,
    items: Vec<Range>,
}

impl From<&Object<'_>> for Container {
    fn from(object: &Object<'_>) -> Self {
        Self { whole: object.range, items: object.properties.iter().map(Ranged::range).collect() }
    }
}

impl From<&Array<'_>> for Container {
    fn from(array: &Array<'_>) -> Self {
        Self { whole: array.range, items: array.elements.iter().map(Ranged::range).collect() }
    }
}

/// How a file is laid out.
pub struct Layout<'a> {
    newline: &'static str,
    /// One level of indentation, or `None` for a file on one line.
    step: Option<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, root: &Container) -> Self {
        let mut indents = root.items.iter().filter_map(|item| own_line_indent(text, item.start));
        let step = if root.items.is_empty() { Some("  ") } else { indents.next() };
        Self { newline: line_end(text), step }
    }

    /// On one line without an `indent`, and otherwise with its later lines starting there.
    fn render(&self, key: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let (colon, value) = match indent {
            None => (":", value.to_string()),
            Some(indent) => {
                let mut bytes = Vec::new();
                let format = PrettyFormatter::with_indent(self.step.unwrap_or("  ").as_bytes());
                let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, format));
                written.expect("a JSON value can be written to memory");
                let line_break = format!("{}{indent}", self.newline);
                (": ", String::from_utf8_lossy(&bytes).replace('\n', &line_break))
            }
        };
        key.map(|key| format!("{}{colon}", Value::from(key))).unwrap_or_default() + &value
    }
}

impl Container {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// The text between the brackets.
    pub fn inside<'t>(&self, text: &'t str) -> &'t str {
        &text[self.whole.start + 1..self.whole.end - 1]
    }

    pub fn with_inside(&self, text: &str, inside: &str) -> String {
        [&text[..=self.whole.start], inside, &text[self.whole.end - 1..]].concat()
    }

    /// Only inserts text.
    pub fn append(&self, text: &str, layout: &Layout, key: Option<&str>, value: &Value) -> String {
        let newline = layout.newline;
        let (at, insertion) = match (self.items.last(), layout.step) {
            (Some(last), _) => {
                let indent = own_line_indent(text, last.start);
                let gap = indent.map(|indent| format!("{newline}{indent}")).unwrap_or_default();
                (last.end, format!(",{gap}{}", layout.render(key, value, indent)))
            }
            (None, None) => (self.whole.start + 1, layout.render(key, value, None)),
            (None, Some(step)) => {
                let outer = indent_of_line(text, self.whole.start);
                let inner = format!("{outer}{step}");
                let mut item =
                    format!("{newline}{inner}{}", layout.render(key, value, Some(&inner)));
                if !self.inside(text).contains('\n') {
                    item.extend([newline, outer]);
                }
                (self.whole.start + 1, item)
            }
        };
        [&text[..at], &insertion, &text[at..]].concat()
    }

    /// Takes out the item at `offset`, which undoes [`Self::append`] if others remain.
    pub fn without(&self, text: &str, offset: usize) -> String {
        let index = self.items.partition_point(|item| item.end <= offset);
        let item = self.items[index];
        let (start, end) = match (self.items[..index].last(), self.items.get(index + 1)) {
            (Some(previous), _) => (previous.end, item.end),
            (None, Some(next)) => (item.start, next.start),
            (None, None) => return self.with_inside(text, ""),
        };
        [&text[..start], &text[end..]].concat()
    }
}

/// The indentation before `offset`, if nothing else is on its line before it.
fn own_line_indent(text: &str, offset: usize) -> Option<&str> {
    let (_, indent) = text[..offset].rsplit_once('\n')?;
    indent.bytes().all(|byte| matches!(byte, b' ' | b'\t')).then_some(indent)
}

fn indent_of_line(text: &str, offset: usize) -> &str {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The line end that a text uses.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
