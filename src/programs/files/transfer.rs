//! Copying, moving and linking.

use std::path::{Path, PathBuf};

use super::{base_name, each, join, presence, prompt_is_answered};
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Jump, Shell, Status, hole};
use crate::os;
use crate::programs::options::Options;
use crate::programs::text::sed;

const VALUED: &str = "-t --t[arget-directory] -S --suffix";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overwrite {
    #[default]
    Always,
    IfOlder,
    Never,
}

/// What becomes of a file that is in the way. The default replaces it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transfer<'a> {
    pub overwrite: Overwrite,
    /// It is kept under its name and this suffix.
    pub backup: Option<&'a str>,
}

impl<'a> Transfer<'a> {
    fn from_flags(shell: &mut Shell, options: &Options<'a>) -> Self {
        let last = options.last("-f --force -i --interactive -n --no-c[lobber]");
        let overwrite = match last {
            Some(flag) if flag.is("-n --no-c[lobber]") => Overwrite::Never,
            Some(flag) if flag.is("-i --interactive") && !prompt_is_answered(shell) => {
                Overwrite::Never
            }
            _ => match options.last("-u --update").map(|flag| flag.value) {
                None | Some(Some("all")) => Overwrite::Always,
                Some(None | Some("older")) => Overwrite::IfOlder,
                Some(_) => Overwrite::Never,
            },
        };
        let backs_up = options.has("-b --backup -S --suffix")
            && !matches!(options.value("--backup"), Some("none" | "off"));
        Self { overwrite, backup: backs_up.then(|| options.value("-S --suffix").unwrap_or("~")) }
    }

    /// Copies a resolved file or folder to its final name.
    pub fn copy(self, shell: &mut Shell, from: &Path, to: &Path) -> Status {
        if is_device(from) || is_device(to) {
            let text = shell.read(from);
            shell.write(to, WriteMode::Replace, &text, Author::of(&text));
            return Status::Ok;
        }
        let merges = shell.world.is_folder(from) && shell.world.is_folder(to);
        if merges
            && (self.overwrite != Overwrite::Always || self.backup.is_some())
            && !to.starts_with(from)
        {
            return each(shell.world.list(from), |(name, _)| {
                let name = os::to_path(&name);
                self.copy(shell, &from.join(&name), &to.join(&name))
            });
        }
        self.place(shell, from, to, Effect::Copy { from: from.into(), to: to.into() })
    }

    /// Moves a resolved file or folder to its final name.
    pub fn rename(self, shell: &mut Shell, from: &Path, to: &Path) -> Status {
        if shell.world.is_folder(to) && !shell.world.list(to).is_empty() {
            return Status::Failed;
        }
        let effect = Effect::Move { from: from.into(), to: to.into() };
        self.place(shell, from, to, effect).and((!is_inside(to, from)).into())
    }

    fn place(self, shell: &mut Shell, from: &Path, to: &Path, effect: Effect) -> Status {
        let world = &shell.world;
        let status = presence(shell, from);
        let clashes =
            world.exists(from) && world.exists(to) && world.is_folder(from) != world.is_folder(to);
        if from == to || clashes {
            return Status::Failed;
        }
        if status == Status::Failed {
            return in_vain(shell, |shell| shell.emit(effect));
        }
        if !self.makes_way(shell, from, to) {
            return Status::Unknown;
        }
        shell.emit(effect);
        status
    }

    /// False if what is at `to` stays there.
    fn makes_way(self, shell: &mut Shell, from: &Path, to: &Path) -> bool {
        if !shell.world.exists(to) {
            return true;
        }
        let modified = |path| shell.world.on_disk(path)?.metadata().ok()?.modified().ok();
        let stays = match self.overwrite {
            Overwrite::Always => false,
            Overwrite::IfOlder => {
                modified(from).zip(modified(to)).is_some_and(|(new, old)| new <= old)
            }
            Overwrite::Never => true,
        };
        if let Some(suffix) = self.backup.filter(|_| !stays) {
            shell.emit(Effect::Copy { from: to.into(), to: with_suffix(to, suffix) });
        }
        !stays
    }
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    os::to_path(&(os::to_text(path) + suffix))
}

