//! Subcommands that make, move, delete and switch between refs.

use super::files::{from_index, perform_restore};
use super::invocation::Git;
use super::state::Checkout;
use super::{GitAction, Overwrite, Restore, Switch, nested, perform};
use crate::eval::{Status, hole};
use crate::programs::options::Options;

const BRANCH_VALUES: &str = "-u --set-upstream-to --sort --format --points-at";
const TAG_VALUES: &str =
    "-m --message -F --file -u --local-user --sort --format --cleanup --trailer";
const FORCE: &str = "-f --f[orce]";

/// Whether `git branch` or `git tag` only lists.
pub(super) fn only_lists(name: &str, args: &[String]) -> bool {
    const FILTERS: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";
    let options = Options::parse(args, if name == "tag" { TAG_VALUES } else { BRANCH_VALUES });
    !options.has("-d -D --de[lete] -m -M --move -c -C --copy -u --set-upstream-to --unset-upstream --edit-description")
        && (options.operands.is_empty() || options.has(FILTERS) || (name == "tag" && options.has("-n -v --verify")))
}

pub(super) fn checkout(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-b -B --orphan --pathspec-from-file");
    if options.has("-b -B --orphan -d --detach -t --track") {
        return switch_to(git, &options, "-b", "-B");
    }
    let (revision, operands) = git.revision_and_paths(&options);
    let paths = git
        .given_paths(&options, operands)
        .or_else(|| options.has("-p --patch").then(|| git.everything()));
    let Some(paths) = paths else { return switch_to(git, &options, "-b", "-B") };
    let source = revision.map(|name| git.expand_previous(name));
    let restore = Restore {
        index: source.is_some(),
        source,
        overlay: !options.has("--no-overlay"),
        ..from_index(paths)
    };
    perform_restore(git, &options, restore)
}

pub(super) fn switch(git: &mut Git, args: &[String]) -> Status {
    let mut options = Options::parse(args, "-c --create -C --force-create --orphan");
    // Unlike `checkout`, it leaves the files alone when it only names the present commit.
    if options.operands.is_empty() {
        options.flags.retain(|flag| !flag.is("-f --f[orce] --discard[-changes]"));
    }
    switch_to(git, &options, "-c --create", "-C --force-create")
}

fn switch_to(git: &mut Git, options: &Options, create: &str, reset: &str) -> Status {
    let target = options.operands.first().map(|name| git.expand_previous(name));
    let from_remote =
        || Some(target.as_ref().filter(|_| options.has("-t --track"))?.split_once('/')?.1);
    let created = options
        .value(create)
        .or(options.value(reset))
        .or(options.value("--orphan"))
        .or_else(from_remote);
    let (branch, start) = match (created.map(str::to_owned), target) {
        (Some(branch), start) => (Some(branch), start.or(Some("HEAD".into()))),
        (None, start) if options.has("-d --detach") => (None, start.or(Some("HEAD".into()))),
        (None, Some(name)) if name != "HEAD" && is_branch(git, &name) => (Some(name), None),
        (None, Some(revision)) if revision != "HEAD" => (None, Some(revision)),
        (None, _) if options.has(FORCE) => {
            return perform_restore(git, options, Restore::everything(git.everything()));
        }
        (None, _) => return perform(git, Vec::new(), Status::Unknown),
    };
    let discard_changes = options.has("-f --f[orce] --discard[-changes]");
    if discard_changes {
        nested::recurse(git, options, &git.everything());
    }
    let action = note_switch(
        git,
        Switch {
            branch,
            start,
            reset_branch: options.has(reset),
            discard_changes,
            force: options.has(FORCE),
        },
    );
    perform(git, vec![action], Status::Unknown)
}

/// A name that git does not know yet is taken for a branch, which a fetch may bring.
fn is_branch(git: &Git, name: &str) -> bool {
    git.has_ref(&format!("refs/heads/{name}"))
        || !(name.contains(['~', '^', '{'])
            || git.has_ref(&format!("refs/tags/{name}"))
            || git
                .repo()
                .is_some_and(|repo| repo.resolve(name).is_ok_and(|commit| commit.is_some())))
}

