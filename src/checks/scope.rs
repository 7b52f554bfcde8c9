//! Parallel workers stay in their own modules.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::loss::Outlook;
use crate::changes::Change;
use crate::context::Context;
use crate::effect::{self, Effect, HookkitEffect, Step};
use crate::event::Reply;
use crate::stack::rebuildable::is_tool_folder;
use crate::state::scope::{self, Access, Holder, Scope};
use crate::text;
use crate::verdict::{Finding, Level, Rule};

const WRITE: Rule =
    Rule { id: "scope.write", level: Level::Deny, summary: "A write outside the worker's scope" };
const CHANGE: Rule = Rule {
    id: "scope.change",
    level: Level::Deny,
    summary: "A worker that sets or clears a scope",
};
const DAMAGED: Rule = Rule {
    id: "scope.damaged",
    level: Level::Deny,
    summary: "A change while the scopes cannot be read",
};

pub const RULES: &[&Rule] = &[&WRITE, &CHANGE, &DAMAGED];

pub fn check(cx: &Context, steps: &[Step], outlook: &Outlook) -> Vec<Finding> {
    if effect::is_read_only(steps) {
        return Vec::new();
    }
    let scopes = match load(cx) {
        Ok(scopes) if scopes.is_empty() => return Vec::new(),
        Ok(scopes) => scopes,
        Err(error) => return while_damaged(cx, steps, &error).into_iter().collect(),
    };
    let own: Vec<_> = scopes.iter().filter(|scope| binds_caller(cx, scope)).collect();
    // A worktree's scope binds any subagent that comes to write there.
    let is_worker = cx.origin.subagent.is_some()
        && (!own.is_empty() || scopes.iter().any(|it| matches!(it.holder, Holder::Worktree(_))));
    let by_git = outlook.touched_by_git();
    let mut findings = Vec::new();
    for step in steps.iter().filter(|step| step.is_live()) {
        if changes_scope(step) && is_worker {
            let reason = "changes a scope, which a worker may not do. Report what you need to whoever started you.";
            findings.push(Finding::at(&CHANGE, step, reason));
        }
        let reverted = by_git.iter().filter(|touched| touched.step == step.index);
        let mut paths =
            written(cx, step).into_iter().chain(reverted.map(|touched| touched.path.clone()));
        findings.extend(paths.find_map(|path| {
            let reason = objection(cx, &scopes, &own, &path)?;
            Some(Finding::at(&WRITE, step, reason).with_paths([path]))
        }));
    }
    findings
}

/// Tells of what a program that the guard could not read has written outside a worktree's scope.
/// A subagent's scope is left out: in a shared checkout, a change may be another worker's.
pub fn after_tool(cx: &Context, changes: &[Change], reply: &mut Reply) -> Result<()> {
    if changes.is_empty() || !cx.is_on(&WRITE) {
        return Ok(());
    }
    let (scopes, here) = (load(cx)?, workplace(cx));
    let Some(scope) = scopes.iter().find(|scope| scope.holder == Holder::worktree(&here)) else {
        return Ok(());
    };
    let is_stray = |change: &&Change| {
        let relative = cx.in_project(&change.path).filter(|it| here.join(it) == change.path);
        !change.by_git && relative.is_some_and(|it| scope.access(it) != Access::Allowed)
    };
    let strays: Vec<_> = changes.iter().filter(is_stray).map(|it| cx.show(&it.path)).collect();
    if !strays.is_empty() {
        let (files, name) = (text::first_few(&strays), text::printable(&scope.name, 60));
        let facts = format!("hookkit: this call changed {files}, which scope `{name}` may not.");
        let advice = "Report that to whoever gave you the work.";
        super::turn::send_back(cx, &WRITE, &facts, advice, reply);
    }
    Ok(())
}

