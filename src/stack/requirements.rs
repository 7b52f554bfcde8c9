//! The packages that a Python project depends on, wherever its tools keep them.

use serde_json::Value;

use super::folder::{Folder, strings_in};

/// Files with a requirement on each line, and Pipfile, whose lines start with one.
const LISTS: &str = "requirements*.txt *requirements.txt requirements*.in requirements/*.txt \
    Pipfile setup.cfg environment.yml";

/// Lists of requirements in `pyproject.toml`, or tables of such lists.
const ARRAYS: &str = "/project/dependencies /project/optional-dependencies /dependency-groups \
    /tool/uv/dev-dependencies /tool/pdm/dev-dependencies /tool/rye/dev-dependencies \
    /tool/hatch/envs";

/// The file in which the folder requires a package.
pub fn file_requiring(folder: &Folder, package: &str) -> Option<String> {
    let names_it = |requirement: &str| {
        let name = requirement.trim_start_matches([' ', '\t', '-', '"', '\'']);
        let mut parts = name.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        parts.next().is_some_and(|name| name.eq_ignore_ascii_case(package))
    };
    let in_project = folder.find("pyproject.toml").filter(|file| {
        let project = folder.data(file);
        let arrays = ARRAYS.split_ascii_whitespace().filter_map(|at| project.pointer(at));
        arrays.flat_map(strings_in).any(|requirement| names_it(&requirement))
            || ["poetry", "pixi"].iter().any(|tool| has_key(&project["tool"][tool], package))
    });
    let lists = |file: &String| folder.text(file).lines().any(names_it);
    in_project.or_else(|| folder.matching(LISTS).into_iter().find(lists))
}

/// Poetry and Pixi keep requirements as keys, in groups at any depth.
fn has_key(table: &Value, key: &str) -> bool {
    let mut fields = table.as_object().into_iter().flatten();
    fields.any(|(name, value)| name == key || has_key(value, key))
}
