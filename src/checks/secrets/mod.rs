//! Secrets entering the conversation or the code.

pub mod credentials;
mod exposure;

use std::path::Path;

use crate::context::Context;
use crate::effect::{Effect, Step, Write};
use crate::stack::secret_files;
use crate::text;
use crate::verdict::{Finding, Level, Rule};

const CREDENTIAL: Rule = Rule {
    id: "secrets.credential",
    level: Level::Ask,
    summary: "Adding a live key or token to a file that git would commit",
};

pub const RULES: &[&Rule] = &[&exposure::PRINT, &exposure::UPLOAD, &exposure::SEARCH, &CREDENTIAL];

pub fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let mut findings = exposure::check(cx, steps);
    findings.extend(steps.iter().filter(|step| step.is_live()).filter_map(
        |step| match &step.effect {
            Effect::Write(write) => added_credential(cx, step, write),
            _ => None,
        },
    ));
    findings
}

fn added_credential(cx: &Context, step: &Step, write: &Write) -> Option<Finding> {
    let mut found = credentials::find(&write.text);
    found.retain(|it| !write.replaced.as_ref().is_some_and(|old| old.contains(it.value)));
    found.first()?;
    let old =
        write.path.is_file().then(|| text::read(&write.path).ok()).flatten().unwrap_or_default();
    let added = found.iter().find(|it| !old.contains(it.value))?;
    let repo = cx.repos.containing(&write.path)?;
    if repo.is_ignored(&write.path) == Ok(true) || cx.is_temporary(&write.path) {
        return None;
    }
    let reason = format!(
        "would put {} in {}, which git would commit. Read it from the environment, or write a \
         placeholder.",
        added.kind,
        cx.show(&write.path)
    );
    let finding = Finding::at(&CREDENTIAL, step, reason).with_paths([write.path.clone()]);
    Some(Finding { fragment: credentials::mask(&step.fragment), ..finding })
}

/// Whether a file with a secret's name is made-up data that the project's tests use.
pub(super) fn is_tracked_fixture(cx: &Context, path: &Path) -> bool {
    cx.repos.containing(path).is_some_and(|repo| {
        let mut inside = path.ancestors().take_while(|above| *above != repo.root);
        inside.any(secret_files::is_named_for_tests) && repo.is_tracked(path) == Ok(true)
    })
}
