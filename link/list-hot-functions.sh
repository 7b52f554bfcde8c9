#!/usr/bin/env bash
# Rewrites hot-functions.ld with the functions that common hooks run, the commonest first.
# It needs valgrind and jq. A stale list only costs a little speed. No command below is executed.
#
#   CARGO_PROFILE_RELEASE_STRIP=false ./install.sh --prefix target/installed
#   link/list-hot-functions.sh target/installed/bin/hookkit
set -euo pipefail

hookkit=$(realpath "${1:?usage: list-hot-functions.sh HOOKKIT-WITH-SYMBOLS}")
list=$(realpath "$(dirname "$0")")/hot-functions.ld
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
export CLAUDE_PROJECT_DIR=$HOME/shop
git init -q "$CLAUDE_PROJECT_DIR"
cd "$CLAUDE_PROJECT_DIR"
mkdir src wip
echo '[package]' >Cargo.toml
echo .env >.gitignore
echo 'fn main() {}' >src/main.rs
"$hookkit" init --yes >/dev/null
git add -A
git -c user.name=none -c user.email=none@example.com commit -qm start
echo 'KEY=1' | tee .env wip/a wip/b >>src/main.rs

# Prints the functions that one hook runs, given its event and the rest of its payload.
functions_of() {
    jq --arg event "$1" --arg cwd "$PWD" \
        '. + {session_id: "s", tool_use_id: "t", $cwd, hook_event_name: $event}' <<<"$2" |
        valgrind -q --tool=callgrind --demangle=no --compress-strings=no \
            --callgrind-out-file="$HOME/profile" "$hookkit" hook >/dev/null
    sed -n "s/^fn=\(_[ZR][^']*\).*/\1/p" "$HOME/profile" | sort
}

around() {
    functions_of PreToolUse "$1"
    functions_of PostToolUse "$1"
}

around_commands() {
    for command; do
        around "$(jq -n --arg command "$command" \
            '{tool_name: "Bash", tool_input: {$command}, tool_response: {stdout: "ok"}}')"
    done
}

all_functions() {
    # shellcheck disable=SC2016 # They are data.
    around_commands 'ls -la src' 'git status --short && git log --oneline -5' \
        'cd src && sed -n "1,40p" main.rs; echo "$PWD"' 'cat src/*.rs 2>/dev/null || echo none' \
        'grep -rn "fn main" . | head -20' 'rg -n main src | cut -d: -f1 | sort -u' \
        'find . -name "*.rs" | xargs wc -l | tail' 'git diff HEAD -- src 2>&1 | grep -c main'
    around '{"tool_name": "Read", "tool_input": {"file_path": "src/main.rs"}}'
    around '{"tool_name": "Grep", "tool_input": {"pattern": "main", "output_mode": "content"}}'
    around '{"tool_name": "Write", "tool_input": {"file_path": "notes.md", "content": "text"}}'
    functions_of UserPromptSubmit '{"prompt": "go"}'
    functions_of Stop '{"last_assistant_message": "Here it is."}'
    around_commands 'cargo build' 'cargo test 2>&1 | tail' 'git add -A && git commit -m "Fix"' \
        'rm -rf wip' 'git reset --hard'
}

# Identical functions are merged, and any of their names may be the one that is placed.
with_aliases() {
    awk 'NR == FNR { address[$3] = $1; names[$1] = names[$1] $3 "\n"; next }
        { printf "%s", names[address[$0]] }' <(nm --defined-only "$hookkit" | grep ' _[ZR]') -
}

# The hashes in a name differ from build to build.
all_functions | with_aliases | sed -E 's/17h[0-9a-f]{16}E.*/17h*/; s/Cs[0-9A-Za-z]+_/Cs*_/g' |
    awk 'BEGIN { print "/* Written by list-hot-functions.sh. */" }
        !seen[$0]++ { print "*(.text*." $0 ")" }' >"$list"
