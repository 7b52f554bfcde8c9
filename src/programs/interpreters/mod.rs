//! Python, Node and Perl.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
