//! PowerShell and cmd.

use super::Model;

pub(super) fn find(_name: &str) -> Option<Model> {
    None
}

pub fn run(shell: &mut crate::eval::Shell, _code: &str) -> crate::eval::Status {
    shell.opaque()
}
