//! Subcommands that work on files, the index and the stash.

use super::invocation::Git;
use super::{Clean, GitAction, Overwrite, Pathspec, Reach, ResetMode, Restore, Stash, Switch};
use super::{GitEffect, nested, output, perform};
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Kind, Status, hole};
use crate::programs::files::patch::added_by_file;
use crate::programs::files::presence;
use crate::programs::options::Options;

const PATHS_FILE: &str = "--pathspec-from-file";

pub(super) fn add(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, PATHS_FILE);
    let reach = match () {
        () if options.has("-u --update") => Reach::Tracked,
        () if options.has("-f --f[orce]") => Reach::Ignored,
        () => Reach::Untracked,
    };
    // Git will not look through a symlink.
    let is_link = |operand: &&str| {
        let entry = git.shell.entry(operand.trim_end_matches('/'));
        operand.ends_with('/')
            && entry.starts_with(git.top())
            && git.shell.world.kind(&entry) == Some(Kind::Link)
    };
    if options.operands.iter().any(is_link) {
        return Status::Failed;
    }
    let takes_all = options.has("-A --all -u --update");
    let paths = git
        .given_paths(&options, &options.operands)
        .or_else(|| takes_all.then(|| git.everything()));
    // These store no contents, or only what somebody chooses.
    let paths = paths.filter(|_| {
        !options.has("-N --intent-to-add -p --patch -i --interactive -e --edit --refresh")
    });
    perform(
        git,
        paths.map(|paths| GitAction::Add { paths, reach }).into_iter().collect(),
        Status::Ok,
    )
}

pub(super) fn restore(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-s --so[urce] --pathspec-from-file");
    let index = options.has("-S --sta[ged]");
    let files = !index || options.has("-W --w[orktree]");
    let source = options
        .value("-s --so[urce]")
        .or(index.then_some("HEAD"))
        .map(|name| git.expand_previous(name));
    let paths = git.given_paths(&options, &options.operands);
    let Some(paths) = paths.or_else(|| options.has("-p --patch").then(|| git.everything())) else {
        return Status::Failed;
    };
    let restore = Restore { source, paths, index, files, overlay: options.has("--overlay") };
    perform_restore(git, &options, restore)
}

/// Records a restore, and the same in each submodule if the options ask for that.
pub(super) fn perform_restore(git: &mut Git, options: &Options, restore: Restore) -> Status {
    if restore.files {
        nested::recurse(git, options, &restore.paths);
    }
    perform(git, vec![GitAction::Restore(restore)], Status::Ok)
}

pub(super) fn reset(git: &mut Git, args: &[String]) -> Status {
    const MODES: [(&str, ResetMode); 5] = [
        ("--so[ft]", ResetMode::Soft),
        ("--mi[xed]", ResetMode::Mixed),
        ("--k[eep]", ResetMode::Keep),
        ("--me[rge]", ResetMode::Merge),
        ("--h[ard]", ResetMode::Hard),
    ];
    let options = Options::parse(args, PATHS_FILE);
    let mode_of =
        |flag: &crate::programs::options::Flag| MODES.iter().find(|(name, _)| flag.is(name));
    let mode =
        options.flags.iter().rev().find_map(mode_of).map_or(ResetMode::Mixed, |&(_, mode)| mode);
    let (revision, operands) = git.revision_and_paths(&options);
    let to = git.expand_previous(revision.unwrap_or("HEAD"));
    let action = match git.given_paths(&options, operands) {
        Some(_) if mode != ResetMode::Mixed => return Status::Failed,
        Some(paths) => GitAction::Restore(Restore {
            source: Some(to),
            files: false,
            ..Restore::everything(paths)
        }),
        None => GitAction::Reset { to, mode },
    };
    if mode == ResetMode::Hard {
        nested::recurse(git, &options, &git.everything());
    }
    let is_sure = revision.is_none_or(|name| name.starts_with("HEAD"));
    perform(git, vec![action], if is_sure { Status::Ok } else { Status::Unknown })
}

