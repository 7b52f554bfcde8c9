//! Task runners, which find a task in the project's files and hand its lines to a shell.

mod just;
mod make;
mod mise;
mod packages;
mod runners;
mod workspaces;

use std::path::{Path, PathBuf};

use super::Model;
use crate::eval::{Shell, Status, hole};
use crate::syntax::tasks::Surroundings;
use crate::{os, text};

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "npm" | "pnpm" | "yarn" | "bun" => packages::manager,
        "npx" | "pnpx" | "bunx" => packages::execute,
        "corepack" => |shell, args| shell.run(args),
        "npm-run-all" | "run-s" | "run-p" => runners::run_all,
        "concurrently" => runners::concurrently,
        "turbo" | "lerna" => runners::in_every_member,
        "deno" => runners::deno,
        "composer" => runners::composer,
        "make" | "gmake" => make::make,
        "just" => just::just,
        "mise" => mise::mise,
        _ => return None,
    })
}

/// The world, as a task file sees it from the shell's folder.
impl Surroundings for Shell<'_> {
    fn variable(&mut self, name: &str) -> Option<String> {
        self.var(name)
    }

    fn file(&mut self, path: &str) -> Option<String> {
        self.known_text(&self.path(path))
    }

    fn output(&mut self, command: &str) -> String {
        let run = |shell: &mut Self| shell.run_shell(command, &[]);
        let (output, _) = self.capture(|shell| shell.deciding_if(false, run));
        self.reveal(&output).into_owned()
    }

    fn matches(&mut self, pattern: &str) -> Vec<String> {
        self.world.glob(self.cwd(), pattern, false)
    }

    fn absolute(&mut self, path: &str) -> String {
        os::to_text(self.path(path))
    }

    fn unknown(&self) -> String {
        hole::unknown()
    }

    fn is_known(&self, text: &str) -> bool {
        !hole::has_holes(text)
    }
}

/// The nearest file with one of these names, here or above.
fn find_upwards(shell: &Shell, names: &[&str]) -> Option<PathBuf> {
    find_above(shell, shell.cwd(), names)
}

fn find_above(shell: &Shell, folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let mut files = folder.ancestors().flat_map(|up| names.iter().map(|name| up.join(name)));
    files.find(|file| shell.world.exists(file))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Evaluates `body` apart, in another folder.
fn in_folder(
    shell: &mut Shell,
    folder: impl AsRef<Path>,
    body: impl FnOnce(&mut Shell) -> Status,
) -> Status {
    shell.subshell(|shell| {
        shell.set_cwd(&shell.path(&os::to_text(folder.as_ref())));
        body(shell)
    })
}

/// Evaluates the inside of a task, such as `make clean`, of the file in the shell's folder.
fn in_task(shell: &mut Shell, name: &str, body: impl FnOnce(&mut Shell) -> Status) -> Status {
    let mut label = text::printable(name, 80);
    if shell.cwd() != shell.cx.origin.cwd {
        label = format!("{label} in {}", shell.cx.show(shell.cwd()));
    }
    shell.in_script(&label, body)
}

/// Takes one step after another, up to the first that is sure to fail.
fn in_order<T>(steps: impl IntoIterator<Item = T>, mut take: impl FnMut(T) -> Status) -> Status {
    let mut status = Status::Ok;
    for step in steps {
        status = status.and(take(step));
        if status == Status::Failed {
            break;
        }
    }
    status
}

/// Runs a line of shell, or a script that starts with `#!`. `args` starts with `$0`.
fn run_line(shell: &mut Shell, line: &str, may_fail: bool, args: &[String]) -> Status {
    let shebang = line.strip_prefix("#!").and_then(|rest| rest.lines().next());
    let status = shell.deciding_if(!may_fail, |shell| match shebang {
        None => shell.run_shell(line, args),
        Some(interpreter) => {
            let words =
                interpreter.split_whitespace().filter(|word| *word != "-S").chain(["/dev/stdin"]);
            let argv: Vec<_> =
                words.map(String::from).chain(args.iter().skip(1).cloned()).collect();
            shell.with_stdin(line, |shell| shell.run(&argv))
        }
    });
    if may_fail { Status::Ok } else { status }
}

/// `line` with more words at its end.
fn with_arguments(line: &str, args: &[String]) -> String {
    args.iter().fold(line.trim_end().to_owned(), |line, arg| line + " " + &text::quote(arg))
}
