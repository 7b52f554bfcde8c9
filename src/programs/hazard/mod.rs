//! Programs that are destructive whatever the repository holds.

use crate::eval::{Shell, Status};

#[derive(Clone, Debug)]
pub struct Hazard {}

pub fn run(_shell: &mut Shell, _name: &str, _args: &[String]) -> Option<Status> {
    None
}
