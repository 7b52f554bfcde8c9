//! Finds where PowerShell's strings, groups and commands end, and hides them from the grammar.

/// Words that start a statement and are no command.
const KEYWORDS: &str = "begin break catch continue data do dynamicparam else elseif end \
    exit filter finally for foreach function if param process return switch throw trap try until while";

/// The end of the string, comment or escape that starts at `at`, if one does.
fn opaque_end(text: &[u8], at: usize) -> Option<usize> {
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
fn find_end(text: &[u8], mut at: usize, ends: impl Fn(usize) -> bool) -> Option<usize> {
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
fn bracket_end(text: &[u8]) -> Option<usize> {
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
    // `%{ … }` has no space in it, and `${name}`, `@{ … }` and `stash@{0}` are no blocks.
    let opens_block = |at: usize| at > 0 && bytes[at] == b'{' && !b"$@^".contains(&bytes[at - 1]);
    find_end(bytes, 0, |at| b" \t\n,".contains(&bytes[at]) || opens_block(at))
}

fn command_end(text: &[u8], start: usize) -> Option<usize> {
    find_end(text, start + 1, |at| match text[at] {
        b'\n' => text[start..at].trim_ascii_end().last() != Some(&b','),
        b'&' => text[at - 1] != b'>',
        b'#' => text[at - 1].is_ascii_whitespace(),
        other => b";|".contains(&other),
    })
}

fn starts_command(rest: &[u8]) -> bool {
    match rest {
        [b'.', next, ..] => b" ./\\".contains(next),
        [b'&', next, ..] => *next != b'&',
        [b'7', b'z', ..] => true,
        [first, ..] => {
            first.is_ascii_alphabetic() || b"_/\\~%?".contains(first) || !first.is_ascii()
        }
        [] => false,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Statements,
    /// Statements or parameters, after whose closing bracket the grammar wants a `;`.
    Terminated,
    /// A hash table, whose lines start with a key.
    Keys,
    /// A `switch`, whose lines start with a condition.
    Clauses,
    /// A method's arguments, or an index.
    Expression,
}

impl Inside {
    fn takes_commands(self) -> bool {
        matches!(self, Self::Statements | Self::Terminated)
    }
}

/// The source with every command, member and type turned to `xxx`, every string to `'xxx'`, and a
/// redirect after an expression to `|xxx`, all at their old lengths. What the grammar lacks is
/// blanked, or turned to something that it has. An error is the place where reading stopped.
pub(super) fn mask(source: &str) -> Result<Vec<u8>, usize> {
    let text = source.as_bytes();
    let mut masker = Masker {
        text,
        masked: text.to_vec(),
        open: Vec::new(),
        expects_command: true,
        keyword: String::new(),
    };
    let mut at = 0;
    while at < text.len() {
        at = masker.step(at).filter(|&end| end <= text.len()).ok_or(at)?;
    }
    // The grammar wants a statement in every script.
    masker.masked.extend(b"\n;");
    Ok(masker.masked)
}

struct Masker<'a> {
    text: &'a [u8],
    masked: Vec<u8>,
    open: Vec<Inside>,
    expects_command: bool,
    /// The keyword of the statement whose block is still to come.
    keyword: String,
}

impl Masker<'_> {
    fn step(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        if let Some(end) = opaque_end(self.text, at) {
            let is_string = !b"<#`".contains(&rest[0]);
            self.masked.get_mut(at..end)?.fill(if is_string { b'x' } else { b' ' });
            if is_string {
                (self.masked[at], self.masked[end - 1], self.expects_command) =
                    (b'\'', b'\'', false);
            }
            return Some(end);
        }
        let word =
            rest.iter().take_while(|c| c.is_ascii_alphanumeric() || b"_-".contains(c)).count();
        if self.expects_command && starts_command(rest) {
            return self.statement(at, word);
        }
        if matches!(rest, [b'>', ..] | [b'1'..=b'6' | b'*', b'>', ..]) {
            let end = self.hide_command(at)?;
            self.masked[at] = b'|';
            return Some(end);
        }
        if let Some(end) = self.respell(at) {
            return Some(end);
        }
        if rest[0].is_ascii_alphanumeric() {
            // The grammar knows `1kb` in lower case only.
            self.masked[at..at + word].make_ascii_lowercase();
            self.expects_command =
                self.keyword == "foreach" && &self.masked[at - 1.min(at)..at + word] == b" in";
            return Some(at + word);
        }
        self.punctuation(at);
        Some(at + 1)
    }

    /// Masks a part of an expression that the grammar would misread, and gives its end.
    fn respell(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let before = self.text[..at].last().copied().unwrap_or(b' ');
        let name = rest.iter().take_while(|c| c.is_ascii_alphanumeric() || **c == b'_').count();
        let is_member =
            (before == b'.' || self.text[..at].ends_with(b"::")) && rest[0].is_ascii_alphabetic();
        let is_label =
            ["continue ", "break "].iter().any(|it| self.text[..at].ends_with(it.as_bytes()));
        let spelled = match rest {
            // `.Where{ … }` is a call without parentheses.
            _ if is_member && rest.get(name) == Some(&b'{') => {
                "x".repeat(find_end(rest, name + 1, |_| false)? + 1)
            }
            _ if is_member => "x".repeat(name),
            _ if is_label && name > 0 => "0".repeat(name),
            [b'[', first, ..] if first.is_ascii_alphabetic() => {
                let inside = &rest[1..bracket_end(rest)?];
                if inside.contains(&b'(') {
                    // An attribute changes nothing that is followed.
                    self.masked[at..at + inside.len() + 2].fill(b' ');
                    return Some(at + inside.len() + 2);
                }
                // After a method's name, it is a type argument.
                let (open, close) = if before.is_ascii_alphanumeric() && self.masked[at - 1] == b'x'
                {
                    ('x', 'x')
                } else {
                    ('[', ']')
                };
                format!("{open}{}{close}", "x".repeat(inside.len()))
            }
            [b'$', b'{', ..] => format!("${}", "x".repeat(memchr::memchr(b'}', rest)?)),
            [b'?', b'?', b'=', ..] => " +=".to_owned(),
            [b' ', b'?', b'?', b' ', ..] => " -or".to_owned(),
            [b' ', b'?' | b':', b' ', ..] if !self.expects_command => "-or".to_owned(),
            [b'?', b'[', ..] if before != b'$' => "x".to_owned(),
            [b'?', b'.', ..] if before != b'$' => ". ".to_owned(),
            [b'{', b'}', ..] if b"=(,".contains(&self.last_before(at)) => "''".to_owned(),
            [b'{', b' ', b'}', ..] if b"=(,".contains(&self.last_before(at)) => "{;}".to_owned(),
            [0x80..=0xff, ..] => "x".to_owned(),
            _ => return None,
        };
        self.masked.get_mut(at..at + spelled.len())?.copy_from_slice(spelled.as_bytes());
        self.expects_command = spelled == " +=";
        Some(at + spelled.len())
    }

    /// The last of the masked text before `at`, but for blanks.
    fn last_before(&self, at: usize) -> u8 {
        self.masked[..at].iter().rfind(|c| !b" \t".contains(c)).copied().unwrap_or(b'\n')
    }

    fn statement(&mut self, at: usize, length: usize) -> Option<usize> {
        let word = String::from_utf8_lossy(&self.text[at..at + length]).to_lowercase();
        let is_piped = self.masked[..at].trim_ascii_end().ends_with(b"|");
        if matches!(word.as_str(), "class" | "enum") && !is_piped {
            let body = find_end(self.text, at, |at| self.text[at] == b'{')?;
            let end = find_end(self.text, body + 1, |_| false)? + 1;
            self.masked.get_mut(at..end)?.fill(b' ');
            return Some(end);
        }
        let stands_alone = self.text.get(at + length).is_none_or(|next| !b"./\\".contains(next));
        if is_piped || !stands_alone || !crate::text::listed(KEYWORDS, &word) {
            return self.hide_command(at);
        }
        self.expects_command = matches!(word.as_str(), "return" | "throw");
        self.keyword = word;
        Some(at + length)
    }

    fn hide_command(&mut self, at: usize) -> Option<usize> {
        let end = command_end(self.text, at)?;
        self.masked[at..end].fill(b'x');
        self.expects_command = false;
        Some(end)
    }

    fn punctuation(&mut self, at: usize) {
        let before = self.text[..at].last().copied().unwrap_or(b' ');
        let inside = self.open.last().copied().unwrap_or(Inside::Statements);
        let opened = match self.text[at] {
            b' ' | b'\t' => return,
            b'\n' if self.text[at + 1..].iter().find(|c| !b" \t".contains(c)) == Some(&b'|') => {
                self.masked[at] = b' ';
                return;
            }
            b'\n' if self.expects_command => return,
            b'[' => Inside::Expression,
            b'(' if before.is_ascii_alphanumeric() && !self.follows_keyword(at) => {
                Inside::Expression
            }
            b'(' if self.keyword == "param" => {
                self.keyword.clear();
                Inside::Terminated
            }
            b'{' if before == b'@' => Inside::Keys,
            b'{' if std::mem::take(&mut self.keyword) == "switch" => Inside::Clauses,
            // At the start of a clause, a block is its condition.
            b'{' if inside == Inside::Clauses && !b"{;\n".contains(&self.last_before(at)) => {
                Inside::Terminated
            }
            b'(' | b'{' => Inside::Statements,
            other => {
                let closed = b")]}".contains(&other).then(|| self.open.pop()).flatten();
                if closed == Some(Inside::Terminated) && self.text.get(at + 1) == Some(&b' ') {
                    self.masked[at + 1] = b';';
                }
                let ends_statement = other == b'}' || closed == Some(Inside::Terminated);
                self.expects_command = match other {
                    b'\n' | b';' => inside.takes_commands(),
                    _ if ends_statement => self.open.last().is_none_or(|it| it.takes_commands()),
                    b'=' | b'|' | b'&' => inside != Inside::Expression,
                    _ => false,
                };
                return;
            }
        };
        self.open.push(opened);
        self.expects_command = opened.takes_commands();
    }

    fn follows_keyword(&self, at: usize) -> bool {
        let start = self.text[..at]
            .iter()
            .rposition(|c| !c.is_ascii_alphabetic())
            .map_or(0, |last| last + 1);
        self.text[start..at].eq_ignore_ascii_case(self.keyword.as_bytes())
            && !self.text[..start].ends_with(b".")
    }
}
