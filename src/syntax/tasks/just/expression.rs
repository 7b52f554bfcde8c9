//! just's tokens and expressions.

use std::collections::VecDeque;

use crate::syntax::tasks::DEEPEST;

#[derive(Debug)]
pub(super) enum Expression {
    Text(String),
    /// A command in backticks.
    Output(String),
    Variable(String),
    Joined(Vec<Expression>),
    Call(String, Vec<Expression>),
    /// Two values, then the result if they are equal, and if they are not.
    IfEqual(Box<[Expression; 4]>),
    Unknown,
}

#[derive(Debug, PartialEq, Eq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(char, &'a str),
    Mark(char),
}

pub(super) struct Tokens<'a> {
    tokens: VecDeque<Token<'a>>,
    depth: usize,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        Self::statement(text).0
    }

    /// The tokens up to the first line end outside quotes and brackets, and the text after it.
    pub fn statement(mut text: &'a str) -> (Self, &'a str) {
        let (mut tokens, mut open) = (VecDeque::new(), 0);
        while let Some(first) = text.chars().next() {
            let mut rest = &text[first.len_utf8()..];
            match first {
                '\n' if open <= 0 => return (Self { tokens, depth: 0 }, rest),
                '#' => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
                '\\' => rest = rest.trim_start(),
                '"' | '\'' | '`' => {
                    let inside;
                    (inside, rest) = quoted(text, first);
                    tokens.push_back(Token::Quoted(first, inside));
                }
                _ if first.is_whitespace() => {}
                _ if first.is_alphanumeric() || first == '_' => {
                    let word;
                    (word, rest) = text.split_at(name_length(text));
                    tokens.push_back(Token::Word(word));
                }
                _ => {
                    open += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
                    tokens.push_back(Token::Mark(first));
                }
            }
            text = rest;
        }
        (Self { tokens, depth: 0 }, text)
    }

    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    pub fn skip(&mut self) {
        self.tokens.pop_front();
    }

    /// Takes these marks if they all come next.
    pub fn eat(&mut self, marks: &str) -> bool {
        let is_next = |(at, mark)| self.tokens.get(at) == Some(&Token::Mark(mark));
        let found = marks.char_indices().all(is_next);
        if found {
            self.tokens.drain(..marks.len());
        }
        found
    }

    /// Whether the statement has the shape `… := …`.
    pub fn assigns(&self) -> bool {
        let colon = self.tokens.iter().position(|token| *token == Token::Mark(':'));
        colon.is_none_or(|at| self.tokens.get(at + 1) == Some(&Token::Mark('=')))
    }

    pub fn word(&mut self) -> Option<&'a str> {
        let &Token::Word(word) = self.tokens.front()? else { return None };
        self.skip();
        Some(word)
    }

    pub fn string(&mut self) -> Option<String> {
        let &Token::Quoted(_, text) = self.tokens.front()? else { return None };
        self.skip();
        Some(text.to_owned())
    }

    pub fn expression(&mut self) -> Expression {
        let slash = || Expression::Text("/".to_owned());
        let mut parts = if self.eat("/") { vec![slash()] } else { Vec::new() };
        loop {
            parts.push(self.value());
            if self.eat("/") {
                parts.push(slash());
            } else if let Some(operator) = ["||", "&&"].into_iter().find(|it| self.eat(it)) {
                return Expression::Call(
                    operator.into(),
                    vec![Expression::Joined(parts), self.value()],
                );
            } else if !self.eat("+") {
                return Expression::Joined(parts);
            }
        }
    }

    /// Expressions up to a `)`.
    pub fn arguments(&mut self) -> Vec<Expression> {
        let mut args = Vec::new();
        while !self.is_empty() && !self.eat(")") {
            args.push(self.expression());
            self.eat(",");
        }
        args
    }

    pub fn value(&mut self) -> Expression {
        self.depth += 1;
        let value = match self.tokens.pop_front() {
            _ if self.depth > DEEPEST => Expression::Unknown,
            Some(Token::Quoted('`', command)) => Expression::Output(command.to_owned()),
            Some(Token::Quoted('"', text)) => Expression::Text(text.replace("\\\"", "\"")),
            Some(Token::Quoted(_, text)) => Expression::Text(text.to_owned()),
            Some(Token::Word("if")) => self.conditional(),
            Some(Token::Word(name)) if self.eat("(") => {
                Expression::Call(name.to_owned(), self.arguments())
            }
            Some(Token::Word(prefix @ ("x" | "f"))) if let Some(text) = self.string() => {
                Expression::Call(prefix.to_owned(), vec![Expression::Text(text)])
            }
            Some(Token::Word(name)) => Expression::Variable(name.to_owned()),
            Some(Token::Mark('(' | '{')) => {
                let inside = self.expression();
                self.skip();
                inside
            }
            _ => Expression::Unknown,
        };
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Expression {
        let left = self.expression();
        let operator = ["==", "!=", "=~", "!~"].into_iter().find(|it| self.eat(it)).unwrap_or("");
        let (right, then, is_negated) =
            (self.expression(), self.value(), operator.starts_with('!'));
        let [left, right] = match operator.ends_with('~') {
            true => {
                [Expression::Call("=~".into(), vec![left, right]), Expression::Text("true".into())]
            }
            false => [left, right],
        };
        self.word();
        let otherwise = self.value();
        let (same, different) = if is_negated { (otherwise, then) } else { (then, otherwise) };
        Expression::IfEqual(Box::new([left, right, same, different]))
    }
}

/// A name may be a path through modules, such as `db::reset`.
fn name_length(text: &str) -> usize {
    let is_end = |&(at, c): &(usize, char)| match c {
        ':' => !text[at..].starts_with("::") && !text[..at].ends_with(':'),
        _ => !c.is_alphanumeric() && c != '_' && c != '-',
    };
    text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)
}

/// The inside of the string that `text` starts with, and what follows it.
fn quoted(text: &str, quote: char) -> (&str, &str) {
    let is_triple = text.chars().take(3).eq([quote; 3]);
    let (fence, rest) = text.split_at(if is_triple { 3 } else { 1 });
    let mut ends = rest.match_indices(fence).map(|(at, _)| at);
    match ends.find(|&at| quote != '"' || !rest[..at].ends_with('\\')) {
        Some(end) => (&rest[..end], &rest[end + fence.len()..]),
        None => (rest, ""),
    }
}
