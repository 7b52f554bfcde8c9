//! Programs that print, filter and transform text.

mod awk;
mod columns;
mod formats;
mod lines;
mod names;
pub mod sed;

pub use self::lines::is_exact;
use super::Model;
use super::files::{each, presence};
use super::options::Options;
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Extent, Shell, Status, hole};

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "cat" | "gcat" => cat,
        "less" | "more" | "bat" | "batcat" | "nl" | "view" | "glow" | "most" | "ccat"
        | "lolcat" | "pygmentize" | "mdcat" => page,
        "tee" => tee,
        "sponge" => sponge,
        "head" | "ghead" | "tail" | "gtail" => lines::head_or_tail,
        "sort" | "gsort" => lines::sort,
        "uniq" => lines::uniq,
        "tac" | "shuf" | "comm" => lines::some_lines,
        "wc" => lines::wc,
        "cut" => columns::cut,
        "tr" => columns::tr,
        "sed" | "gsed" => sed::sed,
        "sd" => sed::sd,
        "awk" | "gawk" | "mawk" | "nawk" => awk::awk,
        "jq" | "gojq" | "jaq" | "yq" => formats::jq,
        "diff" | "colordiff" | "sdiff" | "diff3" | "delta" => formats::diff,
        "base64" | "base32" | "basenc" => formats::base64,
        "xxd" => formats::xxd,
        "openssl" => formats::openssl,
        "ed" | "ex" | "vi" | "vim" | "nvim" => editor,
        "dos2unix" | "unix2dos" => formats::dos2unix,
        "od" | "hexdump" | "hd" | "strings" | "rev" | "fold" | "fmt" | "column" | "paste"
        | "join" | "expand" | "unexpand" | "pr" | "col" | "envsubst" => formats::reshape,
        "cmp" => formats::compare,
        "cksum" | "sum" | "md5" | "md5sum" | "shasum" | "sha1sum" | "sha224sum" | "sha256sum"
        | "sha384sum" | "sha512sum" | "b2sum" | "b3sum" => super::inert::report,
        "iconv" => formats::iconv,
        "basename" => names::basename,
        "dirname" => names::dirname,
        "realpath" | "grealpath" | "readlink" | "greadlink" => names::realpath,
        "seq" => names::seq,
        _ => return None,
    })
}

/// The text of these files, or without any of stdin.
pub(super) fn input(shell: &mut Shell, files: &[&str]) -> String {
    if files.is_empty() {
        return shell.stdin();
    }
    files.iter().map(|file| shell.read_operand(file)).collect()
}

/// As [`input`], for a program that people read files with.
fn viewed(shell: &mut Shell, files: &[&str]) -> String {
    if files.is_empty() {
        return shell.stdin();
    }
    let mut text = String::new();
    for &file in files {
        if file == "-" {
            text += &shell.stdin();
            continue;
        }
        let path = shell.path(file);
        text += &shell.read(&path);
        if shell.output_is_shown() || shell.output_is_used() {
            shell.emit(Effect::View { path });
        }
    }
    text
}

/// Prints what is left of `text` when only this much of it is known to be kept.
fn print_narrowed(shell: &mut Shell, text: &str, extent: Extent) -> Status {
    let mut text = shell.narrow(text, extent);
    if extent != Extent::Lines && extent != Extent::Whole {
        text.push('\n');
    }
    shell.print(&text);
    Status::Unknown
}

/// Prints `text` through a filter that works line by line, and gives `None` for a line that it
/// cannot work out. Such a line keeps `extent` of itself.
pub(super) fn filter_lines(
    shell: &mut Shell,
    text: &str,
    extent: Extent,
    filter: impl Fn(&str) -> Option<String>,
) -> Status {
    if shell.hides_values(text, &filter) {
        return shell.report();
    }
    let mut output = String::new();
    for line in text.split_terminator('\n') {
        // Text that goes straight to the conversation matters only for its holes.
        let is_needed = shell.output_is_used() || hole::has_holes(line);
        match is_needed.then(|| filter(line)) {
            Some(Some(result)) => output += &result,
            Some(None) => output.extend([&*shell.narrow_by(line, extent, &filter), "\n"]),
            None => {}
        }
    }
    shell.print(&output);
    Status::Unknown
}

fn cat(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let text = viewed(shell, &options.operands);
    if !options.flags.is_empty() || options.operands.is_empty() || options.operands.contains(&"-") {
        return print_narrowed(
            shell,
            &text,
            if options.flags.is_empty() { Extent::Whole } else { Extent::Packed },
        );
    }
    print_narrowed(shell, &text, Extent::Whole);
    each(&options.operands, |file| {
        let path = shell.path(file);
        presence(shell, &path).and((!shell.world.is_folder(&path)).into())
    })
}

fn page(shell: &mut Shell, args: &[String]) -> Status {
    let mut options =
        Options::parse(args, "-r --line-range -l --language --style --theme -b -w -s");
    options.operands.retain(|operand| !operand.starts_with('+'));
    let text = viewed(shell, &options.operands);
    print_narrowed(shell, &text, Extent::Lines)
}

fn tee(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let mode = if options.has("-a --a[ppend]") { WriteMode::Append } else { WriteMode::Replace };
    let text = shell.stdin();
    for file in &options.operands {
        shell.write(&shell.path(file), mode, &text, Author::of(&text));
    }
    shell.print(&text);
    Status::Ok
}

fn sponge(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let text = shell.stdin();
    let Some(path) = options.operands.first().map(|file| shell.path(file)) else {
        return print_narrowed(shell, &text, Extent::Whole);
    };
    // It reads everything before it writes, which is how a pipeline edits a file in place.
    let is_own = shell.comes_from(&text, &path);
    let mode = match (options.has("-a"), is_own) {
        (true, _) => WriteMode::Append,
        (false, true) => WriteMode::Edit,
        (false, false) => WriteMode::Replace,
    };
    shell.write(&path, mode, &text, Author::of(&text));
    Status::Ok
}

/// An editor that takes its orders from stdin or `-c`, and either saves the files or shows them.
fn editor(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-c --cmd -u -S -i");
    let (orders, files): (Vec<&str>, Vec<&str>) =
        options.operands.iter().partition(|operand| operand.starts_with('+'));
    let script = [orders, options.values("-c"), vec![&shell.stdin()]].concat().join("\n");
    let escapes =
        script.lines().filter_map(|order| order.trim_start_matches(['+', ':']).strip_prefix('!'));
    for code in escapes.filter(|code| crate::syntax::shell::parse(code).is_ok()) {
        shell.run_shell(code, &[]);
    }
    let mut orders =
        script.split(['\n', '|']).map(|order| order.trim_matches([' ', '+', ':', '!']));
    if orders.any(|order| matches!(order, "w" | "wq" | "x" | "wa" | "wqa" | "xa")) {
        for file in files {
            shell.write(&shell.path(file), WriteMode::Edit, &script, Author::Hand);
        }
    } else {
        let text = viewed(shell, &files);
        print_narrowed(shell, &text, Extent::Derived);
    }
    shell.opaque()
}
