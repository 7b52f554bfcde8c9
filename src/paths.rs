//! Resolving paths as the kernel does, and replacing files atomically.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fs;
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::os;

/// Linux gives up on a path after this many links.
const MOST_LINKS: usize = 40;

/// Removes `.` and `..` by their text alone, as the shell's `cd` does.
pub fn lexical(path: &Path) -> PathBuf {
    resolve(path, |_| None)
}

/// Resolves every symlink and `..` in an absolute path, whose end need not exist.
pub fn physical(path: &Path) -> PathBuf {
    resolve(path, |step| fs::read_link(step).ok())
}

/// Walks an absolute path, asking `link_at` where each step leads.
pub fn resolve(path: &Path, link_at: impl Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    let mut resolved = PathBuf::with_capacity(path.as_os_str().len());
    walk(&mut resolved, path, &link_at, &mut 0);
    resolved
}

fn walk(
    resolved: &mut PathBuf,
    rest: &Path,
    link_at: &impl Fn(&Path) -> Option<PathBuf>,
    links: &mut usize,
) {
    for component in rest.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            Component::RootDir | Component::Prefix(_) => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                if *links < MOST_LINKS
                    && let Some(target) = link_at(resolved)
                {
                    *links += 1;
                    resolved.pop();
                    walk(resolved, &target, link_at, links);
                }
            }
        }
    }
}

/// [`Path::join`] with one allocation, for lists of thousands.
pub fn join(folder: &Path, relative: &Path) -> PathBuf {
    let mut path =
        PathBuf::with_capacity(folder.as_os_str().len() + relative.as_os_str().len() + 1);
    path.as_mut_os_string().push(folder);
    path.push(relative);
    path
}

/// `path`, which lies at or below `from`, as it would lie below `to`.
pub fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components().chain(path.components().skip(from.components().count())).collect()
}

/// The path itself, unless it is far deeper than any that `exists`. Then its middle becomes one name,
/// since much that is asked of a path is asked of each folder above it.
pub fn shallow(path: PathBuf, exists: impl Fn(&Path) -> bool) -> PathBuf {
    const MOST_PARTS: usize = 64;
    if path.as_os_str().len() < 2 * MOST_PARTS || path.iter().nth(MOST_PARTS + 2).is_none() {
        return path;
    }
    let mut top: PathBuf = path.iter().take(MOST_PARTS + 1).collect();
    if exists(&top) {
        return path;
    }
    top.pop();
    let mut rest: Vec<_> = path.iter().skip(MOST_PARTS).collect();
    let name = rest.pop().unwrap_or_default();
    top.join(rest.join("\\".as_ref())).join(name)
}

/// [`Path::ancestors`] for a resolved path, without the cost of parsing it.
pub fn upwards(path: &Path) -> impl Iterator<Item = &Path> {
    std::iter::successors(Some(path), |path| {
        let bytes = path.as_os_str().as_encoded_bytes();
        let slash = memchr::memrchr(b'/', bytes).filter(|_| bytes.len() > 1)?;
        Some(os::path_from_bytes(&bytes[..slash.max(1)]))
    })
}

/// [`Path::starts_with`] for resolved paths, likewise.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    let (path, folder) =
        (path.as_os_str().as_encoded_bytes(), folder.as_os_str().as_encoded_bytes());
    path.starts_with(folder)
        && (folder.ends_with(b"/") || path.get(folder.len()).is_none_or(|&next| next == b'/'))
}

/// The order of [`Path::cmp`] for resolved paths, at a tenth of its cost.
pub fn order(one: &Path, other: &Path) -> Ordering {
    let (mut one, mut other) =
        (one.as_os_str().as_encoded_bytes(), other.as_os_str().as_encoded_bytes());
    // Plain loops stay quick in a build for size.
    while let (Some((a, after_a)), Some((b, after_b))) =
        (one.split_first_chunk(), other.split_first_chunk())
        && u128::from_ne_bytes(*a) == u128::from_ne_bytes(*b)
    {
        (one, other) = (after_a, after_b);
    }
    let rank = |byte: u8| if byte == b'/' { 0 } else { byte };
    for at in 0..one.len().min(other.len()) {
        if one[at] != other[at] {
            return rank(one[at]).cmp(&rank(other[at]));
        }
    }
    one.len().cmp(&other.len())
}

