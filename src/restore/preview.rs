//! The two sides of a file's diff, where showing them gives no secret away.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::credentials;
use crate::stack::secret_files;
use crate::state::snapshots::offer::{Offer, SavedFile};
use crate::state::snapshots::{Store, Tree};
use crate::{os, text};

const MOST_BYTES: u64 = 1 << 20;
/// A shorter line, such as a lone brace, is common to all sorts of files.
const SHORTEST_SECRET: usize = 6;

pub enum Preview {
    Text {
        now: String,
        saved: String,
    },
    /// Why there is none.
    Withheld(&'static str),
}

pub struct Previewer<'a> {
    store: &'a Store,
    /// A secrets file may have been copied to a harmless name.
    secret_lines: HashSet<String>,
}

impl<'a> Previewer<'a> {
    pub fn new(store: &'a Store, offer: &Offer) -> Self {
        let latest =
            store.ledger().latest.into_values().filter_map(|tree| store.read_tree(tree).ok());
        let latest: Vec<Tree> = latest.collect();
        let files = offer.trees.iter().chain(&latest).flat_map(|tree| &*tree.files);
        let secrets = files.filter(|(path, _)| secret_files::is_secret(path));
        let mut secret_lines = HashSet::new();
        for contents in
            secrets.filter_map(|(_, entry)| store.objects.read(entry.blob()?.digest).ok())
        {
            let contents = text::decode(&contents);
            let lines =
                contents.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_SECRET);
            secret_lines.extend(lines.map(str::to_owned));
        }
        Self { store, secret_lines }
    }

    pub fn of(&self, path: &Path, file: &SavedFile) -> Preview {
        const PRIVATE: Preview = Preview::Withheld("it may hold secrets");
        if !file.is_public || secret_files::is_secret(path) {
            return PRIVATE;
        }
        let size_now = fs::symlink_metadata(path).map_or(0, |metadata| metadata.len());
        if file.blob.size.max(size_now) > MOST_BYTES {
            return Preview::Withheld("it is large");
        }
        // A link is never followed, since it may lead to a secret.
        let now =
            fs::read_link(path).map_or_else(|_| text::read(path).unwrap_or_default(), os::to_text);
        let Ok(saved) = self.store.objects.read(file.blob.digest) else {
            return Preview::Withheld("the saved copy is damaged");
        };
        let saved = text::decode(&saved).into_owned();
        let has_secret = |side: &str| {
            side.lines().any(|line| self.secret_lines.contains(line.trim()))
                || !credentials::find(side).is_empty()
        };
        if has_secret(&now) || has_secret(&saved) {
            PRIVATE
        } else if now.contains('\0') || saved.contains('\0') {
            Preview::Withheld("it is binary")
        } else {
            Preview::Text { now, saved }
        }
    }
}
