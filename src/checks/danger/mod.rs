//! Commands that are destructive whatever the repository holds.

mod git;
mod hazards;
mod places;
mod system;

use std::cell::LazyCell;

use self::system::System;
use crate::context::Context;
use crate::effect::{CodeSource, Effect, Step};
use crate::eval::hole;
use crate::text;
use crate::verdict::{Finding, Level, Rule};

const FORK_BOMB: Rule = Rule {
    id: "danger.fork-bomb",
    level: Level::Deny,
    summary: "A function that starts copies of itself without end",
};
const UNREAD_CODE: Rule = Rule {
    id: "danger.unread-code",
    level: Level::Deny,
    summary: "Running an unread download or decoded blob, or tying a shell to a socket",
};

pub const RULES: &[&Rule] = &[
    &system::SYSTEM,
    &system::OUTSIDE,
    &system::PERMISSIONS,
    &system::WORLD_WRITABLE,
    &hazards::DISK,
    &hazards::MACHINE,
    &FORK_BOMB,
    &UNREAD_CODE,
    &git::PROTECTED_BRANCH,
    &git::FORCE_PUSH,
    &git::HISTORY,
    &git::SKIP_HOOKS,
    &hazards::DATABASE,
    &hazards::INFRASTRUCTURE,
    &hazards::CLUSTER,
    &hazards::VOLUMES,
    &hazards::CLOUD,
    &hazards::REPOSITORY,
    &hazards::PUBLISH,
    &hazards::MERGE,
];

pub fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let system = LazyCell::new(|| System::new(cx));
    let judge = |step: &Step| match &step.effect {
        Effect::ForkBomb => {
            let reason =
                "would start processes until the machine stalls. Give the recursion an end.";
            Some(Finding::at(&FORK_BOMB, step, reason))
        }
        Effect::UnreadCode(source) => Some(unread_code(&steps[..step.index], step, *source)),
        Effect::Hazard(hazard) => {
            let is_scratch = hazard.file.as_ref().is_some_and(|file| cx.is_temporary(file));
            (!is_scratch).then(|| hazards::judge(step, hazard).with_paths(hazard.file.clone()))
        }
        effect if effect.may_change_files() => system.judge(step),
        _ => None,
    };
    let judge_git = |step: &Step| match &step.effect {
        Effect::Git(effect) => git::judge(cx, step, effect),
        _ => Vec::new(),
    };
    merge_repeats(steps.iter().filter_map(judge).chain(steps.iter().flat_map(judge_git)))
}

/// `rm -rf /*` is one fault, not one for each match. The paths of all are kept, since an exception
/// by path must cover them all.
fn merge_repeats(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    for finding in findings {
        let mut same_command =
            merged.iter_mut().rev().take_while(|known| known.fragment == finding.fragment);
        match same_command.find(|known| known.rule == finding.rule) {
            Some(known) if known.paths.ends_with(&finding.paths) => {}
            Some(known) => known.paths.extend(finding.paths),
            None => merged.push(finding),
        }
    }
    merged
}

fn unread_code(earlier: &[Step], step: &Step, source: CodeSource) -> Finding {
    // In `curl … | sh`, the step itself is only `sh`.
    let host = earlier.iter().rev().find_map(|step| {
        let Effect::Run(run) = &step.effect else { return None };
        let address = run.argv.iter().find_map(|arg| Some(arg.split_once("://")?.1))?;
        address.split(['/', '?', ' ', '\'', '"']).next()?.rsplit('@').next()
    });
    let from = host.map(|host| format!(" from {}", text::printable(&hole::as_wildcards(host), 60)));
    let reason = match source {
        CodeSource::Download => &format!(
            "would run downloaded code{} that nobody has read. Save it to a file, read that, and \
             run it in a later call.",
            from.unwrap_or_default()
        ),
        CodeSource::Decoded => {
            "would run decoded text that nobody has read. Write the commands out instead."
        }
        CodeSource::Socket => {
            "would let whoever is at the other end of a socket run commands here. Run the commands \
             that you need directly."
        }
    };
    Finding::at(&UNREAD_CODE, step, reason)
}