pub(super) fn clean(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-e --e[xclude]");
    if options.has("-n --d[ry-run] -h") {
        git.shell.print_unknown();
        return Status::Ok;
    }
    let forces = options.flags.iter().filter(|flag| flag.is("-f --f[orce]")).count();
    let asks = options.has("-i --interactive");
    // Without a terminal, its menu gets an answer only from a pipe.
    if asks && git.shell.stdin().is_empty() {
        git.shell.print_unknown();
        return Status::Ok;
    }
    if forces == 0 && !asks && git.flag_setting("clean.requireForce") != Some(false) {
        return Status::Failed;
    }
    let clean = Clean {
        paths: git.paths(&options.operands),
        folders: options.has("-d") || !options.operands.is_empty(),
        nested_repositories: forces > 1,
        untracked: !options.has("-X"),
        ignored: options.has("-x -X"),
        excludes: options.values("-e --e[xclude]").join("\n"),
    };
    perform(git, vec![GitAction::Clean(clean)], Status::Ok)
}

pub(super) fn remove(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, PATHS_FILE);
    let is_folder = |operand: &&str| {
        let path = git.shell.entry(operand);
        git.shell.world.is_folder(&path) && !git.shell.world.exists(&path.join(".git"))
    };
    if !options.has("-r") && options.operands.iter().any(is_folder) {
        return Status::Failed;
    }
    let Some(paths) = git.given_paths(&options, &options.operands) else { return Status::Failed };
    let (force, keep_files) = (options.has("-f --f[orce]"), options.has("--c[ached]"));
    perform(git, vec![GitAction::Remove { paths, force, keep_files }], Status::Unknown)
}

pub(super) fn rename(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let Some((target, sources @ [_, ..])) = options.operands.split_last() else {
        return Status::Failed;
    };
    let (target, mut status) = (git.shell.entry(target), Status::Ok);
    for source in sources {
        let from = git.shell.entry(source);
        let to = match from.file_name() {
            Some(name) if git.shell.world.is_folder(&target) => target.join(name),
            _ => target.clone(),
        };
        if from == to || presence(git.shell, &from) == Status::Failed {
            return Status::Failed;
        }
        if git.shell.world.exists(&to)
            && (!options.has("-f --f[orce]") || git.shell.world.is_folder(&to))
        {
            status = Status::Unknown;
            continue;
        }
        git.shell.emit(Effect::Move { from: from.clone(), to: to.clone() });
        perform(git, vec![GitAction::Rename { from, to }], status);
    }
    status
}

pub(super) fn read_tree(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    // A merge refuses to lose anything, and these leave the real index as it is.
    let is_safe = options.has("-m -n --dr[y-run] --prefix --index-output")
        || git.shell.var("GIT_INDEX_FILE").is_some();
    let source = Some(
        options.operands.last().map_or_else(hole::unknown, |&tree| tree.replace("^{tree}", "")),
    );
    let restore =
        Restore { source, files: options.has("-u"), ..Restore::everything(git.everything()) };
    perform(
        git,
        if is_safe { Vec::new() } else { vec![GitAction::Restore(restore)] },
        Status::Unknown,
    )
}

pub(super) fn checkout_index(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "--prefix --stage");
    let listed = if options.has("--stdin") { git.shell.stdin() } else { String::new() };
    let listed = listed.split(['\n', '\0']).filter(|name| !name.is_empty());
    let operands: Vec<_> = options.operands.iter().copied().chain(listed).collect();
    if !options.has("-f --f[orce]")
        || options.has("--prefix --temp")
        || (operands.is_empty() && !options.has("-a --all"))
    {
        return perform(git, Vec::new(), Status::Unknown);
    }
    perform_restore(git, &options, from_index(git.paths(&operands)))
}

pub(super) fn from_index(paths: Pathspec) -> Restore {
    Restore { source: None, paths, index: false, files: true, overlay: true }
}

