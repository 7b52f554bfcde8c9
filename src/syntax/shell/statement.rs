//! Scripts, statement by statement: the operators and reserved words that make up an outline.

use super::Result;
use super::outline::{Head, Open, Outline, Position};
use super::reader::{Dialect, Reader};
use crate::limits::{self, Limit};
use crate::syntax::Unreadable;
use crate::syntax::tree::{Command, Redirect, RedirectKind, Word};

/// What ends a script.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    End,
    Parenthesis,
    Brace,
}

impl Reader<'_> {
    pub fn script(&mut self, until: Until) -> Result<Command> {
        let start = self.at;
        let mut statements = Vec::new();
        let in_parentheses = until == Until::Parenthesis;
        let mut outline = Outline { in_parentheses, ..Outline::default() };
        loop {
            self.skip_blanks();
            let closer = match until {
                Until::End => None,
                Until::Parenthesis => Some(b')'),
                Until::Brace => Some(b'}'),
            };
            let is_over = self.peek() == closer && outline.open.iter().all(|open| open.is_short);
            if is_over {
                self.end_list(&mut outline, ";")?;
                // A here-document that never got a line of its own is empty.
                outline.heredocs.clear();
            } else if self.peek().is_none() {
                let unclosed = outline.open.last().map(|open| outline.pieces[open.piece].start);
                return Err(self.error_at(unclosed.unwrap_or(start)));
            } else {
                self.token(&mut outline)?;
            }

            // Parsing each statement alone keeps tree-sitter's memory and error recovery small.
            let is_whole = outline.position == Position::Start
                && outline.open.is_empty()
                && outline.heredocs.is_empty();
            if let Some(first) =
                outline.pieces.first().filter(|_| is_whole).map(|piece| piece.start)
            {
                let parsed =
                    self.shared.grammar.parse(&outline.text, std::mem::take(&mut outline.pieces));
                statements.extend(parsed.ok_or_else(|| self.error_at(first))?);
                outline.text.clear();
            }
            if is_over {
                self.take_char();
                return Ok(Command::sequence(statements));
            }
        }
    }

    fn token(&mut self, outline: &mut Outline) -> Result<()> {
        if self.peek() == Some(b'\n') {
            if outline.position != Position::Operand {
                self.end_list(outline, ";")?;
            }
            self.newline(outline)
        } else if let Some(falls_through) = self.arm_terminator(outline) {
            self.next_arm(outline, falls_through)
        } else if self.eat(";") {
            self.end_list(outline, ";")
        } else if self.peek() == Some(b')') {
            self.close(outline, ")")
        } else {
            match (self.peek_token(), outline.position) {
                ("}", _) => self.close(outline, "}"),
                ("fi", _) => self.close(outline, "fi"),
                ("done", _) => self.close(outline, "done"),
                ("esac", _) => self.close(outline, "esac"),
                ("do", _) => self.divide(outline, "do", "done"),
                (word @ ("elif" | "else"), Position::After(_))
                    if let Some(open) = outline.open.last_mut()
                        && open.is_short
                        && open.closer == "fi" =>
                {
                    open.is_short = false;
                    self.divide(outline, word, "fi")?;
                    if word == "else" {
                        outline.shorten();
                    }
                    Ok(())
                }
                (word @ ("then" | "elif" | "else"), _) => self.divide(outline, word, "fi"),
                (_, Position::After(piece)) => self.operator(outline, piece),
                _ => self.command(outline),
            }
        }
    }

    fn operator(&mut self, outline: &mut Outline, before: usize) -> Result<()> {
        if let Some(connector) = ["&&", "||"].into_iter().find(|connector| self.eat(connector)) {
            outline.pipes = 0;
            outline.write(connector, Position::Operand);
        } else if self.eat("|") {
            if self.eat("&") {
                let (kind, target) = (RedirectKind::DuplicateOut, Word::text("1", false));
                outline.pieces[before].redirects.push(Redirect {
                    descriptor: Some(2),
                    kind,
                    target,
                });
            }
            outline.pipes += 1;
            if outline.pipes >= limits::PIPELINE_STAGES {
                return Err(Unreadable::Limit(Limit::Pipeline));
            }
            outline.write("|", Position::Operand);
        } else if self.eat("&!") || self.eat("&|") || self.eat("&") {
            self.end_list(outline, "&")?;
        } else if self.dialect == Dialect::Zsh && self.eat_token("always") {
            outline.terminate(";");
        } else if self.dialect == Dialect::Zsh
            && self.peek_token() == "{"
            && let Some(Open { closer: closer @ ("fi" | "done"), .. }) = outline.open.last()
        {
            // `if [[ … ]] { … }` and `while [[ … ]] { … }`.
            outline.write(if *closer == "fi" { "; then" } else { "; do" }, Position::Start);
            outline.shorten();
        } else {
            return Err(self.error());
        }
        Ok(())
    }

    /// Ends a list of commands, and every short form whose body it is.
    pub fn end_list(&mut self, outline: &mut Outline, terminator: &str) -> Result<()> {
        if outline.position == Position::Operand {
            return Err(self.error());
        }
        while let Some(open) = outline.open.pop_if(|open| open.is_short) {
            self.ascend();
            outline.terminate(";");
            outline.write(open.closer, Position::After(open.piece));
        }
        outline.terminate(terminator);
        outline.prefix = Default::default();
        Ok(())
    }

    /// Starts a compound command, which `opener` stands for in the outline.
    pub fn open(
        &mut self,
        outline: &mut Outline,
        (opener, closer): (&str, &'static str),
        head: Head,
        start: usize,
    ) -> Result<()> {
        self.descend()?;
        let piece = outline.add(head, start);
        let pipes = std::mem::take(&mut outline.pipes);
        outline.open.push(Open { piece, closer, is_short: false, pipes });
        outline.write(opener, Position::Start);
        Ok(())
    }

    /// A reserved word in the middle of the compound command that `closer` will end.
    fn divide(&mut self, outline: &mut Outline, word: &str, closer: &str) -> Result<()> {
        if !outline.awaits(closer) {
            return Err(self.error());
        }
        self.end_list(outline, ";")?;
        self.at += word.len();
        outline.write(word, Position::Start);
        Ok(())
    }

    fn close(&mut self, outline: &mut Outline, closer: &str) -> Result<()> {
        self.divide(outline, closer, closer)?;
        let open = outline.open.pop().ok_or_else(|| self.error())?;
        self.ascend();
        outline.pipes = open.pipes;
        self.trailing_redirects(outline, open.piece)
    }
}

impl Command {
    /// The commands in turn. One alone needs no wrapping.
    pub(super) fn sequence(commands: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(commands).map_or_else(Self::Sequence, |[only]| only)
    }
}
