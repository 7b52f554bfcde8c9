//! The steps of a tool call, whichever tool it is.

use std::path::Path;

use super::{Foresight, Shell, hole};
use crate::context::Context;
use crate::effect::{Author, Effect, Step, Write, WriteMode};
use crate::event::{Action, Dialect, Edit};
use crate::limits::{self, Limit};
use crate::{os, programs};

pub fn steps(cx: &Context, action: &Action) -> Vec<Step> {
    steps_with(cx, action, Foresight::Hopeful)
}

pub fn steps_with(cx: &Context, action: &Action, foresight: Foresight) -> Vec<Step> {
    let quick = evaluate(cx, action, foresight, false);
    if quick.runs_skipped || quick.consulted_skipped.get() && quick.steps.iter().any(needs_listings)
    {
        evaluate(cx, action, foresight, true).steps
    } else {
        quick.steps
    }
}

fn needs_listings(step: &Step) -> bool {
    match &step.effect {
        Effect::Opaque => false,
        Effect::Run(run) => run.argv[0].contains(hole::SKIPPED),
        Effect::Script { source, .. } => source.is_none() && step.host.is_none(),
        // A name whose ending is known can be judged as it is.
        Effect::Print { path } | Effect::Upload { path } => {
            os::to_text(path).ends_with(hole::SKIPPED)
        }
        effect => effect.may_change_files(),
    }
}

fn evaluate<'cx>(
    cx: &'cx Context,
    action: &Action,
    foresight: Foresight,
    thorough: bool,
) -> Shell<'cx> {
    let mut shell = Shell::new(cx, foresight, thorough);
    match action {
        Action::Shell { command, .. } if command.len() > limits::COMMAND_BYTES => {
            shell.give_up(Limit::Command);
        }
        Action::Shell { dialect, command } => {
            shell.subshell(|shell| match dialect {
                Dialect::Posix => shell.eval(command),
                Dialect::PowerShell => programs::powershell::run(shell, command),
            });
        }
        Action::Edit(edit) => shell.edit_tool(edit),
        Action::Read(path) => {
            let path = shell.tool_path("Read", path);
            shell.emit(Effect::View { path: path.clone() });
            shell.emit(Effect::Print { path });
        }
        Action::Search(search) => {
            let path = shell.tool_path("Grep", search.path.as_deref().unwrap_or(Path::new(".")));
            shell.place.fragment = format!("Grep {}", search.pattern).into();
            programs::search::tool(&mut shell, search, &path);
        }
        Action::Other => {}
    }
    shell
}

impl Shell<'_> {
    fn tool_path(&mut self, tool: &str, path: &Path) -> std::path::PathBuf {
        let text = os::to_text(path);
        let on_drive = text.get(1..3).filter(|&it| it == ":\\").map(|_| text.replace('\\', "/"));
        let path = on_drive.as_deref().map_or(path, Path::new);
        let path = match path.strip_prefix("~") {
            Ok(in_home) => self.cx.home.join(in_home),
            Err(_) => self.cwd().join(path),
        };
        self.place.fragment = format!("{tool} {}", self.cx.show(&path)).into();
        self.world.resolve(&path)
    }

    fn edit_tool(&mut self, edit: &Edit) {
        let (tool, mode) =
            if edit.is_whole { ("Write", WriteMode::Replace) } else { ("Edit", WriteMode::Edit) };
        let write = Write {
            path: self.tool_path(tool, &edit.path),
            mode,
            text: edit.added.as_str().into(),

            sources: Vec::new(),
            author: Author::Tool,
        };
        self.emit(Effect::Write(write));
    }
}
