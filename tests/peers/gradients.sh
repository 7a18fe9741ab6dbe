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

  test_an_empty_batch_is_declined_only_where_its_scale_is_not_finite() {
    local alpha
    for alpha in 2 nan; do
      printf '%s\n' 'lockstep 6' 'x = input [0,1] {}' 'w = param [1,1] {1}' 'b = param [1] {1}' \
        'dy = param [0,1] {}' "y = linear x w b alpha=$alpha" 'g = gradient w y dy' 'output g' >$alpha.case
    done
    exits 0 oracle diff --backend torch 2.case
    exits 2 oracle diff --backend torch nan.case
    says 'may be 0 or NaN'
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
