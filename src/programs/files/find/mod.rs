//! `find`: which entries each action of an expression reaches, and what it does to them.

pub(super) mod expression;
mod parse;

use self::expression::{Expression, Outcome, Subject, Test};

use super::walk::{self, Visit};
use super::{base_name, join};
use crate::effect::{Author, WriteMode};
use crate::eval::{Shell, Status, hole};

#[derive(Debug)]
pub(super) struct Find<'a> {
    pub roots: Vec<&'a str>,
    pub expression: Expression,
    pub actions: Vec<Action<'a>>,
    pub min_depth: usize,
    pub max_depth: usize,
    pub follows_links: bool,
    /// Children come before their folder, so `-prune` is too late.
    pub depth_first: bool,
}

#[derive(Debug)]
pub(super) enum Action<'a> {
    /// `%p` is the path, `%P` the path below its root, `%f` its last name and `%h` its folder.
    Print(String),
    WriteTo(&'a str),
    Delete,
    Run {
        command: Vec<String>,
        /// One command gets all the paths.
        at_once: bool,
        in_its_folder: bool,
        /// What the placeholders in an argument become for a path.
        fill: fn(&str, &str) -> String,
    },
}

#[derive(Clone, Debug)]
struct Hit {
    action: usize,
    spelled: String,
    root_length: usize,

    is_certain: bool,
}

pub(super) fn find(shell: &mut Shell, args: &[String]) -> Status {
    match parse::parse(shell, args) {
        Some(find) => find.run(shell),
        None if args.iter().any(|arg| hole::has_holes(arg)) => shell.opaque(),
        None => Status::Failed,
    }
}

impl Find<'_> {
    pub fn run(&self, shell: &mut Shell) -> Status {
        let only_prints = self.actions.iter().all(|action| matches!(action, Action::Print(_)));
        if only_prints && !shell.output_is_used() {
            return Status::Unknown;
        }
        if self.deletes_everything() {
            self.roots.iter().for_each(|root| shell.delete(root, true));
            return Status::Unknown;
        }
        let hits = match walk::lazily(shell, |shell| self.hits(shell, None)) {
            Ok(hits) => hits,
            Err(hole) => self.hits(shell, Some(&hole)),
        };
        for (index, action) in self.actions.iter().enumerate() {
            let hits: Vec<_> = hits.iter().filter(|hit| hit.action == index).collect();
            hits.iter()
                .filter(|hit| hit.spelled.len() > hit.root_length)
                .for_each(|hit| shell.note_found(&hit.spelled));
            action.perform(shell, &hits);
        }
        Status::Unknown
    }

    fn deletes_everything(&self) -> bool {
        matches!(self.actions[..], [Action::Delete])
            && (self.min_depth, self.max_depth) == (0, usize::MAX)
            && self.expression.is_unconditional()
    }

    /// Where there is a `hole`, it stands for all that is below each root, and nothing is read.
    fn hits(&self, shell: &Shell, hole: Option<&str>) -> Vec<Hit> {
        let mut hits = Vec::new();
        for root in self.roots.iter().filter(|root| !root.is_empty()) {
            if let Some(hole) = hole {
                self.judge(shell, &Subject::root(root), root, &mut hits);
                self.stand_in(shell, root, 0, hole, root, &mut hits);
                continue;
            }
            walk::walk(shell, root, self.follows_links, |visit| match visit {
                Visit::Entry(entry) => {
                    let is_pruned = self.judge(shell, &Subject::real(entry), root, &mut hits);
                    entry.depth < self.max_depth && (self.depth_first || !is_pruned)
                }
                Visit::Unentered(folder) => {
                    self.stand_in(
                        shell,
                        &folder.spelled,
                        folder.depth,
                        &hole::unknown(),
                        root,
                        &mut hits,
                    );
                    false
                }
            });
        }
        if self.depth_first {
            hits.reverse();
        }
        hits
    }

    /// Adds the hits on one subject, and says whether it is certainly pruned.
    fn judge(&self, shell: &Shell, subject: &Subject, root: &str, hits: &mut Vec<Hit>) -> bool {
        let mut outcome = Outcome::default();
        if subject.depth >= self.min_depth {
            self.expression.evaluate(shell, subject, true, &mut outcome);
        }
        hits.extend(outcome.actions.into_iter().map(|(action, is_certain)| Hit {
            action,
            spelled: subject.spelled.to_owned(),
            root_length: root.len(),

            is_certain,
        }));
        outcome.is_pruned
    }

    /// Adds hits for what an unentered folder may hold: any name, or else each that a test names.
    fn stand_in(
        &self,
        shell: &Shell,
        folder: &str,
        depth: usize,
        hole: &str,
        root: &str,
        hits: &mut Vec<Hit>,
    ) {
        if depth >= self.max_depth {
            return;
        }
        let mut found: Vec<Hit> = Vec::new();
        let goes_deeper = depth + 1 < self.max_depth || hole.starts_with(hole::SKIPPED);
        for name in [None].into_iter().chain(self.expression.names().into_iter().map(Some)) {
            let shape = name.map_or(hole.to_owned(), |name: &Test| name.shape(hole));
            let above = if goes_deeper && !shape.starts_with(hole) { hole } else { "" };
            let spelled = join(folder, &format!("{above}{shape}"));
            let subject = Subject::stand_in(&spelled, name, self.min_depth.max(depth + 1));
            let mut more = Vec::new();
            self.judge(shell, &subject, root, &mut more);
            let any_name = join(folder, hole);
            more.retain(|new| {
                !found.iter().any(|old| old.action == new.action && old.spelled == any_name)
            });
            found.extend(more);
        }
        hits.extend(found);
    }
}

