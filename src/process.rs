//! Running a child under a deadline, with its output kept off our own stdout.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::os;

/// How often to look whether the child has ended while something it started holds its pipes.
const EXIT_POLL: Duration = Duration::from_millis(50);
/// The pipes close a moment before the exit status can be collected.
const REAP_POLL: Duration = Duration::from_micros(20);

/// Feeds `input` to the command and collects its output.
///
/// At the deadline the whole process group is killed and the error is [`ErrorKind::TimedOut`].
pub fn run(command: &mut Command, input: &[u8], timeout: Duration) -> io::Result<Output> {
    let start = if input.is_empty() { Running::start } else { Running::await_input };
    start(command, timeout)?.finish(input)
}

/// A child that works while we do. Dropping it unfinished kills its process group.
#[derive(Debug)]
pub struct Running {
    child: Child,
    /// Counted from when the answer is wanted.
    timeout: Duration,
    has_ended: bool,
}

impl Running {
    /// Like [`run`] with no input, but does not wait.
    pub fn start(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        Self::spawn(command.stdin(Stdio::null()), timeout)
    }

    /// Starts a child whose input is not known yet.
    pub fn await_input(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        Self::spawn(command.stdin(Stdio::piped()), timeout)
    }

    pub fn finish(mut self, input: &[u8]) -> io::Result<Output> {
        converse(&mut self.child, input, Instant::now() + self.timeout)
            .inspect(|_| self.has_ended = true)
    }

    fn spawn(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        os::start_own_group(command);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        Ok(Self { child, timeout, has_ended: false })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_ended {
            os::kill_group(&self.child);
            let _ = self.child.wait();
        }
    }
}

fn converse(child: &mut Child, mut input: &[u8], deadline: Instant) -> io::Result<Output> {
    let (mut stdin, mut out, mut err) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take());
    stdin.iter().try_for_each(os::set_nonblocking)?;
    out.iter().try_for_each(os::set_nonblocking)?;
    err.iter().try_for_each(os::set_nonblocking)?;
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    loop {
        let ended = child.try_wait()?;
        feed(&mut stdin, &mut input);
        drain(&mut out, &mut stdout)?;
        drain(&mut err, &mut stderr)?;
        if let Some(status) = ended {
            return Ok(Output { status, stdout, stderr });
        }
        let left = deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
        let pause = if out.is_none() && err.is_none() { REAP_POLL } else { EXIT_POLL };
        os::wait_for_pipes(stdin.as_ref(), out.as_ref(), err.as_ref(), pause.min(left));
    }
}

fn feed(pipe: &mut Option<impl Write>, input: &mut &[u8]) {
    let Some(writer) = pipe else { return };
    match writer.write(input) {
        Ok(written) if written < input.len() => *input = &input[written..],
        Err(error) if error.kind() == ErrorKind::WouldBlock => {}
        // All is written, or the child does not want the rest.
        _ => *pipe = None,
    }
}

fn drain(pipe: &mut Option<impl Read>, into: &mut Vec<u8>) -> io::Result<()> {
    /// Bounds one turn, so that a child that never stops printing still meets the deadline.
    const TURN_BYTES: usize = 4 << 20;
    let Some(reader) = pipe else { return Ok(()) };
    match reader.take(TURN_BYTES as u64).read_to_end(into) {
        Ok(TURN_BYTES) => {}
        Ok(_) => *pipe = None,
        Err(error) if error.kind() == ErrorKind::WouldBlock => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_a_pipe_holds_goes_both_ways() {
        let input = vec![b'x'; 1 << 20];
        let output = run(&mut Command::new("cat"), &input, Duration::from_secs(60)).unwrap();
        assert!(output.stdout == input);
    }

    #[test]
    fn a_hanging_child_is_ended() {
        let error = run(Command::new("sleep").arg("600"), b"", Duration::from_millis(20));
        assert_eq!(error.unwrap_err().kind(), ErrorKind::TimedOut);
    }
}
