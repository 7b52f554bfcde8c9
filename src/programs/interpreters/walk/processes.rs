//! What leaves a script other than through files: output, programs, code, requests and SQL.

use super::value::{Args, Value};
use super::{Outcome, Walker};
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Shell, hole};
use crate::limits::SCRIPT_BYTES;
use crate::programs::network;
use crate::syntax::script::{self, Language};

impl Walker<'_, '_> {
    pub(super) fn print(&mut self, args: &Args, end: &str) -> Outcome {
        let (file, values) = match args.at(0) {
            file @ Value::OpenFile(_) if self.speaks(Language::Perl) => {
                (Some(file), args.rest().plain)
            }
            _ => (args.option("file"), args.plain.clone()),
        };
        let separator = if self.speaks(Language::Perl) { "" } else { " " };
        let end = args.option("end").map_or(end.to_owned(), |end| end.to_text());
        let text = self.joined(&values, separator) + &end;
        match file {
            Some(Value::OpenFile(file)) => _ = self.write(&file, WriteMode::Append, &text),
            Some(_) => self.shell.print_error(&text),
            None => self.shell.print(&text),
        }
        Ok(Value::Bool(true))
    }

    /// Starts a command that is given as a list of words, or as a line for the shell. Its output
    /// is the result, and is printed too if it `is_shown`.
    pub(super) fn spawn(&mut self, command: &Value, args: &Args, is_shown: bool) -> Outcome {
        let words: Vec<_> = command.flattened().iter().map(Value::to_text).collect();
        let is_line = !matches!(command, Value::List(_)) || args.has("shell");
        let folder = args.option("cwd chdir").and_then(|folder| folder.given());
        let is_vague = |text: &String| hole::has_holes(&self.shell.reveal(text));
        // As with deletions, what a script file passes on unknown is not held against the tree.
        if words.is_empty()
            || !self.is_inline()
                && words
                    .iter()
                    .chain(&folder)
                    .any(|word| is_vague(word) && hole::unread_source(word).is_none())
        {
            return Ok(self.opaque());
        }
        let input = args.option("input").map(|input| input.to_text()).unwrap_or_default();
        let start = |shell: &mut Shell| {
            if let Some(folder) = &folder {
                shell.set_cwd(&shell.path(folder));
            }
            if is_line { shell.run_shell(&words.join(" "), &[]) } else { shell.run(&words) }
        };
        let mut output = String::new();
        self.act(|shell| {
            let apart = |shell: &mut Shell| shell.deciding_if(false, |shell| shell.subshell(start));
            let status;
            (output, status) = shell.capture(|shell| shell.with_stdin(&input, apart));
            status
        });
        self.shell.consult(&output);
        match args.option("stdout") {
            Some(Value::OpenFile(file)) => {
                _ = self.write_as(Author::Program, &file, WriteMode::Append, &output)
            }
            None if is_shown && !args.has("capture_output") => self.shell.print(&output),
            _ => {}
        }
        Ok(if output.is_empty() { Value::unknown() } else { Value::Text(output) })
    }

    /// Perl's and Ruby's `system`: one argument is a line, and several are words.
    pub(super) fn system(&mut self, args: &Args) -> Outcome {
        let words = args.flattened();
        let command = if words.len() == 1 { words[0].clone() } else { Value::list(words) };
        self.spawn(&command, args, true).and(Ok(Value::unknown()))
    }

    /// Runs text as code of the script's own language.
    pub(super) fn run_code(&mut self, code: &Value) -> Outcome {
        match self.shell.code(&code.to_text()).filter(|code| code.len() < SCRIPT_BYTES) {
            Some(code) => {
                self.nodes += code.len();
                self.eval(&script::parse(self.script.language, &code))
            }
            None => Ok(self.opaque()),
        }
    }

    /// An HTTP request, whose result is text that nobody has read.
    pub(super) fn request(&mut self, args: &Args) -> Outcome {
        network::send(self.shell, &[&args.get(0, "url").to_text()], "");
        let body = args.option("data json body files").unwrap_or_else(|| args.at(1));
        let parts = if let Value::Table(table) = &body {
            table.to_vec().into_iter().map(|(_, part)| part).collect()
        } else {
            vec![body]
        };
        for part in parts.iter().filter(|part| !matches!(part, Value::Table(_))) {
            let text =
                if let Value::OpenFile(file) = part { self.read(file) } else { part.clone() };
            self.shell.upload(&text.to_text());
        }
        self.pass_on(Value::text(hole::DOWNLOAD), args)
    }

    /// A connection to a database in a file. One that is new or in memory holds nothing to lose.
    pub(super) fn connect_to_file(&mut self, args: &Args) -> Value {
        let file = args.at(0).to_text();
        let path = self.shell.path(&file);
        let is_scratch = file.contains(":memory:") || self.shell.cx.is_temporary(&path);
        let is_there =
            self.is_inline() || self.shell.world.on_disk(&path).is_some_and(|file| file.exists());
        self.opaque();
        if is_there && !is_scratch { Value::Database } else { Value::unknown() }
    }

    /// A connection to a server, or through a URL.
    pub(super) fn connect(&mut self, args: &Args) -> Value {
        self.opaque();
        let url = args.at(0).to_text();
        if url.contains(":memory:") || url == "sqlite://" {
            Value::unknown()
        } else {
            Value::Database
        }
    }

    pub(super) fn query(&mut self, method: &str, args: &Args) -> Outcome {
        let takes_sql = ["exec", "query", "run", "prepare", "raw", "do", "unsafe"];
        if takes_sql.iter().any(|start| method.trim_start_matches('$').starts_with(start)) {
            let statement = self.revealed(&args.at(0)).to_text();
            if self.sql.len() < SCRIPT_BYTES {
                self.sql += &format!("{statement};\n");
            }
        }
        self.pass_on(Value::Database, args)
    }

    /// Notes a socket becoming a standard stream, after which a shell takes its orders from it.
    pub(super) fn redirect_stream(&mut self, args: &Args) -> Value {
        if let Some(source) = hole::unread_source(&args.at(0).to_text()) {
            self.shell.emit(Effect::UnreadCode(source));
        }
        self.opaque()
    }
}
