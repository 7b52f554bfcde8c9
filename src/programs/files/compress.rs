//! `gzip` and its kin.

use super::archive::is_archive;
use super::each;
use crate::effect::{Author, WriteMode};
use crate::eval::{Extent, Shell, Status};
use crate::programs::Model;
use crate::programs::options::Options;

/// The programs that pack, unpack and print, and the suffix that they add.
const FORMATS: &[([&str; 3], &str)] = &[
    (["gzip", "gunzip", "zcat"], ".gz"),
    (["pigz", "unpigz", "gzcat"], ".gz"),
    (["bzip2", "bunzip2", "bzcat"], ".bz2"),
    (["xz", "unxz", "xzcat"], ".xz"),
    (["zstd", "unzstd", "zstdcat"], ".zst"),
];

pub(super) fn find(name: &str) -> Option<Model> {
    FORMATS.iter().any(|(programs, _)| programs.contains(&name)).then_some(compress)
}

fn compress(shell: &mut Shell, args: &[String]) -> Status {
    let program = shell.program();
    let Some(&([packer, _, printer], suffix)) =
        FORMATS.iter().find(|row| row.0.contains(&&*program))
    else {
        return shell.opaque();
    };
    let options = Options::parse(args, "-S --suffix -T --threads -o -p");
    if options.has("-t --test -l --list -h --help -V --version") {
        return shell.report();
    }
    let suffix = options.value("-S --suffix").unwrap_or(suffix);
    let unpacks = *program != *packer || options.has("-d --decompress --uncompress");
    let prints = *program == *printer || options.has("-c --stdout --to-stdout");
    let keeps = options.has("-k --keep") || (packer == "zstd" && !options.has("--rm"));
    let operands = if options.operands.is_empty() { &["-"] } else { &options.operands[..] };
    each(operands, |&operand| {
        let text = shell.read_operand(operand);
        let text = if is_archive(&text) { text } else { shell.narrow(&text, Extent::Packed) };
        let output = match options.value("-o") {
            Some(output) => output.to_owned(),
            None if prints || operand == "-" => {
                shell.print(&text);
                return Status::Unknown;
            }
            None if !unpacks => format!("{operand}{suffix}"),
            None => {
                operand.strip_suffix(suffix).map_or(operand.replace(".tgz", ".tar"), str::to_owned)
            }
        };
        let (from, to) = (shell.path(operand), shell.path(&output));
        if shell.world.is_folder(&from) || !shell.world.exists(&from) {
            return shell.opaque();
        }
        if from == to || (shell.world.exists(&to) && !options.has("-f --force")) {
            return Status::Failed;
        }
        shell.write(&to, WriteMode::Replace, &text, Author::Program);
        if !keeps {
            shell.delete(operand, false);
        }
        Status::Ok
    })
}
