//! Every Unix-only call, so that a port has one file to replace.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};

/// Bytes that are not UTF-8 travel through text as these private-use characters.
const RAW_BYTE_BASE: u32 = 0x000F_FE00;

/// A file name as text that [`to_path`] turns back into the same bytes.
pub fn to_text(name: impl AsRef<OsStr>) -> String {
    bytes_to_text(name.as_ref().as_bytes())
}

pub fn bytes_to_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        let raw = chunk.invalid().iter().map(|&byte| RAW_BYTE_BASE + u32::from(byte));
        text.extend(raw.filter_map(char::from_u32));
    }
    text
}

pub fn to_path(text: &str) -> PathBuf {
    if text.is_ascii() {
        return PathBuf::from(text);
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match u32::from(c).checked_sub(RAW_BYTE_BASE).map(u8::try_from) {
            Some(Ok(byte)) if !byte.is_ascii() => bytes.push(byte),
            _ => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    OsString::from_vec(bytes).into()
}

pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// The permission bits.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|meta| meta.is_file() && mode(&meta) & 0o111 != 0)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Makes a folder, and any missing parents, that only the owner can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options under which a new file can be read by its owner alone.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Opens a private file to add to it or to lock it, and makes it if need be.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    private_file().create(true).append(true).open(path)
}

/// Whether the error says that nothing is at the path.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// What must differ for a file's contents to have changed, as git judges it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub inode: u64,
    pub modified_ns: i64,
    pub changed_ns: i64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let nanos = |seconds: i64, part| seconds.wrapping_mul(1_000_000_000).wrapping_add(part);
        Self {
            size: metadata.size(),
            inode: metadata.ino(),
            modified_ns: nanos(metadata.mtime(), metadata.mtime_nsec()),
            changed_ns: nanos(metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

/// Makes a write to a closed pipe an error, and not the end of the process.
pub fn survive_closed_pipes() {
    // Only a signal that cannot be caught is refused.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGPIPE, Arc::default());
}

/// Lets [`kill_group`] end the command together with all that it starts.
pub fn start_own_group(command: &mut Command) {
    command.process_group(0);
}

pub fn kill_group(child: &Child) {
    // The group may have ended by itself.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

pub fn set_nonblocking(pipe: impl AsFd) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(pipe, true)?)
}

/// Sleeps until one of a child's open pipes is ready, or for `at_most`.
pub fn wait_for_pipes(
    stdin: Option<&ChildStdin>,
    stdout: Option<&ChildStdout>,
    stderr: Option<&ChildStderr>,
    at_most: Duration,
) {
    let pipes = [
        stdin.map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
        stdout.map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        stderr.map(|pipe| PollFd::new(pipe, PollFlags::IN)),
    ];
    let mut open: Vec<_> = pipes.into_iter().flatten().collect();
    // An interrupted wait is only a short one.
    let _ = poll(&mut open, Timespec::try_from(at_most).ok().as_ref());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_are_not_utf8_survive_as_text() {
        let name = path_from_bytes(b"caf\xe9 \xff/\xc3\xa9");
        assert_eq!(to_path(&to_text(name)), name);
    }
}