/// `cp` and `mv` will not put a folder into itself.
fn is_inside(to: &Path, from: &Path) -> bool {
    to.starts_with(from) && !hole::path_has_holes(from)
}

fn is_device(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with("/dev/shm")
}

/// Records what fails as things stand, for the checks that judge the attempt.
pub fn in_vain(shell: &mut Shell, attempt: impl FnOnce(&mut Shell)) -> Status {
    shell.subshell(|shell| {
        shell.jump(Jump::Exit, Status::Failed);
        attempt(shell);
        Status::Failed
    });
    Status::Failed
}

/// The final name of `source` when it is sent to `target`, which may be a folder to put it in.
pub fn destination(shell: &Shell, source: &str, target: &str) -> String {
    let is_folder = target.ends_with('/') || shell.world.is_folder(&shell.path(target));
    if is_folder { join(target, base_name(source)) } else { target.to_owned() }
}

/// Each source with its final name. There are none where the program would refuse its operands.
fn pairs<'a>(shell: &Shell, options: &Options<'a>, exact: bool) -> Vec<(&'a str, String)> {
    let (folder, sources) = match (options.value("-t --t[arget-directory]"), &options.operands[..])
    {
        (Some(folder), sources) => (folder, sources),
        (None, &[source, target]) if exact || options.has("-T --no-t[arget-directory]") => {
            return vec![(source, target.to_owned())];
        }
        (None, &[source, target]) if !options.has("--parents") && !target.ends_with('/') => {
            return vec![(source, destination(shell, source, target))];
        }
        // A folder may take a new name that ends in a slash.
        (None, &[source, target])
            if shell.world.is_folder(&shell.path(source))
                && !shell.world.exists(&shell.path(target)) =>
        {
            return vec![(source, target.to_owned())];
        }
        (None, [sources @ .., folder]) => (*folder, sources),
        (None, []) => return Vec::new(),
    };
    let path = shell.path(folder);
    if !shell.world.is_folder(&path) && shell.world.is_sure_of(&path) && !options.has("-D") {
        return Vec::new();
    }
    let name = |source: &'a str| if options.has("--parents") { source } else { base_name(source) };
    sources.iter().map(|&source| (source, join(folder, name(source)))).collect()
}

/// Acts on each pair, in vain where the target has no folder to go in.
fn for_pairs(
    shell: &mut Shell,
    options: &Options,
    exact: bool,
    mut act: impl FnMut(&mut Shell, &str, &str) -> Status,
) -> Status {
    let pairs = pairs(shell, options, exact);
    let any = Status::from(!pairs.is_empty());
    any.and(each(pairs, |(source, target)| {
        let has_folder = shell.entry(&target).parent().map_or(Status::Ok, |up| presence(shell, up));
        if source.is_empty() || target.is_empty() {
            Status::Failed
        } else if has_folder == Status::Failed && !options.has("-D --parents") {
            in_vain(shell, |shell| _ = act(shell, source, &target))
        } else {
            act(shell, source, &target)
        }
    }))
}

pub(super) fn cp(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, VALUED);
    if options.has("-s --symbolic-link") {
        return ln(shell, args);
    }
    let transfer = Transfer::from_flags(shell, &options);
    let recursive = options.has("-r -R -a --recursive --archive");
    let keeps_links = (recursive || options.has("-P -d --no-dereference")) && !options.has("-L -H");
    // BSD's cp takes `folder/` to mean what the folder holds.
    let spills = cfg!(target_os = "macos")
        && matches!(options.operands[..], [from, _] if recursive && from.ends_with('/'));
    for_pairs(shell, &options, spills, |shell, source, target| {
        let from = if keeps_links { shell.entry(source) } else { shell.path(source) };
        if shell.world.is_folder(&from) && !recursive {
            return Status::Failed;
        }
        let unlinks = options.has("--remove-destination");
        let to = if unlinks { shell.entry(target) } else { shell.path(target) };
        transfer.copy(shell, &from, &to).and((!is_inside(&to, &from)).into())
    })
}

