//! What is timed, and the target of each. No command in a payload is ever executed.

use serde_json::{Value, json};

use crate::Args;
use crate::timing::{Contender, interleave, report, time};
use crate::workplace::Workplace;

pub type Group = fn(&Workplace, &Args);

const PRE: &str = "PreToolUse";
const POST: &str = "PostToolUse";
const READ_ONLY: [&str; 6] = [
    "git status --short && git log --oneline -5",
    "ls -la src",
    "grep -rn 'fn main' . | head -20",
    "cd src && sed -n '1,40p' main.rs",
    "find . -name '*.rs' | xargs wc -l | sort -n | tail",
    "git diff HEAD~1 -- src/main.rs 2>&1 | head -100",
];

fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": "ok"}})
}

fn write(place: &Workplace, file: &str, text: &str, original: Option<&str>) -> Value {
    let input = json!({"file_path": place.repo.join(file), "content": text});
    json!({"tool_name": "Write", "tool_input": input, "tool_response": {"originalFile": original}})
}

/// Times calls that should cost little more than starting a process.
fn beside_floor(
    place: &Workplace,
    rounds: usize,
    work: &str,
    event: &str,
    calls: &[Value],
    target: Option<f64>,
) {
    let call = |round: usize| &calls[round % calls.len()];
    let times = interleave(
        rounds,
        &[&|round| place.hook(event, call(round)).0, &|round| place.floor(event, call(round))],
    );
    let (ours, floor) = (&times[0], &times[1]);
    let comparison = format!(
        "{:.2} × floor; 99th percentile {:.2} ×",
        ours.median() / floor.median(),
        ours.p99() / floor.p99()
    );
    report(work, ours.median(), target.map(|ratio| ratio * floor.median()), &comparison);
}

fn beside_guards(place: &Workplace, args: &Args, work: &str, calls: &[Value]) {
    let call = |round: usize| &calls[round % calls.len()];
    for (name, line) in &args.guards {
        // A guard may refuse by its exit status.
        let theirs =
            |round| time(place.shell(&format!("{line} || :")), &place.payload(PRE, call(round))).0;
        let times =
            interleave(args.rounds / 2, &[&|round| place.hook(PRE, call(round)).0, &theirs]);
        let (ours, theirs) = (times[0].median(), times[1].median());
        report(
            work,
            ours,
            Some(theirs / 2.0),
            &format!("{:.1} × as fast as {name} ({theirs:.1} ms)", theirs / ours),
        );
    }
}

pub fn calls(place: &Workplace, args: &Args) {
    let read_only = READ_ONLY.map(bash);
    let file = place.repo.join("src/main.rs");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": file}});
    let grep =
        json!({"tool_name": "Grep", "tool_input": {"pattern": "main", "output_mode": "content"}});
    let edit = write(place, "src/new.rs", "fn new() {}\n", None);
    beside_floor(place, args.rounds, "Before a read-only command", PRE, &read_only, Some(1.4));
    beside_floor(place, args.rounds, "After a read-only command", POST, &read_only, Some(1.4));
    beside_floor(place, args.rounds, "Before Read or Grep", PRE, &[read, grep], Some(1.4));
    beside_floor(place, args.rounds, "Before Write", PRE, &[edit], None);
    beside_floor(
        place,
        args.rounds,
        "A prompt",
        "UserPromptSubmit",
        &[json!({"prompt": "go"})],
        None,
    );
    beside_floor(
        place,
        args.rounds,
        "Stop",
        "Stop",
        &[json!({"last_assistant_message": "Here it is."})],
        None,
    );
    beside_guards(place, args, "Before a read-only command", &read_only);
}

/// Times work that looks at the tree and asks git `questions` more, or also runs `besides`.
fn beside_git(
    place: &Workplace,
    work: &str,
    questions: f64,
    besides: Option<Contender>,
    ours: Contender,
) {
    let rounds = (1_000_000 / place.files).clamp(15, 100);
    let floor = |_| place.floor(PRE, &bash("ls"));
    let times =
        interleave(rounds, &[ours, &floor, &|_| place.git_status(), besides.unwrap_or(&|_| 0.0)]);
    let [ours, floor, status, besides] = [0, 1, 2, 3].map(|index| times[index].median());
    let target = (3.0 + questions) * floor + 1.2 * (status + besides);
    report(
        work,
        ours,
        Some(target),
        &format!("{:.2} × `git status` ({status:.1} ms)", ours / status),
    );
}

