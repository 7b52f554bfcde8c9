//! Ways through a script that part and meet again, and what is certain afterwards.

use super::state::State;
use super::{Shell, Status, budget};
use crate::effect::{Effect, Step};
use crate::programs::git;

/// The state on the way where a command succeeded, and on the way where it failed.
#[derive(Clone, Debug)]
pub(super) struct Ways {
    pub(super) ok: State,
    pub(super) failed: State,
}

impl Ways {
    pub(super) fn merge(self, other: Self) -> Self {
        Self { ok: self.ok.merge(other.ok), failed: self.failed.merge(other.failed) }
    }

    pub(super) fn swapped(self) -> Self {
        Self { ok: self.failed, failed: self.ok }
    }
}

/// The start of some steps that may turn out not to happen.
pub(super) struct Mark {
    steps: usize,
    deletions: usize,
    git: git::State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Exit,
    Return,
    Break,
    Continue,
}

/// A way that has jumped, and waits for the construct that it leaves to end.
pub(super) struct Parked {
    jump: Jump,
    ways: Ways,
    /// Where it left, if it left with success, so that what follows may have been skipped.
    skips_from: Option<Mark>,
}

impl Shell<'_> {
    /// Records a step, and plays it on the world.
    pub fn emit(&mut self, effect: Effect) {
        self.spend(budget::of_step(&effect));
        if self.gave_up {
            return;
        }
        if self.state.live && !self.world.remote {
            match &effect {
                Effect::Write(write) => self.store(&write.path, write.mode, &write.text),
                _ => self.world.apply(&effect),
            }
        }
        let index = self.steps.len();
        if index == self.steps.capacity() {
            // Doubling would take the last of the budget twice.
            self.steps.reserve_exact(index / 4 + 8);
        }
        self.steps.push(Step {
            index,
            effect,
            fragment: self.place.fragment.clone(),
            script: self.place.scripts.last().cloned(),
            host: self.place.host.clone(),
            reachable: self.state.live,
            settled: index + 1..usize::MAX,
        });
    }

    /// The steps so far.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Evaluates something that may or may not happen. Later steps cannot rely on it.
    pub fn maybe(&mut self, body: impl FnOnce(&mut Self) -> Status) -> Status {
        let (mark, skipped) = (self.mark(), self.state.clone());
        let status = body(self);
        self.settle(status);
        self.state = self.state.clone().merge(skipped);
        self.doubt(mark);
        Status::Unknown
    }

    /// Makes a change to the shell, such as `cd`, that only holds where the command succeeds.
    pub fn if_it_succeeds(&mut self, change: impl FnOnce(&mut Self)) {
        self.on_failure = Some(self.state.clone());
        change(self);
    }

    /// Says that the present command's status follows from its text, and not from what exists.
    pub fn decided_by_text(&self) {
        self.decided_by_text.set(true);
    }

    pub(super) fn mark(&self) -> Mark {
        Mark {
            steps: self.steps.len(),
            deletions: self.world.deletions(),
            git: self.world.git.clone(),
        }
    }

    /// From here on, the steps since `mark` may not have happened.
    pub(super) fn doubt(&mut self, mark: Mark) {
        let now = self.steps.len();
        let since = &mut self.steps[mark.steps..];
        for step in &mut *since {
            step.settled.end = step.settled.end.min(now);
        }
        if since.iter().any(|step| step.is_live() && step.effect.may_change_files()) {
            self.world.doubt_since(mark.deletions);
            self.world.git.merge(mark.git);
        }
    }

    pub(super) fn split(&mut self, status: Status) -> Ways {
        let mut ok = self.state.clone();
        let mut failed = self.on_failure.take().unwrap_or_else(|| ok.clone());
        let by_text = self.decided_by_text.take();
        for (way, closing) in [(&mut ok, Status::Failed), (&mut failed, Status::Ok)] {
            if status == closing {
                way.live = false;
                way.ruled_out |= by_text;
            }
        }
        Ways { ok, failed }
    }

    /// The reverse of [`Self::split`].
    pub(super) fn rejoin(&mut self, Ways { mut ok, failed }: Ways) -> Status {
        let status = match (ok.live, failed.live) {
            (true, false) => Status::Ok,
            (false, true) => Status::Failed,
            _ => Status::Unknown,
        };
        ok.live |= failed.live;
        (self.state, self.on_failure) = (ok, Some(failed));
        status
    }

    /// Goes on whatever the status was.
    pub fn settle(&mut self, status: Status) {
        self.last_status = status;
        if self.on_failure.is_none() {
            self.decided_by_text.set(false);
        } else {
            let Ways { ok, failed } = self.split(status);
            self.state = ok.merge(failed);
        }
    }

    /// Evaluates `body` from `state`, and gives the ways out of it.
    pub(super) fn starting_at(
        &mut self,
        state: State,
        body: impl FnOnce(&mut Self) -> Status,
    ) -> Ways {
        self.state = state;
        let git = (!self.state.live).then(|| self.world.git.clone());
        let status = body(self);
        if let Some(git) = git {
            self.world.git = git;
        }
        self.split(status)
    }

    /// Leaves the script, function or loop.
    pub fn jump(&mut self, jump: Jump, status: Status) -> Status {
        let ways = self.split(status);
        if self.state.live {
            self.park(jump, ways);
        }
        (self.state.live, self.state.ruled_out) = (false, true);
        status
    }

    pub(super) fn park(&mut self, jump: Jump, ways: Ways) {
        let skips_from = ways.ok.live.then(|| self.mark());
        self.parked.push(Parked { jump, ways, skips_from });
    }

    /// Evaluates `body`, and has the ways that leave it by one of `jumps` meet its end.
    pub fn catching(&mut self, jumps: &[Jump], body: impl FnOnce(&mut Self) -> Status) -> Status {
        let earlier = self.parked.len();
        let status = body(self);
        let caught: Vec<_> =
            self.parked.extract_if(earlier.., |parked| jumps.contains(&parked.jump)).collect();
        if caught.is_empty() {
            return status;
        }
        let mut ways = self.split(status);
        let mut first_skip = None;
        for parked in caught {
            ways = ways.merge(parked.ways);
            first_skip = first_skip.or(parked.skips_from);
        }
        if let Some(mark) = first_skip {
            self.doubt(mark);
        }
        self.rejoin(ways)
    }

    /// Evaluates `body` once for each value that the directory and these variables may have.
    pub(super) fn for_each_alternative(
        &mut self,
        names: &[&str],
        body: &mut dyn FnMut(&mut Self) -> Status,
    ) -> Status {
        /// Bounds the combinations. The values of further variables are taken to be their first.
        const MOST_VARIABLES: usize = 3;
        const MOST_INPUT: usize = 32 << 10;
        let several = |name: &&str| {
            self.state.variables.get(name).is_some_and(|variable| variable.alternatives.len() > 1)
        };
        let mut open: Vec<_> = names.iter().copied().filter(several).collect();
        open.truncate(MOST_VARIABLES);
        let mut states = Vec::new();
        if self.state.directories.len() > 1 {
            let each = self.state.directories.iter();
            states.extend(
                each.map(|one| State { directories: vec![one.clone()], ..self.state.clone() }),
            );
        } else if let Some(name) = open.first()
            && let Some(variable) = self.state.variables.get(name)
        {
            for value in variable.alternatives.iter() {
                let mut state = self.state.clone();
                state.pin(name, value.clone());
                states.push(state);
            }
        }
        // Each alternative reads the same input. A long one is not copied for every line of a loop.
        let stdin = self.streams.stdin.borrow();
        let input = (!states.is_empty() && stdin.len() <= MOST_INPUT).then(|| stdin.clone());
        drop(stdin);
        let each = states.into_iter().map(|state| {
            input.iter().for_each(|input| _ = self.streams.stdin.replace(input.clone()));
            let mark = self.mark();
            let ways = self.starting_at(state, |shell| shell.for_each_alternative(&open, body));
            self.doubt(mark);
            ways
        });
        match each.reduce(Ways::merge) {
            Some(ways) => self.rejoin(ways),
            None => body(self),
        }
    }
}
