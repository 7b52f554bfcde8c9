//! Refs, `HEAD` and commits as the call has changed them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use super::ledger::Span;
use super::replay::{Replay, Result};
use crate::eval::hole;
use crate::programs::git::{NAMESPACES, stash_position};
use crate::repo::Repo;
use crate::repo::history::Head;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Real(String),
    /// A commit that the call makes, by its number.
    New(usize),
    /// It cannot be relied on to hold anything.
    Unknown,
}

#[derive(Clone, Debug)]
struct NewCommit {
    parent: Node,
    /// Other commits whose content it has: the merged, the amended or the rebased.
    holds: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct StashEntry {
    pub commit: Node,
    pub made: Span,
}

/// What commits reach.
#[derive(Debug, Default)]
pub struct Reached {
    pub real: Vec<String>,
    pub new: BTreeSet<usize>,
}

/// The values that the call has given a ref, oldest first. `None` deletes it.
type Values = Vec<(Option<Node>, Span)>;

#[derive(Debug, Default)]
pub struct Refs {
    commits: Vec<NewCommit>,
    /// By the repository's common folder. A detached `HEAD` counts as a ref of its own.
    changed: HashMap<PathBuf, BTreeMap<String, Values>>,
    /// The ref that each work tree's `HEAD` now names, by its git folder.
    heads: HashMap<PathBuf, String>,
    /// By the common folder, newest first.
    stashes: HashMap<PathBuf, Vec<StashEntry>>,
    /// By the common folder: the commits that refs have let go of, with each ref's name.
    released: HashMap<PathBuf, Vec<(Node, String)>>,
    /// Whether a fetch or an unknown program may have made refs that git does not have yet.
    pub may_have_grown: bool,
}

impl Refs {
    pub fn new_commit(&mut self, parent: Node, holds: Vec<Node>) -> usize {
        self.commits.push(NewCommit { parent, holds });
        self.commits.len() - 1
    }

    pub fn parent(&self, number: usize) -> &Node {
        &self.commits[number].parent
    }

    /// The commit that exists today and that `node` builds on.
    pub fn real_base<'a>(&'a self, node: &'a Node) -> Option<&'a str> {
        match node {
            Node::Real(id) => Some(id),
            Node::New(number) => self.real_base(self.parent(*number)),
            Node::Unknown => None,
        }
    }

    pub fn reach(&self, mut nodes: Vec<Node>) -> Reached {
        let mut reached = Reached::default();
        let mut seen = BTreeSet::new();
        nodes.reverse();
        while let Some(node) = nodes.pop() {
            match node {
                Node::Real(id) if seen.insert(id.clone()) => reached.real.push(id),
                Node::New(number) if reached.new.insert(number) => {
                    let commit = &self.commits[number];
                    nodes.extend(commit.holds.iter().chain([&commit.parent]).cloned());
                }
                _ => {}
            }
        }
        reached
    }

    pub fn note_released(&mut self, repo: &Repo, commit: &Node, name: &str) {
        let released = self.released.entry(repo.common_dir.clone()).or_default();
        released.push((commit.clone(), name.to_owned()));
    }

    /// Takes the commits that refs have let go of so far.
    pub fn take_released(&mut self, repo: &Repo) -> Vec<(Node, String)> {
        self.released.remove(&repo.common_dir).unwrap_or_default()
    }

    pub fn set_head(&mut self, repo: &Repo, name: String) {
        self.heads.insert(repo.git_dir.clone(), name);
    }

    pub fn set_stashes(&mut self, repo: &Repo, entries: Vec<StashEntry>) {
        self.stashes.insert(repo.common_dir.clone(), entries);
    }

    fn values(&self, repo: &Repo, name: &str) -> &[(Option<Node>, Span)] {
        let values = self.changed.get(&repo.common_dir).and_then(|refs| refs.get(name));
        values.map_or(&[], Vec::as_slice)
    }
}

/// The name under which a work tree's detached `HEAD` counts as a ref.
pub fn detached_head(repo: &Repo) -> String {
    format!("HEAD of {}", repo.git_dir.display())
}

/// A ref's name as people write it.
pub fn short_name(name: &str) -> &str {
    let short = NAMESPACES.iter().rev().find_map(|namespace| name.strip_prefix(namespace));
    short.filter(|_| !name.starts_with("HEAD of ")).unwrap_or("a detached HEAD")
}

impl Replay<'_> {
    /// The full name of the ref that a commit here would move.
    pub(super) fn head_ref(&self, repo: &Repo) -> Result<String> {
        Ok(match self.refs.heads.get(&repo.git_dir) {
            Some(name) => name.clone(),
            None => match repo.head()? {
                Head::Branch(branch) => format!("refs/heads/{branch}"),
                Head::Detached(_) => detached_head(repo),
            },
        })
    }

    pub(super) fn head_node(&self, repo: &Repo) -> Result<Node> {
        let name = self.head_ref(repo)?;
        // The status has the answer already, which saves asking for the refs.
        let node = if self.refs.values(repo, &name).is_empty()
            && !self.refs.heads.contains_key(&repo.git_dir)
        {
            repo.status()?.head.clone().map(Node::Real)
        } else {
            self.ref_value(repo, &name)?
        };
        Ok(node.unwrap_or(Node::Unknown))
    }

    pub(super) fn ref_value(&self, repo: &Repo, name: &str) -> Result<Option<Node>> {
        match self.refs.values(repo, name).last() {
            Some((node, _)) => Ok(node.clone()),
            None => first_value(repo, name),
        }
    }

