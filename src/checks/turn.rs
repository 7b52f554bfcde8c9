//! What the checks at the end of a turn share.

use crate::context::Context;
use crate::event::Reply;
use crate::verdict::{Level, Rule};

/// Sends the agent back with `facts` and `advice`, or at level `warn` tells the user the facts.
pub fn send_back(cx: &Context, rule: &Rule, facts: &str, advice: &str, reply: &mut Reply) {
    match cx.level(rule) {
        Level::Off => {}
        Level::Warn => reply.to_user.push(format!("{facts} [{}]", rule.id)),
        Level::Ask | Level::Deny => reply.to_agent.push(format!("{facts} {advice} [{}]", rule.id)),
    }
}
