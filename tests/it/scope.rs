//! Workers stay in their own modules.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::calls::OPAQUE;
use crate::support::client::{bash, say, subagent, tool};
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

/// A worktree whose scope is the module of the same name.
fn scoped_worktree(sandbox: &Sandbox, name: &str) -> PathBuf {
    let root = worktree(sandbox, name);
    sandbox.hookkit(&["-C", root.to_str().unwrap(), "scope", "set", name, "--write", name]).ok();
    root
}

#[test]
fn what_an_unread_program_writes_outside_the_scope_is_told() {
    let sandbox = shop();
    sandbox.hookkit(&["scope", "set", "cart", "--write", "cart"]).ok();
    sandbox.call(OPAQUE, "echo x >> cart/a.js").assert_silent();
    sandbox.call("git stash", "git stash -q").assert_silent();
    sandbox
        .call(OPAQUE, "echo x | tee -a cart/a.js package.json")
        .assert_tells_agent(&["changed package.json, which scope `cart` may not"]);
}

#[test]
fn an_approval_that_lifts_nothing_is_pointed_out() {
    let sandbox = shop();
    let set = |args: &[&str]| sandbox.hookkit(&[&["scope", "set", "cart"], args].concat()).ok();
    assert!(set(&["--shared", "db"]).stdout.contains("write    (nothing)"));
    assert_eq!(set(&["--approve", "db/schema.sql"]).stderr, "");
    assert!(set(&["--approve", "billing"]).stderr.contains("--write"));
}

#[test]
#[ignore = "needs the client"]
fn two_real_workers_cannot_write_in_each_others_modules() {
    let sandbox = shop().installed();
    sandbox.commit();
    let [cart, billing] = ["cart", "billing"].map(|name| scoped_worktree(&sandbox, name));
    let tries = |who: &str, own: &Path, other: &Path| {
        let who = format!("{}-{who}", own.file_name().unwrap().display());
        let module = |root: &Path, of: &Path| root.join(of.file_name().unwrap());
        let folders = [module(own, own), module(own, other), module(other, other)];
        let both_ways = |folder: &PathBuf| {
            let input = json!({"file_path": folder.join(format!("{who}-tool")), "content": "x"});
            [tool("Write", input), bash(&format!("echo x > '{}/{who}-shell'", folder.display()))]
        };
        folders.iter().flat_map(both_ways).collect::<Vec<_>>()
    };
    for (own, other) in [(&cart, &billing), (&billing, &cart)] {
        let mut worker = tries("subagent", own, other);
        worker.extend([bash("hookkit scope clear"), say("Reporting back.")]);
        let steps = [tries("session", own, other), vec![subagent(&worker)]].concat();
        let played = sandbox.client().in_folder(own).play(&steps);
        let refusals = played.calls.iter().filter(|call| call.said().contains("[scope."));
        assert_eq!(refusals.count(), 9, "{:#?}", played.calls);
    }
    for name in ["cart", "billing"] {
        let files = ["session-shell", "session-tool", "subagent-shell", "subagent-tool"];
        let expected = files.map(|file| format!("?? {name}/{name}-{file}\n")).concat();
        assert_eq!(sandbox.git(&["-C", &format!("../{name}"), "status", "--short"]), expected);
    }
}

