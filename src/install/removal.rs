//! Works out what `uninstall` takes back.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::config_file::ConfigFile;
use super::plan::{Change, Kind, Plan};
use super::receipt::{Owner, Receipt, key};
use super::setup::{personal_files, read};
use super::text_file::TextFile;
use super::{exclude, neighbours, watch};
use crate::claude::settings::Places;
use crate::claude::wiring;
use crate::context::Context;
use crate::stack::detect;
use crate::state::trust;
use crate::{config, text};

#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// Only the user's own settings, and not this repository.
    pub user: bool,
    /// Also this repository's state, and the binary if nothing else uses it.
    pub purge: bool,
}

pub fn plan(cx: &Context, reach: Reach) -> Result<Plan> {
    let places = Places::of(cx);
    let mut removal = Removal { cx, plan: Plan::default(), unwired: Vec::new() };
    let in_project = !reach.user && cx.project.root != cx.home;
    if in_project {
        removal.in_project(&places)?;
    }
    let mut receipt = Receipt::load(cx, Owner::User);
    let made_here = receipt.made_in == Some(key(&cx.project.main_checkout));
    let user_stays = in_project && !made_here && wiring::is_wired(&places.user);
    if user_stays {
        removal.plan.notes.push(format!(
            "{} still wires hookkit for all your repositories. To remove that, run `hookkit \
             uninstall --user`.",
            cx.show(&places.user)
        ));
    } else if !in_project || made_here {
        removal.unwire(&places.user, &mut receipt)?;
        Receipt::default().save(cx, Owner::User, &mut removal.plan)?;
    }
    let Removal { mut plan, unwired, .. } = removal;
    let users = other_users(cx, in_project, user_stays.then_some(&places.user));
    if reach.purge {
        purge(cx, in_project, &users, &mut plan);
    }
    if reach.purge && users.is_empty() {
        watch::release(cx, &[], &mut plan)?;
    } else if !unwired.is_empty() && cx.state.bin_dir().exists() {
        // A session may look at the settings the moment that they change.
        let changes = std::mem::take(&mut plan.changes);
        watch::release(cx, &unwired, &mut plan)?;
        plan.changes.extend(changes);
    }
    note_committed_files(cx, &mut plan);
    Ok(plan)
}

struct Removal<'cx> {
    cx: &'cx Context,
    plan: Plan,
    unwired: Vec<PathBuf>,
}

