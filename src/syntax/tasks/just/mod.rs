//! justfiles.

mod expression;
mod read;

use std::collections::HashMap;
use std::path::Path;

use super::{DEEPEST, LONGEST_TEXT, Surroundings, Task};
use expression::Expression;

#[derive(Debug, Default)]
pub struct Justfile {
    variables: HashMap<String, Expression>,
    exported: Vec<String>,
    aliases: HashMap<String, String>,
    /// `set NAME`, or `set NAME := "value"`.
    settings: HashMap<String, String>,
    /// Each `mod NAME`, with its path if one is given.
    pub modules: HashMap<String, Option<String>>,
    recipes: Vec<Recipe>,
}

#[derive(Debug, Default)]
pub struct Recipe {
    pub name: String,
    parameters: Vec<Parameter>,
    before: Vec<(String, Vec<Expression>)>,
    after: Vec<(String, Vec<Expression>)>,
    attributes: HashMap<String, String>,
    body: Vec<String>,
}

#[derive(Debug)]
struct Parameter {
    name: String,
    default: Option<Expression>,
    is_variadic: bool,
    is_exported: bool,
}

/// A recipe with its arguments filled in.
#[derive(Debug, Default)]
pub struct Invocation {
    /// Other recipes: each a name, then arguments.
    pub before: Vec<Vec<String>>,
    pub after: Vec<Vec<String>>,
    /// Lines of shell, or one script that starts with `#!`.
    pub lines: Vec<String>,
    /// Relative to the justfile. `None` where just was started.
    pub dir: Option<String>,
    pub environment: Vec<(String, String)>,
    /// Whether the arguments are also `$1` and so on.
    pub is_positional: bool,
}

impl Justfile {
    pub fn read(text: &str, around: &mut dyn Surroundings) -> Self {
        let mut file = Self::default();
        file.add(text, around, Path::new(""), 0);
        file
    }

    /// Overrides a variable, as `NAME=value` on the command line does.
    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), Expression::Text(value.to_owned()));
    }

    pub fn recipe(&self, name: &str) -> Option<&Recipe> {
        self.recipes.iter().find(|recipe| recipe.name == self.unaliased(name))
    }

    pub fn unaliased<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

    pub fn default_recipe(&self) -> Option<&Recipe> {
        let marked = self.recipes.iter().find(|recipe| recipe.attributes.contains_key("default"));
        marked.or(self.recipes.first())
    }

    pub fn invoke(
        &self,
        recipe: &Recipe,
        args: &[String],
        around: &mut dyn Surroundings,
    ) -> Invocation {
        let mut scope = Scope { file: self, around, values: HashMap::new(), depth: 0 };
        let mut exported: Vec<_> = self.exported.iter().collect();
        // Options are taken to come in the order of their parameters.
        let is_value = |arg: &&String| !recipe.has_options() || !arg.starts_with('-');
        let args: Vec<_> = args.iter().filter(is_value).cloned().collect();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let value = match (args.get(index), &parameter.default) {
                (Some(_), _) if parameter.is_variadic => args[index..].join(" "),
                (Some(arg), _) => arg.clone(),
                (None, default) => default.iter().map(|value| scope.value(value)).collect(),
            };
            scope.values.insert(parameter.name.clone(), value);
            if parameter.is_exported || self.is_set("export") {
                exported.push(&parameter.name);
            }
        }
        if self.is_set("export") {
            exported.extend(self.variables.keys());
        }
        let dir =
            [self.settings.get("working-directory"), recipe.attributes.get("working-directory")];
        let dir = dir.into_iter().flatten().fold(".".to_owned(), |all, next| all + "/" + next);
        Invocation {
            before: scope.calls(&recipe.before),
            after: scope.calls(&recipe.after),
            lines: recipe.lines().iter().map(|line| scope.interpolate(line)).collect(),
            dir: (!recipe.attributes.contains_key("no-cd")).then_some(dir),
            environment: exported
                .iter()
                .map(|&name| (name.clone(), scope.variable(name)))
                .chain(recipe.attributes.iter().filter_map(|(name, value)| {
                    Some((name.strip_prefix("env ")?.to_owned(), value.clone()))
                }))
                .collect(),
            is_positional: self.is_set("positional-arguments")
                || recipe.attributes.contains_key("positional-arguments"),
        }
    }

    pub fn tasks(&self, around: &mut dyn Surroundings) -> Vec<Task> {
        let names = |calls: Vec<Vec<String>>| calls.iter().map(|call| call.join(" ")).collect();
        let tasks = self.recipes.iter().map(|recipe| {
            let Invocation { before, after, lines, environment, .. } =
                self.invoke(recipe, &[], around);
            let lines = lines.iter().map(|line| line.trim_start_matches('-').to_owned()).collect();
            let (name, needs, then) = (recipe.name.clone(), names(before), names(after));
            Task { name, needs, then, lines, environment, ..Task::default() }
        });
        tasks.collect()
    }

    pub fn is_set(&self, setting: &str) -> bool {
        self.settings.get(setting).is_some_and(|value| value != "false")
    }
}

impl Recipe {
    /// How many of the words that follow its name are its arguments.
    pub fn takes(&self, available: usize) -> usize {
        let is_variadic = self.parameters.iter().any(|parameter| parameter.is_variadic);
        if is_variadic || self.has_options() {
            available
        } else {
            available.min(self.parameters.len())
        }
    }

    fn has_options(&self) -> bool {
        self.attributes.contains_key("arg")
    }

