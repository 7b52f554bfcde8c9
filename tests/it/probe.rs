//! `--help` on a script that would just run.

use serde_json::json;

use crate::support::Sandbox;

fn with_scripts() -> Sandbox {
    let sandbox = Sandbox::fixture();
    for (path, text) in [
        ("tools/deploy.sh", "#!/bin/sh\n# Try --help\nship production\n"),
        ("tools/two words.sh", "#!/bin/sh\nship production\n"),
        ("tools/checks.sh", "#!/bin/sh\ntools/deploy.sh --version\n"),
        ("tools/sync.py", "import argparse, remote\nremote.sync()\n"),
        ("tools/send.js", "require('mailer').sendAll(); // no '--help'\n"),
        ("tools/mail.pl", "send_all();\n"),
        ("tools/load.rb", "Orders.import\n"),
        ("node_modules/.bin/tool", "#!/usr/bin/env node\nrequire('tool');\n"),
    ] {
        sandbox.write(path, text);
    }
    sandbox
}

#[test]
fn cases() {
    with_scripts().assert_cases("probe");
}

#[test]
fn a_read_earlier_in_the_session_counts() {
    let sandbox = with_scripts();
    let refusal = sandbox.guard("tools/deploy.sh --help");
    assert!(refusal.reason().contains("`head -n 60 tools/deploy.sh`"), "{refusal:?}");

    let file = sandbox.repo.join("tools/deploy.sh");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": file}});
    let head = json!({"tool_name": "Bash", "tool_input": {"command": "head tools/sync.py"}});
    for call in [read, head] {
        sandbox.hook("PreToolUse", call.clone());
        sandbox.hook("PostToolUse", call);
    }
    assert_eq!(sandbox.guard("tools/deploy.sh --help").decision(), "pass");
    assert_eq!(sandbox.guard("python3 tools/sync.py --help").decision(), "pass");
    assert_eq!(sandbox.guard("node tools/send.js --help").decision(), "deny");
}

#[test]
fn a_remote_script_is_named_as_its_host_knows_it() {
    let refusal = Sandbox::with_files(&[]).guard("ssh web ./deploy.sh --help");
    assert!(refusal.reason().contains("`ssh web 'head -n 60 deploy.sh'`"), "{refusal:?}");
}
