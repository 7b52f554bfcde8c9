//! File effects that reach the system, the home folder or a device.

use std::path::Path;

use super::hazards::DISK;
use super::places::{Place, Places};
use crate::context::Context;
use crate::effect::{Author, Effect, Spelling, Step, Write, WriteMode};
use crate::eval::hole;
use crate::os;
use crate::programs::hazard::is_storage_device;
use crate::stack::rebuildable;
use crate::verdict::{Finding, Level, Rule};

pub const SYSTEM: Rule = Rule {
    id: "danger.system",
    level: Level::Deny,
    summary: "Deleting the root, a system folder, a home folder, ~/.ssh or the project's parent",
};
pub const OUTSIDE: Rule = Rule {
    id: "danger.outside",
    level: Level::Ask,
    summary: "Deleting a service's folder or personal files, or changing a login file",
};
pub const PERMISSIONS: Rule = Rule {
    id: "danger.permissions",
    level: Level::Ask,
    summary: "Changing modes or owners across the system, a home folder or the project's parent",
};
pub const WORLD_WRITABLE: Rule = Rule {
    id: "danger.world-writable",
    level: Level::Ask,
    summary: "Letting every user of the machine write to a file or folder",
};

/// How much of a place an effect reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Itself,
    /// All that is in it, by a pattern such as `*`.
    Contents,
    /// Some of what is in it, or all: which cannot be known.
    Unknown,
    /// What a search by name finds anywhere below it.
    Matches,
}

impl Reach {
    fn is_known(self) -> bool {
        matches!(self, Self::Itself | Self::Contents)
    }
}

struct Target<'a> {
    path: &'a Path,
    place: Place,
    reach: Reach,
}

pub struct System<'a> {
    cx: &'a Context,
    places: Places,
}

