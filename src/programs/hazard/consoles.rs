//! The subcommands with which a hosting service runs a command beside an application's data.

use std::path::Path;

use super::table::matches;
use crate::eval::{Shell, hole};
use crate::programs::options::Options;
use crate::text::listed;

/// Names, the pattern of the subcommand, and the options that hold the command. Without such
/// options, it is the operands after the subcommand.
const CONSOLES: &[(&str, &str, &str)] = &[
    ("heroku", "run|run:detached", ""),
    ("railway", "ssh", ""),
    ("adb", "shell", ""),
    ("kamal", "app|server exec", ""),
    ("ddev sail", "exec|run", ""),
    ("fly flyctl", "... console", "-C --command"),
    ("vagrant lando eb", "ssh", "-c --command"),
    ("gcloud", "compute ssh", "--command"),
    ("aws", "ecs execute-command", "--command"),
];

const VALUED: &str = "-a --app -r --remote -s --service -e --environment --profile --region \
    --project";

pub fn run(shell: &mut Shell, name: &str, args: &[String]) {
    let Some((_, subcommand, option)) = CONSOLES.iter().find(|(names, ..)| listed(names, name))
    else {
        return;
    };
    let options = Options::parse(args, &format!("{VALUED} {option}"));
    if !matches(subcommand, &options) {
        return;
    }
    let code = if option.is_empty() {
        let after = subcommand
            .split(' ')
            .fold(args, |rest, _| Options::leading(rest, VALUED).1.get(1..).unwrap_or_default());
        match Options::leading(after, VALUED).1 {
            [code] => code.clone(),
            words if name == "adb" => words.join(" "),
            words => crate::text::quote_all(words),
        }
    } else {
        options.value(option).unwrap_or_default().to_owned()
    };
    let folder = Path::new("/").join(hole::unknown());
    shell.on_host(name, &folder, |shell| shell.run_shell(&code, &[]));
}
