//! Commands that run on another machine or in a container.

use std::path::PathBuf;

use crate::effect::Effect;
use crate::eval::{Shell, Status, hole};
use crate::os;
use crate::programs::builtins::variables::export_assignment;
use crate::programs::options::Options;
use crate::programs::text::input;

const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const CONTAINER_VALUED: &str = "-e --env --env-file -u --user -w --workdir -v --volume --mount \
    -p --publish --name --network --net --entrypoint -l --label --platform -m --memory --cpus \
    -h --hostname --add-host --cap-add --cap-drop --device --gpus --restart --pull --tmpfs \
    --security-opt --shm-size --ulimit --link --volumes-from --index --detach-keys --pid --ipc \
    --log-driver --dns --expose --group-add --userns --health-cmd -c --container -n --namespace \
    --context --kubeconfig --image";

/// Images that start a tool, and give it the arguments.
const ENTRY_POINTS: [(&str, &str); 6] = [
    ("terraform", "terraform"),
    ("opentofu", "tofu"),
    ("aws-cli", "aws"),
    ("kubectl", "kubectl"),
    ("helm", "helm"),
    ("flyway", "flyway"),
];

pub(super) fn ssh(shell: &mut Shell, args: &[String]) -> Status {
    let (before, rest) = Options::leading(args, SSH_VALUED);
    let Some((host, rest)) = rest.split_first() else { return Status::Unknown };
    let (after, command) = Options::leading(rest, SSH_VALUED);
    if before.has("-N -G -O") || after.has("-N") {
        return Status::Unknown;
    }
    let stdin = shell.stdin();
    let code = if command.is_empty() { stdin.clone() } else { command.join(" ") };
    // What is local must be read before we leave.
    let (code, stdin) = (shell.reveal(&code).into_owned(), shell.reveal(&stdin).into_owned());
    shell.upload(&stdin);
    let (host, home) = (host.rsplit('@').next().unwrap_or(host), shell.cx.home.clone());
    shell
        .with_stdin(&stdin, |shell| shell.on_host(host, &home, |shell| shell.run_shell(&code, &[])))
}

/// An ad hoc command, on the machines that a pattern names.
pub(super) fn ansible(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-a --args -m --module-name -i --inventory -u -e -l -f");
    let module = options.value("-m --module-name").unwrap_or("command");
    let runs = ["command", "shell", "raw"].iter().any(|name| module.ends_with(name));
    if let (Some(host), Some(code)) = (options.operands.first(), options.value("-a --args"))
        && runs
        && !options.has("-C --check")
    {
        shell.on_host(host, &shell.cx.home.clone(), |shell| shell.run_shell(code, &[]));
    }
    shell.opaque()
}

/// The `exec` or `run` of Docker, Podman, Compose or kubectl, given the arguments after that word.
pub fn container(shell: &mut Shell, args: &[String]) -> Status {
    let (options, rest) = Options::leading(args, CONTAINER_VALUED);
    let Some((name, rest)) = rest.split_first() else { return Status::Unknown };
    // kubectl takes options after the pod's name too.
    let separator = rest.iter().position(|arg| arg == "--").filter(|_| rest[0].starts_with('-'));
    let mut command = rest[separator.map_or(0, |at| at + 1)..].to_vec();
    let image = name.rsplit_once('/').and_then(|(_, last)| last.split([':', '@']).next());
    let own =
        ENTRY_POINTS.iter().find(|(listed, _)| image == Some(listed)).map(|(_, program)| *program);
    let own = own.filter(|program| command.first().is_some_and(|first| first != program));
    command.splice(..0, options.value("--entrypoint").or(own).map(str::to_owned));
    let folder =
        options.value("-w --workdir").map_or_else(|| format!("/{}", hole::UNKNOWN), str::to_owned);
    let stdin = shell.stdin();
    let stdin = shell.reveal(&stdin).into_owned();
    // It may write to whatever of this machine's it has mounted.
    shell.emit(Effect::Opaque);
    let env_files = input(shell, &options.values("--env-file"));
    let first_step = shell.steps().len();
    let status = shell.with_stdin(&stdin, |shell| {
        shell.on_host(name, &PathBuf::from("/").join(os::to_path(&folder)), |shell| {
            shell.load_env(&env_files);
            for assignment in options.values("-e --env") {
                export_assignment(shell, assignment);
            }
            shell.run(&command)
        })
    });
    delete_through_mounts(shell, &options, first_step);
    status
}

/// What the steps from `first_step` on delete in a bind mount is deleted on this machine.
fn delete_through_mounts(shell: &mut Shell, options: &Options, first_step: usize) {
    let mounts: Vec<_> =
        options.values("-v --volume --mount").into_iter().filter_map(bind_mount).collect();
    let mut deleted = Vec::new();
    for step in &shell.steps()[first_step..] {
        let Effect::Delete { path, recursive, .. } = &step.effect else { continue };
        let local = |(outside, inside): &(&str, &str)| {
            Some(format!("{outside}/{}", os::to_text(path.strip_prefix(inside).ok()?)))
        };
        deleted.extend(mounts.iter().rev().find_map(local).map(|path| (path, *recursive)));
    }
    for (path, recursive) in deleted {
        shell.glob(&path, &path).iter().for_each(|path| shell.delete(path, recursive));
    }
}

/// A folder of this machine's and its place in the container, if it is mounted for writing.
fn bind_mount(mount: &str) -> Option<(&str, &str)> {
    let fields: Vec<_> = mount.split([':', ',']).collect();
    let named = |keys: &[&str]| {
        fields
            .iter()
            .filter_map(|field| field.split_once('='))
            .find(|(key, _)| keys.contains(key))
            .map(|(_, value)| value)
    };
    let by_name = named(&["src", "source"]).zip(named(&["dst", "target", "destination"]));
    let (outside, inside) = by_name.or(Some((*fields.first()?, *fields.get(1)?)))?;
    let is_read_only = fields.iter().any(|field| matches!(*field, "ro" | "readonly"));
    (outside.starts_with(['/', '.']) && !is_read_only).then_some((outside, inside))
}
