//! Which lines a search selects.

use std::cell::OnceCell;

use regex_lite::{Regex, RegexBuilder};

use crate::eval::hole;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    Fixed,
    /// POSIX basic, where `\(` groups and `(` is itself.
    Basic,
    /// POSIX extended, and what Perl and Rust share with it.
    #[default]
    Extended,
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub patterns: Vec<String>,
    pub syntax: Syntax,
    pub ignore_case: bool,
    pub invert: bool,
    pub whole_word: bool,
    pub whole_line: bool,
    pub only_matching: bool,
}

pub struct Matcher<'a> {
    query: &'a Query,
    /// `None` for plain words, which most searches are, and which need nothing compiled.
    regex: Option<Regex>,
}

impl Query {
    /// `None` when a pattern is unknown or beyond us.
    pub fn matcher(&self) -> Option<Matcher<'_>> {
        if self.patterns.is_empty() || self.patterns.iter().any(|it| hole::has_holes(it)) {
            return None;
        }
        let is_plain = |it: &String| {
            self.syntax == Syntax::Fixed || !it.contains(|c| r"\.*+?()[]{}|^$".contains(c))
        };
        let is_bare = !(self.whole_word || self.whole_line || self.only_matching);
        if is_bare && self.patterns.iter().all(is_plain) {
            return Some(Matcher { query: self, regex: None });
        }
        let each = self.patterns.iter().map(|it| format!("(?:{})", translate(it, self.syntax)));
        let any = each.collect::<Vec<_>>().join("|");
        let whole = match (self.whole_line, self.whole_word) {
            (true, _) => format!("^(?:{any})$"),
            (false, true) => format!(r"\b(?:{any})\b"),
            (false, false) => any,
        };
        Some(Matcher { query: self, regex: Some(build(&whole, self.ignore_case)?) })
    }
}

impl Matcher<'_> {
    pub fn selects(&self, line: &str) -> bool {
        let Query { patterns, ignore_case, invert, .. } = self.query;
        let matches = match &self.regex {
            Some(regex) => regex.is_match(line),
            None if *ignore_case => {
                let line = line.to_lowercase();
                patterns.iter().any(|pattern| line.contains(&pattern.to_lowercase()))
            }
            None => patterns.iter().any(|pattern| line.contains(pattern.as_str())),
        };
        matches != *invert
    }

    /// What is printed of one line.
    pub fn printed<'t>(&self, line: &'t str) -> Vec<&'t str> {
        match &self.regex {
            Some(regex) if self.query.only_matching => {
                regex.find_iter(line).map(|it| it.as_str()).filter(|it| !it.is_empty()).collect()
            }
            _ => self.selects(line).then_some(line).into_iter().collect(),
        }
    }
}

/// A pattern that is compiled only if it comes to be used.
#[derive(Debug)]
pub struct LazyRegex {
    pattern: String,
    syntax: Syntax,
    ignore_case: bool,
    compiled: OnceCell<Option<Regex>>,
}

impl LazyRegex {
    pub fn new(pattern: String, syntax: Syntax, ignore_case: bool) -> Self {
        Self { pattern, syntax, ignore_case, compiled: OnceCell::new() }
    }

    /// `None` when it is unknown or beyond us.
    pub fn get(&self) -> Option<&Regex> {
        let compile = || build(&translate(&self.pattern, self.syntax), self.ignore_case);
        self.compiled.get_or_init(compile).as_ref().filter(|_| !hole::has_holes(&self.pattern))
    }
}

fn build(pattern: &str, ignore_case: bool) -> Option<Regex> {
    RegexBuilder::new(pattern).case_insensitive(ignore_case).size_limit(1 << 18).build().ok()
}

fn translate(pattern: &str, syntax: Syntax) -> String {
    if syntax == Syntax::Fixed {
        return regex_lite::escape(pattern);
    }
    let is_swapped = |c| syntax == Syntax::Basic && "(){}|+?".contains(c);
    let mut translated = String::with_capacity(pattern.len());
    // The library cannot look ahead. The usual case lists names, and loses nothing by their `=`.
    let pattern = pattern.replace("(?==)", "=");
    let mut chars = pattern.chars();
    let mut brackets = 0_u32;
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some(next) if brackets == 0 && is_swapped(next) => translated.push(next),
                Some('<' | '>') if brackets == 0 => translated.push_str(r"\b"),
                Some('K') => {}
                next => translated.extend(['\\', next.unwrap_or('\\')]),
            },
            '*' if translated.is_empty() => translated.push_str(r"\*"),
            _ if brackets == 0 && is_swapped(c) => translated.extend(['\\', c]),
            _ => {
                brackets = match c {
                    '[' => brackets + 1,
                    ']' => brackets.saturating_sub(1),
                    _ => brackets,
                };
                translated.push(c);
            }
        }
    }
    translated
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn basic_patterns_swap_their_escapes() {
        assert_eq!(translate(r"\(a\|b\)+(c)", Syntax::Basic), r"(a|b)\+\(c\)");
        assert_eq!(translate(r"\<[(|][[:space:]]", Syntax::Basic), r"\b[(|][[:space:]]");
        assert_eq!(translate(r"(a|b)\+", Syntax::Extended), r"(a|b)\+");
    }

    #[test]
    fn flags_narrow_what_is_selected() {
        let query = Query { patterns: vec!["key".into()], ..Query::default() };
        let selects = |query: Query, line| query.matcher().unwrap().selects(line);
        assert!(selects(query.clone(), "monkey") && !selects(query.clone(), "KEY"));
        assert!(selects(Query { ignore_case: true, ..query.clone() }, "KEY"));
        assert!(!selects(Query { whole_word: true, ..query.clone() }, "monkey"));
        assert!(!selects(Query { invert: true, ..query }, "key"));
    }
}
