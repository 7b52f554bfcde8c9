//! Programs that search files.

use super::Model;

#[derive(Clone, Debug)]
pub struct Search {}

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
