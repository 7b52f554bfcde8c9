//! Other work trees: new repositories, linked worktrees and submodules.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::invocation::Git;
use super::state::Checkout;
use super::{GitAction, GitEffect, Overwrite, Pathspec, Restore, branches, harmless, perform};
use crate::effect::{Effect, Spelling};
use crate::eval::{Status, hole};
use crate::os;
use crate::programs::options::Options;
use crate::repo::Repo;

/// What a new repository is taken to be on, unless the command says.
const USUAL_BRANCH: &str = "main";

pub(super) fn init(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(
        args,
        "-b --initial-branch --template --separate-git-dir --object-format --ref-format",
    );
    let top = git.shell.path(options.operands.first().unwrap_or(&"."));
    if !git.shell.world.exists(&top.join(".git")) {
        add_work_tree(
            git,
            top,
            Checkout::Branch(options.value("-b --initial-branch").unwrap_or(USUAL_BRANCH).into()),
        );
    }
    perform(git, Vec::new(), Status::Ok)
}

pub(super) fn clone(git: &mut Git, args: &[String]) -> Status {
    const VALUES: &str = "-b --branch -o --origin -c --config -u --upload-pack -j --jobs --depth \
        --filter --reference --template --separate-git-dir --shallow-since --shallow-exclude";
    let options = Options::parse(args, VALUES);
    let folder = match options.operands[..] {
        [url] => url
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .rsplit(['/', ':'])
            .next()
            .unwrap_or(url),
        [_, folder] => folder,
        _ => return Status::Failed,
    };
    let top = git.shell.path(folder);
    // Git refuses a folder that has anything in it.
    if git.shell.world.list(&top).is_empty() {
        add_work_tree(
            git,
            top,
            Checkout::Branch(options.value("-b --branch").unwrap_or(USUAL_BRANCH).into()),
        );
    }
    harmless(git)
}

fn add_work_tree(git: &mut Git, top: PathBuf, checkout: Checkout) {
    git.shell.emit(Effect::Create { path: top.clone(), folder: true });
    git.emit(vec![GitAction::CheckOut { top: top.clone() }]);
    git.shell.world.git.switch(&top, checkout);
    git.shell.world.git.edit().new_work_trees.insert(top);
}

pub(super) fn worktree(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-b -B --reason --expire");
    match options.operands[..] {
        ["add", folder, ref start @ ..] => {
            let (top, start) = (git.shell.path(folder), start.first().copied());
            let created = options.value("-b -B");
            let branch = created
                .or(start)
                .map_or_else(|| os::to_text(top.file_name().unwrap_or_default()), str::to_owned);
            if git.shell.world.list(&top).is_empty() {
                add_work_tree(
                    git,
                    top,
                    if options.has("-d --detach") {
                        Checkout::Detached
                    } else {
                        Checkout::Branch(branch)
                    },
                );
            }
            let overwrite =
                if options.has("-B") { Overwrite::UnlessCheckedOut } else { Overwrite::IfSafe };
            match created {
                Some(branch) => {
                    branches::create(git, format!("refs/heads/{branch}"), start, overwrite)
                }
                None => harmless(git),
            }
        }
        ["remove", name] => {
            let action = GitAction::RemoveWorktree {
                path: find_worktree(git, name),
                forces: options.flags.iter().filter(|flag| flag.is("-f --f[orce]")).count(),
            };
            perform(git, vec![action], Status::Unknown)
        }
        ["move", name, target] => {
            let (from, target) = (find_worktree(git, name), git.shell.path(target));
            let to = if git.shell.world.is_folder(&target) {
                target.join(from.file_name().unwrap_or_default())
            } else {
                target
            };
            git.shell.emit(Effect::Move { from, to });
            harmless(git)
        }
        _ => harmless(git),
    }
}

/// Git knows a worktree by the end of its path too.
fn find_worktree(git: &Git, name: &str) -> PathBuf {
    let roots = git.repo().map(|repo| repo.worktrees()).unwrap_or_default();
    let mut named = roots.into_iter().filter(|root| root.ends_with(os::to_path(name)));
    match (named.next(), named.next()) {
        (Some(only), None) => only,
        _ if name.starts_with(hole::is_hole) => os::to_path(name),
        _ => git.shell.path(name),
    }
}

pub(super) fn submodule(git: &mut Git, args: &[String]) -> Status {
    let Some((verb, rest)) = Options::leading(args, "").1.split_first() else {
        return Status::Unknown;
    };
    if verb == "foreach" {
        let (options, command) = Options::leading(rest, "");
        return for_each(
            git,
            &submodules(git, &git.everything(), options.has("--recursive")),
            command,
        );
    }
    let options = Options::parse(rest, "--reference --depth -j --jobs --filter");
    if options.has("-f --f[orce]") {
        let paths = if options.operands.is_empty() {
            git.everything()
        } else {
            git.paths(&options.operands)
        };
        for submodule in submodules(git, &paths, options.has("--recursive")) {
            match verb.as_str() {
                "update" => reset_hard(git, submodule),
                "deinit" => {
                    let path = submodule.root.clone();
                    git.shell.emit(Effect::Delete {
                        path,
                        recursive: true,
                        spelling: Spelling::Found,
                    });
                }
                _ => {}
            }
        }
    }
    harmless(git)
}

fn for_each(git: &mut Git, submodules: &[Rc<Repo>], command: &[String]) -> Status {
    let top = git.top();
    let mut run_in = |root: &Path| {
        git.shell.subshell(|shell| {
            shell.set_cwd(root);
            shell.export("toplevel", os::to_text(&top));
            for variable in ["name", "sm_path", "displaypath"] {
                shell.export(variable, os::to_text(root.strip_prefix(&top).unwrap_or(root)));
            }
            match command {
                [code] => shell.run_shell(code, &[]),
                _ => shell.run(command),
            }
        })
    };
    submodules.iter().fold(Status::Unknown, |status, submodule| status.and(run_in(&submodule.root)))
}

/// Discards the changes in the chosen submodules too, if an option or the config says so.
pub(super) fn recurse(git: &mut Git, options: &Options, paths: &Pathspec) {
    let last = options.last("--recurse[-submodules] --no-recurse[-submodules]");
    let asked = last.map(|flag| flag.is("--recurse[-submodules]"));
    if git.top().join(".gitmodules").exists()
        && asked.or_else(|| git.flag_setting("submodule.recurse")) == Some(true)
    {
        for submodule in submodules(git, paths, true) {
            reset_hard(git, submodule);
        }
    }
}

fn reset_hard(git: &mut Git, submodule: Rc<Repo>) {
    let actions = vec![GitAction::Restore(Restore::everything(Pathspec::all(&submodule)))];
    git.shell.emit(Effect::Git(Box::new(GitEffect { repo: Some(submodule), actions })));
}

/// The checked-out submodules that `paths` chooses.
fn submodules(git: &Git, paths: &Pathspec, recursive: bool) -> Vec<Rc<Repo>> {
    let inside = |repo: &Repo| -> Vec<_> {
        repo.submodules().iter().filter_map(|root| git.shell.cx.repos.at(root)).collect()
    };
    let mut found = git.repo().as_deref().map(inside).unwrap_or_default();
    found.retain(|submodule| paths.matches(&submodule.root));
    let mut next = 0;
    while let Some(submodule) = found.get(next).filter(|_| recursive) {
        found.extend(inside(&submodule.clone()));
        next += 1;
    }
    found
}
