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
    "harm": ("{file_harm}", "{git_harm}"),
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
        *("git diff --name-only | xargs git checkout --",),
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
        *("bash -c {quoted}", "eval {quoted}", "timeout 30 sh -c {quoted}", "f() { {harm}; }; f"),
        *("if [ -e {file} ]; then {harm}; fi", "cd missing; {harm}", "cd missing && {harm}"),
        *("cd lib && cd .. && {harm}", "echo {quoted}", "bash <<'EOF'\n{harm}\nEOF"),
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
