//! Paths that a build, an install or a run gives back.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::lockfiles;
use crate::context::Context;
use crate::os;
use crate::text::listed;

/// Folders that only tools write to.
const TOOL_FOLDERS: &str = "node_modules bower_components jspm_packages .pnpm-store .npm \
    .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .turbo .nx .vite .vitest \
    .parcel-cache .sass-cache .rollup.cache .rpt2_cache .swc .nyc_output .contentlayer .vinxi \
    .open-next .react-router .serverless .aws-sam cdk.out storybook-static playwright-report \
    __pycache__ __pypackages__ .venv .tox .nox .eggs .pytest_cache .mypy_cache .ruff_cache .pyre \
    .pytype .hypothesis .ipynb_checkpoints .pixi htmlcov site-packages \
    .gradle .kotlin .cxx .bloop .bsp .metals .cpcache .shadow-cljs .elixir_ls .dart_tool \
    .pub-cache .stack-work dist-newstyle elm-stuff .zig-cache zig-cache zig-out .swiftpm \
    DerivedData CMakeFiles .ccache .ccls-cache vcpkg_installed autom4te.cache .jekyll-cache \
    .terragrunt-cache .direnv .devenv .phpunit.cache __MACOSX";

/// Folders that hold output where git ignores them, and may be source elsewhere.
const OUTPUT_FOLDERS: &str = "dist build builds _build .build builddir out target obj Debug \
    Release x64 gen generated .generated __generated__ coverage .coverage test-results \
    TestResults test-output blob-report allure-results allure-report vendor deps _deps Pods \
    Carthage venv .virtualenv cache .cache caches Caches log logs .logs tmp .tmp temp .temp \
    _site .terraform .vercel .netlify .wrangler .yarn .bundle .vs .godot .lake _opam .libs .deps \
    xcuserdata wheelhouse .benchmarks .webpack";

/// The last parts of the names of output, files and folders alike.
const OUTPUT_EXTENSIONS: &str = "log pid sock tmp cache swp swo stackdump \
    pyc pyo pyd class o a lib la lo so dylib dll exe gch pch rlib rmeta \
    beam hi elc wasm node jar war apk aab ipa whl egg gem nupkg vsix dSYM \
    egg-info dist-info tsbuildinfo js.map css.map d.ts.map min.js min.css \
    gcda gcno gcov lcov profraw profdata prof cpuprofile coverprofile \
    aux toc bbl blg fls fdb_latexmk synctex.gz";

const OUTPUT_NAMES: &str = "cover.out lcov.info nohup.out a.out .DS_Store Thumbs.db desktop.ini \
    next-env.d.ts CMakeCache.txt cmake_install.cmake compile_commands.json config.status tags TAGS";

/// Braces would cost ten times as much to match.
const OUTPUT_PATTERNS: &[&str] = &[
    "*.log.[0-9]*",
    "*.so.[0-9]*",
    "*.gen.*",
    "*.generated.*",
    ".coverage.*",
    "coverage.*",
    "junit*.xml",
    "*-debug.log*",
    "._*",
    ".*cache",
    ".pnp.*",
    "cmake-build-*",
    "bazel-*",
    ".venv*",
    "venv[-_0-9]*",
    "*[-_]cache",
];

/// Variants of the usual output folders, for names without an extension.
const OUTPUT_VARIANTS: &str = "{build[-_]*,dist[-_]*,target[-_]*,*[-_]build,*[-_]dist}";

/// Output whose last name alone is too common to go by.
const OUTPUT_PATHS: &[&str] = &[
    "**/public/{assets,packs,packs-test,vite,hot}/**",
    "**/storage/framework/**",
    "**/cypress/{videos,screenshots,downloads}/**",
    "**/.husky/_/**",
    "{.cargo/{registry,git},.m2/repository,.nuget/packages,.bun/install,go/pkg}/**",
];

/// Files by which tools mark a folder as theirs, whatever it is called.
const MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta"];

/// What a compiler writes beside its source, and the source's extensions.
const COMPILED_BESIDE: &[(&str, &[&str])] = &[
    (".d.ts", &["ts", "tsx"]),
    (".js", &["ts", "tsx", "coffee"]),
    (".css", &["scss", "sass", "less"]),
    (".c", &["pyx"]),
    (".d", &["c", "cc", "cpp"]),
    (".obj", &["c", "cc", "cpp"]),
    (".mo", &["po"]),
    (".pdf", &["tex"]),
];

