//! Format on save, through the hook: first with a stand-in formatter, then with the real ones.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Answer, Sandbox, client};

/// Squeezes runs of spaces, and refuses a text that holds `(((`.
pub const SQUEEZE: &str = r#"text=$(cat)
case $text in *'((('*) echo 'syntax error' >&2; exit 2;; esac
printf '%s\n' "$text" | tr -s ' '"#;

pub fn project(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::with_files(&[&[(".gitignore", "node_modules\nvendor\n/ignored\n")], files].concat())
        .trusted()
}

pub fn install(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.repo.join(path), hookkit::os::permissions(0o755)).unwrap();
}

pub fn with_stand_in(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = project(&[&[(".prettierrc", "{}")], files].concat());
    install(&sandbox, "node_modules/.bin/prettier", SQUEEZE);
    sandbox
}

/// Both hooks of a tool call, with `effect` between them.
pub fn call(
    sandbox: &Sandbox,
    mut fields: Value,
    response: Value,
    effect: impl FnOnce(),
) -> Answer {
    sandbox.hook("PreToolUse", fields.clone());
    effect();
    fields["tool_response"] = response;
    sandbox.hook("PostToolUse", fields)
}

pub fn write(sandbox: &Sandbox, path: impl AsRef<Path>, text: &str) -> Answer {
    let path = sandbox.repo.join(path);
    let response = json!({"filePath": path, "originalFile": fs::read_to_string(&path).ok()});
    let fields = json!({"tool_name": "Write", "tool_input": {"file_path": path, "content": text}});
    call(sandbox, fields, response, || sandbox.write(&path, text))
}

/// The file as a Write of `text` leaves it.
pub fn saved(sandbox: &Sandbox, path: impl AsRef<Path>, text: &str) -> String {
    write(sandbox, &path, text);
    sandbox.read(path)
}

/// A Bash call of the test's own, which changes only the sandbox.
pub fn shell(sandbox: &Sandbox, command: &str) -> Answer {
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    call(sandbox, fields, json!({"stdout": "", "stderr": ""}), || sandbox.set_up(command))
}

pub fn stop(sandbox: &Sandbox) -> Answer {
    sandbox.hook("Stop", json!({"last_assistant_message": "What next?", "stop_hook_active": false}))
}

#[test]
fn an_edited_file_is_formatted_and_keeps_its_mode() {
    let sandbox = with_stand_in(&[("a.js", "a b\n"), ("other.js", "a  b\n")]);
    sandbox.set_up("chmod 750 a.js");
    let answer = write(&sandbox, "a.js", "a   c\n");
    assert!(answer.to_agent().contains("a.js"), "{answer:?}");
    assert_eq!([sandbox.read("a.js"), sandbox.read("other.js")], ["a c\n", "a  b\n"]);
    assert_eq!(hookkit::os::mode(&sandbox.repo.join("a.js").metadata().unwrap()), 0o750);
    assert_eq!(write(&sandbox, "a.js", "a d\n").0, Value::Null);
}

#[test]
fn nothing_runs_untrusted_or_switched_off() {
    let untrusted = Sandbox::with_files(&[(".prettierrc", "{}")]);
    let off = with_stand_in(&[(".claude/hookkit.toml", "[rules]\nformat = 'off'")]);
    let unlisted = with_stand_in(&[(".claude/hookkit.toml", "[[formatter]]\ntool = 'gofmt'")]);
    for sandbox in [untrusted, off, unlisted, project(&[])] {
        install(&sandbox, "node_modules/.bin/prettier", SQUEEZE);
        assert_eq!(saved(&sandbox, "a.js", "a  b\n"), "a  b\n");
    }
}

#[test]
fn the_config_can_name_a_formatter_that_nothing_else_shows() {
    let config = "[[formatter]]\ntool = 'prettier'\nroot = 'web'";
    let sandbox = project(&[(".claude/hookkit.toml", config)]);
    install(&sandbox, "node_modules/.bin/prettier", SQUEEZE);
    assert_eq!(saved(&sandbox, "web/src/a.js", "a  b\n"), "a b\n");
    assert_eq!(saved(&sandbox, "a.js", "a  b\n"), "a  b\n");
}

#[test]
fn a_legacy_file_stays_as_it_is_also_when_moved() {
    let sandbox = with_stand_in(&[("old.js", "a  b\n")]);
    assert_eq!(saved(&sandbox, "old.js", "a  b\nc  d\n"), "a  b\nc  d\n");
    shell(&sandbox, "mv old.js new.js");
    assert_eq!(sandbox.read("new.js"), "a  b\nc  d\n");
}

