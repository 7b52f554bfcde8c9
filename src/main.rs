// Rust's start-up reads /proc and maps a signal stack, only to word a stack overflow. That is a
// fifth of what a read-only call costs beyond starting any process. Only glibc is known to hand
// over the arguments without it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

use std::process::ExitCode;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the C library calls this by name")]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    let code = hookkit::cli::main();
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1).into()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> ExitCode {
    hookkit::cli::main()
}
