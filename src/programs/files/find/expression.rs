//! A `find` expression, evaluated with three values: a test that we cannot make may be true.

use std::cmp::Ordering;
use std::fs::Metadata;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::eval::{Kind, Shell, Status, hole, pattern};
use crate::programs::files::base_name;
use crate::programs::files::walk::{self, Entry};
use crate::programs::search::query::LazyRegex;

#[derive(Debug)]
pub enum Expression {
    All(Vec<Expression>),
    Any(Vec<Expression>),
    /// The comma: each is evaluated, whatever the one before gave.
    Each(Vec<Expression>),
    Not(Box<Expression>),
    Test(Test),
    Prune,
    /// An index into the actions, and what the action is worth as a test.
    Act(usize, Status),
}

#[derive(Debug)]
pub enum Test {
    Always(Status),
    Name(Glob),
    Path(Glob),
    NameRegex(LazyRegex),
    PathRegex(LazyRegex),
    Kinds(Vec<Kind>),
    Empty,
    /// How the size in these units, rounded up, compares with a number.
    Size {
        unit: u64,
        is: Ordering,
        than: u64,
    },
    /// How the age in these units of seconds, rounded down, compares with a number.
    Age {
        unit: u64,
        is: Ordering,
        than: u64,
    },
    NewerThan(PathBuf),
    Hidden,
    Ignored,
}

#[derive(Debug)]
pub struct Glob {
    pub pattern: String,
    pub ignore_case: bool,
}

/// What an expression is asked about.
pub struct Subject<'a> {
    pub spelled: &'a str,
    pub kind: Option<Kind>,
    pub depth: usize,
    entry: Option<&'a Entry>,
    /// For a stand-in: the one test of names that it passes, if any.
    named_by: Option<Option<&'a Test>>,
}

impl<'a> Subject<'a> {
    pub fn real(entry: &'a Entry) -> Self {
        Self {
            kind: Some(entry.kind),
            depth: entry.depth,
            entry: Some(entry),
            ..Self::root(&entry.spelled)
        }
    }

    /// A root that has not been looked at.
    pub fn root(spelled: &'a str) -> Self {
        Self { spelled, kind: Some(Kind::Folder), depth: 0, entry: None, named_by: None }
    }

    pub fn stand_in(spelled: &'a str, named_by: Option<&'a Test>, depth: usize) -> Self {
        Self { spelled, kind: None, depth, entry: None, named_by: Some(named_by) }
    }
}

#[derive(Default)]
pub struct Outcome {
    /// Each action that is reached, and whether it certainly is.
    pub actions: Vec<(usize, bool)>,
    pub is_pruned: bool,
}

