//! Standard input and output, and where text ends up.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem;
use std::path::Path;
use std::rc::Rc;

use super::{Shell, Status, hole};
use crate::effect::Effect;
use crate::stack::secret_files;
use crate::syntax::tree::Command;

/// How the path of a `>(…)` starts. Its place among the open ones follows.
const OUTLET: &str = "fd/0";

pub(super) type Buffer = Rc<RefCell<String>>;

#[derive(Clone, Debug, Default)]
pub(super) enum Sink {
    /// The conversation.
    #[default]
    Terminal,
    Null,
    Buffer {
        buffer: Buffer,
        /// Whether the command that opened it does run.
        live: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Streams {
    pub(super) stdin: Rc<RefCell<VecDeque<char>>>,
    pub(super) stdout: Sink,
    pub(super) stderr: Sink,
}

impl Streams {
    pub(super) fn feed(&mut self, text: &str) {
        self.stdin = Rc::new(RefCell::new(text.chars().collect()));
    }
}

impl Shell<'_> {
    /// Takes all that is left of stdin. It is empty when nothing feeds the command.
    pub fn stdin(&mut self) -> String {
        self.streams.stdin.take().into_iter().collect()
    }

    /// Takes stdin up to and including `delimiter`.
    pub fn stdin_until(&mut self, delimiter: char) -> String {
        let starts_with_file =
            self.streams.stdin.borrow().front().is_some_and(|&c| self.file_behind(c).is_some());
        if starts_with_file {
            let rest = self.stdin();
            let rest = self.env_lines(&rest);
            self.streams.stdin.replace(self.reveal(&rest).chars().collect());
        }
        let mut stdin = self.streams.stdin.borrow_mut();
        let end = stdin.iter().position(|&c| c == delimiter).map_or(stdin.len(), |at| at + 1);
        stdin.drain(..end).collect()
    }

    pub fn print(&mut self, text: &str) {
        self.send(&self.streams.stdout.clone(), text);
    }

    pub fn print_error(&mut self, text: &str) {
        self.send(&self.streams.stderr.clone(), text);
    }

    /// Shows text as `set -x` does, if that is on.
    pub(super) fn trace(&mut self, text: &str) {
        if self.state.flags.trace {
            self.print_error(text);
        }
    }

    /// Prints something of which nothing is known.
    pub fn print_unknown(&mut self) {
        self.print(&hole::unknown());
    }

    /// Whether stdout goes to a pipe, a file or a substitution.
    pub fn output_is_used(&self) -> bool {
        matches!(self.streams.stdout, Sink::Buffer { .. })
    }

    /// Whether stdout goes straight to the conversation.
    pub fn output_is_shown(&self) -> bool {
        matches!(self.streams.stdout, Sink::Terminal)
    }

    /// Prints output that takes a walk or a question to git to work out.
    ///
    /// At first only a hole is printed, followed by `suffix`, which is what every line is known
    /// to end in (`.rs`, or nothing). If a step that matters then depends on it, the call is
    /// evaluated again and `produce` runs. So a read-only call never pays.
    pub fn listing(&mut self, suffix: &str, produce: impl FnOnce(&mut Self) -> String) {
        if !self.output_is_used() {
            return;
        }
        let text = match () {
            () if self.world.remote => format!("{}{suffix}\n", hole::UNKNOWN),
            () if self.thorough => produce(self),
            () => format!("{}{suffix}\n", hole::SKIPPED),
        };
        self.print(&text);
    }

    /// An answer that takes a question to git, and so is as lazy as a listing.
    pub fn costly<T>(&self, ask: impl FnOnce() -> Option<T>) -> Option<T> {
        self.consulted_skipped.set(true);
        (self.thorough && !self.world.remote).then(ask)?
    }

    /// Sends text off the machine.
    pub fn upload(&mut self, text: &str) {
        for path in self.files_in(text) {
            self.emit(Effect::Upload { path });
        }
    }

    /// Runs `body` and takes what it prints.
    pub fn capture(&mut self, body: impl FnOnce(&mut Self) -> Status) -> (String, Status) {
        let (buffer, sink) = self.new_buffer();
        let outer = mem::replace(&mut self.streams.stdout, sink);
        let status = body(self);
        self.streams.stdout = outer;
        (buffer.take(), status)
    }

    pub fn with_stdin(&mut self, text: &str, body: impl FnOnce(&mut Self) -> Status) -> Status {
        let outer = self.streams.stdin.clone();
        self.streams.feed(text);
        let status = body(self);
        self.streams.stdin = outer;
        status
    }

    pub(super) fn new_buffer(&self) -> (Buffer, Sink) {
        let buffer = Buffer::default();
        (buffer.clone(), Sink::Buffer { buffer, live: self.state.live })
    }

    pub(super) fn send(&mut self, sink: &Sink, text: &str) {
        /// More than any command could be built from.
        const MOST_BYTES: usize = 16 << 20;
        match sink {
            Sink::Terminal => {
                for path in self.files_in(text) {
                    self.emit(Effect::Print { path });
                }
            }
            // What a branch that does not run prints must not reach a command that does.
            Sink::Buffer { buffer, live } if self.state.live || !live => {
                if buffer.borrow().len() + text.len() > MOST_BYTES {
                    return self.give_up(crate::limits::Limit::Expansion);
                }
                buffer.borrow_mut().push_str(text);
            }
            Sink::Buffer { .. } | Sink::Null => {}
        }
    }

    /// The files that `text` comes from, where they lie on the disk.
    pub fn files_in(&self, text: &str) -> Vec<std::path::PathBuf> {
        let files = text.chars().filter_map(|c| self.file_behind(c));
        let mut paths: Vec<_> = files.map(|file| file.disk.clone()).collect();
        paths.dedup();
        if !text.is_ascii() && text.contains(hole::SECRET) {
            paths.push(secret_files::STORE.into());
        }
        paths
    }

    /// The path that `>(command)` expands to.
    pub(super) fn open_outlet(&mut self, command: &Command) -> String {
        self.outlets.push((command.clone(), Buffer::default()));
        format!("/dev/{OUTLET}{}", self.outlets.len() - 1)
    }

    /// Gives each `>(…)` from the `first` on what was written to it, by a known program or another.
    pub(super) fn close_outlets(&mut self, first: usize) {
        for (command, buffer) in self.outlets.split_off(first) {
            let text = Some(buffer.take()).filter(|text| !text.is_empty());
            self.with_stdin(&text.unwrap_or_else(hole::unknown), |shell| {
                shell.in_background(|shell| shell.execute(&command))
            });
        }
    }

    /// The stream that a path such as `/dev/stderr` stands for.
    pub(super) fn standard_sink(&self, path: &Path) -> Option<Sink> {
        match path.to_str()?.strip_prefix("/dev/")? {
            "null" | "zero" | "full" => Some(Sink::Null),
            "stdout" | "fd/1" => Some(self.streams.stdout.clone()),
            "stderr" | "fd/2" => Some(self.streams.stderr.clone()),
            "tty" | "console" => Some(Sink::Terminal),
            other if let Some(Ok(at)) = other.strip_prefix(OUTLET).map(str::parse::<usize>) => {
                Some(Sink::Buffer { buffer: self.outlets.get(at)?.1.clone(), live: true })
            }
            other => other.starts_with("fd/").then_some(Sink::Null),
        }
    }
}
