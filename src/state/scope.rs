//! Which files each worker may write.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::document::Document;
use crate::{os, paths, text};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    pub name: String,
    #[serde(flatten)]
    pub holder: Holder,
    pub write: Vec<String>,
    pub deny: Vec<String>,
    pub shared: Vec<String>,
    pub approved: Vec<String>,
}

/// Who works under a scope.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Holder {
    /// Whoever works in the work tree with this root.
    Worktree(String),
    /// Every subagent of this type.
    Agent(String),
}

impl Holder {
    pub fn worktree(root: &Path) -> Self {
        Self::Worktree(os::to_text(root))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Allowed,
    Denied,
    NeedsApproval,
    Outside,
}

/// The scopes of one clone and its worktrees.
pub fn document(project_dir: &Path) -> Document<Vec<Scope>> {
    Document::at(project_dir.join("scopes.json"))
}

impl Scope {
    /// What the scope says of a path from the top of the checkout.
    pub fn access(&self, relative: &Path) -> Access {
        let covers = |globs: &[String]| globs.iter().any(|glob| paths::glob_covers(glob, relative));
        // On a case-insensitive disk, another spelling is the same file.
        let lower = PathBuf::from(os::to_text(relative).to_lowercase());
        let forbids = |globs: &[String]| {
            globs.iter().any(|glob| paths::glob_covers(&glob.to_lowercase(), &lower))
        };
        match () {
            () if forbids(&self.deny) => Access::Denied,
            () if forbids(&self.shared) && covers(&self.approved) => Access::Allowed,
            () if forbids(&self.shared) => Access::NeedsApproval,
            () if covers(&self.write) => Access::Allowed,
            () => Access::Outside,
        }
    }

    /// Each list of globs with its label. An empty one is left out, unless it is `write`.
    pub fn lists(&self) -> impl Iterator<Item = (&'static str, String)> {
        let lists = [
            ("write", &self.write),
            ("deny", &self.deny),
            ("shared", &self.shared),
            ("approved", &self.approved),
        ];
        lists.into_iter().filter_map(|(label, globs)| match globs[..] {
            [] => (label == "write").then(|| (label, "(nothing)".to_owned())),
            _ => Some((label, text::printable(&globs.join(", "), 400))),
        })
    }
}
