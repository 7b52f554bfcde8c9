//! Which files a search through folders reads.

use std::path::Path;

use fast_glob::glob_match;

use crate::context::Context;
use crate::eval::{Kind, Shell};
use crate::os;
use crate::programs::files::base_name;
use crate::programs::files::walk::{self, Entry};

/// ripgrep's file types that can name a secrets file, or whose name is not their extension.
const FILE_TYPES: &[(&str, &str)] = &[
    ("config", "*.{cfg,conf,config,ini}"),
    ("js", "*.{js,jsx,mjs,cjs,vue}"),
    ("markdown", "*.{md,mdx,markdown}"),
    ("python", "*.{py,pyi}"),
    ("ruby", "*.rb"),
    ("rust", "*.rs"),
    ("sh", "{*.sh,*.bash,*.zsh,.env,*.env}"),
    ("ts", "*.{ts,tsx,mts,cts}"),
    ("typescript", "*.{ts,tsx,mts,cts}"),
    ("yaml", "*.{yaml,yml}"),
];

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// Whether each includes or excludes. The last that fits decides.
    pub globs: Vec<(bool, String)>,
    pub types: Vec<String>,
    /// Whether globs follow grep: they pick files alone, and also among the operands.
    pub is_grep: bool,
    pub excluded_folders: Vec<String>,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    pub max_depth: Option<usize>,
}

impl Scope {
    pub fn ripgrep<'a>(
        globs: impl Iterator<Item = &'a str>,
        types: impl Iterator<Item = &'a str>,
    ) -> Self {
        let glob = |glob: &str| (!glob.starts_with('!'), glob.trim_start_matches('!').to_owned());
        let pattern = |name: &str| {
            let listed = FILE_TYPES.iter().find(|(listed, _)| *listed == name);
            listed.map_or_else(|| format!("*.{name}"), |(_, pattern)| (*pattern).to_owned())
        };
        Self {
            globs: globs.map(glob).collect(),
            types: types.map(pattern).collect(),
            skips_hidden: true,
            skips_ignored: true,
            ..Self::default()
        }
    }

    /// What the globs say of a path below the root. To ripgrep, that overrides everything else.
    fn named(&self, below: &str, is_folder: bool) -> Option<bool> {
        let fits = |glob: &str| match glob.trim_end_matches('/') {
            _ if glob.ends_with('/') && !is_folder => false,
            glob if glob.contains('/') => glob_match(glob.trim_start_matches('/'), below),
            glob => glob_match(glob, base_name(below)),
        };
        let globs = if self.is_grep && is_folder { &[] } else { &self.globs[..] };
        globs.iter().rfind(|(_, glob)| fits(glob)).map(|(includes, _)| *includes)
    }

    /// By its name alone.
    fn admits(&self, below: &str, is_folder: bool) -> bool {
        let name = base_name(below);
        let is_visible = !(self.skips_hidden && name.starts_with('.'));
        let mut includes = self.globs.iter().map(|(includes, _)| *includes);
        let lists_files =
            if self.is_grep { includes.next() == Some(true) } else { includes.any(|it| it) };
        let is_deep = self.max_depth.is_some_and(|most| below.split('/').count() > most);
        !is_deep
            && self.named(below, is_folder).unwrap_or_else(|| match is_folder {
                true => {
                    is_visible && !self.excluded_folders.iter().any(|glob| glob_match(glob, name))
                }
                false if lists_files => false,
                false if self.types.is_empty() => is_visible,
                false => self.types.iter().any(|pattern| glob_match(pattern, name)),
            })
    }

    pub fn skips_operand(&self, name: &str) -> bool {
        self.is_grep && !self.admits(name, false)
    }

    /// Whether the names on the way to a file let the search get there.
    pub fn reaches(&self, below: &Path) -> bool {
        let below = os::to_text(below);
        let mut folders = below.match_indices('/').map(|(at, _)| &below[..at]);
        self.admits(&below, false) && folders.all(|folder| self.admits(folder, true))
    }

    /// This asks git, so it is the last thing to find out.
    pub fn skips_as_ignored(&self, cx: &Context, root: &Path, file: &Path) -> bool {
        let is_ignored = |path: &Path| {
            cx.repos.containing(path).is_some_and(|repo| repo.is_ignored(path) == Ok(true))
        };
        let below = os::to_text(file.strip_prefix(root).unwrap_or(file));
        let is_named = self.named(&below, false) == Some(true);
        // A glob lifts what is said of the file, but not of its folder, and the root is always read.
        let folder = file.parent().filter(|folder| *folder != root);
        let deciding = if is_named { folder } else { Some(file) };
        self.skips_ignored
            && deciding.is_some_and(is_ignored)
            && (root == cx.project.root || !is_ignored(root))
    }

    /// Whether a walk takes this entry.
    pub fn takes(&self, shell: &Shell, below: &str, entry: &Entry) -> bool {
        let is_folder = entry.kind == Kind::Folder;
        self.admits(below, is_folder)
            && !(self.skips_ignored
                && self.named(below, is_folder).is_none()
                && walk::is_ignored(shell, entry))
    }

    /// `.rs`, if only `*.rs` is searched.
    pub fn only_extension(&self) -> Option<&str> {
        let mut wanted = self
            .globs
            .iter()
            .filter(|(includes, _)| *includes)
            .map(|(_, glob)| glob)
            .chain(&self.types);
        let ending = wanted.next().filter(|_| wanted.next().is_none())?.strip_prefix('*')?;
        ending.chars().all(|c| c.is_alphanumeric() || c == '.').then_some(ending)
    }
}
