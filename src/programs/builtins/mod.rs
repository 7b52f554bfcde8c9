//! The shell's own commands.

pub mod condition;
mod directory;
mod printing;
pub mod variables;

use super::Model;
use super::options::{Options, after_dashes};
use crate::eval::{ARGUMENTS, Jump, Shell, Status, hole};

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "cd" | "chdir" => directory::cd,
        "pushd" => directory::pushd,
        "popd" => directory::popd,
        "pwd" => directory::pwd,
        "echo" => printing::echo,
        "print" => printing::print,
        "printf" => printing::printf,
        "test" | "[" => condition::test,
        "export" | "local" | "declare" | "typeset" | "readonly" => variables::declare,
        "unset" => variables::unset,
        "set" => variables::set,
        "shopt" | "setopt" | "unsetopt" => variables::shopt,
        "shift" => variables::shift,
        "let" => variables::calculate,
        "read" => variables::read,
        "mapfile" | "readarray" => variables::mapfile,
        "getopts" => variables::getopts,
        "true" | ":" | "sleep" | "umask" | "ulimit" | "hash" | "rehash" | "unalias" | "disown"
        | "emulate" | "autoload" => |_, _| Status::Ok,
        "false" => |_, _| Status::Failed,
        "exit" => |shell, args| leave(shell, Jump::Exit, args),
        "return" => |shell, args| leave(shell, Jump::Return, args),
        "break" => |shell, _| shell.jump(Jump::Break, Status::Ok),
        "continue" => |shell, _| shell.jump(Jump::Continue, Status::Ok),
        "alias" => alias,
        "eval" => eval,
        "source" | "." => source,
        "exec" => exec,
        "command" | "builtin" | "noglob" | "nocorrect" => command,
        "trap" => trap,
        _ => return None,
    })
}

fn leave(shell: &mut Shell, jump: Jump, args: &[String]) -> Status {
    let status = match args.first() {
        Some(code) => code.parse::<i32>().ok().map(|code| code == 0).into(),
        None => shell.last_status(),
    };
    shell.jump(jump, status)
}

fn alias(shell: &mut Shell, args: &[String]) -> Status {
    for (name, text) in args.iter().filter_map(|arg| arg.split_once('=')) {
        shell.set_alias(name, text);
    }
    Status::Ok
}

fn eval(shell: &mut Shell, args: &[String]) -> Status {
    let code = args.join(" ");
    let is_env_file =
        code.trim().chars().all(hole::is_hole) && variables::export_assignment(shell, &code);
    if is_env_file { Status::Ok } else { shell.eval(&code) }
}

fn source(shell: &mut Shell, args: &[String]) -> Status {
    let Some((file, args)) = args.split_first() else { return Status::Failed };
    let text = shell.read(&shell.path(file));
    if text.starts_with(hole::is_hole) && shell.load_env(&text) {
        return Status::Ok;
    }
    if file == "/dev/stdin" {
        return shell.source(&text);
    }
    // These only set the environment up, and are long.
    if ["/activate", "/nvm.sh", "/conda.sh", "/sdkman-init.sh"]
        .iter()
        .any(|end| file.ends_with(end))
    {
        return Status::Ok;
    }
    let outer = (shell.array("BASH_SOURCE").to_vec(), shell.array(ARGUMENTS).to_vec());
    shell.set_var("BASH_SOURCE", file);
    if !args.is_empty() {
        shell.set_array(ARGUMENTS, args.to_vec());
    }
    let status = shell.script(file, args, Shell::source);
    shell.set_array("BASH_SOURCE", outer.0);
    if !args.is_empty() {
        shell.set_array(ARGUMENTS, outer.1);
    }
    status
}

fn exec(shell: &mut Shell, args: &[String]) -> Status {
    let (_, command) = Options::leading(args, "-a");
    if command.is_empty() {
        return Status::Ok;
    }
    let status = shell.run(command);
    shell.jump(Jump::Exit, status)
}

fn command(shell: &mut Shell, args: &[String]) -> Status {
    let (options, command) = Options::leading(args, "");
    if options.has("-v -V") { super::inert::locate(shell, command) } else { shell.run(command) }
}

fn trap(shell: &mut Shell, args: &[String]) -> Status {
    let args = after_dashes(args);
    if let [code, conditions @ ..] = args {
        for condition in conditions {
            shell.set_trap(condition, Some(code.as_str()).filter(|code| !code.starts_with('-')));
        }
    }
    Status::Ok
}
