//! `tar`, `zip` and `unzip`.
//!
//! The text of an archive that the call makes is a list of its members, so that a later step can
//! unpack it, also through a pipe. One that is on the disk is listed by the system's own program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::selection::{Selection, part_of};
use super::transfer::{Overwrite, Transfer};
use super::{join, presence};
use crate::effect::{Author, Effect, Spelling, WriteMode};
use crate::eval::{Extent, Kind, Shell, Status, hole, pattern};
use crate::programs::git::GitAction;
use crate::programs::options::Options;
use crate::{env, os, paths, process};

/// Opens each member. A hole comes first, since an archive is a program's output.
const MEMBER: &str = "\u{100000}\0member\0";
const LISTING_TIME: Duration = Duration::from_secs(1);
const TAR_VALUED: &str = "-f --file -C --directory --cd -T --files-from -X --exclude-from --exclude \
    --strip-components --transform -I --use-compress-program -b -H --format --owner --group --mode --mtime";

pub(super) fn is_archive(text: &str) -> bool {
    text.starts_with(MEMBER)
}

/// The members of a new archive: each name in it, and the file or folder behind that.
#[derive(Default)]
struct Members(Vec<(String, PathBuf)>);

impl Members {
    fn add(&mut self, shell: &Shell, selection: &Selection, folder: &str, name: &str) {
        let top =
            shell.entry(&if name.starts_with('/') { name.to_owned() } else { join(folder, name) });
        let parts = selection.parts(shell, &top, name);
        self.0.extend(parts.iter().map(|part| (join(name, part), part_of(&top, part))));
    }

    /// Writes the archive, and says whether every member was there.
    fn pack(
        &self,
        shell: &mut Shell,
        archive: Option<&str>,
        mode: WriteMode,
        removes: bool,
    ) -> Status {
        let status = super::each(&self.0, |(_, path)| presence(shell, path));
        if archive.is_some_and(|file| !shell.can_open(&shell.path(file))) {
            return Status::Failed;
        }
        let mut text = String::new();
        let is_temporary = archive.is_some_and(|file| shell.cx.is_temporary(&shell.path(file)));
        for (name, path) in &self.0 {
            // Such an archive saves nothing, but a later step may fetch a member back from it.
            let mut copy = String::new();
            if is_temporary && !shell.cx.is_temporary(path) && shell.world.exists(path) {
                let to = paths::physical(Path::new("/tmp"))
                    .join(format!("member {}", shell.steps().len()));
                copy = os::to_text(&to);
                shell.emit(Effect::Copy { from: path.clone(), to });
            }
            let contents = shell.read(path);
            let contents = shell.narrow(&contents, Extent::Packed);
            text.extend([MEMBER, name, "\0", &os::to_text(path), "\0", &copy, "\0", &contents]);
        }
        match archive {
            Some(file) => shell.write(&shell.path(file), mode, &text, Author::Program),
            None => shell.print(&text),
        }
        for (_, path) in self.0.iter().filter(|_| removes) {
            shell.emit(Effect::Delete {
                path: path.clone(),
                recursive: true,
                spelling: Spelling::Found,
            });
        }
        status
    }
}

struct Extraction<'a> {
    folder: &'a str,
    /// Without any, every member is wanted.
    wanted: &'a [&'a str],
    selection: Selection,
    /// How many leading folders each name loses.
    strip: usize,
    overwrite: Overwrite,
    /// The program and flag that list an archive.
    lister: [&'a str; 2],
}

