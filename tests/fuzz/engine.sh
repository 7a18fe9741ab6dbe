#!/usr/bin/env bash
# Usage: engine.sh ORACLE ENGINE TARGET
# A short seeded run, which must check cases and find nothing. Its folder is kept if it fails.
set -euo pipefail
dir=$(mktemp -d)
seeds=$(dirname "$0")/../../corpus/seeds
[[ ! -d $seeds/$3 ]] || seeds+=/$3
"$1" fuzz --engine "$2" --target "$3" --time 2 --jobs 1 --seed 1 --out "$dir" --seeds "$seeds"
rm -rf "$dir"
