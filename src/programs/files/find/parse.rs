//! Reads `find`'s arguments, in GNU's and BSD's spellings.

use std::cmp::Ordering;

use super::expression::{Expression, Glob, Test};
use super::{Action, Find};
use crate::eval::{Kind, Shell, Status};
use crate::limits;
use crate::programs::files::create::bytes;
use crate::programs::search::query::{LazyRegex, Syntax};
use crate::text;

/// Tests that take a value and that we do not make.
const UNTESTED: &str = "-amin -anewer -atime -cmin -cnewer -ctime -Bmin -Bnewer -Btime -flags -fstype \
    -gid -group -ilname -inum -links -lname -perm -samefile -uid -used -user -xtype -context -xattrname";

const WITHOUT_EFFECT: &str =
    "-true -xdev -mount -daystart -noleaf -nowarn -warn -ignore_readdir_race -quit";

struct Parser<'a, 's> {
    shell: &'s Shell<'s>,
    rest: &'a [String],
    find: Find<'a>,
    syntax: Syntax,
    nesting: usize,
}

/// `None` where `find` would refuse its arguments.
pub(super) fn parse<'a>(shell: &Shell, args: &'a [String]) -> Option<Find<'a>> {
    let mut parser =
        Parser { shell, rest: args, find: Find::of(Vec::new()), syntax: Syntax::Basic, nesting: 0 };
    parser.options_and_roots();
    let mut parts = if parser.rest.is_empty() { Vec::new() } else { vec![parser.list()?] };
    if parser.find.actions.is_empty() {
        parts.push(parser.act(Action::Print("%p\n".into())));
    }
    parser.rest.is_empty().then(|| Find { expression: Expression::All(parts), ..parser.find })
}

impl<'a> Find<'a> {
    /// A walk of these roots that does nothing yet.
    pub fn of(roots: Vec<&'a str>) -> Self {
        Self {
            roots,
            expression: Expression::All(Vec::new()),
            actions: Vec::new(),
            min_depth: 0,
            max_depth: usize::MAX,
            follows_links: false,
            depth_first: false,
        }
    }
}

