//! The commands that set variables and options.

use crate::eval::{ARGUMENTS, Flags, Shell, Status, hole};
use crate::programs::options::Options;
use crate::syntax::is_name;

/// `export` and its kin, with the operands that only became assignments when they were expanded.
pub(super) fn declare(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let exports = &*shell.program() == "export" || options.has("-x");
    if options.operands.is_empty() && options.flags.iter().all(|flag| flag.is("-p -x")) {
        shell.print(&shell.variables_as_text());
    }
    for operand in &options.operands {
        if options.has("-p") {
            shell.print(&shell.array(operand).join(" "));
        } else if exports && is_name(operand) {
            shell.mark_exported(operand);
        } else if is_name(operand) && &*shell.program() != "readonly" {
            shell.make_local(operand);
            shell.set_array(operand, Vec::new());
        } else {
            export_assignment(shell, operand);
        }
    }
    Status::Ok
}

/// Exports `NAME=value`, or all that a secrets file sets. False if the text is neither.
pub fn export_assignment(shell: &mut Shell, text: &str) -> bool {
    if let Some((name, value)) = text.split_once('=').filter(|(name, _)| is_name(name)) {
        shell.export(name, value);
        return true;
    }
    shell.load_env(text)
}

pub(super) fn unset(shell: &mut Shell, args: &[String]) -> Status {
    Options::parse(args, "").operands.iter().for_each(|name| shell.set_array(name, Vec::new()));
    Status::Ok
}

pub(super) fn set(shell: &mut Shell, args: &[String]) -> Status {
    if args.is_empty() {
        shell.print(&shell.variables_as_text());
    }
    let (_, rest) = apply_options(shell.flags(), args);
    if !rest.is_empty() || args.last().is_some_and(|last| last == "--") {
        shell.set_array(ARGUMENTS, rest.to_vec());
    }
    Status::Ok
}

/// Applies leading options such as `-euo pipefail`. Gives the letters turned on, and the rest.
pub fn apply_options<'a>(flags: &mut Flags, mut args: &'a [String]) -> (String, &'a [String]) {
    let mut letters_on = String::new();
    while let Some(option) = args.first().filter(|arg| arg.starts_with(['-', '+'])) {
        args = &args[1..];
        match option.as_str() {
            "--" | "-" => break,
            "--rcfile" | "--init-file" => args = args.get(1..).unwrap_or_default(),
            _ if option.starts_with("--") => {}
            _ => {
                let on = option.starts_with('-');
                for letter in option[1..].chars() {
                    let long = "oO".contains(letter).then(|| args.split_off_first()).flatten();
                    set_flag(flags, long.unwrap_or(&letter.to_string()), on);
                    letters_on.extend(on.then_some(letter));
                }
            }
        }
    }
    (letters_on, args)
}

/// bash's `shopt` and zsh's `setopt`.
pub(super) fn shopt(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let on = options.has("-s") || &*shell.program() == "setopt";
    for name in options.operands {
        set_flag(shell.flags(), &name.to_lowercase().replace('_', ""), on);
    }
    Status::Ok
}

fn set_flag(flags: &mut Flags, name: &str, on: bool) {
    match name {
        "e" | "errexit" => flags.exit_on_error = on,
        "u" | "nounset" => flags.unset_is_error = on,
        "f" | "noglob" => flags.no_glob = on,
        "a" | "allexport" => flags.export_all = on,
        "x" | "xtrace" => flags.trace = on,
        "C" | "noclobber" => flags.no_clobber = on,
        "clobber" => flags.no_clobber = !on,
        "pipefail" => flags.pipefail = on,
        "dotglob" | "globdots" => flags.glob_dots = on,
        _ => {}
    }
}

pub(super) fn shift(shell: &mut Shell, args: &[String]) -> Status {
    let count = args.first().and_then(|count| count.parse().ok()).unwrap_or(1);
    let Some(rest) = shell.array(ARGUMENTS).get(count..).map(<[_]>::to_vec) else {
        return Status::Failed;
    };
    shell.set_array(ARGUMENTS, rest);
    Status::Ok
}

pub(super) fn calculate(shell: &mut Shell, args: &[String]) -> Status {
    args.iter()
        .map(|expression| shell.calculate(expression).map(|value| value != 0))
        .last()
        .flatten()
        .into()
}

pub(super) fn read(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-a -d -i -n -N -p -t -u");
    let delimiter = options.value("-d").map_or('\n', |given| given.chars().next().unwrap_or('\0'));
    let line = shell.stdin_until(delimiter);
    let is_prompt = line.is_empty() && options.has("-p");
    let is_unknown = is_prompt || hole::has_holes(&line);
    let mut rest =
        if is_prompt { &hole::unknown() } else { line.strip_suffix(delimiter).unwrap_or(&line) };
    let separators = shell.var("IFS").unwrap_or_else(|| " \t\n".to_owned());
    let parts = |c| separators.contains(c);
    let blank = |c: char| c.is_whitespace() && parts(c);
    if let Some(name) = options.value("-a") {
        shell.set_array(
            name,
            rest.split(parts).filter(|item| !item.is_empty()).map(Into::into).collect(),
        );
    }
    let names = if options.operands.is_empty() { &["REPLY"] } else { &options.operands[..] };
    for (position, name) in names.iter().enumerate() {
        rest = rest.trim_matches(blank);
        // A hole may hold any number of fields.
        let all = (rest, if is_unknown { rest } else { "" });
        let (value, after) =
            rest.split_once(parts).filter(|_| position + 1 < names.len()).unwrap_or(all);
        shell.note_found(value);
        shell.set_var(name, value);
        rest = after;
    }
    if is_unknown { Status::Unknown } else { (!line.is_empty()).into() }
}

pub(super) fn mapfile(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-d -n -O -s -u -C -c");
    let input = shell.stdin();
    let lines: Vec<String> =
        shell.reveal(&input).split_terminator(['\n', '\0']).map(Into::into).collect();
    lines.iter().for_each(|line| shell.note_found(line));
    shell.set_array(options.operands.first().unwrap_or(&"MAPFILE"), lines);
    Status::Ok
}

/// Takes one option for each call, which is enough for `while getopts`.
pub(super) fn getopts(shell: &mut Shell, args: &[String]) -> Status {
    let [letters, name, ..] = args else { return Status::Failed };
    let given = shell.array(ARGUMENTS);
    let mut next: usize = shell.var("OPTIND").and_then(|index| index.parse().ok()).unwrap_or(1);
    shell.set_var("OPTIND", next.to_string());
    let option = given.get(next.saturating_sub(1)).and_then(|arg| arg.strip_prefix('-'));
    let Some(mut option) = option.filter(|option| !matches!(*option, "" | "-")).map(str::chars)
    else {
        return Status::Failed;
    };
    let letter = option.next().filter(|&letter| letters.contains(letter)).unwrap_or('?');
    let mut value = option.as_str();
    if letters.contains(&format!("{letter}:")) && value.is_empty() {
        value = given.get(next).map_or("", String::as_str);
        next += 1;
    }
    shell.set_var("OPTARG", value);
    shell.set_var("OPTIND", next.saturating_add(1).to_string());
    shell.set_var(name, letter);
    Status::Ok
}
