//! The libraries of Node, Bun and Deno, and the packages that most often touch files and databases.

use super::super::paths::{self, join};
use super::super::value::{Args, Value};
use super::super::{Outcome, Walker};
use super::{Library, decoded, exit, first, range, unknown};
use crate::effect::WriteMode;
use crate::eval::hole;

#[rustfmt::skip]
pub(super) const LIBRARY: Library = Library {
    canonical,
    harmless: "Array BigInt Boolean Buffer Date Error Intl JSON Map Math Number Object Promise RegExp \
        Symbol TextDecoder TextEncoder TypeError URLSearchParams Uint8Array assert btoa console crypto \
        dotenv.parse decodeURIComponent encodeURIComponent isNaN os parseFloat parseInt path performance querystring \
        setImmediate setTimeout structuredClone url util zlib fs.access fs.close fs.readlink \
        process.hrtime process.memoryUsage process.on process.stdin require.resolve",
    calls: &[
        ("fs.rm fs.rmdir", |w, a| { w.delete(&a.at(0), a.has("recursive")); w.pass_on(Value::Nothing, a) }),
        ("Deno.remove", |w, a| Ok(w.delete(&a.at(0), a.has("recursive")))),
        ("fs.unlink", |w, a| { w.delete(&a.at(0), false); w.pass_on(Value::Nothing, a) }),
        ("fs.remove", |w, a| Ok(w.delete(&a.at(0), true))),
        ("fs.emptyDir", |w, a| { let inside = w.glob(&a.at(0).to_text(), "*", true, Value::Text); Ok(w.delete(&inside, true)) }),
        ("rimraf rimraf.rimraf rimraf.sync del del.delete del.deleteAsync del.sync", |w, a| Ok(w.delete_matches(&a.at(0)))),
        ("fs.writeFile fs.outputFile fs.writeJson fs.outputJson Bun.write Deno.writeTextFile Deno.writeFile", |w, a| w.write_call(a, WriteMode::Replace)),
        ("fs.truncate Deno.truncate", |w, a| Ok(w.write(&a.at(0).to_text(), WriteMode::Replace, ""))),
        ("fs.appendFile fs.write", |w, a| w.write_call(a, WriteMode::Append)),
        ("fs.open fs.createReadStream Bun.file", |w, a| w.open(&Args::of([a.at(0), a.at(1)]))),
        ("fs.createWriteStream", |w, a| w.open(&Args::of([a.at(0), a.option("flags").unwrap_or_else(|| Value::text("w"))]))),
        ("fs.readFile Deno.readTextFile Deno.readFile", |w, a| { let text = w.read(&a.at(0).to_text()); finish(w, text, a) }),
        ("fs.readJson", |w, a| { let text = w.read(&a.at(0).to_text()); Ok(w.derived([&text])) }),
        ("fs.copyFile fs.cp fs.copy Deno.copyFile", |w, a| Ok(w.copy(a, false))),
        ("fs.rename fs.move Deno.rename", |w, a| Ok(w.rename(a, false))),
        ("fs.chmod Deno.chmod", |w, a| w.on_path("chmod", a)),
        ("fs.chown Deno.chown", |w, a| w.on_path("chown", a)),
        ("fs.mkdir fs.mkdirp fs.ensureDir Deno.mkdir", |w, a| w.on_path("mkdir", a)),
        ("fs.mkdtemp Deno.makeTempDir", |w, a| Ok(Value::Text(w.temporary(a.at(0).known().map(str::to_owned), true)))),
        ("fs.exists fs.pathExists", |w, a| w.on_path("exists", a)),
        ("fs.stat fs.lstat Deno.stat", |w, a| finish(w, Value::Path(a.at(0).to_text()), a)),
        ("fs.readdir", |w, a| { let names = w.names_in(a); finish(w, names, a) }),
        ("Deno.readDir", |w, a| w.path_method(&a.at(0).to_text(), "iterdir", a)),
        ("fs.glob glob glob.glob glob.sync fast-glob fast-glob.sync globby.globby tinyglobby.glob", |w, a| Ok(w.glob_call(a))),

        ("path.join", |_, a| Ok(Value::Text(joined(a)))),
        ("path.resolve fs.realpath", |w, a| Ok(Value::Text(w.absolute(&join(&a.plain))))),
        ("path.dirname", |w, a| w.on_path("parent", a)),
        ("path.extname", |w, a| w.on_path("suffix", a)),
        ("path.basename", |w, a| w.on_path(if a.plain.len() > 1 { "stem" } else { "name" }, a)),
        ("URL", url),
        ("url.fileURLToPath path.normalize String", |w, a| Ok(Value::Text(w.joined(&[a.at(0)], "")))),
        ("os.tmpdir", |w, _| Ok(Value::Text(w.temporary_root()))),
        ("os.homedir", |w, _| Ok(Value::Text(w.with_home("~")))),
        ("process.cwd Deno.cwd", |w, _| Ok(Value::Text(w.absolute(".")))),
        ("process.chdir Deno.chdir", |w, a| w.change_folder(a)),

        ("require import", |w, a| Ok(w.import(&a.at(0).to_text()))),
        ("module.createRequire", |_, _| Ok(Value::Library("require".into()))),
        ("console.log console.info console.error console.warn console.dir console.table", |w, a| w.print(a, "\n")),
        ("process.stdout.write process.stderr.write", |w, a| w.print(a, "")),
        ("process.exit Deno.exit", exit),
        ("dotenv.config process.loadEnvFile", |w, a| Ok(w.load_settings(a.after(Value::Nothing).option("path").and_then(|file| file.given())))),
        ("child_process.exec execa.execaCommand shelljs.exec", |w, a| { let output = w.spawn(&a.at(0), a, is_shown(a))?; finish(w, output, a) }),
        ("$ Bun.$ bun.$ zx.$ execa.$", |w, a| w.spawn(&a.at(0), a, true)),
        ("child_process.spawn child_process.execFile execa execa.execa", spawn),
        ("Bun.spawn", |w, a| w.spawn(&a.at(0), a, false)),
        ("shelljs.rm", |w, a| w.system(&a.after(Value::text("rm")))),
        ("eval Function vm.runInThisContext vm.runInNewContext", |w, a| w.run_code(&a.at(0))),
        ("atob", decoded),
        ("Buffer.from", |w, a| if matches!(a.at(1).known(), Some("base64" | "hex")) { decoded(w, a) } else { first(w, a) }),
        ("fetch http.get https.get axios.get axios.post", |w, a| w.request(a)),
        ("better-sqlite3 sqlite3.Database sqlite.Database bun:sqlite.Database", |w, a| Ok(w.connect_to_file(a))),
        ("pg.Client pg.Pool postgres knex mysql.createConnection mysql2.createConnection mysql2.createPool \
            @prisma.client.PrismaClient", |w, a| Ok(w.connect(a))),

        ("util.promisify Object.freeze Promise.all Promise.allSettled Promise.resolve", first),
        ("sqlite3.verbose", |_, _| Ok(Value::Library("sqlite3".into()))),
        ("Array.from Set", |w, a| Ok(w.as_list(&a.at(0)))),
        ("Object.keys", |w, a| w.method(&a.at(0), "keys", a)),
        ("Object.values", |w, a| w.method(&a.at(0), "values", a)),
        ("Object.entries", |w, a| w.method(&a.at(0), "entries", a)),
        ("Boolean", |_, a| Ok(Value::maybe(a.at(0).is_true()))),
        ("..", range),
        ("crypto.createHash", unknown),
    ],
};

