//! Programs that search files.

mod flags;
pub mod query;
mod scope;

use std::path::{Path, PathBuf};

use self::query::Query;
use self::scope::Scope;
use super::Model;
use super::files::walk::{self, Visit};
use super::files::{base_name, join};
use super::text::{filter_lines, input, is_exact};
use crate::context::Context;
use crate::effect::{Effect, Spelling};
use crate::eval::{Extent, Kind, Shell, Status, hole};
use crate::event::TextSearch;
use crate::stack::secret_files;
use crate::{limits, os, text};

/// A search through folders that finds lines in secrets files.
#[derive(Clone, Debug)]
pub struct Search {
    pub secrets: Vec<PathBuf>,
    pub searcher: Searcher,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searcher {
    Grep,
    Ripgrep,
    Ag,
    /// The agent's own search tool.
    Tool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Output {
    Lines,
    NamesWithMatch,
    NamesWithoutMatch,
    AllNames,
    Counts,
    Nothing,
}

/// What a search program is asked to do.
struct Request<'a> {
    searcher: Searcher,
    query: Query,
    operands: Vec<&'a str>,
    /// `None` if it does not go into folders.
    scope: Option<Scope>,
    output: Output,
    /// Whether a line is printed as it is, with no number before it and no others around it.
    is_plain: bool,
    ends_names_with: char,
}

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "grep" | "egrep" | "fgrep" | "ggrep" | "zgrep" | "rgrep" | "ugrep" => {
            |shell, args| flags::grep(shell, args).run(shell)
        }
        "rg" => |shell, args| flags::ripgrep(shell, args).run(shell),
        "ag" | "ack" => |shell, args| flags::ag(shell, args).run(shell),
        _ => return None,
    })
}

/// Acts out the agent's search tool, which is ripgrep that also reads hidden files.
pub fn tool(shell: &mut Shell, search: &TextSearch, path: &Path) {
    let path = os::to_text(path);
    let globs = search.glob.iter().flat_map(|globs| globs.split_whitespace());
    let globs = globs.flat_map(|glob| glob.split(move |c| c == ',' && !glob.contains('{')));
    let scope = Scope::ripgrep(globs, search.file_type.as_deref().into_iter());
    let request = Request {
        searcher: Searcher::Tool,
        query: Query {
            patterns: vec![search.pattern.clone()],
            ignore_case: search.ignore_case,
            ..Query::default()
        },
        operands: vec![&path],
        scope: Some(Scope { skips_hidden: false, ..scope }),
        output: if search.prints_lines { Output::Lines } else { Output::Counts },
        is_plain: false,
        ends_names_with: '\n',
    };
    request.run(shell);
}

