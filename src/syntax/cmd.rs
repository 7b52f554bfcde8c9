//! Respells a line of Windows' `cmd` as shell code. Like `cmd`, it refuses nothing.

use std::iter::Peekable;
use std::vec::IntoIter;

use crate::limits;

/// Stands for the condition of an `if`, with the file after it for `if exist`.
pub const CONDITION: &str = "(condition)";

#[derive(Debug, PartialEq, Eq)]
enum Token {
    /// As it stands between the shell's double quotes.
    Word(String),
    Mark(&'static str),
}

const MARKS: [&str; 12] = ["2>&1", "&&", "||", "2>>", "2>", ">>", ">", "<", "&", "|", "(", ")"];

/// The shell's own words, which to `cmd` are names like any other.
const RESERVED: [&str; 14] = [
    "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case",
    "esac", "function",
];

pub fn to_shell(line: &str) -> String {
    let mut reader = Reader { tokens: tokens(line).into_iter().peekable(), depth: 0, groups: 0 };
    reader.list()
}

fn tokens(mut rest: &str) -> Vec<Token> {
    let (mut tokens, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    while let Some(first) = rest.chars().next() {
        let mark = MARKS.into_iter().find(|mark| rest.starts_with(mark));
        let mark = mark.filter(|mark| word.is_none() || !mark.starts_with('2'));
        if !is_quoted && (mark.is_some() || first.is_whitespace()) {
            tokens.extend(word.take().map(Token::Word));
            tokens.extend(mark.or((first == '\n').then_some("&")).map(Token::Mark));
            rest = &rest[mark.map_or(first.len_utf8(), str::len)..];
            continue;
        }
        let word = word.get_or_insert_default();
        rest = &rest[first.len_utf8()..];
        match first {
            '"' => is_quoted = !is_quoted,
            '%' if let Some((name, after)) = variable(rest) => {
                word.push_str(&format!("${{{name}}}"));
                rest = after;
            }
            '^' if !is_quoted && rest.starts_with(['&', '|', '<', '>', '(', ')', '^']) => {
                word.push_str(&rest[..1]);
                rest = &rest[1..];
            }
            '\\' | '$' | '`' => word.extend(['\\', first]),
            _ => word.push(first),
        }
    }
    tokens.extend(word.map(Token::Word));
    tokens
}

/// The shell's name for `%NAME%` or for a loop's `%f`, given what follows the first `%`.
fn variable(text: &str) -> Option<(String, &str)> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    if let Some((name, after)) = text.split_once('%').filter(|(name, _)| is_name(name)) {
        let is_folder = name.eq_ignore_ascii_case("cd");
        return Some((if is_folder { "PWD".to_owned() } else { name.to_uppercase() }, after));
    }
    let (letter, after) = text.trim_start_matches(['%', '~']).split_at_checked(1)?;
    (is_name(letter) && !after.starts_with(char::is_alphanumeric))
        .then(|| (format!("cmd_{letter}"), after))
}

struct Reader {
    tokens: Peekable<IntoIter<Token>>,
    depth: usize,
    /// How many parentheses are open.
    groups: usize,
}

impl Reader {
    fn eat_word(&mut self, wanted: &str) -> bool {
        let fits = |token: &Token| matches!(token, Token::Word(word) if word.trim_start_matches('@').eq_ignore_ascii_case(wanted));
        self.tokens.next_if(fits).is_some()
    }

    fn eat(&mut self, mark: &'static str) -> bool {
        self.tokens.next_if_eq(&Token::Mark(mark)).is_some()
    }

    fn word(&mut self) -> Option<String> {
        match self.tokens.next_if(|token| matches!(token, Token::Word(_)))? {
            Token::Word(word) => Some(word),
            Token::Mark(_) => None,
        }
    }

    fn list(&mut self) -> String {
        let mut code = self.command();
        while let Some(mark) = ["&&", "||", "&", "|"].into_iter().find(|mark| self.eat(mark)) {
            code += &format!(" {} {}", if mark == "&" { ";" } else { mark }, self.command());
        }
        code
    }

