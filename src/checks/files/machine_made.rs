//! Files that a tool makes: lock files, generated code, build output and binaries. The agent can
//! put each of these right alone, by running that tool.

use std::fs;
use std::path::Path;

use fast_glob::glob_match;

use super::change::{Change, How};
use crate::context::Context;
use crate::eval::hole;
use crate::os;
use crate::stack::generated::is_generated;
use crate::stack::lockfiles;
use crate::verdict::{Finding, Level, Rule};

pub(super) const LOCKFILE: Rule =
    Rule { id: "files.lockfile", level: Level::Deny, summary: "Editing a lock file by hand" };

pub(super) const GENERATED: Rule = Rule {
    id: "files.generated",
    level: Level::Deny,
    summary: "Editing generated or minified code by hand",
};

pub(super) const BUILD_OUTPUT: Rule = Rule {
    id: "files.build-output",
    level: Level::Deny,
    summary: "Editing build output or an installed dependency",
};

pub(super) const BINARY: Rule = Rule {
    id: "files.binary",
    level: Level::Deny,
    summary: "Editing a binary, an archive or a media file as text",
};

const BINARY_NAMES: &[&str] = &[
    "*.{wasm,so,so.[0-9]*,dylib,dll,exe,o,a,rlib,pyc,pyo,class}",
    "*.{zip,tar,tar.*,tgz,gz,bz2,xz,zst,7z,rar,jar,war,whl,apk,dmg,iso}",
    "*.{mp4,mov,avi,mkv,webm,mp3,wav,flac,ogg,m4a}",
    "*.{png,jpg,jpeg,gif,webp,ico,woff,woff2,ttf,otf,docx,xlsx,pptx}",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Folder {
    Dependencies,
    Output,
}

/// Folders whose name says it all.
const TOOL_FOLDERS: &[(Folder, &str)] = &[
    (Folder::Dependencies, "node_modules bower_components .venv site-packages"),
    (Folder::Output, "__pycache__ .next .nuxt .svelte-kit .output .turbo .dart_tool .tox"),
];

/// Folders that count only beside a manifest, as `src/build` is source.
const FOLDERS_BESIDE_MANIFEST: &[(Folder, &str)] =
    &[(Folder::Dependencies, "vendor pods"), (Folder::Output, "dist build target _build .build")];

const MANIFESTS: &str = "{package.json,deno.json*,Cargo.toml,go.mod,go.work,pyproject.toml,setup.py,\
    setup.cfg,Gemfile,composer.json,mix.exs,pom.xml,build.gradle*,settings.gradle*,build.sbt,\
    project.clj,CMakeLists.txt,meson.build,Makefile,Package.swift,Podfile,pubspec.yaml,\
    dune-project,rebar.config,*.csproj,*.sln}";

/// It is also given the file's name, in lower case.
type Policy = fn(&Context, &Change, &str) -> Option<Finding>;

pub(super) fn judge(cx: &Context, change: &Change) -> Option<Finding> {
    // A script or a task is the project's own tool for the job, and a hole may stand for no file.
    if change.is_removal() || change.step.script.is_some() || hole::path_has_holes(&change.path) {
        return None;
    }
    let name = lowercase_name(&change.path);
    let policies: [(&Rule, Policy); 4] = [
        (&BUILD_OUTPUT, build_output),
        (&LOCKFILE, lockfile),
        (&BINARY, binary),
        (&GENERATED, generated),
    ];
    policies
        .iter()
        .filter(|(rule, _)| cx.is_on(rule))
        .find_map(|(_, policy)| policy(cx, change, &name))
}

fn lowercase_name(path: &Path) -> String {
    os::to_text(path.file_name().unwrap_or_default()).to_ascii_lowercase()
}

fn lockfile(cx: &Context, change: &Change, name: &str) -> Option<Finding> {
    let update = lockfiles::named(name)?.update;
    let is_saved_copy = |source: &Path| {
        let source_name = lowercase_name(source);
        let stem = name.split('.').find(|part| !part.is_empty()).unwrap_or(name);
        (source_name.contains(stem) && source.exists()) || change.was_copied_to(source)
    };
    if !change.is_by_hand() && change.copied_from().is_none_or(is_saved_copy) {
        return None;
    }
    let rest = format!(
        "a lock file that its package manager writes. Change the manifest, then run `{update}`."
    );
    Some(change.finding(cx, &LOCKFILE, &rest).with_alternative(update))
}

fn binary(cx: &Context, change: &Change, name: &str) -> Option<Finding> {
    let is_binary = BINARY_NAMES.iter().any(|pattern| glob_match(pattern, name))
        && !glob_match("*.{md,txt,sha*,asc,sig}", name);
    let rest = "which is not text, so an edit would corrupt it. Use the tool that makes it.";
    (is_binary && change.is_by_hand()).then(|| change.finding(cx, &BINARY, rest))
}

fn generated(cx: &Context, change: &Change, name: &str) -> Option<Finding> {
    let is_foreign = |source: &Path| {
        change.exists()
            && !change.was_copied_to(source)
            && !lowercase_name(source).contains(name)
            && !is_generated(source)
    };
    let rest = "which is generated, so the next run would undo it. Change its source and run the \
                generator.";
    (lockfiles::named(name).is_none()
        && is_generated(&change.path)
        && (change.is_by_hand() || change.copied_from().is_some_and(is_foreign)))
    .then(|| change.finding(cx, &GENERATED, rest))
}

fn build_output(cx: &Context, change: &Change, name: &str) -> Option<Finding> {
    let (folder, kind) = change
        .path
        .ancestors()
        .skip(1)
        .take_while(|folder| **folder != cx.project.root)
        .filter_map(|folder| Some((folder, kind_of(cx, folder)?)))
        .last()?;
    // A checkout may itself live in a folder called `build`.
    let is_own_checkout =
        cx.checkout_of(&change.path).is_some_and(|repo| repo.root.starts_with(folder));
    let is_scratch = glob_match("{*.log,.gitkeep,.keep,.gitignore,.nojekyll}", name)
        || change.path.strip_prefix(folder).ok()?.iter().any(|inner| inner == ".cache");
    let is_patch = kind == Folder::Dependencies
        && matches!(change.how, How::ReplacedBy(_))
        && change.path.is_file();
    if is_own_checkout || is_scratch || !(change.is_by_hand() || is_patch) || is_source(cx, folder)
    {
        return None;
    }
    let rest = match kind {
        Folder::Dependencies => {
            "part of an installed dependency that the next install replaces. Change the \
             dependency's version, or record a patch with the package manager."
        }
        Folder::Output => "which the next build replaces. Change its source and build again.",
    };
    Some(change.finding(cx, &BUILD_OUTPUT, rest))
}

fn kind_of(cx: &Context, folder: &Path) -> Option<Folder> {
    let name = folder.file_name()?;
    let listed = |table: &[(Folder, &str)]| {
        let mut rows = table.iter();
        rows.find(|(_, names)| names.split(' ').any(|it| name.eq_ignore_ascii_case(it)))
            .map(|row| row.0)
    };
    let is_virtualenv = name == "venv" || name == "env";
    listed(TOOL_FOLDERS)
        .or_else(|| {
            (is_virtualenv && folder.join("pyvenv.cfg").exists()).then_some(Folder::Dependencies)
        })
        .or_else(|| listed(FOLDERS_BESIDE_MANIFEST).filter(|_| is_beside_manifest(cx, folder)))
}

fn is_beside_manifest(cx: &Context, folder: &Path) -> bool {
    let Some(parent) = folder.parent().filter(|parent| *parent != cx.home) else { return false };
    let mut siblings = fs::read_dir(parent).into_iter().flatten().flatten();
    siblings.any(|entry| glob_match(MANIFESTS, entry.file_name().as_encoded_bytes()))
}

/// Many projects keep their build scripts in a committed `build` folder beside the manifest.
fn is_source(cx: &Context, folder: &Path) -> bool {
    glob_match("{build,target}", lowercase_name(folder))
        && cx.repos.containing(folder).is_some_and(|repo| repo.is_tracked(folder) == Ok(true))
}
