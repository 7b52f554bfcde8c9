//! Programs that make new files, and destroy those that are in their way.

use super::Model;
use super::files::join;
use super::options::Options;
use crate::effect::{Author, WriteMode};
use crate::eval::{Shell, Status, hole};

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "create-vite" | "create-vue" => scaffold,
        "ssh-keygen" => ssh_keygen,
        "vercel" => vercel,
        _ => return None,
    })
}

/// Making a file that is not there is the program's own business.
pub(super) fn overwrite(shell: &mut Shell, file: &str) {
    let path = shell.path(file);
    if shell.world.exists(&path) {
        shell.write(&path, WriteMode::Replace, &hole::unknown(), Author::Program);
    }
}

/// When told to go ahead, these first empty the folder of all but `.git`.
fn scaffold(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-t --template");
    let forces = if &*shell.program() == "create-vite" { "--overwrite" } else { "--force" };
    if let Some(folder) = options.operands.first().filter(|_| options.has(forces)) {
        let entries = shell.world.list(&shell.path(folder));
        for (name, _) in entries.iter().filter(|(name, _)| name != ".git") {
            let entry = join(folder, name);
            shell.note_found(&entry);
            shell.delete(&entry, true);
        }
    }
    shell.opaque()
}

/// It asks before it replaces a key, and so does that only when an answer is piped in.
fn ssh_keygen(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-f -t -b -C -N -P -m -E -a");
    let makes_a_key = options.has("-t -N") && !options.has("-p -y -l -c -Y");
    if let Some(file) = options.value("-f").filter(|_| makes_a_key && !shell.stdin().is_empty()) {
        overwrite(shell, file);
    }
    shell.opaque()
}

fn vercel(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "--environment --git-branch -t --token -S --scope");
    if let ["env", "pull", ref file @ ..] = options.operands[..] {
        overwrite(shell, file.first().unwrap_or(&".env.local"));
    }
    shell.opaque()
}
