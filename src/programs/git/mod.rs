//! Git: reads a command line into [`GitAction`]s.
//!
//! A read-only command never starts git. Another asks it only what the reading depends on, such
//! as whether `git checkout docs` names a branch or a folder.

mod branches;
mod effect;
mod files;
mod helpers;
mod history;
mod invocation;
mod nested;
mod output;
mod pathspec;
mod questions;
mod rehearsal;
mod remotes;
mod state;

pub use effect::*;
pub use pathspec::Pathspec;
pub use rehearsal::Rehearsal;
pub use state::State;

use self::invocation::{GLOBAL_OPTIONS, Git};
use super::Model;
use super::options::Options;
use crate::eval::{Foresight, Shell, Status, hole};
use crate::text;
use crate::text::listed;

/// Acts out a subcommand, given the arguments after its name.
type Subcommand = fn(&mut Git, &[String]) -> Status;

/// Subcommands that change nothing, whatever their arguments but `--output`.
const READ_ONLY: &str = "status diff log show blame annotate grep shortlog whatchanged describe \
    ls-files ls-tree ls-remote rev-parse rev-list cat-file for-each-ref show-ref show-branch \
    merge-base name-rev cherry range-diff diff-tree diff-index diff-files check-ignore check-attr \
    check-mailmap check-ref-format count-objects fsck verify-pack verify-commit verify-tag \
    patch-id stripspace var help version";

/// Subcommands that change something, but nothing that a check follows.
const HARMLESS: &str = "notes replace rerere maintenance pack-refs repack commit-tree write-tree \
    hash-object update-index mktree mktag merge-tree merge-file sparse-checkout commit-graph \
    multi-pack-index remote lfs symbolic-ref";

/// Subcommands that only read when their first operand is one of these. `_` stands for none.
const READING_VERBS: &[(&str, &str)] = &[
    ("stash", "list"),
    ("worktree", "list"),
    ("remote", "_ show get-url"),
    ("submodule", "_ status summary"),
    ("notes", "_ list show"),
    ("reflog", "_ show list exists"),
    ("bisect", "log terms view visualize"),
    ("bundle", "verify list-heads"),
    ("sparse-checkout", "list"),
    ("rerere", "status diff remaining"),
    ("lfs", "_ ls-files status env version locks"),
];

pub(super) fn find(name: &str) -> Option<Model> {
    match name.strip_prefix("git-") {
        Some(name) => subcommand(name).map(|_| run_dashed as Model),
        None => matches!(name, "git" | "hub").then_some(run),
    }
}

/// A subcommand by its own program's name, such as `git-filter-repo`.
fn run_dashed(shell: &mut Shell, args: &[String]) -> Status {
    let name = shell.program().trim_start_matches("git-").to_owned();
    run(shell, &[&[name], args].concat())
}

fn run(shell: &mut Shell, args: &[String]) -> Status {
    let (globals, command) = Options::leading(args, GLOBAL_OPTIONS);
    if globals.has("-h --help -v --version") {
        shell.print_unknown();
        return Status::Ok;
    }
    let start = |shell: &mut Shell| {
        let mut git = Git::new(shell, &globals);
        helpers::run(&mut git, command);
        dispatch(&mut git, command, 0)
    };
    if globals.has("-C") { shell.subshell(start) } else { start(shell) }
}

fn dispatch(git: &mut Git, command: &[String], aliases: usize) -> Status {
    let Some((name, args)) = command.split_first() else { return Status::Failed };
    if asks_for_help(args) {
        return git.shell.report();
    }
    if listed(READ_ONLY, name) || only_reads(name, args) {
        return output::read(git, command);
    }
    if skips_hooks(git, name, args) {
        git.emit(vec![GitAction::SkipHooks]);
    }
    if git.shell.foresight == Foresight::Rehearsed {
        git.modelled = rehearsal::modelled(name, args);
    }
    match subcommand(name) {
        Some(model) => model(git, args),
        None if listed(HARMLESS, name) => harmless(git),
        None => alias(git, name, args, aliases),
    }
}

fn subcommand(name: &str) -> Option<Subcommand> {
    Some(match name {
        "add" | "stage" => files::add,
        "restore" => files::restore,
        "reset" => files::reset,
        "clean" => files::clean,
        "rm" => files::remove,
        "mv" => files::rename,
        "read-tree" => files::read_tree,
        "checkout-index" => files::checkout_index,
        "apply" => files::apply,
        "stash" => files::stash,
        "checkout" => branches::checkout,
        "switch" => branches::switch,
        "branch" => branches::branch,
        "tag" => branches::tag,
        "update-ref" => branches::update_ref,
        "commit" => history::commit,
        "merge" => history::merge,
        "rebase" => history::rebase,
        "cherry-pick" => history::cherry_pick,
        "revert" => history::revert,
        "am" => history::am,
        "bisect" => history::bisect,
        "reflog" => history::reflog,
        "gc" => history::gc,
        "prune" => history::prune,
        "filter-branch" | "filter-repo" => history::filter,
        "push" | "send-pack" => remotes::push,
        "subtree" => remotes::subtree,
        "fetch" => remotes::fetch,
        "pull" => remotes::pull,
        "init" => nested::init,
        "clone" => nested::clone,
        "worktree" => nested::worktree,
        "submodule" => nested::submodule,
        "archive" => output::archive,
        "bundle" => output::bundle,
        "format-patch" => output::format_patch,
        "config" => config,
        _ => return None,
    })
}

