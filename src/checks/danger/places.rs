//! The folders and files that a machine or its owner cannot do without. Known by name alone, so
//! the answer is the same on Linux, macOS and Windows, whatever exists here.

use std::path::Path;

use crate::context::Context;
use crate::os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Root,
    System,
    Home,
    Keys,
    AboveProject,
    /// A system folder that holds only what can be thrown away.
    Scratch,
    /// One program's part of a system folder.
    Installed,
    Personal,
    /// A file without which nobody can boot or log in.
    VitalFile,
    /// A file that is fine to add, edit or rename, but not to lose.
    KeptFile,
}

impl Place {
    /// Whether nobody could want it gone.
    pub fn is_vital(self) -> bool {
        matches!(self, Self::Root | Self::System | Self::Home | Self::Keys | Self::AboveProject)
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Root => "the top of a file system",
            Self::System | Self::Scratch => "a system folder",
            Self::Home => "a home folder",
            Self::Keys => "which holds the SSH keys",
            Self::AboveProject => "which holds this project",
            Self::Installed => "which the system or a service depends on",
            Self::Personal => "which holds personal files or settings",
            Self::VitalFile => "which is needed to boot or log in",
            Self::KeptFile => "which no repository holds a copy of",
        }
    }
}

/// Globs of canonical names, in which `~` is anyone's home folder. The first that matches counts.
const PLACES: &[(&str, Place)] = &[
    ("{/,?:,/volumes/*}", Place::Root),
    ("~", Place::Home),
    ("~/.ssh", Place::Keys),
    ("{/tmp,/var/{tmp,cache,folders}}", Place::Scratch),
    (
        "/{bin,boot,dev,etc,home,lib,lib32,lib64,libx32,media,mnt,nix,opt,proc,run,\
         sbin,snap,srv,sys,usr,var}",
        Place::System,
    ),
    ("/{applications,library,private,system,users,volumes}", Place::System),
    ("/usr/{bin,include,lib,lib32,lib64,libexec,local,sbin,share}", Place::System),
    ("{/var/lib,/var/db,/nix/store,/boot/efi,/system/*,/system/library/*}", Place::System),
    (
        "?:/{windows,windows/system32,windows/syswow64,users,programdata,program files*}",
        Place::System,
    ),
    (
        "{/{bin,sbin,usr/bin,usr/sbin}/*,/{lib,lib64,usr/lib}/**/{libc.so,ld-linux}*}",
        Place::KeptFile,
    ),
    (
        "~/.{bashrc,bash_profile,profile,zshrc,zshenv,zprofile,gitconfig,claude.json}",
        Place::KeptFile,
    ),
    ("~/{.ssh/{id_*,config,authorized_keys},.aws/credentials,.kube/config}", Place::KeptFile),
    ("{/var/lib/{apt,yum,dnf},/mnt/{tmp,cache,scratch}}", Place::Scratch),
    ("{/data,/backup,/backups,/mnt/*}", Place::Installed),
    (
        "{/etc/*,/boot/*,/lib/*,/usr/lib/*,/var/*,/var/lib/*,/library/*,/opt/homebrew}",
        Place::Installed,
    ),
    ("/{usr/local,opt/homebrew}/var{,/{postgres*,mysql,mongodb}}", Place::Installed),
    ("/usr/local/{bin,cellar,etc,lib,share,var}", Place::Installed),
    (
        "{/var/lib/{postgresql,pgsql,mysql}/**,/var/lib/docker/volumes{,/*,/*/_data},\
         /etc/systemd/system}",
        Place::Installed,
    ),
    (
        "~/{desktop,documents,downloads,\
         movies,music,pictures,videos,library,appdata,dropbox,onedrive}",
        Place::Personal,
    ),
    ("~/{.aws,.claude,.config,.gnupg,.kube,.local,.local/share,.password-store}", Place::Personal),
    ("~/{appdata/{local,roaming},library/mobile documents/com~apple~clouddocs}", Place::Personal),
    ("~/library/{application support,keychains,mobile documents,preferences}", Place::Personal),
];

