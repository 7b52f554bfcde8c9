//! The readers of scripts and task files. An input is a file's name on one line, then its text.

#![no_main]

use std::fs;

use hookkit::event::Dialect;
use hookkit::syntax::tasks;
use hookkit::text;

/// Each file, and the command that makes the guard read it.
const READERS: [(&str, &str); 9] = [
    ("a.py", "python3 a.py wip"),
    ("a.js", "node a.js wip"),
    ("a.pl", "perl a.pl wip"),
    ("a.rb", "ruby a.rb wip"),
    ("Makefile", "make"),
    ("justfile", "just"),
    ("mise.toml", "mise run"),
    ("package.json", "npm run"),
    ("deno.json", "deno task"),
];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((name, source)) = input.split_once('\n') else { return };
    let Some((_, command)) = READERS.iter().find(|(file, _)| *file == name) else { return };
    let file = hookkit_fuzz::project().join(name);
    fs::write(&file, source).unwrap();
    hookkit_fuzz::judge_command(Dialect::Posix, command);
    for task in tasks::list(name, source).iter().take(4) {
        let command = format!("{command} {}", text::quote(&task.name));
        hookkit_fuzz::judge_command(Dialect::Posix, &command);
    }
    fs::remove_file(file).unwrap();
});