impl<'a> System<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self { cx, places: Places::new(cx) }
    }

    pub fn judge(&self, step: &Step) -> Option<Finding> {
        match &step.effect {
            Effect::Delete { path, recursive, spelling } => self
                .device(step, path)
                .or_else(|| self.removal(step, "delete", path, *recursive, spelling)),
            Effect::Move { from, to } => self
                .removal(step, "move", from, true, &Spelling::Named)
                .or_else(|| self.overwrite(step, to)),
            Effect::Write(write) => {
                self.overwrite(step, &write.path).or_else(|| self.clobber(step, write))
            }
            Effect::Copy { to: path, .. } | Effect::Link { path, .. } => self.overwrite(step, path),
            Effect::Permissions {
                path, recursive, world_writable, locks_out, spelling, ..
            } => self
                .permissions(step, path, *recursive, *locks_out, spelling)
                .or_else(|| world_writable.then(|| self.world_writable(step, path))),
            _ => None,
        }
    }

    fn removal(
        &self,
        step: &Step,
        verb: &str,
        path: &Path,
        recursive: bool,
        spelling: &Spelling,
    ) -> Option<Finding> {
        let target = self.target(step, path, spelling)?;
        let is_harmless = match (target.place, target.reach) {
            (Place::VitalFile, _) => false,
            (Place::KeptFile, _) => matches!(step.effect, Effect::Move { .. }),
            (_, Reach::Itself) => !recursive,
            (Place::Scratch, _) => true,
            (place, Reach::Unknown) => {
                !place.is_vital() && !recursive && *spelling != Spelling::Found
            }
            (place, Reach::Matches) => !place.is_vital() || self.is_litter(path, place),
            (_, Reach::Contents) => false,
        };
        if is_harmless {
            return None;
        }
        let is_certain = target.place.is_vital() && target.reach.is_known();
        let (rule, advice) = if is_certain {
            (&SYSTEM, "Name only the files that should go, and check for an empty variable.")
        } else {
            (&OUTSIDE, "Name only the files that should go, or have the user confirm it.")
        };
        Some(self.finding(rule, step, verb, &target, advice))
    }

    /// Whether a search of someone's own folders is only for caches, logs and the like.
    fn is_litter(&self, path: &Path, place: Place) -> bool {
        let name = os::to_text(path.file_name().unwrap_or_default()).replace(hole::is_hole, "");
        matches!(place, Place::Home | Place::AboveProject)
            && rebuildable::is_rebuildable(self.cx, &self.cx.home.join(name))
    }

    fn permissions(
        &self,
        step: &Step,
        path: &Path,
        recursive: bool,
        locks_out: bool,
        spelling: &Spelling,
    ) -> Option<Finding> {
        let target = self.target(step, path, spelling)?;
        // `chmod 700 ~/.ssh` and `chmod +x /usr/local/bin/*` are everyday repairs.
        let is_harmful = match target.place {
            Place::VitalFile | Place::Root => true,
            Place::System => recursive || locks_out || target.reach != Reach::Contents,
            Place::Home | Place::Keys | Place::AboveProject => {
                recursive || !target.reach.is_known() || locks_out && target.reach == Reach::Itself
            }
            Place::Installed | Place::Scratch | Place::Personal | Place::KeptFile => false,
        };
        let advice = "The old ones cannot be put back, so name only the files that need it.";
        is_harmful.then(|| {
            self.finding(&PERMISSIONS, step, "change the modes or owners of", &target, advice)
        })
    }

    fn world_writable(&self, step: &Step, path: &Path) -> Finding {
        let reason = format!(
            "would let every user of the machine write to {}. Give the owner or the group the \
             access that is needed, as with mode 755 or 664.",
            self.name(path)
        );
        Finding::at(&WORLD_WRITABLE, step, reason).with_paths([path.to_path_buf()])
    }

    fn overwrite(&self, step: &Step, path: &Path) -> Option<Finding> {
        self.device(step, path).or_else(|| {
            let place = self
                .places
                .of(path, step.host.is_none())
                .filter(|&place| place == Place::VitalFile)?;
            let target = Target { path, place, reach: Reach::Itself };
            Some(self.finding(&OUTSIDE, step, "change", &target, "Leave that to the user."))
        })
    }

    /// `>` where `>>` was meant. The agent's own tools make it read a file first.
    fn clobber(&self, step: &Step, write: &Write) -> Option<Finding> {
        let path = write.path.as_path();
        let is_lost = write.mode == WriteMode::Replace
            && write.author != Author::Tool
            && step.reachable
            && !write.sources.iter().any(|source| source.path == path)
            && self.places.of(path, step.host.is_none()) == Some(Place::KeptFile)
            // Whoever can log in to another machine has a key listed there.
            && if step.host.is_none() { path.exists() } else { path.ends_with("authorized_keys") };
        let target = Target { path, place: Place::KeptFile, reach: Reach::Itself };
        is_lost.then(|| {
            self.finding(&OUTSIDE, step, "replace", &target, "Append to it, or edit it in place.")
        })
    }

    fn device(&self, step: &Step, path: &Path) -> Option<Finding> {
        is_storage_device(&os::to_text(path)).then(|| {
            let device = self.cx.show(path);
            let reason = format!(
                "would destroy what is on the device {device}. The user must confirm the target."
            );
            Finding::at(&DISK, step, reason).with_paths([path.to_path_buf()])
        })
    }

    /// The place that a path stands for: the folder that its pattern sweeps, or else itself.
    fn target<'p>(
        &self,
        step: &Step,
        path: &'p Path,
        spelling: &'p Spelling,
    ) -> Option<Target<'p>> {
        let at = |(path, reach)| {
            Some(Target { path, place: self.places.of(path, step.host.is_none())?, reach })
        };
        let swept = match spelling {
            Spelling::Glob(pattern) => {
                swept_folder(pattern, is_wildcard).map(|folder| (folder, Reach::Contents))
            }
            _ => None,
        };
        let own = match swept_folder(path, is_unknown) {
            Some(folder) => (folder, Reach::Unknown),
            None if *spelling == Spelling::Found && hole::path_has_holes(path) => {
                (hole::known_prefix(path), Reach::Matches)
            }
            None => (path, Reach::Itself),
        };
        // In a container, a hole at the top stands for a working folder that we do not know.
        let is_placed = step.host.is_none()
            || hole::known_prefix(path).parent().is_some()
            || !hole::path_has_holes(path);
        swept.and_then(at).or_else(|| at(own)).filter(|_| is_placed)
    }

    /// `.` would hide how much is at stake.
    fn name(&self, path: &Path) -> String {
        Some(self.cx.show(path)).filter(|name| name != ".").unwrap_or("the current folder".into())
    }

    fn finding(
        &self,
        rule: &Rule,
        step: &Step,
        verb: &str,
        target: &Target,
        advice: &str,
    ) -> Finding {
        let extent = match target.reach {
            Reach::Itself => "",
            Reach::Contents => "everything in ",
            Reach::Unknown | Reach::Matches => "files that cannot be listed beforehand in ",
        };
        let name = self.name(target.path);
        let reason =
            format!("would {verb} {extent}{name}, {}. {advice}", target.place.description());
        Finding::at(rule, step, reason).with_paths([target.path.to_path_buf()])
    }
}

/// The folder above the last names of `path`, if `sweeps` accepts any.
fn swept_folder(path: &Path, sweeps: fn(&str) -> bool) -> Option<&Path> {
    let is_named =
        |folder: &&Path| folder.file_name().is_none_or(|name| !sweeps(&os::to_text(name)));
    path.ancestors().find(is_named).filter(|&folder| folder != path)
}

/// Whether a pattern picks by no part of a name, like `*`, `*.*` and `.[!.]*`.
fn is_wildcard(name: &str) -> bool {
    let mut outside_brackets = name.split('[').enumerate().map(|(index, piece)| match index {
        0 => piece,
        _ => piece.split_once(']').map_or(piece, |(_, after)| after),
    });
    name.starts_with("!(")
        || name.contains('*')
            && outside_brackets.all(|text| text.chars().all(|c| "*?.".contains(c)))
}

fn is_unknown(name: &str) -> bool {
    hole::has_holes(name) && is_wildcard(&hole::as_wildcards(name))
}
