//! mise.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{in_folder, in_order, in_task, run_line, with_arguments};
use crate::eval::{Shell, Status, hole, pattern};
use crate::os;
use crate::programs::options::{Options, after_dashes};
use crate::syntax::tasks::{Task, mise};
use crate::text::listed;

/// The nearer and the earlier a file, the more it counts.
const CONFIGS: [&str; 8] = [
    "mise.local.toml",
    ".mise.local.toml",
    "mise.toml",
    ".mise.toml",
    "mise/config.toml",
    ".mise/config.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
];
const TASK_FOLDERS: [&str; 5] =
    ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];
const VALUED: &str = "-C --cd -E --env -j --jobs -s --shell -t --tool -o --output";
const LISTINGS: &str =
    "ls list ls-remote current which where doctor version help env outdated registry latest";
const OWN_COMMANDS: &str = "i install u use uninstall up upgrade trust set unset prune cache config fmt \
    generate plugins reshim self-update settings sync watch lock";

pub(super) fn mise(shell: &mut Shell, args: &[String]) -> Status {
    let (options, words) = Options::leading(args, VALUED);
    in_folder(shell, options.value("-C --cd").unwrap_or("."), |shell| match words {
        [] => shell.report(),
        [verb, rest @ ..] if listed("exec x", verb) => execute(shell, rest),
        [verb, rest @ ..] if listed("run r", verb) => run(shell, rest),
        [verb, how, rest @ ..] if verb == "tasks" && how == "run" => run(shell, rest),
        [verb, how, ..] if verb == "tasks" && listed("add edit", how) => shell.opaque(),
        [verb, ..] if verb == "tasks" || listed(LISTINGS, verb) => shell.report(),
        [verb, ..] if listed(OWN_COMMANDS, verb) => shell.opaque(),
        _ => run(shell, words),
    })
}

fn execute(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, &format!("{VALUED} -c --command"));
    let command = args.splitn(2, |arg| arg == "--").nth(1);
    in_folder(shell, options.value("-C --cd").unwrap_or("."), |shell| {
        match (command, options.value("-c --command")) {
            (Some(command), _) => shell.run(command),
            (None, Some(code)) => shell.run_shell(code, &[]),
            (None, None) => shell.opaque(),
        }
    })
}

fn run(shell: &mut Shell, args: &[String]) -> Status {
    let (options, words) = Options::leading(args, VALUED);
    if options.has("-n --dry-run -h --help") {
        return shell.report();
    }
    in_folder(shell, options.value("-C --cd").unwrap_or("."), |shell| {
        let mut tasks =
            Tasks { here: shell.cwd().to_path_buf(), defined: Vec::new(), done: HashSet::new() };
        for root in tasks.here.ancestors() {
            for text in CONFIGS.iter().filter_map(|name| shell.known_text(&root.join(name))) {
                tasks
                    .defined
                    .extend(mise::read(&text).into_iter().map(|task| (root.to_path_buf(), task)));
            }
        }
        in_order(words.split(|word| word == ":::"), |call| {
            let (name, args) =
                call.split_first().map_or(("default", call), |(name, args)| (name, args));
            tasks.run(shell, name, after_dashes(args))
        })
    })
}

struct Tasks {
    here: PathBuf,
    /// Each with the folder that it belongs to.
    defined: Vec<(PathBuf, Task)>,
    done: HashSet<String>,
}

impl Tasks {
    fn run(&mut self, shell: &mut Shell, glob: &str, args: &[String]) -> Status {
        let fits = |task: &Task| {
            pattern::matches(glob, &task.name) || task.aliases.iter().any(|alias| alias == glob)
        };
        let chosen: Vec<_> = self.defined.iter().filter(|(_, task)| fits(task)).cloned().collect();
        if chosen.is_empty() {
            return self.run_file(shell, glob, args).unwrap_or_else(|| shell.opaque());
        }
        in_order(chosen, |(root, task)| {
            if !self.done.insert(task.name.clone()) {
                return Status::Ok;
            }
            let before = self.run_others(shell, &task.needs);
            let own = in_folder(shell, &root, |shell| {
                in_task(shell, &format!("mise run {}", task.name), |shell| {
                    self.run_lines(shell, &root, &task, args)
                })
            });
            before.and(own).and(self.run_others(shell, &task.then))
        })
    }

    fn run_others(&mut self, shell: &mut Shell, calls: &[String]) -> Status {
        in_order(calls, |call| match &shlex::split(call).unwrap_or_default()[..] {
            [name, args @ ..] => self.run(shell, name, args),
            [] => Status::Ok,
        })
    }

    fn run_lines(&self, shell: &mut Shell, root: &Path, task: &Task, args: &[String]) -> Status {
        let mut unused = args.iter();
        let mut fill = |shell: &Shell, text: &str| {
            mise::replace_templates(text, |inside| {
                let known = match inside {
                    "config_root" => Some(os::to_text(root)),
                    "cwd" => Some(os::to_text(&self.here)),
                    _ if inside.starts_with("arg(") => {
                        unused.next().map(|arg| crate::text::quote(arg).into())
                    }
                    _ => inside.strip_prefix("env.").and_then(|name| shell.var(name)),
                };
                known.or_else(|| Some(hole::unknown()))
            })
        };
        shell.export("MISE_PROJECT_ROOT", os::to_text(root));
        shell.export("MISE_CONFIG_ROOT", os::to_text(root));
        for (name, value) in &task.environment {
            shell.export(name, fill(shell, value));
        }
        let folder = os::to_path(&fill(shell, task.dir.as_deref().unwrap_or(".")));
        let mut lines: Vec<_> =
            task.lines.iter().map(|line| fill(shell, line.trim_start())).collect();
        if let Some(last) = lines.last_mut().filter(|line| !line.starts_with("#!")) {
            *last = with_arguments(last, unused.as_slice());
        }
        let argv = [std::slice::from_ref(&task.name), args].concat();
        in_folder(shell, folder, |shell| {
            in_order(&lines, |line| run_line(shell, line, false, &argv))
        })
    }

    /// A task that is a script in one of the task folders, where `a:b` is `a/b`.
    fn run_file(&self, shell: &mut Shell, name: &str, args: &[String]) -> Option<Status> {
        let name = name.replace(':', "/");
        let (root, file) = self.here.ancestors().find_map(|root| {
            let files = TASK_FOLDERS.iter().flat_map(|folder| {
                ["", ".sh", "/_default"].map(|ending| format!("{folder}/{name}{ending}"))
            });
            let mut files = files.map(|file| root.join(os::to_path(&file)));
            Some((
                root,
                files.find(|file| shell.world.exists(file) && !shell.world.is_folder(file))?,
            ))
        })?;
        Some(in_folder(shell, root, |shell| {
            shell.export("MISE_PROJECT_ROOT", os::to_text(root));
            shell.run(&[&[os::to_text(&file)], args].concat())
        }))
    }
}
