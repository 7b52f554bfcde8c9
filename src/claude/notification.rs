//! The prompt that Claude Code submits by itself when a background task ends.

use crate::event::Ending;

/// The id and ending of each task that `prompt` reports on, or `None` if a person wrote it.
pub fn ended_tasks(prompt: &str) -> Option<Vec<(String, Ending)>> {
    let notices = prompt.trim_start().strip_prefix("<task-notification>")?;
    let tasks = notices.split("<task-notification>").filter_map(|notice| {
        let ending = match element(notice, "status")? {
            "completed" => Ending::Succeeded,
            "failed" => Ending::Failed,
            _ => Ending::Interrupted,
        };
        Some((element(notice, "task-id")?.to_owned(), ending))
    });
    Some(tasks.collect())
}

fn element<'a>(notice: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = notice.split_once(&format!("<{name}>"))?;
    Some(rest.split_once('<')?.0)
}
