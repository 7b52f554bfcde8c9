//! Programs that make files and folders, or set a file's bytes.

use super::join;
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Extent, Shell, Status, hole};
use crate::os;
use crate::programs::options::Options;

pub(super) fn touch(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-d --date -t -r --reference -A");
    for operand in options.operands.iter().filter(|_| !options.has("-c --no-create")) {
        shell.emit(Effect::Create { path: shell.path(operand), folder: false });
    }
    Status::Ok
}

pub(super) fn mkdir(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-m --mode");
    super::each(&options.operands, |operand| {
        let path = shell.path(operand);
        let is_free = !super::presence(shell, &path);
        shell.emit(Effect::Create { path, folder: true });
        super::permissions::give_mode(shell, &options, operand);
        if options.has("-p --parents") { Status::Ok } else { is_free }
    })
}

pub(super) fn mktemp(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-p --suffix");
    let template = options.operands.first().copied();
    let folder = match options.value("-p --tmpdir") {
        Some(folder) => folder.to_owned(),
        None if template.is_some() && !options.has("-t --tmpdir") => String::new(),
        None => shell.var("TMPDIR").filter(|folder| !folder.is_empty()).unwrap_or("/tmp".into()),
    };
    // Any name will do that no file has and no other step is given.
    let unique = format!("XXX{}", shell.steps().len());
    let name = match template.unwrap_or("tmp.XXX").rsplit_once("XXX") {
        Some((start, end)) => format!("{start}{unique}{end}"),
        None => format!("{}.{unique}", template.unwrap_or_default()),
    };
    let name = name + options.value("--suffix").unwrap_or_default();
    let made = if os::to_path(&name).is_absolute() { name } else { join(&folder, &name) };
    if !options.has("-u --dry-run") {
        shell.emit(Effect::Create {
            path: shell.path(&made),
            folder: options.has("-d --directory"),
        });
    }
    shell.print(&(made + "\n"));
    Status::Ok
}

pub(super) fn truncate(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-s --s[ize] -r --r[eference]");
    let size = options.value("-s --s[ize]").unwrap_or_default();
    for operand in &options.operands {
        let path = shell.path(operand);
        let length =
            shell.world.on_disk(&path).and_then(|real| real.metadata().ok()).map(|it| it.len());
        let fits = length.zip(bytes(size)).is_some_and(|(length, size)| length <= size);
        match size {
            _ if options.has("-c --no-create") && !shell.world.exists(&path) => {}
            "0" => shell.write(&path, WriteMode::Replace, "", Author::Hand),
            _ if fits || size.starts_with(['+', '>', '%']) => {
                shell.write(&path, WriteMode::Append, &hole::unknown(), Author::Program);
            }
            _ => shell.write(&path, WriteMode::Replace, &hole::unknown(), Author::Program),
        }
    }
    Status::Ok
}

/// A size such as `512` or `64M`.
pub(super) fn bytes(size: &str) -> Option<u64> {
    let digits = size.trim_end_matches(char::is_alphabetic);
    let unit = size[digits.len()..].chars().next().unwrap_or('C').to_ascii_uppercase();
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * "CKMGT".find(unit)?))
}

pub(super) fn dd(shell: &mut Shell, args: &[String]) -> Status {
    let value = |key| args.iter().rev().find_map(|arg| arg.strip_prefix(key)?.strip_prefix('='));
    // The shell expands a tilde here only where it takes the word for an assignment.
    let file = |key| {
        value(key).map(|file: &str| match file.strip_prefix("~/") {
            Some(rest) => join(&os::to_text(&shell.cx.home), rest),
            None => file.to_owned(),
        })
    };
    let (input, output) = (file("if"), file("of"));
    let text = match input.as_deref() {
        Some("/dev/zero" | "/dev/random" | "/dev/urandom") => hole::unknown(),
        input => shell.read_operand(input.unwrap_or("-")),
    };
    let is_part = value("count").or(value("skip")).is_some();
    let text = shell.narrow(&text, if is_part { Extent::Derived } else { Extent::Whole });
    let has = |key, word| value(key).is_some_and(|words| words.contains(word));
    let mode = if has("conv", "notrunc") && has("oflag", "append") {
        WriteMode::Append
    } else {
        WriteMode::Replace
    };
    match output {
        Some(file) => shell.write(&shell.path(&file), mode, &text, Author::of(&text)),
        None => shell.print(&text),
    }
    Status::Unknown
}
