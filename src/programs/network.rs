//! Programs that download and upload.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}
