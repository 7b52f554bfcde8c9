//! Redirects: files are opened, and emptied, before the command runs.

use std::path::Path;

use super::streams::{Buffer, Sink};
use super::{Kind, Shell, Status, hole};
use crate::effect::{Author, Effect, Write, WriteMode};
use crate::programs::files::presence;
use crate::syntax::tree::{Redirect, RedirectKind};

/// Where a buffer's text goes when the command has run.
enum Destination {
    /// The file of the `Write` at this step, and whether the shell can open it.
    File(usize, bool),
    Socket,
    /// The shell will not open the file, so the command fails.
    Nowhere,
}

impl Shell<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        body: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        if redirects.is_empty() {
            return body(self);
        }
        let outer = self.streams.clone();
        let mut open = Vec::new();
        // In `sort < a > a`, the file is empty by the time that it is read.
        let (reads, others): (Vec<_>, Vec<_>) =
            redirects.iter().partition(|redirect| matches!(redirect.kind, RedirectKind::Read));
        let opened = others.iter().chain(&reads).all(|redirect| self.open(redirect, &mut open));
        let mut status = if opened { body(self) } else { Status::Failed };
        self.streams = outer;
        for (buffer, destination) in open {
            match destination {
                Destination::File(step, opens) => {
                    let text = buffer.take();
                    self.fill(step, &text, opens);
                    if !opens {
                        // New text may be run later, which `danger` judges whatever exists.
                        let is_new = self.sources(&text, None).is_empty();
                        status = status.and(if is_new { Status::Unknown } else { Status::Failed });
                    }
                }
                Destination::Socket => self.upload(&buffer.take()),
                Destination::Nowhere => status = Status::Failed,
            }
        }
        status
    }

    /// False if the shell would refuse, and not run the command.
    fn open(&mut self, redirect: &Redirect, open: &mut Vec<(Buffer, Destination)>) -> bool {
        use RedirectKind::*;
        let targets = match redirect.kind {
            Here => vec![self.expand_whole(&redirect.target).text],
            // zsh does not split a variable here, and bash refuses one that it has split.
            _ => self.expand_words(std::slice::from_ref(&redirect.target), false),
        };
        for target in &targets {
            let is_socket = target.starts_with("/dev/tcp/")
                || target.starts_with("/dev/udp/")
                || matches!(redirect.kind, DuplicateIn | DuplicateOut)
                    && self.state.variables.contains_key(&socket_key(target));
            if let Some(descriptor @ 3..) = redirect.descriptor.filter(|_| is_socket) {
                self.export(&socket_key(descriptor), "");
            }
            let sink = match redirect.kind {
                Here => {
                    self.streams.feed(target);
                    continue;
                }
                _ if is_socket => {
                    if redirect.kind != DuplicateOut || target.starts_with('/') {
                        self.streams.feed(&hole::SOCKET.to_string());
                    }
                    if redirect.kind == DuplicateIn {
                        continue;
                    }
                    let (buffer, sink) = self.new_buffer();
                    open.push((buffer, Destination::Socket));
                    sink
                }
                DuplicateIn => continue,
                Read | ReadWrite => {
                    let text = self.read(&self.path(target));
                    self.streams.feed(&text);
                    continue;
                }
                DuplicateOut if target == "-" => Sink::Null,
                DuplicateOut if target == "1" => self.streams.stdout.clone(),
                DuplicateOut if target.parse::<u32>().is_ok() => self.streams.stderr.clone(),
                Append | AppendBoth => self.open_file(&self.path(target), WriteMode::Append, open),
                Write if self.is_kept_from_clobbering(target) => {
                    let (buffer, sink) = self.new_buffer();
                    open.push((buffer, Destination::Nowhere));
                    sink
                }
                Write | Clobber | WriteBoth | DuplicateOut => {
                    self.open_file(&self.path(target), WriteMode::Replace, open)
                }
            };
            match (redirect.descriptor, redirect.kind) {
                (_, WriteBoth | AppendBoth) => {
                    (self.streams.stdout, self.streams.stderr) = (sink.clone(), sink)
                }
                (None | Some(1), _) => self.streams.stdout = sink,
                (Some(2), _) => self.streams.stderr = sink,
                _ => {}
            }
        }
        !targets.is_empty()
    }

    fn is_kept_from_clobbering(&self, target: &str) -> bool {
        self.state.flags.no_clobber && self.world.kind(&self.path(target)) == Some(Kind::File)
    }

    fn open_file(
        &mut self,
        path: &Path,
        mode: WriteMode,
        open: &mut Vec<(Buffer, Destination)>,
    ) -> Sink {
        self.standard_sink(path).unwrap_or_else(|| {
            let (buffer, sink) = self.new_buffer();
            open.push((buffer, Destination::File(self.steps.len(), self.can_open(path))));
            self.write(path, mode, "", Author::Hand);
            sink
        })
    }

    /// Whether a resolved file can be opened for writing.
    pub fn can_open(&self, file: &Path) -> bool {
        let lacks_folder = file.parent().is_some_and(|up| presence(self, up) == Status::Failed);
        file.starts_with("/dev") || !(lacks_folder || self.world.is_folder(file))
    }

    /// Gives the write at `step`, which opened a file, the text that went into it.
    fn fill(&mut self, step: usize, text: &str, is_kept: bool) {
        let Some(opening) = self.steps.get(step).filter(|_| !text.is_empty()) else { return };
        let (is_live, Effect::Write(write)) = (opening.is_live(), opening.effect.clone()) else {
            return;
        };
        if is_live {
            self.store(&write.path, WriteMode::Append, &text.into());
        }
        let emptied = (write.mode == WriteMode::Replace).then_some(&*write.path);
        self.steps[step].effect = Effect::Write(Write {
            text: text.into(),
            sources: if is_kept { self.sources(text, emptied) } else { Vec::new() },
            author: Author::of(text),
            ..write
        });
    }
}

/// The variable that marks a descriptor as a socket, as `exec 5<>/dev/tcp/…` leaves it.
fn socket_key(descriptor: impl std::fmt::Display) -> String {
    format!("socket {descriptor}")
}
