//! Format on save.

mod job;
mod record;
mod run;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use job::{Choice, Job};
use record::Record;

use crate::changes::{self, Change, ChangeKind};
use crate::context::Context;
use crate::event::{Reply, Stop};
use crate::stack::{generated, lockfiles, secret_files};
use crate::verdict::{Level, Rule};
use crate::{paths, text};

pub const RULES: &[&Rule] = &[&ON_SAVE];

const ON_SAVE: Rule = Rule {
    id: "format.on-save",
    level: Level::Warn,
    summary: "Runs the project's own formatter on each file that the agent edits",
};

/// A larger file is data.
const LARGEST_FILE: u64 = 2 << 20;
/// No further file is begun after this, so that the hook ends within its timeout.
const BUDGET: Duration = Duration::from_secs(20);

/// With more deleted files than this, a move is known only by the name that it keeps.
const MOST_COMPARED: usize = 16;

pub fn after_tool(cx: &Context, changes: &[Change], reply: &mut Reply) -> Result<()> {
    let is_edit = |change: &&Change| change.kind != ChangeKind::Deleted && !change.by_git;
    let edits: Vec<_> = changes.iter().filter(is_edit).collect();
    if edits.is_empty() || !is_active(cx) {
        return Ok(());
    }
    let mut pass = Pass::new(cx, reply)?;
    for change in edits {
        pass.visit(&change.path, |pass, job, text| {
            pass.after_edit(job, text, || earlier_text(cx, change, text, changes))
        })?;
    }
    let formatted = pass.finish()?;
    if !formatted.is_empty() {
        reply.to_agent.push(format!(
            "hookkit ran the project's formatter on {}. Only the layout changed; read the lines \
             again before you edit them.",
            text::first_few(&formatted)
        ));
    }
    Ok(())
}

/// Formats the files that waited because their formatter removes unused imports.
pub fn at_stop(cx: &Context, stop: &Stop, reply: &mut Reply) -> Result<()> {
    if !is_active(cx) {
        return Ok(());
    }
    let mut pass = Pass::new(cx, reply)?;
    for path in pass.record.due(stop.background_tasks_running) {
        pass.visit(&path, |pass, job, text| {
            // Otherwise somebody else has changed it since, and may still be at work.
            if pass.record.is_ours(&job.file, text) { pass.format(job, text) } else { Ok(()) }
        })?;
        pass.record.stop_waiting(&path);
    }
    let formatted = pass.finish()?;
    // The agent may have committed them already, and telling it would prolong the turn.
    if !formatted.is_empty() {
        reply.to_user.push(format!("hookkit formatted {}.", text::first_few(&formatted)));
    }
    Ok(())
}

fn is_active(cx: &Context) -> bool {
    cx.project.trusted && cx.project.config_error.is_none() && cx.is_on(&ON_SAVE)
}

/// What a changed file held before the call.
enum Earlier {
    Nothing,
    Text(Vec<u8>),
    Unknown,
}

fn earlier_text(cx: &Context, change: &Change, now: &[u8], all: &[Change]) -> Earlier {
    if change.kind != ChangeKind::Created {
        return change.before(cx).map_or(Earlier::Unknown, Earlier::Text);
    }
    // A file that was moved here is no newer than it was.
    let deleted: Vec<_> = all.iter().filter(|other| other.kind == ChangeKind::Deleted).collect();
    let moved_from = |other: &&Change| {
        let is_namesake = other.path.file_stem() == change.path.file_stem();
        let text = (is_namesake || deleted.len() <= MOST_COMPARED).then(|| other.before(cx))??;
        (is_namesake || text == now).then_some(text)
    };
    deleted.iter().find_map(moved_from).map_or(Earlier::Nothing, Earlier::Text)
}

/// One hook call's way through its files.
struct Pass<'a> {
    cx: &'a Context,
    reply: &'a mut Reply,
    record: Record,
    deadline: Instant,
    formatted: Vec<String>,
    /// Files that there was no time for.
    left: Vec<String>,
}

