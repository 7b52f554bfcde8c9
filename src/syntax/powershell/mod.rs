//! Reads PowerShell into the shell tree, so that one evaluator serves both.
//!
//! Every value is text, and a list has an item on each line. A file object is its path. Operators,
//! members and .NET calls become calls of the command [`OPERATOR`].
//!
//! tree-sitter-powershell reads statements and expressions well, but fails on everyday arguments
//! such as `./build.ps1` and `$env:TEMP\*`. So commands and strings are masked before it sees the
//! text, and read here.

mod command;
mod lower;
mod mask;
mod scan;

use tree_sitter::Parser;

use super::Unreadable;
use super::tree::{Command, Operation, Parameter, Part, PartKind, Simple, Word};
use crate::limits::{self, Limit};

/// No command can be called this.
pub const OPERATOR: &str = "(operator)";
/// Stands for a newline inside one item, where a real one would part two.
pub const NEWLINE_IN_STRING: &str = "\u{2028}";
/// Starts each entry of a hash table.
pub const SPLAT: char = '\x1f';

type Result<T> = std::result::Result<T, Unreadable>;

pub fn parse(source: &str) -> Result<Command> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_powershell::LANGUAGE.into())
        .map_err(|error| near(&error.to_string()))?;
    Reader { parser, depth: 0, words: 0, terms: 0 }
        .read(source, |lowering, root| lowering.statement(root))
}

struct Reader {
    parser: Parser,
    depth: usize,
    words: usize,
    terms: usize,
}

impl Reader {
    fn read<T>(
        &mut self,
        source: &str,
        lower: fn(&mut lower::Lowering, tree_sitter::Node) -> Result<T>,
    ) -> Result<T> {
        let source = source
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace(NEWLINE_IN_STRING, "\n");
        // Blanks may follow the opening of a here-string.
        let lines = source.split('\n').map(|line| match line.trim_end() {
            opening if opening.ends_with("@'") || opening.ends_with("@\"") => opening,
            _ => line,
        });
        let mut source = lines.collect::<Vec<_>>().join("\n");
        let masked = mask::mask(&mut source);
        let rest_from = |at: usize| near(&source[source.floor_char_boundary(at)..]);
        let masked = masked.map_err(rest_from)?;
        self.measure(&masked).map_err(Unreadable::Limit)?;
        let tree = self.parser.parse(&masked, None).ok_or_else(|| rest_from(0))?;
        let mut faulty = tree.root_node();
        while let Some(inner) =
            faulty.children(&mut faulty.walk()).find(tree_sitter::Node::has_error)
        {
            faulty = inner;
        }
        if faulty.has_error() {
            return Err(rest_from(faulty.start_byte()));
        }
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(Unreadable::Limit(Limit::Nesting));
        }
        let lowered = lower(
            &mut lower::Lowering { reader: self, source: &source, depth: 0 },
            tree.root_node(),
        );
        self.depth -= 1;
        lowered
    }

    /// Refuses what would cost the grammar too much, before it sees it.
    fn measure(&mut self, masked: &[u8]) -> std::result::Result<(), Limit> {
        let (mut pipes, mut depth, mut last) = (0, 0_usize, b';');
        // Each level of a nested string holds a copy of its text.
        self.terms += masked.len() / 256;
        let is_word = u8::is_ascii_alphanumeric;
        for token in masked.chunk_by(|a, b| is_word(a) && is_word(b)).map(|token| token[0]) {
            match token {
                b' ' | b'\t' => continue,
                b'\n' if last == b'|' => continue,
                b'\n' | b';' | b'&' => pipes = 0,
                b'|' => pipes = if last == b'|' { 0 } else { pipes + 1 },
                b'(' | b'{' | b'[' => (depth, self.terms) = (depth + 1, self.terms + 1),
                b')' | b'}' | b']' => depth = depth.saturating_sub(1),
                _ => {
                    self.terms += usize::from(
                        is_word(&token) || last == b'\'' && token == last || last == b'$',
                    )
                }
            }
            last = token;
            let limits = [
                (pipes >= limits::PIPELINE_STAGES, Limit::Pipeline),
                (depth > limits::NESTING, Limit::Nesting),
                (self.terms > limits::POWERSHELL_TERMS, Limit::Terms),
            ];
            if let Some((_, limit)) = limits.into_iter().find(|(is_past, _)| *is_past) {
                return Err(limit);
            }
        }
        Ok(())
    }

    fn value_of(&mut self, source: &str) -> Result<Word> {
        self.read(source, |lowering, root| lowering.value(root))
    }
}

fn near(rest: &str) -> Unreadable {
    Unreadable::Syntax(rest.chars().take(60).collect())
}

/// The shell variable that holds a PowerShell one. Only those of `env:` keep their own name.
pub fn storage_name(name: &str) -> String {
    let name = name.to_lowercase();
    match name.split_once(':').unwrap_or(("", &name)) {
        ("env", name) => name.to_uppercase(),
        (_, "psitem") => "ps__".to_owned(),
        (_, "args") => "@".to_owned(),
        (_, name @ ("home" | "pwd")) => name.to_uppercase(),
        (_, name) => format!("ps_{name}"),
    }
}

fn word(text: &str) -> Part {
    Part { kind: PartKind::Text(text.to_owned()), quoted: true }
}

fn variable(name: &str) -> Part {
    let parameter = Parameter { name: storage_name(name), index: None, operation: Operation::None };
    Part { kind: PartKind::Parameter(Box::new(parameter)), quoted: true }
}

fn call(operator: &str, operands: impl IntoIterator<Item = Word>) -> Command {
    let words = [OPERATOR, operator].map(|name| Word::text(name, true)).into_iter().chain(operands);
    Command::Simple(Simple { words: words.collect(), ..Simple::default() })
}

fn output_of(command: Command) -> Word {
    Word(vec![Part { kind: PartKind::Substitution(Box::new(command)), quoted: true }])
}

fn operation(operator: &str, operands: impl IntoIterator<Item = Word>) -> Word {
    output_of(call(operator, operands))
}
