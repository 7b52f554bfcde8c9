//! Workers stay in their own modules.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Answer, Sandbox};

fn shop() -> Sandbox {
    let files = ["cart/a.js", "cart/legal/terms.md", "billing/b.js", "package.json"];
    Sandbox::with_files(&files.map(|file| (file, "{}\n")))
}

fn worktree(sandbox: &Sandbox, name: &str) -> PathBuf {
    let root = sandbox.repo.with_file_name(name);
    sandbox.git(&["worktree", "add", "-q", root.to_str().unwrap()]);
    root
}

fn as_worker(sandbox: &Sandbox, kind: &str, cwd: &Path, command: &str) -> Answer {
    let call = json!({
        "cwd": cwd, "agent_id": "a1", "agent_type": kind,
        "tool_name": "Bash", "tool_input": {"command": command},
    });
    sandbox.hook("PreToolUse", call)
}

#[test]
fn a_worktree_scope_covers_every_way_of_writing() {
    let sandbox = shop();
    let set = [
        "scope",
        "set",
        "cart",
        "--write",
        "cart/**",
        "--deny",
        "cart/legal",
        "--shared",
        "package.json",
    ];
    sandbox.hookkit(&set).ok();
    sandbox.assert_rows(
        "pass :: echo x >> cart/a.js && mkdir -p cart/new && touch cart/new/c.js
         pass :: cat billing/b.js > /tmp/copy.js
         pass :: cp billing/b.js cart/b.js
         deny scope.write :: echo x >> billing/b.js
         deny scope.write :: cd cart && sed -i s/a/b/ ../billing/b.js
         deny scope.write :: mv billing/b.js cart/
         deny scope.write :: echo x >> cart/Legal/terms.md
         deny scope.write :: rm -r cart
         deny scope.write :: echo x >> package.json
         deny scope.write :: python3 -c \"open('billing/new.js', 'w').write('x')\"
         deny scope.write :: git rm billing/b.js
         pass :: hookkit scope clear
         deny scope.change subagent :: hookkit scope clear
         deny scope.change subagent :: sh -c 'hookkit -C . scope set cart --approve package.json'
         pass subagent :: hookkit scope show",
    );
    let edit = json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.repo.join("billing/c.js"), "content": ""}});
    assert!(sandbox.hook("PreToolUse", edit).reason().contains("report the need"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    sandbox.hookkit(&["scope", "set", "cart", "--approve", "package.json"]).ok();
    sandbox.assert_rows("pass :: echo x | tee -a package.json cart/a.js");
    sandbox.hookkit(&["scope", "clear"]).ok();
    sandbox.assert_rows("pass :: echo x >> billing/b.js");
}

#[test]
fn workers_cannot_reach_into_other_worktrees() {
    let sandbox = shop();
    let (cart, billing) = (worktree(&sandbox, "cart"), worktree(&sandbox, "billing"));
    for (root, name) in [(&cart, "cart"), (&billing, "billing")] {
        sandbox
            .hookkit(&["-C", root.to_str().unwrap(), "scope", "set", name, "--write", name])
            .ok();
    }
    for (cwd, file, expected) in [
        (&cart, "cart/a.js", "pass"),
        (&cart, "billing/b.js", "deny"),
        (&cart, "../billing/billing/b.js", "deny"),
        (&cart, "../shop/cart/a.js", "deny"),
        (&sandbox.repo, "../cart/cart/a.js", "pass"),
        (&sandbox.repo, "../cart/billing/b.js", "deny"),
    ] {
        let answer = as_worker(&sandbox, "coder", cwd, &format!("echo x >> {file}"));
        assert_eq!(answer.decision(), expected, "{file} from {cwd:?}: {answer:?}");
    }
    assert_eq!(sandbox.guard("echo x >> ../cart/billing/b.js").decision(), "pass");
}

#[test]
fn an_agent_scope_binds_that_type_alone() {
    let sandbox = shop();
    sandbox.hookkit(&["scope", "set", "cart", "--agent", "cart-dev", "--write", "cart"]).ok();
    let write = |kind| as_worker(&sandbox, kind, &sandbox.repo, "echo x >> billing/b.js");
    assert_eq!((write("cart-dev").decision(), write("other").decision()), ("deny", "pass"));
    assert_eq!(sandbox.hookkit(&["scope", "show", "--json"]).json()[0]["agent"], "cart-dev");
    sandbox.hookkit(&["scope", "clear", "--agent", "cart-dev"]).ok();
    assert_eq!(write("cart-dev").decision(), "pass");
}

#[test]
fn damaged_scopes_fail_closed_until_cleared() {
    let sandbox = shop();
    let state = hookkit::state::StateDir::in_home(&sandbox.home).project_dir(&sandbox.repo);
    sandbox.write(state.join("scopes.json"), "{\"version\": 1, \"da");
    sandbox.assert_rows(
        "deny scope.damaged :: echo x >> cart/a.js
         pass :: cat cart/a.js
         pass :: hookkit scope clear --all
         deny scope.damaged subagent :: hookkit scope clear --all",
    );
    sandbox.hookkit(&["scope", "clear", "--all"]).ok();
    sandbox.assert_rows("pass :: echo x >> cart/a.js");
}
