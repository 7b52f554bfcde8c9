//! The shell's own commands.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
