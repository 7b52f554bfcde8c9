//! `sed`, in GNU's and BSD's dialects, and `sd`.

use std::cell::Cell;

use super::lines::is_exact;
use super::{filter_lines, input, print_narrowed, viewed};
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Extent, Shell, Status, hole};
use crate::programs::files::transfer::with_suffix;
use crate::programs::options::Options;
use crate::programs::search::query::{LazyRegex, Syntax};

enum Address {
    Every,
    Lines(usize, usize),
    Matching(LazyRegex),
    Other,
}

enum Verb<'a> {
    Substitute(Substitution),
    Delete,
    Print,
    WriteTo(&'a str),
    /// Runs this command, or with none the line itself.
    Execute(&'a str),
    Other,
}

struct Command<'a> {
    address: Address,
    is_negated: bool,
    verb: Verb<'a>,
}

struct Substitution {
    pattern: LazyRegex,
    /// In the regex library's notation.
    replacement: String,
    is_global: bool,
    prints: bool,
    executes: bool,
}

pub fn sed(shell: &mut Shell, args: &[String]) -> Status {
    let args = with_attached_suffix(args);
    let options = Options::parse(&args, "-e --expression -f --file -l -i? -I?");
    let mut script = options.values("-e --expression").join("\n");
    let mut files = &options.operands[..];
    if !options.has("-e --expression -f --file") {
        script += files.split_off_first().unwrap_or(&"");
    }
    let syntax =
        if options.has("-E -r --regexp-extended") { Syntax::Extended } else { Syntax::Basic };
    let commands = Reader { rest: &script, syntax }.commands();
    for command in commands.iter().flatten() {
        match command.verb {
            Verb::WriteTo(file) => {
                shell.write(&shell.path(file), WriteMode::Replace, &hole::unknown(), Author::Hand)
            }
            Verb::Execute(code) if !code.is_empty() => _ = shell.run_shell(code, &[]),
            _ => {}
        }
    }
    let is_quiet = options.has("-n --quiet --silent");
    let verbs = || commands.iter().flatten().map(|command| &command.verb);
    let executes = verbs().any(|verb| {
        matches!(verb, Verb::Execute("") | Verb::Substitute(Substitution { executes: true, .. }))
    });
    if let Some(in_place) = options.last("-i -I --i[n-place]") {
        let empties = !options.has("-f --file")
            && commands.as_deref().is_some_and(|commands| prints_nothing(commands, is_quiet));
        let mode = if empties { WriteMode::Replace } else { WriteMode::Edit };
        let status = edit(shell, files, in_place.value, mode, &script);
        return if executes { shell.opaque() } else { status };
    }
    let text = viewed(shell, files);
    let Some(commands) = commands.filter(|_| !options.has("-f --file -z")) else {
        return print_narrowed(shell, &text, Extent::Derived);
    };
    let picks_lines =
        commands.iter().all(|command| matches!(command.verb, Verb::Delete | Verb::Print));
    let number = is_exact(shell, &text).then(|| Cell::new(0));
    let extent = if picks_lines { Extent::Lines } else { Extent::Derived };
    let filter = |shell: &mut Shell| {
        filter_lines(shell, &text, extent, |line| {
            let number = number.as_ref().map(|number| number.replace(number.get() + 1) + 1);
            apply(&commands, line, number, is_quiet && !executes)
        })
    };
    if !executes {
        return filter(shell);
    }
    let (code, _) = shell.capture(filter);
    shell.in_script("sed", |shell| shell.run_shell(&code, &[]))
}

/// Whether no line of any input comes out, as with `-n` and no `p`.
fn prints_nothing(commands: &[Command], is_quiet: bool) -> bool {
    let is_silent = |command: &Command| match &command.verb {
        Verb::Substitute(substitution) => !substitution.prints,
        verb => matches!(verb, Verb::Delete),
    };
    let deletes_all = |command: &Command| {
        matches!(command.address, Address::Every | Address::Lines(1, usize::MAX))
            && matches!(command.verb, Verb::Delete)
            && !command.is_negated
    };
    commands.iter().all(is_silent) && (is_quiet || commands.iter().any(deletes_all))
}

