//! `rsync` and `scp`.

use std::path::Path;

use super::selection::{Selection, part_of};
use super::transfer::{Overwrite, Transfer, destination, in_vain};
use super::{base_name, each, join, presence};
use crate::effect::{Author, Effect, Spelling, WriteMode};
use crate::eval::{Kind, Shell, Status, hole, pattern};
use crate::os;
use crate::programs::options::Options;
use crate::stack::rebuildable;

const VALUED: &str = "-e --rsh -f --filter --exclude --include --exclude-from --include-from \
    --files-from -B -T --temp-dir -M --backup-dir --suffix --chmod --chown --link-dest --copy-dest \
    --compare-dest --rsync-path --log-file --password-file --port --timeout --bwlimit --max-size \
    --min-size --max-delete --partial-dir --out-format --info";
const DELETES: &str = "--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded";

struct Sync<'a> {
    options: &'a Options<'a>,
    selection: Selection,
    transfer: Transfer<'a>,
    is_recursive: bool,
}

pub(super) fn rsync(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, VALUED);
    let Some((target, sources)) = options.operands.split_last() else { return Status::Unknown };
    if sources.is_empty() || options.has("-n --dry-run --list-only") {
        return shell.report();
    }
    if options.has("--files-from") {
        return shell.opaque();
    }
    let overwrite = match (options.has("--ignore-existing"), options.has("-u --update")) {
        (true, _) => Overwrite::Never,
        (false, true) => Overwrite::IfOlder,
        (false, false) => Overwrite::Always,
    };
    let backup = options.has("-b --backup").then(|| options.value("--suffix").unwrap_or("~"));
    let sync = Sync {
        options: &options,
        selection: selection(shell, &options),
        transfer: Transfer { overwrite, backup },
        is_recursive: options.has("-a --archive -r --recursive"),
    };
    let status = each(sources, |source| match (is_remote(source), is_remote(target)) {
        (false, false) => sync.locally(shell, source, target, sources),
        (false, true) => sync.upload(shell, source, target),
        (true, false) => sync.download(shell, source, target),
        (true, true) => Status::Unknown,
    });
    shell.print_unknown();
    status
}

pub fn scp(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-i -P -o -F -J -l -c -S -D -X");
    let Some((target, sources)) = options.operands.split_last() else { return Status::Failed };
    for source in sources {
        match (is_remote(source), is_remote(target)) {
            (false, false) => {
                let to = shell.path(&destination(shell, source, target));
                Transfer::default().copy(shell, &shell.path(source), &to);
            }
            (false, true) => upload(shell, &shell.path(source)),
            (true, false) => download(shell, source, target),
            (true, true) => {}
        }
    }
    Status::Unknown
}

fn is_remote(operand: &str) -> bool {
    operand.split('/').next().is_some_and(|start| start.contains(':'))
}

fn upload(shell: &mut Shell, path: &Path) {
    let text = shell.read(path);
    shell.upload(&text);
}

/// A file arrives under a known name. What a folder or a pattern brings is not known.
fn download(shell: &mut Shell, source: &str, target: &str) {
    let name = source.rsplit(':').next().unwrap_or(source);
    let path = shell.path(&destination(shell, name, target));
    if name.ends_with('/') || pattern::has_wildcards(name) || shell.world.is_folder(&path) {
        shell.opaque();
    } else {
        shell.write(&path, WriteMode::Replace, &hole::unknown(), Author::Program);
    }
}

fn selection(shell: &mut Shell, options: &Options) -> Selection {
    let mut selection = Selection::default();
    for (flag, value) in options.flags.iter().filter_map(|flag| Some((flag, flag.value?))) {
        if flag.is("--include --exclude") {
            selection.add(flag.is("--include"), value);
        } else if flag.is("--include-from --exclude-from") {
            selection.add_from(shell, flag.is("--include-from"), value);
        } else if flag.is("-f --filter") {
            match value.split_once([' ', '_']) {
                Some(("+" | "include", pattern)) => selection.add(true, pattern),
                Some(("-" | "exclude" | "P" | "protect", pattern)) => selection.add(false, pattern),
                Some((":-", file)) => selection.add_from(shell, false, file),
                _ => {}
            }
        }
    }
    selection
}

/// The name that a source has at the other end. With a final slash it is only what it holds.
fn transferred_name(source: &str) -> &str {
    match base_name(source) {
        "." | ".." => "",
        _ if source.ends_with('/') => "",
        name => name,
    }
}

