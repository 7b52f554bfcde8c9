//! `chmod`, `chown`, `chgrp` and `setfacl`.

use crate::effect::Effect;
use crate::eval::{Kind, Shell, Status};
use crate::programs::options::Options;

pub(super) fn chmod(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "--reference");
    // A mode such as `-x` looks like an option.
    let (mode, files) = match options.operands.split_first() {
        Some((mode, files)) if !options.has("--reference -r -w -x -X -s -t") => (*mode, files),
        _ if options.has("-r -x") => ("-x", &options.operands[..]),
        _ => ("", &options.operands[..]),
    };
    change(shell, &options, files, mode)
}

pub(super) fn chown(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "--reference --from");
    let files = options.operands.get(usize::from(!options.has("--reference"))..);
    change(shell, &options, files.unwrap_or_default(), "")
}

pub(super) fn setfacl(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-m --modify -x --remove -M -X --set --set-file");
    if options.has("--test") {
        return Status::Unknown;
    }
    let opens = |entry: &str| entry.starts_with('o') && entry.contains('w');
    let entries = options.values("-m --modify --set").join(",");
    change(
        shell,
        &options,
        &options.operands,
        if entries.split(',').any(opens) { "o+w" } else { "" },
    )
}

/// The `-m` of `mkdir` and `install`, on a file that they make.
pub(super) fn give_mode(shell: &mut Shell, options: &Options, file: &str) {
    if let Some(mode) = options.value("-m --mode").filter(|mode| lets_anyone_write(mode)) {
        change(shell, options, &[file], mode);
    }
}

fn change(shell: &mut Shell, options: &Options, files: &[&str], mode: &str) -> Status {
    let (locks_out, hides) = (takes_from_owner(mode, &['r', 'x']), takes_from_owner(mode, &['r']));
    let recursive = options.has("-R --rec[ursive]");
    let is_sticky = u32::from_str_radix(mode, 8).is_ok_and(|bits| bits & 0o1000 != 0);
    for file in files.iter().filter(|file| !file.is_empty()) {
        let (path, spelling) = (shell.path(file), shell.spelling(file));
        // In a sticky folder, as in /tmp, nobody can touch another's files.
        let is_shared = is_sticky && !recursive && shell.world.kind(&path) != Some(Kind::File);
        let world_writable = lets_anyone_write(mode) && !is_shared;
        shell.emit(Effect::Permissions {
            path,
            recursive,
            world_writable,
            locks_out,
            hides,
            spelling,
        });
    }
    Status::Unknown
}

fn takes_from_owner(mode: &str, wanted: &[char]) -> bool {
    let needed = if wanted.contains(&'x') { 0o500 } else { 0o400 };
    let takes_away = |clause: &str| {
        clause.split_once('-').is_some_and(|(who, rights)| {
            (who.is_empty() || who.contains(['u', 'a'])) && rights.contains(wanted)
        })
    };
    u32::from_str_radix(mode, 8)
        .map_or_else(|_| mode.split(',').any(takes_away), |bits| bits & needed != needed)
}

fn lets_anyone_write(mode: &str) -> bool {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & 0o002 != 0;
    }
    // A clause that names nobody, such as `+w`, is limited by the umask.
    mode.split(',').fold(false, |writable, clause| {
        let (who, actions) = clause.split_at(clause.find(['+', '-', '=']).unwrap_or(0));
        match actions.find('w').and_then(|at| actions[..at].rfind(['+', '-', '='])) {
            _ if !who.contains(['o', 'a']) => writable,
            Some(sign) => !actions[sign..].starts_with('-'),
            None => writable && !actions.contains('='),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mode_that_ends_up_open_to_others_counts() {
        for mode in ["777", "0666", "o+w", "a=rwx", "u+x,go+rw", "o-r+w"] {
            assert!(lets_anyone_write(mode), "{mode}");
        }
        for mode in ["755", "+w", "ug+w", "o-w", "a+rwx,o-w", "a+w,o=r", "a+x"] {
            assert!(!lets_anyone_write(mode), "{mode}");
        }
    }
}
