//! Programs that run another command.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
