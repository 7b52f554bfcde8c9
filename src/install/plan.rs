//! File changes that are worked out in full, and then made together or not at all.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

use super::text_file::TextFile;
use crate::{os, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One of the user's files. A symlink to it and its permissions survive.
    Text,
    /// The guard binary.
    Program,
    /// Our own bookkeeping, which is not shown.
    Record,
}

#[derive(Debug)]
pub struct Change {
    pub path: PathBuf,
    pub kind: Kind,
    pub purpose: String,
    /// `None` where there is no file.
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// In the order in which they are made.
    pub changes: Vec<Change>,
    /// Folders that go with all they hold, and what that is. This cannot be taken back.
    pub purges: Vec<(PathBuf, &'static str)>,
    /// Folders that go if they end up empty.
    pub leftovers: Vec<PathBuf>,
    /// What else the user should know.
    pub notes: Vec<String>,
}

pub fn contents(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::read(path).map(Some),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if os::is_absent(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.purges.is_empty()
    }

    pub fn edit(&mut self, file: &TextFile, after: Option<String>, purpose: &str) {
        if file.text != after {
            self.changes.push(Change {
                path: file.path.clone(),
                kind: Kind::Text,
                purpose: purpose.to_owned(),
                before: file.bytes(),
                after: after.map(|text| file.encode(&text)),
            });
        }
    }

    pub fn record(&mut self, path: PathBuf, after: Option<Vec<u8>>) -> Result<()> {
        let before = contents(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if before != after {
            let (kind, purpose) = (Kind::Record, String::new());
            self.changes.push(Change { path, kind, purpose, before, after });
        }
        Ok(())
    }

    /// Writes every new file under a temporary name first, so that a full disk or a read-only
    /// folder shows itself while nothing has changed.
    pub fn apply(&self) -> Result<Applied<'_>> {
        let draft = |change: &Change| {
            change.draft(change.after.as_deref()).with_context(|| change.failure())
        };
        let drafts: Result<Vec<_>> = self.changes.iter().map(draft).collect();
        let mut applied = Applied { plan: self, done: 0, new_folders: Vec::new() };
        for (change, draft) in self.changes.iter().zip(drafts.context("nothing was changed")?) {
            if let Err(error) = applied.commit(change, draft) {
                applied.take_back()?;
                return Err(error.context(change.failure()).context("nothing was changed"));
            }
        }
        for (folder, _) in &self.purges {
            fs::remove_dir_all(folder)
                .with_context(|| format!("cannot remove {}", folder.display()))?;
        }
        remove_if_empty(self.leftovers.iter());
        Ok(applied)
    }
}

/// The part of a plan that has been carried out.
pub struct Applied<'p> {
    plan: &'p Plan,
    done: usize,
    new_folders: Vec<PathBuf>,
}

impl Applied<'_> {
    fn commit(&mut self, change: &Change, draft: Option<TempPath>) -> Result<()> {
        if change.kind == Kind::Text && contents(&change.path)? != change.before {
            bail!("another program has just changed it; try again");
        }
        let target = change.target();
        let missing: Vec<_> = target.ancestors().skip(1).take_while(|up| !up.exists()).collect();
        for folder in missing.into_iter().rev() {
            match change.kind {
                Kind::Text => fs::create_dir(folder)?,
                Kind::Program | Kind::Record => os::create_private_dir(folder)?,
            }
            self.new_folders.push(folder.to_path_buf());
        }
        replace(&target, draft)?;
        self.done += 1;
        Ok(())
    }

    pub fn take_back(self) -> Result<()> {
        for change in self.plan.changes[..self.done].iter().rev() {
            let old = change.draft(change.before.as_deref());
            old.and_then(|old| replace(&change.target(), old))
                .with_context(|| format!("cannot restore {}", change.path.display()))?;
        }
        remove_if_empty(self.new_folders.iter().rev());
        Ok(())
    }
}

impl Change {
    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }

    /// A link in the place of one of our own files is replaced: what it names is not ours.
    pub fn target(&self) -> PathBuf {
        if self.kind == Kind::Text { paths::physical(&self.path) } else { self.path.clone() }
    }

    fn draft(&self, contents: Option<&[u8]>) -> io::Result<Option<TempPath>> {
        let Some(contents) = contents else { return Ok(None) };
        let target = self.target();
        let nearest = target.ancestors().skip(1).find(|up| up.exists());
        let mode = match self.kind {
            Kind::Text => 0o666,
            Kind::Program => 0o755,
            Kind::Record => 0o600,
        };
        let (mut file, draft) = tempfile::Builder::new()
            .prefix(".hookkit-")
            .permissions(os::permissions(mode))
            .tempfile_in(nearest.ok_or(ErrorKind::NotFound)?)
            // The library's own message would name the temporary file.
            .map_err(|error| error.kind())?
            .into_parts();
        let old = fs::metadata(&target).ok().filter(|_| self.kind == Kind::Text);
        if let Some(old) = &old {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(contents)?;
        if old.is_some() {
            file.sync_data()?;
        }
        Ok(Some(draft))
    }
}

fn replace(target: &Path, draft: Option<TempPath>) -> io::Result<()> {
    match draft {
        Some(draft) => Ok(draft.persist(target)?),
        None => fs::remove_file(target),
    }
}

fn remove_if_empty<'f>(folders: impl Iterator<Item = &'f PathBuf>) {
    for folder in folders {
        let _ = fs::remove_dir(folder);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_stops_the_plan_and_undoes_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new, raced] =
            ["old", "deep/er/new", "raced"].map(|name| folder.path().join(name));
        fs::write(&old, "old").unwrap();
        let mut plan = Plan::default();
        for path in [&old, &new, &raced] {
            plan.edit(&TextFile::read(path).unwrap(), Some("ours".into()), "");
        }
        fs::write(&raced, "theirs").unwrap();
        assert!(plan.apply().is_err());
        assert_eq!([old, raced].map(|path| fs::read_to_string(path).unwrap()), ["old", "theirs"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
