//! A scratch project in a throwaway home, where the fuzz targets have their input judged.
//! Nothing is executed.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use hookkit::claude::{answer, payload};
use hookkit::context::Context;
use hookkit::event::{Action, Dialect, Origin};
use hookkit::hooks;
use tempfile::TempDir;

/// Names that the seeds mention.
const FILES: [&str; 7] =
    [".env", "README.md", "notes.txt", "dist/app.js", "src/app.js", "wip/plan.md", "wip/deep/a.js"];

static HOME: LazyLock<TempDir> = LazyLock::new(|| {
    let home = TempDir::with_prefix("hookkit-fuzz-").unwrap();
    for file in FILES.map(|file| home.path().join("shop").join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "KEY=value\n").unwrap();
    }
    home
});

pub fn project() -> PathBuf {
    HOME.path().join("shop")
}

/// Has the guard judge an action, and checks that its answer is one JSON object or nothing.
pub fn judge(action: &Action) {
    let cx = Context::new(Origin::at(&project()), HOME.path().into(), hookkit::install::WIRING);
    let reply = hooks::explain(&cx.origin, &hooks::judge(&cx, action));
    let line = answer::render(payload::GUARD_EVENT, &reply);
    assert!(line.is_empty() || line.parse::<serde_json::Value>().unwrap().is_object());
    assert!(!reply.reason.contains(|c: char| c.is_control() && c != '\n'), "{:?}", reply.reason);
}

pub fn judge_command(dialect: Dialect, command: &str) {
    judge(&Action::Shell { dialect, command: command.to_owned() });
}
