//! Tasks and scripts, which are known to run tests only by their names.

use std::path::Path;

use super::Ecosystem::{self, JavaScript, Jvm, Php, Python, Ruby};
use super::{ONLY_ASKS, Selection, Target, add_path_or_name, program_name, working_folder};
use crate::programs::options::Options;
use crate::text::listed;
use crate::{os, paths};

/// Words in a name that mean tests.
const TEST_WORDS: &str = "test tests spec specs e2e pytest unittest jest vitest rspec phpunit";
/// Words that turn such a name into something done for the tests, such as `build:test`.
const CHORE_WORDS: &str = "build compile classes lint clean setup install prepare deps types \
    typecheck format fmt gen generate make create update seed db migrate data fixtures helper \
    helpers utils config report list open ui up down start serve server deploy publish";
/// Words that leave the suite as it is, such as `test:ci`.
const SAME_SUITE_WORDS: &str = "test tests spec specs pytest unittest jest vitest rspec phpunit \
    run all ci full once cov coverage verbose quiet race watch";
/// Words for a part of the usual suite. Any other word names a suite of its own.
const PART_WORDS: &str = "unit fast quick short changed";
/// Words that may stand between a program and its task.
const LEAD_INS: &str = "run run-script r task workspaces foreach recursive run-many affected";
const INTERPRETERS: &str = "python py node tsx ts-node bun ruby php perl bash sh zsh";

struct TaskRunner {
    programs: &'static str,
    ecosystem: Option<Ecosystem>,
    /// Whether every operand is a task, and not only the first.
    many_tasks: bool,
    /// Further tasks that run the whole suite.
    also: &'static str,
    no_run: &'static str,
    /// Options that take a value, by what the value is.
    tasks: &'static str,
    packages: &'static str,
    folder: &'static str,
    names: &'static str,
    valued: &'static str,
}

const PLAIN: TaskRunner = TaskRunner {
    programs: "",
    ecosystem: None,
    many_tasks: false,
    also: "",
    no_run: "-h --dry-run --dry --list --collect-only --listTests --no-run",
    tasks: "",
    packages: "",
    folder: "",
    names: "-k -t -run --testNamePattern --testPathPattern --testPathPatterns --grep",
    valued: "--reporter --timeout --maxWorkers --concurrency -j --jobs",
};
const NODE: TaskRunner = TaskRunner { ecosystem: Some(JavaScript), ..PLAIN };
const BUILD: TaskRunner = TaskRunner { many_tasks: true, ..PLAIN };

static TASK_RUNNERS: &[TaskRunner] = &[
    TaskRunner {
        programs: "npm",
        also: "t",
        packages: "-w --workspace",
        folder: "--prefix",
        ..NODE
    },
    TaskRunner { programs: "pnpm", also: "t", packages: "-F --filter", folder: "-C --dir", ..NODE },
    TaskRunner { programs: "yarn bun deno", packages: "-F --filter", folder: "--cwd", ..NODE },
    TaskRunner { programs: "ng rush lerna", packages: "--scope --to", ..NODE },
    TaskRunner { programs: "turbo", many_tasks: true, packages: "-F --filter", ..NODE },
    TaskRunner {
        programs: "nx",
        tasks: "-t --target --targets",
        packages: "-p --projects",
        ..NODE
    },
    TaskRunner { programs: "composer", ecosystem: Some(Php), folder: "-d --working-dir", ..PLAIN },
    TaskRunner { programs: "poe pdm hatch pixi invoke", ecosystem: Some(Python), ..PLAIN },
    TaskRunner { programs: "rake rails", ecosystem: Some(Ruby), ..PLAIN },
    TaskRunner { programs: "mise", folder: "-C --cd", ..PLAIN },
    TaskRunner { programs: "just", no_run: "-n --dry-run -s --show -l --list", ..PLAIN },
    TaskRunner { programs: "bazel bazelisk meson stack cabal lein dune moon", ..PLAIN },
    TaskRunner { programs: "task ninja zig xcodebuild", ..BUILD },
    TaskRunner {
        programs: "make gmake",
        also: "check",
        no_run: "-n --dry-run --just-print -q --question",
        folder: "-C --directory",
        valued: "-f --file",
        ..BUILD
    },
    TaskRunner {
        programs: "mvn mvnw mvnd",
        ecosystem: Some(Jvm),
        also: "verify package install",
        no_run: "-h -DskipTests -Dmaven.test.skip",
        packages: "-pl --projects",
        folder: "-f --file",
        names: "-Dtest -Dit.test",
        valued: "-P -T -s",
        ..BUILD
    },
    TaskRunner {
        programs: "gradle gradlew sbt",
        ecosystem: Some(Jvm),
        also: "check build",
        no_run: "-h -m --dry-run",
        folder: "-p --project-dir",
        names: "--tests",
        valued: "-x --exclude-task --console",
        ..BUILD
    },
];

/// Programs that run the tests unless they are given another job.
const SESSION_RUNNERS: &str = "tox nox";

