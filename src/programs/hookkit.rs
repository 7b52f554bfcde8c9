//! hookkit's own commands.

use super::Model;
use super::options::Options;
use crate::effect::Effect;
use crate::eval::{Shell, Status};
use crate::state::flow::Ledger;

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
            ["init" | "undo", ..] => return shell.opaque(),
            ["doctor", ..] if options.has("--fix") => return shell.opaque(),
            _ => {}
        }
        shell.print_unknown();
        Status::Unknown
    })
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
