//! Deno and Composer, and the programs that run several package scripts at once.

use super::packages::{nearest_package, run_script};
use super::{find_upwards, folder_of, in_folder, in_order, in_task, with_arguments, workspaces};
use crate::effect::{CodeSource, Effect};
use crate::eval::{Shell, Status, pattern};
use crate::programs::files::each;
use crate::programs::interpreters;
use crate::programs::options::{Options, after_dashes};
use crate::syntax::tasks::manifest::Manifest;
use crate::text::listed;

/// `npm-run-all`, `run-s` and `run-p`, where `*` stops at a colon.
pub(super) fn run_all(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "--max-parallel --npm-path");
    each(&options.operands[..options.separator.unwrap_or(options.operands.len())], |task| {
        let words = shlex::split(task).unwrap_or_default();
        let Some((glob, args)) = words.split_first() else { return Status::Ok };
        let as_path = |name: &str| name.replace(':', "/");
        let args = after_dashes(args);
        run_matching(shell, args, |name| fast_glob::glob_match(as_path(glob), as_path(name)))
    })
}

fn run_matching(shell: &mut Shell, args: &[String], fits: impl Fn(&str) -> bool) -> Status {
    let Some((manifest, _)) = nearest_package(shell) else { return shell.opaque() };
    let tasks = manifest.tasks.iter().filter(|task| fits(&task.name));
    each(tasks, |task| run_script(shell, &task.name, args, true).unwrap_or(Status::Unknown))
}

pub(super) fn concurrently(shell: &mut Shell, args: &[String]) -> Status {
    const VALUED: &str = "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes \
        -l --prefix-length -t --timestamp-format --restart-tries --restart-after --hide";
    each(Options::parse(args, VALUED).operands, |command| {
        shell.maybe(|shell| match command.split_once(':') {
            Some((manager, glob)) if listed("npm pnpm yarn bun", manager) => {
                run_matching(shell, &[], |name| pattern::matches(glob, name))
            }
            _ => shell.run_shell(command, &[]),
        })
    })
}

/// `turbo run TASK…` and `lerna run TASK`.
pub(super) fn in_every_member(shell: &mut Shell, args: &[String]) -> Status {
    let options =
        Options::parse(args, "--filter -F --scope --concurrency --cache-dir --since --ignore");
    let words = &options.operands[..options.separator.unwrap_or(options.operands.len())];
    let tasks = words.strip_prefix(&["run"]).or((&*shell.program() == "turbo").then_some(words));
    if let Some(tasks) = tasks.filter(|_| !options.has("--dry --dry-run --graph -h --help")) {
        workspaces::in_members(shell, &options.values("--filter -F --scope"), |shell| {
            run_matching(shell, &[], |name| tasks.contains(&name))
        });
    }
    shell.opaque()
}

pub(super) fn deno(shell: &mut Shell, args: &[String]) -> Status {
    let (outer, words) = Options::leading(args, "");
    let Some((verb, rest)) = words.split_first() else {
        return if outer.has("-V --version -h --help") {
            shell.report()
        } else {
            interpreters::node(shell, &[])
        };
    };
    let (options, operands) = Options::leading(rest, "-c --config --cwd --import-map -f --filter");
    match (verb.as_str(), operands) {
        ("task", []) | ("info" | "help", _) => shell.report(),
        ("task", [name, args @ ..]) => {
            let own =
                manifest_task(shell, &["deno.json", "deno.jsonc"], name, args, |shell, line| {
                    in_folder(shell, options.value("--cwd").unwrap_or("."), |shell| {
                        shell.run_shell(line, &[])
                    })
                });
            own.or_else(|| run_script(shell, name, args, true)).unwrap_or_else(|| shell.opaque())
        }
        ("eval", _) => interpreters::node(shell, &[&["-e".to_owned()], operands].concat()),
        ("run", [url, ..]) if url.starts_with("https://") || url.starts_with("http://") => {
            shell.emit(Effect::UnreadCode(CodeSource::Download));
            shell.opaque()
        }
        ("run", _) => interpreters::node(shell, operands),
        _ if verb.contains('.') => interpreters::node(shell, words),
        _ => shell.opaque(),
    }
}

pub(super) fn composer(shell: &mut Shell, args: &[String]) -> Status {
    const LISTINGS: &str =
        "show info list help outdated why depends why-not licenses validate search";
    const OWN_COMMANDS: &str =
        "install update require remove dump-autoload create-project init config";
    let options = Options::parse(args, "-d --working-dir --timeout");
    let words: Vec<_> = options.operands.iter().map(|&word| word.to_owned()).collect();
    in_folder(shell, options.value("-d --working-dir").unwrap_or("."), |shell| match &words[..] {
        _ if options.has("-h --help -V --version -l --list") => shell.report(),
        [verb, ..] if listed(LISTINGS, verb) => shell.report(),
        [verb, command @ ..] if verb == "exec" => shell.run(command),
        [verb, name, args @ ..] if listed("run run-script", verb) => {
            composer_script(shell, name, args)
        }
        [name, args @ ..] if !listed(OWN_COMMANDS, name) => composer_script(shell, name, args),
        _ => shell.opaque(),
    })
}

fn composer_script(shell: &mut Shell, name: &str, args: &[String]) -> Status {
    let status = manifest_task(shell, &["composer.json"], name, args, |shell, line| {
        let program = line.split(' ').next().unwrap_or(line);
        match line.strip_prefix('@') {
            // A method of a PHP class.
            _ if program.contains("::") || program == "@putenv" => shell.opaque(),
            Some(command) if listed("@php @composer", program) => shell.run_shell(command, &[]),
            Some(script) => shell.run_shell(&format!("composer run-script {script}"), &[]),
            None => shell.run_shell(line, &[]),
        }
    });
    status.unwrap_or_else(|| shell.opaque())
}

/// Runs a task of the nearest of these files, after those that it needs, if there is one.
fn manifest_task(
    shell: &mut Shell,
    files: &[&str],
    name: &str,
    args: &[String],
    run: impl Fn(&mut Shell, &str) -> Status,
) -> Option<Status> {
    let file = find_upwards(shell, files)?;
    let manifest = Manifest::read(&shell.known_text(&file)?)?;
    let mut tasks = vec![manifest.task(name)?];
    for at in 0..manifest.tasks.len() {
        let needs = tasks.get(at).map_or(&[][..], |task| &task.needs);
        let new: Vec<_> = manifest
            .tasks
            .iter()
            .filter(|task| needs.contains(&task.name) && !tasks.contains(task))
            .collect();
        tasks.extend(new);
    }
    Some(in_folder(shell, folder_of(&file), |shell| {
        in_order(tasks.into_iter().rev(), |task| {
            let args = if task.name == name { args } else { &[] };
            in_task(shell, &format!("the {} task", task.name), |shell| {
                in_order(&task.lines, |line| run(shell, &with_arguments(line, args)))
            })
        })
    }))
}