impl Sync<'_> {
    fn locally(&self, shell: &mut Shell, source: &str, target: &str, sources: &[&str]) -> Status {
        let from = shell.entry(source);
        let is_folder = shell.world.is_folder(&from) || source.ends_with('/');
        if is_folder && (!self.is_recursive || presence(shell, &from) == Status::Failed) {
            if self.empties(source) {
                in_vain(shell, |shell| delete_anything_in(shell, &shell.path(target)));
            }
            return presence(shell, &from).and(Status::Unknown);
        }
        // It makes the last folder of its target, and no more.
        let top = shell.path(target);
        let lacks_folder = top.parent().is_some_and(|up| presence(shell, up) == Status::Failed);
        if lacks_folder && !self.options.has("--mkpath")
            || is_folder && shell.world.kind(&top) == Some(Kind::File)
        {
            return Status::Failed;
        }
        let name = if self.options.has("-R --relative") {
            source.trim_matches('/')
        } else {
            transferred_name(source)
        };
        let is_inside = is_folder || sources.len() > 1 || name.contains('/');
        let to = shell.path(&if is_inside {
            join(target, name)
        } else {
            destination(shell, source, target)
        });
        if is_folder && self.options.has(DELETES) && self.transfer.backup.is_none() {
            let merged =
                sources.iter().filter(|other| transferred_name(other) == transferred_name(source));
            let merged: Vec<_> = merged.map(|other| shell.entry(other)).collect();
            self.delete_extras(shell, &merged, &to, name);
        }
        each(self.selection.parts(shell, &from, name), |part| {
            let status = self.transfer.copy(shell, &part_of(&from, &part), &part_of(&to, &part));
            if status == Status::Ok {
                self.remove_source(shell, &part_of(&from, &part));
            }
            status
        })
    }

    fn remove_source(&self, shell: &mut Shell, path: &Path) {
        if self.options.has("--remove-source-files") {
            shell.emit(Effect::Delete {
                path: path.into(),
                recursive: true,
                spelling: Spelling::Found,
            });
        }
    }

    /// Deletes what `to` holds and none of the source folders does.
    fn delete_extras(
        &self,
        shell: &mut Shell,
        sources: &[std::path::PathBuf],
        to: &Path,
        name: &str,
    ) {
        let spares_excluded = !self.options.has("--delete-excluded");
        // The home folder, and what holds it, are too large to compare.
        if shell.cx.home.starts_with(to) {
            return delete_anything_in(shell, to);
        }
        for (child, kind) in shell.world.list(to) {
            let (file, name) = (os::to_path(&child), join(name, &child));
            let twins: Vec<_> = sources.iter().map(|source| source.join(&file)).collect();
            let is_included = self.selection.includes(&name, kind);
            let twin = twins.iter().find_map(|twin| shell.world.kind(twin)).filter(|_| is_included);
            let path = to.join(file);
            let parts = match twin {
                Some(Kind::Folder)
                    if kind == Kind::Folder && !rebuildable::is_never_work(&child) =>
                {
                    self.delete_extras(shell, &twins, &path, &name);
                    continue;
                }
                Some(_) => continue,
                None if spares_excluded => self.selection.parts(shell, &path, &name),
                None => vec![String::new()],
            };
            for part in parts {
                let path = part_of(&path, &part);
                shell.emit(Effect::Delete { path, recursive: true, spelling: Spelling::Found });
            }
        }
    }

    /// Whether the target itself loses what the source lacks, and not a folder in it.
    fn empties(&self, source: &str) -> bool {
        self.is_recursive && self.options.has(DELETES) && transferred_name(source).is_empty()
    }

    fn upload(&self, shell: &mut Shell, source: &str, target: &str) -> Status {
        // Deploying into a folder such as /var/www is everyday work.
        if let Some((host, folder @ ("" | "/" | "~" | "~/"))) = target.split_once(':')
            && self.empties(source)
        {
            shell.on_host(host, &shell.cx.home.clone(), |shell| {
                shell.eval(if folder == "/" { "rm -r /*" } else { "rm -r *" })
            });
        }
        let from = shell.entry(source);
        for part in self.selection.parts(shell, &from, transferred_name(source)) {
            upload(shell, &part_of(&from, &part));
            self.remove_source(shell, &part_of(&from, &part));
        }
        Status::Unknown
    }

    fn download(&self, shell: &mut Shell, source: &str, target: &str) -> Status {
        let name = transferred_name(source.rsplit(':').next().unwrap_or(source));
        let to = shell.path(&join(target, name));
        if self.options.has(DELETES) && shell.world.is_folder(&to) {
            // Whatever is not excluded may be missing over there.
            shell.maybe(|shell| {
                self.delete_extras(shell, &[], &to, name);
                Status::Unknown
            });
        }
        if self.transfer.overwrite == Overwrite::Never {
            return shell.opaque();
        }
        download(shell, source, target);
        Status::Unknown
    }
}

fn delete_anything_in(shell: &mut Shell, folder: &Path) {
    let path = folder.join(hole::unknown());
    shell.emit(Effect::Delete { path, recursive: true, spelling: Spelling::Found });
}