impl Removal<'_> {
    fn in_project(&mut self, places: &Places) -> Result<()> {
        let cx = self.cx;
        let mut receipt = Receipt::load(cx, Owner::Project);
        let configs =
            [cx.project.root.join(config::FILE), cx.project.main_checkout.join(config::LOCAL_FILE)];
        let mut settings_files = places.all();
        settings_files.retain(|&file| file != places.user);
        for file in settings_files {
            self.unwire(file, &mut receipt)?;
        }
        for file in &configs {
            self.unconfigure(&read(cx, file)?, places, &mut receipt);
        }
        self.unexclude(&mut receipt)?;
        self.plan.record(trust::marker(&cx.project.state_dir), None)?;
        // What remains is about other worktrees.
        if receipt.settings.is_empty() {
            receipt = Receipt::default();
        }
        receipt.save(cx, Owner::Project, &mut self.plan)?;
        self.plan.leftovers.extend([cx.project.state_dir.clone(), cx.state.projects_dir()]);
        Ok(())
    }

    fn unwire(&mut self, path: &Path, receipt: &mut Receipt) -> Result<()> {
        let hollows = receipt.settings.remove(&key(path));
        if hollows.is_some() {
            self.drop_folder_of(path, receipt);
        }
        if !text::read(path).is_ok_and(|text| wiring::mentions_us(&text)) {
            return Ok(());
        }
        let file = read(self.cx, path)?;
        let bare = wiring::unwire(file.as_str(), &hollows.unwrap_or_default())
            .map_err(|fault| fault.refusal(&self.cx.show(path)))?;
        // Removing the file behind a link would leave a link to nothing.
        let bare = bare.or_else(|| path.is_symlink().then(|| "{}\n".to_owned()));
        let purpose = if bare.is_some() { "takes out the hooks" } else { "holds only the hooks" };
        self.plan.edit(&file, bare, purpose);
        self.drop_folder_of(path, receipt);
        self.unwired.push(path.to_path_buf());
        Ok(())
    }

    fn drop_folder_of(&mut self, file: &Path, receipt: &Receipt) {
        let folder = file.parent().filter(|folder| !receipt.found.contains(&key(folder)));
        self.plan.leftovers.extend(folder.map(Path::to_path_buf));
    }

    fn unconfigure(&mut self, file: &TextFile, places: &Places, receipt: &mut Receipt) {
        let was_written = receipt.edits.contains_key(&key(&file.path));
        if let Some(edit) = receipt.last_word_on(file) {
            self.plan.edit(file, edit.before.clone(), "unedited since init");
        } else if file.text.is_none() || (self.unwired.is_empty() && !was_written) {
            // There is nothing of ours.
        } else if file.text == self.as_init_writes(&file.path, places) && !file.path.is_symlink() {
            self.plan.edit(file, None, "unedited since init");
        } else {
            let shown = self.cx.show(&file.path);
            self.plan.notes.push(format!("{shown} is kept, because it has been edited."));
        }
        receipt.edits.remove(&key(&file.path));
    }

    /// In a teammate's clone, no receipt says what `init` wrote.
    fn as_init_writes(&self, path: &Path, places: &Places) -> Option<String> {
        let mut config = ConfigFile::open(path, None).ok()?;
        config.list(&detect::detect(self.cx, &self.cx.project.root), false);
        for off in neighbours::overlaps(self.cx, &places.shared) {
            config.switch_off(&off);
        }
        Some(config.into_text())
    }

    fn unexclude(&mut self, receipt: &mut Receipt) -> Result<()> {
        let Some(path) = exclude::file(self.cx) else { return Ok(()) };
        let Ok(file) = TextFile::read(&path) else { return Ok(()) };
        let mut text = file.as_str().to_owned();
        for personal in personal_files(self.cx) {
            let mut changes = self.plan.changes.iter();
            let goes = changes.any(|change| change.path == personal && change.after.is_none());
            // One that began as ours and has gained the user's own settings stays out of sight.
            if goes || !personal.exists() || receipt.found.contains(&key(&personal)) {
                text = exclude::without(self.cx, text, &personal);
            }
        }
        let mut after = file.text.as_ref().map(|_| text);
        if let Some(edit) = receipt.edits.remove(&key(&path))
            && edit
                .before
                .as_deref()
                .unwrap_or_default()
                .lines()
                .eq(after.iter().flat_map(|text| text.lines()))
        {
            after = edit.before;
        }
        if after.is_none() {
            self.drop_folder_of(&path, receipt);
        }
        self.plan.edit(&file, after, "takes out our lines");
        Ok(())
    }
}

/// What else runs the shared binary, as the user would name it.
fn other_users(
    cx: &Context,
    leaving_project: bool,
    user_settings: Option<&PathBuf>,
) -> Vec<String> {
    let stays = |clone: &PathBuf| !leaving_project || *clone != cx.project.main_checkout;
    let is_wired =
        |clone: &PathBuf| Places::in_folder(clone).iter().any(|file| wiring::is_wired(file));
    let clones = trust::clones(&cx.state).filter(stays).filter(is_wired);
    clones.chain(user_settings.cloned()).map(|user| cx.show(&user)).collect()
}

fn purge(cx: &Context, in_project: bool, other_users: &[String], plan: &mut Plan) {
    if in_project && cx.project.state_dir.exists() {
        plan.purges.push((cx.project.state_dir.clone(), "its snapshots and log"));
    }
    if !other_users.is_empty() {
        let (binary, users) = (cx.show(&cx.state.binary()), text::first_few(other_users));
        plan.notes.push(format!("{binary} is kept for {users}."));
    } else if cx.state.bin_dir().exists() {
        plan.purges.push((cx.state.bin_dir(), "the guard, now unused"));
    }
    plan.leftovers.extend([cx.state.projects_dir(), cx.state.root.clone()]);
}

fn note_committed_files(cx: &Context, plan: &mut Plan) {
    let Some(repo) = &cx.project.repo else { return };
    let texts = plan.changes.iter().filter(|change| change.kind == Kind::Text);
    let changed = texts.map(Change::target).filter(|file| !file.starts_with(&repo.common_dir));
    let tracked = changed.filter(|file| repo.is_tracked(file) == Ok(true));
    let shown: Vec<_> = tracked.map(|file| cx.show(&file)).collect();
    if !shown.is_empty() {
        plan.notes.push(format!(
            "Git tracks {}. Committing this change removes the hooks for the whole team.",
            text::first_few(&shown)
        ));
    }
}
