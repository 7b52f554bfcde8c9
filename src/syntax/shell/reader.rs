//! A position in shell text. The sibling modules each add one part of the language to it.

use std::ops::Range;
use std::rc::Rc;

use super::Result;
use super::grammar::Grammar;
use crate::limits::{self, Limit};
use crate::syntax::Unreadable;

/// How much of the text an error quotes.
const NEAR_BYTES: usize = 40;

/// Settles only the forms that the two shells read differently. zsh's other forms always parse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    Zsh,
}

/// What a reader has in common with those of the text lifted out of it.
#[derive(Default)]
pub struct Shared {
    pub grammar: Grammar,
    words: usize,
}

pub struct Reader<'a> {
    pub source: &'a str,
    pub at: usize,
    pub dialect: Dialect,
    pub shared: &'a mut Shared,
    /// The here-documents read so far, in order, each from the newline before it.
    pub bodies: Vec<Range<usize>>,
    depth: usize,
}

/// Whether the byte ends an unquoted word.
pub fn is_boundary(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, dialect: Dialect, shared: &'a mut Shared) -> Self {
        Self { source, at: 0, dialect, shared, bodies: Vec::new(), depth: 0 }
    }

    /// A reader of text that was lifted out of this one's, as from backticks.
    pub fn inner<'b>(&'b mut self, source: &'b str) -> Reader<'b> {
        Reader { depth: self.depth, ..Reader::new(source, self.dialect, self.shared) }
    }

    pub fn count_word(&mut self) -> Result<()> {
        self.shared.words += 1;
        if self.shared.words > limits::WORDS {
            Err(Unreadable::Limit(Limit::Words))
        } else {
            Ok(())
        }
    }

    pub fn descend(&mut self) -> Result<()> {
        self.count_word()?;
        self.depth += 1;
        if self.depth > limits::NESTING { Err(Unreadable::Limit(Limit::Nesting)) } else { Ok(()) }
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Every recursion goes through here, which is what bounds the stack.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let value = read(self)?;
        self.ascend();
        Ok(value)
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.source.as_bytes().get(self.at + ahead).copied()
    }

    /// The coming text up to a boundary, which is how a reserved word is written.
    pub fn peek_token(&self) -> &'a str {
        self.peek_while(|byte| !is_boundary(byte))
    }

    /// The coming variable name, or nothing.
    pub fn peek_name(&self) -> &'a str {
        match self.peek() {
            Some(b'0'..=b'9') => "",
            _ => self.peek_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        }
    }

    /// `accept` must treat all bytes outside ASCII alike, so that no character is cut.
    pub fn peek_while(&self, accept: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().position(|byte| !accept(byte)).unwrap_or(rest.len())]
    }

    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        let taken = self.peek_while(accept);
        self.at += taken.len();
        taken
    }

    /// The next character, or nothing at the end.
    pub fn take_char(&mut self) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.chars().next().map_or(0, char::len_utf8)];
        self.at += taken.len();
        taken
    }

    /// The text up to a `quote` that no backslash escapes. The quote is consumed.
    pub fn take_escaped(&mut self, quote: u8) -> Result<&'a str> {
        let start = self.at;
        loop {
            self.take_while(|byte| byte != quote && byte != b'\\');
            match self.take_char() {
                "" => return Err(self.error_at(start - 1)),
                "\\" => self.take_char(),
                _ => return Ok(&self.source[start..self.at - 1]),
            };
        }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Like [`Self::eat`], for a whole word.
    pub fn eat_token(&mut self, token: &str) -> bool {
        self.peek_token() == token && self.eat(token)
    }

    /// Consumes the end of the construct that began at `start`.
    pub fn expect(&mut self, closer: &str, start: usize) -> Result<()> {
        if self.eat(closer) { Ok(()) } else { Err(self.error_at(start)) }
    }

    /// Skips spaces, line continuations and a comment, but no newline.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest() == "\\" {
            self.at += 1;
        }
        if self.peek() == Some(b'#') {
            self.take_while(|byte| byte != b'\n');
        }
    }

    pub fn skip_blank_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    /// The source of `range`, without here-documents.
    pub fn excerpt(&self, range: Range<usize>) -> Rc<str> {
        let first = self.bodies.partition_point(|body| body.start < range.start);
        let mut text = String::new();
        let mut from = range.start;
        for body in self.bodies[first..].iter().take_while(|body| body.end <= range.end) {
            text.push_str(&self.source[from..body.start]);
            from = body.end;
        }
        text.push_str(&self.source[from..range.end]);
        text.into()
    }

    pub fn error(&self) -> Unreadable {
        self.error_at(self.at)
    }

    pub fn error_at(&self, at: usize) -> Unreadable {
        let line = self.source[at..].lines().next().filter(|line| !line.trim().is_empty());
        let near = match line {
            Some(line) => &line[..line.ceil_char_boundary(NEAR_BYTES)],
            None => {
                let line = self.source[..at].trim_end().lines().next_back().unwrap_or_default();
                &line[line.floor_char_boundary(line.len().saturating_sub(NEAR_BYTES))..]
            }
        };
        Unreadable::Syntax(near.trim().to_owned())
    }
}
