//! What the settings files say.

use std::path::Path;

use super::{Diagnosis, RUN_FIX};
use crate::claude::settings::{self, Fault, Harm, Places, Settings};
use crate::claude::wiring::{self, LineState};
use crate::context::Context;
use crate::install::setup::Audience;
use crate::install::{neighbours, plan};
use crate::text;

pub fn examine(cx: &Context, audiences: &[Audience]) -> Vec<Diagnosis> {
    let places = Places::of(cx);
    let is_expected = |file: &Path| {
        audiences.iter().any(|audience| match audience {
            Audience::Team => file == places.shared || file == places.local,
            Audience::Local => file == places.local,
            Audience::User => file == places.user,
        })
    };
    let mut found = Vec::new();
    for file in places.all() {
        match plan::contents(file) {
            Ok(bytes) => {
                let text = bytes.as_deref().map(settings::decode);
                found.extend(of_file(cx, file, text.as_deref(), is_expected(file)));
            }
            Err(error) => {
                let message = format!("cannot read {}: {error}", cx.show(file));
                found.push(Diagnosis::problem("settings", message, "Make it a readable file."));
            }
        }
    }
    found.extend(of_managed_settings(cx));
    if audiences.is_empty() {
        found.push(Diagnosis::problem(
            "wiring",
            "hookkit is not set up here",
            "Run `hookkit init`.",
        ));
    }
    found
}

fn of_file(cx: &Context, file: &Path, text: Option<&str>, is_expected: bool) -> Vec<Diagnosis> {
    let shown = cx.show(file);
    let Some(text) = text else {
        let missing = Diagnosis::problem("wiring", format!("{shown} is missing"), RUN_FIX);
        return is_expected.then_some(missing).into_iter().collect();
    };
    let faults = settings::faults_in(text);
    let mut found: Vec<_> = faults.iter().map(|fault| of_fault(&shown, fault)).collect();
    let Some(settings) = Settings::parse(text).ok().filter(Settings::loads) else { return found };
    let optional = [&wiring::REQUIRE, &wiring::SKILL_GUARD];
    let mut missing = Vec::new();
    let mut problems = Vec::new();
    for line in wiring::STANDARD.into_iter().chain(optional) {
        match line.state_in(&settings) {
            LineState::Missing if is_expected && !optional.contains(&line) => {
                missing.push(line.event);
            }
            LineState::Changed(field) => problems.push(format!(
                "the {} handler in {shown} differs from hookkit's own in its `{field}`",
                line.event
            )),
            LineState::Missing | LineState::Intact => {}
        }
    }
    if !missing.is_empty() {
        problems.push(format!("{shown} is missing the hook for {}", text::first_few(&missing)));
    }
    if is_expected && problems.is_empty() && super::is_healthy(&found) {
        found.insert(0, Diagnosis::ok("wiring", format!("{shown} has every hook")));
    }
    let fix = if is_expected { RUN_FIX } else { "Remove that handler." };
    found.extend(problems.into_iter().map(|message| Diagnosis::problem("wiring", message, fix)));
    found
}

fn of_fault(shown: &str, fault: &Fault) -> Diagnosis {
    let message = format!("{shown}, {fault}");
    match fault.harm {
        Harm::SkipsEntry => Diagnosis::warning("settings", message, fault.fix),
        _ => Diagnosis::problem("settings", message, fault.fix),
    }
}

/// An administrator's setting that keeps the hooks from running, however well they are wired.
pub fn of_managed_settings(cx: &Context) -> Option<Diagnosis> {
    let ban = Places::of(cx).ban()?;
    let message = format!(
        "`{}` in your organisation's {} keeps hookkit's hooks from running",
        ban.setting,
        cx.show(&ban.file)
    );
    let fix = "Ask your administrator to allow them, or to add them to the managed settings.";
    Some(Diagnosis::problem("settings", message, fix))
}

/// Other people's hooks that cannot start. None is run.
pub fn of_neighbours(cx: &Context) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    let mut examine = |event: &str, file: &str, words: &[String]| {
        if let Some(obstacle) = neighbours::obstacle(cx, words) {
            let event = text::printable(event, 40);
            let message = format!("a {event} hook in {file} cannot start: {obstacle}");
            found.push(Diagnosis::warning("others", message, "Mend or remove that hook."));
        }
    };
    for file in Places::of(cx).all() {
        let text = settings::read(file);
        let Ok(settings) = Settings::parse(&text) else { continue };
        for handler in settings.handlers().filter(|handler| !handler.is_ours()) {
            examine(handler.event, &cx.show(file), &neighbours::words_of(&handler));
        }
    }
    for hook in &cx.config().hooks {
        let words = shlex::split(&hook.command).unwrap_or_default();
        examine(&format!("{:?}", hook.event), "the config", &words);
    }
    found
}
