//! `hookkit hook`.

use std::io::{self, Read};

use anyhow::{Context as _, Result};

use super::output;
use crate::checks::guard;
use crate::claude::payload::Payload;
use crate::context::Context;
use crate::hooks::{self, Received, watchdog};
use crate::limits::{Limit, PAYLOAD_BYTES};
use crate::{env, install, text};

/// Answer one hook event (Claude Code calls this)
///
/// Reads a payload on stdin, and prints one JSON object or nothing.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn serve() -> ! {
    let Err(error) = watchdog::start(finish).and_then(|()| answer());
    let what = format!("{error:#}");
    watchdog::fail(finish, &guard::fault(&what), &what)
}

fn answer() -> Result<std::convert::Infallible> {
    let mut bytes = Vec::with_capacity(8 << 10);
    io::stdin()
        .take(PAYLOAD_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .context("cannot read the payload")?;
    if bytes.len() > PAYLOAD_BYTES {
        watchdog::fail(finish, &guard::past(Limit::Payload), "the payload is too large");
    }
    let json = text::decode(&bytes);
    let payload = Payload::parse(&json).context("bad payload")?;
    watchdog::answering(&payload.event_name);
    let Some(request) = payload.request().context("bad payload")? else { finish("") };
    let cx = Context::new(request.origin, env::home()?, install::WIRING);
    // A payload can be large, and only the team's own hooks need it again.
    let (event_name, json) =
        (payload.event_name, (!cx.config().hooks.is_empty()).then(|| json.into_owned()));
    drop(bytes);
    let received =
        Received { event_name: &event_name, payload: json.as_deref().unwrap_or_default() };
    watchdog::succeed(finish, &hooks::respond(&cx, &request.event, &received))
}

#[expect(clippy::exit, reason = "the watchdog must end a process whose main thread is stuck")]
fn finish(answer: &str) -> ! {
    output::bytes(answer.as_bytes());
    std::process::exit(0)
}
