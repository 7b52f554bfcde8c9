//! pytest, unittest and Django, under uv, Poetry, PDM, Pipenv or none.

use super::{Ecosystem, Place, Suite, is_member, tasks};
use crate::stack::{commands, requirements};
use crate::text;

pub(super) const ALL: &[Ecosystem] = &[Ecosystem {
    commands: "pytest, py.test, unittest, tox, nox, manage.py test, hatch, poe",
    suite,
    folds,
}];

pub const MANIFESTS: &str =
    "pyproject.toml setup.py setup.cfg Pipfile requirements*.txt manage.py pytest.ini tox.ini";
const TEST_FILES: &str = "test_*.py *_test.py tests.py";

/// What starts a program in the project's environment: the lock file, the table and the prefix.
const MANAGERS: &[(&str, &str, &str)] = &[
    ("uv.lock", "/tool/uv", "uv run "),
    ("poetry.lock", "/tool/poetry", "poetry run "),
    ("pdm.lock", "/tool/pdm/dev-dependencies", "pdm run "),
    ("Pipfile", "/tool/pipenv", "pipenv run "),
    ("pixi.lock", "/tool/pixi", "pixi run "),
];

fn prefix(place: Place) -> &'static str {
    let at = |place: Place| {
        let by_lock = MANAGERS.iter().find(|(lock, ..)| place.has(lock));
        let has = |table| place.find_key("pyproject.toml", table).is_some();
        by_lock.or_else(|| MANAGERS.iter().find(|(_, table, _)| has(table)))
    };
    place.and_above().find_map(at).map_or("", |(.., prefix)| prefix)
}

fn suite(place: Place) -> Option<Suite> {
    // A folder of scripts with tests beside them is a project too.
    if !place.is_top() && !place.has(MANIFESTS) {
        return None;
    }
    let prefix = prefix(place);
    let with = |command: &str, evidence| Some(Suite::new(format!("{prefix}{command}"), evidence));
    if let Some(task) = own_task(place, prefix) {
        return Some(task);
    }
    if let Some(config) = pytest_config(place) {
        return with("pytest", format!("settings in {config}"));
    }
    let test_file = place.find_own(TEST_FILES, MANIFESTS);
    let has_members =
        || place.and_below().any(|below| below != place && below.has("pyproject.toml"));
    if let Some(file) = pytest_requirement(place)
        && (test_file.is_some() || !has_members())
    {
        return with("pytest", format!("listed in {file}"));
    }
    let test_file = test_file?;
    if place.has("manage.py") {
        return with("python manage.py test", "manage.py".to_owned());
    }
    let source = place.text(&test_file);
    if commands::mentions(&source, "pytest") || place.and_above().any(uses_pytest) {
        return with("pytest", test_file);
    }
    if !source.contains("TestCase") {
        let is_a_test =
            source.contains("def test_") && (place.has(MANIFESTS) || is_only_python(place));
        return with("pytest", test_file).filter(|_| is_a_test);
    }
    match test_file.split_once('/').filter(|(top, _)| !place.has(&format!("{top}/__init__.py"))) {
        Some((top, _)) => {
            with(&format!("python -m unittest discover -s {}", text::quote(top)), test_file.clone())
        }
        None => with("python -m unittest", test_file),
    }
}

fn is_only_python(place: Place) -> bool {
    !place.has("package.json Cargo.toml go.mod CMakeLists.txt pom.xml build.gradle*")
}

fn own_task(place: Place, prefix: &str) -> Option<Suite> {
    let tables = [
        ("/tool/pdm/scripts", "pdm run".to_owned()),
        ("/tool/poe/tasks", format!("{prefix}poe")),
        ("/tool/taskipy/tasks", format!("{prefix}task")),
        ("/tool/hatch/envs/default/scripts", "hatch run".to_owned()),
        ("/tool/pixi/tasks", "pixi run".to_owned()),
    ];
    tables
        .iter()
        .find_map(|(table, runner)| tasks::of_table(place, "pyproject.toml", table, runner))
}

fn pytest_config(place: Place) -> Option<String> {
    let has_section = |file: &String| {
        place.text(file).lines().any(|line| ["[pytest]", "[tool:pytest]"].contains(&line.trim()))
    };
    place
        .find("pytest.ini .pytest.ini pytest.toml .pytest.toml")
        .or_else(|| place.find_key("pyproject.toml", "/tool/pytest"))
        .or_else(|| place.matching("tox.ini setup.cfg").into_iter().find(has_section))
}

fn pytest_requirement(place: Place) -> Option<String> {
    let packages = ["pytest", "pytest-cov", "pytest-asyncio", "pytest-django", "pytest-xdist"];
    let file = packages.iter().find_map(|package| requirements::file_requiring(&place, package));
    file.or_else(|| place.find_word("setup.py tox.ini noxfile.py", "pytest"))
}

fn uses_pytest(place: Place) -> bool {
    pytest_config(place).is_some() || pytest_requirement(place).is_some()
}

/// pytest collects what its `testpaths` name, or else everything below. Only the members of one
/// workspace share an environment in which that works.
fn folds(root: Place, _: &Suite, member: Place) -> bool {
    let path = member.path_from(root);
    let paths = root.strings("pyproject.toml", "/tool/pytest/ini_options/testpaths");
    let paths = [paths, root.strings("pyproject.toml", "/tool/pytest/testpaths")].concat();
    let is_collected = |glob: &String| {
        let mut shared = path.split('/').zip(glob.trim_start_matches("./").split('/'));
        shared.all(|(name, glob)| fast_glob::glob_match(glob, name))
    };
    let members = root.strings("pyproject.toml", "/tool/uv/workspace/members");
    let is_package = member.has("pyproject.toml setup.py");
    if paths.is_empty() {
        is_member(&members, &path) || !is_package
    } else {
        paths.iter().any(is_collected)
    }
}
