//! The PowerShell reader, and all that judges what it has read.

#![no_main]

use hookkit::event::Dialect;

libfuzzer_sys::fuzz_target!(|command: &str| {
    hookkit_fuzz::judge_command(Dialect::PowerShell, command);
});
