use std::process::ExitCode;

fn main() -> ExitCode {
    hookkit::cli::main()
}
