//! A row for each formatter. Of two that a folder has adopted, the earlier gets the files that
//! both handle.

use super::adoption::Sign::{
    Dependency, PythonPackage, Requirement, Section, Setting, Shared, Toolchain,
};
use super::code::Loader::{Data, Key, Program};
use super::{Language, Tool, adoption, settings};
use crate::stack::commands::DENO_FILES;

pub(super) const BIOME_COMMANDS: &str =
    "biome format, biome check, biome ci, biome-format, biome-check, biome-ci";
/// The last is how a workflow tells Ruff's GitHub action to format.
pub(super) const RUFF_COMMANDS: &str = "ruff format, ruff-format, args format";

const PRETTIER_EXTENSIONS: &str = "js jsx mjs cjs ts tsx mts cts json jsonc json5 css scss less \
    html vue svelte astro md mdx yaml yml graphql gql";
/// Offences that are not about layout stay, and must not count as a failure.
const RUBOCOP_ARGUMENTS: &str =
    "--fix-layout --force-exclusion --fail-level=error --cache=false --stderr --stdin={}";
const JVM_BUILD_FILES: &str = "build.gradle build.gradle.kts pom.xml";

const PLAIN: Tool = Tool {
    name: "",
    language: Language::Other,
    extensions: "",
    programs: "",
    through_stdin: None,
    in_place: None,
    commands: "",
    style_options: "",
    configs: "",
    signs: &[],
    declined: |_| false,
    loaders: &[],
    settings: |_, _, _| {},
};

