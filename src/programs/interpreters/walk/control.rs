//! Statements: the order in which a script's parts run, and which of them do.

use std::mem;

use super::value::{Items, Value};
use super::{Jump, LONGEST_LIST, MOST_NODES, Outcome, Walker};
use crate::effect::Effect;
use crate::syntax::script::Node;

impl Walker<'_, '_> {
    pub(super) fn statement(&mut self, node: &Node) -> Outcome {
        match node {
            Node::Block(nodes) => nodes.iter().try_fold(Value::Nothing, |_, node| self.eval(node)),
            Node::Scope(body) => self.in_scope(self.scope, |walker| walker.eval(body)),
            Node::Assign(target, value) | Node::Declare(target, value) => {
                let value = self.eval(value)?;
                self.bind(target, value.clone(), matches!(node, Node::Declare(..)))?;
                Ok(value)
            }
            Node::Class(body) => self.in_scope(self.scope, |walker| {
                walker.eval(body)?;
                Ok(Value::Class(walker.scope_as_table()))
            }),
            Node::If(parts) => self.choose(parts),
            Node::For(parts) => {
                let [target, items, body] = &**parts;
                let items = self.eval(items)?;
                self.each(&items, &mut |walker, item| {
                    walker.bind(target, item, true)?;
                    walker.eval(body)
                })
            }
            Node::Repeat(round) if forks_without_end(round) => {
                self.shell.emit(Effect::ForkBomb);
                Ok(Value::Nothing)
            }
            Node::Repeat(body) => self.doubtfully(|walker| match walker.eval(body) {
                Err(Jump::Return(value)) => Ok(walker.may_return(value)),
                _ => Ok(Value::Nothing),
            }),
            Node::Try(parts) => {
                let [body, rescue, always] = &**parts;
                let outcome = match (self.eval(body), rescue) {
                    (outcome, Node::Nothing) | (outcome @ Err(Jump::Exit), _) => outcome,
                    (Err(Jump::Raise), _) => self.eval(rescue),
                    (outcome, _) => self.eval(rescue).and(outcome),
                };
                self.eval(always).and(outcome)
            }
            Node::Gather(body) => {
                let outer = mem::take(&mut self.yielded);
                let outcome = self.eval(body);
                let gathered = self.gathered(outer);
                outcome.map(|_| gathered)
            }
            Node::Yield(item) => {
                let items = self.list(std::slice::from_ref(item))?.flattened();
                self.yielded.extend(items);
                self.yielded.truncate(LONGEST_LIST);
                self.yielded_in_doubt |= self.doubt > 0;
                Ok(Value::unknown())
            }
            Node::Return(value) => Err(Jump::Return(self.eval(value)?)),
            Node::Continue => Err(Jump::Continue),
            Node::Break => Err(Jump::Break),
            Node::Raise => Err(Jump::Raise),
            _ => self.expression(node),
        }
    }

    /// What has been yielded since `outer` was put aside.
    pub(super) fn gathered(&mut self, outer: Vec<Value>) -> Value {
        let is_exact = !mem::take(&mut self.yielded_in_doubt);
        Value::List(Items::new(mem::replace(&mut self.yielded, outer), is_exact))
    }

    pub(super) fn doubtfully(&mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = self.doubt;
        self.doubt += 1;
        let outcome = body(self);
        self.doubt = outer;
        outcome
    }

    fn choose(&mut self, [condition, then, otherwise]: &[Node; 3]) -> Outcome {
        if let Some(truth) = self.eval(condition)?.is_true() {
            return self.eval(if truth { then } else { otherwise });
        }
        let first = self.doubtfully(|walker| walker.eval(then));
        let second = self.doubtfully(|walker| walker.eval(otherwise));
        match (first, second) {
            (Ok(first), Ok(second)) => Ok(either(first, second)),
            // A way that fails is an assertion, and the script is expected to get past it.
            (Err(Jump::Raise | Jump::Exit), other) | (other, Err(Jump::Raise | Jump::Exit)) => {
                other
            }
            (Err(Jump::Break), Err(other)) | (Err(other), Err(Jump::Break)) => Err(other),
            (Err(jump), other) | (other, Err(jump)) => {
                if let Jump::Return(value) = jump {
                    self.may_return(value);
                }
                self.doubt += 1;
                other
            }
        }
    }