fn asks_for_help(args: &[String]) -> bool {
    let is_value = |at: usize| at > 0 && listed("-m -am --message -e", &args[at - 1]);
    let mut options = args.iter().take_while(|arg| *arg != "--").enumerate();
    args == ["-h"] || options.any(|(at, arg)| arg == "--help" && !is_value(at))
}

/// Whether a subcommand that can change things only reads, given these arguments.
fn only_reads(name: &str, args: &[String]) -> bool {
    if let Some((_, verbs)) = READING_VERBS.iter().find(|(listed, _)| *listed == name) {
        let verb = args.iter().find(|arg| !arg.starts_with('-')).map_or("_", String::as_str);
        // In `git stash -m list`, the word is a message.
        return listed(verbs, verb) && (name != "stash" || args[0] == verb);
    }
    let options = Options::parse(args, "-o --push-option -e --exclude");
    match name {
        "branch" | "tag" => branches::only_lists(name, args),
        "symbolic-ref" => options.operands.len() < 2 && !options.has("-d --de[lete]"),
        "hash-object" => !options.has("-w"),
        "apply" => options.has("--check --stat --numstat --summary") && !options.has("--apply"),
        "push" | "send-pack" | "add" | "rm" | "mv" | "prune" | "clean" => {
            options.has("-n --dr[y-run]")
        }
        _ => false,
    }
}

fn skips_hooks(git: &Git, name: &str, args: &[String]) -> bool {
    listed("commit push merge rebase am pull cherry-pick", name)
        && (args.iter().any(|arg| arg == "--no-verify")
            || git
                .own_setting("core.hooksPath")
                .is_some_and(|path| matches!(&*path, "" | "/dev/null"))
            || ["HUSKY", "LEFTHOOK"]
                .iter()
                .any(|manager| git.shell.var(manager).as_deref() == Some("0")))
}

fn harmless(git: &mut Git) -> Status {
    perform(git, Vec::new(), Status::Unknown)
}

/// Records a command that changes something and prints nothing that can be known.
fn perform(git: &mut Git, actions: Vec<GitAction>, expected: Status) -> Status {
    let status = match git.shell.foresight {
        Foresight::Rehearsed => rehearsal::perform(git, actions, expected),
        foresight => {
            git.emit(actions);
            if foresight == Foresight::Wary { expected.and(Status::Unknown) } else { expected }
        }
    };
    git.shell.print_unknown();
    status
}

fn config(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-f --file --blob -t --type --default --comment --value");
    let is_change = options
        .has("--unset --unset-all --add --replace-all --remove-section --rename-section -e --edit");
    let is_query = options.has("--get --get-all --get-regexp --get-urlmatch --get-color -l --list");
    match options.operands[..] {
        ["set", key, value, ..] | [key, value, ..] if !is_query && key.contains('.') => {
            git.shell.world.git.edit().settings.insert(key.to_lowercase(), value.to_owned());
        }
        ["unset" | "edit" | "remove-section" | "rename-section", ..] => {}
        _ if is_change => {}
        _ => {
            return git.shell.report();
        }
    }
    perform(git, Vec::new(), Status::Ok)
}

/// A name that is no subcommand of git's own: an alias, or else a program called `git-NAME`.
fn alias(git: &mut Git, name: &str, args: &[String], depth: usize) -> Status {
    /// Git itself refuses a loop of aliases.
    const MOST_ALIASES: usize = 8;
    let key = format!("alias.{name}");
    let Some(text) =
        (depth < MOST_ALIASES && !hole::has_holes(name)).then(|| git.setting(&key)).flatten()
    else {
        return git.shell.opaque();
    };
    if let Some(code) = text.strip_prefix('!') {
        let code = args.iter().fold(code.to_owned(), |code, arg| code + " " + &text::quote(arg));
        let (top, argv) = (git.top(), [&[name.to_owned()], args].concat());
        return git.shell.subshell(|shell| {
            shell.set_cwd(&top);
            shell.in_script(&format!("git {name}"), |shell| shell.run_shell(&code, &argv))
        });
    }
    let words = [shlex::split(&text).unwrap_or_default(), args.to_vec()].concat();
    dispatch(git, Options::leading(&words, GLOBAL_OPTIONS).1, depth + 1)
}
