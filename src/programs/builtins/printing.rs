//! `echo` and `printf`.

use crate::eval::{Shell, Status};
use crate::programs::options::Options;
use crate::syntax::shell::escapes::decode;

pub(super) fn echo(shell: &mut Shell, args: &[String]) -> Status {
    let is_flag = |arg: &&String| {
        arg.strip_prefix('-')
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| "neE".contains(c)))
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flag).count());
    let has = |letter| flags.iter().any(|flag| flag.contains(letter));
    let mut text = if has('e') { decode(&words.join(" ")) } else { words.join(" ") };
    if !has('n') {
        text.push('\n');
    }
    shell.print(&text);
    Status::Ok
}

/// zsh's `print`.
pub(super) fn print(shell: &mut Shell, args: &[String]) -> Status {
    let (options, words) = Options::leading(args, "-u");
    shell.print(&(words.join(if options.has("-l") { "\n" } else { " " }) + "\n"));
    Status::Ok
}

pub(super) fn printf(shell: &mut Shell, args: &[String]) -> Status {
    let (variable, args) = match args {
        [flag, name, rest @ ..] if flag == "-v" => (Some(name), rest),
        [dashes, rest @ ..] if dashes == "--" => (None, rest),
        _ => (None, args),
    };
    let Some((format, mut values)) = args.split_first() else { return Status::Failed };
    let mut text = String::new();
    loop {
        let left = values.len();
        fill(format, &mut values, &mut text);
        if values.is_empty()
            || values.len() == left
            || text.len() > 4 * crate::limits::COMMAND_BYTES
        {
            break;
        }
    }
    match variable {
        Some(name) => shell.set_var(name, text),
        None => shell.print(&text),
    }
    Status::Ok
}

/// One pass over a format. Widths are left out, since only the words matter.
fn fill(mut format: &str, values: &mut &[String], text: &mut String) {
    while let Some((literal, rest)) = format.split_once('%') {
        text.push_str(&decode(literal));
        let mut rest =
            rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*".contains(c)).chars();
        let mut value = || values.split_off_first().map_or("", String::as_str);
        match rest.next() {
            Some('%') | None => text.push('%'),
            Some('b') => text.push_str(&decode(value())),
            Some('q') => text.push_str(&crate::text::quote(value())),
            Some(_) => text.push_str(value()),
        }
        format = rest.as_str();
    }
    text.push_str(&decode(format));
}
