//! A hook's answer as Claude Code reads it: one JSON object, or nothing.

use std::process::Output;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use super::payload;
use crate::event::Reply;
use crate::text;
use crate::verdict::Decision;

/// Above 10,000 characters the client swaps the text for a file's path.
const MOST_CONTEXT_CHARS: usize = 9_500;

/// The line to print, which is empty for silence.
pub fn render(event_name: &str, reply: &Reply) -> String {
    let (mut answer, mut specific) = (Map::new(), Map::new());
    if reply.decision != Decision::Pass && payload::is_guarded(event_name) {
        specific.insert("permissionDecision".into(), json!(reply.decision));
        specific.insert("permissionDecisionReason".into(), json!(reply.reason));
    } else if reply.decision != Decision::Pass {
        answer.insert("decision".into(), json!("block"));
        answer.insert("reason".into(), json!(reply.reason));
    }
    if !reply.to_agent.is_empty() {
        let context: String =
            reply.to_agent.join("\n\n").chars().take(MOST_CONTEXT_CHARS).collect();
        specific.insert("additionalContext".into(), json!(context));
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), json!(event_name));
        answer.insert("hookSpecificOutput".into(), specific.into());
    }
    if !reply.to_user.is_empty() {
        answer.insert("systemMessage".into(), json!(reply.to_user.join("\n")));
    }
    if answer.is_empty() { String::new() } else { format!("{}\n", Value::from(answer)) }
}

/// What a hook program answered. An `allow` is only no objection.
pub fn read(event_name: &str, output: &Output) -> Result<Reply> {
    let (stdout, stderr) = (text::decode(&output.stdout), text::decode(&output.stderr));
    let (stdout, stderr) = (stdout.trim(), stderr.trim());
    if output.status.code() == Some(2) {
        return Ok(Reply {
            decision: Decision::Deny,
            reason: stderr.to_owned(),
            ..Reply::default()
        });
    }
    if !output.status.success() {
        bail!("it ended with {}: {}", output.status, text::printable(stderr, 200));
    }
    // A stray line before the answer must not turn a refusal into a pass.
    let start = if stdout.starts_with('{') { Some(0) } else { stdout.find("\n{") };
    let Some(start) = start else {
        let is_context =
            matches!(event_name, "SessionStart" | "UserPromptSubmit") && !stdout.is_empty();
        return Ok(Reply {
            to_agent: is_context.then(|| stdout.to_owned()).into_iter().collect(),
            ..Reply::default()
        });
    };
    let answer: Value = serde_json::from_str(&stdout[start..]).context("its answer is not JSON")?;
    let get = |pointer| answer.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let decision =
        match get("/hookSpecificOutput/permissionDecision").or_else(|| get("/decision")).as_deref()
        {
            Some("deny" | "block") => Decision::Deny,
            Some("ask") => Decision::Ask,
            None | Some("allow" | "approve" | "defer") => Decision::Pass,
            Some(other) => bail!("`{}` is no decision", text::printable(other, 40)),
        };
    Ok(Reply {
        decision,
        reason: get("/hookSpecificOutput/permissionDecisionReason")
            .or_else(|| get("/reason"))
            .unwrap_or_default(),
        to_agent: get("/hookSpecificOutput/additionalContext").into_iter().collect(),
        to_user: get("/systemMessage").into_iter().collect(),
    })
}
