//! `init` and `uninstall`: what they write, and that they can take it back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hookkit::os;
use serde_json::Value;

use crate::support::{HOOKKIT, Ran, Sandbox, outer_var, run};

pub const SHARED: &str = ".claude/settings.json";
pub const LOCAL: &str = ".claude/settings.local.json";
pub const CONFIG: &str = ".claude/hookkit.toml";

const THEIRS: &str = r#"{
  "permissions": { "allow": ["Bash(ls:*)"] },
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "true" }] }
    ],
    "Stop": []
  }
}"#;

const NODE_PROJECT: (&str, &str) =
    ("package.json", r#"{"scripts": {"test": "vitest run"}, "prettier": {}}"#);

/// Each entry below a folder with its permissions and a digest of its contents.
fn tree(folder: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let describe = |entry: walkdir::DirEntry| {
        let digest = hookkit::state::key(&fs::read(entry.path()).unwrap_or_default());
        (entry.path().to_path_buf(), (os::mode(&entry.path().symlink_metadata().unwrap()), digest))
    };
    entries.filter(|entry| entry.file_name() != "index").map(describe).collect()
}

impl Sandbox {
    pub fn guard_binary(&self) -> PathBuf {
        self.home.join(".hookkit/bin/hookkit")
    }

    fn status(&self) -> String {
        self.git(&["status", "--porcelain", "--untracked-files=all"])
    }

    /// A fresh clone on a machine that has never had hookkit.
    pub fn teammate(&self) -> Self {
        let other = Self::folder("shop");
        other.git(&["clone", "-q", self.repo.to_str().unwrap(), "."]);
        other
    }

    fn uninstall(&self) -> Ran {
        self.hookkit(&["uninstall", "--yes"]).ok()
    }

    /// `init` fails, says `cause`, and leaves the whole home folder as it was.
    #[track_caller]
    fn assert_refused(&self, init: impl FnOnce() -> Ran, cause: &str) {
        let before = tree(&self.home);
        let ran = init();
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
        assert_eq!(tree(&self.home), before);
    }

    #[track_caller]
    fn assert_round_trip(&self, original: &str) {
        self.write(SHARED, original);
        let before = (tree(&self.repo), self.status());
        self.hookkit(&["init", "--yes"]).ok();
        let wired = self.read(SHARED);
        let mut rest = wired.chars();
        assert!(original.chars().all(|kept| rest.any(|c| c == kept)), "not only inserted: {wired}");
        let installed = tree(&self.repo);
        assert!(self.hookkit(&["init", "--yes"]).ok().stdout.contains("nothing to change"));
        assert_eq!(tree(&self.repo), installed);
        self.hookkit(&["doctor"]).ok();
        self.uninstall();
        assert_eq!((tree(&self.repo), self.status()), before, "{original}");
    }
}

/// The file as published, and as other editors and tools would save it.
fn forms(text: &str) -> [String; 5] {
    let minified = serde_json::from_str::<Value>(text).unwrap().to_string();
    let tabbed = text.lines().map(|line| {
        let depth = (line.len() - line.trim_start().len()) / 2;
        format!("{}{}\n", "\t".repeat(depth), line.trim_start())
    });
    [text.into(), text.replace('\n', "\r\n"), format!("\u{feff}{text}"), tabbed.collect(), minified]
}

#[test]
fn every_form_of_a_settings_file_gets_its_bytes_back() {
    let sandbox = Sandbox::with_files(&[]);
    for form in forms(THEIRS).iter().map(String::as_str).chain(["", "{}", "{\n}\n"]) {
        sandbox.assert_round_trip(form);
    }
}

#[test]
fn a_file_keeps_its_encoding() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    };
    let latin = |text: &str| -> Vec<u8> { text.chars().map(|c| c as u8).collect() };
    let (settings, config) = ("{\r\n  \"language\": \"français\"\r\n}", "# Réglages\r\n");
    let sandbox = Sandbox::with_files(&[NODE_PROJECT]);
    for (settings, config) in [
        (utf16(settings, u16::to_le_bytes), utf16(config, u16::to_be_bytes)),
        (latin(settings), latin(config)),
    ] {
        sandbox.write(SHARED, &settings);
        sandbox.write(CONFIG, &config);
        sandbox.write(".git/info/exclude", latin("# Privé\n"));
        let before = tree(&sandbox.repo);
        sandbox.hookkit(&["init", "--yes"]).ok();
        assert!(fs::read(sandbox.repo.join(SHARED)).unwrap().starts_with(&settings[..20]));
        assert!(fs::read(sandbox.repo.join(CONFIG)).unwrap().starts_with(&config));
        sandbox.hookkit(&["doctor"]).ok();
        sandbox.uninstall();
        assert_eq!(tree(&sandbox.repo), before);
    }
    // The client skips this one.
    sandbox.write(SHARED, utf16(settings, u16::to_be_bytes));
    sandbox.assert_refused(|| sandbox.hookkit(&["init", "--yes"]), "Save it as UTF-8");
    assert!(sandbox.hookkit(&["doctor"]).stdout.contains("Save it as UTF-8"));
}

