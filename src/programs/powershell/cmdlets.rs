//! The table of cmdlets.

use super::binding::Bound;
use super::{block, dotnet, eval, flatten, items, native, path, pipeline};
use crate::effect::{Author, WriteMode};
use crate::eval::{Shell, Status, hole};
use crate::programs::hazard::{self, Hazard, Kind};
use crate::programs::network;
use crate::syntax::powershell::SPLAT;

pub(super) struct Cmdlet {
    /// Its name, then its aliases.
    names: &'static str,
    /// Those before `|` may be given by position, and `?` marks a switch.
    parameters: &'static str,
    model: fn(&mut Shell, &Bound) -> Status,
}

const fn cmdlet(
    names: &'static str,
    parameters: &'static str,
    model: fn(&mut Shell, &Bound) -> Status,
) -> Cmdlet {
    Cmdlet { names, parameters, model }
}

const WRITING: &str = "path value | filepath literalpath inputobject append? force? noclobber? nonewline? passthru? width";

#[rustfmt::skip]
const CMDLETS: &[Cmdlet] = &[
    cmdlet("remove-item ri rm rmdir del erase rd", "path | literalpath recurse? force? filter include exclude", items::remove),
    cmdlet("copy-item cpi cp copy", "path destination | literalpath recurse? force? filter include exclude container? passthru?", items::copy),
    cmdlet("move-item mi mv move", "path destination | literalpath force? filter include exclude passthru?", items::move_to),
    cmdlet("rename-item rni ren", "path newname | literalpath force? passthru?", items::rename),
    cmdlet("new-item ni", "path | name itemtype type value target force?", items::new),
    cmdlet("mkdir md", "path | name force?", |shell, bound| items::on_paths(shell, bound, &["mkdir", "-p"])),
    cmdlet("get-childitem gci ls dir", "path filter | literalpath recurse? force? file? directory? name? hidden? include exclude depth attributes", items::list),
    cmdlet("get-item gi resolve-path rvpa convert-path", "path | literalpath force? relative?", items::resolve),
    cmdlet("test-path", "path | literalpath pathtype", items::test),
    cmdlet("get-content gc cat type import-csv format-hex more", "path | literalpath raw? totalcount head first tail last wait? force? asbytestream? delimiter", items::read),
    cmdlet("select-string sls", "pattern path | literalpath simplematch? casesensitive? quiet? list? notmatch? allmatches? context include exclude raw?", items::search),
    cmdlet("set-content sc out-file export-csv export-clixml", WRITING, |shell, bound| items::write(shell, bound, bound.is_on("append"))),
    cmdlet("add-content ac", WRITING, |shell, bound| items::write(shell, bound, true)),
    cmdlet("clear-content clc", WRITING, |shell, bound| items::on_paths(shell, bound, &["truncate", "-s0"])),
    cmdlet("tee-object tee", WRITING, items::tee),
    cmdlet("compress-archive", "path destinationpath | literalpath force? update? compressionlevel", items::compress),
    cmdlet("expand-archive", "path destinationpath | literalpath force? passthru?", items::expand),
    cmdlet("set-item si", "path value | force?", items::set),
    cmdlet("set-alias sal new-alias nal", "name value | scope option force?", set_alias),
    cmdlet("set-location sl cd chdir", "path | literalpath", |shell, bound| native(shell, &["cd", &path(shell, bound.get("path").unwrap_or("~"))])),
    cmdlet("push-location pushd", "path | literalpath", |shell, bound| native(shell, &["pushd", &path(shell, bound.get("path").unwrap_or("."))])),
    cmdlet("pop-location popd", "", |shell, _| native(shell, &["popd"])),
    cmdlet("get-location gl pwd", "", |shell, _| native(shell, &["pwd"])),
    cmdlet("new-temporaryfile", "", |shell, _| native(shell, &["mktemp"])),
    cmdlet("join-path", "path childpath | additionalchildpath resolve?", pipeline::join_path),
    cmdlet("split-path", "path | parent? leaf?", pipeline::split_path),
    cmdlet("foreach-object foreach %", "process | begin end parallel membername throttlelimit", pipeline::for_each),
    cmdlet("where-object where ?", "property value | filterscript in? eq? ne? like? match?", pipeline::filter),
    cmdlet("select-object select sort-object sort get-unique", "property | expandproperty first last skip unique? descending?", pipeline::select),
    cmdlet("out-default out-host out-string format-table ft format-list fl format-wide", "", pipeline::pass_on),
    cmdlet("convertto-json convertfrom-json convertfrom-stringdata convertfrom-csv convertto-csv group-object", "", pipeline::convert),
    cmdlet("write-output echo write write-host write-warning write-error write-verbose write-debug write-information", "| foregroundcolor backgroundcolor nonewline?", pipeline::print),
    cmdlet("out-null start-sleep sleep set-strictmode import-module add-type clear-host cls", "", |_, _| Status::Ok),
    cmdlet("set-clipboard scb", "value", |shell, bound| { shell.upload(bound.get("value").unwrap_or_default()); native(shell, &["clip"]) }),
    cmdlet("invoke-expression iex", "command", invoke_expression),
    cmdlet("invoke-command icm start-job start-threadjob measure-command", "scriptblock | computername session argumentlist expression", invoke_block),
    cmdlet("start-process start saps", "filepath argumentlist | wait? nonewwindow? passthru? verb workingdirectory windowstyle", start_process),
    cmdlet("invoke-webrequest iwr invoke-restmethod irm start-bitstransfer", "uri destination | source outfile infile body form method headers contenttype usebasicparsing?", request),
    cmdlet("new-object", "typename argumentlist | property comobject", new_object),
    cmdlet("invoke-sqlcmd invoke-dbaquery", "query | inputfile serverinstance database sqlinstance", sql),
];

