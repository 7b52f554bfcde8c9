//! Simple commands: assignments, words and redirects.

use super::Result;
use super::outline::{Head, Outline, Position};
use super::reader::{Dialect, Reader};
use crate::syntax::tree::{Assigned, Assignment, Redirect, RedirectKind, Word};

/// Builtins whose operands the shell reads as assignments.
const DECLARATIONS: [&str; 5] = ["declare", "export", "local", "readonly", "typeset"];

/// Longest first. The forms with `!` are zsh's.
const REDIRECTS: [(&str, RedirectKind); 17] = [
    ("<<<", RedirectKind::Here),
    ("&>>", RedirectKind::AppendBoth),
    (">>&", RedirectKind::AppendBoth),
    ("&>|", RedirectKind::WriteBoth),
    ("&>!", RedirectKind::WriteBoth),
    (">>|", RedirectKind::Append),
    (">>!", RedirectKind::Append),
    ("<<", RedirectKind::Here),
    ("<>", RedirectKind::ReadWrite),
    ("<&", RedirectKind::DuplicateIn),
    ("&>", RedirectKind::WriteBoth),
    (">>", RedirectKind::Append),
    (">&", RedirectKind::DuplicateOut),
    (">|", RedirectKind::Clobber),
    (">!", RedirectKind::Clobber),
    (">", RedirectKind::Write),
    ("<", RedirectKind::Read),
];

/// The first descriptor that the shell hands out for `{name}>file`.
const NAMED_DESCRIPTOR: u32 = 10;

/// How far to look for the `]=` of `name[index]=`, so that unclosed brackets take linear time.
const INDEX_BYTES: usize = 256;

impl Reader<'_> {
    pub fn simple(&mut self, outline: &mut Outline) -> Result<()> {
        let start = self.at;
        let piece = outline.add(Head::None, start);
        let mut assignments = Vec::new();
        let mut words: Vec<Word> = Vec::new();
        let mut end = start;
        loop {
            let takes_assignments = words.first().is_none_or(|first| {
                first.as_bare().is_some_and(|name| DECLARATIONS.contains(&name))
            });
            if self.redirect(outline, piece)? {
                // A redirect may stand anywhere among the words.
            } else if !self.at_word() || self.at_zsh_brace(outline) {
                break;
            } else if takes_assignments && self.at_assignment() {
                assignments.push(self.assignment()?);
            } else {
                words.push(self.word()?);
            }
            end = self.at;
            self.skip_blanks();
        }
        if end == start {
            return Err(self.error());
        }
        words.shrink_to_fit();
        outline.pieces[piece].head = Head::Simple { assignments, words };
        outline.pieces[piece].text = Some(self.excerpt(start..end));
        outline.write_leaf(piece);
        Ok(())
    }

    /// zsh needs no `;` before the `}` of a group.
    fn at_zsh_brace(&self, outline: &Outline) -> bool {
        self.dialect == Dialect::Zsh && self.peek_token() == "}" && outline.awaits("}")
    }

    pub fn words(&mut self) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        self.skip_blanks();
        while self.at_word() {
            words.push(self.word()?);
            self.skip_blanks();
        }
        Ok(words)
    }

    /// `(a b c)`, over any number of lines.
    pub fn parenthesized_words(&mut self) -> Result<Vec<Word>> {
        let start = self.at;
        self.at += 1;
        let mut words = self.words()?;
        while self.eat("\n") {
            words.extend(self.words()?);
        }
        self.expect(")", start)?;
        Ok(words)
    }

    fn at_assignment(&self) -> bool {
        let name = self.peek_name();
        let after = &self.rest().as_bytes()[name.len()..];
        let assigns = |text: &[u8]| text.starts_with(b"=") || text.starts_with(b"+=");
        if name.is_empty() || after.first() != Some(&b'[') {
            return !name.is_empty() && assigns(after);
        }
        let mut unclosed = 0;
        let close = after.iter().take(INDEX_BYTES).position(|&byte| {
            unclosed += i32::from(byte == b'[') - i32::from(byte == b']');
            unclosed == 0
        });
        close.is_some_and(|close| assigns(&after[close + 1..]))
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let start = self.at;
        let name = self.peek_name().to_owned();
        self.at += name.len();
        let index = (self.peek() == Some(b'[')).then(|| self.subscript()).transpose()?;
        let append = self.eat("+");
        self.expect("=", start)?;
        let value = match self.peek() {
            Some(b'(') => Assigned::Array(self.parenthesized_words()?),
            _ => Assigned::Scalar(self.optional_word()?),
        };
        Ok(Assignment { name, index, append, value })
    }

    /// Ends a command that is not simple, with any redirects that follow it.
    pub fn trailing_redirects(&mut self, outline: &mut Outline, piece: usize) -> Result<()> {
        let mut end = None;
        self.skip_blanks();
        while self.redirect(outline, piece)? {
            end = Some(self.at);
            self.skip_blanks();
        }
        let start = outline.pieces[piece].start;
        outline.pieces[piece].text = end.map(|end| self.excerpt(start..end));
        outline.position = Position::After(piece);
        Ok(())
    }

    /// Gives `piece` the redirect that starts here, if one does.
    fn redirect(&mut self, outline: &mut Outline, piece: usize) -> Result<bool> {
        let start = self.at;
        let descriptor = self.descriptor();
        let is_word = self.at_word();
        let found = REDIRECTS.into_iter().find(|(operator, _)| !is_word && self.eat(operator));
        let Some((operator, kind)) = found else {
            self.at = start;
            return Ok(false);
        };

        let mut target = Word::text("", true);
        if operator == "<<" {
            let place = (piece, outline.pieces[piece].redirects.len());
            outline.heredocs.push(self.heredoc(place)?);
        } else {
            self.skip_blanks();
            target = self.word()?;
        }
        if operator == "<<<" {
            target.0.iter_mut().for_each(|part| part.quoted = true);
            target.push_text("\n", true);
        }
        outline.pieces[piece].redirects.push(Redirect { descriptor, kind, target });
        Ok(true)
    }

    /// Consumes the `2` of `2>` or the `{log}` of `{log}>`.
    fn descriptor(&mut self) -> Option<u32> {
        let start = self.at;
        let descriptor = if self.eat("{") {
            let name = self.peek_name();
            self.at += name.len();
            (!name.is_empty() && self.eat("}")).then_some(NAMED_DESCRIPTOR)
        } else {
            self.take_while(|byte| byte.is_ascii_digit()).parse().ok()
        };
        let descriptor = descriptor.filter(|_| matches!(self.peek(), Some(b'<' | b'>')));
        if descriptor.is_none() {
            self.at = start;
        }
        descriptor
    }
}
