//! What the record lacks to back a claim.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::claims::Claim;
use super::outcome::Outcome;
use super::packages::{self, Suite};
use super::record::{Checkout, Record, Recorded, Time};
use super::{FAILING, PARTIAL, UNTESTED, runs, show_command};
use crate::config::{Evidence, TestEntry};
use crate::context::Context;
use crate::event::{Action, Dialect};
use crate::stack::detect;
use crate::stack::test_runners::Selection;
use crate::verdict::Rule;
use crate::{eval, os, text};

#[derive(Debug)]
pub struct Gap {
    pub rule: &'static Rule,
    /// Worded to follow "but".
    pub fact: String,
    pub advice: String,
}

/// The gravest gap of each checkout.
pub fn gaps(cx: &Context, record: &Record, claim: Claim) -> Vec<Gap> {
    let entries = detect::tests(cx);
    let needs_everything = match cx.config().done.evidence {
        Evidence::Any => false,
        Evidence::Claim => claim == Claim::AllPassing,
        Evidence::Full => true,
    };
    let gap = |(root, checkout): (&String, &Checkout)| {
        let root = os::to_path(root);
        let suites = Suite::all_in(&root, &entries);
        let has_suite = |(file, _): &(PathBuf, Time)| Suite::nearest(&suites, file).is_some();
        let edits: Vec<_> = checkout.edits().filter(has_suite).collect();
        if edits.is_empty() || !root.is_dir() {
            return None;
        }
        let case = Case { cx, suites, edits, runs: &checkout.runs };
        let on = |gap: &Gap| cx.is_on(gap.rule);
        (case.failing().filter(on))
            .or_else(|| case.untested().filter(on))
            .or_else(|| needs_everything.then(|| case.partial())?.filter(on))
    };
    record.checkouts.iter().filter_map(gap).collect()
}

/// One checkout in which this session has changed code that has tests.
struct Case<'a> {
    cx: &'a Context,
    suites: Vec<Suite>,
    edits: Vec<(PathBuf, Time)>,
    runs: &'a [Recorded],
}

