//! `hookkit detect`, on a small project of each shape.

use serde_json::Value;

use crate::support::Sandbox;

type Files<'a> = &'a [(&'a str, &'a str)];

const JEST: &str = r#"{"scripts": {"test": "jest"}}"#;
const PYTEST: &str = "def test_total():\n    assert True\n";
const CRATE: &str = "[package]\nname = \"shop\"\n";

fn detect(sandbox: &Sandbox) -> Value {
    sandbox.hookkit(&["detect", "--json"]).ok().json()
}

/// One list of the answer, as `what` for the top and `what @ root` elsewhere.
fn listed(stack: &Value, list: &str, what: &str) -> Vec<String> {
    let entry = |entry: &Value| {
        assert_ne!(entry["evidence"].as_str().unwrap(), "");
        match (entry[what].as_str().unwrap(), entry["root"].as_str().unwrap()) {
            (what, ".") => what.to_owned(),
            (what, root) => format!("{what} @ {root}"),
        }
    };
    stack[list].as_array().unwrap().iter().map(entry).collect()
}

#[track_caller]
fn assert_formatters(files: Files, expected: &[&str]) {
    assert_eq!(listed(&detect(&Sandbox::with_files(files)), "formatters", "tool"), expected);
}

#[track_caller]
fn assert_tests(files: Files, expected: &[&str]) {
    assert_eq!(listed(&detect(&Sandbox::with_files(files)), "tests", "command"), expected);
}

fn pre_commit(hook: &str) -> String {
    format!("repos:\n  - repo: local\n    hooks:\n      - {hook}\n")
}

#[test]
fn nothing_is_a_fine_answer() {
    let sandbox = Sandbox::with_files(&[("notes.md", "prettier black pytest"), ("a.py", "")]);
    let nothing = serde_json::json!({"formatters": [], "lockfiles": [], "tests": []});
    assert_eq!(detect(&sandbox), nothing);
    assert!(sandbox.hookkit(&["detect"]).ok().stdout.contains("Tests\n  none found"));
}

