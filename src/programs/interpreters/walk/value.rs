//! What a script's expressions are known to be.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::eval::hole;
use crate::syntax::script::Function;

/// Containers can hold themselves, so nothing looks deeper into them than this.
const DEEPEST: usize = 4;

#[derive(Clone, Debug)]
pub enum Value {
    Nothing,
    Bool(bool),
    Number(i64),
    /// A value of which nothing is known is text that is all holes.
    Text(String),
    /// Also stands for a directory entry, and for the result of `stat`.
    Path(String),
    Regex(Rc<str>),
    List(Rc<Items<Value>>),
    Table(Rc<Table>),
    /// A function, and the scope that it was made in.
    Function(Rc<Function>, usize),
    Class(Rc<Table>),
    /// Something that the script does not define, by its dotted name.
    Library(Rc<str>),
    Environment,
    OpenFile(String),
    /// A walk that goes only into the folders that the script leaves in its list.
    Walk(String),
    /// A connection to a database that is not the script's own scratch.
    Database,
    /// An `argparse` parser, with the arguments of each `add_argument`.
    Parser(Rc<Items<Args>>),
}

#[derive(Debug)]
pub struct Items<T> {
    pub items: RefCell<Vec<T>>,
    /// False when items may be missing, or may not really be there.
    pub is_exact: Cell<bool>,
}

pub type Table = Items<(String, Value)>;

impl<T: Clone> Items<T> {
    pub fn new(items: Vec<T>, is_exact: bool) -> Rc<Self> {
        Rc::new(Self { items: RefCell::new(items), is_exact: Cell::new(is_exact) })
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.items.borrow().clone()
    }

    pub fn exact_len(&self) -> Option<usize> {
        self.is_exact.get().then(|| self.items.borrow().len())
    }
}

impl Table {
    pub fn get(&self, key: &str) -> Option<Value> {
        self.items.borrow().iter().rfind(|(name, _)| name == key).map(|(_, value)| value.clone())
    }

    pub fn set(&self, key: &str, value: Value) {
        let mut items = self.items.borrow_mut();
        match items.iter_mut().find(|(name, _)| name == key) {
            Some(item) => item.1 = value,
            None => items.push((key.to_owned(), value)),
        }
        self.is_exact.set(self.is_exact.get() && !hole::has_holes(key));
    }
}

impl Value {
    pub fn unknown() -> Self {
        Self::Text(hole::unknown())
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        Self::List(Items::new(items, true))
    }

    pub fn maybe(known: Option<bool>) -> Self {
        known.map_or_else(Self::unknown, Self::Bool)
    }

    pub fn count(known: Option<usize>) -> Self {
        known.and_then(|count| count.try_into().ok()).map_or_else(Self::unknown, Self::Number)
    }

    /// Adds the holes in it that `holes` lacks, which say where its text comes from.
    pub fn gather_holes(&self, holes: &mut String, depth: usize) {
        const SAMPLED: usize = 16;
        let mut gather = |value: &Self| value.gather_holes(holes, depth + 1);
        match self {
            _ if depth > DEEPEST => {}
            Self::Text(text) | Self::Path(text) => {
                for hole in text.chars().filter(|c| hole::is_hole(*c)).take(SAMPLED) {
                    if !holes.contains(hole) {
                        holes.push(hole);
                    }
                }
            }
            Self::List(list) => list.items.borrow().iter().take(SAMPLED).for_each(gather),
            Self::Table(table) => {
                table.items.borrow().iter().take(SAMPLED).for_each(|i| gather(&i.1))
            }
            _ => {}
        }
    }

