//! Lists refs from git's own files, which saves a process. See gitrepository-layout(5).

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use walkdir::WalkDir;

use super::{GitError, Repo};
use crate::os;

/// Each worktree has its own of these.
const PER_WORKTREE: [&str; 3] = ["refs/bisect/", "refs/rewritten/", "refs/worktree/"];
/// Git follows a symbolic ref no further.
const MOST_LINKS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    pub object: String,
    /// The ref that a symbolic one stands for.
    pub target: Option<String>,
}

impl Repo {
    /// Every ref, by its full name.
    pub fn refs(&self) -> Result<&BTreeMap<String, Ref>, GitError> {
        self.refs.get_or_init(|| self.refs_below("refs/")).as_ref().map_err(GitError::clone)
    }

    pub(super) fn has_reftable(&self) -> bool {
        self.common_dir.join("reftable").exists()
    }

    /// The refs whose names start with a folder's, as they are now.
    pub(super) fn refs_below(&self, folder: &str) -> Result<BTreeMap<String, Ref>, GitError> {
        if self.has_reftable() {
            return self.ask_for_refs(folder);
        }
        // Loose ones first: packing writes its file before it removes them.
        let mut loose = loose_refs(&self.common_dir, folder);
        if self.git_dir != self.common_dir {
            loose.retain(|(name, _)| !PER_WORKTREE.iter().any(|own| name.starts_with(own)));
            loose.extend(loose_refs(&self.git_dir, folder));
        }
        let mut values = packed_refs(&self.common_dir, folder);
        values.extend(loose);
        let resolved = |(name, value): (&String, &String)| {
            let (mut value, mut target) = (value.as_str(), None);
            for _ in 0..MOST_LINKS {
                let Some(next) = value.strip_prefix("ref: ") else { break };
                (value, target) = (values.get(next)?, Some(next.to_owned()));
            }
            Some((name.clone(), Ref { object: object_id(value.as_bytes())?, target }))
        };
        Ok(values.iter().filter_map(resolved).collect())
    }

    fn ask_for_refs(&self, folder: &str) -> Result<BTreeMap<String, Ref>, GitError> {
        let args = ["for-each-ref", "--format=%(refname) %(objectname) %(symref)", folder];
        let parse = |line: &str| {
            let mut fields = line.split(' ').map(str::to_owned);
            let (name, object) = (fields.next()?, fields.next()?);
            Some((name, Ref { object, target: fields.next().filter(|target| !target.is_empty()) }))
        };
        Ok(os::bytes_to_text(&self.git(&args, b"")?).lines().filter_map(parse).collect())
    }
}

/// Each name with what its file says.
fn loose_refs(git_dir: &Path, folder: &str) -> Vec<(String, String)> {
    let entries = WalkDir::new(git_dir.join(folder)).into_iter().flatten();
    let read = |file: walkdir::DirEntry| {
        let name = os::to_text(file.path().strip_prefix(git_dir).ok()?);
        let value = os::bytes_to_text(fs::read(file.path()).ok()?.trim_ascii());
        (!name.ends_with(".lock") && !name.contains("/.") && !name.contains(' '))
            .then_some((name, value))
    };
    entries.filter(|entry| !entry.file_type().is_dir()).filter_map(read).collect()
}

fn packed_refs(git_dir: &Path, folder: &str) -> BTreeMap<String, String> {
    let Ok(file) = File::open(git_dir.join("packed-refs")) else { return BTreeMap::new() };
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let refs = lines.filter_map(|line| {
        let (object, name) = line.split_at(memchr::memchr(b' ', &line)?);
        Some((os::bytes_to_text(&name[1..]), object_id(object)?))
    });
    // The file is sorted, and the many tags and remote branches come after the branches.
    refs.skip_while(|(name, _)| name.as_str() < folder)
        .take_while(|(name, _)| name.starts_with(folder))
        .collect()
}

pub(super) fn object_id(line: &[u8]) -> Option<String> {
    let id = line.trim_ascii();
    (id.len() >= 40 && id.iter().all(u8::is_ascii_hexdigit)).then(|| os::bytes_to_text(id))
}
