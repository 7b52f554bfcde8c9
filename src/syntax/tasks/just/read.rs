//! The items of a justfile: settings, variables, imports and recipes.

use std::collections::HashMap;
use std::path::Path;

use super::expression::Tokens;
use super::{Justfile, Parameter, Recipe};
use crate::syntax::tasks::Surroundings;

const DEEPEST_IMPORT: usize = 4;
const SYSTEMS: [&str; 4] = ["unix", "linux", "macos", "windows"];

impl Justfile {
    pub(super) fn add(
        &mut self,
        mut text: &str,
        around: &mut dyn Surroundings,
        folder: &Path,
        depth: usize,
    ) {
        let (mut attributes, mut imports) = (HashMap::new(), Vec::new());
        while !text.is_empty() {
            let mut tokens;
            (tokens, text) = Tokens::statement(text);
            if tokens.eat("[") {
                read_attributes(&mut tokens, &mut attributes);
            } else if tokens.is_empty() {
            } else if tokens.assigns() {
                imports.extend(self.item(&mut tokens));
                attributes.clear();
            } else {
                let mut recipe = read_header(&mut tokens);
                recipe.body = take_body(&mut text);
                recipe.attributes = std::mem::take(&mut attributes);
                if recipe.is_for_this_system() {
                    self.recipes.push(recipe);
                }
            }
        }
        for path in imports.iter().filter(|_| depth < DEEPEST_IMPORT) {
            let path = folder.join(path);
            if let Some(imported) = around.file(&path.to_string_lossy()) {
                self.add(&imported, around, path.parent().unwrap_or(folder), depth + 1);
            }
        }
    }

    /// Takes in anything but a recipe, and returns the path of an import.
    fn item(&mut self, tokens: &mut Tokens) -> Option<String> {
        let first = tokens.word()?;
        tokens.eat("?");
        let second = tokens.word().map(str::to_owned);
        let assigns = tokens.eat(":=");
        match (first, second) {
            ("import", None) if !assigns => return tokens.string(),
            ("mod", Some(name)) => _ = self.modules.insert(name, tokens.string()),
            ("alias", Some(name)) => _ = self.aliases.insert(name, tokens.word()?.to_owned()),
            ("set", Some(name)) => {
                let value = tokens.string().or_else(|| tokens.word().map(str::to_owned));
                self.settings.insert(name, value.unwrap_or_default());
            }
            ("export", Some(name)) => {
                self.exported.push(name.clone());
                self.variables.insert(name, tokens.expression());
            }
            (name, _) => _ = self.variables.insert(name.to_owned(), tokens.expression()),
        }
        None
    }
}

impl Recipe {
    fn is_for_this_system(&self) -> bool {
        let is_for = |system: &str| self.attributes.contains_key(system);
        !SYSTEMS.into_iter().any(is_for)
            || is_for(std::env::consts::FAMILY)
            || is_for(std::env::consts::OS)
    }
}

fn read_attributes(tokens: &mut Tokens, attributes: &mut HashMap<String, String>) {
    while !tokens.is_empty() {
        match tokens.word() {
            Some(name) => {
                let _ = tokens.eat("(") || tokens.eat(":");
                let first = tokens.string().unwrap_or_default();
                match (name == "env" && tokens.eat(",")).then(|| tokens.string()).flatten() {
                    Some(value) => attributes.insert(format!("env {first}"), value),
                    None => attributes.insert(name.to_owned(), first),
                };
            }
            None => tokens.skip(),
        }
    }
}

fn read_header(tokens: &mut Tokens) -> Recipe {
    tokens.eat("@");
    let mut recipe = Recipe { name: tokens.word().unwrap_or_default().into(), ..Recipe::default() };
    loop {
        let is_variadic = tokens.eat("+") || tokens.eat("*");
        let is_exported = tokens.eat("$");
        let Some(name) = tokens.word().map(str::to_owned) else { break };
        let default = tokens.eat("=").then(|| tokens.value());
        recipe.parameters.push(Parameter { name, default, is_variadic, is_exported });
    }
    tokens.eat(":");
    let mut list = &mut recipe.before;
    loop {
        if tokens.eat("&&") {
            list = &mut recipe.after;
        }
        let has_args = tokens.eat("(");
        let Some(name) = tokens.word() else { return recipe };
        list.push((name.to_owned(), if has_args { tokens.arguments() } else { Vec::new() }));
    }
}

/// Takes the indented lines off the start of `text`.
fn take_body(text: &mut &str) -> Vec<String> {
    let is_body = |line: &&str| line.starts_with([' ', '\t', '\r', '\n']);
    let length = text.split_inclusive('\n').take_while(is_body).map(str::len).sum();
    let body;
    (body, *text) = text.split_at(length);
    let body = body.trim_start_matches(['\r', '\n']);
    let indent = &body[..body.len() - body.trim_start().len()];
    let lines = body.trim_end().lines();
    lines.map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned()).collect()
}