#[test]
#[ignore = "needs HOOKKIT_SAMPLES"]
fn the_settings_samples_get_their_bytes_back_or_are_refused() {
    let folder = Path::new(&outer_var("HOOKKIT_SAMPLES").unwrap()).join("settings");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.extension().is_some_and(|ending| ending == "json"));
    let (valid, invalid): (Vec<_>, Vec<_>) = files
        .map(|file| fs::read_to_string(file).unwrap())
        .partition(|text| serde_json::from_str::<Value>(text).is_ok());
    assert!(!valid.is_empty() && !invalid.is_empty());
    let sandbox = Sandbox::with_files(&[]);
    for form in valid.iter().flat_map(|text| forms(text)) {
        sandbox.assert_round_trip(&form);
    }
    for text in invalid {
        sandbox.write(SHARED, text);
        sandbox.assert_refused(|| sandbox.hookkit(&["init", "--yes"]), "settings.json, line ");
    }
}

#[test]
fn init_proves_the_guard_and_purge_leaves_no_trace() {
    let sandbox = Sandbox::with_files(&[("src/main.c", "")]);
    let before = tree(&sandbox.home);
    let ran = sandbox.hookkit(&["-C", "src", "init", "--yes"]).ok();
    assert!(ran.stdout.contains("stops `rm -rf ~`") && ran.stdout.contains("passes `git status`"));
    assert_eq!(sandbox.status(), format!("?? {CONFIG}\n?? {SHARED}\n"));
    assert!(hookkit::claude::wiring::is_wired(&sandbox.repo.join(LOCAL)));
    sandbox.hookkit(&["uninstall", "--yes", "--purge"]).ok();
    assert_eq!(tree(&sandbox.home), before);
}

#[test]
fn the_wiring_is_frozen() {
    let wired = Sandbox::with_files(&[]).installed().read(SHARED);
    assert_eq!(wired, include_str!("../snapshots/settings.json"));
}

#[test]
fn a_dry_run_prints_the_true_diff_and_changes_nothing() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS), NODE_PROJECT]);
    let (before, other) = (tree(&sandbox.home), sandbox.teammate());
    let diff = sandbox.hookkit(&["init", "--dry-run"]).ok().stdout;
    assert_eq!(tree(&sandbox.home), before);
    run(other.command("git").args(["apply", "--exclude=.git/*"]), diff.as_bytes()).ok();
    let sandbox = sandbox.installed();
    for file in [SHARED, LOCAL, CONFIG] {
        assert_eq!(other.read(file), sandbox.read(file));
    }
}

#[test]
fn without_a_terminal_nothing_is_asked_or_changed() {
    let sandbox = Sandbox::with_files(&[]);
    let before = tree(&sandbox.home);
    let ran = sandbox.hookkit(&["init"]);
    assert!(ran.code == 2 && ran.stderr.contains("--yes"), "{ran:?}");
    assert_eq!(tree(&sandbox.home), before);
}

