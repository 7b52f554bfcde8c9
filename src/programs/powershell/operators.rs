//! Operators, and the statements that the reader turns into calls.

use super::binding::{Bound, items};
use super::{dotnet, path, pipeline};
use crate::eval::{ARGUMENTS, Extent, Jump, Shell, Status, hole, pattern};
use crate::programs::search::query::{LazyRegex, Syntax};
use crate::syntax::powershell::{SPLAT, storage_name};

pub(super) fn apply(shell: &mut Shell, args: &[String]) -> Status {
    let Some((operator, operands)) = args.split_first() else { return Status::Unknown };
    let first = operands.first().map_or("", String::as_str);
    let value = match (operator.as_str(), operands) {
        ("unknown", []) => return Status::Unknown,
        ("test", _) => {
            if first.is_empty() {
                shell.decided_by_text();
            }
            return truth(first);
        }
        ("jump", _) => return jump(shell, first),
        ("bind", names) => return bind(shell, names),
        // Of `a ? b : c` and `a ?? b`, either value may be the one.
        ("print" | "," | ":", _) => operands.join("\n"),
        ("?", [_, chosen]) => chosen.clone(),
        ("??", [known, _]) if truth(known) == Status::Ok => known.clone(),
        ("??", _) => operands.join("\n").trim_start().to_owned(),
        ("set", [table, key, value]) if table.is_empty() || table.starts_with(SPLAT) => {
            format!("{table}{SPLAT}-{key}:{value}")
        }
        ("set", _) => first.to_owned(),
        ("[", [table, key]) if table.starts_with(SPLAT) => dotnet::entry(shell, table, key),
        ("path", _) => path(shell, first),
        ("+", _) => operands.concat(),
        ("-not" | "!", _) => spell(!truth(first)),
        ("-and", [left, right]) => spell(truth(left).and(truth(right))),
        ("-or", [left, right]) => spell(truth(left).or(truth(right))),
        ("-f", [format, values]) => {
            items(values).enumerate().fold(format.clone(), |text, (index, value)| {
                text.replace(&format!("{{{index}}}"), value)
            })
        }
        ("-join", [list, joint]) if !hole::has_holes(list) => {
            items(list).collect::<Vec<_>>().join(joint)
        }
        ("-split", [list, rule]) => split(shell, list, rule),
        ("[", [list, index]) => element(shell, list, index),
        ("-replace", [list, rule]) => replace(shell, list, rule),
        (name, [subject, rest @ ..]) if name.starts_with("::") => {
            dotnet::call_static(shell, &format!("{subject}{name}"), rest)
        }
        (name, [subject, rest @ ..]) if name.starts_with('.') && name != ".." => {
            dotnet::member(shell, &name[1..], subject, rest)
        }
        (name, [left, right]) if let Some(answer) = compare(name, left, right) => spell(answer),
        _ => shell.narrow(&operands.concat(), Extent::Derived),
    };
    pipeline::emit(shell, &value)
}

/// `rule` is the separator, and perhaps the most parts. Only a plain separator is worked out.
pub(super) fn split(shell: &mut Shell, list: &str, rule: &str) -> String {
    let (separator, most) = rule.split_once('\n').unwrap_or((rule, ""));
    let list = shell.narrow(list, Extent::Lines);
    if separator.is_empty() || regex_lite::escape(separator) != separator {
        return list;
    }
    let parts =
        items(&list).flat_map(|item| item.splitn(most.parse().unwrap_or(usize::MAX), separator));
    parts.collect::<Vec<_>>().join("\n")
}

/// A hole may hide any number of items, and files come in an order that cannot be foreseen.
fn element(shell: &mut Shell, list: &str, index: &str) -> String {
    let known = items(list).take_while(|item| !hole::has_holes(item) && !item.starts_with('/'));
    let item = index.parse().ok().and_then(|index| { known }.nth(index));
    item.map_or_else(|| shell.narrow(list, Extent::Lines), str::to_owned)
}

fn replace(shell: &mut Shell, list: &str, rule: &str) -> String {
    let (pattern, with) = rule.split_once('\n').unwrap_or((rule, ""));
    let regex = LazyRegex::new(pattern.to_owned(), Syntax::Extended, true);
    let filter = |line: &str| Some(regex.get()?.replace_all(line, with).into_owned());
    if shell.hides_values(list, filter) {
        return hole::unknown();
    }
    let is_known = !hole::has_holes(list) && !hole::has_holes(rule) && !pattern.contains("\\\\");
    let replaced = is_known.then(|| items(list).map(filter).collect::<Option<Vec<_>>>()).flatten();
    replaced
        .map_or_else(|| shell.narrow(&[list, rule].concat(), Extent::Derived), |all| all.join("\n"))
}

pub(super) fn truth(value: &str) -> Status {
    if hole::has_holes(value) {
        Status::Unknown
    } else {
        (!matches!(value, "" | "False" | "0")).into()
    }
}

pub(super) fn spell(truth: Status) -> String {
    match truth {
        Status::Ok => "True".to_owned(),
        Status::Failed => "False".to_owned(),
        Status::Unknown => hole::unknown(),
    }
}

/// Comparisons ignore case, and take both slashes for the same.
pub(super) fn compare(operator: &str, left: &str, right: &str) -> Option<Status> {
    let plain = |text: &str| text.to_lowercase().replace("\\\\", "/").replace('\\', "/");
    let equal = |a: &str, b: &str| pattern::fits(&pattern::escape(&plain(b)), &plain(a));
    let among = |item: &str, list: &str| {
        items(list).map(|other| equal(item, other)).fold(Status::Failed, Status::or)
    };
    if let Some(positive) = operator.strip_prefix("-not") {
        return compare(&format!("-{positive}"), left, right).map(|answer| !answer);
    }
    Some(match operator {
        "-eq" => equal(left, right),
        "-ne" => !equal(left, right),
        "-like" => pattern::fits(&plain(right), &plain(left)),
        "-in" => among(left, right),
        "-contains" => among(right, left),
        "-match" if !hole::has_holes(left) && !hole::has_holes(right) => {
            let regex = regex_lite::RegexBuilder::new(&right.replace("\\\\", "/"))
                .case_insensitive(true)
                .build();
            regex.ok().map(|regex| regex.is_match(left)).into()
        }
        "-match" | "-gt" | "-ge" | "-lt" | "-le" | "-is" => Status::Unknown,
        _ => return None,
    })
}

fn jump(shell: &mut Shell, keyword: &str) -> Status {
    match keyword {
        "break" => shell.jump(Jump::Break, Status::Ok),
        "continue" => shell.jump(Jump::Continue, Status::Ok),
        "return" => shell.jump(Jump::Return, Status::Ok),
        // A `catch` may take it up, so what follows is still read.
        "throw" => Status::Failed,
        _ => shell.jump(Jump::Exit, Status::Unknown),
    }
}

/// Gives a function's or a script's arguments to its parameters.
fn bind(shell: &mut Shell, names: &[String]) -> Status {
    for (name, value) in Bound::new(&names.join(" "), &shell.array(ARGUMENTS)).values() {
        shell.set_var(&storage_name(name), value);
    }
    Status::Ok
}
