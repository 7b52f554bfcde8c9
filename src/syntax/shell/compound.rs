//! The heads of compound commands: all that comes before the commands inside them.

use super::Result;
use super::outline::{Head, Outline, Position};
use super::reader::{Dialect, Reader, is_boundary};
use super::word::Quoting;
use crate::syntax::tree::{CaseArm, Command, Operation, Parameter, PartKind, Word};

impl Reader<'_> {
    /// Reads a simple command, or the start of a compound one.
    pub fn command(&mut self, outline: &mut Outline) -> Result<()> {
        let start = self.at;
        if self.at_arithmetic() {
            let expression = Command::Arithmetic(self.arithmetic()?);
            return self.expression(outline, expression, start);
        }
        if self.eat_empty_parentheses() {
            // zsh runs a function without a name at once, so its body is read as a group.
            return Ok(());
        }
        if self.eat("(") {
            return self.open(outline, ("(", ")"), Head::None, start);
        }
        let token = self.peek_token();
        self.at += token.len();
        match token {
            "{" => self.open(outline, (token, "}"), Head::None, start),
            "if" => self.open(outline, (token, "fi"), Head::None, start),
            "while" | "until" => self.open(outline, (token, "done"), Head::None, start),
            "for" | "select" => self.for_loop(outline, start),
            "repeat" if self.dialect == Dialect::Zsh => self.repeat_loop(outline, start),
            "case" => self.case(outline, start),
            "[[" => {
                let expression = Command::Test(self.test(start)?);
                self.expression(outline, expression, start)
            }
            "function" => {
                self.skip_blanks();
                let name = self.take_while(|byte| !is_boundary(byte));
                self.eat_empty_parentheses();
                self.function(outline, name, start)
            }
            "!" => {
                outline.prefix.negated ^= true;
                Ok(())
            }
            "coproc" => {
                outline.prefix.coprocess = true;
                self.skip_coprocess_name();
                Ok(())
            }
            "time" if self.skip_time_options() => Ok(()),
            _ if is_function_name(token) && self.eat_empty_parentheses() => {
                self.function(outline, token, start)
            }
            _ => {
                self.at = start;
                self.simple(outline)
            }
        }
    }

    fn expression(&mut self, outline: &mut Outline, command: Command, start: usize) -> Result<()> {
        let piece = outline.add(Head::Expression(command), start);
        outline.write_leaf(piece);
        self.trailing_redirects(outline, piece)
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        let start = self.at;
        let found = ["(", ")"].into_iter().all(|parenthesis| {
            self.skip_blanks();
            self.eat(parenthesis)
        });
        if !found {
            self.at = start;
        }
        found
    }

    /// Whether this `time` is the reserved word. With other options it is the program.
    fn skip_time_options(&mut self) -> bool {
        for option in ["-p", "--"] {
            self.skip_blanks();
            self.eat_token(option);
        }
        self.peek() != Some(b'-') && !self.eat_empty_parentheses()
    }

    /// A coprocess has a name only when a compound command follows it.
    fn skip_coprocess_name(&mut self) {
        self.skip_blanks();
        let start = self.at;
        self.at += self.peek_name().len();
        self.skip_blanks();
        let is_compound = matches!(self.peek_token(), "{" | "while" | "until" | "for" | "if");
        if !is_compound && self.peek() != Some(b'(') {
            self.at = start;
        }
    }

    /// Skips to the next token where a newline ends nothing.
    fn skip_lines(&mut self, outline: &mut Outline) -> Result<()> {
        self.skip_blanks();
        while self.peek() == Some(b'\n') {
            self.newline(outline)?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn function(&mut self, outline: &mut Outline, name: &str, start: usize) -> Result<()> {
        self.skip_lines(outline)?;
        outline.add(Head::Function(name.to_owned()), start);
        if self.peek() == Some(b'{') || self.peek() == Some(b'(') && !self.at_arithmetic() {
            outline.write("f ( )", Position::Operand);
        } else {
            self.open(outline, ("f ( ) {", "}"), Head::None, start)?;
            outline.shorten();
        }
        Ok(())
    }

    fn for_loop(&mut self, outline: &mut Outline, start: usize) -> Result<()> {
        self.skip_blanks();
        if self.at_arithmetic() {
            let condition = Command::Arithmetic(self.arithmetic()?);
            self.open(outline, ("while", "done"), Head::None, start)?;
            self.expression(outline, condition, start)?;
            return self.loop_body(outline);
        }
        let variable = self.take_while(|byte| !is_boundary(byte)).to_owned();
        self.skip_lines(outline)?;
        // zsh takes several variables: `for key value in …`.
        while self.dialect == Dialect::Zsh && !matches!(self.peek_token(), "" | "in" | "do" | "{") {
            self.word()?;
            self.skip_blanks();
        }
        let words = if self.eat_token("in") {
            self.words()?
        } else if self.peek() == Some(b'(') {
            self.parenthesized_words()?
        } else {
            let all = Parameter { name: "@".to_owned(), index: None, operation: Operation::None };
            let mut word = Word::default();
            word.push(PartKind::Parameter(Box::new(all)), true);
            vec![word]
        };
        self.open(outline, ("for v in w", "done"), Head::For { variable, words }, start)?;
        self.loop_body(outline)
    }

    /// zsh's `repeat 3 make`, read as a loop over its count.
    fn repeat_loop(&mut self, outline: &mut Outline, start: usize) -> Result<()> {
        self.skip_blanks();
        let head = Head::For { variable: "_".to_owned(), words: vec![self.word()?] };
        self.open(outline, ("for v in w", "done"), head, start)?;
        self.loop_body(outline)
    }

    fn loop_body(&mut self, outline: &mut Outline) -> Result<()> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines(outline)?;
        outline.write("; do", Position::Start);
        if !self.eat_token("do") {
            outline.shorten();
        }
        Ok(())
    }

    fn case(&mut self, outline: &mut Outline, start: usize) -> Result<()> {
        self.skip_blanks();
        let subject = self.word()?;
        self.skip_lines(outline)?;
        self.expect("in", start)?;
        self.open(outline, ("case w in", "esac"), Head::Case { subject, arms: Vec::new() }, start)?;
        self.arm_patterns(outline)
    }

    /// Consumes the end of a case arm, and says whether it falls through.
    pub fn arm_terminator(&mut self, outline: &Outline) -> Option<bool> {
        if self.peek() != Some(b';') || !outline.awaits("esac") {
            return None;
        }
        [";;&", ";;", ";&", ";|"].into_iter().find(|end| self.eat(end)).map(|end| end != ";;")
    }

    pub fn next_arm(&mut self, outline: &mut Outline, falls_through: bool) -> Result<()> {
        self.end_list(outline, ";")?;
        if let Some(arm) = outline.arms().and_then(|arms| arms.last_mut()) {
            arm.falls_through = falls_through;
        }
        outline.write(";;", Position::Start);
        self.arm_patterns(outline)
    }

    fn arm_patterns(&mut self, outline: &mut Outline) -> Result<()> {
        self.skip_lines(outline)?;
        if self.peek_token() == "esac" {
            return Ok(());
        }
        let start = self.at;
        // In zsh the parenthesis may belong to the pattern, as in `(a|b)*)`.
        let is_group = self.dialect == Dialect::Zsh && self.peek() == Some(b'(');
        if !is_group {
            self.eat("(");
        }
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.eat("|") {
            self.skip_blanks();
            patterns.push(self.word()?);
            self.skip_blanks();
        }
        if !self.eat(")") && !is_group {
            return Err(self.error_at(start));
        }
        let arm = CaseArm { patterns, body: Command::Sequence(Vec::new()), falls_through: false };
        outline.arms().ok_or_else(|| self.error_at(start))?.push(arm);
        outline.write("w )", Position::Start);
        Ok(())
    }

    /// The words after `[[`, in which the shell's operators are operators of the test.
    fn test(&mut self, start: usize) -> Result<Vec<Word>> {
        const OPERATORS: [&str; 6] = ["&&", "||", "(", ")", "<", ">"];
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_blank_lines();
            if self.eat_token("]]") {
                return Ok(words);
            }
            let word = if self.peek().is_none() {
                return Err(self.error_at(start));
            } else if matches!(words.last().and_then(Word::as_bare), Some("=~" | "==" | "=" | "!="))
            {
                self.test_pattern()?
            } else if self.at_word() && self.peek() != Some(b'(') {
                self.word()?
            } else {
                let operator = OPERATORS.into_iter().find(|operator| self.eat(operator));
                Word::text(operator.ok_or_else(|| self.error_at(start))?, false)
            };
            words.push(word);
        }
    }

    /// The right side of a comparison, in which `|` and parentheses are part of the word.
    fn test_pattern(&mut self) -> Result<Word> {
        let start = self.at;
        let mut word = Word::default();
        loop {
            self.read_until(&mut word, Quoting::None, |byte| is_boundary(byte) && byte != b'|')?;
            if !self.eat("(") {
                return Ok(word);
            }
            word.push_text("(", false);
            self.read_balanced(&mut word, Quoting::None, b'(', b')')?;
            self.expect(")", start)?;
            word.push_text(")", false);
        }
    }
}

fn is_function_name(token: &str) -> bool {
    !token.is_empty() && !token.contains(['=', '$', '"', '\'', '`', '\\'])
}
