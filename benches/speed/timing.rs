//! Interleaved timing, so that every ratio comes from one run under the same load.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

pub const HEADER: &str = "| Work | Median, ms | Target, ms | Compared with |\n|---|--:|--:|---|";

/// Milliseconds, sorted.
pub struct Times(Vec<f64>);

impl Times {
    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    pub fn p99(&self) -> f64 {
        self.0[self.0.len() * 99 / 100]
    }
}

/// Runs a program to its end, and gives the milliseconds and what it printed.
pub fn time(mut command: Command, input: &[u8]) -> (f64, String) {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    // The floor does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let elapsed = start.elapsed().as_secs_f64() * 1e3;
    assert!(output.status.success(), "{command:?} ended with {}", output.status);
    (elapsed, String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Does one round's work and gives the milliseconds that count.
pub type Contender<'a> = &'a dyn Fn(usize) -> f64;

/// Each round runs every contender, in an order that changes from round to round.
pub fn interleave(rounds: usize, contenders: &[Contender]) -> Vec<Times> {
    const WARM_UP: usize = 2;
    let mut times = vec![Vec::new(); contenders.len()];
    for round in 0..rounds + WARM_UP {
        let mut order: Vec<_> = (0..contenders.len()).collect();
        order.sort_by_key(|&index| *blake3::hash(format!("{round} {index}").as_bytes()).as_bytes());
        for index in order {
            let elapsed = contenders[index](round);
            times[index].extend((round >= WARM_UP).then_some(elapsed));
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    times.into_iter().map(Times).collect()
}

pub fn report(work: &str, median: f64, target: Option<f64>, comparison: &str) {
    let missed = |target| if median > target { " (missed)" } else { "" };
    let target = target.map_or_else(String::new, |target| format!("{target:.2}{}", missed(target)));
    println!("| {work} | {median:.2} | {target} | {comparison} |");
}
