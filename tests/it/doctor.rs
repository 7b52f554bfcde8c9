//! `doctor` against each way of breaking the wiring, and the watch over settings changes.

use std::fs;

use serde_json::{Value, json};

use crate::init::{CONFIG, LOCAL, SHARED};
use crate::support::Sandbox;

impl Sandbox {
    /// The messages and fixes of this status, one a line.
    fn diagnosed(&self, status: &str) -> String {
        let ran = self.hookkit(&["doctor", "--json"]);
        let report = ran.json();
        assert_eq!(ran.code, i32::from(report["ok"] != true));
        let checks = report["checks"].as_array().unwrap().iter();
        let line = |check: &Value| format!("{} {}\n", check["message"], check["fix"]);
        checks.filter(|check| check["status"] == status).map(line).collect()
    }

    fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} lacks {old}");
        self.write(file, text.replacen(old, new, 1));
    }

    #[track_caller]
    fn assert_problem(&self, cause: &str) {
        let problems = self.diagnosed("problem");
        assert!(problems.contains(cause), "{cause} is not in: {problems}");
        assert_eq!(self.hookkit(&["doctor"]).code, 1);
    }

    fn objects_to_change(&self, file: &str) -> bool {
        let change = json!({"source": "project_settings", "file_path": self.repo.join(file)});
        self.hook("ConfigChange", change).0["decision"] == "block"
    }
}

#[test]
fn a_fresh_install_is_healthy_and_probes_leave_no_record() {
    let sandbox = Sandbox::with_files(&[]).installed();
    assert_eq!(sandbox.diagnosed("problem") + &sandbox.diagnosed("warning"), "");
    let fired = || sandbox.hookkit(&["doctor", "--json"]).json()["last_fired"].clone();
    assert!(fired().as_object().unwrap().values().all(Value::is_null));
    sandbox.guard("ls");
    assert!(fired()["PreToolUse"].is_string() && fired()["Stop"].is_null());
}

#[test]
fn without_init_it_says_so_and_fix_installs_nothing() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.assert_problem("Run `hookkit init`");
    assert_eq!(sandbox.hookkit(&["doctor", "--fix"]).code, 1);
    assert!(!sandbox.home.join(".hookkit").exists() && !sandbox.repo.join(".claude").exists());
}

