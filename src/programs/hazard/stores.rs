//! Finds wipes in the languages of data stores other than SQL.

use super::{Hazard, Kind};

/// Redis commands, one to a line.
pub fn redis(script: &str) -> Vec<Hazard> {
    let wipes = |line: &str| {
        let line = line.to_ascii_lowercase();
        let mut words =
            line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let is_flush = |word: &str| matches!(word, "flushall" | "flushdb");
        match words.next() {
            Some("eval") => words.any(is_flush),
            first => first.is_some_and(is_flush),
        }
    };
    hazard_if(script.lines().any(wipes), "delete every key in the store")
}

/// JavaScript for MongoDB's shell.
pub fn mongo(script: &str) -> Vec<Hazard> {
    const WIPES: &[(&[&str], &str)] = &[
        (&[".dropDatabase(", "{dropDatabase:"], "drop a database and all its data"),
        (&[".drop(", ".dropCollection(", "({drop:"], "drop a collection and all its documents"),
        (
            &[".deleteMany({}", ".deleteMany()", ".remove({}", ".remove()"],
            "delete every document of a collection",
        ),
    ];
    let code = bare_code(script, "//");
    let found = WIPES.iter().filter(|(calls, _)| calls.iter().any(|call| code.contains(call)));
    found.map(|(_, stake)| Hazard::new(Kind::Database, *stake)).collect()
}

/// Code for the console of Rails, Django or Laravel.
pub fn models(script: &str) -> Vec<Hazard> {
    const ON_EVERY_ROW: &[&str] = &[
        ".objects.all().delete(",
        "::truncate(",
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
    let wipes = ON_EVERY_ROW.iter().any(|call| code.contains(call))
        || [".delete_all", ".destroy_all"]
            .iter()
            .any(|call| code.match_indices(call).any(is_on_class));
    hazard_if(wipes, "delete every row of a table")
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