    pub(super) fn may_return(&mut self, value: Value) -> Value {
        let merged = self.returned.take().into_iter().fold(value, |new, old| either(old, new));
        self.returned = Some(merged);
        Value::Nothing
    }

    /// Runs one round of a loop for each item.
    pub(super) fn each(
        &mut self,
        items: &Value,
        round: &mut dyn FnMut(&mut Self, Value) -> Outcome,
    ) -> Outcome {
        let outer = self.doubt;
        // One long loop must leave work for the rest of the script.
        let last_node = self.nodes.midpoint(MOST_NODES);
        let is_exact = matches!(items, Value::List(list) if list.is_exact.get());
        let mut bounded = |walker: &mut Self, item: Value| {
            if walker.nodes > last_node {
                walker.opaque();
                return Err(Jump::Break);
            }
            walker.doubt = outer + usize::from(!is_exact);
            match round(walker, item) {
                Err(Jump::Continue) => Ok(()),
                Err(Jump::Return(value)) if walker.doubt > outer => {
                    Ok(_ = walker.may_return(value))
                }
                Err(_) if walker.doubt > outer => Ok(()),
                outcome => outcome.map(drop),
            }
        };
        let outcome = match items {
            Value::Walk(top) => self.walk_folders(top, &mut bounded),
            _ => self.items(items).into_iter().try_for_each(|item| bounded(self, item)),
        };
        self.doubt = outer;
        match outcome {
            Ok(()) | Err(Jump::Break) => Ok(Value::Nothing),
            Err(jump) => Err(jump),
        }
    }

    /// What a loop over the value goes through. One unknown item stands for any number.
    pub(super) fn items(&mut self, value: &Value) -> Vec<Value> {
        let items = match value {
            Value::List(_) | Value::Nothing => value.flattened(),
            Value::Table(table) => {
                table.to_vec().into_iter().map(|(key, _)| Value::Text(key)).collect()
            }
            Value::OpenFile(file) => {
                let text = self.read(file);
                self.lines(&text, true).flattened()
            }
            Value::Library(name) if name.ends_with("stdin") => {
                let text = Value::Text(self.shell.stdin());
                self.lines(&text, true).flattened()
            }
            Value::Walk(top) => {
                let mut rounds = Vec::new();
                _ = self.walk_folders(top, &mut |_, round| {
                    rounds.push(round);
                    Ok(())
                });
                rounds
            }
            _ => vec![self.derived([value])],
        };
        self.nodes += items.len() / 16;
        items
    }
}

/// What to go on with when a value may be either of two. A name is worth following, since it may
/// be acted on; a flag or a number that could be anything would only decide conditions wrongly.
pub(super) fn either(first: Value, second: Value) -> Value {
    match (first, second) {
        (first, second) if first.equals(&second) == Some(true) => first,
        (Value::Bool(_) | Value::Number(_), _) | (_, Value::Bool(_) | Value::Number(_)) => {
            Value::unknown()
        }
        (Value::Nothing, other) | (other, Value::Nothing) => other,
        (first, second) => {
            if second.is_unknown() {
                first
            } else {
                second
            }
        }
    }
}

/// Whether a loop does nothing but fork, as `fork while 1` does.
fn forks_without_end(round: &Node) -> bool {
    match round {
        Node::Name(name) | Node::Member(_, name) => name == "fork",
        Node::Call(inner, _) | Node::Scope(inner) => forks_without_end(inner),
        Node::Block(nodes) | Node::Other(nodes) => {
            matches!(&nodes[..], [only] if forks_without_end(only))
        }
        Node::If(parts) => {
            let [condition, body, _] = &**parts;
            let condition = match condition {
                Node::Other(nodes) if nodes.len() == 1 => &nodes[0],
                other => other,
            };
            let holds = matches!(condition, Node::Bool(true) | Node::Number(1));
            (holds || forks_without_end(condition)) && forks_without_end(body)
        }
        _ => false,
    }
}