const VITAL_FILES: &str = "{/etc/{passwd,shadow,group,gshadow,sudoers,sudoers.d/*,fstab,crypttab},\
    /boot/{vmlinuz*,initr*,grub*/grub.cfg},/proc/sysrq-trigger,\
    /{bin,sbin,usr/bin}/{sh,bash,sudo,init}}";

/// No vital place or file lies deeper, which spares most of a project's paths the globs.
const MOST_VITAL_DEPTH: usize = 3;

/// Names the places around one call.
pub struct Places {
    home: String,
    projects: [String; 2],
}

impl Places {
    pub fn new(cx: &Context) -> Self {
        let projects = [&cx.project.root, &cx.project.main_checkout].map(|root| canonical(root));
        Self { home: canonical(&cx.home), projects }
    }

    /// What `path` is. On another machine, our project is not there.
    pub fn of(&self, path: &Path, is_local: bool) -> Option<Place> {
        let full = canonical(path);
        let in_home = below(&full, &self.home).or_else(|| below_any_home(&full));
        let name = in_home.map_or_else(|| full.clone(), |rest| format!("~{rest}"));
        let is_own = is_local && self.projects.iter().any(|root| self.is_own(&full, root));
        let holds = |inner: &String| below(inner, &full).is_some_and(|rest| !rest.is_empty());
        let is_deep = name.matches('/').count() > MOST_VITAL_DEPTH - usize::from(in_home.is_some());
        if is_own && is_deep && !self.projects.iter().chain([&self.home]).any(holds) {
            return None;
        }
        if fast_glob::glob_match(VITAL_FILES, &name) {
            return Some(Place::VitalFile);
        }
        let listed = PLACES.iter().find(|(glob, _)| fast_glob::glob_match(glob, &name));
        let listed = listed.map(|&(_, place)| place);
        if listed.is_some_and(Place::is_vital) {
            return listed;
        }
        if !is_local {
            // `loss` cannot look there, and a folder such as /data is usually a volume.
            return listed.or((full.rfind('/') == Some(0)).then_some(Place::Installed));
        }
        if holds(&self.projects[0]) && full != self.projects[1] || holds(&self.projects[1]) {
            Some(Place::AboveProject)
        } else if holds(&self.home) {
            Some(Place::Home)
        } else {
            // A project in /var/www is the business of `loss`.
            listed.filter(|_| !is_own)
        }
    }

    fn is_own(&self, path: &str, project: &str) -> bool {
        project != self.home && below(path, project).is_some()
    }
}

/// What follows `folder` in `path`: nothing, or a slash and more.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn below_any_home(path: &str) -> Option<&str> {
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    let is_home = |&end: &usize| {
        fast_glob::glob_match("{/root,/home/?*,/users/?*,?:/users/?*}", &path[..end])
    };
    ends.take(4).find(is_home).map(|end| &path[end..])
}

/// One spelling for each place: lower case, `/etc` for macOS's `/private/etc`, and `c:/users` for
/// every way to reach a Windows drive.
fn canonical(path: &Path) -> String {
    let text = os::to_text(path).to_lowercase();
    let parts: Vec<_> = text.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let is_letter = |part: &str| matches!(part.as_bytes(), [b'a'..=b'z']);
    let drive = parts.iter().rposition(|part| part.strip_suffix(':').is_some_and(is_letter));
    match (drive, parts.as_slice()) {
        (Some(at), _) => parts[at..].join("/"),
        (
            _,
            ["mnt" | "cygdrive", letter, rest @ ..] | [letter @ ("c" | "d" | "e" | "f"), rest @ ..],
        ) if is_letter(letter) => {
            format!("{letter}:/{}", rest.join("/")).trim_end_matches('/').to_owned()
        }
        (_, ["private", rest @ ..] | ["system", "volumes", "data", rest @ ..])
            if parts != ["private"] =>
        {
            format!("/{}", rest.join("/"))
        }
        (_, parts) => format!("/{}", parts.join("/")),
    }
}
