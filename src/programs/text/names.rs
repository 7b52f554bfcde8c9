//! Programs that work out names and numbers.

use crate::eval::{Shell, Status, hole};
use crate::os;
use crate::programs::files::base_name;
use crate::programs::options::Options;

fn print_lines(shell: &mut Shell, lines: impl Iterator<Item = String>) -> Status {
    shell.print(&lines.map(|line| line + "\n").collect::<String>());
    Status::Ok
}

pub(super) fn basename(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-s --suffix");
    let (paths, suffix) = match &options.operands[..] {
        [path, suffix] if options.flags.is_empty() => (std::slice::from_ref(path), *suffix),
        paths => (paths, options.value("-s --suffix").unwrap_or_default()),
    };
    print_lines(
        shell,
        paths.iter().map(|path| match base_name(path) {
            "" if path.starts_with('/') => "/".to_owned(),
            name => {
                name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).to_owned()
            }
        }),
    )
}

pub(super) fn dirname(shell: &mut Shell, args: &[String]) -> Status {
    let folder = |path: &str| match path.trim_end_matches('/').rsplit_once('/') {
        // The unknown text may itself hold slashes.
        Some((folder, name)) if hole::has_holes(name) => format!("{folder}/{}", holes_of(name)),
        None if hole::has_holes(path) => holes_of(path),
        Some((folder, _)) if !folder.is_empty() => folder.to_owned(),
        _ if path.starts_with('/') => "/".to_owned(),
        _ => ".".to_owned(),
    };
    print_lines(shell, Options::parse(args, "").operands.into_iter().map(folder))
}

fn holes_of(text: &str) -> String {
    text.matches(hole::is_hole).collect()
}

pub(super) fn realpath(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "--relative-to --relative-base");
    let resolves = shell.program().ends_with("realpath") || options.has("-f -e -m --canonicalize");
    if !resolves || options.has("--relative-to --relative-base") {
        return shell.report();
    }
    let resolve = |path: &&str| match options.has("-s --no-symlinks") {
        true => crate::paths::lexical(&shell.cwd().join(os::to_path(path))),
        false => shell.path(path),
    };
    let paths: Vec<_> = options.operands.iter().map(resolve).collect();
    print_lines(shell, paths.into_iter().map(os::to_text));
    Status::Unknown
}

pub(super) fn seq(shell: &mut Shell, args: &[String]) -> Status {
    /// A loop over more is judged on one unknown number instead.
    const MOST_NUMBERS: usize = 100;
    let numbers: Option<Vec<i64>> = args.iter().map(|arg| arg.parse().ok()).collect();
    let bounds = match numbers.as_deref() {
        Some(&[last]) => Some((1, 1, last)),
        Some(&[first, last]) => Some((first, 1, last)),
        Some(&[first, step, last]) => {
            usize::try_from(step).ok().filter(|&it| it > 0).map(|it| (first, it, last))
        }
        _ => None,
    };
    let range = bounds.map(|(first, step, last)| (first..=last).step_by(step));
    match range.filter(|range| range.clone().nth(MOST_NUMBERS).is_none()) {
        Some(range) => print_lines(shell, range.map(|number| number.to_string())),
        None => print_lines(shell, std::iter::once(hole::unknown())),
    }
}