/// BSD's `-i` takes its suffix as the next argument, which is usually empty.
fn with_attached_suffix(args: &[String]) -> Vec<String> {
    let mut attached: Vec<String> = Vec::new();
    for arg in args {
        let is_suffix =
            arg.is_empty() || (arg.starts_with(['.', '~']) && !arg.contains('/') && arg.len() < 9);
        let has_script = || attached.iter().any(|earlier| !earlier.starts_with('-'));
        let is_suffix = is_suffix && (arg.is_empty() || !has_script());
        match attached.last_mut() {
            Some(flag)
                if is_suffix && flag.starts_with('-') && flag.ends_with('i') && flag.len() < 5 =>
            {
                flag.push_str(arg)
            }
            _ => attached.push(arg.clone()),
        }
    }
    attached
}

fn edit(
    shell: &mut Shell,
    files: &[&str],
    backup: Option<&str>,
    mode: WriteMode,
    script: &str,
) -> Status {
    for file in files {
        let path = shell.path(file);
        if let Some(suffix) = backup.filter(|_| shell.world.exists(&path)) {
            shell.emit(Effect::Copy { from: path.clone(), to: with_suffix(&path, suffix) });
        }
        shell.write(&path, mode, script, Author::Hand);
    }
    Status::Unknown
}

pub(super) fn sd(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-f --flags -n");
    match &options.operands[..] {
        [_, new, files @ ..] if !files.is_empty() && !options.has("-p --preview") => {
            edit(shell, files, None, WriteMode::Edit, new)
        }
        operands => {
            let text = input(shell, operands.get(2..).unwrap_or_default());
            print_narrowed(shell, &text, Extent::Derived)
        }
    }
}

/// What the script prints for one line, if that can be known.
fn apply(
    commands: &[Command],
    line: &str,
    number: Option<usize>,
    is_quiet: bool,
) -> Option<String> {
    if hole::has_holes(line) {
        return None;
    }
    let (mut line, mut output) = (line.to_owned(), String::new());
    for command in commands {
        let is_addressed = match &command.address {
            Address::Every => true,
            Address::Lines(first, last) => (*first..=*last).contains(&number?),
            Address::Matching(pattern) => pattern.get()?.is_match(&line),
            Address::Other => return None,
        };
        match &command.verb {
            _ if is_addressed == command.is_negated => {}
            Verb::Delete => return Some(output),
            Verb::Execute("") => {}
            Verb::Print => output.extend([&line, "\n"]),
            Verb::Substitute(substitution) => {
                let prints = substitution.prints && substitution.pattern.get()?.is_match(&line);
                line = substitution.apply(&line)?;
                output.extend(prints.then(|| format!("{line}\n")));
            }
            _ => return None,
        }
    }
    Some(if is_quiet { output } else { output + &line + "\n" })
}

impl Substitution {
    fn apply(&self, line: &str) -> Option<String> {
        let limit = usize::from(!self.is_global);
        Some(self.pattern.get()?.replacen(line, limit, self.replacement.as_str()).into_owned())
    }
}

/// What an expression such as `s/\.js$/.ts/` makes of a name, if it is one.
pub fn perl_substitution(expression: &str) -> Option<impl Fn(&str) -> Option<String> + use<>> {
    let script = (1..10).fold(expression.to_owned(), |it, group| {
        it.replace(&format!("${group}"), &format!("\\{group}"))
    });
    let mut commands = Reader { rest: &script, syntax: Syntax::Extended }.commands()?;
    match commands.pop().filter(|_| commands.is_empty())?.verb {
        Verb::Substitute(substitution) => Some(move |name: &str| substitution.apply(name)),
        _ => None,
    }
}

struct Reader<'a> {
    rest: &'a str,
    syntax: Syntax,
}

