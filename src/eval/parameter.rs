//! `$name` and `${name…}`.

use super::branch::Jump;
use super::expand::Fields;
use super::state::ARGUMENTS;
use super::{Extent, Shell, Status, hole, pattern};
use crate::syntax::tree::{IfMissing, Operation, Parameter, Word};

/// Patterns are tried at every pair of places in a value, so a longer one gives unknown text.
const MOST_PATTERN_BYTES: usize = 512;

/// The variable that holds a parameter's value.
pub(super) fn storage_name(name: &str) -> &str {
    let is_positional = matches!(name, "*" | "#") || name.parse::<usize>().is_ok_and(|n| n > 0);
    if is_positional { ARGUMENTS } else { name }
}

impl Shell<'_> {
    pub(super) fn expand_parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        fields: &mut Fields,
    ) {
        let index = parameter.index.as_ref().map(|index| self.expand_whole(index).text);
        let selector = index.as_deref().unwrap_or(&parameter.name);
        let (is_list, is_joined) = (matches!(selector, "@" | "*"), selector == "*");
        let mut items = self.lookup(&parameter.name, index.as_deref());
        match &parameter.operation {
            Operation::Missing { action, or_empty, word } => {
                let missing = items.is_empty() || *or_empty && items.iter().all(String::is_empty);
                match (action, missing) {
                    (IfMissing::Default, true) | (IfMissing::Alternative, false) => {
                        self.push_items(&[String::new()], quoted, fields);
                        return self.expand_into(word, quoted, fields);
                    }
                    (IfMissing::Assign, true) => {
                        items = vec![self.expand_whole(word).text];
                        self.set_array(&parameter.name, items.clone());
                    }
                    (IfMissing::Fail, true) => items = self.fail_on_missing(),
                    _ => {}
                }
            }
            _ if items.is_empty() && !is_list && self.state.flags.unset_is_error => {
                items = self.fail_on_missing();
            }
            operation => items = self.operate(items, operation, is_list, &parameter.name),
        }
        if quoted && (is_joined || !is_list) {
            items = vec![items.join(" ")];
        }
        self.push_items(&items, quoted, fields);
    }

    /// The shell stops here. The stand-in keeps `"${DIR:?}"/*` from reading as `/*`.
    fn fail_on_missing(&mut self) -> Vec<String> {
        self.jump(Jump::Exit, Status::Failed);
        vec!["unset".to_owned()]
    }

    fn lookup(&mut self, name: &str, index: Option<&str>) -> Vec<String> {
        let all = self.array(storage_name(name));
        let position = match (name, index) {
            ("?", _) if self.last_status == Status::Ok => return vec!["0".to_owned()],
            ("?", _) => return vec![hole::unknown()],
            ("#", _) => return vec![count(&all)],
            ("@" | "*", _) | (_, Some("@" | "*")) => return all.to_vec(),
            (_, Some(index)) => self.calculate(index),
            _ => Some(name.parse::<i64>().map_or(0, |number| (number - 1).max(0))),
        };
        match position {
            Some(position) => {
                all.get(from_either_end(position, all.len())).cloned().into_iter().collect()
            }
            None => vec![hole::unknown()],
        }
    }

    fn operate(
        &mut self,
        items: Vec<String>,
        operation: &Operation,
        is_list: bool,
        name: &str,
    ) -> Vec<String> {
        let each =
            |change: &dyn Fn(&str) -> String| items.iter().map(|item| change(item)).collect();
        match operation {
            Operation::None | Operation::Missing { .. } => items,
            Operation::Length if is_list => vec![count(&items)],
            Operation::Length => {
                vec![count(&items.concat().chars().map(String::from).collect::<Vec<_>>())]
            }
            Operation::Indirect if is_list => {
                (0..items.len()).map(|index| index.to_string()).collect()
            }
            Operation::Indirect if items.iter().any(|name| hole::has_holes(name)) => {
                vec![hole::unknown()]
            }
            Operation::Indirect => items.iter().filter_map(|name| self.var(name)).collect(),
            Operation::TrimStart { longest, pattern } => {
                let pattern = self.expand_whole(pattern).pattern;
                each(&|item| trim(item, &pattern, true, *longest))
            }
            Operation::TrimEnd { longest, pattern } => {
                let pattern = self.expand_whole(pattern).pattern;
                each(&|item| trim(item, &pattern, false, *longest))
            }
            Operation::Replace { all, pattern, replacement } => {
                let (pattern, with) =
                    (self.expand_whole(pattern).pattern, self.expand_whole(replacement).text);
                each(&|item| replace(item, &pattern, &with, *all))
            }
            Operation::Slice { offset, length } => {
                let offset = self.number(offset).map(|offset| {
                    offset - i64::from(offset > 0 && storage_name(name) == ARGUMENTS && is_list)
                });
                let length = length.as_ref().map_or(Some(i64::MAX), |length| self.number(length));
                match offset.zip(length) {
                    Some((offset, length)) if is_list => slice(&items, offset, length).to_vec(),
                    Some((offset, length)) if !items.iter().any(|item| hole::has_holes(item)) => {
                        each(&|item| {
                            slice(&item.chars().collect::<Vec<_>>(), offset, length)
                                .iter()
                                .collect()
                        })
                    }
                    _ => vec![self.narrow(&items.concat(), Extent::Derived)],
                }
            }
            Operation::Other(word) => {
                self.expand_whole(word);
                vec![self.narrow(&items.concat(), Extent::Derived)]
            }
        }
    }

    fn number(&mut self, word: &Word) -> Option<i64> {
        let expression = self.expand_whole(word).text;
        self.calculate(&expression)
    }
}