#[test]
fn a_syntax_error_is_left_and_the_edit_that_mends_it_is_formatted() {
    let sandbox = with_stand_in(&[("a.js", "a b\n")]);
    assert!(
        write(&sandbox, "a.js", "a  (((\n").to_user().contains("prettier failed: syntax error")
    );
    assert_eq!(sandbox.read("a.js"), "a  (((\n");
    assert_eq!(saved(&sandbox, "a.js", "a  c\n"), "a c\n");
}

#[test]
fn a_formatter_that_misbehaves_leaves_the_file() {
    let sandbox = with_stand_in(&[]);
    for (name, script) in [
        ("silent.js", "true"),
        ("dies.js", "echo a; exit 1"),
        ("logs.js", "echo loading config; cat"),
        ("hangs.js", "echo a; sleep 600"),
    ] {
        install(&sandbox, "node_modules/.bin/prettier", script);
        assert_eq!(saved(&sandbox, name, "a  b\n"), "a  b\n", "{name}");
    }
    let sandbox = project(&[("biome.json", "{}")]);
    install(
        &sandbox,
        "node_modules/.bin/biome",
        r#"for file; do :; done; echo half > "$file"; exit 1"#,
    );
    assert_eq!(saved(&sandbox, "in-place.js", "a  b\n"), "a  b\n");
}

#[test]
fn a_save_made_while_the_formatter_runs_is_kept() {
    let sandbox = with_stand_in(&[]);
    install(&sandbox, "node_modules/.bin/prettier", &format!("{SQUEEZE}\necho mine > a.js"));
    assert_eq!(saved(&sandbox, "a.js", "a  b\n"), "mine\n");
}

#[test]
fn only_the_projects_own_source_is_formatted() {
    let sandbox = with_stand_in(&[]);
    sandbox.git(&["init", "-q", "clone"]);
    sandbox.write("clone/.prettierrc", "{}");
    sandbox.write("../.prettierrc", "{}");
    for path in ["ignored/a.js", "clone/a.js", "../a.js", "pnpm-lock.yaml", "a.min.js", "a.txt"] {
        assert_eq!(saved(&sandbox, path, "a  b\n"), "a  b\n", "{path}");
    }
    let conflict = "<<<<<<< ours\na  b\n=======\n>>>>>>> theirs\n";
    assert_eq!(saved(&sandbox, "a.md", conflict), conflict);
    let data = "a  b\n".repeat(1 << 19);
    assert!(saved(&sandbox, "data.json", &data) == data);
    shell(&sandbox, "echo 'a  b' > frozen.js; chmod a-w frozen.js");
    assert_eq!(sandbox.read("frozen.js"), "a  b\n");
    shell(&sandbox, r"printf 'caf\351  b\n' > latin.js");
    assert_eq!(fs::read(sandbox.repo.join("latin.js")).unwrap(), b"caf\xe9  b\n");
}

#[test]
fn what_git_brings_in_is_not_an_edit() {
    let sandbox = with_stand_in(&[]);
    sandbox.set_up(
        "git switch -qc old; echo 'a  b' > a.js; git add .; git commit -qm a; git switch -q main",
    );
    for git in ["git switch -q old", "git switch -q main", "git cherry-pick -n old"] {
        assert_eq!(shell(&sandbox, git).0, Value::Null, "{git}");
    }
    assert_eq!(sandbox.read("a.js"), "a  b\n");
}

#[test]
fn a_fresh_worktree_uses_the_main_checkouts_copy() {
    let sandbox = with_stand_in(&[]);
    sandbox.git(&["worktree", "add", "-q", "../feature"]);
    assert_eq!(saved(&sandbox, sandbox.repo.with_file_name("feature/a.js"), "a  b\n"), "a b\n");
}

