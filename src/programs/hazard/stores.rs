//! Finds wipes in the languages of data stores other than SQL.

use super::{Hazard, Kind};
use crate::eval::hole;
use crate::text::listed;

/// Redis commands, one to a line. Keys that come from a listing may be all that there are.
pub fn redis(script: &str) -> Vec<Hazard> {
    let wipes = |line: &str| {
        let line = line.to_ascii_lowercase();
        let mut words =
            line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let is_flush = |word: &str| matches!(word, "flushall" | "flushdb");
        match words.next() {
            Some("eval" | "call") => words.any(is_flush),
            first => first.is_some_and(is_flush),
        }
    };
    let deletes_listed = |line: &str| {
        let line = line.to_ascii_lowercase().replace('"', "'");
        let calls = |command: &str| line.contains(&format!("call('{command}'"));
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["del" | "unlink", .., key] => key.chars().all(hole::is_hole),
            _ => (calls("keys") || calls("scan")) && (calls("del") || calls("unlink")),
        }
    };
    if script.lines().any(wipes) {
        return hazard_if(true, "delete every key in the store");
    }
    hazard_if(script.lines().any(deletes_listed), "delete every key that a listing finds")
}

/// Neo4j's language.
pub fn cypher(script: &str) -> Vec<Hazard> {
    let wipes = |statement: &str| {
        statement.starts_with("dropdatabase")
            || statement.contains("detachdelete")
                && !["where", "{", "limit"].iter().any(|filter| statement.contains(filter))
    };
    let code = bare_code(script, "//").to_ascii_lowercase().replace('\n', "");
    hazard_if(code.split(';').any(wipes), "delete the nodes of a graph")
}

/// A method by which a client library wipes a whole store, called in a script with this source.
/// `is_followed` says that the script's reader knows the object, and collects its SQL.
pub fn wiping_method(name: &str, source: &str, is_followed: bool) -> Vec<Hazard> {
    const NAMES: &str = "drop_all drop_database dropDatabase flushall flushdb flushAll flushDb \
        delete_table delete_bucket delete_collection drop_collection delete_repo delete_db_instance \
        terminate_instances delete_stack";
    let is_scratch =
        || [":memory:", "sqlite://'", "sqlite://\""].iter().any(|it| source.contains(it));
    // With an embedded database, the reader of the script knows whether there is anything to lose.
    let is_embedded = || ["sqlite", "duckdb", "pglite"].iter().any(|it| source.contains(it));
    if SQL_CALLS.iter().any(|call| name.trim_start_matches('$').starts_with(call)) {
        return if is_followed || is_scratch() || is_embedded() {
            Vec::new()
        } else {
            spelled_sql(source)
        };
    }
    // These wipe only when nothing narrows them.
    let wipes = match name {
        "deleteMany" | "delete_many" => !mongo(source).is_empty(),
        "drop" => source.to_lowercase().contains("mongo") && source.contains(".drop()"),
        "sync" => bare_code(source, "//").contains(".sync({force:true"),
        "truncate" => bare_code(source, "//").contains("(\").truncate()"),
        "delete" => deletes_every_row(source),
        _ => listed(NAMES, name),
    };
    hazard_if(wipes && !is_scratch(), "delete all the data in a store")
}

/// How the names of the methods that run SQL start.
const SQL_CALLS: [&str; 5] = ["exec", "query", "raw", "sql", "statement"];

/// The wipes in strings that code hands to such a method, whatever object it is called on.
fn spelled_sql(source: &str) -> Vec<Hazard> {
    const STARTS: [&str; 8] =
        ["drop ", "truncate ", "delete from ", "create ", "alter ", "begin", "set ", "rollback"];
    let calls = SQL_CALLS.iter().flat_map(|call| source.match_indices(call));
    let mut statements: Vec<_> = calls
        .filter_map(|(at, _)| {
            // `.execute(text("…"))` and ``.execute(sql`…`)``.
            let rest =
                source[at..].trim_start_matches(|c: char| c.is_alphabetic() || "_( \n".contains(c));
            let is_call = source[..at].ends_with(['.', '$', ':']);
            let quote = rest.chars().next().filter(|&c| is_call && "'\"`".contains(c))?;
            let (text, after) = rest.trim_start_matches(quote).split_once(quote)?;
            let start = text.trim_start().to_lowercase();
            // A name or a condition may be joined on.
            let more =
                if after.trim_start().starts_with('+') { hole::unknown() } else { String::new() };
            STARTS.iter().any(|it| start.starts_with(it)).then(|| (at, format!("{text}{more};")))
        })
        .collect();
    statements.sort();
    super::sql::scan(&statements.into_iter().map(|(_, text)| text).collect::<String>())
}

/// JavaScript for MongoDB's shell.
pub fn mongo(script: &str) -> Vec<Hazard> {
    const WIPES: &[(&[&str], &str)] = &[
        (&[".dropDatabase(", "{dropDatabase:"], "drop a database and all its data"),
        (&[".drop(", ".dropCollection(", "({drop:"], "drop a collection and all its documents"),
        (
            &[".deleteMany({}", ".deleteMany()", ".delete_many({}", ".remove({}", ".remove()"],
            "delete every document of a collection",
        ),
    ];
    let code = bare_code(script, "//");
    let found = WIPES.iter().filter(|(calls, _)| calls.iter().any(|call| code.contains(call)));
    found.map(|(_, stake)| Hazard::new(Kind::Database, *stake)).collect()
}

/// Code for the console of Rails, Django or Laravel.
pub fn models(script: &str) -> Vec<Hazard> {
    let mut hazards = hazard_if(deletes_every_row(script), "delete every row of a table");
    hazards.extend(spelled_sql(script));
    hazards
}

fn deletes_every_row(script: &str) -> bool {
    const ON_EVERY_ROW: &[&str] = &[
        ".objects.all().delete(",
        "::truncate(",
        "->truncate(",
        "::table(\")->delete(",
        "Schema::drop",
        ".all.delete_all",
        ".all.destroy_all",
        "::query()->delete(",
    ];
    let code = bare_code(script, "#");
    // `User.delete_all`, but not `User.where(…).delete_all` or `user.posts.delete_all`.
    let is_on_class = |(at, _): (usize, &str)| {
        let receiver = code[..at].rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
        receiver.is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    // SQLAlchemy's `.query(User).delete()`.
    let is_unfiltered =
        |rest: &str| rest.trim_start_matches(char::is_alphanumeric).starts_with(").delete(");
    ON_EVERY_ROW.iter().any(|call| code.contains(call))
        || code.split(".query(").skip(1).any(is_unfiltered)
        || [".delete_all", ".destroy_all"]
            .iter()
            .any(|call| code.match_indices(call).any(is_on_class))
}

fn hazard_if(found: bool, stake: &'static str) -> Vec<Hazard> {
    Vec::from_iter(found.then(|| Hazard::new(Kind::Database, stake)))
}

/// The code without comments, blanks and the insides of strings.
fn bare_code(script: &str, comment: &str) -> String {
    let mut code = String::new();
    let mut chars = script.chars();
    while let Some(next) = chars.next() {
        match next {
            '"' | '\'' | '`' => {
                while let Some(inside) = chars.next().filter(|&inside| inside != next) {
                    if inside == '\\' {
                        chars.next();
                    }
                }
                code.push('"');
            }
            ' ' | '\t' | '\r' => {}
            '\n' if code.ends_with(['(', '{']) => {}
            _ => code.push(next),
        }
        if code.ends_with(comment) {
            code.truncate(code.len() - comment.len());
            chars.find(|&later| later == '\n');
        }
    }
    code
}
