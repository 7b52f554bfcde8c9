//! `awk`: one-line programs that print fields are worked out, and others are read for the files
//! that they write and the commands that they run.

use super::{filter_lines, input};
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Extent, Shell, Status, hole};
use crate::programs::options::Options;
use crate::programs::search::query::{LazyRegex, Syntax};
use crate::syntax::is_name;

#[derive(Debug, PartialEq, Eq)]
enum Token<'a> {
    Text(String),
    Regex(&'a str),
    /// A name, a number or a field such as `$1`.
    Word(&'a str),
    Mark(char),
}

pub(super) fn awk(shell: &mut Shell, args: &[String]) -> Status {
    let (options, rest) =
        Options::leading(args, "-F --field-separator -v --assign -f --file -i --include");
    let mut files: Vec<_> = rest.iter().map(String::as_str).collect();
    let program = match options.value("-f --file") {
        Some(file) => shell.known_text(&shell.path(file)).unwrap_or_default(),
        None if files.is_empty() => return Status::Unknown,
        None => files.remove(0).to_owned(),
    };
    files.retain(|file| !file.split_once('=').is_some_and(|(name, _)| is_name(name)));
    let tokens = tokens(&program);
    act_on_the_world(shell, &tokens);
    if options.value("-i --include") == Some("inplace") {
        for file in files {
            shell.write(&shell.path(file), WriteMode::Edit, &program, Author::Hand);
        }
        return Status::Unknown;
    }
    let text = input(shell, &files);
    let name = |line: &str| line.split('=').next().map(str::to_owned);
    let sets_separator = args.iter().any(|arg| arg.trim_start_matches("-v").starts_with("FS="));
    if !sets_separator
        && prints_only_names(&tokens, options.value("-F --field-separator"))
        && shell.hides_values(&text, name)
    {
        return shell.report();
    }
    let printer =
        Printer::of(&tokens, options.value("-F --field-separator")).filter(|_| !sets_separator);
    let picks_lines = !tokens.contains(&Token::Mark('{'));
    let only_counts = matches!(&tokens[..], [Token::Word("END"), ..]) && !program.contains('$');
    let text =
        if only_counts || (text.is_empty() && printer.is_none()) { hole::unknown() } else { text };
    let extent = if picks_lines { Extent::Lines } else { Extent::Derived };
    filter_lines(shell, &text, extent, |line| printer.as_ref()?.apply(line))
}

/// Whether a program splits at `=`, and only measures or compares what follows the first one.
fn prints_only_names(tokens: &[Token], separator: Option<&str>) -> bool {
    use Token::{Mark, Text, Word};
    let mut splits = separator == Some("=");
    let mut depth = 0;
    for at in 0..tokens.len() {
        match (&tokens[..at], &tokens[at..]) {
            (_, [Mark('{'), ..]) => depth += 1,
            (_, [Mark('}'), ..]) => depth -= 1,
            ([.., Mark('}')], [Mark(';' | '\n'), ..]) => {}
            // A pattern with no action prints the whole line.
            (_, [Mark(';' | '\n'), ..]) if depth == 0 => return false,
            ([Word("BEGIN"), Mark('{')], [Word("FS"), Mark('='), Text(text), ..]) => {
                splits = text == "=";
            }
            (_, [Word("FS" | "RS" | "getline" | "gensub"), ..])
            | (_, [Word("print"), Mark('('), Mark(')'), ..])
            | (_, [Word("print" | "printf"), Mark(';' | '\n' | '}' | '>' | '|'), ..]) => {
                return false;
            }
            ([.., Word("length"), Mark('(')], _)
            | (_, [Word("$1"), ..] | [Word(_), Mark('=' | '!'), Mark('='), ..]) => {}
            (_, [Word(word), ..]) if word.contains('$') => return false,
            _ => {}
        }
    }
    splits && tokens.last() == Some(&Mark('}'))
}

fn act_on_the_world(shell: &mut Shell, tokens: &[Token]) {
    use Token::{Mark, Text, Word};
    for statement in tokens.split(|token| matches!(token, Mark(';' | '\n' | '{' | '}'))) {
        let after = |word: &str| {
            let at = statement
                .iter()
                .position(|token| matches!(token, Word(it) if it.starts_with(word)))?;
            Some(&statement[at + 1..])
        };
        if let Some([Mark('('), command @ ..]) = after("system") {
            let code =
                spelled(command.split(|token| *token == Mark(')')).next().unwrap_or(command));
            shell.maybe(|shell| shell.run_shell(&code, &[]));
        }
        let mut depth = 0;
        let printed = after("print").unwrap_or_default();
        let redirect = printed.iter().position(|token| {
            depth += i32::from(*token == Mark('(')) - i32::from(*token == Mark(')'));
            depth == 0 && matches!(token, Mark('>' | '|'))
        });
        let mut write =
            |file, mode| shell.write(&shell.path(file), mode, &hole::unknown(), Author::Hand);
        match redirect.map(|at| &printed[at..]) {
            Some([Mark('>'), Text(file)]) => write(file, WriteMode::Replace),
            Some([Mark('>'), Mark('>'), Text(file)]) => write(file, WriteMode::Append),
            Some([Mark('|'), Text(command)]) => {
                let text = spelled(&printed[..printed.len() - 2]) + "\n";
                shell.emit(Effect::Opaque);
                shell.maybe(|shell| shell.with_stdin(&text, |shell| shell.run_shell(command, &[])));
            }
            Some(_) => shell.emit(Effect::Opaque),
            None if statement.windows(2).any(|it| it == [Mark('|'), Word("getline")]) => {
                shell.emit(Effect::Opaque)
            }
            None => {}
        }
    }
}

fn spelled(tokens: &[Token]) -> String {
    let text = |token: &Token| match token {
        Token::Text(text) => text.clone(),
        _ => hole::unknown(),
    };
    tokens.iter().map(text).collect()
}

/// A program of the form `/pattern/ { print "text" $1, $2 }`. Either part may be missing.
struct Printer<'a> {
    condition: Option<Condition<'a>>,
    items: &'a [Token<'a>],
    separator: Option<&'a str>,
}

