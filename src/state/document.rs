//! A small versioned JSON file that parallel calls can update and a killed one cannot damage.

use std::fs;
use std::io::ErrorKind;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{os, paths};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

#[derive(Debug)]
pub struct Document<T> {
    path: PathBuf,
    kind: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Document<T> {
    pub fn at(path: PathBuf) -> Self {
        Self { path, kind: PhantomData }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` if it was never written, and an error if it is damaged or from a newer hookkit.
    pub fn load(&self) -> Result<Option<T>> {
        let parse = |bytes: &[u8]| {
            let stored: Versioned<&RawValue> = serde_json::from_slice(bytes)?;
            ensure!(stored.version <= VERSION, "a newer hookkit wrote it");
            Ok(Some(serde_json::from_str(stored.data.get())?))
        };
        match fs::read(&self.path) {
            Ok(bytes) => parse(&bytes),
            Err(error) if os::is_absent(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
        .with_context(|| format!("cannot read {}", self.path.display()))
    }

    pub fn save(&self, data: &T) -> Result<()> {
        let bytes = serde_json::to_vec(&Versioned { version: VERSION, data })?;
        self.in_folder(|| paths::write_atomically(&self.path, &bytes, 0o600))
    }

    /// Loads, changes and saves under a lock.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R>
    where
        T: Default,
    {
        let lock_path = self.path.with_extension("lock");
        let lock = self.in_folder(|| os::open_to_append(&lock_path))?;
        lock.lock().with_context(|| format!("cannot lock {}", lock_path.display()))?;
        let mut data = self.load()?.unwrap_or_default();
        let result = change(&mut data);
        self.save(&data)?;
        Ok(result)
    }

    /// As [`Self::update`], but only if it has been written.
    pub fn amend(&self, change: impl FnOnce(&mut T)) -> Result<()>
    where
        T: Default,
    {
        if self.path.exists() { self.update(change) } else { Ok(()) }
    }

    pub fn remove(&self) -> Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).with_context(|| format!("cannot remove {}", self.path.display()))
            }
            _ => Ok(()),
        }
    }

    fn in_folder<R>(&self, write: impl Fn() -> std::io::Result<R>) -> Result<R> {
        creating_parent(&self.path, write)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Runs `write`, and makes the file's folder only if that turns out to be missing.
pub fn creating_parent<R>(
    file: &Path,
    write: impl Fn() -> std::io::Result<R>,
) -> std::io::Result<R> {
    match (write(), file.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            os::create_private_dir(folder)?;
            write()
        }
        (result, _) => result,
    }
}
