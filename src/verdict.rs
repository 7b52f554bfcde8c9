//! Rules, what checks find, and the decision that the findings add up to.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Say nothing.
    Off,
    /// Tell the user and go on.
    Warn,
    /// Ask the user on the main thread, and refuse in a subagent.
    Ask,
    /// Refuse.
    Deny,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

/// There is no `allow`: it would skip the user's own permission prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    #[default]
    Pass,
    Ask,
    Deny,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Rule {
    /// `CHECK.NAME`, stable once released.
    pub id: &'static str,
    /// The level when the config is silent.
    pub level: Level,
    /// What it stops or does, in one line.
    pub summary: &'static str,
}

/// The check that a rule id belongs to.
pub fn check_of(rule_id: &str) -> &str {
    rule_id.split_once('.').map_or(rule_id, |(check, _)| check)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub rule: Cow<'static, str>,
    /// A check gives the rule's default, and the config then has its say.
    pub level: Level,
    /// The command or path at fault.
    pub fragment: String,
    /// What is at stake and the way forward, worded to follow the fragment:
    /// "would delete wip/plan.md, which git does not hold. Commit or stash it first."
    pub reason: String,
    /// The files at stake, resolved. An exception by path must cover them all.
    #[serde(serialize_with = "serialize_paths")]
    pub paths: Vec<PathBuf>,
    /// A command that the reason suggests, which must itself pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alternative: Option<String>,
    /// The step at fault, as an index into the call's steps.
    #[serde(skip)]
    pub step: Option<usize>,
}

impl Finding {
    pub fn new(rule: &Rule, fragment: &str, reason: impl Into<String>) -> Self {
        Self {
            rule: Cow::Borrowed(rule.id),
            level: rule.level,
            fragment: fragment.to_owned(),
            reason: reason.into(),
            paths: Vec::new(),
            alternative: None,
            step: None,
        }
    }

    /// A finding about one step of the call.
    pub fn at(rule: &Rule, step: &crate::effect::Step, reason: impl Into<String>) -> Self {
        Self { step: Some(step.index), ..Self::new(rule, &step.fragment, reason) }
    }

    /// Adds it to `findings`, or its paths to a finding of the same rule about the same command.
    pub fn add_to(self, findings: &mut Vec<Self>) {
        match findings.iter_mut().find(|old| old.rule == self.rule && old.fragment == self.fragment)
        {
            Some(old) => old.paths.extend(self.paths),
            None => findings.push(self),
        }
    }

    #[must_use]
    pub fn with_paths(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { paths: paths.into_iter().collect(), ..self }
    }

    #[must_use]
    pub fn with_alternative(self, command: impl Into<String>) -> Self {
        Self { alternative: Some(command.into()), ..self }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.fragment.is_empty() {
            write!(f, "`{}` ", self.fragment)?;
        }
        write!(f, "{} [{}]", self.reason, self.rule)
    }
}

fn serialize_paths<S: serde::Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Verdict {
    pub decision: Decision,
    /// Strictest first.
    pub findings: Vec<Finding>,
}