impl Action<'_> {
    fn perform(&self, shell: &mut Shell, hits: &[&Hit]) {
        match self {
            Self::Print(format) => {
                shell.print(&hits.iter().map(|hit| hit.formatted(format)).collect::<String>());
            }
            Self::WriteTo(file) => {
                shell.write(
                    &shell.path(file),
                    WriteMode::Replace,
                    &hole::unknown(),
                    Author::Program,
                );
            }
            Self::Delete => hits.iter().for_each(|hit| {
                as_certain_as(hit.is_certain, shell, |shell| shell.delete(&hit.spelled, false))
            }),
            Self::Run { command, at_once: true, in_its_folder: false, fill }
                if !hits.is_empty() =>
            {
                let argv: Vec<_> = command
                    .iter()
                    .flat_map(|arg| {
                        let count = if fill(arg, "") == *arg { 1 } else { hits.len() };
                        hits[..count].iter().map(|hit| fill(arg, &hit.spelled))
                    })
                    .collect();
                let is_certain = hits.iter().all(|hit| hit.is_certain);
                as_certain_as(is_certain, shell, |shell| {
                    _ = shell.subshell(|shell| shell.run(&argv))
                });
            }
            Self::Run { command, in_its_folder, fill, .. } => {
                for hit in hits {
                    as_certain_as(hit.is_certain, shell, |shell| {
                        hit.run(shell, command, *in_its_folder, *fill)
                    });
                }
            }
        }
    }
}

fn as_certain_as(is_certain: bool, shell: &mut Shell, act: impl FnOnce(&mut Shell)) {
    if is_certain {
        return act(shell);
    }
    shell.maybe(|shell| {
        act(shell);
        Status::Unknown
    });
}

impl Hit {
    fn folder(&self) -> &str {
        self.spelled
            .rsplit_once('/')
            .map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })
    }

    fn run(
        &self,
        shell: &mut Shell,
        command: &[String],
        in_its_folder: bool,
        fill: fn(&str, &str) -> String,
    ) {
        shell.subshell(|shell| {
            let mut file = self.spelled.clone();
            if in_its_folder {
                shell.set_cwd(&shell.path(self.folder()));
                file = join(".", base_name(&self.spelled));
                shell.note_found(&file);
            }
            shell.run(&command.iter().map(|arg| fill(arg, &file)).collect::<Vec<_>>())
        });
    }

    fn formatted(&self, format: &str) -> String {
        let mut pieces = format.split('%');
        let mut line = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let mut chars = piece.chars();
            match chars.next() {
                Some('p') => line.push_str(&self.spelled),
                Some('P') => {
                    line.push_str(self.spelled[self.root_length..].trim_start_matches('/'))
                }
                Some('f') => line.push_str(base_name(&self.spelled)),
                Some('h') => line.push_str(self.folder()),
                _ => line.push(hole::UNKNOWN),
            }
            line.push_str(chars.as_str());
        }
        line
    }
}
