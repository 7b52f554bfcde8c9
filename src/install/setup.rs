//! Works out what `init` and `doctor --fix` write.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::config_file::ConfigFile;
pub use super::config_file::SwitchedOff;
use super::plan::Plan;
use super::receipt::{Owner, Receipt, key};
use super::text_file::TextFile;
use super::{binary, exclude, neighbours, watch};
use crate::claude::settings::{self, Harm, Places, Settings};
use crate::claude::wiring::{self, Hollows, Line, LineState};
use crate::context::Context;
use crate::stack::detect::Stack;
use crate::state::trust;
use crate::{config, paths};

/// Who gets the hooks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    /// Everyone who clones the repository.
    #[default]
    Team,
    /// This user, in this clone.
    Local,
    /// This user, in every repository.
    User,
}

#[derive(Debug, Default)]
pub struct Choices {
    pub audience: Audience,
    /// Whether to block tool calls on a machine without hookkit.
    pub require: bool,
    pub switched_off: Vec<SwitchedOff>,
}

/// Whom the wiring is for, going by what is there and by what `init` once put there.
pub fn audiences(cx: &Context) -> Vec<Audience> {
    let places = Places::of(cx);
    let expects = |file: &Path, owner| {
        Receipt::load(cx, owner).lists(file)
            || crate::text::read(file).is_ok_and(|text| wiring::mentions_us(&text))
    };
    let candidates = [(Audience::Team, &places.shared), (Audience::Local, &places.local)];
    let in_project = candidates
        .into_iter()
        .find(|(_, file)| cx.project.root != cx.home && expects(file, Owner::Project));
    let for_user = expects(&places.user, Owner::User).then_some(Audience::User);
    in_project.map(|(audience, _)| audience).into_iter().chain(for_user).collect()
}

/// The plan of `init`. Anything that would keep the hooks from working is an error.
pub fn plan(cx: &Context, stack: &Stack, choices: &Choices) -> Result<Plan> {
    let mut setup = Setup::new(cx, choices.audience);
    ensure!(
        choices.audience == Audience::User || cx.project.root != cx.home,
        "this is your home folder, not a project\n\
         Run `hookkit init` in a repository, or `hookkit init --user` for all of them."
    );
    setup.refuse_what_stops_hooks()?;
    binary::install(cx, &mut setup.plan)?;
    let newly_wired = setup.wire(choices.require)?;
    if choices.audience != Audience::User {
        setup.configure(stack, choices, &newly_wired)?;
    }
    if choices.audience != Audience::User || cx.project.repo.is_some() {
        let clone = cx.project.main_checkout.as_os_str().as_encoded_bytes();
        setup.plan.record(trust::marker(&cx.project.state_dir), Some(clone.to_vec()))?;
        if !cx.project.trusted {
            let note = "This clone becomes trusted: its config may loosen rules and run programs.";
            setup.plan.notes.push(note.to_owned());
        }
    }
    if !newly_wired.is_empty() {
        watch::release(cx, &[], &mut setup.plan)?;
    }
    setup.finish()
}

/// The plan of `doctor --fix`, which mends what is ours, but neither configures nor trusts.
pub fn repair(cx: &Context) -> Result<Plan> {
    let mut plan = Plan::default();
    let audiences = audiences(cx);
    if !audiences.is_empty() {
        binary::install(cx, &mut plan)?;
    }
    for audience in audiences {
        let mut setup = Setup { plan, skips_obstacles: true, ..Setup::new(cx, audience) };
        setup.wire(false)?;
        plan = setup.finish()?;
    }
    Ok(plan)
}

/// The files that only this user has.
pub fn personal_files(cx: &Context) -> [PathBuf; 2] {
    [Places::of(cx).local, cx.project.main_checkout.join(config::LOCAL_FILE)]
}

pub(super) fn read(cx: &Context, path: &Path) -> Result<TextFile> {
    TextFile::read(path).with_context(|| format!("cannot read {}", cx.show(path)))
}

struct Setup<'cx> {
    cx: &'cx Context,
    audience: Audience,
    places: Places,
    owner: Owner,
    receipt: Receipt,
    plan: Plan,
    /// Whether to go on to the next file when one cannot be wired.
    skips_obstacles: bool,
}

