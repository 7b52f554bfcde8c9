//! The copy of hookkit that the wiring runs.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use semver::Version;

use super::plan::{Change, Kind, Plan, contents};
use crate::context::Context;
use crate::{os, process, text};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The installed guard, compared with the running program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    Same,
    Newer(Version),
    /// An older release, or another build of this one.
    Stale(Version),
    Missing,
    NotExecutable,
    /// Some other program, or a damaged copy.
    Foreign,
}

impl Guard {
    pub fn inspect(cx: &Context) -> Result<Self> {
        let path = cx.state.binary();
        Ok(if !path.exists() {
            Self::Missing
        } else if !os::is_executable(&path) {
            Self::NotExecutable
        } else if fs::read(&path).ok() == Some(running_program()?) {
            Self::Same
        } else {
            match version_of(&path) {
                Some(version) if version > VERSION.parse()? => Self::Newer(version),
                Some(version) => Self::Stale(version),
                None => Self::Foreign,
            }
        })
    }
}

/// Never downgrades.
pub fn install(cx: &Context, plan: &mut Plan) -> Result<()> {
    let path = cx.state.binary();
    let purpose = match Guard::inspect(cx)? {
        Guard::Same => return Ok(()),
        Guard::Newer(version) => {
            plan.notes.push(format!(
                "{} stays: it is hookkit {version}, which is newer than this one.",
                cx.show(&path)
            ));
            return Ok(());
        }
        Guard::Stale(version) if version.to_string() != VERSION => {
            format!("the guard, from {version} to {VERSION}")
        }
        Guard::Missing => "the guard, a copy of this program".to_owned(),
        _ => "the guard, replaced by this program".to_owned(),
    };
    let before = contents(&path).with_context(|| format!("cannot read {}", cx.show(&path)))?;
    let after = Some(running_program()?);
    plan.changes.push(Change { path, kind: Kind::Program, purpose, before, after });
    Ok(())
}

fn running_program() -> Result<Vec<u8>> {
    std::env::current_exe().and_then(fs::read).context("cannot read the running program")
}

fn version_of(program: &Path) -> Option<Version> {
    let patience = Duration::from_secs(5);
    let output = process::run(Command::new(program).arg("--version"), b"", patience).ok()?;
    text::decode(&output.stdout).trim().strip_prefix("hookkit ")?.parse().ok()
}
