//! Programs that are destructive whatever the repository holds.
//!
//! Hazards cut across families: `npm` runs scripts and also publishes. So every command comes here
//! before its own model. Most of the knowledge is in tables, whose form [`table`] describes.

mod clients;
mod cloud;
mod consoles;
mod containers;
mod frameworks;
mod infrastructure;
mod machine;
mod publishing;
mod requests;
pub mod sql;
mod stores;
mod table;
mod vaults;

use std::borrow::Cow;
use std::path::PathBuf;

pub use self::machine::{REGISTRY, is_storage_device};
pub use self::stores::wiping_method;
use self::table::{Tool, matches};
use super::options::Options;
use crate::effect::Effect;
use crate::eval::{Shell, Status, hole};
use crate::text::listed;

#[derive(Clone, Debug)]
pub struct Hazard {
    pub kind: Kind,
    /// What would happen, worded to follow "would": "drop the table orders".
    pub stake: Cow<'static, str>,
    /// A harmless command that shows what is at stake.
    pub preview: Option<String>,
    /// The local file that holds the data, as for SQLite.
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Disk,
    Machine,
    Database,
    Infrastructure,
    Cluster,
    Volumes,
    Cloud,
    Repository,
    History,
    Publish,
    Merge,
}

impl Hazard {
    pub fn new(kind: Kind, stake: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, stake: stake.into(), preview: None, file: None }
    }
}

const TABLES: &[&[Tool]] =
    &[machine::TOOLS, frameworks::TOOLS, infrastructure::TOOLS, cloud::TOOLS, publishing::TOOLS];

/// Programs whose first operand is the tool, as in `python manage.py` and `php artisan`.
const LAUNCHERS: &str = "python py php node ruby java sail symfony spring ddev lando";

/// Emits a command's hazards. `Some` means that there is no more to the command; with `None`, it
/// goes on to its own model or is opaque.
pub fn run(shell: &mut Shell, program: &str, args: &[String]) -> Option<Status> {
    let name = tool_name(program);
    vaults::print(shell, name, args);
    if let Some(status) = containers::run(shell, name, args) {
        return Some(status);
    }
    consoles::run(shell, name, args);
    if let Some((script, args)) = launched(name, args) {
        let base_name = script.rsplit('/').next().unwrap_or(script);
        inspect(
            shell,
            &format!("{program} {}", crate::text::quote(script)),
            tool_name(base_name),
            args,
        );
    }
    inspect(shell, program, name, args).then(|| shell.report())
}

/// Whether the command is known to change no local file. `program` is how to start it again.
fn inspect(shell: &mut Shell, program: &str, name: &str, args: &[String]) -> bool {
    let mut hazards = clients::hazards(shell, name, args);
    hazards.extend(requests::hazard(name, args));
    hazards.extend(infrastructure::applied_plan(shell, name, args));
    hazards.extend(machine::replaced_jobs(shell, name, args));
    let mut is_read_only = false;
    for tool in TABLES.iter().copied().flatten().filter(|tool| listed(tool.names, name)) {
        let options = tool.options(args);
        hazards.extend(tool.hazard(program, args, &options));
        if matches(tool.uploads, &options) {
            upload(shell, &options);
        }
        if matches(tool.downloads, &options) {
            shell.print(&hole::DOWNLOAD.to_string());
        }
        is_read_only |= tool.only_reads(args, &options);
    }
    hazards.retain(|hazard| {
        hazard.kind != Kind::Database || !frameworks::is_for_tests(shell, name, args)
    });
    emit(shell, hazards);
    is_read_only
}

fn upload(shell: &mut Shell, options: &Options) {
    let mut text = shell.stdin();
    for operand in options.operands.iter().chain(&options.values("-F --body-file")) {
        let path = shell.path(operand);
        if shell.world.exists(&path) {
            text.push_str(&shell.read(&path));
        }
    }
    shell.upload(&text);
}

pub fn emit(shell: &mut Shell, hazards: impl IntoIterator<Item = Hazard>) {
    for hazard in hazards {
        shell.emit(Effect::Hazard(hazard));
    }
}

/// The name in the tables: `mkfs` for `mkfs.ext4`, `python` for `python3.13`.
fn tool_name(program: &str) -> &str {
    let name = program.trim_end_matches(".cmd").trim_end_matches(".bat");
    let is_variant = |family: &&str| {
        name.strip_prefix(family)
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || "._".contains(c)))
    };
    let jar = name.strip_suffix(".jar").and_then(|stem| stem.split('-').next());
    jar.or_else(|| ["mkfs", "newfs", "python", "php"].into_iter().find(is_variant)).unwrap_or(name)
}

/// The script or module that a launcher starts, and its arguments.
fn launched<'a>(name: &str, args: &'a [String]) -> Option<(&'a str, &'a [String])> {
    if !listed(LAUNCHERS, name) {
        return None;
    }
    if name == "java" {
        let (jar, args) = args.splitn(2, |arg| arg == "-jar").nth(1)?.split_first()?;
        return Some((jar, args));
    }
    let (options, rest) = Options::leading(args, "-W -X -d -c -e -r");
    let (script, args) = rest.split_first().filter(|_| !options.has("-c -e"))?;
    Some((script, args))
}