pub(super) fn recognise(program: &str, args: &[String], cwd: &Path) -> Option<Selection> {
    if listed(SESSION_RUNNERS, program) {
        return session(args, cwd);
    }
    let runner = TASK_RUNNERS.iter().find(|runner| listed(runner.programs, program))?;
    let args: Vec<_> = args.iter().filter(|&arg| arg != "--").cloned().collect();
    let valued = [runner.tasks, runner.packages, runner.folder, runner.names, runner.valued];
    let options = Options::words(&args, &valued.join(" "));
    let skips_tests = options.values("-x --exclude-task").contains(&"test");
    if skips_tests || options.has(ONLY_ASKS) || options.has(runner.no_run) {
        return None;
    }
    let mut selection = Selection::new(None, runner.ecosystem);
    let packages = options.values(runner.packages).into_iter().flat_map(|list| list.split(','));
    selection.packages = packages.map(str::to_owned).collect();
    let rest = runner.take_task(&options, &mut selection)?;
    let cwd = working_folder(cwd, options.value(runner.folder));
    let names = options.flags.iter().filter(|flag| flag.is(runner.names) && !flag.is(runner.tasks));
    names.filter_map(|flag| flag.value).for_each(|name| selection.add_name(name));
    for operand in rest {
        match program {
            "nx" | "ng" => selection.packages.push(operand.to_owned()),
            _ if operand.contains('=') || listed("./... //...", operand) => {}
            _ => add_path_or_name(operand.trim_end_matches("/..."), &cwd, &mut selection),
        }
    }
    if selection.targets.is_empty() {
        selection.targets.push(Target::whole(selection.home(&cwd)));
    }
    Some(selection)
}

impl TaskRunner {
    /// Notes the test task in `selection`, and returns the operands that it is given.
    fn take_task<'a>(
        &self,
        options: &Options<'a>,
        selection: &mut Selection,
    ) -> Option<Vec<&'a str>> {
        let named = options.values(self.tasks).into_iter().flat_map(|list| list.split(','));
        let operands = options.operands.iter().copied();
        let mut words = named.chain(operands.skip_while(|word| listed(LEAD_INS, word))).peekable();
        if words.next_if_eq(&"workspace").is_some() {
            selection.packages.extend(words.next().map(str::to_owned));
            words.next_if_eq(&"run");
        }
        let is_test = |task: &&str| listed(self.also, task) || means_tests(task);
        if self.many_tasks || options.has(self.tasks) {
            self.note_task(words.find(is_test)?, selection);
            return Some(Vec::new());
        }
        self.note_task(words.next().filter(is_test)?, selection);
        Some(words.collect())
    }

    fn note_task(&self, task: &str, selection: &mut Selection) {
        // Gradle's `:api:test` and Nx's `api:test`.
        let has_project = self.ecosystem == Some(Jvm) || !self.tasks.is_empty();
        match task.rsplit_once(':').filter(|(project, _)| has_project && !project.is_empty()) {
            Some((project, task)) => {
                selection.packages.push(project.trim_start_matches(':').replace(':', "/"));
                note_suite(task, selection);
            }
            None if listed(self.also, task) => {}
            None => note_suite(task, selection),
        }
    }
}

fn session(args: &[String], cwd: &Path) -> Option<Selection> {
    const SESSIONS: &str = "-e -s --session --sessions";
    let options = Options::parse(args, SESSIONS);
    let is_test = |name: &str| means_tests(name) || name.starts_with("py");
    let chosen = options.values(SESSIONS).join(",");
    let only_lists = options.has("-h -l -a --list") || options.has(ONLY_ASKS);
    let other_verb =
        options.operands.first().is_some_and(|verb| listed("list config devenv", verb));
    if only_lists || other_verb || !chosen.is_empty() && !chosen.split(',').any(is_test) {
        return None;
    }
    let mut selection = Selection::new(None, Some(Python));
    for operand in &options.operands[options.separator.unwrap_or(options.operands.len())..] {
        selection.add_name(operand);
    }
    selection.targets.push(Target::whole(cwd.to_path_buf()));
    Some(selection)
}

/// A file that is run as a program and named like a test: `./run-tests.sh`, `node cart.test.js`.
pub(super) fn script(argv: &[String], cwd: &Path) -> Option<Selection> {
    let (file, args) = if listed(INTERPRETERS, program_name(argv.first()?)) {
        let (options, rest) = Options::leading(&argv[1..], "-c -e -m -p -I -r --eval --import");
        rest.split_first().filter(|_| !options.has("-c -e -m -p -n --eval --check"))?
    } else {
        argv.split_first().filter(|(file, _)| file.contains('/') && !file.ends_with("bin/test"))?
    };
    let name = program_name(file);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let runs_folder =
        listed("run all index", stem) && file.rsplit('/').nth(1).is_some_and(means_tests);
    if !(means_tests(stem) || runs_folder) || args.iter().any(|arg| listed(ONLY_ASKS, arg)) {
        return None;
    }
    let mut selection = Selection::default();
    args.iter().filter(|arg| !arg.starts_with('-')).for_each(|arg| selection.add_name(arg));
    let path = paths::physical(&cwd.join(os::to_path(file)));
    let is_whole_suite = words(stem).all(|word| listed(SAME_SUITE_WORDS, &word)) || runs_folder;
    let whole = is_whole_suite && path.starts_with(cwd);
    selection.targets.push(Target::whole(if whole { cwd.to_path_buf() } else { path }));
    Some(selection)
}

fn means_tests(name: &str) -> bool {
    !name.contains('=')
        && words(name).any(|word| listed(TEST_WORDS, &word) || word == "runtests")
        && !words(name).any(|word| listed(CHORE_WORDS, &word))
}

fn note_suite(task: &str, selection: &mut Selection) {
    for word in words(task).filter(|word| !listed(SAME_SUITE_WORDS, word)) {
        if listed(PART_WORDS, &word) {
            selection.limits.push(word);
        } else {
            selection.set_apart(&word);
        }
    }
}

/// The lower-case words of `test:e2e`, `run_tests` or `integrationTest`.
fn words(name: &str) -> impl Iterator<Item = String> {
    let parts = name.split(|c: char| !c.is_ascii_alphanumeric());
    let humps = parts.flat_map(|part| {
        part.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    });
    humps.map(|word| os::bytes_to_text(word).to_ascii_lowercase())
}
