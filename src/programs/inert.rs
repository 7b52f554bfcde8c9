//! Programs that change no file.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
