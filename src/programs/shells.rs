//! Shells started as programs.

use super::Model;
use super::builtins::variables::apply_options;
use crate::eval::{Flags, Shell, Status};

pub(super) fn find(name: &str) -> Option<Model> {
    matches!(
        name,
        "sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "mksh" | "fish" | "csh" | "tcsh"
    )
    .then_some(start)
}

fn start(shell: &mut Shell, args: &[String]) -> Status {
    if matches!(args, [only] if only == "--version" || only == "--help") {
        shell.print_unknown();
        return Status::Ok;
    }
    let mut flags = Flags { maybe_zsh: &*shell.program() == "zsh", ..Flags::default() };
    let (letters, operands) = apply_options(&mut flags, args);
    if letters.contains('n') {
        return Status::Unknown;
    }
    let run = |shell: &mut Shell, code: &str, args: &[String]| {
        shell.new_shell(args, |shell| {
            *shell.flags() = flags;
            shell.eval(code)
        })
    };
    match operands.split_first() {
        Some((code, args)) if letters.contains('c') => run(shell, code, args),
        Some((file, args)) if !letters.contains('s') => {
            shell.script(file, args, |shell, source| run(shell, source, operands))
        }
        _ => {
            let code = shell.stdin();
            run(shell, &code, &[&["sh".to_owned()], operands].concat())
        }
    }
}