impl<'a> Reader<'a> {
    fn commands(mut self) -> Option<Vec<Command<'a>>> {
        let mut commands = Vec::new();
        loop {
            self.take_while(|c| c.is_whitespace() || c == ';' || c == '}');
            if self.rest.is_empty() {
                return Some(commands);
            }
            let address = self.addresses()?;
            let is_negated = self.take_while(|c| c == '!' || c == ' ').contains('!');
            let verb = self.verb()?;
            let address = if matches!(verb, Verb::Other) { Address::Other } else { address };
            commands.push(Command { address, is_negated, verb });
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The text up to an unescaped `delimiter`.
    fn delimited(&mut self, delimiter: char) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                '\\' => match self.next()? {
                    c if c == delimiter => text.push(c),
                    c => text.extend(['\\', c]),
                },
                c if c == delimiter => return Some(text),
                c => text.push(c),
            }
        }
    }

    fn addresses(&mut self) -> Option<Address> {
        let first = self.address()?;
        if self.take_while(|c| c == ',').is_empty() {
            return Some(first);
        }
        let is_open = self.rest.starts_with('$');
        Some(match (first, self.address()?) {
            (Address::Lines(first, _), _) if is_open => Address::Lines(first, usize::MAX),
            (Address::Lines(first, _), Address::Lines(last, _)) => Address::Lines(first, last),
            _ => Address::Other,
        })
    }

    fn address(&mut self) -> Option<Address> {
        if self.rest.starts_with(['/', '\\']) {
            self.take_while(|c| c == '\\');
            let delimiter = self.next()?;
            let pattern = self.delimited(delimiter)?;
            let ignore_case = !self.take_while(|c| c == 'I').is_empty();
            return Some(Address::Matching(LazyRegex::new(pattern, self.syntax, ignore_case)));
        }
        Some(
            match self.take_while(|c| c.is_ascii_digit() || "$+~".contains(c) || hole::is_hole(c)) {
                "" => Address::Every,
                number => {
                    number.parse().map_or(Address::Other, |number| Address::Lines(number, number))
                }
            },
        )
    }

    fn verb(&mut self) -> Option<Verb<'a>> {
        Some(match self.next()? {
            'd' => Verb::Delete,
            'p' => Verb::Print,
            's' => self.substitution()?,
            'w' | 'W' => Verb::WriteTo(self.take_while(|c| c != '\n').trim()),
            'e' => Verb::Execute(self.take_while(|c| c != '\n').trim()),
            letter => {
                match letter {
                    'y' => _ = self.substitution()?,
                    'a' | 'i' | 'c' | 'r' | 'R' | '#' => self.skip_text(),
                    ':' | 'b' | 't' | 'T' | 'q' | 'Q' => {
                        _ = self.take_while(|c| c != '\n' && c != ';')
                    }
                    _ if "{=DGHNPghlnxz".contains(letter) => {}
                    _ => return None,
                }
                Verb::Other
            }
        })
    }

    /// Skips to the end of the line, and past every line that a backslash continues.
    fn skip_text(&mut self) {
        while self.take_while(|c| c != '\n').ends_with('\\') && self.next().is_some() {}
    }

    fn substitution(&mut self) -> Option<Verb<'a>> {
        let delimiter = self.next()?;
        let (pattern, replacement) = (self.delimited(delimiter)?, self.delimited(delimiter)?);
        let flags = self.take_while(|c| c.is_ascii_digit() || "gpiImMe".contains(c));
        Some(if flags.contains(|c: char| c.is_ascii_digit()) || hole::has_holes(&replacement) {
            Verb::Other
        } else {
            Verb::Substitute(Substitution {
                pattern: LazyRegex::new(pattern, self.syntax, flags.contains(['i', 'I'])),
                replacement: in_regex_notation(&replacement),
                is_global: flags.contains('g'),
                prints: flags.contains('p'),
                executes: flags.contains('e'),
            })
        })
    }
}

fn in_regex_notation(replacement: &str) -> String {
    let (mut converted, mut chars) = (String::new(), replacement.chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            ('&', _) => converted.push_str("${0}"),
            (_, Some(group @ '0'..='9')) => converted.extend(['$', '{', group, '}']),
            (_, Some('n')) => converted.push('\n'),
            ('$', _) | (_, Some('$')) => converted.push_str("$$"),
            (c, escaped) => converted.push(escaped.unwrap_or(c)),
        }
    }
    converted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, line: &str) -> Option<String> {
        apply(&Reader { rest: script, syntax: Syntax::Basic }.commands()?, line, Some(2), false)
    }

    #[test]
    fn simple_scripts_are_worked_out() {
        assert_eq!(run(r"s|\(.*\)\.js|\1.ts $&|", "a.js").as_deref(), Some("a.ts $a.js\n"));
        assert_eq!(run("s/a/b/g; /c/d", "aa").as_deref(), Some("bb\n"));
        assert_eq!(run("/a/!d", "b").as_deref(), Some(""));
        assert_eq!(run("1,3d", "b").as_deref(), Some(""));
    }

    #[test]
    fn others_are_left_open() {
        for script in ["$d", "/a/,/b/d", "/a/{s/a/b/}", "y/a/b/", "s/a/b/2", "s/a"] {
            assert_eq!(run(script, "a"), None, "{script}");
        }
    }
}
