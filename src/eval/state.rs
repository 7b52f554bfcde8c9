//! What the shell itself remembers along one way through a script.
//!
//! Where two ways meet, a variable or the directory keeps the value from each, and a later
//! command that depends on it is evaluated once for every value.

use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::table::Table;
use super::{Shell, budget, hole};
use crate::syntax::is_name;
use crate::syntax::tree::Command;
use crate::{env, os};

/// Past this many, a variable is simply unknown.
const MOST_ALTERNATIVES: usize = 4;
/// The positional parameters are kept as an array under this name.
pub const ARGUMENTS: &str = "@";

/// An array. A scalar has one item, and an unset variable none.
pub type Value = Rc<[String]>;

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub(super) alternatives: Rc<[Value]>,
    exported: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// `set -e`.
    pub exit_on_error: bool,
    /// `set -u`.
    pub unset_is_error: bool,
    pub pipefail: bool,
    /// `set -x`.
    pub trace: bool,
    /// `set -f`.
    pub no_glob: bool,
    /// `set -C`.
    pub no_clobber: bool,
    /// `set -a`.
    pub export_all: bool,
    pub glob_dots: bool,
    /// Whether this may be zsh, which does not split an unquoted variable.
    pub maybe_zsh: bool,
    /// What runs a command, given all its words, in a shell with commands of its own.
    pub dialect: Option<crate::programs::Model>,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    /// False on a way that is not taken.
    pub(super) live: bool,
    /// Whether a way that is not taken is closed by the command's own text, whatever exists.
    pub(super) ruled_out: bool,
    /// Never empty.
    pub(super) directories: Vec<Directory>,
    pub(super) variables: Table<Variable>,
    /// Those of them that a program inherits.
    pub(super) exported: Table<Variable>,
    pub(super) functions: Table<Rc<Command>>,
    pub(super) flags: Flags,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Directory {
    /// As `$PWD` has it, with symlinks kept.
    pub(super) logical: Rc<Path>,
    pub(super) physical: Rc<Path>,
}

impl State {
    pub(super) fn new(cwd: &Path) -> Self {
        let cwd = Rc::<Path>::from(cwd);
        Self {
            live: true,
            ruled_out: false,
            directories: vec![Directory { logical: cwd.clone(), physical: cwd }],
            variables: Table::default(),
            exported: Table::default(),
            functions: Table::default(),
            flags: Flags { maybe_zsh: true, ..Flags::default() },
        }
    }

    /// The state after either of two ways.
    pub(super) fn merge(mut self, mut other: Self) -> Self {
        if !(self.live && other.live) {
            return if other.live || !self.live && self.ruled_out { other } else { self };
        }
        add_new(&mut self.directories, mem::take(&mut other.directories));
        self.directories.truncate(MOST_ALTERNATIVES);
        self.flags.no_clobber &= other.flags.no_clobber;
        for name in self.functions.differences(&other.functions, Rc::ptr_eq) {
            let either = self.functions.get(&name).or(other.functions.get(&name));
            self.functions.set(&name, either.cloned());
        }
        for name in self.variables.differences(&other.variables, Variable::is_same) {
            let merged = self.variable(&name).merge(&other.variable(&name));
            self.put(&name, Some(merged));
        }
        self
    }

    /// What a program that the shell starts inherits.
    pub(super) fn inherit(&mut self) {
        self.variables = self.exported.clone();
        self.flags = Flags::default();
    }

    pub(super) fn pin(&mut self, name: &str, value: Value) {
        let exported = self.variable(name).exported || self.flags.export_all && name != ARGUMENTS;
        self.put(name, Some(Variable { alternatives: [value].into(), exported }));
    }

    pub(super) fn forget_variables(&mut self) {
        (self.variables, self.exported) = Default::default();
    }

    fn put(&mut self, name: &str, variable: Option<Variable>) {
        let exported = variable.clone().filter(|variable| variable.exported);
        if exported.is_some() || self.exported.contains_key(name) {
            self.exported.set(name, exported);
        }
        self.variables.set(name, variable);
    }

    fn variable(&self, name: &str) -> Variable {
        self.variables.get(name).cloned().unwrap_or_else(|| Variable::inherited(name))
    }
}

impl Variable {
    fn inherited(name: &str) -> Self {
        let value = inherited(name);
        Self { exported: value.is_some(), alternatives: [value.into_iter().collect()].into() }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.exported == other.exported
            && (Rc::ptr_eq(&self.alternatives, &other.alternatives)
                || self.alternatives == other.alternatives)
    }

    fn merge(&self, other: &Self) -> Self {
        let mut values = self.alternatives.to_vec();
        add_new(&mut values, other.alternatives.to_vec());
        if values.len() > MOST_ALTERNATIVES {
            values = vec![[hole::unknown()].into()];
        }
        Self { alternatives: values.into(), exported: self.exported || other.exported }
    }
}

