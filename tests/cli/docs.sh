#!/usr/bin/env bash
# The examples in the docs.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_the_case() {
  doc_block cases.md >a.case
  exits 0 oracle diff a.case
}

test_the_typed_cases() {
  doc_block cases.md 2 >a.case
  doc_block types.md >b.case
  doc_block contracts.md 3 >a.contract
  says 'for f16' a.contract
  exits 0 oracle diff a.case b.case --contract a.contract
}

test_the_gradients() {
  doc_block cases.md 3 >a.case
  says gradient a.case
  exits 0 oracle diff a.case
}

test_the_spellings_reduce_to_the_plainest_that_fails() {
  doc_block spellings.md >a.case
  exits 0 oracle diff a.case
  exits 0 oracle reduce a.case --check 'grep -qE "as=(int|float)"' --out b.case
  says as=float b.case
  lacks dynamic b.case
  lacks in_place b.case
}

test_the_contract() {
  doc_block contracts.md >a.contract
  make_case a.case 'x = input [9] iota' 'y = exp x'
  exits 0 oracle diff a.case --contract a.contract
}

test_the_training_step_under_any_schedule() {
  local schedule
  for schedule in 'threads=1' 'threads=2 grain=1000' 'threads=7 grain=97'; do
    { cat "$root/examples/training-step.case" && echo "schedule $schedule"; } >a.case
    exits 0 oracle diff a.case --sanitizer none
  done
}

test_the_program() {
  doc_block library.md >example.c
  cc example.c -I"$root/lib/include" "${oracle%/*}/../lib/liblockstep.a" -fopenmp -lm
  [[ $(./a.out) == 30 ]] || fail 'it prints something else'
}

run_tests
