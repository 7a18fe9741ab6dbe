#!/usr/bin/env bash
# Which form of a composite a backend is handed, and how a finding in one is reduced.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

# Usage: adapter FILE OPS [OP=FORM...]
# NumPy with these OPS, and with some forms replaced. It lists the ops that it is handed in `seen`.
adapter() {
  cat >"$1" <<END
import numpy as np
from lockstep.source import Writer, namesakes, numpy_forms
CONTRACT = "numpy"
${2:+OPS = $2}
class Forms(Writer):
    forms = {**namesakes(np, "np"), **numpy_forms("np"),
             "sigmoid": "(1 / (1 + np.exp(-{0}.astype(float)))).astype(np.float32)",
             **dict(form.split("=", 1) for form in """$(printf '%s\n' "${@:3}")""".splitlines())}
def source(graph, options):
    print(*(node.op for node in graph.nodes), file=open("$PWD/seen", "w"))
    return Forms(graph).write() + "\nrun = graph\n"
END
}

silu_case() { make_case a.case 'x = input [3,7] uniform 1' 'n = neg x' 'y = silu n'; }

test_only_an_adapter_that_declares_a_composite_gets_it_whole() {
  local whole='silu={0} * (1 / (1 + np.exp(-{0}.astype(float)))).astype(np.float32)' ops
  silu_case
  for ops in '' '["neg", "sigmoid", "mul"]'; do
    adapter a.py "$ops" "$whole"
    exits 0 oracle diff --backend a.py a.case
    says 'input neg sigmoid mul' seen
  done
  for ops in '"all"' '["neg", "silu"]'; do
    adapter a.py "$ops" "$whole"
    exits 0 oracle diff --backend a.py a.case
    says 'input neg silu' seen
  done
  adapter a.py '"silu"'
  exits 2 oracle diff --backend a.py a.case
  says 'a list of names, or "all"'
}

test_a_finding_keeps_a_composite_only_if_it_needs_the_fused_form() {
  silu_case
  adapter fused.py '["neg", "silu", "sigmoid", "mul"]' 'silu={0} * np.float32(0.25)'
  exits 1 oracle triage --backend fused.py a.case --out fused
  holds '.signature == "fused: silu: wrong-value: fused" and (.title | contains("needs the fused form"))' \
    fused/findings/*/finding.json
  adapter steps.py '' 'sigmoid={0} * np.float32(0.25)'
  exits 1 oracle triage --backend steps.py a.case --out steps
  holds '.signature == "steps: sigmoid: wrong-value"' steps/findings/*/finding.json
}

test_a_formula_is_reduced_to_ops_that_the_runtime_knows() {
  make_case a.case 'x = input [5] uniform 1' 'p = param [5] uniform 2' 'y = softmax_grad x p count=3 single=0'
  adapter a.py '' 'exp=np.exp2({0})' 'softmax_grad=-(np.exp2({1}) * -({0} / {count}))'
  exits 1 oracle diff --backend a.py a.case
  lacks slots
  exits 1 oracle triage --backend a.py a.case --out dir
  holds '.signature == "a: exp: wrong-value"' dir/findings/*/finding.json
}

test_a_weight_that_does_not_fit_is_named_as_it_was_written() {
  make_case a.case 'x = input [2,3] iota' 'w = param [3,4] iota' 'y = linear x w'
  exits 2 oracle diff a.case
  says 'x [2,3] does not fit the weight [3,4], which is [outputs,inputs] unless trans_w=1'
}

test_a_wrong_pin_is_not_put_down_to_the_fused_form() {
  make_case a.case 'x = input [6] iota' 'y = silu x' 'expect y [6] {7, 7, 7, 7, 7, 7}'
  exits 1 oracle triage a.case --out dir
  holds '.title == "silu: failed-expect"' dir/findings/*/finding.json
}

test_a_composite_goes_to_onnx_and_back() {
  exits 0 oracle convert "$root/tests/peers/composites.case" a.onnx
  exits 0 oracle convert a.onnx back.case
  [[ $(oracle eval back.case) == "$(oracle eval "$root/tests/peers/composites.case")" ]] || fail 'other values'
  says linear back.case
}

run_tests
