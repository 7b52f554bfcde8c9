//! Effects inside inline code, script files and tasks.

use hookkit::effect::{self, Effect, Step};
use serde_json::json;

use crate::support::Sandbox;

const MAKEFILE: &str = "\
include names.mk
everything: logs
\t@-$(RM) -r $(DRAFTS)
purge-%:
\trm -rf $*
nested:
\t$(MAKE) clean
markdown:
\trm -f $(wildcard wip/*.*) $(shell find . -name '*.md')
logs:
\trm -f $(shell find . -name '*.log')
scratch:
ifeq ($(MODE),all)
\tgit clean -fd
else
\trm -rf dist
endif
notes.txt:
\techo empty > $@
apart:
\tcd wip
\trm -rf deep
";

const JUSTFILE: &str = "\
out := 'dist'
alias w := wipe
alias n := ops::nuke
mod ops

default:
    @just --list

wipe dir=out:
    rm -rf {{dir}}

reset: (wipe 'wip')
    echo done

all: ops::nuke

here:
    rm -rf {{ if os_family() == 'windows' { 'wip' } else { '' || 'dist' } }}

picky name:
    rm -rf {{ if name =~ 'a.c' { parent_directory('wip/plan.md') } else { file_stem('dist.zip') } }}

[arg('dir', long)]
[env('KEEP', 'dist')]
flagged dir='coverage':
    rm -rf {{dir}} ./$KEEP/*

snake:
    #!/usr/bin/env python3
    import shutil
    shutil.rmtree('wip')
";

const MISE: &str = "\
[tasks]
clean = 'rm -rf dist'
reset = { depends = ['clean', 'de*'], run = 'echo done' }
deep = { dir = '{{config_root}}/wip', run = ['rm -rf deep'] }
given = { depends = [{ task = 'clean', args = ['wip'] }] }
both = { run = [{ tasks = ['clean', 'deep'] }] }
old = 'rm -rf {{arg(name=\"dir\", default=\"dist\")}}'

[tasks.wipe]
usage = '''
arg \"[dir]\" default=\"dist\"
flag \"-a --also <more>\"
'''
run = 'rm -rf ./$usage_dir/* {{usage.also}}'

[task_config]
includes = ['mise-tasks', 'more.toml']
";

fn with_tasks() -> Sandbox {
    let sandbox = Sandbox::fixture();
    let member = |name, line| json!({"name": name, "scripts": {"wipe": line}}).to_string();
    let root = json!({"workspaces": ["packages/*"], "scripts": {"forever": "npm run forever"}});
    let deno = json!({"tasks": {
        "tidy": "rm -rf dist", "drafts": "rm -rf wip", "reset": {"dependencies": ["drafts"]},
    }});
    let composer = json!({"scripts": {"tidy": "rm -rf dist", "reset": ["@tidy", "git clean -fd"]}});
    for (path, text) in [
        ("tasks.mk", MAKEFILE),
        ("names.mk", "\u{feff}DRAFTS := $(addprefix wip/,deep)\r\n"),
        ("justfile", JUSTFILE),
        ("ops.just", "nuke:\n  git reset --hard\n"),
        ("mise.toml", MISE),
        ("mise-tasks/db/drop", "#!/bin/sh\nrm dev.sqlite3\n"),
        ("mise-tasks/fresh.py", "#!/usr/bin/env python3\n#MISE depends=['db:*']\n"),
        ("mise.ci.toml", "tasks.clean = 'git clean -fd'\n"),
        ("more.toml", "drafts = 'rm -rf wip'\n"),
        ("deno.json", &deno.to_string()),
        ("composer.json", &composer.to_string()),
        ("mono/package.json", &root.to_string()),
        ("mono/packages/safe/package.json", &member("@mono/safe", "rm -rf dist")),
        ("mono/packages/risky/package.json", &member("@mono/risky", "rm -rf ../../../wip")),
    ] {
        sandbox.write(path, text);
    }
    sandbox
}

#[test]
fn python() {
    Sandbox::fixture().assert_cases("python");
}

#[test]
fn javascript() {
    Sandbox::fixture().assert_cases("javascript");
}

#[test]
fn perl_and_ruby() {
    Sandbox::fixture().assert_cases("perl-and-ruby");
}

#[test]
fn tasks() {
    with_tasks().assert_cases("tasks");
}

#[test]
fn a_script_file_is_judged_by_its_flags_and_not_by_what_is_unknown() {
    let sandbox = Sandbox::fixture();
    sandbox.write(
        "export.py",
        "import argparse, shutil, fixtures\nfrom pathlib import Path\n\
         parser = argparse.ArgumentParser()\n\
         parser.add_argument('-o', '--out-dir', type=Path, default='dist')\n\
         parser.add_argument('--clean', action='store_true')\n\
         args = parser.parse_args()\n\
         shutil.rmtree(fixtures.scratch_folder())\n\
         if args.clean and args.out_dir.exists():\n    shutil.rmtree(args.out_dir)\n",
    );
    sandbox.assert_rows(
        "pass :: python3 export.py --clean
         pass :: python3 export.py -o wip
         pass :: python3 export.py --clean -o wip --help
         stop loss :: python3 export.py --clean --out-dir=wip",
    );
}

#[test]
fn only_code_that_is_understood_is_read_only() {
    let sandbox = Sandbox::fixture();
    for (command, expected) in [
        ("python3 -c 'import json,sys; print(json.load(sys.stdin)[\"a\"].get(\"b\"))'", true),
        ("python3 -c 'print(sum(len(l) for l in open(\"README.md\")))'", true),
        ("node -p 'require(\"./package.json\").version'", true),
        ("perl -ne 'print if /a/' README.md", true),
        ("npm ls --depth=0", true),
        ("make -n distclean", true),
        ("python3 -c 'import shop'", false),
        ("python3 -c 'import os; os.mkfifo(\"x\")'", false),
        ("python3 -c 'print(1'", false),
        ("node -e 'require(\"./src/app\")'", false),
        ("perl -e 'symlink 1, 2'", false),
        ("npm ci", false),
    ] {
        assert_eq!(effect::is_read_only(&sandbox.steps(command)), expected, "{command}");
    }
}

#[test]
fn a_module_runs_under_its_own_name() {
    let steps = Sandbox::with_files(&[]).steps("python3 -X dev -m pytest -c setup.cfg");
    let is_pytest = |step: &Step| matches!(&step.effect, Effect::Run(run) if run.argv == ["pytest", "-c", "setup.cfg"]);
    assert!(steps.iter().any(is_pytest), "{steps:?}");
}

#[test]
fn code_that_never_ends_or_nests_deeply_is_left_unread() {
    let sandbox = Sandbox::with_files(&[]);
    let nested = format!("x = {}1{}", "[(".repeat(3000), ")]".repeat(3000));
    for (name, text) in [
        ("a.py", "def f(s):\n    return f(s + s) + f(s)\nf('ab')\n"),
        ("b.py", "a = [1]\na.append(a)\nprint(a)\nexec(open('b.py').read())\n"),
        ("c.py", &nested),
        ("d.js", &nested),
        ("e.pl", &nested),
    ] {
        sandbox.write(name, text);
    }
    sandbox.assert_rows(
        "pass :: python3 a.py
         pass :: python3 b.py
         pass :: python3 c.py
         pass :: node d.js
         pass :: perl e.pl",
    );
}
