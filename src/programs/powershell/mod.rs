//! PowerShell and cmd. Their commands become the effects that the Unix ones have.

mod binding;
mod cmd;
mod cmdlets;
mod dotnet;
mod items;
mod operators;
mod pipeline;
mod utilities;

use super::Model;
use crate::effect::{CodeSource, Effect};
use crate::eval::{ARGUMENTS, Flags, Jump, Shell, Status, hole};
use crate::os;
use crate::syntax::powershell::{self, NEWLINE_IN_STRING, OPERATOR};

/// What Windows sets, for where the hook's environment does not. `~` is the home folder.
const WINDOWS_VARIABLES: [(&str, &str); 12] = [
    ("USERPROFILE", "~"),
    ("HOMEPATH", "~"),
    ("APPDATA", "~/AppData/Roaming"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("TEMP", "/tmp"),
    ("TMP", "/tmp"),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT", "C:/Windows"),
    ("WINDIR", "C:/Windows"),
    ("PROGRAMFILES", "C:/Program Files"),
    ("PROGRAMFILES(X86)", "C:/Program Files (x86)"),
    ("PROGRAMDATA", "C:/ProgramData"),
];

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "pwsh" | "powershell" => start,
        "cmd" => cmd::start,
        "xcopy" => {
            |shell, args| cmd::start(shell, &[&["/c".into(), "xcopy".into()], args].concat())
        }
        "robocopy" => utilities::robocopy,
        "findstr" => utilities::findstr,
        "icacls" => utilities::icacls,
        "takeown" => utilities::takeown,
        _ => return None,
    })
}

/// Runs code in a new PowerShell.
pub fn run(shell: &mut Shell, code: &str) -> Status {
    shell.subshell(|shell| {
        enter(shell, command);
        *shell.flags() = Flags { no_glob: true, export_all: true, ..*shell.flags() };
        shell.set_var("IFS", "\n");
        shell.set_var("ps_true", "True");
        shell.set_var("ps_false", "False");
        for name in [
            "ps_?",
            "ps_lastexitcode",
            "ps_iswindows",
            "ps_islinux",
            "ps_ismacos",
            "ps_pid",
            "ps_profile",
        ] {
            shell.set_var(name, hole::UNKNOWN);
        }
        eval(shell, code)
    })
}

fn enter(shell: &mut Shell, dialect: Model) {
    *shell.flags() = Flags { glob_dots: true, dialect: Some(dialect), ..Flags::default() };
    for (name, value) in WINDOWS_VARIABLES {
        if shell.var(name).is_none() {
            shell.export(name, value.replace('~', &os::to_text(&shell.cx.home)));
        }
    }
}

fn eval(shell: &mut Shell, code: &str) -> Status {
    shell.parsing(&flatten(code), powershell::parse, Shell::execute)
}

/// `pwsh` as a program.
fn start(shell: &mut Shell, args: &[String]) -> Status {
    let mut rest = args;
    while let Some(option) =
        rest.first().and_then(|arg| arg.strip_prefix('-')).map(str::to_lowercase)
    {
        let is = |name: &str| !option.is_empty() && name.starts_with(&option);
        rest = &rest[1..];
        if is("encodedcommand") || option == "ec" {
            shell.emit(Effect::UnreadCode(CodeSource::Decoded));
            return Status::Unknown;
        } else if is("command") || is("file") {
            break;
        } else if is("executionpolicy")
            || is("workingdirectory")
            || is("windowstyle")
            || option == "ep"
        {
            rest = rest.get(1..).unwrap_or_default();
        }
    }
    match rest {
        [file, args @ ..] if file.to_lowercase().ends_with(".ps1") => {
            let quoted = |arg: &String| {
                if arg.starts_with('-') {
                    arg.clone()
                } else {
                    format!("'{}'", arg.replace('\'', "''"))
                }
            };
            run(
                shell,
                &format!(
                    "& {} {}",
                    quoted(file),
                    args.iter().map(quoted).collect::<Vec<_>>().join(" ")
                ),
            )
        }
        [] | [_] if rest.iter().all(|arg| arg == "-") => {
            let code = shell.stdin();
            run(shell, &code)
        }
        code => run(shell, &code.join(" ")),
    }
}

fn command(shell: &mut Shell, argv: &[String]) -> Status {
    let Some((name, args)) = argv.split_first() else { return Status::Ok };
    match name.as_str() {
        OPERATOR => operators::apply(shell, args),
        "&" => command(shell, args),
        _ if block(name).is_some() => {
            with_arguments(shell, args, |shell| eval(shell, block(name).unwrap_or_default()))
        }
        _ if name.to_lowercase().ends_with(".ps1") => script(shell, &path(shell, name), args),
        _ => match cmdlets::find(name, args) {
            Some(cmdlet) => shell.run_as(argv, |shell, args| cmdlet.run(shell, args)),
            None => {
                let items = args.iter().flat_map(|arg| arg.split('\n')).map(flatten);
                let argv: Vec<_> = [name.replace('\\', "/")]
                    .into_iter()
                    .chain(items.map(|arg| native_path(shell, arg)))
                    .collect();
                let stdin = flatten(&shell.stdin());
                shell.with_stdin(&stdin, |shell| native(shell, &argv))
            }
        },
    }
}

fn script(shell: &mut Shell, file: &str, args: &[String]) -> Status {
    let folder = shell.path(file).parent().map(os::to_text).unwrap_or_default();
    shell.script(file, args, |shell, source| {
        shell.set_var("ps_psscriptroot", folder);
        with_arguments(shell, args, |shell| {
            shell.catching(&[Jump::Exit], |shell| eval(shell, source))
        })
    })
}

fn with_arguments(
    shell: &mut Shell,
    args: &[String],
    body: impl FnOnce(&mut Shell) -> Status,
) -> Status {
    shell.set_array(ARGUMENTS, args.to_vec());
    shell.catching(&[Jump::Return], body)
}

/// Runs a program, or the Unix command that does a cmdlet's work.
fn native(shell: &mut Shell, argv: &[impl AsRef<str>]) -> Status {
    let argv: Vec<String> = argv.iter().map(|arg| arg.as_ref().to_owned()).collect();
    let flags = std::mem::take(shell.flags());
    let status = shell.run(&argv);
    shell.settle(status);
    *shell.flags() = flags;
    status
}

/// The code of a script block.
fn block(value: &str) -> Option<&str> {
    value.strip_prefix('{')?.strip_suffix('}')
}

/// A value as text for anything outside PowerShell.
fn flatten(value: &str) -> String {
    value.replace(NEWLINE_IN_STRING, "\n")
}

/// A path as Unix spells it. A drive is a folder at the root, far from the project.
fn path(shell: &Shell, written: &str) -> String {
    let path = written.replace('\\', "/");
    match path.as_bytes() {
        [b'~'] | [b'~', b'/', ..] => os::to_text(&shell.cx.home) + &path[1..],
        [letter, b':', ..] if letter.is_ascii_alphabetic() => format!("/{path}"),
        [b'-', ..] => format!("./{path}"),
        _ => path,
    }
}

/// An argument for a program, where a backslash is a separator only if that names something.
fn native_path(shell: &Shell, arg: String) -> String {
    let is_path = arg.starts_with('~')
        || arg.contains('\\') && shell.world.exists(&shell.entry(&path(shell, &arg)));
    if is_path { path(shell, &arg) } else { arg }
}
