//! npm, pnpm, Yarn and Bun.

use std::path::{Path, PathBuf};

use super::{find_upwards, folder_of, in_folder, in_order, in_task, with_arguments, workspaces};
use crate::effect::Effect;
use crate::eval::{Kind, Shell, Status};
use crate::programs::interpreters;
use crate::programs::options::{Options, after_dashes};
use crate::syntax::tasks::Task;
use crate::syntax::tasks::manifest::Manifest;
use crate::text::listed;

const FOLDER: &str = "--prefix -C --dir --cwd";
const VALUED: &str = "--prefix -C --dir --cwd --workspace --filter -F --registry --loglevel \
    --reporter --script-shell --userconfig --cache --package --workspace-concurrency --env-file";
const LISTINGS: &str = "ls list ll la view info show outdated why explain search root prefix bin \
    help whoami ping fund query licenses";
/// The commands that a script of the same name does not replace.
const OWN_COMMANDS: &str = "add audit cache ci config create dedupe deploy doctor env fetch global \
    i import init install link login logout pack patch pm prune publish rebuild remove rm set setup \
    store un uninstall unlink up update upgrade version";

pub(super) fn manager(shell: &mut Shell, args: &[String]) -> Status {
    let program = shell.program();
    let args: Vec<_> = args
        .iter()
        .map(|arg| if arg == "-ws" { "--workspaces".into() } else { arg.clone() })
        .collect();
    let (options, words) = if &*program == "npm" {
        // npm takes its own options from anywhere before `--`.
        let options = Options::parse(&args, &format!("{VALUED} -w -c --call"));
        let words = options.operands.iter().map(|&word| word.to_owned()).collect();
        (options, words)
    } else {
        leading_options(&args)
    };
    if &*program == "bun" && options.has("-e --eval -p --print") {
        return interpreters::node(shell, &args);
    }
    if options.has("-h --help -v --version")
        || words.first().is_some_and(|verb| listed(LISTINGS, verb))
    {
        return shell.report();
    }
    let (filters, words) = selection(&program, &options, &words);
    let run = |shell: &mut Shell| match options.value("-c --call") {
        Some(code) => shell.run_shell(code, &[]),
        None if options.has("--shell-mode -c") && !words.is_empty() => {
            shell.run_shell(&words[1..].join(" "), &[])
        }
        None => command(shell, &program, words, !options.has("--ignore-scripts")),
    };
    in_folder(shell, options.value(FOLDER).unwrap_or("."), |shell| match filters {
        _ if &*program == "pnpm" && options.has("-w --workspace-root") => {
            workspaces::in_root(shell, run)
        }
        Some(filters) if words.first().is_some_and(|verb| !listed(OWN_COMMANDS, verb)) => {
            workspaces::in_members(shell, &filters, run)
        }
        _ => run(shell),
    })
}

/// The options before the command, and those between `run` or `exec` and what it names.
fn leading_options(args: &[String]) -> (Options<'_>, Vec<String>) {
    let (mut options, rest) = Options::leading(args, VALUED);
    match rest.split_first() {
        Some((verb, rest)) if listed("run exec dlx x", verb) => {
            let (more, rest) = Options::leading(rest, VALUED);
            options.flags.extend(more.flags);
            (options, [std::slice::from_ref(verb), rest].concat())
        }
        _ => (options, rest.to_vec()),
    }
}

/// Which members of the workspace the command is for, where no filters mean all, and the command.
fn selection<'a>(
    program: &str,
    options: &Options<'a>,
    words: &'a [String],
) -> (Option<Vec<&'a str>>, &'a [String]) {
    match words {
        [verb, name, rest @ ..] if program == "yarn" && verb == "workspace" => {
            (Some(vec![name]), rest)
        }
        [verb, how, rest @ ..]
            if program == "yarn" && verb == "workspaces" && listed("run foreach", how) =>
        {
            let (options, rest) = Options::leading(rest, "--include --exclude --from -j --jobs");
            (Some(options.values("--include --from")), rest)
        }
        _ => {
            let filters = options.values("--filter -F -w --workspace");
            let is_for_members = !filters.is_empty() || options.has("-r --recursive --workspaces");
            (is_for_members.then_some(filters), words)
        }
    }
}

