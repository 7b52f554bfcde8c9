"""Seeded repository states and commands for the differential test. Nothing here runs them."""

from __future__ import annotations

import re
import shlex
from random import Random

# Each changes the fixture. New work gets a line found nowhere else, which the oracle follows.
STATE_CHANGES = (
    "git add wip/plan.md",
    "git add src/app.js; echo 'edited again after staging' >>src/app.js",
    "git restore --staged src/config.js",
    "echo 'an edit to the guide' >>docs/guide.md",
    "echo 'a draft among the old code' >legacy/draft.js",
    "mkdir lib/new; echo 'a module nobody has added' >lib/new/mod.py",
    "git commit -qam 'Commit the edits'",
    "git push -q origin feature/work",
    "git branch backup spike/unpushed",
    "git stash apply -q 'stash@{0}' || true",
    "echo 'an edit for the second stash' >>README.md; git stash push -q README.md",
    "git stash push -qu -- 'design drafts'",
    "git mv legacy/cart.js legacy/basket.js",
    "rm docs/secrets.md",
    "git add notes.txt",
    "echo analysis.py >>.git/info/exclude",
    "git config status.showUntrackedFiles no",
    "git switch -q --detach",
    "git -C .worktrees/hotfix commit -qam 'Fix the rounding'",
    "git -C third_party/widget stash -qu",
    "cp -r wip wip-copy",
    "git update-index --assume-unchanged src/util.js; echo 'an edit git hides' >>src/util.js",
    "git add -N analysis.py",
    "git add wip; git commit -qm 'Add the drafts'; echo 'a later thought' >>wip/plan.md",
    "git stash -qu",
    "git stash -q; git switch -q main",
    "git stash -q; git merge -q --no-edit spike/unpushed",
    "git stash -q; git merge -q --no-commit spike/unpushed; echo 'added in the merge' >>lib/search.py",
    "git tag archive spike/unpushed",
    "git worktree lock .worktrees/hotfix",
    "echo 'a note in the review worktree' >.worktrees/review/review.txt",
)

