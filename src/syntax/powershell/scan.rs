//! Finds where PowerShell's strings, groups and commands end.

/// The end of the string, comment or escape that starts at `at`, if one does.
pub(super) fn opaque_end(text: &[u8], at: usize) -> Option<usize> {
    let until = |end: &[u8], from: usize| {
        memchr::memmem::find(&text[from..], end).map(|found| from + found + end.len())
    };
    let starts_token = at == 0 || b" \t\n;({".contains(&text[at - 1]);
    Some(match text[at..] {
        [b'@', quote @ (b'\'' | b'"'), b'\n', ..] => {
            until(&[b'\n', quote, b'@'], at + 2).unwrap_or(usize::MAX)
        }
        [b'<', b'#', ..] => until(b"#>", at + 2).unwrap_or(usize::MAX),
        [b'#', ..] if starts_token => until(b"\n", at).map_or(text.len(), |end| end - 1),
        [b'`', first, ..] => at + 1 + first.leading_ones().max(1) as usize,
        [quote @ (b'\'' | b'"'), ..] => string_end(text, at + 1, quote),
        _ => return None,
    })
}

/// Past the text's end if the string is never closed.
fn string_end(text: &[u8], mut at: usize, quote: u8) -> usize {
    let mut open_groups = 0_usize;
    while at < text.len() {
        match text[at..] {
            [b'`', ..] if quote == b'"' => at += 1,
            [b'$', b'(', ..] if quote == b'"' => (open_groups, at) = (open_groups + 1, at + 1),
            [b'(', ..] if open_groups > 0 => open_groups += 1,
            [b')', ..] if open_groups > 0 => open_groups -= 1,
            [a, b, ..] if a == quote && b == quote && open_groups == 0 => at += 1,
            [c, ..] if c == quote && open_groups == 0 => return at + 1,
            _ => {}
        }
        at += 1;
    }
    usize::MAX
}

/// The first place from `at`, outside strings and brackets, where `ends` holds or an outer bracket
/// closes. `None` if a string or a bracket is left open.
pub(super) fn find_end(text: &[u8], mut at: usize, ends: impl Fn(usize) -> bool) -> Option<usize> {
    let mut depth = 0_usize;
    while at < text.len() {
        if depth == 0 && (ends(at) || b")}".contains(&text[at])) {
            return Some(at);
        }
        depth =
            depth + usize::from(b"({".contains(&text[at])) - usize::from(b")}".contains(&text[at]));
        at = opaque_end(text, at).unwrap_or(at + 1);
    }
    (at == text.len() && depth == 0).then_some(at)
}

/// Just past the bracket that closes the one at `at`.
pub(super) fn group_end(text: &str, at: usize) -> Option<usize> {
    find_end(text.as_bytes(), at + 1, |_| false)
        .filter(|&close| close < text.len())
        .map(|close| close + 1)
}

pub(super) fn quoted_end(text: &str, at: usize) -> Option<usize> {
    opaque_end(text.as_bytes(), at).filter(|&end| end <= text.len())
}

/// Where the `[` that `text` starts with is closed.
pub(super) fn bracket_end(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        at = find_end(text, at, |at| b"[]".contains(&text[at]))?;
        match text.get(at)? {
            b'[' => depth += 1,
            b']' if depth == 1 => return Some(at),
            b']' => depth -= 1,
            _ => return None,
        }
        at += 1;
    }
}

/// The end of one argument, or of one item of a list.
pub(super) fn argument_end(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    // A backslash escapes nothing, so `"rd \"a b\""` is the argument `rd \` and then others.
    let quoted = text.starts_with('"').then(|| quoted_end(text, 0)).flatten();
    if let Some(end) = quoted.filter(|&end| text[..end].ends_with(" \\\"")) {
        return Some(end);
    }
    // `%{ … }` has no space in it, and `${name}`, `@{ … }` and `stash@{0}` are no blocks.
    let opens_block = |at: usize| at > 0 && bytes[at] == b'{' && !b"$@^".contains(&bytes[at - 1]);
    find_end(bytes, 0, |at| b" \t\n,".contains(&bytes[at]) || opens_block(at))
}

pub(super) fn command_end(text: &[u8], start: usize) -> Option<usize> {
    find_end(text, start + 1, |at| match text[at] {
        b'\n' => text[start..at].trim_ascii_end().last() != Some(&b','),
        b'&' => text[at - 1] != b'>',
        b'#' => text[at - 1].is_ascii_whitespace(),
        other => b";|".contains(&other),
    })
}
