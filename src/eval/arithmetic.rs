//! `$(( ))`, as far as counting goes.

use super::{Shell, hole};
use crate::syntax::is_name;

/// From the loosest binding to the tightest. A longer operator stands before its own prefix.
const LEVELS: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];
/// Longer expressions are not worked out, which also bounds the recursion.
const MOST_BYTES: usize = 120;

impl Shell<'_> {
    /// The value of an expression, if it is simple and all in it is known. Assignments are made.
    pub fn calculate(&mut self, expression: &str) -> Option<i64> {
        let expression = expression.trim();
        let bare = expression.trim_matches(['+', '-']);
        if is_name(bare) && bare.len() + 2 == expression.len() {
            let old = self.value_of(bare);
            let step = if expression.contains('+') { 1 } else { -1 };
            let new = self.assign_number(bare, old.and_then(|old| old.checked_add(step)));
            return if expression.starts_with(bare) { old } else { new };
        }
        if let Some((target, value)) = expression.split_once('=')
            && let name = target.trim_end_matches(['+', '-', '*', '/']).trim()
            && is_name(name)
            && !value.starts_with('=')
        {
            let is_plain = name == target.trim();
            let value =
                self.value_of(&if is_plain { value.into() } else { format!("{target}({value})") });
            return self.assign_number(name, value);
        }
        self.value_of(expression)
    }

    fn assign_number(&mut self, name: &str, value: Option<i64>) -> Option<i64> {
        self.set_var(name, value.map_or_else(hole::unknown, |value| value.to_string()));
        value
    }

    fn value_of(&self, expression: &str) -> Option<i64> {
        let expression = Some(expression.trim()).filter(|text| text.len() <= MOST_BYTES)?;
        if let Ok(number) = expression.parse() {
            return Some(number);
        }
        if is_name(expression) {
            return self.var(expression).map_or(Some(0), |value| value.trim().parse().ok());
        }
        let Some((left, operator, right)) =
            LEVELS.iter().find_map(|level| last_operator(expression, level))
        else {
            return self.value_of(expression.strip_prefix('(')?.strip_suffix(')')?);
        };
        let (left, right) = (self.value_of(left)?, self.value_of(right)?);
        match operator {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            "/" => left.checked_div(right),
            "%" => left.checked_rem(right),
            "||" => Some((left != 0 || right != 0).into()),
            "&&" => Some((left != 0 && right != 0).into()),
            "==" => Some((left == right).into()),
            "!=" => Some((left != right).into()),
            "<=" => Some((left <= right).into()),
            ">=" => Some((left >= right).into()),
            "<" => Some((left < right).into()),
            _ => Some((left > right).into()),
        }
    }
}

/// The expression around the last of these operators that is outside parentheses.
fn last_operator<'e>(
    expression: &'e str,
    operators: &[&'static str],
) -> Option<(&'e str, &'static str, &'e str)> {
    let mut depth = 0;
    expression.char_indices().rev().find_map(|(at, c)| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        let (left, rest) = expression.split_at(at);
        let operator =
            operators.iter().find(|operator| depth == 0 && rest.starts_with(**operator))?;
        Some((left, *operator, &rest[operator.len()..]))
    })
}