fn count(items: &[String]) -> String {
    if items.iter().any(|item| hole::has_holes(item)) {
        hole::unknown()
    } else {
        items.len().to_string()
    }
}

/// A negative position counts from the end.
fn from_either_end(position: i64, length: usize) -> usize {
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    if position < 0 { length.saturating_sub(distance) } else { distance }
}

fn slice<T>(items: &[T], offset: i64, length: i64) -> &[T] {
    let rest = items.get(from_either_end(offset, items.len())..).unwrap_or_default();
    &rest[..from_either_end(length, rest.len()).min(rest.len())]
}

fn cuts(text: &str) -> Vec<usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()]).collect()
}

fn trim(text: &str, pattern: &str, start: bool, longest: bool) -> String {
    if text.len() > MOST_PATTERN_BYTES {
        return hole::unknown();
    }
    let mut cuts = cuts(text);
    if start == longest {
        cuts.reverse();
    }
    let mut parts = cuts
        .into_iter()
        .map(|at| text.split_at(at))
        .map(|(head, tail)| if start { (head, tail) } else { (tail, head) });
    parts.find(|(cut, _)| pattern::matches(pattern, cut)).map_or(text, |(_, kept)| kept).to_owned()
}

fn replace(text: &str, pattern: &str, with: &str, all: bool) -> String {
    if text.len() > MOST_PATTERN_BYTES {
        return hole::unknown();
    }
    if let Some(anchored) = pattern.strip_prefix(['#', '%']) {
        let at_start = pattern.starts_with('#');
        let kept = trim(text, anchored, at_start, true);
        return match () {
            () if kept.len() == text.len() && !anchored.is_empty() => kept,
            () if at_start => format!("{with}{kept}"),
            () => kept + with,
        };
    }
    let (mut result, mut rest) = (String::new(), text);
    while let Some(c) = rest.chars().next() {
        let after = trim(rest, pattern, true, true).len();
        if after == rest.len() {
            result.push(c);
            rest = &rest[c.len_utf8()..];
            continue;
        }
        result.push_str(with);
        rest = &rest[rest.len() - after..];
        if !all {
            break;
        }
    }
    result + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_and_replacing() {
        assert_eq!(trim("a/b/c.tar.gz", "*/", true, true), "c.tar.gz");
        assert_eq!(trim("a/b/c.tar.gz", "*/", true, false), "b/c.tar.gz");
        assert_eq!(trim("c.tar.gz", ".*", false, false), "c.tar");
        assert_eq!(trim("c.tar.gz", ".*", false, true), "c");
        assert_eq!(replace("a b c", " ", "_", true), "a_b_c");
        assert_eq!(replace("a.js.js", ".js", ".ts", false), "a.ts.js");
        assert_eq!(replace("a.js.js", "%.js", ".ts", false), "a.js.ts");
    }
}
