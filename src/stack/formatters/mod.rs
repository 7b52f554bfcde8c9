//! The formatters: how to tell that a project has adopted one, and how to run it on one file.

mod adoption;
mod code;
mod settings;
mod table;

use std::path::{Path, PathBuf};

pub use adoption::{Adoption, adopted_in};
pub use table::TOOLS;

use super::folder::Folder;
use crate::{env, os, text};

/// Where package managers put a project's own programs.
const PROGRAM_FOLDERS: &[&str] = &["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];

/// Lists of words are parted by spaces, and lists of commands by commas.
#[derive(Debug)]
pub struct Tool {
    pub name: &'static str,
    /// Formatters of one language compete for its files.
    pub language: Language,
    extensions: &'static str,
    /// The commands that start it, best first.
    programs: &'static str,
    /// The arguments with which it formats stdin to stdout. `{}` is the file's absolute path.
    pub through_stdin: Option<&'static str>,
    /// The arguments with which it rewrites a file, where stdin is missing or cannot be trusted.
    pub in_place: Option<&'static str>,
    /// The commands by which a project's scripts format with it.
    commands: &'static str,
    /// The options of those commands that set a style. Those that take a value end in `=`.
    style_options: &'static str,
    /// The files that configure it and nothing else.
    configs: &'static str,
    /// What else shows that a folder has adopted it.
    signs: &'static [adoption::Sign],
    /// Whether the folder has it for another purpose, such as linting.
    declined: fn(&Folder) -> bool,
    /// The files through which it may run the project's code.
    loaders: &'static [code::Loader],
    /// Adds what the folders above a file say about formatting it.
    settings: fn(&mut Setup, &[Folder], &Path),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Web,
    Python,
    Ruby,
    Php,
    /// Any that has one formatter.
    Other,
}

/// How one file is to be formatted.
#[derive(Debug, Default)]
pub struct Setup {
    /// Arguments that follow the tool's own.
    pub options: Vec<String>,
    /// Variables that it needs.
    pub environment: &'static [(&'static str, &'static str)],
    /// Where it must start, if not in the folder that adopted it.
    pub folder: Option<PathBuf>,
    /// The project's rules leave the file out, though the tool would format it if asked.
    pub ignored: bool,
    /// Formatting would delete an import that nothing uses yet.
    pub removes_imports: bool,
}

#[derive(Debug)]
pub struct Program {
    pub path: PathBuf,
    /// The subcommand, if it is part of a toolchain's program.
    pub arguments: Vec<&'static str>,
}

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name.eq_ignore_ascii_case(name))
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Tool {
    pub fn handles(&self, file: &Path) -> bool {
        text::listed(self.extensions, &os::to_text(file.extension().unwrap_or_default()))
    }

    pub fn competes_with(&self, other: &Self) -> bool {
        self.language == other.language && self.language != Language::Other && self != other
    }

    /// The copy nearest to `folder`, which is relative, in each checkout in turn, or else the one
    /// on `PATH`.
    pub fn program(&self, folder: &Path, checkouts: &[&Path]) -> Option<Program> {
        let own_copy = |name: &str| {
            let folders = checkouts
                .iter()
                .flat_map(|checkout| folder.ancestors().map(|above| checkout.join(above)));
            folders
                .flat_map(|above| PROGRAM_FOLDERS.iter().map(move |bin| above.join(bin).join(name)))
                .find(|candidate| os::is_executable(candidate))
        };
        self.programs.split(", ").find_map(|command| {
            let mut words = command.split(' ');
            let name = words.next()?;
            let path = own_copy(name).or_else(|| env::find_program(name))?;
            Some(Program { path, arguments: words.collect() })
        })
    }
}
