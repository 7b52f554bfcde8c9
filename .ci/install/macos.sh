#!/usr/bin/env bash
# The standard library for macOS, with the compiler that it was built by, for a type-check.
set -euo pipefail

if [ ! -x "$TOOLS/macos/bin/cargo" ]; then
    micromamba create --yes --quiet --prefix "$TOOLS/macos" --channel conda-forge \
        rust=1.96.0 rust-std-aarch64-apple-darwin=1.96.0
fi
