//! Docker, Compose and kubectl, whose arguments need more than a table.

use super::Kind::{Cluster, Volumes};
use super::infrastructure::{MACHINE, VOLUMES};
use super::table::{Tool, matches, row, tool};
use super::{Hazard, emit, vaults};
use crate::eval::{Shell, Status, hole};
use crate::programs::files::base_name;
use crate::programs::options::Options;
use crate::programs::wrappers;
use crate::text::listed;

const KUBECTL_VALUED: &str = "-n --namespace --context --cluster --kubeconfig --user -s --server \
    --token --as --as-group --request-timeout -v -l --selector --field-selector -o \
    --output -f --filename -k --kustomize --grace-period --timeout -c --container";

const DOCKER_VALUED: &str = "-H --host -c --context --config -l --log-level --connection --url -n \
    --namespace";
const COMPOSE_VALUED: &str = "-f --file -p --project-name --profile --env-file \
    --project-directory --ansi --progress --parallel -t --timeout --rmi";

const KUBECTL: Tool = tool(
    "kubectl oc kubecolor k",
    &[
        row(
            Cluster,
            "delete ns|namespace|namespaces|project|projects",
            "delete a namespace and everything in it",
        )
        .preview("get namespaces"),
        row(
            Cluster,
            "delete pvc|pvcs|pv|pvs|persistentvolume*|volumesnapshot*",
            "delete storage and the data on it",
        )
        .preview("get pvc,pv"),
        row(
            Cluster,
            "delete crd|crds|customresourcedefinition*",
            "delete a resource type and every object of it",
        )
        .preview("get crds"),
        row(Cluster, "delete sts|statefulset*", "delete a workload that holds data")
            .preview("get sts,pvc"),
        row(Cluster, "delete no|node|nodes", "remove a node and all that runs on it")
            .preview("get nodes"),
        row(Cluster, "apply --prune --all", "delete every object that the manifests leave out")
            .preview("get all"),
        row(Cluster, "delete --all|-A|--all-namespaces, delete all", "delete everything of a kind")
            .preview("get all"),
    ],
)
.valued(KUBECTL_VALUED)
.unless("--dry-run, delete po|pod|pods --field-selector=status.phase*")
.reads(
    "get|describe|logs|top|explain|version|api-resources|api-versions|events|wait|\
     diff|status, cluster-info $, auth can-i|whoami, \
     config view|current-context|get-*, rollout status|history",
);

const DOCKER: Tool = tool(
    "docker podman nerdctl finch",
    &[
        row(Volumes, "volume rm|remove|prune, system prune --volumes", VOLUMES)
            .preview("volume ls"),
        row(Volumes, "system prune -a|--all", "remove every stopped container and unused image")
            .preview("system df"),
        row(Volumes, "system reset", "remove every container, image and volume")
            .preview("system df"),
        row(Volumes, "machine rm|reset", MACHINE).preview("volume ls"),
        row(Cluster, "stack rm|remove|down", "remove a stack and all its services")
            .preview("stack ls"),
    ],
)
.valued(DOCKER_VALUED)
.unless("--dry-run")
.reads(
    "ps|images|logs|inspect|info|version|stats|top|port|history|search|events|diff|\
     pull, container|image|volume|network|context|service|stack|node|manifest|\
     buildx|machine ls|list|ps|inspect|logs|show|history, system df|info",
);

const COMPOSE: Tool = tool(
    "docker-compose podman-compose",
    &[row(Volumes, "down -v|--volumes|--volume", VOLUMES).preview("ps")],
)
.valued(COMPOSE_VALUED)
.unless("--dry-run")
.reads("ps|ls|logs|images|top|port|version|events|stats|pull, config !-o|--output");

pub fn run(shell: &mut Shell, name: &str, args: &[String]) -> Option<Status> {
    match name {
        "k3s" | "k0s" | "microk8s" | "minikube" if args.first()? == "kubectl" => {
            let args = &args[1 + usize::from(args.get(1)? == "--")..];
            run(shell, "kubectl", args)
        }
        _ => {
            let tool =
                [&DOCKER, &COMPOSE, &KUBECTL].into_iter().find(|tool| listed(tool.names, name))?;
            Some(subcommand(shell, tool, name, args))
        }
    }
}

fn subcommand(shell: &mut Shell, tool: &Tool, program: &str, args: &[String]) -> Status {
    match Options::leading(args, tool.valued).1 {
        [verb, rest @ ..] if verb == "compose" && tool.names == DOCKER.names => {
            return subcommand(shell, &COMPOSE, &format!("{program} compose"), rest);
        }
        [verb, rest @ ..] if listed("exec run rsh", verb) => {
            return wrappers::container(shell, rest);
        }
        [noun, verb, rest @ ..] if noun == "container" && listed("exec run", verb) => {
            return wrappers::container(shell, rest);
        }
        _ => {}
    }
    let options = tool.options(args);
    if tool.names == COMPOSE.names {
        vaults::print_compose_config(shell, &options);
    }
    let hazard = if tool.names == KUBECTL.names && matches("delete, replace --force", &options) {
        deletion(shell, program, args, &options)
    } else {
        tool.hazard(program, args, &options)
    };
    emit(shell, hazard);
    if let ["get", kinds] = options.operands[..]
        && options.value("-o --output") == Some("name")
    {
        kinds.split(',').for_each(|kind| shell.print(&format!("{kind}/{}\n", hole::UNKNOWN)));
        return Status::Unknown;
    }
    if tool.only_reads(args, &options) { shell.report() } else { shell.opaque() }
}

/// Judges `kubectl delete` once for each kind of object, however that is named: `a,b NAME`,
/// `a/NAME b/NAME`, in a manifest, or by the name of one that cannot be read.
fn deletion(
    shell: &mut Shell,
    program: &str,
    args: &[String],
    options: &Options,
) -> Option<Hazard> {
    let files = options.values("-f --filename -k --kustomize");
    let is_folder =
        |shell: &Shell, file: &str| file.ends_with('/') || shell.world.is_folder(&shell.path(file));
    let manifests: Vec<_> = files.iter().map(|file| shell.read_operand(file)).collect();
    let manifests = shell.reveal(&manifests.join("\n")).into_owned();
    let is_unread = hole::has_holes(&manifests) && !manifests.contains("kind:");
    // What Kustomize or Helm pipes in is a whole application.
    let is_bulk = options.has("-k --kustomize")
        || files.iter().any(|file| {
            is_folder(shell, file) || *file == "-" && is_unread && options.operands[0] == "delete"
        });
    let hinted =
        files.iter().filter(|_| is_unread).flat_map(|file| base_name(file).split(['-', '_']));
    let declared = manifests.lines().filter_map(|line| line.strip_prefix("kind:"));

    let objects = &options.operands[1..];
    let first = objects.first().into_iter().flat_map(|first| first.split(','));
    let prefixed = objects.iter().copied().filter(|object| object.contains('/'));
    first.chain(prefixed).chain(declared).chain(hinted).chain(is_bulk.then_some("all")).find_map(
        |object| {
            let kind = object.trim_matches([' ', '\r', '"', '\'']).split(['/', '.']).next()?;
            KUBECTL.hazard(
                program,
                args,
                &Options { operands: vec!["delete", kind], ..options.clone() },
            )
        },
    )
}
