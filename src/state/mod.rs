//! What hookkit keeps under `~/.hookkit`: private to the user, safe under parallel calls, bounded
//! in size and versioned.

pub mod authorship;
pub mod document;
pub mod fired;
pub mod flow;
pub mod log;
pub mod redact;
pub mod scope;
pub mod session;
pub mod snapshots;
pub mod trust;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The layout of `~/.hookkit`. Naming a place does not create it.
#[derive(Clone, Debug)]
pub struct StateDir {
    pub root: PathBuf,
}

impl StateDir {
    pub fn in_home(home: &Path) -> Self {
        Self { root: home.join(".hookkit") }
    }

    /// The wiring takes this folder's existence to mean that the machine has hookkit.
    pub fn bin_dir(&self) -> PathBuf {
        self.root.join("bin")
    }

    pub fn binary(&self) -> PathBuf {
        self.bin_dir().join("hookkit")
    }

    pub fn projects_dir(&self) -> PathBuf {
        self.root.join("projects")
    }

    /// All that belongs to one clone and its worktrees, which `uninstall --purge` removes.
    pub fn project_dir(&self, main_checkout: &Path) -> PathBuf {
        self.projects_dir().join(key(main_checkout.as_os_str().as_encoded_bytes()))
    }
}

/// A file name that stands for any text, such as a path or an id from a payload.
pub fn key(text: &[u8]) -> String {
    blake3::hash(text).to_hex()[..24].to_owned()
}

pub fn is_out_of_space(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}
