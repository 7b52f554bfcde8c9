//! The two looks around an editing tool, which need only its one file.

use std::path::PathBuf;

use anyhow::Result;

use super::{Change, ChangeKind, Earlier, update_authorship};
use crate::context::Context;
use crate::event::{Edit, Ending, ToolResult};
use crate::paths;
use crate::state::session::Session;
use crate::state::snapshots::Digest;

pub fn before(cx: &Context, session: &Session, edit: &Edit) -> Result<()> {
    let path = resolved(cx, edit);
    let found = Digest::of_file(&path);
    if let Ok(Some(authorship)) = session.authorship().load()
        && authorship.left_in(&path) == Some(found)
    {
        return Ok(());
    }
    update_authorship(session, |authorship| authorship.begin(&path, found))
}

pub fn after(
    cx: &Context,
    session: &Session,
    edit: &Edit,
    result: &ToolResult,
) -> Result<Vec<Change>> {
    if result.ending != Ending::Succeeded {
        return Ok(Vec::new());
    }
    let path = resolved(cx, edit);
    let left = Digest::of_file(&path);
    session.note_seen(None, &path)?;
    let found = update_authorship(session, |authorship| {
        let found = authorship.left_in(&path);
        authorship.carry_on(&path, left);
        found
    })?;
    let existed = result.original.is_some() || !edit.is_whole || found.flatten().is_some();
    let kind = if existed { ChangeKind::Modified } else { ChangeKind::Created };
    let earlier = result.original.clone().map_or(Earlier::Unknown, Earlier::Text);
    Ok(vec![Change { path, kind, by_git: false, earlier }])
}

fn resolved(cx: &Context, edit: &Edit) -> PathBuf {
    paths::physical(&cx.origin.cwd.join(&edit.path))
}