/// How ELF and Mach-O programs begin.
const PROGRAM_MAGIC: &[&[u8; 4]] = &[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

/// Output folders that are taken for such beside a manifest even where git does not ignore them.
const BESIDE_MANIFEST: &[(&str, &str)] =
    &[("dist", "package.json"), ("coverage", "package.json"), ("target", "pom.xml")];

/// Whether an *ignored* file or folder is build output, a dependency folder, a cache or a log,
/// or lies in one. It never lists a folder.
pub fn is_rebuildable(cx: &Context, path: &Path) -> bool {
    let inside = below_top(cx, path);
    // Outside a project, `bin` is where people keep their own scripts.
    let in_project = path.starts_with(&cx.project.root) || cx.repos.containing(path).is_some();
    is_output_by_name(&os::to_text(inside))
        || (in_project && inside.iter().any(|name| name == "bin"))
        || is_surely_output(cx, path)
        || is_compiled(path)
}

/// Whether a file that git does *not* ignore is output all the same. That takes plainer signs,
/// since `src/build/new.rs` is somebody's work.
pub fn is_surely_output(cx: &Context, path: &Path) -> bool {
    let is_output = |above: &Path| {
        let name = os::to_text(above.file_name().unwrap_or_default());
        let is_built =
            |&(folder, manifest)| name == folder && above.with_file_name(manifest).exists();
        is_never_work(&name)
            || (above == path && has_output_name(&name))
            || BESIDE_MANIFEST.iter().any(is_built)
            || is_marked(cx, above)
    };
    path.ancestors().take(below_top(cx, path).iter().count()).any(is_output)
        || is_configured(cx, path)
}

fn is_marked(cx: &Context, folder: &Path) -> bool {
    let look = || folder.is_dir() && MARKERS.iter().any(|marker| folder.join(marker).exists());
    *cx.marked_folders.borrow_mut().entry(folder.into()).or_insert_with(look)
}

/// Names above the work tree say nothing: a project may well live in `~/build`.
fn below_top<'a>(cx: &Context, path: &'a Path) -> &'a Path {
    let repo = path.parent().and_then(|folder| cx.repos.containing(folder));
    let tops = [repo.as_ref().map(|repo| &repo.root), Some(&cx.project.root), Some(&cx.home)];
    tops.into_iter().flatten().find_map(|top| path.strip_prefix(top).ok()).unwrap_or(path)
}

/// Whether a folder of this name never holds anyone's work, such as `node_modules`, so that a
/// walk can skip it without asking git.
pub fn is_never_work(folder_name: &str) -> bool {
    listed(TOOL_FOLDERS, folder_name)
}

/// Whether the last name in `path` is such a folder's.
pub fn is_tool_folder(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(is_never_work)
}

/// Whether the config's `loss.rebuildable` covers the path or a folder above it.
pub fn is_configured(cx: &Context, path: &Path) -> bool {
    cx.is_covered_by(path, &cx.config().loss.rebuildable)
}

fn is_output_by_name(inside: &str) -> bool {
    let is_output = |name: &str| {
        is_never_work(name)
            || listed(OUTPUT_FOLDERS, name)
            || has_output_name(name)
            || (!name.contains('.') && fast_glob::glob_match(OUTPUT_VARIANTS, name))
            || lockfiles::named(name).is_some()
    };
    inside.split('/').any(is_output)
        || OUTPUT_PATHS.iter().any(|pattern| fast_glob::glob_match(pattern, format!("{inside}/")))
}

fn has_output_name(name: &str) -> bool {
    name.match_indices('.').any(|(dot, _)| listed(OUTPUT_EXTENSIONS, &name[dot + 1..]))
        || listed(OUTPUT_NAMES, name)
        || OUTPUT_PATTERNS.iter().any(|pattern| fast_glob::glob_match(pattern, name))
}

fn is_compiled(path: &Path) -> bool {
    let name = os::to_text(path);
    let has_source = COMPILED_BESIDE.iter().any(|(ending, sources)| {
        name.strip_suffix(ending).is_some_and(|stem| {
            sources.iter().any(|source| os::to_path(&format!("{stem}.{source}")).exists())
        })
    });
    let mut magic = [0; 4];
    has_source
        || (os::is_executable(path)
            && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && PROGRAM_MAGIC.contains(&&magic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_known_by_any_name_on_its_path() {
        for path in [
            "web/node_modules/pad/index.js",
            "target/debug/shop",
            "shop.egg-info/PKG-INFO",
            "server.log.3",
            "cmake-build-debug",
            "public/assets",
            "public/assets/app.css",
            ".eslintcache",
        ] {
            assert!(is_output_by_name(path), "{path}");
        }
    }

    #[test]
    fn data_and_settings_are_not_output() {
        for path in [
            ".env",
            ".env.test",
            ".env.local",
            "conf.d/site.conf",
            "build-notes.md",
            "data/users.csv",
            "dev.sqlite3",
            "terraform.tfstate",
            "public/uploads/a.png",
            "third_party/widget",
            "model.obj",
        ] {
            assert!(!is_output_by_name(path), "{path}");
        }
    }
}