impl Request<'_> {
    fn run(mut self, shell: &mut Shell) -> Status {
        if !shell.output_is_shown() && !shell.output_is_used() {
            self.output = Output::Nothing;
        }
        let piped = if self.operands.is_empty() { shell.stdin() } else { String::new() };
        let reads_stdin =
            self.scope.is_none() || (self.searcher != Searcher::Grep && !piped.is_empty());
        if self.operands.is_empty() && !reads_stdin {
            self.operands.push(if self.searcher == Searcher::Grep { "." } else { "./" });
        }
        match self.output {
            Output::Nothing => {}
            Output::Lines => self.print_lines(shell, &piped),
            Output::Counts => shell.print_unknown(),
            _ => shell.listing(&self.common_ending(), |shell| self.names(shell)),
        }
        // Known text is only the most that there can be, so a match in it is not certain.
        let is_known = self.operands.is_empty() && !piped.is_empty() && !hole::has_holes(&piped);
        let misses =
            || self.query.matcher().is_some_and(|it| !piped.lines().any(|line| it.selects(line)));
        if is_known && self.output == Output::Nothing && misses() {
            Status::Failed
        } else if self.output == Output::Nothing && self.operands.is_empty() && is_fed_by_git(shell)
        {
            shell.consult(&piped);
            let matcher = self.query.matcher().filter(|_| is_exact(shell, &piped));
            matcher.map(|it| piped.lines().any(|line| it.selects(line))).into()
        } else {
            Status::Unknown
        }
    }

    fn print_lines(&self, shell: &mut Shell, piped: &str) {
        let is_searched =
            |operand: &&str| self.scope.is_some() && shell.world.is_folder(&shell.path(operand));
        let (folders, files): (Vec<_>, Vec<_>) =
            self.operands.iter().copied().partition(is_searched);
        for folder in folders {
            self.print_from_folder(shell, folder);
        }
        let is_skipped = |file: &str| {
            self.scope.as_ref().is_some_and(|scope| scope.skips_operand(base_name(file)))
        };
        let is_secret = |file: &str| secret_files::is_secret(&shell.path(file));
        let is_sweep = std::cell::LazyCell::new(|| !files.iter().all(|file| is_secret(file)));
        // As in a search through folders, a secrets file that is not aimed at must really match.
        let is_passed_over = |file: &str| {
            let is_swept = match shell.spelling(file) {
                Spelling::Named => false,
                Spelling::Glob(_) => *is_sweep,
                Spelling::Found => true,
            };
            let real = || shell.world.on_disk(&shell.path(file)).filter(|_| is_secret(file));
            if base_name(file) == "credentials" && self.lists_sections() {
                return true;
            }
            is_swept && real().is_some_and(|real| self.shows_a_value(&real) == Some(false))
        };
        let files: Vec<_> = files
            .iter()
            .copied()
            .filter(|file| !is_skipped(file) && !is_passed_over(file))
            .collect();
        let text = if files.is_empty() { piped.to_owned() } else { input(shell, &files) };
        let matcher = std::cell::LazyCell::new(|| self.query.matcher());
        let is_plain = self.is_plain && files.len() < 2;
        let extent = if self.query.only_matching { Extent::Derived } else { Extent::Lines };
        let loaded = shell.files_in(piped);
        let misses_values = std::cell::LazyCell::new(|| {
            let misses = |file: &PathBuf| {
                file.starts_with(secret_files::STORE)
                    || secret_files::is_secret(file) && self.shows_a_value(file) == Some(false)
            };
            is_plain && !self.query.invert && !loaded.is_empty() && loaded.iter().all(misses)
        });
        filter_lines(shell, &text, extent, |line| {
            if hole::has_holes(line) {
                // `grep -v` drops a line whose known start matches, whatever follows.
                let known = line.split(hole::is_hole).next().filter(|known| !known.is_empty())?;
                let is_dropped =
                    self.query.invert && !matcher.as_ref()?.selects(&format!("{known}\0"));
                // In `env | grep PATH`, a variable from a secrets file must really match.
                let is_missed =
                    known.ends_with('=') && *misses_values && !matcher.as_ref()?.selects(known);
                return (is_dropped || is_missed).then(String::new);
            }
            let matcher = (is_plain || self.query.only_matching).then(|| matcher.as_ref())??;
            Some(matcher.printed(line).into_iter().flat_map(|part| [part, "\n"]).collect())
        });
    }

    /// Whether it prints only the `[name]` lines of an INI file, such as the profiles of AWS.
    fn lists_sections(&self) -> bool {
        let is_heading =
            |pattern: &String| pattern.starts_with("^\\[") && !pattern.contains(['|', '?', '*']);
        self.is_plain
            && !self.query.invert
            && matches!(&self.query.patterns[..], [only] if is_heading(only))
    }

    /// Only the secrets files are really searched. Each gives a line of its own, so that a later
    /// filter can drop it.
    fn print_from_folder(&self, shell: &mut Shell, folder: &str) {
        let root = shell.path(folder);
        let secrets =
            if shell.host().is_none() { self.secrets_found(shell.cx, &root) } else { Vec::new() };
        let mut text = hole::unknown() + "\n";
        for file in &secrets {
            let name = join(folder, &os::to_text(file.strip_prefix(&root).unwrap_or(file)));
            let contents = shell.read(file);
            text.extend([&name, ":", &shell.narrow(&contents, Extent::Derived), "\n"]);
        }
        if !secrets.is_empty() {
            shell.emit(Effect::Search(Box::new(Search { secrets, searcher: self.searcher })));
        }
        shell.print(&text);
    }

    fn secrets_found(&self, cx: &Context, root: &Path) -> Vec<PathBuf> {
        let Some(scope) = &self.scope else { return Vec::new() };
        let mut files = secret_files::below(cx, root);
        files.retain(|file| {
            scope.reaches(file.strip_prefix(root).unwrap_or(file))
                && self.shows_a_value(file) == Some(true)
                && !scope.skips_as_ignored(cx, root, file)
        });
        files
    }

    /// Whether more than a name would be printed from a secrets file, if that can be worked out.
    fn shows_a_value(&self, file: &Path) -> Option<bool> {
        let (text, matcher) = (searchable_text(file)?, self.query.matcher()?);
        Some(text.lines().any(|line| {
            let value_start =
                line.find('=').filter(|_| self.query.only_matching).map_or(0, |at| at + 1);
            matcher.printed(line).iter().any(|part| !line[..value_start].contains(part))
        }))
    }

    /// What every listed name is known to end in.
    fn common_ending(&self) -> String {
        self.scope.as_ref().and_then(Scope::only_extension).unwrap_or_default().to_owned()
    }

    fn names(&self, shell: &Shell) -> String {
        let matcher = self.query.matcher();
        let is_listed = |path: &Path| {
            let text = shell.world.on_disk(path).and_then(|real| searchable_text(&real));
            let matches = matcher
                .as_ref()
                .zip(text)
                .map(|(it, text)| text.lines().any(|line| it.selects(line)));
            match self.output {
                Output::NamesWithMatch => matches != Some(false),
                Output::NamesWithoutMatch => matches != Some(true),
                _ => true,
            }
        };
        let mut names = Vec::new();
        for operand in &self.operands {
            walk::walk(shell, operand, false, |visit| match (visit, &self.scope) {
                (Visit::Entry(entry), scope) => {
                    let below = entry.spelled[operand.len()..].trim_start_matches('/');
                    let is_reached = entry.depth == 0
                        || scope.as_ref().is_some_and(|it| it.takes(shell, below, entry));
                    let is_file =
                        entry.kind == Kind::File || (entry.kind == Kind::Link && entry.depth == 0);
                    if is_reached && is_file && is_listed(&entry.path) {
                        names.push(entry.spelled.clone());
                    }
                    is_reached && scope.is_some()
                }
                (Visit::Unentered(folder), _) => {
                    names.push(join(&folder.spelled, &(hole::unknown() + &self.common_ending())));
                    false
                }
            });
        }
        names.iter().map(|name| format!("{name}{}", self.ends_names_with)).collect()
    }
}

/// Whether the command before this one is git, as in `git status -s | grep -q .`.
fn is_fed_by_git(shell: &Shell) -> bool {
    let mut effects = shell.steps().iter().rev().map(|step| &step.effect);
    matches!(effects.nth(1), Some(Effect::Run(run)) if run.argv[0] == "git")
}

/// `None` for what is too large to read, or is no plain file.
fn searchable_text(file: &Path) -> Option<String> {
    let is_small =
        |it: &std::fs::Metadata| it.is_file() && it.len() <= limits::COMMAND_BYTES as u64;
    file.symlink_metadata().ok().filter(is_small)?;
    text::read(file).ok()
}
