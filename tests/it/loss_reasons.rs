//! What `loss` says, and whether its way forward works.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use crate::loss::{findings, repository};
use crate::support::Sandbox;

#[test]
fn a_reason_names_the_files_and_a_way_forward() {
    let sandbox = Sandbox::fixture();
    let found = findings(&sandbox, &["rm -rf wip notes.txt"]);
    assert_eq!(
        found[0]["reason"],
        "would delete notes.txt, wip/coupons.js, wip/deep/forecast.py and 1 more, which git does \
         not hold. Commit it first, or set it aside with `git stash push -u`."
    );
    assert_eq!(found[0]["paths"].as_array().unwrap().len(), 4);

    let found = findings(&sandbox, &["git branch -D spike/unpushed"]);
    let reason = found[0]["reason"].as_str().unwrap();
    assert!(reason.contains("1 commit of spike/unpushed") && reason.contains("lib/search.py"));

    let found = findings(&sandbox, &["--subagent", "git reset --hard"]);
    assert!(found[0]["reason"].as_str().unwrap().ends_with("and report back."));
}

/// Takes the way forward of each reason, which may only stash or branch.
#[track_caller]
fn assert_advice_clears(sandbox: &Sandbox, command: &str) {
    let found = findings(sandbox, &[command]);
    assert_ne!(found, json!([]), "{command}");
    for finding in found.as_array().unwrap() {
        assert!(!finding["reason"].as_str().unwrap().contains(char::is_control), "{finding}");
        let advice = finding["alternative"].as_str().unwrap_or_else(|| panic!("{finding}"));
        for save in advice.split(" && ") {
            let words = shlex::split(save).unwrap();
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            let verb = if words[1] == "-C" { &words[3..] } else { &words[1..] };
            assert!(matches!(verb, ["stash", "push", ..] | ["branch", _, _]), "{advice}");
            sandbox.git(&words[1..]);
        }
    }
    assert_eq!(findings(sandbox, &[command]), json!([]), "{command}");
}

#[test]
fn taking_the_way_forward_clears_the_stop() {
    let sandbox = Sandbox::fixture();
    for command in [
        "git reset --keep HEAD~1",
        "rm src/app.js .worktrees/hotfix/src/util.js third_party/widget/widget.c",
        "rm -rf 'design drafts'",
        "git branch -D spike/unpushed",
        "git clean -fd",
    ] {
        assert_advice_clears(&sandbox, command);
    }
    // A stash would go with the clone.
    let found = findings(&Sandbox::fixture(), &["rm -rf third_party"]);
    assert!(found[0]["reason"].as_str().unwrap().ends_with("not temporary first."), "{found}");
}

#[test]
fn odd_names_stay_data_in_the_way_forward() {
    let sandbox = repository("");
    let names: [&[u8]; 9] =
        [b"a b", b"-rf", b"it's", b"\"q\"", b"two\nlines", b"$(x)", b"`x`", b":!x", b"caf\xe9"];
    // Some disks refuse a name that is not UTF-8.
    for name in names.iter().filter(|name| cfg!(target_os = "linux") || name.is_ascii()) {
        sandbox.write(OsStr::from_bytes(name), name);
        assert_advice_clears(&sandbox, "git clean -f");
    }
    for name in [r"it\'s", r#"\"q\""#, r"a\$\(x\)", r"\`x\`", r#""$(printf 'caf\351')""#] {
        if cfg!(target_os = "linux") || !name.contains("printf") {
            sandbox.set_up(&format!(
                "git switch -qc topic/{name}; git rev-parse --abbrev-ref HEAD > x; git add x
                 git commit -qm x; git switch -q main"
            ));
            assert_advice_clears(
                &sandbox,
                "git for-each-ref --format='%(refname)' refs/heads/topic | xargs -d '\\n' -n1 git update-ref -d",
            );
        }
    }
    sandbox.set_up("git clone -q . 'new\nclone'; echo edit >> 'new\nclone/a.txt'");
    let found = findings(&sandbox, &["rm new*/a.txt"]);
    assert_eq!(
        (&found[0]["rule"], &found[0]["alternative"]),
        (&json!("loss.uncommitted"), &Value::Null)
    );
}
