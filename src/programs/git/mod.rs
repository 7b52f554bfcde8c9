//! Git.

use super::Model;

#[derive(Clone, Debug)]
pub enum GitEffect {}

impl GitEffect {
    pub fn is_read_only(&self) -> bool {
        false
    }
}

/// What earlier steps of the call have done to git's state.
#[derive(Clone, Debug, Default)]
pub struct State {}

impl State {
    /// The steps since the state was `before` may not have happened.
    pub fn merge(&mut self, _before: Self) {}
}

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