fn command(shell: &mut Shell, program: &str, words: &[String], with_hooks: bool) -> Status {
    let Some((verb, rest)) = words.split_first() else { return shell.opaque() };
    let words = match (program, verb.as_str()) {
        (_, "run" | "run-script") if rest.is_empty() => return shell.report(),
        (_, "run" | "run-script") => rest,
        ("yarn", "exec") if rest.len() == 1 => return shell.run_shell(&rest[0], &[]),
        (_, "exec" | "dlx" | "x") => return execute(shell, rest),
        (_, "create" | "init") if let [starter, rest @ ..] = rest => {
            shell.emit(Effect::Opaque);
            let args: Vec<_> = rest.iter().filter(|arg| *arg != "--").cloned().collect();
            return execute(shell, &[vec![format!("create-{starter}")], args].concat());
        }
        ("npm", "audit") if rest.is_empty() => return shell.report(),
        ("npm" | "pnpm", "t" | "tst") => &[&["test".to_owned()], rest].concat(),
        ("npm", "test" | "start" | "stop" | "restart") => words,
        ("npm", _) | ("bun", "test" | "build") => return shell.opaque(),
        _ if listed(OWN_COMMANDS, verb) => return shell.opaque(),
        _ => words,
    };
    // Yarn has not run pre and post scripts since its second version, which brought this file.
    let with_hooks =
        with_hooks && !(program == "yarn" && find_upwards(shell, &[".yarnrc.yml"]).is_some());
    let args = after_dashes(&words[1..]);
    run_script(shell, &words[0], args, with_hooks).unwrap_or_else(|| match program {
        "bun" if words[0] == "-" => interpreters::node(shell, words),
        "bun" if shell.world.kind(&shell.path(&words[0])) == Some(Kind::File) => {
            interpreters::node(shell, words)
        }
        // Only Yarn and Bun look for a program after `run`.
        "npm" | "pnpm"
            if verb.starts_with("run") || listed("test start stop restart t tst", verb) =>
        {
            shell.opaque()
        }
        _ => shell.run(words),
    })
}

/// The nearest `package.json`, and its folder.
pub(super) fn nearest_package(shell: &mut Shell) -> Option<(Manifest, PathBuf)> {
    let file = find_upwards(shell, &["package.json"])?;
    Some((Manifest::read(&shell.known_text(&file)?)?, folder_of(&file).to_path_buf()))
}

/// Runs a script of the nearest package, if it has one of that name.
pub(super) fn run_script(
    shell: &mut Shell,
    name: &str,
    args: &[String],
    with_hooks: bool,
) -> Option<Status> {
    let (mut manifest, folder) = nearest_package(shell)?;
    manifest.tasks.splice(..0, scripts_set_earlier(shell, &folder));
    manifest.task(name)?;
    let names = [format!("pre{name}"), name.to_owned(), format!("post{name}")];
    let tasks = names
        .iter()
        .filter(|task| with_hooks || *task == name)
        .filter_map(|task| manifest.task(task));
    let started_in = crate::os::to_text(shell.cwd());
    Some(in_folder(shell, folder, |shell| {
        shell.export("INIT_CWD", started_in);
        shell.export("npm_execpath", "npm");
        manifest.variables.iter().for_each(|(name, value)| shell.export(name, value.clone()));
        in_order(tasks, |task| {
            let line =
                with_arguments(&task.lines.concat(), if task.name == name { args } else { &[] });
            in_task(shell, &format!("the {} script", task.name), |shell| {
                shell.run_shell(&line, &[])
            })
        })
    }))
}

/// What `npm pkg set scripts.NAME=…` has added in this call, the latest first.
fn scripts_set_earlier(shell: &Shell, package: &Path) -> Vec<Task> {
    let settings = shell.steps().iter().rev().filter_map(|step| match &step.effect {
        Effect::Run(run)
            if run.cwd.starts_with(package) && run.argv.get(1..3)? == ["pkg", "set"] =>
        {
            Some(&run.argv[3..])
        }
        _ => None,
    });
    let scripts = settings.flatten().filter_map(|it| it.strip_prefix("scripts.")?.split_once('='));
    let task = |(name, line): (&str, &str)| Task {
        name: name.into(),
        lines: vec![line.into()],
        ..Task::default()
    };
    scripts.map(task).collect()
}

/// `npx` and its like, which may fetch the program first.
pub(super) fn execute(shell: &mut Shell, args: &[String]) -> Status {
    let (options, words) =
        Options::leading(args, "-p --package -c --call --registry --cache -w --workspace");
    if let Some(code) = options.value("-c --call") {
        return shell.run_shell(code, &[]);
    }
    let Some((package, rest)) = words.split_first() else { return shell.report() };
    let versionless = package.rsplit_once('@').filter(|(name, _)| !name.is_empty());
    let program = versionless.map_or(package.as_str(), |(name, _)| name);
    let filters = options.values("-w --workspace");
    let run = |shell: &mut Shell| shell.run(&[&[program.to_owned()], rest].concat());
    if filters.is_empty() {
        shell.subshell(run)
    } else {
        workspaces::in_members(shell, &filters, run)
    }
}
