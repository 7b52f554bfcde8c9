//! Hides from the grammar what it cannot read.

use super::scan::{bracket_end, command_end, find_end, opaque_end};

/// Words that start a statement and are no command.
const KEYWORDS: &str = "begin break catch continue data do dynamicparam else elseif end \
    exit filter finally for foreach function if param process return switch throw trap try until while";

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
/// blanked, or turned to something that it has. The source gains a blank where the mask needs
/// room. An error is the place where reading stopped.
pub(super) fn mask(source: &mut String) -> Result<Vec<u8>, usize> {
    let (masked, gaps) = mask_once(source)?;
    if gaps.is_empty() {
        return Ok(masked);
    }
    let bounds: Vec<_> = [0].into_iter().chain(gaps).chain([source.len()]).collect();
    *source = bounds.windows(2).map(|it| &source[it[0]..it[1]]).collect::<Vec<_>>().join(" ");
    mask_once(source).map(|(masked, _)| masked)
}

fn mask_once(source: &str) -> Result<(Vec<u8>, Vec<usize>), usize> {
    let text = source.as_bytes();
    let mut masker = Masker {
        text,
        masked: text.to_vec(),
        open: Vec::new(),
        expects_command: true,
        keyword: String::new(),
        member_end: None,
        gaps: Vec::new(),
    };
    let mut at = 0;
    while at < text.len() {
        at = masker.step(at).filter(|&end| end <= text.len()).ok_or(at)?;
    }
    // The grammar wants a statement in every script.
    masker.masked.extend(b"\n;");
    Ok((masker.masked, masker.gaps))
}

struct Masker<'a> {
    text: &'a [u8],
    masked: Vec<u8>,
    open: Vec<Inside>,
    expects_command: bool,
    /// The keyword of the statement whose block is still to come.
    keyword: String,
    /// Where the last member's name ends.
    member_end: Option<usize>,
    /// The places that need a `;` and have no blank to put it in.
    gaps: Vec<usize>,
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
            self.expects_command = self.keyword == "foreach"
                && self.masked[at - 1.min(at)..at + word].trim_ascii_start() == b"in";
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
            [b' ' | b'\t', b'?', b'?', b' ' | b'\t', ..] => " -or".to_owned(),
            [b' ' | b'\t', b'?' | b':', b' ' | b'\t', ..] if !self.expects_command => {
                "-or".to_owned()
            }
            [b'?', b'[', ..] if before != b'$' => "x".to_owned(),
            [b'?', b'.', ..] if before != b'$' => ". ".to_owned(),
            // The grammar has no empty script block.
            [b'{', inside @ ..]
                if inside.trim_ascii_start().starts_with(b"}")
                    && b"=(,".contains(&self.last_before(at)) =>
            {
                format!("'{}'", " ".repeat(inside.len() - inside.trim_ascii_start().len()))
            }
            [0x80..=0xff, ..] => "x".to_owned(),
            _ => return None,
        };
        self.masked.get_mut(at..at + spelled.len())?.copy_from_slice(spelled.as_bytes());
        self.expects_command = spelled == " +=";
        if is_member {
            self.member_end = Some(at + spelled.len());
        }
        Some(at + spelled.len())
    }

    fn starts_clause(&self, at: usize) -> bool {
        b"{;\n".contains(&self.last_before(at)) || self.gaps.last() == Some(&at)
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
            b'(' if self.member_end == Some(at) => Inside::Expression,
            b'(' if self.keyword == "param" => {
                self.keyword.clear();
                Inside::Terminated
            }
            b'{' if before == b'@' => Inside::Keys,
            b'{' if std::mem::take(&mut self.keyword) == "switch" => Inside::Clauses,
            // At the start of a clause, a block is its condition.
            b'{' if inside == Inside::Clauses && !self.starts_clause(at) => Inside::Terminated,
            b'(' | b'{' => Inside::Statements,
            other => {
                let closed = b")]}".contains(&other).then(|| self.open.pop()).flatten();
                match self.text.get(at + 1).filter(|_| closed == Some(Inside::Terminated)) {
                    Some(b' ' | b'\t') => self.masked[at + 1] = b';',
                    Some(b'\n' | b';' | b'}') | None => {}
                    Some(_) => self.gaps.push(at + 1),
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
}
