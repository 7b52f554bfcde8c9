//! `patch`, and the files that a unified diff changes.

use super::join;
use crate::effect::{Author, Effect, GitEffect, WriteMode};
use crate::eval::{Shell, Status};
use crate::programs::git::GitAction;
use crate::programs::options::Options;

pub(super) fn patch(shell: &mut Shell, args: &[String]) -> Status {
    let valued = "-p --strip -i --input -d --directory -o --output -r -F -z -B -D -V";
    let options = Options::parse(args, valued);
    if options.has("--dry-run -C --check") {
        return Status::Unknown;
    }
    let folder = options.value("-d --directory").unwrap_or_default();
    let input = options.value("-i --input").or(options.operands.get(1).copied());
    let diff = shell.read_operand(input.unwrap_or("-"));
    let reverse = options.has("-R --reverse");
    let apply = |patch| GitAction::ApplyPatch { patch, reverse };
    let actions = shell.files_in(&diff).into_iter().map(apply).collect();
    let repo = shell.cx.repos.containing(&shell.path(folder));
    shell.emit(Effect::Git(Box::new(GitEffect { repo, actions })));
    let diff = shell.reveal(&diff).into_owned();
    let strip = options.value("-p --strip").and_then(|count| count.parse().ok());
    let mut edits = added_by_file(&diff, strip);
    if let Some(file) = options.value("-o --output").or(options.operands.first().copied()) {
        edits = vec![(file, edits.into_iter().map(|(_, added)| added).collect())];
    }
    for (file, added) in edits {
        let file = if file.starts_with('/') { file.to_owned() } else { join(folder, file) };
        shell.write(&shell.path(&file), WriteMode::Edit, &added, Author::Hand);
    }
    // It also deletes files, and leaves rejects and backups.
    shell.opaque()
}

pub fn added_by_file(diff: &str, strip: Option<usize>) -> Vec<(&str, String)> {
    let mut edits: Vec<(&str, String)> = Vec::new();
    for (previous, line) in std::iter::once("").chain(diff.lines()).zip(diff.lines()) {
        if let Some(header) = line.strip_prefix("+++ ").filter(|_| previous.starts_with("--- ")) {
            let name = header.split('\t').next().unwrap_or(header);
            let stripped =
                name.splitn(strip.map_or(usize::MAX, |count| count.saturating_add(1)), '/').last();
            edits
                .extend(stripped.filter(|_| name != "/dev/null").map(|file| (file, String::new())));
        } else if let (Some(added), Some((_, text))) = (line.strip_prefix('+'), edits.last_mut()) {
            text.extend([added, "\n"]);
        }
    }
    edits
}