#[test]
fn what_would_keep_the_hooks_from_running_is_refused() {
    for (file, text, cause) in [
        (SHARED, "{\n\"a\": 1,\n}", "settings.json, line 2: a trailing comma"),
        (LOCAL, "{\"hooks\": {\"PreToolUse\":\n[{}]}}", "local.json, line 2: a hook group has no"),
        (SHARED, r#"{"hooks": {}, "hooks": {}}"#, "`hooks` is a duplicate key"),
        (SHARED, r#"{"hooks": {"Stop": "x"}}"#, "line 1: `Stop` is not a list"),
        (LOCAL, r#"{"disableAllHooks": true}"#, "`disableAllHooks` is true"),
        (CONFIG, "\n[rules", "hookkit.toml line 2"),
        (".claude", "", "cannot write"),
    ] {
        let sandbox = Sandbox::with_files(&[(file, text)]);
        sandbox.assert_refused(|| sandbox.hookkit(&["init", "--yes"]), cause);
    }
}

#[test]
fn a_write_that_fails_leaves_everything_as_it_was() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS)]);
    let limited = ["-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" init --yes", HOOKKIT];
    let init = || run(sandbox.command("sh").args(limited), b"");
    sandbox.assert_refused(init, "nothing was changed");
    // With the binary in place, it is the settings that do not fit.
    sandbox.hookkit(&["init", "--yes", "--user"]).ok();
    sandbox.assert_refused(init, "settings.json");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_read_only_folder_and_a_full_disk_corrupt_nothing() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS)]);
    let folder = sandbox.repo.join(".claude");
    let folder = folder.to_str().unwrap();
    let init_with = |mount: &[&str], script: &str| {
        let mut jail = sandbox.command("bwrap");
        run(
            jail.args(["--dev-bind", "/", "/"]).args(mount).args(["sh", "-c", script, HOOKKIT]),
            b"",
        )
    };
    let read_only = || init_with(&["--ro-bind", folder, folder], r#""$0" init --yes"#);
    sandbox.assert_refused(read_only, "read-only");
    let script = r#"git checkout -q .claude; "$0" init --yes; status=$?
        [ -z "$(git status --porcelain --ignored)" ] && exit $status; exit 9"#;
    sandbox
        .assert_refused(|| init_with(&["--size", "8192", "--tmpfs", folder], script), "No space");
}

#[test]
fn several_inits_at_once_install_once() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS)]);
    let before = tree(&sandbox.repo);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| sandbox.hookkit(&["init", "--yes"]).ok());
        }
    });
    assert_eq!(sandbox.read(SHARED), sandbox.teammate().installed().read(SHARED));
    sandbox.uninstall();
    assert_eq!(tree(&sandbox.repo), before);
}

#[test]
fn symlinks_and_permissions_survive() {
    let sandbox = Sandbox::with_files(&[("agents/claude.json", THEIRS)]);
    sandbox.set_up("chmod 640 agents/claude.json; ln -s agents .claude");
    sandbox.set_up("ln -s claude.json agents/settings.json");
    sandbox.commit();
    let before = tree(&sandbox.repo);
    let sandbox = sandbox.installed();
    assert_eq!(sandbox.status(), " M agents/claude.json\n?? agents/hookkit.toml\n");
    assert_eq!(os::mode(&sandbox.repo.join(SHARED).metadata().unwrap()), 0o640);
    sandbox.uninstall();
    assert_eq!(tree(&sandbox.repo), before);
}

#[test]
fn a_teammates_init_changes_no_tracked_file() {
    let sandbox = Sandbox::with_files(&[NODE_PROJECT]);
    sandbox.hookkit(&["init", "--yes", "--require"]).ok();
    sandbox.write("Cargo.toml", "[package]\nname = \"drift\"\n");
    sandbox.commit();
    let teammate = sandbox.teammate().installed();
    assert_eq!(teammate.status(), "");
    teammate.hookkit(&["doctor"]).ok();
}

#[test]
fn uninstall_names_the_committed_files_that_it_changes() {
    let sandbox = Sandbox::with_files(&[(SHARED, "{\n    \"model\": \"x\"\n}"), NODE_PROJECT]);
    let sandbox = sandbox.installed();
    sandbox.commit();
    let teammate = sandbox.teammate();
    assert!(teammate.uninstall().stdout.contains(&format!("Git tracks {SHARED} and {CONFIG}.")));
    assert_eq!(teammate.git(&["diff", "HEAD~"]), "");
}

#[test]
fn edits_made_since_init_stay() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS)]).installed();
    let edit = |text: &str| text.replacen('{', "{\n  \"model\": \"x\",", 1);
    let config = sandbox.read(CONFIG).replace("[rules]", "[rules]\nloss = 'deny' # mine");
    sandbox.write(CONFIG, &config);
    for file in [SHARED, LOCAL] {
        sandbox.write(file, edit(&sandbox.read(file)));
    }
    let sandbox = sandbox.installed();
    assert!(sandbox.uninstall().stdout.contains("hookkit.toml is kept"));
    assert_eq!(sandbox.read(CONFIG), config);
    assert_eq!(sandbox.read(SHARED), edit(THEIRS));
    assert_eq!(sandbox.read(LOCAL), "{\n  \"model\": \"x\"\n}\n");
    assert!(!sandbox.status().contains(LOCAL));
}

