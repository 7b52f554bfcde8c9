//! hookkit's own commands.

use super::Model;

#[derive(Clone, Debug)]
pub enum HookkitEffect {}

impl HookkitEffect {
    pub fn is_read_only(&self) -> bool {
        false
    }
}

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
