//! Tells what `init` wrote from the user's work.

use std::path::Path;

use super::receipt::{Owner, Receipt, key};
use super::text_file::TextFile;
use crate::claude::wiring;
use crate::context::Context;

pub fn is_only_ours(cx: &Context, path: &Path) -> bool {
    if !path.parent().is_some_and(|folder| folder.ends_with(".claude")) {
        return false;
    }
    let receipt = Receipt::load(cx, Owner::Project);
    let Ok(file) = TextFile::read(path) else { return false };
    let without_ours = match (receipt.last_word_on(&file), receipt.settings.get(&key(path))) {
        (Some(edit), _) => Some(edit.before.clone()),
        (None, Some(hollows)) => wiring::unwire(file.as_str(), hollows).ok(),
        (None, None) => None,
    };
    let committed = || cx.repos.containing(path)?.read_committed("HEAD", path);
    without_ours.is_some_and(|rest| rest.is_none_or(|rest| Some(file.encode(&rest)) == committed()))
}
