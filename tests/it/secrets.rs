//! The `secrets` check.

use serde_json::{Value, json};

use crate::support::{Answer, HOOKKIT, Sandbox, run};

fn call(sandbox: &Sandbox, tool: &str, input: Value) -> Answer {
    sandbox.hook("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
}

fn read(sandbox: &Sandbox, path: &str) -> Answer {
    call(sandbox, "Read", json!({"file_path": sandbox.repo.join(path)}))
}

/// Put together here, so that no scanner takes this file for a leak.
pub fn token() -> String {
    ["ghp", "_", "q7Wm2Zk5Rb3TxH6nC4", "vJlPdG9sYe8Ua1Fo0i"].concat()
}

#[test]
fn shell_cases() {
    Sandbox::fixture().assert_cases("secrets");
}

#[test]
fn a_token_in_the_environment_may_be_used_but_not_printed() {
    let sandbox = Sandbox::with_files(&[]);
    for (command, expected) in [
        ("echo $GH_TOKEN", "ask"),
        ("printenv GH_TOKEN", "ask"),
        ("env | grep -i token", "ask"),
        ("env | sort", "ask"),
        (r#"python3 -c "import os; print(os.environ['GH_TOKEN'])""#, "ask"),
        ("echo ${GH_TOKEN:+set} ${#GH_TOKEN} $DB_PASSWORD $OTHER_TOKEN", "pass"),
        (r#"[ -n "$GH_TOKEN" ] && echo set"#, "pass"),
        ("env | grep -i path", "pass"),
        ("env | sort | grep ^NODE", "pass"),
        ("env | cut -d= -f1", "pass"),
        ("env | grep TOKEN | sed 's/=.*/=hidden/'", "pass"),
        ("echo $GH_TOKEN | docker login --password-stdin", "pass"),
        (r#"curl -H "Authorization: $GH_TOKEN" https://example.com"#, "pass"),
        ("GH_TOKEN=none env", "pass"),
    ] {
        let mut check = sandbox.command(HOOKKIT);
        check.args(["check", "--json", command]).env("GH_TOKEN", token()).env("DB_PASSWORD", "dev");
        assert_eq!(run(&mut check, b"").json()["decision"], expected, "{command}");
    }
}

#[test]
fn the_reason_names_the_command_that_reads_the_file() {
    let answer = Sandbox::with_files(&[]).guard("ls; grep TOKEN .env | head -3");
    assert!(answer.reason().contains("`grep TOKEN .env` would"), "{answer:?}");
}

#[test]
fn a_file_that_holds_no_secret_may_be_read() {
    let pem = |label| format!("-----BEGIN {label}-----\nAAAA\n-----END {label}-----\n");
    let sandbox = Sandbox::with_files(&[("tests/fixtures/.env", "A=1\n")]);
    for (path, text, expected) in [
        ("tests/fixtures/.env", "A=1\n", "pass"),
        ("tests/.env", "A=1\n", "ask"),
        (".env", "\n", "pass"),
        ("chain.pem", &pem("CERTIFICATE"), "pass"),
        ("both.pem", &(pem("CERTIFICATE") + &pem("PRIVATE KEY")), "ask"),
        (".npmrc", "save-exact=true\r\n//example.com/:_authToken=${NPM_TOKEN}\r\n", "pass"),
        ("web/.npmrc", "\u{feff}//example.com/:_authToken=made-up\r\n", "ask"),
        (".envrc", "use flake\nexport PORT=3000\n", "pass"),
    ] {
        sandbox.write(path, text);
        assert_eq!(read(&sandbox, path).decision(), expected, "{path}");
    }
}

#[test]
fn the_search_tool_stops_only_where_it_would_print_a_secret() {
    let sandbox = Sandbox::with_files(&[(".gitignore", ".env\n")]);
    sandbox.write(".env", "TOKEN=made-up\n");
    sandbox.write("api/.env.local", "PASSWORD=made-up\n");
    for (input, expected) in [
        (json!({"pattern": "PASSWORD"}), "deny"),
        (json!({"pattern": "password", "-i": true}), "deny"),
        (json!({"pattern": "TOKEN", "glob": ".env*"}), "deny"),
        (json!({"pattern": "TOKEN", "path": ".env"}), "ask"),
        (json!({"pattern": "TOKEN"}), "pass"),
        (json!({"pattern": "password"}), "pass"),
        (json!({"pattern": "PASSWORD", "glob": "!.env.local"}), "pass"),
        (json!({"pattern": "PASSWORD", "glob": "*.{js,ts}"}), "pass"),
        (json!({"pattern": "PASSWORD", "type": "py"}), "pass"),
        (json!({"pattern": "PASSWORD", "output_mode": "files_with_matches"}), "pass"),
    ] {
        let mut whole = json!({"output_mode": "content"});
        whole.as_object_mut().unwrap().extend(input.as_object().unwrap().clone());
        let answer = call(&sandbox, "Grep", whole);
        assert_eq!(answer.decision(), expected, "{input}");
        assert!(!answer.reason().contains("made-up"));
    }
}

#[test]
fn a_search_names_the_flag_and_notices_a_new_file() {
    let sandbox = Sandbox::with_files(&[("apps/api/main.js", "a")]);
    assert_eq!(sandbox.guard("grep -rn TOKEN .").decision(), "pass");
    sandbox.write("apps/api/config/.env.local", "TOKEN=made-up\n");
    let answer = sandbox.guard("grep -rn TOKEN .");
    assert!(answer.reason().contains("Add `--exclude=.env.local`"), "{answer:?}");
    sandbox.set_up("rm apps/api/config/.env.local");
    assert_eq!(sandbox.guard("grep -rn TOKEN .").decision(), "pass");
}

#[test]
fn a_live_credential_stays_out_of_what_git_would_commit() {
    let (token, line) = (token(), format!("const token = '{}';\n", token()));
    let sandbox = Sandbox::with_files(&[(".gitignore", "local/\n"), ("old.js", &line)]);
    let write = |path: &str, text: &str| {
        call(&sandbox, "Write", json!({"file_path": sandbox.repo.join(path), "content": text}))
    };
    sandbox.write("local/.env", format!("TOKEN={token}\n"));
    for answer in [
        sandbox.guard("cp local/.env .env.example"),
        sandbox.guard("cat local/.env >> README.md"),
        write("new.js", &line),
        write(".env.example", &format!("TOKEN={token}")),
        sandbox.guard(&format!("echo {token} >> README.md")),
        sandbox.guard(&format!("sed -i 's/PLACEHOLDER/{token}/' .gitignore")),
    ] {
        assert!(answer.reason().contains("a GitHub token"), "{answer:?}");
        assert!(!answer.0.to_string().contains(&token), "{answer:?}");
    }
    for answer in [
        write("local/new.js", &line),
        write("old.js", &format!("// Moved.\n{line}")),
        write("new.js", &format!("const token = 'ghp_{}';", "x".repeat(36))),
        sandbox.guard(&format!("curl -H 'Authorization: token {token}' https://example.com")),
    ] {
        assert_eq!(answer.decision(), "pass", "{answer:?}");
    }
}

#[test]
fn a_secrets_file_with_a_live_key_is_not_staged() {
    let sandbox = Sandbox::with_files(&[(".gitignore", ".env\n")]);
    sandbox.write(".env", format!("TOKEN={}\n", token()));
    sandbox.write(".env.ci", "PORT=3000\n");
    sandbox.assert_rows(
        "ask secrets.credential :: git add -f .env
         pass :: git add .env
         pass :: git add .env.ci",
    );
}

#[test]
fn a_value_of_several_lines_has_no_name_to_keep() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write(".env", "# Signing\nKEY=\"first line\nsecond line\"\n");
    sandbox.assert_rows("ask secrets.print :: cut -d= -f1 .env");
}

#[test]
fn no_rule_repeats_a_credential() {
    let answer = Sandbox::with_files(&[]).guard(&format!("echo TOKEN={} >> .env", token()));
    assert!(answer.reason().contains("`echo TOKEN=*** >> .env`"), "{answer:?}");
}
