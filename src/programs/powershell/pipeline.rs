//! The cmdlets that pass values along.

use super::binding::{Bound, items};
use super::{block, dotnet, operators};
use crate::eval::{Extent, Jump, Shell, Status};
use crate::syntax::powershell;
use crate::syntax::tree::Command;

pub(super) fn emit(shell: &mut Shell, value: &str) -> Status {
    if !value.is_empty() {
        shell.print(&format!("{value}\n"));
    }
    Status::Ok
}

pub(super) fn print(shell: &mut Shell, bound: &Bound) -> Status {
    pass_on(shell, bound);
    emit(shell, &bound.rest.join("\n"))
}

pub(super) fn pass_on(shell: &mut Shell, _bound: &Bound) -> Status {
    let text = shell.stdin();
    shell.print(&text);
    Status::Ok
}

pub(super) fn convert(shell: &mut Shell, bound: &Bound) -> Status {
    let text = shell.stdin() + &bound.rest.concat();
    let converted = shell.narrow(&text, Extent::Derived);
    emit(shell, &converted)
}

pub(super) fn select(shell: &mut Shell, bound: &Bound) -> Status {
    match bound.get("expandproperty") {
        Some(name) => members(shell, name),
        None => pass_on(shell, bound),
    }
}

fn members(shell: &mut Shell, name: &str) -> Status {
    let list = shell.stdin();
    let members = dotnet::member(shell, &name.to_lowercase(), &list, &[]);
    emit(shell, &members)
}

/// Reads a script block once, and gives it to `turn` with `$_` set to each piped item.
fn with_each(shell: &mut Shell, code: &str, turn: fn(&mut Shell, &Command, &str)) -> Status {
    let list = shell.stdin();
    let list = shell.env_lines(&list);
    shell.parsing(code, powershell::parse, |shell, body| {
        for item in items(&list) {
            shell.note_found(item);
            shell.set_var("ps__", item);
            turn(shell, body, item);
        }
        Status::Ok
    })
}

pub(super) fn for_each(shell: &mut Shell, bound: &Bound) -> Status {
    let given = bound
        .get("process")
        .or(bound.get("parallel"))
        .or(bound.get("membername"))
        .unwrap_or_default();
    let Some(code) = block(given) else { return members(shell, given) };
    let run_once = |shell: &mut Shell, name| {
        let code = bound.get(name).and_then(block).unwrap_or_default();
        if code.is_empty() {
            Status::Ok
        } else {
            shell.with_stdin("", |shell| super::eval(shell, code))
        }
    };
    run_once(shell, "begin");
    with_each(shell, code, |shell, body, _| {
        let status = shell.catching(&[Jump::Return], |shell| shell.execute(body));
        shell.settle(status);
    });
    run_once(shell, "end")
}

pub(super) fn filter(shell: &mut Shell, bound: &Bound) -> Status {
    let given = bound.get("property").or(bound.get("filterscript")).unwrap_or_default();
    // `Where-Object Name -like x` is short for a block.
    let comparison =
        bound.values().iter().find(|(_, value)| value == "True").zip(bound.get("value"));
    let comparison = comparison.map(|((operator, _), value)| {
        format!("-{operator} '{}'", value.replace('\'', "''").replace('\n', "','"))
    });
    let short = format!("$_.{given} {}", comparison.unwrap_or_default());
    with_each(shell, block(given).unwrap_or(&short), |shell, body, item| {
        let (answer, _) = shell.capture(|shell| shell.subshell(|shell| shell.execute(body)));
        if operators::truth(answer.trim_end()) != Status::Failed {
            emit(shell, item);
        }
    })
}

pub(super) fn join_path(shell: &mut Shell, bound: &Bound) -> Status {
    let children = bound
        .items("childpath")
        .chain(bound.items("additionalchildpath"))
        .chain(bound.rest.iter().map(String::as_str));
    let child = children.collect::<Vec<_>>().join("/");
    let joined: Vec<_> = bound.items("path").map(|parent| format!("{parent}/{child}")).collect();
    emit(shell, &joined.join("\n"))
}

pub(super) fn split_path(shell: &mut Shell, bound: &Bound) -> Status {
    let list = bound.get("path").map_or_else(|| shell.stdin(), str::to_owned);
    let parts =
        dotnet::member(shell, if bound.is_on("leaf") { "name" } else { "parent" }, &list, &[]);
    emit(shell, &parts)
}