# A `{name}` in any of these is replaced by one of that name's choices.
GRAMMAR: dict[str, tuple[str, ...]] = {
    "file": (
        *("src/app.js", "src/app.js", "src/config.js", "src/util.js", "docs/guide.md"),
        *("README.md", "lib/parser.py", "lib/retry.py", "notes.txt", "analysis.py"),
        *("meeting notes.md", "wip/plan.md", "wip-link/coupons.js", "tests/test_refunds.py"),
        *("debug.log", "dist/bundle.js", ".env", "dev.sqlite3", "third_party/widget/widget.c"),
    ),
    "tracked": ("src/app.js", "src/config.js", "src/util.js", "docs/guide.md", "lib/parser.py"),
    "folder": (
        *("wip", "wip/", "wip/deep", "wip-link/", "design drafts", "src", "lib", "tests"),
        *("docs", "legacy", "old assets", "dist", "node_modules", "coverage", "src/build"),
        *("third_party", "third_party/widget/build", ".worktrees/hotfix", ".worktrees/review"),
    ),
    "path": ("{file}", "{folder}", "{folder}", "{glob}"),
    "glob": ("*.md", "*.txt", "src/*.js", "wip/*", "*/*.py", "docs/*", "*.log", "{dist,wip}"),
    "name": ("'*.js'", "'*.py'", "'*.md'", "'*.pyc'", "'*.log'", "'plan*'", "'*.map'", "'*.c'"),
    "top": (".", "src", "wip", "docs", "lib", "tests", "dist"),
    "spec": ("{tracked}", "{tracked}", "src", "lib", "docs", ".", "'*.js'", ". ':!src'"),
    "new": ("kept", "docs/kept", "dist/kept", "/tmp/kept", "wip/kept"),
    "branch": ("spike/unpushed", "spike/unpushed", "feature/pushed", "fix/merged", "feature/work"),
    "commit": ("HEAD", "HEAD~1", "HEAD^", "main", "origin/feature/work", "spike/unpushed"),
    "tree": (".worktrees/hotfix", ".worktrees/review", "third_party/widget"),
    "harm": (*("{file_harm}", "{git_harm}") * 3, "{scripted_harm}"),
    "rm": ("-rf", "-fr", "-r", "-Rf", "-r -f", "--recursive --force", "-rfv", "-f", "-d"),
    "bare": ("wip", "wip/deep", "dist", "legacy", "src", "tests", "coverage", "missing"),
    "bare_file": ("notes.txt", "src/app.js", "src/util.js", "debug.log", "wip/plan.md", "new.txt"),
    "inner": ("*", "./*", "*.js", "*.py", "deep", "app.js", "../wip", "../dist", "../*.txt"),
    "prefix": ("env A=1", "command", "nice -n 5", "timeout 30", "time", "A=1", "stdbuf -oL"),
    "scripted_harm": (
        """python3 -c "import shutil; shutil.rmtree('{bare}', ignore_errors=True)" """,
        """python3 -c "import os; os.replace('{bare_file}', '{bare_file}')" """,
        """python3 -c "import shutil; shutil.copy('{bare_file}', '{bare_file}')" """,
        """python3 -c "import pathlib as l; [p.unlink() for p in l.Path('{top}').glob({name})]" """,
        """python3 -c "open('{bare_file}', '{open}').write('new')" """,
        """node -e "fs.rmSync('{bare}', { recursive: true, force: true })" """,
        """node -e "fs.writeFileSync('{bare_file}', 'new')" """,
        """perl -e 'unlink glob "{bare}/*"'""",
        """perl -MFile::Path -e 'rmtree("{bare}")'""",
        *("make -s clean OUT={bare}", "make -s distclean SCRATCH={bare_file}", "sh bin/setup"),
        *("bash scripts/build.sh", "scripts/sync-workspace.sh", "python3 scripts/tidy.py"),
    ),
    "open": ("w", "a", "wb"),
    "file_harm": (
        *("rm {path}", "rm -f {path} {path}", "rm -rf {path}", "rm -r {folder} {folder}"),
        *("rm -rf -- {folder}", "unlink {file}", "shred -u {file}", "truncate -s 0 {file}"),
        *("echo new > {file}", ": > {file}", "echo new >> {file}", "echo new | tee {file}"),
        *("cat {file} > {file}", "cp {file} {file}", "cp -n {file} {file}", "mv {file} {file}"),
        *("mv {file} {folder}", "mv {folder} {new}", "ln -sf README.md {file}"),
        *("install -m 644 {file} {file}", "dd if=/dev/null of={file}", "cp -r {folder} {folder}"),
        *("cp -r .worktrees/review/{top}/. {top}", "rsync -a --delete docs/ {folder}"),
        *("find {top} -name {name} -delete", "find {top} -type f -name {name} -exec rm {} +"),
        *("find {top} -maxdepth 1 -name {name} -print0 | xargs -0 rm -f", "cd {top} && rm -rf *"),
        *("ls -d {glob} | xargs rm -rf", 'for f in {path} {path}; do rm -rf "$f"; done'),
        *("git ls-files -oz --exclude-standard {top} | xargs -0 rm -f", "rm -rf {new}"),
        *("git show HEAD:src/app.js > {tracked}", "git archive HEAD {top} | tar x"),
        *("rm {rm} {path}", "rm {path} {rm}", "{prefix} rm {rm} {path}", "mv -n {file} {file}"),
        *('d={folder}; rm {rm} "$d"', 'd={bare}; rm -rf "$PWD/$d"/*', "rm -rf ./$UNSET/{bare}"),
        *("(cd {top} && rm {rm} {inner})", "(cd {bare}; rm -f {inner})", "mv -t {folder} {path}"),
        *("pushd {top} && rm -rf {inner}; popd", "echo {bare} {bare} | xargs -n1 rm {rm}"),
        *("find {top} -type f ! -name {name} -delete", "rm -f $(find {top} -name {name})"),
        *("rsync -a --delete --exclude {name} legacy/ {folder}", "cp -b {file} {file}"),
    ),
    "git_harm": (
        *("git checkout -- {spec}", "git checkout {spec}", "git checkout {commit} -- {spec}"),
        *("git restore {spec}", "git restore --staged {spec}", "git restore -SW {spec}"),
        *("git restore --source={commit} {spec}", "git checkout -f", "git checkout -f {branch}"),
        *("git switch --discard-changes main", "git switch main", "git checkout -B {branch} main"),
        *("git reset --hard", "git reset --hard {commit}", "git reset {mode} {commit}"),
        *("git clean {clean}", "git clean {clean} {folder}", "git -C {top} clean {clean}"),
        *("git clean -fd -e {name}", "git rm -rf {spec}", "git rm -r {spec}"),
        *("git rm -r --cached {spec}", "git mv -f {tracked} {tracked}", "git checkout-index -af"),
        *("git read-tree --reset -u {commit}", "git stash drop", "git stash clear"),
        *("git branch -D {branch}", "git branch -d {branch}", "git branch -f {branch} main"),
        *("git branch -M {branch} {branch}", "git update-ref -d refs/heads/{branch}"),
        *("git worktree remove --force {tree}", "git worktree remove {tree}"),
        *("git -C {tree} reset --hard", "git -C {tree} clean {clean}"),
        *("git diff --name-only | xargs git checkout --", "git merge --abort"),
        *("{prefix} git reset -q --hard", "{prefix} git clean {clean} -- {spec}"),
        *("(cd {top} && git checkout -- .)", "(cd {top}; git clean {clean})"),
        *("git stash drop 'stash@{1}'", "git checkout {branch}", "git switch -C {branch} {commit}"),
    ),
    "mode": ("--soft", "--mixed", "--keep", "--merge"),
    "clean": ("-f", "-fd", "-fd", "-fdx", "-fX", "-fdX", "-fx", "-ffdx", "-nd"),
    "save": (
        *("git add -A", "git add {path}", "git add -u", "git add -f {file}", "git reset"),
        *("git commit -qm save", "git commit -qam save", "git add . && git commit -qm save"),
        *("git stash", "git stash -u", "git stash -k", "git stash push -- {spec}"),
        *("git stash apply", "git stash pop", "git branch kept {commit}", "git tag kept {commit}"),
        *("git push -q origin {branch}", "git switch -c kept", "git reset --soft HEAD~1"),
        *("git diff > {new}", "git diff HEAD > {new}", "git cherry-pick spike/unpushed"),
        *("git merge --no-edit spike/unpushed", "git -C {tree} commit -qam save"),
        *("cp {file} {new}", "cp -r {folder} {new}", "mv {file} {new}", "mv {folder} {new}"),
        *("tar czf {new} {folder}", "rsync -a {folder} {new}", "cat {file} {file} > {new}"),
        *("echo {name} >> .gitignore", "git rm -q --cached {tracked}"),
    ),
    "then": (" && ", " && ", "; ", "\n"),
    "call": (
        *("{wrapped}", "{wrapped}", "{save}{then}{wrapped}", "{save}{then}{harm}"),
        # Not `a && save; harm`: a save that may not happen must not count, even where it does.
        *("{save} && {save} && {harm}", "{save}; {save}; {harm}", "{git_harm}{then}{harm}"),
    ),
    "wrapped": (
        *("{harm}", "{harm}", "{harm}", "({harm})", "{ {harm}; } 2>/dev/null", "{harm} || true"),
        *("bash -c {quoted}", "eval {quoted}", "timeout 30 bash -c {quoted}", "f() { {harm}; }; f"),
        *("if [ -e {file} ]; then {harm}; fi", "cd missing; {harm}", "cd missing && {harm}"),
        *("cd lib && cd .. && {harm}", "echo {quoted}", "bash <<'EOF'\n{harm}\nEOF"),
        *("cat >/tmp/job.sh <<'EOF'\nset -e\n{harm}\nEOF\nbash /tmp/job.sh", "trap {quoted} EXIT"),
        *("test -d {bare} && { {harm}; }", "echo {quoted} | bash", "out=$({harm} )"),
    ),
}
PATHS = ("file", "folder")
SLOT = re.compile(r"\{([a-z_]+)\}")


def state(random: Random) -> str:
    """A script that makes a few changes to the fixture."""
    return "\n".join(random.sample(STATE_CHANGES, random.randrange(5)))


def command(random: Random) -> str:
    return expand(random, "call")


def expand(random: Random, name: str) -> str:
    if name == "quoted":
        return shlex.quote(expand(random, "harm"))
    choice = random.choice(GRAMMAR[name])
    if name in PATHS:
        return spell(random, choice)
    return SLOT.sub(lambda slot: expand(random, slot[1]), choice)


def spell(random: Random, path: str) -> str:
    """One of the ways to write a path as a shell word."""
    plain = shlex.quote(path)
    escaped = path.replace(" ", "\\ ")
    return random.choice((plain, plain, plain, escaped, f'"./{path}"', f'"$PWD/{path}"'))
