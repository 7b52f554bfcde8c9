//! Shells started as programs.

use super::Model;
use super::builtins::variables::apply_options;
use super::options::Options;
use crate::eval::{Flags, Shell, Status};
use crate::stack::secret_files;
use crate::text::listed;

pub(super) fn find(name: &str) -> Option<Model> {
    listed("sh bash rbash zsh dash ash ksh mksh yash fish nu csh tcsh", name).then_some(start)
}

fn start(shell: &mut Shell, args: &[String]) -> Status {
    if matches!(args, [only] if only == "--version" || only == "--help") {
        shell.print_unknown();
        return Status::Ok;
    }
    let mut flags = Flags { maybe_zsh: &*shell.program() == "zsh", ..Flags::default() };
    let (letters, operands) = apply_options(&mut flags, args);
    // To these, `-f` means that no start-up file is read.
    flags.no_glob &= !listed("zsh csh tcsh", &shell.program());
    if letters.contains('n') {
        return Status::Unknown;
    }
    let run = |shell: &mut Shell, code: &str, args: &[String]| {
        shell.new_shell(args, |shell| {
            *shell.flags() = flags;
            shell.eval(code)
        })
    };
    let options = Options::leading(args, "--command --commands").0;
    if let Some(code) = options.value("--command --commands") {
        return run(shell, code, &[]);
    }
    match operands.split_first() {
        Some((code, args)) if letters.contains('c') => run(shell, code, args),
        Some((file, args)) if !letters.contains('s') => {
            if letters.contains(['x', 'v']) && secret_files::is_secret(&shell.path(file)) {
                let text = shell.read_operand(file);
                shell.print_error(&text);
            }
            shell.script(file, args, |shell, source| run(shell, source, operands))
        }
        _ => {
            let code = shell.stdin();
            run(shell, &code, &[&["sh".to_owned()], operands].concat())
        }
    }
}
