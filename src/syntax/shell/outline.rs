//! A statement's structure as text for tree-sitter, and the pieces that were taken out of it.

use std::rc::Rc;

use super::heredoc::Heredoc;
use crate::syntax::tree::{Assignment, CaseArm, Command, Redirect, Word};

/// Stands in the outline for a run of commands with no others inside them. Nothing else that is
/// written there ends in this letter.
pub const LEAF: &str = "x";

#[derive(Default)]
pub struct Outline {
    /// Reserved words, operators and placeholders, on one line.
    pub text: String,
    /// One for each command, simple or compound, in the order that they start.
    pub pieces: Vec<Piece>,
    /// The compound commands that have not ended yet, innermost last.
    pub open: Vec<Open>,
    pub heredocs: Vec<Heredoc>,
    pub position: Position,
    /// What `!` and `coproc` have said of the coming command.
    pub prefix: Prefix,
    /// How many `|` the current pipeline has.
    pub pipes: usize,
    /// Whether this is the inside of `$( )` or its like.
    pub in_parentheses: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Position {
    /// A command may start.
    #[default]
    Start,
    /// A command must start, as after `&&`.
    Operand,
    /// The piece with this index has just ended.
    After(usize),
}

#[derive(Clone, Copy, Default)]
pub struct Prefix {
    /// Applies to the whole pipeline that this command starts.
    pub negated: bool,
    pub coprocess: bool,
    /// The operator that joins it to the leaf before, if they share a place in the outline.
    pub joint: Option<&'static str>,
}

pub struct Piece {
    pub head: Head,
    pub prefix: Prefix,
    pub redirects: Vec<Redirect>,
    /// Where it starts in the source.
    pub start: usize,
    /// Its source, if it is a simple command or has redirects.
    pub text: Option<Rc<str>>,
}

/// What a command has besides the commands inside it.
pub enum Head {
    None,
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// `[[ ]]` or `(( ))`.
    Expression(Command),
    For {
        variable: String,
        words: Vec<Word>,
    },
    /// The arms' bodies are still empty.
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Function(String),
}

pub struct Open {
    pub piece: usize,
    pub closer: &'static str,
    /// Whether the source has no closer, because the body is one list: `for x (a b) echo $x`.
    pub is_short: bool,
    /// The count for the pipeline that this command is a stage of.
    pub pipes: usize,
}

impl Outline {
    pub fn write(&mut self, token: &str, position: Position) {
        self.text.push_str(token);
        self.text.push(' ');
        self.position = position;
    }

    /// Leaves that follow one another are written as one, since tree-sitter is slow on a long list.
    pub fn write_leaf(&mut self, piece: usize) {
        let run = ["|", "&&", "||", ";", "&"].into_iter().find_map(|joint| {
            let run = self.text.trim_end().strip_suffix(joint)?;
            run.trim_end().ends_with(LEAF).then_some((joint, run.len()))
        });
        let Some((joint, end)) = run else { return self.write(LEAF, Position::After(piece)) };
        self.text.truncate(end);
        (self.pieces[piece].prefix.joint, self.position) = (Some(joint), Position::After(piece));
    }

    /// Starts a command, and returns its index.
    pub fn add(&mut self, head: Head, start: usize) -> usize {
        let prefix = std::mem::take(&mut self.prefix);
        self.pieces.push(Piece { head, prefix, redirects: Vec::new(), start, text: None });
        self.pieces.len() - 1
    }

    /// Ends the command before, if there is one.
    pub fn terminate(&mut self, terminator: &str) {
        if let Position::After(_) = self.position {
            self.write(terminator, Position::Start);
        }
        self.pipes = 0;
    }

    /// Makes the command just opened a short form.
    pub fn shorten(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.is_short = true;
        }
        self.position = Position::Operand;
    }

    /// The arms so far, if the innermost open command is a `case`.
    pub fn arms(&mut self) -> Option<&mut Vec<CaseArm>> {
        match &mut self.pieces[self.open.last()?.piece].head {
            Head::Case { arms, .. } => Some(arms),
            _ => None,
        }
    }

    pub fn awaits(&self, closer: &str) -> bool {
        self.open.iter().rfind(|open| !open.is_short).is_some_and(|open| open.closer == closer)
    }
}
