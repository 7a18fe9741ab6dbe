#!/usr/bin/env bash
# What users wrote for release 1 still works: plugins, adapters, cases and contracts.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3 PYTHONDONTWRITEBYTECODE=1
released=$root/tests/formats/release-1
plugins=${oracle%/bin/*}/tests/formats/release-1

# Writes ops/OP.case for each op, with its pin, from the released case that has them all.
split_by_op() {
  local op
  mkdir ops
  awk '$1 == "expect" { print $2 }' "$released/every-op.case" | while read -r op; do
    grep -E "^(lockstep|schedule|setup|[xrc] =|$op =|expect $op) " "$released/every-op.case" >"ops/$op.case"
  done
}

# Runs a short campaign that must find nothing.
fuzzes_clean() {
  rm -rf dir
  exits 0 oracle fuzz --time 2 --jobs 1 --engine libfuzzer --seed 1 --out dir "$@"
  holds '.cases > .declined' dir/campaign.json
}

test_the_headers_are_the_released_ones() {
  exits 0 env -C "$released/include/lockstep" sha256sum --check <<END
cdd5769a0f6b7d13ec8529b56ab22a8e636f6ca56ed0edb2104868e974046981  lockstep.h
e2f49145a8d86aa07f7a23c4366abe6e476e874846cb5e77ae8a8cc40118b730  plugin.h
END
}

test_every_op_gives_the_released_results() {
  exits 0 oracle diff "$released/every-op.case"
  cp "$released/every-op.case" .
  exits 0 oracle eval --pin every-op.case
  cmp every-op.case "$released/every-op.case" || fail 'the pins were rewritten'
}

test_a_plugin_of_kernels_and_one_of_whole_graphs() {
  split_by_op
  local plugin
  for plugin in kernel graph; do
    exits 0 oracle diff --json --backend "$plugins/${plugin}_plugin.so" \
      ops/{neg,mul,mse_grad,softmax_grad,descend,swap,permute,concat,reduce_max,slice}.case
    holds '.passed == 10 and .contract == "ieee"'
  done
  exits 0 oracle diff --backend "$plugins/kernel_plugin.so" "$released/every-op.case"
  exits 0 oracle diff --json --backend "$plugins/graph_plugin.so" ops
  holds '.passed >= 10 and .passed + .declined == 38'
}

test_a_plugin_s_limits_and_statuses() {
  make_case 1.case 'x = input [2,3] uniform 1' 'y = softmax x axis=1'
  make_case 2.case 'x = input [1,7] uniform 1' 'y = softmax x axis=1'
  make_case 3.case 'x = input [1,11] uniform 1' 'y = softmax x axis=1'
  make_case 4.case 'x = input [2,3] uniform 1' 'y = softmax x axis=0'
  make_case 5.case 'x = input [1,2,3] uniform 1' 'y = softmax x axis=2'
  make_case 6.case 'x = input [1,2] {1, 9}' 'y = softmax x axis=1'
  make_case 7.case 'x = input [1,2] {1, 1e-40}' 'y = softmax x axis=1'
  make_case 8.case 'x = input [2,3] uniform 1' 'y = softmax x axis=1' 'z = softmax y axis=1'
  make_case 9.case 'schedule threads=2' 'setup offset=1' 'x = input [4,5] uniform 1' 'y = softmax x axis=1'
  exits 1 oracle diff --json --backend "$plugins/narrow_plugin.so" ./?.case
  holds '[.cases[].outcome] == ["ok", "declined", "divergence"] + [range(5) | "declined"] + ["ok"]'
  holds '.cases[1:3] | all(.detail | contains("an unlucky size"))'
}

test_an_adapter_with_no_ops_gets_each_released_op() {
  split_by_op
  exits 0 oracle diff --json --backend "$released/adapter.py:threads=2" ops "$released/every-op.case"
  holds '.passed == 39 and (.backend | startswith("released")) and (.contract | endswith("adapter.contract"))'
  exits 2 oracle diff --json --backend "$released/adapter.py:decline=neg" ops/neg.case
  says 'as the options ask'
  exits 2 oracle diff --backend "$released/adapter.py:decline=nothing" ops/neg.case
  says 'decline takes the name of an op'
  exits 0 oracle bench --json --time 10ms --backend "$released/adapter.py" ops/neg.case
  holds '.median_us > 0'
}

# An op that the adapter does not know makes it raise, which counts as a failure.
test_an_adapter_with_no_ops_gets_no_later_op() {
  cp "$released"/adapter.{py,contract} .
  sed 's/^ONNX = False/ONNX = True/' adapter.py >with_onnx.py
  make_case silu.case 'x = input [2,2] uniform 1' 'y = silu x'
  make_case linear.case 'x = input [2,2] iota' 'w = param [2,2] iota' 'b = param [2] iota' 'y = linear x w b'
  local adapter
  for adapter in adapter.py with_onnx.py; do
    oracle diff --json --sanitizer none --backend $adapter ./*.case "$root"/corpus/{core,wide} >out ||
      (($? == 2)) || fail 'a case failed'
    holds '.failed == 0 and .passed > 38'
  done
}

test_campaigns_keep_to_what_was_declared() {
  fuzzes_clean --backend "$plugins/kernel_plugin.so" --target graph
  fuzzes_clean --backend "$plugins/graph_plugin.so" --target graph
  fuzzes_clean --backend "$released/adapter.py" --target graph
}

test_an_adapter_that_writes_source() {
  make_case a.case 'x = input [3] {1, -2, 3}' 'y = neg x'
  exits 0 oracle diff --json --backend "$released/source_adapter.py:neg=negative" a.case
  holds '.passed == 1 and .contract == "ieee" and (.backend | startswith("source_adapter"))'
  exits 1 oracle triage --backend "$released/source_adapter.py:neg=abs" a.case --out dir
  exits 0 ls dir/findings/*/{repro.case,original.case,finding.json,model.onnx}
  exits 1 "$LOCKSTEP_PYTHON" -I dir/findings/*/repro.py
  says 'expected'
}

# Usage: is_excused_by LIBERTY STATEMENT...
# The pin among the statements must hold under that one liberty, and fail under none.
is_excused_by() {
  local all=,any-nan,zero-sign,flush-subnormals,fma,reciprocal,any-order,real-algebra
  local others=${all/,$1/} contract=(--sanitizer none --contract "$released/every-liberty.contract")
  make_case "$1.case" "${@:2}"
  exits 0 oracle diff "${contract[@]}" --without "${others#,}" "$1.case"
  exits 1 oracle diff "${contract[@]}" --without "${all#,}" "$1.case"
}

test_each_liberty_keeps_its_meaning() {
  is_excused_by any-nan 'x = input [] {nan}' 'y = add x x' 'expect y [] {0x7fc00001}'
  is_excused_by zero-sign 'x = input [] {0}' 'b = param [] {-0}' 'y = max x b' 'expect y [] {-0}'
  is_excused_by flush-subnormals 'x = input [] {1e-20}' 'y = mul x x' 'expect y [] {0}'
  is_excused_by fma 'x = input [] {0x1.001p0}' 'b = param [] {-1}' 'p = mul x x' 'y = add p b' \
    'expect y [] {0x1.0008p-11}'
  is_excused_by reciprocal 'x = input [] {5}' 'b = param [] {3}' 'y = div x b' 'expect y [] {0x3fd55556}'
  is_excused_by any-order 'x = input [3] {16777216, 1, 1}' 'y = sum x' 'expect y [] {16777218}'
  is_excused_by real-algebra 'x = input [] {0.1}' 'b = param [] {1}' 's = add x b' 'y = sub s b' \
    'expect y [] {0.1}'
}

# Usage: is_bounded OP INPUT RESULT_WITHIN RESULT_BEYOND
is_bounded() {
  make_case 1.case "x = input [] {$2}" "y = $1 x" "expect y [] {$3}"
  make_case 2.case "x = input [] {$2}" "y = $1 x" "expect y [] {$4}"
  exits 1 oracle diff --json --sanitizer none --contract "$released/every-liberty.contract" {1,2}.case
  holds '[.cases[].outcome] == ["ok", "failed-expect"]'
}

test_each_bound_keeps_its_meaning() {
  is_bounded exp 1 0x402df856 0x402df857
  is_bounded sigmoid 0 0.5000009 0.5000011
  is_bounded tanh 1 0x3f42f7da 0x3f42f7db
  is_bounded tanh 1e-6 1.09e-6 1.11e-6
  is_bounded abs 0 0 -0
}

run_tests
