//! The form of the tables: a tool, and patterns for its arguments.
//!
//! A pattern is words parted by spaces, and each word is globs parted by `|`:
//!
//! | Word | Matches |
//! |---|---|
//! | `volume`, `rm\|prune`, `delete-*` | the next operand, in any letter case |
//! | `@device` | an operand that names a disk or a part of one, or is unknown |
//! | `@pattern` | an operand with a wildcard in it |
//! | `...` | any number of operands |
//! | `-v\|--volumes` | an option, anywhere, unless its value switches it off |
//! | `--method=delete` | an option with that value |
//! | `!--soft` | the absence of an option |
//! | `$` | the end of the operands; without it, more may follow |
//!
//! Where a field holds several patterns, commas part them.

use super::{Hazard, Kind, is_storage_device};
use crate::eval::hole;
use crate::programs::options::{Flag, Options};
use crate::text::listed;

pub struct Tool {
    /// Parted by spaces.
    pub names: &'static str,
    /// Options that take a value. Only those that may come before a matched operand matter.
    pub valued: &'static str,
    /// Whether `-name` is one option, and not four.
    pub has_word_options: bool,
    /// Patterns of the uses that are harmless after all, such as dry runs.
    pub unless: &'static str,
    /// Patterns of the uses that change no local file and start no other program.
    pub reads: &'static str,
    /// Patterns of the uses that send stdin, and any operand that names a file, off the machine.
    pub uploads: &'static str,
    /// Patterns of the uses that print a hosted file.
    pub downloads: &'static str,
    /// The first row that matches counts.
    pub rows: &'static [Row],
}

pub struct Row {
    kind: Kind,
    patterns: &'static str,
    stake: &'static str,
    /// Arguments with which the same program shows what is at stake.
    preview: Option<&'static str>,
}

pub const fn tool(names: &'static str, rows: &'static [Row]) -> Tool {
    Tool {
        names,
        valued: "",
        has_word_options: false,
        unless: "",
        reads: "",
        uploads: "",
        downloads: "",
        rows,
    }
}

pub const fn row(kind: Kind, patterns: &'static str, stake: &'static str) -> Row {
    Row { kind, patterns, stake, preview: None }
}

impl Row {
    pub const fn preview(self, args: &'static str) -> Self {
        Self { preview: Some(args), ..self }
    }
}

impl Tool {
    pub const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    pub const fn word_options(self) -> Self {
        Self { has_word_options: true, ..self }
    }

    pub const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    pub const fn reads(self, reads: &'static str) -> Self {
        Self { reads, ..self }
    }

    pub const fn uploads(self, uploads: &'static str) -> Self {
        Self { uploads, ..self }
    }

    pub const fn downloads(self, downloads: &'static str) -> Self {
        Self { downloads, ..self }
    }

    pub fn options<'a>(&self, args: &'a [String]) -> Options<'a> {
        // `cargo +nightly publish`.
        let args = &args[usize::from(args.first().is_some_and(|first| first.starts_with('+')))..];
        if self.has_word_options {
            Options::words(args, self.valued)
        } else {
            Options::parse(args, self.valued)
        }
    }

    pub fn only_reads(&self, args: &[String], options: &Options) -> bool {
        let is_about_itself =
            || args == ["--version"] || args.last().is_some_and(|last| last == "--help");
        !self.reads.is_empty() && (matches(self.reads, options) || is_about_itself())
    }

    pub fn hazard(&self, program: &str, args: &[String], options: &Options) -> Option<Hazard> {
        let row = self.rows.iter().find(|row| matches(row.patterns, options))?;
        if matches(self.unless, options) || asks_for_help(args, self.valued) {
            return None;
        }
        let preview = row.preview.map(|args| format!("{program} {args}"));
        Some(Hazard { preview, ..Hazard::new(row.kind, row.stake) })
    }
}

/// `-h` is help unless the program takes a value after it, as a database client takes its host.
pub fn asks_for_help(args: &[String], valued: &str) -> bool {
    let is_short_help = |arg: &str| arg == "-h" && !listed(valued, "-h");
    let mut own = args.iter().take_while(|&arg| arg != "--");
    args.first().is_some_and(|first| first == "help")
        || own.any(|arg| listed("--help -help -?", arg) || is_short_help(arg))
}

pub fn matches(patterns: &str, options: &Options) -> bool {
    patterns.split_terminator(',').any(|pattern| {
        let (flags, operands): (Vec<_>, Vec<_>) =
            pattern.split_whitespace().partition(|word| word.starts_with(['-', '!']));
        let holds = |word: &&str| match word.strip_prefix('!') {
            Some(absent) => !has_flag(absent, options),
            None => has_flag(word, options),
        };
        has_operands(&operands, &options.operands) && flags.iter().all(holds)
    })
}

fn has_operands(pattern: &[&str], operands: &[&str]) -> bool {
    match (pattern, operands) {
        ([], _) => true,
        (["$"], _) => operands.is_empty(),
        (["...", rest @ ..], _) => {
            (0..=operands.len()).any(|skipped| has_operands(rest, &operands[skipped..]))
        }
        ([word, rest @ ..], [operand, others @ ..]) => {
            let is_match = match *word {
                "@device" => is_storage_device(operand) || operand.chars().all(hole::is_hole),
                "@pattern" => operand.contains('*'),
                globs => globs.split('|').any(|glob| fits(glob, operand)),
            };
            is_match && has_operands(rest, others)
        }
        (_, []) => false,
    }
}

fn has_flag(word: &str, options: &Options) -> bool {
    let is_on = |flag: &Flag| !matches!(flag.value, Some("false" | "none"));
    word.split('|').any(|wanted| match wanted.split_once('=') {
        Some((name, glob)) => options.values(name).iter().any(|value| fits(glob, value)),
        None => options.last(wanted).is_some_and(is_on),
    })
}

/// A `*` at either end of `glob` stands for anything, slashes included.
fn fits(glob: &str, text: &str) -> bool {
    let (core, text) = (glob.trim_matches('*').as_bytes(), text.as_bytes());
    let Some(spare) = text.len().checked_sub(core.len()) else { return false };
    let fits_at = |start: usize| text[start..][..core.len()].eq_ignore_ascii_case(core);
    match (glob.starts_with('*'), glob.ends_with('*')) {
        (true, true) => (0..=spare).any(fits_at),
        (true, false) => fits_at(spare),
        (false, true) => fits_at(0),
        (false, false) => spare == 0 && fits_at(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(patterns: &str, line: &str) -> bool {
        let args: Vec<_> = line.split(' ').map(str::to_owned).collect();
        matches(patterns, &Options::parse(&args, "-X"))
    }

    #[test]
    fn operands_match_in_order_from_the_first() {
        assert!(holds("volume rm|prune", "--debug volume RM a"));
        assert!(!holds("volume rm", "run volume rm"));
        assert!(holds("ls, ... delete-*", "a b delete-it"));
        assert!(!holds("drop $", "drop one"));
        assert!(!holds("", "anything"));
    }

    #[test]
    fn options_match_anywhere() {
        assert!(holds("down -v|--volumes", "-tv down"));
        assert!(!holds("down --volumes", "down --volumes=false"));
        assert!(holds("api -X=delete !--soft", "api -XDELETE"));
        assert!(!holds("api -X=delete !--soft", "api -XDELETE --soft"));
    }
}
