//! `cut` and `tr`.

use super::{filter_lines, input, print_narrowed};
use crate::eval::{Extent, Shell, Status, hole};
use crate::programs::options::Options;

pub(super) fn cut(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-d --delimiter -f --fields -c --characters -b --bytes");
    let text = input(shell, &options.operands);
    let list = options.value("-f --fields -c --characters -b --bytes").and_then(ranges);
    let Some(list) = list.filter(|_| !options.has("--complement --output-delimiter -z")) else {
        return print_narrowed(shell, &text, Extent::Derived);
    };
    let delimiter =
        options.has("-f --fields").then(|| options.value("-d --delimiter").unwrap_or("\t"));
    let last = list.iter().map(|(_, end)| *end).max().unwrap_or(0);
    filter_lines(shell, &text, Extent::Derived, |line| {
        let pieces: Vec<_> = match delimiter {
            Some(delimiter) => line.split(delimiter).collect(),
            None => line.split_inclusive(|_| true).collect(),
        };
        // A hole may hide any number of pieces, so only those before it can be counted.
        if pieces.iter().take(last).any(|piece| hole::has_holes(piece)) {
            return None;
        }
        if delimiter.is_some() && pieces.len() == 1 {
            return Some(if options.has("-s --only-delimited") {
                String::new()
            } else {
                format!("{line}\n")
            });
        }
        let is_listed =
            |at: &usize| list.iter().any(|&(start, end)| (start..=end).contains(&(at + 1)));
        let kept: Vec<_> = (0..pieces.len()).filter(is_listed).map(|at| pieces[at]).collect();
        Some(kept.join(delimiter.unwrap_or_default()) + "\n")
    })
}

/// A list such as `1,3-5,7-`.
fn ranges(list: &str) -> Option<Vec<(usize, usize)>> {
    let bound = |text: &str, open| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let range = |item: &str| {
        let (start, end) = item.split_once('-').unwrap_or((item, item));
        Some((bound(start, 1)?, bound(end, usize::MAX)?))
    };
    list.split(',').map(range).collect()
}

pub(super) fn tr(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let text = shell.stdin();
    let sets: Option<Vec<_>> = options.operands.iter().map(|set| characters(set)).collect();
    let Some((from, rest)) = sets
        .as_ref()
        .and_then(|sets| sets.split_first())
        .filter(|_| !options.has("-c -C --complement"))
    else {
        return print_narrowed(shell, &text, Extent::Derived);
    };
    let to = rest.first().unwrap_or(from);
    let translate = |c: char| match from.iter().rposition(|&listed| listed == c) {
        Some(_) if options.has("-d --delete") => None,
        Some(at) => to.get(at).or(to.last()).copied(),
        None => Some(c),
    };
    let mut output = String::new();
    for c in text.chars() {
        if hole::is_hole(c) {
            output += &shell.narrow(&c.to_string(), Extent::Derived);
        } else if let Some(c) = translate(c) {
            let is_squeezed =
                output.ends_with(c) && to.contains(&c) && options.has("-s --squeeze-repeats");
            output.extend((!is_squeezed).then_some(c));
        }
    }
    shell.print(&output);
    Status::Ok
}

/// The characters of a set such as `a-z\n`.
fn characters(set: &str) -> Option<Vec<char>> {
    const SHORTHANDS: &[(&str, &str)] = &[
        ("[:lower:]", "a-z"),
        ("[:upper:]", "A-Z"),
        ("[:digit:]", "0-9"),
        ("[:space:]", " \t\r\n"),
        ("[:blank:]", " \t"),
        (r"\n", "\n"),
        (r"\r", "\r"),
        (r"\t", "\t"),
        (r"\000", "\0"),
        (r"\0", "\0"),
    ];
    let set = SHORTHANDS.iter().fold(set.to_owned(), |set, (short, long)| set.replace(short, long));
    if set.contains("[:") || set.contains('\\') || !set.is_ascii() {
        return None;
    }
    let (mut all, mut rest) = (Vec::new(), set.as_bytes());
    loop {
        let (start, end, after) = match rest {
            [start, b'-', end, after @ ..] => (start, end, after),
            [single, after @ ..] => (single, single, after),
            [] => return Some(all),
        };
        all.extend((*start..=*end).map(char::from));
        rest = after;
    }
}
