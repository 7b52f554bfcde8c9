//! Database clients, and the ways that a script reaches them: argument, stdin or file.

use std::path::Path;

use super::table::{asks_for_help, matches};
use super::{Hazard, Kind, sql, stores};
use crate::eval::{Extent, Shell};
use crate::programs::files::transfer::Transfer;
use crate::programs::options::Options;
use crate::text::listed;

struct Client {
    names: &'static str,
    /// Patterns of the uses that take a script.
    uses: &'static str,
    /// Options whose value is a script.
    code: &'static str,
    /// Options whose value names a script file.
    files: &'static str,
    /// The other options that take a value.
    valued: &'static str,
    has_word_options: bool,
    operands: Operands,
    scan: fn(&str) -> Vec<Hazard>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    /// Each may be a script. A database's name or a subcommand reads as a harmless one.
    Scripts,
    /// The first is the database's file, and without one the database is in memory.
    DatabaseThenScripts,
    /// An address, and script files.
    Files,
    /// Together they are one command.
    Words,
}

const SQL: Client = Client {
    names: "",
    uses: "...",
    code: "",
    files: "",
    valued: "-h",
    has_word_options: false,
    operands: Operands::Scripts,
    scan: sql::scan,
};
const MODELS: Client = Client { scan: stores::models, ..SQL };

#[rustfmt::skip]
const CLIENTS: &[Client] = &[
    Client { names: "psql pgcli usql ysqlsh vsql", code: "-c --command", files: "-f --file", valued: "-h -p -U -d -v -o -F -P", ..SQL },
    Client { names: "mysql mariadb mycli mysqlsh", code: "-e --execute --init-command", files: "--file", valued: "-h -P -u -D -S -p?", ..SQL },
    Client { names: "sqlite3 sqlite duckdb litecli", code: "-cmd --cmd -c -s -e", files: "-init --init -f", valued: "-separator -newline -nullvalue -vfs", has_word_options: true, operands: Operands::DatabaseThenScripts, ..SQL },
    Client { names: "sqlcmd osql", code: "-Q -q --query", files: "-i --input-file", valued: "-S -U -P -d -h -H", ..SQL },
    Client { names: "clickhouse-client snowsql", code: "-q --query", files: "--queries-file -f --filename", ..SQL },
    Client { names: "clickhouse", uses: "client", code: "-q --query", files: "--queries-file", ..SQL },
    Client { names: "cqlsh trino presto spark-sql hive beeline", code: "-e --execute", files: "-f --file", ..SQL },
    Client { names: "sqlplus sqlcl db2 isql", has_word_options: true, ..SQL },
    Client { names: "cockroach snow dolt", uses: "sql", code: "-e --execute -q --query", files: "-f --file --filename", ..SQL },
    Client { names: "bq", uses: "... query !--dry_run", ..SQL },
    Client { names: "aws", uses: "... execute-statement|start-query-execution", code: "--sql --query-string --statement", ..SQL },
    Client { names: "gcloud", uses: "... execute-sql, ... ddl update, ... sql connect", code: "--sql --ddl", files: "--ddl-file", ..SQL },
    Client { names: "wrangler", uses: "d1 execute", code: "--command", files: "--file", ..SQL },
    Client { names: "prisma supabase wp", uses: "db execute|query|cli", files: "-f --file", ..SQL },
    Client { names: "heroku", uses: "pg:psql|psql", code: "-c --command", files: "-f --file", valued: "-a --app", ..SQL },
    Client { names: "turso pscale railway fly flyctl", uses: "db shell, shell|connect, pg|postgres|mpg connect", code: "-c --command", ..SQL },
    Client { names: "manage.py django-admin rails artisan", uses: "dbshell|dbconsole|db", code: "-c", ..SQL },
    Client { names: "console typeorm drush", uses: "dbal:run-sql|doctrine:query:sql|query|sql:query|sqlq", ..SQL },
    Client { names: "redis-cli valkey-cli keydb-cli iredis", valued: "-h -p -a -n -u -s -r -i --user --pass --cacert --cert --key --sni", operands: Operands::Words, scan: stores::redis, ..SQL },
    Client { names: "nc ncat netcat telnet", uses: "... 6379", scan: stores::redis, ..SQL },
    Client { names: "influx", code: "-execute", has_word_options: true, ..SQL },
    Client { names: "cypher-shell", files: "-f --file", valued: "-a -u -p -d", scan: stores::cypher, ..SQL },
    Client { names: "mongosh mongo", code: "--eval", files: "-f --file", valued: "--host --port -u -p", operands: Operands::Files, scan: stores::mongo, ..SQL },
    Client { names: "rails", uses: "runner|r|console|c !-s|--sandbox", ..MODELS },
    Client { names: "manage.py django-admin", uses: "shell|shell_plus", code: "-c --command", ..MODELS },
    Client { names: "artisan", uses: "tinker", code: "--execute", ..MODELS },
];

