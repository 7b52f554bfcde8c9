//! Operators, and the statements that the reader turns into calls.

use super::binding::{Bound, items};
use super::{dotnet, path, pipeline};
use crate::eval::{ARGUMENTS, Extent, Jump, Shell, Status, hole, pattern};
use crate::syntax::powershell::storage_name;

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
        ("print" | ",", _) => operands.join("\n"),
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
        ("-split" | "[", [list, _]) => shell.narrow(list, Extent::Lines),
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
