//! Operators, fields and indexes.

use super::value::{Args, Items, Value, any};
use super::{LONGEST_LIST, Outcome, Walker, paths};
use crate::eval::hole;
use crate::syntax::script::{Node, Operator};

impl Walker<'_, '_> {
    pub(super) fn binary(&mut self, operator: Operator, left: &Node, right: &Node) -> Outcome {
        let left = self.eval(left)?;
        if let Operator::And | Operator::Or = operator {
            let deciding = Some(operator == Operator::Or);
            return match left.is_true() {
                truth if truth == deciding => Ok(left),
                Some(_) => self.eval(right),
                None => Ok(match self.doubtfully(|walker| walker.eval(right)) {
                    Ok(right @ Value::Bool(_)) if right.is_true() == deciding => right,
                    Ok(right) => self.derived([&left, &right]),
                    Err(_) => left,
                }),
            };
        }
        let right = self.eval(right)?;
        Ok(match (operator, &left, &right) {
            (Operator::Equal, ..) => Value::maybe(self.revealed(&left).equals(&right)),
            (Operator::In, ..) => Value::maybe(self.contains(&right, &left)),
            (Operator::Less, Value::Number(a), Value::Number(b)) => Value::Bool(a < b),
            (Operator::Less, ..) => Value::unknown(),
            (Operator::Add, Value::Number(a), Value::Number(b)) => {
                Value::Number(a.wrapping_add(*b))
            }
            (Operator::Subtract, Value::Number(a), Value::Number(b)) => {
                Value::Number(a.wrapping_sub(*b))
            }
            (Operator::Subtract, Value::List(all), _) => {
                let kept = all
                    .to_vec()
                    .into_iter()
                    .filter(|item| self.contains(&right, item) != Some(true));
                Value::List(Items::new(kept.collect(), false))
            }
            (Operator::Add, Value::List(a), _) => {
                let is_exact =
                    a.is_exact.get() && matches!(&right, Value::List(b) if b.is_exact.get());
                let items = a.to_vec().into_iter().chain(self.items(&right));
                Value::List(Items::new(items.take(LONGEST_LIST).collect(), is_exact))
            }
            (Operator::Add, ..) => Value::Text(self.joined(&[left, right], "")),
            (Operator::Divide, Value::Path(_), _) | (Operator::Divide, _, Value::Path(_)) => {
                Value::Path(paths::join(&[left, right]))
            }
            (Operator::Divide, _, Value::Text(_)) if !right.is_unknown() => {
                Value::Path(paths::join(&[left, right]))
            }
            (Operator::Remainder, Value::Text(format), _) => {
                self.format(format, &Args::of(right.flattened()))
            }
            _ => self.derived([&left, &right]),
        })
    }

    pub(super) fn contains(&mut self, whole: &Value, part: &Value) -> Option<bool> {
        match self.revealed(whole) {
            Value::List(list) => {
                self.nodes += list.items.borrow().len() / 16;
                let found = any(list.items.borrow().iter().map(|item| item.equals(part)));
                found.filter(|&found| !found || list.is_exact.get())
            }
            Value::Table(table) => {
                let is_there = table.get(part.known()?).is_some();
                (is_there || table.is_exact.get()).then_some(is_there)
            }
            Value::Environment => Some(self.shell.var(part.known()?).is_some()),
            Value::Text(text) => {
                let is_there = text.contains(part.known()?);
                (is_there || !hole::has_holes(&text)).then_some(is_there)
            }
            _ => None,
        }
    }

    pub(super) fn member(&mut self, whole: &Value, name: &str) -> Value {
        match (whole, name) {
            (Value::Library(module), _) => self.library(&format!("{module}.{name}")),
            (Value::Environment, _) => self.shell.var(name).map_or(Value::Nothing, Value::Text),
            (Value::Table(table) | Value::Class(table), _) => {
                table.get(name).unwrap_or_else(|| {
                    if table.is_exact.get() && !hole::has_holes(name) {
                        Value::Nothing
                    } else {
                        self.derived([whole])
                    }
                })
            }
            (Value::Path(path), _) if let Some(part) = self.path_property(path, name) => part,
            (Value::OpenFile(path), "name") => Value::text(path),
            (_, "length" | "size") => self.length(whole),
            (Value::Text(_), "stdout" | "text" | "content") | (Value::Database, _) => whole.clone(),
            (_, "returncode" | "status" | "status_code" | "ok") => Value::unknown(),
            _ => self.derived([whole]),
        }
    }

    pub(super) fn length(&mut self, value: &Value) -> Value {
        Value::count(match value {
            Value::List(list) => list.exact_len(),
            Value::Table(table) => table.exact_len(),
            _ => value.known().map(|text| text.chars().count()),
        })
    }

    pub(super) fn index(&mut self, whole: &Value, index: &Value) -> Value {
        match (whole, index) {
            (Value::List(list), Value::Number(at)) => {
                let items = list.items.borrow();
                let item = position(*at, items.len()).and_then(|at| items.get(at)).cloned();
                item.unwrap_or_else(|| {
                    if list.is_exact.get() { Value::Nothing } else { Value::unknown() }
                })
            }
            (Value::Text(text), Value::Number(at)) if whole.known().is_some() => {
                let letter =
                    position(*at, text.chars().count()).and_then(|at| text.chars().nth(at));
                letter.map_or(Value::Nothing, Value::text)
            }
            (Value::Library(name), _) if &**name == "Dir" => {
                self.glob_call(&Args::of([index.clone()]))
            }
            (Value::Table(_) | Value::Environment, _) if !index.is_unknown() => {
                self.member(whole, &index.to_text())
            }
            _ => self.derived([whole]),
        }
    }
}

/// Where an index points, counting back from the end if it is negative.
pub(super) fn position(index: i64, length: usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    if index < 0 { length.checked_sub(distance) } else { Some(distance) }
}
