//! Holds `src/` to the layers of `docs/architecture.md`.

use std::fs;
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

/// Plumbing, which knows no layer.
const BASE: &str = "credentials env limits os paths process text";
/// What the layers say to each other.
const SHARED: &str = "config context effect event project verdict eval::hole programs::options";

/// Each layer, and what it may use besides the base.
const LAYERS: &[(&str, &[&str])] = &[
    (BASE, &[]),
    ("syntax repo", &[]),
    ("config event verdict project context", &[SHARED, "repo state"]),
    ("effect", &[SHARED, "programs syntax::Unreadable"]),
    ("claude", &[SHARED]),
    ("state", &[SHARED, "repo"]),
    ("stack", &[SHARED, "state syntax::tasks"]),
    ("eval programs", &[SHARED, "eval programs repo stack state syntax"]),
    ("changes restore", &[SHARED, "programs::git repo stack state"]),
    ("checks", &[SHARED, "changes eval programs repo stack state"]),
    ("install", &[SHARED, "claude stack state"]),
    ("hooks", &[SHARED, "changes checks claude eval install state"]),
    ("doctor", &[SHARED, "checks claude hooks install stack state"]),
    ("cli", &[SHARED, "changes checks claude doctor hooks install restore stack state"]),
    ("lib main", &[]),
];

/// The paths from the crate's root that `code` names and `layer` may not use.
fn trespasses(layer: &str, code: &str) -> Vec<String> {
    let row = LAYERS.iter().find(|(layers, _)| hookkit::text::listed(layers, layer));
    let (_, allowed) = row.unwrap_or_else(|| panic!("`{layer}` has no row in LAYERS"));
    let allowed = [allowed, &[BASE, layer][..]].concat().join(" ");
    let code = Regex::new(r"(?m)^\s*//.*").unwrap().replace_all(code, "");
    let path = Regex::new(r"\bcrate::((?:\w+::)*)(?:\{([^;]*)\};|(\w+))").unwrap();
    let mut named = Vec::new();
    for found in path.captures_iter(&code) {
        let ends = found.get(2).or(found.get(3)).unwrap().as_str().split(',').map(str::trim);
        named.extend(ends.filter(|end| !end.is_empty()).map(|end| format!("{}{end}", &found[1])));
    }
    let is_below = |path: &str, module| format!("{path}::").starts_with(&format!("{module}::"));
    named.retain(|path| !allowed.split(' ').any(|module| is_below(path, module)));
    named
}

#[test]
fn no_layer_reaches_past_its_neighbours() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for file in WalkDir::new(&top).into_iter().map(|entry| entry.unwrap().into_path()) {
        if file.extension().is_some_and(|ending| ending == "rs") {
            let inside = file.strip_prefix(&top).unwrap().to_str().unwrap();
            let layer = inside.split(['/', '.']).next().unwrap();
            let paths = trespasses(layer, &fs::read_to_string(&file).unwrap());
            found.extend(paths.iter().map(|path| format!("{inside} uses {path}")));
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn a_trespass_is_seen_however_it_is_written() {
    let code = "use crate::{\n    install,\n    os,\n};\nuse crate::claude::usage;\n\
                use crate::eval::{hole, pattern};\n/// [`crate::cli`]\nfn f() { crate::hooks::judge() }";
    assert_eq!(
        trespasses("changes", code),
        ["install", "claude::usage", "eval::pattern", "hooks::judge"]
    );
}