#[test]
fn each_formatter_is_known_by_its_own_files() {
    for (file, text, tool) in [
        ("biome.jsonc", "// ours\n{}", "biome"),
        (".oxfmtrc.json", "{}", "oxfmt"),
        ("dprint.json", "{}", "dprint"),
        ("prettier.config.mjs", "", "prettier"),
        ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#, "prettier"),
        ("deno.json", "{}", "deno"),
        ("requirements-dev.txt", "black==25.1", "black"),
        ("ruff.toml", "[format]", "ruff"),
        ("Cargo.toml", CRATE, "rustfmt"),
        ("go.mod", "module shop", "gofmt"),
        (".clang-format", "", "clang-format"),
        (".editorconfig", "[*.sh]\nswitch_case_indent = true", "shfmt"),
        ("Gemfile", "gem 'standard'", "standardrb"),
        (".rubocop.yml", "", "rubocop"),
        (".formatter.exs", "[]", "mix"),
        ("composer.json", r#"{"require-dev": {"laravel/pint": "1"}}"#, "pint"),
        (".php-cs-fixer.dist.php", "", "php-cs-fixer"),
        (".config/dotnet-tools.json", r#"{"tools": {"csharpier": {}}}"#, "csharpier"),
        ("build.gradle.kts", r#"id("org.jlleitschuh.gradle.ktlint")"#, "ktlint"),
        (".swift-format", "{}", "swift-format"),
        ("pubspec.yaml", "name: shop", "dart"),
        ("build.zig", "", "zig"),
        ("main.tf", "", "terraform"),
    ] {
        assert_formatters(&[(file, text)], &[tool]);
    }
}

#[test]
fn a_linter_is_not_a_formatter() {
    assert_formatters(&[("pyproject.toml", "[tool.ruff.lint]\nselect = ['E']")], &[]);
    assert_formatters(&[("ruff.toml", "line-length = 99"), ("Makefile", "l:\n\truff check")], &[]);
    assert_formatters(&[(".pre-commit-config.yaml", &pre_commit("id: ruff"))], &[]);
    assert_formatters(&[("biome.json", r#"{"formatter": {"enabled": false}}"#)], &[]);
    assert_formatters(&[("pyproject.toml", "[tool.isort]\nprofile = 'black'")], &[]);
    let lints = r#"{"scripts": {"lint": "biome lint"}, "devDependencies": {"prettier": "3"}}"#;
    assert_formatters(&[("biome.json", "{}"), ("package.json", lints)], &["prettier"]);
    let eslint = r#"{"devDependencies": {"eslint-config-prettier": "9"}}"#;
    assert_formatters(&[("package.json", eslint), ("deno.json", "{}")], &[]);
}

#[test]
fn a_script_or_a_hook_adopts_a_formatter() {
    let lints = ("pyproject.toml", "[tool.ruff.lint]");
    let hook = pre_commit("id: ruff-format");
    assert_formatters(&[lints, (".pre-commit-config.yaml", &hook)], &["ruff"]);
    assert_formatters(&[lints, ("scripts/lint", "${PREFIX}ruff format src")], &["ruff"]);
    assert_formatters(&[lints, ("Justfile", "fmt:\n  uv run black .")], &["black"]);
    let job = "jobs:\n  lint:\n    steps:\n      - run: shfmt -d .\n";
    assert_formatters(&[(".github/workflows/ci.yml", job)], &["shfmt"]);
    let docs = pre_commit("{id: blacken-docs, additional_dependencies: [black]}");
    assert_formatters(&[(".pre-commit-config.yaml", &docs)], &[]);
}

#[test]
fn the_formatter_that_is_run_beats_a_leftover() {
    let hook = pre_commit("id: ruff-format");
    let files = [("pyproject.toml", "[tool.black]"), (".pre-commit-config.yaml", &hook)];
    assert_formatters(&files, &["ruff"]);
    let library = r#"{"devDependencies": {"prettier": "3"}}"#;
    assert_formatters(&[("biome.json", "{}"), ("codegen/package.json", library)], &["biome"]);
}

#[test]
fn members_fold_into_the_formatter_above_them() {
    assert_formatters(
        &[
            (".prettierrc", "{}"),
            ("apps/site/.prettierrc", "{}"),
            ("apps/api/biome.json", "{}"),
            ("apps/api/old/.prettierrc", "{}"),
            ("core/Cargo.toml", "[workspace]"),
            ("core/parser/Cargo.toml", CRATE),
        ],
        &["prettier", "biome @ apps/api", "prettier @ apps/api/old", "rustfmt @ core"],
    );
    let hook = pre_commit("id: biome-check");
    let files = [(".pre-commit-config.yaml", &*hook), ("web/biome.json", "{}")];
    assert_formatters(&files, &["biome @ web"]);
}

#[test]
fn a_missing_program_is_said_to_be_missing() {
    let sandbox = Sandbox::with_files(&[("pint.json", "{}"), (".gitignore", "vendor")]);
    assert_eq!(detect(&sandbox)["formatters"][0]["installed"], false);
    assert!(
        sandbox.hookkit(&["detect"]).stdout.contains("pint.json; its program is not installed")
    );
    sandbox.write("vendor/bin/pint", "");
    sandbox.set_up("chmod +x vendor/bin/pint");
    assert_eq!(detect(&sandbox)["formatters"][0]["installed"], true);
}

#[test]
fn fixtures_examples_and_vendored_or_ignored_code_are_not_the_project() {
    let sandbox = Sandbox::with_files(&[(".gitignore", "/scratch\n/Cargo.lock"), ("uv.lock", "")]);
    let others = "examples/a tests/app runtime-tests/deno src/__fixtures__/b third_party/c node_modules/d scratch clone";
    for folder in others.split(' ').chain(["web"]) {
        sandbox.write(format!("{folder}/package.json"), JEST);
        sandbox.write(format!("{folder}/yarn.lock"), "");
        sandbox.write(format!("{folder}/.prettierrc"), "");
    }
    sandbox.write("Cargo.lock", "");
    sandbox.git(&["init", "-q", "clone"]);
    let stack = sandbox.hookkit(&["-C", "web", "detect", "--json"]).ok().json();
    assert_eq!(stack["lockfiles"], serde_json::json!(["uv.lock", "web/yarn.lock"]));
    assert_eq!(listed(&stack, "formatters", "tool"), ["prettier @ web"]);
    assert_eq!(listed(&stack, "tests", "command"), ["yarn test @ web"]);
}

#[test]
fn manifests_are_read_as_people_save_them_also_outside_git() {
    let sandbox = Sandbox::folder("shop");
    sandbox.write("package.json", "\u{feff}{\r\n\t\"scripts\": {\"test\": \"jest\"}\r\n}\r\n");
    sandbox.write("pyproject.toml", "\u{feff}[tool.black]\r\n");
    let utf16 = "\u{feff}pytest\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    sandbox.write("requirements.txt", utf16.collect::<Vec<_>>());
    sandbox.write("composer.json", "{ cut off");
    let stack = detect(&sandbox);
    assert_eq!(listed(&stack, "formatters", "tool"), ["black"]);
    assert_eq!(listed(&stack, "tests", "command"), ["npm test", "pytest"]);
    let note = sandbox.hookkit(&["detect"]).ok().stderr;
    assert!(note.starts_with("skipped composer.json: ") && note.contains("line 1"), "{note}");
}

#[test]
fn a_test_script_runs_under_the_projects_package_manager() {
    let script = ("package.json", JEST);
    assert_tests(&[script], &["npm test"]);
    assert_tests(&[script, ("package-lock.json", ""), ("pnpm-lock.yaml", "")], &["pnpm test"]);
    assert_tests(&[script, ("bun.lock", "")], &["bun run test"]);
    let declared = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test:unit": "jest"}}"#;
    assert_tests(&[("package.json", declared)], &["yarn run test:unit"]);
    assert_tests(&[("package.json", "{}"), ("bun.lock", ""), ("src/a.test.ts", "")], &["bun test"]);
    assert_tests(&[("package.json", "{}"), ("vitest.config.ts", "")], &["npx vitest run"]);
    assert_tests(&[("deno.json", r#"{"tasks": {"test": "deno test -A"}}"#)], &["deno task test"]);
    assert_tests(&[("deno.json", "{}"), ("mod_test.ts", "")], &["deno test"]);
}

#[test]
fn a_placeholder_or_a_watcher_is_not_the_test_command() {
    let none = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    assert_tests(&[("package.json", none)], &[]);
    let watches = r#"{"scripts": {"test": "jest --watch", "test:ci": "jest"}}"#;
    assert_tests(&[("package.json", watches)], &["npm run test:ci"]);
}

#[test]
fn a_workspace_script_covers_the_members_that_it_runs() {
    let with_root = |scripts: &str, expected: &[&str]| {
        let root = format!(r#"{{"workspaces": ["packages/*"], "scripts": {{{scripts}}}}}"#);
        let named = r#"{"name": "@shop/api", "scripts": {"test": "jest"}}"#;
        let members = [("packages/api/package.json", named), ("packages/ui/package.json", JEST)];
        assert_tests(&[("package.json", &root), members[0], members[1]], expected);
    };
    with_root(r#""test": "turbo run test""#, &["npm test"]);
    with_root(r#""test": "npm test -w @shop/api""#, &["npm test", "npm test @ packages/ui"]);
    with_root("", &["npm test @ packages/api", "npm test @ packages/ui"]);
    assert_tests(
        &[("package.json", JEST), ("site/package.json", JEST)],
        &["npm test", "npm test @ site"],
    );
}

#[test]
fn python_tests_run_in_the_projects_environment() {
    let config = ("pyproject.toml", "[tool.pytest.ini_options]");
    assert_tests(&[config], &["pytest"]);
    assert_tests(&[config, ("uv.lock", "")], &["uv run pytest"]);
    assert_tests(
        &[("pyproject.toml", "[tool.poetry]"), ("tests/test_a.py", PYTEST)],
        &["poetry run pytest"],
    );
    assert_tests(&[("pyproject.toml", "[tool.pdm.scripts]\ntest = 'pytest'")], &["pdm run test"]);
    let case = "import unittest\nclass A(unittest.TestCase): ...";
    assert_tests(&[("tests/test_a.py", case)], &["python -m unittest discover -s tests"]);
    assert_tests(&[("manage.py", ""), ("cart/tests.py", case)], &["python manage.py test"]);
    assert_tests(&[("pyproject.toml", "[project]\nname = 'shop'")], &[]);
    let workspace = ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['api']");
    let member = ("api/pyproject.toml", "[dependency-groups]\ndev = ['pytest']");
    assert_tests(&[workspace, member, ("api/tests/test_a.py", PYTEST)], &["uv run pytest @ api"]);
}

#[test]
fn each_toolchain_has_its_command() {
    let cases: &[(Files, &str)] = &[
        (&[("Cargo.toml", CRATE)], "cargo test"),
        (&[("go.mod", "")], "go test ./..."),
        (&[("Gemfile", ""), ("spec/spec_helper.rb", "")], "bundle exec rspec"),
        (&[("Gemfile", ""), ("bin/rails", ""), ("test/a_test.rb", "")], "bin/rails test"),
        (&[("Gemfile", ""), ("Rakefile", "Rake::TestTask.new")], "bundle exec rake test"),
        (&[("composer.json", r#"{"scripts": {"test": "phpunit"}}"#)], "composer test"),
        (&[("composer.json", "{}"), ("phpunit.xml.dist", "")], "vendor/bin/phpunit"),
        (&[("mix.exs", "apps_path: \"apps\""), ("apps/web/mix.exs", "")], "mix test"),
        (
            &[("pom.xml", "<modules>"), ("mvnw", ""), ("a/pom.xml", ""), ("a/src/test/A", "")],
            "./mvnw test",
        ),
        (&[("build.gradle.kts", ""), ("gradlew", "")], "./gradlew test"),
        (&[("build.gradle", ""), ("gradlew", ""), ("src/commonTest/A.kt", "")], "./gradlew check"),
        (&[("Shop.sln", ""), ("test/A.Tests/A.Tests.csproj", "")], "dotnet test"),
        (
            &[("Shop.sln", ""), ("Shop.All.sln", ""), ("a/a.csproj", "\"xunit\"")],
            "dotnet test Shop.sln",
        ),
        (&[("tests/Unit/Shop.Tests.csproj", "")], "dotnet test tests/Unit"),
        (&[("api/Api.sln", ""), ("api/tests/A.Tests.csproj", "")], "dotnet test @ api"),
        (&[("CMakeLists.txt", "enable_testing()")], "ctest --test-dir build"),
        (&[("meson.build", "test('a', a)")], "meson test -C build"),
        (&[("Package.swift", ".testTarget(name: \"A\")")], "swift test"),
        (&[("pubspec.yaml", "name: a"), ("test/a_test.dart", "")], "dart test"),
        (
            &[
                ("pubspec.yaml", "dependencies: {flutter: {}}"),
                ("test/a", ""),
                ("android/build.gradle", ""),
            ],
            "flutter test",
        ),
    ];
    for (files, command) in cases {
        assert_tests(files, &[command]);
    }
}

#[test]
fn crates_fold_into_their_workspace_and_go_modules_do_not() {
    let workspace = ("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nexclude = ['wasm']");
    let files = [workspace, ("crates/a/Cargo.toml", CRATE), ("wasm/Cargo.toml", CRATE)];
    assert_tests(&files, &["cargo test --workspace", "cargo test @ wasm"]);
    let files = [("go.mod", ""), ("sdk/go.mod", ""), ("sdk/a_test.go", ""), ("tools/go.mod", "")];
    assert_tests(&files, &["go test ./...", "go test ./... @ sdk"]);
}

#[test]
fn a_binding_or_a_helper_crate_counts_only_with_tests() {
    let binding = ("node/Cargo.toml", "[lib]\ncrate-type = ['cdylib']");
    let (core, helper) = (("core/Cargo.toml", CRATE), ("core/codegen/Cargo.toml", CRATE));
    assert_tests(&[binding, core, helper], &["cargo test @ core"]);
    assert_tests(&[binding, ("node/src/lib.rs", "#[test]\nfn a() {}")], &["cargo test @ node"]);
}

#[test]
fn a_task_stands_for_the_suites_that_it_runs() {
    let (go, web) = (("go.mod", ""), ("web/package.json", JEST));
    let backend = ("Makefile", "test: unit\nunit:\n\tgo test -race ./...\n");
    assert_tests(&[go, web, backend], &["make test", "npm test @ web"]);
    let both = ("justfile", "test:\n  go test ./...\n  cd web && npm test\n");
    assert_tests(&[go, web, both], &["just test"]);
    let mise = ("mise.toml", "[tasks.test]\nrun = 'go test ./...'");
    assert_tests(&[go, ("package.json", JEST), mise], &["mise run test", "npm test"]);
    assert_tests(&[go, ("Makefile", "check:\n\tgo vet\n\tgo test ./...")], &["make check"]);
    assert_tests(&[go, ("Makefile", "check:\n\tgo vet ./...")], &["go test ./..."]);
    assert_tests(&[go, ("scripts/test", "go test ./...")], &["./scripts/test"]);
    assert_tests(&[go, ("docs/Makefile", "test:\n\tsphinx-build .")], &["go test ./..."]);
}

#[test]
fn a_bazel_workspace_counts_only_with_tests() {
    let workspace = ("MODULE.bazel", "");
    assert_tests(&[workspace, ("BUILD", "cc_library(name = 'a')")], &[]);
    assert_tests(&[workspace, ("test/BUILD", "cc_test(name = 'a')")], &["bazel test //..."]);
}

#[test]
fn a_task_file_that_cannot_be_parsed_is_named() {
    let ran = Sandbox::with_files(&[("mise.toml", "[tasks.test")]).hookkit(&["detect"]).ok();
    assert!(ran.stderr.contains("skipped mise.toml"), "{ran:?}");
}