impl Extraction<'_> {
    fn run(&self, shell: &mut Shell, archive: &str) -> Status {
        let text = shell.read_operand(archive);
        if is_archive(&text) {
            for member in text.split(MEMBER) {
                let mut fields = member.split('\0');
                let (Some(name), Some(from)) = (fields.next(), fields.next()) else { continue };
                if let Some(to) = self.target(shell, name) {
                    let transfer = Transfer { overwrite: self.overwrite, backup: None };
                    let mut from = os::to_path(from);
                    if let Some(copy) = fields.next().filter(|copy| !copy.is_empty()) {
                        // What has been deleted since is in the copy alone.
                        let copy = os::to_path(copy);
                        if from == to || !shell.world.exists(&from) {
                            from = copy;
                        }
                    }
                    transfer.copy(shell, &from, &to);
                }
            }
        } else if self.overwrite != Overwrite::Never {
            let path = (archive != "-").then(|| shell.path(archive));
            if path.as_ref().is_some_and(|path| presence(shell, path) == Status::Failed) {
                return Status::Failed;
            }
            let on_disk = || self.list(&shell.world.on_disk(path.as_ref()?)?);
            let names = edited_in_git_archive(shell, &text).or_else(on_disk);
            for name in names.unwrap_or_else(|| self.wanted.join("\n")).lines() {
                let is_in_the_way = |to: &PathBuf| shell.world.kind(to) == Some(Kind::File);
                if let Some(to) = self.target(shell, name).filter(is_in_the_way) {
                    shell.write(&to, WriteMode::Replace, &hole::unknown(), Author::Program);
                }
            }
        }
        shell.opaque()
    }

    fn list(&self, archive: &Path) -> Option<String> {
        let [program, flag] = self.lister;
        let mut command = Command::new(env::find_program(program).filter(|_| archive.is_file())?);
        // These would add options of their own, which can name programs to run.
        command.env_remove("TAR_OPTIONS").env_remove("UNZIP").env_remove("ZIPINFO");
        let output = process::run(command.arg(flag).arg(archive), b"", LISTING_TIME).ok()?;
        Some(os::bytes_to_text(&output.stdout))
    }

    fn target(&self, shell: &Shell, name: &str) -> Option<PathBuf> {
        let name = name.trim_matches('/');
        let covers = |wanted: &&str| {
            let wanted = wanted.trim_end_matches('/');
            pattern::matches(wanted, name) || pattern::matches(&format!("{wanted}/*"), name)
        };
        let mut above = name.match_indices('/').map(|(at, _)| &name[..at]);
        let is_wanted = (self.wanted.is_empty() || self.wanted.iter().any(covers))
            && self.selection.includes(name, Kind::File)
            && above.all(|folder| self.selection.includes(folder, Kind::Folder));
        let name = name.splitn(self.strip.saturating_add(1), '/').nth(self.strip)?;
        is_wanted.then(|| shell.entry(&join(self.folder, name)))
    }
}

/// Of the members that `git archive` has put in `text`, those that have uncommitted edits here.
fn edited_in_git_archive(shell: &Shell, text: &str) -> Option<String> {
    let source = shell.sources(text, None).pop()?.path;
    shell.steps().iter().rev().find_map(|step| {
        let Effect::Git(git) = &step.effect else { return None };
        let [GitAction::Export { paths, to, .. }] = &git.actions[..] else { return None };
        let repo = git.repo.as_ref().filter(|_| *to == source)?;
        let mut edited: Vec<_> = repo.status().ok()?.changed.iter().map(|it| &it.path).collect();
        // An earlier git step, such as a pop, may have put work in any file.
        if shell.steps().iter().any(|step| matches!(&step.effect, Effect::Git(git) if git.actions.iter().any(GitAction::changes_index))) {
            edited.extend(repo.tracked_in(&repo.root).ok()?);
        }
        let members = edited.into_iter().filter(|file| paths.matches(file));
        let names = members.filter_map(|file| file.strip_prefix(&repo.root).ok());
        Some(names.map(|name| os::to_text(name) + "\n").collect())
    })
}