pub fn tree(place: &Workplace, _args: &Args) {
    for (command, questions, stopped) in [
        // Both also ask whether a commit has the same bytes.
        ("git reset --hard", 1.0, true),
        ("rm -rf wip", 1.0, true),
        ("rm -rf node_modules", 0.0, false),
        ("cargo build", 0.0, false),
    ] {
        beside_git(place, &format!("Before `{command}`"), questions, None, &|_| {
            let (elapsed, answer) = place.hook(PRE, &bash(command));
            assert_eq!(answer.contains("permissionDecision"), stopped, "{command}: {answer}");
            elapsed
        });
    }
    beside_git(place, "After a command that changed a file", 0.0, None, &|round| {
        place.hook(PRE, &bash("some-tool"));
        place.write("wip/0.txt", &format!("draft {round}\n"));
        place.hook(POST, &bash("some-tool")).0
    });
    let rustfmt = |_| 2.0 * time(place.command("rustfmt"), b"fn main() {}\n").0;
    beside_git(place, "After an edit, with rustfmt run twice", 0.0, Some(&rustfmt), &|round| {
        let text = format!("fn main( ) {{ let _ = {round}; }}\n");
        let call = write(place, "src/main.rs", &text, Some("fn main() {}\n"));
        place.hook(PRE, &call);
        place.write("src/main.rs", &text);
        let elapsed = place.hook(POST, &call).0;
        assert_ne!(std::fs::read_to_string(place.repo.join("src/main.rs")).unwrap(), text);
        elapsed
    });
    beside_git(place, "Session start", 1.0, None, &|_| {
        place.hook("SessionStart", &json!({"source": "startup"})).0
    });
}

pub fn commands(place: &Workplace, _args: &Args) {
    let hookkit = |command: &str| place.run(&format!("~/.hookkit/bin/hookkit {command}"));
    for (name, before) in [
        ("detect", None),
        ("doctor", None),
        ("init --yes", Some("uninstall --yes")),
        ("uninstall --yes", Some("init --yes")),
    ] {
        let ours = |_| {
            before.map(hookkit);
            hookkit(name)
        };
        let times = interleave(9, &[&ours, &|_| place.git_status()]);
        let (ours, status) = (times[0].median(), times[1].median());
        report(
            &format!("`hookkit {name}`"),
            ours,
            Some(f64::max(100.0, 3.0 * status)),
            &format!("{:.2} × `git status`", ours / status),
        );
    }
    hookkit("init --yes");
}

pub fn real(place: &Workplace, args: &Args) {
    let text = std::fs::read_to_string(args.commands.as_ref().unwrap()).unwrap();
    let rows = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let commands: Vec<_> = rows.map(|row| row["command"].as_str().unwrap().to_owned()).collect();
    let (origin, home) = (hookkit::event::Origin::at(&place.repo), place.repo.parent().unwrap());
    let cx = hookkit::context::Context::new(origin, home.into(), hookkit::install::WIRING);
    let (read_only, others): (Vec<_>, Vec<_>) = commands.iter().partition(|&command| {
        let action = hookkit::event::Action::Shell {
            dialect: hookkit::event::Dialect::Posix,
            command: command.clone(),
        };
        hookkit::effect::is_read_only(&hookkit::eval::steps(&cx, &action))
    });
    for (kind, commands, target) in [("read-only", read_only, Some(1.4)), ("other", others, None)] {
        let work = format!("Before each of {} real {kind} commands", commands.len());
        // The rounds beside other guards are fewer, so they must not all come from one source.
        let mut calls: Vec<_> = commands.into_iter().map(|command| bash(command)).collect();
        calls.sort_by_cached_key(|call| *blake3::hash(call.to_string().as_bytes()).as_bytes());
        beside_floor(place, calls.len(), &work, PRE, &calls, target);
        if target.is_some() {
            beside_guards(place, args, &work, &calls);
            replay(place, &calls);
        }
    }
}