/// A resolved path as a key: quick to sort, and it survives JSON even if it is not UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name(pub PathBuf);

impl From<&Path> for Name {
    fn from(path: &Path) -> Self {
        Self(path.to_path_buf())
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        order(self, other)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Deref for Name {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Borrow<Path> for Name {
    fn borrow(&self) -> &Path {
        &self.0
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            out.serialize_str(&os::to_text(&self.0))
        } else {
            out.serialize_bytes(self.as_os_str().as_encoded_bytes())
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            String::deserialize(from).map(|text| Self(os::to_path(&text)))
        } else {
            <&[u8]>::deserialize(from).map(|bytes| os::path_from_bytes(bytes).into())
        }
    }
}

/// Whether a glob from the user covers a relative path or a folder above it. As in `.gitignore`,
/// one without a slash matches at any depth.
pub fn glob_covers(glob: &str, relative: &Path) -> bool {
    let glob = glob.trim_end_matches('/');
    let is_anchored = glob.contains('/');
    let glob = glob.trim_start_matches("./").trim_start_matches('/');
    let glob = glob.strip_suffix("/**").unwrap_or(glob);
    let candidates = relative.ancestors().filter_map(|up| {
        if is_anchored { up.file_name().map(|_| up.as_os_str()) } else { up.file_name() }
    });
    candidates.into_iter().any(|text| fast_glob::glob_match(glob, text.as_encoded_bytes()))
}

/// Replaces a file in one step. A symlink keeps pointing at it, and its permissions stay;
/// a new file gets `new_mode`, less the umask.
pub fn write_atomically(path: &Path, contents: &[u8], new_mode: u32) -> io::Result<()> {
    let path = physical(path);
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut draft = tempfile::Builder::new()
        .prefix(".hookkit-")
        .permissions(os::permissions(new_mode))
        .tempfile_in(folder)?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(contents)?;
    draft.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_dot_follows_a_link_only_physically() {
        let link_at = |step: &Path| (step == Path::new("/a/link")).then(|| "../b/c".into());
        assert_eq!(resolve(Path::new("/a/link/../d"), link_at), Path::new("/b/d"));
        assert_eq!(lexical(Path::new("/a/link/../d")), Path::new("/a/d"));
        assert_eq!(lexical(Path::new("/../..")), Path::new("/"));
    }

    #[test]
    fn globs_cover_what_is_below_them() {
        let covers = |glob, path| glob_covers(glob, Path::new(path));
        assert!(covers("src/api", "src/api/v1/a.rs") && covers("./src/**", "src/a.rs"));
        assert!(covers("*.sql", "db/a.sql") && covers("db/", "app/db/a.sql"));
        assert!(!covers("src/**", "lib/src/a.rs") && !covers("/*.sql", "db/a.sql"));
    }

    #[test]
    fn the_quick_forms_agree_with_the_usual_ones() {
        let names = ["a", "a/b", "a.b", "a b", "a-b/c", "ab", "a/b/c", "é", "a/0123456789", "b"];
        let mut paths = names.map(|name| Path::new("/home/shop").join(name)).to_vec();
        paths.extend(["/", "/home"].map(PathBuf::from));
        assert!(paths.iter().all(|path| upwards(path).eq(path.ancestors())));
        for (one, other) in paths.iter().flat_map(|one| paths.iter().map(move |other| (one, other)))
        {
            assert_eq!(order(one, other), one.cmp(other), "{one:?} {other:?}");
            assert_eq!(is_within(one, other), one.starts_with(other), "{one:?} {other:?}");
        }
    }

    #[test]
    fn a_loop_of_links_ends() {
        assert_eq!(resolve(Path::new("/a"), |_| Some("a".into())), Path::new("/a"));
    }
}
