//! Reading text as people save it, and making untrusted text safe to show.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Read, Seek};
use std::path::Path;

/// Decodes UTF-8, or whatever a byte-order mark announces, and drops the mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&std::fs::read(path)?).into_owned())
}

/// The last `size` bytes of a file, however large it is.
pub fn read_tail(path: &Path, size: u64) -> io::Result<String> {
    let mut file = std::fs::File::open(path)?;
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(size)))?;
    let mut bytes = Vec::new();
    file.take(size).read_to_end(&mut bytes)?;
    Ok(decode(&bytes).into_owned())
}

/// One line of at most `width` characters that cannot steer a terminal or reorder its text.
pub fn printable(text: &str, width: usize) -> String {
    let mut shown = text.chars().map(|c| match c {
        '\n' | '\r' | '\t' => ' ',
        _ if is_invisible(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    });
    let mut line: String = shown.by_ref().take(width).collect();
    if shown.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || c >= '\u{e0000}'
}

/// Whether `word` is in a list parted by spaces.
pub fn listed(list: &str, word: &str) -> bool {
    // Every command is looked up in many lists, and this is far quicker than splitting them.
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let is_at = |start: usize| {
        let end = start + word.len();
        (start == 0 || list[start - 1] == b' ')
            && (end == list.len() || (end < list.len() && list[end] == b' '))
            && list[start..end] == *word
    };
    word.first().is_some_and(|&first| memchr::memchr_iter(first, list).any(is_at))
        && !word.contains(&b' ')
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b, c and 4 more".
pub fn first_few<T: Display>(items: &[T]) -> String {
    const SHOWN: usize = 3;
    let mut names: Vec<String> = items.iter().take(SHOWN).map(T::to_string).collect();
    if items.len() > SHOWN {
        names.push(format!("{} more", items.len() - SHOWN));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// `word` as one shell word.
pub fn quote(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default()
}

/// The words as one command line.
pub fn quote_all(words: &[String]) -> String {
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

/// "ruff", or "ruff in api" where `root` is not the top of the project.
pub fn placed(name: &str, root: &Path) -> String {
    let name = printable(name, 200);
    match printable(&root.to_string_lossy(), 80).as_str() {
        "." | "" => name,
        root => format!("{name} in {root}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_do_not_reach_the_terminal() {
        assert_eq!(printable("a\x1b[2J\nb\u{202e}", 20), "a\u{fffd}[2J b\u{fffd}");
        assert_eq!(printable("abcdef", 4), "abc…");
        assert_eq!(printable("abcd", 4), "abcd");
    }

    #[test]
    fn only_whole_words_are_listed() {
        assert!(["rm", "rmdir", "mv"].iter().all(|word| listed("rmdir rm mv", word)));
        assert!(!["", "r", "dir", "rm mv", "mvn"].iter().any(|word| listed("rmdir rm mv", word)));
    }

    #[test]
    fn long_lists_end_in_a_count() {
        assert_eq!(first_few(&["a"]), "a");
        assert_eq!(first_few(&["a", "b"]), "a and b");
        assert_eq!(first_few(&["a", "b", "c", "d", "e"]), "a, b, c and 2 more");
    }
}
