//! A scratch repository that is wired in a throwaway HOME.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::timing::time;

pub struct Workplace {
    folder: TempDir,
    pub repo: PathBuf,
    pub files: usize,
    /// The `hooks` of the settings that `init` wrote.
    wiring: Value,
}

impl Workplace {
    pub fn new(hookkit: &Path, files: usize) -> Self {
        let folder = TempDir::with_prefix("hookkit-bench-").unwrap();
        let repo = folder.path().join("home/shop");
        let mut place = Self { folder, repo, files, wiring: Value::Null };
        place.write("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2024\"\n");
        place.write(".gitignore", "node_modules\n.env\n");
        place.write(".env", "TOKEN=made-up\n");
        place.write("src/main.rs", "fn main() {}\n");
        (0..files).for_each(|n| place.write(&Self::tracked(n), &format!("file {n}\n").repeat(20)));
        (0..2 * files).for_each(|n| place.write(&format!("node_modules/p{}/{n}.js", n / 50), ""));
        place.run(
            "git init -q -b work . && git config gc.auto 0 && git add -A && git commit -qm start",
        );
        let mut init = place.command(hookkit.canonicalize().unwrap());
        init.args(["init", "--yes"]);
        time(init, b"");
        place.run("git add -A && git commit -qm hooks");
        (0..50).for_each(|n| place.write(&Self::tracked(n * files / 50), &format!("edit {n}\n")));
        (0..50).for_each(|n| place.write(&format!("wip/{n}.txt"), &format!("draft {n}\n")));
        // Files as new as the index are read again by every look, which no real tree asks for.
        place.run("sleep 2 && git status -s && sync");
        place.run("mkdir -p ../../floor/.hookkit/bin && echo 'int main(void) { return 0; }' | cc -O2 -static -x c - -o ../../floor/.hookkit/bin/hookkit");
        let settings = fs::read(place.repo.join(".claude/settings.json")).unwrap();
        place.wiring = serde_json::from_slice::<Value>(&settings).unwrap()["hooks"].take();
        place
    }

    pub fn tracked(n: usize) -> String {
        format!("lib/a{}/b{}/f{n}.txt", n / 1000, n / 20 % 50)
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.repo).env("CLAUDE_PROJECT_DIR", &self.repo);
        command.env("HOME", self.folder.path().join("home"));
        for name in ["PATH", "RUSTUP_HOME"] {
            command.envs(hookkit::env::var(name).map(|value| (name, value)));
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "bench")
                .env(format!("GIT_{role}_EMAIL"), "bench@example.com");
        }
        command
    }

    pub fn shell(&self, line: &str) -> Command {
        let mut shell = self.command("/bin/sh");
        shell.args(["-c", line]);
        shell
    }

    /// Times a line of the benchmark's own.
    pub fn run(&self, line: &str) -> f64 {
        time(self.shell(line), b"").0
    }

    /// A plain `--ignored` would walk `node_modules`, and flatter us.
    pub fn git_status(&self) -> f64 {
        let mut git = self.command("git");
        git.args(["--no-optional-locks", "status", "--porcelain=v2", "-z", "--ignored=matching"]);
        time(git, b"").0
    }

    pub fn payload(&self, event: &str, fields: &Value) -> Vec<u8> {
        let mut payload = json!({
            "session_id": "bench", "transcript_path": self.folder.path().join("transcript.jsonl"), "cwd": self.repo,
            "permission_mode": "default", "hook_event_name": event, "tool_use_id": "call",
        });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload.to_string().into_bytes()
    }

    fn handler(&self, event: &str) -> Command {
        self.shell(self.wiring[event][0]["hooks"][0]["command"].as_str().unwrap())
    }

    /// Times the wired handler, and gives its answer, which must not be a fault.
    pub fn hook(&self, event: &str, fields: &Value) -> (f64, String) {
        let (elapsed, answer) = time(self.handler(event), &self.payload(event, fields));
        assert!(!answer.contains("hookkit doctor") && !answer.contains("[guard."), "{answer}");
        (elapsed, answer)
    }

    pub fn floor(&self, event: &str, fields: &Value) -> f64 {
        let mut handler = self.handler(event);
        handler.env("HOME", self.folder.path().join("floor"));
        time(handler, &self.payload(event, fields)).0
    }
}
