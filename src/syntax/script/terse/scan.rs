//! The words, marks and quoted text of Perl and Ruby, read on demand: what a `/` or a `<` means
//! depends on where the parser stands.

use super::Parser;
use crate::syntax::script::{Language, Node, unescape};

impl<'a> Parser<'a> {
    pub(super) fn is_perl(&self) -> bool {
        self.language == Language::Perl
    }

    /// Skips blanks and comments. A line end counts in Ruby, and is left.
    pub(super) fn peek(&mut self) -> Option<char> {
        loop {
            let is_perl = self.is_perl();
            let is_blank = |c: char| c.is_whitespace() && (is_perl || c != '\n');
            self.rest = self.rest.trim_start_matches(is_blank);
            if !self.rest.starts_with('#') {
                return self.rest.chars().next();
            }
            self.take_while(|c| c != '\n');
        }
    }

    pub(super) fn skip_lines(&mut self) {
        while self.eat("\n") {}
    }

    pub(super) fn sees(&mut self, token: &str) -> bool {
        self.peek();
        let goes_on = |rest: &str| token.ends_with(is_word) && rest.starts_with(is_word);
        self.rest.strip_prefix(token).is_some_and(|rest| !goes_on(rest))
    }

    pub(super) fn sees_any(&mut self, tokens: &'static str) -> Option<&'static str> {
        tokens.split(' ').find(|token| self.sees(token))
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.rest = &self.rest[token.len()..];
        }
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Option<()> {
        self.skip_lines();
        self.eat(token).then_some(())
    }

    pub(super) fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|c| !fits(c)).unwrap_or(self.rest.len()));
        taken
    }

    /// A name, with dots for its `::`.
    pub(super) fn word(&mut self) -> String {
        self.peek();
        let mut word = self.take_while(is_word).to_owned();
        while let Some(rest) = self.rest.strip_prefix("::") {
            self.rest = rest;
            word = word + "." + self.take_while(is_word);
        }
        if !self.is_perl() && self.rest.starts_with(['?', '!']) && !self.rest[1..].starts_with('=')
        {
            word += &self.rest[..1];
            self.rest = &self.rest[1..];
        }
        word
    }

    /// A variable. Perl's `@list` and `%table` go by the name that their items have, `$list`.
    pub(super) fn variable(&mut self) -> Node {
        let sigils = self.take_while(|c| matches!(c, '$' | '@' | '%'));
        let name = match self.rest.chars().next() {
            Some('{') => self.delimited().unwrap_or_default().to_owned(),
            Some(first) if is_word(first) => self.word(),
            Some(mark) if mark.is_ascii_punctuation() => {
                self.rest = &self.rest[1..];
                mark.to_string()
            }
            _ => String::new(),
        };
        let sigil = if sigils == "@" && name == "_" { '@' } else { '$' };
        Node::Name(format!("{sigil}{name}"))
    }

    /// The text between the mark that comes next and its partner.
    pub(super) fn delimited(&mut self) -> Option<&'a str> {
        let mut marks = self.rest.char_indices();
        let (_, open) = marks.next()?;
        let close = "([{<".find(open).map_or(open, |at| char::from(b")]}>"[at]));
        let mut depth = 0;
        while let Some((at, mark)) = marks.next() {
            if mark == '\\' {
                marks.next();
            } else if mark == close && depth == 0 {
                let inside = &self.rest[open.len_utf8()..at];
                self.rest = &self.rest[at + close.len_utf8()..];
                return Some(inside);
            } else {
                depth += i32::from(mark == open) - i32::from(mark == close);
            }
        }
        None
    }

    /// Quoted text of the kind that Perl writes `q`, `qq`, `qw`, `qx`, `m`, `s` or `tr`.
    pub(super) fn quoted(&mut self, kind: &str) -> Option<Node> {
        let start = self.rest;
        let inside = self.delimited()?;
        if matches!(kind, "s" | "tr" | "y") {
            if !start.starts_with(['(', '[', '{', '<']) {
                // The mark that closes the pattern also opens its replacement.
                self.rest = &start[start.chars().next()?.len_utf8() + inside.len()..];
            }
            self.rest = self.rest.trim_start();
            self.delimited()?;
            // With `e`, the replacement is code.
            let is_code = self.take_while(is_word).contains('e') && kind == "s";
            let changed = Node::Other(vec![Node::name("$_")]);
            return Some(if is_code { Node::Unread } else { Node::name("$_").assign(changed) });
        }
        Some(match kind {
            "q" => Node::Text(inside.replace("\\'", "'").replace("\\\\", "\\")),
            "qw" => Node::List(inside.split_whitespace().map(Node::text).collect()),
            "qx" => Node::name("readpipe").call(vec![self.interpolated(inside)]),
            "m" | "qr" => {
                let case = if self.take_while(is_word).contains('i') { "(?i)" } else { "" };
                Node::Regex(format!("{case}{inside}"))
            }
            _ => self.interpolated(inside),
        })
    }

    pub(super) fn interpolated(&self, text: &'a str) -> Node {
        let mut inner = Parser { rest: text, ..*self };
        let mut parts = Vec::new();
        while !inner.rest.is_empty() {
            let literal = inner.take_while(|c| !matches!(c, '\\' | '$' | '@' | '#'));
            parts.push(Node::text(literal));
            let mut ahead = inner.rest.chars();
            let part = match (ahead.next(), ahead.next()) {
                (Some('#'), Some('{')) if !self.is_perl() => {
                    inner.rest = &inner.rest[1..];
                    inner.braces()
                }
                (Some('$' | '@'), Some(next))
                    if self.is_perl() && (is_word(next) || next == '{') =>
                {
                    let variable = inner.variable();
                    let has_index = inner.rest.starts_with(['{', '[']);
                    if has_index { inner.index(variable) } else { Some(variable) }
                }
                (Some(mark), next) => {
                    let escaped = next.filter(|_| mark == '\\').map_or(0, char::len_utf8);
                    let literal;
                    (literal, inner.rest) = inner.rest.split_at(1 + escaped);
                    Some(Node::Text(unescape(literal)))
                }
                (None, _) => break,
            };
            parts.push(part.unwrap_or(Node::Unread));
        }
        Node::Template(parts)
    }
}

pub(super) fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
