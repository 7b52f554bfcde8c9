//! Walks the shell tree against a world, and yields effects. No policy.

pub mod hole;

#[derive(Debug)]
pub struct Shell {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Failed,
    Unknown,
}
