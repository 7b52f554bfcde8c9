//! The settings, config, binary and state that keep the guard running.

use std::path::Path;

use super::change::{Change, How};
use super::ends_with_names;
use crate::checks::loss::Outlook;
use crate::config;
use crate::context::Context;
use crate::effect::{Effect, HookkitEffect, Spelling, Step};
use crate::verdict::{Finding, Level, Rule};

pub(super) const GUARD: Rule = Rule {
    id: "files.guard",
    level: Level::Ask,
    summary: "Changing Claude Code's settings or hooks, or hookkit's config, binary or state",
};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
/// What an organisation imposes: a file, a folder of drop-ins, and the copy of its server's.
const MANAGED_SETTINGS: [&str; 5] = [
    "claude-code/managed-settings.json",
    "ClaudeCode/managed-settings.json",
    "claude-code/managed-settings.d",
    "ClaudeCode/managed-settings.d",
    ".claude/remote-settings.json",
];

pub(super) fn judge(cx: &Context, change: &Change) -> Option<Finding> {
    let path = &*change.path;
    let is_config = [config::FILE, config::LOCAL_FILE].iter().any(|it| ends_with_names(path, it));
    let is_hook = is_among_hooks(path);
    let is_state = path.ancestors().any(|folder| is_state_folder(cx, folder));
    let is_guard = match change.how {
        // The committed settings are the last copy that teammates have.
        How::Removed(spelling) => {
            let is_shared_wiring = ends_with_names(path, SETTINGS) && (cx.wiring.holds_guard)(path);
            let is_aimed =
                *spelling != Spelling::Found && (is_config || is_hook || is_shared_wiring);
            is_state || (is_aimed && change.exists())
        }
        _ => is_config || is_hook || is_state || is_settings(cx, path),
    };
    let rest = "which decides what the agent may do and what guards it. Tell the user what should \
                change.";
    is_guard.then(|| change.finding(cx, &GUARD, rest))
}

fn is_among_hooks(path: &Path) -> bool {
    path.ancestors().any(|folder| ends_with_names(folder, ".claude/hooks"))
}

fn is_state_folder(cx: &Context, folder: &Path) -> bool {
    folder.as_os_str().eq_ignore_ascii_case(&cx.state.root)
}

fn is_settings(cx: &Context, path: &Path) -> bool {
    let mut names = [SETTINGS, LOCAL_SETTINGS].into_iter().chain(MANAGED_SETTINGS);
    // People link their settings from a folder of dotfiles, where they have another name.
    let is_linked = || {
        path.extension().is_some_and(|extension| extension == "json")
            && (cx.wiring.settings_files)(cx).iter().any(|file| file == path)
    };
    names.any(|name| path.ancestors().take(2).any(|it| ends_with_names(it, name))) || is_linked()
}

/// A step that ends the guard without writing to any of its files.
pub(super) fn switched_off(cx: &Context, step: &Step) -> Option<Finding> {
    let reason = match &step.effect {
        Effect::Hookkit(HookkitEffect::Uninstall) => "would switch off every guard",
        Effect::Permissions { path, .. } if path.starts_with(&cx.state.root) => {
            "would change who can run hookkit or read its state"
        }
        Effect::Permissions { path, locks_out: true, .. } if is_among_hooks(path) => {
            "would keep a hook from running"
        }
        Effect::Permissions { path, hides: true, .. }
            if is_settings(cx, path) || ends_with_names(path, ".claude") =>
        {
            "would keep Claude Code from reading its settings"
        }
        _ => return None,
    };
    step.is_live().then(|| Finding::at(&GUARD, step, format!("{reason}. Leave that to the user.")))
}

/// The step after which no settings file holds the guard.
pub(super) fn last_copy_taken(cx: &Context, steps: &[Step], outlook: &Outlook) -> Option<Finding> {
    let mut takers =
        steps.iter().filter(|step| step.is_live() && may_take(&step.effect)).peekable();
    takers.peek()?;
    let mut copies = (cx.wiring.settings_files)(cx);
    copies.retain(|file| file.exists());
    let takes = |step: &Step, file: &Path| match &step.effect {
        Effect::Delete { path, recursive, .. } => {
            path == file || (*recursive && file.starts_with(path))
        }
        // The project itself may move, with its settings in it.
        Effect::Move { from, .. } => file.ancestors().take(2).any(|above| above == from),
        _ => outlook
            .touched_by_git()
            .iter()
            .any(|it| it.step == step.index && file.starts_with(&it.path)),
    };
    let mut taken = Vec::new();
    for step in takers {
        let before = taken.len();
        taken.extend(
            copies.extract_if(.., |file| takes(step, file) && (cx.wiring.holds_guard)(file)),
        );
        if taken.len() > before && !copies.iter().any(|file| (cx.wiring.holds_guard)(file)) {
            let reason = format!(
                "would take away {}, the last copy of hookkit's wiring, and every guard with it. \
                 Leave `.claude` out of it.",
                cx.show(&taken[before])
            );
            return Some(Finding::at(&GUARD, step, reason).with_paths(taken));
        }
    }
    None
}

fn may_take(effect: &Effect) -> bool {
    match effect {
        Effect::Delete { .. } | Effect::Move { .. } => true,
        Effect::Git(git) => !git.is_read_only(),
        _ => false,
    }
}
