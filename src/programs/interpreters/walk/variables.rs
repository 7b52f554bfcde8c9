//! Scopes, and what assignments do to them.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use super::control::either;
use super::value::{Items, Table, Value};
use super::{Jump, Outcome, Walker};
use crate::syntax::script::Node;

#[derive(Default)]
pub(super) struct Scope {
    parent: Option<usize>,
    /// Each with the doubt under which it was last certainly set.
    variables: HashMap<String, (Value, usize)>,
}

impl Walker<'_, '_> {
    pub(super) fn in_scope(
        &mut self,
        parent: usize,
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let outer = mem::replace(&mut self.scope, self.scopes.len());
        self.scopes.push(Scope { parent: Some(parent), ..Scope::default() });
        let outcome = body(self);
        self.scope = outer;
        outcome
    }

    pub(super) fn scope_as_table(&self) -> Rc<Table> {
        let variables = self.scopes[self.scope].variables.iter();
        Items::new(
            variables.map(|(name, (value, _))| (name.clone(), value.clone())).collect(),
            false,
        )
    }

    fn scope_with(&self, name: &str) -> Option<usize> {
        let mut scopes = std::iter::successors(Some(self.scope), |&at| self.scopes[at].parent);
        scopes.find(|&at| self.scopes[at].variables.contains_key(name))
    }

    pub(super) fn variable(&mut self, name: &str) -> Value {
        match self.scope_with(name) {
            Some(at) => self.scopes[at].variables[name].0.clone(),
            None => self.global(name),
        }
    }

    pub(super) fn set(&mut self, name: &str, value: Value, is_local: bool) {
        let at = self.scope_with(name).filter(|_| !is_local).unwrap_or(self.scope);
        let variables = &mut self.scopes[at].variables;
        let variable = match variables.remove(name) {
            Some((old, doubt)) if doubt < self.doubt => (either(old, value), doubt),
            _ => (value, self.doubt),
        };
        variables.insert(name.to_owned(), variable);
    }

    /// Assigns to a name, a field, or a pattern of them.
    pub(super) fn bind(&mut self, target: &Node, value: Value, is_local: bool) -> Result<(), Jump> {
        match target {
            Node::Name(name) => match value {
                Value::Library(module) if name == "*" => self.star_imports.push(module.to_string()),
                _ => self.set(name, value, is_local),
            },
            Node::Assign(target, default) => {
                let value = if value.is_nothing() { self.eval(default)? } else { value };
                self.bind(target, value, is_local)?;
            }
            Node::List(targets) => self.bind_each(targets, &value, is_local)?,
            Node::Table(targets) => {
                for (key, target) in targets {
                    let key = self.eval(key)?.to_text();
                    let field = self.member(&value, &key);
                    self.bind(target, field, is_local)?;
                }
            }
            Node::Spread(target) => self.bind(target, value, is_local)?,
            Node::Member(whole, name) => {
                let whole = self.eval(whole)?;
                self.store(&whole, &Value::text(name), value);
            }
            Node::Index(whole, index) => {
                let (whole, index) = (self.eval(whole)?, self.eval(index)?);
                self.store(&whole, &index, value);
            }
            // `names[:] = …`
            Node::Call(slice, _) => {
                if let Node::Member(whole, _) = &**slice
                    && let Value::List(list) = self.eval(whole)?
                {
                    list.items.replace(self.items(&value));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn bind_each(&mut self, targets: &[Node], value: &Value, is_local: bool) -> Result<(), Jump> {
        let items = value.flattened();
        for (index, target) in targets.iter().enumerate() {
            let item = match target {
                _ if value.is_unknown() => self.derived([value]),
                Node::Spread(_) => Value::list(items.iter().skip(index).cloned()),
                _ => items.get(index).cloned().unwrap_or(Value::Nothing),
            };
            self.bind(target, item, is_local)?;
        }
        Ok(())
    }

    fn store(&mut self, whole: &Value, key: &Value, value: Value) {
        match (whole, key) {
            (Value::Environment, _) => self.shell.export(&key.to_text(), value.to_text()),
            (Value::Table(table), _) => {
                let old = table.get(&key.to_text()).filter(|_| self.doubt > 0);
                let is_new_flag = self.doubt > 0 && matches!(value, Value::Bool(_));
                let value = if is_new_flag { Value::unknown() } else { value };
                table.set(&key.to_text(), old.into_iter().fold(value, |new, old| either(old, new)));
                self.nodes += table.items.borrow().len() / 16;
            }
            (Value::List(list), Value::Number(at)) => {
                let mut items = list.items.borrow_mut();
                if let Some(item) = usize::try_from(*at).ok().and_then(|at| items.get_mut(at)) {
                    *item = value;
                }
            }
            _ => {}
        }
    }
}
