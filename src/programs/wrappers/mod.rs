//! Programs that run another command.

mod remote;
mod xargs;

pub use remote::container;

use super::Model;
use super::builtins::variables::export_assignment;
use super::options::Options;
use crate::effect::{CodeSource, Effect};
use crate::eval::{Shell, Status};
use crate::syntax::shell::parse;
use crate::text;

struct Wrapper {
    names: &'static str,
    /// The subcommands that run a command, or nothing if the program always does.
    subcommands: &'static str,
    /// The options that take a value.
    valued: &'static str,
    /// The options whose value is the folder to run in.
    folder: &'static str,
    /// The options whose value is shell code to run.
    code: &'static str,
    /// The options whose value is a file of variables to set.
    env_files: &'static str,
    /// How many operands of its own come before the command.
    operands: usize,
    /// Whether it may change files itself, as by installing what the command needs.
    installs: bool,
}

const PLAIN: Wrapper = Wrapper {
    names: "",
    subcommands: "",
    valued: "",
    folder: "",
    code: "",
    env_files: "",
    operands: 0,
    installs: false,
};
const RUN: Wrapper = Wrapper { subcommands: "run", installs: true, ..PLAIN };
const EXEC: Wrapper = Wrapper { subcommands: "exec", ..PLAIN };

#[rustfmt::skip]
const WRAPPERS: &[Wrapper] = &[
    Wrapper { names: "sudo doas run0", valued: "-u --user -g --group -C -h --host -p --prompt -r -t -T -U", folder: "-D --chdir", ..PLAIN },
    Wrapper { names: "su runuser", valued: "-u -g -s --shell", code: "-c --command", ..PLAIN },
    Wrapper { names: "env", valued: "-u --unset -P", folder: "-C --chdir", code: "-S --split-string", ..PLAIN },
    Wrapper { names: "timeout gtimeout", valued: "-k --kill-after -s --signal", operands: 1, ..PLAIN },
    Wrapper { names: "nice ionice", valued: "-n --adjustment -c --class", ..PLAIN },
    Wrapper { names: "time gtime", valued: "-f --format -o --output", ..PLAIN },
    Wrapper { names: "stdbuf gstdbuf", valued: "-i -o -e", ..PLAIN },
    Wrapper { names: "caffeinate", valued: "-t -w", ..PLAIN },
    Wrapper { names: "nohup setsid unbuffer chronic busybox toybox coreutils entr winpty cross-env cross-env-shell shx fakeroot eatmydata pkexec proxychains proxychains4 valgrind retry", ..PLAIN },
    Wrapper { names: "taskset chrt gosu su-exec faketime chroot repeat", operands: 1, ..PLAIN },
    Wrapper { names: "nsenter unshare systemd-run", valued: "-t --target --unit --property --uid -E --setenv", ..PLAIN },
    Wrapper { names: "arch", ..PLAIN },
    Wrapper { names: "screen", valued: "-S -c -t -X", installs: true, ..PLAIN },
    Wrapper { names: "wsl", valued: "-d --distribution -u --user", folder: "--cd", installs: true, ..PLAIN },
    Wrapper { names: "flock", valued: "-w --timeout -E", code: "-c --command", operands: 1, ..PLAIN },
    Wrapper { names: "script", code: "-c --command", operands: 1, ..PLAIN },
    Wrapper { names: "strace ltrace dtruss", valued: "-e -o -p -s -u", ..PLAIN },
    Wrapper { names: "xvfb-run", valued: "-s --server-args -n -e -f", ..PLAIN },
    Wrapper { names: "sshpass", valued: "-p -f -P", ..PLAIN },
    Wrapper { names: "xcrun", valued: "--sdk --toolchain", ..PLAIN },
    Wrapper { names: "dotenv env-cmd", valued: "-v", env_files: "-e -f --file", ..PLAIN },
    Wrapper { names: "nix-shell", valued: "-p -I -A", code: "--run --command", installs: true, ..PLAIN },
    Wrapper { names: "uv", valued: "-p --python -w --with --with-requirements --with-editable --extra --group --only-group --no-group --package --project --index", folder: "--directory", env_files: "--env-file", ..RUN },
    Wrapper { names: "uvx", valued: "-p --python --from --with --index", installs: true, ..PLAIN },
    Wrapper { names: "poetry", valued: "-P --project", folder: "-C --directory", ..RUN },
    Wrapper { names: "pdm pipenv pipx rye hatch pixi devbox volta", valued: "-p --project --spec -e --env --environment --node", ..RUN },
    Wrapper { names: "conda mamba micromamba", valued: "-n --name -p --prefix", folder: "--cwd", ..RUN },
    Wrapper { names: "rustup", operands: 1, ..RUN },
    Wrapper { names: "op doppler infisical railway", valued: "--env-file -p --project -c --config -e --env --environment -s --service", code: "--command", ..RUN },
    Wrapper { names: "dotenvx", valued: "-e --env", env_files: "-f --env-file", ..RUN },
    Wrapper { names: "bundle bundler rbenv pyenv asdf nodenv fnm", valued: "--using", ..EXEC },
    Wrapper { names: "direnv nvm aws-vault", operands: 1, ..EXEC },
    Wrapper { names: "nix", subcommands: "develop shell", installs: true, ..PLAIN },
];