enum Condition<'a> {
    Matches(LazyRegex, bool),
    FieldIs(&'a str, &'a str),
}

impl<'a> Printer<'a> {
    fn of(tokens: &'a [Token<'a>], separator: Option<&'a str>) -> Option<Self> {
        use Token::{Mark, Regex, Text, Word};
        let matches = |pattern: &str, wanted| {
            Condition::Matches(LazyRegex::new(pattern.to_owned(), Syntax::Extended, false), wanted)
        };
        let (condition, action) = match tokens {
            [Regex(pattern), action @ ..] => (Some(matches(pattern, true)), action),
            [Mark('!'), Regex(pattern), action @ ..] => (Some(matches(pattern, false)), action),
            [Word(field), Mark('='), Mark('='), Text(text), action @ ..] => {
                (Some(Condition::FieldIs(field, text)), action)
            }
            action => (None, action),
        };
        let items = match action {
            [] if condition.is_some() => &[],
            [Mark('{'), Word("print"), items @ .., Mark('}')] => {
                items.strip_suffix(&[Mark(';')]).unwrap_or(items)
            }
            _ => return None,
        };
        separator.is_none_or(|it| it.len() == 1).then_some(Self { condition, items, separator })
    }

    fn apply(&self, line: &str) -> Option<String> {
        let fields: Vec<_> = match self.separator {
            Some(separator) if separator != " " => line.split(separator).collect(),
            _ => line.split_whitespace().collect(),
        };
        // A hole may hide any number of fields, so only those before it can be counted.
        let field = |name: &str| match name.strip_prefix('$')? {
            "0" => Some(line).filter(|line| !hole::has_holes(line)),
            "NF" => fields.last().copied().filter(|field| !hole::has_holes(field)),
            number => {
                let number: usize = number.parse().ok()?;
                let is_known = !fields.iter().take(number).any(|field| hole::has_holes(field));
                is_known.then(|| fields.get(number.wrapping_sub(1)).copied().unwrap_or_default())
            }
        };
        let is_selected = match &self.condition {
            Some(Condition::Matches(pattern, wanted)) => {
                let line = field("$0")?;
                pattern.get()?.is_match(line) == *wanted
            }
            Some(Condition::FieldIs(name, text)) => field(name)? == *text,
            None => true,
        };
        let items = self.items.iter().map(|item| match item {
            Token::Text(text) => Some(text.as_str()),
            Token::Word(name) => field(name),
            Token::Mark(',') => Some(" "),
            _ => None,
        });
        let printed = if self.items.is_empty() {
            field("$0")?.to_owned()
        } else {
            items.collect::<Option<_>>()?
        };
        Some(if is_selected { printed + "\n" } else { String::new() })
    }
}

fn tokens(program: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), program.trim());
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let divides = matches!(tokens.last(), Some(Token::Word(_) | Token::Mark(')' | ']')));
        let length = if first == '"' || (first == '/' && !divides) {
            let mut is_escaped = false;
            let end = rest[1..].find(|c| {
                let ends = c == first && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                ends
            });
            let Some(inside) = end.map(|end| &rest[1..=end]) else { break };
            let unescaped =
                || inside.replace("\\\"", "\"").replace("\\n", "\n").replace("\\t", "\t");
            tokens.push(if first == '/' { Token::Regex(inside) } else { Token::Text(unescaped()) });
            inside.len() + 2
        } else if is_word(first) {
            let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            tokens.push(Token::Word(&rest[..length]));
            length
        } else {
            tokens.push(Token::Mark(first));
            first.len_utf8()
        };
        rest = rest[length..].trim_start_matches([' ', '\t']);
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(program: &str, line: &str) -> Option<String> {
        Printer::of(&tokens(program), None)?.apply(line)
    }

    #[test]
    fn programs_that_print_fields_are_worked_out() {
        assert_eq!(run(r#"{ print "rm " $2, $NF }"#, "a b c").as_deref(), Some("rm b c\n"));
        assert_eq!(run(r#"$1 == "??" {print $2}"#, "M a").as_deref(), Some(""));
        assert_eq!(run("!/x/", "a b").as_deref(), Some("a b\n"));
        assert_eq!(run("{ print $1 + 1 }", "1"), None);
        assert_eq!(run("{ print $2 }", &format!("{} b", hole::UNKNOWN)), None);
    }
}