    pub fn to_text(&self) -> String {
        match self {
            Self::Text(text) | Self::Path(text) | Self::OpenFile(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Nothing => "None".to_owned(),
            _ => hole::unknown(),
        }
    }

    /// Its text, if it is text and has no holes.
    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Path(text) if !hole::has_holes(text) => Some(text),
            _ => None,
        }
    }

    /// Its text, unless it is missing.
    pub fn given(&self) -> Option<String> {
        (!self.is_nothing()).then(|| self.to_text())
    }

    pub fn is_unknown(&self) -> bool {
        match self {
            Self::Text(text) => !text.is_empty() && text.chars().all(hole::is_hole),
            _ => matches!(self, Self::Library(_)),
        }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    pub fn is_true(&self) -> Option<bool> {
        match self {
            Self::Nothing => Some(false),
            Self::Bool(truth) => Some(*truth),
            Self::Number(number) => Some(*number != 0),
            _ if self.is_unknown() => None,
            Self::Text(text) => Some(!text.is_empty()),
            Self::List(list) => list.exact_len().map(|length| length > 0),
            Self::Table(table) => table.exact_len().filter(|length| *length > 0).map(|_| true),
            _ => Some(true),
        }
    }

    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => Some(true),
            (Self::Bool(left), Self::Bool(right)) => Some(left == right),
            (Self::Number(left), Self::Number(right)) => Some(left == right),
            (Self::Nothing, Self::Library(name)) if &**name == "module" => Some(false),
            _ if self.is_unknown() || other.is_unknown() => None,
            (Self::Nothing, _) | (_, Self::Nothing) => Some(false),
            (Self::Path(left), Self::Path(right)) if self.known().and(other.known()).is_some() => {
                Some(left.trim_start_matches("./") == right.trim_start_matches("./"))
            }
            _ => Some(self.known()? == other.known()?),
        }
    }

    /// The items of a list, or the value itself.
    pub fn flattened(&self) -> Vec<Self> {
        match self {
            Self::List(list) => list.to_vec(),
            Self::Nothing => Vec::new(),
            _ => vec![self.clone()],
        }
    }
}

/// Whether any of the answers is yes, if that can be said.
pub fn any(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => so_far = None,
        }
    }
    so_far
}

/// The arguments of a call.
#[derive(Clone, Debug, Default)]
pub struct Args {
    pub plain: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

impl Args {
    pub fn of(plain: impl IntoIterator<Item = Value>) -> Self {
        Self { plain: plain.into_iter().collect(), named: Vec::new() }
    }

    pub fn at(&self, index: usize) -> Value {
        self.plain.get(index).cloned().unwrap_or(Value::Nothing)
    }

    /// The argument at `index`, or the one with any of `names`.
    pub fn get(&self, index: usize, names: &str) -> Value {
        self.option(names).unwrap_or_else(|| self.at(index))
    }

    /// An argument by name, or a field of a table of options.
    pub fn option(&self, names: &str) -> Option<Value> {
        names.split(' ').find_map(|name| {
            let named = self.named.iter().find(|(given, _)| given == name);
            named.map(|(_, value)| value.clone()).or_else(|| {
                self.plain.iter().skip(1).find_map(|arg| match arg {
                    Value::Table(options) => options.get(name),
                    _ => None,
                })
            })
        })
    }

    /// Whether the option is there, and is not known to be off.
    pub fn has(&self, names: &str) -> bool {
        self.option(names).is_some_and(|value| value.is_true() != Some(false))
    }

    /// The arguments after the first.
    pub fn rest(&self) -> Self {
        Self { plain: self.plain.iter().skip(1).cloned().collect(), named: self.named.clone() }
    }

    pub fn after(&self, first: Value) -> Self {
        let plain = std::iter::once(first).chain(self.plain.iter().cloned()).collect();
        Self { plain, named: self.named.clone() }
    }

    /// The items of all the arguments, as Perl sees a list.
    pub fn flattened(&self) -> Vec<Value> {
        self.plain.iter().flat_map(Value::flattened).collect()
    }

    pub fn callback(&self) -> Option<Value> {
        self.plain.iter().rfind(|arg| matches!(arg, Value::Function(..))).cloned()
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.plain.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}
