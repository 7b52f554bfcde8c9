//! Here-documents, whose text starts on the line after the redirect that asks for it.

use super::Result;
use super::outline::Outline;
use super::reader::{Reader, is_boundary};
use super::word::Quoting;
use crate::syntax::tree::Word;

/// A `<<` that is waiting for its text.
pub struct Heredoc {
    delimiter: String,
    is_literal: bool,
    strips_tabs: bool,
    /// The indexes of its piece in the outline, and of its redirect in that piece.
    place: (usize, usize),
}

impl Reader<'_> {
    /// Reads what follows `<<`. The delimiter loses its quotes, but nothing in it is expanded.
    pub fn heredoc(&mut self, place: (usize, usize)) -> Result<Heredoc> {
        let strips_tabs = self.eat("-");
        self.skip_blanks();
        let start = self.at;
        let mut delimiter = String::new();
        let mut is_literal = false;
        while let Some(byte) = self.peek().filter(|&byte| !is_boundary(byte)) {
            if self.eat("\\\n") {
                continue;
            }
            let next = self.take_char();
            is_literal |= matches!(byte, b'\\' | b'\'' | b'"');
            match byte {
                b'\\' => delimiter.push_str(self.take_char()),
                b'\'' | b'"' => {
                    delimiter.push_str(self.take_while(|later| later != byte));
                    self.expect(next, start)?;
                }
                b'$' if matches!(self.peek(), Some(b'\'' | b'"')) => {}
                _ => delimiter.push_str(next),
            }
        }
        if self.at == start {
            return Err(self.error());
        }
        Ok(Heredoc { delimiter, is_literal, strips_tabs, place })
    }

    /// Consumes a newline, and the here-documents that start after it.
    pub fn newline(&mut self, outline: &mut Outline) -> Result<()> {
        let start = self.at;
        self.eat("\n");
        if outline.heredocs.is_empty() {
            return Ok(());
        }
        for heredoc in std::mem::take(&mut outline.heredocs) {
            let text = self.heredoc_text(&heredoc, outline.in_parentheses);
            let (piece, redirect) = heredoc.place;
            outline.pieces[piece].redirects[redirect].target = if heredoc.is_literal {
                Word::text(text, true)
            } else {
                let mut word = Word::text("", true);
                self.inner(&text).read_until(&mut word, Quoting::Heredoc, |_| false)?;
                word
            };
        }
        self.bodies.push(start..self.at);
        Ok(())
    }

    /// As in the shell, the end of the source also ends the text.
    fn heredoc_text(&mut self, heredoc: &Heredoc, in_parentheses: bool) -> String {
        let mut text = String::new();
        let mut is_continued = false;
        while self.peek().is_some() {
            if heredoc.strips_tabs && !is_continued {
                self.take_while(|byte| byte == b'\t');
            }
            let line = self.peek_while(|byte| byte != b'\n');
            let after_delimiter = line.strip_prefix(&heredoc.delimiter).filter(|_| !is_continued);
            // bash lets `EOF)` end both the text and the substitution around it.
            if in_parentheses && after_delimiter.is_some_and(|after| after.starts_with(')')) {
                self.at += heredoc.delimiter.len();
                break;
            }
            self.at += line.len();
            self.eat("\n");
            if after_delimiter == Some("") {
                break;
            }
            text.push_str(line);
            text.push('\n');
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            is_continued = !heredoc.is_literal && backslashes % 2 == 1;
        }
        text
    }
}