/// Cmdlets that destroy something outside the repository. A `*` stands for the service's module.
#[rustfmt::skip]
const HAZARDS: &[(&str, Kind, &str)] = &[
    ("format-volume clear-disk initialize-disk remove-partition remove-virtualdisk remove-storagepool reset-physicaldisk format diskpart", Kind::Disk, "erase a disk or a volume"),
    ("drop-database remove-dbadatabase remove-sqldatabase remove-az*database remove-az*dbaccount remove-rdsdb* remove-ddbtable", Kind::Database, "delete a database"),
    ("remove-azresourcegroup remove-azresource remove-azvm remove-vm remove-azdisk remove-azstorageaccount remove-azstoragecontainer remove-azstorageshare remove-azstoragetable remove-azkeyvault remove-azwebapp remove-azsqlserver remove-azakscluster remove-s3bucket remove-ec2instance remove-ec2volume remove-cfnstack remove-ekscluster", Kind::Cloud, "delete hosted resources and their data"),
    ("stop-computer restart-computer", Kind::Machine, "shut the machine down, ending all that runs on it"),
    ("publish-module publish-script publish-psresource", Kind::Publish, "publish a package, which cannot be taken back"),
];

const READING_VERBS: [&str; 9] =
    ["get-", "test-", "measure-", "format-", "compare-", "resolve-", "write-", "wait-", "find-"];

/// On Linux and macOS these names are the Unix programs, which is plain from their options.
const UNIX_NAMES: [&str; 9] = ["rm", "rmdir", "cp", "mv", "ls", "cat", "mkdir", "tee", "sort"];

pub(super) fn find(name: &str, args: &[String]) -> Option<&'static Cmdlet> {
    const HAZARD: Cmdlet = cmdlet("", "", destroy);
    const READER: Cmdlet =
        cmdlet("measure", "", |shell, _| pipeline::emit(shell, &hole::unknown()));
    let name = name.to_lowercase();
    let in_module = name.strip_prefix("microsoft.powershell.").and_then(|it| it.split_once('\\'));
    let name = in_module.map_or(name.as_str(), |(_, name)| name);
    if let Some(known) = CMDLETS.iter().find(|known| crate::text::listed(known.names, name)) {
        let is_unix = || {
            let bound = Bound::new(known.parameters, args);
            bound.has_strangers || !bound.rest.is_empty() || args.iter().any(|arg| arg == "-p")
        };
        return (!(UNIX_NAMES.contains(&name) && is_unix())).then_some(known);
    }
    let only_reads =
        name == READER.names || READING_VERBS.iter().any(|verb| name.starts_with(verb));
    if hazard_of(name).is_some() { Some(&HAZARD) } else { only_reads.then_some(&READER) }
}

