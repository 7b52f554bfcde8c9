//! Programs that print, filter and edit text.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