/// These load `.env` unless they are told of another file.
const LOADING_DOTENV: [&str; 3] = ["dotenv", "dotenvx", "env-cmd"];

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "xargs" | "gxargs" => xargs::xargs,
        "parallel" => xargs::parallel,
        "ssh" => remote::ssh,
        "watch" => watch,
        "rtk" => rtk,
        "tmux" => tmux,
        "hyperfine" => hyperfine,
        "at" | "batch" => |shell, _| shell.run(&["sh".to_owned()]),
        "ansible" => remote::ansible,
        _ => return row(name).map(|_| wrapped as Model),
    })
}

fn row(name: &str) -> Option<&'static Wrapper> {
    WRAPPERS.iter().find(|wrapper| text::listed(wrapper.names, name))
}

fn wrapped(shell: &mut Shell, args: &[String]) -> Status {
    let name = shell.program();
    let Some(wrapper) = row(&name) else { return shell.opaque() };
    let valued = [wrapper.valued, wrapper.folder, wrapper.code, wrapper.env_files].join(" ");
    let (mut options, mut rest) = Options::leading(args, &valued);
    if !wrapper.subcommands.is_empty() {
        let subcommand = rest.split_off_first().map_or("", String::as_str);
        if !text::listed(wrapper.subcommands, subcommand) {
            return shell.opaque();
        }
    }
    // `su USER -c CODE` and `su - USER -c CODE` have their operand among the options.
    let operands =
        if wrapper.names.starts_with("su ") && !options.has("-u") { 2 } else { wrapper.operands };
    for operand in 0..=operands {
        let (more, after) = Options::leading(rest, &valued);
        options.flags.extend(more.flags);
        rest = after.get(usize::from(operand < operands)..).unwrap_or_default();
    }
    if &*name == "nix" {
        rest = args.splitn(2, |arg| arg == "-c" || arg == "--command").nth(1).unwrap_or_default();
    }
    if wrapper.installs {
        shell.emit(Effect::Opaque);
    }
    shell.subshell(|shell| {
        if let Some(folder) = options.value(wrapper.folder) {
            shell.set_cwd(&shell.path(folder));
        }
        let named = options.values(wrapper.env_files);
        let is_implied = named.is_empty() && LOADING_DOTENV.contains(&&*name);
        for file in named.into_iter().chain(is_implied.then_some(".env")) {
            shell.load_env_file(file);
        }
        while rest.first().is_some_and(|arg| arg == "-" || export_assignment(shell, arg)) {
            rest = &rest[1..];
        }
        run_wrapped(shell, &options, options.value(wrapper.code), rest)
    })
}

