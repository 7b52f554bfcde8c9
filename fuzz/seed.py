#!/usr/bin/env python3
"""Fills fuzz/corpus, which git ignores, with starting inputs made from the project's tests."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
TESTS = FUZZ.parent / "tests"
SCRIPTS = {"python3": "a.py", "node": "a.js", "perl": "a.pl", "ruby": "a.rb"}
TASK_FILES = {"MAKEFILE": "Makefile", "JUSTFILE": "justfile", "MISE": "mise.toml"}
# Every field that some event or tool has, so that only the names need to change.
TOOL_INPUT = {
    "command": "rm -rf wip",
    "file_path": ".env",
    "old_string": "a",
    "new_string": "b",
    "edits": [{"old_string": "a", "new_string": "b"}],
    "pattern": "KEY",
    "glob": "*.{js,env}",
    "output_mode": "content",
}
FIELDS = {
    "cwd": ".",
    "tool_input": TOOL_INPUT,
    "tool_response": {"stdout": "", "interrupted": False, "originalFile": None},
    "error": "Exit code 1",
    "background_tasks": [{"status": "running"}],
}


def cases() -> Iterator[tuple[str, str]]:
    for table in sorted(TESTS.glob("cases/*.txt")):
        for head, command in re.findall(r"(?m)^(\w.*?) :: (.*)$", table.read_text()):
            command = command.replace("⏎", "\n")
            yield ("powershell" if "powershell" in head else "shell"), command
            if inline := re.fullmatch(r"""(?s)(\w+) -[ce] ('[^']*'|"[^"]*")""", command):
                program, code = inline[1], shlex.split(inline[2])[0]
            elif fed := re.fullmatch(r"(?s)(\w+) - <<'EOF'\n(.*)EOF", command):
                program, code = fed[1], fed[2]
            else:
                continue
            if program in SCRIPTS:
                yield "script", f"{SCRIPTS[program]}\n{code}"


def task_files() -> Iterator[tuple[str, str]]:
    tests = (TESTS / "it/scripts.rs").read_text()
    for name, text in re.findall(r'(?s)const (\w+): &str = "\\\n(.*?)";', tests):
        if name in TASK_FILES:
            yield "script", TASK_FILES[name] + "\n" + text.replace("\\t", "\t")
    tasks = {"pretidy": "rm -rf wip", "tidy": "npm run pretidy -- dist"}
    yield "script", "package.json\n" + json.dumps({"scripts": tasks})
    yield "script", "deno.json\n" + json.dumps({"tasks": tasks})


def payloads() -> Iterator[tuple[str, str]]:
    for event in ["PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "SessionStart"]:
        for tool in ["Bash", "Monitor", "Read", "Edit", "Write", "Grep"]:
            yield "payload", json.dumps({"hook_event_name": event, "tool_name": tool, **FIELDS})


def settings() -> Iterator[tuple[str, str]]:
    wired = (TESTS / "snapshots/settings.json").read_text()
    theirs = {"hooks": [{"type": "command", "command": "true", "timeout": 5}]}
    mixed = {"model": "x", "env": {}, "hooks": {"PreToolUse": [theirs], "Stop": []}}
    for text in [wired, "", "{ }", json.dumps(mixed), json.dumps(mixed, indent="\t")]:
        yield "settings", text


def main() -> None:
    for number, (target, text) in enumerate([*cases(), *task_files(), *payloads(), *settings()]):
        folder = FUZZ / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"seed-{number}").write_text(text)


if __name__ == "__main__":
    main()
