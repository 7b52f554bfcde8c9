//! Python's `argparse`, since a script's flags decide what it does.

use std::rc::Rc;

use super::value::{Args, Items, Value};
use super::{Jump, Outcome, Walker};

impl Walker<'_, '_> {
    pub(super) fn parser_method(
        &mut self,
        parser: &Rc<Items<Args>>,
        name: &str,
        args: &Args,
    ) -> Outcome {
        match name {
            "add_argument" => parser.items.borrow_mut().push(args.clone()),
            "add_argument_group" | "add_mutually_exclusive_group" => {
                return Ok(Value::Parser(parser.clone()));
            }
            "parse_args" => return self.parse_arguments(parser),
            "parse_known_args" => {
                return Ok(Value::list([self.parse_arguments(parser)?, Value::unknown()]));
            }
            "error" | "exit" => return Err(Jump::Exit),
            "add_subparsers" => {
                let mut command =
                    Args::of([args.option("dest").unwrap_or_else(|| Value::text("command"))]);
                command.named.push(("nargs".to_owned(), Value::text("?")));
                parser.items.borrow_mut().push(command);
            }
            _ => {}
        }
        Ok(Value::unknown())
    }

    fn parse_arguments(&mut self, parser: &Items<Args>) -> Outcome {
        let (declared, fields) = (parser.to_vec(), Items::new(Vec::new(), false));
        let is_option = |spec: &&Args| spec.at(0).to_text().starts_with('-');
        for spec in &declared {
            let default = match action_of(spec).as_str() {
                "store_true" => Value::Bool(false),
                "store_false" => Value::Bool(true),
                _ => Value::Nothing,
            };
            self.set_field(&fields, spec, spec.option("default").unwrap_or(default))?;
        }
        let (mut words, mut operands) = (self.script.args.iter(), Vec::new());
        while let Some(word) = words.next() {
            let (name, attached) =
                word.split_once('=').map_or((&**word, None), |(n, v)| (n, Some(v)));
            let mut options = declared.iter().filter(is_option);
            match options
                .find(|spec| spec.plain.iter().any(|spelling| spelling.known() == Some(name)))
            {
                Some(spec) => {
                    let value = match action_of(spec).as_str() {
                        "store_true" | "count" => Value::Bool(true),
                        "store_false" => Value::Bool(false),
                        "version" | "help" => return Err(Jump::Exit),
                        "" => attached
                            .or_else(|| words.next().map(String::as_str))
                            .map_or(Value::Nothing, Value::text),
                        _ => Value::unknown(),
                    };
                    self.set_field(&fields, spec, value)?;
                }
                None if matches!(name, "-h" | "--help" | "--version") => return Err(Jump::Exit),
                None if !name.starts_with('-') => operands.push(Value::text(word)),
                None => {}
            }
        }
        let mut operands = operands.into_iter();
        for spec in declared.iter().filter(|spec| !is_option(spec)) {
            let is_many = spec.option("nargs").is_some_and(|count| count.known() != Some("?"));
            let taken: Vec<_> =
                operands.by_ref().take(if is_many { usize::MAX } else { 1 }).collect();
            if let Some(first) = taken.first().cloned() {
                self.set_field(&fields, spec, if is_many { Value::list(taken) } else { first })?;
            }
        }
        Ok(Value::Table(fields))
    }

    fn set_field(
        &mut self,
        fields: &Items<(String, Value)>,
        spec: &Args,
        value: Value,
    ) -> Result<(), Jump> {
        let spellings: Vec<_> = spec.plain.iter().map(Value::to_text).collect();
        let longest = spellings.iter().find(|name| name.starts_with("--")).or(spellings.first());
        let name = spec.option("dest").map(|name| name.to_text()).or_else(|| longest.cloned());
        let value = match (spec.option("type"), &value) {
            (Some(kind), Value::Text(_)) => self.call(&kind, &Args::of([value]))?,
            _ => value,
        };
        fields.set(&name.unwrap_or_default().trim_start_matches('-').replace('-', "_"), value);
        Ok(())
    }
}

fn action_of(spec: &Args) -> String {
    spec.option("action").map(|action| action.to_text()).unwrap_or_default()
}
