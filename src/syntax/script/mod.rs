//! Python, JavaScript, Perl and Ruby, each lowered to one small tree.

mod grammar;
mod javascript;
mod python;
mod terse;

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
}

/// Statements are expressions too.
#[derive(Clone, Debug)]
pub enum Node {
    /// Text that could not be parsed.
    Unread,
    /// Text that is nested past the limit.
    TooDeep,
    /// A value that is worked out from these, in a way that the tree has no words for.
    Other(Vec<Node>),
    Nothing,
    Bool(bool),
    Number(i64),
    Text(String),
    Regex(String),
    Name(String),
    /// A module, by its dotted name or its path.
    Import(String),
    Template(Vec<Node>),
    List(Vec<Node>),
    Table(Vec<(Node, Node)>),
    Spread(Box<Node>),
    Member(Box<Node>, String),
    Index(Box<Node>, Box<Node>),
    Call(Box<Node>, Vec<Node>),
    /// The last argument of a call: a `Table` of those that are given by name.
    Named(Box<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
    Not(Box<Node>),
    Function(Rc<Function>),
    /// The definitions in its body.
    Class(Box<Node>),
    /// Sets the nearest variable of that name. Inside a target, it gives a default.
    Assign(Box<Node>, Box<Node>),
    /// Sets a variable of the current scope.
    Declare(Box<Node>, Box<Node>),
    Block(Vec<Node>),
    /// A block with variables of its own.
    Scope(Box<Node>),
    If(Box<[Node; 3]>),
    /// The target, the items and the body.
    For(Box<[Node; 3]>),
    /// A loop whose number of rounds is not known.
    Repeat(Box<Node>),
    /// The body, what runs if it fails, and what runs in any case.
    Try(Box<[Node; 3]>),
    /// The list of all that its body yields.
    Gather(Box<Node>),
    Yield(Box<Node>),
    Return(Box<Node>),
    Continue,
    Break,
    Raise,
}

#[derive(Debug)]
pub struct Function {
    /// Targets, as of an assignment.
    pub parameters: Vec<Node>,
    pub body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Divide,
    Remainder,
    Equal,
    Less,
    In,
    And,
    Or,
}

/// Deeper text is left unread, so that no walk of the tree can overflow the stack. A level
/// of nesting takes two nodes.
const DEEPEST: usize = 2 * crate::limits::NESTING + 8;

pub fn parse(language: Language, source: &str) -> Node {
    match language {
        Language::Python => python::parse(source),
        Language::JavaScript => javascript::parse(source),
        Language::Perl | Language::Ruby => terse::parse(language, source),
    }
}

impl Node {
    fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    fn number(digits: &str) -> Self {
        let octal =
            digits.strip_prefix("0o").or(digits.strip_prefix('0').filter(|it| !it.is_empty()));
        let number = octal.map_or_else(|| digits.parse(), |octal| i64::from_str_radix(octal, 8));
        number.map_or(Self::Other(Vec::new()), Self::Number)
    }

    fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.to_owned())
    }

    fn call(self, args: Vec<Self>) -> Self {
        Self::Call(self.into(), args)
    }

    fn declare(self, value: Self) -> Self {
        Self::Declare(self.into(), value.into())
    }

    fn assign(self, value: Self) -> Self {
        Self::Assign(self.into(), value.into())
    }

    /// A target's old value, for `+=` and its like. Copying any target would double the tree at
    /// each level of `a[a[0] += 1] += 1`.
    fn old_value(&self) -> Self {
        if self.is_plain() { self.clone() } else { Self::Other(Vec::new()) }
    }

    fn is_plain(&self) -> bool {
        match self {
            Self::Name(_) | Self::Number(_) | Self::Text(_) => true,
            Self::Member(whole, _) => whole.is_plain(),
            Self::Index(whole, index) => whole.is_plain() && index.is_plain(),
            Self::Template(parts) => parts.iter().all(Self::is_plain),
            _ => false,
        }
    }

    fn negated(self) -> Self {
        Self::Not(self.into())
    }

    fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::If([condition, then, otherwise].into())
    }

    /// Code that may or may not run.
    fn perhaps(self) -> Self {
        Self::choice(Self::Other(Vec::new()), self, Self::Nothing)
    }

    fn repeat_while(condition: Self, body: Self) -> Self {
        Self::Repeat(Self::choice(condition, body, Self::Nothing).into())
    }

    fn function(parameters: Vec<Self>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    /// The operators of all four languages, by their spelling.
    fn binary(left: Self, spelling: &str, right: Self) -> Self {
        let operator = match spelling {
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "/" => Operator::Divide,
            "%" => Operator::Remainder,
            "==" | "===" | "is" | "eq" => Operator::Equal,
            "<" => Operator::Less,
            "in" => Operator::In,
            "&&" | "and" => Operator::And,
            "||" | "or" | "??" => Operator::Or,
            "!=" | "!==" | "is not" | "ne" => return Self::binary(left, "==", right).negated(),
            "not in" => return Self::binary(left, "in", right).negated(),
            ">" => return Self::binary(right, "<", left),
            ">=" => return Self::binary(left, "<", right).negated(),
            "<=" => return Self::binary(right, "<", left).negated(),
            _ => return Self::Other(vec![left, right]),
        };
        Self::Binary(operator, left.into(), right.into())
    }
}

/// Undoes the backslash escapes that the four languages share. Others keep their backslash.
fn unescape(text: &str) -> String {
    let (mut plain, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        match if letter == '\\' { letters.next() } else { None } {
            None => plain.push(letter),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some('\n') => {}
            Some(mark @ ('\\' | '\'' | '"' | '`' | '$' | '@')) => plain.push(mark),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    plain
}
