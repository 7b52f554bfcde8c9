//! The team's own command rules, and its exceptions to any rule.

use crate::config::{CommandRule, Exception};
use crate::context::Context;
use crate::effect::{Effect, Step};
use crate::eval::{hole, pattern};
use crate::text;
use crate::verdict::{Finding, Level, Rule, check_of};

pub const HOOK: Rule = Rule {
    id: "custom.hook",
    level: Level::Deny,
    summary: "A call that one of the team's own hook programs refuses or fails on",
};

pub const RULES: &[&Rule] = &[&HOOK];

pub fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for step in steps {
        let Effect::Run(run) = &step.effect else { continue };
        for rule in cx.config().commands.iter().filter(|rule| rule.matches(&run.argv)) {
            let reason = format!(
                "is against a rule of this project: {}",
                text::printable(&rule.reason, 400)
            );
            findings.push(Finding {
                rule: rule.id().into(),
                level: rule.level,
                ..Finding::at(&HOOK, step, reason)
            });
        }
    }
    findings
}

impl CommandRule {
    pub fn id(&self) -> String {
        format!("custom.{}", text::printable(&self.name, 60))
    }

    fn matches(&self, argv: &[String]) -> bool {
        let Some((program, args)) = argv.split_first() else { return false };
        let name = |path: &'_ str| path.rsplit('/').next().unwrap_or_default().to_lowercase();
        let mut rest = args.iter();
        pattern::matches(&name(&self.program), &name(program))
            && self.args.iter().all(|glob| rest.any(|arg| pattern::matches(glob, arg)))
            && !self.unless.iter().any(|glob| args.iter().any(|arg| pattern::matches(glob, arg)))
    }
}

pub fn is_excepted(cx: &Context, finding: &Finding) -> bool {
    cx.config().exceptions.iter().any(|exception| exception.covers(cx, finding))
}

impl Exception {
    fn covers(&self, cx: &Context, finding: &Finding) -> bool {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let fits = |command: &String| {
            hole::could_be(
                &words(command).replace('*', &hole::unknown()),
                &words(&finding.fragment),
            )
        };
        let holds_all = |glob: &String| {
            let is_covered = |path| cx.is_covered_by(path, std::slice::from_ref(glob));
            !finding.paths.is_empty() && finding.paths.iter().map(AsRef::as_ref).all(is_covered)
        };
        (self.rule == finding.rule || self.rule == check_of(&finding.rule))
            && self.command.as_ref().is_none_or(fits)
            && self.path.as_ref().is_none_or(holds_all)
    }
}