    fn lines(&self) -> Vec<String> {
        let whole = self.body.join("\n");
        if whole.starts_with("#!") {
            return vec![whole];
        }
        if let Some(program) = self.attributes.get("script") {
            let program = if program.is_empty() { "sh" } else { program };
            return vec![format!("#!/usr/bin/env {program}\n{whole}")];
        }
        let joined = whole.replace("\\\n", " ");
        let lines = joined.lines().map(|line| line.trim_start_matches(['@', ' ', '\t']));
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines
            .map(|line| line.strip_prefix("-@").map_or(line.into(), |rest| format!("-{rest}")))
            .collect()
    }
}

struct Scope<'a> {
    file: &'a Justfile,
    around: &'a mut dyn Surroundings,
    /// Parameters, and the variables that have been worked out.
    values: HashMap<String, String>,
    depth: usize,
}

impl Scope<'_> {
    fn calls(&mut self, calls: &[(String, Vec<Expression>)]) -> Vec<Vec<String>> {
        let calls = calls.iter().map(|(name, args)| {
            std::iter::once(name.clone()).chain(args.iter().map(|arg| self.value(arg))).collect()
        });
        calls.collect()
    }

    fn interpolate(&mut self, line: &str) -> String {
        let pieces = line.split("{{{{").map(|piece| {
            super::mise::replace_templates(piece, |inside| {
                Some(self.value(&expression::Tokens::of(inside).expression()))
            })
        });
        pieces.collect::<Vec<_>>().join("{{")
    }

    fn variable(&mut self, name: &str) -> String {
        if let Some(value) = self.values.get(name) {
            return value.clone();
        }
        let value = self.value(self.file.variables.get(name).unwrap_or(&Expression::Unknown));
        self.values.insert(name.to_owned(), value.clone());
        value
    }

    fn value(&mut self, expression: &Expression) -> String {
        self.depth += 1;
        let value = (self.depth < DEEPEST).then(|| self.known_value(expression)).flatten();
        self.depth -= 1;
        let value = value.filter(|value| value.len() < LONGEST_TEXT);
        value.unwrap_or_else(|| self.around.unknown())
    }

    fn known_value(&mut self, expression: &Expression) -> Option<String> {
        Some(match expression {
            Expression::Text(text) => text.clone(),
            Expression::Output(command) => self.around.output(command).trim_end().to_owned(),
            Expression::Variable(name) => self.variable(name),
            Expression::Joined(parts) => parts.iter().map(|part| self.value(part)).collect(),
            Expression::IfEqual(parts) => {
                let [left, right, same, different] = &**parts;
                let (left, right) = (self.value(left), self.value(right));
                let is_unknown = !self.around.is_known(&left) || !self.around.is_known(&right);
                self.value(if left == right || is_unknown { same } else { different })
            }
            Expression::Call(name, args) => {
                let args: Vec<_> = args.iter().map(|arg| self.value(arg)).collect();
                self.function(&name.replace("_directory", "_dir"), &args)?
            }
            Expression::Unknown => return None,
        })
    }

    fn function(&mut self, name: &str, args: &[String]) -> Option<String> {
        Some(match (name, args) {
            ("justfile_dir" | "source_dir", _) => self.around.absolute("."),
            ("invocation_dir" | "invocation_dir_native", _) => self.around.variable("OLDPWD")?,
            ("home_dir", _) => self.around.variable("HOME")?,
            ("justfile", _) => self.around.absolute("justfile"),
            ("os", _) => std::env::consts::OS.to_owned(),
            ("os_family", _) => std::env::consts::FAMILY.to_owned(),
            ("||", [first, second]) => if first.is_empty() { second } else { first }.clone(),
            ("&&", [first, second]) => if first.is_empty() { first } else { second }.clone(),
            ("=~", [text, pattern]) if self.around.is_known(text) => {
                regex_lite::Regex::new(pattern).ok()?.is_match(text).to_string()
            }
            ("f", [text]) => self.interpolate(text),
            ("x", [text]) if !text.contains([' ', ';', '(', '`']) => {
                self.around.output(&format!("printf %s {text}"))
            }
            ("shell", [code, args @ ..]) => {
                let words = crate::text::quote_all(&[&[code.clone(), code.clone()], args].concat());
                self.around.output(&format!("sh -c {words}")).trim_end().to_owned()
            }
            ("parent_dir", [path]) => Path::new(path).parent()?.to_str()?.to_owned(),
            ("file_name", [path]) => Path::new(path).file_name()?.to_str()?.to_owned(),
            ("file_stem", [path]) => Path::new(path).file_stem()?.to_str()?.to_owned(),
            ("uppercase", [text]) => text.to_uppercase(),
            ("lowercase", [text]) => text.to_lowercase(),
            ("trim_end_match", [text, end]) => text.strip_suffix(end).unwrap_or(text).to_owned(),
            ("just_executable", _) => "just".to_owned(),
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                self.around.variable(name).or_else(|| default.first().cloned())?
            }
            ("absolute_path" | "canonicalize", [path]) => self.around.absolute(path),
            ("path_exists", [path]) => (!self.around.matches(path).is_empty()).to_string(),
            ("quote", [text]) => format!("'{}'", text.replace('\'', r"'\''")),
            ("join", parts) => parts.join("/"),
            ("trim" | "clean", [text]) => text.trim().to_owned(),
            ("replace", [text, from, to]) => text.replacen(from, to, DEEPEST),
            _ => return None,
        })
    }
}
