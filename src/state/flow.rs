//! The ledger of a multi-stage job. Each checkout has at most one.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::document::Document;
use crate::context::Context;
use crate::text;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flow {
    pub name: String,
    pub state: State,
    /// Why it is on hold.
    pub reason: Option<String>,
    pub stages: Vec<Stage>,
    /// The agent sessions that have worked on it. No other is held to it.
    pub sessions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Paused,
    Blocked,
    Awaiting,
    Finished,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    /// Must exit 0 for the stage to pass. Without one, a note is the evidence.
    pub command: Option<String>,
    pub passed: bool,
    pub note: Option<String>,
}

/// Where one checkout's flow is kept.
#[derive(Debug)]
pub struct Ledger {
    /// The top of the checkout, where stage commands run.
    pub root: PathBuf,
    document: Document<Option<Flow>>,
}

impl Ledger {
    /// The ledger of the checkout around `folder`, or else of the project.
    pub fn around(cx: &Context, folder: &Path) -> Self {
        let root = cx.root_around(folder);
        let name = super::key(root.as_os_str().as_encoded_bytes());
        let file = cx.project.state_dir.join("flows").join(name).with_extension("json");
        Self { root, document: Document::at(file) }
    }

    pub fn load(&self) -> Result<Option<Flow>> {
        let flow = self.document.load().context("`hookkit flow abort` clears a damaged flow")?;
        Ok(flow.flatten())
    }

    /// The command that `flow pass STAGE` would give to `sh` in [`Self::root`].
    pub fn command_of(&self, stage: &str) -> Option<String> {
        let mut stages = self.load().ok()??.stages.into_iter();
        stages.find(|known| known.name == stage && !known.passed)?.command
    }

    pub fn start(&self, flow: &Flow) -> Result<()> {
        self.document.update(|stored| {
            if let Some(open) = stored.as_ref().filter(|open| open.state != State::Finished) {
                bail!(
                    "flow {} is not finished: see `hookkit flow status`, or drop it with \
                     `hookkit flow abort`",
                    text::quote(&open.name)
                );
            }
            *stored = Some(flow.clone());
            Ok(())
        })?
    }

    /// Changes the flow under a lock, and returns it as it now is.
    pub fn change(&self, change: impl FnOnce(&mut Flow) -> Result<()>) -> Result<Flow> {
        self.document.update(|stored| {
            let flow = stored.as_mut().context(NO_FLOW)?;
            change(flow)?;
            Ok(flow.clone())
        })?
    }

    pub fn remove(&self) -> Result<()> {
        self.document.remove()
    }
}

const NO_FLOW: &str = "there is no flow here: open one with `hookkit flow start`";

impl Flow {
    pub fn new(name: String, stages: Vec<Stage>) -> Result<Self> {
        for (position, stage) in stages.iter().enumerate() {
            let repeated = stages[..position].iter().any(|earlier| earlier.name == stage.name);
            ensure!(!repeated, "two stages are called {}", text::quote(&stage.name));
        }
        Ok(Self { name, state: State::Active, reason: None, stages, sessions: Vec::new() })
    }

    pub fn next_stage(&self) -> Option<&Stage> {
        self.stages.iter().find(|stage| !stage.passed)
    }

    pub fn stage(&self, name: &str) -> Result<&Stage> {
        self.stages.iter().find(|stage| stage.name == name).with_context(|| {
            let names: Vec<_> = self.stages.iter().map(|stage| text::quote(&stage.name)).collect();
            format!("there is no stage {}: the stages are {}", text::quote(name), names.join(", "))
        })
    }

    pub fn join(&mut self, session: Option<String>) {
        self.sessions.extend(session.filter(|session| !self.sessions.contains(session)));
    }

    /// Closes `stage`, unless another flow has taken this one's place while its command ran.
    pub fn pass(&mut self, stage: &Stage, note: Option<String>) -> Result<()> {
        let same = |known: &&mut Stage| known.name == stage.name && known.command == stage.command;
        let stage = self.stages.iter_mut().find(same).context("the flow has been replaced")?;
        (stage.passed, stage.note) = (true, note);
        if self.next_stage().is_none() {
            (self.state, self.reason) = (State::Finished, None);
        }
        Ok(())
    }

    pub fn set_state(&mut self, state: State, reason: Option<String>) -> Result<()> {
        ensure!(self.state != State::Finished, "flow {} is finished", text::quote(&self.name));
        (self.state, self.reason) = (state, reason);
        Ok(())
    }

    /// "Flow release is active, with 1 of 3 stages passed."
    pub fn headline(&self) -> String {
        let state = match self.state {
            State::Active => "active",
            State::Paused => "paused",
            State::Blocked => "blocked",
            State::Awaiting => "waiting for approval",
            State::Finished => "finished",
        };
        let reason = self.reason.as_ref().map(|why| format!(" ({})", text::printable(why, 200)));
        format!(
            "Flow {} is {state}{}, with {} of {} passed.",
            text::quote(&self.name),
            reason.unwrap_or_default(),
            self.stages.iter().filter(|stage| stage.passed).count(),
            text::count(self.stages.len(), "stage"),
        )
    }

    /// The next stage and what it needs, or the way off hold.
    pub fn next_step(&self) -> Option<String> {
        let stage = self.next_stage()?;
        let name = text::quote(&stage.name);
        Some(match (self.state, &stage.command) {
            (State::Active, Some(command)) => format!(
                "Next is {name}: do the work, then run `hookkit flow pass {name}`, which needs \
                 `{}` to exit 0.",
                text::printable(command, 300)
            ),
            (State::Active, None) => format!(
                "Next is {name}: do the work, then run \
                 `hookkit flow pass {name} --note 'what shows that it is done'`."
            ),
            (State::Awaiting, _) => {
                format!("Once the user approves, `hookkit flow resume` goes on with {name}.")
            }
            _ => format!("`hookkit flow resume` goes on with {name}."),
        })
    }
}
