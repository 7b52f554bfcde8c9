#!/usr/bin/env bash
# actionlint, which checks the release workflow.
set -euo pipefail

if [ ! -x "$TOOLS/actionlint/bin/actionlint" ]; then
    micromamba create --yes --quiet --prefix "$TOOLS/actionlint" --channel conda-forge actionlint
fi
mkdir -p "$TOOLS/bin"
ln -sf "$TOOLS/actionlint/bin/actionlint" "$TOOLS/bin/actionlint"
