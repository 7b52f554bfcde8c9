//! `xargs` and `parallel`.

use crate::eval::{Shell, Status, hole};
use crate::programs::options::Options;
use crate::syntax::shell::escapes;
use crate::text;

const XARGS_VALUED: &str = "-a --arg-file -d --delimiter -E -I -J -L --max-lines -n --max-args -P \
    --max-procs -R -S -s --max-chars -e? -i? -l?";
const PARALLEL_VALUED: &str = "-a --arg-file -d --delimiter -I -j --jobs -P -n --max-args -N -L \
    --colsep --halt --joblog --retries --timeout --delay --results";

pub(super) fn xargs(shell: &mut Shell, args: &[String]) -> Status {
    let (options, command) = Options::leading(args, XARGS_VALUED);
    let placeholder = options.last("-I -i --replace").map(|flag| flag.value.unwrap_or("{}"));
    let items = items(shell, &options, placeholder.is_some());
    let echo = ["echo".to_owned()];
    let command = if command.is_empty() { &echo } else { command };
    let batch = options.value("-n --max-args -L --max-lines").and_then(|size| size.parse().ok());
    // BSD's `-J` says where the batch goes.
    let marked = command.iter().position(|arg| options.value("-J") == Some(arg));
    let (before, after) =
        marked.map_or((command, &[][..]), |at| (&command[..at], &command[at + 1..]));
    let mut commands: Vec<Vec<String>> = match placeholder {
        Some(placeholder) => {
            let with =
                |item: &String| command.iter().map(|arg| arg.replace(placeholder, item)).collect();
            items.iter().map(with).collect()
        }
        None => items
            .chunks(batch.unwrap_or(usize::MAX).max(1))
            .map(|batch| [before, batch, after].concat())
            .collect(),
    };
    // GNU's runs the command once even with no input.
    if commands.is_empty() && placeholder.is_none() && !options.has("-r --no-run-if-empty") {
        commands.push(command.to_vec());
    }
    commands
        .iter()
        .fold(Status::Ok, |status, argv| status.and(shell.subshell(|shell| shell.run(argv))))
}

pub(super) fn parallel(shell: &mut Shell, args: &[String]) -> Status {
    let (options, rest) = Options::leading(args, PARALLEL_VALUED);
    if options.has("--dry-run --dryrun") {
        return Status::Ok;
    }
    let mut groups = rest.split(|arg| arg == ":::");
    let template = groups.next().unwrap_or_default().join(" ");
    let mut inputs = groups.collect::<Vec<_>>().concat();
    if inputs.is_empty() {
        inputs = items(shell, &options, true);
    }
    let placeholder = options.value("-I").unwrap_or("{}");
    for input in inputs {
        let code = match () {
            () if template.is_empty() => input,
            () if template.contains(placeholder) => {
                template.replace(placeholder, &text::quote(&input))
            }
            () => format!("{template} {}", text::quote(&input)),
        };
        shell.run_shell(&code, &[]);
    }
    Status::Unknown
}

fn items(shell: &mut Shell, options: &Options, by_line: bool) -> Vec<String> {
    let input = shell.read_operand(options.value("-a --arg-file").unwrap_or("-"));
    let input = shell.reveal(&input).into_owned();
    let delimiter =
        options.value("-d --delimiter").and_then(|given| escapes::decode(given).chars().next());
    let delimiter =
        delimiter.or(options.has("-0 --null").then_some('\0')).or(by_line.then_some('\n'));
    let items: Vec<String> = match delimiter {
        // A listing that is not worked out yet ends in a newline, whatever it was asked for.
        Some(delimiter) if hole::has_holes(&input) => {
            input.split([delimiter, '\n']).map(Into::into).collect()
        }
        Some(delimiter) => input.split(delimiter).map(Into::into).collect(),
        None => shlex::split(&input.replace('#', "\\#"))
            .unwrap_or_else(|| input.split_whitespace().map(Into::into).collect()),
    };
    let items: Vec<_> = items.into_iter().filter(|item| !item.is_empty()).collect();
    items.iter().for_each(|item| shell.note_found(item));
    items
}
