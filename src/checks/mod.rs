//! A module per check: effects and facts in, findings out.

pub mod context;
pub mod custom;
pub mod danger;
pub mod done;
pub mod files;
pub mod flow;
pub mod format;
pub mod guard;
pub mod handoff;
pub mod loss;
pub mod probe;
pub mod scope;
pub mod secrets;
mod turn;
pub mod undo;

use crate::verdict::Rule;

/// Every built-in rule, in the order of the manual.
pub fn rules() -> impl Iterator<Item = &'static Rule> + Clone {
    [
        danger::RULES,
        loss::RULES,
        files::RULES,
        secrets::RULES,
        probe::RULES,
        scope::RULES,
        custom::RULES,
        guard::RULES,
        undo::RULES,
        format::RULES,
        done::RULES,
        flow::RULES,
        handoff::RULES,
        context::RULES,
    ]
    .into_iter()
    .flatten()
    .copied()
}
