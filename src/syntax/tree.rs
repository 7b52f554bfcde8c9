//! The shell tree. Quotes and escapes are gone from it; expansions are still to be done.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Simple(Simple),
    /// Commands parted by `;` or newlines, or in `{ }`. Empty for an empty script.
    Sequence(Vec<Command>),
    /// Two stages or more.
    Pipeline(Vec<Command>),
    /// `a && b || c`, flat so that a long chain is not a deep tree.
    Chain {
        first: Box<Command>,
        rest: Vec<(Connector, Command)>,
    },
    Not(Box<Command>),
    /// `a &` and `coproc a`.
    Background(Box<Command>),
    Subshell(Box<Command>),
    /// Redirects on a compound command. A simple command holds its own.
    Redirected {
        body: Box<Command>,
        redirects: Vec<Redirect>,
        text: Rc<str>,
    },
    /// The `if` and each `elif`, as condition and body.
    If {
        arms: Vec<(Command, Command)>,
        otherwise: Option<Box<Command>>,
    },
    /// `while`. `until` has its condition in a `Not`, and `for (( ))` has an `Arithmetic` one.
    While {
        condition: Box<Command>,
        body: Box<Command>,
    },
    /// `for` and `select`. Without `in`, the words are `"$@"`.
    For {
        variable: String,
        words: Vec<Word>,
        body: Box<Command>,
    },
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// The words between `[[` and `]]`, operators included. `[` is a simple command.
    Test(Vec<Word>),
    /// `(( ))`.
    Arithmetic(Word),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: Command,
    /// Ends in `;&` or `;;&`.
    pub falls_through: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Simple {
    /// Those before the program name. For `export`, `local`, `declare`, `typeset` and `readonly`,
    /// the `NAME=VALUE` operands are here too, and `words` keeps the keyword and the rest.
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// In source order. `a |& b` gives `a` a final `2>&1`.
    pub redirects: Vec<Redirect>,
    /// The source, without here-document bodies, for quoting in a reason.
    pub text: Rc<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    /// `name[index]=`.
    pub index: Option<Word>,
    /// `+=`.
    pub append: bool,
    pub value: Assigned,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Redirect {
    /// The descriptor when one is written: `2` in `2>`.
    pub descriptor: Option<u32>,
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<`.
    Read,
    /// `>`.
    Write,
    /// `>|` and zsh's `>!`, which `noclobber` does not hold back.
    Clobber,
    /// `>>`.
    Append,
    /// `&>`.
    WriteBoth,
    /// `&>>`.
    AppendBoth,
    /// `<>`.
    ReadWrite,
    /// `>&`: the target is a descriptor, `-`, or a file as in `&>`.
    DuplicateOut,
    /// `<&`.
    DuplicateIn,
    /// A here-document or here-string: the target is the text, all of it quoted, with its last
    /// newline.
    Here,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word(pub Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub kind: PartKind,
    /// Quoted or escaped, so exempt from splitting, globs, braces and `~`.
    pub quoted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PartKind {
    /// Unquoted text keeps its `~`, braces and glob characters. `""` is quoted and empty.
    Text(String),
    Parameter(Box<Parameter>),
    /// `$( )` or backticks.
    Substitution(Box<Command>),
    /// `<( )`, and zsh's `=( )`.
    ReadFrom(Box<Command>),
    /// `>( )`.
    WriteTo(Box<Command>),
    /// `$(( ))`, whose word may hold substitutions.
    Arithmetic(Word),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// A variable, a digit, or one of `@*#?$!-`.
    pub name: String,
    /// `${name[index]}`, where `@` and `*` are text.
    pub index: Option<Word>,
    pub operation: Operation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    None,
    /// `${#name}`.
    Length,
    /// `${!name}`.
    Indirect,
    /// `${name:-word}` and its kin. Without the colon, only an unset variable counts as missing.
    Missing {
        action: IfMissing,
        or_empty: bool,
        word: Word,
    },
    /// `#` and `##`.
    TrimStart {
        longest: bool,
        pattern: Word,
    },
    /// `%` and `%%`.
    TrimEnd {
        longest: bool,
        pattern: Word,
    },
    /// `/` and `//`. An anchor, `#` or `%`, stays at the start of the pattern.
    Replace {
        all: bool,
        pattern: Word,
        replacement: Word,
    },
    /// `${name:offset:length}`.
    Slice {
        offset: Word,
        length: Option<Word>,
    },
    /// Anything else, such as case changes and zsh's flags. The word may hold substitutions.
    Other(Word),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfMissing {
    /// `-`.
    Default,
    /// `=`.
    Assign,
    /// `?`.
    Fail,
    /// `+`: the word stands in when the variable is *not* missing.
    Alternative,
}

impl Word {
    pub fn text(text: impl Into<String>, quoted: bool) -> Self {
        Self(vec![Part { kind: PartKind::Text(text.into()), quoted }])
    }
}
