//! From the grammar's statements and expressions to the shell tree.

use std::rc::Rc;

use tree_sitter::Node;

use super::command::split_variable;
use super::{
    NEWLINE_IN_STRING, Reader, Result, SPLAT, call, operation, output_of, storage_name, variable,
    word,
};
use crate::limits::Limit;
use crate::syntax::Unreadable;
use crate::syntax::tree::{Assigned, Assignment, Command, Connector, Simple, Word};

/// A long chain of operators or members nests as deep as it is long.
const MOST_DEPTH: usize = 200;

pub(super) struct Lowering<'a> {
    pub(super) reader: &'a mut Reader,
    pub(super) source: &'a str,
    pub(super) depth: usize,
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// The grammar wraps each expression in a node for every level of precedence.
fn unwrapped(mut node: Node) -> Node {
    while let Some(only) = node
        .child(0)
        .filter(|only| node.child_count() == 1 && only.is_named() && node.kind() != "command")
    {
        node = only;
    }
    node
}

fn perhaps(body: Command) -> Command {
    Command::If { arms: vec![(call("unknown", []), body)], otherwise: None }
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source
            .get(node.start_byte()..node.end_byte().min(self.source.len()))
            .unwrap_or_default()
    }

    fn each<T>(
        &mut self,
        nodes: &[Node],
        lower: fn(&mut Self, Node) -> Result<T>,
    ) -> Result<Vec<T>> {
        nodes.iter().map(|&node| lower(self, node)).collect()
    }

    fn deeper<T>(&mut self, node: Node, lower: fn(&mut Self, Node) -> Result<T>) -> Result<T> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(Unreadable::Limit(Limit::Nesting));
        }
        let lowered = lower(self, unwrapped(node));
        self.depth -= 1;
        lowered
    }

    /// A statement, or an expression as the command that prints its value.
    pub(super) fn statement(&mut self, node: Node) -> Result<Command> {
        self.deeper(node, Self::statement_kind)
    }

    fn block(&mut self, nodes: &[Node]) -> Result<Command> {
        self.each(nodes, Self::statement).map(Command::Sequence)
    }

    fn statement_kind(&mut self, node: Node) -> Result<Command> {
        let inner = children(node);
        Ok(match (node.kind(), &inner[..]) {
            ("command", _) => {
                // A redirect after an expression lost its first character to the `|` of the mask.
                let is_redirect = self.source[..node.start_byte()]
                    .ends_with(|c| matches!(c, '>' | '1'..='6' | '*'));
                let start = node.start_byte() - usize::from(is_redirect);
                self.reader
                    .command(&self.source[start..node.start_byte() + self.text(node).len()])?
            }
            (
                "program" | "statement_list" | "statement_block" | "script_block"
                | "named_block_list" | "named_block" | "try_statement" | "catch_clauses"
                | "finally_clause" | "else_clause" | "switch_body" | "switch_clauses"
                | "do_statement" | "data_statement" | "parameter_list",
                _,
            ) => self.block(&inner)?,
            ("switch_statement", [.., subject, body]) => {
                let value = match (self.text(*subject).split_once(' '), subject.named_child(0)) {
                    (Some((option, file)), _) if option.eq_ignore_ascii_case("-file") => {
                        output_of(self.reader.command(&format!("Get-Content {file}"))?)
                    }
                    (_, given) => {
                        given.map(|given| self.value(given)).transpose()?.unwrap_or_default()
                    }
                };
                Command::Sequence(vec![
                    assign(storage_name("_"), value, ""),
                    self.statement(*body)?,
                ])
            }
            ("for_statement", [heads @ .., body]) => {
                let heads = self.each(heads, Self::condition)?;
                Command::Sequence(
                    heads.into_iter().chain([perhaps(self.statement(*body)?)]).collect(),
                )
            }
            ("catch_clause" | "switch_clause" | "trap_statement", [.., body]) => {
                perhaps(self.statement(*body)?)
            }
            ("pipeline", [first, rest @ ..]) => self.chain(*first, rest)?,
            ("pipeline_chain", _) => Command::Pipeline(self.each(&inner, Self::statement)?),
            ("if_statement", _) => self.conditional(node)?,
            ("while_statement", [condition, body]) => Command::While {
                condition: self.condition(*condition)?.into(),
                body: self.statement(*body)?.into(),
            },
            ("foreach_statement", [.., name, items, body]) => {
                let mut items = output_of(self.statement(*items)?);
                items.0[0].quoted = false;
                Command::For {
                    variable: self.name(*name),
                    words: vec![items],
                    body: self.statement(*body)?.into(),
                }
            }
            ("function_statement", [name, rest @ ..]) => Command::Function {
                name: self.text(*name).to_lowercase(),
                body: Rc::new(self.block(rest)?),
            },
            ("param_block" | "function_parameter_declaration", _) => {
                self.parameters(inner.last().copied())?
            }
            ("assignment_expression", [target, operator, value, ..]) => {
                self.assignment(node, *target, *operator, *value)?
            }
            ("flow_control_statement", _) => {
                let keyword =
                    self.text(node).split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
                Command::Sequence(vec![
                    self.block(&inner)?,
                    call("jump", [Word::text(keyword.to_lowercase(), true)]),
                ])
            }
            (
                "data_name" | "empty_statement" | "background_operator" | "block_name" | "label",
                _,
            ) => Command::Sequence(Vec::new()),
            _ => {
                let mut command = call("print", [self.value(node)?]);
                // A reason quotes it, as in `[IO.File]::Delete("a")`.
                if let Command::Simple(simple) = &mut command {
                    simple.text = self.text(node).into();
                }
                command
            }
        })
    }

    fn chain(&mut self, first: Node, rest: &[Node]) -> Result<Command> {
        let first = Box::new(self.statement(first)?);
        let mut links = Vec::new();
        for [connector, command] in rest.as_chunks().0 {
            let connector =
                if self.text(*connector) == "&&" { Connector::And } else { Connector::Or };
            links.push((connector, self.statement(*command)?));
        }
        Ok(Command::Chain { first, rest: links })
    }

    fn conditional(&mut self, node: Node) -> Result<Command> {
        let others = node.child_by_field_name("elseif_clauses").map(children).unwrap_or_default();
        let mut arms = Vec::new();
        for clause in [node].into_iter().chain(others).map(children) {
            if let [condition, body, ..] = clause[..] {
                arms.push((self.condition(condition)?, self.statement(body)?));
            }
        }
        let otherwise =
            node.child_by_field_name("else_clause").map(|clause| self.statement(clause));
        Ok(Command::If { arms, otherwise: otherwise.transpose()?.map(Box::new) })
    }

    fn condition(&mut self, node: Node) -> Result<Command> {
        Ok(call("test", [self.value(node)?]))
    }

    /// Gives each parameter its default, then binds the arguments. A switch is marked with `?`.
    fn parameters(&mut self, list: Option<Node>) -> Result<Command> {
        let (mut commands, mut names) = (Vec::new(), Vec::new());
        for parameter in
            list.filter(|list| list.kind() == "parameter_list").map(children).unwrap_or_default()
        {
            let pieces = children(parameter);
            let Some(&name) = pieces.iter().find(|piece| piece.kind() == "variable") else {
                continue;
            };
            let default = pieces
                .iter()
                .find(|piece| piece.kind() == "script_parameter_default")
                .and_then(|default| default.named_child(0));
            let default = default.map(|default| self.value(default)).transpose()?;
            commands.push(assign(self.name(name), default.unwrap_or_default(), ""));
            let is_switch = self.text(parameter).to_lowercase().contains("[switch]");
            names.push(Word::text(
                format!("{}{}", &self.text(name)[1..], if is_switch { "?" } else { "" })
                    .to_lowercase(),
                true,
            ));
        }
        commands.push(call("bind", names));
        Ok(Command::Sequence(commands))
    }

    fn assignment(
        &mut self,
        whole: Node,
        target: Node,
        operator: Node,
        value: Node,
    ) -> Result<Command> {
        let mut target = unwrapped(target);
        if target.kind() == "cast_expression" {
            target = children(target).last().copied().map_or(target, unwrapped);
        }
        let mut value = self.value(value)?;
        if let Some((name, member)) = split_variable(self.text(target))
            && let Some(key) = member.strip_prefix(['.', '['])
        {
            let key = Word::text(key.trim_matches(['\'', '"', ']']), true);
            let table = operation("set", [Word(vec![variable(name)]), key, value]);
            return Ok(assign(storage_name(name), table, self.text(whole)));
        }
        let Some((name, "")) = split_variable(self.text(target)) else {
            // `$a, $b = …` shares the items out.
            let names = children(target)
                .into_iter()
                .filter(|_| target.kind() == "array_literal_expression");
            let shares = names.enumerate().map(|(index, name)| {
                let list = Word(vec![variable("(list)")]);
                assign(
                    self.name(name),
                    operation("[", [list, Word::text(index.to_string(), true)]),
                    "",
                )
            });
            let whole = assign(storage_name("(list)"), value, "");
            return Ok(Command::Sequence([whole].into_iter().chain(shares).collect()));
        };
        // `$HOME` is read-only: the assignment fails, and the script goes on with the real one.
        let name = if name.eq_ignore_ascii_case("home") { "(refused)" } else { name };
        if self.text(operator) != "=" {
            // On anything but the environment, `+=` mostly grows a list.
            let joint = if name.contains(':') { "" } else { "\n" };
            value.0.splice(..0, [variable(name), word(joint)]);
        }
        Ok(assign(storage_name(name), value, self.text(whole)))
    }

    fn name(&self, variable: Node) -> String {
        storage_name(split_variable(self.text(variable)).map_or("", |(name, _)| name))
    }

    pub(super) fn value(&mut self, node: Node) -> Result<Word> {
        self.deeper(node, Self::value_kind)
    }

    fn value_kind(&mut self, node: Node) -> Result<Word> {
        let (inner, text) = (children(node), self.text(node));
        Ok(match (node.kind(), &inner[..]) {
            ("verbatim_string_characters", _) => self.reader.string(text)?,
            ("variable" | "braced_variable", _) => {
                Word(vec![variable(split_variable(text).map_or("?", |(name, _)| name))])
            }
            ("cast_expression", [kind, inner])
                if self.text(*kind).eq_ignore_ascii_case("[bool]") =>
            {
                operation("-not", [operation("-not", [self.value(*inner)?])])
            }
            (
                "parenthesized_expression"
                | "sub_expression"
                | "array_expression"
                | "cast_expression",
                [.., last],
            ) if !self.text(node).to_lowercase().starts_with("[void]") => self.value(*last)?,
            ("array_expression" | "sub_expression" | "hash_literal_expression", []) => {
                Word::text("", true)
            }
            ("array_literal_expression", _) => Word(
                self.each(&inner, Self::value)?
                    .into_iter()
                    .map(|item| item.0)
                    .collect::<Vec<_>>()
                    .join(&word("\n")),
            ),
            ("script_block_expression", _) => {
                Word::text(text.replace('\n', NEWLINE_IN_STRING), true)
            }
            ("hash_literal_expression", [body]) => self.hash(*body)?,
            ("type_literal", _) => Word::text(
                text.to_lowercase().trim_matches(['[', ']']).trim_start_matches("system."),
                true,
            ),
            ("member_access" | "invokation_expression", [subject, member, rest @ ..]) => {
                let arguments = rest
                    .first()
                    .and_then(|list| list.named_child(0))
                    .map(children)
                    .unwrap_or_default();
                let mut words = vec![self.value(*subject)?];
                words.extend(self.each(&arguments, Self::value)?);
                let joint =
                    self.source.get(subject.end_byte()..member.start_byte()).unwrap_or_default();
                let member = self.text(*member);
                let (name, block) = member.split_at(member.find('{').unwrap_or(member.len()));
                if !block.is_empty() {
                    words.push(Word::text(block.replace('\n', NEWLINE_IN_STRING), true));
                }
                let joint = joint.trim().trim_start_matches('?');
                operation(&format!("{joint}{}", name.to_lowercase()), words)
            }
            (kind, []) if kind.ends_with("_literal") => Word::text(text, true),
            (kind, _)
                if kind.ends_with("_statement") && kind != "empty_statement"
                    || matches!(
                        kind,
                        "command"
                            | "pipeline"
                            | "pipeline_chain"
                            | "statement_list"
                            | "program"
                            | "assignment_expression"
                    ) =>
            {
                output_of(self.statement(node)?)
            }
            _ => self.operator(node)?,
        })
    }

    fn operator(&mut self, node: Node) -> Result<Word> {
        let all: Vec<_> = node.children(&mut node.walk()).collect();
        let (signs, operands): (Vec<_>, Vec<_>) = all.iter().partition(|child| {
            !child.is_named()
                || child.kind().ends_with("_operator") && child.named_child_count() == 0
        });
        let sign = signs.first().map_or("unknown", |&sign| self.text(sign)).trim().to_lowercase();
        let joins_lists =
            sign == "+" && operands.iter().any(|&operand| self.text(operand).starts_with("@("));
        let operands = self.each(&operands, Self::value)?;
        Ok(operation(if joins_lists { "," } else { &sign }, operands))
    }

    /// A hash table, as the arguments that it gives when it is splatted.
    fn hash(&mut self, body: Node) -> Result<Word> {
        let mut parts = Vec::new();
        for entry in children(body).into_iter().map(children) {
            if let [key, value, ..] = entry[..] {
                parts.push(word(&format!("{SPLAT}-{}:", self.text(key).trim_matches(['\'', '"']))));
                parts.extend(self.value(value)?.0);
            }
        }
        Ok(Word(parts))
    }
}

fn assign(name: String, value: Word, text: &str) -> Command {
    let assignments =
        vec![Assignment { name, index: None, append: false, value: Assigned::Scalar(value) }];
    Command::Simple(Simple { assignments, text: text.into(), ..Simple::default() })
}