/// `node:fs/promises.rm` and `fs-extra.rmSync` are both `fs.rm`.
fn canonical(name: &str) -> String {
    let name = name.trim_start_matches("node:").trim_start_matches("npm:").trim_end_matches("Sync");
    let parts = name.split(['.', '/']).filter_map(|part| match part {
        "promises" | "promise" | "default" | "posix" | "globalThis" => None,
        "fs-extra" | "graceful-fs" => Some("fs"),
        _ => Some(part),
    });
    parts.collect::<Vec<_>>().join(".")
}

/// Gives a result, or hands it to a callback that takes an error first.
fn finish(walker: &mut Walker, result: Value, args: &Args) -> Outcome {
    match args.callback() {
        Some(callback) => walker.call(&callback, &Args::of([Value::Nothing, result])),
        None => Ok(result),
    }
}

fn is_shown(args: &Args) -> bool {
    args.option("stdio").is_some_and(|streams| streams.known() == Some("inherit"))
}

fn spawn(walker: &mut Walker, args: &Args) -> Outcome {
    let words =
        Some(args.at(1)).filter(|words| matches!(words, Value::List(_)) || words.is_unknown());
    let words = words.iter().flat_map(Value::flattened);
    walker.spawn(&Value::list([args.at(0)].into_iter().chain(words)), args, is_shown(args))
}

/// Unlike Python's join, an absolute part does not start anew.
fn joined(args: &Args) -> String {
    let parts = args.plain.iter().map(Value::to_text).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("/")
}

/// `new URL("../dist", import.meta.url)` names a file.
fn url(_: &mut Walker, args: &Args) -> Outcome {
    Ok(match args.at(1).known().filter(|base| base.starts_with('/')) {
        Some(base) => Value::Path(join(&[Value::Text(paths::parent(base)), args.at(0)])),
        None => Value::text(hole::UNKNOWN),
    })
}
