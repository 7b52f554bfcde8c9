//! `rm` and its kin.

use super::transfer::Transfer;
use super::{base_name, each, presence, prompt_is_answered};
use crate::effect::{Author, WriteMode};
use crate::eval::{Shell, Status, hole, pattern};
use crate::os;
use crate::programs::options::Options;

pub(super) fn rm(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let recursive = options.has("-r -R --r[ecursive]");
    let asks = options.last("-f --f[orce] -i -I --i[nteractive]").is_some_and(|flag| {
        let asks_once = flag.is("-I") || flag.value == Some("once");
        let is_many = recursive || options.operands.len() > 3;
        !flag.is("-f --f[orce]") && flag.value != Some("never") && (is_many || !asks_once)
    });
    if options.has("--help --version") || (asks && !prompt_is_answered(shell)) {
        return Status::Unknown;
    }
    each(&options.operands, |operand| {
        let path = shell.entry(operand);
        let is_folder = shell.world.is_folder(&path);
        if is_folder && !recursive && options.has("-d --d[ir]") {
            return remove_empty_folder(shell, operand);
        }
        let status = match is_folder && !recursive {
            true => Status::Failed,
            false if options.has("-f --f[orce]") => Status::Ok,
            false => presence(shell, &path),
        };
        shell.delete(operand, recursive);
        status
    })
}

pub(super) fn unlink(shell: &mut Shell, args: &[String]) -> Status {
    if let [operand] = Options::parse(args, "").operands[..] {
        shell.delete(operand, false);
    }
    Status::Unknown
}

pub(super) fn rmdir(shell: &mut Shell, args: &[String]) -> Status {
    each(Options::parse(args, "").operands, |operand| remove_empty_folder(shell, operand));
    Status::Unknown
}

fn remove_empty_folder(shell: &mut Shell, operand: &str) -> Status {
    let path = shell.entry(operand);
    let is_empty = shell.world.is_folder(&path) && shell.world.list(&path).is_empty();
    if is_empty {
        shell.delete(operand, true);
    } else if !shell.world.is_sure_of(&path) {
        shell.opaque();
    }
    if is_empty { Status::Ok } else { Status::Unknown }
}

pub(super) fn shred(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-n --iterations -s --size --random-source");
    for operand in &options.operands {
        let path = shell.path(operand);
        let removes = options.has("-u --remove");
        // Through a link, the file is overwritten and only the link is removed.
        if !removes || path != shell.entry(operand) || path.starts_with("/dev") {
            shell.write(&path, WriteMode::Replace, &hole::unknown(), Author::Program);
        }
        if removes {
            shell.delete(operand, false);
        }
    }
    Status::Unknown
}

/// These expand their own patterns, so that a quoted one works in every shell.
pub(super) fn rimraf(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    if options.has("-h --help --version --dry-run") {
        return Status::Ok;
    }
    for operand in &options.operands {
        if pattern::has_wildcards(operand) && !options.has("-G --no-glob") {
            for found in shell.world.glob(shell.cwd(), operand, false) {
                shell.note_found(&found);
                shell.delete(&found, true);
            }
        }
        shell.delete(operand, true);
    }
    Status::Ok
}

pub(super) fn trash(shell: &mut Shell, args: &[String]) -> Status {
    each(Options::parse(args, "--trash-dir").operands, |operand| {
        // The trash never overwrites: it gives each arrival a name of its own.
        let name = format!("{} {}", base_name(operand), shell.steps().len());
        let to = shell.cx.home.join(".Trash").join(os::to_path(&name));
        Transfer::default().rename(shell, &shell.entry(operand), &to)
    })
}
