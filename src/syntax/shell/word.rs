//! Words: quotes, escapes and patterns.

use super::Result;
use super::reader::{Dialect, Reader, is_boundary};
use crate::syntax::tree::{Part, PartKind, Word};

/// Which characters are special in the text being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    /// The word of a `${…}` that is itself in double quotes, where more of them may open.
    Operand,
    Heredoc,
}

impl Quoting {
    fn escapes(self, byte: u8) -> bool {
        match byte {
            b'$' | b'`' | b'\\' => true,
            b'"' => self != Self::Heredoc,
            b'}' => matches!(self, Self::None | Self::Operand),
            _ => self == Self::None,
        }
    }
}

impl Word {
    pub(super) fn push(&mut self, kind: PartKind, quoted: bool) {
        // Most words have one part, and a first push would make room for four.
        self.0.reserve_exact(usize::from(self.0.is_empty()));
        self.0.push(Part { kind, quoted });
    }

    pub(super) fn push_text(&mut self, text: &str, quoted: bool) {
        match self.0.last_mut() {
            Some(Part { kind: PartKind::Text(last), quoted: same }) if *same == quoted => {
                last.push_str(text);
            }
            _ => self.push(PartKind::Text(text.to_owned()), quoted),
        }
    }

    /// The text of a word that has no quotes or expansions.
    pub fn as_bare(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part { kind: PartKind::Text(text), quoted: false }] => Some(text),
            _ => None,
        }
    }
}

