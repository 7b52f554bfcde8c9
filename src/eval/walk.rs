//! Control flow: lists, pipelines, conditionals and loops.

use std::mem;
use std::ops::Range;

use super::branch::{Jump, Ways};
use super::state::{State, Variable};
use super::{Shell, Status, hole, pattern};
use crate::effect::Effect;
use crate::limits::{self, Limit};
use crate::programs::builtins::condition;
use crate::syntax::tree::{CaseArm, Command, Connector, Word};

/// A longer loop ends with one turn for all the rest.
const MOST_TURNS: usize = 5_000;
/// A `while` that only counts has shown what it does long before this.
const MOST_COUNTED_TURNS: usize = 32;
/// After this many commands, loops are no longer followed turn by turn.
const COMMANDS_BEFORE_HASTE: usize = 8_000;
/// The reader bounds the depth of one text. This bounds texts that run each other.
const MOST_DEPTH: usize = 400;

impl Shell<'_> {
    pub fn execute(&mut self, command: &Command) -> Status {
        // In the call itself, what only the disk keeps from running is still read: `danger` does
        // not depend on what exists. A script's other branches are no part of the call.
        let is_unread = self.state.ruled_out || !self.place.scripts.is_empty();
        if self.gave_up || !self.state.live && is_unread {
            return Status::Unknown;
        }
        if self.depth == MOST_DEPTH {
            self.give_up(Limit::Nesting);
            return Status::Unknown;
        }
        if self.commands.is_multiple_of(256) && self.started.elapsed() > limits::WORK {
            self.give_up(Limit::Work);
        }
        self.depth += 1;
        self.commands += 1;
        let outlets = self.outlets.len();
        let status = self.execute_kind(command);
        self.close_outlets(outlets);
        self.depth -= 1;
        status
    }

    fn execute_kind(&mut self, command: &Command) -> Status {
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Sequence(commands) => self.sequence(commands),
            Command::Pipeline(stages) => self.pipeline(stages),
            Command::Chain { first, rest } => self.chain(first, rest),
            Command::Not(inner) => {
                let ways = self.condition(self.state.clone(), inner);
                self.rejoin(ways.swapped())
            }
            Command::Background(inner) => self.in_background(|shell| shell.execute(inner)),
            Command::Subshell(inner) => self.subshell(|shell| shell.execute(inner)),
            Command::Redirected { body, redirects, text } => {
                self.set_fragment(text);
                self.redirected(redirects, |shell| shell.execute(body))
            }
            Command::If { arms, otherwise } => self.conditional(arms, otherwise.as_deref()),
            Command::While { condition, body } => {
                self.in_loop(|shell| shell.while_loop(condition, body))
            }
            Command::For { variable, words, body } => self.depending_on(words, &mut |shell| {
                shell.in_loop(|shell| shell.for_loop(variable, words, body))
            }),
            Command::Case { subject, arms } => {
                self.depending_on([subject], &mut |shell| shell.case(subject, arms))
            }
            Command::Function { name, body } => {
                self.state.functions.set(name, Some(body.clone()));
                Status::Ok
            }
            Command::Test(words) => self.depending_on(words, &mut |shell| {
                let operands: Vec<_> = words.iter().map(|word| shell.expand_whole(word)).collect();
                condition::extended(shell, &operands)
            }),
            Command::Arithmetic(word) => {
                let expression = self.expand_whole(word).text;
                self.calculate(&expression).map(|value| value != 0).into()
            }
        }
    }

    fn sequence(&mut self, commands: &[Command]) -> Status {
        let Some((last, earlier)) = commands.split_last() else { return Status::Ok };
        for command in earlier {
            let is_exempt = matches!(command, Command::Chain { .. } | Command::Not(_));
            let exits = self.state.flags.exit_on_error && !self.place.tested && !is_exempt;
            let status = self.deciding_if(exits, |shell| shell.execute(command));
            if exits && status != Status::Ok {
                let Ways { ok, failed } = self.split(status);
                self.park(Jump::Exit, Ways { ok: State { live: false, ..ok.clone() }, failed });
                (self.state, self.last_status) = (ok, Status::Ok);
            } else {
                self.settle(status);
            }
        }
        self.execute(last)
    }

    fn pipeline(&mut self, stages: &[Command]) -> Status {
        let Some((last, earlier)) = stages.split_last() else { return Status::Ok };
        let (first_step, stdin) = (self.steps.len(), self.streams.stdin.clone());
        let outer_files = self.pipeline_files;
        self.pipeline_files = outer_files.or(Some(self.files.len()));
        self.place.concurrency += 1;
        let pipefail = self.state.flags.pipefail;
        let mut all_ok = true;
        for stage in earlier {
            let run = |shell: &mut Self| shell.stage(stage);
            let (output, status) = self.capture(|shell| shell.deciding_if(pipefail, run));
            all_ok &= status == Status::Ok;
            self.streams.feed(&output);
        }
        // The stages run at once, so the last cannot rely on what the others save.
        let earlier_steps = first_step..self.steps.len();
        let status = self.stage(last);
        let end = self.steps.len();
        for step in &mut self.steps[earlier_steps] {
            step.settled.start = end;
        }
        self.place.concurrency -= 1;
        (self.streams.stdin, self.pipeline_files) = (stdin, outer_files);
        if pipefail && !all_ok && status == Status::Ok { Status::Unknown } else { status }
    }

    /// PowerShell runs every stage in the one shell, so that what a stage sets stays set.
    fn stage(&mut self, stage: &Command) -> Status {
        if self.state.flags.dialect.is_none() {
            return self.subshell(|shell| shell.execute(stage));
        }
        let status = self.catching(&[Jump::Break, Jump::Continue], |shell| shell.execute(stage));
        self.settle(status);
        status
    }

    /// Evaluates something that nothing later waits for.
    pub fn in_background(&mut self, body: impl FnOnce(&mut Self) -> Status) -> Status {
        self.place.concurrency += 1;
        self.maybe(|shell| shell.deciding_if(false, |shell| shell.subshell(body)));
        self.place.concurrency -= 1;
        Status::Ok
    }

    fn chain(&mut self, first: &Command, rest: &[(Connector, Command)]) -> Status {
        let last_or = rest.iter().rposition(|(connector, command)| {
            *connector == Connector::Or && !always_fails(command)
        });
        let link = |shell: &mut Self, state, command, position: usize| {
            let tested = shell.place.tested;
            shell.place.tested |= position < rest.len();
            let decides = last_or.is_none_or(|last_or| position > last_or + 1);
            let ways = shell.starting_at(state, |shell| {
                shell.deciding_if(decides, |shell| shell.execute(command))
            });
            shell.place.tested = tested;
            ways
        };
        let mut starts = vec![self.steps.len()];
        let mut ways = link(self, self.state.clone(), first, 0);
        // The links since the first one that may be skipped, while the connector stays the same.
        let mut unsure = None;
        for (position, (connector, command)) in rest.iter().enumerate() {
            if let Some((_, mark)) = unsure.take_if(|(since, _)| *since != connector) {
                self.doubt(mark);
            }
            let is_and = *connector == Connector::And;
            let Ways { ok: taken, failed: skipped } = if is_and { ways } else { ways.swapped() };
            if taken.live && skipped.live && unsure.is_none() {
                unsure = Some((connector, self.mark()));
            }
            self.last_status = if is_and { Status::Ok } else { Status::Failed };
            starts.push(self.steps.len());
            ways = link(self, taken, command, position + 1);
            if is_and {
                ways.failed = ways.failed.merge(skipped);
            } else {
                ways.ok = skipped.merge(ways.ok);
            }
        }
        if let Some((_, mark)) = unsure {
            self.doubt(mark);
        }
        starts.push(self.steps.len());
        let ands = rest.iter().take_while(|(connector, _)| *connector == Connector::And).count();
        let links = std::iter::once(first).chain(rest.iter().map(|(_, command)| command));
        for (at, command) in links.take(ands).enumerate() {
            self.require(command, starts[at]..starts[at + 1], starts[ands + 1]);
        }
        self.rejoin(ways)
    }

    /// Notes that the steps after a command's `own`, up to `end`, depend on its success.
    fn require(&mut self, command: &Command, own: Range<usize>, end: usize) {
        let (Command::Simple(simple), parent) = (command, self.place.parent) else { return };
        let mut runs =
            self.steps[own.clone()].iter_mut().filter_map(|step| match &mut step.effect {
                Effect::Run(run) if run.parent == parent && step.fragment == simple.text => {
                    Some(run)
                }
                _ => None,
            });
        if let (Some(only), None) = (runs.next(), runs.next()) {
            only.required_by = own.end..end;
        }
    }

    /// Evaluates a command whose failure is an answer, and ends no script.
    fn condition(&mut self, state: State, command: &Command) -> Ways {
        let tested = mem::replace(&mut self.place.tested, true);
        let ways = self
            .starting_at(state, |shell| shell.deciding_if(false, |shell| shell.execute(command)));
        self.place.tested = tested;
        ways
    }

    fn conditional(&mut self, arms: &[(Command, Command)], otherwise: Option<&Command>) -> Status {
        let mut rest = self.state.clone();
        let mut choices = Vec::new();
        let mut unsure = None;
        for (condition, body) in arms {
            let Ways { ok, failed } = self.condition(rest, condition);
            if ok.live && failed.live && unsure.is_none() {
                unsure = Some(self.mark());
            }
            choices.push(self.choice(ok, body, failed.live));
            rest = failed;
        }
        let last = self.choice(rest, otherwise.unwrap_or(&Command::Sequence(Vec::new())), false);
        if let Some(mark) = unsure {
            self.doubt(mark);
        }
        self.rejoin(choices.into_iter().rfold(last, |later, choice| choice.merge(later)))
    }

    /// One body of an `if` or a `case`.
    fn choice(&mut self, state: State, body: &Command, has_rivals: bool) -> Ways {
        let mark = has_rivals.then(|| self.mark());
        let ways = self.starting_at(state, |shell| shell.execute(body));
        if let Some(mark) = mark {
            self.doubt(mark);
        }
        ways
    }

    fn case(&mut self, subject: &Word, arms: &[CaseArm]) -> Status {
        let subject = self.expand_whole(subject).text;
        let start = self.state.clone();
        let mut choices = Vec::new();
        let (mut matched, mut unsure, mut falling) = (false, false, false);
        for arm in arms {
            self.state = start.clone();
            let each = arm
                .patterns
                .iter()
                .map(|word| pattern::fits(&self.expand_whole(word).pattern, &subject));
            let fits = each.fold(Status::from(falling), Status::or);
            if fits == Status::Failed {
                continue;
            }
            unsure |= fits == Status::Unknown;
            choices.push(self.choice(start.clone(), &arm.body, unsure));
            falling = arm.falls_through;
            matched = fits == Status::Ok;
            if matched && !falling {
                break;
            }
        }
        let no_match = self.starting_at(
            State { live: start.live && !matched, ruled_out: start.ruled_out || matched, ..start },
            |_| Status::Ok,
        );
        self.rejoin(choices.into_iter().rfold(no_match, |later, choice| choice.merge(later)))
    }

    fn in_loop(&mut self, turns: impl FnOnce(&mut Self)) -> Status {
        let status = self.catching(&[Jump::Break], |shell| {
            turns(shell);
            Status::Ok
        });
        self.settle(status);
        Status::Unknown
    }

    fn turn(&mut self, body: &Command) -> Status {
        let run = |shell: &mut Self| shell.deciding_if(false, |shell| shell.execute(body));
        let status = self.catching(&[Jump::Continue], run);
        self.settle(status);
        status
    }

    fn for_loop(&mut self, variable: &str, words: &[Word], body: &Command) {
        let was_live = self.state.live;
        let items = self.expand_words(words, true);
        for (turn, item) in items.iter().enumerate() {
            if was_live && !self.state.live {
                break;
            }
            let is_last = turn == MOST_TURNS || self.commands > COMMANDS_BEFORE_HASTE;
            let item = if is_last { common_shape(&items[turn..]) } else { item.clone() };
            let is_unknown = hole::has_holes(&item);
            self.set_var(variable, item);
            if is_unknown {
                self.maybe(|shell| shell.turn(body));
            } else {
                self.turn(body);
            }
            if is_last {
                break;
            }
        }
    }

    fn while_loop(&mut self, condition: &Command, body: &Command) {
        let mut counted_turns = 0;
        loop {
            let (variables, unread) =
                (self.state.variables.clone(), self.streams.stdin.borrow().len());
            let Ways { ok, failed } = self.condition(self.state.clone(), condition);
            let has_read = self.streams.stdin.borrow().len() < unread;
            if !ok.live {
                self.state = failed;
                return;
            }
            self.state = ok;
            if failed.live {
                self.maybe(|shell| shell.turn(body));
                self.state = self.state.clone().merge(failed);
            } else {
                self.turn(body);
                counted_turns += usize::from(!has_read);
                let changed = self.state.variables.differences(&variables, Variable::is_same);
                let has_counted = !changed.is_empty() && counted_turns < MOST_COUNTED_TURNS;
                if has_counted && self.commands <= COMMANDS_BEFORE_HASTE {
                    continue;
                }
            }
            if !has_read {
                return;
            }
            if self.commands > COMMANDS_BEFORE_HASTE {
                let rest = self.stdin();
                let lines: Vec<_> =
                    rest.split(['\n', '\0']).filter(|line| !line.is_empty()).collect();
                if !lines.is_empty() {
                    self.streams.stdin.replace(common_shape(&lines).chars().collect());
                }
            }
        }
    }
}

/// Whether this is `exit 1` or the like, after which a failure is still a failure.
fn always_fails(command: &Command) -> bool {
    match command {
        Command::Sequence(commands) => commands.last().is_some_and(always_fails),
        Command::Simple(simple) => match simple.text.split_whitespace().collect::<Vec<_>>()[..] {
            ["false" | "exit"] => true,
            ["exit", code] => code != "0",
            _ => false,
        },
        _ => false,
    }
}

/// Text that could be any of the items: their common start and end around a hole.
fn common_shape(items: &[impl AsRef<str>]) -> String {
    let first = items.first().map_or("", AsRef::as_ref);
    if items.len() == 1 {
        return first.to_owned();
    }
    let all = |test: &dyn Fn(&str) -> bool| items.iter().all(|item| test(item.as_ref()));
    let cuts = || first.char_indices().map(|(at, _)| at);
    let start = cuts().rfind(|&at| all(&|item| item.starts_with(&first[..at]))).unwrap_or(0);
    let end = cuts().find(|&at| at >= start && all(&|item| item[start..].ends_with(&first[at..])));
    format!("{}{}{}", &first[..start], hole::UNKNOWN, &first[end.unwrap_or(first.len())..])
}