pub(super) fn apply(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-p -C --directory --include --exclude --whitespace");
    let operands = if options.operands.is_empty() { &["-"] } else { &options.operands[..] };
    let mut actions = Vec::new();
    for operand in operands {
        let text = git.shell.read_operand(operand);
        // A diff that the call spells out is an edit by hand.
        if !hole::has_holes(&text) && !options.has("--cached --directory") {
            for (file, added) in added_by_file(&text, Some(1)) {
                git.shell.write(&git.shell.path(file), WriteMode::Edit, &added, Author::Hand);
            }
        }
        let named = (*operand != "-").then(|| git.shell.path(operand));
        let patches = named.map_or_else(|| git.shell.files_in(&text), |file| vec![file]);
        let reverse = options.has("-R --reverse");
        actions.extend(patches.into_iter().map(|patch| GitAction::ApplyPatch { patch, reverse }));
    }
    if options.has("--cached --include --exclude --directory") {
        actions.clear();
    }
    perform(git, actions, Status::Unknown)
}

pub(super) fn stash(git: &mut Git, args: &[String]) -> Status {
    let (verb, rest) = match args.split_first() {
        Some((verb, rest)) if !verb.starts_with('-') => (verb.as_str(), rest),
        _ => ("push", args),
    };
    let options = Options::parse(rest, "-m --message --pathspec-from-file");
    let entry = |at: usize| match options.operands.get(at) {
        None => "stash@{0}".to_owned(),
        Some(number) if number.parse::<usize>().is_ok() => format!("stash@{{{number}}}"),
        Some(&name) => name.to_owned(),
    };
    let pop = |at| {
        [
            GitAction::ApplyStash { entry: entry(at) },
            GitAction::DropStash { entry: entry(at), once_applied: true },
        ]
    };
    let actions = match verb {
        "push" | "save" => {
            return push_stash(git, &options, if verb == "push" { &options.operands } else { &[] });
        }
        "show" => return output::show_stash(git, &options, entry(0)),
        "create" => {
            git.emit(Vec::new());
            git.shell.print(&format!("{}\n", created_at(git.shell.steps().len() - 1)));
            return Status::Unknown;
        }
        "store" if is_just_created(git, &options.operands) => vec![GitAction::Stash(Stash {
            paths: git.everything(),
            reach: Reach::Tracked,
            keep_index: false,
            only_staged: false,
            has_paths: false,
            keep_files: true,
        })],
        "apply" => vec![GitAction::ApplyStash { entry: entry(0) }],
        "pop" => pop(0).into(),
        "drop" => vec![GitAction::DropStash { entry: entry(0), once_applied: false }],
        "clear" => {
            vec![GitAction::DeleteRef { name: "refs/stash".into(), overwrite: Overwrite::Always }]
        }
        "branch" => {
            let Some(&branch) = options.operands.first() else { return Status::Failed };
            let (branch, start) = (Some(branch.to_owned()), Some(entry(1) + "^"));
            let switch =
                Switch { branch, start, reset_branch: false, discard_changes: false, force: false };
            [super::branches::note_switch(git, switch)].into_iter().chain(pop(1)).collect()
        }
        _ => Vec::new(),
    };
    perform(git, actions, Status::Unknown)
}

/// Stands for the id that `git stash create` prints at this step.
fn created_at(step: usize) -> String {
    format!("{}stash-{step}", hole::UNKNOWN)
}

/// Whether the operand is a stash of this work tree as it is now.
fn is_just_created(git: &Git, operands: &[&str]) -> bool {
    let last = git.shell.steps().iter().rfind(|step| step.effect.may_change_files());
    last.is_some_and(|step| {
        let is_here = |it: &GitEffect| it.repo.as_ref().is_some_and(|repo| repo.root == git.top());
        operands == [created_at(step.index)]
            && matches!(&step.effect, Effect::Git(it) if is_here(it))
    })
}

fn push_stash(git: &mut Git, options: &Options, operands: &[&str]) -> Status {
    let reach = match () {
        () if options.has("-a --all") => Reach::Ignored,
        () if options.has("-u --inc[lude-untracked]") => Reach::Untracked,
        () => Reach::Tracked,
    };
    let given = git.given_paths(options, operands);
    let (has_paths, paths) = (given.is_some(), given.unwrap_or_else(|| git.everything()));
    let (keep_index, only_staged) = (options.has("-k --keep[-index]"), options.has("-S --staged"));
    let stash = GitAction::Stash(Stash {
        paths,
        reach,
        keep_index,
        only_staged,
        has_paths,
        keep_files: false,
    });
    perform(git, if options.has("-p --patch") { Vec::new() } else { vec![stash] }, Status::Ok)
}
