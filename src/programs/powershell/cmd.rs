//! `cmd /c` and its own commands, which become the cmdlets that do the same.

use super::{enter, native, path};
use crate::eval::{Shell, Status};
use crate::syntax::cmd::{self, CONDITION};

pub(super) fn start(shell: &mut Shell, args: &[String]) -> Status {
    let is_start = |arg: &String| ["/c", "/k", "//c"].contains(&arg.to_lowercase().as_str());
    let line = match args.splitn(2, is_start).nth(1) {
        Some([line]) => line.clone(),
        // cmd takes the quotes off a line that starts with a whole command.
        Some(words @ [first, ..]) if first.contains(" /") => words.join(" "),
        Some(words) => {
            let quoted = |word: &String| {
                if word.contains(' ') { format!("\"{word}\"") } else { word.clone() }
            };
            words.iter().map(quoted).collect::<Vec<_>>().join(" ")
        }
        None => return shell.opaque(),
    };
    shell.subshell(|shell| {
        enter(shell, command);
        shell.flags().no_glob = true;
        shell.eval(&cmd::to_shell(&line))
    })
}

fn command(shell: &mut Shell, argv: &[String]) -> Status {
    let Some((name, args)) = argv.split_first() else { return Status::Ok };
    let is_switch = |arg: &&String| {
        arg.starts_with('/') && arg.len() <= 6 && !arg[1..].contains('/') && arg.len() > 1
    };
    let (switches, operands): (Vec<_>, Vec<_>) = args.iter().partition(is_switch);
    let has = |switch: &str| switches.iter().any(|given| given.eq_ignore_ascii_case(switch));
    let (list, recurse) = (
        operands.iter().map(|operand| operand.as_str()).collect::<Vec<_>>().join("\n"),
        format!("-Recurse:{}", if has("/s") { "True" } else { "False" }),
    );
    let mut cmdlet = |words: &[&str]| {
        super::command(shell, &words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>())
    };
    match (name.to_lowercase().as_str(), &operands[..]) {
        ("rd" | "rmdir", _) if !has("/s") => Status::Ok,
        ("rd" | "rmdir", _) => cmdlet(&["Remove-Item", &list, &recurse]),
        ("del" | "erase", _) => {
            operands.iter().fold(Status::Ok, |_, operand| delete_files(shell, operand, has("/s")))
        }
        ("copy" | "xcopy", [from, to]) => cmdlet(&["Copy-Item", from, to, "-Recurse"]),
        ("xcopy" | "xcopy.exe", _) => shell.opaque(),
        ("move", [from, to]) => cmdlet(&["Move-Item", from, to, "-Force"]),
        ("ren" | "rename", [from, to]) => cmdlet(&["Rename-Item", from, to]),
        ("type" | "cd" | "chdir" | "pushd" | "mkdir" | "md" | "dir", [_, ..]) => {
            cmdlet(&[name, &list])
        }
        (CONDITION, [file]) => {
            let (answer, _) = shell
                .capture(|shell| super::command(shell, &["Test-Path".into(), (*file).clone()]));
            super::operators::truth(answer.trim_end())
        }
        (CONDITION, _) => shell.report(),
        ("rem", _) => Status::Ok,
        ("set", [_, ..]) => {
            let assignment = list.replace('\n', " ");
            let (name, value) = assignment.split_once('=').unwrap_or_default();
            shell.export(&name.to_uppercase(), value);
            Status::Ok
        }
        ("call", _) => command(shell, args),
        ("format" | "diskpart", _) => cmdlet(&[name]),
        _ => native(
            shell,
            &argv.iter().map(|arg| super::native_path(shell, arg.clone())).collect::<Vec<_>>(),
        ),
    }
}

/// `del` takes the files in a folder that it is given, and with `/s` those below too.
fn delete_files(shell: &mut Shell, operand: &str, below: bool) -> Status {
    let given = path(shell, operand);
    let (folder, name) = match given.rsplit_once('/') {
        _ if shell.world.is_folder(&shell.path(&given)) => (given.as_str(), "*"),
        split => split.unwrap_or((".", &given)),
    };
    if !below && !name.contains(['*', '?']) {
        return native(shell, &["rm", "-f", &given]);
    }
    let (folder, name) = (format!("{folder}/"), if name == "*.*" { "*" } else { name });
    native(
        shell,
        &[
            "find",
            &folder,
            "-maxdepth",
            if below { "99" } else { "1" },
            "-type",
            "f",
            "-iname",
            name,
            "-delete",
        ],
    )
}
