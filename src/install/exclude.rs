//! Keeps personal files out of `git status` through `.git/info/exclude`, which nobody commits.

use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::{os, paths};

/// Comes before each of our patterns, so that the user's own are never taken for ours.
const MARK: &str = "# Added by hookkit init\n";

pub fn file(cx: &Context) -> Option<PathBuf> {
    Some(cx.project.repo.as_ref()?.common_dir.join("info/exclude"))
}

/// `None` if the file lies outside the repository.
fn pattern(cx: &Context, personal_file: &Path) -> Option<String> {
    let resolved = paths::physical(personal_file);
    let mut pattern = String::from("/");
    for c in os::to_text(resolved.strip_prefix(&cx.project.main_checkout).ok()?).chars() {
        if "\\*?[".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    Some(pattern)
}

pub fn with(cx: &Context, mut text: String, personal_file: &Path) -> String {
    if let Some(pattern) = pattern(cx, personal_file)
        && !text.lines().any(|line| line == pattern)
    {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.extend([MARK, &pattern, "\n"]);
    }
    text
}

pub fn without(cx: &Context, text: String, personal_file: &Path) -> String {
    match pattern(cx, personal_file) {
        Some(pattern) => text.replace(&format!("{MARK}{pattern}\n"), ""),
        None => text,
    }
}
