//! From a call's steps to the guard's verdict, and the words that it is given in.

use std::collections::BTreeSet;

use crate::checks::{custom, danger, files, guard, loss, probe, scope, secrets};
use crate::context::Context;
use crate::effect::{self, Effect, Step};
use crate::eval::{self, Foresight, hole};
use crate::event::{Action, Origin, Reply};
use crate::verdict::{Decision, Finding, Level, Rule, Verdict};
use crate::{credentials, text};

type Check<'a> = (&'a [&'a Rule], &'a dyn Fn() -> Vec<Finding>);

/// More reasons than this are a count.
const MOST_REASONS: usize = 3;

/// The guard's verdict on an action. It records nothing. `check`, `replay` and `hook` share it.
pub fn judge(cx: &Context, action: &Action) -> Verdict {
    verdict(cx, weigh(cx, action, &eval::steps(cx, action)))
}

/// What the checks find in an action that has these steps if git does as it usually does.
///
/// Where the verdict may turn on what comes of a git command, the worst is tried too, which
/// costs no question to git. Only if the call would then be stopped is git's part rehearsed.
pub(super) fn weigh(cx: &Context, action: &Action, steps: &[Step]) -> Vec<Finding> {
    let Some(first) = steps.iter().position(Step::is_git_change) else {
        return findings(cx, steps);
    };
    let destroys = |steps: &[Step]| steps.iter().any(|step| step.effect.may_destroy());
    let leads_on = destroys(&steps[first + 1..]);
    let mut worst = findings(cx, steps);
    if worst.is_empty() && leads_on {
        let wary = eval::steps_with(cx, action, Foresight::Wary);
        let course = |step: &Step| (step.reachable, step.settled.clone());
        if !wary.iter().map(course).eq(steps.iter().map(course)) {
            worst = findings(cx, &wary);
        }
    }
    let may_be_refused =
        |step: &Step| matches!(&step.effect, Effect::Git(git) if git.is_often_refused());
    let is_open = !worst.is_empty()
        && (leads_on || destroys(&steps[..first]) || steps.iter().any(may_be_refused))
        || effect::harm_after_unstashing(steps).is_some();
    // What `danger` stops stays stopped, whatever git refuses.
    let is_dangerous =
        || configured(cx, danger::check(cx, steps)).iter().any(|it| it.level > Level::Warn);
    if is_open && !is_dangerous() {
        findings(cx, &eval::steps_with(cx, action, Foresight::Rehearsed))
    } else {
        worst
    }
}

/// What the checks find, at the levels that the config gives and less its exceptions.
pub(super) fn findings(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let outlook = loss::Outlook::new(cx, steps);
    // The checks that cost nothing come first.
    let checks: [Check; 6] = [
        (guard::RULES, &|| guard::check(cx, steps)),
        (danger::RULES, &|| danger::check(cx, steps)),
        (scope::RULES, &|| scope::check(cx, steps, &outlook)),
        (probe::RULES, &|| probe::check(cx, steps)),
        (files::RULES, &|| files::check(cx, steps, &outlook)),
        (secrets::RULES, &|| secrets::check(cx, steps)),
    ];
    let run = |(rules, check): Check| {
        if rules.iter().any(|rule| cx.is_on(rule)) { check() } else { Vec::new() }
    };
    let mut findings =
        configured(cx, checks.into_iter().flat_map(run).chain(custom::check(cx, steps)));
    // `rm -rf /` is refused already, and looking at all that it would take could take minutes.
    let is_catastrophic =
        |finding: &Finding| finding.level == Level::Deny && finding.rule.starts_with("danger.");
    if !findings.iter().any(is_catastrophic) {
        findings.extend(configured(cx, run((loss::RULES, &|| outlook.findings()))));
    }
    findings
}

pub(super) fn configured(cx: &Context, found: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let at_level = |finding: Finding| Finding {
        level: cx.config().level(&finding.rule, finding.level),
        ..finding
    };
    let found = found.into_iter().map(at_level);
    found
        .filter(|finding| finding.level != Level::Off && !custom::is_excepted(cx, finding))
        .collect()
}

pub(super) fn verdict(cx: &Context, mut findings: Vec<Finding>) -> Verdict {
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    // A loop finds the same fault on every turn.
    let mut seen = BTreeSet::new();
    findings.retain(|finding| {
        seen.insert((finding.rule.clone(), finding.fragment.clone(), finding.reason.clone()))
    });
    for finding in &mut findings {
        let fragment = credentials::mask(&hole::as_wildcards(&finding.fragment));
        finding.fragment = text::printable(&fragment, 120);
    }
    let decision = match findings.first().map(|finding| finding.level) {
        Some(Level::Ask) if cx.origin.subagent.is_none() => Decision::Ask,
        Some(Level::Ask | Level::Deny) => Decision::Deny,
        _ => Decision::Pass,
    };
    Verdict { decision, findings }
}

/// A verdict as the agent and the user read it.
pub fn explain(origin: &Origin, verdict: &Verdict) -> Reply {
    let (stops, warnings): (Vec<_>, Vec<_>) =
        verdict.findings.iter().partition(|finding| finding.level > Level::Warn);
    let mut reason = lines(&stops);
    if stops.first().is_some_and(|strictest| strictest.level == Level::Ask) {
        if origin.subagent.is_some() {
            reason.push("A subagent cannot get this approved: report back instead.".to_owned());
        } else if !origin.attended {
            reason.push("Nobody can approve this here, so it is refused.".to_owned());
        }
    }
    Reply {
        decision: verdict.decision,
        reason: reason.join("\n"),
        to_agent: Vec::new(),
        to_user: lines(&warnings),
    }
}

fn lines(findings: &[&Finding]) -> Vec<String> {
    let mut lines: Vec<_> =
        findings.iter().take(MOST_REASONS).map(|finding| format!("hookkit: {finding}")).collect();
    if let Some(more) = findings.len().checked_sub(MOST_REASONS).filter(|&more| more > 0) {
        lines.push(format!("hookkit: and {more} more."));
    }
    lines
}
