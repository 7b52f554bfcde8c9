//! Subcommands that make commits, give up on making them, or throw old ones away.

use super::branches::note_switch;
use super::invocation::Git;
use super::{Commit, GitAction, Reach, ResetMode, Switch, harmless, output, perform};
use crate::eval::Status;
use crate::programs::options::Options;
use crate::repo::history::Operation;

pub(super) fn commit(git: &mut Git, args: &[String]) -> Status {
    const VALUES: &str = "-m --message -F --file -C --reuse-message -c --reedit-message --fixup \
        --squash --author --date -t --template --cleanup --trailer --pathspec-from-file -S? -u?";
    let options = Options::parse(args, VALUES);
    if options.has("--dr[y-run] --short --porcelain") {
        return git.shell.report();
    }
    let given = git.given_paths(&options, &options.operands);
    let staged = given.clone().or_else(|| options.has("-a --all").then(|| git.everything()));
    let skip = options.has("-n").then_some(GitAction::SkipHooks);
    let add = staged.map(|paths| GitAction::Add { paths, reach: Reach::Tracked });
    let only = given.filter(|_| !options.has("-i --include"));
    let commit = GitAction::Commit(Commit {
        amend: options.has("--amend"),
        only,
        stages: add.is_some(),
        may_be_empty: options.has("--amend --allow-empty --fixup -p --patch --interactive"),
        runs_hooks: !options.has("-n --no-verify"),
    });
    perform(git, skip.into_iter().chain(add).chain([commit]).collect(), Status::Unknown)
}

pub(super) fn merge(git: &mut Git, args: &[String]) -> Status {
    let options =
        Options::parse(args, "-m -F --file -s --strategy -X --strategy-option --into-name -S?");
    let revisions = options.operands.iter().map(|name| git.expand_previous(name));
    let actions = if options.has("--ab[ort]") {
        give_up(Operation::Merge, ResetMode::Merge)
    } else if options.has("--squash --no-commit") {
        revisions
            .map(|name| GitAction::Pick { revisions: format!("HEAD..{name}"), commit: false })
            .collect()
    } else {
        let may_stash = options.has("--autostash") || git.own_setting("merge.autoStash").is_some();
        revisions.map(|revision| GitAction::Join { revision, may_stash }).collect()
    };
    perform(git, actions, Status::Unknown)
}

pub(super) fn rebase(git: &mut Git, args: &[String]) -> Status {
    let options =
        Options::parse(args, "--onto -x --exec -s --strategy -X --strategy-option -C -S?");
    let mut actions = Vec::new();
    if options.has("--ab[ort] --skip") {
        actions = give_up(Operation::Rebase, ResetMode::Hard);
    }
    if options.has("--ab[ort]") {
        // The commits made so far go too, with any conflicts resolved in them.
        actions.push(GitAction::LeaveRebase);
    }
    if let Some(&branch) = options.operands.get(1).filter(|&&branch| branch != "HEAD") {
        let switch = Switch {
            branch: Some(branch.to_owned()),
            start: None,
            reset_branch: false,
            discard_changes: false,
            force: false,
        };
        actions.push(note_switch(git, switch));
    }
    let base = options.value("--onto").or(options.operands.first().copied());
    actions.extend(
        base.map(|name| GitAction::Join { revision: git.expand_previous(name), may_stash: true }),
    );
    perform(git, actions, Status::Unknown);
    for code in options.values("-x --exec") {
        run_at_top(git, |shell| shell.run_shell(code, &[]));
    }
    Status::Unknown
}

pub(super) fn cherry_pick(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-m --mainline --strategy -X --strategy-option -S?");
    let pick = |name: &&str| {
        let revisions =
            if name.contains("..") { (*name).to_owned() } else { format!("{name}^..{name}") };
        GitAction::Pick { revisions, commit: !options.has("-n --no-commit") }
    };
    let actions = match options.has("--ab[ort] --skip") {
        true => give_up(Operation::CherryPick, ResetMode::Merge),
        false => options.operands.iter().map(pick).collect(),
    };
    perform(git, actions, Status::Unknown)
}

