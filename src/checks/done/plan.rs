//! What a shell call is about to do that bears on evidence: the tests that it runs, and whose
//! work the files that it changes will be.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::commands::{commands, git_words, lineage, only_tidies};
use super::record::{Time, now};
use super::runs::{TestRun, group, test_steps};
use crate::context::Context;
use crate::effect::{Author, Effect, Step, is_read_only};
use crate::eval::hole;
use crate::os;

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub started: Time,
    pub runs: Vec<TestRun>,
    /// Paths that the call itself spells out changes to, and whether that comes after its tests.
    edits: Vec<(String, bool)>,
    /// Whether it also starts a program that may edit anything.
    edits_anything: bool,
}

impl Plan {
    /// `None` for a call that runs neither tests nor a formatter.
    pub fn of(cx: &Context, steps: &[Step]) -> Option<Self> {
        let found = test_steps(cx, steps);
        let tidies = || !is_read_only(steps) && commands(steps).any(|(_, run)| only_tidies(run));
        if found.is_empty() && !tidies() {
            return None;
        }
        let last_test = found.last().map(|&(index, _)| index);
        let mut plan = Self {
            started: now(),
            runs: group(steps, &found),
            edits: Vec::new(),
            edits_anything: false,
        };
        let is_bystander = |index| {
            lineage(steps, index)
                .any(|(up, run)| only_tidies(run) || found.iter().any(|&(test, _)| test == up))
        };
        let wrappers: BTreeSet<_> = commands(steps).filter_map(|(_, run)| run.parent).collect();
        let mut in_bystander = false;
        for step in steps.iter().filter(|step| step.is_live()) {
            let path = match &step.effect {
                Effect::Run(run) => {
                    plan.edits_anything |= git_words(run).next() == Some("apply");
                    in_bystander = wrappers.contains(&step.index) || is_bystander(step.index);
                    continue;
                }
                Effect::Write(write) if write.author != Author::Program => &write.path,
                _ if in_bystander => continue,
                Effect::Write(write) => &write.path,
                Effect::Delete { path, .. } => path,
                Effect::Copy { to, .. } | Effect::Move { to, .. } => to,
                effect => {
                    plan.edits_anything |= matches!(effect, Effect::Opaque);
                    continue;
                }
            };
            plan.edits.push((os::to_text(path), last_test.is_some_and(|test| step.index > test)));
        }
        Some(plan)
    }

    /// When a file that the call changed was edited, or `None` if a test or a formatter wrote it.
    pub fn time_of_edit(&self, file: &Path) -> Option<Time> {
        let could_be = |path: &str| file.starts_with(hole::known_prefix(&os::to_path(path)));
        let spelled = self.edits.iter().rfind(|(path, _)| could_be(path));
        match spelled {
            Some((_, true)) => Some(now()),
            Some(_) => Some(self.started - 1),
            None => self.edits_anything.then_some(self.started - 1),
        }
    }
}
