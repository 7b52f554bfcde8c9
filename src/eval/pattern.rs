//! Shell patterns, and finding the files that fit one.

use std::path::Path;

use super::world::{Kind, World};
use super::{Status, hole};
use crate::os;
use crate::stack::rebuildable;

const CLASSES: [(&str, &str); 7] = [
    ("[:alpha:]", "a-zA-Z"),
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:upper:]", "A-Z"),
    ("[:space:]", " \t\n\r"),
    ("[:xdigit:]", "0-9a-fA-F"),
];

/// `text` as a pattern that fits only itself.
pub fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '*' | '?' | '[' | ']' | '(' | '\\') {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

fn unescape(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) }))
        .collect()
}

pub fn has_wildcards(pattern: &str) -> bool {
    let (mut chars, mut has_bracket) = (pattern.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '*' | '?' => return true,
            '[' => has_bracket = true,
            ']' if has_bracket => return true,
            '!' | '@' | '+' if chars.as_str().starts_with('(') => return true,
            _ => {}
        }
    }
    false
}

/// Whether all of `text` fits, as in `case` and `find -path`: `*` also matches `/` and a first dot.
pub fn matches(pattern: &str, text: &str) -> bool {
    if let Some(fits) = matches_extended(pattern, text) {
        return fits;
    }
    // fast-glob gives slashes, braces and a first `!` meanings that they do not have here.
    let plain = |text: &str| text.replace('/', "\x01").replace('{', "\x02").replace('}', "\x03");
    let mut glob = format!(".{}", plain(pattern)).replace(hole::is_hole, "*");
    if glob.contains("[:") {
        glob = CLASSES.iter().fold(glob, |glob, (class, range)| glob.replace(class, range));
    }
    fast_glob::glob_match(glob, format!(".{}", plain(text)))
}

/// A pattern with a group such as `!(a|b)` in it. A repeated group is taken to occur once.
fn matches_extended(pattern: &str, text: &str) -> Option<bool> {
    let (before, rest) = pattern.split_once('(')?;
    let (group, after) = rest.split_once(')')?;
    let head = before.strip_suffix(['!', '@', '+', '?', '*'])?;
    // The choices of the groups multiply, so with many of them only the start is compared.
    if rest.matches('(').count() >= 4 {
        return Some(matches(&format!("{head}*"), text));
    }
    let with = |choice: &str| matches(&format!("{head}{choice}{after}"), text);
    let any = group.split('|').any(with);
    Some(match &before[head.len()..] {
        "!" => !any && with("*"),
        "?" | "*" => any || with(""),
        _ => any,
    })
}

/// As [`matches`], where either side may hold holes.
pub fn fits(pattern: &str, text: &str) -> Status {
    match (hole::has_holes(pattern), hole::has_holes(text), matches(pattern, text)) {
        (false, _, true) if !(hole::has_holes(text) && pattern.contains(['?', '['])) => Status::Ok,
        (_, false, false) => Status::Failed,
        (false, true, false)
            if !has_wildcards(pattern) && !hole::could_be(text, &unescape(pattern)) =>
        {
            Status::Failed
        }
        _ => Status::Unknown,
    }
}

impl World {
    /// The paths that fit a pattern, sorted and spelled as the pattern spells them.
    ///
    /// `**/` goes through folders, as in zsh, but not into those that hold only dependencies.
    pub fn glob(&self, cwd: &Path, pattern: &str, match_dots: bool) -> Vec<String> {
        let resolve = |spelled: &str| self.resolve(&cwd.join(os::to_path(spelled)));
        let mut found = vec![String::new()];
        for segment in pattern.split_inclusive('/') {
            let name = segment.trim_end_matches('/');
            let slash = &segment[name.len()..];
            if !has_wildcards(name) {
                found.iter_mut().for_each(|path| path.push_str(&unescape(segment)));
                continue;
            }
            let shown =
                |entry: &str| match_dots || !entry.starts_with('.') || name.starts_with('.');
            let mut next = Vec::new();
            while let Some(folder) = found.pop() {
                for (entry, kind) in
                    self.list(&resolve(&folder)).iter().filter(|(entry, _)| shown(entry))
                {
                    let path = || format!("{folder}{entry}{slash}");
                    if segment == "**/" {
                        if *kind == Kind::Folder && !rebuildable::is_never_work(entry) {
                            found.push(path());
                        }
                    } else if matches(name, entry)
                        && (slash.is_empty() || self.is_folder(&resolve(&path())))
                    {
                        next.push(path());
                    }
                }
                if segment == "**/" {
                    next.push(folder);
                }
            }
            found = next;
        }
        if !pattern.rsplit('/').next().is_some_and(has_wildcards) {
            found.retain(|path| !path.is_empty() && self.exists(&resolve(path)));
        }
        found.sort();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_the_shell() {
        for (pattern, text, expected) in [
            ("*.js", "a/b.js", true),
            ("{a,b}", "a", false),
            ("{a,b}", "{a,b}", true),
            ("!a", "b", false),
            ("[!.]*", ".git", false),
            ("v[[:digit:]]", "v1", true),
            ("\\*", "a", false),
            ("!(src|lib)", "wip", true),
            ("!(*.md)", "a.md", false),
            ("*.@(js|ts)", "a.ts", true),
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn a_hole_leaves_the_answer_open() {
        let text = format!("v{}", hole::UNKNOWN);
        assert_eq!(fits("*", &text), Status::Ok);
        assert_eq!(fits("v1", &text), Status::Unknown);
        assert_eq!(fits("--help", &text), Status::Failed);
    }
}
