//! Make's first pass: assignments, conditionals, includes and rules.

use super::expand::{Assignment, Expander, split_outside};
use super::{Makefile, Rule};
use crate::syntax::tasks::Surroundings;

const MOST_INCLUDES: usize = 64;

pub(super) fn makefile(text: &str, given: &[String], around: &mut dyn Surroundings) -> Makefile {
    let mut reader =
        Reader { file: Makefile::default(), around, open_rule: None, includes_left: MOST_INCLUDES };
    let here = reader.around.absolute(".");
    for preset in ["RM = rm -f", "MAKE = make", "CC = cc", "CXX = c++", "AR = ar"] {
        reader.statement(preset);
    }
    reader.statement(&format!("CURDIR := {}", here.replace('$', "$$")));
    for assignment in given.iter().filter_map(|word| Assignment::parse(word)) {
        reader.assign(Assignment { overrides: true, exports: true, ..assignment });
    }
    reader.read(text);
    reader.file
}

/// Lines, where one that ends in a backslash goes on.
pub(super) fn logical_lines(text: &str) -> impl Iterator<Item = String> {
    let mut lines = text.lines();
    std::iter::from_fn(move || {
        let mut line = lines.next()?.to_owned();
        while line.ends_with('\\')
            && let Some(next) = lines.next()
        {
            line.push('\n');
            line.push_str(next.strip_prefix('\t').unwrap_or(next));
        }
        Some(line)
    })
}

struct Reader<'a> {
    file: Makefile,
    around: &'a mut dyn Surroundings,
    /// The rule that a line starting with a tab belongs to.
    open_rule: Option<usize>,
    includes_left: usize,
}

/// One `ifeq … endif`. A branch whose condition is unknown is read, and so are those after it.
struct Conditional {
    is_active: bool,
    is_decided: bool,
}

impl Reader<'_> {
    fn read(&mut self, text: &str) {
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut lines = logical_lines(text);
        while let Some(line) = lines.next() {
            let is_active = conditionals.iter().all(|conditional| conditional.is_active);
            if let Some(rule) = self.open_rule
                && let Some(command) = line.strip_prefix(self.recipe_prefix())
            {
                if is_active {
                    self.file.rules[rule].recipe.push(command.to_owned());
                }
                continue;
            }
            let line = without_comment(&line);
            let (word, rest) = first_word(&line);
            match word {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    conditionals.push(self.branch(is_active, &line));
                }
                "else" => {
                    let is_open = conditionals.pop().is_some_and(|last| !last.is_decided);
                    let is_active = conditionals.iter().all(|outer| outer.is_active);
                    conditionals.push(self.branch(is_open && is_active, rest));
                }
                "endif" => _ = conditionals.pop(),
                "define" => {
                    let body = lines.by_ref().take_while(|line| line.trim() != "endef");
                    let body = body.collect::<Vec<_>>().join("\n");
                    if is_active {
                        let name = rest.trim_end_matches(['=', ':', '?', '+', ' ']);
                        self.assign(Assignment::lazy(name, &body));
                    }
                }
                _ if is_active && !word.is_empty() => self.statement(&line),
                _ => {}
            }
        }
    }

    fn recipe_prefix(&self) -> char {
        let chosen = self.file.variables.get(".RECIPEPREFIX");
        chosen.and_then(|prefix| prefix.text.chars().next()).unwrap_or('\t')
    }

    fn branch(&mut self, is_possible: bool, condition: &str) -> Conditional {
        if !is_possible {
            return Conditional { is_active: false, is_decided: true };
        }
        let holds = self.holds(condition);
        Conditional { is_active: holds != Some(false), is_decided: holds == Some(true) }
    }

    fn holds(&mut self, condition: &str) -> Option<bool> {
        let (test, rest) = first_word(condition);
        let (left, right) = match test {
            "" => return Some(true),
            "ifdef" | "ifndef" => (self.expand(&format!("$(value {rest})")), String::new()),
            _ => {
                let (left, right) = match rest.strip_prefix('(') {
                    Some(inside) => split_outside(inside.strip_suffix(')')?, ',')?,
                    None => split_outside(rest, ' ')?,
                };
                let mut side = |text: &str| self.expand(text.trim().trim_matches(['"', '\'']));
                (side(left), side(right))
            }
        };
        let is_known = [&left, &right].iter().all(|side| self.around.is_known(side));
        is_known.then(|| (left == right) == matches!(test, "ifeq" | "ifndef"))
    }

    fn statement(&mut self, line: &str) {
        self.open_rule = None;
        if let Some(assignment) = Assignment::parse(line) {
            return self.assign(assignment);
        }
        match first_word(line) {
            ("include" | "-include" | "sinclude", names) => self.include(names),
            ("export", "") => self.file.exports_all = true,
            ("export", names) => {
                let names = self.words(names);
                self.file.exported.extend(names);
            }
            _ => match split_outside(line, ':') {
                Some((targets, rest)) => self.rule(targets, rest),
                // `$(shell …)` may stand alone.
                None => _ = self.expand(line),
            },
        }
    }

    fn assign(&mut self, assignment: Assignment) {
        let mut expander = Expander::new(&self.file, self.around);
        let name = expander.text(assignment.name);
        let variable = expander.assigned(&name, &assignment);
        if assignment.exports {
            self.file.exported.insert(name.clone());
        }
        self.file.variables.extend(variable.map(|variable| (name, variable)));
    }

    fn include(&mut self, names: &str) {
        for pattern in self.words(names) {
            for name in self.around.matches(&pattern) {
                if self.includes_left > 0
                    && let Some(text) = self.around.file(&name)
                {
                    self.includes_left -= 1;
                    self.statement(&format!("MAKEFILE_LIST += {name}"));
                    self.read(&text);
                }
            }
        }
    }

    fn rule(&mut self, targets: &str, rest: &str) {
        let mut rule =
            Rule { targets: self.words(targets.trim_end_matches('&')), ..Rule::default() };
        rule.is_double_colon = rest.starts_with(':');
        let rest = rest.trim_start_matches(':');
        let (head, command) = split_outside(rest, ';').unwrap_or((rest, ""));
        if Assignment::parse(head).is_some() {
            rule.assignment = Some(rest.to_owned());
            return self.file.rules.push(rule);
        }
        let (pattern, head) = split_outside(head, ':').unwrap_or(("", head));
        let (prerequisites, order_only) = split_outside(head, '|').unwrap_or((head, ""));
        rule.pattern = self.words(pattern).pop();
        rule.prerequisites = self.words(prerequisites);
        rule.order_only = self.words(order_only);
        rule.recipe.extend(Some(command.to_owned()).filter(|text| !text.trim().is_empty()));
        self.open_rule = Some(self.file.rules.len());
        self.file.rules.push(rule);
    }

    fn expand(&mut self, text: &str) -> String {
        Expander::new(&self.file, self.around).text(text)
    }

    fn words(&mut self, text: &str) -> Vec<String> {
        let text = self.expand(text);
        let words = text.split_whitespace();
        words.map(|word| word.strip_prefix("./").unwrap_or(word).to_owned()).collect()
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim_start())
}

fn without_comment(line: &str) -> String {
    let joined = line.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ");
    let mut marks = joined.match_indices('#').map(|(at, _)| at);
    let end = marks.find(|&at| !joined[..at].ends_with('\\')).unwrap_or(joined.len());
    joined[..end].replace("\\#", "#")
}
