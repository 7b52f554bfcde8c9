//! Text that cannot be known.
//!
//! Arguments, variables and streams are plain strings, in which one private-use character, a
//! *hole*, stands for any stretch of unknown text and says where that text comes from. So what is
//! known around it survives: `"$(some-tool)/dist"` is still a path that ends in `/dist`.

use std::path::Path;

use crate::effect::CodeSource;

pub const UNKNOWN: char = '\u{100000}';
/// A listing that could be worked out, and will be if anything turns out to depend on it.
pub const SKIPPED: char = '\u{100001}';
pub const DOWNLOAD: char = '\u{100002}';
pub const DECODED: char = '\u{100003}';
pub const SOCKET: char = '\u{100004}';
/// A token or a password in the shell's environment.
pub const SECRET: char = '\u{100005}';
/// This and the holes after it stand for text from files, which the world keeps a table of.
const FIRST_FILE: u32 = 0x0010_0010;

pub fn is_hole(c: char) -> bool {
    c >= UNKNOWN
}

pub fn has_holes(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_hole)
}

pub fn path_has_holes(path: &Path) -> bool {
    !path.as_os_str().is_ascii() && has_holes(&path.to_string_lossy())
}

/// Text of which nothing is known.
pub fn unknown() -> String {
    UNKNOWN.to_string()
}

/// For showing to a person.
pub fn as_wildcards(text: &str) -> String {
    text.replace(is_hole, "*")
}

/// Whether `text` is something that `shape` could turn out to be.
pub fn could_be(shape: &str, text: &str) -> bool {
    let mut known = shape.split(is_hole);
    let Some(mut rest) = known.next().and_then(|start| text.strip_prefix(start)) else {
        return false;
    };
    let Some(end) = known.next_back() else { return rest.is_empty() };
    for piece in known {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.ends_with(end)
}

/// The folder above a path's first hole, or all of a path that has none.
pub fn known_prefix(path: &Path) -> &Path {
    path.ancestors().find(|up| !path_has_holes(up)).unwrap_or(path)
}

/// Where the text comes from, if that is somewhere that nobody has read.
pub fn unread_source(text: &str) -> Option<CodeSource> {
    text.chars().find_map(|c| match c {
        DOWNLOAD => Some(CodeSource::Download),
        DECODED => Some(CodeSource::Decoded),
        SOCKET => Some(CodeSource::Socket),
        _ => None,
    })
}

pub(super) fn for_file(index: usize) -> char {
    let code = u32::try_from(index).ok().and_then(|index| FIRST_FILE.checked_add(index));
    code.and_then(char::from_u32).unwrap_or(UNKNOWN)
}

pub(super) fn file_index(c: char) -> Option<usize> {
    u32::from(c).checked_sub(FIRST_FILE).map(|index| index as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_stands_for_any_text() {
        let shape = format!("/a/{UNKNOWN}/b{DOWNLOAD}.md");
        assert!(could_be(&shape, "/a/x/y/b.md"));
        assert!(!could_be(&shape, "/a/x/c.md"));
        assert!(!could_be("/a", "/ab"));
        assert!(!could_be(&format!("ab{UNKNOWN}b"), "ab"));
        assert_eq!(known_prefix(Path::new(&shape)), Path::new("/a"));
    }
}
