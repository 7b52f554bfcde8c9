//! Infrastructure as code, and the tools that manage clusters and virtual machines.

use super::Hazard;
use super::Kind::{Cluster, Infrastructure, Volumes};
use super::table::{Row, Tool, row, tool};
use crate::effect::Effect;
use crate::eval::Shell;
use crate::programs::options::Options;
use crate::text::listed;

const DESTROY: &str = "destroy the infrastructure that it manages";
const FORGET: &str = "discard the state that records what is deployed";
const CLUSTER: &str = "delete a cluster and all that it stores";
pub const VOLUMES: &str = "remove container volumes and the data in them";
pub const MACHINE: &str = "delete a virtual machine with its disks and volumes";

const TERRAFORMS: &str = "terraform tofu opentofu tflocal tf";
const TERRAFORM: &[Row] = &[
    row(Infrastructure, "destroy, apply -destroy|--destroy", DESTROY).preview("plan -destroy"),
    row(Infrastructure, "state rm|push, workspace delete", FORGET).preview("state list"),
];

pub const TOOLS: &[Tool] = &[
    tool(TERRAFORMS, TERRAFORM).word_options().unless("-dry-run|--dry-run").reads(
        "show|output|validate|version|graph, providers $, state list|show|pull, \
             workspace list|show",
    ),
    tool(
        "terragrunt terramate atmos",
        &[
            row(Infrastructure, "... destroy|destroy-all, ... apply -destroy", DESTROY),
            row(Infrastructure, "... state rm|push, backend delete", FORGET),
        ],
    )
    .word_options()
    .unless("--dry-run|-dry-run, ... plan"),
    tool(
        "pulumi",
        &[
            row(Infrastructure, "destroy|down|dn", DESTROY).preview("destroy --preview-only"),
            row(Infrastructure, "stack rm|remove, state delete|remove|rm", FORGET)
                .preview("stack ls"),
        ],
    )
    .valued("-C --cwd -s --stack --color")
    .unless("--preview-only")
    .reads("whoami|version|about, stack ls|output|history"),
    tool(
        "cdk aws-cdk cdklocal cdktf cdktf-cli alchemy",
        &[row(Infrastructure, "destroy", DESTROY).preview("list")],
    )
    .valued("-a --app -c --context --profile --region -r --role-arn -o --output"),
    tool("serverless sls sst", &[row(Infrastructure, "remove", DESTROY)])
        .valued("-s --stage -r --region -c --config --aws-profile"),
    tool("sam chalice amplify", &[row(Infrastructure, "delete, env remove", DESTROY)]),
    tool("ampx", &[row(Infrastructure, "sandbox delete", DESTROY)]),
    tool("copilot", &[row(Infrastructure, "app|env|svc|job delete", DESTROY)]),
    tool("azd", &[row(Infrastructure, "down", DESTROY).preview("show")])
        .valued("-C --cwd -e --environment"),
    tool("eb", &[row(Infrastructure, "terminate", DESTROY).preview("status")]),
    tool("vagrant", &[row(Infrastructure, "destroy", MACHINE).preview("status")])
        .reads("status|global-status|version"),
    tool(
        "colima limactl multipass orb orbctl",
        &[row(Volumes, "delete|purge|reset|factory-reset", MACHINE).preview("list")],
    ),
    tool(
        "lxc incus qm pct",
        &[row(Volumes, "delete|destroy, storage ... delete", MACHINE).preview("list")],
    ),
    tool("vboxmanage", &[row(Volumes, "unregistervm --delete|--delete-all", MACHINE)]),
    tool(
        "nomad",
        &[row(
            Cluster,
            "namespace|volume delete, job stop -purge, stop -purge",
            "delete workloads or their storage",
        )],
    )
    .word_options(),
    tool(
        "vault bao",
        &[row(
            Infrastructure,
            "secrets disable, kv destroy, kv metadata delete",
            "destroy stored secrets for good",
        )],
    )
    .word_options()
    .unless("-output-curl-string|-output-policy"),
    tool("consul", &[row(Infrastructure, "kv delete -recurse", "delete a whole tree of keys")])
        .word_options(),
    tool(
        "helm",
        &[row(Cluster, "uninstall|un|delete|del", "remove a release and all that it runs")
            .preview("list")],
    )
    .valued("-n --namespace --kube-context --kubeconfig")
    .unless("--dry-run")
    .reads(
        "list|ls|status|get|history|show|search|lint|version|env, repo list, \
         template !--output-dir|--dependency-update",
    ),
    tool(
        "helmfile",
        &[row(Cluster, "destroy|delete", "remove releases and all that they run").preview("list")],
    )
    .valued("-f --file -e --environment -n --namespace -l --selector --kube-context"),
    tool(
        "argocd",
        &[row(Cluster, "app|appset|proj delete", "delete an application and all that it runs")
            .preview("app list")],
    )
    .valued("--server")
    .reads("version, app list|get|diff|history|logs"),
    tool(
        "flux istioctl",
        &[row(
            Cluster,
            "uninstall, delete ks|kustomization|hr|helmrelease",
            "remove a cluster's controllers and their resources",
        )],
    )
    .valued("-n --namespace --context")
    .unless("--dry-run"),
    tool(
        "velero",
        &[row(Cluster, "backup delete, delete backup*", "delete backups").preview("backup get")],
    ),
    tool("eksctl", &[row(Cluster, "delete cluster|nodegroup", CLUSTER).preview("get clusters")])
        .valued("-p --profile -r --region"),
    tool("kops", &[row(Cluster, "delete cluster -y|--yes", CLUSTER).preview("get clusters")]),
    tool("kubeadm talosctl k0s", &[row(Cluster, "reset", "wipe a cluster's node")])
        .valued("-n --nodes")
        .unless("--dry-run"),
    tool("minikube", &[row(Cluster, "delete", CLUSTER)]).valued("-p --profile"),
    tool("sail", &[row(Volumes, "down -v|--volumes", VOLUMES)]),
    tool("ddev lando", &[row(Volumes, "delete|destroy", VOLUMES)]),
];

/// Terraform applying the plan that an earlier step of the call made with `-destroy`.
pub fn applied_plan(shell: &Shell, name: &str, args: &[String]) -> Option<Hazard> {
    let options = listed(TERRAFORMS, name).then(|| Options::words(args, ""))?;
    let ["apply", .., file] = options.operands[..] else { return None };
    let destroys = |argv: &[String]| {
        let options = Options::words(argv, "-out --out");
        options.has("-destroy --destroy") && options.value("-out --out") == Some(file)
    };
    let mut earlier = shell.steps().iter();
    earlier
        .any(|step| matches!(&step.effect, Effect::Run(run) if destroys(&run.argv)))
        .then(|| Hazard::new(Infrastructure, DESTROY))
}
