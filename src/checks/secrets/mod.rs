//! Secrets entering the conversation or the code.

mod exposure;

use std::cell::LazyCell;
use std::path::Path;

use crate::context::Context;
use crate::credentials;
use crate::effect::{Effect, Step};
use crate::programs::git::{GitAction, Reach};
use crate::stack::secret_files;
use crate::text;
use crate::verdict::{Finding, Level, Rule};

const CREDENTIAL: Rule = Rule {
    id: "secrets.credential",
    level: Level::Ask,
    summary: "Adding a live key or token to a file that git would commit",
};

pub const RULES: &[&Rule] =
    &[&exposure::PRINT, &exposure::UPLOAD, &exposure::STORE, &exposure::SEARCH, &CREDENTIAL];

pub fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let mut findings = exposure::check(cx, steps);
    for step in steps.iter().filter(|step| step.is_live()) {
        let secrets_in = |path: &Path| secret_files::is_secret(path).then(|| contents(path))?;
        match &step.effect {
            Effect::Write(write) => {
                let copied = write.sources.iter().filter(|source| source.whole);
                let copied: String = copied.filter_map(|source| secrets_in(&source.path)).collect();
                let mut texts = [&*write.text, &copied].into_iter();
                findings
                    .extend(texts.find_map(|text| added_credential(cx, step, &write.path, text)));
            }
            Effect::Copy { from, to } | Effect::Move { from, to } => {
                findings.extend(
                    secrets_in(from).and_then(|text| added_credential(cx, step, to, &text)),
                );
            }
            Effect::Git(git) => {
                findings.extend(git.actions.iter().find_map(|action| staged(cx, step, action)));
            }
            _ => {}
        }
    }
    findings
}

/// `git add` of a secrets file by name.
fn staged(cx: &Context, step: &Step, action: &GitAction) -> Option<Finding> {
    let GitAction::Add { paths, reach } = action else { return None };
    paths.literals().filter(|path| secret_files::is_secret(path)).find_map(|path| {
        let text = contents(path)?;
        let repo = cx.repos.containing(path).filter(|_| !cx.is_temporary(path))?;
        let is_ignored = repo.is_ignored(path) == Ok(true);
        // Whoever ignored the file knew what it holds, whether we recognise that or not.
        let kept_out = (is_ignored && exposure::holds_secrets(cx, path, true)).then_some("secrets");
        let kind = credentials::find(&text).first().map(|found| found.kind).or(kept_out)?;
        let is_refused = *reach != Reach::Ignored && is_ignored;
        let reason = format!(
            "would stage {}, which holds {kind}. Leave it out, and commit a template in its place.",
            cx.show(path)
        );
        (!is_refused && !is_tracked_fixture(cx, path))
            .then(|| Finding::at(&CREDENTIAL, step, reason).with_paths([path.to_path_buf()]))
    })
}

fn added_credential(cx: &Context, step: &Step, path: &Path, text: &str) -> Option<Finding> {
    let old = LazyCell::new(|| contents(path).unwrap_or_default());
    let added = credentials::find(text).into_iter().find(|found| !old.contains(found.value))?;
    if cx.repos.containing(path)?.is_ignored(path) == Ok(true) || cx.is_temporary(path) {
        return None;
    }
    let reason = format!(
        "would put {} in {}, which git would commit. Read it from the environment, or write a \
         placeholder.",
        added.kind,
        cx.show(path)
    );
    Some(Finding::at(&CREDENTIAL, step, reason).with_paths([path.to_path_buf()]))
}

/// `None` for anything but a plain file, since opening a pipe would hang.
fn contents(path: &Path) -> Option<String> {
    path.is_file().then(|| text::read(path).ok())?
}

/// Whether a file with a secret's name is made-up data that the project's tests use.
pub(super) fn is_tracked_fixture(cx: &Context, path: &Path) -> bool {
    cx.repos.containing(path).is_some_and(|repo| {
        let mut inside = path.ancestors().take_while(|above| *above != repo.root);
        inside.any(secret_files::is_named_for_tests) && repo.is_tracked(path) == Ok(true)
    })
}
