//! npm, pnpm, Yarn, Bun and Deno.

use super::{Ecosystem, Place, Suite, is_member, tasks};
use crate::stack::commands::DENO_FILES;

pub(super) const ALL: &[Ecosystem] = &[
    Ecosystem {
        commands: "npm, npx, pnpm, yarn, bun, bunx, node, turbo, nx, vitest, jest, mocha",
        suite: node,
        folds: folds_member,
    },
    Ecosystem { commands: "deno test, deno task", suite: deno, folds: |_, _, _| true },
];

const TEST_FILES: &str = "*.test.ts *.test.tsx *.test.js *_test.ts *_test.js *.spec.ts test.ts";

struct Manager {
    name: &'static str,
    /// The files that only it writes.
    files: &'static str,
    /// What starts a script.
    run: &'static str,
    /// What starts a dependency's program.
    exec: &'static str,
}

/// A `package-lock.json` beside another lock file is usually a leftover, so npm is last.
const MANAGERS: [Manager; 4] = [
    Manager {
        name: "pnpm",
        files: "pnpm-lock.yaml pnpm-workspace.yaml",
        run: "pnpm run",
        exec: "pnpm exec",
    },
    Manager { name: "bun", files: "bun.lock bun.lockb bunfig.toml", run: "bun run", exec: "bunx" },
    Manager { name: "yarn", files: "yarn.lock .yarnrc.yml", run: "yarn run", exec: "yarn" },
    Manager {
        name: "npm",
        files: "package-lock.json npm-shrinkwrap.json",
        run: "npm run",
        exec: "npx",
    },
];

/// Runners that a package may have set up without a script: the config, and the command.
const RUNNERS: &[(&str, &str)] = &[
    ("vitest.config.* vitest.workspace.*", "vitest run"),
    ("jest.config.*", "jest"),
    (".mocharc.*", "mocha"),
    ("playwright.config.*", "playwright test"),
];

fn manager(place: Place) -> &'static Manager {
    let at = |place: Place| {
        let declared = ["/packageManager", "/devEngines/packageManager/name"]
            .iter()
            .find_map(|pointer| place.strings("package.json", pointer).pop());
        let name = declared.as_deref().and_then(|declared| declared.split('@').next());
        let named = MANAGERS.iter().find(|manager| Some(manager.name) == name);
        named.or_else(|| MANAGERS.iter().find(|manager| place.has(manager.files)))
    };
    place.and_above().find_map(at).unwrap_or(&MANAGERS[3])
}

fn node(place: Place) -> Option<Suite> {
    place.find("package.json")?;
    let manager = manager(place);
    if let Some(mut suite) = tasks::of_file(place, "package.json", manager.run) {
        // `bun test` is Bun's own runner, and would not run the script.
        if manager.name != "bun" && suite.command.ends_with(" run test") {
            suite.command = format!("{} test", manager.name);
        }
        return Some(suite);
    }
    // A config at the top of a workspace may be only the base of its members' own.
    let has_scripts = |member| tasks::of_file(member, "package.json", "").is_some();
    if place.and_below().any(|below| is_in_workspace(place, below) && has_scripts(below)) {
        return None;
    }
    let configured = RUNNERS.iter().find_map(|(configs, command)| {
        Some(Suite::new(format!("{} {command}", manager.exec), place.find(configs)?))
    });
    let with_bun = || place.find_own(TEST_FILES, "").map(|file| Suite::new("bun test", file));
    configured.or_else(|| (manager.name == "bun").then(with_bun)?)
}

fn is_in_workspace(root: Place, member: Place) -> bool {
    let lists = [
        ("pnpm-workspace.yaml", "/packages"),
        ("package.json", "/workspaces"),
        ("lerna.json", "/packages"),
    ];
    member != root
        && member.has("package.json")
        && (root.has("nx.json")
            || lists
                .iter()
                .any(|(file, at)| is_member(&root.strings(file, at), &member.path_from(root))))
}

/// A workspace's test script covers every member, unless it picks some by name.
fn folds_member(root: Place, suite: &Suite, member: Place) -> bool {
    let picked: Vec<_> = ["--filter", "-F", "--workspace", "-w", "workspace", "--scope"]
        .iter()
        .flat_map(|option| suite.script.arguments_after(option))
        .filter_map(|arguments| arguments.first())
        .collect();
    let names = [member.strings("package.json", "/name"), vec![member.path_from(root)]].concat();
    let picks = |glob: &&String| {
        let glob = glob.trim_start_matches("./").trim_end_matches("...");
        glob == "*" || names.iter().any(|name| fast_glob::glob_match(glob, name))
    };
    is_in_workspace(root, member) && (picked.is_empty() || picked.iter().any(picks))
}

fn deno(place: Place) -> Option<Suite> {
    place.find(DENO_FILES)?;
    tasks::of_file(place, DENO_FILES, "deno task").or_else(|| {
        let file =
            place.find_own(TEST_FILES, "package.json").filter(|_| !place.has("package.json"));
        Some(Suite::new("deno test", file?))
    })
}
