#!/usr/bin/env bash
# Usage: needed.sh ORACLE PREFIX BACKEND
# The real library needs each line of its contract.
#
# A row of needed/BACKEND.txt has the start of a line, and a case that passes with the line and
# fails without it. A third column names the one instruction set of oneDNN's on which it does, or
# an option that takes away a wider liberty. A row without a case is for a line that rests on the
# runtime's documentation, or on a CPU that cannot be had by a setting.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
readonly peer=$3 widest=AVX512_CORE_BF16
readonly contract=$root/contracts/$peer.contract rows=$root/tests/peers/needed/$peer.txt

statements() { sed -E 's/ *#.*//; /^(contract .*)?$/d' "$contract"; }

test_each_line_has_its_row() {
  local line start
  while IFS='|' read -r line start _; do
    [[ -n $start && $line == "$start"* ]] || fail "the row of \`$line\` starts with \`$start\`"
  done < <(paste -d '|' <(statements) "$rows")
}

test_each_case_passes_only_with_its_line() {
  local line body condition options status
  while IFS='|' read -r line _ body condition; do
    [[ -n $body ]] || continue
    [[ $condition != "$widest" ]] || grep -q avx512_bf16 /proc/cpuinfo || continue
    echo "$line"
    options=(--backend "$peer" --sanitizer none)
    export ONEDNN_MAX_CPU_ISA=$widest
    case $condition in
      --*) options+=("$condition") ;;
      ?*) ONEDNN_MAX_CPU_ISA=$condition ;;
    esac
    printf 'lockstep 7\n%s\n' "${body//; /$'\n'}" >a.case
    { head -n 1 "$contract" && statements | grep -vxF "$line"; } >less.contract
    status=0
    [[ $line != exclude* ]] || status=2 # What is excluded is declined.
    exits $status oracle diff "${options[@]}" a.case
    exits 1 oracle diff "${options[@]}" --contract less.contract a.case
  done < <(paste -d '|' <(statements) "$rows")
}

run_tests
