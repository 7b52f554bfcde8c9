//! Reads bash and zsh.

use super::Unreadable;
use super::tree::Command;

pub fn parse(source: &str) -> Result<Command, Unreadable> {
    Err(Unreadable::Syntax(source.to_owned()))
}
