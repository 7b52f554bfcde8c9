//! What follows a `$`, and backticks.

use super::reader::Reader;
use super::statement::Until;
use super::word::Quoting;
use super::{Result, escapes};
use crate::syntax::tree::{Command, IfMissing, Operation, Parameter, PartKind, Word};

impl Reader<'_> {
    pub fn dollar(&mut self, word: &mut Word, quoting: Quoting) -> Result<()> {
        let start = self.at;
        let quoted = quoting != Quoting::None;
        self.at += 1;
        while self.eat("\\\n") {}

        let kind = if self.at_arithmetic() {
            PartKind::Arithmetic(self.arithmetic()?)
        } else if self.eat("(") {
            PartKind::Substitution(self.substitution()?)
        } else if self.peek() == Some(b'[') {
            PartKind::Arithmetic(self.subscript()?)
        } else if self.eat("{ ") || self.eat("{|") {
            PartKind::Substitution(Box::new(self.nested(|reader| reader.script(Until::Brace))?))
        } else if self.eat("{") {
            let parameter = self.nested(|reader| reader.braced_parameter(quoted))?;
            self.expect("}", start)?;
            PartKind::Parameter(Box::new(parameter))
        } else if !quoted && self.eat("'") {
            let text = escapes::decode(self.take_escaped(b'\'')?);
            // The shell's strings end at a NUL.
            word.push_text(text.split('\0').next().unwrap_or_default(), true);
            return Ok(());
        } else if !quoted && self.peek() == Some(b'"') {
            return self.double_quoted(word);
        } else if let Some(name) = self.parameter_name() {
            PartKind::Parameter(Box::new(Parameter {
                name,
                index: None,
                operation: Operation::None,
            }))
        } else {
            word.push_text("$", quoted);
            return Ok(());
        };
        word.push(kind, quoted);
        Ok(())
    }

    /// The commands after an opening parenthesis, and the closing one.
    pub fn substitution(&mut self) -> Result<Box<Command>> {
        self.nested(|reader| reader.script(Until::Parenthesis)).map(Box::new)
    }

    pub fn backticks(&mut self, quoting: Quoting) -> Result<Box<Command>> {
        self.at += 1;
        let mut body = String::new();
        let mut written = self.take_escaped(b'`')?.chars().peekable();
        while let Some(next) = written.next() {
            let is_escaped = |&after: &char| {
                next == '\\'
                    && (matches!(after, '$' | '`' | '\\')
                        || after == '"' && quoting == Quoting::Double)
            };
            body.push(written.next_if(is_escaped).unwrap_or(next));
        }
        self.nested(|reader| reader.inner(&body).script(Until::End)).map(Box::new)
    }

    /// Whether `((` opens arithmetic here, and not two subshells as in `((cd a; make) )`. Counting
    /// parentheses tells, where trying one reading and then the other would take exponential time.
    pub fn at_arithmetic(&self) -> bool {
        let Some(inside) = self.rest().strip_prefix("((") else { return false };
        let mut bytes = inside.bytes();
        let mut unclosed = 0usize;
        while let Some(byte) = bytes.next() {
            match byte {
                b'\\' => _ = bytes.next(),
                b'\'' | b'"' => _ = bytes.find(|&later| later == byte),
                b'(' => unclosed += 1,
                b')' if unclosed == 0 => return bytes.next() == Some(b')'),
                b')' => unclosed -= 1,
                _ => {}
            }
        }
        // The count went astray, and would do so again for every later `((`.
        true
    }

    /// `((…))`.
    pub fn arithmetic(&mut self) -> Result<Word> {
        self.enclosed("((", "))", Quoting::Operand)
    }

    /// `[…]`.
    pub fn subscript(&mut self) -> Result<Word> {
        self.enclosed("[", "]", Quoting::None)
    }

    fn enclosed(&mut self, opener: &str, closer: &str, quoting: Quoting) -> Result<Word> {
        let start = self.at;
        self.at += opener.len();
        let (open, close) = (opener.as_bytes()[0], closer.as_bytes()[0]);
        let mut word = Word::default();
        self.nested(|reader| reader.read_balanced(&mut word, quoting, open, close))?;
        self.expect(closer, start)?;
        Ok(word)
    }

    fn parameter_name(&mut self) -> Option<String> {
        let name = match self.peek()? {
            b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-' => &self.rest()[..1],
            _ => self.peek_name(),
        };
        self.at += name.len();
        (!name.is_empty()).then(|| name.to_owned())
    }

    /// The inside of `${…}`.
    fn braced_parameter(&mut self, quoted: bool) -> Result<Parameter> {
        let has_flags = self.zsh_flags()?;
        let prefix = match (self.peek(), self.peek_at(1)) {
            (_, Some(b'}' | b':')) => None,
            (Some(b'#'), _) => Some(Operation::Length),
            (Some(b'!'), _) => Some(Operation::Indirect),
            _ => None,
        };
        self.at += usize::from(prefix.is_some());

        let name = match (self.peek(), self.peek_at(1)) {
            (Some(b'0'..=b'9'), _) => self.take_while(|byte| byte.is_ascii_digit()).to_owned(),
            // zsh nests expansions where the name would be: `${$(ls)%.txt}`.
            (Some(b'$'), Some(b'(' | b'{')) => String::new(),
            _ => self.parameter_name().unwrap_or_default(),
        };
        let index = (self.peek() == Some(b'[')).then(|| self.subscript()).transpose()?;
        let is_plain = !has_flags && !name.is_empty();
        let operation = match prefix {
            None if is_plain => self.operation(quoted)?,
            Some(prefix) if is_plain && self.peek() == Some(b'}') => prefix,
            _ => Operation::Other(self.operand(Quoting::None, b'}')?),
        };
        Ok(Parameter { name, index, operation })
    }

    /// Skips the flags of `${(f)x}` and `${=x}`, and says whether they change the value.
    fn zsh_flags(&mut self) -> Result<bool> {
        let start = self.at;
        let has_flags = self.eat("(");
        if has_flags {
            self.take_while(|byte| byte != b')');
            self.expect(")", start)?;
        }
        self.take_while(|byte| matches!(byte, b'=' | b'~' | b'^'));
        Ok(has_flags)
    }

    fn operation(&mut self, quoted: bool) -> Result<Operation> {
        let or_empty = self.eat(":");
        let action = match self.peek() {
            Some(b'-') => Some(IfMissing::Default),
            Some(b'=') => Some(IfMissing::Assign),
            Some(b'?') => Some(IfMissing::Fail),
            Some(b'+') => Some(IfMissing::Alternative),
            _ => None,
        };
        Ok(if let Some(action) = action {
            self.at += 1;
            let quoting = if quoted { Quoting::Operand } else { Quoting::None };
            Operation::Missing { action, or_empty, word: self.operand(quoting, b'}')? }
        } else if or_empty {
            self.slice()?
        } else if self.peek() == Some(b'}') {
            Operation::None
        } else if self.eat("#") {
            let longest = self.eat("#");
            Operation::TrimStart { longest, pattern: self.operand(Quoting::None, b'}')? }
        } else if self.eat("%") {
            let longest = self.eat("%");
            Operation::TrimEnd { longest, pattern: self.operand(Quoting::None, b'}')? }
        } else if self.eat("/") {
            let all = self.eat("/");
            let pattern = self.operand(Quoting::None, b'/')?;
            self.eat("/");
            Operation::Replace { all, pattern, replacement: self.operand(Quoting::None, b'}')? }
        } else {
            Operation::Other(self.operand(Quoting::None, b'}')?)
        })
    }

    fn slice(&mut self) -> Result<Operation> {
        // zsh reads a letter as a modifier, as in `${file:h}`, and `#` as a filter.
        if self.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'#') {
            return Ok(Operation::Other(self.operand(Quoting::None, b'}')?));
        }
        let offset = self.operand(Quoting::None, b':')?;
        let length = self.eat(":").then(|| self.operand(Quoting::None, b'}')).transpose()?;
        Ok(Operation::Slice { offset, length })
    }

    /// The word up to `separator` or the closing brace.
    fn operand(&mut self, quoting: Quoting, separator: u8) -> Result<Word> {
        let mut word = Word::default();
        self.read_until(&mut word, quoting, |byte| byte == separator || byte == b'}')?;
        Ok(word)
    }
}
