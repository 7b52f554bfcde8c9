//! Make's variables and functions.

use std::collections::HashMap;

use super::{Makefile, Target, Variable};
use crate::syntax::tasks::{DEEPEST, LONGEST_TEXT, MOST_EXPANSIONS, Surroundings};

#[derive(Clone, Copy)]
pub(super) struct Assignment<'a> {
    pub name: &'a str,
    /// What stands before the `=`.
    pub operator: &'a str,
    pub value: &'a str,
    pub overrides: bool,
    pub exports: bool,
}

impl<'a> Assignment<'a> {
    pub fn lazy(name: &'a str, value: &'a str) -> Self {
        Self { name, operator: "", value, overrides: false, exports: false }
    }

    pub fn parse(line: &'a str) -> Option<Self> {
        let (head, value) = split_outside(line, '=')?;
        let words = head.trim_end_matches([':', '?', '+', '!']);
        if split_outside(words, ':').is_some() {
            return None;
        }
        let mut assignment = Self::lazy(words.trim(), value.trim_start());
        assignment.operator = &head[words.len()..];
        while let Some((word @ ("override" | "export" | "private"), name)) =
            assignment.name.split_once(' ')
        {
            assignment.overrides |= word == "override";
            assignment.exports |= word == "export";
            assignment.name = name.trim_start();
        }
        Some(assignment)
    }
}

pub(super) struct Expander<'a> {
    file: &'a Makefile,
    around: &'a mut dyn Surroundings,
    /// Automatic, target-specific and loop variables, and the arguments of `call`.
    locals: HashMap<String, Variable>,
    depth: usize,
    expansions: usize,
}

impl<'a> Expander<'a> {
    pub fn new(file: &'a Makefile, around: &'a mut dyn Surroundings) -> Self {
        Self { file, around, locals: HashMap::new(), depth: 0, expansions: 0 }
    }

    pub fn for_target(
        file: &'a Makefile,
        around: &'a mut dyn Surroundings,
        target: &Target,
        inherited: &[String],
    ) -> Self {
        let mut expander = Self::new(file, around);
        let first = target.prerequisites.first().map_or("", String::as_str);
        let all = target.prerequisites.join(" ");
        let automatic = [&target.name, first, &all, &all, &all, &target.stem];
        for (name, value) in "@<^+?*".chars().zip(automatic) {
            expander.bind(&name.to_string(), value);
            expander.bind(&format!("{name}D"), value.rsplit_once('/').map_or(".", |(dir, _)| dir));
            expander.bind(&format!("{name}F"), file_part(value));
        }
        for line in inherited.iter().chain(&target.assignments) {
            expander.assign_locally(line);
        }
        expander
    }

    pub fn text(&mut self, text: &str) -> String {
        self.expansions += 1;
        if self.depth > DEEPEST || self.expansions > MOST_EXPANSIONS {
            return self.around.unknown();
        }
        self.depth += 1;
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let (inside, after) = match after.chars().next() {
                Some('(') => split_outside(&after[1..], ')').unwrap_or_default(),
                Some('{') => split_outside(&after[1..], '}').unwrap_or_default(),
                letter => after.split_at(letter.map_or(0, char::len_utf8)),
            };
            expanded += &if inside == "$" { "$".to_owned() } else { self.reference(inside) };
            rest = after;
            if expanded.len() > LONGEST_TEXT {
                self.expansions = MOST_EXPANSIONS;
                expanded = self.around.unknown();
            }
        }
        self.depth -= 1;
        expanded + rest
    }

    pub fn variable(&mut self, name: &str) -> String {
        match self.lookup(name) {
            Some(variable) if variable.is_lazy => self.text(&variable.text),
            variable => variable.map(|variable| variable.text).unwrap_or_default(),
        }
    }

    /// What the variable becomes, or `None` if it stays as it is.
    pub fn assigned(&mut self, name: &str, assignment: &Assignment) -> Option<Variable> {
        let Assignment { operator, value, overrides, .. } = *assignment;
        let old = self.lookup(name);
        if old.as_ref().is_some_and(|old| operator == "?" || old.is_fixed && !overrides) {
            return None;
        }
        let (text, is_lazy) = match (operator, old) {
            ("+", Some(old)) if old.is_lazy => (format!("{} {value}", old.text), true),
            ("+", Some(old)) => (format!("{} {}", old.text, self.text(value)), false),
            ("!", _) => (self.text(&format!("$(shell {value})")), false),
            _ if operator.starts_with(':') => (self.text(value), false),
            _ => (value.to_owned(), true),
        };
        Some(Variable { text, is_lazy, is_fixed: overrides })
    }

    fn assign_locally(&mut self, line: &str) {
        if let Some(assignment) = Assignment::parse(line)
            && let Some(variable) = self.assigned(assignment.name, &assignment)
        {
            self.locals.insert(assignment.name.to_owned(), variable);
        }
    }

    fn lookup(&mut self, name: &str) -> Option<Variable> {
        let own = self.locals.get(name).or_else(|| self.file.variables.get(name)).cloned();
        own.or_else(|| Some(plain(self.around.variable(name)?)))
    }

    fn bind(&mut self, name: &str, value: &str) {
        self.locals.insert(name.to_owned(), plain(value.to_owned()));
    }

    fn reference(&mut self, inside: &str) -> String {
        if let Some((function, rest)) = inside.split_once([' ', '\t'])
            && function.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            return self.function(function, rest.trim_start());
        }
        let name = self.text(inside);
        let Some((name, (from, to))) =
            name.split_once(':').and_then(|(name, change)| Some((name, change.split_once('=')?)))
        else {
            return self.variable(&name);
        };
        let prefix = if from.contains('%') { "" } else { "%" };
        substitute(&format!("{prefix}{from}"), &format!("{prefix}{to}"), &self.variable(name))
    }

    fn function(&mut self, function: &str, rest: &str) -> String {
        let args = arguments(rest);
        match (function, args.as_slice()) {
            ("if", [condition, branches @ ..]) => {
                let is_empty = self.text(condition).trim().is_empty();
                branches.get(usize::from(is_empty)).map(|text| self.text(text)).unwrap_or_default()
            }
            ("foreach", [name, list, body]) => {
                let list = self.text(list);
                map_words(&list, |word| {
                    self.bind(name.trim(), word);
                    Some(self.text(body))
                })
            }
            ("call", [name, args @ ..]) => {
                let args: Vec<_> = args.iter().map(|arg| self.text(arg)).collect();
                let outer = self.locals.clone();
                for (index, arg) in args.iter().enumerate() {
                    self.bind(&(index + 1).to_string(), arg);
                }
                let result = self.text(&format!("$({})", name.trim()));
                self.locals = outer;
                result
            }
            ("shell" | "wildcard" | "abspath" | "realpath" | "value" | "origin" | "eval", _) => {
                let text = self.text(rest);
                self.ask(function, &text)
            }
            ("info" | "warning" | "error", _) => String::new(),
            _ => {
                let args: Vec<_> = args.iter().map(|arg| self.text(arg)).collect();
                let args: Vec<_> = args.iter().map(String::as_str).collect();
                pure(function, &args).unwrap_or_else(|| self.around.unknown())
            }
        }
    }

    /// The functions whose answer depends on more than their argument.
    fn ask(&mut self, function: &str, text: &str) -> String {
        match function {
            "shell" => self.around.output(text).trim_end().replace('\n', " "),
            "wildcard" => map_words(text, |glob| Some(self.around.matches(glob).join(" "))),
            "value" => self.lookup(text).map(|variable| variable.text).unwrap_or_default(),
            "origin" => match self.lookup(text) {
                Some(variable) if variable.is_fixed => "command line".to_owned(),
                variable => variable.map_or("undefined", |_| "file").to_owned(),
            },
            "eval" => {
                self.assign_locally(text);
                String::new()
            }
            _ => map_words(text, |path| Some(self.around.absolute(path))),
        }
    }
}

