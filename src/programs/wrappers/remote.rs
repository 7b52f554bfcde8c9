//! Commands that run on another machine or in a container.

use std::path::PathBuf;

use crate::eval::{Shell, Status, hole};
use crate::os;
use crate::programs::builtins::variables::export_assignment;
use crate::programs::options::Options;

const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const CONTAINER_VALUED: &str = "-e --env --env-file -u --user -w --workdir -v --volume --mount \
    -p --publish --name --network --net --entrypoint -l --label --platform -m --memory --cpus \
    -h --hostname --add-host --cap-add --cap-drop --device --gpus --restart --pull --tmpfs \
    --security-opt --shm-size --ulimit --link --volumes-from --index --detach-keys --pid --ipc \
    --log-driver --dns --expose --group-add --userns --health-cmd -c --container -n --namespace \
    --context --kubeconfig --image";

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

/// The `exec` or `run` of Docker, Podman, Compose or kubectl, given the arguments after that word.
pub fn container(shell: &mut Shell, args: &[String]) -> Status {
    let (options, rest) = Options::leading(args, CONTAINER_VALUED);
    let Some((name, rest)) = rest.split_first() else { return Status::Unknown };
    // kubectl takes options after the pod's name too.
    let separator = rest.iter().position(|arg| arg == "--").filter(|_| rest[0].starts_with('-'));
    let mut command = rest[separator.map_or(0, |at| at + 1)..].to_vec();
    command.splice(..0, options.value("--entrypoint").map(str::to_owned));
    let folder =
        options.value("-w --workdir").map_or_else(|| format!("/{}", hole::UNKNOWN), str::to_owned);
    let stdin = shell.stdin();
    let stdin = shell.reveal(&stdin).into_owned();
    // It may write to whatever of this machine's it has mounted.
    shell.emit(crate::effect::Effect::Opaque);
    shell.with_stdin(&stdin, |shell| {
        shell.on_host(name, &PathBuf::from("/").join(os::to_path(&folder)), |shell| {
            for assignment in options.values("-e --env") {
                export_assignment(shell, assignment);
            }
            shell.run(&command)
        })
    })
}
