//! Makefiles, as GNU make reads them.

mod expand;
mod read;

use std::collections::{HashMap, HashSet};

use super::{Surroundings, Task};
use expand::{Expander, stem_of};

#[derive(Debug, Default)]
pub struct Makefile {
    variables: HashMap<String, Variable>,
    exported: HashSet<String>,
    exports_all: bool,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
struct Variable {
    text: String,
    /// `=` expands at each use, and `:=` once.
    is_lazy: bool,
    /// From the command line or `override`, so that plain assignments leave it alone.
    is_fixed: bool,
}

#[derive(Debug, Default)]
struct Rule {
    targets: Vec<String>,
    /// The `%.o` of `a.o b.o: %.o: %.c`.
    pattern: Option<String>,
    prerequisites: Vec<String>,
    /// Those after `|`, which must exist but may be newer.
    order_only: Vec<String>,
    recipe: Vec<String>,
    is_double_colon: bool,
    /// The `X = y` of `target: X = y`.
    assignment: Option<String>,
}

/// All that the rules say of one target.
#[derive(Debug, Default)]
pub struct Target {
    pub name: String,
    pub prerequisites: Vec<String>,
    pub order_only: Vec<String>,
    pub is_phony: bool,
    /// The target's own variables, which its prerequisites inherit.
    pub assignments: Vec<String>,
    recipe: Vec<String>,
    stem: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    /// A leading `-`: make goes on if it fails.
    pub may_fail: bool,
    /// A leading `+`, or `$(MAKE)`: it runs under `-n` too.
    pub always_runs: bool,
}

impl Makefile {
    /// `given` holds the `NAME=value` words of the command line.
    pub fn read(text: &str, given: &[String], around: &mut dyn Surroundings) -> Self {
        read::makefile(text, given, around)
    }

    pub fn default_goal(&self, around: &mut dyn Surroundings) -> Option<String> {
        let named = Expander::new(self, around).text("$(strip $(.DEFAULT_GOAL))");
        Some(named).filter(|goal| !goal.is_empty()).or_else(|| self.names().next().cloned())
    }

    /// `None` if no rule makes it.
    pub fn target(&self, name: &str, around: &mut dyn Surroundings) -> Option<Target> {
        let mut target = Target { name: name.to_owned(), ..Target::default() };
        target.is_phony = self.special(".PHONY").flatten().any(|phony| phony == name);
        let mut is_known = target.is_phony;
        for rule in self.rules.iter().filter(|rule| rule.targets.iter().any(|t| t == name)) {
            is_known |= rule.assignment.is_none();
            let stem = rule.pattern.as_ref().and_then(|pattern| stem_of(pattern, name));
            target.take(rule, stem);
        }
        if target.recipe.is_empty()
            && !target.is_phony
            && let Some((rule, stem)) = self.pattern_rule(name, around)
        {
            is_known = true;
            target.take(rule, Some(stem));
        }
        is_known.then_some(target)
    }

    /// The target's lines of shell. `inherited` holds the assignments of the targets that led here.
    pub fn recipe(
        &self,
        target: &Target,
        inherited: &[String],
        around: &mut dyn Surroundings,
    ) -> Vec<Line> {
        let mut expander = Expander::for_target(self, around, target, inherited);
        let mut lines = Vec::new();
        for written in &target.recipe {
            let expanded = expander.text(written);
            let recursive = written.contains("$(MAKE)") || written.contains("${MAKE}");
            lines.extend(read::logical_lines(&expanded).map(|line| {
                let text = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
                let marks = &line[..line.len() - text.len()];
                let always_runs = recursive || marks.contains('+');
                Line { text: text.to_owned(), may_fail: marks.contains('-'), always_runs }
            }));
        }
        lines.retain(|line| !line.text.is_empty());
        if self.special(".ONESHELL").next().is_some() {
            let whole = |all: Line, next: Line| Line { text: all.text + "\n" + &next.text, ..all };
            return lines.into_iter().reduce(whole).into_iter().collect();
        }
        lines
    }

    /// The variables that recipes find in their environment.
    pub fn exports(&self, around: &mut dyn Surroundings) -> Vec<(String, String)> {
        let names = self.variables.keys();
        let names = names.filter(|name| self.exports_all || self.exported.contains(*name));
        let mut expander = Expander::new(self, around);
        names.map(|name| (name.clone(), expander.variable(name))).collect()
    }

    pub fn tasks(&self, around: &mut dyn Surroundings) -> Vec<Task> {
        let mut seen = HashSet::new();
        let tasks = self.names().filter(|name| seen.insert(*name)).filter_map(|name| {
            let target = self.target(name, around)?;
            let lines = self.recipe(&target, &[], around).into_iter().map(|line| line.text);
            let needs = [target.prerequisites, target.order_only].concat();
            Some(Task { name: target.name, needs, lines: lines.collect(), ..Task::default() })
        });
        tasks.collect()
    }

    /// The ordinary targets, in order.
    fn names(&self) -> impl Iterator<Item = &String> {
        let rules = self.rules.iter().filter(|rule| rule.assignment.is_none());
        let is_special = |name: &str| name.starts_with('.') && !name.contains('/');
        rules.flat_map(|rule| &rule.targets).filter(move |t| !t.contains('%') && !is_special(t))
    }

    fn special(&self, name: &'static str) -> impl Iterator<Item = &Vec<String>> {
        let rules = self.rules.iter().filter(move |rule| rule.targets.iter().any(|t| t == name));
        rules.map(|rule| &rule.prerequisites)
    }

    /// Of the pattern rules whose sources exist or have a rule, the one with the shortest stem.
    fn pattern_rule<'a>(
        &self,
        name: &'a str,
        around: &mut dyn Surroundings,
    ) -> Option<(&Rule, &'a str)> {
        let rules = self.rules.iter().filter(|rule| !rule.recipe.is_empty());
        let fitting = rules.filter_map(|rule| {
            let mut patterns = rule.targets.iter().filter(|target| target.contains('%'));
            Some((rule, patterns.find_map(|pattern| stem_of(pattern, name))?))
        });
        let usable = fitting.filter(|(rule, stem)| {
            let sources = rule.prerequisites.iter().filter(|source| source.contains('%'));
            sources.map(|source| source.replacen('%', stem, 1)).all(|source| {
                self.names().any(|name| *name == source) || !around.matches(&source).is_empty()
            })
        });
        usable.min_by_key(|(_, stem)| stem.len())
    }
}

impl Target {
    fn take(&mut self, rule: &Rule, stem: Option<&str>) {
        let fill = |name: &String| stem.map_or(name.clone(), |stem| name.replacen('%', stem, 1));
        // `$<` is the first prerequisite of the rule that has the recipe.
        let at = if rule.recipe.is_empty() { self.prerequisites.len() } else { 0 };
        self.prerequisites.splice(at..at, rule.prerequisites.iter().map(fill));
        self.order_only.extend(rule.order_only.iter().map(fill));
        self.assignments.extend(rule.assignment.clone());
        if !rule.recipe.is_empty() && !rule.is_double_colon {
            self.recipe.clear();
        }
        self.recipe.extend_from_slice(&rule.recipe);
        self.stem = stem.map_or_else(|| self.stem.clone(), str::to_owned);
    }
}
