//! Programs that delete, copy, move and link files.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
