//! Writes to files that should not be edited by hand.

mod change;
mod guard_itself;
mod machine_made;
mod protected;

use std::path::Path;

use self::change::{Change, How};
use crate::checks::loss::Outlook;
use crate::checks::secrets;
use crate::context::Context;
use crate::effect::{Spelling, Step};
use crate::os;
use crate::stack::secret_files::{self, Kind};
use crate::verdict::{Finding, Level, Rule};

const SECRETS: Rule = Rule {
    id: "files.secrets",
    level: Level::Ask,
    summary: "Writing to an env file, a key, a certificate or saved credentials",
};

const GIT_DATA: Rule = Rule {
    id: "files.git-data",
    level: Level::Ask,
    summary: "Changing anything in `.git` by hand",
};

pub const RULES: &[&Rule] = &[
    &SECRETS,
    &machine_made::LOCKFILE,
    &machine_made::GENERATED,
    &machine_made::BUILD_OUTPUT,
    &machine_made::BINARY,
    &GIT_DATA,
    &guard_itself::GUARD,
    &protected::PROTECTED,
];

/// One policy: what it objects to in a change, if anything.
type Policy = fn(&Context, &Change) -> Option<Finding>;

pub fn check(cx: &Context, steps: &[Step], outlook: &Outlook) -> Vec<Finding> {
    const POLICIES: &[Policy] =
        &[guard_itself::judge, protected::judge, git_data, secrets, machine_made::judge];
    let mut findings: Vec<Finding> = Vec::new();
    for change in change::all(steps) {
        let mut objections = POLICIES.iter().filter_map(|policy| policy(cx, &change));
        let is_on = |found: &Finding| cx.config().level(&found.rule, found.level) != Level::Off;
        if let Some(finding) = objections.find(is_on).filter(|_| !cx.is_temporary(&change.path)) {
            finding.add_to(&mut findings);
        }
    }
    findings.extend(steps.iter().find_map(|step| guard_itself::switched_off(cx, step)));
    findings.extend(guard_itself::last_copy_taken(cx, steps, outlook));
    findings
}

fn secrets(cx: &Context, change: &Change) -> Option<Finding> {
    let kind = secret_files::kind(&change.path)?;
    let is_model = |source: &Path| {
        let is_sibling = secret_files::kind(source) == Some(kind) && source.exists();
        is_sibling || secret_files::is_template(source)
    };
    let is_set_up =
        kind != Kind::Trust && !change.exists() && change.sources().into_iter().any(is_model);
    if change.is_removal() || is_set_up || secrets::is_tracked_fixture(cx, &change.path) {
        return None;
    }
    let rest = match kind {
        Kind::Env => {
            "which holds secrets and local settings. Put new variables in `.env.example`, and \
             tell the user what to set."
        }
        Kind::Trust => "which decides who is trusted. Tell the user what should change in it.",
        _ => "which is where keys or credentials are kept. Tell the user what should change in it.",
    };
    Some(change.finding(cx, &SECRETS, rest))
}

fn git_data(cx: &Context, change: &Change) -> Option<Finding> {
    // In a linked worktree or a submodule, `.git` is a file. Removing either whole is up to `loss`.
    let within = if change.is_removal() { change.path.parent()? } else { &change.path };
    within.iter().find(|name| name.eq_ignore_ascii_case(".git"))?;
    let name = os::to_text(change.path.file_name()?);
    let is_litter = [".lock", ".pid", ".log", ".swp", ".sample", ".DS_Store"]
        .iter()
        .any(|ending| name.ends_with(ending));
    // What a sweep happens to find there is judged by what would be lost.
    let is_aimed = !matches!(change.how, How::Removed(Spelling::Found));
    let is_put_back = matches!(change.how, How::ReplacedBy(_)) && name == ".git";
    if is_put_back || change.is_removal() && (is_litter || !is_aimed || !change.exists()) {
        return None;
    }
    let rest = "which is git's own data. Use the git command that manages it, such as \
                `git config` or `git update-ref`.";
    Some(change.finding(cx, &GIT_DATA, rest))
}

/// Whether the path ends in these `/`-parted names, in any letter case.
fn ends_with_names(path: &Path, names: &str) -> bool {
    let mut actual = path.iter().rev();
    names.rsplit('/').all(|name| actual.next().is_some_and(|it| it.eq_ignore_ascii_case(name)))
}
