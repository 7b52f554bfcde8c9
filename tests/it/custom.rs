//! The team's own rules, wrappers and hook programs.

use serde_json::json;

use crate::support::Sandbox;

fn configured(config: &str) -> Sandbox {
    Sandbox::with_files(&[(".claude/hookkit.toml", config)]).trusted()
}

fn with_hook(event: &str, script: &str) -> Sandbox {
    let sandbox = configured(&format!(
        "[[hook]]\nevent = \"{event}\"\ntools = [\"Bash\"]\ncommand = \"sh team.sh\"\n"
    ));
    sandbox.write("team.sh", script);
    sandbox
}

#[test]
fn a_command_rule_sees_through_wrappers_and_not_into_data() {
    let config = r#"
        wrappers = ["acme run"]
        [[command]]
        name = "deploy"
        program = "deployctl"
        args = ["push", "prod*"]
        unless = ["--dry-run"]
        level = "deny"
        reason = "Production deploys go through CI."
    "#;
    configured(config).assert_rows(
        "deny custom.deploy :: deployctl push production
         deny custom.deploy :: E=prod; sudo bash -c \"/opt/bin/deployctl -v push $E\"
         deny custom.deploy :: acme run --quiet deployctl push prod
         deny danger :: acme run --env ci -- rm -rf /
         pass :: deployctl push production --dry-run
         pass :: deployctl push staging
         pass :: echo deployctl push prod",
    );
}

#[test]
fn a_team_guard_answers_as_any_hook_does_and_fails_closed() {
    let decide = |decision| {
        let answer = json!({"hookSpecificOutput": {"permissionDecision": decision, "permissionDecisionReason": "why"}});
        format!("echo stray line; echo '{answer}'")
    };
    for (script, expected, said) in [
        ("grep -q '\"command\":\"ls\"'".to_owned(), "pass", ""),
        (decide("allow"), "pass", ""),
        (decide("ask"), "ask", "why"),
        (decide("deny"), "deny", "why"),
        ("echo not today >&2; exit 2".to_owned(), "deny", "not today"),
        ("exit 1".to_owned(), "deny", "failed"),
        ("echo '{\"cut'".to_owned(), "deny", "not JSON"),
        ("sleep 60".to_owned(), "deny", "timed out"),
    ] {
        let answer = with_hook("PreToolUse", &script).guard("ls");
        assert!(
            answer.decision() == expected && answer.reason().contains(said),
            "{script}: {answer:?}"
        );
    }
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": "team.sh"}});
    assert_eq!(with_hook("PreToolUse", "exit 2").hook("PreToolUse", read).decision(), "pass");
}

#[test]
fn a_team_stop_hook_cannot_refuse_without_end() {
    let sandbox = with_hook("Stop", "echo keep going >&2; exit 2");
    let refused = || sandbox.hook("Stop", json!({})).to_agent() == "keep going";
    assert_eq!([refused(), refused(), refused(), refused()], [true, true, true, false]);
    let notice = "<task-notification><task-id>b1</task-id><status>failed</status>";
    sandbox.hook("UserPromptSubmit", json!({"prompt": notice}));
    assert!(!refused());
    sandbox.hook("UserPromptSubmit", json!({"prompt": "next"}));
    assert!(refused());
}

#[test]
fn a_flow_stage_is_judged_when_it_is_passed() {
    let sandbox = configured("");
    sandbox.assert_rows(
        "pass :: hookkit flow start f --stage 'down=terraform destroy'
         stop danger :: hookkit flow start f --stage 'down=terraform destroy' && hookkit flow pass down",
    );
    sandbox.hookkit(&["flow", "start", "f", "--stage", "down=terraform destroy"]).ok();
    sandbox.assert_rows("stop danger :: hookkit flow pass down\npass :: hookkit check 'rm -rf /'");
}
