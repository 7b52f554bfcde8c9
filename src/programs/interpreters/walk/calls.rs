//! Calls: of the script's own functions and classes, of methods, and of libraries.

use std::mem;

use super::value::{Args, Items, Value};
use super::{Jump, Outcome, Walker};
use crate::syntax::script::{Function, Node};

impl Walker<'_, '_> {
    pub(super) fn call_node(&mut self, callee: &Node, nodes: &[Node]) -> Outcome {
        let Node::Member(whole, name) = callee else {
            let (callee, args) = (self.eval(callee)?, self.args(nodes)?);
            return self.call(&callee, &args);
        };
        let (whole, args) = (self.eval(whole)?, self.args(nodes)?);
        if !matches!(whole, Value::Regex(_)) {
            self.methods.insert((name.to_string(), matches!(whole, Value::Database)));
        }
        match &whole {
            Value::Library(module) if name != "then" => {
                self.call_library(&format!("{module}.{name}"), &args)
            }
            Value::Table(table) | Value::Class(table) if let Some(field) = table.get(name) => {
                self.call_on(&whole, &field, &args)
            }
            _ => self.method(&whole, name, &args),
        }
    }

    fn args(&mut self, nodes: &[Node]) -> Result<Args, Jump> {
        let (plain, named) = match nodes {
            [plain @ .., Node::Named(named)] => (plain, self.eval(named)?),
            _ => (nodes, Value::Nothing),
        };
        let named = if let Value::Table(table) = named { table.to_vec() } else { Vec::new() };
        Ok(Args { plain: self.list(plain)?.flattened(), named })
    }

    pub(super) fn call(&mut self, callee: &Value, args: &Args) -> Outcome {
        self.call_on(&Value::Nothing, callee, args)
    }

    fn call_on(&mut self, receiver: &Value, callee: &Value, args: &Args) -> Outcome {
        match callee {
            Value::Library(name) => self.call_library(name, args),
            Value::Function(function, scope) => {
                self.in_scope(*scope, |walker| walker.run_function(function, receiver, args))
            }
            Value::Class(members) => {
                let instance = Value::Table(Items::new(members.to_vec(), false));
                if let Some(setup) = members.get("__init__").or_else(|| members.get("constructor"))
                {
                    self.call_on(&instance, &setup, args)?;
                }
                Ok(instance)
            }
            _ => Ok(self.opaque()),
        }
    }

    fn run_function(&mut self, function: &Function, receiver: &Value, args: &Args) -> Outcome {
        let mut plain = args.plain.clone();
        if !receiver.is_nothing() {
            self.set("this", receiver.clone(), true);
            if matches!(function.parameters.first(), Some(Node::Name(name)) if name == "self" || name == "cls")
            {
                plain.insert(0, receiver.clone());
            }
        }
        for (index, parameter) in function.parameters.iter().enumerate() {
            let target = if let Node::Assign(target, _) = parameter { target } else { parameter };
            let value = match target {
                Node::Spread(_) => Some(Value::list(plain.iter().skip(index).cloned())),
                Node::Name(name) => {
                    let named = args.named.iter().find(|(given, _)| given == name);
                    named.map(|(_, value)| value).or(plain.get(index)).cloned()
                }
                _ => plain.get(index).cloned(),
            };
            self.bind(parameter, value.unwrap_or(Value::Nothing), true)?;
        }
        let (doubt, returned, yielded) =
            (self.doubt, self.returned.take(), mem::take(&mut self.yielded));
        let outcome = self.eval(&function.body);
        let result = match outcome {
            Err(Jump::Return(value)) => Ok(self.may_return(value)),
            Err(jump @ (Jump::Exit | Jump::Raise)) if self.returned.is_none() => Err(jump),
            _ => Ok(self.may_return(Value::Nothing)),
        };
        let value = mem::replace(&mut self.returned, returned).unwrap_or(Value::Nothing);
        self.doubt = doubt;
        if self.yielded.is_empty() {
            self.yielded = yielded;
            return result.map(|_| value);
        }
        Ok(self.gathered(yielded))
    }

    /// Hands a result to the callback among the arguments, as Ruby's blocks and promises do.
    pub(super) fn pass_on(&mut self, value: Value, args: &Args) -> Outcome {
        match args.callback() {
            Some(callback) => self.call(&callback, &Args::of([value])),
            None => Ok(value),
        }
    }

    /// A call that changes nothing itself. It may run the functions that it is given.
    pub(super) fn pure(&mut self, args: &Args) -> Outcome {
        let result = self.derived(args.values());
        for callback in args.values().filter(|arg| matches!(arg, Value::Function(..))) {
            let inputs = Args::of([result.clone(), result.clone()]);
            _ = self.doubtfully(|walker| walker.call(callback, &inputs));
        }
        Ok(result)
    }
}
