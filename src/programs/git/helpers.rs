//! The pagers, editors and transports that the call itself tells git to start.

use super::invocation::Git;
use crate::programs::options::Options;

const SETTINGS: &str = "core.pager core.editor sequence.editor core.sshcommand core.fsmonitor \
    diff.external";
const VARIABLES: &str = "GIT_PAGER PAGER GIT_EDITOR EDITOR GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND \
    GIT_EXTERNAL_DIFF";

/// Whether git needs one depends on much that is not known, so each may run.
pub(super) fn run(git: &mut Git, command: &[String]) {
    let mut lines: Vec<_> = SETTINGS.split(' ').filter_map(|key| git.own_setting(key)).collect();
    lines.extend(VARIABLES.split(' ').filter_map(|name| git.shell.own_var(name)));
    if command.first().is_some_and(|name| name == "difftool") {
        lines.extend(Options::parse(command, "-x --extcmd").value("-x --extcmd").map(Into::into));
    }
    for line in lines.iter().filter(|line| !matches!(line.as_str(), "" | "cat")) {
        // Git adds the name of a file of its own.
        let code = format!("{line} /dev/null");
        git.shell.in_background(|shell| {
            shell
                .with_stdin("", |shell| shell.in_script("git", |shell| shell.run_shell(&code, &[])))
        });
    }
}
