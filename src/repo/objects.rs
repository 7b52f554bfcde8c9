//! Reading blobs, and comparing files with them.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::git::stdout_on_success;
use super::{GitError, Repo};
use crate::process::Running;
use crate::{limits, os, text};

const SIZES: &str = "--batch-check";

/// The Git LFS specification keeps a pointer below this size.
const LFS_POINTER_BYTES: u64 = 1024;

impl Repo {
    /// The contents of each blob, named by its id or as `COMMIT:PATH`, if git has it.
    pub fn read_blobs(&self, names: &[impl AsRef<str>]) -> Result<Vec<Option<Vec<u8>>>, GitError> {
        let output = ask_about(names, || self.start_cat_file("--batch"))?;
        let mut rest = output.as_slice();
        let mut next = || {
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            rest = after;
            let (contents, after) = rest.split_at_checked(object_size(header)? as usize + 1)?;
            rest = after;
            Some(contents[..contents.len() - 1].to_vec())
        };
        Ok(names.iter().map(|_| next()).collect())
    }

    /// The size of each object, if git has it.
    pub fn object_sizes(&self, names: &[impl AsRef<str>]) -> Result<Vec<Option<u64>>, GitError> {
        let start = || self.measurer.take().map_or_else(|| self.start_cat_file(SIZES), Ok);
        let names = names.iter().map(AsRef::as_ref);
        let asked: Vec<_> = names.clone().filter(|name| !name.is_empty()).collect();
        let output = ask_about(&asked, start)?;
        let mut sizes = output.split_inclusive(|&byte| byte == b'\n').map(object_size);
        Ok(names.map(|name| if name.is_empty() { None } else { sizes.next()? }).collect())
    }

    /// A file as a commit has it.
    pub fn read_committed(&self, commit: &str, path: &Path) -> Option<Vec<u8>> {
        let name = format!("{commit}:{}", os::to_text(path.strip_prefix(&self.root).ok()?));
        self.git(&["cat-file".into(), "blob".into(), os::to_path(&name)], b"").ok()
    }

    /// Starts the git that [`Self::object_sizes`] asks, if it can do so beside the status. Its start
    /// is most of that question's cost.
    pub fn expect_question_of_sizes(&self) {
        if self.begun_status.borrow().is_some() && self.measurer.borrow().is_none() {
            self.measurer.replace(self.start_cat_file(SIZES).ok());
        }
    }

    fn start_cat_file(&self, mode: &str) -> Result<Running, GitError> {
        Running::await_input(&mut self.command(&["cat-file", mode, "--buffer"])?, limits::WORK)
            .map_err(GitError::not_run)
    }

    /// Those of the files that exist and differ from their blobs.
    pub(super) fn differing(
        &self,
        files: Vec<(PathBuf, String)>,
    ) -> Result<Vec<(PathBuf, String)>, GitError> {
        let (mut regular, mut links) = (Vec::new(), Vec::new());
        for file in files {
            match fs::symlink_metadata(&file.0) {
                Ok(metadata) if metadata.is_file() => regular.push(file),
                Ok(metadata) if metadata.is_symlink() => links.push(file),
                _ => {}
            }
        }
        if !regular.is_empty() {
            let paths: Vec<u8> = regular.iter().flat_map(|(path, _)| quoted_line(path)).collect();
            let ids = self.git(&["hash-object", "--stdin-paths"], &paths)?;
            let mut ids = ids.split(|&byte| byte == b'\n');
            regular.retain(|(_, blob)| ids.next() != Some(blob.as_bytes()));
        }
        let blobs: Vec<_> = links.iter().map(|(_, blob)| blob).collect();
        let mut targets = self.read_blobs(&blobs)?.into_iter();
        links.retain(|(path, _)| {
            fs::read_link(path).ok().as_deref()
                != targets.next().flatten().as_deref().map(os::path_from_bytes)
        });
        regular.append(&mut links);
        Ok(regular)
    }

    /// Those of the files whose blob is a Git LFS pointer to just what they hold.
    ///
    /// With its filter off, git compares such a file with the pointer and calls it modified.
    pub(super) fn unchanged_in_lfs(
        &self,
        mut files: Vec<(&Path, &str)>,
    ) -> Result<Vec<PathBuf>, GitError> {
        if files.is_empty() || !self.may_use_lfs(&files) {
            return Ok(Vec::new());
        }
        let blobs: Vec<_> = files.iter().map(|file| file.1).collect();
        let mut sizes = self.object_sizes(&blobs)?.into_iter();
        files.retain(|_| sizes.next().flatten().is_some_and(|size| size < LFS_POINTER_BYTES));
        let blobs: Vec<_> = files.iter().map(|file| file.1).collect();
        let pointers = files.iter().zip(self.read_blobs(&blobs)?);
        let unchanged = pointers.filter(|((path, _), pointer)| {
            pointer.as_ref().is_some_and(|pointer| points_at(&text::decode(pointer), path))
        });
        Ok(unchanged.map(|((path, _), _)| path.to_path_buf()).collect())
    }

    fn may_use_lfs(&self, files: &[(&Path, &str)]) -> bool {
        let mut folders: Vec<&Path> =
            files.iter().flat_map(|(path, _)| path.ancestors().skip(1)).collect();
        folders.sort_unstable_by_key(|folder| folder.as_os_str());
        folders.dedup_by_key(|folder| folder.as_os_str());
        let inside = folders.into_iter().filter(|folder| folder.starts_with(&self.root));
        inside
            .map(|folder| folder.join(".gitattributes"))
            .chain([self.common_dir.join("info/attributes")])
            .any(|file| text::read(&file).is_ok_and(|rules| rules.contains("filter=lfs")))
    }
}

fn ask_about(
    names: &[impl AsRef<str>],
    start: impl FnOnce() -> Result<Running, GitError>,
) -> Result<Vec<u8>, GitError> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // A name cannot hold a line break here, so such a file is asked for in vain.
    let lines: String = names.iter().map(|name| name.as_ref().replace('\n', "//") + "\n").collect();
    let output = start()?.finish(os::to_path(&lines).as_os_str().as_encoded_bytes());
    stdout_on_success(output.map_err(GitError::not_run)?)
}

/// From `ID TYPE SIZE`, as against `NAME missing`.
fn object_size(header: &[u8]) -> Option<u64> {
    str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()
}

/// A path in git's C-style quoting, which lets it hold a line break.
fn quoted_line(path: &Path) -> Vec<u8> {
    let mut line = vec![b'"'];
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\n' => line.extend(b"\\n"),
            b'"' | b'\\' => line.extend([b'\\', byte]),
            _ => line.push(byte),
        }
    }
    line.extend(b"\"\n");
    line
}

fn points_at(pointer: &str, file: &Path) -> bool {
    let field = |key| pointer.lines().find_map(|line| line.strip_prefix(key));
    let size = fs::metadata(file).map(|metadata| metadata.len().to_string());
    pointer.starts_with("version https://git-lfs")
        && size.is_ok_and(|size| field("size ") == Some(&size))
        && sha256(file).is_ok_and(|digest| field("oid sha256:") == Some(&digest))
}

fn sha256(file: &Path) -> io::Result<String> {
    let (mut file, mut hasher) =
        (BufReader::with_capacity(64 << 10, File::open(file)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
