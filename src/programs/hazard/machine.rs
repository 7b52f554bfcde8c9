//! The machine itself: disks, partitions, volumes, pools, backups, power and accounts.

use super::Hazard;
use super::Kind::{Disk, Machine};
use super::table::{Tool, row, tool};
use crate::effect::{Effect, Step};
use crate::eval::Shell;

const FORMAT: &str = "format a device, erasing all that is on it";
const ERASE: &str = "erase a device";
const REPARTITION: &str = "change a disk's partitions, and can make their data unreachable";
const VOLUME: &str = "destroy a storage volume and its data";
const POWER: &str = "shut the machine down, ending all that runs on it";
pub const REGISTRY: &str = "delete a part of the registry that Windows depends on";
const SNAPSHOTS: &str = "delete backups or snapshots";

/// A file system in a plain file is no hazard.
const DEVICE: &str = "... @device";

pub const TOOLS: &[Tool] = &[
    tool("mkfs mke2fs mkswap mkdosfs mkntfs mkexfatfs newfs", &[row(Disk, DEVICE, FORMAT)])
        .valued("-L --label -U --uuid -d --rootdir")
        // To other file systems, `-n` gives a name.
        .unless("@device $ -n, --dry-run"),
    tool("ddrescue dd_rescue bmaptool", &[row(Disk, "* @device, copy * @device", ERASE)]),
    tool(
        "wipefs",
        &[row(Disk, "... @device -a|--all|-o|--offset", "erase a device's file system signatures")],
    )
    .valued("-o --offset -t --types -O --output")
    .unless("-n|--no-act")
    .reads("!-a|--all|-o|--offset"),
    tool("blkdiscard nwipe scrub", &[row(Disk, DEVICE, ERASE)]),
    tool("badblocks", &[row(Disk, "... @device -w", ERASE)]).valued("-b -c -o -i -p -t"),
    tool(
        "hdparm",
        &[row(
            Disk,
            "--security-erase|--security-erase-enhanced|--trim-sector-ranges|--write-sector",
            ERASE,
        )],
    ),
    tool("nvme", &[row(Disk, "format|sanitize|delete-ns|write-zeroes", ERASE).preview("list")]),
    tool("cryptsetup", &[row(Disk, "luksFormat|erase|luksErase ... @device", ERASE)])
        .valued("-M --type -c --cipher -h --hash -s --key-size -d --key-file"),
    tool("fdisk gdisk cfdisk cgdisk", &[row(Disk, DEVICE, REPARTITION)])
        .unless("-l|--list|-x|--list-details|-s|--getsz|-r|--read-only"),
    tool("sfdisk", &[row(Disk, DEVICE, REPARTITION)]).unless(
        "-l|--list|-d|--dump|-J|--json|-F|--list-free|-s|--show-size|-g|-V|--verify|-n|\
         --no-act",
    ),
    tool(
        "sgdisk",
        &[row(
            Disk,
            "... @device -Z|--zap-all|-z|--zap|-o|--clear|-d|--delete|-l|--load-backup",
            REPARTITION,
        )],
    )
    .valued("-d -l -n -t -c -i -b")
    .unless("-P|--pretend"),
    tool(
        "parted",
        &[row(Disk, "... @device ... mklabel|mktable|mkpart|rm|resizepart", REPARTITION)],
    ),
    tool("gpart", &[row(Disk, "destroy|delete", REPARTITION).preview("show")]),
    tool(
        "diskutil",
        &[
            row(Disk, "erase*|reformat|zeroDisk|randomDisk|secureErase", ERASE).preview("list"),
            row(Disk, "partitionDisk|splitPartition|mergePartitions", REPARTITION).preview("list"),
            row(Disk, "apfs|ap|cs|coreStorage|ar|appleRAID delete*|eraseVolume", VOLUME)
                .preview("list"),
        ],
    )
    .reads("list|info, apfs list"),
    tool("asr", &[row(Disk, "restore --erase|-erase", ERASE)]).word_options(),
    tool("fastboot", &[row(Disk, "erase|format|format:*, -w", ERASE)]).valued("-s"),
    tool(
        "security",
        &[row(Machine, "delete-keychain *login*", "delete the user's saved passwords")],
    ),
    tool("tmutil", &[row(Disk, "delete|deletelocalsnapshots", SNAPSHOTS).preview("listbackups")]),
    tool("vssadmin wbadmin", &[row(Disk, "delete", SNAPSHOTS)]),
    tool("format format.com", &[row(Disk, "*:", FORMAT)]),
    tool("lvremove vgremove pvremove lvreduce", &[row(Disk, "*", VOLUME)]).unless("-t|--test"),
    tool("pvcreate", &[row(Disk, DEVICE, FORMAT)]).unless("-t|--test"),
    tool("lvm", &[row(Disk, "lvremove|vgremove|pvremove|lvreduce", VOLUME).preview("lvs")])
        .unless("-t|--test"),
    tool(
        "mdadm",
        &[row(Disk, "--zero-superblock|--create|-C", "overwrite the members of a RAID array")],
    ),
    tool("dmsetup", &[row(Disk, "remove_all|wipe_table", VOLUME).preview("ls")]),
    tool(
        "zpool",
        &[row(Disk, "destroy|labelclear, create -f", "destroy a storage pool and its data")
            .preview("list")],
    )
    .unless("-n")
    .reads("list|status|get|iostat|history"),
    tool(
        "zfs",
        &[
            row(Disk, "destroy", "destroy a dataset or a snapshot").preview("list"),
            row(Disk, "rollback", "discard everything written since a snapshot").preview("list"),
        ],
    )
    .unless("-n")
    .reads("list|get"),
    tool("btrfs", &[row(Disk, "su|sub|subv* d|del*", VOLUME)]),
    tool(
        "ceph",
        &[row(Disk, "osd pool delete|rm, osd purge|destroy, fs rm, fs volume rm", VOLUME)],
    ),
    tool("rbd", &[row(Disk, "rm|remove", VOLUME)]).valued("-p --pool"),
    tool(
        "virsh",
        &[row(
            Disk,
            "vol-delete|vol-wipe|pool-delete, undefine --remove-all-storage|--storage",
            VOLUME,
        )],
    )
    .valued("-c --connect"),
    tool("reg", &[row(Machine, "delete hklm*|hkey_local_machine*|hkcu|hkcr", REGISTRY)]),
    tool("wsl", &[row(Disk, "--unregister", "delete a Linux distribution and all its files")]),
    tool("restic", &[row(Disk, "forget", SNAPSHOTS).preview("snapshots")])
        .valued("-r --repo -p --password-file")
        .unless("-n|--dry-run"),
    tool("borg", &[row(Disk, "delete|prune|repo-delete", SNAPSHOTS)])
        .valued("-r --repo")
        .unless("-n|--dry-run"),
    tool("shutdown reboot halt poweroff", &[row(Machine, "...", POWER)])
        .valued("-h")
        .unless("-c|-k|--show|-w|--wtmp-only, /a"),
    tool("kill", &[row(Machine, "$ -9|-15|-KILL|-TERM -1", "end every process of this user")])
        .word_options(),
    tool("init telinit", &[row(Machine, "0|6", POWER)]),
    tool("systemctl", &[row(Machine, "poweroff|reboot|halt|kexec", POWER)]).unless("--dry-run"),
    tool("crontab", &[row(Machine, "-r", "delete all of a user's scheduled jobs").preview("-l")])
        .valued("-u")
        .reads("-l"),
    tool(
        "userdel deluser",
        &[row(
            Machine,
            "* -r|--remove|--remove-home|--remove-all-files",
            "delete an account and its home folder",
        )],
    ),
];

