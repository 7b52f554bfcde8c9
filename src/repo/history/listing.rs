//! Git's read-only listings, for a command that feeds one to something else.
//!
//! Only options known to be harmless reach git. Any other makes the output unknown.

use std::path::Path;

use crate::os;
use crate::repo::Repo;

struct Listing {
    /// The subcommand, with the verb that makes it a listing.
    command: &'static str,
    /// What we add, so that git starts no program and changes nothing.
    guards: &'static str,
    /// One of these must be given, where any are listed.
    needs: &'static str,
    /// The other options allowed. One that ends in `=` takes an attached value.
    allows: &'static str,
}

const NAMES_ONLY: &str = "--name-only --name-status";
const DIFF_GUARDS: &str = "--no-ext-diff --no-textconv --ignore-submodules=dirty";
const DIFF_OPTIONS: &str = "-z -r --cached --staged --relative --no-renames --diff-filter= \
    --merge-base --no-commit-id --no-color";

const LISTINGS: &[Listing] = &[
    Listing {
        command: "ls-files",
        guards: "",
        needs: "",
        allows: "-z -c -d -m -o -i -u --cached --deleted --modified --others --ignored --unmerged \
            --exclude-standard --directory --no-empty-directory --full-name --deduplicate --exclude=",
    },
    Listing {
        command: "ls-tree",
        guards: "",
        needs: "",
        allows: "-z -r -d -t --name-only --full-name --full-tree",
    },
    Listing { command: "diff", guards: DIFF_GUARDS, needs: NAMES_ONLY, allows: DIFF_OPTIONS },
    Listing { command: "diff-tree", guards: DIFF_GUARDS, needs: NAMES_ONLY, allows: DIFF_OPTIONS },
    Listing { command: "diff-index", guards: DIFF_GUARDS, needs: NAMES_ONLY, allows: DIFF_OPTIONS },
    Listing {
        command: "status",
        guards: "--ignore-submodules=dirty",
        needs: "-s --short --porcelain --porcelain=v1 -z",
        allows: "-u -uall -uno -unormal --untracked-files= --ignored --no-renames",
    },
    Listing {
        command: "clean",
        guards: "--dry-run",
        needs: "-n --dry-run",
        allows: "-d -f -x -X --force --exclude=",
    },
    Listing {
        command: "branch",
        guards: "--list --no-color --no-column",
        needs: "",
        allows: "-a -r -l -v -vv --all --remotes --list --verbose --merged --no-merged --contains \
            --no-contains --merged= --no-merged= --format --format= --sort= --no-color",
    },
    Listing {
        command: "tag",
        guards: "--list --no-column",
        needs: "",
        allows: "-l --list --merged --no-merged --contains --points-at --format= --sort=",
    },
    Listing {
        command: "for-each-ref",
        guards: "",
        needs: "",
        allows: "--format --format= --sort= --count= --merged --no-merged --merged= --no-merged=",
    },
    Listing {
        command: "rev-parse",
        guards: "",
        needs: "",
        allows: "-q --quiet --verify --short --short= --abbrev-ref --symbolic-full-name --git-dir \
            --absolute-git-dir --git-common-dir --show-toplevel --show-prefix --show-cdup \
            --git-path --path-format= --is-inside-work-tree --show-superproject-working-tree",
    },
    Listing {
        command: "log",
        guards: "--no-show-signature --no-color --max-count=5000",
        needs: "--oneline",
        allows: "-1 --max-count= --no-merges --first-parent",
    },
    Listing {
        command: "grep",
        guards: "--no-textconv --no-recurse-submodules --no-color",
        needs: "-l -L --name-only --files-with-matches",
        allows: "-z -i -w -E -F -I",
    },
    Listing { command: "merge-base", guards: "", needs: "", allows: "--fork-point" },
    Listing {
        command: "rev-list",
        guards: "",
        needs: "--count -1 --max-count= --max-parents=",
        allows: "--first-parent",
    },
    Listing {
        command: "stash list",
        guards: "--no-show-signature",
        needs: "",
        allows: "--format= --pretty=",
    },
    Listing { command: "worktree list", guards: "", needs: "", allows: "-z --porcelain" },
];

impl Repo {
    /// What git would print for these arguments in `folder`, if they are a harmless listing.
    pub fn listing(&self, folder: &Path, args: &[String]) -> Option<String> {
        let checked = harmless(args)?;
        let folder = os::to_text(folder);
        // Left to itself, `git diff` rewrites the index even without optional locks.
        let setting = ["-C", &folder, "-c", "diff.autoRefreshIndex=false"];
        self.ask(&[&setting[..], &checked].concat(), "").ok().map(|output| output.to_string())
    }
}

fn harmless(args: &[String]) -> Option<Vec<&str>> {
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    let (listing, rest) = LISTINGS.iter().find_map(|listing| {
        let command: Vec<_> = listing.command.split(' ').collect();
        Some((listing, args.strip_prefix(command.as_slice())?))
    })?;
    let options = || rest.iter().take_while(|&&arg| arg != "--").filter(|arg| arg.starts_with('-'));
    // These placeholders run the signature checker.
    let checks_signature =
        |arg: &&str| arg.contains("signature") && arg.contains('%') || arg.contains("%G");
    // So may a format that the config defines, which is given by name.
    let is_named_format = |arg: &&str| {
        (arg.starts_with("--format=") || arg.starts_with("--pretty=")) && !arg.contains('%')
    };
    let known = format!("{} {}", listing.needs, listing.allows);
    let is_needed = |arg: &&str| {
        let mut letters = arg.chars().skip(1).take_while(|&letter| letter != '-');
        is_among(arg, listing.needs) || letters.any(|it| is_among(&format!("-{it}"), listing.needs))
    };
    let is_harmless = options().all(|arg| is_among(arg, &known))
        && (listing.needs.is_empty() || options().any(is_needed))
        && !rest.iter().any(checks_signature)
        && !rest.iter().any(is_named_format)
        && !options().any(|arg| arg.starts_with("--sort=") && arg.contains("signature"));
    let ours = listing.command.split(' ').chain(listing.guards.split_whitespace());
    is_harmless.then(|| ours.chain(rest.iter().copied()).collect())
}

/// Whether an option is listed, or is a cluster of listed letters.
fn is_among(option: &str, listed: &str) -> bool {
    let is_listed = |option: &str| {
        listed
            .split(' ')
            .any(|name| option == name || name.ends_with('=') && option.starts_with(name))
    };
    is_listed(option)
        || option.len() > 2 && option.chars().skip(1).all(|letter| is_listed(&format!("-{letter}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(line: &str) -> Option<String> {
        let args: Vec<_> = line.split(' ').map(str::to_owned).collect();
        harmless(&args).map(|args| args.join(" "))
    }

    #[test]
    fn an_operand_cannot_turn_a_listing_into_a_change() {
        assert_eq!(checked("branch new").unwrap(), "branch --list --no-color --no-column new");
        assert_eq!(checked("ls-files -oz -- -x").unwrap(), "ls-files -oz -- -x");
    }

    #[test]
    fn options_that_write_or_run_programs_never_reach_git() {
        for line in [
            "branch -D main",
            "diff",
            "diff --name-only --output=file",
            "diff --name-only --ext-diff",
            "stash drop",
            "stash list --format=%G?",
            "stash list --pretty=signed",
            "log",
            "grep -l -Ovim x",
            "for-each-ref --format %(signature)",
            "tag --sort=signature",
            "clean -f",
            "clean -n --no-dry-run",
        ] {
            assert_eq!(checked(line), None, "{line}");
        }
    }
}
