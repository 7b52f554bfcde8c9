//! hookkit's own commands.

use std::collections::HashSet;

use super::Model;
use super::options::Options;
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Shell, Status, hole};
use crate::state::flow::Ledger;
use crate::state::snapshots::offer::{Offer, Place, What, find_store};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookkitEffect {
    Uninstall,
    ChangeScope,
}

pub(super) fn find(name: &str) -> Option<Model> {
    (name == "hookkit").then_some(hookkit)
}

fn hookkit(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-C --note --stage --agent");
    if options.has("-h --help -V --version --dry-run --list") {
        return Status::Ok;
    }
    shell.subshell(|shell| {
        if let Some(folder) = options.value("-C") {
            shell.set_cwd(&shell.path(folder));
        }
        match options.operands[..] {
            ["uninstall", ..] => shell.emit(Effect::Hookkit(HookkitEffect::Uninstall)),
            ["scope", "set" | "clear", ..] => {
                shell.emit(Effect::Hookkit(HookkitEffect::ChangeScope))
            }
            ["flow", "start", ..] => remember_stages(shell, &options),
            ["flow", "pass", stage, ..] => return pass_stage(shell, stage),
            ["undo", ref operands @ ..] if options.has("-y --yes") => return undo(shell, operands),
            ["init" | "undo", ..] => return shell.opaque(),
            ["doctor", ..] if options.has("--fix") => return shell.opaque(),
            _ => {}
        }
        shell.report()
    })
}

/// Writes each file that comes back. Where the caller was told to undo a call, putting back what
/// that call took only makes up for it, and is no write of the caller's.
fn undo(shell: &mut Shell, operands: &[&str]) -> Status {
    let cx = shell.cx;
    let id = operands.first().and_then(|first| first.parse::<u64>().ok());
    let paths: Vec<_> = operands[id.is_some().into()..].iter().map(|it| shell.entry(it)).collect();
    let unknown = paths.iter().filter(|path| hole::path_has_holes(path));
    let mut writes: Vec<_> = unknown.map(|path| (path.clone(), WriteMode::Replace)).collect();
    if let Ok(Some(offer)) = Offer::find(cx, &find_store(cx, shell.cwd(), &paths), id, &paths) {
        let (snapshot, caller) = (&offer.snapshot, cx.origin.subagent.as_ref());
        let was_told = cx.session.as_ref().is_some_and(|it| it.was_offered(caller, snapshot.id));
        let repairs: HashSet<_> =
            snapshot.lost.iter().filter(|_| was_told).map(|lost| &*lost.path).collect();
        for item in &offer.items {
            let mode = match &item.what {
                What::Branch { .. } | What::Stash(_) => continue,
                What::File(file) if file.place == Place::ChangedSince => WriteMode::Replace,
                _ if repairs.contains(&*item.path) => continue,
                _ => WriteMode::Edit,
            };
            writes.push((item.path.clone(), mode));
        }
    }
    // With no text, the write cannot pass for the agent's own edit of a file that it has read.
    writes.iter().for_each(|(path, mode)| shell.write(path, *mode, "", Author::Program));
    shell.opaque()
}

/// A stage may be passed in the call that starts its flow, before the ledger is written.
fn remember_stages(shell: &mut Shell, options: &Options) {
    let stages = options.values("--stage").into_iter().filter_map(|stage| stage.split_once('='));
    shell
        .world
        .stages
        .extend(stages.map(|(name, command)| (name.trim().to_owned(), command.to_owned())));
}

fn pass_stage(shell: &mut Shell, stage: &str) -> Status {
    let ledger = Ledger::around(shell.cx, shell.cwd());
    let Some(command) = shell.world.stages.get(stage).cloned().or_else(|| ledger.command_of(stage))
    else {
        return Status::Unknown;
    };
    shell.set_cwd(&ledger.root);
    shell.run_shell(&command, &[])
}
