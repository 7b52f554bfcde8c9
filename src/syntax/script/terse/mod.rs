//! The Perl and Ruby of one-liners and short scripts. Their grammars would double the binary, and
//! the two have enough in common to share a small parser. It reads up to the first statement that
//! it does not know.

mod expression;
mod scan;

use super::{DEEPEST, Language, Node};

#[derive(Clone, Copy)]
struct Parser<'a> {
    language: Language,
    rest: &'a str,
    depth: usize,
    is_too_deep: bool,
}

pub(super) fn parse(language: Language, source: &str) -> Node {
    let mut parser = Parser { language, rest: source, depth: 0, is_too_deep: false };
    let mut statements = Vec::new();
    let is_whole = parser.statements(&mut statements).is_some() && parser.peek().is_none();
    // Perl's subroutines can be called above their place.
    statements.sort_by_key(|statement| !matches!(statement, Node::Declare(..)));
    statements.extend((!is_whole).then_some(Node::Unread));
    statements.extend(parser.is_too_deep.then_some(Node::TooDeep));
    Node::Block(statements)
}

impl Parser<'_> {
    fn statements(&mut self, into: &mut Vec<Node>) -> Option<()> {
        loop {
            while self.eat(";") || self.eat("\n") {}
            if self.peek().is_none() || self.sees_any("} end else elsif rescue ensure").is_some() {
                return Some(());
            }
            into.push(self.nested(Self::statement)?);
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        let outer = self.depth;
        let node = self.deepen().and_then(|()| read(self));
        self.depth = outer;
        node
    }

    fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        self.is_too_deep |= self.depth > DEEPEST;
        (!self.is_too_deep).then_some(())
    }

    fn sequence(&mut self) -> Option<Node> {
        let mut statements = Vec::new();
        self.statements(&mut statements)?;
        Some(Node::Block(statements))
    }

    fn braces(&mut self) -> Option<Node> {
        self.expect("{")?;
        let body = self.sequence()?;
        self.expect("}").map(|()| body)
    }

    /// The body of a compound statement, without Ruby's `end`.
    fn body(&mut self) -> Option<Node> {
        if self.is_perl() {
            return self.braces();
        }
        let _ = self.eat("then") || self.eat("do");
        self.sequence()
    }

    fn ended(&mut self, node: Node) -> Option<Node> {
        (self.is_perl() || self.eat("end")).then_some(node)
    }

    fn statement(&mut self) -> Option<Node> {
        let keywords = "if unless while until foreach for sub def use no begin BEGIN END";
        let Some(keyword) = self.sees_any(keywords) else { return self.simple_statement() };
        self.eat(keyword);
        let node = match keyword {
            "if" | "unless" => self.conditional(keyword)?,
            "while" | "until" => {
                let condition = self.condition(keyword)?;
                Node::repeat_while(condition, self.body()?)
            }
            "for" | "foreach" => self.each()?,
            "sub" | "def" => {
                let name = Node::Name(self.word());
                name.declare(self.routine()?)
            }
            "use" | "no" => {
                let module = Node::Import(self.word());
                self.take_while(|c| c != ';');
                module
            }
            "begin" => {
                let body = self.sequence()?;
                let mut clause =
                    |name| if self.eat(name) { self.sequence() } else { Some(Node::Nothing) };
                Node::Try([body, clause("rescue")?.perhaps(), clause("ensure")?].into())
            }
            _ => return self.braces(),
        };
        self.ended(node)
    }

    fn routine(&mut self) -> Option<Node> {
        let mut parameters = if self.eat("(") { self.list(")")? } else { Vec::new() };
        if self.is_perl() && parameters.is_empty() {
            parameters.push(Node::Spread(Node::name("@_").into()));
        }
        Some(Node::function(parameters, Node::Return(self.body()?.into())))
    }

    fn condition(&mut self, keyword: &str) -> Option<Node> {
        let condition = match self.is_perl() && self.eat("(") {
            true => Node::Block(self.list(")")?),
            false => self.expression()?,
        };
        Some(if matches!(keyword, "unless" | "until") { condition.negated() } else { condition })
    }

    fn conditional(&mut self, keyword: &str) -> Option<Node> {
        let (condition, then) = (self.condition(keyword)?, self.body()?);
        let otherwise = if self.eat("elsif") {
            self.nested(|parser| parser.conditional("if"))?
        } else if self.eat("else") {
            self.body()?
        } else {
            Node::Nothing
        };
        Some(Node::choice(condition, then, otherwise))
    }

    fn each(&mut self) -> Option<Node> {
        self.eat("my");
        let target = match self.peek()? {
            '(' => Node::name("$_"),
            '$' => self.variable(),
            _ => Node::Name(self.word()),
        };
        let items = if self.eat("in") {
            self.expression()?
        } else {
            self.expect("(")?;
            flattened(self.list(")")?)
        };
        Some(Node::For([target, items, self.body()?].into()))
    }

    /// An expression, perhaps followed by `if …` or `for …`.
    fn simple_statement(&mut self) -> Option<Node> {
        let mut node = self.expression()?;
        while let Some(keyword) = self.sees_any("if unless while until foreach for") {
            self.eat(keyword);
            self.deepen()?;
            let tail = self.bare_list()?;
            node = match keyword {
                "if" => Node::choice(Node::Block(tail), node, Node::Nothing),
                "unless" => Node::choice(Node::Block(tail), Node::Nothing, node),
                "while" | "until" => Node::repeat_while(Node::Other(tail), node),
                _ => Node::For([Node::name("$_"), flattened(tail), node].into()),
            };
        }
        (self.peek().is_none() || self.sees_any("; \n } end else").is_some()).then_some(node)
    }
}

/// Perl's lists do not nest.
fn flattened(items: Vec<Node>) -> Node {
    Node::List(items.into_iter().map(|item| Node::Spread(item.into())).collect())
}
