//! Words to arguments: `~`, substitutions, splitting and globs.

use std::borrow::Cow;
use std::path::PathBuf;

use super::world::Node;
use super::{Shell, Status, braces, budget, hole, pattern};
use crate::effect::Spelling;
use crate::limits::{self, Limit};
use crate::os;
use crate::syntax::is_name;
use crate::syntax::tree::{Command, Operation, Part, PartKind, Word};

/// One argument, before its globs are matched.
#[derive(Clone, Debug, Default)]
pub struct Field {
    pub text: String,
    /// The same, with quoted glob characters escaped.
    pub pattern: String,
    /// Whether it is an argument even when empty, as `""` is.
    quoted: bool,
    /// Whether a command's output is in it.
    found: bool,
}

/// The fields of one word, as they grow.
#[derive(Default)]
pub(super) struct Fields {
    done: Vec<Field>,
    current: Field,
    /// The characters that part an unquoted expansion, where it is parted at all.
    separators: Option<String>,
    splits_variables: bool,
    /// Bytes, as `budget` counts them. Past the limit nothing more is kept.
    size: usize,
}

impl Fields {
    fn push(&mut self, text: &str, quoted: bool) {
        self.size += 2 * text.len();
        if self.size > limits::EXPANSION_BYTES {
            return;
        }
        self.current.text.push_str(text);
        self.current.pattern.push_str(&if quoted {
            pattern::escape(text).into()
        } else {
            Cow::from(text)
        });
        self.current.quoted |= quoted;
    }

    fn end_field(&mut self) {
        if self.separators.is_none() {
            return self.push(" ", true);
        }
        let field = std::mem::take(&mut self.current);
        if field.quoted || !field.text.is_empty() {
            self.size += size_of::<Field>() + 2 * budget::STRING_BYTES;
            self.done.push(field);
        }
    }

    /// Adds an unquoted expansion.
    fn push_split(&mut self, text: &str, found: bool) {
        let separators = self.separators.clone().unwrap_or_default();
        for (position, piece) in text.split(|c| separators.contains(c)).enumerate() {
            if position > 0 {
                self.end_field();
            }
            self.push(piece, false);
            self.current.found |= found;
        }
    }
}

