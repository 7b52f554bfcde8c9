//! Git's ignore rules, for files and rules that are not on disk yet, so that git cannot be asked.

use std::path::{Path, PathBuf};

use crate::repo::{GitError, Repo};
use crate::{env, os};

pub const FILE_NAME: &str = ".gitignore";

impl Repo {
    /// The files whose rules bear on a path, weakest first, each with the folder that it speaks for.
    pub fn ignore_files<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Vec<(&'a Path, PathBuf)>, GitError> {
        let general = self.exclude_files()?.into_iter().map(|file| (&*self.root, file));
        let folders: Vec<_> =
            path.ancestors().skip(1).take_while(|up| up.starts_with(&self.root)).collect();
        let local = folders.into_iter().rev().map(|folder| (folder, folder.join(FILE_NAME)));
        Ok(general.chain(local).collect())
    }

    /// The files of rules that hold for the whole work tree, weakest first.
    pub fn exclude_files(&self) -> Result<Vec<PathBuf>, GitError> {
        let home = env::home().unwrap_or_default();
        let global = match self.setting("core.excludesFile")? {
            Some(file) => match file.strip_prefix("~/") {
                Some(in_home) => home.join(os::to_path(in_home)),
                None => self.root.join(os::to_path(&file)),
            },
            None => env::path("XDG_CONFIG_HOME").unwrap_or(home.join(".config")).join("git/ignore"),
        };
        Ok(vec![global, self.common_dir.join("info/exclude")])
    }
}

/// Whether a file, or a folder above it, is ignored. Each text of rules comes with the folder
/// that it speaks for, weakest first.
pub fn covers(rules: &[(&Path, String)], file: &Path) -> bool {
    covers_entry(rules, file, false)
}

pub fn covers_entry(rules: &[(&Path, String)], file: &Path, is_folder: bool) -> bool {
    file.ancestors().any(|path| {
        let said = rules.iter().rev().find_map(|(folder, rules)| {
            let inside = path.strip_prefix(folder).ok().filter(|_| path != *folder)?;
            verdict(rules, inside, is_folder || path != file)
        });
        said == Some(true)
    })
}

/// What the last matching line of `rules` says of a path relative to their folder: whether it is
/// ignored. The folders above the path are not considered.
pub fn verdict(rules: &str, path: &Path, is_folder: bool) -> Option<bool> {
    let path = os::to_text(path);
    let name = path.rsplit('/').next()?;
    rules.lines().rev().filter(|line| !line.starts_with('#')).find_map(|line| {
        let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') };
        let (ignores, pattern) = line.strip_prefix('!').map_or((true, line), |rest| (false, rest));
        let pattern = if is_folder { pattern.trim_end_matches('/') } else { pattern };
        let subject = if pattern.contains('/') { &path } else { name };
        let pattern = pattern.trim_start_matches('/');
        (!pattern.is_empty() && wildmatch(pattern, subject)).then_some(ignores)
    })
}

/// Git's globs: as the shell's with `**`, but without braces or negation.
pub fn wildmatch(pattern: &str, text: &str) -> bool {
    let escape = if pattern.starts_with('!') { "\\" } else { "" };
    fast_glob::glob_match(
        format!("{escape}{}", pattern.replace('{', "\\{").replace('}', "\\}")),
        text,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_matching_line_decides() {
        let rules = "# logs\n*.log\n!keep.log\n/top\ndata/\ndocs/**/*.tmp  \r\n{a,b}\n";
        let of = |path: &str, is_folder| verdict(rules, Path::new(path), is_folder);
        assert_eq!(of("a/b.log", false), Some(true));
        assert_eq!(of("a/keep.log", false), Some(false));
        assert_eq!((of("top", false), of("a/top", false)), (Some(true), None));
        assert_eq!((of("a/data", true), of("a/data", false)), (Some(true), None));
        assert_eq!(of("docs/a/b/c.tmp", false), Some(true));
        assert_eq!((of("{a,b}", false), of("a", false)), (Some(true), None));
    }
}
