//! Pushing and fetching.

use super::invocation::Git;
use super::{GitAction, Overwrite, Push, RemoteUpdate, perform};
use crate::eval::{Status, hole};
use crate::programs::options::Options;

const FETCH_VALUES: &str = "--depth --deepen --shallow-since --shallow-exclude -j --jobs -o \
    --server-option --upload-pack --filter --refmap -s --strategy -X --strategy-option";

pub(super) fn push(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-o --push-option --repo --receive-pack --exec");
    let (remote, given) = match options.operands.split_first() {
        Some((&remote, refspecs)) => (remote.to_owned(), refspecs),
        None => {
            (options.value("--repo").map_or_else(|| default_remote(git), str::to_owned), &[][..])
        }
    };
    let mut refspecs: Vec<String> = Vec::new();
    let mut words = given.iter();
    while let Some(&word) = words.next() {
        let tag = if word == "tag" { words.next() } else { None };
        refspecs.push(tag.map_or_else(|| word.to_owned(), |tag| format!("refs/tags/{tag}")));
    }
    if options.has("--all --branches") {
        refspecs.push("refs/heads/*".into());
    }
    if options.has("--tags") {
        refspecs.push("refs/tags/*".into());
    }
    let mirror = options.has("--m[irror]")
        || git.flag_setting(&format!("remote.{remote}.mirror")) == Some(true);
    if refspecs.is_empty() && !mirror {
        refspecs = default_refspecs(git, &remote);
    }
    let is_forced =
        options.has("-f --f[orce]") || refspecs.iter().any(|refspec| refspec.starts_with('+'));
    let mut updates: Vec<_> =
        refspecs.iter().flat_map(|refspec| updates_of(git, refspec)).collect();
    for update in &mut updates {
        update.source.take_if(|_| options.has("-d --de[lete]"));
    }
    perform(
        git,
        vec![GitAction::Push(Push { remote, updates, is_forced, mirror })],
        Status::Unknown,
    )
}

/// `git subtree push` sends a commit that it makes itself.
pub(super) fn subtree(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, "-P --prefix -m --message -b --branch --onto --annotate");
    let ["push", remote, refspec] = options.operands[..] else { return git.shell.opaque() };
    let target = refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches('+');
    push(git, &[remote.to_owned(), format!("{}:{target}", hole::UNKNOWN)])
}

fn default_remote(git: &Git) -> String {
    let of_branch = |key: &str| git.setting(&format!("branch.{}.{key}", git.branches().first()?));
    let remote = of_branch("pushRemote")
        .or_else(|| git.setting("remote.pushDefault"))
        .or_else(|| of_branch("remote"));
    remote.unwrap_or_else(|| "origin".to_owned())
}

/// What a push that names no branch sends, by git's config.
fn default_refspecs(git: &Git, remote: &str) -> Vec<String> {
    let key = format!("remote.{remote}.push");
    let own = git.own_setting(&key).map(|refspec| vec![refspec]);
    let configured = own.or_else(|| git.repo()?.settings(&key).ok());
    if let Some(refspecs) = configured.filter(|refspecs| !refspecs.is_empty()) {
        return refspecs;
    }
    let to_upstream =
        |branch: String| Some(format!("HEAD:{}", git.setting(&format!("branch.{branch}.merge"))?));
    match git.setting("push.default").as_deref() {
        Some("nothing") => Vec::new(),
        Some("matching") => vec![":".into()],
        Some("upstream" | "tracking") => {
            git.branches().into_iter().filter_map(to_upstream).collect()
        }
        _ => vec!["HEAD".into()],
    }
}

fn updates_of(git: &Git, refspec: &str) -> Vec<RemoteUpdate> {
    let refspec = refspec.trim_start_matches('+');
    let refspec = if refspec == ":" { "refs/heads/*" } else { refspec };
    let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
    let is_tag = |name: &str| {
        git.has_ref(&format!("refs/tags/{name}")) && !git.has_ref(&format!("refs/heads/{name}"))
    };
    let targets = match target {
        "HEAD" | "@" => {
            git.branches().iter().map(|branch| format!("refs/heads/{branch}")).collect()
        }
        _ if target.starts_with("refs/") => vec![target.to_owned()],
        _ if target.starts_with("heads/") || target.starts_with("tags/") => {
            vec![format!("refs/{target}")]
        }
        _ if is_tag(target) => vec![format!("refs/tags/{target}")],
        _ => vec![format!("refs/heads/{target}")],
    };
    let source = Some(source.to_owned()).filter(|source| !source.is_empty());
    targets.into_iter().map(|target| RemoteUpdate { source: source.clone(), target }).collect()
}

pub(super) fn fetch(git: &mut Git, args: &[String]) -> Status {
    let options = Options::parse(args, FETCH_VALUES);
    let mut actions = vec![GitAction::Fetch];
    if let Some((remote, refspecs)) =
        options.operands.split_first().filter(|_| !options.has("--dr[y-run]"))
    {
        for refspec in refspecs
            .iter()
            .filter(|refspec| refspec.starts_with('+') || options.has("-f --f[orce]"))
        {
            let Some((source, target)) = refspec.trim_start_matches('+').split_once(':') else {
                continue;
            };
            let [source, target] =
                [source, target].map(|name| name.trim_start_matches("refs/heads/"));
            let to = if *remote == "." { source.to_owned() } else { format!("{remote}/{source}") };
            actions.push(GitAction::SetRef {
                name: format!("refs/heads/{target}"),
                to,
                overwrite: Overwrite::UnlessCheckedOut,
            });
        }
    }
    perform(git, actions, Status::Unknown)
}

pub(super) fn pull(git: &mut Git, _args: &[String]) -> Status {
    perform(git, vec![GitAction::Fetch], Status::Unknown)
}