fn inherited(name: &str) -> Option<String> {
    if env::holds_secret(name) { Some(hole::SECRET.into()) } else { env::inherited(name) }
}

fn add_new<T: PartialEq>(to: &mut Vec<T>, items: Vec<T>) {
    for item in items {
        if !to.contains(&item) {
            to.push(item);
        }
    }
}

impl Shell<'_> {
    /// The current directory, with symlinks resolved.
    pub fn cwd(&self) -> &Path {
        &self.state.directories[0].physical
    }

    /// The current directory as `$PWD` has it.
    pub fn logical_cwd(&self) -> &Path {
        &self.state.directories[0].logical
    }

    /// Changes to an absolute folder, whether it exists or not.
    pub fn set_cwd(&mut self, folder: &Path) {
        let physical: PathBuf = self.world.resolve(folder);
        self.state.directories =
            vec![Directory { logical: folder.into(), physical: physical.into() }];
    }

    pub fn flags(&mut self) -> &mut Flags {
        &mut self.state.flags
    }

    /// A variable's value from the call, then from the hook's environment.
    pub fn var(&self, name: &str) -> Option<String> {
        self.array(name).first().cloned()
    }

    /// A variable's value, if the call itself has set it.
    pub fn own_var(&self, name: &str) -> Option<String> {
        self.state.variables.get(name)?.alternatives[0].first().cloned()
    }

    pub fn array(&self, name: &str) -> Value {
        /// Stands for a number that differs from run to run, and so names no existing file.
        const FRESH_NUMBER: &str = "2147480021";
        if let Some(variable) = self.state.variables.get(name) {
            return variable.alternatives[0].clone();
        }
        let value = match name {
            "IFS" => Some(" \t\n".to_owned()),
            "PWD" => Some(os::to_text(self.logical_cwd())),
            "HOME" => Some(os::to_text(&self.cx.home)),
            "$" | "!" | "RANDOM" | "BASHPID" | "EPOCHSECONDS" => Some(FRESH_NUMBER.to_owned()),
            // A shell always has these, though the hook may not.
            "USER" | "LOGNAME" => env::inherited(name).or_else(|| Some(hole::unknown())),
            "SHELL" => env::inherited(name).or_else(|| Some("/bin/bash".to_owned())),
            "-" | "_" | "UID" | "EUID" | "PPID" | "SECONDS" | "LINENO" | "OSTYPE" | "HOSTNAME"
            | "HOST" | "PIPESTATUS" | "pipestatus" | "BASH_REMATCH" | "BASH_VERSION"
            | "BASH_VERSINFO" | "FUNCNAME" => Some(hole::unknown()),
            "TMPDIR" if self.world.remote => None,
            _ => inherited(name),
        };
        value.into_iter().collect()
    }

    pub fn set_var(&mut self, name: &str, value: impl Into<String>) {
        self.set_array(name, vec![value.into()]);
    }

    /// With no items, this unsets the variable.
    pub fn set_array(&mut self, name: &str, items: Vec<String>) {
        let old = self.state.variables.get(name).map(|variable| &variable.alternatives[0]);
        let freed = old.map_or(0, |old| budget::of_strings(old));
        self.spend(budget::of_strings(&items).saturating_sub(freed));
        self.state.pin(name, items.into());
    }

    /// Sets a variable for the programs that start from here.
    pub fn export(&mut self, name: &str, value: impl Into<String>) {
        self.set_var(name, value);
        self.mark_exported(name);
    }

    pub fn mark_exported(&mut self, name: &str) {
        if let Some(variable) = self.state.variables.get(name).cloned() {
            self.state.put(name, Some(Variable { exported: true, ..variable }));
        }
    }

    /// The variables that the call has set, and the secrets that it inherits, as `NAME=value` lines.
    pub fn variables_as_text(&self) -> String {
        let named = self.state.variables.iter().filter(|(name, _)| is_name(name));
        let is_inherited =
            |name: &String| !self.world.remote && !self.state.variables.contains_key(name);
        named
            .map(|(name, variable)| format!("{name}={}\n", variable.alternatives[0].join(" ")))
            .chain(
                env::secret_names()
                    .filter(is_inherited)
                    .map(|it| format!("{it}={}\n", hole::SECRET)),
            )
            .collect()
    }

    /// Makes a variable get its present value back when the running function returns.
    pub fn make_local(&mut self, name: &str) {
        let old = self.state.variables.get(name).cloned();
        if let Some(call) = self.calls.last_mut() {
            call.shadowed.push((name.to_owned(), old));
        }
    }

    pub(super) fn restore_variables(&mut self, shadowed: &[(String, Option<Variable>)]) {
        for state in std::iter::once(&mut self.state).chain(&mut self.on_failure) {
            for (name, old) in shadowed.iter().rev() {
                state.put(name, old.clone());
            }
        }
    }
}
