//! A rough count of the memory that an evaluation holds. A short command can expand without end.

use super::Shell;
use crate::effect::{Author, Effect, Step};
use crate::limits::{self, Limit};

/// What a string costs besides its text.
pub(super) const STRING_BYTES: usize = 56;
/// What a byte of source may cost while its tree is held, and what each word adds to that.
const TREE_BYTES: usize = 24;
const WORD_BYTES: usize = 128;

impl Shell<'_> {
    pub(super) fn spend(&mut self, bytes: usize) {
        self.spent += bytes;
        if bytes > 0 && self.spent > limits::EXPANSION_BYTES {
            self.give_up(Limit::Expansion);
        }
    }
}

pub(super) fn of_tree(source: &str) -> usize {
    source.len() * TREE_BYTES + source.split_ascii_whitespace().count() * WORD_BYTES
}

pub(super) fn of_strings(strings: &[String]) -> usize {
    strings.iter().map(|text| STRING_BYTES + text.len()).sum()
}

pub(super) fn of_step(effect: &Effect) -> usize {
    let held = match effect {
        // Giving up is a step too.
        Effect::Unreadable(_) => return 0,
        Effect::Run(run) => of_strings(&run.argv) + run.cwd.as_os_str().len(),
        Effect::Write(write) if write.author != Author::Tool => write.text.len(),
        Effect::Delete { path, .. } => path.as_os_str().len(),
        _ => 0,
    };
    size_of::<Step>() + held
}
