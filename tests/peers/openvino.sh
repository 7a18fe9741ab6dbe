#!/usr/bin/env bash
# Usage: openvino.sh ORACLE PREFIX
# The adapter for OpenVINO, against the real library.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
readonly plain=$root/tests/peers/plain.case

test_every_op_agrees_on_ordinary_data() {
  exits 0 oracle diff --backend openvino --json "$root"/tests/peers/{plain,rest,composites}.case
  holds '.passed == 3 and .judged_cells > 10 * .unjudged_cells'
  exits 1 oracle diff --backend openvino --without reciprocal,real-algebra "$plain"
}

test_each_type_crosses_both_ways() {
  local type outputs=()
  {
    echo 'lockstep 4'
    echo 'unread = input [2] iota'
    for type in f32 f16 bf16 f8e4m3 f8e5m2 i8 u8 i32 i64 bool; do
      echo "x_$type = param ${type}[3] {1, 0, 1}"
      echo "wide_$type = cast x_$type type=f32"
      echo "y_$type = param [] {1}"
      echo "narrow_$type = cast y_$type type=$type"
      outputs+=("wide_$type" "narrow_$type")
    done
    echo "output ${outputs[*]}"
  } >a.case
  exits 0 oracle diff --backend openvino --contract strict a.case
}

test_it_works_in_f32_unless_it_is_told_otherwise() {
  grep -q avx512_bf16 /proc/cpuinfo || return 0 # OpenVINO has nothing narrower there
  make_case a.case 'x = input [8,32] uniform 1' 'w = const [32,16] uniform 2' 'y = matmul x w'
  exits 0 oracle diff --backend openvino a.case
  exits 1 oracle diff --backend openvino:precision=bf16 a.case
}

test_it_gets_the_users_own_model() {
  "$LOCKSTEP_PYTHON" -B "$root/tests/peers/own_models.py"
  exits 0 oracle diff --backend openvino static.onnx
  says "the backend ran the model's own file"
  exits 0 oracle diff --backend openvino external.onnx
}

test_a_finding_gets_a_script_that_needs_no_lockstep() {
  exits 1 oracle triage --backend openvino "$root/corpus/found/openvino/exp-loses-nan.case" --out dir
  exits 1 "$LOCKSTEP_PYTHON" -I dir/findings/*/repro.py
  says wrong
  lacks Traceback
}

test_a_limit_is_declined_and_bad_options_are_named() {
  printf '%s\n' 'lockstep 5' 'x = input [3] iota' 'y = pad x pads=[1,1] mode=wrap' >a.case
  exits 2 oracle diff --backend openvino a.case
  says 'no pad that wraps'
  exits 2 oracle diff --backend openvino:lib=nowhere "$plain"
  says 'no libopenvino_c is in nowhere'
  exits 2 oracle diff --backend openvino:precision=f64 "$plain"
  says 'precision is one of'
}

run_tests
