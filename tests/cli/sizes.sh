#!/usr/bin/env bash
# Large cases, the layouts of single operands, and templates with named extents.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3
attention_terms=(--values=-1e4:1e4 --contract "$root/bench/kernels/attention.contract")

build() { exits 0 oracle plugin build "$root/bench/kernels/$1.c" -o "$1.so" -- "-DBUG=$2"; }

finds() {
  rm -rf dir
  start --backend "./$1.so" --out dir --time 1h --seed 1 --engine libfuzzer "${@:3}"
  await found "$2"
  stop 1
}

test_a_bug_that_needs_all_extents_at_once_or_one_operand_s_layout() {
  build plain 1
  finds plain 'matmul-wrong-value-large'
  says '[32,32]' dir/findings/matmul-wrong-value-large/repro.case
  build plain 2
  finds plain 'matmul-wrong-value-order'
  says 'order=[1,0]' dir/findings/matmul-wrong-value-order/repro.case
  build plain 3
  finds plain 'matmul-wrong-value*-pad'
}

test_a_template_gets_large_cases_within_its_dims() {
  build attention 3
  finds attention '*-large-*' "${attention_terms[@]}"
  build attention 0
  exits 0 oracle diff --backend ./attention.so "${attention_terms[@]}" dir/findings/*-large-*/repro.case
  local heads
  heads=$(grep -rh '^q = ' dir/corpus dir/findings | sed 's/.*\[[0-9]*,\([0-9]*\)\].*/\1/' | sort -nu | paste -sd,)
  echo "[$heads]" >heads
  holds 'length > 1 and all(. % 8 == 0 and . >= 8 and . <= 256)' heads
}

test_a_template_that_is_pinned_large_is_checked_by_large_cases_alone() {
  printf '%s\n' 'lockstep 2' 'dim rows=2 most=4' 'dim width=1048576 pinned' \
    'x = input [rows,width] iota' 'y = neg x' >wide.case
  exits 0 oracle fuzz --template wide.case --out dir --time 1
  holds '.judged.neg.extent == 1048576' dir/campaign.json
}

test_the_summary_and_the_report_say_what_was_reached() {
  build gemm 0
  start --backend ./gemm.so --out dir --time 1h --engine libfuzzer
  await jq -e '.judged.matmul | .all_extents > 128 and .transposed * .padded * .mixed > 0' dir/campaign.json
  stop 2
  grep -q 'sizes reached: .*, M, N and K all [0-9][0-9][0-9]' log || fail "no sizes: $(cat log)"
  grep -q 'layouts reached: contiguous transposed.* padded.*; never: channels-last' log || fail "no layouts: $(cat log)"
  says 'Sizes and layouts reached' dir/report.html
  says '0 findings' log
}

test_an_adapter_and_its_script_get_each_operand_s_layout() {
  cat >strides.py <<'END'
import lockstep
OPS = ["add"]
TAKES = ["strides"]
def source(graph, options):
    if [node.name for node in graph.outputs + graph.nodes[-1].parents] != ["z", "x", "y"]:
        raise lockstep.Declined("only one add")
    return "run = lambda x, y: [x + y + np.float32(x.strides == (144, 4, 48, 16) and y.flags.c_contiguous)]"
END
  printf '%s\n' 'lockstep 2' 'x = input [2,3,3,3] iota order=[0,2,3,1] pad=1' 'y = param [2,3,3,3] iota' \
    'z = add x y' >a.case
  exits 1 oracle triage --backend strides.py a.case --out dir
  exits 1 "$LOCKSTEP_PYTHON" -I dir/findings/*/repro.py
  says 'z[0, 0, 0, 0]: expected'
  sed -i 's/ pad=1//' a.case
  exits 0 oracle diff --backend strides.py a.case
}

test_a_range_is_advised_before_a_liberty_and_the_liberty_s_cost_is_given() {
  build attention 0
  make_case a.case 'q = input [1,8] cycle {0}' 'k = param [2,8] cycle {0}' 'v = param [2,8] cycle {3e38}' \
    'scale = const [] {0.125}' 'kt = swap k depth=0' 'products = matmul q kt' 'scores = mul products scale' \
    'weights = softmax scores axis=-1' 'out = matmul weights v'
  exits 1 oracle diff --backend ./attention.so a.case
  grep -A 1 -e '--values=-1e+09:1e+09' out | grep -q 'failing that, .* allow real-algebra' || fail 'no range first'
  says 'this result would not be judged at all'
  exits 2 oracle diff --backend ./attention.so --values=-1e+09:1e+09 a.case
  says 'an input is outside --values'
  exits 0 oracle fuzz --backend ./attention.so "${attention_terms[@]}" --out dir --time 3 --engine libfuzzer
  exits 2 oracle diff --values 1:0 a.case
  says '--values takes'
}

run_tests
