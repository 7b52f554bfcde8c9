//! The commands with which frameworks and migration tools start a database afresh.

use super::Kind::{Cloud, Database};
use super::table::{Row, Tool, row, tool};
use crate::eval::Shell;
use crate::programs::options::Options;

pub const RESET: &str = "drop the database's tables and all their data";
const EMPTY: &str = "delete every row in the database";
const REVERT: &str = "revert every migration, dropping the tables and their data";
const LOSSY: &str = "apply schema changes that drop data, without asking";

const PRISMA_SHADOW: &str = "migrate diff --shadow-database-url \
    !--shadow-database-url=*shadow*|--shadow-database-url=*test*";
const RAILS: &str = "... db:drop*|db:reset*|db:purge*|db:migrate:reset*|db:schema:load*|\
    db:structure:load*|db:truncate_all|db:seed:replant";
const DJANGO: &[Row] = &[
    row(Database, "flush", EMPTY),
    row(Database, "reset_db|reset_schema", RESET),
    row(Database, "migrate * zero", REVERT),
];
const ARTISAN: &[Row] = &[
    row(Database, "migrate:fresh|db:wipe", RESET).preview("migrate:status"),
    row(Database, "migrate:reset, migrate:refresh !--step|--path", REVERT)
        .preview("migrate:status"),
];
const DOCTRINE: &str =
    "doctrine:database:drop|d:d:d|doctrine:schema:drop|d:s:d|orm:schema-tool:drop";

