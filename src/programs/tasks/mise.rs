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
const CONFIGS: &str = "mise.local.toml .mise.local.toml mise.toml .mise.toml mise/config.toml \
    .mise/config.toml .config/mise.toml .config/mise/config.toml .config/mise/conf.d/*.toml";
const TASK_FOLDERS: [&str; 5] =
    ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];
const VALUED: &str = "-C --cd -E --env -j --jobs -s --shell -t --tool -o --output";
const LISTINGS: &str =
    "ls list ls-remote current which where doctor version help env outdated registry latest";
const OWN_COMMANDS: &str = "i install u use uninstall up upgrade trust set unset prune cache config fmt \
    generate plugins reshim self-update settings sync watch lock";

pub(super) fn mise(shell: &mut Shell, args: &[String]) -> Status {
    let (options, words) = Options::leading(args, VALUED);
    in_place(shell, &options, |shell| match words {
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

/// Evaluates `body` in the folder and the environment that the options name.
fn in_place(
    shell: &mut Shell,
    options: &Options,
    body: impl FnOnce(&mut Shell) -> Status,
) -> Status {
    in_folder(shell, options.value("-C --cd").unwrap_or("."), |shell| {
        if let Some(name) = options.value("-E --env") {
            shell.export("MISE_ENV", name);
        }
        body(shell)
    })
}

fn execute(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, &format!("{VALUED} -c --command"));
    let command = args.splitn(2, |arg| arg == "--").nth(1);
    in_place(shell, &options, |shell| match (command, options.value("-c --command")) {
        (Some(command), _) => shell.run(command),
        (None, Some(code)) => shell.run_shell(code, &[]),
        (None, None) => shell.opaque(),
    })
}

fn run(shell: &mut Shell, args: &[String]) -> Status {
    let (options, words) = Options::leading(args, VALUED);
    if options.has("-n --dry-run -h --help") {
        return shell.report();
    }
    in_place(shell, &options, |shell| {
        let (here, mut defined) = (shell.cwd().to_path_buf(), Vec::new());
        for root in here.ancestors() {
            defined
                .extend(tasks_of(shell, root).into_iter().map(|task| (root.to_path_buf(), task)));
        }
        let with_needs = !options.has("--skip-deps");
        let mut tasks = Tasks { here, defined, with_needs, done: HashSet::new() };
        in_order(words.split(|word| word == ":::"), |call| {
            let (name, args) =
                call.split_first().map_or(("default", call), |(name, args)| (name, args));
            tasks.run(shell, name, after_dashes(args))
        })
    })
}

/// The tasks that one folder defines, in its configs and as scripts.
fn tasks_of(shell: &mut Shell, root: &Path) -> Vec<Task> {
    let chosen = shell.var("MISE_ENV").map(|name| format!("mise.{name}.toml"));
    let globs = chosen.as_deref().into_iter().chain(CONFIGS.split(' '));
    let files: Vec<_> = globs.flat_map(|glob| shell.world.glob(root, glob, false)).collect();
    let configs: Vec<_> = files.iter().filter_map(|it| shell.known_text(&root.join(it))).collect();
    let mut tasks: Vec<_> = configs.iter().flat_map(|text| mise::read(text)).collect();
    let includes = configs.iter().flat_map(|text| mise::includes(text));
    for place in includes.chain(TASK_FOLDERS.map(String::from)).map(|it| root.join(it)) {
        if !shell.world.is_folder(&place) {
            tasks.extend(shell.known_text(&place).iter().flat_map(|it| mise::read_included(it)));
            continue;
        }
        for file in shell.world.glob(&place, "**/*", false) {
            let path = place.join(os::to_path(&file));
            let Some(source) = shell.known_text(&path) else { continue };
            // The script `a/b.sh` is the task `a:b`.
            let name = os::to_text(Path::new(&file).with_extension("")).replace('/', ":");
            let command = crate::text::quote(&os::to_text(path)).into();
            tasks.push(mise::read_script(name.trim_end_matches(":_default"), command, &source));
        }
    }
    tasks
}

struct Tasks {
    here: PathBuf,
    /// Each with the folder that it belongs to.
    defined: Vec<(PathBuf, Task)>,
    with_needs: bool,
    done: HashSet<String>,
}

impl Tasks {
    fn run(&mut self, shell: &mut Shell, glob: &str, args: &[String]) -> Status {
        let fits = |task: &Task| {
            pattern::matches(glob, &task.name) || task.aliases.iter().any(|alias| alias == glob)
        };
        let chosen: Vec<_> = self.defined.iter().filter(|(_, task)| fits(task)).cloned().collect();
        if chosen.is_empty() {
            return shell.opaque();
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
        let with_needs = self.with_needs;
        in_order(calls.iter().filter(|_| with_needs), |call| {
            match &shlex::split(call).unwrap_or_default()[..] {
                [name, args @ ..] => self.run(shell, name, args),
                [] => Status::Ok,
            }
        })
    }

    fn run_lines(&self, shell: &mut Shell, root: &Path, task: &Task, args: &[String]) -> Status {
        let bound = mise::bind(&task.usage, args);
        bound.iter().for_each(|(name, value)| shell.export(&format!("usage_{name}"), value));
        let mut unused = args.iter();
        let mut fill = |shell: &Shell, text: &str| {
            mise::replace_templates(text, |inside| {
                let known = match inside {
                    "config_root" => Some(os::to_text(root)),
                    "cwd" => Some(os::to_text(&self.here)),
                    _ if inside.starts_with("arg(") => {
                        let default = inside.split_once("default=");
                        let default = || default?.1.split(['"', '\'']).nth(1).map(str::to_owned);
                        unused.next().map(|arg| crate::text::quote(arg).into()).or_else(default)
                    }
                    _ if inside.starts_with("usage.") => shell.var(&inside.replace('.', "_")),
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
        if let Some(last) =
            lines.last_mut().filter(|line| !line.starts_with("#!") && bound.is_empty())
        {
            *last = with_arguments(last, unused.as_slice());
        }
        let argv = [std::slice::from_ref(&task.name), args].concat();
        in_folder(shell, folder, |shell| {
            in_order(&lines, |line| run_line(shell, line, false, &argv))
        })
    }
}