impl<'cx> Setup<'cx> {
    fn new(cx: &'cx Context, audience: Audience) -> Self {
        let owner = if audience == Audience::User { Owner::User } else { Owner::Project };
        let (places, receipt) = (Places::of(cx), Receipt::load(cx, owner));
        Self { cx, audience, places, owner, receipt, plan: Plan::default(), skips_obstacles: false }
    }

    fn finish(mut self) -> Result<Plan> {
        if self.owner == Owner::Project {
            self.exclude_personal_files()?;
        }
        self.receipt.save(self.cx, self.owner, &mut self.plan)?;
        Ok(self.plan)
    }

    fn refuse_what_stops_hooks(&self) -> Result<()> {
        if let Some(error) = &self.cx.project.config_error {
            bail!("{error}\nCorrect the config, then try again.");
        }
        for path in self.places.all() {
            refuse_faults(self.cx, path, &[Harm::DisablesHooks])?;
        }
        Ok(())
    }

    /// Returns the files that had none of our handlers.
    fn wire(&mut self, require: bool) -> Result<Vec<PathBuf>> {
        let Places { shared, local, user, .. } = self.places.clone();
        let is_one_file = paths::physical(&shared) == paths::physical(&local);
        let local_is_tracked = self.owner == Owner::Project && self.is_tracked(&local)?;
        ensure!(
            self.audience != Audience::Local || self.skips_obstacles || !local_is_tracked,
            "git tracks {}, which `--local` must not change\n\
             Untrack it with `git rm --cached`, or run `hookkit init` for the whole team.",
            self.cx.show(&local)
        );
        let files = match self.audience {
            Audience::Team if is_one_file => vec![(shared, true, "the hooks, for the team")],
            Audience::Team => vec![
                (shared, true, "the hooks, for the team"),
                (local, local_is_tracked, "the hooks, for subfolders and worktrees"),
            ],
            Audience::Local => vec![(local, local_is_tracked, "the hooks, for you alone")],
            Audience::User => vec![(user, false, "the hooks, for all your repositories")],
        };
        let mut newly_wired = Vec::new();
        for (path, is_shared, purpose) in files {
            match self.wire_file(&path, &lines(require, is_shared), purpose) {
                Ok(is_new) => newly_wired.extend(is_new.then_some(path)),
                Err(_) if self.skips_obstacles => {}
                Err(error) => return Err(error),
            }
        }
        Ok(newly_wired)
    }

    fn wire_file(&mut self, path: &Path, lines: &[&Line], purpose: &str) -> Result<bool> {
        let file = read(self.cx, path)?;
        refuse_faults(self.cx, path, &[Harm::SkipsFile, Harm::HidesHooks])?;
        let settings = Settings::parse(file.as_str())?;
        let is_there = |line: &&Line| line.state_in(&settings) != LineState::Missing;
        let kept = [&wiring::REQUIRE, &wiring::SKILL_GUARD].into_iter().filter(is_there);
        let lines: Vec<_> = lines.iter().copied().chain(kept).collect();
        let wired = wiring::wire(file.as_str(), &lines);
        if wired.is_err() {
            // A malformed entry is left alone, unless it stands where ours must go.
            refuse_faults(self.cx, path, &[Harm::SkipsEntry])?;
        }
        let wired = wired.with_context(|| format!("cannot add hooks to {}", self.cx.show(path)))?;
        self.plan.edit(&file, Some(wired), purpose);
        let is_new = !settings.handlers().any(|handler| handler.is_ours());
        if is_new {
            self.note_first_sight(&file)?;
        }
        self.receipt.settings.entry(key(path)).or_default();
        Ok(is_new)
    }

    fn note_first_sight(&mut self, file: &TextFile) -> Result<()> {
        if self.receipt.settings.is_empty() {
            self.receipt.found.extend(file.path.parent().filter(|up| up.exists()).map(key));
        }
        let hollows = file.text.as_deref().map(Hollows::of).transpose()?;
        self.receipt.found.extend(hollows.is_some().then(|| key(&file.path)));
        self.receipt.settings.insert(key(&file.path), hollows.unwrap_or_default());
        if self.owner == Owner::User {
            self.receipt.made_in = Some(key(&self.cx.project.main_checkout));
        }
        Ok(())
    }

