//! `cd`, `pushd`, `popd` and `pwd`.

use std::path::PathBuf;

use crate::eval::{Shell, Status, hole};
use crate::programs::options::Options;
use crate::{os, paths};

const STACK: &str = "DIRSTACK";

pub(super) fn cd(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let target = match options.operands.first() {
        None => shell.var("HOME"),
        Some(&"-") => shell.var("OLDPWD"),
        Some(operand) => Some((*operand).to_owned()),
    };
    target.map_or(Status::Failed, |target| change_to(shell, &target, options.has("-P"), None))
}

pub(super) fn pushd(shell: &mut Shell, args: &[String]) -> Status {
    let mut stack = shell.array(STACK).to_vec();
    let named = Options::parse(args, "").operands.first().map(|&operand| operand.to_owned());
    let Some(target) = named.or_else(|| stack.pop()) else { return Status::Failed };
    stack.push(os::to_text(shell.logical_cwd()));
    change_to(shell, &target, false, Some(stack))
}

pub(super) fn popd(shell: &mut Shell, _args: &[String]) -> Status {
    let mut stack = shell.array(STACK).to_vec();
    stack.pop().map_or(Status::Failed, |target| change_to(shell, &target, false, Some(stack)))
}

pub(super) fn pwd(shell: &mut Shell, args: &[String]) -> Status {
    let is_physical = Options::parse(args, "").has("-P");
    let folder = if is_physical { shell.cwd() } else { shell.logical_cwd() };
    shell.print(&format!("{}\n", os::to_text(folder)));
    Status::Ok
}

fn change_to(
    shell: &mut Shell,
    target: &str,
    is_physical: bool,
    stack: Option<Vec<String>>,
) -> Status {
    let physical = shell.path(target);
    let folder =
        if is_physical || hole::has_holes(target) { physical } else { locate(shell, target) };
    let resolved = shell.world.resolve(&folder);
    let status = match shell.world.is_folder(&resolved) {
        true if shell.world.may_have_gone(&resolved, shell.foresight) => Status::Unknown,
        true => Status::Ok,
        false if shell.world.is_sure_of(&folder) => Status::Failed,
        // Whoever names a folder that we cannot see expects it to be there.
        false if hole::path_has_holes(&folder) || shell.host().is_some() => Status::Ok,
        false => Status::Unknown,
    };
    shell.if_it_succeeds(|shell| {
        shell.set_var("OLDPWD", os::to_text(shell.logical_cwd()));
        shell.set_cwd(&folder);
        if let Some(stack) = stack {
            shell.set_array(STACK, stack);
        }
    });
    status
}

/// The folder that `cd` picks: from `CDPATH`, or with `..` taken by its text.
fn locate(shell: &Shell, target: &str) -> PathBuf {
    let from = |base: &str| {
        paths::lexical(&shell.logical_cwd().join(os::to_path(base)).join(os::to_path(target)))
    };
    let is_searched = !matches!(target.split('/').next(), Some("" | "." | ".."));
    let bases = shell.var("CDPATH").filter(|_| is_searched).unwrap_or_default();
    let mut candidates = bases.split(':').filter(|_| !bases.is_empty()).map(from);
    candidates
        .find(|folder| shell.world.is_folder(&shell.world.resolve(folder)))
        .unwrap_or_else(|| from(""))
}