#[test]
fn the_config_follows_the_stack_until_it_is_edited() {
    let sandbox = Sandbox::with_files(&[]).installed();
    sandbox.write(NODE_PROJECT.0, NODE_PROJECT.1);
    let sandbox = sandbox.installed();
    let config = sandbox.read(CONFIG);
    assert!(config.contains("tool = \"prettier\"") && config.contains("[[test]]"), "{config}");
    let edited = config.split("[[test]]").next().unwrap();
    sandbox.write(CONFIG, edited);
    assert_eq!(sandbox.installed().read(CONFIG), edited);
}

#[test]
fn a_hook_that_already_formats_switches_ours_off() {
    let hook = r#"{"hooks": {"PostToolUse": [{"hooks": [
        {"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/after-edit.sh"}]}]}}"#;
    let script = ("after-edit.sh", "#!/bin/sh\nnpx prettier --write \"$1\"\n");
    let config = Sandbox::with_files(&[(SHARED, hook), script]).installed().read(CONFIG);
    let lines = "# A PostToolUse hook in .claude/settings.json already formats.\nformat = \"off\"";
    assert!(config.contains(lines), "{config}");

    let personal = Sandbox::with_files(&[script]);
    personal.write(LOCAL, hook);
    let personal = personal.installed();
    assert!(!personal.read(CONFIG).contains("format = "));
    assert!(personal.read(".claude/hookkit.local.toml").contains("format = \"off\""));
}

#[test]
fn local_adds_nothing_to_git_status() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS), NODE_PROJECT]);
    sandbox.write(".git/info/exclude", "no-final-newline");
    let before = tree(&sandbox.repo);
    sandbox.hookkit(&["init", "--yes", "--local"]).ok();
    assert_eq!(sandbox.status(), "");
    sandbox.hookkit(&["doctor"]).ok();
    sandbox.uninstall();
    assert_eq!(tree(&sandbox.repo), before);

    let tracked = Sandbox::with_files(&[(LOCAL, "{}")]);
    tracked.assert_refused(|| tracked.hookkit(&["init", "--yes", "--local"]), "git tracks");
}

#[test]
fn user_wires_every_repository_until_it_is_taken_back() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write(sandbox.home.join(SHARED), THEIRS);
    sandbox.set_up("git init -q ../other");
    let before = tree(&sandbox.home);
    sandbox.hookkit(&["init", "--yes", "--user"]).ok();
    assert_eq!(sandbox.status(), "");
    let elsewhere = sandbox.hookkit(&["-C", "../other", "uninstall", "--yes", "--purge"]).ok();
    assert!(elsewhere.stdout.contains("uninstall --user"));
    sandbox.hookkit(&["-C", "../other", "doctor"]).ok();
    sandbox.hookkit(&["uninstall", "--yes", "--purge"]).ok();
    assert_eq!(tree(&sandbox.home), before);
}

#[test]
fn purge_keeps_the_binary_while_another_repository_uses_it() {
    let sandbox = Sandbox::with_files(&[]).installed();
    sandbox.set_up("git init -q ../other");
    sandbox.hookkit(&["-C", "../other", "init", "--yes"]).ok();
    let ran = sandbox.hookkit(&["uninstall", "--yes", "--purge"]).ok();
    assert!(ran.stdout.contains("is kept for ~/code/other") && sandbox.guard_binary().exists());
    sandbox.hookkit(&["-C", "../other", "uninstall", "--yes", "--purge"]).ok();
    assert!(!sandbox.home.join(".hookkit").exists());
}

#[test]
fn a_newer_guard_is_never_downgraded() {
    let sandbox = Sandbox::with_files(&[]).installed();
    let newer = format!(
        "#!/bin/sh\n[ $1 = --version ] && echo hookkit 99.0.0 && exit\nexec '{HOOKKIT}' \"$@\"\n"
    );
    sandbox.write(sandbox.guard_binary(), &newer);
    assert!(sandbox.hookkit(&["init", "--yes"]).ok().stdout.contains("99.0.0"));
    assert_eq!(sandbox.read(sandbox.guard_binary()), newer);
}