impl Reader<'_> {
    /// A word that must be there.
    pub fn word(&mut self) -> Result<Word> {
        let start = self.at;
        let word = self.optional_word()?;
        if self.at == start { Err(self.error()) } else { Ok(word) }
    }

    /// A word, which is empty at a boundary.
    pub fn optional_word(&mut self) -> Result<Word> {
        self.count_word()?;
        let mut word = Word::default();
        if self.eat("=(") {
            word.push(PartKind::ReadFrom(self.substitution()?), false);
        }
        loop {
            self.read_until(&mut word, Quoting::None, is_boundary)?;
            if self.eat("<(") {
                word.push(PartKind::ReadFrom(self.substitution()?), false);
            } else if self.eat(">(") {
                word.push(PartKind::WriteTo(self.substitution()?), false);
            } else if let Some((length, pattern)) = number_range(self.rest()) {
                self.at += length;
                word.push_text(&pattern, false);
            } else if self.at_pattern_group(&word) {
                self.pattern_group(&mut word)?;
            } else {
                return Ok(word);
            }
        }
    }

    /// Whether a word starts here, and not an operator.
    pub fn at_word(&self) -> bool {
        match self.peek() {
            Some(b'<' | b'>') => {
                self.peek_at(1) == Some(b'(') || number_range(self.rest()).is_some()
            }
            Some(b'(') => self.at_pattern_group(&Word::default()),
            Some(byte) => !is_boundary(byte),
            None => false,
        }
    }

    fn at_pattern_group(&self, before: &Word) -> bool {
        let Some(inside) = self.rest().strip_prefix('(') else { return false };
        let names_function = inside.trim_start_matches([' ', '\t']).starts_with(')');
        !names_function && (!before.0.is_empty() || self.dialect == Dialect::Zsh)
    }

    /// The parentheses of `!(a|b)`, which stay as text, or zsh's qualifiers, as in `*(N)`. Those
    /// mostly narrow a pattern, so it is read without them.
    fn pattern_group(&mut self, word: &mut Word) -> Result<()> {
        let start = self.at;
        let before = &self.source[..start];
        self.at += 1;
        let mut group = Word::default();
        self.read_balanced(&mut group, Quoting::None, b'(', b')')?;
        self.expect(")", start)?;

        let is_last = self.peek().is_none_or(is_boundary);
        let is_qualifier = group.as_bare().is_some_and(|text| !text.contains(['|', '*', '?']));
        if is_last && is_qualifier && !word.0.is_empty() && !before.ends_with(['!', '@', '+']) {
            return Ok(());
        }
        // zsh's `*.(a|b)` is bash's `*.@(a|b)`.
        let is_choice = group.as_bare().is_some_and(|text| text.contains('|'));
        word.push_text(
            if is_choice && before.ends_with(['.', '/', '-', '_']) { "@(" } else { "(" },
            false,
        );
        for part in group.0 {
            match part.kind {
                PartKind::Text(text) => word.push_text(&text, part.quoted),
                kind => word.push(kind, part.quoted),
            }
        }
        word.push_text(")", false);
        Ok(())
    }

    /// Reads up to the `close` that matches an `open` just consumed, or to the end.
    pub fn read_balanced(
        &mut self,
        word: &mut Word,
        quoting: Quoting,
        open: u8,
        close: u8,
    ) -> Result<()> {
        let mut unclosed = 0usize;
        loop {
            self.read_until(word, quoting, |byte| byte == open || byte == close)?;
            match self.peek() {
                Some(byte) if byte == open => unclosed += 1,
                Some(_) if unclosed > 0 => unclosed -= 1,
                _ => return Ok(()),
            }
            word.push_text(self.take_char(), quoting != Quoting::None);
        }
    }

    /// Reads up to an unquoted byte that `stop` accepts, or to the end.
    pub fn read_until(
        &mut self,
        word: &mut Word,
        quoting: Quoting,
        stop: impl Fn(u8) -> bool,
    ) -> Result<()> {
        let quoted = quoting != Quoting::None;
        loop {
            let plain = self.take_while(|byte| {
                !matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`') && !stop(byte)
            });
            if !plain.is_empty() {
                word.push_text(plain, quoted);
            }
            match self.peek() {
                None => return Ok(()),
                Some(byte) if stop(byte) => return Ok(()),
                Some(b'\\') => self.escape(word, quoting),
                Some(b'\'') if !quoted => self.single_quoted(word)?,
                Some(b'"') if quoting != Quoting::Heredoc => self.double_quoted(word)?,
                Some(b'$') => self.dollar(word, quoting)?,
                Some(b'`') => word.push(PartKind::Substitution(self.backticks(quoting)?), quoted),
                Some(_) => word.push_text(self.take_char(), quoted),
            }
        }
    }

    fn escape(&mut self, word: &mut Word, quoting: Quoting) {
        self.at += 1;
        match self.peek() {
            Some(b'\n') => self.at += 1,
            Some(byte) if quoting.escapes(byte) => word.push_text(self.take_char(), true),
            _ => word.push_text("\\", true),
        }
    }

    fn single_quoted(&mut self, word: &mut Word) -> Result<()> {
        let start = self.at;
        self.at += 1;
        word.push_text(self.take_while(|byte| byte != b'\''), true);
        self.expect("'", start)
    }

    pub fn double_quoted(&mut self, word: &mut Word) -> Result<()> {
        let start = self.at;
        self.at += 1;
        if self.peek() == Some(b'"') {
            word.push_text("", true);
        }
        self.read_until(word, Quoting::Double, |byte| byte == b'"')?;
        self.expect("\"", start)
    }
}

/// The length of zsh's `<1-5>` or `<->` at the start of `text`, and a pattern that fits the same.
/// To bash it would be a redirect from a file that nobody has.
fn number_range(text: &str) -> Option<(usize, String)> {
    const MOST_LISTED: u32 = 100;
    let inside = text.strip_prefix('<')?;
    let length = inside.find(|c: char| !c.is_ascii_digit() && c != '-')?;
    let (low, high) =
        inside[..length].split_once('-').filter(|_| inside[length..].starts_with('>'))?;
    let pattern = match (low.parse::<u32>().unwrap_or(0), high.parse::<u32>()) {
        (low, Ok(high)) if high.saturating_sub(low) < MOST_LISTED => {
            // Leading zeros do not count.
            let numbers = (low..=high).map(|number| format!("{number}|0{number}|00{number}"));
            format!("@({})", numbers.collect::<Vec<_>>().join("|"))
        }
        _ => "[0-9]*".to_owned(),
    };
    Some((length + 2, pattern))
}
