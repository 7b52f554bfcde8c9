//! The methods of text, by their names in all four languages.

use super::methods::range;
use super::value::{Args, Items, Value, any};
use super::{LONGEST_TEXT, Outcome, Walker};
use crate::eval::{Extent, hole};
use crate::syntax::script::Language;

impl Walker<'_, '_> {
    pub(super) fn text_method(&mut self, whole: &Value, name: &str, args: &Args) -> Outcome {
        let text = whole.to_text();
        Ok(match name {
            "decode" | "encode" | "toString" | "to_s" | "read" | "text" => whole.clone(),
            "format" => self.format(&text, args),
            "join" => {
                let items = self.items(&args.at(0));
                Value::Text(self.joined(&items, &text))
            }
            "splitlines" | "lines" | "readlines" => self.lines(whole, name != "splitlines"),
            "split" | "partition" => self.split(whole, args),
            "strip" | "trim" | "chomp" | "rstrip" | "trimEnd" | "lstrip" | "trimStart" => {
                let (text, letters) = (self.revealed(whole).to_text(), args.at(0).given());
                let is_cut =
                    |c: char| letters.as_ref().map_or(c.is_whitespace(), |cut| cut.contains(c));
                let keeps_start = matches!(name, "chomp" | "rstrip" | "trimEnd");
                let text = if keeps_start { &text } else { text.trim_start_matches(is_cut) };
                Value::text(if matches!(name, "lstrip" | "trimStart") {
                    text
                } else {
                    text.trim_end_matches(is_cut)
                })
            }
            "startswith" | "startsWith" | "start_with?" | "endswith" | "endsWith" | "end_with?" => {
                let is_start = name.starts_with("start");
                let edge = if is_start {
                    text.split(hole::is_hole).next()
                } else {
                    text.rsplit(hole::is_hole).next()
                };
                let edge = edge.unwrap_or_default();
                Value::maybe(any(args.flattened().iter().map(|part| {
                    let part =
                        part.known().filter(|part| edge == text || part.len() <= edge.len())?;
                    Some(if is_start { edge.starts_with(part) } else { edge.ends_with(part) })
                })))
            }
            "match" | "match?" => self.matches(&args.at(0), whole, false),
            // The handler of a route or the body of a test may never run.
            _ if self.is_opaque && args.callback().is_some() => Value::unknown(),
            _ => match whole.known().and_then(|text| self.changed(text, name, args)) {
                Some(changed) => Value::Text(changed),
                None => self.pure(&args.after(whole.clone()))?,
            },
        })
    }

    fn changed(&mut self, text: &str, name: &str, args: &Args) -> Option<String> {
        self.charge(text);
        Some(match (name, &args.plain[..]) {
            ("lower" | "toLowerCase" | "downcase", _) => text.to_lowercase(),
            ("upper" | "toUpperCase" | "upcase", _) => text.to_uppercase(),
            ("removeprefix", [part]) => text.strip_prefix(part.known()?).unwrap_or(text).to_owned(),
            ("removesuffix", [part]) => text.strip_suffix(part.known()?).unwrap_or(text).to_owned(),
            ("slice" | "substring", _) => text.get(range(args, text.len())?)?.to_owned(),
            ("replace" | "replaceAll" | "sub" | "gsub", [from, to, ..]) => {
                let to = to.known().filter(|to| text.len() * to.len() < 16 * LONGEST_TEXT)?;
                let is_once =
                    name == "sub" || name == "replace" && self.speaks(Language::JavaScript);
                match from {
                    Value::Regex(pattern) => {
                        self.regex(pattern)?.replace_all(text, to).into_owned()
                    }
                    _ => text.replacen(from.known()?, to, if is_once { 1 } else { usize::MAX }),
                }
            }
            _ => return None,
        })
    }

    pub(super) fn lines(&mut self, text: &Value, keeps_ends: bool) -> Value {
        let text = self.revealed(text).to_text();
        if keeps_ends {
            self.pieces(&text, text.split_inclusive('\n'))
        } else {
            self.pieces(&text, text.lines())
        }
    }

    fn split(&mut self, whole: &Value, args: &Args) -> Value {
        let revealed = self.revealed(whole);
        let text = revealed.to_text();
        match args.at(0) {
            // Of a secret's `NAME=value`, the name may be shown.
            separator if revealed.is_unknown() && separator.known() == Some("=") => {
                Value::List(Items::new(vec![Value::unknown(), self.derived([whole])], false))
            }
            Value::Nothing => self.pieces(&text, text.split_whitespace()),
            Value::Regex(pattern) if let Some(regex) = self.regex(&pattern) => {
                self.pieces(&text, regex.split(&text))
            }
            separator => match (separator.known(), args.at(1)) {
                (Some(separator), Value::Number(most @ 0..1000))
                    if self.speaks(Language::Python) =>
                {
                    self.pieces(&text, text.splitn(most.unsigned_abs() as usize + 1, separator))
                }
                (Some(separator), _) => self.pieces(&text, text.split(separator)),
                (None, _) => self.derived([whole]),
            },
        }
    }

    fn pieces<'t>(&mut self, whole: &str, pieces: impl Iterator<Item = &'t str>) -> Value {
        if Value::text(whole.trim_end()).is_unknown() {
            return Value::Text(self.shell.narrow(whole, Extent::Derived));
        }
        let pieces: Vec<_> = pieces.map(Value::text).collect();
        self.nodes += pieces.len() / 4;
        Value::List(Items::new(pieces, !hole::has_holes(whole)))
    }

    /// Fills in `%s`, `{}` and `{name}`.
    pub(super) fn format(&mut self, format: &str, args: &Args) -> Value {
        let (mut parts, mut rest, mut next) = (Vec::new(), format, args.plain.iter());
        while let Some(start) = rest.find(['%', '{']) {
            let is_end =
                |c: char| if rest[start..].starts_with('%') { c.is_alphabetic() } else { c == '}' };
            let Some((inside, after)) = rest[start + 1..].split_once(is_end) else { break };
            let value = match inside.parse::<usize>() {
                _ if inside.is_empty() => next.next().cloned(),
                Ok(index) if rest[start..].starts_with('{') => args.plain.get(index).cloned(),
                _ => args.option(inside).or_else(|| Some(self.derived(next.next()))),
            };
            parts.extend([Value::text(&rest[..start]), value.unwrap_or_else(Value::unknown)]);
            rest = after;
        }
        parts.push(Value::text(rest));
        Value::Text(self.joined(&parts, ""))
    }

    fn regex(&mut self, pattern: &str) -> Option<regex_lite::Regex> {
        const COST: usize = 40;
        self.nodes += COST;
        regex_lite::Regex::new(pattern).ok()
    }

    /// `Nothing` where the pattern does not match, or else the list of its groups.
    pub(super) fn matches(&mut self, pattern: &Value, text: &Value, at_start: bool) -> Value {
        let pattern =
            if let Value::Regex(pattern) = pattern { Some(&**pattern) } else { pattern.known() };
        let anchor = if at_start && self.speaks(Language::Python) { "^" } else { "" };
        let regex = pattern.and_then(|pattern| self.regex(&format!("{anchor}(?:{pattern})")));
        let revealed = self.revealed(text);
        let Some((regex, known)) = regex.zip(revealed.known()) else { return self.derived([text]) };
        self.nodes += known.len() / 8;
        regex.captures(known).map_or(Value::Nothing, |groups| {
            Value::list(
                groups
                    .iter()
                    .map(|group| group.map_or(Value::Nothing, |it| Value::text(it.as_str()))),
            )
        })
    }
}
