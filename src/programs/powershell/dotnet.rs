//! Members of values, and calls into .NET.

use super::binding::items;
use super::operators::{compare, spell, split};
use super::{flatten, native, path};
use crate::effect::{Author, Effect, WriteMode};
use crate::eval::{Extent, Shell, Status, hole};
use crate::os;
use crate::syntax::powershell::SPLAT;

/// A property or a method of each item of a list.
pub(super) fn member(shell: &mut Shell, name: &str, list: &str, args: &[String]) -> String {
    let each: Vec<_> = match name {
        "count" | "length" => return hole::unknown(),
        _ if list.starts_with(SPLAT) && args.is_empty() => return entry(shell, list, name),
        "split" => return split(shell, list, &args.join("\n")),
        "foreach" | "where" => {
            let argv = [&[format!("{name}-object")], args].concat();
            let run =
                |shell: &mut Shell| shell.with_stdin(list, |shell| super::command(shell, &argv));
            return shell.capture(run).0;
        }
        _ => items(list).map(|item| member_of(shell, name, item, args)).collect(),
    };
    each.join("\n")
}

/// What a hash table, or each of a list of objects, holds under `key`.
pub(super) fn entry(shell: &mut Shell, table: &str, key: &str) -> String {
    let entries = table.split(SPLAT).filter_map(|entry| entry.strip_prefix('-')?.split_once(':'));
    let found = entries.filter(|(name, _)| name.eq_ignore_ascii_case(key));
    let values: Vec<_> = found.map(|(_, value)| value.trim_end_matches('\n')).collect();
    if values.is_empty() { shell.narrow(table, Extent::Derived) } else { values.join("\n") }
}

fn member_of(shell: &mut Shell, name: &str, item: &str, args: &[String]) -> String {
    let file = path(shell, item);
    let (folder, leaf) = file.trim_end_matches('/').rsplit_once('/').unwrap_or(("", &file));
    let (stem, extension) = leaf.split_at(leaf.rfind('.').unwrap_or(leaf.len()));
    let like = |pattern: String| spell(compare("-like", item, &pattern).unwrap_or(Status::Unknown));
    match (name, args) {
        ("fullname" | "path" | "providerpath" | "pspath" | "content" | "value" | "tostring", _) => {
            item.to_owned()
        }
        ("trim" | "trimend" | "trimstart", []) => item.trim().to_owned(),
        ("name" | "basename" | "extension", _) if leaf.ends_with(hole::is_hole) => {
            shell.narrow(leaf, Extent::Derived)
        }
        ("name", _) => leaf.to_owned(),
        ("basename", _) => stem.to_owned(),
        ("extension", _) => extension.to_owned(),
        ("parent" | "directory" | "directoryname", _) => folder.to_owned(),
        ("psiscontainer", _) => spell(native(shell, &["test", "-d", &file])),
        ("startswith", [start]) => like(format!("{start}*")),
        ("endswith", [end]) => like(format!("*{end}")),
        ("contains", [part]) => like(format!("*{part}*")),
        ("replace", [old, new]) if !hole::has_holes(item) => item.replace(old, new),
        ("delete" | "moveto" | "copyto", _) => {
            let class = if name == "delete" && !args.is_empty() { "directory" } else { "file" };
            call_static(
                shell,
                &format!("io.{class}::{}", name.trim_end_matches("to")),
                &[std::slice::from_ref(&file), args].concat(),
            )
        }
        ("downloadstring" | "downloaddata" | "getstringasync", _) => hole::DOWNLOAD.into(),
        ("downloadfile", [_, target]) => {
            write(shell, target, WriteMode::Replace, &hole::DOWNLOAD.to_string())
        }
        ("uploadfile", [.., source]) => {
            let text = shell.read(&shell.path(&path(shell, source)));
            shell.upload(&text);
            hole::unknown()
        }
        ("invoke", _) if super::block(item).is_some() => {
            shell.capture(|shell| super::command(shell, &[item.to_owned()])).0
        }
        _ => shell.narrow(&(item.to_owned() + &args.concat()), Extent::Derived),
    }
}

