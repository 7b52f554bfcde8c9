//! Contents under their hash. Each is written to a draft and renamed, so none is ever half there.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tempfile::NamedTempFile;

use super::{Blob, Gap};
use crate::os;
use crate::state::document::creating_parent;

/// Small enough to stay in the processor's cache between hashing and writing.
const CHUNK_BYTES: u64 = 256 << 10;

/// A BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(blake3::Hash);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes))
    }

    /// `None` unless the path is a readable regular file.
    pub fn of_file(path: &Path) -> Option<Self> {
        let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
        if metadata.len() <= CHUNK_BYTES {
            return fs::read(path).ok().map(|bytes| Self::of(&bytes));
        }
        Some(Self(blake3::Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize()))
    }

    pub fn parse(hex: &str) -> Option<Self> {
        blake3::Hash::from_hex(hex).ok().map(Self)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            out.serialize_str(&self.0.to_hex())
        } else {
            out.serialize_bytes(self.0.as_bytes())
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let digest = if from.is_human_readable() {
            Self::parse(<&str>::deserialize(from)?)
        } else {
            blake3::Hash::from_slice(<&[u8]>::deserialize(from)?).ok().map(Self)
        };
        digest.ok_or_else(|| de::Error::custom("not a hash"))
    }
}

#[derive(Debug)]
pub struct Objects {
    pub(super) dir: PathBuf,
    pub(super) drafts: PathBuf,
    /// Bytes written and not yet counted in the store's size.
    pub(super) added: AtomicU64,
}

impl Objects {
    pub(super) fn in_store(store: &Path) -> Self {
        Self { dir: store.join("objects"), drafts: store.join("drafts"), added: AtomicU64::new(0) }
    }

    fn path(&self, digest: Digest) -> PathBuf {
        self.dir.join(digest.0.to_hex().as_str())
    }

    /// The size shows up an object that a power cut left empty.
    pub fn has(&self, blob: Blob) -> bool {
        self.size_of(blob.digest) == Some(blob.size)
    }

    pub(super) fn size_of(&self, digest: Digest) -> Option<u64> {
        fs::metadata(self.path(digest)).ok().map(|metadata| metadata.len())
    }

    /// A damaged object is an error, and is removed so that the next snapshot writes it again.
    pub fn read(&self, digest: Digest) -> Result<Vec<u8>> {
        let path = self.path(digest);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let is_sound = Digest::of(&bytes) == digest;
        if !is_sound {
            let _ = fs::remove_file(&path);
        }
        ensure!(is_sound, "{} is damaged", path.display());
        Ok(bytes)
    }

    pub fn put(&self, bytes: &[u8]) -> io::Result<Blob> {
        let blob = Blob { digest: Digest::of(bytes), size: bytes.len() as u64 };
        if !self.has(blob) {
            let mut draft = self.draft()?;
            draft.write_all(bytes)?;
            self.publish(draft, blob)?;
        }
        Ok(blob)
    }

    /// Stores a file's contents or a symlink's target. The outer error is the store's.
    pub fn put_path(&self, path: &Path, is_link: bool, size: u64) -> io::Result<Result<Blob, Gap>> {
        if !is_link {
            return self.put_file(path, size);
        }
        let Ok(target) = fs::read_link(path) else { return Ok(Err(Gap::Unreadable)) };
        self.put(target.as_os_str().as_encoded_bytes()).map(Ok)
    }

    fn put_file(&self, path: &Path, size: u64) -> io::Result<Result<Blob, Gap>> {
        let Ok(file) = File::open(path) else { return Ok(Err(Gap::Unreadable)) };
        // A file that keeps growing must not keep us reading.
        let mut file = file.take(size);
        let mut chunk = Vec::with_capacity(size.min(CHUNK_BYTES) as usize);
        let mut refill = |chunk: &mut Vec<u8>| {
            chunk.clear();
            (&mut file).take(CHUNK_BYTES).read_to_end(chunk).is_ok()
        };
        if size <= CHUNK_BYTES {
            return if refill(&mut chunk) {
                self.put(&chunk).map(Ok)
            } else {
                Ok(Err(Gap::Unreadable))
            };
        }
        let (mut draft, mut hasher) = (self.draft()?, blake3::Hasher::new());
        while refill(&mut chunk) {
            if chunk.is_empty() {
                let blob = Blob { digest: Digest(hasher.finalize()), size: hasher.count() };
                if !self.has(blob) {
                    self.publish(draft, blob)?;
                }
                return Ok(Ok(blob));
            }
            hasher.update(&chunk);
            draft.write_all(&chunk)?;
        }
        Ok(Err(Gap::Unreadable))
    }

    /// A new private file that is removed unless it is persisted.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        creating_parent(&self.drafts.join("any"), || NamedTempFile::new_in(&self.drafts))
    }

    /// The folder for drafts, which exists afterwards.
    pub fn drafts(&self) -> io::Result<&Path> {
        os::create_private_dir(&self.drafts).map(|()| &*self.drafts)
    }

    fn publish(&self, draft: NamedTempFile, blob: Blob) -> io::Result<()> {
        let (mut draft, path) = (draft.into_temp_path(), self.path(blob.digest));
        creating_parent(&path, || fs::rename(&draft, &path))?;
        draft.disable_cleanup(true);
        self.added.fetch_add(blob.size, Ordering::Relaxed);
        Ok(())
    }
}