    fn is_tracked(&self, file: &Path) -> Result<bool> {
        let checkout = self.cx.repos.at(&self.cx.project.main_checkout);
        let Some(repo) = checkout.filter(|_| file.exists()) else { return Ok(false) };
        Ok(repo.is_tracked(&paths::physical(file))?)
    }

    /// A config is written along with its settings file, and later only while nobody has edited
    /// it, so that a teammate's `init` changes nothing.
    fn configure(
        &mut self,
        stack: &Stack,
        choices: &Choices,
        newly_wired: &[PathBuf],
    ) -> Result<()> {
        let (cx, Places { shared, local, user, .. }) = (self.cx, self.places.clone());
        let team_config = read(cx, &cx.project.root.join(config::FILE))?;
        let own_config = read(cx, &cx.project.main_checkout.join(config::LOCAL_FILE))?;
        let mut switched_off = choices.switched_off.clone();
        let mut hooks_left = vec![&shared, &local, &user];
        if self.audience == Audience::Team {
            let is_new = newly_wired.contains(&shared);
            if is_new {
                switched_off.extend(neighbours::overlaps(cx, &shared));
            }
            if is_new || self.receipt.last_word_on(&team_config).is_some() {
                self.write_config(&team_config, stack, &std::mem::take(&mut switched_off))?;
            }
            hooks_left.remove(0);
        }
        let is_new = newly_wired.contains(&local);
        if is_new {
            switched_off.extend(hooks_left.iter().flat_map(|file| neighbours::overlaps(cx, file)));
        }
        let stands_alone = self.audience == Audience::Local && team_config.text.is_none();
        let is_due = (is_new && stands_alone)
            || !switched_off.is_empty()
            || self.receipt.last_word_on(&own_config).is_some();
        if is_due && !self.is_tracked(&own_config.path)? {
            // Beside the team's config, lists here would hide the team's.
            let listed = if stands_alone { stack } else { &Stack::default() };
            self.write_config(&own_config, listed, &switched_off)?;
        }
        Ok(())
    }

    fn write_config(&mut self, file: &TextFile, stack: &Stack, off: &[SwitchedOff]) -> Result<()> {
        let mut config = ConfigFile::open(&file.path, file.text.as_deref())
            .with_context(|| format!("cannot read {}", self.cx.show(&file.path)))?;
        let is_all_ours = self.receipt.last_word_on(file).is_some_and(|edit| edit.before.is_none());
        config.list(stack, is_all_ours);
        for off in off.iter().filter(|off| config.switch_off(off)) {
            self.plan.notes.push(format!("The `{}` check is off. {}", off.check, off.why));
        }
        let text = config.into_text();
        self.receipt.note_edit(file, &text);
        self.plan.edit(file, Some(text), "the config");
        Ok(())
    }

    fn exclude_personal_files(&mut self) -> Result<()> {
        let Some(path) = exclude::file(self.cx) else { return Ok(()) };
        let file = read(self.cx, &path)?;
        let mut text = file.as_str().to_owned();
        for personal in personal_files(self.cx) {
            if paths::physical(&personal) != paths::physical(&self.places.shared) {
                text = exclude::with(self.cx, text, &personal);
            }
        }
        self.receipt.note_edit(&file, &text);
        self.plan.edit(&file, Some(text), "keeps your own files out of git status");
        Ok(())
    }
}

/// A shared file gets nothing that depends on this machine.
fn lines(require: bool, is_shared: bool) -> Vec<&'static Line> {
    let knows_skills = || settings::client_version() >= Some(wiring::SKILL_GUARD_SINCE);
    let mut lines = wiring::STANDARD.to_vec();
    lines.extend(require.then_some(&wiring::REQUIRE));
    lines.extend((!is_shared && knows_skills()).then_some(&wiring::SKILL_GUARD));
    lines
}

fn refuse_faults(cx: &Context, path: &Path, harms: &[Harm]) -> Result<()> {
    match settings::faults_in(&settings::read(path))
        .into_iter()
        .find(|fault| harms.contains(&fault.harm))
    {
        Some(fault) => Err(fault.refusal(&cx.show(path))),
        None => Ok(()),
    }
}
