#!/usr/bin/env bash
# The sandbox and the programs that commands run in it, the linters, and Claude Code.
set -euo pipefail

packages=(bubblewrap jq make perl python3 python3-venv rsync shellcheck zsh)
command -v npm >/dev/null || packages+=(npm)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
fi

python3 -m venv "$TOOLS/lint"
"$TOOLS/lint/bin/pip" install -q ruff==0.17.8 mypy==2.5.0
ln -sf "$TOOLS/lint/bin/ruff" "$TOOLS/lint/bin/mypy" "$TOOLS/bin/"

npm install --silent --prefix "$TOOLS/client" @anthropic-ai/claude-code@2.1.358
ln -sf "$TOOLS"/client/node_modules/@anthropic-ai/claude-code-linux-*64/claude "$TOOLS/bin/claude"
