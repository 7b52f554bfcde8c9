//! What one program does, given its arguments and the world. A file or folder per family.

pub mod builtins;
pub mod files;
pub mod generators;
pub mod git;
pub mod hazard;
pub mod hookkit;
pub mod inert;
pub mod interpreters;
pub mod network;
pub mod options;
pub mod powershell;
pub mod search;
pub mod shells;
pub mod tasks;
pub mod text;
pub mod wrappers;

use crate::eval::{Shell, Status};

/// Acts out a program on the shell, given the arguments after its name.
pub type Model = fn(&mut Shell, &[String]) -> Status;

/// The model of the program with this base name.
pub fn find(name: &str) -> Option<Model> {
    const FAMILIES: &[fn(&str) -> Option<Model>] = &[
        builtins::find,
        git::find,
        files::find,
        text::find,
        search::find,
        network::find,
        shells::find,
        tasks::find,
        interpreters::find,
        wrappers::find,
        hookkit::find,
        powershell::find,
        inert::find,
        generators::find,
    ];
    FAMILIES.iter().find_map(|family| family(name))
}