pub(super) fn revert(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let actions = match () {
        () if options.has("--ab[ort] --skip") => give_up(Operation::Revert, ResetMode::Merge),
        () if options.has("-n --no-commit") => vec![GitAction::Begin(Operation::Revert)],
        () => vec![GitAction::Join { revision: "HEAD".into(), may_stash: true }],
    };
    perform(git, actions, Status::Unknown)
}

pub(super) fn am(git: &mut Git, args: &[String]) -> Status {
    if Options::parse(args, "").has("--ab[ort] --skip") {
        return perform(git, give_up(Operation::Rebase, ResetMode::Merge), Status::Unknown);
    }
    harmless(git)
}

fn give_up(operation: Operation, mode: ResetMode) -> Vec<GitAction> {
    vec![GitAction::During(operation), GitAction::Reset { to: "HEAD".into(), mode }]
}

pub(super) fn bisect(git: &mut Git, args: &[String]) -> Status {
    harmless(git);
    if let Some(("run", command)) = args.split_first().map(|(verb, rest)| (verb.as_str(), rest)) {
        run_at_top(git, |shell| shell.run(command));
    }
    Status::Unknown
}

/// Git runs the command any number of times, at the top of the work tree.
fn run_at_top(git: &mut Git, command: impl FnOnce(&mut crate::eval::Shell) -> Status) {
    let top = git.top();
    git.shell.maybe(|shell| {
        shell.subshell(|shell| {
            shell.set_cwd(&top);
            command(shell)
        })
    });
}

pub(super) fn reflog(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "--expire --expire-unreachable");
    let actions = match options.operands.split_first() {
        Some((&"expire" | &"delete" | &"drop", _)) if options.has("-n --dr[y-run]") => Vec::new(),
        Some((&"expire", _))
            if !options.values("--expire --expire-unreachable").into_iter().any(is_now) =>
        {
            Vec::new()
        }
        Some((&"expire" | &"drop", _)) => vec![GitAction::ExpireReflog],
        Some((&"delete", entries)) => entries
            .iter()
            .map(|&entry| GitAction::DropStash { entry: entry.to_owned(), once_applied: false })
            .collect(),
        // Any other operand is a ref whose log is shown.
        _ => return output::read(git, &["reflog".into()]),
    };
    perform(git, actions, Status::Unknown)
}

pub(super) fn gc(git: &mut Git, args: &[String]) -> Status {
    let is_set_to_now = |key: &str| git.own_setting(key).is_some_and(|age| is_now(&age));
    let expires = is_set_to_now("gc.reflogExpire") || is_set_to_now("gc.reflogExpireUnreachable");
    let prunes = Options::parse(args, "")
        .value("--p[rune]")
        .map_or_else(|| is_set_to_now("gc.pruneExpire"), is_now);
    let actions =
        [expires.then_some(GitAction::ExpireReflog), prunes.then_some(GitAction::PruneNow)];
    perform(git, actions.into_iter().flatten().collect(), Status::Unknown)
}

pub(super) fn prune(git: &mut Git, args: &[String]) -> Status {
    if Options::parse(args, "--expire").value("--expire").is_none_or(is_now) {
        return perform(git, vec![GitAction::PruneNow], Status::Unknown);
    }
    harmless(git)
}

/// Whether a cut-off date spares nothing that is recent.
fn is_now(age: &str) -> bool {
    matches!(age, "now" | "all" | "0")
        || age.starts_with("0.")
        || age.contains("second")
        || age.contains("minute")
}

pub(super) fn filter(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    if options.has("-f --f[orce]") && !options.has("--dr[y-run] --analyze") {
        return perform(git, vec![GitAction::FilterHistory], Status::Unknown);
    }
    harmless(git)
}
