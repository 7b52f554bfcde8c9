//! Answers in the hook's place when it crashes or runs out of time.
//!
//! The client lets a call through when a hook hangs, and a parser cannot always be interrupted,
//! so a second thread keeps the time.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::checks::guard;
use crate::claude::{answer, payload};
use crate::event::Reply;
use crate::limits::{self, Limit};
use crate::state::log;
use crate::verdict::{Decision, Finding};

const LOOK_EVERY: Duration = Duration::from_millis(250);

struct Watch {
    event_name: Option<String>,
    deadline: Option<Instant>,
    /// The verdict, once there is one. A fault after that does not change it.
    decided: Option<Reply>,
}

static WATCH: Mutex<Watch> = Mutex::new(Watch { event_name: None, deadline: None, decided: None });

fn watch() -> MutexGuard<'static, Watch> {
    WATCH.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    fn event_name(&self) -> &str {
        self.event_name.as_deref().unwrap_or(payload::GUARD_EVENT)
    }

    /// A guard fails closed. Any other hook fails open, visibly.
    fn reply_to(&self, fault: &Finding, what: &str) -> Reply {
        if self.decided.is_none() && payload::is_guarded(self.event_name()) {
            return Reply {
                decision: Decision::Deny,
                reason: format!("hookkit: {fault}"),
                ..Reply::default()
            };
        }
        let mut reply = self.decided.clone().unwrap_or_default();
        reply.to_user.push(super::fault_notice(
            &format!("its {} hook did not finish", self.event_name()),
            what,
        ));
        reply
    }
}

/// Prints the one answer and ends the process.
pub type Finish = fn(&str) -> !;

/// Starts the clock, and takes over panics.
pub fn start(finish: Finish) -> Result<()> {
    watch().deadline = Some(Instant::now() + limits::WORK);
    std::panic::set_hook(Box::new(move |panic| {
        let what = format!("hookkit crashed ({})", panic.payload_as_str().unwrap_or("no message"));
        fail(finish, &guard::fault(&what), &what);
    }));
    std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        while watch().deadline.is_none_or(|deadline| Instant::now() < deadline) {
            std::thread::sleep(LOOK_EVERY);
        }
        fail(finish, &guard::past(Limit::Work), "it ran out of time")
    })?;
    Ok(())
}

/// Says which event is being answered. The client keeps the time for those that do not guard.
pub fn answering(event_name: &str) {
    let mut watch = watch();
    watch.event_name = Some(event_name.to_owned());
    watch.deadline = watch.deadline.filter(|_| payload::is_guarded(event_name));
}

/// Gives the next stage of the guard's work this long.
pub(super) fn allow(time: Duration, decided: Option<Reply>) {
    let mut watch = watch();
    (watch.deadline, watch.decided) = (Some(Instant::now() + time), decided);
}

pub fn succeed(finish: Finish, reply: &Reply) -> ! {
    // The lock is never let go, so that only one thread answers.
    let watch = watch();
    finish(&answer::render(watch.event_name(), reply))
}

pub fn fail(finish: Finish, fault: &Finding, what: &str) -> ! {
    let watch = watch();
    let reply = watch.reply_to(fault, what);
    log::record_fault(watch.event_name(), reply.decision, fault);
    finish(&answer::render(watch.event_name(), &reply))
}
