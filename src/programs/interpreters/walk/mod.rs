//! Walks a script's tree and acts out the library calls in it. This reads what the text plainly
//! says and is no interpreter: whatever it does not follow is an unknown value.

mod arguments;
mod calls;
mod control;
mod files;
mod libraries;
mod listings;
mod methods;
mod operators;
mod paths;
mod processes;
mod strings;
mod value;
mod variables;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use self::value::{Items, Value};
use crate::effect::Effect;
use crate::eval::{Extent, Shell, Status, hole};
use crate::limits::{self, Limit};
use crate::programs::hazard::{self, sql};
use crate::syntax::script::{self, Language, Node};

/// Past these, the rest of a script is left unread.
const MOST_NODES: usize = 1_000_000;
const DEEPEST: usize = 160;
const LONGEST_TEXT: usize = 256 << 10;
const LONGEST_LIST: usize = 100_000;

/// A program, and how it was started.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub language: Language,
    pub source: &'a str,
    /// `None` for code on the command line or on stdin.
    pub file: Option<&'a str>,
    pub args: &'a [String],
}

/// Why a part of the script ends early.
#[derive(Debug)]
enum Jump {
    Continue,
    Break,
    Return(Value),
    Raise,
    Exit,
}

type Outcome = Result<Value, Jump>;

struct Walker<'a, 'cx> {
    shell: &'a mut Shell<'cx>,
    script: Script<'a>,
    /// The script file's absolute path.
    location: Option<String>,
    scopes: Vec<variables::Scope>,
    scope: usize,
    /// How many conditions of unknown outcome lead here.
    doubt: usize,
    /// What the running function may have returned already.
    returned: Option<Value>,
    yielded: Vec<Value>,
    yielded_in_doubt: bool,
    /// The modules of `from MODULE import *`.
    star_imports: Vec<String>,
    /// The text of each file that the script has read.
    files_read: HashMap<PathBuf, String>,
    opened_as_bytes: HashSet<String>,
    /// The names that listings have given it.
    listed: HashSet<String>,
    /// The statements handed to a database so far.
    sql: String,
    /// The methods that have been called, and whether on a known database.
    methods: BTreeSet<(String, bool)>,
    nodes: usize,
    depth: usize,
    is_opaque: bool,
}

pub fn run(shell: &mut Shell, script: Script) -> Status {
    if script.source.len() > limits::SCRIPT_BYTES {
        if script.file.is_none() {
            shell.give_up(Limit::Script);
        }
        return shell.opaque();
    }
    // Code that was written for the occasion is no part of the project.
    let is_improvised = script
        .file
        .map(|file| shell.path(file))
        .is_none_or(|file| shell.world.on_disk(&file).is_none() || shell.cx.is_temporary(&file));
    shell.subshell(|shell| {
        let mut walker = Walker {
            location: script.file.map(|file| crate::os::to_text(shell.path(file))),
            shell,
            script,
            scopes: vec![variables::Scope::default()],
            scope: 0,
            doubt: 0,
            returned: None,
            yielded: Vec::new(),
            yielded_in_doubt: false,
            star_imports: Vec::new(),
            files_read: HashMap::new(),
            opened_as_bytes: HashSet::new(),
            listed: HashSet::new(),
            sql: String::new(),
            methods: BTreeSet::new(),
            nodes: 0,
            depth: 0,
            is_opaque: false,
        };
        let outcome = walker.eval(&script::parse(script.language, script.source));
        hazard::emit(walker.shell, sql::scan(&walker.sql));
        for (name, is_followed) in walker.methods.iter().filter(|_| is_improvised) {
            hazard::emit(walker.shell, hazard::wiping_method(name, script.source, *is_followed));
        }
        if walker.is_opaque {
            walker.shell.emit(Effect::Opaque);
            walker.shell.print_unknown_from_stdin();
        }
        if outcome.is_ok() && !walker.is_opaque && walker.doubt == 0 {
            Status::Ok
        } else {
            Status::Unknown
        }
    })
}

