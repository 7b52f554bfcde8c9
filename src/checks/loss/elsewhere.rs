//! A last look at what the ledger calls lost: some of it is no work, or has a copy elsewhere.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::ledger::{Blow, Kind, Loss, Work, WorkId};
use super::replay::{Replay, Result};
use crate::repo::Repo;
use crate::repo::status::WorktreeState;
use crate::stack::rebuildable;
use crate::state::snapshots::Digest;

pub const MOST_BYTES_COMPARED: u64 = 16 << 20;
/// Bounds the pairs of a file and a commit that are looked up, and the files compared on disk.
const MOST_LOOKUPS: usize = 2000;
/// Of many files, this many are looked up in commits first.
const SAMPLED: usize = 8;
/// A copy beside its original is made by hand, so a few folders are enough to look in.
const MOST_FOLDERS_LISTED: usize = 8;
/// While git is in the middle of something, these have the files as git itself left them.
const UNFINISHED: [&str; 4] = ["AUTO_MERGE", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

impl Replay<'_> {
    /// The ledger's losses that hold up, in the order of their paths.
    pub(super) fn real_losses(&self) -> Result<Vec<Loss>> {
        let all = self.ledger.losses();
        let doomed: HashSet<_> =
            all.iter().map(|loss| &*self.ledger.work(loss.work).path).collect();
        let mut by_repo: HashMap<Option<&Path>, Vec<Loss>> = HashMap::new();
        for loss in &all {
            let work = self.ledger.work(loss.work);
            if self.is_work(work, loss.blow)? {
                by_repo
                    .entry(work.repo.as_ref().map(|repo| &*repo.git_dir))
                    .or_default()
                    .push(loss.clone());
            }
        }
        let mut real = Vec::new();
        for mut losses in by_repo.into_values() {
            if let Some(repo) = &self.ledger.work(losses[0].work).repo {
                self.drop_twins_on_disk(repo, &mut losses, &doomed)?;
                self.drop_committed(repo, &mut losses)?;
            }
            real.append(&mut losses);
        }
        real.sort_by_key(|loss| (loss.step, &self.ledger.work(loss.work).path));
        Ok(real)
    }

    fn is_work(&self, work: &Work, blow: Blow) -> Result<bool> {
        // A symlink and an empty file hold nothing.
        let has_contents =
            || work.path.symlink_metadata().is_ok_and(|meta| !meta.is_symlink() && meta.len() > 0);
        Ok(match (&work.kind, &work.repo) {
            // `files` objects if that takes the last copy of the wiring.
            _ if is_on_disk(work) && (self.cx.wiring.is_only_ours)(self.cx, &work.path) => false,
            (Kind::Untracked, _) => {
                has_contents() && !rebuildable::is_surely_output(self.cx, &work.path)
            }
            (Kind::Ignored, _) => {
                has_contents() && !rebuildable::is_rebuildable(self.cx, &work.path)
            }
            (Kind::Loose, _) => {
                matches!(blow, Blow::Delete { recursive: true, .. })
                    && has_contents()
                    && !rebuildable::is_rebuildable(self.cx, &work.path)
            }
            (Kind::Edit, _) => has_contents() && !rebuildable::is_configured(self.cx, &work.path),
            (Kind::Staged { .. }, _) => !rebuildable::is_configured(self.cx, &work.path),
            (Kind::History, Some(repo)) => self.unpushed_commits(repo)? > 0,
            _ => true,
        })
    }

    /// How many commits of a repository's branches and stash no remote has.
    pub(super) fn unpushed_commits(&self, repo: &Repo) -> Result<usize> {
        let is_fetched = |name: &str| name.starts_with("refs/remotes/");
        let local =
            self.kept_by(repo, |name| !is_fetched(name) && !name.starts_with("refs/tags/"))?;
        Ok(repo.unreached(&local.real, &self.kept_by(repo, is_fetched)?.real)?.commits)
    }

    /// A twin is a file with the same bytes that outlives the call: a neighbour, another
    /// uncommitted file, or the same file in another worktree.
    fn drop_twins_on_disk(
        &self,
        repo: &Repo,
        losses: &mut Vec<Loss>,
        doomed: &HashSet<&Path>,
    ) -> Result {
        let files =
            losses.iter().map(|loss| self.ledger.work(loss.work)).filter(|work| is_on_disk(work));
        let files: Vec<_> = files.map(|work| &*work.path).take(MOST_LOOKUPS).collect();
        if files.is_empty() {
            return Ok(());
        }
        let (status, worktrees) = (repo.status()?, repo.worktrees());
        let folders: HashSet<_> = files.iter().filter_map(|file| file.parent()).collect();
        let neighbours = folders
            .iter()
            .filter(|_| folders.len() <= MOST_FOLDERS_LISTED)
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let namesakes = files.iter().flat_map(|file| {
            worktrees.iter().map(|root| super::ledger::rebased(file, &repo.root, root))
        });
        let uncommitted =
            status.changed.iter().map(|change| &change.path).chain(&status.untracked).cloned();
        let survives = |file: &PathBuf| {
            !doomed.contains(&**file)
                && (self.on_disk.contains_key(file)
                    || !(self.was_removed(file) || self.was_written(file)))
        };
        let mut by_size: HashMap<u64, Vec<PathBuf>> = HashMap::new();
        for file in
            namesakes.chain(neighbours).chain(uncommitted).filter(survives).take(MOST_LOOKUPS)
        {
            if let Some(size) = size_of_file(&file) {
                by_size.entry(size).or_default().push(file);
            }
        }
        let mut digests = HashMap::new();
        let mut digest = |file| *digests.entry(file).or_insert_with(|| Digest::of_file(file));
        losses.retain(|loss| {
            let work = self.ledger.work(loss.work);
            let alike = size_of_file(&work.path)
                .filter(|&size| is_on_disk(work) && size <= MOST_BYTES_COMPARED)
                .and_then(|size| by_size.get(&size));
            !alike
                .into_iter()
                .flatten()
                .take(8)
                .any(|twin| digest(twin).is_some_and(|twin| digest(&work.path) == Some(twin)))
        });
        Ok(())
    }

    /// Drops the files that a commit has just as they are: after a rename, a change of mode, a
    /// checkout from another branch, or a merge that nobody has touched.
    fn drop_committed(&self, repo: &Rc<Repo>, losses: &mut Vec<Loss>) -> Result {
        let files = losses.iter().map(|loss| (loss.work, self.ledger.work(loss.work)));
        let files: Vec<_> = files
            .filter(|(_, work)| is_on_disk(work) || matches!(work.kind, Kind::Staged { .. }))
            .collect();
        let (sample, rest) =
            files.split_at(if files.len() > 2 * SAMPLED { SAMPLED } else { files.len() });
        let mut held = self.committed_among(repo, sample)?;
        // Where none of the sample is held, the call stops anyway and the rest would only mend a count.
        if !held.is_empty() {
            held.extend(self.committed_among(repo, rest)?);
        }
        losses.retain(|loss| !held.contains(&loss.work));
        Ok(())
    }

    fn committed_among(&self, repo: &Repo, files: &[(WorkId, &Work)]) -> Result<HashSet<WorkId>> {
        if files.is_empty() {
            return Ok(HashSet::new());
        }
        let status = repo.status()?;
        let renamed = status
            .changed
            .iter()
            .filter(|change| !change.path.exists())
            .filter_map(|change| change.head.clone());
        let renamed: Vec<_> = renamed.take(MOST_LOOKUPS).collect();
        let commits = self.likely_commits(repo, MOST_LOOKUPS / files.len())?;

        // First the sizes, so that only versions that may match are read.
        let mut names = renamed.clone();
        for (_, work) in files {
            let own =
                if let Kind::Staged { blob } = &work.kind { blob.clone() } else { String::new() };
            names.push(own);
            names.extend(
                commits.iter().map(|commit| format!("{commit}:{}", repo.relative(&work.path))),
            );
        }
        let sizes: Vec<_> = names.iter().zip(repo.object_sizes(&names)?).collect();
        let (renamed, per_file) = sizes.split_at(renamed.len());
        let mut pairs = Vec::new();
        for ((id, work), sizes) in files.iter().zip(per_file.chunks(commits.len() + 1)) {
            let size = if is_on_disk(work) { size_of_file(&work.path) } else { sizes[0].1 };
            let size = size.filter(|&size| size <= MOST_BYTES_COMPARED);
            let alike = sizes[1..]
                .iter()
                .chain(renamed)
                .filter(|(_, other)| size.is_some() && *other == size);
            pairs.extend(alike.take(8).map(|(name, _)| (*id, *work, sizes[0].0, *name)));
        }
        let blobs =
            repo.blobs(pairs.iter().flat_map(|(_, _, own, other)| [own.as_str(), other.as_str()]))?;
        let is_same = |work: &Work, own: &String, other: &String| {
            let own =
                if is_on_disk(work) { fs::read(&work.path).ok() } else { blobs.get(own).cloned() };
            own.is_some() && own.as_ref() == blobs.get(other)
        };
        let held = pairs.iter().filter(|(_, work, own, other)| is_same(work, own, other));
        Ok(held.map(|pair| pair.0).collect())
    }

    /// The commits most likely to have a file as it is now, among those that outlive the call.
    fn likely_commits(&self, repo: &Repo, most_refs: usize) -> Result<Vec<String>> {
        let status = repo.status()?;
        let mut commits: Vec<_> = status.head.iter().cloned().collect();
        // `AUTO_MERGE` also lingers after a clean `stash pop`, when it is the only other copy.
        let has_conflict = status
            .changed
            .iter()
            .any(|change| matches!(change.worktree, WorktreeState::Conflict { .. }));
        if has_conflict || repo.operation().is_some() || repo.git_dir.join("SQUASH_MSG").exists() {
            commits.extend(UNFINISHED.map(str::to_owned));
        }
        let stashes = self.kept_by(repo, |name| name == "refs/stash")?.real;
        let stashes = stashes.into_iter().flat_map(|stash| [format!("{stash}^3"), stash]);
        let branches = self.kept_by(repo, |name| {
            name.starts_with("refs/heads/") || name.starts_with("refs/remotes/")
        })?;
        let mut seen: HashSet<_> = commits.iter().cloned().collect();
        let others = stashes.chain(branches.real).filter(|commit| seen.insert(commit.clone()));
        commits.extend(others.take(most_refs));
        Ok(commits)
    }
}

fn is_on_disk(work: &Work) -> bool {
    matches!(work.kind, Kind::Untracked | Kind::Ignored | Kind::Edit)
}

fn size_of_file(path: &Path) -> Option<u64> {
    path.symlink_metadata()
        .ok()
        .filter(|metadata| metadata.is_file())
        .map(|metadata| metadata.len())
}
