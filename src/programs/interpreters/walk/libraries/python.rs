//! Python's standard library, and the packages that most often touch files and databases.

use super::super::paths::{join, split_extension};
use super::super::value::{Args, Items, Value, any};
use super::super::{Outcome, Walker};
use super::{Library, decoded, exit, first, range, unknown};
use crate::effect::{Author, WriteMode};
use crate::eval::hole;

#[rustfmt::skip]
pub(super) const LIBRARY: Library = Library {
    canonical: |name| name.replace("posixpath.", "os.path.").replace("builtins.", ""),
    harmless: "abs all ascii bin bool bytearray bytes callable chr dir divmod float format hash hex \
        id isinstance issubclass object oct ord pow repr round slice sum type vars \
        AssertionError Exception FileNotFoundError KeyError RuntimeError ValueError __future__ abc ast \
        base64 binascii bisect calendar collections copy dataclasses datetime decimal difflib enum \
        fractions functools heapq html inspect ipaddress itertools json math operator platform random re \
        secrets statistics string struct sys textwrap time tomllib traceback typing unicodedata \
        urllib.parse uuid warnings yaml zlib zoneinfo contextlib.suppress io.StringIO io.BytesIO os.path \
        os.access os.cpu_count os.getpid os.getuid os.readlink os.uname shlex shutil.which \
        shutil.disk_usage importlib.metadata importlib.util.find_spec xml.etree.ElementTree.fromstring",
    calls: &[
        ("os.remove os.unlink", |w, a| Ok(w.delete(&a.get(0, "path"), false))),
        ("shutil.rmtree distutils.dir_util.remove_tree", |w, a| Ok(w.delete(&a.get(0, "path"), true))),
        ("os.truncate", |w, a| Ok(w.write(&a.at(0).to_text(), WriteMode::Replace, ""))),
        ("shutil.copy shutil.copy2", |w, a| Ok(w.copy(a, true))),
        ("shutil.copyfile", |w, a| Ok(w.copy(a, false))),
        ("shutil.copytree", |w, a| Ok(w.copy_tree(a))),
        ("shutil.move", |w, a| Ok(w.rename(a, true))),
        ("os.rename os.renames os.replace", |w, a| Ok(w.rename(a, false))),
        ("shutil.make_archive", archive),
        ("os.chmod", |w, a| w.on_path("chmod", a)),
        ("os.chown shutil.chown", |w, a| w.on_path("chown", a)),
        ("os.mkdir os.makedirs", |w, a| w.on_path("mkdir", a)),
        ("open io.open codecs.open gzip.open", |w, a| w.open(a)),
        ("tarfile.open zipfile.ZipFile", |w, a| { w.opaque(); w.opened_as_bytes.insert(a.at(0).to_text()); w.open(a) }),
        ("atexit.register", |w, a| w.call(&a.at(0), &a.rest())),
        ("logging.basicConfig", |w, a| match a.option("filename") {
            Some(file) => w.open(&Args::of([file, a.option("filemode").unwrap_or_else(|| Value::text("a"))])),
            None => Ok(w.opaque()),
        }),
        ("json.load yaml.load yaml.safe_load tomllib.load csv.reader csv.DictReader", load),
        ("json.dump yaml.dump yaml.safe_dump pickle.dump toml.dump", dump),
        ("csv.writer csv.DictWriter contextlib.closing textwrap.dedent os.fspath os.path.normpath \
            sqlalchemy.text asyncio.run compile", first),

        ("pathlib.Path pathlib.PurePath pathlib.PosixPath", |_, a| Ok(Value::Path(join(&a.after(Value::text(".")).plain)))),
        ("pathlib.Path.unlink", |w, a| w.on_path("unlink", a)),
        ("pathlib.Path.cwd", |w, _| Ok(Value::Path(w.absolute(".")))),
        ("pathlib.Path.home", |w, _| Ok(Value::Path(w.with_home("~")))),
        ("os.getcwd", |w, _| Ok(Value::Text(w.absolute(".")))),
        ("os.chdir contextlib.chdir", |w, a| w.change_folder(a)),
        ("os.path.join", |_, a| Ok(Value::Text(join(&a.plain)))),
        ("os.path.abspath os.path.realpath", |w, a| w.on_path("resolve", a)),
        ("os.path.expanduser", |w, a| w.on_path("expanduser", a)),
        ("os.path.basename", |w, a| w.on_path("name", a)),
        ("os.path.dirname", |w, a| w.on_path("parent", a)),
        ("os.path.exists os.path.lexists", |w, a| w.on_path("exists", a)),
        ("os.path.isfile", |w, a| w.on_path("is_file", a)),
        ("os.path.isdir", |w, a| w.on_path("is_dir", a)),
        ("os.path.islink", |w, a| w.on_path("is_symlink", a)),
        ("os.path.getsize", |w, a| w.on_path("size", a)),
        ("os.path.splitext", |_, a| Ok(Value::list(<[String; 2]>::from(split_extension(&a.at(0).to_text())).map(Value::Text)))),
        ("os.stat os.lstat", |_, a| Ok(Value::Path(a.at(0).to_text()))),
        ("glob.glob glob.iglob", glob),
        ("os.listdir", |w, a| Ok(w.names_in(a))),
        ("os.scandir", |w, a| Ok(w.glob(&a.at(0).given().unwrap_or_default(), "*", true, Value::Path))),
        ("os.walk", |_, a| Ok(Value::Walk(a.get(0, "top").to_text()))),
        ("fnmatch.fnmatch fnmatch.fnmatchcase", |w, a| Ok(w.fits(&a.at(0).to_text(), &a.at(1)))),
        ("fnmatch.filter", |w, a| Ok(Value::list(w.items(&a.at(0)).into_iter().filter(|name| w.fits(&name.to_text(), &a.at(1)).is_true() != Some(false))))),
        ("tempfile.gettempdir", |w, _| Ok(Value::Text(w.temporary_root()))),
        ("tempfile.mkdtemp tempfile.TemporaryDirectory", |w, a| Ok(Value::Path(temporary(w, a, true)))),
        ("tempfile.mkstemp", |w, a| Ok(Value::list([Value::unknown(), Value::Text(temporary(w, a, false))]))),
        ("tempfile.NamedTemporaryFile tempfile.TemporaryFile", |w, a| Ok(Value::OpenFile(temporary(w, a, false)))),

        ("print pprint.pprint pprint.pp", |w, a| w.print(a, "\n")),
        ("sys.stdout.write sys.stderr.write sys.stdout.buffer.write", |w, a| w.print(a, "")),
        ("sys.stdin.read sys.stdin.buffer.read", |w, _| Ok(Value::Text(w.shell.stdin()))),
        ("sys.stdin.readlines", |w, _| Ok(w.as_list(&Value::Library("stdin".into())))),
        ("sys.exit exit quit os._exit SystemExit", exit),
        ("os.getenv", |w, a| w.method(&Value::Environment, "get", a)),
        ("dotenv.load_dotenv", |w, a| Ok(w.load_settings(a.get(0, "dotenv_path").given()))),
        ("dotenv.dotenv_values", |w, a| load(w, &Args::of([Value::OpenFile(a.at(0).given().unwrap_or_else(|| ".env".into()))]))),
        ("argparse.ArgumentParser", |_, _| Ok(Value::Parser(Items::new(Vec::new(), true)))),
        ("os.system", |w, a| w.system(a)),
        ("subprocess.run subprocess.call subprocess.check_call subprocess.Popen", |w, a| w.spawn(&a.get(0, "args"), a, true)),
        ("subprocess.check_output subprocess.getoutput os.popen", |w, a| w.spawn(&a.get(0, "args"), a, false)),
        ("os.execv os.execvp", |w, a| w.spawn(&a.at(1), a, true)),
        ("shlex.split", |_, a| Ok(shlex::split(&a.at(0).to_text()).map_or_else(Value::unknown, |words| Value::list(words.into_iter().map(Value::Text))))),
        ("shlex.quote", |_, a| Ok(Value::text(crate::text::quote(&a.at(0).to_text())))),
        ("exec eval", |w, a| w.run_code(&a.at(0))),
        ("__import__ importlib.import_module", |w, a| Ok(w.import(&a.at(0).to_text()))),
        ("getattr", |w, a| Ok(w.member(&a.at(0), &a.at(1).to_text()))),
        ("base64.b64decode base64.urlsafe_b64decode base64.b32decode bytes.fromhex codecs.decode", decoded),
        ("urllib.request.urlopen urllib.request.Request requests.get requests.post requests.put httpx.get httpx.post", |w, a| w.request(a)),
        ("urllib.request.urlretrieve", |w, a| Ok(w.write_as(Author::Program, &a.get(1, "filename").to_text(), WriteMode::Replace, &hole::DOWNLOAD.to_string()))),
        ("socket.socket socket.create_connection", |_, _| Ok(Value::text(hole::SOCKET))),
        ("os.dup2", |w, a| Ok(w.redirect_stream(a))),
        ("sqlite3.connect duckdb.connect aiosqlite.connect", |w, a| Ok(w.connect_to_file(a))),
        ("psycopg.connect psycopg2.connect asyncpg.connect pymysql.connect MySQLdb.connect mysql.connector.connect \
            pyodbc.connect sqlalchemy.create_engine django.db.connection.cursor", |w, a| Ok(w.connect(a))),

        ("str", |w, a| Ok(Value::Text(w.joined(&a.plain, "")))),
        ("int", |w, a| Ok(a.at(0).to_text().parse().map_or_else(|_| w.derived(a.values()), Value::Number))),
        ("list tuple set frozenset sorted reversed iter", |w, a| Ok(w.as_list(&a.at(0)))),
        ("itertools.chain", |w, a| Ok(Value::list(a.plain.iter().flat_map(|part| w.items(part))))),
        ("enumerate", |w, a| Ok(Value::list((0..).zip(w.items(&a.at(0))).map(|(at, item)| Value::list([Value::Number(at), item]))))),
        ("dict", table),
        ("range", range),
        ("zip", zip),
        ("max min next", |w, a| match a.at(0) {
            Value::List(list) if let Some(path) = list.to_vec().into_iter().rfind(|item| item.known().is_some()) => Ok(path),
            _ => w.pure(a),
        }),
        ("os.path.relpath", |w, a| if a.values().count() == 1 { first(w, a) } else { w.on_path("relative_to", a) }),
        ("map", |w, a| w.visit(&a.at(1), "map", a)),
        ("filter", |w, a| if a.at(0).is_nothing() { Ok(a.at(1)) } else { w.visit(&a.at(1), "filter", a) }),
        ("any", |w, a| Ok(Value::maybe(any(w.items(&a.at(0)).iter().map(Value::is_true))))),
        ("len", |w, a| Ok(w.length(&a.at(0)))),
        ("bool", |_, a| Ok(Value::maybe(a.at(0).is_true()))),
        ("re.compile", |_, a| Ok(a.at(0).known().filter(|_| a.values().count() == 1).map_or_else(Value::unknown, |text| Value::Regex(text.into())))),
        ("re.search", |w, a| if a.values().count() == 2 { Ok(w.matches(&a.at(0), &a.at(1), false)) } else { w.pure(a) }),
        ("re.match", |w, a| if a.values().count() == 2 { Ok(w.matches(&a.at(0), &a.at(1), true)) } else { w.pure(a) }),
        ("hasattr input hashlib.md5 hashlib.sha1 hashlib.sha256", unknown),
    ],
};