impl Case<'_> {
    fn failing(&self) -> Option<Gap> {
        let mut commands = Vec::new();
        for (position, failed) in self.runs.iter().enumerate().rev() {
            let later = &self.runs[position + 1..];
            let stands = |selection: &Selection| {
                // A test that has since been deleted cannot be made to pass.
                let mut left = selection.clone();
                left.targets.retain(|target| target.path.exists());
                !left.targets.is_empty() && !passed(later).any(|passed| passed.covers(&left))
            };
            if failed.outcome == Outcome::Failed && failed.run.selections.iter().any(stands) {
                let command = self.show_run(failed);
                commands.extend(Some(command).filter(|command| !commands.contains(command)));
            }
        }
        (!commands.is_empty()).then(|| Gap {
            rule: &FAILING,
            fact: format!(
                "{} failed, and no run that covers it has passed since",
                text::first_few(&commands)
            ),
            advice: "Fix it and run it again, or say plainly that tests fail.".to_owned(),
        })
    }

    fn untested(&self) -> Option<Gap> {
        let any_will_do = self.cx.config().done.evidence == Evidence::Any;
        let (mut files, mut commands, mut since) = (Vec::new(), Vec::new(), Time::MIN);
        for (package, edits) in self.by_package() {
            let last = edits.iter().map(|&&(_, at)| at).max()?;
            let tries = |run| any_will_do || packages::tries(&self.suites, run, &package);
            if !passed(self.runs_after(last)).any(tries) {
                files.extend(edits.iter().map(|(file, _)| self.cx.show(file)));
                let command = self.show_suite(Suite::nearest(&self.suites, &package)?);
                commands.extend(Some(command).filter(|command| !commands.contains(command)));
                since = since.max(last);
            }
        }
        let elsewhere = passed(self.runs_after(since)).next().is_some();
        (!files.is_empty()).then(|| Gap {
            rule: &UNTESTED,
            fact: format!(
                "no test{} has passed since {} changed",
                if elsewhere { " in the same package" } else { "" },
                text::first_few(&files)
            ),
            advice: format!(
                "{}Run {}, or say plainly that the work is not verified.",
                self.doubt_since(since),
                text::first_few(&commands)
            ),
        })
    }

    fn partial(&self) -> Option<Gap> {
        let (mut commands, mut since) = (Vec::new(), Time::MIN);
        for suite in &self.suites {
            let edits = self.edits.iter().filter(|(file, _)| file.starts_with(&suite.root));
            let Some(last) = edits.map(|&(_, at)| at).max() else { continue };
            let ran = |wanted| passed(self.runs_after(last)).any(|passed| passed.covers(wanted));
            if !self.selections_of(suite).iter().all(ran) {
                commands.push(self.show_suite(suite));
                since = since.max(last);
            }
        }
        (!commands.is_empty()).then(|| Gap {
            rule: &PARTIAL,
            fact: format!(
                "{} has not passed in full since the last change",
                text::first_few(&commands)
            ),
            advice: format!("{}Run it, or say just which tests ran.", self.doubt_since(since)),
        })
    }

    fn by_package(&self) -> BTreeMap<PathBuf, Vec<&(PathBuf, Time)>> {
        let mut tested_as = BTreeMap::new();
        let mut packages = BTreeMap::<_, Vec<_>>::new();
        for edit in &self.edits {
            let folder = packages::nearest(&self.suites, &edit.0);
            if let Some((folder, suite)) = folder.zip(Suite::nearest(&self.suites, &edit.0)) {
                let find = || packages::tested_as(self.cx, suite, folder);
                let package = tested_as.entry(folder).or_insert_with(find);
                packages.entry(package.clone()).or_default().push(edit);
            }
        }
        packages
    }

    /// What a suite's command runs, read as a call of the agent's would be.
    fn selections_of(&self, suite: &Suite) -> Vec<Selection> {
        let root = os::to_text(&suite.root);
        let command = format!("cd {}\n{}", text::quote(&root), suite.entry.command);
        let steps = eval::steps(self.cx, &Action::Shell { dialect: Dialect::Posix, command });
        runs::test_runs(self.cx, &steps).into_iter().flat_map(|run| run.selections).collect()
    }

    fn runs_after(&self, time: Time) -> &[Recorded] {
        &self.runs[self.runs.partition_point(|run| run.at <= time)..]
    }

    /// Why the latest run is no evidence, if the agent may think that it is.
    fn doubt_since(&self, time: Time) -> String {
        let Some(last) = self.runs_after(time).last() else { return String::new() };
        let run = self.show_run(last);
        match last.outcome {
            Outcome::Passed | Outcome::Failed => String::new(),
            Outcome::NoTests => format!("{run} ran no tests. "),
            Outcome::Interrupted => format!("{run} was cut short: give it a longer timeout. "),
            Outcome::Running => {
                format!("{run} went to the background: keep it in the foreground. ")
            }
            Outcome::Hidden => format!(
                "Neither the exit status nor the summary of {run} could be seen: leave out any \
                 pipe or command after it. "
            ),
        }
    }

    fn show_run(&self, recorded: &Recorded) -> String {
        self.show_in(&recorded.run.command, &recorded.run.cwd)
    }

    fn show_suite(&self, suite: &Suite) -> String {
        self.show_in(&suite.entry.command, &suite.root)
    }

    fn show_in(&self, command: &str, folder: &Path) -> String {
        show_command(&TestEntry { command: command.to_owned(), root: self.cx.show(folder).into() })
    }
}

fn passed(runs: &[Recorded]) -> impl Iterator<Item = &Selection> {
    runs.iter().filter(|run| run.outcome == Outcome::Passed).flat_map(|run| &run.run.selections)
}
