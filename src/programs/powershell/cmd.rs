//! `cmd /c`, whose lines are near enough to the shell's to be read as such once respelled.

use super::{enter, native, path};
use crate::eval::{Shell, Status};

pub(super) fn start(shell: &mut Shell, args: &[String]) -> Status {
    let is_start = |arg: &String| ["/c", "/k", "//c"].contains(&arg.to_lowercase().as_str());
    let line = match args.splitn(2, is_start).nth(1) {
        Some([line]) => line.clone(),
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
        shell.eval(&respell(&line))
    })
}

fn respell(line: &str) -> String {
    let mut code = String::new();
    let mut rest = line;
    let mut is_quoted = false;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let variable =
            rest.split_once('%').filter(|(name, _)| c == '%' && crate::eval::is_name(name));
        is_quoted ^= c == '"';
        match (c, variable) {
            (_, Some((name, after))) => {
                code.push_str(&format!("${{{}}}", name.to_uppercase()));
                rest = after;
            }
            ('&', _) if !is_quoted && !rest.starts_with('&') && !code.ends_with(['&', '>']) => {
                code.push(';')
            }
            ('\\' | '$' | '`', _) => code.extend(['\\', c]),
            ('\'' | ';' | '#' | '(' | ')', _) if !is_quoted => code.extend(['\\', c]),
            _ => code.push(c),
        }
    }
    code.replace("if ", "\"if\" ")
        .replace(">nul", ">/dev/null")
        .replace("> nul", ">/dev/null")
        .replace(">NUL", ">/dev/null")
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
        ("move", [from, to]) => cmdlet(&["Move-Item", from, to, "-Force"]),
        ("ren" | "rename", [from, to]) => cmdlet(&["Rename-Item", from, to]),
        ("type" | "cd" | "chdir" | "pushd" | "mkdir" | "md" | "dir", [_, ..]) => {
            cmdlet(&[name, &list])
        }
        ("if", [exist, _, ..]) if exist.eq_ignore_ascii_case("exist") => {
            shell.maybe(|shell| command(shell, &args[2..]))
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
