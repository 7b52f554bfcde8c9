//! One simple command: its assignments, its redirects, and the function or program that it names.

use std::rc::Rc;

use super::branch::Jump;
use super::state::{ARGUMENTS, Variable};
use super::{Shell, Status};
use crate::effect::Effect;
use crate::syntax::tree::{Assigned, Assignment, Command, PartKind, RedirectKind, Simple};
use crate::text;

/// A function that is running.
#[derive(Debug)]
pub(super) struct FunctionCall {
    name: String,
    concurrency: usize,
    /// Its local variables, as they were outside.
    pub(super) shadowed: Vec<(String, Option<Variable>)>,
}

impl Shell<'_> {
    pub(super) fn simple(&mut self, simple: &Simple) -> Status {
        let assigned = simple.assignments.iter().flat_map(|assignment| match &assignment.value {
            Assigned::Scalar(word) => std::slice::from_ref(word),
            Assigned::Array(words) => words,
        });
        let targets = simple.redirects.iter().map(|redirect| &redirect.target);
        self.depending_on(simple.words.iter().chain(assigned).chain(targets), &mut |shell| {
            shell.set_fragment(&simple.text);
            (shell.split_a_variable, shell.substitution_status) = (false, None);
            let argv = shell.expand_words(&simple.words, true);
            if shell.split_a_variable && shell.state.flags.maybe_zsh {
                shell.as_zsh_would(simple, &argv);
            }
            argv.iter().for_each(|arg| shell.trace(arg));
            shell.invoke(simple, &argv)
        })
    }

    fn as_zsh_would(&mut self, simple: &Simple, as_bash_would: &[String]) {
        let mut parts = simple.words.iter().flat_map(|word| &word.0);
        // Expanding a substitution again would run its commands twice.
        if !parts.all(|part| matches!(part.kind, PartKind::Text(_) | PartKind::Parameter(_))) {
            return;
        }
        let argv = self.expand_words(&simple.words, false);
        if argv.first() == as_bash_would.first() {
            let run = |shell: &mut Self| shell.subshell(|shell| shell.run_or_call(&argv));
            self.maybe(|shell| shell.with_stdin("", |shell| shell.capture(run).1));
        }
    }

    fn invoke(&mut self, simple: &Simple, argv: &[String]) -> Status {
        let keyword = argv.first().map(String::as_str);
        let is_local = matches!(keyword, Some("local" | "declare" | "typeset"));
        if is_local || matches!(keyword, None | Some("export" | "readonly")) {
            let exports = keyword == Some("export") || argv.iter().any(|arg| arg == "-x");
            for assignment in &simple.assignments {
                if is_local {
                    self.make_local(&assignment.name);
                }
                self.assign(assignment, exports);
            }
            let status = self.substitution_status.filter(|_| keyword.is_none());
            return self.redirected(&simple.redirects, |shell| match argv {
                // `$(<file)`.
                [] if simple.assignments.is_empty() && reads_a_file(simple) => {
                    shell.run(&["cat".to_owned()])
                }
                [] => status.unwrap_or(Status::Ok),
                [_] if !simple.assignments.is_empty() => Status::Ok,
                _ => shell.run(argv),
            });
        }
        let old = |assignment: &Assignment| {
            (assignment.name.clone(), self.state.variables.get(&assignment.name).cloned())
        };
        let shadowed: Vec<_> = simple.assignments.iter().map(old).collect();
        let status = self.redirected(&simple.redirects, |shell| {
            simple.assignments.iter().for_each(|assignment| shell.assign(assignment, true));
            shell.run_or_call(argv)
        });
        self.restore_variables(&shadowed);
        status
    }

    fn assign(&mut self, assignment: &Assignment, exports: bool) {
        let name = &assignment.name;
        let keeps_items = assignment.append || assignment.index.is_some();
        let mut items = if keeps_items { self.array(name).to_vec() } else { Vec::new() };
        match &assignment.value {
            Assigned::Array(words) => items.extend(self.expand_words(words, true)),
            Assigned::Scalar(word) => {
                let text = self.expand_whole(word).text;
                let index = assignment.index.as_ref().map(|index| self.expand_whole(index).text);
                let position = index.map_or(Some(0), |index| index.parse::<usize>().ok());
                match position.and_then(|position| items.get_mut(position)) {
                    Some(item) if assignment.append => item.push_str(&text),
                    Some(item) => *item = text,
                    None => items.push(text),
                }
            }
        }
        // `a=$a$a`, again and again, would fill the memory.
        if items.iter().map(|item| item.len() + 1).sum::<usize>() > 4 * crate::limits::COMMAND_BYTES
        {
            return self.give_up(crate::limits::Limit::Expansion);
        }
        self.set_array(name, items);
        if exports {
            self.mark_exported(name);
        }
    }

    pub fn set_alias(&mut self, name: &str, text: &str) {
        self.set_var(&self.alias_key(name), text);
    }

    /// An alias is kept as a variable whose name no command can spell.
    fn alias_key(&self, name: &str) -> String {
        let key = format!("alias {name}");
        if self.state.flags.dialect.is_some() { key.to_lowercase() } else { key }
    }

    fn run_or_call(&mut self, argv: &[String]) -> Status {
        let Some((name, args)) = argv.split_first() else { return self.run_unaliased(argv) };
        let key = self.alias_key(name);
        let alias = self.state.variables.contains_key(&key).then(|| self.var(&key));
        let Some(alias) = alias.flatten() else { return self.run_unaliased(argv) };
        if self.state.flags.dialect.is_some() {
            return self.run_unaliased(&[&[alias], args].concat());
        }
        // Whether a shell expands an alias depends on its options, so both readings count.
        self.set_array(&key, Vec::new());
        let stdin = self.stdin();
        let code = format!("{alias} {}", text::quote_all(args));
        self.maybe(|shell| shell.with_stdin(&stdin, |shell| shell.eval(&code)));
        self.set_var(&key, alias);
        self.with_stdin(&stdin, |shell| shell.run_unaliased(argv))
    }

    fn run_unaliased(&mut self, argv: &[String]) -> Status {
        let (functions, dialect) = (&self.state.functions, self.state.flags.dialect);
        // PowerShell's names are kept in lower case.
        let find = |name: &String| {
            functions
                .get(name)
                .or_else(|| dialect.and_then(|_| functions.get(&name.to_lowercase())))
        };
        match (argv.first().and_then(find).cloned(), dialect) {
            (Some(body), _) => self.call(&argv[0], &body, &argv[1..]),
            (None, Some(dialect)) => dialect(self, argv),
            (None, None) => self.run(argv),
        }
    }

    fn call(&mut self, name: &str, body: &Rc<Command>, args: &[String]) -> Status {
        let concurrency = self.place.concurrency;
        let mut running = self.calls.iter().filter(|call| call.name == name);
        if let Some(first) = running.next() {
            let is_second_level = running.next().is_some();
            let is_endless = args.is_empty() && concurrency > first.concurrency;
            if is_endless {
                self.emit(Effect::ForkBomb);
            }
            // A second level shows all that a recursive function does.
            if is_endless || is_second_level {
                return Status::Unknown;
            }
        }
        self.calls.push(FunctionCall { name: name.to_owned(), concurrency, shadowed: Vec::new() });
        self.make_local(ARGUMENTS);
        self.set_array(ARGUMENTS, args.to_vec());
        let status = self.catching(&[Jump::Return], |shell| shell.execute(body));
        let shadowed = self.calls.pop().map(|call| call.shadowed).unwrap_or_default();
        self.restore_variables(&shadowed);
        status
    }
}

fn reads_a_file(simple: &Simple) -> bool {
    matches!(&simple.redirects[..], [only] if only.kind == RedirectKind::Read)
}
