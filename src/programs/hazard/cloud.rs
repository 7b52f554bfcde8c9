//! Cloud providers and hosting services.
//!
//! A hazard is deleting what holds data, serves traffic or cannot be made again. Deleting one
//! object, a message, or a setting such as a tag or a rule is ordinary work.

use super::Kind::{Cloud, Database, Volumes};
use super::frameworks::RESET;
use super::table::{Tool, row, tool};

const BUCKET: &str = "delete a bucket or a whole tree of stored objects";
const MIRROR: &str = "delete every stored object that the source lacks";
const DATABASE: &str = "delete a hosted database or its backups";
const MACHINE: &str = "delete machines or their disks";
const APP: &str = "delete a hosted application and its settings";
pub const RESOURCE: &str = "delete cloud resources and the data in them";
const ACCOUNT: &str = "delete every resource in the account";
const SECRETS: &str = "destroy keys or secrets that cannot be made again";

// The three large clouds have too many kinds of resource to list, so the exceptions are listed.

const AWS: Tool = tool(
    "aws",
    &[
        row(Cloud, "s3 rb, s3 rm --recursive, * delete-bucket|delete-objects", BUCKET)
            .preview("s3 ls"),
        row(Cloud, "s3 sync * s3://* --delete", MIRROR),
        row(
            Cloud,
            "* delete-db-instance|delete-db-cluster*|delete-db-snapshot|delete-table",
            DATABASE,
        ),
        row(Cloud, "* terminate-instances|delete-volume|delete-snapshot|deregister-image", MACHINE),
        row(Cloud, "kms schedule-key-deletion, secretsmanager delete-secret", SECRETS),
        row(Cloud, "* delete-*|batch-delete-*|terminate-*|purge-*|close-account", RESOURCE),
    ],
)
.valued(
    "--profile --region --output --query --endpoint-url --color --ca-bundle --cli-read-timeout \
     --cli-connect-timeout --exclude --include --acl --cache-control",
)
.unless(
    "--dryrun|--dry-run|--generate-cli-skeleton, * * help $, \
     * delete-object|delete-item|delete-message*|delete-log-stream|delete-change-set, \
     * delete-alarms|*-tags|*-tagging|terminate-session, \
     * *-rule|*-alias|*-cors|*-lifecycle*|*-schedule|*-trigger|*-filter|*-dashboard|*-mapping",
)
.uploads("s3 cp|mv|sync * s3://* !--exclude")
.downloads("s3 cp s3://*")
.reads(
    "* describe-*|list-*|help|query|scan|get-item|wait, * * help, s3 ls, \
     sts get-caller-identity, logs tail|filter-log-events|get-log-events",
);

const GCLOUD: Tool = tool(
    "gcloud",
    &[
        row(Cloud, "... storage rm -r|-R|--recursive, ... storage rm ... @pattern", BUCKET)
            .preview("storage ls"),
        row(Cloud, "... rsync * gs://* --delete-unmatched-destination-objects", MIRROR),
        row(Cloud, "... databases|backups delete, ... sql instances delete", DATABASE),
        row(Cloud, "... compute instances|disks|snapshots delete", MACHINE),
        row(Cloud, "... secrets delete, ... versions destroy", SECRETS),
        row(Cloud, "... delete|bulk-delete", RESOURCE),
    ],
)
.valued("--project --account --configuration --format --filter --verbosity --region --zone")
.unless(
    "--dry-run, config|topic, ... list|describe|read, \
     ... tags|revisions|executions|jobs|triggers|subscriptions|*-rules|routes delete",
)
.uploads("storage cp|mv ... gs://* $")
.downloads("storage cat")
.reads(
    "version|info, * list|ls|describe, * * list|describe|get-iam-policy, config get|get-value, \
     logging read",
);

const AZURE: Tool = tool(
    "az",
    &[
        row(Cloud, "storage * delete-batch, storage remove -r|--recursive", BUCKET),
        row(Cloud, "sql|postgres|mysql|mariadb|cosmosdb|redis ... delete", DATABASE),
        row(Cloud, "vm|vmss|disk|snapshot delete", MACHINE),
        row(Cloud, "keyvault ... delete|purge", SECRETS),
        row(Cloud, "... delete, deployment * create --mode=complete", RESOURCE)
            .preview("resource list"),
    ],
)
.valued("--subscription -o --output --query -n --name -g --resource-group --mode")
.unless(
    "--dryrun|--dry-run|--what-if|-w, find|config|tag, deployment * delete, \
     ... blob|file|entity|message|appsettings|*rule|assignment|alert delete",
)
.reads("version, * list|show, * * list|show");

