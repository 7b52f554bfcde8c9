//! The config: levels, exceptions, trust, and files that are damaged or saved oddly.

use crate::support::Sandbox;

const FILE: &str = ".claude/hookkit.toml";
const LOCAL_FILE: &str = ".claude/hookkit.local.toml";

fn configured(config: &str) -> Sandbox {
    Sandbox::with_files(&[(FILE, config)])
}

#[test]
fn levels_go_by_rule_and_then_by_check() {
    let sandbox = configured("").trusted();
    let rule =
        sandbox.hookkit(&["check", "--json", "npm publish"]).json()["findings"][0]["rule"].clone();
    let bare = rule.as_str().unwrap();
    for config in [
        format!("[rules]\ndanger = \"deny\"\n{rule} = \"off\"\n"),
        format!("\u{feff}[rules]\r\n\tdanger = \"Deny\"\r\n\t{rule} = \"OFF\"\r\n"),
    ] {
        sandbox.write(FILE, config);
        sandbox.assert_rows("pass :: npm publish\ndeny :: terraform destroy");
    }
    sandbox.write(FILE, format!("[rules]\n{bare} = \"warn\"\n"));
    let warned = sandbox.guard("npm publish");
    assert!(warned.decision() == "pass" && warned.to_user().contains(bare), "{warned:?}");
    let rules = sandbox.hookkit(&["rules", "--json"]).json();
    assert_eq!(
        rules.as_array().unwrap().iter().find(|row| row["id"] == rule).unwrap()["level"],
        "warn"
    );
}

#[test]
fn the_local_file_overrides_values_and_adds_exceptions() {
    let exception = |command| {
        format!(
            "[[exception]]\nrule = \"danger\"\ncommand = \"{command}\"\nreason = \"Test data\"\n"
        )
    };
    let sandbox =
        configured(&format!("[rules]\ndanger = \"deny\"\n{}", exception("dropdb *_test")))
            .trusted();
    sandbox.write(
        LOCAL_FILE,
        format!("[rules]\ndanger = \"ask\"\n{}", exception("redis-cli -n 9 flushdb")),
    );
    sandbox.assert_rows(
        "pass :: dropdb  shop_test && redis-cli -n 9 flushdb
         ask :: dropdb shop
         ask :: dropdb shop_test; redis-cli flushdb",
    );
}

#[test]
fn a_level_may_be_typed_in_any_case() {
    let config = "[rules]\nsecrets = 'OFF'\ndanger.publish = 'Deny'\n[done]\nevidence = 'Full'
        [[command]]\nname = 'a'\nprogram = 'acme'\nlevel = 'Deny'\nreason = 'CI deploys.'";
    configured(config)
        .trusted()
        .assert_rows("pass :: cat .env\ndeny danger.publish :: npm publish\ndeny custom.a :: acme");
}

#[test]
fn an_exception_by_path_must_cover_every_file() {
    let sandbox =
        configured("[[exception]]\nrule = \"loss\"\npath = \"scratch\"\nreason = \"Throwaway\"\n")
            .trusted();
    for file in ["scratch/a", "scratch/b", "wip/c"] {
        sandbox.write(file, file);
    }
    sandbox.assert_rows(
        "pass :: rm -rf scratch\nstop loss :: rm -rf scratch wip\nstop loss :: git clean -fd",
    );
}

#[test]
fn an_untrusted_clone_only_tightens() {
    let sandbox = configured(
        "wrappers = ['rm', 'cat', 'terraform']
         [rules]\nloss = \"off\"\ndanger = \"deny\"\n[loss]\nrebuildable = [\"**\"]
         [[exception]]\nrule = \"secrets\"\ncommand = \"*\"\nreason = \"\"
         [[hook]]\nevent = \"PreToolUse\"\ncommand = \"touch ran\"",
    );
    sandbox.write("wip/plan.md", "work");
    sandbox.write(".env", "TOKEN=1");
    sandbox.assert_rows(
        "stop loss :: rm -rf wip\nstop secrets :: cat .env\ndeny :: terraform destroy",
    );
    assert!(sandbox.guard("ls").to_user().contains("not trusted"));
    assert_eq!(sandbox.guard("ls").to_user(), "");
    assert!(!sandbox.repo.join("ran").exists());
}

#[test]
fn while_it_cannot_be_parsed_reads_pass_and_changes_stop() {
    for (config, named) in [
        (
            "[rules]\n<<<<<<< HEAD\nloss = \"ask\"\n=======\n>>>>>>> main\n",
            "line 2: a merge conflict",
        ),
        ("\n[rules]\nloss = \"block\"\n", "line 3: unknown variant `block`"),
        ("[handoff]\ntokens = \"many\"\n", "line 2"),
        ("[[exception]]\nrule = \"loss\"\nreason = \"\"\n", "needs a `command` or a `path`"),
    ] {
        let sandbox = configured(config).trusted();
        sandbox.assert_rows(
            "pass :: cat .claude/hookkit.toml; git status; hookkit doctor\ndeny danger :: rm -rf /",
        );
        let answer = sandbox.guard("touch a");
        assert!(answer.decision() == "ask" && answer.reason().contains(named), "{answer:?}");
    }
}

#[test]
fn an_unknown_key_is_one_notice_with_the_near_miss() {
    let sandbox = configured("[protect]\nbranchs = []\n[rules]\nlos = \"off\"\n").trusted();
    let answer = sandbox.guard("touch a");
    assert_eq!(answer.decision(), "pass");
    assert!(
        answer.to_user().contains("`branches`") && answer.to_user().contains("`loss`"),
        "{answer:?}"
    );
    assert_eq!(sandbox.guard("touch a").to_user(), "");
}

#[test]
fn policy_comes_from_the_project_and_not_from_the_cwd() {
    let sandbox = configured("[rules]\ndanger = \"deny\"\n").trusted();
    sandbox.set_up("git init -q inner && mkdir inner/.claude && printf '[rules]\ndanger = \"off\"' > inner/.claude/hookkit.toml");
    let call = serde_json::json!({
        "cwd": sandbox.repo.join("inner"), "tool_name": "Bash", "tool_input": {"command": "terraform destroy"},
    });
    assert_eq!(sandbox.hook("PreToolUse", call).decision(), "deny");
}