/// `name` is in lower case and without `System.`, as in `io.file::delete`.
pub(super) fn call_static(shell: &mut Shell, name: &str, args: &[String]) -> String {
    let paths: Vec<_> = args.iter().map(|arg| path(shell, arg)).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let mut run = |argv: &[&str]| shell.capture(|shell| native(shell, argv)).0;
    let (class, method) = name.split_once("::").unwrap_or_default();
    match (class.rsplit('.').next().unwrap_or_default(), method, &paths[..]) {
        ("file", "delete", [file]) | ("filesystem", "deletefile", [file, ..]) => {
            run(&["rm", "-f", file])
        }
        ("directory", "delete", [_] | [_, "False"]) => String::new(),
        ("directory", "delete", [folder, _]) | ("filesystem", "deletedirectory", [folder, ..]) => {
            run(&["rm", "-rf", folder])
        }
        ("file" | "directory", "copy" | "move", [from, to, overwrite @ ..]) => run(&[
            if method == "copy" { "cp" } else { "mv" },
            if overwrite == ["True"] { "-f" } else { "-n" },
            from,
            to,
        ]),
        ("directory", "createdirectory", [folder]) => run(&["mkdir", "-p", folder]),
        ("directory", "getfiles" | "enumeratefiles", [folder, rest @ ..]) => {
            let depth = if rest.len() > 1 { "99" } else { "1" };
            run(&[
                "find",
                folder,
                "-maxdepth",
                depth,
                "-type",
                "f",
                "-iname",
                rest.first().unwrap_or(&"*"),
            ])
        }
        ("file", "readalltext" | "readalllines" | "readallbytes" | "readlines", [file, ..]) => {
            run(&["cat", file])
        }
        ("path", "gettempfilename", _) => run(&["mktemp"]),
        ("file" | "directory", "exists", [file]) => spell(native(shell, &["test", "-e", file])),
        ("file", "create" | "createtext", [file, ..]) => write(shell, file, WriteMode::Replace, ""),
        ("file", _, [file, _, ..]) if method.starts_with("writeall") => {
            write(shell, file, WriteMode::Replace, &args[1])
        }
        ("file", _, [file, _, ..]) if method.starts_with("appendall") => {
            write(shell, file, WriteMode::Append, &args[1])
        }
        ("path", "combine" | "join", _) => paths.join("/"),
        ("path", "getfullpath", [file]) => os::to_text(shell.entry(file)),
        ("path", "gettemppath", _) => "/tmp/".to_owned(),
        ("environment", "getfolderpath", [name]) if name.eq_ignore_ascii_case("userprofile") => {
            os::to_text(&shell.cx.home)
        }
        ("environment", "getfolderpath", [name]) => {
            format!("{}/{}", os::to_text(&shell.cx.home), name.trim_start_matches("My"))
        }
        ("environment", "getenvironmentvariable", [name, ..]) => {
            shell.var(&name.to_uppercase()).unwrap_or_default()
        }
        ("environment", "setenvironmentvariable", [name, _, ..]) => {
            shell.export(&name.to_uppercase(), &args[1]);
            String::new()
        }
        ("convert", "frombase64string", _) => hole::DECODED.into(),
        ("scriptblock", "create", _) => format!("{{{}}}", args.concat()),
        ("directoryinfo" | "fileinfo", "new", [file]) => os::to_text(shell.entry(file)),
        ("streamwriter", "new", [file] | [file, "False", ..]) if !hole::has_holes(file) => {
            write(shell, file, WriteMode::Replace, "")
        }
        (_, "new", []) => class.to_owned(),
        (_, _, [])
        | ("math" | "string" | "datetime" | "guid" | "convert" | "path" | "regex", ..) => {
            shell.narrow(&args.concat(), Extent::Derived)
        }
        _ => {
            shell.emit(Effect::Opaque);
            hole::unknown()
        }
    }
}

fn write(shell: &mut Shell, file: &str, mode: WriteMode, text: &str) -> String {
    shell.write(&shell.path(&path(shell, file)), mode, &flatten(text), Author::Hand);
    String::new()
}