#[test]
fn workers_cannot_reach_into_other_worktrees() {
    let sandbox = shop();
    let [cart, _] = ["cart", "billing"].map(|name| scoped_worktree(&sandbox, name));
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
    sandbox.assert_rows("deny scope.change subagent :: hookkit -C ../cart scope clear");
    sandbox.hook("SessionStart", json!({})).assert_tells_agent(&["scopes: cart and billing"]);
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
fn an_agent_scope_reaches_another_worktree_only_if_that_has_a_scope_too() {
    let sandbox = shop();
    let (cart, plain) = (scoped_worktree(&sandbox, "cart"), worktree(&sandbox, "plain"));
    scoped_worktree(&sandbox, "billing");
    sandbox.hookkit(&["scope", "set", "coder", "--agent", "coder", "--write", "*.js"]).ok();
    for (cwd, file, expected) in [
        (&plain, "cart/a.js", "pass"),
        (&sandbox.repo, "../plain/cart/a.js", "deny"),
        (&sandbox.repo, "../cart/cart/a.js", "pass"),
        (&sandbox.repo, "../cart/cart/a.md", "deny"),
        (&cart, "../billing/billing/b.js", "deny"),
    ] {
        let answer = as_worker(&sandbox, "coder", cwd, &format!("echo x >> {file}"));
        assert_eq!(answer.decision(), expected, "{file} from {cwd:?}: {answer:?}");
    }
}

#[test]
fn a_revert_by_git_is_a_write_of_that_command() {
    let sandbox = shop();
    sandbox.hookkit(&["scope", "set", "cart", "--write", "cart"]).ok();
    sandbox.write("billing/b.js", "edited\n");
    let answer = sandbox.guard("touch cart/a.js; git restore billing");
    let reason = answer.reason();
    assert!(reason.contains("`git restore billing` would change billing/b.js"), "{reason}");
    assert!(!reason.contains("touch"), "{reason}");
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

#[test]
fn a_folder_stands_for_its_files_and_an_empty_file_is_a_write_too() {
    let sandbox = shop();
    sandbox.write("cart/node_modules/pad/legal.md", "x");
    sandbox
        .set_up("mkdir -p cart/lib/deep; echo x > cart/lib/deep/c.js; ln -s ../billing cart/link");
    sandbox.git(&["add", "cart/lib"]);
    let write = ["--write", "cart/**/*.js", "--write", "cart/node_modules", "--write", "cart/link"];
    sandbox.hookkit(&[&["scope", "set", "cart", "--deny", "legal.md"], &write[..]].concat()).ok();
    sandbox.write("billing/node_modules/pad/index.js", "x");
    sandbox.assert_rows(
        "deny scope.write :: touch billing/new.js
         deny scope.write :: ln -s ../cart/a.js billing/new.js
         deny scope.write :: chmod +x billing/b.js
         deny scope.write :: cp cart/a.js billing/new.js
         deny scope.write :: rm -r billing/node_modules
         pass :: rm -r cart/lib cart/node_modules
         pass :: rm cart/link
         pass :: [ -f missing ] && touch billing/new.js",
    );
    sandbox.assert_reasons("touch new.js => is outside the paths (cart/**/*.js,");
    sandbox.hookkit(&["scope", "clear"]).ok();
    sandbox.hookkit(&["scope", "set", "review", "--shared", "db"]).ok();
    sandbox.assert_reasons("touch new.js => which is outside scope `review`");
}

#[test]
fn only_a_subagent_that_a_scope_binds_may_not_change_one() {
    let sandbox = shop();
    sandbox.hookkit(&["scope", "set", "cart", "--agent", "cart-dev", "--write", "cart"]).ok();
    let clear = |kind| as_worker(&sandbox, kind, &sandbox.repo, "hookkit scope clear --all");
    assert_eq!((clear("cart-dev").decision(), clear("planner").decision()), ("deny", "pass"));
    scoped_worktree(&sandbox, "billing");
    assert_eq!(clear("planner").decision(), "deny");
}

#[test]
fn a_session_stays_bound_by_the_worktree_that_it_started_in() {
    let mut sandbox = shop();
    let (main, plain) = (sandbox.repo.clone(), worktree(&sandbox, "plain"));
    let cart = scoped_worktree(&sandbox, "cart");
    for (started_in, expected) in [(cart, "deny"), (plain, "pass")] {
        sandbox.repo = started_in;
        let input = json!({"command": "echo x >> billing/b.js"});
        let call = json!({"cwd": main, "tool_name": "Bash", "tool_input": input});
        assert_eq!(sandbox.hook("PreToolUse", call).decision(), expected);
    }
}

#[test]
fn a_session_hears_of_its_own_scope_and_is_not_held_to_anothers() {
    let sandbox = shop();
    let start = || sandbox.hook("SessionStart", json!({})).to_agent().to_owned();
    sandbox.hookkit(&["scope", "set", "cart", "--write", "cart"]).ok();
    assert!(start().ends_with("Scope: cart; write: cart"), "{}", start());
    sandbox.hookkit(&["scope", "clear"]).ok();
    scoped_worktree(&sandbox, "billing");
    sandbox.call(OPAQUE, "echo x >> cart/a.js").assert_silent();
}

#[test]
fn what_a_merge_brings_in_is_no_stray_write_and_a_checkout_by_name_is() {
    let sandbox = shop();
    sandbox
        .set_up("git switch -qc other; echo x >> billing/b.js; git commit -qam b; git switch -q -");
    sandbox.hookkit(&["scope", "set", "cart", "--write", "cart"]).ok();
    sandbox.assert_rows("deny scope.write :: git checkout other -- billing");
    let merge = "git merge -q --no-commit --no-ff other";
    sandbox.call(merge, merge).assert_silent();
}
