#!/usr/bin/env bash
# Usage: onednn.sh ORACLE PREFIX
# The plugins for oneDNN, against the real library.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
readonly ops=$root/tests/peers/onednn-ops.case fusions=$root/tests/peers/onednn-fusions.case

# Usage: calls_of BACKEND CASE
# oneDNN's own list of the primitives that it executed, in `out`. It is shown only for a failure.
calls_of() { ONEDNN_VERBOSE=1 exits 1 oracle diff --backend "$1" --contract strict --sanitizer none "$2"; }

test_every_op_agrees_on_ordinary_data() {
  local backend isa
  for backend in onednn onednn-blocked; do
    for isa in ALL AVX2; do
      ONEDNN_MAX_CPU_ISA=$isa exits 0 oracle diff --backend $backend --json "$ops" "$fusions"
      holds '.passed == 2 and .judged_cells > 100 * .unjudged_cells'
    done
    exits 1 oracle diff --backend $backend --contract strict "$ops"
  done
}

test_a_chain_becomes_one_primitive() {
  calls_of onednn "$fusions"
  grep -q 'exec,cpu,convolution,.*attr-post-ops:sum+eltwise_relu' out || fail 'the conv has no post-ops'
  grep -q 'exec,cpu,matmul,.*src:u8.*attr-scales.*attr-zero-points.*binary_sub' out ||
    fail 'the matmul is not quantised'
}

test_only_one_of_the_backends_has_blocks() {
  make_case a.case 'x = input [2,19,3] uniform 1' 'y = softmax x axis=1'
  calls_of onednn-blocked a.case
  grep -qE 'exec,cpu,softmax,.*aBc(8|16)b' out || fail 'the softmax has no blocks'
  calls_of onednn a.case
  says exec,cpu,softmax
  lacks aBc
}

test_it_declines_what_it_documents_otherwise() {
  printf '%s\n' 'lockstep 5' 'x = input [2] {0.5, 7}' 'scale = const [] {1}' 'zero = const i8[] {1}' \
    'q = quantize x scale zero type=i8' 'output q' >tie.case
  exits 2 oracle diff --backend onednn tie.case
  says 'adds a zero point before it rounds'
  sed -i 's/0\.5/0.4/' tie.case
  exits 0 oracle diff --backend onednn tie.case
}

test_it_is_listed_with_its_version() {
  exits 0 oracle backends --python /bin/false
  grep -q '^onednn  *version 3\.' out || fail 'it is not listed as usable'
}

run_tests