impl Cmdlet {
    pub(super) fn run(&self, shell: &mut Shell, args: &[String]) -> Status {
        let bound = Bound::new(self.parameters, args);
        if bound.is_on("whatif") || args.iter().any(|arg| arg == "-?") {
            Status::Ok
        } else {
            (self.model)(shell, &bound)
        }
    }
}

fn hazard_of(name: &str) -> Option<Hazard> {
    let name = name.to_lowercase();
    let is_listed =
        |names: &str| names.split(' ').any(|listed| crate::eval::pattern::matches(listed, &name));
    HAZARDS
        .iter()
        .find(|(names, ..)| is_listed(names))
        .map(|&(_, kind, stake)| Hazard::new(kind, stake))
}

fn destroy(shell: &mut Shell, _bound: &Bound) -> Status {
    hazard::emit(shell, hazard_of(&shell.program()));
    Status::Unknown
}

fn set_alias(shell: &mut Shell, bound: &Bound) -> Status {
    if let Some((name, command)) = bound.get("name").zip(bound.get("value")) {
        shell.set_alias(name, command);
    }
    Status::Ok
}

fn new_object(shell: &mut Shell, bound: &Bound) -> Status {
    let constructor = format!("{}::new", bound.get("typename").unwrap_or_default().to_lowercase());
    let args: Vec<_> = bound.items("argumentlist").map(str::to_owned).collect();
    let object = match bound.get("property") {
        Some(table) => table.to_owned(),
        None => dotnet::call_static(shell, &constructor, &args),
    };
    pipeline::emit(shell, &object)
}

fn invoke_expression(shell: &mut Shell, bound: &Bound) -> Status {
    let code = bound.get("command").map_or_else(|| shell.stdin(), str::to_owned);
    eval(shell, &code)
}

fn invoke_block(shell: &mut Shell, bound: &Bound) -> Status {
    let given = bound.values().iter().map(|(_, value)| value).chain(&bound.rest);
    let Some(code) = given.into_iter().find_map(|value| block(value)) else {
        return shell.opaque();
    };
    match bound.get("computername").or(bound.get("session")) {
        Some(host) => shell.on_host(host, &shell.cx.home.clone(), |shell| super::run(shell, code)),
        None => eval(shell, code),
    }
}

fn start_process(shell: &mut Shell, bound: &Bound) -> Status {
    let line = bound.items("argumentlist").collect::<Vec<_>>().join(" ").replace('\\', "/");
    let mut argv = shlex::split(&line).unwrap_or_default();
    argv.insert(0, path(shell, bound.get("filepath").unwrap_or_default()));
    shell.in_background(|shell| {
        shell.set_cwd(&shell.path(&path(shell, bound.get("workingdirectory").unwrap_or("."))));
        native(shell, &argv)
    })
}

fn request(shell: &mut Shell, bound: &Bound) -> Status {
    let mut sent = shell.stdin() + bound.get("body").unwrap_or_default();
    // A field of a form that is a file object is sent as that file.
    let fields = bound.get("form").unwrap_or_default().split(SPLAT);
    let values = fields.filter_map(|field| Some(field.split_once(':')?.1));
    for file in values.filter(|value| value.starts_with('/')).chain(bound.get("infile")) {
        sent += &shell.read_operand(&path(shell, file));
    }
    let uri = bound.get("uri").or(bound.get("source")).unwrap_or_default();
    network::send(shell, &[uri], &sent);
    let method = bound.get("method").unwrap_or("get");
    hazard::run(shell, "http", &[method.to_owned(), uri.to_owned()]);
    let download = hole::DOWNLOAD.to_string();
    match bound.get("outfile").or(bound.get("destination")) {
        Some(file) => shell.write(
            &shell.path(&path(shell, file)),
            WriteMode::Replace,
            &download,
            Author::Program,
        ),
        None => shell.print(&download),
    }
    Status::Unknown
}

fn sql(shell: &mut Shell, bound: &Bound) -> Status {
    match bound.get("inputfile") {
        Some(file) => native(shell, &["sqlcmd", "-i", &path(shell, file)]),
        None => native(shell, &["sqlcmd", "-Q", &flatten(bound.get("query").unwrap_or_default())]),
    }
}
