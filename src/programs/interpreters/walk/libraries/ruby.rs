//! Ruby's core classes and FileUtils.

use super::super::paths::join;
use super::super::value::{Args, Value};
use super::{Library, decoded, exit};
use crate::effect::WriteMode;

#[rustfmt::skip]
pub(super) const LIBRARY: Library = Library {
    canonical: |name| name.trim_start_matches("FileUtils.").replace("IO.", "File."),
    harmless: "Array Base64 Date Digest Float Integer JSON Math SecureRandom Time YAML base64 date digest \
        fileutils format json pathname rand securerandom set sleep sprintf time tmpdir yaml",
    calls: &[
        ("File.delete File.unlink rm rm_f remove remove_file safe_unlink", |w, a| Ok(w.delete(&Value::list(a.flattened()), false))),
        ("rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure", |w, a| Ok(w.delete(&a.at(0), true))),
        ("cp cp_r copy", |w, a| Ok(w.copy(a, true))),
        ("mv move", |w, a| Ok(w.rename(a, true))),
        ("File.chmod chmod", |w, a| Ok(w.change_mode(&a.at(1).to_text(), &a.at(0)))),
        ("File.rename", |w, a| Ok(w.rename(a, false))),
        ("File.write File.binwrite", |w, a| w.write_call(a, WriteMode::Replace)),
        ("File.truncate", |w, a| Ok(w.write(&a.at(0).to_text(), WriteMode::Replace, ""))),
        ("File.open File.new", |w, a| w.open(a)),
        ("File.read File.binread", |w, a| Ok(w.read(&a.at(0).to_text()))),
        ("File.readlines", |w, a| Ok(w.as_list(&Value::OpenFile(a.at(0).to_text())))),
        ("mkdir mkdir_p Dir.mkdir", |w, a| w.on_path("mkdir", a)),
        ("Dir.mktmpdir", |w, a| { let folder = w.temporary(None, true); w.pass_on(Value::Text(folder), a) }),
        ("Dir.glob", |w, a| { let found = w.glob_call(a); a.callback().map_or(Ok(found.clone()), |block| w.visit(&found, "each", &Args::of([block]))) }),
        ("Dir.children Dir.entries", |w, a| Ok(w.names_in(a))),
        ("Dir.chdir cd", |w, a| w.change_folder(a)),
        ("Dir.pwd", |w, _| Ok(Value::Text(w.absolute(".")))),
        ("Dir.home", |w, _| Ok(Value::Text(w.with_home("~")))),
        ("Pathname Pathname.new", |_, a| Ok(Value::Path(a.at(0).to_text()))),
        ("File.join", |_, a| Ok(Value::Text(join(&a.plain)))),
        ("File.expand_path", |w, a| Ok(Value::Text(w.absolute(&join(&[a.at(1).given().map_or(Value::text("."), Value::Text), Value::Text(w.with_home(&a.at(0).to_text()))]))))),
        ("File.dirname", |w, a| w.on_path("parent", a)),
        ("File.basename", |w, a| w.on_path("name", a)),
        ("File.extname", |w, a| w.on_path("suffix", a)),
        ("File.exist? Dir.exist?", |w, a| w.on_path("exists", a)),
        ("File.file?", |w, a| w.on_path("is_file", a)),
        ("File.directory?", |w, a| w.on_path("is_dir", a)),
        ("require", |w, a| Ok(w.import(&a.at(0).to_text()))),
        ("puts p pp print warn", |w, a| w.print(a, "\n")),
        ("system exec spawn", |w, a| w.system(a)),
        ("readpipe", |w, a| w.spawn(&a.at(0), a, false)),
        ("eval", |w, a| w.run_code(&a.at(0))),
        ("Base64.decode64", decoded),
        ("Net.HTTP.get URI.open", |w, a| w.request(a)),
        ("exit abort raise", exit),
    ],
};