impl Expression {
    pub fn evaluate(
        &self,
        shell: &Shell,
        subject: &Subject,
        is_certain: bool,
        outcome: &mut Outcome,
    ) -> Status {
        let mut until = |parts: &[Self], end: Status| {
            let mut so_far = !end;
            for part in parts {
                match part.evaluate(shell, subject, is_certain && so_far == !end, outcome) {
                    status if status == end => return end,
                    Status::Unknown => so_far = Status::Unknown,
                    _ => {}
                }
            }
            so_far
        };
        match self {
            Self::All(parts) => until(parts, Status::Failed),
            Self::Any(parts) => until(parts, Status::Ok),
            Self::Each(parts) => parts
                .iter()
                .fold(Status::Ok, |_, part| part.evaluate(shell, subject, is_certain, outcome)),
            Self::Not(inner) => !inner.evaluate(shell, subject, is_certain, outcome),
            Self::Test(test) => test.evaluate(shell, subject),
            Self::Prune => {
                outcome.is_pruned |= is_certain;
                Status::Ok
            }
            Self::Act(action, status) => {
                outcome.actions.push((*action, is_certain));
                *status
            }
        }
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::All(parts) | Self::Any(parts) | Self::Each(parts) => parts,
            Self::Not(inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    pub fn is_unconditional(&self) -> bool {
        match self {
            Self::Test(test) => matches!(test, Test::Always(Status::Ok)),
            Self::Not(_) => false,
            Self::Any(parts) if parts.len() > 1 => false,
            _ => self.parts().iter().all(Self::is_unconditional),
        }
    }

    /// Its tests of names.
    pub fn names(&self) -> Vec<&Test> {
        match self {
            Self::Test(test @ Test::Name(_)) => vec![test],
            _ => self.parts().iter().flat_map(Self::names).collect(),
        }
    }
}

impl Test {
    /// The names that pass, with `hole` for what varies.
    pub fn shape(&self, hole: &str) -> String {
        let Self::Name(Glob { pattern, .. }) = self else { return hole.to_owned() };
        let (start, end) = ends(pattern, is_wild);
        if start == pattern { pattern.clone() } else { format!("{start}{hole}{end}") }
    }

    fn evaluate(&self, shell: &Shell, subject: &Subject) -> Status {
        let name = base_name(subject.spelled);
        let metadata = || shell.world.on_disk(&subject.entry?.path)?.symlink_metadata().ok();
        let modified = || metadata()?.modified().ok();
        let matches = |regex: &LazyRegex, text| {
            Some(regex.get()?.is_match(text)).filter(|_| !hole::has_holes(text))
        };
        match (self, subject.named_by) {
            (Self::Always(status), _) => *status,
            (Self::Name(glob), Some(None)) => glob.pattern.chars().all(|c| c == '*').into(),
            (Self::Name(_), Some(Some(own))) if std::ptr::eq(own, self) => Status::Ok,
            (Self::Name(glob), Some(Some(own))) => glob.fits(&own.shape(&hole::unknown())),
            (Self::Name(glob), None) => glob.fits(name),
            (Self::Path(glob), _) => glob.fits(subject.spelled),
            (Self::NameRegex(regex), _) => matches(regex, name).into(),
            (Self::PathRegex(regex), _) => matches(regex, subject.spelled).into(),
            (Self::Kinds(kinds), _) => subject.kind.map(|kind| kinds.contains(&kind)).into(),
            (Self::Empty, _) => match subject.entry {
                Some(entry) if entry.kind == Kind::Folder => {
                    shell.world.list(&entry.path).is_empty().into()
                }
                Some(_) => metadata().map(|it| it.len() == 0).into(),
                // Until the walk is made, anything may be empty. After it, an empty file is no loss.
                None if subject.spelled.contains(hole::SKIPPED) => Status::Unknown,
                None => Status::Failed,
            },
            (Self::Size { unit, is, than }, _) => {
                metadata().map(|it: Metadata| it.len().div_ceil(*unit).cmp(than) == *is).into()
            }
            (Self::Age { unit, is, than }, _) => {
                let age =
                    modified().map(|at| SystemTime::now().duration_since(at).unwrap_or_default());
                age.map(|age| (age.as_secs() / unit).cmp(than) == *is).into()
            }
            (Self::NewerThan(other), _) => {
                let other = shell
                    .world
                    .on_disk(other)
                    .and_then(|real| real.metadata().ok()?.modified().ok());
                modified().zip(other).map(|(own, other)| own > other).into()
            }
            (Self::Hidden, _) => name.starts_with('.').into(),
            (Self::Ignored, _) => {
                subject.entry.is_some_and(|entry| walk::is_ignored(shell, entry)).into()
            }
        }
    }
}

fn is_wild(c: char) -> bool {
    matches!(c, '*' | '?' | '[' | ']' | '\\')
}

/// What comes before the first character that `varies`, and after the last.
fn ends(text: &str, varies: fn(char) -> bool) -> (&str, &str) {
    (text.split(varies).next().unwrap_or(text), text.rsplit(varies).next().unwrap_or(text))
}

impl Glob {
    fn fits(&self, text: &str) -> Status {
        let fits = |pattern: &str, text: &str| {
            let (start, end) = ends(pattern, |c| is_wild(c) || hole::is_hole(c));
            let (first, last) = ends(text, hole::is_hole);
            let may_fit = (start.starts_with(first) || first.starts_with(start))
                && (end.ends_with(last) || last.ends_with(end));
            if may_fit { pattern::fits(pattern, text) } else { Status::Failed }
        };
        if self.ignore_case {
            fits(&self.pattern.to_lowercase(), &text.to_lowercase())
        } else {
            fits(&self.pattern, text)
        }
    }
}