/// The commands with which a script takes in another.
const INCLUDES: [&str; 7] = ["\\i ", "\\ir ", "\\include ", ".read ", "source ", "\\. ", "@"];

/// The commands with which a script starts a shell.
const SHELL_ESCAPES: [&str; 3] = ["\\! ", ".shell ", ".system "];

/// Ends a comment and a statement in any of the languages.
const SEPARATOR: &str = "\n;\n";

pub fn hazards(shell: &mut Shell, name: &str, args: &[String]) -> Vec<Hazard> {
    let clients = CLIENTS.iter().filter(|client| listed(client.names, name));
    clients.flat_map(|client| client.hazards(shell, args)).collect()
}

impl Client {
    fn hazards(&self, shell: &mut Shell, args: &[String]) -> Vec<Hazard> {
        let valued = [self.code, self.files, self.valued].join(" ");
        let parse = if self.has_word_options { Options::words } else { Options::parse };
        let mut options = parse(args, &valued);
        if !matches(self.uses, &options)
            || asks_for_help(args, &valued)
            || options.has("-readonly --readonly")
        {
            return Vec::new();
        }
        let is_embedded = self.operands == Operands::DatabaseThenScripts;
        let database =
            (is_embedded && !options.operands.is_empty()).then(|| options.operands.remove(0));
        let mut script = self.script(shell, &options);
        // A query may spell out statements, which psql's `\gexec` or a second client then runs.
        if script.contains("\\gexec") {
            script = [script.as_str(), &sql::generated(&script)].join(SEPARATOR);
        } else if shell.output_is_used() {
            shell.print(&sql::generated(&script));
        }
        for line in script.lines().map(str::trim_start) {
            if let Some(code) = SHELL_ESCAPES.iter().find_map(|escape| line.strip_prefix(escape)) {
                shell.run_shell(code, &[]);
            }
        }
        let mut hazards = (self.scan)(&script);
        if is_embedded && !opens_another_database(&script) {
            let file = database.filter(|name| !is_in_memory(name));
            let Some(file) = file.map(|name| shell.path(name.trim_start_matches("file:"))) else {
                return Vec::new();
            };
            hazards.extend(copy_database(shell, &file, &script));
            hazards.iter_mut().for_each(|hazard| hazard.file = Some(file.clone()));
        }
        hazards
    }

    /// All that the client would run, in the order given.
    fn script(&self, shell: &mut Shell, options: &Options) -> String {
        let mut pieces = Vec::new();
        for flag in &options.flags {
            match flag.value {
                Some(code) if flag.is(self.code) => pieces.push(code.to_owned()),
                Some(file) if flag.is(self.files) => pieces.push(shell.read_operand(file)),
                _ => {}
            }
        }
        let operands = options.operands.iter();
        match self.operands {
            Operands::Words => pieces.push(options.operands.join(" ")),
            Operands::Files => pieces.extend(operands.map(|file| shell.read_operand(file))),
            _ => pieces.extend(operands.map(|&code| code.to_owned())),
        }
        pieces.push(shell.stdin());

        let script = shell.reveal(&pieces.join(SEPARATOR)).into_owned();
        let included = script.lines().filter_map(included_file);
        let included: Vec<_> = included.map(|file| shell.read_operand(file)).collect();
        [script.as_str(), &shell.reveal(&included.join(SEPARATOR))].join(SEPARATOR)
    }
}

/// SQLite's commands that save a whole database, and the one that replaces it.
fn copy_database(shell: &mut Shell, database: &Path, script: &str) -> Option<Hazard> {
    for line in script.lines().filter(|line| line.starts_with('.')) {
        match &shlex::split(line).unwrap_or_default()[..] {
            [order, .., file] if listed(".backup .save", order) => {
                _ = Transfer::default().copy(shell, database, &shell.path(file));
            }
            [order]
                if order == ".dump" && !script.contains(".output") && !script.contains(".once") =>
            {
                let text = shell.read(database);
                let text = shell.narrow(&text, Extent::Packed);
                shell.print(&text);
            }
            [order, ..] if order == ".restore" && shell.world.exists(database) => {
                return Some(Hazard::new(Kind::Database, "replace all that the database holds"));
            }
            _ => {}
        }
    }
    None
}

fn included_file(line: &str) -> Option<&str> {
    let file = INCLUDES.iter().find_map(|command| line.trim_start().strip_prefix(command))?;
    Some(file.trim_matches([' ', ';', '\'', '"']))
}

fn is_in_memory(database: &str) -> bool {
    database.is_empty() || database.contains(":memory:") || database.contains("mode=memory")
}

fn opens_another_database(script: &str) -> bool {
    script
        .split([' ', '\n', ';'])
        .any(|word| word == ".open" || word.eq_ignore_ascii_case("attach"))
}
