//! Times hookkit as it is wired, whole process, beside the floor: the same handler line starting an
//! empty static program. `docs/performance.md` gives the method.

#![expect(clippy::print_stdout, reason = "the report is the output")]

mod scenes;
mod timing;
mod workplace;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
pub struct Args {
    /// The binary to time. `install.sh` builds the one that users get
    #[arg(long, default_value = env!("CARGO_BIN_EXE_hookkit"))]
    hookkit: PathBuf,
    /// Another guard to run beside ours, as NAME=SHELL-COMMAND
    #[arg(long = "guard", value_parser = named)]
    guards: Vec<(String, String)>,
    /// The sizes of repository, in tracked files
    #[arg(long, value_delimiter = ',', default_value = "100,1000,10000,100000")]
    files: Vec<usize>,
    /// Real commands to time as well: JSON lines with a `command`. They are never executed
    #[arg(long)]
    commands: Option<PathBuf>,
    /// How often to run each of the quickest rows
    #[arg(long, default_value_t = 600)]
    rounds: usize,
    /// Run only the groups with these names: calls, tree, session, large, commands, real
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn named(text: &str) -> Result<(String, String), &'static str> {
    let (name, command) = text.split_once('=').ok_or("expected NAME=COMMAND")?;
    Ok((name.to_owned(), command.to_owned()))
}

fn main() {
    let args = Args::parse();
    let wanted = |group: &str| args.only.is_empty() || args.only.iter().any(|only| only == group);
    println!("Binary: {:.1} MB", args.hookkit.metadata().unwrap().len() as f64 / 1e6);
    for (position, &files) in args.files.iter().enumerate() {
        let place = workplace::Workplace::new(&args.hookkit, files);
        let once = position == 0;
        let groups: [(&str, bool, scenes::Group); 6] = [
            ("calls", true, scenes::calls),
            ("tree", true, scenes::tree),
            ("commands", true, scenes::commands),
            ("real", once && args.commands.is_some(), scenes::real),
            ("session", once, scenes::long_session),
            ("large", once, scenes::large_inputs),
        ];
        println!("\n{files} tracked files, 100 uncommitted\n\n{}", timing::HEADER);
        for (_, _, group) in
            groups.into_iter().filter(|&(name, applies, _)| applies && wanted(name))
        {
            group(&place, &args);
        }
    }
}