/// For `context`: a line for each scope that binds this session, and one for the others.
pub fn describe(cx: &Context) -> Result<Option<String>> {
    let line = |scope: &Scope| {
        let lists: Vec<_> =
            scope.lists().map(|(label, globs)| format!("; {label}: {globs}")).collect();
        format!("Scope: {}{}", text::printable(&scope.name, 60), lists.concat())
    };
    let (own, others): (Vec<_>, Vec<_>) =
        load(cx)?.into_iter().partition(|scope| binds_caller(cx, scope));
    let mut lines: Vec<_> = own.iter().map(line).collect();
    let others: Vec<_> = others.iter().map(|scope| text::printable(&scope.name, 60)).collect();
    if !others.is_empty() {
        let names = text::first_few(&others);
        lines.push(format!("Other workers' scopes: {names} (`hookkit scope show`)"));
    }
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

fn load(cx: &Context) -> Result<Vec<Scope>> {
    Ok(scope::document(&cx.project.state_dir).load()?.unwrap_or_default())
}

fn changes_scope(step: &Step) -> bool {
    matches!(step.effect, Effect::Hookkit(HookkitEffect::ChangeScope))
}

/// The main thread may still repair the file.
fn while_damaged(cx: &Context, steps: &[Step], error: &anyhow::Error) -> Option<Finding> {
    let is_repair = |step: &Step| changes_scope(step) && cx.origin.subagent.is_none();
    steps.iter().find(|step| step.effect.may_change_files() && !is_repair(step))?;
    let error = text::printable(&format!("{error:#}"), 200);
    let reason = format!(
        "The scopes are damaged ({error}), so nothing may change. On the main thread, run `hookkit scope clear --all` and set them again."
    );
    Some(Finding::new(&DAMAGED, "", reason))
}

/// The checkout that the caller works in.
fn workplace(cx: &Context) -> PathBuf {
    cx.root_around(&cx.origin.cwd)
}

fn binds_caller(cx: &Context, scope: &Scope) -> bool {
    match &scope.holder {
        Holder::Agent(kind) => {
            cx.origin.subagent.as_ref().is_some_and(|subagent| subagent.kind == *kind)
        }
        // A session that started in a linked worktree stays bound when it leaves it.
        holder => {
            *holder == Holder::worktree(&workplace(cx))
                || cx.project.root != cx.project.main_checkout
                    && *holder == Holder::worktree(&cx.project.root)
        }
    }
}

/// Why the caller may not write `path`, if it may not.
fn objection(cx: &Context, scopes: &[Scope], own: &[&Scope], path: &Path) -> Option<String> {
    let relative = cx.in_project(path)?;
    let checkout = path.ancestors().nth(relative.components().count())?;
    let here = Holder::worktree(checkout);
    // A subagent can be sent to work in a worktree without starting there.
    let visited = scopes.iter().find(|scope| scope.holder == here && cx.origin.subagent.is_some());
    own.iter().copied().chain(visited).find_map(|scope| {
        let is_own_checkout = match &scope.holder {
            Holder::Agent(_) => checkout == workplace(cx) || visited.is_some() && own.len() == 1,
            holder => *holder == here,
        };
        let problem = match scope.access(relative) {
            _ if !is_own_checkout => "is in another worktree than that of".to_owned(),
            Access::Allowed => return None,
            Access::Denied => "is denied to".to_owned(),
            Access::NeedsApproval => "is shared, and not yet approved for".to_owned(),
            Access::Outside if scope.write.is_empty() => "is outside".to_owned(),
            Access::Outside => format!("is outside the paths ({}) of", text::printable(&text::first_few(&scope.write), 200)),
        };
        let (path, name) = (cx.show(path), text::printable(&scope.name, 60));
        Some(format!("would change {path}, which {problem} scope `{name}`. Leave it, and report the need to whoever gave you the work."))
    })
}

/// The files that a step changes. A folder stands for each file in it.
fn written(cx: &Context, step: &Step) -> Vec<PathBuf> {
    let files_in = |folder: &Path, onto: &Path| -> Vec<PathBuf> {
        if cx.in_project(onto).is_none()
            || !folder.symlink_metadata().is_ok_and(|meta| meta.is_dir())
        {
            return vec![onto.to_path_buf()];
        }
        let walk = walkdir::WalkDir::new(folder).into_iter();
        let walk = walk.filter_entry(|entry| {
            entry.depth() == 0 || !entry.path().parent().is_some_and(is_tool_folder)
        });
        let files = walk
            .flatten()
            .filter(|entry| !entry.file_type().is_dir() || is_tool_folder(entry.path()));
        files.filter_map(|entry| Some(onto.join(entry.path().strip_prefix(folder).ok()?))).collect()
    };
    match &step.effect {
        Effect::Write(write) => vec![write.path.clone()],
        Effect::Link { path, .. } | Effect::Create { path, folder: false } => vec![path.clone()],
        Effect::Delete { path, .. } | Effect::Permissions { path, .. } => files_in(path, path),
        Effect::Copy { from, to } => files_in(from, to),
        Effect::Move { from, to } => [files_in(from, from), files_in(from, to)].concat(),
        _ => Vec::new(),
    }
}
