//! A last look at what the ledger calls lost: some of it is no work, or has a copy elsewhere.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::ledger::{Blow, Kind, Loss, Work, WorkId};
use super::replay::{Replay, Result};
use super::{exempt, report};
use crate::paths::rebased;
use crate::repo::Repo;
use crate::repo::history::Operation;
use crate::repo::status::WorktreeState;
use crate::stack::rebuildable;
use crate::state::snapshots::Digest;

pub const MOST_BYTES_COMPARED: u64 = 16 << 20;
/// Bounds the pairs of a file and a commit that one question looks up.
const MOST_LOOKUPS: usize = 4000;
/// Of many files, this many are sought elsewhere first, and then the rest in batches.
const SAMPLED: usize = 4;
/// Up to this many files are all looked up, so that a small count is exact.
const MOST_COUNTED_EXACTLY: usize = 16;
const BATCH: usize = 200;
/// How many files or blobs of a file's size are compared with it.
const MOST_COMPARED: usize = 8;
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
            if self.is_work(work, loss.blow)? && !exempt::is_agents_own(self.cx, work, loss.blow) {
                let repo = work.repo.as_ref().map(|repo| &*repo.git_dir);
                by_repo.entry(repo).or_default().push(loss.clone());
            }
        }
        let mut real = Vec::new();
        for mut losses in by_repo.into_values() {
            if let Some(repo) = &self.ledger.work(losses[0].work).repo {
                losses = self.not_held_elsewhere(repo, losses, &doomed)?;
            }
            real.append(&mut losses);
        }
        real.sort_by_key(|loss| (loss.step, &self.ledger.work(loss.work).path));
        Ok(real)
    }

    /// The search ends once the verdict is certain, since the rest would only mend a count.
    fn not_held_elsewhere(
        &self,
        repo: &Rc<Repo>,
        mut rest: Vec<Loss>,
        doomed: &HashSet<&Path>,
    ) -> Result<Vec<Loss>> {
        let level =
            |loss: &Loss| self.cx.level(report::rule_for(&self.ledger.work(loss.work).kind));
        rest.sort_by_cached_key(|loss| Reverse(level(loss)));
        let (mut lost, mut twins) = (Vec::new(), Twins::default());
        let mut count = if rest.len() > MOST_COUNTED_EXACTLY { SAMPLED } else { BATCH };
        // An exception may cover just those that have been found so far.
        while !rest.is_empty() && (lost.len() < SAMPLED || !self.cx.config().exceptions.is_empty())
        {
            let mut batch: Vec<_> = rest.drain(..count.min(rest.len())).collect();
            self.drop_twins_on_disk(repo, &mut batch, doomed, &mut twins)?;
            self.drop_committed(repo, &mut batch)?;
            lost.append(&mut batch);
            count = BATCH;
        }
        lost.append(&mut rest);
        Ok(lost)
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
    /// uncommitted file, or the same file in another worktree or in the folder that was copied.
    fn drop_twins_on_disk(
        &self,
        repo: &Repo,
        losses: &mut Vec<Loss>,
        doomed: &HashSet<&Path>,
        twins: &mut Twins,
    ) -> Result {
        let works = losses.iter().map(|loss| self.ledger.work(loss.work));
        let files: Vec<_> = works.filter(|work| is_on_disk(work)).map(|work| &*work.path).collect();
        if files.is_empty() {
            return Ok(());
        }
        let (status, worktrees) = (repo.status()?, repo.worktrees());
        let mut candidates = Vec::new();
        if twins.listed.is_empty() {
            let changed = status.changed.iter().map(|change| &change.path);
            candidates.extend(changed.chain(&status.untracked).cloned());
        }
        for file in &files {
            candidates.extend(worktrees.iter().map(|root| rebased(file, &repo.root, root)));
            candidates.extend(originals(file, &repo.root));
            let folder = file.parent().filter(|&folder| twins.listed.insert(folder.into()));
            candidates.extend(
                folder
                    .into_iter()
                    .flat_map(fs::read_dir)
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path()),
            );
        }
        let survives = |file: &PathBuf| {
            !doomed.contains(&**file)
                && (self.on_disk.contains_key(file)
                    || !(self.was_removed(file) || self.was_written(file)))
        };
        let sized = |file: PathBuf| Some((size_of_file(&file)?, file));
        twins.unsorted.extend(candidates.into_iter().filter_map(sized));
        twins.sort_in(&files.into_iter().filter_map(size_of_file).collect(), survives);
        losses.retain(|loss| {
            let work = self.ledger.work(loss.work);
            !(is_on_disk(work) && twins.have(&work.path))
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
        let held = self.committed_among(repo, &files)?;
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
            .filter(|change| change.index.is_none() || change.worktree != WorktreeState::Modified)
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
            pairs
                .extend(alike.take(MOST_COMPARED).map(|(name, _)| (*id, *work, sizes[0].0, *name)));
        }
        let blobs =
            repo.blobs(pairs.iter().flat_map(|(_, _, own, other)| [own.as_str(), other.as_str()]))?;
        let is_same = |work: &Work, own: &String, other: &String| {
            let own =
                if is_on_disk(work) { fs::read(&work.path).ok() } else { blobs.get(own).cloned() };
            own.is_some() && own.as_ref() == blobs.get(other)
        };
        let mut held = HashSet::new();
        for (id, work, _, name) in
            pairs.iter().filter(|(_, work, own, other)| is_same(work, own, other))
        {
            if !(name.starts_with("AUTO_MERGE:")
                && has_earlier_edit(repo, &work.path, &blobs[*name])?)
            {
                held.insert(*id);
            }
        }
        Ok(held)
    }

    /// The commits most likely to have a file as it is now, among those that outlive the call.
    fn likely_commits(&self, repo: &Repo, most_refs: usize) -> Result<Vec<String>> {
        let status = repo.status()?;
        let mut commits: Vec<_> = status.head.iter().cloned().collect();
        // `AUTO_MERGE` also lingers after a clean `stash pop`, when it is the only other copy.
        let has_conflict = status.changed.iter().any(|change| change.is_conflict());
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

/// Files that outlive the call, among which one may have the bytes of a file that goes.
#[derive(Default)]
struct Twins {
    listed: HashSet<PathBuf>,
    /// With their sizes, which no file that goes has had so far.
    unsorted: Vec<(u64, PathBuf)>,
    /// By size and name, by size and folder, and by size alone.
    files: HashMap<(u64, OsString), Vec<PathBuf>>,
    digests: HashMap<PathBuf, Option<Digest>>,
}

impl Twins {
    fn sort_in(&mut self, sizes: &HashSet<u64>, survives: impl Fn(&PathBuf) -> bool) {
        let alike = self.unsorted.extract_if(.., |(size, _)| sizes.contains(size));
        for (size, file) in alike.filter(|(_, file)| survives(file)) {
            for key in Self::keys(&file, size) {
                let alike = self.files.entry(key).or_default();
                if alike.len() < MOST_COMPARED && alike.iter().all(|it| it.as_os_str() != file) {
                    alike.push(file.clone());
                }
            }
        }
    }

    fn have(&mut self, file: &Path) -> bool {
        let Some(size) = size_of_file(file).filter(|&size| size <= MOST_BYTES_COMPARED) else {
            return false;
        };
        let mut digest = |file: &Path| {
            *self.digests.entry(file.to_path_buf()).or_insert_with(|| Digest::of_file(file))
        };
        let mut alike = Self::keys(file, size).filter_map(|key| self.files.get(&key)).flatten();
        alike.any(|twin| digest(twin).is_some_and(|twin| digest(file) == Some(twin)))
    }

    fn keys(file: &Path, size: u64) -> impl Iterator<Item = (u64, OsString)> {
        let folder = file.parent().map(Path::as_os_str);
        [file.file_name(), folder, None]
            .into_iter()
            .map(move |it| (size, it.unwrap_or_default().into()))
    }
}

/// Where a file would come from if a folder above it is a copy that is named for its original, as
/// `src.bak` and `old-src` are for `src`.
fn originals(file: &Path, root: &Path) -> Vec<PathBuf> {
    let mut originals = Vec::new();
    for folder in file.ancestors().skip(1).take_while(|&up| up != root) {
        let name = folder.file_name().and_then(OsStr::to_str).unwrap_or_default();
        for (at, mark) in name.match_indices(|c: char| !c.is_alphabetic()).take(MOST_COMPARED) {
            let parts = [&name[..at], &name[at + mark.len()..]].into_iter();
            let named = parts.filter(|part| !matches!(*part, "" | "." | ".."));
            originals.extend(named.map(|part| rebased(file, folder, &folder.with_file_name(part))));
        }
    }
    originals
}

/// `git revert -n` and `git stash pop` merge into whatever is staged, so that what git has left may
/// have lines that no commit has.
fn has_earlier_edit(repo: &Repo, file: &Path, merged: &[u8]) -> Result<bool> {
    let other = match repo.operation() {
        Some(Operation::Revert) => "REVERT_HEAD^",
        None if repo.git_dir.join("SQUASH_MSG").exists() => return Ok(false),
        None if repo.git_dir.join("MERGE_MSG").exists() => return Ok(false),
        None => "refs/stash",
        Some(_) => return Ok(false),
    };
    let names =
        ["HEAD", "REVERT_HEAD", other].map(|commit| format!("{commit}:{}", repo.relative(file)));
    let sides = repo.read_blobs(&names)?;
    let is_end = |byte: &u8| *byte == b'\n';
    let known: HashSet<_> = sides.iter().flatten().flat_map(|side| side.split(is_end)).collect();
    let is_marker = |line: &[u8]| b"<|=>".iter().any(|&sign| line.starts_with(&[sign; 7]));
    Ok(merged.split(is_end).any(|line| !known.contains(line) && !is_marker(line)))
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
