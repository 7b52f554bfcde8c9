//! Finds the statements in SQL text that wipe data. A scan of keywords, in any dialect.

use std::collections::HashSet;

use super::{Hazard, Kind};
use crate::eval::hole;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    /// A keyword, a number, or a name with its quotes and dots.
    Word(&'a str),
    Text(&'a str),
    Symbol(char),
}

impl Token<'_> {
    fn is(&self, keywords: &str) -> bool {
        let Token::Word(word) = self else { return false };
        keywords.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
    }
}

const DATA_HOLDERS: &str = "table tables schema database keyspace tablespace column partition";

/// Words after which a statement may start without a `;`.
const BEFORE_STATEMENT: &str = "begin then else loop go transaction tran analyze";

/// The hazards in a script. Tables that it makes for itself, and what it rolls back, are its own
/// business.
pub fn scan(script: &str) -> Vec<Hazard> {
    let mut by_action: Vec<(String, Vec<String>)> = Vec::new();
    for Wipe { action, name } in Scan::default().run(script) {
        match by_action.iter_mut().find(|(known, _)| *known == action) {
            Some((_, names)) => names.push(name),
            None => by_action.push((action, vec![name])),
        }
    }
    let stakes = by_action.iter().map(|(action, names)| {
        let plural = if names.len() > 1 && action.starts_with("drop the") { "s" } else { "" };
        format!("{action}{plural} {}", text::first_few(names))
    });
    let stake = stakes.collect::<Vec<_>>().join(", and ");
    Vec::from_iter((!stake.is_empty()).then(|| Hazard::new(Kind::Database, stake)))
}

/// The statements that a query such as `SELECT 'DROP TABLE ' || name` spells out.
pub fn generated(script: &str) -> String {
    let tokens = tokens(script);
    let selected = tokens.windows(4).filter(|next| next[0].is("select")).filter_map(|next| {
        next.iter().find_map(|token| if let Token::Text(text) = token { Some(text) } else { None })
    });
    let statements = selected.map(|start| format!("{start}{};\n", hole::UNKNOWN));
    statements.filter(|statement| !scan(statement).is_empty()).collect()
}

struct Wipe {
    action: String,
    name: String,
}

#[derive(Default)]
struct Scan {
    wipes: Vec<Wipe>,
    /// How many wipes came before the open transaction.
    transaction: Option<usize>,
    /// Lower-case names of the tables and databases that the script has made.
    created: HashSet<String>,
    /// After a change of schema, updating every row is how a new column is filled.
    has_altered: bool,
    /// Whether this script is the string of an `EXECUTE`.
    is_quoted: bool,
}

impl Scan {
    fn run(mut self, script: &str) -> Vec<Wipe> {
        for statement in tokens(script).split(|token| *token == Token::Symbol(';')) {
            self.statement(statement);
        }
        self.wipes
    }

    fn statement(&mut self, tokens: &[Token]) {
        match tokens {
            [first, rest @ ..]
                if first.is("explain") && !rest.iter().take(3).any(|t| t.is("analyze analyse")) =>
            {
                return;
            }
            [first, ..] if first.is("grant revoke merge vacuum") => return,
            [first, rest @ ..] if first.is("begin start") && rest.len() <= 1 => {
                self.transaction = Some(self.wipes.len());
            }
            [first, ..] if first.is("alter") => self.has_altered = true,
            [first, ..] if first.is("commit end") => self.transaction = None,
            [first, rest @ ..] if first.is("rollback") && rest.len() <= 1 => {
                self.wipes.truncate(self.transaction.take().unwrap_or(usize::MAX));
            }
            [first, rest @ ..] if first.is("create") => {
                // The body of a trigger or a routine does not run yet.
                if rest.iter().take(4).any(|token| token.is("trigger function procedure")) {
                    return;
                }
                self.create(rest);
            }
            _ => {}
        }
        for (at, token) in tokens.iter().enumerate() {
            let starts = tokens[..at].last().is_none_or(|before| {
                before.is(BEFORE_STATEMENT) || matches!(before, Token::Symbol('(' | ')'))
            });
            self.keyword(token, &tokens[at + 1..], starts);
        }
    }

    fn create(&mut self, tokens: &[Token]) {
        let Some(at) = tokens.iter().take(3).position(|token| token.is("table database schema"))
        else {
            return;
        };
        let is_temporary = tokens[..at].iter().any(|token| token.is("temp temporary"));
        // With `IF NOT EXISTS` or `OR REPLACE`, it may have been there before.
        let is_new = at == 0 && tokens.get(1).is_some_and(|token| !token.is("if"));
        if is_temporary || is_new {
            self.created.extend(names(&tokens[at + 1..]).first().map(|name| name.to_lowercase()));
        }
    }

    fn keyword(&mut self, token: &Token, rest: &[Token], starts_statement: bool) {
        if token.is("execute exec immediate sp_executesql") {
            return self.execute(rest);
        }
        let [next @ Token::Word(word), after @ ..] = rest else { return };
        if token.is("drop") && next.is(DATA_HOLDERS) {
            let holder = word.to_lowercase();
            self.report(&format!("drop the {}", holder.trim_end_matches('s')), after);
        } else if token.is("drop") && next.is("owned") {
            self.report("drop everything owned by", after.get(1..).unwrap_or_default());
        } else if token.is("truncate") && (starts_statement || next.is("table"))
            || token.is("delete") && (starts_statement || next.is("from")) && !is_filtered(rest)
        {
            self.report("delete every row of", rest);
        } else if token.is("update") && starts_statement && !self.has_altered && !is_filtered(rest)
        {
            self.report("overwrite every row of", rest);
        }
    }

