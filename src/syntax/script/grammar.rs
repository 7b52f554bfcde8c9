//! A tree-sitter node together with its text, as the lowerings want it.

use super::{DEEPEST, Node};

type Lowering = fn(Syntax) -> Node;

#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    node: tree_sitter::Node<'a>,
    source: &'a str,
    lowering: Lowering,
    depth: usize,
}

pub(super) fn parse(grammar: &tree_sitter::Language, source: &str, lowering: Lowering) -> Node {
    let mut parser = tree_sitter::Parser::new();
    // The grammars take NUL for the end of the text. The lowering still reads it from `source`.
    let readable = source.replace('\0', "_");
    let tree = parser.set_language(grammar).ok().and_then(|()| parser.parse(readable, None));
    let Some(tree) = tree else { return Node::Unread };
    let program = Syntax { node: tree.root_node(), source, lowering, depth: 0 }.lower();
    if tree.root_node().has_error() { Node::Block(vec![Node::Unread, program]) } else { program }
}

impl<'a> Syntax<'a> {
    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn text(self) -> &'a str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.below(node))
    }

    pub fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    /// The named children, without comments and syntax errors.
    pub fn children(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.named_children(&mut cursor);
        let code = children.filter(|node| !node.is_extra() && !node.is_error());
        code.map(|node| self.below(node)).collect()
    }

    pub fn children_of(self, kind: &'a str) -> impl DoubleEndedIterator<Item = Self> {
        self.children().into_iter().filter(move |child| child.kind() == kind)
    }

    pub fn lower(self) -> Node {
        if self.depth > DEEPEST {
            return Node::TooDeep;
        }
        if self.node.is_error() || self.text().starts_with('\0') {
            return Node::Unread;
        }
        (self.lowering)(self)
    }

    pub fn lower_field(self, name: &str) -> Node {
        self.field(name).map_or(Node::Nothing, Self::lower)
    }

    pub fn lower_first(self) -> Node {
        self.children().first().map_or(Node::Nothing, |child| child.lower())
    }

    pub fn lower_children(self) -> Vec<Node> {
        self.children().into_iter().map(Self::lower).collect()
    }

    pub fn lower_binary(self, operator: &str) -> Node {
        Node::binary(self.lower_field("left"), operator, self.lower_field("right"))
    }

    /// `+=` and its like, as `set` of the left side and its new value.
    pub fn lower_update(self, set: fn(Node, Node) -> Node) -> Node {
        let (target, operator) = (self.lower_field("left"), self.field_text("operator"));
        let value = Node::binary(
            target.old_value(),
            operator.trim_end_matches('='),
            self.lower_field("right"),
        );
        set(target, value)
    }

    pub fn lower_choice(self) -> Node {
        let [condition, then, otherwise] =
            ["condition", "consequence", "alternative"].map(|name| self.lower_field(name));
        Node::choice(condition, then, otherwise)
    }

    pub fn lower_loop(self, body: Node) -> Node {
        Node::For([self.lower_field("left"), self.lower_field("right"), body].into())
    }

    /// What both grammars call by the same name.
    pub fn lower_common(self) -> Node {
        match self.kind() {
            "identifier" => Node::name(self.text()),
            "true" | "false" => Node::Bool(self.kind() == "true"),
            "expression_statement" | "parenthesized_expression" | "else_clause" => {
                self.lower_first()
            }
            "return_statement" => Node::Return(self.lower_first().into()),
            "continue_statement" => Node::Continue,
            "break_statement" => Node::Break,
            "while_statement" => {
                Node::repeat_while(self.lower_field("condition"), self.lower_field("body"))
            }
            _ => Node::Other(self.lower_children()),
        }
    }

    fn below(self, node: tree_sitter::Node<'a>) -> Self {
        Self { node, depth: self.depth + 1, ..self }
    }
}