pub static TOOLS: &[Tool] = &[
    Tool {
        name: "biome",
        language: Language::Web,
        extensions: "js jsx mjs cjs ts tsx mts cts json jsonc css graphql gql vue svelte astro",
        programs: "biome",
        through_stdin: Some("format --stdin-file-path={}"),
        // On stdin it formats files in folders that its config leaves out.
        in_place: Some("format --write --no-errors-on-unmatched --files-ignore-unknown=true {}"),
        commands: BIOME_COMMANDS,
        configs: "biome.json biome.jsonc .biome.json .biome.jsonc",
        signs: &[Dependency("package.json", "/devDependencies/@biomejs~1biome")],
        declined: adoption::biome_declined,
        ..PLAIN
    },
    Tool {
        name: "oxfmt",
        language: Language::Web,
        extensions: PRETTIER_EXTENSIONS,
        programs: "oxfmt",
        through_stdin: Some("--stdin-filepath={}"),
        commands: "oxfmt",
        configs: ".oxfmtrc.* oxfmt.config.*",
        signs: &[Dependency("package.json", "/devDependencies/oxfmt")],
        loaders: &[Program("oxfmt.config.*")],
        ..PLAIN
    },
    Tool {
        name: "dprint",
        language: Language::Web,
        extensions: "js jsx mjs cjs ts tsx mts cts json jsonc css scss less html vue svelte astro \
            md yaml yml toml graphql gql",
        programs: "dprint",
        through_stdin: Some("fmt --stdin {}"),
        commands: "dprint fmt, dprint check",
        configs: "dprint.json dprint.jsonc .dprint.json .dprint.jsonc",
        loaders: &[Data("dprint.json* .dprint.json*", "plugins extends")],
        settings: settings::dprint,
        ..PLAIN
    },
    Tool {
        name: "prettier",
        language: Language::Web,
        extensions: PRETTIER_EXTENSIONS,
        programs: "prettier",
        through_stdin: Some("--ignore-unknown --stdin-filepath={}"),
        commands: "prettier, pretty-quick",
        style_options: "--single-quote --no-semi --use-tabs --tab-width= --print-width= \
            --trailing-comma= --prose-wrap=",
        configs: ".prettierrc* prettier.config.*",
        signs: &[
            Section("package.json", "/prettier"),
            Dependency("package.json", "/devDependencies/prettier"),
        ],
        loaders: &[
            Program("prettier.config.* .prettierrc.*js .prettierrc.*ts"),
            Data(".prettierrc*", "plugins"),
            Key("package.json package.yaml", "prettier"),
        ],
        settings: settings::prettier,
        ..PLAIN
    },
    Tool {
        name: "deno",
        language: Language::Web,
        extensions: "js jsx mjs cjs ts tsx mts cts json jsonc css scss less html md yaml yml",
        programs: "deno",
        // On stdin it has no file name to hold against `exclude`.
        in_place: Some("fmt --quiet --permit-no-files {}"),
        commands: "deno fmt",
        signs: &[Section(DENO_FILES, "/fmt"), Toolchain(DENO_FILES)],
        declined: adoption::deno_declined,
        ..PLAIN
    },
    Tool {
        name: "black",
        language: Language::Python,
        extensions: "py pyi",
        programs: "black",
        through_stdin: Some("--quiet --stdin-filename={} -"),
        commands: "black, black-jupyter",
        style_options: "-l= --line-length= -S --skip-string-normalization -C \
            --skip-magic-trailing-comma --preview",
        signs: &[Section("pyproject.toml", "/tool/black"), PythonPackage("black")],
        settings: settings::black,
        ..PLAIN
    },
    Tool {
        name: "ruff",
        language: Language::Python,
        extensions: "py pyi",
        programs: "ruff",
        through_stdin: Some("format --no-cache --force-exclude --stdin-filename={}"),
        commands: RUFF_COMMANDS,
        style_options: "--line-length= --preview",
        signs: &[
            Section("pyproject.toml", "/tool/ruff/format"),
            Section("ruff.toml .ruff.toml", "/format"),
            Shared("pyproject.toml", "/tool/ruff"),
            Shared("ruff.toml .ruff.toml", ""),
        ],
        declined: adoption::ruff_declined,
        ..PLAIN
    },
    Tool {
        name: "rustfmt",
        extensions: "rs",
        programs: "rustfmt",
        // Given a path, it would follow `mod` into other files.
        through_stdin: Some("--emit=stdout"),
        configs: "rustfmt.toml .rustfmt.toml",
        signs: &[Toolchain("Cargo.toml")],
        loaders: &[Data("rust-toolchain*", "path")],
        settings: settings::rustfmt,
        ..PLAIN
    },
    Tool {
        name: "gofmt",
        extensions: "go",
        programs: "gofmt",
        through_stdin: Some(""),
        signs: &[Toolchain("go.mod go.work")],
        ..PLAIN
    },
    Tool {
        name: "clang-format",
        extensions: "c h cc cpp cxx hh hpp hxx cu cuh m mm",
        programs: "clang-format",
        through_stdin: Some("--style=file --fallback-style=none --assume-filename={}"),
        // On stdin it does not heed `.clang-format-ignore`.
        in_place: Some("--style=file --fallback-style=none -i {}"),
        configs: ".clang-format _clang-format",
        ..PLAIN
    },
    Tool {
        name: "shfmt",
        extensions: "sh bash bats",
        programs: "shfmt",
        through_stdin: Some("--apply-ignore --filename={}"),
        commands: "shfmt",
        style_options: "-i= --indent= -bn --binary-next-line -ci --case-indent -sr \
            --space-redirects -kp --keep-padding -fn --func-next-line",
        signs: &[Setting(
            ".editorconfig",
            "shell_variant binary_next_line switch_case_indent space_redirects function_next_line",
        )],
        ..PLAIN
    },
    Tool {
        name: "standardrb",
        language: Language::Ruby,
        extensions: "rb rake gemspec",
        programs: "standardrb",
        through_stdin: Some(RUBOCOP_ARGUMENTS),
        commands: "standardrb, standard:fix",
        configs: ".standard.yml",
        signs: &[Requirement("Gemfile *.gemspec", "standard standardrb")],
        loaders: &[Data(".standard.yml", "plugins extend_config")],
        ..PLAIN
    },
    Tool {
        name: "rubocop",
        language: Language::Ruby,
        extensions: "rb rake gemspec",
        programs: "rubocop",
        through_stdin: Some(RUBOCOP_ARGUMENTS),
        configs: ".rubocop.yml",
        declined: adoption::rubocop_declined,
        // Its YAML goes through ERB first.
        loaders: &[Program(".rubocop .rubocop*.yml")],
        ..PLAIN
    },
    Tool {
        name: "mix",
        extensions: "ex exs heex",
        programs: "mix",
        through_stdin: Some("format --stdin-filename={} -"),
        configs: ".formatter.exs",
        loaders: &[Program(".formatter.exs mix.exs config/config.exs")],
        settings: settings::mix,
        ..PLAIN
    },
    Tool {
        name: "pint",
        language: Language::Php,
        extensions: "php",
        programs: "pint",
        in_place: Some("--quiet {}"),
        commands: "pint",
        configs: "pint.json",
        signs: &[Dependency("composer.json", "/require-dev/laravel~1pint")],
        settings: settings::pint,
        ..PLAIN
    },
    Tool {
        name: "php-cs-fixer",
        language: Language::Php,
        extensions: "php",
        programs: "php-cs-fixer",
        in_place: Some("fix --quiet --no-interaction --using-cache=no --path-mode=intersection {}"),
        commands: "php-cs-fixer",
        configs: ".php-cs-fixer.php .php-cs-fixer.dist.php",
        loaders: &[Program(".php-cs-fixer*.php")],
        settings: settings::removes_imports,
        ..PLAIN
    },
    Tool {
        name: "csharpier",
        extensions: "cs",
        programs: "csharpier, dotnet csharpier",
        in_place: Some("format --no-cache {}"),
        commands: "csharpier, dotnet-csharpier",
        configs: ".csharpierrc* .csharpierignore",
        signs: &[
            Dependency(".config/dotnet-tools.json dotnet-tools.json", "/tools/csharpier"),
            Requirement("Directory.*.props *.csproj", "csharpier"),
        ],
        ..PLAIN
    },
    Tool {
        name: "ktlint",
        extensions: "kt kts",
        programs: "ktlint",
        through_stdin: Some("--format --log-level=none --stdin --stdin-path={}"),
        commands: "ktlint, ktlintCheck, ktlintFormat",
        signs: &[
            Requirement(JVM_BUILD_FILES, "ktlint ktlint-gradle ktlint-maven-plugin kotlinter"),
            Setting(".editorconfig", "ktlint_code_style"),
        ],
        settings: settings::removes_imports,
        ..PLAIN
    },
    Tool {
        name: "swift-format",
        extensions: "swift",
        programs: "swift-format, swift format",
        through_stdin: Some("format --assume-filename={}"),
        // It holds only the paths that it is given against `.swift-format-ignore`.
        in_place: Some("format --in-place {}"),
        commands: "swift-format, swift format",
        configs: ".swift-format",
        ..PLAIN
    },
    Tool {
        name: "dart",
        extensions: "dart",
        programs: "dart",
        through_stdin: Some("format --stdin-name={}"),
        signs: &[Toolchain("pubspec.yaml")],
        ..PLAIN
    },
    Tool {
        name: "zig",
        extensions: "zig",
        programs: "zig",
        through_stdin: Some("fmt --stdin"),
        signs: &[Toolchain("build.zig")],
        ..PLAIN
    },
    Tool {
        name: "terraform",
        extensions: "tf tfvars",
        programs: "terraform, tofu",
        // It prints warnings about its own settings on stdout, among the formatted text.
        in_place: Some("fmt -list=false {}"),
        signs: &[Toolchain("*.tf")],
        ..PLAIN
    },
];