    /// `EXECUTE 'DROP TABLE ' || name`, and `EXECUTE format('…', name)`.
    fn execute(&mut self, rest: &[Token]) {
        for token in rest.iter().take(3).filter(|_| !self.is_quoted) {
            if let Token::Text(code) = token {
                // A name or a condition is often joined on.
                let code = format!("{code} {}", hole::UNKNOWN);
                self.wipes.extend(Scan { is_quoted: true, ..Scan::default() }.run(&code));
            }
        }
    }

    fn report(&mut self, action: &str, rest: &[Token]) {
        let is_own =
            |name: &str| name.starts_with('#') || self.created.contains(&name.to_lowercase());
        let names = names(rest).into_iter().filter(|name| !is_own(name));
        self.wipes.extend(names.map(|name| Wipe {
            action: action.to_owned(),
            name: text::printable(&hole::as_wildcards(name), 60),
        }));
    }
}

/// The names in `IF EXISTS a, b CASCADE` and its like.
fn names<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let is_filler = |token: &&Token| token.is("from table only if not exists");
    let mut names = Vec::new();
    let mut tokens = tokens.iter().skip_while(is_filler);
    while let Some(Token::Word(name) | Token::Text(name)) = tokens.next() {
        names.push(name.trim_matches(['"', '`', '[', ']']));
        if tokens.next() != Some(&Token::Symbol(',')) {
            break;
        }
    }
    names
}

/// Whether the rest of a `DELETE` or an `UPDATE` picks out some rows. Unknown text may.
fn is_filtered(tokens: &[Token]) -> bool {
    let mut depth = 0usize;
    let mut has_set = false;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Symbol('(') => depth += 1,
            Token::Symbol(')') if depth == 0 => break,
            Token::Symbol(')') => depth -= 1,
            _ if token.is("delete update") => break,
            _ if depth > 0 => {}
            _ if token.is("set") => has_set = true,
            _ if token.is("where") => return !is_always_true(&tokens[at + 1..]),
            _ if token.is("limit top join") => return true,
            _ if token.is("select go") => break,
            Token::Word(word) if at > 1 && !has_set && hole::has_holes(word) => return true,
            _ => {}
        }
    }
    false
}

fn is_always_true(condition: &[Token]) -> bool {
    let rest = match condition {
        [left, Token::Symbol('='), right, rest @ ..] if left == right => rest,
        [only, rest @ ..] if only.is("true 1") => rest,
        _ => return false,
    };
    rest.first().is_none_or(|next| next.is("or returning") || *next == Token::Symbol(')'))
}

/// Leaves out comments. A dollar-quoted block is code, and its quotes end statements.
fn tokens(script: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = script.trim_start();
    // The tag of the dollar quote that is being read as code.
    let mut block = None;
    while let Some(first) = rest.chars().next() {
        let past = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let length = if rest.starts_with("--") || rest.starts_with("# ") {
            past("\n", 0)
        } else if rest.starts_with("/*") && !rest.starts_with("/*!") {
            past("*/", 2)
        } else if first == '\\'
            || first == '.' && tokens.last().is_none_or(|last| *last == Token::Symbol(';'))
        {
            // A client's own command, such as `\c shop` or `.mode csv`.
            tokens.push(Token::Symbol(';'));
            rest.find(['\n', ';']).unwrap_or(rest.len())
        } else if first == '\'' {
            let length = string_length(rest);
            tokens.push(Token::Text(rest[..length].trim_matches('\'')));
            length
        } else if let Some(tag) = dollar_tag(rest) {
            let opens_block = tokens.last().is_some_and(|last| last.is("do"));
            if opens_block || block == Some(tag) {
                block = opens_block.then_some(tag);
                tokens.push(Token::Symbol(';'));
                tag.len()
            } else {
                let length = past(tag, tag.len());
                tokens.push(Token::Text(&rest[tag.len()..length]));
                length
            }
        } else if let length @ 1.. = word_length(rest) {
            tokens.push(Token::Word(&rest[..length]));
            length
        } else {
            tokens.push(Token::Symbol(first));
            first.len_utf8()
        };
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Dialects differ on `\'`. It ends the string when what follows could follow one, as in `'C:\'`.
fn string_length(text: &str) -> usize {
    let ends = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with('\\')
            || text[at + 1..].chars().next().is_none_or(|next| ";,) \n".contains(next))
    };
    text.match_indices('\'').skip(1).find(ends).map_or(text.len(), |(at, _)| at + 1)
}

/// `$$` or `$name$`.
fn dollar_tag(text: &str) -> Option<&str> {
    let name = text.strip_prefix('$')?;
    let length = name.find(|c: char| !c.is_ascii_alphabetic() && c != '_')?;
    name[length..].starts_with('$').then(|| &text[..length + 2])
}

fn word_length(text: &str) -> usize {
    let mut closer = None;
    let end = text.char_indices().find(|&(_, c)| {
        match (closer, c) {
            (Some(expected), _) if c == expected => closer = None,
            (Some(_), _) => {}
            (None, '"' | '`') => closer = Some(c),
            (None, '[') => closer = Some(']'),
            (None, _) => {
                return c.is_whitespace() || c.is_ascii_punctuation() && !"_.#@%:{}$".contains(c);
            }
        }
        false
    });
    end.map_or(text.len(), |(at, _)| at)
}