pub const TOOLS: &[Tool] = &[
    AWS,
    GCLOUD,
    AZURE,
    tool(
        "gsutil",
        &[
            row(Cloud, "rb, rm -r|-R, rm ... @pattern", BUCKET).preview("ls"),
            row(Cloud, "rsync * gs://* -d", MIRROR),
        ],
    )
    .valued("-o -h -u -i -x")
    .unless("rsync -n")
    .uploads("cp|mv ... gs://* $")
    .downloads("cat")
    .reads("ls|du|stat|version"),
    tool("bq", &[row(Cloud, "rm|truncate", "delete a BigQuery dataset or table").preview("ls")])
        .valued("--project_id --location --format")
        .unless("--dry_run")
        .reads("ls|show|head"),
    tool("cbt", &[row(Cloud, "deletetable|deleteinstance|deleteallrows", DATABASE)])
        .word_options()
        .valued("-project -instance"),
    tool(
        "azcopy",
        &[
            row(Cloud, "remove|rm --recursive", BUCKET),
            row(Cloud, "sync --delete-destination", MIRROR),
        ],
    )
    .unless("--dry-run"),
    tool(
        "s3cmd s5cmd mc",
        &[
            row(Cloud, "rb, rm|del -r|--recursive, rm ... @pattern", BUCKET),
            row(Cloud, "sync|mirror --delete-removed|--delete|--remove", MIRROR),
        ],
    )
    .valued("-c --config --endpoint-url --profile")
    .unless("-n|--dry-run"),
    tool(
        "rclone",
        &[row(Cloud, "purge|delete *:*", BUCKET), row(Cloud, "sync * *:* !--backup-dir", MIRROR)],
    )
    .valued("--config --include --exclude --filter --min-age --transfers")
    .unless("-n|--dry-run")
    .uploads("copy|copyto|move|moveto * *:*, rcat")
    .downloads("cat")
    .reads("ls|lsd|lsl|lsf|lsjson|size|listremotes|about"),
    tool("b2", &[row(Cloud, "delete-bucket, bucket delete, rm -r|--recursive", BUCKET)])
        .unless("--dry-run"),
    tool(
        "doctl",
        &[
            row(Cloud, "databases|db|dbs delete|rm, databases|db|dbs db delete|rm", DATABASE),
            row(Cloud, "compute droplet|d|volume|snapshot delete|rm|d|del|rebuild", MACHINE),
            row(
                Cloud,
                "apps|app|projects|registry delete|rm, kubernetes|k8s|k cluster delete|rm, \
                 compute domain|load-balancer delete|rm",
                RESOURCE,
            ),
        ],
    )
    .valued("-t --access-token --context -o --output"),
    tool(
        "hcloud linode-cli vultr-cli scw openstack civo exo ibmcloud oci",
        &[row(
            Cloud,
            "... server*|instance*|linodes|volume*|database*|cluster*|kubernetes|bucket|\
             stack|project|bare-metal|compartment|autonomous-database \
             delete|destroy|terminate|rebuild|remove|rm, lke cluster-delete, \
             databases *-delete, os object bulk-delete",
            RESOURCE,
        )],
    )
    .unless("--dry-run"),
    tool(
        "fly flyctl",
        &[
            row(Cloud, "destroy, apps|app destroy|delete|remove|rm, orgs delete", APP)
                .preview("apps list"),
            row(Cloud, "volumes|volume|vol|v|machine|machines|m destroy|delete|remove|rm", MACHINE)
                .preview("volumes list"),
            row(Cloud, "postgres|pg|mpg|redis|storage destroy|delete", DATABASE),
        ],
    )
    .valued("-a --app -c --config -t --access-token")
    .reads("status|logs|version|releases, * list|ls|status|show"),
    tool(
        "heroku",
        &[
            row(Cloud, "destroy|apps:destroy|apps:delete|spaces:destroy|pipelines:destroy", APP)
                .preview("apps"),
            row(Cloud, "addons:destroy|addons:remove|pg:backups:delete", DATABASE)
                .preview("addons"),
            row(Database, "pg:reset|pg:backups:restore|pg:copy", RESET).preview("pg:info"),
        ],
    )
    .valued("-a --app -r --remote")
    .reads("apps|apps:info|logs|ps|releases|addons|pg:info"),
    tool(
        "vercel vc",
        &[row(
            Cloud,
            "remove|rm, project|projects|domains|domain rm|remove, blob store remove|rm",
            APP,
        )
        .preview("list")],
    )
    .valued("-t --token -S --scope --cwd")
    .reads("ls|list|inspect|logs|whoami"),
    tool("netlify ntl netlify-cli", &[row(Cloud, "sites:delete", APP).preview("sites:list")]),
    tool(
        "railway",
        &[
            row(Cloud, "delete|down, project|environment|env|service delete|rm|remove", APP)
                .preview("status"),
            row(Cloud, "volume|volumes delete|rm|remove", MACHINE).preview("volume list"),
        ],
    )
    .valued("-s --service -e --environment -p --project"),
    tool(
        "render koyeb dokku",
        &[row(Cloud, "app*|service*|database*|postgres|volume* delete, *:destroy", APP)],
    ),
    tool("kamal", &[row(Cloud, "remove, app|accessory remove", APP)])
        .valued("-d --destination -h --hosts"),
    tool(
        "wrangler",
        &[
            row(Cloud, "delete, pages project delete", APP),
            row(
                Cloud,
                "d1|vectorize|queues delete, kv namespace|bulk delete, \
                 kv:namespace|kv:bulk delete",
                DATABASE,
            ),
            row(Cloud, "r2 bucket delete", BUCKET).preview("r2 bucket list"),
        ],
    )
    .valued("-e --env -c --config --cwd --command --file")
    .unless("--dry-run"),
    tool(
        "firebase firebase-tools",
        &[
            row(
                Database,
                "firestore:delete -r|--recursive|--all-collections|--shallow, \
                 firestore:bulkdelete|database:remove",
                "delete a whole tree of documents",
            ),
            row(Cloud, "firestore:databases:delete", DATABASE),
            row(
                Cloud,
                "hosting:disable|hosting:sites:delete|functions:delete|\
                 apphosting:backends:delete",
                APP,
            ),
        ],
    )
    .valued("-P --project --token"),
    tool(
        "supabase",
        &[
            row(Database, "db reset", RESET).preview("migration list"),
            row(
                Volumes,
                "stop --no-backup",
                "remove the local database's volumes and the data in them",
            ),
            row(Cloud, "projects|branches delete", DATABASE).preview("projects list"),
            row(Cloud, "storage rm -r|--recursive", BUCKET),
        ],
    )
    .valued("--workdir --profile -o --output")
    .reads("status, * list"),
    tool(
        "neon neonctl",
        &[row(Cloud, "project*|branch*|database*|db delete, branch* reset", DATABASE)],
    )
    .valued("--project-id --api-key"),
    tool("pscale", &[row(Cloud, "database|db|branch|backup delete|rm", DATABASE)]).valued("--org"),
    tool("turso", &[row(Cloud, "db|group destroy", DATABASE).preview("db list")]),
    tool(
        "convex",
        &[row(
            Database,
            "import --replace|--replace-all",
            "replace the data in the deployment's tables",
        )],
    ),
    tool(
        "databricks",
        &[row(
            Cloud,
            "bundle destroy, catalogs|schemas|tables|volumes delete, \
             clusters permanent-delete, fs rm -r|--recursive",
            RESOURCE,
        )],
    )
    .valued("-p --profile -t --target"),
    tool("aws-nuke", &[row(Cloud, "--no-dry-run", ACCOUNT)]),
    tool("cloud-nuke", &[row(Cloud, "aws|gcp", ACCOUNT)]).unless("--dry-run|--list-resource-types"),
    tool("hdfs hadoop", &[row(Cloud, "dfs|fs -rm -r|-R, dfs|fs -rmr, namenode -format", BUCKET)])
        .word_options(),
    tool("dvc", &[row(Cloud, "destroy, gc", "delete stored versions of data")]).unless("--dry"),
    tool("runpodctl vastai", &[row(Cloud, "remove|destroy, pod delete", MACHINE)]),
    tool("mlflow", &[row(Cloud, "gc", "delete the runs in the bin for good")]),
    tool("eas eas-cli", &[row(Cloud, "channel:delete|branch:delete", APP)]),
    // Smaller hosts share a few ways to say it, so a new one needs only its name here.
    tool(
        "aliyun yc ovhcloud upctl cf platform upsun terminus avn upstash xata confluent snow \
         pinecone pc sanity contentful rosa temporal nats",
        &[row(
            Cloud,
            "... instance|server|cluster|database|db|redis|branch|index|dataset|space|service|\
             bucket|namespace|project|topic|stream delete|terminate|rm|purge, \
             delete cluster, object drop database|schema|table, \
             * DeleteInstance*|DeleteDBInstance|DeleteDisk, \
             delete-space|delete-org|delete-service|site:delete|env:wipe|environment:delete|\
             project:delete",
            RESOURCE,
        )],
    )
    .unless("--dry-run"),
    tool("modal", &[row(Cloud, "volume|environment delete", RESOURCE)]),
];