fn load(walker: &mut Walker, args: &Args) -> Outcome {
    let text = match args.at(0) {
        Value::OpenFile(file) => walker.read(&file),
        Value::Library(_) => Value::Text(walker.shell.stdin()),
        other => other,
    };
    Ok(walker.derived([&text]))
}

fn dump(walker: &mut Walker, args: &Args) -> Outcome {
    let text = Args::of([walker.derived([&args.at(0)])]);
    match args.get(1, "fp stream file") {
        Value::Nothing => Ok(text.at(0)),
        Value::Library(_) => walker.print(&text, ""),
        file => walker.method(&file, "write", &text),
    }
}

/// Without `recursive=True`, `**` is one level like any `*`.
fn glob(walker: &mut Walker, args: &Args) -> Outcome {
    let mut args = args.clone();
    if !args.has("recursive")
        && let Some(Value::Text(glob)) = args.plain.first_mut()
    {
        *glob = glob.replace("**", "*");
    }
    Ok(walker.glob_call(&args))
}

fn temporary(walker: &mut Walker, args: &Args, folder: bool) -> String {
    let start = args.option("dir").and_then(|inside| inside.given());
    walker.temporary(start.map(|inside| inside + "/"), folder)
}

fn archive(walker: &mut Walker, args: &Args) -> Outcome {
    let format = args.get(1, "format").to_text();
    let extension = format
        .strip_suffix("tar")
        .filter(|it| !it.is_empty())
        .map_or(format.clone(), |it| format!("tar.{it}"));
    let root = args.get(2, "root_dir").given().unwrap_or_else(|| ".".to_owned());
    let inside = args.get(3, "base_dir").given().unwrap_or_default();
    let contents = walker.read(&format!("{root}/{inside}")).to_text();
    let file = format!("{}.{extension}", args.get(0, "base_name").to_text());
    Ok(walker.write_as(Author::Program, &file, WriteMode::Replace, &contents))
}

fn zip(walker: &mut Walker, args: &Args) -> Outcome {
    let columns: Vec<_> = args.plain.iter().map(|column| walker.items(column)).collect();
    let rows = (0..columns.first().map_or(0, Vec::len)).map(|row| {
        Value::list(
            columns.iter().map(|column| column.get(row).cloned().unwrap_or_else(Value::unknown)),
        )
    });
    Ok(Value::List(Items::new(rows.collect(), false)))
}

fn table(walker: &mut Walker, args: &Args) -> Outcome {
    Ok(match args.at(0) {
        Value::Nothing => Value::Table(Items::new(args.named.clone(), true)),
        Value::List(pairs) => {
            let pairs = pairs.to_vec().into_iter().map(|pair| Args::of(pair.flattened()));
            Value::Table(Items::new(
                pairs.map(|pair| (pair.at(0).to_text(), pair.at(1))).collect(),
                false,
            ))
        }
        Value::Environment => return walker.method(&Value::Environment, "copy", args),
        other => other,
    })
}
