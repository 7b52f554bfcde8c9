//! `hookkit flow`.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::json;

use super::output;
use crate::claude::shell;
use crate::state::flow::{Flow, Ledger, Stage, State};
use crate::text;

const LONGEST_NAME: usize = 80;

const EXAMPLE: &str = "\
Example:
  hookkit flow start checkout --stage plan --stage 'build=npm test' --stage review
  hookkit flow pass plan --note 'written up in docs/checkout.md'
  hookkit flow pass build
  hookkit flow await 'please review the diff'";

/// Keep a multi-stage job moving
///
/// A flow is a ledger of named stages, one for each checkout. While it is active, an agent that
/// has worked on it is sent back to the next stage when it tries to end its turn. To end the turn
/// sooner, use pause, block or await, or end the message with a question.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Open a ledger of stages
    Start {
        /// What the job is called
        #[arg(value_parser = name)]
        name: String,
        /// A stage, in order. With a command, it passes when that exits 0 at the top of the
        /// checkout; without one, it needs a note
        #[arg(long = "stage", value_name = "STAGE[=COMMAND]", required = true, value_parser = stage)]
        stages: Vec<Stage>,
    },
    /// Close a stage, by running its command or with a note
    Pass {
        /// The stage's name
        stage: String,
        /// What shows that the stage is done. It cannot stand in for a stage's command
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        note: Option<String>,
    },
    /// Show the stages and what comes next
    Status {
        /// Print one JSON value, which is null without a flow
        #[arg(long)]
        json: bool,
    },
    /// Set the flow aside, so that the turn may end
    Pause(Hold),
    /// Say that something outside your control stops the work, so that the turn may end
    Block(Hold),
    /// Wait for the user's approval, so that the turn may end
    Await(Hold),
    /// Go on after pause, block or await, or take up another session's flow
    Resume,
    /// Drop the flow
    Abort,
}

#[derive(Debug, clap::Args)]
struct Hold {
    /// Why, for whoever takes it up again
    reason: Option<String>,
    /// The same as REASON
    #[arg(long, alias = "reason", value_name = "TEXT", conflicts_with = "reason")]
    note: Option<String>,
}

fn name(name: &str) -> Result<String> {
    let name = name.trim();
    ensure!(!name.is_empty(), "a name cannot be empty");
    ensure!(!name.starts_with('-'), "a name cannot start with a dash");
    ensure!(
        text::printable(name, LONGEST_NAME) == name,
        "a name is one line of at most {LONGEST_NAME} printable characters"
    );
    Ok(name.to_owned())
}

fn stage(spec: &str) -> Result<Stage> {
    let (stage, command) = spec.split_once('=').map_or((spec, None), |(s, c)| (s, Some(c.trim())));
    ensure!(command != Some(""), "there is no command after the `=`");
    let command = command.map(str::to_owned);
    Ok(Stage { name: name(stage)?, command, passed: false, note: None })
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let ledger = Ledger::around(&super::context_at(folder)?, folder);
    let hold = |state, hold: &Hold| {
        ledger.change(|flow| flow.set_state(state, hold.reason.clone().or(hold.note.clone())))
    };
    match &args.action {
        Action::Start { name, stages } => {
            let mut flow = Flow::new(name.clone(), stages.clone())?;
            flow.join(shell::session_id());
            ledger.start(&flow)?;
            show(&flow);
        }
        Action::Pass { stage, note } => show(&pass(&ledger, stage, note.as_deref())?),
        Action::Status { json } => status(ledger.load()?, *json)?,
        Action::Pause(why) => show(&hold(State::Paused, why)?),
        Action::Block(why) => show(&hold(State::Blocked, why)?),
        Action::Await(why) => show(&hold(State::Awaiting, why)?),
        Action::Resume => show(&ledger.change(|flow| {
            flow.join(shell::session_id());
            flow.set_state(State::Active, None)
        })?),
        Action::Abort => {
            let absent = matches!(ledger.load(), Ok(None));
            ledger.remove()?;
            output::line(if absent { "There is no flow here." } else { "The flow is dropped." });
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn pass(ledger: &Ledger, stage: &str, note: Option<&str>) -> Result<Flow> {
    // A try that fails is work on the flow too.
    let flow = ledger.change(|flow| {
        flow.join(shell::session_id());
        Ok(())
    })?;
    let stage = flow.stage(stage)?;
    if stage.passed {
        return Ok(flow);
    }
    if flow.state != State::Active {
        bail!("{} {}", flow.headline(), flow.next_step().unwrap_or_default());
    }
    let name = text::quote(&stage.name);
    let note = note.map(str::trim).filter(|note| !note.is_empty());
    if let Some(command) = &stage.command {
        let shown = text::printable(command, 300);
        output::note(format_args!("Running `{shown}`"));
        let status = Command::new("sh").args(["-c", command]).current_dir(&ledger.root).status();
        let status = status.context("cannot start sh")?;
        ensure!(status.success(), "stage {name} stays open: `{shown}` failed ({status})");
    } else {
        ensure!(note.is_some(), "stage {name} needs evidence: add --note 'what shows it is done'");
    }
    ledger.change(|flow| flow.pass(stage, note.map(str::to_owned)))
}

fn status(flow: Option<Flow>, as_json: bool) -> Result<()> {
    match flow {
        _ if as_json => output::json(&flow.map(|flow| {
            let next = flow.next_stage().map(|stage| &stage.name);
            json!({
                "name": flow.name, "state": flow.state, "reason": flow.reason,
                "next": next, "stages": flow.stages,
            })
        }))?,
        Some(flow) => show(&flow),
        None => output::line("There is no flow here. `hookkit flow start` opens one."),
    }
    Ok(())
}

fn show(flow: &Flow) {
    output::wrapped("", &flow.headline());
    for stage in &flow.stages {
        let command = stage.command.iter().map(|command| format!("`{command}`"));
        let evidence: Vec<_> = command.chain(stage.note.clone()).collect();
        let evidence = text::printable(&evidence.join(" "), 200);
        let lead = if stage.passed { "  [x] " } else { "  [ ] " };
        output::wrapped(lead, format!("{}  {evidence}", stage.name).trim_end());
    }
    if let Some(step) = flow.next_step() {
        output::wrapped("", &step);
    }
}
