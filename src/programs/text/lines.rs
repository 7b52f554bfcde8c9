//! Filters that pick, order or count whole lines.

use super::{input, print_narrowed, viewed};
use crate::effect::{self, Author, Effect, WriteMode};
use crate::eval::{Extent, Shell, Status, hole};
use crate::programs::options::Options;

/// Programs whose lines come in an order that cannot be foreseen, or of which we know only the
/// most that there can be.
const UNORDERED: &[&str] = &["find", "fd", "rg", "shuf", "comm"];

pub(super) fn head_or_tail(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-n --lines -c --bytes -s --pid");
    let text = viewed(shell, &options.operands);
    if options.has("-c --bytes") {
        return print_narrowed(shell, &text, Extent::Derived);
    }
    let is_number = |count: &&str| count.parse::<usize>().is_ok();
    let short = args.iter().find_map(|arg| arg.strip_prefix('-').filter(is_number));
    let count = options.value("-n --lines").or(short).unwrap_or("10");
    let number = count.trim_start_matches('-').parse::<usize>().ok();
    let Some(number) = number.filter(|_| is_exact(shell, &text) && options.operands.len() < 2)
    else {
        return print_narrowed(shell, &text, Extent::Lines);
    };
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (from_start, from_end) = (number.min(lines.len()), lines.len().saturating_sub(number));
    let kept = match (shell.program().ends_with("head"), count.chars().next()) {
        (true, Some('-')) => &lines[..from_end],
        (true, _) => &lines[..from_start],
        (false, Some('+')) => &lines[number.saturating_sub(1).min(lines.len())..],
        (false, _) => &lines[from_end..],
    };
    shell.print(&kept.concat());
    Status::Ok
}

/// Whether each line of `text` is known, and in its place.
pub fn is_exact(shell: &Shell, text: &str) -> bool {
    const RECENT_STEPS: usize = 16;
    let is_unordered = |effect: &Effect| matches!(effect, Effect::Run(run) if run.argv.first().is_some_and(|it| UNORDERED.contains(&it.as_str())));
    let is_git = |effect: &Effect| matches!(effect, Effect::Run(run) if run.argv[0] == "git");
    let recent = || shell.steps().iter().rev().take(RECENT_STEPS).map(|step| &step.effect);
    // Git lists things as they are before the call.
    !hole::has_holes(text)
        && !recent().any(is_unordered)
        && (!recent().any(is_git) || effect::is_read_only(shell.steps()))
}

pub(super) fn sort(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-o --output -k --key -t --field-separator -S -T");
    let text = input(shell, &options.operands);
    let mut lines: Vec<_> = text.lines().collect();
    if !hole::has_holes(&text) {
        let number = |line: &str| line.split_whitespace().next()?.parse::<i64>().ok();
        lines.sort_by_key(|&line| (number(line).filter(|_| options.has("-n -g -h -V")), line));
    }
    if options.has("-r --reverse") {
        lines.reverse();
    }
    if options.has("-u --unique") {
        lines.dedup();
    }
    let sorted: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    deliver(shell, &sorted, options.value("-o --output"))
}

pub(super) fn uniq(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-f -s -w");
    let text = shell.read_operand(options.operands.first().unwrap_or(&"-"));
    let count = if options.has("-c --count") { hole::unknown() + " " } else { String::new() };
    let lines: Vec<_> = text.lines().collect();
    let is_kept = |run: &&[&str]| {
        let unwanted = if run.len() > 1 { "-u --unique" } else { "-d --repeated" };
        hole::has_holes(&text) || !options.has(unwanted)
    };
    let runs = lines.chunk_by(|one, next| one == next).filter(is_kept);
    let unique: String = runs.flat_map(|run| [&count, run[0], "\n"]).collect();
    deliver(shell, &unique, options.operands.get(1).copied())
}

fn deliver(shell: &mut Shell, text: &str, file: Option<&str>) -> Status {
    let text = shell.narrow(text, Extent::Lines);
    match file.map(|file| shell.path(file)) {
        Some(path) => {
            let is_own = shell.comes_from(&text, &path);
            let mode = if is_own { WriteMode::Edit } else { WriteMode::Replace };
            shell.write(&path, mode, &text, Author::of(&text));
        }
        None => shell.print(&text),
    }
    Status::Unknown
}

pub(super) fn some_lines(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-n -i -o -s");
    let text = if options.has("-i -e") { hole::unknown() } else { input(shell, &options.operands) };
    let reversed: String = text.lines().rev().flat_map(|line| [line, "\n"]).collect();
    deliver(shell, &reversed, options.value("-o"))
}

pub(super) fn wc(shell: &mut Shell, args: &[String]) -> Status {
    let text = shell.stdin();
    if args == ["-l"] && is_exact(shell, &text) {
        shell.print(&format!("{}\n", text.matches('\n').count()));
    } else if text.contains(hole::SKIPPED) {
        shell.print(&hole::SKIPPED.to_string());
    } else {
        shell.print_unknown();
    }
    Status::Unknown
}