#[test]
fn uncommitted_code_in_a_config_holds_the_formatter_back() {
    let committed = [("prettier.config.js", "require('./style')"), ("style.js", "")];
    for (path, text) in [
        ("prettier.config.js", "run()"),
        ("style.js", "run()"),
        ("src/.prettierrc.mjs", "run()"),
        (".prettierrc", r#"{"plugins": ["./mine.js"]}"#),
        ("package.json", r#"{"prettier": "./mine.js"}"#),
    ] {
        let sandbox = with_stand_in(&committed);
        sandbox.write(path, text);
        assert!(write(&sandbox, "src/a.js", "a  b\n").to_user().contains(path), "{path}");
        assert_eq!(sandbox.read("src/a.js"), "a  b\n");
        sandbox.commit();
        assert_eq!(saved(&sandbox, "src/b.js", "a  b\n"), "a b\n");
    }
}

#[test]
fn outside_git_only_a_config_without_code_is_used() {
    let sandbox = Sandbox::folder("shop").trusted();
    install(&sandbox, "node_modules/.bin/prettier", SQUEEZE);
    sandbox.write(".prettierrc", "{}");
    assert_eq!(saved(&sandbox, "a.js", "a  b\n"), "a b\n");
    sandbox.write("prettier.config.js", "run()");
    assert_eq!(saved(&sandbox, "b.js", "a  b\n"), "a  b\n");
}

#[test]
fn uncommitted_settings_do_not_hold_it_back() {
    let sandbox = with_stand_in(&[("package.json", r#"{"prettier": "@shop/style"}"#)]);
    sandbox.write("package.json", r#"{"prettier": "@shop/style", "version": "2"}"#);
    sandbox.write(".prettierrc", r#"{"semi": false}"#);
    assert_eq!(saved(&sandbox, "a.js", "a  b\n"), "a b\n");
}

#[test]
fn a_formatter_that_removes_imports_waits_for_the_turns_end() {
    let sandbox = project(&[("pint.json", r#"{"exclude": ["old"]}"#), ("a.php", "a b\n")]);
    let script = r#"text=$(tr -s ' ' < "$2"); echo "$text" > "$2""#;
    install(&sandbox, "vendor/bin/pint", script);
    for path in ["a.php", "theirs.php", "old/a.php", "old.blade.php"] {
        assert_eq!(saved(&sandbox, path, "a  c\n"), "a  c\n");
    }
    assert_eq!(saved(&sandbox, "a.php", "a  d\n"), "a  d\n");
    sandbox.write("theirs.php", "by  hand\n");
    assert_eq!(stop(&sandbox).0, json!({"systemMessage": "hookkit formatted a.php."}));
    let texts = ["a.php", "theirs.php", "old/a.php"].map(|path| sandbox.read(path));
    assert_eq!(texts, ["a d\n", "by  hand\n", "a  c\n"]);
    assert_eq!(
        sandbox.git(&["status", "--short"]),
        " M a.php\n?? old.blade.php\n?? old/\n?? theirs.php\n"
    );
}

#[test]
fn mix_starts_in_its_project_and_keeps_to_its_inputs() {
    let config = r#"[inputs: ["*.exs", "{lib,test}/**/*.{ex,exs}"], subdirectories: ["db"]]"#;
    let sandbox =
        project(&[("mix.exs", ""), (".formatter.exs", config), ("db/.formatter.exs", "[]")]);
    install(&sandbox, "vendor/bin/mix", &format!("test -f mix.exs || exit 1\n{SQUEEZE}"));
    assert_eq!(saved(&sandbox, "lib/a.ex", "a  b\n"), "a b\n");
    assert_eq!(saved(&sandbox, "db/a.exs", "a  b\n"), "a b\n");
    assert_eq!(saved(&sandbox, "priv/a.ex", "a  b\n"), "a  b\n");
}

#[test]
fn a_missing_program_is_reported_once() {
    let sandbox = project(&[("pint.json", "{}")]);
    assert!(write(&sandbox, "a.php", "a\n").to_user().contains("pint is not installed"));
    assert_eq!(write(&sandbox, "b.php", "a\n").0, Value::Null);
}

#[test]
#[ignore = "needs the client"]
fn the_agents_next_edit_works() {
    let sandbox = with_stand_in(&[("a.js", "one two\n")]).installed();
    let played = sandbox.client().play(&[
        client::read("a.js"),
        client::edit("a.js", "two", "two   three"),
        client::edit("a.js", "three", "three   four"),
        client::bash("echo 'five   six' >> a.js"),
        client::edit("a.js", "six", "six   seven"),
    ]);
    assert!(played.calls.iter().all(|call| !call.is_error), "{:?}", played.calls);
    assert_eq!(sandbox.read("a.js"), "one two three four\nfive six seven\n");
}

/// A required formatter: its set-up, in which it ignores `gen/` if it can, and a text that has an
/// unused import, before and after.
struct Real {
    files: &'static [(&'static str, &'static str)],
    ignores_gen: bool,
    extension: &'static str,
    untidy: &'static str,
    tidy: &'static str,
}

const BIOME: Real = Real {
    files: &[("biome.json", r#"{"files": {"includes": ["**", "!gen"]}}"#)],
    ignores_gen: true,
    extension: "ts",
    untidy: "import {a} from 'b'\nlet  x='✔'\n",
    tidy: "import { a } from \"b\";\nlet x = \"✔\";\n",
};
const PRETTIER: Real =
    Real { files: &[(".prettierrc", "{}"), (".prettierignore", "gen")], ..BIOME };
const RUFF: Real = Real {
    files: &[("ruff.toml", "fix = true\nextend-exclude = ['gen']\n[format]")],
    ignores_gen: true,
    extension: "py",
    untidy: "import os\nx  =1\n",
    tidy: "import os\n\nx = 1\n",
};
const BLACK: Real = Real {
    files: &[("pyproject.toml", "[tool.black]\nextend-exclude = '''\n/(\n gen # ours\n)/\n'''")],
    ..RUFF
};
const RUSTFMT: Real = Real {
    files: &[("Cargo.toml", "[package]\nedition = '2021'"), ("rustfmt.toml", "ignore = ['gen']")],
    ignores_gen: true,
    extension: "rs",
    untidy: "mod legacy;\nuse std::fs;\nasync fn  x(){}\n",
    tidy: "mod legacy;\nuse std::fs;\nasync fn x() {}\n",
};
const GOFMT: Real = Real {
    files: &[("go.mod", "module shop")],
    ignores_gen: false,
    extension: "go",
    untidy: "package a\nimport \"os\"\nvar  x=1\n",
    tidy: "package a\n\nimport \"os\"\n\nvar x = 1\n",
};

fn modules_holding(program: &str) -> PathBuf {
    let program = hookkit::env::find_program(program).unwrap().canonicalize().unwrap();
    program.ancestors().find(|folder| folder.ends_with("node_modules")).unwrap().to_path_buf()
}

fn assert_formats_on_save(real: &Real) {
    let Real { untidy, tidy, .. } = *real;
    let name = |stem: &str| format!("{stem}.{}", real.extension);
    let (edited, legacy) = (name("edited"), name("legacy"));
    let sandbox = project(&[real.files, &[(&edited, tidy), (&legacy, untidy)]].concat());

    assert_eq!(saved(&sandbox, &edited, untidy), tidy);
    assert_eq!(sandbox.git(&["status", "--short", "--ignored"]), "", "it touched another file");
    assert_eq!(saved(&sandbox, name("-n [id] $x"), untidy), tidy);
    let longer = format!("{untidy}\n\n");
    assert_eq!(saved(&sandbox, &legacy, &longer), longer);
    assert_eq!(saved(&sandbox, name("ignored/a"), untidy), untidy);
    assert_eq!(saved(&sandbox, name("gen/a"), untidy) == untidy, real.ignores_gen);

    let broken = format!("{untidy}(((\n");
    assert_eq!(saved(&sandbox, &edited, &broken), broken);
    assert_eq!(saved(&sandbox, &edited, untidy), tidy);

    shell(&sandbox, &format!("sed -i.orig 's/x /y    /; s/x(/  y(/' {edited}"));
    assert_eq!(sandbox.read(&edited), tidy.replace('x', "y"));
    let script = format!("open('{edited}', 'w').write(open('{legacy}').read())");
    shell(&sandbox, &format!("python3 - <<'EOF'\n{script}\nEOF"));
    assert_eq!(sandbox.read(&edited), tidy);
}

#[test]
#[ignore = "needs Biome and python3"]
fn real_biome() {
    assert_formats_on_save(&BIOME);
}

#[test]
#[ignore = "needs Prettier and python3"]
fn real_prettier() {
    assert_formats_on_save(&PRETTIER);
}

#[test]
#[ignore = "needs Ruff and python3"]
fn real_ruff() {
    assert_formats_on_save(&RUFF);
}

#[test]
#[ignore = "needs Black and python3"]
fn real_black() {
    assert_formats_on_save(&BLACK);
}

#[test]
#[ignore = "needs rustfmt and python3"]
fn real_rustfmt() {
    assert_formats_on_save(&RUSTFMT);
}

#[test]
#[ignore = "needs gofmt and python3"]
fn real_gofmt() {
    assert_formats_on_save(&GOFMT);
}

#[test]
#[ignore = "needs Biome and Prettier"]
fn real_monorepo_gives_each_file_its_nearest_formatter() {
    let root = [(".prettierrc", r#"{"semi": false}"#), (".prettierignore", "gen")];
    let members = [("api/biome.json", "{}"), ("web/.prettierrc", r#"{"tabWidth": 8}"#)];
    let sandbox = project(&[root, members].concat());
    let untidy = "if(a){b()}\n";
    assert_eq!(saved(&sandbox, "a.js", untidy), "if (a) {\n  b()\n}\n");
    assert_eq!(saved(&sandbox, "api/a.js", untidy), "if (a) {\n\tb();\n}\n");
    assert_eq!(saved(&sandbox, "web/a.js", untidy), "if (a) {\n        b();\n}\n");
    assert_eq!(saved(&sandbox, "web/gen/a.js", untidy), untidy);
    assert_eq!(saved(&sandbox, "api/a.md", "*  a\n"), "- a\n");
}

#[test]
#[ignore = "needs Biome"]
fn real_biome_member_inherits_from_the_root() {
    let sandbox = project(&[
        (
            "biome.json",
            r#"{"formatter": {"indentStyle": "space"}, "files": {"includes": ["**", "!ui/gen"]}}"#,
        ),
        ("api/biome.json", r#"{"root": false, "extends": "//", "formatter": {"indentWidth": 4}}"#),
        ("ui/package.json", r#"{"scripts": {"lint": "biome check"}}"#),
    ]);
    let untidy = "if(a){b()}\n";
    assert_eq!(saved(&sandbox, "api/a.js", untidy), "if (a) {\n    b();\n}\n");
    assert_eq!(saved(&sandbox, "ui/a.js", untidy), "if (a) {\n  b();\n}\n");
    assert_eq!(saved(&sandbox, "ui/gen/a.js", untidy), untidy);
}

#[test]
#[ignore = "needs Prettier and its organize-imports plugin"]
fn real_import_outlives_the_edit_that_adds_it() {
    let config = r#"{"plugins": ["prettier-plugin-organize-imports"]}"#;
    let sandbox = project(&[(".prettierrc", config)]);
    hookkit::os::symlink(&modules_holding("prettier"), &sandbox.repo.join("node_modules")).unwrap();
    let imports = "import {a, unused} from 'b'\n";
    assert_eq!(saved(&sandbox, "a.ts", imports), imports);
    write(&sandbox, "a.ts", &format!("{imports}a( )\n"));
    stop(&sandbox);
    assert_eq!(sandbox.read("a.ts"), "import { a } from \"b\";\na();\n");
}

#[test]
#[ignore = "needs Black"]
fn real_pre_commit_hook_sets_the_style_and_the_files() {
    let hook = "{id: black, args: [-S, --line-length=20], exclude: ^old/}";
    let config = format!("repos: [{{repo: x, hooks: [{hook}]}}]");
    let sandbox = project(&[(".pre-commit-config.yaml", &config)]);
    let untidy = "x = ['abcdef', 'abcdef']\n";
    assert_eq!(saved(&sandbox, "a.py", untidy), "x = [\n    'abcdef',\n    'abcdef',\n]\n");
    assert_eq!(saved(&sandbox, "old/a.py", untidy), untidy);
}

#[test]
#[ignore = "needs rustfmt"]
fn real_rustfmt_takes_the_workspaces_edition_and_config() {
    let sandbox = project(&[
        ("Cargo.toml", "[workspace.package]\nedition = '2021'"),
        ("rustfmt.toml", "hard_tabs = true"),
        ("new/Cargo.toml", "[package]\nedition.workspace = true"),
        ("old/Cargo.toml", "[package]"),
    ]);
    assert_eq!(saved(&sandbox, "new/a.rs", "async fn a(){b;}"), "async fn a() {\n\tb;\n}\n");
    assert_eq!(saved(&sandbox, "old/a.rs", "fn async( ){}"), "fn async() {}\n");
}

#[test]
#[ignore = "needs dprint and its JSON plugin"]
fn real_dprint_downloads_no_plugin() {
    let config = |plugin: &str| json!({"plugins": [plugin]}).to_string();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    for scheme in ["http", "https"] {
        let address = format!("{scheme}://{}/json.wasm", server.local_addr().unwrap());
        let sandbox = project(&[("dprint.json", &config(&address))]);
        let answer = write(&sandbox, "a.json", "[1,2]");
        assert!(answer.to_user().contains("dprint failed"), "{answer:?}");
        assert!(server.accept().is_err(), "it connected");
    }
    let plugin = modules_holding("dprint").join("@dprint/json/plugin.wasm");
    let sandbox = project(&[("dprint.json", &config(plugin.to_str().unwrap()))]);
    // Compiling the plugin can take longer than a formatter is given.
    sandbox.set_up("dprint output-file-paths");
    assert_eq!(saved(&sandbox, "a.json", "[1,2]"), "[1, 2]\n");
}
