//! Python, Node, Perl and Ruby: their command lines here, and their code in `walk`.

mod walk;

use self::walk::Script;
use super::Model;
use super::options::Options;
use crate::effect::{Author, WriteMode};
use crate::eval::{Extent, Shell, Status};
use crate::programs::files::transfer::{Transfer, with_suffix};
use crate::programs::text::sed::sed;
use crate::syntax::script::Language;

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "pypy" | "py" => python,
        "node" | "nodejs" | "tsx" | "ts-node" | "ts-node-esm" | "esno" | "jiti" | "zx" => node,
        "perl" => perl,
        "ruby" => ruby,
        "php" | "lua" | "luajit" | "Rscript" | "osascript" | "julia" => other_language,
        _ => return None,
    })
}

/// Runs the code of `-c` or `-e`, or else the file that the operands start with, or else stdin.
fn start(shell: &mut Shell, language: Language, code: Option<&str>, operands: &[String]) -> Status {
    let inline = |shell: &mut Shell, code: &str, args| match shell.code(code) {
        Some(source) => walk::run(shell, Script { language, source: &source, file: None, args }),
        None => Status::Unknown,
    };
    match (code, operands.split_first()) {
        (Some(code), _) => inline(shell, code, operands),
        (None, Some((file, args))) if file != "-" => shell.script(file, args, |shell, source| {
            let file = Some(file.as_str()).filter(|file| !file.starts_with("/dev/"));
            walk::run(shell, Script { language, source, file, args })
        }),
        (None, _) => {
            let code = shell.stdin();
            inline(shell, &code, operands.get(1..).unwrap_or_default())
        }
    }
}

/// An interpreter whose code is not read, though where that code comes from still matters.
fn other_language(shell: &mut Shell, args: &[String]) -> Status {
    let (options, operands) = Options::leading(args, "-e -r -d -c -S -t");
    let has_file = operands.first().is_some_and(|file| file != "-") && options.separator.is_none();
    let code = match options.value("-e -r") {
        Some(code) => code.to_owned(),
        None if has_file => shell.read_operand(&operands[0]),
        None => shell.stdin(),
    };
    // Only a command or a file that is spelled out in the call is followed.
    let code = shell.code(&code).filter(|_| options.has("-e -r") || !has_file).unwrap_or_default();
    let literals = |calls: &[&str]| -> Vec<&str> {
        let rests = calls.iter().flat_map(|call| code.split(call).skip(1));
        let literals = rests.filter_map(|rest| {
            let quote = rest.chars().next().filter(|first| "'\"".contains(*first))?;
            rest[1..].split(quote).next()
        });
        literals.collect()
    };
    let commands = literals(&["system(", "exec(", "passthru(", "os.execute(", "do shell script "]);
    for command in commands.into_iter().filter(|it| crate::syntax::shell::parse(it).is_ok()) {
        shell.maybe(|shell| shell.run_shell(command, &[]));
    }
    for file in literals(&["readfile(", "echo file_get_contents("]) {
        let text = shell.read_operand(file);
        shell.print(&text);
    }
    for file in literals(&["file_put_contents("]) {
        shell.write(&shell.path(file), WriteMode::Edit, &code, Author::Hand);
    }
    for file in literals(&["unlink(", "os.remove(", "file.remove("]) {
        // R expands the tilde itself.
        let home = file.strip_prefix('~').zip(shell.var("HOME"));
        let file = home.map_or_else(|| file.to_owned(), |(rest, home)| home + rest);
        shell.delete(&file, code.contains("recursive"));
    }
    shell.opaque()
}

fn python(shell: &mut Shell, args: &[String]) -> Status {
    const VALUED: &str = "-c -m -W -X --check-hash-based-pycs";
    // Python's own options end at `-c` or `-m`.
    let ends_options = |&end: &usize| {
        let (options, rest) = Options::leading(&args[..end], VALUED);
        !rest.is_empty() || options.value("-c -m").is_some()
    };
    let end = (1..args.len()).find(ends_options).unwrap_or(args.len());
    let (options, rest) = Options::leading(&args[..end], VALUED);
    let operands = &args[end - rest.len()..];
    match options.value("-m") {
        _ if options.has("-V --version -h --help") => shell.report(),
        Some(module) => python_module(shell, module, operands),
        None => start(shell, Language::Python, options.value("-c"), operands),
    }
}

fn python_module(shell: &mut Shell, module: &str, args: &[String]) -> Status {
    let stem = module.replace('.', "/");
    let files = [format!("{stem}.py"), format!("{stem}/__main__.py")];
    if let Some(file) = files.into_iter().find(|file| shell.world.exists(&shell.path(file))) {
        return start(shell, Language::Python, None, &[&[file], args].concat());
    }
    if module == "json.tool" {
        let operands = Options::parse(args, "--indent").operands;
        let text = shell.read_operand(operands.first().unwrap_or(&"-"));
        let text = shell.narrow(&text, Extent::Derived);
        let output = shell.path(operands.get(1).unwrap_or(&"/dev/stdout"));
        shell.write(&output, WriteMode::Replace, &text, Author::Hand);
        return Status::Unknown;
    }
    // These share a name with a program that does something else.
    if matches!(module, "zipfile" | "gzip" | "base64" | "test" | "install" | "trace") {
        return shell.opaque();
    }
    shell.run(&[&[module.to_owned()], args].concat())
}

