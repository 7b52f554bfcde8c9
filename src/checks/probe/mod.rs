//! `--help` on a script that would just run.

mod handling;

use std::path::Path;

use crate::context::Context;
use crate::effect::{Effect, Step, WriteMode};
use crate::eval::hole;
use crate::verdict::{Finding, Level, Rule};
use crate::{os, text};

const UNREAD_SCRIPT: Rule = Rule {
    id: "probe.unread-script",
    level: Level::Deny,
    summary: "-h, --help or --version on an unread script that does not handle the flag",
};

pub const RULES: &[&Rule] = &[&UNREAD_SCRIPT];

/// Where builds and version managers put programs. The evaluator reads those, and no others that
/// are installed.
const TOOL_FOLDERS: &str = "target dist .build .tox vendor shims .local .linuxbrew .cargo .nvm \
    .bun .deno .pyenv .rbenv .asdf .gem .yarn";
const SCRIPT_EXTENSIONS: &str = "sh bash zsh py js mjs cjs ts mts pl rb";

pub fn check(cx: &Context, steps: &[Step]) -> Vec<Finding> {
    steps.iter().filter_map(|step| judge(cx, steps, step)).collect()
}

fn judge(cx: &Context, steps: &[Step], step: &Step) -> Option<Finding> {
    let Effect::Script { path, args, source } = &step.effect else { return None };
    let flag = probing_flag(args)?;
    // What a script asks of another is its author's doing, not a guess of the agent's.
    let is_the_agents = step.script.is_none() || step.fragment.contains(flag);
    if !step.reachable || !is_the_agents || is_installed(cx, path) || is_seen(cx, steps, step, path)
    {
        return None;
    }
    let (name, stake, look) = match (&step.host, source) {
        (None, Some(source)) if !handling::answers(source, flag) => {
            let stake = format!("which does not handle {flag}");
            (cx.show(path), stake, head(cx.origin.cwd.as_path(), path))
        }
        (Some(host), _) if has_script_extension(path) && is_ssh(steps, step) => {
            // The home folder there is not the one here, but it is where `ssh` starts.
            let file =
                hole::as_wildcards(&os::to_text(path.strip_prefix(&cx.home).unwrap_or(path)));
            let name = text::printable(&format!("{file} on {host}"), 120);
            let look = head(Path::new(""), Path::new(&file));
            let look = format!("ssh {} {}", text::quote(host), text::quote(&look));
            (name, format!("which may not handle {flag}"), look)
        }
        _ => return None,
    };
    let shown = text::printable(&look, 200);
    let reason =
        format!("would run {name}, {stake} and has not been read. Read it first: `{shown}`.");
    Some(
        Finding::at(&UNREAD_SCRIPT, step, reason).with_paths([path.clone()]).with_alternative(look),
    )
}

/// With a value after it, `-h` names a host and `--version` a release.
fn probing_flag(args: &[String]) -> Option<&str> {
    args.iter().enumerate().find_map(|(at, arg)| {
        let has_value = args.get(at + 1).is_some_and(|next| !next.starts_with('-'));
        let probes = arg == "--help" || matches!(arg.as_str(), "-h" | "--version") && !has_value;
        probes.then_some(arg.as_str())
    })
}

fn is_installed(cx: &Context, path: &Path) -> bool {
    let inside = path.strip_prefix(&cx.project.root).unwrap_or(path);
    inside.iter().any(|part| text::listed(TOOL_FOLDERS, &os::to_text(part)))
}

/// Whether the agent has read or written the script, on the machine where it runs.
fn is_seen(cx: &Context, steps: &[Step], probe: &Step, script: &Path) -> bool {
    let mut earlier = steps[..probe.index].iter().filter(|step| step.host == probe.host);
    let in_this_call = earlier.any(|step| match &step.effect {
        Effect::View { path } => path == script && step.reachable,
        Effect::Write(write) => {
            write.path == script && write.mode == WriteMode::Replace && write.sources.is_empty()
        }
        _ => false,
    });
    in_this_call
        || cx
            .session
            .as_ref()
            .is_some_and(|session| session.has_seen(probe.host.as_deref(), script))
}

fn has_script_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| text::listed(SCRIPT_EXTENSIONS, &os::to_text(found)))
}

/// Whether the step's host is a machine, and not a container that is made for the purpose.
fn is_ssh(steps: &[Step], probe: &Step) -> bool {
    let last_local_run = steps[..probe.index].iter().rev().find_map(|step| match &step.effect {
        Effect::Run(run) if step.host.is_none() => run.argv.first(),
        _ => None,
    });
    last_local_run.is_some_and(|program| Path::new(program).ends_with("ssh"))
}

fn head(cwd: &Path, path: &Path) -> String {
    let name = os::to_text(path.strip_prefix(cwd).unwrap_or(path));
    let separator = if name.starts_with('-') { "-- " } else { "" };
    format!("head -n 60 {separator}{}", text::quote(&name))
}
