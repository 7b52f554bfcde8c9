#!/usr/bin/env bash
# The real formatters that the ignored tests of the format check run.
set -euo pipefail
prefix=${TOOLS:?set TOOLS to the folder to install into}/formatters
mkdir -p "$prefix" "$TOOLS/bin"

if [ ! -d "$prefix/node/node_modules/@dprint/json" ]; then
  npm install --silent --no-audit --no-fund --prefix "$prefix/node" @biomejs/biome@2 prettier@3 \
    prettier-plugin-organize-imports@4 typescript@5 dprint @dprint/json
fi
if [ ! -x "$prefix/python/bin/black" ]; then
  python3 -m venv "$prefix/python"
  "$prefix/python/bin/pip" install --quiet ruff black
fi
ln -sf "$prefix"/node/node_modules/.bin/{biome,prettier,dprint} "$prefix/python/bin/black" "$TOOLS/bin"
[ -x "$TOOLS/bin/ruff" ] || ln -sf "$prefix/python/bin/ruff" "$TOOLS/bin"

if ! command -v gofmt > /dev/null && [ ! -x "$TOOLS/bin/gofmt" ]; then
  micromamba create --quiet --yes --prefix "$prefix/go" --channel conda-forge go-nocgo
  ln -sf "$prefix/go/bin/gofmt" "$TOOLS/bin"
fi

# The tests run with a throwaway HOME, where rustup's proxy would find no toolchain.
ln -sf "$(rustc --print sysroot)/bin/rustfmt" "$TOOLS/bin"
