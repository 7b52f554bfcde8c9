//! Brace expansion: `{a,b}` and `{1..3}`.

use super::hole;
use crate::syntax::tree::{Part, PartKind, Word};

/// Past this many words, what is left to expand becomes a hole.
const MOST_WORDS: usize = 1_000;

#[derive(Clone, Copy)]
enum Piece<'a> {
    Char(char),
    Other(&'a Part),
}

/// The words that `word` stands for, or `None` if it has no braces.
pub(super) fn expand(word: &Word) -> Option<Vec<Word>> {
    let bare = |part| match part {
        &Part { kind: PartKind::Text(ref text), quoted: false } => Some(text.as_str()),
        _ => None,
    };
    word.0.iter().filter_map(bare).find(|text| text.contains('{'))?;
    let mut pieces = Vec::new();
    for part in &word.0 {
        match bare(part) {
            Some(text) => pieces.extend(text.chars().map(Piece::Char)),
            None => pieces.push(Piece::Other(part)),
        }
    }
    // Each word is a copy of them all.
    let most_words = MOST_WORDS.min(crate::limits::COMMAND_BYTES / pieces.len());
    let (mut words, mut pending) = (Vec::new(), vec![pieces]);
    while let Some(pieces) = pending.pop() {
        let Some((open, mut choices, close)) = first_group(&pieces) else {
            words.push(to_word(&pieces));
            continue;
        };
        if words.len() + pending.len() + choices.len() > most_words {
            choices = vec![vec![Piece::Char(hole::UNKNOWN)]];
        }
        let (before, after) = (&pieces[..open], &pieces[close + 1..]);
        pending.extend(choices.iter().rev().map(|choice| [before, choice, after].concat()));
    }
    Some(words)
}

/// The first group to close that has choices, with the places of its braces.
fn first_group<'a>(pieces: &[Piece<'a>]) -> Option<(usize, Vec<Vec<Piece<'a>>>, usize)> {
    let mut open = None;
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Char('{') => open = Some(at),
            Piece::Char('}') => {
                let Some(start) = open.take() else { continue };
                let inside = &pieces[start + 1..at];
                let listed: Vec<_> = inside
                    .split(|piece| matches!(piece, Piece::Char(',')))
                    .map(<[_]>::to_vec)
                    .collect();
                if let Some(choices) = if listed.len() > 1 { Some(listed) } else { range(inside) } {
                    return Some((start, choices, at));
                }
            }
            _ => {}
        }
    }
    None
}

fn range<'a>(inside: &[Piece]) -> Option<Vec<Vec<Piece<'a>>>> {
    let text = inside.iter().map(|piece| if let Piece::Char(c) = piece { Some(*c) } else { None });
    let text: String = text.collect::<Option<_>>()?;
    let mut bounds = text.split("..");
    let (from, to) = (bounds.next()?, bounds.next()?);
    let step = bounds.next().map_or(Some(1), |step| step.trim_start_matches('-').parse().ok())?;
    let letter = |bound: &str| bound.parse::<char>().ok().map(|c| i64::from(u32::from(c)));
    let numbers = from.parse::<i64>().ok().zip(to.parse::<i64>().ok());
    let (first, last) = numbers.or_else(|| letter(from).zip(letter(to)))?;
    let width = if from.len() > 1 && from.starts_with('0') { from.len() } else { 0 };
    let values =
        (first.min(last)..=first.max(last)).step_by(usize::max(step, 1)).take(MOST_WORDS + 1);
    let spell = |value: i64| match u8::try_from(value) {
        Ok(letter) if numbers.is_none() => char::from(letter).to_string(),
        _ => format!("{value:0width$}"),
    };
    Some(values.map(|value| spell(value).chars().map(Piece::Char).collect()).collect())
}

fn to_word(pieces: &[Piece]) -> Word {
    let mut parts: Vec<Part> = Vec::new();
    for piece in pieces {
        match (piece, parts.last_mut()) {
            (Piece::Char(c), Some(Part { kind: PartKind::Text(text), quoted: false })) => {
                text.push(*c)
            }
            (Piece::Char(c), _) => {
                parts.push(Part { kind: PartKind::Text(c.to_string()), quoted: false })
            }
            (Piece::Other(part), _) => parts.push((*part).clone()),
        }
    }
    Word(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Vec<Word> {
        expand(&Word::text(text, false)).unwrap()
    }

    fn words(texts: &[&str]) -> Vec<Word> {
        texts.iter().map(|text| Word::text(*text, false)).collect()
    }

    #[test]
    fn lists_and_ranges() {
        assert_eq!(expanded("a{,.bak}"), words(&["a", "a.bak"]));
        assert_eq!(expanded("{a,b}{08..09}"), words(&["a08", "a09", "b08", "b09"]));
        assert_eq!(expanded("{x..z}"), words(&["x", "y", "z"]));
        assert_eq!(expanded("stash@{0}{}"), words(&["stash@{0}{}"]));
    }

    #[test]
    fn an_explosion_is_bounded() {
        assert!(expanded(&"{a,b}".repeat(40)).len() <= MOST_WORDS);
        assert_eq!(expanded("f{1..999999999}"), words(&[&format!("f{}", hole::UNKNOWN)]));
    }
}
