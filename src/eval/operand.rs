//! From a program's operands to paths.

use std::path::PathBuf;

use super::Shell;
use crate::effect::{Effect, Spelling};
use crate::os;

impl Shell<'_> {
    /// The file that opening `operand` reaches: every symlink is followed.
    pub fn path(&self, operand: &str) -> PathBuf {
        self.world.resolve(&self.absolute(operand))
    }

    /// The directory entry that `operand` names, as `rm` and `mv` take it: a symlink at the end
    /// is followed only before a slash.
    pub fn entry(&self, operand: &str) -> PathBuf {
        let path = self.absolute(operand);
        let is_followed = operand.ends_with('/') || operand.ends_with("/.") || operand == ".";
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !is_followed => self.world.resolve(parent).join(name),
            _ => self.world.resolve(&path),
        }
    }

    fn absolute(&self, operand: &str) -> PathBuf {
        self.consult(operand);
        let revealed = self.reveal(operand);
        let operand = if revealed == operand { operand } else { revealed.trim_end_matches('\n') };
        self.cwd().join(os::to_path(operand))
    }

    /// How the command came by this operand.
    pub fn spelling(&self, operand: &str) -> Spelling {
        self.spellings.get(operand).cloned().unwrap_or(Spelling::Named)
    }

    /// Notes that an operand comes from a search or a listing, and is not written out.
    pub fn note_found(&mut self, operand: &str) {
        self.spellings.entry(operand.to_owned()).or_insert(Spelling::Found);
    }

    /// Deletes what an operand names. An empty one names nothing.
    pub fn delete(&mut self, operand: &str, recursive: bool) {
        if !operand.is_empty() {
            let (path, spelling) = (self.entry(operand), self.spelling(operand));
            self.emit(Effect::Delete { path, recursive, spelling });
        }
    }
}