pub const TOOLS: &[Tool] = &[
    tool(
        "prisma",
        &[
            row(Database, "migrate reset, db push --force-reset", RESET).preview("migrate status"),
            row(Database, "db push --accept-data-loss", LOSSY),
            row(Database, PRISMA_SHADOW, "reset the database that it is given as a shadow"),
        ],
    )
    .valued("--schema --config --shadow-database-url")
    .reads("validate|version, migrate status"),
    tool("drizzle-kit", &[row(Database, "push|push:* --force", LOSSY)]).valued("--config"),
    tool(
        "rails rake",
        &[
            row(Database, RAILS, RESET).preview("db:migrate:status"),
            row(Database, "db:migrate VERSION=0", REVERT),
        ],
    )
    .valued("-e --environment")
    .unless("-n|--dry-run|-T|--tasks|-D|--describe"),
    tool("hanami", &[row(Database, "db drop|reset", RESET)]),
    tool("manage.py django-admin django-admin.py django", DJANGO)
        .valued("--settings --pythonpath --database")
        .unless("--plan|--fake"),
    tool("alembic", &[row(Database, "downgrade base", REVERT).preview("history")])
        .valued("-c --config -n --name -x")
        .unless("--sql"),
    tool("flask", &[row(Database, "db downgrade base", REVERT)])
        .valued("-A --app -e --env-file")
        .unless("--sql"),
    tool("airflow", &[row(Database, "db reset", RESET)]),
    tool("artisan", ARTISAN).valued("--env").unless("--pretend"),
    tool(
        "console doctrine",
        &[
            row(Database, DOCTRINE, RESET),
            row(Database, "doctrine:fixtures:load|d:f:l !--append", EMPTY),
        ],
    )
    .valued("-e --env")
    .unless("--dump-sql|--dry-run"),
    tool("wp", &[row(Database, "db reset|drop|clean, site empty", RESET)]),
    tool("drush", &[row(Database, "sql:drop|sql-drop|site:install|site-install|si", RESET)]),
    tool(
        "mix",
        &[
            row(Database, "... ecto.drop*|ecto.reset*|ash.reset", RESET),
            row(Database, "ecto.rollback --all", REVERT),
        ],
    ),
    tool(
        "dotnet",
        &[row(Database, "ef database drop", RESET), row(Database, "ef database update 0", REVERT)],
    )
    .valued("-p --project -s --startup-project -c --context")
    .unless("--dry-run"),
    tool(
        "sequelize sequelize-cli",
        &[row(Database, "db:drop", RESET), row(Database, "db:migrate:undo:all !--to", REVERT)],
    )
    .valued("--env --config --url"),
    tool(
        "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm",
        &[row(Database, "schema:drop", RESET)],
    )
    .valued("-d --dataSource"),
    tool(
        "mikro-orm",
        &[row(Database, "schema:drop|schema:fresh -r|--run, migration:fresh", RESET)],
    ),
    tool("knex", &[row(Database, "migrate:rollback --all", REVERT)])
        .valued("--env --knexfile --cwd"),
    tool(
        "ace",
        &[
            row(Database, "db:wipe|db:truncate|migration:fresh", RESET),
            row(Database, "migration:reset|migration:refresh", REVERT),
        ],
    )
    .unless("--dry-run"),
    tool(
        "sqlx diesel",
        &[
            row(Database, "database|db drop|reset", RESET),
            row(Database, "migration revert|redo -a|--all", REVERT),
        ],
    )
    .valued("--database-url"),
    // These share a few ways to say it, so a new one needs only its name here.
    tool(
        "rw redwood blitz db-migrate graphile-migrate bench odoo magento yii spark buffalo soda \
         edgedb gel",
        &[row(
            Database,
            "reset|reinstall|drop-site|setup:uninstall|migrate/fresh|migrate:refresh, \
             ... migrate|pop|db reset|drop, branch|database wipe|drop",
            RESET,
        )],
    )
    .valued("--site -c --config -e --env"),
    tool(
        "phinx hasura sqitch",
        &[row(
            Database,
            "rollback -t=0|--target=0, migrate apply --down=all, revert $ !--to",
            REVERT,
        )],
    )
    .valued("-t --target --down -e --environment")
    .unless("--dry-run"),
    tool("celery", &[row(Database, "purge", "delete queued messages")]).valued("-A --app -b"),
    tool("payload", &[row(Database, "migrate:fresh|migrate:reset|migrate:refresh", RESET)]),
    tool("sea-orm-cli", &[row(Database, "migrate fresh|refresh|reset", RESET)]),
    tool("flyway", &[row(Database, "... clean", RESET).preview("info")]).word_options(),
    tool("liquibase", &[row(Database, "... dropAll|drop-all", RESET).preview("status")]),
    tool("migrate", &[row(Database, "drop", RESET), row(Database, "down $", REVERT)])
        .word_options()
        .valued("-path -database -source --path --database --source"),
    tool("goose", &[row(Database, "... reset, ... down-to 0", REVERT)]).word_options(),
    tool("dbmate", &[row(Database, "drop", RESET).preview("status")])
        .valued("-u --url -e --env -d --migrations-dir"),
    tool(
        "atlas",
        &[
            row(Database, "schema clean", RESET),
            row(
                Cloud,
                "clusters|cluster|projects|project|deployments delete|rm",
                "delete hosted databases",
            ),
        ],
    )
    .unless("--dry-run"),
    tool("sqlite-utils", &[row(Database, "drop-table", "drop a table and all its rows")]),
    tool("dropdb", &[row(Database, "*", "drop a database and all its data")])
        .valued("-h --host -p --port -U --username"),
    tool(
        "pg_dropcluster",
        &[row(Database, "*", "delete a PostgreSQL cluster with all its databases")],
    ),
    tool(
        "pg_restore",
        &[row(
            Database,
            "-c|--clean -d|--dbname",
            "drop the database's objects before restoring them",
        )],
    )
    .valued("-h --host -p --port -U --username -d --dbname -f --file -F -j -n -t"),
    tool(
        "mysqladmin mariadb-admin",
        &[row(Database, "... drop *", "drop a database and all its data")],
    )
    .valued("-h --host -P --port -u --user -S --socket -p?"),
    tool(
        "mongorestore mongoimport",
        &[row(Database, "--drop", "drop collections before restoring them")],
    )
    .valued("-h")
    .unless("--dryRun"),
    tool("etcdctl", &[row(Database, "del --prefix|--from-key", "delete a whole range of keys")])
        .valued("--endpoints"),
    tool("influx", &[row(Database, "bucket|org delete", "delete a bucket of time series")]),
    tool(
        "kafka-topics kafka-topics.sh",
        &[row(Database, "--delete", "delete a topic and its messages")],
    ),
    tool("rpk", &[row(Database, "topic delete", "delete a topic and its messages")]),
    tool(
        "rabbitmqctl",
        &[row(
            Database,
            "reset|force_reset|delete_vhost|delete_queue|purge_queue",
            "delete queued messages",
        )],
    )
    .valued("-n --node -p --vhost"),
];

/// Whether a framework is pointed at its test database, which every run rebuilds. Laravel is left
/// out: without `.env.testing`, `--env=testing` falls back to the real database.
pub fn is_for_tests(shell: &Shell, name: &str, args: &[String]) -> bool {
    let variable = match name {
        "rails" | "rake" => "RAILS_ENV",
        "mix" => "MIX_ENV",
        "console" => "APP_ENV",
        _ => return false,
    };
    let options = Options::parse(args, "-e --env --environment");
    let assigned = args.iter().find_map(|arg| arg.strip_prefix(variable)?.strip_prefix('='));
    let given = assigned.or(options.value("-e --env --environment")).map(str::to_owned);
    // An address in the environment wins over the test configuration.
    given.or_else(|| shell.var(variable)).is_some_and(|environment| environment == "test")
        && shell.var("DATABASE_URL").is_none_or(|url| url.contains("test"))
}
