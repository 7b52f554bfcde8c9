//! Programs that turn text into another form.

use super::{input, print_narrowed};
use crate::effect::{self, Author, WriteMode};
use crate::eval::{Extent, Shell, Status, hole};
use crate::programs::options::Options;

pub(super) fn jq(shell: &mut Shell, args: &[String]) -> Status {
    let (mut plain, mut text) = (Vec::new(), String::new());
    let mut rest = args.iter();
    while let Some(arg) = rest.next() {
        match arg.as_str() {
            "--arg" | "--argjson" => text.extend(rest.nth(1).cloned()),
            "--slurpfile" | "--rawfile" => {
                text.extend(rest.nth(1).map(|file| shell.read_operand(file)))
            }
            "e" | "eval" | "ea" | "eval-all" if plain.is_empty() => {}
            _ => plain.push(arg.clone()),
        }
    }
    let options = Options::parse(&plain, "--indent -I -L -o --output-format -p --input-format");
    // `yq` takes a file alone.
    let (filter, files) = match options.operands.split_first() {
        Some((file, [])) if [".yaml", ".yml"].iter().any(|it| file.ends_with(it)) => {
            (".", &options.operands[..])
        }
        Some((filter, files)) => (*filter, files),
        None => (".", &[][..]),
    };
    if options.has("-i --inplace --in-place") {
        for file in files {
            shell.write(&shell.path(file), WriteMode::Edit, filter, Author::Hand);
        }
        return Status::Unknown;
    }
    if options.has("-n --null-input") {
        // What it prints is the agent's own text, though we do not work it out.
        let holes = shell.narrow(&text, Extent::Derived);
        shell.print(&format!(" {holes}\n"));
        return Status::Unknown;
    }
    text.insert_str(0, &input(shell, files));
    let last_stage = filter.rsplit('|').next().unwrap_or(filter).trim();
    let shows_no_values =
        matches!(last_stage, "keys" | "keys[]" | "keys_unsorted" | "length" | "type" | "empty")
            || last_stage.starts_with("has(");
    if shows_no_values && !filter.contains(',') {
        return shell.report();
    }
    print_narrowed(shell, &text, Extent::Derived)
}

pub(super) fn diff(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-U -C -x --exclude -X -I -L --label -W --width -F");
    if options.has("-q --brief") {
        return compare(shell, args);
    }
    let text = input(shell, &options.operands);
    print_narrowed(shell, &(hole::unknown() + &text), Extent::Derived)
}

/// `cmp` and `diff -q`, which a careful script runs before it deletes a duplicate.
pub(super) fn compare(shell: &mut Shell, args: &[String]) -> Status {
    shell.report();
    let options = Options::parse(args, "");
    let [one, other] = options.operands[..] else { return Status::Unknown };
    let text = |shell: &mut Shell, name| {
        let path = shell.path(name);
        shell.costly(|| shell.world.is_sure_of(&path).then_some(()))?;
        shell.known_text(&path)
    };
    let is_plain = options.flags.iter().all(|flag| flag.is("-s --silent --quiet -q --brief"));
    let texts = is_plain.then(|| text(shell, one).zip(text(shell, other))).flatten();
    // An edit in place leaves a file's text as it was, as far as the world knows.
    if texts.is_some_and(|(one, other)| one != other) && effect::is_read_only(shell.steps()) {
        Status::Failed
    } else {
        Status::Unknown
    }
}

pub(super) fn base64(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-w --wrap -b --break -o --output --input");
    let file = options.value("--input").or(options.operands.first().copied());
    code(shell, options.has("-d -D --d[ecode]"), file, options.value("-o --output"))
}

pub(super) fn xxd(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::words(args, "-l -len -s -seek -c -cols -g -o -n");
    let operand = |at: usize| options.operands.get(at).copied();
    code(shell, options.has("-r -revert -rp -pr"), operand(0), operand(1))
}

fn code(shell: &mut Shell, decodes: bool, input: Option<&str>, output: Option<&str>) -> Status {
    let text = shell.read_operand(input.unwrap_or("-"));
    let mut text = shell.narrow(&text, Extent::Packed);
    if decodes {
        text.insert(0, hole::DECODED);
    }
    match output.filter(|&file| file != "-") {
        Some(file) => shell.write(&shell.path(file), WriteMode::Replace, &text, Author::of(&text)),
        None => shell.print(&text),
    }
    Status::Unknown
}

pub(super) fn openssl(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::words(args, "-in -out -passin -passout -pass -k -inform -outform");
    let (file, output) = (options.value("-in"), options.value("-out"));
    let is_base64 = options.has("-base64 -a")
        && options.flags.iter().all(|it| it.is("-base64 -a -A -d -e -in -out"));
    match options.operands.first().copied() {
        Some("base64") => code(shell, options.has("-d"), file, output),
        Some("enc") if is_base64 || options.has("-d") => {
            code(shell, options.has("-d"), file, output)
        }
        Some("genrsa" | "genpkey" | "ecparam" | "rand") if let Some(file) = output => {
            crate::programs::generators::overwrite(shell, file);
            shell.opaque()
        }
        _ if output.is_some() || options.has("-keyout -req") => shell.opaque(),
        Some("rsa" | "ec" | "pkey" | "pkcs8" | "pkcs12")
            if !options.has("-pubout -pubin -nokeys -noout")
                || options.has("-text") && !options.has("-pubin") =>
        {
            code(shell, false, file, None)
        }
        Some("s_client") => crate::programs::network::converse(shell),
        _ => shell.report(),
    }
}

pub(super) fn iconv(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-f --from-code -t --to-code -o --output");
    code(shell, false, options.operands.first().copied(), options.value("-o --output"))
}

pub(super) fn dos2unix(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-c");
    if options.has("-n -i --info") {
        return shell.opaque();
    }
    for file in &options.operands {
        shell.write(&shell.path(file), WriteMode::Edit, "", Author::Program);
    }
    let text = shell.stdin();
    print_narrowed(shell, &text, Extent::Whole)
}

/// A program that prints its input in a new shape. An option's value that is taken for a file
/// does no harm.
pub(super) fn reshape(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "");
    let text = shell.stdin() + &input(shell, &options.operands);
    if &*shell.program() == "rev" && !hole::has_holes(&text) {
        let reversed = |line: &str| Some(line.chars().rev().chain(['\n']).collect());
        return super::filter_lines(shell, &text, Extent::Derived, reversed);
    }
    print_narrowed(shell, &text, Extent::Derived)
}
