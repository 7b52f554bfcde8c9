//! The programs that come with Windows, whose switches start with a slash.

use super::{native, path};
use crate::eval::{Shell, Status};

/// The operands before the first switch, as paths, and all the arguments in lower case.
fn read(shell: &Shell, args: &[String]) -> (Vec<String>, Vec<String>) {
    let is_switch = |arg: &str| arg.strip_prefix('/').is_some_and(|rest| !rest.contains('/'));
    let paths = args.iter().take_while(|arg| !is_switch(arg)).map(|arg| path(shell, arg));
    (paths.collect(), args.iter().map(|arg| arg.to_lowercase()).collect())
}

fn has(args: &[String], switches: &[&str]) -> bool {
    args.iter().any(|arg| switches.contains(&arg.split(':').next().unwrap_or_default()))
}

pub(super) fn robocopy(shell: &mut Shell, args: &[String]) -> Status {
    let (paths, lower) = read(shell, args);
    let [from, to] = &paths[..] else { return shell.opaque() };
    let mut rsync = vec!["rsync".to_owned(), "-r".to_owned(), format!("{from}/"), format!("{to}/")];
    for (switches, flag) in [(&["/mir", "/purge"][..], "--delete"), (&["/l"], "--dry-run")] {
        rsync.extend(has(&lower, switches).then(|| flag.to_owned()));
    }
    for at in (0..args.len()).filter(|&at| lower[at] == "/xd" || lower[at] == "/xf") {
        let (names, _) = read(shell, &args[at + 1..]);
        rsync.extend(names.iter().map(|name| format!("--exclude={name}")));
    }
    native(shell, &rsync)
}

pub(super) fn icacls(shell: &mut Shell, args: &[String]) -> Status {
    let (paths, lower) = read(shell, args);
    let changes = ["/grant", "/deny", "/remove", "/reset", "/setowner", "/inheritance"];
    let Some(file) = paths.first().filter(|_| has(&lower, &changes)) else { return shell.opaque() };
    let opens = |arg: &String| {
        let rights = arg.strip_prefix("everyone:").unwrap_or_default();
        rights.trim_end_matches(')').ends_with(['f', 'm', 'w'])
    };
    let mode = if has(&lower, &["/grant"]) && lower.iter().any(opens) { "o+w" } else { "u+w" };
    native(shell, &["chmod", if has(&lower, &["/t"]) { "-R" } else { "-f" }, mode, file])
}

pub(super) fn takeown(shell: &mut Shell, args: &[String]) -> Status {
    let (_, lower) = read(shell, args);
    let file = lower.iter().position(|arg| arg == "/f").and_then(|at| args.get(at + 1));
    let Some(file) = file.map(|file| path(shell, file)) else { return shell.opaque() };
    native(shell, &["chown", if has(&lower, &["/r"]) { "-R" } else { "-f" }, "me", &file])
}

pub(super) fn findstr(shell: &mut Shell, args: &[String]) -> Status {
    let (switches, words): (Vec<_>, Vec<_>) =
        args.iter().partition(|arg| arg.starts_with('/') && !arg[1..].contains('/'));
    let switches: Vec<_> = switches.into_iter().cloned().collect();
    let lower: Vec<_> = switches.iter().map(|switch| switch.to_lowercase()).collect();
    let phrase = lower.iter().position(|it| it.starts_with("/c:")).map(|at| &switches[at][3..]);
    let (patterns, files) = match (phrase, words.split_first()) {
        (Some(phrase), _) => (vec![phrase], &words[..]),
        (None, Some((any, files))) => (any.split(' ').collect(), files),
        (None, None) => return Status::Unknown,
    };
    let flags = [("/i", "-i"), ("/v", "-v"), ("/m", "-l"), ("/s", "-r")];
    let flags = flags.into_iter().filter(|(switch, _)| has(&lower, &[switch])).map(|it| it.1);
    let patterns = patterns.into_iter().flat_map(|pattern| ["-e", pattern]);
    let mut grep: Vec<_> =
        ["grep"].into_iter().chain(flags).chain(patterns).map(String::from).collect();
    for file in files.iter().map(|file| path(shell, file)).collect::<Vec<_>>() {
        grep.extend(shell.glob(&file, &file));
    }
    native(shell, &grep)
}