fn replay(place: &Workplace, calls: &[Value]) {
    const CALLS: usize = 100_000;
    let line = |call: &Value| {
        let block = json!({"type": "tool_use", "name": "Bash", "input": call["tool_input"]});
        format!("{}\n", json!({"cwd": place.repo, "message": {"content": [block]}}))
    };
    place.write("../past.jsonl", &calls.iter().cycle().take(CALLS).map(line).collect::<String>());
    let run = |_| place.run("~/.hookkit/bin/hookkit replay ../past.jsonl");
    let median = interleave(3, &[&run])[0].median();
    let rate = format!("{:.0} a second", CALLS as f64 / median * 1e3);
    report("`hookkit replay` of 100,000 of those", median, Some(CALLS as f64 / 20.0), &rate);
}

pub fn long_session(place: &Workplace, args: &Args) {
    for n in 0..10_000 {
        let mut call = match n % 10 {
            0 => bash("some-tool"),
            1 | 2 => write(place, &format!("notes/{}.txt", n % 500), "note\n", None),
            _ => bash(&format!("cat docs/{n}.md")),
        };
        call["tool_use_id"] = json!(format!("call-{n}"));
        place.hook(PRE, &call);
        place.hook(POST, &call);
    }
    beside_floor(
        place,
        args.rounds,
        "Before a read-only command, after 10,000 calls",
        PRE,
        &READ_ONLY.map(bash),
        Some(1.4),
    );
    beside_git(place, "Before `cargo build`, after 10,000 calls", 0.0, None, &|_| {
        place.hook(PRE, &bash("cargo build")).0
    });
}

pub fn large_inputs(place: &Workplace, args: &Args) {
    let big = write(
        place,
        "data.txt",
        &"a line of ordinary text, with a key = value\n".repeat(120_000),
        None,
    );
    beside_floor(place, 20, "Before a 5 MB Write", PRE, &[big], None);
    let chain = bash(&("echo some words here && ".repeat(40_000) + "true"));
    beside_floor(place, 5, "Before a 1 MB chain of commands", PRE, &[chain], None);

    place.write(".claude/hookkit.local.toml", "[handoff]\ntokens = 900000\n");
    let line = json!({"type": "assistant", "message": {"content": "x".repeat(2000), "usage": {"input_tokens": 5, "output_tokens": 5}}});
    place.write("../../transcript.jsonl", &format!("{line}\n").repeat(100_000));
    beside_floor(
        place,
        args.rounds,
        "Stop, with a 200 MB transcript",
        "Stop",
        &[json!({"last_assistant_message": "Here."})],
        None,
    );

    let change = |round: usize| {
        for n in 0..20 {
            place.write(
                &format!("data/{n}"),
                &format!("{round:3} {n:3} of 20 files\n").repeat(200_000),
            );
        }
        // Writing these out must not be charged to whatever comes next.
        place.run("sync");
    };
    let snapshot = |round| {
        change(round);
        place.hook(PRE, &bash("cargo build")).0
    };
    let copy = |round| {
        change(round + 100);
        // Each copy stays, as each snapshot does: memory that was just freed is quicker to fill.
        place.run(&format!("cp -r data ../copy-{round}"))
    };
    let times = interleave(5, &[&snapshot, &copy]);
    let (ours, cp) = (times[0].median(), times[1].median());
    let comparison = format!("{:.2} × `cp` ({cp:.0} ms)", ours / cp);
    report("A snapshot of 80 MB that has changed", ours, Some(2.0 * cp), &comparison);
    place.run("rm -r data ../copy-*");

    (0..5_000)
        .for_each(|n| place.write(&format!("wip/d{}/{n}.txt", n / 50), &format!("draft {n}\n")));
    place.run("sleep 2");
    for (command, questions) in [("cargo build", 0.0), ("rm -rf wip", 1.0)] {
        let work = format!("Before `{command}`, 5,000 uncommitted files");
        beside_git(place, &work, questions, None, &|_| place.hook(PRE, &bash(command)).0);
    }
}
