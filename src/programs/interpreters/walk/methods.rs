//! The methods of lists, tables and open files, by their names in all four languages.

use super::operators::position;
use super::value::{Args, Items, Value, any};
use super::{LONGEST_LIST, Outcome, Walker};
use crate::effect::{Author, WriteMode};
use crate::text;

impl Walker<'_, '_> {
    pub(super) fn method(&mut self, whole: &Value, name: &str, args: &Args) -> Outcome {
        match (whole, name) {
            (_, "then") if let function @ Value::Library(_) = args.at(0) => {
                self.call(&function, &Args::of([whole.clone()]))
            }
            (_, "then" | "tap") => self.pass_on(whole.clone(), args),
            (_, "finally") => self.pass_on(whole.clone(), args).and(Ok(whole.clone())),
            (_, "catch") => self.pure(args).and(Ok(whole.clone())),
            (Value::Nothing, _) => Ok(Value::Nothing),
            (Value::Parser(parser), _) => self.parser_method(parser, name, args),
            (Value::Database, _) => self.query(name, args),
            (Value::OpenFile(file), _) => self.file_method(file, name, args),
            (Value::Regex(_), "test" | "match" | "search" | "match?" | "exec") => {
                Ok(self.matches(whole, &args.at(0), name == "match"))
            }
            (Value::Environment | Value::Table(_), "get" | "fetch") => {
                let found = self.index(whole, &args.at(0));
                Ok(if found.is_nothing() { args.get(1, "default") } else { found })
            }
            (Value::Environment, _) => {
                let variables = Value::Text(self.shell.variables_as_text());
                Ok(self.derived([&variables]))
            }
            (Value::Table(table), "items" | "entries") => {
                let pairs = table
                    .to_vec()
                    .into_iter()
                    .map(|(key, value)| Value::list([Value::Text(key), value]));
                Ok(Value::List(Items::new(pairs.collect(), table.is_exact.get())))
            }
            (Value::Table(table), "values") => {
                let values = table.to_vec().into_iter().map(|(_, value)| value);
                Ok(Value::List(Items::new(values.collect(), table.is_exact.get())))
            }
            (Value::Table(_), "keys") => Ok(Value::list(self.items(whole))),
            (Value::Table(table), _) => {
                table.is_exact.set(false);
                self.pure(&args.after(whole.clone()))
            }
            (_, "includes" | "include?" | "has") => {
                Ok(Value::maybe(self.contains(whole, &args.at(0))))
            }
            (_, "length" | "size") => Ok(self.length(whole)),
            // What tells of text without showing it.
            (_, "keys" | "count" | "indexOf" | "index" | "hexdigest" | "digest") => {
                Ok(Value::unknown())
            }
            (Value::Path(path), _) => self.path_method(path, name, args),
            (Value::List(list), _) => self.list_method(list, whole, name, args),
            (Value::Text(_), "forEach" | "each" | "map" | "filter") => {
                self.visit(whole, name, args)
            }
            (
                Value::Text(text),
                "unlink" | "write_text" | "write_bytes" | "rmdir" | "rename" | "touch" | "mkdir",
            ) => self.path_method(text, name, args),
            (Value::Text(_), _) => self.text_method(whole, name, args),
            (Value::Class(_) | Value::Function(..), _) => Ok(self.opaque()),
            _ => self.pure(&args.after(whole.clone())),
        }
    }

