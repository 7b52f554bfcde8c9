//! Which commands run tests, which tests they select, and what their output says.

mod output;
mod runners;
mod selection;
mod tasks;

use std::path::{Path, PathBuf};

pub use output::{Signal, shows_start, signals};
use runners::{Operands, RUNNERS, Runner};
use selection::Target;
pub use selection::{Ecosystem, Selection};

use crate::programs::options::Options;
use crate::text::listed;
use crate::{os, paths};

/// Options with which any runner only talks about itself.
const ONLY_ASKS: &str = "--help -help --version";
/// Folders that hold all of a project's tests, so that naming one leaves nothing out.
const TEST_FOLDERS: &str = "test tests spec __tests__";

/// The tests that a command runs, if it runs any. It reads the disk only when it does.
pub fn recognise(argv: &[String], cwd: &Path) -> Option<Selection> {
    let (written, args) = argv.split_first()?;
    let program = program_name(written);
    if let Some(inner) = launched(program, args) {
        return recognise(inner, cwd);
    }
    let mut rows = RUNNERS.iter().filter(|runner| listed(runner.programs, program)).peekable();
    if rows.peek().is_some() {
        // What follows `--` goes to the test binary, and selects tests all the same.
        let args: Vec<_> = args.iter().filter(|&arg| arg != "--").cloned().collect();
        if let Some((runner, options)) = rows.find_map(|row| Some((row, row.options(&args)?))) {
            return runner.select(&options, cwd);
        }
    }
    tasks::recognise(program, args, cwd).or_else(|| tasks::script(argv, cwd))
}

/// A program's name without its folder, a Python version or a Windows extension.
pub fn program_name(written: &str) -> &str {
    let name = written.rsplit(['/', '\\']).next().unwrap_or(written);
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if unversioned == "python" { unversioned } else { name }
}

/// The runner that an interpreter or a coverage tool starts in its own process.
fn launched<'a>(program: &str, args: &'a [String]) -> Option<&'a [String]> {
    if !listed("python py php coverage c8 nyc", program) {
        return None;
    }
    let is_runner =
        |arg: &String| RUNNERS.iter().any(|row| listed(row.programs, program_name(arg)));
    let (before, inner) = args.split_at(args.iter().position(is_runner)?);
    // Not `python -m pip install pytest`.
    let is_lead_in = |arg: &String| arg.starts_with('-') || arg == "run";
    (before.iter().all(is_lead_in) || before.last().is_some_and(|arg| arg == "-m")).then_some(inner)
}

impl Runner {
    /// The options and the operands after the subcommand, if the subcommand is this row's.
    fn options<'a>(&self, args: &'a [String]) -> Option<Options<'a>> {
        let valued = [self.valued, self.names, self.packages, self.folder, self.suites].join(" ");
        let parse = if self.single_dash { Options::words } else { Options::parse };
        let mut options = parse(args, &valued);
        // `cargo +nightly test`
        options.operands.retain(|operand| !operand.starts_with('+'));
        let taken = self.subcommands.iter().find_map(|subcommand| {
            let words: Vec<_> = subcommand.split_whitespace().collect();
            if subcommand.starts_with('-') {
                options.has(subcommand).then_some(0)
            } else {
                options.operands.starts_with(&words).then_some(words.len())
            }
        })?;
        options.operands.drain(..taken);
        Some(options)
    }

    fn select(&self, options: &Options, cwd: &Path) -> Option<Selection> {
        let other_verb = options.operands.first().is_some_and(|verb| listed(self.no_run, verb));
        if other_verb || options.has(ONLY_ASKS) || options.has(self.no_run) {
            return None;
        }
        let cwd = working_folder(cwd, options.value(self.folder));
        let mut selection = Selection::new(Some(self.name), self.ecosystem);
        options.values(self.names).into_iter().for_each(|name| selection.add_name(name));
        selection.packages = options.values(self.packages).into_iter().map(Into::into).collect();
        selection.limits = spelled(options, self.limits);
        selection.extras = spelled(options, self.extras);
        let usual_config = format!("{}.config.", self.name);
        for suite in options.values(self.suites) {
            if !program_name(suite).starts_with(&usual_config) {
                selection.set_apart(suite);
            }
        }
        for operand in &options.operands {
            self.add_operand(operand, &cwd, &mut selection);
        }
        if selection.targets.is_empty() {
            selection.targets.push(match self.operands {
                Operands::GoPackages if selection.packages.is_empty() => Target::part(cwd, "."),
                _ => Target::whole(selection.home(&cwd)),
            });
        }
        Some(selection)
    }

    fn add_operand(&self, operand: &str, cwd: &Path, selection: &mut Selection) {
        match self.operands {
            Operands::Paths => selection.targets.push(target(operand, cwd)),
            Operands::PathsOrNames => add_path_or_name(operand, cwd, selection),
            Operands::Names => selection.add_name(operand),
            Operands::GoPackages if !operand.starts_with(['.', '/']) => {
                selection.packages.push(operand.trim_end_matches("/...").to_owned());
            }
            Operands::GoPackages => selection.targets.push(match operand.strip_suffix("/...") {
                Some(tree) => Target::whole(working_folder(cwd, Some(tree))),
                None => Target::part(working_folder(cwd, Some(operand)), "."),
            }),
            Operands::Ignored => {}
        }
    }
}

/// Where a command works when an option names a folder, or a manifest in one.
fn working_folder(cwd: &Path, named: Option<&str>) -> PathBuf {
    let Some(named) = named else { return cwd.to_path_buf() };
    let mut folder = paths::physical(&cwd.join(os::to_path(named)));
    if folder.is_file() {
        folder.pop();
    }
    folder
}

fn add_path_or_name(operand: &str, cwd: &Path, selection: &mut Selection) {
    let target = target(operand, cwd);
    if target.path.exists() {
        selection.targets.push(target);
    } else {
        selection.add_name(operand);
    }
}

/// Reads `tests/cart.py::test_total`, `spec/cart_spec.rb:12` or `src/**/*.test.ts`.
fn target(operand: &str, cwd: &Path) -> Target {
    let glob = operand.find('*').map(|star| operand[..star].rfind('/').unwrap_or(0));
    let (path, part) = operand.split_at(glob.or(operand.find(':')).unwrap_or(operand.len()));
    let path = paths::physical(&cwd.join(os::to_path(path)));
    let is_test_folder =
        path.strip_prefix(cwd).is_ok_and(|inside| listed(TEST_FOLDERS, &os::to_text(inside)));
    if is_test_folder && part.is_empty() && path.is_dir() {
        Target::whole(cwd.to_path_buf())
    } else {
        Target::part(path, part)
    }
}

/// Those of `names` that are given, each with its value.
fn spelled(options: &Options, names: &str) -> Vec<String> {
    let given =
        |name| options.flags.iter().filter(move |flag| flag.is(name)).map(move |f| (name, f));
    let flags = names.split_whitespace().flat_map(given);
    flags.map(|(name, flag)| format!("{name} {}", flag.value.unwrap_or_default())).collect()
}
