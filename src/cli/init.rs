//! `hookkit init`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use console::style;

use super::review::{self, Consent};
use super::{doctor as report, output, prompt};
use crate::context::Context;
use crate::doctor;
use crate::install::plan::{Kind, Plan};
use crate::install::setup::{self, Audience, Choices, SwitchedOff};
use crate::stack::detect::{self, Stack};
use crate::{install, text};

const AUDIENCES: [(Audience, &str); 3] = [
    (Audience::Team, "The team, through files that you commit"),
    (Audience::Local, "Only me, in this clone"),
    (Audience::User, "Only me, in all my repositories"),
];

/// Set up the hooks for this repository
///
/// Detects the stack, shows the plan, asks, installs, and proves that the guard fires. Running it
/// again changes nothing, or upgrades in place.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    consent: Consent,
    /// Only for you: change no tracked file and add nothing to `git status`
    #[arg(long, conflicts_with = "user")]
    local: bool,
    /// For all your repositories, through your own Claude Code settings
    #[arg(long)]
    user: bool,
    /// Block tool calls on a machine that does not have hookkit
    #[arg(long)]
    require: bool,
}

pub fn run(args: &Args, folder: &Path) -> Result<ExitCode> {
    let cx = super::project_context(folder)?;
    let stack = if args.user { Stack::default() } else { detect::detect(&cx, &cx.project.root) };
    if !args.user {
        show_stack(&cx, &stack);
    }
    let Some(choices) = choose(args, &cx, &stack)? else { return Ok(review::declined()) };

    // A person can take any time to answer, so the lock waits for them and the plan is made anew.
    let early_lock = (!args.consent.asks()).then(|| install::lock(&cx));
    let mut plan = setup::plan(&cx, &stack, &choices)?;
    if plan.is_empty() {
        output::line("Already set up: there is nothing to change.");
        review::show(&cx, &plan);
        output::line("");
    } else if let Some(status) = args.consent.refusal(&cx, &plan, "Install?", true)? {
        return Ok(status);
    }
    let late_lock = early_lock.is_none().then(|| install::lock(&cx));
    if late_lock.is_some() {
        plan = setup::plan(&cx, &stack, &choices)?;
    }
    let applied = plan.apply()?;

    review::heading("Proof");
    let proof = doctor::prove_guard(&super::project_context(folder)?);
    report::show(&proof);
    if !doctor::is_healthy(&proof) {
        applied.take_back()?;
        bail!("the guard does not work here, so nothing was changed");
    }
    // The files stay: they serve teammates under other settings, and this user once those change.
    report::show(doctor::of_managed_settings(&cx).as_slice());
    if !plan.is_empty() {
        show_next_steps(&cx, &plan, choices.audience);
    }
    Ok(ExitCode::SUCCESS)
}

fn show_stack(cx: &Context, stack: &Stack) {
    let name = cx.project.root.file_name().unwrap_or_default().to_string_lossy();
    review::heading(&format!("Found in {}", text::printable(&name, 60)));
    let formatters = stack.formatters.iter().map(|found| {
        let state = if found.installed { "" } else { " (not installed yet)" };
        text::placed(found.tool, &found.root) + state
    });
    let tests = stack.tests.iter().map(|found| text::placed(&found.command, &found.root));
    let lockfiles = stack.lockfiles.iter().map(|path| cx.show(&cx.project.root.join(path)));
    let rows: [(_, Vec<_>); 3] = [
        ("formatter", formatters.collect()),
        ("tests", tests.collect()),
        ("lock file", lockfiles.collect()),
    ];
    for (label, found) in rows {
        let listed = if found.is_empty() { "none".to_owned() } else { text::first_few(&found) };
        output::wrapped(format_args!("  {}  ", style(format!("{label:9}")).dim()), &listed);
    }
    output::line("");
}

/// The flags' choices, completed by the wizard where the project is new to hookkit.
fn choose(args: &Args, cx: &Context, stack: &Stack) -> Result<Option<Choices>> {
    let mut choices = Choices { require: args.require, ..Choices::default() };
    let flags = [(args.local, Audience::Local), (args.user, Audience::User)];
    let flagged = flags.into_iter().find_map(|(given, audience)| given.then_some(audience));
    choices.audience = flagged.unwrap_or_default();
    let present = setup::audiences(cx);
    if !args.consent.asks() || present.contains(&choices.audience) {
        return Ok(Some(choices));
    }
    if flagged.is_none() {
        let labels = AUDIENCES.map(|(_, label)| label);
        let so_far = AUDIENCES.iter().position(|(audience, _)| present.contains(audience));
        let picked = prompt::one_of("Who gets the hooks?", &labels, so_far.unwrap_or_default())?;
        let Some(picked) = picked else { return Ok(None) };
        choices.audience = AUDIENCES[picked].0;
    }
    let extras = [
        ("format", stack.formatters.len(), "Format each file that the agent edits?"),
        ("done", stack.tests.len(), "Ask for passing tests before the agent says \"done\"?"),
    ];
    let writes_config = choices.audience != Audience::User && !cx.project.configured;
    for (check, _, question) in extras.into_iter().filter(|extra| writes_config && extra.1 > 0) {
        let Some(wanted) = prompt::yes_or_no(question, true)? else { return Ok(None) };
        let why = "It was declined in `hookkit init`.".to_owned();
        choices.switched_off.extend((!wanted).then_some(SwitchedOff { check, why }));
    }
    output::line("");
    Ok(Some(choices))
}

fn show_next_steps(cx: &Context, plan: &Plan, audience: Audience) {
    output::line("");
    review::heading("Next");
    let private = setup::personal_files(cx);
    let to_commit = plan.changes.iter().filter(|change| {
        change.kind == Kind::Text
            && !private.contains(&change.path)
            && change.path.starts_with(cx.project.root.join(".claude"))
    });
    let shown: Vec<_> = to_commit.clone().map(|change| cx.show(&change.path)).collect();
    if let Some(repo) = &cx.project.repo
        && audience == Audience::Team
        && !shown.is_empty()
    {
        let ignored = to_commit.filter(|change| repo.is_ignored(&change.target()) == Ok(true));
        let ignored: Vec<_> = ignored.map(|change| cx.show(&change.path)).collect();
        let how = match text::first_few(&ignored) {
            files if files.is_empty() => files,
            files => format!(", with `git add -f`, since git ignores {files} here"),
        };
        output::wrapped("  • ", &format!("Commit {}{how}.", text::first_few(&shown)));
    }
    output::wrapped("  • ", "Start Claude Code. `hookkit doctor` shows when each hook last fired.");
    let containers = [".devcontainer", ".devcontainer.json"];
    if audience == Audience::Team
        && containers.iter().any(|name| cx.project.root.join(name).exists())
    {
        output::wrapped(
            "  • ",
            "For the dev container, install hookkit in its image with hookkit's install.sh, and \
             add this line to devcontainer.json:",
        );
        output::line(r#"      "postCreateCommand": "hookkit init --yes""#);
    }
}