    fn command(&mut self) -> String {
        self.depth += 1;
        let code = match () {
            () if self.depth > limits::NESTING => self.simple(),
            () if self.eat("(") => {
                self.groups += 1;
                let inside = self.list();
                self.groups -= 1;
                self.eat(")");
                format!(
                    "{{ {inside}; }}{}",
                    std::iter::from_fn(|| self.redirect()).collect::<String>()
                )
            }
            () if self.eat_word("if") => self.conditional(),
            () if self.eat_word("for") => self.for_loop(),
            () => self.simple(),
        };
        self.depth -= 1;
        code
    }

    fn conditional(&mut self) -> String {
        self.eat_word("/i");
        let not = if self.eat_word("not") { "!" } else { "" };
        let file = if self.eat_word("exist") {
            self.word().map(|file| format!("\"{file}\""))
        } else {
            // `a==b`, `defined a`, `errorlevel 1` or `a equ b`.
            let is_unary = self.eat_word("defined") || self.eat_word("errorlevel");
            if self.word().is_some_and(|first| !is_unary && !first.contains("==")) {
                _ = (self.word(), self.word());
            }
            None
        };
        let then = self.list();
        let otherwise = if self.eat_word("else") { self.list() } else { "rem".to_owned() };
        let file = file.unwrap_or_default();
        format!("if {not} '{CONDITION}' {file}; then {then}; else {otherwise}; fi")
    }

    /// The variable takes each pattern whole, since the commands match patterns themselves.
    fn for_loop(&mut self) -> String {
        let head: Vec<_> = std::iter::from_fn(|| self.word()).collect();
        let has = |switch: &str| head.iter().any(|word| word.eq_ignore_ascii_case(switch));
        let name = head.iter().find_map(|word| word.strip_prefix("${cmd_")?.strip_suffix('}'));
        self.eat("(");
        let mut set = String::new();
        while let Some(token) = self.tokens.next().filter(|token| *token != Token::Mark(")")) {
            let Token::Word(word) = token else { continue };
            for item in word.split(',') {
                let (above, slash) =
                    (if has("/r") { "**/" } else { "" }, if has("/d") { "/" } else { "" });
                set += &format!(" \"{above}{item}{slash}\"");
            }
        }
        if has("/f") || has("/l") {
            set = format!(" \"$('{CONDITION}')\"");
        }
        self.eat_word("do");
        format!("for cmd_{} in{set}; do {}; done", name.unwrap_or_default(), self.list())
    }

    fn redirect(&mut self) -> Option<String> {
        let mark = MARKS.into_iter().find(|mark| mark.contains(['<', '>']) && self.eat(mark))?;
        if mark == "2>&1" || self.eat("&") && self.word().is_some() {
            return Some(String::new());
        }
        let file = self.word().filter(|file| !file.eq_ignore_ascii_case("nul"));
        Some(format!(
            " {mark}\"{}\"",
            file.map_or("/dev/null".to_owned(), |it| it.replace("\\\\", "/"))
        ))
    }

    fn simple(&mut self) -> String {
        let (mut words, mut redirects) = (Vec::<String>::new(), String::new());
        loop {
            if let Some(word) = self.word() {
                let word = if words.is_empty() { word.trim_start_matches('@') } else { &word };
                // A reason quotes the result, which reads better without needless quotes.
                let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/.-_:*".contains(c));
                let is_bare =
                    is_plain && !word.is_empty() && !(words.is_empty() && RESERVED.contains(&word));
                words.push(if is_bare { word.to_owned() } else { format!("\"{word}\"") });
            } else if let Some(redirect) = self.redirect() {
                redirects += &redirect;
            } else if !(self.eat("(") || self.groups == 0 && self.eat(")")) {
                return if words.is_empty() { "rem".to_owned() } else { words.join(" ") }
                    + &redirects;
            }
        }
    }
}
