//! Parses an outline with tree-sitter, and puts its pieces back in.

use std::rc::Rc;

use tree_sitter::{Node, Parser};

use super::list::List;
use super::outline::{Head, LEAF, Piece, Prefix};
use crate::syntax::tree::{Command, Simple};

/// tree-sitter's parser, which is set up only when a statement has some structure to find.
#[derive(Default)]
pub struct Grammar(Option<Parser>);

impl Grammar {
    /// The statements of an outline, or `None` for a syntax error.
    pub fn parse(&mut self, outline: &str, pieces: Vec<Piece>) -> Option<Vec<Command>> {
        let mut builder = Builder { pieces: pieces.into_iter() };
        if outline.strip_suffix(" ; ") == Some(LEAF) {
            let mut list = List::default();
            return builder.leaves(&mut list).map(|()| list.finish());
        }
        let tree = self.parser()?.parse(outline, None)?;
        let root = Some(tree.root_node()).filter(|root| !root.has_error())?;
        let statements = builder.statements(&children(root))?;
        builder.pieces.next().is_none().then_some(statements)
    }

    fn parser(&mut self) -> Option<&mut Parser> {
        if self.0.is_none() {
            self.0.insert(Parser::new()).set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
        }
        self.0.as_mut()
    }
}

/// Walks the tree in source order, which is the order of the pieces. It recurses only into
/// compound commands, whose depth the reader has limited.
struct Builder {
    pieces: std::vec::IntoIter<Piece>,
}

impl Builder {
    /// The commands among `nodes`. tree-sitter nests a list as deep as it is long, so it is
    /// flattened with a stack of our own.
    fn statements(&mut self, nodes: &[Node]) -> Option<Vec<Command>> {
        let mut list = List::default();
        let mut unvisited: Vec<_> = nodes.iter().rev().copied().collect();
        while let Some(node) = unvisited.pop() {
            match node.kind() {
                "list" | "pipeline" => unvisited.extend(children(node).into_iter().rev()),
                "command" => self.leaves(&mut list)?,
                _ if node.is_named() => list.add(self.prefix()?, self.stage(Some(node))?),
                mark => list.part(mark),
            }
        }
        Some(list.finish())
    }

    fn block(&mut self, nodes: &[Node]) -> Option<Command> {
        self.statements(nodes).map(Command::sequence)
    }

    fn leaves(&mut self, list: &mut List) -> Option<()> {
        loop {
            list.add(self.prefix()?, self.stage(None)?);
            let Some(joint) = self.prefix().and_then(|next| next.joint) else { return Some(()) };
            list.part(joint);
        }
    }

    fn prefix(&self) -> Option<Prefix> {
        self.pieces.as_slice().first().map(|piece| piece.prefix)
    }

    /// A stage is the node of a compound command, or `None` for a leaf.
    fn stage(&mut self, node: Option<Node>) -> Option<Command> {
        let Piece { head, prefix, mut redirects, text, .. } = self.pieces.next()?;
        let text = text.unwrap_or_default();
        let mut command = match (head, node) {
            (Head::Simple { assignments, words }, None) => {
                let redirects = std::mem::take(&mut redirects);
                Command::Simple(Simple { assignments, words, redirects, text: Rc::clone(&text) })
            }
            (Head::Expression(command), None) => command,
            (head, node) => self.compound(head, node?)?,
        };
        if !redirects.is_empty() {
            command = Command::Redirected { body: Box::new(command), redirects, text };
        }
        Some(if prefix.coprocess { Command::Background(Box::new(command)) } else { command })
    }

    fn compound(&mut self, head: Head, node: Node) -> Option<Command> {
        let parts = children(node);
        let (last, before) = parts.split_last()?;
        Some(match (head, node.kind()) {
            (Head::None, "compound_statement") => Command::Sequence(self.statements(&parts)?),
            (Head::None, "subshell") => Command::Subshell(Box::new(self.block(&parts)?)),
            (Head::None, "if_statement") => self.conditional(&parts)?,
            (Head::None, "while_statement") => {
                let mut condition = Box::new(self.block(before)?);
                if before.first()?.kind() == "until" {
                    condition = Box::new(Command::Not(condition));
                }
                Command::While { condition, body: Box::new(self.block(&children(*last))?) }
            }
            (Head::For { variable, words }, "for_statement") => {
                Command::For { variable, words, body: Box::new(self.block(&children(*last))?) }
            }
            (Head::Case { subject, mut arms }, "case_statement") => {
                let items = parts.iter().filter(|part| part.kind() == "case_item");
                for (arm, &item) in arms.iter_mut().zip(items) {
                    arm.body = self.block(split_at(&children(item), ")")?.1)?;
                }
                Command::Case { subject, arms }
            }
            (Head::Function(name), "function_definition") => {
                Command::Function { name, body: Rc::new(self.stage(Some(*last))?) }
            }
            _ => return None,
        })
    }

    fn conditional(&mut self, parts: &[Node]) -> Option<Command> {
        let is_clause = |part: &Node| matches!(part.kind(), "elif_clause" | "else_clause");
        let (first, clauses) =
            parts.split_at(parts.iter().position(is_clause).unwrap_or(parts.len()));
        let mut arms = vec![self.guarded(first)?];
        let mut otherwise = None;
        for &clause in clauses {
            match clause.kind() {
                "elif_clause" => arms.push(self.guarded(&children(clause))?),
                "else_clause" => otherwise = Some(Box::new(self.block(&children(clause))?)),
                _ => {}
            }
        }
        Some(Command::If { arms, otherwise })
    }

    /// A condition, and the commands after its `then`.
    fn guarded(&mut self, parts: &[Node]) -> Option<(Command, Command)> {
        let (condition, body) = split_at(parts, "then")?;
        Some((self.block(condition)?, self.block(body)?))
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn split_at<'a, 'tree>(
    nodes: &'a [Node<'tree>],
    kind: &str,
) -> Option<(&'a [Node<'tree>], &'a [Node<'tree>])> {
    nodes.iter().position(|node| node.kind() == kind).map(|at| nodes.split_at(at))
}
