//! Reads one command: its name, its arguments and its redirects.

use super::{NEWLINE_IN_STRING, Reader, Result, scan, variable, word};
use crate::limits::{self, Limit};
use crate::syntax::Unreadable;
use crate::syntax::is_name;
use crate::syntax::tree::{Command, Part, Redirect, RedirectKind, Simple, Word};

impl Reader {
    pub(super) fn command(&mut self, source: &str) -> Result<Command> {
        let mut simple = Simple { text: source.trim().into(), ..Simple::default() };
        let mut rest = source;
        if let Some(after) = source.strip_prefix('&').or_else(|| source.strip_prefix(". ")) {
            simple.words.push(Word::text("&", true));
            rest = after;
        }
        while !skip_blanks(&mut rest).is_empty() {
            if let Some(verbatim) = rest.strip_prefix("--% ") {
                simple.words.extend(verbatim.split_whitespace().map(|text| Word::text(text, true)));
                break;
            }
            match rest
                .strip_prefix(|c| matches!(c, '1'..='6' | '*'))
                .unwrap_or(rest)
                .strip_prefix('>')
            {
                Some(after) => {
                    let stream = rest.chars().next();
                    rest = after;
                    simple.redirects.extend(self.redirect(stream, &mut rest)?);
                }
                None => simple.words.push(self.argument(&mut rest)?),
            }
        }
        if simple.words.is_empty() {
            simple.words.push(Word::text("Out-Default", true));
        }
        Ok(Command::Simple(simple))
    }

    fn redirect(&mut self, stream: Option<char>, rest: &mut &str) -> Result<Option<Redirect>> {
        if let Some(after) = rest.strip_prefix('&') {
            *rest = after.trim_start_matches(['1', '2']);
            return Ok(None);
        }
        let appends = rest.starts_with('>');
        *rest = &rest[usize::from(appends)..];
        let is_null =
            skip_blanks(rest).get(..5).is_some_and(|start| start.eq_ignore_ascii_case("$null"));
        let target = self.argument(rest)?;
        Ok(Some(Redirect {
            descriptor: stream.and_then(|stream| stream.to_digit(10)),
            kind: if appends { RedirectKind::Append } else { RedirectKind::Write },
            target: if is_null {
                Word::text("/dev/null", true)
            } else {
                super::operation("path", [target])
            },
        }))
    }

    /// One argument, which may be a list.
    fn argument(&mut self, rest: &mut &str) -> Result<Word> {
        let mut parts = Vec::new();
        loop {
            self.words += 1;
            if self.words > limits::WORDS {
                return Err(Unreadable::Limit(Limit::Words));
            }
            let end = scan::argument_end(rest).filter(|&end| end > 0 || rest.starts_with(','));
            let (item, after) = rest.split_at(end.ok_or_else(|| super::near(rest))?);
            parts.extend(self.item(item)?.0);
            *rest = after;
            let Some(after) = skip_blanks(rest).strip_prefix(',') else {
                parts.shrink_to_fit();
                return Ok(Word(parts));
            };
            // `--format=a,b` is one word to a native program.
            parts.push(word(if item.starts_with("--") { "," } else { "\n" }));
            *rest = after;
            if skip_blanks(rest).is_empty() {
                return Ok(Word(parts));
            }
        }
    }

    fn item(&mut self, item: &str) -> Result<Word> {
        if item.starts_with('{') {
            return Ok(Word::text(item.replace('\n', NEWLINE_IN_STRING), true));
        }
        if let Some(name) = item.strip_prefix('@').filter(|name| is_name(name)) {
            return Ok(Word(vec![variable(name)]));
        }
        let has_member =
            split_variable(item).is_some_and(|(_, after)| after.starts_with(['.', '[']));
        let is_group = ["(", "@(", "@{"].iter().any(|open| item.starts_with(open));
        // `$dir.FullName\x` and `@{u}` are no expressions, and are read as bare words.
        let expression = (has_member || is_group).then(|| self.value_of(item));
        match expression {
            Some(Ok(word)) => Ok(word),
            Some(Err(error @ Unreadable::Limit(_))) => Err(error),
            Some(Err(error)) if item.starts_with('(') => Err(error),
            _ => self.interpolate(item, true),
        }
    }

    /// A string, from its opening quote to its closing one.
    pub(super) fn string(&mut self, source: &str) -> Result<Word> {
        let is_here = source.starts_with('@');
        let (quote, margin) =
            (source.as_bytes()[usize::from(is_here)], if is_here { 3 } else { 1 });
        let inside = source.get(margin..source.len() - margin).unwrap_or_default();
        let inside = inside.replace('\n', NEWLINE_IN_STRING);
        match (quote, is_here) {
            (b'"', true) => self.interpolate(&inside, false),
            (b'"', false) => self.interpolate(&inside.replace("\"\"", "`\""), false),
            (_, true) => Ok(Word::text(inside, true)),
            (_, false) => Ok(Word::text(inside.replace("''", "'"), true)),
        }
    }

    /// Text with variables and `$( )` in it. A bare word may also hold strings.
    fn interpolate(&mut self, mut rest: &str, is_bare: bool) -> Result<Word> {
        let mut parts: Vec<Part> = vec![word("")];
        while let Some(first) = rest.chars().next() {
            let is_string = rest.starts_with(['\'', '"'])
                || rest.starts_with("@'\n")
                || rest.starts_with("@\"\n");
            let length = if is_bare && is_string {
                let end = scan::quoted_end(rest, 0).ok_or_else(|| super::near(rest))?;
                parts.extend(self.string(&rest[..end])?.0);
                end
            } else if rest.starts_with("$(") {
                let end = scan::group_end(rest, 1).ok_or_else(|| super::near(rest))?;
                parts.extend(self.value_of(&rest[2..end - 1])?.0);
                end
            } else if let Some((name, after)) = split_variable(rest) {
                parts.push(variable(name));
                rest.len() - after.len()
            } else if let Some(escaped) =
                rest.strip_prefix('`').and_then(|after| after.chars().next())
            {
                parts.push(word(&if escaped == 'n' {
                    NEWLINE_IN_STRING.into()
                } else {
                    escaped.to_string()
                }));
                1 + escaped.len_utf8()
            } else {
                let after_first = first.len_utf8();
                let plain = rest[after_first..]
                    .find(['$', '`', '\'', '"', '@'])
                    .map_or(rest.len(), |at| at + after_first);
                parts.push(word(&rest[..plain]));
                plain
            };
            rest = &rest[length..];
        }
        Ok(Word(parts))
    }
}

/// Skips spaces, continued lines and block comments, and gives what is left.
fn skip_blanks<'t>(rest: &mut &'t str) -> &'t str {
    loop {
        *rest = rest.trim_start();
        let comment = || rest.strip_prefix("<#")?.split_once("#>").map(|(_, after)| after);
        match rest.strip_prefix("`\n").or_else(comment) {
            Some(after) => *rest = after,
            None => return rest,
        }
    }
}

/// The name of the variable that `text` starts with, and what follows it.
pub(super) fn split_variable(text: &str) -> Option<(&str, &str)> {
    let after = text.strip_prefix('$')?;
    if let Some(braced) = after.strip_prefix('{') {
        return braced.split_once('}');
    }
    let name_end =
        |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let mut end = name_end(after);
    if let Some(qualified) =
        after[end..].strip_prefix(':').map(name_end).filter(|&length| length > 0)
    {
        end += 1 + qualified;
    }
    (end > 0).then(|| after.split_at(end))
}