pub(super) fn note_switch(git: &mut Git, switch: Switch) -> GitAction {
    let (top, state) = (git.top(), &mut git.shell.world.git);
    state.switch(&top, switch.branch.clone().map_or(Checkout::Detached, Checkout::Branch));
    state.edit().new_refs.extend(switch.branch.iter().map(|branch| format!("refs/heads/{branch}")));
    GitAction::Switch(switch)
}

pub(super) fn branch(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, BRANCH_VALUES);
    let names: Vec<_> = options.operands.iter().map(|name| git.expand_previous(name)).collect();
    let force = options.has("-f --f[orce] -D -M -C");
    let overwrite = if force { Overwrite::UnlessCheckedOut } else { Overwrite::IfSafe };
    let full = |name: &str| format!("refs/heads/{name}");
    let actions = match &names[..] {
        _ if options
            .has("-r --remotes -u --set-upstream-to --unset-upstream --edit-description") =>
        {
            Vec::new()
        }
        _ if options.has("-d -D --de[lete]") => {
            names.iter().map(|name| GitAction::DeleteRef { name: full(name), overwrite }).collect()
        }
        [from @ .., to] if options.has("-m -M --move -c -C --copy") => {
            let (from, keep_old) = (from.first().cloned(), options.has("-c -C --copy"));
            if !keep_old && from.as_ref().is_none_or(|from| git.branches().contains(from)) {
                let top = git.top();
                git.shell.world.git.switch(&top, Checkout::Branch(to.clone()));
            }
            git.shell.world.git.edit().new_refs.insert(full(to));
            vec![GitAction::RenameBranch { from, to: to.clone(), force, keep_old }]
        }
        [name, start @ ..] => {
            return create(git, full(name), start.first().map(String::as_str), overwrite);
        }
        [] => Vec::new(),
    };
    perform(git, actions, Status::Unknown)
}

pub(super) fn tag(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, TAG_VALUES);
    let full = |name: &str| format!("refs/tags/{name}");
    match &options.operands[..] {
        [name, start @ ..] if !options.has("-d --de[lete]") => {
            let overwrite = if options.has(FORCE) { Overwrite::Always } else { Overwrite::IfSafe };
            create(git, full(name), start.first().copied(), overwrite)
        }
        names => {
            let delete = |name: &&str| GitAction::DeleteRef {
                name: full(name),
                overwrite: Overwrite::Always,
            };
            perform(git, names.iter().map(delete).collect(), Status::Unknown)
        }
    }
}

pub(super) fn create(
    git: &mut Git,
    name: String,
    start: Option<&str>,
    overwrite: Overwrite,
) -> Status {
    git.shell.world.git.edit().new_refs.insert(name.clone());
    let to = start.unwrap_or("HEAD").to_owned();
    perform(git, vec![GitAction::SetRef { name, to, overwrite }], Status::Unknown)
}

pub(super) fn update_ref(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-m");
    let overwrite = Overwrite::Always;
    let action = |words: &[&str]| match *words {
        ["delete", name, ..] => Some(GitAction::DeleteRef { name: name.to_owned(), overwrite }),
        ["update" | "create", name, to, ..] => {
            Some(GitAction::SetRef { name: name.to_owned(), to: to.to_owned(), overwrite })
        }
        [line] if hole::has_holes(line) => {
            Some(GitAction::DeleteRef { name: format!("refs/{line}"), overwrite })
        }
        _ => None,
    };
    let actions = if options.has("--stdin") {
        let script = git.shell.stdin();
        let script = git.shell.code(&script).unwrap_or_else(hole::unknown);
        script.lines().filter_map(|line| action(&line.split(' ').collect::<Vec<_>>())).collect()
    } else {
        let verb = if options.has("-d") { "delete" } else { "update" };
        action(&[&[verb], &options.operands[..]].concat()).into_iter().collect()
    };
    perform(git, actions, Status::Unknown)
}