#[test]
fn an_init_whose_proof_fails_is_taken_back() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS)]);
    sandbox.write(sandbox.guard_binary(), "#!/bin/sh\n[ $1 = hook ] || echo hookkit 99.0.0\n");
    sandbox.set_up("chmod +x ~/.hookkit/bin/hookkit");
    sandbox.assert_refused(|| sandbox.hookkit(&["init", "--yes"]), "the guard does not work");
}

#[test]
fn a_linked_worktree_shares_the_main_checkouts_local_settings() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.git(&["worktree", "add", "-q", "../side"]);
    sandbox.hookkit(&["-C", "../side", "init", "--yes"]).ok();
    assert!(
        sandbox.repo.join(LOCAL).exists() && sandbox.repo.join("../side").join(SHARED).exists()
    );
    assert_eq!(sandbox.status(), "");
    sandbox.hookkit(&["doctor"]).ok();
    sandbox.hookkit(&["-C", "../side", "uninstall", "--yes"]).ok();
    assert!(
        !sandbox.repo.join(".claude").exists() && !sandbox.repo.join("../side/.claude").exists()
    );
}

#[test]
fn skills_are_guarded_only_locally_and_only_for_a_client_that_knows_the_event() {
    for (version, is_wired) in [("2.1.294", false), ("2.1.358", true), ("2.10.0", true)] {
        let sandbox = Sandbox::with_files(&[]);
        sandbox.set_up(&format!(
            "cd; mkdir bin; touch {version}; chmod +x {version}; ln -s ../{version} bin/claude"
        ));
        let path = format!("{}/bin:{}", sandbox.home.display(), outer_var("PATH").unwrap());
        run(sandbox.command(HOOKKIT).args(["init", "--yes"]).env("PATH", path), b"").ok();
        assert_eq!(sandbox.read(LOCAL).contains("PreSkillShellCommand"), is_wired, "{version}");
        assert!(!sandbox.read(SHARED).contains("PreSkillShellCommand"));
    }
}

#[test]
fn files_that_git_ignores_come_with_the_way_to_commit_them() {
    for (rules, is_ignored) in [(".claude/\n", true), ("dist/\n", false)] {
        let ran = Sandbox::with_files(&[(".gitignore", rules)]).hookkit(&["init", "--yes"]).ok();
        assert_eq!(ran.stdout.contains("git add -f"), is_ignored, "{}", ran.stdout);
    }
}

#[test]
fn a_dev_container_gets_its_line() {
    let sandbox = Sandbox::with_files(&[(".devcontainer/devcontainer.json", "{}")]);
    assert!(sandbox.hookkit(&["init", "--yes"]).ok().stdout.contains("postCreateCommand"));
}

#[test]
fn nothing_of_ours_makes_an_ordinary_command_stop() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS), ("a.txt", "a")]).installed();
    sandbox.assert_rows(
        "pass :: git add -A && git commit -m 'Add hookkit'
         pass :: git stash
         pass :: git stash -u
         pass :: git checkout -b topic
         pass :: git checkout -- a.txt",
    );
}

#[test]
fn what_init_wrote_is_told_from_the_users_work() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS)]).installed();
    let cx = sandbox.context();
    for (file, old, new) in
        [(SHARED, "ls:*", "cat:*"), (LOCAL, "{", r#"{"model": "x","#), (CONFIG, "[]", "['a']")]
    {
        assert!((cx.wiring.is_only_ours)(&cx, &sandbox.repo.join(file)), "{file}");
        sandbox.write(file, sandbox.read(file).replacen(old, new, 1));
        assert!(!(cx.wiring.is_only_ours)(&cx, &sandbox.repo.join(file)), "{file}");
    }
}

#[test]
fn what_init_wrote_is_no_work_to_lose() {
    let sandbox = Sandbox::with_files(&[(SHARED, THEIRS)]).installed();
    sandbox.assert_rows(
        "pass :: git reset --hard\n ask files.guard :: git reset --hard && git clean -fdx",
    );
    sandbox.commit();
    sandbox.assert_rows("pass :: git clean -fdx");
    sandbox.write(LOCAL, sandbox.read(LOCAL).replacen('{', r#"{"model": "x","#, 1));
    sandbox.assert_rows("ask loss.ignored :: git clean -fdx");
}

#[test]
fn completions_name_the_commands() {
    let sandbox = Sandbox::folder("any");
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.hookkit(&["completions", shell]).ok().stdout.contains("uninstall"));
    }
    assert_eq!(sandbox.hookkit(&["completions", "cmd"]).code, 2);
}
