//! The cmdlets that work on files. Most hand the work to the model of a Unix program.

use super::binding::{Bound, items};
use super::{flatten, native, path, pipeline};
use crate::effect::{Author, WriteMode};
use crate::eval::{Kind, Shell, Status, hole, pattern};
use crate::os;
use crate::programs::hazard::{self, Hazard};

/// The files that `-Path` or else the pipeline names, with wildcards matched.
fn paths(shell: &mut Shell, bound: &Bound) -> Vec<String> {
    let Some(given) = bound.get("path").or(bound.get("filepath")) else {
        let piped = shell.stdin();
        let piped: Vec<_> = items(&shell.reveal(&piped)).map(|item| path(shell, item)).collect();
        piped.iter().for_each(|item| shell.note_found(item));
        return piped;
    };
    // `Env:`, `HKCU:` and the like are drives that hold no files.
    let is_file = |item: &&str| {
        item.split_once(':').is_none_or(|(drive, _)| drive.len() < 2 || drive.contains(['/', '\\']))
    };
    let written: Vec<_> =
        items(&shell.reveal(given)).filter(is_file).map(|item| path(shell, item)).collect();
    let matching = |item: String| {
        if item.contains(['*', '?']) {
            shell.glob(&item, &item.replace('(', "\\("))
        } else {
            vec![item]
        }
    };
    written.into_iter().flat_map(matching).collect()
}

/// Those of them that `-Filter`, `-Include` and `-Exclude` leave.
fn selected(shell: &mut Shell, bound: &Bound) -> Vec<String> {
    let mut paths = paths(shell, bound);
    paths.retain(|path| {
        let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_lowercase();
        let fits =
            |list| bound.items(list).any(|glob| pattern::matches(&glob.to_lowercase(), &name));
        let is_wanted =
            ["filter", "include"].into_iter().all(|list| bound.get(list).is_none() || fits(list));
        hole::has_holes(&name) || is_wanted && !fits("exclude")
    });
    paths
}

fn run_on(shell: &mut Shell, command: &[&str], operands: Vec<String>) -> Status {
    if operands.is_empty() {
        return Status::Ok;
    }
    native(shell, &command.iter().map(|&word| word.to_owned()).chain(operands).collect::<Vec<_>>())
}

pub(super) fn on_paths(shell: &mut Shell, bound: &Bound, command: &[&str]) -> Status {
    let operands = selected(shell, bound);
    run_on(shell, command, operands)
}

pub(super) fn remove(shell: &mut Shell, bound: &Bound) -> Status {
    if bound.items("path").any(|item| item.to_lowercase().starts_with("hklm:")) {
        hazard::emit(shell, [Hazard::new(hazard::Kind::Machine, hazard::REGISTRY)]);
    }
    if bound.is_on("recurse") && bound.get("include").or(bound.get("filter")).is_some() {
        let roots = paths(shell, bound);
        return native(
            shell,
            &find_command(shell, bound, &roots, &["-exec", "rm", "-rf", "{}", "+"]),
        );
    }
    on_paths(shell, bound, &["rm", if bound.is_on("recurse") { "-rf" } else { "-f" }])
}

fn transfer(shell: &mut Shell, bound: &Bound, command: &[&str]) -> Status {
    let mut operands = selected(shell, bound);
    operands.push(path(shell, bound.get("destination").unwrap_or(".")));
    run_on(shell, command, operands)
}

pub(super) fn copy(shell: &mut Shell, bound: &Bound) -> Status {
    transfer(shell, bound, &["cp", if bound.is_on("recurse") { "-r" } else { "-f" }])
}

pub(super) fn move_to(shell: &mut Shell, bound: &Bound) -> Status {
    transfer(shell, bound, &["mv", if bound.is_on("force") { "-f" } else { "-n" }])
}

pub(super) fn rename(shell: &mut Shell, bound: &Bound) -> Status {
    let name = bound
        .get("newname")
        .filter(|name| super::block(name).is_none())
        .map_or_else(hole::unknown, |name| path(shell, name));
    for from in paths(shell, bound) {
        let to = os::to_text(
            shell.entry(&from).with_file_name(name.rsplit('/').next().unwrap_or_default()),
        );
        native(shell, &["mv", "-n", &from, &to]);
    }
    Status::Ok
}

pub(super) fn new(shell: &mut Shell, bound: &Bound) -> Status {
    let kind = bound.get("itemtype").or(bound.get("type")).unwrap_or("file").to_lowercase();
    for base in items(bound.get("path").unwrap_or(".")) {
        let file = path(
            shell,
            &bound.get("name").map_or_else(|| base.to_owned(), |name| format!("{base}/{name}")),
        );
        let resolved = shell.path(&file);
        if "directory".starts_with(&kind) {
            native(shell, &["mkdir", "-p", &file]);
        } else if bound.is_on("force") || !shell.world.exists(&resolved) {
            shell.write(
                &resolved,
                WriteMode::Replace,
                &flatten(bound.get("value").unwrap_or_default()),
                Author::Hand,
            );
        }
        pipeline::emit(shell, &os::to_text(resolved));
    }
    Status::Ok
}

pub(super) fn list(shell: &mut Shell, bound: &Bound) -> Status {
    let mut roots = paths(shell, bound);
    if bound.get("path").is_none() && roots.is_empty() {
        roots.push(".".to_owned());
    }
    // With wildcards, the matches are the items. With `-Recurse`, the wildcard is a filter below.
    let wildcard =
        bound.get("path").filter(|given| given.contains('*')).map(|given| path(shell, given));
    match wildcard.as_deref().map(|given| given.rsplit_once('/').unwrap_or((".", given))) {
        Some((folder, name)) if bound.is_on("recurse") => native(
            shell,
            &find_command(shell, bound, &[format!("{folder}/")], &["-iname", name, "-print"]),
        ),
        Some(_) => resolve(shell, bound),
        None if roots.is_empty() => pipeline::emit(shell, &shell.variables_as_text()),
        None => native(shell, &find_command(shell, bound, &roots, &["-print"])),
    }
}

