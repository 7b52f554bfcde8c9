//! The index entries that `git status` passes over: submodules, and files marked
//! `assume-unchanged` or `skip-worktree`.
//!
//! Listing them costs a process, and most repositories have none, so the index file is skimmed
//! first. Its layout is described in gitformat-index(5).

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::git::records;
use crate::os;

pub const LIST: &[&str] = &["ls-files", "--stage", "-v", "-z", "--"];

#[derive(Debug, Default)]
pub struct Overlooked {
    pub submodules: Vec<PathBuf>,
    /// Each with its blob.
    pub hidden: Vec<(PathBuf, String)>,
    /// Those of them that are only marked `assume-unchanged`.
    pub assumed: HashSet<PathBuf>,
}

impl Overlooked {
    /// Reads the output of [`LIST`], whose records are `TAG MODE BLOB STAGE<tab>PATH`.
    pub fn parse(root: &Path, listing: &[u8]) -> Self {
        let mut found = Self::default();
        for record in records(listing) {
            let mut fields = record.splitn(5, |byte| b" \t".contains(byte));
            let [Some(tag), Some(mode), Some(blob), _, Some(name)] =
                std::array::from_fn(|_| fields.next())
            else {
                continue;
            };
            let path = || root.join(os::path_from_bytes(name));
            if mode == b"160000" {
                found.submodules.push(path());
            } else if matches!(tag, b"h" | b"s" | b"S") {
                found.assumed.extend((tag == b"h").then(path));
                found.hidden.push((path(), os::bytes_to_text(blob)));
            }
        }
        found
    }
}

/// Whether the index is known to hold ordinary entries alone.
pub fn is_plain(git_dir: &Path) -> bool {
    match File::open(git_dir.join("index")) {
        Ok(file) => skim(&mut BufReader::with_capacity(64 << 10, file)).unwrap_or(false),
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}

fn skim(index: &mut impl BufRead) -> io::Result<bool> {
    /// Ten stat fields, a SHA-1 and the flags.
    const FIXED_BYTES: usize = 62;
    const ASSUME_UNCHANGED: u16 = 0x8000;
    /// More flags follow, `skip-worktree` among them.
    const EXTENDED: u16 = 0x4000;
    const NAME_LENGTH: u16 = 0x0fff;

    let (signature, version) = (take::<4>(index)?, u32::from_be_bytes(take(index)?));
    if &signature != b"DIRC" || !(2..=4).contains(&version) {
        return Ok(false);
    }
    let mut name_bytes = 0_usize;
    for _ in 0..u32::from_be_bytes(take(index)?) {
        let entry = take::<FIXED_BYTES>(index)?;
        let is_file_or_link = matches!(entry[24..27], [0, 0, 0x81 | 0xa0]);
        let flags = u16::from_be_bytes([entry[60], entry[61]]);
        if !is_file_or_link || flags & (ASSUME_UNCHANGED | EXTENDED) != 0 {
            return Ok(false);
        }
        if version == 4 {
            // Each name is the end of the last one cut off, and a new end put on.
            name_bytes = name_bytes.saturating_sub(take_number(index)?);
            name_bytes += index.skip_until(0)?.saturating_sub(1);
        } else {
            name_bytes = index.skip_until(0)?.saturating_sub(1);
            let used = FIXED_BYTES + name_bytes + 1;
            index.read_exact(&mut [0; 8][..used.next_multiple_of(8) - used])?;
        }
        // The lengths disagree in a SHA-256 repository, whose entries are laid out otherwise.
        if name_bytes != usize::from(flags & NAME_LENGTH) {
            return Ok(false);
        }
    }
    // A split index keeps most of its entries in another file. Git writes that extension first,
    // but for the table of offsets.
    let mut extension = take::<4>(index)?;
    if &extension == b"IEOT" {
        let size = u32::from_be_bytes(take(index)?);
        io::copy(&mut index.take(size.into()), &mut io::sink())?;
        extension = take(index)?;
    }
    Ok(&extension != b"link")
}

fn take<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

/// Git's variable-length integer.
fn take_number(from: &mut impl Read) -> io::Result<usize> {
    let mut number = 0_usize;
    loop {
        let [byte] = take(from)?;
        number = number << 7 | usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Ok(number);
        }
        number = number.wrapping_add(1);
    }
}
