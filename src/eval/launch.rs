//! Starting a program: by its model, as a script, or as something unknown.

use std::mem;
use std::path::Path;
use std::rc::Rc;

use super::branch::Jump;
use super::state::ARGUMENTS;
use super::{Kind, Shell, Status, budget, hole};
use crate::effect::{Effect, Run};
use crate::limits::{self, Limit};
use crate::programs;
use crate::syntax::tree::Command;
use crate::syntax::{self, Unreadable};

/// Launchers that a project keeps, whose text says nothing about what a call to them does.
const VENDORED_LAUNCHERS: [&str; 3] = ["gradlew", "mvnw", "configure"];
const SYSTEM_FOLDERS: [&str; 7] =
    ["/bin", "/sbin", "/usr", "/opt/homebrew", "/nix", "/snap", "/System"];

impl Shell<'_> {
    /// The base name of the program whose model is running.
    pub fn program(&self) -> Rc<str> {
        self.place.program.clone()
    }

    /// Runs a command from its expanded arguments, as a wrapper does. Functions are not looked up.
    pub fn run(&mut self, argv: &[String]) -> Status {
        self.run_as(argv, |shell, args| shell.launch(&argv[0], args, argv))
    }

    /// Records that a command starts, and has `model` act it out.
    pub fn run_as(
        &mut self,
        argv: &[String],
        model: impl FnOnce(&mut Self, &[String]) -> Status,
    ) -> Status {
        let Some((program, args)) = argv.split_first() else { return Status::Ok };
        if self.place.nesting == limits::NESTING {
            self.give_up(Limit::Nesting);
        }
        if self.gave_up {
            return Status::Unknown;
        }
        let run = Run {
            argv: argv.to_vec(),
            cwd: self.cwd().to_path_buf(),
            parent: self.place.parent,
            decides_status: self.place.decides_status,
            required_by: 0..0,
        };
        let parent = self.place.parent.replace(self.steps.len());
        self.emit(Effect::Run(run));
        argv.iter().for_each(|arg| self.consult(arg));
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
        // zsh expands `=rm` to the path of `rm`.
        let name = name.strip_prefix('=').filter(|name| syntax::is_name(name)).unwrap_or(name);
        let outer = mem::replace(&mut self.place.program, name.trim_end_matches(".exe").into());
        self.place.nesting += 1;
        let status = model(self, args);
        self.place.nesting -= 1;
        (self.place.parent, self.place.program) = (parent, outer);
        status
    }

    fn launch(&mut self, program: &str, args: &[String], argv: &[String]) -> Status {
        if let Some(source) = hole::unread_source(&self.program()) {
            self.emit(Effect::UnreadCode(source));
        }
        if let Some(command) = self.behind_configured_wrapper(argv) {
            return self.subshell(|shell| shell.run(command));
        }
        // On a case-insensitive disk, `RM` starts `rm`.
        let name = self.program();
        let model = programs::find(&name).or_else(|| {
            self.place.program = name.to_lowercase().into();
            (self.place.program != name).then(|| programs::find(&self.place.program))?
        });
        if let Some(status) = programs::hazard::run(self, &self.program(), args) {
            return status;
        }
        if let Some(status) = programs::inert::cache_folder(self, args) {
            return status;
        }
        if let Some(file) = self.program_file(program)
            && let Some(status) = self.launch_file(&file, args, model.is_some())
        {
            return status;
        }
        match model {
            Some(model) => model(self, args),
            None => self.opaque(),
        }
    }

    /// The file of a program that is named by its path, or is in a folder that the call has put
    /// on `PATH`.
    fn program_file(&self, program: &str) -> Option<String> {
        if program.contains('/') {
            return Some(program.to_owned());
        }
        let (path, usual) = (self.own_var("PATH")?, crate::env::inherited("PATH")?);
        let added = path.split(':').filter(|folder| usual.split(':').all(|it| it != *folder));
        let mut files = added.map(|folder| format!("{folder}/{program}"));
        files.find(|file| self.world.kind(&self.path(file)) == Some(Kind::File))
    }

    fn behind_configured_wrapper<'a>(&self, argv: &'a [String]) -> Option<&'a [String]> {
        self.cx.config().wrappers.iter().find_map(|wrapper| {
            let mut words = wrapper.split_whitespace();
            words.next().filter(|&name| name == argv[0] || name == &*self.place.program)?;
            let mut rest = &argv[1..];
            words.all(|word| rest.split_off_first().is_some_and(|arg| arg == word)).then_some(())?;
            let dashes = rest.iter().take_while(|arg| arg.starts_with('-')).count();
            let separator = rest.iter().position(|arg| arg == "--").filter(|_| dashes > 0);
            Some(&rest[separator.map_or(dashes, |at| at + 1)..])
        })
    }

    /// Starts a program that is named by its path, unless that is an installed or compiled one.
    fn launch_file(&mut self, program: &str, args: &[String], has_model: bool) -> Option<Status> {
        let path = self.path(program);
        if self.is_installed(&path) || VENDORED_LAUNCHERS.contains(&&*self.program()) {
            return None;
        }
        if self.world.remote {
            return (!has_model).then(|| self.script(program, args, |_, _| Status::Unknown));
        }
        let text = self.world.exists(&path).then(|| self.read(&path))?;
        let source = self.reveal(&text);
        let shebang = source.lines().next().and_then(|line| line.strip_prefix("#!"));
        let mut interpreter: Vec<String> =
            shebang.unwrap_or("sh").split_whitespace().map(Into::into).collect();
        let name_of = |word: &String| word.rsplit('/').next().unwrap_or(word).to_owned();
        if interpreter.first().map(name_of).as_deref() == Some("env") {
            let skipped = interpreter[1..]
                .iter()
                .take_while(|word| word.starts_with('-') || word.contains('='));
            interpreter.drain(..=skipped.count());
        }
        let name = interpreter.first().map(name_of)?;
        let is_compiled = source.starts_with(|c| self.file_behind(c).is_some());
        // A project's own `bin/install` is no `install`, but its `bin/rails` is `rails`.
        if is_compiled || has_model && !name.ends_with("sh") {
            return None;
        }
        if programs::find(&name).is_none() {
            return Some(self.script(program, args, |shell, _| shell.opaque()));
        }
        interpreter[0] = name;
        Some(self.run(&[&interpreter[..], &[program.to_owned()], args].concat()))
    }

    fn is_installed(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.cx.project.root).unwrap_or(path);
        let mut folders = inside.parent().into_iter().flatten().filter_map(|name| name.to_str());
        SYSTEM_FOLDERS.iter().any(|folder| inside.starts_with(folder))
            || folders
                .any(|name| matches!(name, "node_modules" | "site-packages" | ".venv" | "venv"))
    }

    /// Acts out a program whose behaviour is not known.
    pub fn opaque(&mut self) -> Status {
        self.emit(Effect::Opaque);
        self.print_unknown_from_stdin();
        Status::Unknown
    }

    /// Acts out a program that only tells something: a listing, a version or help.
    pub fn report(&mut self) -> Status {
        self.print_unknown();
        Status::Unknown
    }

    /// Prints unknown text, which is as unread as stdin was: `curl … | gunzip | sh`.
    pub fn print_unknown_from_stdin(&mut self) {
        let is_unread = |c: &char| matches!(*c, hole::DOWNLOAD | hole::DECODED | hole::SOCKET);
        let unread = self
            .output_is_used()
            .then(|| self.streams.stdin.borrow().iter().copied().find(is_unread));
        self.print(&unread.flatten().unwrap_or(hole::UNKNOWN).to_string());
    }

    /// Text that is about to become a program, with files revealed and perhaps holes left in it.
    ///
    /// Where none of it is known, or it is code that nobody has read, the step that says so is
    /// recorded and there is nothing to read.
    pub fn code(&mut self, text: &str) -> Option<String> {
        self.consult(text);
        self.runs_skipped |= self.depth > 0 && self.is_narrowed(text);
        let code = self.reveal(text).into_owned();
        let is_hole = |c: &char| hole::is_hole(*c);
        // A download in the middle of a line is a value, as in `bash -c "echo $(curl …)"`.
        let starts = code.lines().flat_map(|line| line.trim_start().chars().take_while(is_hole));
        if let Some(source) = hole::unread_source(&starts.collect::<String>()) {
            self.emit(Effect::UnreadCode(source));
            return None;
        }
        if hole::has_holes(&code) && code.chars().all(|c| hole::is_hole(c) || c.is_whitespace()) {
            self.opaque();
            return None;
        }
        Some(code)
    }

    /// Starts the script file that an interpreter was given, and has `interpret` act out its text.
    pub fn script(
        &mut self,
        file: &str,
        args: &[String],
        interpret: impl FnOnce(&mut Self, &str) -> Status,
    ) -> Status {
        let path = self.path(file);
        if self.is_installed(&path) {
            return self.opaque();
        }
        let is_stream = path.starts_with("/dev");
        if !is_stream && !self.world.exists(&path) {
            if self.world.remote || file.contains(hole::SKIPPED) {
                self.emit(Effect::Script { path, args: args.to_vec(), source: None });
            }
            return self.opaque();
        }
        let text = self.read(&path);
        let source = self.code(&text);
        if is_stream {
            return source.map_or(Status::Unknown, |source| interpret(self, &source));
        }
        let label = self.cx.show(&path);
        self.emit(Effect::Script {
            path,
            args: args.to_vec(),
            source: source.as_deref().map(Rc::from),
        });
        source.map_or(Status::Unknown, |source| {
            self.in_script(&label, |shell| interpret(shell, &source))
        })
    }

    /// Evaluates the inside of a script or task, such as `scripts/tidy.py` or `make clean`.
    pub fn in_script(&mut self, label: &str, body: impl FnOnce(&mut Self) -> Status) -> Status {
        // A second level shows all that a script which runs itself does.
        if self.place.scripts.iter().filter(|running| &***running == label).count() > 1 {
            return self.opaque();
        }
        self.place.scripts.push(label.into());
        let status = body(self);
        self.place.scripts.pop();
        status
    }

    /// Runs shell code in a new shell, as `sh -c CODE` does. `args` starts with `$0`.
    pub fn run_shell(&mut self, code: &str, args: &[String]) -> Status {
        self.new_shell(args, |shell| shell.eval(code))
    }

    /// Evaluates `body` in a shell that has only the exported variables. `args` starts with `$0`.
    pub fn new_shell(&mut self, args: &[String], body: impl FnOnce(&mut Self) -> Status) -> Status {
        self.subshell(|shell| {
            shell.state.inherit();
            shell.set_array(ARGUMENTS, args.get(1..).unwrap_or_default().to_vec());
            for name in ["0", "BASH_SOURCE"] {
                shell.set_var(name, args.first().map_or("sh", String::as_str));
            }
            let tested = mem::take(&mut shell.place.tested);
            let status = body(shell);
            shell.place.tested = tested;
            status
        })
    }

    /// Runs shell code in this shell, as `eval` does.
    pub fn eval(&mut self, code: &str) -> Status {
        self.parsing(code, syntax::shell::parse, Self::execute)
    }

    /// Reads code with `parse`, and gives its tree to `run`.
    pub fn parsing(
        &mut self,
        code: &str,
        parse: fn(&str) -> Result<Command, Unreadable>,
        run: impl FnOnce(&mut Self, &Command) -> Status,
    ) -> Status {
        let Some(code) = self.code(code) else { return Status::Unknown };
        // The call's own text is bounded by the limit on a command.
        let tree = if self.depth == 0 { 0 } else { budget::of_tree(&code) };
        self.spend(tree);
        if self.gave_up {
            return Status::Unknown;
        }
        let status = match parse(&code) {
            Ok(command) => run(self, &command),
            // The agent cannot write a project's script more simply, and `undo` covers it.
            Err(_) if !self.place.scripts.is_empty() => self.opaque(),
            Err(unreadable) => {
                self.emit(Effect::Unreadable(unreadable));
                Status::Unknown
            }
        };
        self.spent -= tree;
        status
    }

    /// Runs a script in this shell, as `source` does.
    pub fn source(&mut self, code: &str) -> Status {
        self.catching(&[Jump::Return], |shell| shell.eval(code))
    }

    /// Evaluates `body` apart: its variables, directory and `exit` do not reach this shell.
    pub fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Status) -> Status {
        let (outer, traps) = (self.state.clone(), mem::take(&mut self.traps));
        let status = self.catching(&[Jump::Exit, Jump::Return, Jump::Break, Jump::Continue], body);
        self.settle(status);
        for (condition, code) in mem::replace(&mut self.traps, traps) {
            match condition.as_str() {
                "EXIT" | "0" => self.run_trap(&code),
                _ => self.maybe(|shell| shell.run_trap(&code)),
            };
        }
        self.state = outer;
        status
    }

    fn run_trap(&mut self, code: &str) -> Status {
        self.deciding_if(false, |shell| shell.subshell(|shell| shell.eval(code)))
    }

    /// Sets, or with no code clears, what runs on `EXIT` or a signal.
    pub fn set_trap(&mut self, condition: &str, code: Option<&str>) {
        if self.state.live {
            self.traps.retain(|(set, _)| set != condition);
            self.traps.extend(code.map(|code| (condition.to_owned(), code.to_owned())));
        }
    }

    /// Evaluates `body` on another machine or in a container, starting in `folder`.
    pub fn on_host(
        &mut self,
        host: &str,
        folder: &Path,
        body: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        let outer =
            (self.place.host.replace(host.into()), mem::replace(&mut self.world.remote, true));
        let git = mem::take(&mut self.world.git);
        self.subshell(|shell| {
            shell.state.forget_variables();
            shell.set_cwd(folder);
            body(shell)
        });
        self.world.git = git;
        (self.place.host, self.world.remote) = outer;
        Status::Unknown
    }

    /// The other machine or container that the present command runs on.
    pub fn host(&self) -> Option<&str> {
        self.place.host.as_deref()
    }

    /// Evaluates `body`, whose failure fails the call only if `decides`.
    pub fn deciding_if(&mut self, decides: bool, body: impl FnOnce(&mut Self) -> Status) -> Status {
        let outer = self.place.decides_status;
        self.place.decides_status &= decides;
        let status = body(self);
        self.place.decides_status = outer;
        status
    }
}
