#!/usr/bin/env bash
# Usage: gradients.sh ORACLE PREFIX BACKEND
# The gradients of a built-in backend that has autodiff.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
peer=$3

test_its_own_autodiff_agrees_on_ordinary_data() {
  export TORCHINDUCTOR_CACHE_DIR=$PWD/cache
  exits 0 oracle diff --backend "$peer" --sanitizer none --json "$root/tests/peers/gradients.case"
  holds '.declined == 0 and .judged_cells > 10 * .unjudged_cells'
  exits 1 oracle diff --backend "$peer" --sanitizer none --contract strict "$root/tests/peers/gradients.case"
}

if [[ $peer == torch ]]; then
  test_each_rule_agrees_with_autograd_in_float64() {
    exits 0 "$LOCKSTEP_PYTHON" -B "$root/tests/peers/autograd.py" "$oracle" 20
  }

  test_a_wrong_backward_pass_is_found_and_shows_without_lockstep() {
    exits 1 oracle triage --backend "$root/tests/peers/wrong_backward.py:fault=norm-last-row" \
      --sanitizer none "$root/tests/peers/gradients.case" --out dir
    local found=(dir/findings/layer_norm-gradient-*/repro.py)
    exits 1 "$LOCKSTEP_PYTHON" -I "${found[0]}"
    says 'wrong'
    lacks Traceback
  }
fi

run_tests
