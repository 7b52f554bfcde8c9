//! `hookkit log`.

use hookkit::state::StateDir;

use crate::support::Sandbox;

fn commands(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let entries = sandbox.hookkit(&[&["log", "--json"], args].concat()).ok().json();
    let entries = entries.as_array().unwrap().iter();
    entries.map(|entry| entry["command"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn stops_are_logged_and_can_be_filtered() {
    let sandbox = Sandbox::with_files(&[]);
    for command in ["rm -rf /", "ls", "npm publish"] {
        sandbox.guard(command);
    }
    sandbox.hookkit(&["check", "terraform destroy"]);
    for (args, expected) in [
        (&[][..], &["rm -rf /", "npm publish"][..]),
        (&["--decision", "deny"], &["rm -rf /"]),
        (&["--rule", "danger.publish"], &["npm publish"]),
        (&["--rule", "danger", "--since", "2d", "-n", "1"], &["npm publish"]),
        (&["--since", "2999-01-01"], &[]),
        (&["--session", "other"], &[]),
    ] {
        assert_eq!(commands(&sandbox, args), expected, "{args:?}");
    }
    assert_eq!(sandbox.hookkit(&["log", "--since", "lately"]).code, 2);
}

#[test]
fn neither_a_credential_nor_an_escape_is_stored() {
    let sandbox = Sandbox::with_files(&[]);
    let token = ["ghp", "q7Zk2Lw9Xv4Bn8Rt1Yc6Hd3Jf5Gs0Mp2Ke7A"].join("_");
    sandbox.guard(&format!("echo '\x1b[2J' {token}; NODE_AUTH_TOKEN=hunter2 npm publish"));
    let file = StateDir::in_home(&sandbox.home).project_dir(&sandbox.repo).join("log.jsonl");
    for text in [sandbox.read(file), sandbox.hookkit(&["log"]).ok().stdout] {
        assert!(text.contains("npm publish"));
        assert!(
            [&token, "hunter2", "\x1b", "u001b"].iter().all(|bad| !text.contains(bad)),
            "{text}"
        );
    }
}

#[test]
fn the_log_is_bounded_and_outlives_a_torn_line() {
    let sandbox = Sandbox::with_files(&[]);
    let file = StateDir::in_home(&sandbox.home).project_dir(&sandbox.repo).join("log.jsonl");
    for command in ["npm publish", "cargo publish"] {
        sandbox.write(&file, format!("{{\"version\":1,\"time\":\"{}", "x".repeat(1 << 20)));
        sandbox.guard(command);
        assert_eq!(commands(&sandbox, &[]), [command]);
        assert!(!file.exists());
    }
}
