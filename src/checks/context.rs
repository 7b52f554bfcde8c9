//! What a new session should know.

use anyhow::Result;

use super::{done, flow};
use crate::context::Context;
use crate::event::Reply;
use crate::repo::Repo;
use crate::stack::detect;
use crate::text;
use crate::verdict::{Level, Rule};

const SUMMARY: Rule = Rule {
    id: "context.summary",
    level: Level::Warn,
    summary: "Tells a new session the branch, uncommitted work, test command, flow and scope",
};

pub const RULES: &[&Rule] = &[&SUMMARY];

pub fn at_start(cx: &Context, reply: &mut Reply) -> Result<()> {
    if !cx.is_on(&SUMMARY) {
        return Ok(());
    }
    let repo = cx.checkout_of(&cx.origin.cwd).or_else(|| cx.project.repo.clone());
    let parts = [
        repo.map_or(Ok("This folder is not in a git repository.".into()), |repo| git(&repo))
            .map(Some),
        Ok(tests(cx)),
        flow::describe(cx),
        super::scope::describe(cx),
    ];
    let known: Vec<_> = parts.iter().flatten().flatten().map(String::as_str).collect();
    reply.to_agent.extend((!known.is_empty()).then(|| known.join("\n")));
    parts.into_iter().find_map(Result::err).map_or(Ok(()), Err)
}

fn git(repo: &Repo) -> Result<String> {
    let summary = repo.summary()?;
    let mut lines = Vec::new();
    lines.extend(summary.unfinished.map(|what| format!("Warning: a {what} is in progress.")));
    lines.push(match &summary.branch {
        Some(branch) => format!("Branch: {}", text::printable(branch, 60)),
        None => "Warning: HEAD is detached, so new commits are on no branch.".to_owned(),
    });
    let commit = summary.last_commit.as_deref().unwrap_or("none yet");
    lines.push(format!("Last commit: {}", text::printable(commit, 80)));
    lines.push(format!("Uncommitted: {}", uncommitted(repo)?));
    lines.extend((summary.stashes > 0).then(|| format!("Stashes: {}", summary.stashes)));
    Ok(lines.join("\n"))
}

fn uncommitted(repo: &Repo) -> Result<String> {
    let status = repo.status()?;
    let (conflicts, others): (Vec<_>, Vec<_>) =
        (status.changed.iter()).partition(|file| file.is_conflict());
    let staged = others.iter().filter(|file| file.index != file.head).count();
    let files = status.changed.len() + status.untracked.len();
    let mut line = match (files, staged) {
        (0, _) => "nothing".to_owned(),
        (_, 0) => format!("{}, none staged", text::count(files, "file")),
        _ => format!("{}, {staged} staged", text::count(files, "file")),
    };
    if !conflicts.is_empty() {
        line += &format!(", {} in conflict", conflicts.len());
    }
    Ok(line)
}

fn tests(cx: &Context) -> Option<String> {
    let commands: Vec<_> = detect::tests(cx).iter().map(done::show_command).collect();
    (!commands.is_empty()).then(|| format!("Tests: {}", text::first_few(&commands)))
}