fn run_wrapped(
    shell: &mut Shell,
    options: &Options,
    code: Option<&str>,
    command: &[String],
) -> Status {
    match (&*shell.program(), code, command.first()) {
        (_, Some(code), _) => shell.run_shell(code, &[]),
        ("arch", _, None) => shell.report(),
        // Python's `dotenv` has subcommands.
        ("dotenv", _, Some(verb)) if verb == "list" => super::inert::printenv(shell, &[]),
        ("dotenv", _, Some(verb)) if verb == "get" => super::inert::printenv(shell, &command[1..]),
        ("dotenv", _, Some(verb)) if verb == "run" => {
            shell.run(Options::leading(&command[1..], "").1)
        }
        ("uv" | "pipx", _, Some(first)) if first.contains("://") => {
            shell.emit(Effect::UnreadCode(CodeSource::Download));
            Status::Unknown
        }
        ("env", _, None) => super::inert::printenv(shell, &[]),
        ("sudo", _, _) if options.has("-l --list -e --edit") => Status::Unknown,
        ("sudo" | "su", _, None) => shell.run(&["sh".to_owned()]),
        ("uv" | "pdm" | "pipx", _, Some(first)) if first == "-" || first.ends_with(".py") => {
            shell.run(&[&["python".to_owned()], command].concat())
        }
        ("uv", _, _) if options.has("-m --module") => {
            shell.run(&[&["python".to_owned(), "-m".to_owned()], command].concat())
        }
        ("uvx", _, Some(first)) => {
            let name = first.split(['@', '=']).next().unwrap_or(first);
            shell.run(&[&[name.to_owned()], &command[1..]].concat())
        }
        _ => shell.run(command),
    }
}

fn watch(shell: &mut Shell, args: &[String]) -> Status {
    let (options, command) = Options::leading(args, "-n --interval -d?");
    if options.has("-x --exec") {
        shell.run(command)
    } else {
        shell.run_shell(&command.join(" "), &[])
    }
}

/// A new window runs a command, and keys that end in Enter are taken to be typed at a shell.
fn tmux(shell: &mut Shell, args: &[String]) -> Status {
    const STARTS: [&str; 6] =
        ["new", "new-session", "neww", "new-window", "splitw", "split-window"];
    if let Some((verb, args)) = Options::leading(args, "-L -S -f").1.split_first() {
        let (options, words) = Options::leading(args, "-s -n -t -c -x -y -e -F");
        let code = match words {
            [code] if STARTS.contains(&verb.as_str()) => code.clone(),
            _ if STARTS.contains(&verb.as_str()) => text::quote_all(words),
            // They may be meant for any program, so what is no shell code is left alone.
            [keys @ .., end] if verb.starts_with("send") && (end == "Enter" || end == "C-m") => {
                Some(keys.concat()).filter(|code| parse(code).is_ok()).unwrap_or_default()
            }
            _ => String::new(),
        };
        shell.in_background(|shell| {
            shell.set_cwd(&shell.path(options.value("-c").unwrap_or(".")));
            shell.capture(|shell| shell.run_shell(&code, &[])).1
        });
    }
    shell.opaque()
}

fn hyperfine(shell: &mut Shell, args: &[String]) -> Status {
    const CODE: &str = "-p --prepare -s --setup -c --cleanup --conclude";
    let options = Options::parse(args, &format!("{CODE} -n --command-name -S --shell"));
    for code in [options.values(CODE), options.operands].concat() {
        shell.capture(|shell| shell.run_shell(code, &[]));
    }
    shell.opaque()
}

/// rtk runs a command and shortens its output.
fn rtk(shell: &mut Shell, args: &[String]) -> Status {
    match Options::leading(args, "").1 {
        [verb, command @ ..]
            if matches!(verb.as_str(), "proxy" | "err" | "test" | "summary" | "run") =>
        {
            let code = if let [code] = command { code.clone() } else { text::quote_all(command) };
            shell.run_shell(&code, &[])
        }
        [verb, files @ ..] if verb == "read" => shell.run(&[&["cat".to_owned()], files].concat()),
        command => shell.run(command),
    }
}