    pub(super) fn write_ref(&mut self, repo: &Repo, name: &str, node: Option<Node>) {
        let refs = self.refs.changed.entry(repo.common_dir.clone()).or_default();
        refs.entry(name.to_owned()).or_default().push((node, Span::of(self.step)));
    }

    /// The names of all refs that exist or have existed, apart from symbolic ones and the stash.
    pub(super) fn ref_names(&self, repo: &Repo) -> Result<BTreeSet<String>> {
        let real = repo
            .refs()?
            .iter()
            .filter(|(name, found)| found.target.is_none() && *name != "refs/stash");
        let changed = self.refs.changed.get(&repo.common_dir).into_iter().flat_map(BTreeMap::keys);
        Ok(real.map(|(name, _)| name).chain(changed).cloned().collect())
    }

    pub(super) fn stashes(&self, repo: &Repo) -> Result<Vec<StashEntry>> {
        let entry = |id| StashEntry { commit: Node::Real(id), made: Span::ALWAYS };
        match self.refs.stashes.get(&repo.common_dir) {
            Some(entries) => Ok(entries.clone()),
            None => Ok(repo.stashes()?.into_iter().map(entry).collect()),
        }
    }

    /// What the refs whose names pass `counts` certainly reach now.
    pub(super) fn kept_by(&self, repo: &Repo, counts: impl Fn(&str) -> bool) -> Result<Reached> {
        let mut nodes = Vec::new();
        if counts("refs/stash") {
            let certain =
                self.stashes(repo)?.into_iter().filter(|entry| entry.made.covers(self.step));
            nodes.extend(certain.map(|entry| entry.commit));
        }
        for worktree in repo.worktrees().iter().filter_map(|root| self.cx.repos.at(root)) {
            let name = detached_head(&worktree);
            if counts(&name) && self.refs.values(repo, &name).is_empty() {
                nodes.extend(first_value(&worktree, &name)?);
            }
        }
        for name in self.ref_names(repo)?.iter().filter(|name| counts(name)) {
            let mut values = self.refs.values(repo, name).iter();
            match values.rfind(|(node, set)| node.is_none() || set.covers(self.step)) {
                Some((node, _)) => nodes.extend(node.clone()),
                None => nodes.extend(first_value(repo, name)?),
            }
        }
        Ok(self.refs.reach(nodes))
    }

    pub(super) fn is_checked_out(&self, repo: &Repo, name: &str) -> Result<bool> {
        for worktree in repo.worktrees().iter().filter_map(|root| self.cx.repos.at(root)) {
            if self.head_ref(&worktree)? == name && !self.was_removed(&worktree.root) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The commit that a revision names now, or `None` if git would not know it.
    pub(super) fn resolve(&self, repo: &Repo, revision: &str) -> Result<Option<Node>> {
        if hole::has_holes(revision) {
            return Ok(Some(Node::Unknown));
        }
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let found = match self.resolve_changed(repo, name)? {
            Some(Some(node)) => self.step_back(repo, node, steps)?,
            Some(None) => None,
            None if name.starts_with("@{") => {
                let branch = short_name(&self.head_ref(repo)?).to_owned();
                let is_upstream = !name[2..].starts_with(|c: char| c == '-' || c.is_ascii_digit());
                repo.resolve(&format!("{}{revision}", if is_upstream { &branch } else { "" }))?
                    .map(Node::Real)
            }
            None => repo.resolve(revision)?.map(Node::Real),
        };
        Ok(found.or(self.refs.may_have_grown.then_some(Node::Unknown)))
    }

    /// `None` for a name that the call has not touched.
    fn resolve_changed(&self, repo: &Repo, name: &str) -> Result<Option<Option<Node>>> {
        if matches!(name, "HEAD" | "@") {
            return Ok(Some(Some(self.head_node(repo)?)));
        }
        if let Some(position) = stash_position(name) {
            return Ok(Some(self.stashes(repo)?.get(position).map(|entry| entry.commit.clone())));
        }
        let mut values = NAMESPACES
            .iter()
            .map(|namespace| self.refs.values(repo, &format!("{namespace}{name}")));
        Ok(values.find_map(|values| values.last()).map(|(node, _)| node.clone()))
    }

    /// Follows a suffix such as `~2` or `^`.
    fn step_back(&self, repo: &Repo, node: Node, steps: &str) -> Result<Option<Node>> {
        let Some(after_sign) = steps.get(1..) else { return Ok(Some(node)) };
        let number = match node {
            Node::Real(id) => return Ok(repo.resolve(&format!("{id}{steps}"))?.map(Node::Real)),
            Node::New(number) => number,
            Node::Unknown => return Ok(Some(node)),
        };
        let rest = after_sign.trim_start_matches(|c: char| c.is_ascii_digit());
        let count = after_sign[..after_sign.len() - rest.len()].parse().unwrap_or(1_usize);
        let parent = self.refs.parent(number).clone();
        match count {
            _ if rest.starts_with('{') => Ok(Some(node)),
            0 => self.step_back(repo, node, rest),
            1 => self.step_back(repo, parent, rest),
            _ if steps.starts_with('~') => {
                self.step_back(repo, parent, &format!("~{}{rest}", count - 1))
            }
            _ => Ok(Some(Node::Unknown)),
        }
    }
}

/// A ref's value when the call starts.
fn first_value(repo: &Repo, name: &str) -> Result<Option<Node>> {
    if name != detached_head(repo) {
        return Ok(repo.refs()?.get(name).map(|found| Node::Real(found.object.clone())));
    }
    Ok(match repo.head()? {
        Head::Detached(commit) => Some(Node::Real(commit)),
        Head::Branch(_) => None,
    })
}
