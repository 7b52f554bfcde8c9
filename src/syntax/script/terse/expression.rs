//! The expressions of Perl and Ruby.

use super::scan::is_word;
use super::{Parser, flattened};
use crate::syntax::script::Node;

/// Loosest first. Within a level, and before a later one, a longer mark precedes its own start.
const OPERATORS: [&str; 7] = [
    "or and",
    "||= += -= .= =",
    "?",
    "|| //",
    "&&",
    "<=> == != =~ !~ <= >= << < > eq ne cmp",
    "+ - .. . * / % x",
];
const ASSIGNMENT: usize = 1;
const TIGHTEST: usize = OPERATORS.len();
/// Perl's functions that take `$_` when they are given nothing.
const TAKE_THE_TOPIC: [&str; 6] = ["unlink", "print", "say", "rmdir", "chomp", "glob"];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Option<Node> {
        self.operation(0)
    }

    fn operation(&mut self, loosest: usize) -> Option<Node> {
        self.nested(|parser| {
            let mut left = parser.term()?;
            while let Some((level, mark)) = parser.operator().filter(|(level, _)| *level >= loosest)
            {
                parser.eat(mark);
                parser.skip_lines();
                parser.deepen()?;
                let right =
                    parser.operation(if level == ASSIGNMENT { level } else { level + 1 })?;
                left = parser.combine(left, mark, right)?;
            }
            Some(left)
        })
    }

    fn operator(&mut self) -> Option<(usize, &'static str)> {
        let levels = OPERATORS.iter().enumerate();
        let seen = levels.filter_map(|(level, marks)| Some((level, self.sees_any(marks)?)));
        seen.max_by_key(|(_, mark)| mark.len()).filter(|_| !self.sees("=>"))
    }

    fn combine(&mut self, left: Node, mark: &str, right: Node) -> Option<Node> {
        Some(match (mark, right) {
            ("=", right) => match left {
                Node::List(targets) => Node::List(targets.into_iter().map(unspread).collect()),
                target => target,
            }
            .assign(right),
            ("||=" | "+=" | "-=" | ".=", right) => {
                let value = self.combine(left.old_value(), &mark[..mark.len() - 1], right)?;
                left.assign(value)
            }
            ("?", then) => {
                self.expect(":")?;
                Node::choice(left, then, self.operation(ASSIGNMENT)?)
            }
            (".", right) => Node::Template(vec![left, right]),
            ("//", right) => Node::binary(left, "||", right),
            ("<<", right) => left.member("<<").call(vec![right]),
            ("!~", right) => self.combine(left, "=~", right)?.negated(),
            // A substitution.
            ("=~", Node::Assign(..)) => {
                let value = Node::Other(vec![left.old_value()]);
                left.assign(value)
            }
            ("=~", Node::Call(test, _)) if self.is_perl() => Node::Call(test, vec![left]),
            ("=~", pattern) => pattern.member("test").call(vec![left]),
            (_, right) => Node::binary(left, mark, right),
        })
    }

    /// Items up to `close`.
    pub(super) fn list(&mut self, close: &str) -> Option<Vec<Node>> {
        self.skip_lines();
        let items = if self.sees(close) { Vec::new() } else { self.items(0)? };
        self.expect(close).map(|()| items)
    }

    /// Items without brackets around them.
    pub(super) fn bare_list(&mut self) -> Option<Vec<Node>> {
        self.items(ASSIGNMENT)
    }

    fn items(&mut self, loosest: usize) -> Option<Vec<Node>> {
        let (mut items, mut named) = (Vec::new(), Vec::new());
        loop {
            let item = self.operation(loosest)?;
            if self.eat("=>") || !self.is_perl() && self.rest.starts_with(": ") && self.eat(":") {
                let key = if let Node::Name(name) = item { Node::Text(name) } else { item };
                named.push((key, self.operation(ASSIGNMENT)?));
            } else {
                items.push(item);
            }
            if !self.eat(",") || self.expect("").is_some() && self.sees_any(") ] } ;").is_some() {
                items.extend((!named.is_empty()).then(|| Node::Named(Node::Table(named).into())));
                return Some(items);
            }
        }
    }

    fn term(&mut self) -> Option<Node> {
        let mut node = self.primary()?;
        loop {
            if self.rest.starts_with('[') || self.is_perl() && self.rest.starts_with('{') {
                node = self.index(node)?;
            } else if self.is_perl() && self.eat("->") || !self.is_perl() && self.eat_dot() {
                if !self.rest.starts_with(['[', '{']) {
                    let method = node.member(&self.word());
                    node = method.call(self.arguments(!self.is_perl())?);
                }
            } else if self.eat("++") || self.eat("--") {
                node = node.assign(Node::Other(Vec::new()));
            } else {
                return Some(node);
            }
            self.deepen()?;
        }
    }

    fn eat_dot(&mut self) -> bool {
        let mut ahead = *self;
        ahead.skip_lines();
        let found = !ahead.sees("..") && (ahead.eat(".") || ahead.eat("&."));
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn index(&mut self, whole: Node) -> Option<Node> {
        let close = if self.eat("[") { "]" } else { self.expect("{").map(|()| "}")? };
        let index = match self.list(close)?.pop()? {
            Node::Name(word) if self.is_perl() && !word.starts_with('$') => Node::Text(word),
            index => index,
        };
        Some(Node::Index(whole.into(), index.into()))
    }

    fn primary(&mut self) -> Option<Node> {
        let first = self.peek()?;
        let second = self.rest.chars().nth(1).unwrap_or(' ');
        let is_perl = self.is_perl();
        match first {
            '"' => self.quoted("qq"),
            '\'' => self.quoted("q"),
            '`' => self.quoted("qx"),
            '/' => self.pattern(),
            '%' if !is_perl => {
                self.eat("%");
                let kinds = [("w", "qw"), ("q", "q"), ("x", "qx"), ("r", "qr")];
                let letter = self.take_while(is_word);
                self.quoted(kinds.iter().find(|kind| kind.0 == letter).map_or("qq", |kind| kind.1))
            }
            '$' | '@' | '%' => Some(self.variable()),
            '<' if is_perl && second != '<' => {
                let inside = self.delimited()?;
                let is_handle = inside.trim_start_matches('$').chars().all(is_word);
                let name = if is_handle { "readline" } else { "glob" };
                let arg = if is_handle { Node::name(inside) } else { self.interpolated(inside) };
                Some(Node::name(name).call(vec![arg]))
            }
            '0'..='9' => Some(Node::number(self.take_while(is_word))),
            '-' if is_perl
                && second.is_alphabetic()
                && !self.rest[1 + second.len_utf8()..].starts_with(is_word) =>
            {
                self.eat("-");
                let test = Node::Name(format!("-{}", self.word()));
                let operand =
                    if self.starts_term() { self.operation(TIGHTEST)? } else { Node::name("$_") };
                Some(test.call(vec![operand]))
            }
            _ if is_word(first) => self.named(),
            _ => {
                self.rest = &self.rest[first.len_utf8()..];
                self.after_mark(first)
            }
        }
    }

    fn after_mark(&mut self, mark: char) -> Option<Node> {
        Some(match mark {
            '(' => match <[Node; 1]>::try_from(self.list(")")?) {
                Ok([only]) => only,
                Err(items) => flattened(items),
            },
            '[' => Node::List(self.list("]")?),
            '{' => Node::Block(self.list("}")?),
            ':' => Node::Text(self.word()),
            '!' => self.operation(TIGHTEST)?.negated(),
            '-' => Node::binary(Node::Number(0), "-", self.operation(TIGHTEST)?),
            '*' => Node::Spread(self.operation(TIGHTEST)?.into()),
            '\\' | '&' | '+' => self.operation(TIGHTEST)?,
            _ => return None,
        })
    }

    /// In Perl, a pattern by itself tests `$_`.
    fn pattern(&mut self) -> Option<Node> {
        let pattern = self.quoted("m")?;
        let on_topic = |pattern: Node| pattern.member("test").call(vec![Node::name("$_")]);
        Some(if self.is_perl() { on_topic(pattern) } else { pattern })
    }

    fn named(&mut self) -> Option<Node> {
        let (word, is_perl) = (self.word(), self.is_perl());
        let is_key =
            is_perl && self.sees_any("=> }").is_some() && !TAKE_THE_TOPIC.contains(&&*word);
        Some(match word.as_str() {
            "next" => Node::Continue,
            "last" | "break" => Node::Break,
            _ if is_key => Node::Name(word),
            "m" if is_perl => self.pattern()?,
            "q" | "qq" | "qw" | "qx" | "qr" | "s" | "tr" | "y" if is_perl => self.quoted(&word)?,
            "my" | "our" | "local" if is_perl => self.operation(TIGHTEST)?,
            "not" => self.operation(ASSIGNMENT)?.negated(),
            "sub" if is_perl => self.routine()?,
            "do" | "eval" if is_perl && self.sees("{") => {
                Node::Try([self.braces()?, Node::Nothing, Node::Nothing].into())
            }
            "true" | "false" => Node::Bool(word == "true"),
            "nil" | "undef" if !self.sees("$") => Node::Nothing,
            "return" => Node::Return(Node::Block(self.arguments(true)?).into()),
            _ => {
                let has_brackets = self.rest.starts_with('(');
                let is_handle = is_perl && word.chars().all(|c| !c.is_lowercase());
                let mut args = self.arguments(!is_handle)?;
                if is_perl && args.is_empty() && TAKE_THE_TOPIC.contains(&word.as_str()) {
                    args.push(Node::name("$_"));
                }
                let is_variable = !is_perl || is_handle || self.sees("->");
                let is_call = has_brackets || !args.is_empty() || !is_variable || word == "exit";
                if is_call { Node::Name(word).call(args) } else { Node::Name(word) }
            }
        })
    }

    /// A call's arguments, with Perl's leading block or file handle, or Ruby's trailing block.
    fn arguments(&mut self, may_be_bare: bool) -> Option<Vec<Node>> {
        let has_brackets = (self.is_perl() || self.rest.starts_with('(')) && self.eat("(");
        let mut args = Vec::new();
        if self.is_perl() && (has_brackets || may_be_bare) {
            args.extend(self.leading_argument());
        }
        if has_brackets {
            args.extend(self.list(")")?);
        } else if may_be_bare && self.starts_term() {
            args.extend(self.bare_list()?);
        }
        if !self.is_perl()
            && let Some(open) = self.sees_any("{ do")
        {
            self.eat(open);
            let parameters = if self.eat("|") { self.list("|")? } else { vec![Node::name("_1")] };
            args.push(Node::function(parameters, Node::Return(self.sequence()?.into())));
            self.expect(if open == "{" { "}" } else { "end" })?;
        }
        Some(args)
    }

    /// The block of `map { … } LIST`, or the handle of `print $out LIST`.
    fn leading_argument(&mut self) -> Option<Node> {
        let mut ahead = *self;
        let argument = match ahead.peek()? {
            '{' => {
                // Failing here and reading the block again would take exponential time.
                let body = self.braces().unwrap_or(Node::Unread);
                self.eat(",");
                return Some(Node::function(vec![Node::name("$_")], Node::Return(body.into())));
            }
            '$' => ahead.variable(),
            'A'..='Z' => Node::Name(ahead.word()),
            _ => return None,
        };
        let is_handle =
            ahead.rest.starts_with(' ') && ahead.peek().is_some_and(|c| "\"'$@".contains(c));
        is_handle.then(|| *self = ahead).map(|()| argument)
    }

    fn starts_term(&mut self) -> bool {
        let is_apart = self.rest.starts_with(' ') || self.is_perl();
        let keywords = "if unless while until for foreach and or do then end else eq ne cmp x";
        let marks = if self.is_perl() { "\"'`$@%</\\-" } else { "\"'`$@%[:" };
        let Some(first) = self.peek().filter(|_| is_apart) else { return false };
        let is_operator = "%</-:".contains(first) && self.rest[1..].starts_with([' ', '>', '/']);
        (is_word(first) || marks.contains(first))
            && !is_operator
            && self.sees_any(keywords).is_none()
    }
}

fn unspread(node: Node) -> Node {
    if let Node::Spread(inner) = node { *inner } else { node }
}
