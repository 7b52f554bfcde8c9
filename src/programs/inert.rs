//! Programs that change no file, and print none.

use super::Model;
use super::options::Options;
use crate::eval::{Shell, Status, hole};
use crate::{os, text};

pub(super) fn find(name: &str) -> Option<Model> {
    Some(match name {
        "which" | "whence" => locate,
        "date" => date,
        "printenv" => printenv,
        "bc" | "cal" | "clear" | "cloc" | "compgen" | "df" | "dig" | "dirs" | "dmesg" | "du"
        | "dust" | "expr" | "factor" | "file" | "free" | "fuser" | "getconf" | "getent"
        | "groups" | "help" | "history" | "host" | "hostname" | "htop" | "id" | "ifconfig"
        | "info" | "iostat" | "jobs" | "journalctl" | "kill" | "killall" | "last" | "ldd"
        | "locale" | "locate" | "logname" | "lsb_release" | "lsblk" | "lscpu" | "lsof"
        | "lspci" | "lsusb" | "man" | "mdfind" | "mdls" | "netstat" | "nm" | "nproc"
        | "nslookup" | "nvidia-smi" | "objdump" | "otool" | "pg_isready" | "pgrep" | "pidof"
        | "ping" | "pkill" | "ps" | "pstree" | "readelf" | "scc" | "shellcheck" | "ss" | "stat"
        | "sw_vers" | "sync" | "system_profiler" | "tldr" | "tokei" | "top" | "tput"
        | "traceroute" | "tree" | "tty" | "type" | "uname" | "uptime" | "uuidgen" | "vm_stat"
        | "vmstat" | "w" | "wait" | "whatis" | "whereis" | "who" | "whoami" | "whois" | "yes" => {
            report
        }
        _ => return None,
    })
}

/// Any program that changes nothing, and from whose output nothing of a file can be had back.
pub(super) fn report(shell: &mut Shell, _args: &[String]) -> Status {
    shell.report()
}

/// Commands that print where a tool keeps its cache.
const CACHE_QUERIES: &[(&str, &str)] = &[
    ("brew", "--cache"),
    ("go", "env GOCACHE"),
    ("go", "env GOMODCACHE"),
    ("npm pnpm", "config get cache"),
    ("pip pip3 uv yarn", "cache dir"),
    ("pnpm", "store path"),
    ("poetry composer", "config cache-dir"),
];

/// Answers such a command with a folder of the same nature, which is all that a deletion needs.
pub fn cache_folder(shell: &mut Shell, args: &[String]) -> Option<Status> {
    let name = shell.program();
    let is_asked =
        |(names, query): &&(&str, &str)| query.split(' ').eq(args) && text::listed(names, &name);
    CACHE_QUERIES.iter().find(is_asked)?;
    shell.print(&format!("{}\n", os::to_text(shell.cx.home.join(".cache").join(&*name))));
    Some(Status::Ok)
}

/// Prints a path that still names the program, so that `$(which rm)` is `rm`.
pub(super) fn locate(shell: &mut Shell, args: &[String]) -> Status {
    for name in Options::parse(args, "").operands {
        shell.print(&format!("/usr/bin/{name}\n"));
    }
    Status::Unknown
}

/// A name with today's date in it is worked out, or it would stand for every name like it.
fn date(shell: &mut Shell, args: &[String]) -> Status {
    let options = Options::parse(args, "-d --date -v -r -f");
    let format = options.operands.iter().find_map(|operand| operand.strip_prefix('+'));
    let format = format.filter(|_| !options.has("-d --date -v -r -f"));
    shell.listing("", |_| {
        let text = format.and_then(|format| {
            jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::now()).ok()
        });
        text.unwrap_or_else(hole::unknown) + "\n"
    });
    Status::Ok
}

pub(super) fn printenv(shell: &mut Shell, args: &[String]) -> Status {
    let names = Options::parse(args, "").operands;
    if names.is_empty() {
        shell.print(&(shell.variables_as_text() + &hole::unknown()));
    }
    for name in names {
        shell.print(&(shell.var(name).unwrap_or_default() + "\n"));
    }
    Status::Unknown
}