impl Walker<'_, '_> {
    fn eval(&mut self, node: &Node) -> Outcome {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            self.opaque();
            return Err(Jump::Exit);
        }
        if self.depth == DEEPEST {
            return Ok(self.opaque());
        }
        self.depth += 1;
        let outcome = self.statement(node);
        self.depth -= 1;
        match &outcome {
            Ok(Value::Text(text)) => self.charge(text),
            Ok(Value::List(list)) => self.nodes += list.items.borrow().len() / 256,
            _ => {}
        }
        outcome
    }

    fn expression(&mut self, node: &Node) -> Outcome {
        Ok(match node {
            Node::TooDeep if self.is_inline() => {
                self.shell.give_up(Limit::Nesting);
                return Err(Jump::Exit);
            }
            Node::Nothing => Value::Nothing,
            Node::Bool(truth) => Value::Bool(*truth),
            Node::Number(number) => Value::Number(*number),
            Node::Text(text) => Value::text(text),
            Node::Regex(pattern) => Value::Regex(pattern.as_str().into()),
            Node::Name(name) => self.variable(name),
            Node::Import(module) => self.import(module),
            Node::Function(function) => Value::Function(function.clone(), self.scope),
            Node::Other(parts) => {
                let parts = self.list(parts)?;
                self.derived([&parts])
            }
            Node::Template(parts) => {
                let parts = self.list(parts)?.flattened();
                Value::Text(self.joined(&parts, ""))
            }
            Node::List(items) => self.list(items)?,
            Node::Table(entries) => self.table(entries)?,
            Node::Spread(inner) | Node::Named(inner) => self.eval(inner)?,
            Node::Member(whole, name) => {
                let whole = self.eval(whole)?;
                self.member(&whole, name)
            }
            Node::Index(whole, index) => {
                let (whole, index) = (self.eval(whole)?, self.eval(index)?);
                self.index(&whole, &index)
            }
            Node::Call(callee, args) => self.call_node(callee, args)?,
            Node::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            Node::Not(inner) => Value::maybe(self.eval(inner)?.is_true().map(|truth| !truth)),
            _ => self.opaque(),
        })
    }

    fn list(&mut self, nodes: &[Node]) -> Outcome {
        let (mut items, mut is_exact) = (Vec::new(), true);
        for node in nodes {
            match (node, self.eval(node)?) {
                (Node::Spread(_), spread) => {
                    is_exact &= spread.known().is_some()
                        || matches!(&spread, Value::List(list) if list.is_exact.get());
                    items.extend(spread.flattened());
                    items.truncate(LONGEST_LIST);
                }
                (_, item) => items.push(item),
            }
        }
        Ok(Value::List(Items::new(items, is_exact)))
    }

    fn table(&mut self, entries: &[(Node, Node)]) -> Outcome {
        let table = Items::new(Vec::new(), true);
        for (key, node) in entries {
            match (node, self.eval(node)?) {
                (Node::Spread(_), Value::Table(other)) => {
                    table.is_exact.set(table.is_exact.get() && other.is_exact.get());
                    other.to_vec().into_iter().for_each(|(key, value)| table.set(&key, value));
                }
                (Node::Spread(_), _) => table.is_exact.set(false),
                (_, value) => table.set(&self.eval(key)?.to_text(), value),
            }
        }
        Ok(Value::Table(table))
    }

    /// Notes that the script may do anything here.
    fn opaque(&mut self) -> Value {
        self.is_opaque = true;
        Value::unknown()
    }

    /// An unknown value that is made from these, and so may show what they hold.
    fn derived<'v>(&mut self, from: impl IntoIterator<Item = &'v Value>) -> Value {
        let mut holes = String::new();
        from.into_iter().for_each(|value| value.gather_holes(&mut holes, 0));
        Value::Text(self.shell.narrow(&holes, Extent::Derived))
    }

    /// Values as one text, as when they are printed.
    fn joined(&mut self, values: &[Value], separator: &str) -> String {
        let mut joined = String::new();
        for (index, value) in values.iter().enumerate() {
            joined += if index == 0 { "" } else { separator };
            joined += &match value {
                Value::List(_) | Value::Table(_) => self.derived([value]).to_text(),
                Value::Environment => self.shell.variables_as_text() + &hole::unknown(),
                _ => value.to_text(),
            };
            if joined.len() > LONGEST_TEXT {
                return self.derived(values).to_text();
            }
        }
        self.charge(&joined);
        joined
    }

    /// The text of a value with files filled in, for what depends on their contents.
    fn revealed(&mut self, value: &Value) -> Value {
        match value {
            Value::Text(text) if hole::has_holes(text) => {
                let text = self.shell.reveal(text).into_owned();
                self.charge(&text);
                if text.len() > LONGEST_TEXT { self.derived([value]) } else { Value::Text(text) }
            }
            _ => value.clone(),
        }
    }

    /// Counts the handling of long text as work.
    fn charge(&mut self, text: &str) {
        self.nodes += text.len() / 256;
    }

    /// Does something to the world, which later steps can rely on only if it is sure to happen.
    fn act(&mut self, action: impl FnOnce(&mut Shell) -> Status) -> Status {
        const COST: usize = 20;
        self.nodes += COST;
        if self.doubt == 0 { action(self.shell) } else { self.shell.maybe(action) }
    }

    fn speaks(&self, language: Language) -> bool {
        self.script.language == language
    }

    /// Whether the agent wrote the code in this very command.
    fn is_inline(&self) -> bool {
        self.location.is_none()
    }
}