impl<'a> Parser<'a, '_> {
    fn next(&mut self) -> Option<&'a str> {
        self.rest.split_off_first().map(String::as_str)
    }

    fn next_is(&self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|arg| words.contains(&arg.as_str()))
    }

    fn take(&mut self, words: &[&str]) -> bool {
        self.next_is(words) && self.next().is_some()
    }

    fn options_and_roots(&mut self) {
        while let Some(arg) = self.rest.first() {
            match arg.as_str() {
                "-L" | "-H" => self.find.follows_links = true,
                "-E" => self.syntax = Syntax::Extended,
                "-d" => self.find.depth_first = true,
                "-P" | "-X" | "-s" | "-x" | "-f" | "--" | "-O1" | "-O2" | "-O3" => {}
                "(" | "!" => break,
                option if option.starts_with('-') => break,
                root => self.find.roots.push(root),
            }
            self.next();
        }
        if self.find.roots.is_empty() {
            self.find.roots.push(".");
        }
    }

    fn list(&mut self) -> Option<Expression> {
        let mut parts = vec![self.alternatives()?];
        while self.take(&[","]) {
            parts.push(self.alternatives()?);
        }
        Some(Expression::Each(parts))
    }

    fn alternatives(&mut self) -> Option<Expression> {
        let mut parts = vec![self.conjunction()?];
        while self.take(&["-o", "-or"]) {
            parts.push(self.conjunction()?);
        }
        Some(Expression::Any(parts))
    }

    fn conjunction(&mut self) -> Option<Expression> {
        let mut parts = vec![self.term()?];
        while !self.rest.is_empty() && !self.next_is(&["-o", "-or", ")", ","]) {
            self.take(&["-a", "-and"]);
            parts.push(self.term()?);
        }
        Some(Expression::All(parts))
    }

    fn term(&mut self) -> Option<Expression> {
        let mut is_negated = false;
        while self.take(&["!", "-not"]) {
            is_negated = !is_negated;
        }
        let term = match self.next()? {
            "(" if self.nesting < limits::NESTING => {
                self.nesting += 1;
                let inner = self.list()?;
                self.nesting -= 1;
                self.take(&[")"]).then_some(inner)?
            }
            word => self.primary(word)?,
        };
        Some(if is_negated { Expression::Not(Box::new(term)) } else { term })
    }

    fn act(&mut self, action: Action<'a>) -> Expression {
        let is_test = matches!(action, Action::Run { at_once: false, .. });
        self.find.actions.push(action);
        Expression::Act(
            self.find.actions.len() - 1,
            if is_test { Status::Unknown } else { Status::Ok },
        )
    }

    fn primary(&mut self, word: &'a str) -> Option<Expression> {
        let action = match word {
            "-prune" => return Some(Expression::Prune),
            // Only a link can be a broken one.
            "-xtype" if self.take(&["l"]) => {
                let tests = [Test::Kinds(vec![Kind::Link]), Test::Always(Status::Unknown)];
                return Some(Expression::All(tests.map(Expression::Test).into()));
            }
            "-print" => Action::Print("%p\n".into()),
            "-print0" => Action::Print("%p\0".into()),
            "-ls" => Action::Print("%i %p\n".into()),
            "-printf" => Action::Print(
                self.next()?.replace("\\n", "\n").replace("\\0", "\0").replace("\\t", "\t"),
            ),
            "-fprint" | "-fprint0" | "-fls" => Action::WriteTo(self.next()?),
            "-fprintf" => Action::WriteTo(self.next().filter(|_| self.next().is_some())?),
            "-delete" => {
                self.find.depth_first = true;
                Action::Delete
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => self.command(word.ends_with("dir"))?,
            _ => return self.setting_or_test(word).map(Expression::Test),
        };
        Some(self.act(action))
    }

    fn command(&mut self, in_its_folder: bool) -> Option<Action<'a>> {
        let rest = self.rest;
        let ends = |at: &usize| rest[*at] == ";" || (rest[*at] == "+" && rest[*at - 1] == "{}");
        let end = (1..rest.len()).find(ends)?;
        self.rest = &rest[end + 1..];
        let fill = |arg: &str, path: &str| arg.replace("{}", path);
        Some(Action::Run {
            command: rest[..end].to_vec(),
            at_once: rest[end] == "+",
            in_its_folder,
            fill,
        })
    }

    fn setting_or_test(&mut self, word: &str) -> Option<Test> {
        let level = self.rest.first().and_then(|level| level.parse().ok());
        match word {
            "-maxdepth" => self.find.max_depth = self.next().and(level).unwrap_or(usize::MAX),
            "-mindepth" => self.find.min_depth = self.next().and(level).unwrap_or(0),
            // BSD's, with a number, is a test.
            "-depth" if level.is_some() => {
                let level = self.next().and(level)?;
                (self.find.min_depth, self.find.max_depth) = (level, level);
            }
            "-depth" | "-d" => self.find.depth_first = true,
            "-follow" => self.find.follows_links = true,
            "-regextype" => {
                let is_extended =
                    self.next()?.ends_with("extended") || self.syntax == Syntax::Extended;
                self.syntax = if is_extended { Syntax::Extended } else { self.syntax };
            }
            _ if text::listed(WITHOUT_EFFECT, word) => {}
            _ => return self.test(word),
        }
        Some(Test::Always(Status::Ok))
    }

    fn test(&mut self, word: &str) -> Option<Test> {
        let ignore_case = word.starts_with("-i");
        let glob = |pattern: &str| Glob { pattern: pattern.to_owned(), ignore_case };
        let test = match word {
            "-name" | "-iname" => Some(Test::Name(glob(self.next()?))),
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                Some(Test::Path(glob(self.next()?)))
            }
            "-regex" | "-iregex" => {
                // GNU's default dialect is the basic one, but with a bare `+` and `?`.
                let (pattern, open, close) = match (self.next()?, self.syntax) {
                    (pattern, Syntax::Basic) => {
                        (pattern.replace('+', r"\+").replace('?', r"\?"), r"\(", r"\)")
                    }
                    (pattern, _) => (pattern.to_owned(), "(", ")"),
                };
                Some(Test::PathRegex(LazyRegex::new(
                    format!("^{open}{pattern}{close}$"),
                    self.syntax,
                    ignore_case,
                )))
            }
            "-type" => Some(Test::Kinds(self.next()?.split(',').map(kind).collect())),
            "-empty" => Some(Test::Empty),
            "-false" => Some(Test::Always(Status::Failed)),
            "-newer" => Some(Test::NewerThan(self.shell.path(self.next()?))),
            "-size" => size(self.next()?),
            "-mtime" | "-mmin" => {
                let (is, count) = comparison(self.next()?);
                let unit = if word == "-mmin" { 60 } else { 24 * 60 * 60 };
                count.parse().ok().map(|than| Test::Age { unit, is, than })
            }
            _ if word.starts_with("-newer") || text::listed(UNTESTED, word) => {
                self.next()?;
                None
            }
            _ if word.starts_with('-') || crate::eval::hole::has_holes(word) => None,
            _ => return None,
        };
        Some(test.unwrap_or(Test::Always(Status::Unknown)))
    }
}

fn kind(letter: &str) -> Kind {
    match letter.chars().next() {
        Some('f') => Kind::File,
        Some('d') => Kind::Folder,
        Some('l') => Kind::Link,
        _ => Kind::Special,
    }
}

fn comparison(text: &str) -> (Ordering, &str) {
    let signed = [('+', Ordering::Greater), ('-', Ordering::Less)];
    let mut signed =
        signed.into_iter().filter_map(|(sign, is)| Some((is, text.strip_prefix(sign)?)));
    signed.next().unwrap_or((Ordering::Equal, text))
}

fn size(text: &str) -> Option<Test> {
    const BLOCK: u64 = 512;
    let (is, amount) = comparison(text);
    let count = amount.trim_end_matches(char::is_alphabetic);
    let unit = match &amount[count.len()..] {
        "" | "b" => BLOCK,
        letter => bytes(&format!("1{letter}"))?,
    };
    Some(Test::Size { unit, is, than: count.parse().ok()? })
}
