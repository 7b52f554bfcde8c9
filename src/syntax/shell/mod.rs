//! Reads bash and zsh.
//!
//! tree-sitter-bash misreads ordinary words, redirects and here-documents without reporting an
//! error: it merges lines, hands arguments to a redirect and overlooks substitutions. So it is
//! never shown any. The reader takes those out first and leaves an *outline* of each statement,
//! such as `x && { x ; }`. tree-sitter parses the outline, and what was taken out goes back in.

mod compound;
pub mod escapes;
mod expansion;
mod grammar;
mod heredoc;
mod list;
mod outline;
mod reader;
mod simple;
mod statement;
mod word;

use std::borrow::Cow;

use self::reader::{Dialect, Reader, Shared};
use self::statement::Until;
use super::Unreadable;
use super::tree::Command;
use crate::limits::{self, Limit};

type Result<T> = std::result::Result<T, Unreadable>;

pub fn parse(source: &str) -> Result<Command> {
    if source.len() > limits::COMMAND_BYTES {
        return Err(Unreadable::Limit(Limit::Command));
    }
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let source: Cow<str> =
        if source.contains('\r') { source.replace("\r\n", "\n").into() } else { source.into() };

    let read = |dialect| Reader::new(&source, dialect, &mut Shared::default()).script(Until::End);
    match read(Dialect::Bash) {
        Err(error @ Unreadable::Syntax(_)) => read(Dialect::Zsh).or(Err(error)),
        result => result,
    }
}