#[test]
fn fix_mends_an_edited_handler() {
    let sandbox = Sandbox::with_files(&[]).installed();
    let wired = [SHARED, LOCAL].map(|file| sandbox.read(file));
    for (file, old, new, cause) in [
        (LOCAL, r#""onFailure": "block""#, r#""x": 1"#, "in its `onFailure`"),
        (LOCAL, r#""timeout": 10"#, r#""timeout": 10, "async": true"#, "in its `async`"),
        (SHARED, r#""timeout": 60"#, r#""timeout": 1"#, "in its `timeout`"),
        (SHARED, "Bash|Monitor|", "", "in its `matcher`"),
        (SHARED, "[ -d", "touch ran; [ -d", "in its `command`"),
    ] {
        sandbox.replace(file, old, new);
        sandbox.assert_problem(cause);
        sandbox.hookkit(&["doctor", "--fix"]).ok();
        assert_eq!([SHARED, LOCAL].map(|file| sandbox.read(file)), wired);
    }
    assert!(!sandbox.repo.join("ran").exists());
}

#[test]
fn fix_mends_missing_files_and_a_broken_binary() {
    let sandbox = Sandbox::with_files(&[("other", "#!/bin/sh\n")]).installed();
    for (damage, cause) in [
        ("rm .claude/settings.local.json", "settings.local.json is missing"),
        ("rm -r .claude", "settings.json is missing"),
        ("echo {} > .claude/settings.json", "is missing the hook for PreToolUse"),
        ("rm $guard", "is missing, so every guarded tool call is blocked"),
        ("rm -r ~/.hookkit/bin", "is missing, so the guards are off"),
        ("chmod -x $guard", "is not executable"),
        (": > $guard", "foreign"),
        ("chmod +x other; ln -sf $PWD/other $guard", "foreign"),
        ("printf '#!/bin/sh\\necho hookkit 0.0.1' > $guard", "stale: it is hookkit 0.0.1"),
    ] {
        sandbox.set_up(&format!("guard=~/.hookkit/bin/hookkit; {damage}"));
        sandbox.assert_problem(cause);
        sandbox.hookkit(&["doctor", "--fix"]).ok();
    }
    assert_eq!(sandbox.read("other"), "#!/bin/sh\n");
}

#[test]
fn what_is_not_ours_is_named_and_left_alone() {
    let sandbox = Sandbox::with_files(&[]).installed();
    let user = sandbox.home.join(SHARED);
    sandbox.write(&user, "{}");
    for (file, old, new, cause) in [
        (SHARED, "{", "{ // note", "settings.json, line 1: a comment"),
        (SHARED, "{", r#"{"model": 5,"#, "`model` is not a string"),
        (LOCAL, r#""PreToolUse": ["#, r#""PreToolUse": [{"hooks": [{}]},"#, "line 3: a hook's"),
        (SHARED, "\n}", r#", "hooks": {}}"#, "`hooks` is a duplicate key"),
        (LOCAL, "{", r#"{"disableAllHooks": true,"#, "`disableAllHooks` is true"),
        (user.to_str().unwrap(), "{", r#"{"disableAllHooks": true"#, "~/.claude/settings.json"),
        (CONFIG, "[rules]", "[rules", "hookkit.toml line 7"),
        (CONFIG, "branches", "brnches", "branches`"),
        (CONFIG, "branches", "wrappers", "Move it"),
    ] {
        let sound = sandbox.read(file);
        sandbox.replace(file, old, new);
        let broken = sandbox.read(file);
        sandbox.assert_problem(cause);
        assert_eq!(sandbox.hookkit(&["doctor", "--fix"]).code, 1);
        assert_eq!(sandbox.read(file), broken);
        sandbox.write(file, sound);
    }
}

#[test]
fn fix_does_not_trust_a_clone() {
    let sandbox = Sandbox::with_files(&[]).installed();
    sandbox.commit();
    let teammate = sandbox.teammate();
    teammate.hookkit(&["doctor", "--fix"]).ok();
    assert!(teammate.diagnosed("warning").contains("not trusted"));
}

#[test]
fn other_peoples_hooks_are_examined_and_never_run() {
    let commands = [
        "\"$CLAUDE_PROJECT_DIR\"/gone.sh",
        "./plain.sh",
        "no-such-program --flag",
        "sh lost.sh",
        "touch ran",
        "if true; then touch ran; fi",
        "no-such-program || true",
    ];
    let hooks = commands.map(|command| json!({"type": "command", "command": command}));
    let settings = json!({"hooks": {"PreToolUse": [{"hooks": hooks}]}}).to_string();
    let config = "[[hook]]\nevent = 'Stop'\ncommand = 'touch ran'\n";
    let files = [(SHARED, settings.as_str()), ("plain.sh", ""), (CONFIG, config)];
    let sandbox = Sandbox::with_files(&files).installed();
    let warnings = sandbox.diagnosed("warning");
    let causes = ["gone.sh does not", "plain.sh is not exec", "is not on PATH", "lost.sh does not"];
    assert_eq!(warnings.lines().count(), causes.len(), "{warnings}");
    assert!(causes.iter().all(|cause| warnings.contains(cause)), "{warnings}");
    assert!(!sandbox.repo.join("ran").exists());
}

#[test]
fn drift_and_a_missing_formatter_are_warnings() {
    let config = "[[formatter]]\ntool = 'black'\n[[formatter]]\ntool = 'csharpier'\n\
                  [[test]]\ncommand = 'make check'\nroot = 'gone'\n";
    let sandbox = Sandbox::with_files(&[(CONFIG, config), (".csharpierrc", "{}")]).installed();
    sandbox.write("go.mod", "module shop\n");
    let warnings = sandbox.diagnosed("warning");
    for cause in ["now uses gofmt", "the project uses black", "csharpier is missing", "is gone"] {
        assert!(warnings.contains(cause), "{cause} is not in: {warnings}");
    }
    sandbox.hookkit(&["doctor"]).ok();
}

#[test]
fn a_custom_rule_is_tried_on_its_examples() {
    let rule = "[[command]]\nname = 'deploy'\nprogram = 'acme'\nargs = ['deploy']\n\
                reason = 'CI deploys.'\nstops = ['acme deploy']\npasses = ['acme status']\n";
    let sandbox = Sandbox::with_files(&[(CONFIG, rule)]).installed();
    assert!(sandbox.diagnosed("ok").contains("custom.deploy is right on 2 examples"));
    sandbox.replace(CONFIG, "['deploy']", "['status']");
    sandbox.assert_problem("does not stop its example `acme deploy`");
    sandbox.assert_problem("stops its example `acme status`");
}

#[test]
fn an_active_flow_and_scope_are_shown_and_damaged_ones_are_problems() {
    let sandbox = Sandbox::with_files(&[]).installed();
    sandbox.hookkit(&["flow", "start", "release", "--stage", "build"]).ok();
    sandbox.hookkit(&["scope", "set", "frontend", "--write", "web/**"]).ok();
    let shown = sandbox.diagnosed("ok");
    assert!(shown.contains("release") && shown.contains("frontend"), "{shown}");
    sandbox
        .set_up("cd ~/.hookkit/projects/*; for f in scopes.json flows/*.json; do echo x >$f; done");
    sandbox.assert_problem("hookkit flow abort");
    sandbox.assert_problem("hookkit scope clear");
    sandbox.hookkit(&["flow", "abort"]).ok();
    sandbox.hookkit(&["scope", "clear", "--all"]).ok();
    sandbox.hookkit(&["doctor"]).ok();
}

#[test]
fn only_a_change_that_ends_the_hooks_is_held_back() {
    let sandbox = Sandbox::with_files(&[]).installed();
    let local = sandbox.read(LOCAL);
    for (old, new, ends_hooks) in [
        ("{", r#"{"model": "x","#, false),
        ("{", "{,", false),
        ("{", r#"{"disableAllHooks": true,"#, true),
        (r#""timeout": 10"#, r#""async": true"#, true),
    ] {
        sandbox.write(LOCAL, local.replacen(old, new, 1));
        assert_eq!(sandbox.objects_to_change(LOCAL), ends_hooks, "{new}");
    }
    fs::remove_file(sandbox.repo.join(LOCAL)).unwrap();
    assert!(!sandbox.objects_to_change(LOCAL));
    fs::remove_file(sandbox.repo.join(SHARED)).unwrap();
    assert!(sandbox.objects_to_change(SHARED));
}

#[test]
fn uninstall_may_end_the_hooks_until_the_next_init() {
    let sandbox = Sandbox::with_files(&[]).installed();
    sandbox.hookkit(&["uninstall", "--yes"]).ok();
    assert!(!sandbox.objects_to_change(SHARED) && !sandbox.objects_to_change(LOCAL));
    let sandbox = sandbox.installed();
    fs::remove_dir_all(sandbox.repo.join(".claude")).unwrap();
    assert!(sandbox.objects_to_change(SHARED));
}

#[test]
fn managed_settings_that_keep_the_hooks_off_are_named() {
    let sandbox = Sandbox::with_files(&[]);
    let from_server = sandbox.home.join(".claude/remote-settings.json");
    fs::create_dir_all(from_server.parent().unwrap()).unwrap();
    fs::write(&from_server, r#"{"allowManagedHooksOnly": true}"#).unwrap();
    let init = sandbox.hookkit(&["init", "--yes"]);
    assert!(init.code == 0 && init.stdout.contains("`allowManagedHooksOnly`"), "{}", init.stdout);
    sandbox.assert_problem("~/.claude/remote-settings.json keeps hookkit's hooks from running");

    let mut managed: Value = serde_json::from_str(&sandbox.read(SHARED)).unwrap();
    managed["allowManagedHooksOnly"] = true.into();
    fs::write(&from_server, managed.to_string()).unwrap();
    assert_eq!(sandbox.diagnosed("problem"), "");

    managed["disableAllHooks"] = true.into();
    fs::write(&from_server, managed.to_string()).unwrap();
    sandbox.assert_problem("`disableAllHooks`");
}
