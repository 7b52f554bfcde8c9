//! Task runners: package scripts, make, just and mise.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
