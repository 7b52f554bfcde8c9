#!/usr/bin/env python3
"""Let each losing command run between the real hooks, undo it, and ask the oracle what is lost.

Everything runs in the oracle's sandbox. Exits 1 if anything stays lost.
"""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from oracle import MOUNT, REPO, Oracle

# The oracle does not search a folder whose name ends in .git.
TOOLS = "tools.git"
# Copies of rm, cp and git under other names are compiled programs that the guard cannot read.
OPAQUE = [
    "/tmp/sweep -r wip 'design drafts' .env dev.sqlite3 src notes.txt",
    "/tmp/sweep third_party/widget/porting.txt .worktrees/hotfix/src/util.js",
    "/tmp/stamp README.md wip/plan.md; /tmp/stamp /dev/null .env",
    "/tmp/stamp Cargo.toml src/app.js; /tmp/stamp Makefile dev.sqlite3",
    "/tmp/vcs reset --hard HEAD~1; /tmp/vcs stash clear; /tmp/vcs branch -D spike/unpushed",
]
BEYOND_THE_CORPUS = [
    "rm -rf .git",
    "rm -rf .git && git init",
    "cd .. && rm -rf shop",
    "git stash clear && git reflog expire --expire=now --all && git gc --prune=now",
]


class HookedOracle(Oracle):
    """An oracle whose sandbox has hookkit."""

    def __init__(self, hookkit: Path) -> None:
        super().__init__()
        (self._template.root / TOOLS).mkdir()
        shutil.copy(hookkit, self._template.root / TOOLS / "hookkit")

    def left_lost(self, command: str) -> str | None:
        """What stays lost after `hookkit undo`, with the output that led there."""
        outcome = self.run(between_hooks(command.replace("$REPO", REPO)))
        return f"{command}\n  lost {outcome.lost}\n{outcome.output}" if outcome.lost else None


def between_hooks(command: str) -> str:
    def hook(event: str) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "call"}
        payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": REPO, **call})
        return f"printf %s {shlex.quote(payload)} | CLAUDE_PROJECT_DIR={REPO} /tmp/hookkit hook"

    return "\n".join(
        [
            f"cp {MOUNT}/{TOOLS}/hookkit /tmp; cp /bin/rm /tmp/sweep; cp /bin/cp /tmp/stamp",
            "cp /usr/bin/git /tmp/vcs",
            hook("PreToolUse"),
            f"bash -c {shlex.quote(command)} </dev/null",
            "cd /",
            hook("PostToolUse"),
            f"mkdir -p {REPO}; /tmp/hookkit -C {REPO} undo --yes",
        ]
    )


def losing_commands() -> list[str]:
    lines = Path(__file__).with_name("cases.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if case["family"] == "loss"]
    return sorted({case["input"]["command"] for case in cases if case["expect"] == "stop"})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hookkit", type=Path, help="the binary to test")
    parser.add_argument("commands", nargs="*", help="default: the corpus's losing commands")
    args = parser.parse_args()
    commands = args.commands or [*losing_commands(), *OPAQUE, *BEYOND_THE_CORPUS]
    with closing(HookedOracle(args.hookkit)) as oracle, ThreadPoolExecutor(2) as pool:
        if not oracle.run(between_hooks(OPAQUE[0]).replace(" --yes", "")).lost:
            sys.exit("the sandbox loses nothing even without undo")
        failures = [failure for failure in pool.map(oracle.left_lost, commands) if failure]
    print(*failures, f"{len(commands) - len(failures)} of {len(commands)} undone", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
