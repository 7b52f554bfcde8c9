//! Everyday work that loses something on purpose, and passes because a snapshot holds it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::ledger::{Blow, Kind, Loss, Work};
use super::replay::Replay;
use crate::checks::undo;
use crate::context::Context;
use crate::effect::Step;
use crate::stack::secret_files;

const DATABASE_EXTENSIONS: [&str; 10] =
    ["db", "db3", "sqlite", "sqlite3", "duckdb", "rdb", "mdb", "accdb", "realm", "tfstate"];
const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";

/// The losses that are not just one plain deletion.
pub fn remaining(replay: &Replay, steps: &[Step], mut losses: Vec<Loss>) -> Vec<Loss> {
    let cx = replay.cx;
    if let [only] = &losses[..]
        && is_one_plain_deletion(cx, replay.ledger.work(only.work), only.blow, &steps[only.step])
    {
        losses.clear();
    }
    losses
}

/// An agent may delete the files that it created, and revert by name those that only it edited.
pub fn is_agents_own(cx: &Context, work: &Work, blow: Blow) -> bool {
    matches!(
        work.kind,
        Kind::Untracked | Kind::Ignored | Kind::Loose | Kind::Edit | Kind::Staged { .. }
    ) && blow != Blow::Discard { named: false }
        && cx.session.as_ref().is_some_and(|session| session.owns(&work.path))
        && undo::holds(cx, &work.path)
}

/// On the main thread, a person sees the name of the one untracked file that goes.
fn is_one_plain_deletion(cx: &Context, work: &Work, blow: Blow, step: &Step) -> bool {
    matches!(work.kind, Kind::Untracked | Kind::Ignored)
        && matches!(blow, Blow::Delete { named: true, .. })
        && matches!(&step.effect, crate::effect::Effect::Delete { path, .. } if *path == work.path)
        && step.script.is_none()
        && cx.origin.subagent.is_none()
        && work.path.is_file()
        && !secret_files::is_secret(&work.path)
        && !is_database(&work.path)
        && undo::holds(cx, &work.path)
}

fn is_database(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    // SQLite keeps recent writes beside the database, in `NAME-wal`.
    let extension = extension.trim_end_matches("-wal");
    let mut start = [0; SQLITE_MAGIC.len()];
    DATABASE_EXTENSIONS.contains(&extension)
        || (File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *SQLITE_MAGIC)
}