pub(super) fn tar(shell: &mut Shell, args: &[String]) -> Status {
    let args = with_dashes(args);
    let options = Options::parse(&args, TAR_VALUED);
    let archive = options.value("-f --file").filter(|&file| file != "-");
    let folder = options.value("-C --directory --cd").unwrap_or_default();
    let mut selection = Selection::default();
    options.values("--exclude").iter().for_each(|pattern| selection.add(false, pattern));
    options
        .values("-X --exclude-from")
        .iter()
        .for_each(|file| selection.add_from(shell, false, file));
    if options.has("--exclude-vcs") {
        selection.add(false, ".git");
    }
    if options.has("-c --create -r --append -u --update") {
        let listed = options
            .value("-T --files-from")
            .map(|file| shell.read_operand(file))
            .unwrap_or_default();
        let listed = shell.reveal(&listed);
        let mut members = Members::default();
        for name in listed
            .split(['\n', '\0'])
            .chain(options.operands.iter().copied())
            .filter(|it| !it.is_empty())
        {
            members.add(shell, &selection, folder, name);
        }
        let mode = if options.has("-c --create") { WriteMode::Replace } else { WriteMode::Append };
        return members.pack(shell, archive, mode, options.has("--remove-files"));
    }
    if options.has("--delete -A --concatenate --to-command --transform") {
        return shell.opaque();
    }
    if !options.has("-x --extract --get") || options.has("-O --to-stdout") {
        shell.print_unknown_from_stdin();
        return Status::Unknown;
    }
    let keeps = options.has("-k --keep-old-files --skip-old-files --keep-newer-files --backup");
    let extraction = Extraction {
        folder,
        wanted: &options.operands,
        selection,
        strip: options.value("--strip-components").and_then(|it| it.parse().ok()).unwrap_or(0),
        overwrite: if keeps { Overwrite::Never } else { Overwrite::Always },
        lister: ["tar", "-tf"],
    };
    extraction.run(shell, archive.unwrap_or("-"))
}

/// In `tar czf a.tgz`, each letter that takes a value takes the next argument in turn.
fn with_dashes(args: &[String]) -> Vec<String> {
    let Some((letters, rest)) = args.split_first().filter(|(first, _)| !first.starts_with('-'))
    else {
        return args.to_vec();
    };
    let mut rest = rest.iter().cloned();
    let mut spelled = Vec::new();
    for letter in letters.chars() {
        spelled.push(format!("-{letter}"));
        spelled.extend("fCTXIbH".contains(letter).then(|| rest.next()).flatten());
    }
    spelled.extend(rest);
    spelled
}

/// Takes `-x` and the patterns after it out of the arguments of `zip` or `unzip`.
fn without_exclusions(args: &[String]) -> (Vec<String>, Selection) {
    let (mut rest, mut selection, mut excludes) = (Vec::new(), Selection::default(), false);
    for arg in args {
        if arg.starts_with('-') {
            excludes = arg == "-x" || arg == "--exclude";
        }
        match excludes {
            true if arg.starts_with('-') => {}
            true => selection.add(false, arg),
            false => rest.push(arg.clone()),
        }
    }
    (rest, selection)
}

pub(super) fn zip(shell: &mut Shell, args: &[String]) -> Status {
    let (args, selection) = without_exclusions(args);
    let options = Options::parse(&args, "-P --password -b -n -t -Z");
    let Some((archive, names)) =
        options.operands.split_first().filter(|_| !options.has("-d -i -@ -R"))
    else {
        return shell.opaque();
    };
    let mut members = Members::default();
    for name in names {
        if options.has("-r --recurse-paths") || !shell.world.is_folder(&shell.path(name)) {
            members.add(shell, &selection, "", name);
        }
    }
    let file = if super::base_name(archive).contains('.') {
        (*archive).to_owned()
    } else {
        format!("{archive}.zip")
    };
    // It adds to an archive that is there.
    members.pack(
        shell,
        (*archive != "-").then_some(&file),
        WriteMode::Append,
        options.has("-m --move"),
    )
}

pub(super) fn unzip(shell: &mut Shell, args: &[String]) -> Status {
    let (args, selection) = without_exclusions(args);
    let options = Options::parse(&args, "-d -P");
    let Some((archive, wanted)) =
        options.operands.split_first().filter(|_| !options.has("-l -t -v -p -c -z -Z"))
    else {
        return shell.report();
    };
    let overwrites = options.has("-o") || (!options.has("-n") && super::prompt_is_answered(shell));
    let extraction = Extraction {
        folder: options.value("-d").unwrap_or_default(),
        wanted,
        selection,
        strip: 0,
        overwrite: if overwrites { Overwrite::Always } else { Overwrite::Never },
        lister: ["unzip", "-Z1"],
    };
    extraction.run(shell, archive)
}