/// Also `bun` and `deno`, given the arguments that are the runtime's.
pub fn node(shell: &mut Shell, args: &[String]) -> Status {
    const VALUED: &str = "-e --eval -p --print -r --require --import --loader --experimental-loader \
        --input-type --env-file -C --conditions --run --tsconfig -P --project -O --compiler-options \
        --config --preload --test-name-pattern --test-reporter";
    let args: Vec<_> =
        args.iter().map(|arg| if arg == "-pe" { "-p".to_owned() } else { arg.clone() }).collect();
    let (options, operands) = Options::leading(&args, VALUED);
    if options.has("-v --version -h --help -c --check") {
        return shell.report();
    }
    if options.has("--test") {
        return shell.opaque();
    }
    if let Some(task) = options.value("--run") {
        return shell.run(
            &[&["npm", "run", "--ignore-scripts", task, "--"].map(String::from), operands].concat(),
        );
    }
    if options.has("-r --require --import --loader --preload") {
        shell.emit(crate::effect::Effect::Opaque);
    }
    let preloads_env = options.values("-r --require --import").contains(&"dotenv/config");
    for file in options.values("--env-file").into_iter().chain(preloads_env.then_some(".env")) {
        shell.load_env_file(file);
    }
    let printed = options.value("-p --print").map(|code| {
        match code.trim_end_matches([';', ' ']).rsplit_once(';') {
            Some((before, last)) => format!("{before};console.log({last}\n)"),
            None => format!("console.log({}\n)", code.trim_end_matches([';', ' '])),
        }
    });
    let code = printed.as_deref().or(options.value("-e --eval"));
    let mut operands = operands.to_vec();
    if let Some(file) = operands.first_mut().filter(|_| code.is_none()) {
        let candidates = ["", ".js", ".ts", "/index.js"].map(|ending| format!("{file}{ending}"));
        let is_file =
            |name: &String| shell.world.kind(&shell.path(name)) == Some(crate::eval::Kind::File);
        *file = candidates.into_iter().find(is_file).unwrap_or_else(|| file.clone());
    }
    start(shell, Language::JavaScript, code, &operands)
}

fn perl(shell: &mut Shell, args: &[String]) -> Status {
    line_editor(shell, Language::Perl, args, "-e -E -I -i? -M? -m? -F? -C? -x? -V? -d?")
}

fn ruby(shell: &mut Shell, args: &[String]) -> Status {
    line_editor(shell, Language::Ruby, args, "-e -I -r -C -E -i? -F? -W? -x?")
}

/// Perl and Ruby, which with `-n` or `-p` run their code on each line of some files, and with `-i`
/// put the result back.
fn line_editor(shell: &mut Shell, language: Language, args: &[String], valued: &str) -> Status {
    let (options, operands) = Options::leading(args, valued);
    if options.has("-v -V --version -h --help -c") {
        return shell.report();
    }
    let code = options.has("-e -E").then(|| options.values("-e -E").join("\n"));
    if !options.has("-n -p -a -i") {
        return start(shell, language, code.as_deref(), operands);
    }
    let only_prints = language == Language::Perl && options.has("-p") && !options.has("-i -0");
    if let Some(script) = code.as_deref().filter(|_| only_prints).and_then(as_sed_script) {
        return sed(shell, &[&["-E".to_owned(), script], operands].concat());
    }
    let (script, files) = operands.split_at(usize::from(code.is_none()).min(operands.len()));
    let mut input: String = files.iter().map(|file| shell.read_operand(file)).collect();
    if files.is_empty() {
        input = shell.stdin();
    }
    let line = shell.narrow(&input, Extent::Derived);
    let code = code.map(|code| match language {
        Language::Perl => format!("for (input_lines()) {{ {code}\n}}"),
        _ => code,
    });
    let (output, _) = shell.capture(|shell| {
        shell.with_stdin(if files.is_empty() { &input } else { &line }, |shell| {
            start(shell, language, code.as_deref(), script)
        })
    });
    let Some(in_place) = options.last("-i") else {
        shell.print(if options.has("-p") { &line } else { &output });
        return Status::Unknown;
    };
    for path in files.iter().map(|file| shell.path(file)).collect::<Vec<_>>() {
        if let Some(suffix) = in_place.value {
            Transfer::default().copy(shell, &path, &with_suffix(&path, suffix));
        }
        shell.write(&path, WriteMode::Edit, code.as_deref().unwrap_or_default(), Author::Hand);
    }
    Status::Ok
}

/// Perl code that is one substitution with no variable in it but its groups.
fn as_sed_script(code: &str) -> Option<String> {
    let ["s", pattern, new, flags @ ("" | "g")] = code.split('/').collect::<Vec<_>>()[..] else {
        return None;
    };
    let new =
        (1..=9).fold(new.to_owned(), |new, at| new.replace(&format!("${at}"), &format!("\\{at}")));
    let is_plain = !new.contains(['$', '@', '&']) && !pattern.contains("\\K");
    is_plain.then(|| format!("s/{pattern}/{new}/{flags}"))
}
