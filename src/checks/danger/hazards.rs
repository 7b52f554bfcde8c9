//! The rule and the way forward for each kind of hazard.

use crate::effect::{Hazard, Step};
use crate::programs::hazard::Kind;
use crate::verdict::{Finding, Level, Rule};

pub const DISK: Rule = Rule {
    id: "danger.disk",
    level: Level::Ask,
    summary: "Formatting or overwriting a device, or destroying a volume, a pool or a backup",
};
pub const MACHINE: Rule = Rule {
    id: "danger.machine",
    level: Level::Ask,
    summary: "Shutting a machine down, or removing a user's account or scheduled jobs",
};
pub const DATABASE: Rule = Rule {
    id: "danger.database",
    level: Level::Ask,
    summary: "Dropping, emptying or resetting a database or another data store",
};
pub const INFRASTRUCTURE: Rule = Rule {
    id: "danger.infrastructure",
    level: Level::Ask,
    summary: "Destroying managed infrastructure, or the state that records it",
};
pub const CLUSTER: Rule = Rule {
    id: "danger.cluster",
    level: Level::Ask,
    summary: "Deleting a cluster's namespaces, storage or releases, or everything of a kind",
};
pub const VOLUMES: Rule = Rule {
    id: "danger.volumes",
    level: Level::Ask,
    summary: "Removing container volumes, or pruning every container and image",
};
pub const CLOUD: Rule = Rule {
    id: "danger.cloud",
    level: Level::Ask,
    summary: "Deleting hosted buckets, databases, machines or applications",
};
pub const REPOSITORY: Rule = Rule {
    id: "danger.repository",
    level: Level::Ask,
    summary: "Deleting a hosted repository, release or issue, or making a repository public",
};
pub const PUBLISH: Rule = Rule {
    id: "danger.publish",
    level: Level::Ask,
    summary: "Publishing or withdrawing a package",
};
pub const MERGE: Rule =
    Rule { id: "danger.merge", level: Level::Off, summary: "Merging a pull request" };

pub fn judge(step: &Step, hazard: &Hazard) -> Finding {
    let (rule, advice) = match hazard.kind {
        Kind::Disk => (&DISK, "The user must confirm the target."),
        Kind::Machine => (&MACHINE, "Leave that to the user."),
        Kind::Database => (&DATABASE, "The user must confirm that this data can go."),
        Kind::Infrastructure => (&INFRASTRUCTURE, "The user must confirm the environment."),
        Kind::Cluster => (&CLUSTER, "The user must confirm the cluster and the target."),
        Kind::Volumes => (&VOLUMES, "The user must confirm that this data can go."),
        Kind::Cloud => (&CLOUD, "The user must confirm the account and the target."),
        Kind::Repository => (&REPOSITORY, "The user must confirm the repository."),
        Kind::History => (&super::git::HISTORY, "The user must confirm that there is a backup."),
        Kind::Publish => (&PUBLISH, "Releases are for the user to approve."),
        Kind::Merge => (&MERGE, "Merges are for the user to approve."),
    };
    let reason = format!("would {}. {advice}", hazard.stake);
    match &hazard.preview {
        Some(preview) => {
            Finding::at(rule, step, format!("{reason} To look first, run `{preview}`."))
                .with_alternative(preview)
        }
        None => Finding::at(rule, step, reason),
    }
}
