//! Perl's functions, and the core modules for files.

use super::super::value::{Args, Value};
use super::super::{Outcome, Walker};
use super::{Library, decoded, exit, first};
use crate::effect::WriteMode;
use crate::programs::files::base_name;

#[rustfmt::skip]
pub(super) const LIBRARY: Library = Library {
    canonical: |name| name.rsplit('.').next().unwrap_or(name).to_owned(),
    harmless: "strict warnings utf8 feature Path Copy Find Basename Spec Cwd Dumper JSON PP POSIX Util \
        Base64 HiRes abs alarm binmode chop chr close closedir decode_json defined each encode_base64 \
        encode_json eof exists hex index int keys lc lcfirst length localtime max min oct ord pack rand \
        ref scalar select sleep split sprintf stat strftime substr sum time uc ucfirst unpack values warn",
    calls: &[
        ("unlink", |w, a| Ok(w.delete(&Value::list(a.flattened()), false))),
        ("rmtree remove_tree", |w, a| Ok(w.delete(&paths(a), true))),
        ("chmod", |w, a| Ok(w.change_mode(&a.at(1).to_text(), &a.at(0)))),
        ("rename", |w, a| Ok(w.rename(a, false))),
        ("move mv", |w, a| Ok(w.rename(a, true))),
        ("copy cp", |w, a| Ok(w.copy(a, true))),
        ("truncate", |w, a| Ok(w.write(&a.at(0).to_text(), WriteMode::Replace, ""))),
        ("mkdir make_path mkpath", |w, a| w.on_path("mkdir", a)),
        ("tempdir", |w, _| Ok(Value::Text(w.temporary(None, true)))),
        ("open", |w, a| w.open_handle(a)),
        ("opendir", |w, a| { w.set_handle(&a.at(0), Value::Path(a.at(1).to_text())); Ok(Value::Bool(true)) }),
        ("readdir", |w, a| Ok(if matches!(a.at(0), Value::Path(_)) { w.names_in(a) } else { Value::unknown() })),
        // The loop that `-n` and `-p` put around the code.
        ("input_lines", |w, _| { let text = Value::Text(w.shell.stdin()); Ok(w.lines(&text, false)) }),
        ("readline", read_lines),
        ("chdir", |w, a| w.change_folder(a)),
        ("glob bsd_glob", |w, a| Ok(w.glob_call(&Args::of([Value::list(a.at(0).to_text().split_whitespace().map(Value::text))])))),
        ("find finddepth", find),
        ("-e -r -w", |w, a| w.on_path("exists", a)),
        ("-f", |w, a| w.on_path("is_file", a)),
        ("-d", |w, a| w.on_path("is_dir", a)),
        ("-s", |w, a| w.on_path("size", a)),
        ("-z", |w, a| Ok(Value::maybe(w.on_path("size", a)?.is_true().map(|has_size| !has_size)))),
        ("basename", |w, a| w.on_path("name", a)),
        ("dirname", |w, a| w.on_path("parent", a)),
        ("print printf", |w, a| w.print(a, "")),
        ("say", |w, a| w.print(a, "\n")),
        ("system exec", |w, a| w.system(a)),
        ("readpipe", |w, a| w.spawn(&a.at(0), a, false)),
        ("eval", |w, a| w.run_code(&a.at(0))),
        ("decode_base64", decoded),
        ("get", |w, a| w.request(a)),
        ("connect", |w, a| Ok(w.connect(a))),
        ("exit die", exit),
        ("chomp", first),
        ("sort reverse", |_, a| Ok(paths(a))),
        ("map", |w, a| w.visit(&Value::list(a.rest().flattened()), "flatMap", a)),
        ("grep", |w, a| if a.callback().is_some() { w.visit(&paths(a), "filter", a) } else { Ok(paths(&a.rest())) }),
        ("push", |w, a| w.method(&a.at(0), "push", &Args::of(a.rest().flattened()))),
        ("shift", shift),
        ("join", |w, a| Ok(Value::Text(w.joined(&a.rest().flattened(), &a.at(0).to_text())))),

    ],
};

/// The arguments that are neither a block nor options.
fn paths(args: &Args) -> Value {
    Value::list(
        args.flattened()
            .iter()
            .flat_map(Value::flattened)
            .filter(|arg| matches!(arg, Value::Text(_) | Value::Library(_))),
    )
}

fn shift(walker: &mut Walker, args: &Args) -> Outcome {
    let own = args.plain.first().cloned().unwrap_or_else(|| walker.variable("@_"));
    let list = if own.is_unknown() { walker.variable("$ARGV") } else { own };
    walker.method(&list, "shift", &Args::default())
}

fn read_lines(walker: &mut Walker, args: &Args) -> Outcome {
    let text = match args.at(0) {
        Value::OpenFile(file) => walker.read(&file),
        _ => Value::Text(walker.shell.stdin()),
    };
    let line = walker.derived([&text]);
    walker.set("$_", line.clone(), false);
    Ok(line)
}

/// File::Find runs its block beside each file, with the name in `$_`.
fn find(walker: &mut Walker, args: &Args) -> Outcome {
    let Some(wanted) = args.callback() else { return Ok(walker.opaque()) };
    for top in paths(args).flattened() {
        let found = walker.glob(&top.to_text(), "**/*", true, Value::Text);
        walker.each(&found, &mut |walker, path| {
            let (outer, full) =
                (walker.shell.cwd().to_path_buf(), walker.shell.entry(&path.to_text()));
            walker.set("$_", Value::text(base_name(&path.to_text())), false);
            walker.set("$File.Find.name", Value::Text(crate::os::to_text(&full)), false);
            walker.shell.set_cwd(full.parent().unwrap_or(&outer));
            let outcome = walker.call(&wanted, &Args::default());
            walker.shell.set_cwd(&outer);
            outcome
        })?;
    }
    Ok(Value::Nothing)
}