/// `crontab -` replaces the whole table, which keeps the old jobs only if the call has listed them.
pub fn replaced_jobs(shell: &Shell, name: &str, args: &[String]) -> Option<Hazard> {
    let lists = |step: &Step| matches!(&step.effect, Effect::Run(run) if run.argv[0].ends_with(name) && run.argv.contains(&"-l".into()));
    (name == "crontab" && args.last()? == "-" && !shell.steps().iter().any(lists)).then(|| Hazard {
        preview: Some("crontab -l".into()),
        ..Hazard::new(Machine, "replace all of a user's scheduled jobs")
    })
}

/// Whether `path` is a disk or a part of one, by its name on Linux, macOS, BSD or Windows.
pub fn is_storage_device(path: &str) -> bool {
    /// All else under `/dev` counts, since volume groups and links can have any name.
    const OTHER_DEVICES: &[&str] = &[
        "null",
        "zero",
        "full",
        "random",
        "urandom",
        "std",
        "fd/",
        "tty",
        "pts/",
        "ptmx",
        "cu.",
        "console",
        "shm",
        "mqueue",
        "tcp/",
        "udp/",
        "log",
        "kmsg",
        "clipboard",
        "serial",
        "video",
        "snd/",
        "dri/",
        "input/",
        "bus/",
        "net/",
        "kvm",
        "fuse",
        "gpio",
        "i2c",
        "spi",
        "usb/",
        "lp",
        "hidraw",
        "fb",
        "dsp",
        "watchdog",
        "rfcomm",
    ];
    match path.strip_prefix("/dev/") {
        Some("" | "nul") => false,
        Some(name) => !OTHER_DEVICES.iter().any(|other| name.starts_with(other)),
        None => path.to_ascii_lowercase().contains(r"\.\physicaldrive"),
    }
}