impl Shell<'_> {
    /// Evaluates `body` for each value that the directory and the words' variables may have.
    pub(super) fn depending_on<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w Word>,
        body: &mut dyn FnMut(&mut Self) -> Status,
    ) -> Status {
        let mut names = Vec::new();
        words.into_iter().for_each(|word| collect_variables(word, &mut names));
        self.for_each_alternative(&names, body)
    }

    /// The arguments that the words give. zsh does not split variables, and bash does.
    pub(super) fn expand_words(&mut self, words: &[Word], splits_variables: bool) -> Vec<String> {
        let mut arguments = Vec::with_capacity(words.len());
        let mut size = 0;
        for word in words {
            if let [Part { kind: PartKind::Text(text), quoted }] = &word.0[..]
                && (*quoted || !text.contains(['~', '{', '*', '?', '[', '(']))
            {
                arguments.push(text.clone());
                continue;
            }
            let braced = braces::expand(word);
            for word in braced.as_deref().unwrap_or(std::slice::from_ref(word)) {
                let separators = Some(self.var("IFS").unwrap_or_else(|| " \t\n".to_owned()));
                let mut fields = self.fields(word, separators, splits_variables);
                size += fields.size;
                if size > limits::EXPANSION_BYTES {
                    self.give_up(Limit::Expansion);
                    return Vec::new();
                }
                fields.end_field();
                fields.done.into_iter().for_each(|field| self.match_glob(field, &mut arguments));
            }
        }
        arguments
    }

    /// A word as an assignment has it: not split, and not matched against files.
    pub(super) fn expand_whole(&mut self, word: &Word) -> Field {
        let field = self.fields(word, None, false).current;
        self.consult(&field.text);
        if field.found {
            self.note_found(&field.text);
        }
        field
    }

    fn fields(
        &mut self,
        word: &Word,
        separators: Option<String>,
        splits_variables: bool,
    ) -> Fields {
        let mut fields = Fields { separators, splits_variables, ..Fields::default() };
        self.expand_into(word, false, &mut fields);
        if fields.size > limits::EXPANSION_BYTES {
            self.give_up(Limit::Expansion);
        }
        fields
    }

    /// Adds a word to the fields. It counts as quoted throughout if `inside_quotes`.
    pub(super) fn expand_into(&mut self, word: &Word, inside_quotes: bool, fields: &mut Fields) {
        for (position, part) in word.0.iter().enumerate() {
            let quoted = part.quoted || inside_quotes;
            match &part.kind {
                PartKind::Text(text) => match self.tilde(text).filter(|_| position == 0 && !quoted)
                {
                    Some((home, rest)) => {
                        fields.push(&home, true);
                        fields.push(rest, false);
                    }
                    None => fields.push(text, quoted),
                },
                PartKind::Parameter(parameter) => self.expand_parameter(parameter, quoted, fields),
                PartKind::Substitution(command) => {
                    let output = self.substitute(command);
                    if quoted || fields.separators.is_none() {
                        fields.push(output.trim_end_matches('\n'), true);
                        fields.current.found = true;
                    } else {
                        fields.push_split(self.reveal(&output).trim_end_matches('\n'), true);
                    }
                }
                PartKind::ReadFrom(command) => {
                    let output = self.substitute(command);
                    let path = format!("/dev/fd/{}", 63 + self.commands);
                    self.world.set(&PathBuf::from(&path), Node::File(output.into()));
                    fields.push(&path, true);
                }
                PartKind::WriteTo(command) => fields.push(&self.open_outlet(command), true),
                PartKind::Arithmetic(expression) => {
                    let expression = self.expand_whole(expression).text;
                    let value = self.calculate(&expression);
                    fields.push(&value.map_or_else(hole::unknown, |value| value.to_string()), true);
                }
            }
        }
    }

    /// Adds a variable's items, each a field of its own.
    pub(super) fn push_items(&mut self, items: &[String], quoted: bool, fields: &mut Fields) {
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                fields.end_field();
            }
            if quoted {
                fields.push(item, true);
            } else if fields.separators.is_none() {
                fields.push(item, false);
            } else if fields.splits_variables {
                let item = self.reveal(item);
                self.split_a_variable |= item.contains([' ', '\t']);
                let found = self.spellings.contains_key(&*item);
                fields.push_split(&item, found);
            } else if !item.is_empty() {
                fields.push(item, true);
            }
        }
    }

    /// The folder that a leading `~` stands for, and the text after it.
    fn tilde<'t>(&self, text: &'t str) -> Option<(String, &'t str)> {
        let after = text.strip_prefix('~')?;
        let (user, rest) = after.split_at(after.find(['/', ':']).unwrap_or(after.len()));
        let folder = match user {
            "" => self.var("HOME")?,
            "+" => self.var("PWD")?,
            "-" => self.var("OLDPWD")?,
            "root" => "/root".to_owned(),
            _ if is_name(user) => os::to_text(self.cx.home.with_file_name(user)),
            _ => return None,
        };
        Some((folder, rest))
    }

    fn substitute(&mut self, command: &Command) -> String {
        let fragment = self.place.fragment.clone();
        let run = |shell: &mut Self| shell.subshell(|shell| shell.execute(command));
        let (output, status) = self.capture(|shell| shell.deciding_if(false, run));
        self.place.fragment = fragment;
        self.substitution_status = Some(status);
        output
    }

    fn match_glob(&mut self, field: Field, arguments: &mut Vec<String>) {
        self.consult(&field.text);
        if self.state.flags.no_glob || !pattern::has_wildcards(&field.pattern) {
            if field.found {
                self.note_found(&field.text);
            }
            return arguments.push(field.text);
        }
        arguments.append(&mut self.glob(&field.text, &field.pattern));
    }

    /// The operands that a pattern gives, which is its `text` itself when nothing fits.
    pub fn glob(&mut self, text: &str, pattern: &str) -> Vec<String> {
        let spelling = Spelling::Glob(crate::paths::lexical(&self.cwd().join(os::to_path(text))));
        let mut found = if hole::has_holes(text) || hole::path_has_holes(self.cwd()) {
            vec![text.replace(['*', '?'], &hole::unknown())]
        } else {
            self.world.glob(self.cwd(), pattern, self.state.flags.glob_dots)
        };
        if found.is_empty() {
            found.push(text.to_owned());
        }
        self.spellings.extend(found.iter().map(|path| (path.clone(), spelling.clone())));
        found
    }
}

fn collect_variables<'w>(word: &'w Word, names: &mut Vec<&'w str>) {
    for part in &word.0 {
        let PartKind::Parameter(parameter) = &part.kind else { continue };
        names.push(super::parameter::storage_name(&parameter.name));
        if let Operation::Missing { word, .. } = &parameter.operation {
            collect_variables(word, names);
        }
    }
}
