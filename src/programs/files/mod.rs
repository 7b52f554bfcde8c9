//! Programs that delete, copy, move, pack and list files.

mod archive;
mod compress;
mod create;
mod fd;
mod find;
mod list;
pub mod patch;
mod permissions;
mod remove;
pub mod rsync;
mod selection;
pub mod transfer;
pub mod walk;

use std::path::Path;

use super::Model;
use crate::eval::{Shell, Status, hole};

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "rm" | "grm" | "srm" => remove::rm,
        "unlink" => remove::unlink,
        "rmdir" => remove::rmdir,
        "shred" | "gshred" => remove::shred,
        "rimraf" | "del-cli" | "premove" => remove::rimraf,
        "trash" | "trash-put" | "rmtrash" => remove::trash,
        "cp" | "gcp" => transfer::cp,
        "mv" | "gmv" => transfer::mv,
        "install" | "ginstall" => transfer::install,
        "ditto" => transfer::ditto,
        "ln" | "gln" => transfer::ln,
        "rename" | "prename" => transfer::rename,
        "rsync" => rsync::rsync,
        "tar" | "gtar" | "bsdtar" => archive::tar,
        "zip" => archive::zip,
        "unzip" => archive::unzip,
        "touch" => create::touch,
        "mkdir" => create::mkdir,
        "mktemp" => create::mktemp,
        "truncate" => create::truncate,
        "dd" => create::dd,
        "chmod" => permissions::chmod,
        "chown" | "chgrp" | "chattr" | "chflags" => permissions::chown,
        "setfacl" => permissions::setfacl,
        "patch" => patch::patch,
        "ls" | "gls" => list::ls,
        "find" | "gfind" | "bfs" => find::find,
        "fd" | "fdfind" => fd::fd,
        _ => return compress::find(name),
    })
}

/// Whether there is something at a resolved path, as far as that is certain.
pub fn presence(shell: &Shell, path: &Path) -> Status {
    if shell.world.is_sure_of(path) { shell.world.exists(path).into() } else { Status::Unknown }
}

/// The last name in an operand, as `basename` gives it.
pub fn base_name(operand: &str) -> &str {
    operand.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// `name` inside `folder`, spelled as a program would print it.
pub fn join(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    format!("{folder}{slash}{name}")
}

/// Acts on every item, and succeeds if each does.
pub fn each<T>(items: impl IntoIterator<Item = T>, act: impl FnMut(T) -> Status) -> Status {
    items.into_iter().map(act).fold(Status::Ok, Status::and)
}

/// The agent's shell has no terminal, so a prompt gets a "no" unless something is piped in.
fn prompt_is_answered(shell: &mut Shell) -> bool {
    shell.stdin().starts_with(|c| matches!(c, 'y' | 'Y') || hole::is_hole(c))
}