fn plain(text: String) -> Variable {
    Variable { text, is_lazy: false, is_fixed: false }
}

fn pure(function: &str, args: &[&str]) -> Option<String> {
    let last = *args.last()?;
    let each = |change: &dyn Fn(&str) -> Option<String>| map_words(last, change);
    let word = |found: Option<&str>| found.unwrap_or_default().to_owned();
    let dot = |name: &str| name.rfind('.').filter(|&at| !name[at..].contains('/'));
    Some(match (function, args) {
        ("subst", [from, to, text]) if text.len() * to.len() < LONGEST_TEXT => {
            text.replace(from, to)
        }
        ("patsubst", [from, to, text]) => substitute(from.trim(), to.trim(), text),
        ("filter" | "filter-out", [patterns, _]) => each(&|name| {
            let fits = patterns.split_whitespace().any(|pattern| stem_of(pattern, name).is_some());
            (fits == (function == "filter")).then(|| name.to_owned())
        }),
        ("findstring", [part, text]) => word(text.contains(part).then_some(part)),
        ("addprefix", [prefix, _]) => each(&|name| Some(format!("{prefix}{name}"))),
        ("addsuffix", [suffix, _]) => each(&|name| Some(format!("{name}{suffix}"))),
        ("strip" | "sort", _) => each(&|name| Some(name.to_owned())),
        ("dir", _) => each(&|name| Some(name.rfind('/').map_or("./", |at| &name[..=at]).into())),
        ("notdir", _) => each(&|name| Some(file_part(name).to_owned())),
        ("basename", _) => each(&|name| Some(name[..dot(name).unwrap_or(name.len())].to_owned())),
        ("suffix", _) => each(&|name| Some(name[dot(name)?..].to_owned())),
        ("firstword", _) => word(last.split_whitespace().next()),
        ("lastword", _) => word(last.split_whitespace().next_back()),
        ("words", _) => last.split_whitespace().count().to_string(),
        ("word", [nth, _]) => {
            word(last.split_whitespace().nth(nth.trim().parse::<usize>().ok()?.checked_sub(1)?))
        }
        ("or", _) => word(args.iter().map(|arg| arg.trim()).find(|arg| !arg.is_empty())),
        ("and", _) => word(args.iter().all(|arg| !arg.trim().is_empty()).then_some(last)),
        _ => return None,
    })
}

fn file_part(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn map_words(text: &str, change: impl FnMut(&str) -> Option<String>) -> String {
    let words = text.split_whitespace().filter_map(change).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

fn substitute(from: &str, to: &str, text: &str) -> String {
    map_words(text, |word| {
        Some(stem_of(from, word).map_or(word.to_owned(), |stem| to.replacen('%', stem, 1)))
    })
}

/// What the `%` of `pattern` stands for in `name`.
pub(super) fn stem_of<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((prefix, suffix)) => name.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == name).then_some(""),
    }
}

fn arguments(mut text: &str) -> Vec<&str> {
    let mut args = Vec::new();
    while let Some((arg, rest)) = split_outside(text, ',') {
        args.push(arg);
        text = rest;
    }
    args.push(text);
    args
}

/// Splits at the first `mark` that is not inside brackets.
pub(super) fn split_outside(text: &str, mark: char) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for (at, letter) in text.char_indices() {
        match letter {
            _ if letter == mark && depth == 0 => return Some((&text[..at], &text[at + 1..])),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