impl<'a> Pass<'a> {
    fn new(cx: &'a Context, reply: &'a mut Reply) -> Result<Self> {
        let (record, deadline) = (Record::load(cx)?, Instant::now() + BUDGET);
        Ok(Self { cx, reply, record, deadline, formatted: Vec::new(), left: Vec::new() })
    }

    /// Calls `work` if the file has a formatter that may run.
    fn visit(
        &mut self,
        path: &Path,
        work: impl FnOnce(&mut Self, &Job, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let path = paths::physical(path);
        let job = match job::choose(self.cx, &path)? {
            Choice::Run(job) => job,
            Choice::None => return Ok(()),
            Choice::Held(why) => {
                self.tell_once(&why, &why);
                return Ok(());
            }
        };
        let Some(text) = source_text(&path) else { return Ok(()) };
        if Instant::now() > self.deadline {
            self.left.push(self.cx.show(&path));
            return Ok(());
        }
        work(self, &job, &text)
    }

    fn after_edit(&mut self, job: &Job, text: &[u8], earlier: impl Fn() -> Earlier) -> Result<()> {
        let was_tidy = match earlier() {
            Earlier::Nothing => true,
            Earlier::Unknown => false,
            Earlier::Text(earlier) if self.record.is_ours(&job.file, &earlier) => true,
            Earlier::Text(earlier) => job.is_formatted(&earlier).unwrap_or_else(|failure| {
                self.report(job, &failure);
                false
            }),
        };
        if !was_tidy {
            Ok(())
        } else if job.setup.removes_imports {
            self.record.wait(&job.file, text, self.cx.origin.subagent.is_some());
            Ok(())
        } else {
            self.format(job, text)
        }
    }

    fn format(&mut self, job: &Job, text: &[u8]) -> Result<()> {
        let formatted = job.format(text).unwrap_or_else(|failure| {
            self.report(job, &failure);
            None
        });
        // Also after a failure: the edit that mends a syntax error must not find a legacy file.
        self.record.leave(&job.file, formatted.as_deref().unwrap_or(text));
        if formatted.is_some() {
            changes::rewrote(self.cx, &job.file)?;
            self.formatted.push(self.cx.show(&job.file));
        }
        Ok(())
    }

    fn report(&mut self, job: &Job, failure: &run::Failure) {
        let (tool, file) = (job.tool.name, self.cx.show(&job.file));
        let topic = format!("{tool} {}", failure.kind());
        self.tell_once(&topic, &format!("left {file} as it was: {tool} {failure}"));
    }

    fn tell_once(&mut self, topic: &str, note: &str) {
        if self.cx.is_news(&format!("format {topic}")) {
            self.reply.to_user.push(format!("hookkit {note} [{}]", ON_SAVE.id));
        }
    }

    /// Saves the record, and returns the files that changed.
    fn finish(self) -> Result<Vec<String>> {
        if !self.left.is_empty() {
            let files = text::first_few(&self.left);
            self.reply
                .to_user
                .push(format!("hookkit had no time to format {files}. [{}]", ON_SAVE.id));
        }
        self.record.save()?;
        Ok(self.formatted)
    }
}

/// The file's bytes, if it is source that somebody writes by hand and a formatter cannot damage.
fn source_text(path: &Path) -> Option<Vec<u8>> {
    let metadata = fs::metadata(path).ok()?;
    let is_machine_made =
        lockfiles::named(path.file_name()?.to_str()?).is_some() || generated::is_generated(path);
    let fits = metadata.is_file() && metadata.len() <= LARGEST_FILE;
    if !fits
        || metadata.permissions().readonly()
        || is_machine_made
        || secret_files::is_secret(path)
    {
        return None;
    }
    // Some formatters replace what is not UTF-8, and some take conflict markers for Markdown.
    let text = String::from_utf8(fs::read(path).ok()?).ok()?;
    let has_conflict = text.lines().any(|line| line.starts_with("<<<<<<< "));
    (!has_conflict && !text.trim().is_empty()).then(|| text.into_bytes())
}
