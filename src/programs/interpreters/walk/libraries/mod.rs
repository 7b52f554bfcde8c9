//! What each language's libraries do: a table of calls for each.

mod javascript;
mod perl;
mod python;
mod ruby;

use super::value::{Args, Items, Value};
use super::{Outcome, Walker, paths};
use crate::eval::hole;
use crate::syntax::script::Language;
use crate::text;

type Action = fn(&mut Walker, &Args) -> Outcome;

struct Library {
    /// Dotted names, parted by spaces, and what a call to any of them does.
    calls: &'static [(&'static str, Action)],
    /// Functions and whole modules that change nothing.
    harmless: &'static str,
    /// The name that the table has for something, which may have several.
    canonical: fn(&str) -> String,
}

impl Library {
    fn action(&self, name: &str) -> Option<Action> {
        let row = self.calls.iter().find(|(names, _)| text::listed(names, name));
        row.map(|(_, action)| *action)
    }

    fn is_harmless(&self, name: &str) -> bool {
        self.harmless.split(' ').any(|listed| is_within(name, listed))
    }

    /// Whether importing the module does nothing that the table does not know of.
    fn knows(&self, module: &str) -> bool {
        let names = self.calls.iter().flat_map(|(names, _)| names.split(' '));
        self.is_harmless(module)
            || names.chain(self.harmless.split(' ')).any(|name| is_within(name, module))
    }
}

fn is_within(name: &str, module: &str) -> bool {
    name.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Walker<'_, '_> {
    fn libraries(&self) -> &'static Library {
        match self.script.language {
            Language::Python => &python::LIBRARY,
            Language::JavaScript => &javascript::LIBRARY,
            Language::Perl => &perl::LIBRARY,
            Language::Ruby => &ruby::LIBRARY,
        }
    }

    pub(super) fn import(&mut self, module: &str) -> Value {
        let name = (self.libraries().canonical)(module);
        if name == "dotenv.config" {
            return self.load_settings(None);
        }
        if module.ends_with(".json") {
            let text = self.read(&self.beside_script(module));
            return self.derived([&text]);
        }
        if module.starts_with(['.', '/']) || !self.libraries().knows(&name) {
            self.is_opaque = true;
            return self.own_module(module).unwrap_or_else(|| Value::Library(name.into()));
        }
        Value::Library(name.into())
    }

    /// Runs a file of the project's that inline code imports, and gives what it defines. Its own
    /// imports are not followed, which would mean reading the whole project.
    fn own_module(&mut self, module: &str) -> Option<Value> {
        let files = match self.script.language {
            _ if !self.is_inline() => return None,
            Language::Python => vec![module.replace('.', "/") + ".py"],
            _ if module.starts_with(['.', '/']) => vec![module.to_owned(), format!("{module}.js")],
            _ => return None,
        };
        let (file, source) = files.into_iter().find_map(|file| {
            let source = self.shell.known_text(&self.shell.path(&file))?;
            Some((self.absolute(&file), source))
        })?;
        self.location = Some(file);
        let defined = self.in_scope(0, |walker| {
            walker.set("__name__", Value::text(module), true);
            walker.run_code(&Value::Text(source))?;
            Ok(Value::Class(walker.scope_as_table()))
        });
        self.location = None;
        defined.ok()
    }

    /// A name that the script has not defined.
    pub(super) fn global(&mut self, name: &str) -> Value {
        let imported = self.star_imports.iter().map(|module| format!("{module}.{name}"));
        let imported = { imported }.find(|full| self.libraries().action(full).is_some());
        self.library(imported.as_deref().unwrap_or(name))
    }

    /// The value behind a dotted name.
    pub(super) fn library(&mut self, name: &str) -> Value {
        let file = self.location.clone().map_or_else(Value::unknown, Value::Text);
        let args = self.script.args.iter().map(Value::text);
        match name {
            "os.environ" | "process.env" | "Bun.env" | "Deno.env" | "$ENV" | "ENV" => {
                Value::Environment
            }
            "__name__" => Value::text("__main__"),
            "__file__"
            | "__filename"
            | "__FILE__"
            | "$0"
            | "import.meta.url"
            | "import.meta.filename" => file,
            "__dirname" | "__dir__" | "import.meta.dirname" | "import.meta.dir" => {
                Value::Text(self.beside_script(""))
            }
            "require.main" if self.script.file.is_none() => Value::Nothing,
            "os.sep" | "os.path.sep" | "path.sep" => Value::text("/"),
            "os.curdir" => Value::text("."),
            "os.pardir" => Value::text(".."),
            "os.devnull" => Value::text("/dev/null"),
            "os.name" => Value::text("posix"),
            "import.meta.main" => Value::Bool(true),
            "sys.argv" => Value::list([file].into_iter().chain(args)),
            "process.argv" | "Bun.argv" => {
                let file = self.location.is_some().then_some(file);
                Value::list([Value::text("node")].into_iter().chain(file).chain(args))
            }
            "Deno.args" | "$ARGV" | "ARGV" => {
                let args = Value::list(args);
                // `shift` changes it.
                self.set(name, args.clone(), false);
                args
            }
            _ => Value::Library(name.into()),
        }
    }

    fn beside_script(&self, name: &str) -> String {
        let folder = self.location.as_deref().map_or_else(|| self.absolute("."), paths::parent);
        self.absolute(&format!("{folder}/{name}"))
    }

    pub(super) fn call_library(&mut self, name: &str, args: &Args) -> Outcome {
        const COST: usize = 10;
        self.nodes += COST;
        let library = self.libraries();
        let name = (library.canonical)(name);
        match library.action(&name) {
            Some(action) => action(self, args),
            None if library.is_harmless(&name) => self.pure(args),
            None => Ok(self.opaque()),
        }
    }

    /// `list(x)` and its like.
    fn as_list(&mut self, value: &Value) -> Value {
        let is_exact =
            matches!(value, Value::List(list) if list.is_exact.get()) || value.is_nothing();
        Value::List(Items::new(self.items(value), is_exact))
    }

    /// `shutil.rmtree` of each match of a glob, as packages such as `rimraf` do.
    fn delete_matches(&mut self, globs: &Value) -> Value {
        for glob in globs.flattened() {
            let text = glob.to_text();
            let paths =
                if text.contains('*') { self.glob("", &text, false, Value::Text) } else { glob };
            self.delete(&paths, true);
        }
        Value::Nothing
    }
}

/// Text that has been decoded, so that nobody has read it. Decoding a file may still show it.
fn decoded(walker: &mut Walker, args: &Args) -> Outcome {
    Ok(Value::Text(hole::DECODED.to_string() + &walker.derived(args.values()).to_text()))
}

/// The numbers of a short range. A long one is not worth going through.
fn range(_: &mut Walker, args: &Args) -> Outcome {
    Ok(match args.plain[..] {
        [Value::Number(end @ ..=64)] => Value::list((0..end).map(Value::Number)),
        [Value::Number(start @ 0..), Value::Number(end @ ..=64)] => {
            Value::list((start..end).map(Value::Number))
        }
        _ => Value::unknown(),
    })
}

fn first(_: &mut Walker, args: &Args) -> Outcome {
    Ok(args.at(0))
}

fn unknown(_: &mut Walker, _: &Args) -> Outcome {
    Ok(Value::unknown())
}

fn exit(_: &mut Walker, _: &Args) -> Outcome {
    Err(super::Jump::Exit)
}
