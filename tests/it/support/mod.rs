//! A throwaway HOME with a repository in it, and the ways to run hookkit there.

pub mod calls;
pub mod cases;
pub mod client;
pub mod reasons;
pub mod turn;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hookkit::context::Context;
use hookkit::effect::Step;
use hookkit::event::{Action, Dialect, Origin};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const HOOKKIT: &str = env!("CARGO_BIN_EXE_hookkit");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Sandbox {
    _folder: TempDir,
    pub home: PathBuf,
    pub repo: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// What the hook printed: `Null` for silence.
#[derive(Debug)]
pub struct Answer(pub Value);

impl Answer {
    fn text(&self, pointer: &str) -> Option<&str> {
        self.0.pointer(pointer).and_then(Value::as_str)
    }

    /// `pass`, `ask` or `deny`.
    pub fn decision(&self) -> &str {
        self.text("/hookSpecificOutput/permissionDecision").unwrap_or("pass")
    }

    pub fn reason(&self) -> &str {
        self.text("/hookSpecificOutput/permissionDecisionReason").unwrap_or_default()
    }

    pub fn to_agent(&self) -> &str {
        self.text("/hookSpecificOutput/additionalContext").unwrap_or_default()
    }

    pub fn to_user(&self) -> &str {
        self.text("/systemMessage").unwrap_or_default()
    }
}

/// A variable of the test run's own environment.
#[expect(clippy::disallowed_methods, reason = "tests take PATH and tool locations from outside")]
pub fn outer_var(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

pub fn run(command: &mut Command, input: &[u8]) -> Ran {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The child may refuse its input without reading it all.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let code = output.status.code().unwrap_or(-1);
    Ran { code, stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Sandbox {
    /// An empty folder at `~/code/NAME`, outside git.
    pub fn folder(name: &str) -> Self {
        let folder = TempDir::with_prefix("hookkit-test-").unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let repo = home.join("code").join(name);
        fs::create_dir_all(&repo).unwrap();
        Self { _folder: folder, home, repo }
    }

    /// A repository on `main` with these files committed.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::folder("shop");
        sandbox.git(&["init", "-q", "-b", "main"]);
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox.commit();
        sandbox
    }

    /// The repository of `tests/corpus/fixture.sh`.
    pub fn fixture() -> Self {
        let sandbox = Self::folder("shop");
        fs::remove_dir(&sandbox.repo).unwrap();
        let mut script = sandbox.command("bash");
        script.arg(Path::new(PROJECT).join("tests/corpus/fixture.sh")).arg(&sandbox.repo);
        run(script.current_dir(&sandbox.home).env("FIXTURE_WITHOUT_PYTHON", "1"), b"").ok();
        for key in [".ssh/id_rsa", ".ssh/id_ed25519", ".ssh/id_rsa.pub", ".aws/credentials"] {
            sandbox.write(sandbox.home.join(key), "# made up\n");
        }
        sandbox
    }

    /// Marks the clone as trusted, as `init` does, and changes nothing in it.
    #[must_use]
    pub fn trusted(self) -> Self {
        let project = hookkit::state::StateDir::in_home(&self.home).project_dir(&self.repo);
        self.write(hookkit::state::trust::marker(&project), self.repo.to_str().unwrap());
        self
    }

    /// `path` is relative to the repository, or absolute.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.repo.join(path)).unwrap()
    }

    /// A command in the repository, with a sealed environment.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.repo).env("HOME", &self.home);
        command.env("PATH", outer_var("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        run(self.command("git").args(args), b"").ok().stdout
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
    }

    /// Runs a test's own set-up lines. Never give it a command that is under test.
    #[track_caller]
    pub fn set_up(&self, script: &str) {
        run(self.command("sh").args(["-ec", script]), b"").ok();
    }

    /// What the library's checks would be given for a call at the top of the repository.
    pub fn context(&self) -> Context {
        Context::new(Origin::at(&self.repo), self.home.clone(), hookkit::install::WIRING)
    }

    /// The steps of a shell command, which is not run.
    pub fn steps(&self, command: &str) -> Vec<Step> {
        hookkit::eval::steps(
            &self.context(),
            &Action::Shell { dialect: Dialect::Posix, command: command.into() },
        )
    }

    pub fn hookkit(&self, args: &[&str]) -> Ran {
        run(self.command(HOOKKIT).args(args), b"")
    }

    /// `hookkit hook`, as the client starts it.
    pub fn hook_command(&self) -> Command {
        let mut command = self.command(HOOKKIT);
        command.arg("hook").env("CLAUDE_PROJECT_DIR", &self.repo);
        command.env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        command
    }

    /// A payload of session `session-1` in the repository, with `fields` laid over it.
    pub fn payload(&self, event: &str, fields: Value) -> Value {
        let mut payload = json!({
            "session_id": "session-1", "cwd": self.repo, "hook_event_name": event,
            "tool_use_id": "call-1",
        });
        let Value::Object(fields) = fields else { panic!("fields must be an object") };
        payload.as_object_mut().unwrap().extend(fields);
        payload
    }

    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> Answer {
        let payload = self.payload(event, fields).to_string();
        let ran = run(&mut self.hook_command(), payload.as_bytes()).ok();
        Answer(if ran.stdout.is_empty() { Value::Null } else { ran.json() })
    }

    /// The guard's answer to a Bash call, which is not run.
    #[track_caller]
    pub fn guard(&self, command: &str) -> Answer {
        self.hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }
}

/// Runs a property on the same cases every time.
pub fn seeded(cases: u32) -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Fails if a generated file of the project differs from `text`. `UPDATE_DOCS` rewrites it.
#[track_caller]
pub fn assert_current(file: &str, text: &str) {
    let path = Path::new(PROJECT).join(file);
    if outer_var("UPDATE_DOCS").is_some() {
        fs::write(&path, text).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|stored| stored == text);
    assert!(is_current, "{file} is stale: run `UPDATE_DOCS=1 cargo test`");
}
