//! Programs that are destructive whatever the repository holds.

use super::Model;

#[derive(Clone, Debug)]
pub struct Hazard {}

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
