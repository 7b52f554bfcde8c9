//! Which formatter a file gets, and whether it may run.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::context::Context;
use crate::paths;
use crate::repo::Repo;
use crate::stack::folder::Folder;
use crate::stack::formatters::{self, Program, Setup, Tool};

/// A formatter, ready to run on one file.
pub struct Job {
    pub tool: &'static Tool,
    pub program: Program,
    pub file: PathBuf,
    /// Where it starts, which is where many look for their config.
    pub folder: PathBuf,
    pub setup: Setup,
}

pub enum Choice {
    Run(Job),
    None,
    /// The file has a formatter that cannot run. The text tells the user why.
    Held(String),
}

pub fn choose(cx: &Context, file: &Path) -> Result<Choice> {
    let checkout = cx.checkout_of(file);
    let root = match (&checkout, &cx.project.repo) {
        (Some(checkout), _) => &checkout.root,
        (None, None) if cx.repos.containing(file).is_none() => &cx.project.root,
        (None, _) => return Ok(Choice::None),
    };
    let inside = file.strip_prefix(root).ok().and_then(Path::parent);
    let Some(inside) = inside.filter(|_| formatters::TOOLS.iter().any(|tool| tool.handles(file)))
    else {
        return Ok(Choice::None);
    };
    let mut folders: Vec<_> =
        inside.ancestors().map(|up| Folder::read(&joined(root, up))).collect();
    folders.reverse();
    let Some((tool, folder)) = nearest(cx, &folders, file) else { return Ok(Choice::None) };
    let setup = tool.setup(&folders, file);
    if setup.ignored || inside.starts_with(".git") {
        return Ok(Choice::None);
    }
    let Some(program) = tool.program(inside, &[root, &cx.project.main_checkout]) else {
        let tool = tool.name;
        return Ok(Choice::Held(format!("cannot format on save: {tool} is not installed.")));
    };
    if let Some(config) = unapproved_code(checkout.as_deref(), tool, &folders)? {
        let (tool, config) = (tool.name, cx.show(&config));
        return Ok(Choice::Held(format!(
            "does not run {tool} while {config} has uncommitted changes, since {tool} would load \
             code from it. Commit it to format on save again."
        )));
    }
    if let Some(checkout) = &checkout
        && checkout.status_of(&[file])?.ignored.iter().any(|path| file.starts_with(path))
    {
        return Ok(Choice::None);
    }
    let folder = setup.folder.clone().unwrap_or(folder);
    Ok(Choice::Run(Job { tool, program, file: file.to_owned(), folder, setup }))
}

fn joined(root: &Path, inside: &Path) -> PathBuf {
    paths::lexical(&root.join(inside))
}

/// The formatter that the nearest folder has adopted, and that folder. Where the config lists
/// formatters, only those run, and they run even without other evidence.
fn nearest(cx: &Context, folders: &[Folder], file: &Path) -> Option<(&'static Tool, PathBuf)> {
    let entries = &cx.config().formatters;
    let tools: Vec<_> = formatters::TOOLS.iter().filter(|tool| tool.handles(file)).collect();
    // A rival that cannot format this file still shows that another is a leftover.
    let is_relevant = |tool: &&Tool| tools.iter().any(|it| it == tool || it.competes_with(tool));
    let (mut above, mut listed) = (Vec::new(), Vec::new());
    let mut nearest = None;
    for folder in folders {
        let is_here = |root: &Path| joined(&folders[0].path, root) == folder.path;
        let named = entries.iter().filter(|entry| is_here(&entry.root));
        let named: Vec<_> = named.filter_map(|entry| formatters::named(&entry.tool)).collect();
        let adopted =
            formatters::adopted_in(folder, formatters::TOOLS.iter().filter(is_relevant), &above);
        let mut candidates = named.iter().copied().chain(adopted.iter().map(|it| it.tool));
        let chosen = candidates.find(|tool| tool.handles(file));
        nearest = chosen.map(|tool| (tool, folder.path.clone())).or(nearest);
        listed.extend(named);
        above.extend(adopted.iter().map(|it| it.tool));
    }
    nearest.filter(|(tool, _)| entries.is_empty() || listed.contains(tool))
}

/// A file that the formatter would run as code, and that nobody has committed as it is.
fn unapproved_code(
    checkout: Option<&Repo>,
    tool: &Tool,
    folders: &[Folder],
) -> Result<Option<PathBuf>> {
    let code = tool.code(folders);
    let (Some(checkout), Some(_)) = (checkout, code.first_config()) else {
        return Ok(code.first_config().map(Path::to_path_buf));
    };
    let status = checkout.status()?;
    let changed = status.changed.iter().map(|changed| &changed.path);
    let mut uncommitted = changed.chain(&status.untracked).chain(&status.ignored);
    let committed = |path: &Path| checkout.read_committed(status.head.as_ref()?, path);
    Ok(uncommitted.find(|path| code.is_changed_by(path, committed)).cloned())
}
