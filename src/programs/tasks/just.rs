//! just.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{find_above, find_upwards, folder_of, in_folder, in_order, in_task, run_line};
use crate::eval::{Shell, Status};
use crate::programs::options::Options;
use crate::syntax::is_name;
use crate::syntax::tasks::just::{Justfile, Recipe};
use crate::{limits, os};

const NAMES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];

pub(super) fn just(shell: &mut Shell, args: &[String]) -> Status {
    const VALUED: &str = "-f --justfile -d --working-directory --color --shell --shell-arg -E --dotenv-path \
        --dotenv-filename --tempdir -s --show";
    const LISTINGS: &str = "-l --list --summary -s --show --dump --evaluate --variables --groups \
        -n --dry-run -h --help -V --version";
    let mut args = args.to_vec();
    while let Some(at) = args.windows(3).position(|three| three[0] == "--set") {
        let assignment = format!("{}={}", args[at + 1], args[at + 2]);
        args.splice(at..at + 3, [assignment]);
    }
    let (options, mut words) = Options::leading(&args, VALUED);
    if options.has(LISTINGS) {
        return shell.report();
    }
    let mut overrides = Vec::new();
    while let Some(given) =
        words.first().and_then(|word| word.split_once('=')).filter(|it| is_name(it.0))
    {
        overrides.push(given);
        words = &words[1..];
    }
    let named = options.value("-f --justfile").map(|name| shell.path(name));
    // In `just docs/build`, the search for the file starts in `docs`.
    let mut words = words.to_vec();
    let place = words.first().and_then(|word| word.rsplit_once('/'));
    let file = match place.map(|(folder, name)| (shell.path(folder), name.to_owned())) {
        Some((folder, name)) => {
            words.splice(..1, Some(name).filter(|name| !name.is_empty()));
            find_above(shell, &folder, &NAMES)
        }
        None => named.or_else(|| find_upwards(shell, &NAMES)),
    };
    let Some(file) = file.filter(|_| !options.has("--fmt --init --edit --choose -c --command"))
    else {
        return shell.opaque();
    };
    let folder = options.value("-d --working-directory").map(|name| shell.path(name));
    let call = Call {
        overrides,
        started_in: shell.cwd().to_path_buf(),
        with_needs: !options.has("--no-deps"),
    };
    call.run_file(shell, &file, folder.as_deref(), &words)
}

struct Call<'a> {
    overrides: Vec<(&'a str, &'a str)>,
    started_in: PathBuf,
    with_needs: bool,
}

impl Call<'_> {
    fn run_file(
        &self,
        shell: &mut Shell,
        path: &Path,
        folder: Option<&Path>,
        mut words: &[String],
    ) -> Status {
        let Some(text) = shell.known_text(path) else { return shell.opaque() };
        in_folder(shell, folder.unwrap_or(folder_of(path)), |shell| {
            shell.set_var("OLDPWD", os::to_text(&self.started_in));
            let mut file = Justfile::read(&text, shell);
            if file.is_set("dotenv-load") {
                shell.load_env_file(".env");
            }
            self.overrides.iter().for_each(|(name, value)| file.set(name, value));
            let (mut status, mut done) = (Status::Ok, HashSet::new());
            if let Some(recipe) = file.default_recipe().filter(|_| words.is_empty()) {
                return self.run_recipe(shell, &file, recipe, &[], &mut done);
            }
            while let Some((name, rest)) = words.split_first().filter(|_| status != Status::Failed)
            {
                let Some(recipe) = file.recipe(name) else {
                    return self
                        .run_module(shell, &file, name, rest)
                        .unwrap_or_else(|| shell.opaque());
                };
                let args;
                (args, words) = rest.split_at(recipe.takes(rest.len()));
                status = status.and(self.run_recipe(shell, &file, recipe, args, &mut done));
            }
            status
        })
    }

    /// `just MODULE RECIPE`, or `just MODULE::RECIPE`.
    fn run_module(
        &self,
        shell: &mut Shell,
        file: &Justfile,
        name: &str,
        rest: &[String],
    ) -> Option<Status> {
        let name = file.unaliased(name);
        let (module, inner) =
            name.split_once("::").map_or((name, None), |(module, inner)| (module, Some(inner)));
        let given = file.modules.get(module)?.clone();
        let base = given.as_deref().unwrap_or(module);
        let names = ["", ".just", "/mod.just", "/justfile", "/Justfile"]
            .map(|ending| shell.path(&format!("{base}{ending}")));
        let path = names
            .into_iter()
            .find(|path| shell.world.exists(path) && !shell.world.is_folder(path))?;
        let words: Vec<_> =
            inner.map(str::to_owned).into_iter().chain(rest.iter().cloned()).collect();
        Some(in_task(shell, &format!("just {module}"), |shell| {
            self.run_file(shell, &path, None, &words)
        }))
    }

    /// Each recipe runs once for the same arguments.
    fn run_recipe(
        &self,
        shell: &mut Shell,
        file: &Justfile,
        recipe: &Recipe,
        args: &[String],
        done: &mut HashSet<Vec<String>>,
    ) -> Status {
        let argv = [std::slice::from_ref(&recipe.name), args].concat();
        if !done.insert(argv.clone()) {
            return Status::Ok;
        }
        if done.len() > 4 * limits::NESTING {
            return shell.opaque();
        }
        let invocation = file.invoke(recipe, args, shell);
        let mut others = |shell: &mut Shell, calls: &[Vec<String>]| {
            in_order(calls.iter().filter(|_| self.with_needs), |call| match file.recipe(&call[0]) {
                Some(recipe) => self.run_recipe(shell, file, recipe, &call[1..], done),
                None => self
                    .run_module(shell, file, &call[0], &call[1..])
                    .unwrap_or_else(|| shell.opaque()),
            })
        };
        let before = others(shell, &invocation.before);
        let folder = invocation.dir.as_deref().map_or(self.started_in.clone(), os::to_path);
        let own = in_task(shell, &format!("just {}", recipe.name), |shell| {
            in_folder(shell, folder, |shell| {
                invocation.environment.iter().for_each(|(name, value)| shell.export(name, value));
                let args = if invocation.is_positional { &argv[..] } else { &[] };
                in_order(&invocation.lines, |line| {
                    run_line(shell, line.trim_start_matches('-'), line.starts_with('-'), args)
                })
            })
        });
        before.and(own).and(others(shell, &invocation.after))
    }
}