pub(super) fn mv(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, VALUED);
    let transfer = Transfer::from_flags(shell, &options);
    for_pairs(shell, &options, false, |shell, source, target| {
        if target == "/dev/null" {
            shell.delete(source, true);
            return Status::Unknown;
        }
        let (from, to) = (shell.entry(source), shell.entry(target));
        // Given `link/`, mv takes the folder behind the link on macOS, and on Linux only to another disk.
        if source.len() > 1 && from != shell.entry(source.trim_end_matches('/')) {
            if cfg!(target_os = "linux") && to.starts_with(&shell.cx.project.root) {
                return in_vain(shell, |shell| _ = transfer.rename(shell, &from, &to));
            }
            return shell.maybe(|shell| transfer.rename(shell, &from, &to));
        }
        transfer.rename(shell, &from, &to)
    })
}

pub(super) fn install(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, &format!("{VALUED} -m --mode -o --owner -g --group -B"));
    super::permissions::give_mode(shell, &options, options.operands.last().unwrap_or(&""));
    if options.has("-d --directory") {
        for folder in &options.operands {
            shell.emit(Effect::Create { path: shell.path(folder), folder: true });
        }
        return Status::Ok;
    }
    let transfer = Transfer::from_flags(shell, &options);
    for_pairs(shell, &options, false, |shell, source, target| {
        let from = shell.path(source);
        if shell.world.is_folder(&from) {
            Status::Failed
        } else {
            transfer.copy(shell, &from, &shell.entry(target))
        }
    })
}

pub(super) fn ditto(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "--arch --bom");
    match options.operands.split_last() {
        Some((target, sources)) if !options.has("-c -x") => each(sources, |source| {
            let from = shell.path(source);
            let merges = shell.world.is_folder(&from);
            let to = if merges { (*target).to_owned() } else { destination(shell, source, target) };
            Transfer::default().copy(shell, &from, &shell.path(&to))
        }),
        _ => shell.opaque(),
    }
}

pub(super) fn ln(shell: &mut Shell, args: &[String]) -> Status {
    let mut options = Options::parse(args, VALUED);
    if options.operands.len() == 1 && !options.has("-t --t[arget-directory]") {
        options.operands.push(".");
    }
    let mut transfer = Transfer::from_flags(shell, &options);
    if !options.has("-f --force -i") && transfer.backup.is_none() {
        transfer.overwrite = Overwrite::Never;
    }
    let is_link = |operand: &&str| shell.entry(operand) != shell.path(operand);
    let exact =
        options.has("-n -h --no-dereference") && options.operands.last().is_some_and(is_link);
    for_pairs(shell, &options, exact, |shell, source, target| {
        let (from, path) = (shell.path(source), shell.entry(target));
        if !options.has("-s --symbolic --symbolic-link") {
            return transfer.copy(shell, &from, &path);
        }
        if shell.world.is_folder(&path) || !transfer.makes_way(shell, &from, &path) {
            return Status::Failed;
        }
        let target = if options.has("-r --relative") { from } else { os::to_path(source) };
        shell.emit(Effect::Link { path, target });
        Status::Ok
    })
}

/// Perl's takes an expression and spares existing files; util-linux's takes two words and does not.
pub(super) fn rename(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    if options.has("-n --no-act --nono --dry-run") {
        return Status::Ok;
    }
    let Some((first, rest)) = options.operands.split_first() else { return Status::Failed };
    let (names, overwrites): (Vec<_>, _) = match (sed::perl_substitution(first), rest) {
        (Some(edit), files) => (
            files.iter().filter_map(|file| Some((file, edit(file)?))).collect(),
            options.has("-f --force"),
        ),
        (None, [new, files @ ..]) if !first.contains('/') => {
            let names = files.iter().map(|file| (file, file.replacen(first, new, 1)));
            (names.collect(), !options.has("-o --no-overwrite"))
        }
        _ => return shell.opaque(),
    };
    let overwrite = if overwrites { Overwrite::Always } else { Overwrite::Never };
    for (old, new) in names {
        Transfer { overwrite, backup: None }.rename(shell, &shell.entry(old), &shell.entry(&new));
    }
    Status::Unknown
}
