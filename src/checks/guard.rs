//! What the guard cannot judge, and so does not let through.

use crate::context::Context;
use crate::effect::{self, Effect, Step, Unreadable};
use crate::limits::Limit;
use crate::text;
use crate::verdict::{Finding, Level, Rule};

const UNREADABLE: Rule =
    Rule { id: "guard.unreadable", level: Level::Deny, summary: "A command that cannot be parsed" };
const LIMIT: Rule = Rule {
    id: "guard.limit",
    level: Level::Deny,
    summary: "A call that is too large, too deep or too slow to judge",
};
const CONFIG: Rule = Rule {
    id: "guard.config",
    level: Level::Ask,
    summary: "A change while the config cannot be parsed",
};
const FAULT: Rule = Rule {
    id: "guard.fault",
    level: Level::Deny,
    summary: "A call that the guard failed to judge",
};

pub const RULES: &[&Rule] = &[&UNREADABLE, &LIMIT, &CONFIG, &FAULT];

pub fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    let unreadable = steps.iter().filter_map(|step| match &step.effect {
        Effect::Unreadable(Unreadable::Limit(limit)) => Some(past(*limit)),
        Effect::Unreadable(Unreadable::Syntax(near)) => {
            let reason = format!(
                "The command cannot be parsed near `{}`, so what it would do is unknown. Write it more simply.",
                text::printable(near, 60)
            );
            Some(Finding::new(&UNREADABLE, "", reason))
        }
        _ => None,
    });
    let config =
        cx.project.config_error.as_ref().filter(|_| !effect::is_read_only(steps)).map(|error| {
            let reason =
                format!("The config cannot be read ({error}), so changes wait until it is fixed.");
            Finding::new(&CONFIG, "", reason)
        });
    unreadable.chain(config).collect()
}

pub fn past(limit: Limit) -> Finding {
    Finding::new(
        &LIMIT,
        "",
        format!("The call is past {limit}, so it was not judged. Do it in smaller steps."),
    )
}

/// The guard itself has failed, as `what` says.
pub fn fault(what: &str) -> Finding {
    let what = text::printable(what, 300);
    let reason = format!(
        "The call was not judged: {what}. Try again, and if it persists run `hookkit doctor`."
    );
    Finding::new(&FAULT, "", reason)
}
