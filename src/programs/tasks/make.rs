//! make.

use std::collections::HashMap;
use std::time::SystemTime;

use super::{in_folder, in_order, in_task, run_line};
use crate::eval::{Shell, Status};
use crate::limits;
use crate::programs::options::Options;
use crate::syntax::tasks::Surroundings;
use crate::syntax::tasks::make::{Makefile, Target};

/// How the command line's variables and `-n` reach a make that a recipe starts.
const PASSED_DOWN: &str = "MAKEFLAGS";
/// Past this many recipes, a build is left unread.
const MOST_RECIPES: usize = 500;

pub(super) fn make(shell: &mut Shell, args: &[String]) -> Status {
    const VALUED: &str = "-C --directory -f --file --makefile -I --include-dir -o -W -j? -l? -O?";
    let inherited = shell.var(PASSED_DOWN).and_then(|words| shlex::split(&words));
    let args = [&inherited.unwrap_or_default(), args].concat();
    let options = Options::parse(&args, VALUED);
    if options.has("-v --version -h --help") {
        return shell.report();
    }
    let words = options.operands.iter().map(|&word| word.to_owned());
    // The number of `-j 4` is no goal.
    let words = words.filter(|word| !options.has("-j --jobs") || word.parse::<u32>().is_err());
    let (given, goals): (Vec<_>, Vec<_>) = words.partition(|word| word.contains('='));
    let is_dry = options.has("-n --just-print --dry-run --recon -q --question -t --touch");
    let folder: std::path::PathBuf = options.values("-C --directory").into_iter().collect();
    in_folder(shell, folder, |shell| {
        let names = options.value("-f --file --makefile");
        let names = names.map_or(vec!["GNUmakefile", "makefile", "Makefile"], |name| vec![name]);
        let mut read = |name| match name {
            "-" | "/dev/stdin" => Some(shell.stdin()).and_then(|text| shell.code(&text)),
            _ => shell.file(name),
        };
        let Some((name, text)) = names.into_iter().find_map(|name| Some((name, read(name)?)))
        else {
            return shell.opaque();
        };
        shell.export(PASSED_DOWN, super::with_arguments(if is_dry { "-n" } else { "" }, &given));
        let text = format!("MAKEFILE_LIST := {name}\nMAKECMDGOALS := {}\n{text}", goals.join(" "));
        in_task(shell, name, |shell| {
            let file = Makefile::read(&text, &given, shell);
            for (name, value) in file.exports(shell) {
                shell.export(&name, value);
            }
            let goals = if goals.is_empty() {
                file.default_goal(shell).into_iter().collect()
            } else {
                goals
            };
            let mut build = Build {
                file: &file,
                options: &options,
                is_dry,
                remade: HashMap::new(),
                recipes: 0,
            };
            in_order(&goals, |goal| build.make(shell, goal, &[], 0))
        })
    })
}

struct Build<'a> {
    file: &'a Makefile,
    options: &'a Options<'a>,
    is_dry: bool,
    /// The targets that have been considered, and whether each was out of date.
    remade: HashMap<String, bool>,
    recipes: usize,
}

impl Build<'_> {
    fn make(
        &mut self,
        shell: &mut Shell,
        name: &str,
        inherited: &[String],
        depth: usize,
    ) -> Status {
        if self.remade.contains_key(name) {
            return Status::Ok;
        }
        self.remade.insert(name.to_owned(), false);
        if depth == limits::NESTING
            || self.recipes == MOST_RECIPES
            || self.remade.len() > 10 * MOST_RECIPES
        {
            return shell.opaque();
        }
        let Some(target) = self.file.target(name, shell) else {
            // One of make's own rules may apply.
            let is_there = shell.world.exists(&shell.path(name));
            return if is_there || self.is_dry { Status::Ok } else { shell.opaque() };
        };
        let passed_on = [inherited, &target.assignments].concat();
        let goes_on = self.options.has("-k --keep-going");
        let status = in_order(target.prerequisites.iter().chain(&target.order_only), |needed| {
            let status = self.make(shell, needed, &passed_on, depth + 1);
            if goes_on { status.or(Status::Unknown) } else { status }
        });
        if status == Status::Failed || !self.is_out_of_date(shell, &target) {
            return status;
        }
        self.remade.insert(name.to_owned(), true);
        self.recipes += 1;
        let lines = self.file.recipe(&target, inherited, shell);
        let lines = lines.into_iter().filter(|line| !self.is_dry || line.always_runs);
        let all_may_fail = self.options.has("-i --ignore-errors");
        status.and(in_task(shell, &format!("make {name}"), |shell| {
            in_order(lines, |line| run_line(shell, &line.text, line.may_fail || all_may_fail, &[]))
        }))
    }

    fn is_out_of_date(&self, shell: &Shell, target: &Target) -> bool {
        let Some(built) = modified(shell, &target.name) else { return true };
        let is_newer = |name: &String| {
            self.remade.get(name) == Some(&true) || modified(shell, name) > Some(built)
        };
        target.is_phony
            || self.options.has("-B --always-make")
            || target.prerequisites.iter().any(is_newer)
    }
}

fn modified(shell: &Shell, name: &str) -> Option<SystemTime> {
    let path = shell.path(name);
    match shell.world.on_disk(&path) {
        Some(file) => file.metadata().ok()?.modified().ok(),
        None => shell.world.exists(&path).then(SystemTime::now),
    }
}
