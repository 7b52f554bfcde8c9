//! What happens on each event: which checks run, in which order, and what a fault means.

use crate::context::Context;
use crate::event::Action;
use crate::verdict::Verdict;

/// The guard's verdict on an action. It records nothing. `check`, `replay` and `hook` share it.
pub fn judge(_cx: &Context, _action: &Action) -> Verdict {
    Verdict::default()
}
