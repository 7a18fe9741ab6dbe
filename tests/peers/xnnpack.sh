#!/usr/bin/env bash
# Usage: xnnpack.sh ORACLE
# The plugin for XNNPACK, against the real library.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

readonly found=$root/corpus/found/xnnpack
diff_of() { oracle diff --backend xnnpack --sanitizer none "$@"; }

test_every_node_agrees_on_ordinary_data() {
  exits 0 diff_of --json "$root/tests/peers/xnnpack.case"
  holds '.passed == 1 and .judged_cells > 100 * .unjudged_cells'
  exits 1 diff_of --contract strict "$root/tests/peers/xnnpack.case"
}

test_it_flushes_subnormals() {
  make_case a.case 'x = input [2] {1e-40, 1}' 'y = add x x'
  exits 0 diff_of a.case
  exits 1 diff_of --without flush-subnormals a.case
}

test_neighbours_share_a_subgraph_and_are_fused() {
  exits 1 diff_of "$found/fused-clamps-refused.case"
  says xnn_status_invalid_parameter
  # A result that is an output cannot be fused away.
  sed 's/^output y/output clipped y/' "$found/fused-clamps-refused.case" >apart.case
  exits 0 diff_of apart.case
}

test_what_it_lacks_is_declined_and_is_no_pass() {
  make_case a.case 'x = input [2,2,2] iota' 'y = matmul x x'
  exits 2 diff_of a.case
  says 'the weights of a product are one matrix'
}

run_tests
