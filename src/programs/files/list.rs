//! `ls`.

use std::cmp::Reverse;

use super::{base_name, each, join, presence};
use crate::eval::{Kind, Shell, Status, hole, pattern};
use crate::programs::options::Options;

pub(super) fn ls(shell: &mut Shell, args: &[String]) -> Status {
    let mut options = Options::parse(args, "-I --ignore --hide -w --width --sort --format");
    let status = each(&options.operands, |operand| presence(shell, &shell.entry(operand)));
    if options.operands.is_empty() {
        options.operands.push(".");
    }
    if options.has("-R --recursive -m -C -x -Q") {
        shell.print_unknown();
    } else {
        shell.listing("", |shell| {
            let is_long = options.has("-l -g -o -n -s -i");
            let details = if is_long { format!("{} ", hole::UNKNOWN) } else { String::new() };
            names(shell, &options).iter().flat_map(|name| [&*details, name, "\n"]).collect()
        });
    }
    status
}

fn names(shell: &Shell, options: &Options) -> Vec<String> {
    let hidden = options.values("-I --ignore --hide");
    let is_shown = |name: &str| {
        (!name.starts_with('.') || options.has("-a -A -f --all --almost-all"))
            && !hidden.iter().any(|pattern| pattern::matches(pattern, name))
    };
    // Each as it is printed, and as it is reached from here.
    let mut names = Vec::new();
    for &operand in &options.operands {
        let path = shell.path(operand);
        if shell.world.is_folder(&path) && !options.has("-d --directory") {
            for (name, kind) in
                shell.world.list(&path).into_iter().filter(|(name, _)| is_shown(name))
            {
                let slash = if kind == Kind::Folder && options.has("-p -F") { "/" } else { "" };
                names.push((format!("{name}{slash}"), join(operand, &name)));
            }
        } else if presence(shell, &path) != Status::Failed && !base_name(operand).is_empty() {
            names.push((operand.to_owned(), operand.to_owned()));
        }
    }
    let metadata = |file: &str| shell.world.on_disk(&shell.path(file))?.metadata().ok();
    if options.has("-t") {
        // What an earlier step has made is the newest.
        names.sort_by_cached_key(|(_, file)| metadata(file).map(|it| Reverse(it.modified().ok())));
    } else if options.has("-S") {
        names.sort_by_cached_key(|(_, file)| Reverse(metadata(file).map(|it| it.len())));
    }
    if options.has("-r --reverse") {
        names.reverse();
    }
    names.into_iter().map(|(name, _)| name).collect()
}