/// The `find` that visits what `Get-ChildItem` would list.
fn find_command(shell: &Shell, bound: &Bound, roots: &[String], action: &[&str]) -> Vec<String> {
    let roots: Vec<_> = roots.iter().map(|root| shell.path(root)).collect();
    let mut words = Vec::new();
    if !roots.iter().any(|root| shell.world.kind(root) == Some(Kind::File)) {
        words.extend(["-mindepth", "1"]);
    }
    let depth = bound
        .get("depth")
        .and_then(|depth| depth.parse::<u16>().ok())
        .map(|depth| (u32::from(depth) + 1).to_string());
    if depth.is_some() || !bound.is_on("recurse") {
        words.extend(["-maxdepth", depth.as_deref().unwrap_or("1")]);
    }
    if !bound.is_on("force") {
        words.extend(["-name", ".git", "-prune", "-o"]);
    }
    for (switch, kind) in [("file", "f"), ("directory", "d")] {
        words.extend(bound.is_on(switch).then_some(["-type", kind]).into_iter().flatten());
    }
    for list in ["filter", "include"].into_iter().filter(|list| bound.items(list).next().is_some())
    {
        let choices: Vec<_> = bound.items(list).map(|glob| ["-iname", glob]).collect();
        words.extend([&["("], &choices.join(&"-o")[..], &[")"]].concat());
    }
    words.extend(bound.items("exclude").flat_map(|glob| ["!", "-iname", glob]));
    let words = words.into_iter().chain(action.iter().copied()).map(str::to_owned);
    ["find".to_owned()].into_iter().chain(roots.iter().map(os::to_text)).chain(words).collect()
}

pub(super) fn resolve(shell: &mut Shell, bound: &Bound) -> Status {
    for item in selected(shell, bound) {
        pipeline::emit(shell, &os::to_text(shell.entry(&item)));
    }
    Status::Ok
}

pub(super) fn test(shell: &mut Shell, bound: &Bound) -> Status {
    let test = match bound.get("pathtype").map(str::to_lowercase).as_deref() {
        Some("container") => "-d",
        Some("leaf") => "-f",
        _ => "-e",
    };
    let found = paths(shell, bound)
        .first()
        .map_or(Status::Unknown, |item| native(shell, &["test", test, item]));
    pipeline::emit(shell, &super::operators::spell(found))
}

pub(super) fn read(shell: &mut Shell, bound: &Bound) -> Status {
    if bound.get("path").is_none() && &*shell.program() == "more" {
        return pipeline::pass_on(shell, bound);
    }
    on_paths(shell, bound, &["cat"])
}

pub(super) fn search(shell: &mut Shell, bound: &Bound) -> Status {
    let mut command = vec!["grep", if bound.is_on("simplematch") { "-F" } else { "-E" }];
    for (is_on, flag) in [
        (!bound.is_on("casesensitive"), "-i"),
        (bound.is_on("quiet"), "-q"),
        (bound.is_on("notmatch"), "-v"),
    ] {
        command.extend(is_on.then_some(flag));
    }
    command.extend(bound.items("pattern").flat_map(|pattern| ["-e", pattern]));
    // Piped file objects are searched, and piped text is filtered.
    let piped = shell.stdin();
    if bound.get("path").is_some() || piped.starts_with('/') || piped.starts_with(hole::SKIPPED) {
        return shell.with_stdin(&piped, |shell| on_paths(shell, bound, &command));
    }
    shell.with_stdin(&piped, |shell| native(shell, &command))
}

pub(super) fn write(shell: &mut Shell, bound: &Bound, appends: bool) -> Status {
    let given = bound.get("value").or(bound.get("inputobject"));
    let text = flatten(&given.map_or_else(|| shell.stdin(), |value| format!("{value}\n")));
    for file in paths(shell, bound) {
        let file = shell.path(&file);
        let mode = match () {
            () if appends => WriteMode::Append,
            () if shell.comes_from(&text, &file) => WriteMode::Edit,
            () => WriteMode::Replace,
        };
        if !(bound.is_on("noclobber") && shell.world.exists(&file)) {
            shell.write(&file, mode, &text, Author::Hand);
        }
    }
    Status::Ok
}

pub(super) fn tee(shell: &mut Shell, bound: &Bound) -> Status {
    let text = shell.stdin();
    shell.print(&text);
    if bound.get("path").or(bound.get("filepath")).is_none() {
        return Status::Ok;
    }
    shell.with_stdin(&text, |shell| write(shell, bound, bound.is_on("append")))
}

pub(super) fn compress(shell: &mut Shell, bound: &Bound) -> Status {
    let archive = path(shell, bound.get("destinationpath").unwrap_or_default());
    on_paths(shell, bound, &["tar", "-cf", &archive])
}

pub(super) fn expand(shell: &mut Shell, bound: &Bound) -> Status {
    let folder = path(shell, bound.get("destinationpath").unwrap_or("."));
    on_paths(
        shell,
        bound,
        &["unzip", if bound.is_on("force") { "-o" } else { "-n" }, "-d", &folder],
    )
}

/// `Set-Item` is all but only used on the environment.
pub(super) fn set(shell: &mut Shell, bound: &Bound) -> Status {
    let path = bound.get("path").unwrap_or_default().to_uppercase();
    let Some(name) = path.strip_prefix("ENV:") else { return shell.opaque() };
    shell.export(name.trim_start_matches(['\\', '/']), bound.get("value").unwrap_or_default());
    Status::Ok
}