    fn list_method(
        &mut self,
        list: &Items<Value>,
        whole: &Value,
        name: &str,
        args: &Args,
    ) -> Outcome {
        let is_exact = list.is_exact.get();
        match name {
            "append" | "push" | "add" | "<<" | "extend" | "update" => {
                let is_many = matches!(name, "extend" | "update");
                let more = if is_many { self.items(&args.at(0)) } else { args.plain.clone() };
                list.is_exact.set(is_exact && self.doubt == 0 && !is_many);
                list.items.borrow_mut().extend(more);
                list.items.borrow_mut().truncate(LONGEST_LIST);
                Ok(whole.clone())
            }
            "remove" | "discard" | "delete" => {
                let kept =
                    list.to_vec().into_iter().filter(|item| item.equals(&args.at(0)) != Some(true));
                list.items.replace(kept.collect());
                Ok(Value::Nothing)
            }
            "pop" | "shift" => {
                let mut items = list.items.borrow_mut();
                let is_first = name == "shift" || matches!(args.at(0), Value::Number(0));
                let item =
                    if is_first && !items.is_empty() { Some(items.remove(0)) } else { items.pop() };
                Ok(item.unwrap_or(Value::Nothing))
            }
            "slice" => Ok(match range(args, list.items.borrow().len()) {
                Some(range) => {
                    Value::List(Items::new(list.items.borrow()[range].to_vec(), is_exact))
                }
                None => Value::List(Items::new(list.to_vec(), false)),
            }),
            "concat" | "flat" | "flatten" => {
                let items = list.to_vec().into_iter().chain(args.plain.clone());
                let items = items.flat_map(|item| item.flattened()).take(LONGEST_LIST);
                Ok(Value::List(Items::new(items.collect(), is_exact)))
            }
            "join" => Ok(Value::Text(
                self.joined(&list.to_vec(), &args.at(0).given().unwrap_or_default()),
            )),
            "first" | "last" | "at" | "group" => {
                let at = args
                    .plain
                    .first()
                    .cloned()
                    .unwrap_or(Value::Number(-i64::from(name == "last")));
                Ok(self.index(whole, &at))
            }
            "sort" | "reverse" | "copy" | "uniq" | "to_a" | "values" | "toSorted" => {
                Ok(whole.clone())
            }
            _ if !args.plain.is_empty() && text::listed(VISITORS, name) => {
                self.visit(whole, name, args)
            }
            _ => {
                list.is_exact.set(false);
                self.pure(&args.after(whole.clone()))
            }
        }
    }

    /// Calls a function on each item, for one of [`VISITORS`].
    pub(super) fn visit(&mut self, whole: &Value, name: &str, args: &Args) -> Outcome {
        let (mut rounds, function) = (Vec::new(), args.at(0));
        self.each(whole, &mut |walker, item| {
            let result = walker.call(&function, &Args::of([item.clone()]))?;
            rounds.push((item, result));
            Ok(Value::Nothing)
        })?;
        let is_exact = matches!(whole, Value::List(list) if list.is_exact.get());
        let truths = || rounds.iter().map(|(_, result)| result.is_true());
        let items = match name {
            "some" | "any?" => return Ok(Value::maybe(any(truths()))),
            "filter" | "select" | "reject" | "find" => {
                let dropped = Some(name == "reject");
                let kept = rounds.iter().filter(|(_, result)| result.is_true() != dropped);
                let mut kept = kept.map(|(item, _)| item.clone());
                if name == "find" {
                    return Ok(kept.next().unwrap_or(Value::Nothing));
                }
                return Ok(Value::List(Items::new(
                    kept.collect(),
                    is_exact && truths().all(|t| t.is_some()),
                )));
            }
            "flatMap" | "flat_map" => {
                rounds.iter().flat_map(|(_, result)| result.flattened()).collect()
            }
            _ => rounds.into_iter().map(|(_, result)| result).collect(),
        };
        Ok(Value::List(Items::new(items, is_exact)))
    }

    fn file_method(&mut self, file: &str, name: &str, args: &Args) -> Outcome {
        Ok(match name {
            "read" | "readFile" | "text" => self.read(file),
            "readlines" | "each_line" | "each" => {
                let lines = Value::list(self.items(&Value::OpenFile(file.to_owned())));
                if args.plain.is_empty() { lines } else { self.visit(&lines, "each", args)? }
            }
            "write" | "writelines" | "writerow" | "writerows" | "puts" | "print" | "<<" | "end" => {
                let text = self.joined(&args.flattened(), "");
                self.write(file, WriteMode::Append, &text)
            }
            "add" => {
                let member = self.read(&args.at(0).to_text()).to_text();
                self.write_as(Author::Program, file, WriteMode::Append, &member)
            }
            "truncate" => self.write(file, WriteMode::Replace, ""),
            "delete" | "unlink" => self.delete(&Value::text(file), false),
            "close" | "flush" | "seek" | "tell" => Value::Nothing,
            "pipe" => {
                let text = self.read(file);
                self.method(&args.at(0), "write", &Args::of([text]))?;
                self.opaque()
            }
            _ => {
                let text = self.read(file);
                self.pure(&args.after(text))?
            }
        })
    }
}

const VISITORS: &str =
    "forEach each map flatMap flat_map collect filter select reject find some any?";

/// The part of something this long that a slice's arguments name.
pub(super) fn range(args: &Args, length: usize) -> Option<std::ops::Range<usize>> {
    let bound = |value: Value, default| match value {
        Value::Nothing => Some(default),
        Value::Number(at) => Some(position(at, length).unwrap_or(0).min(length)),
        _ => None,
    };
    let (start, end) = (bound(args.at(0), 0)?, bound(args.at(1), length)?);
    Some(start.min(end)..end)
}
