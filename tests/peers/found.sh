#!/usr/bin/env bash
# Usage: found.sh ORACLE PREFIX BACKEND
# Each case of corpus/found/BACKEND still shows. Unlike backend.sh, this reduces none of them.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
peer=$3

# A case's name ends with the liberty that excuses it, or with the instruction set that it needs.
test_what_was_found_is_there() {
  local case cases=()
  for case in "$root/corpus/found/$peer"/*.case; do
    if [[ $case =~ without-(.*)\.case ]]; then
      exits 1 oracle diff --backend "$peer" --without "${BASH_REMATCH[1]}" "$case"
      exits 0 oracle diff --backend "$peer" "$case"
    elif [[ $case != *-on-avx512.case ]] || grep -q avx512_bf16 /proc/cpuinfo; then
      cases+=("$case")
    fi
  done
  oracle diff --backend "$peer" --json "${cases[@]}" >out || true
  holds "[.cases[] | select(.status == 1)] | length == ${#cases[@]}"
  exits 0 oracle diff --backend ref "${cases[@]}"
}

run_tests
