//! The test task among a project's tasks.

use super::{Place, Suite};
use crate::stack::commands::{self, JUSTFILES, MAKEFILES, MISE_FILES, Script, TASKFILES};
use crate::stack::folder::strings_in;
use crate::syntax::tasks::Task;
use crate::text::{self, listed};

/// The names of a task that runs the usual suite, best first.
const NAMES: &str = "test tests test:all test-all test:ci test-ci test:run test:unit test-unit \
    test_unit unit-test unit-tests unit";

/// The names of a task that often runs the tests among other things.
const BROADER_NAMES: &str = "check ci spec verify";

const RUNNERS: &[(&str, &str)] =
    &[(JUSTFILES, "just"), (MISE_FILES, "mise run"), (MAKEFILES, "make"), (TASKFILES, "task")];

/// The test task of make, just, mise or Task.
pub fn of_runner(place: Place) -> Option<Suite> {
    let in_file = RUNNERS.iter().find_map(|(files, runner)| of_file(place, files, runner));
    in_file.or_else(|| {
        let file = place.find("mise-tasks/test .mise/tasks/test .config/mise/tasks/test")?;
        Some(runs_file(place, "mise run test".to_owned(), file))
    })
}

/// A script that runs the tests. Beside a package, only the conventional names count: others are
/// as often there for containers or for one kind of test.
pub fn script_file(place: Place, is_alone: bool) -> Option<Suite> {
    let file = place.find("script/test scripts/test").or_else(|| {
        let has_packages = || place.and_below().any(|below| below.has(super::python::MANIFESTS));
        let file = place.find("test.sh run-tests.sh run_tests.sh runtests.sh scripts/test.sh");
        file.filter(|_| is_alone && place.is_top() && !has_packages())
    })?;
    Some(runs_file(place, format!("./{file}"), file))
}

fn runs_file(place: Place, command: String, file: String) -> Suite {
    Suite { script: Script::new(&file, &place.text(&file)), command, evidence: file }
}

/// The test task in the first of `files`, as `runner` starts it.
pub fn of_file(place: Place, files: &str, runner: &str) -> Option<Suite> {
    let file = place.find(files)?;
    if files == TASKFILES {
        return of_table(place, &file, "/tasks", runner);
    }
    choose(place, &commands::tasks_in(&place, &file), &file, runner)
}

/// The test task in a table from names to commands.
pub fn of_table(place: Place, file: &str, pointer: &str, runner: &str) -> Option<Suite> {
    let task = |(name, body): (&String, _)| Task {
        name: name.clone(),
        lines: strings_in(body),
        ..Task::default()
    };
    let tasks: Vec<_> = place.data(file).pointer(pointer)?.as_object()?.iter().map(task).collect();
    choose(place, &tasks, file, runner)
}

fn choose(place: Place, tasks: &[Task], file: &str, runner: &str) -> Option<Suite> {
    let suite = |task: &Task| Suite {
        command: format!("{runner} {}", text::quote(&task.name)),
        evidence: format!("`{}` in {file}", task.name),
        script: Script::new(file, &all_that_runs(task, tasks)),
    };
    let named = NAMES.split_ascii_whitespace().filter_map(|name| {
        tasks.iter().find(|task| task.name == name || task.aliases.iter().any(|it| it == name))
    });
    let named = named.map(suite).filter(|suite| !is_placeholder(&suite.script));
    let watches = |suite: &Suite| suite.script.runs("--watch, --watchAll, --ui");
    named.min_by_key(watches).or_else(|| {
        // A package has no other way to run its tests, so any script for some of them will do.
        let is_for_some = |name: &str| file == "package.json" && name.starts_with("test");
        let others =
            tasks.iter().filter(|it| listed(BROADER_NAMES, &it.name) || is_for_some(&it.name));
        others.map(suite).find(|suite| suite.script.runs_tests(&place.path) && !watches(suite))
    })
}

/// Like the script that `npm init` writes, it only says that there are no tests.
fn is_placeholder(script: &Script) -> bool {
    script.words().all(|word| ["exit", "0", "1", "true", "false"].contains(&word))
}

/// The lines of a task and of every task that it needs or names.
fn all_that_runs(task: &Task, tasks: &[Task]) -> String {
    let mut reached = vec![task];
    let mut text = String::new();
    let mut next = 0;
    while let Some(&task) = reached.get(next) {
        let lines = task.lines.join("\n");
        let script = Script::new("", &lines);
        let needs = task.needs.iter().chain(&task.then).map(String::as_str);
        for name in needs.chain(script.words()) {
            let fits = |other: &&Task| match name.strip_suffix('*') {
                Some(start) => !start.is_empty() && other.name.starts_with(start),
                None => other.name == name,
            };
            for other in tasks.iter().filter(fits) {
                if !reached.iter().any(|known| known.name == other.name) {
                    reached.push(other);
                }
            }
        }
        // A task that runs in a folder names it, and one that only has prerequisites is real.
        let mentioned: Vec<_> = task.dir.iter().chain(&task.needs).map(String::as_str).collect();
        text.extend([&lines, "\n", &mentioned.join(" "), "\n"]);
        next += 1;
    }
    text
}
