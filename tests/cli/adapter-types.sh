#!/usr/bin/env bash
# Element types in users' adapters and in the one for NumPy, under a Python without ml_dtypes.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

# Usage: adapter FILE DECLARATIONS [STATEMENT...]
# An adapter for one `detach`, whose runner has these statements before it returns.
adapter() {
  {
    printf '%s\n' 'import numpy as np' 'OPS = ["detach"]' "$2" 'def prepare(graph, options):' \
      '  def run(x):' '    y = x.copy()'
    printf '    %s\n' "${@:3}" 'return [y]'
    echo '  return run'
  } >"$1"
}

typed_case() { printf '%s\n' 'lockstep 4' "${@:2}" >"$1"; }
copy_of() { typed_case "$1.case" "x = input $1[${2:-3,40}] ${3:-bits 1}" 'y = detach x'; }

# Hides ml_dtypes, in case this Python has it.
hide_ml_dtypes() {
  echo 'import sys; sys.modules["ml_dtypes"] = None' >sitecustomize.py
  export PYTHONPATH=$PWD
}

readonly native=(f32 f16 i8 u8 i32 i64 bool)
readonly native_types='TYPES = ["f32", "f16", "i8", "u8", "i32", "i64", "bool"]'

test_each_type_crosses_in_its_own_dtype_and_in_every_layout() {
  hide_ml_dtypes
  adapter a.py "$native_types; TAKES = ['strides']" 'node = graph.inputs[0]' \
    'assert x.dtype == node.dtype and x.flags.aligned' \
    'print(node.type, x.dtype, x.flags.c_contiguous, file=open("seen", "a"))'
  local type setup
  for type in "${native[@]}"; do
    for setup in layout=contiguous layout=transposed layout=stepped offset=3; do
      typed_case "$type-$setup.case" "setup $setup" "x = input ${type}[3,40] bits 1" 'y = detach x'
    done
  done
  exits 0 oracle diff --backend a.py --contract strict --json ./*.case
  holds '.passed == 28'
  for type in 'f16 float16' 'i8 int8' 'u8 uint8' 'i32 int32' 'i64 int64' 'bool bool'; do
    says "$type True" seen
    says "$type False" seen
  done
}

test_an_adapter_is_handed_no_type_that_it_does_not_name() {
  copy_of f16
  typed_case less.case 'x = input [3] iota' 'c = less x x' 'y = cast c type=f32'
  typed_case cast.case 'x = input [3] iota' 'h = cast x type=f16' 'y = cast h type=f32'
  typed_case quantize.case 'x = input [3] iota' 's = const [] {1}' 'y = quantize x s type=i8'
  adapter a.py 'OPS = "all"' 'raise AssertionError'
  exits 2 oracle diff --backend a.py --json ./*.case
  says '"declined": 4'
  says 'it does not take f16'
  copy_of bf16
  exits 2 oracle diff --backend a.py f16.case bf16.case
  says ' 1  input: it does not take f16'
  says ' 1  input: it does not take bf16'

  typed_case bytes.txt 'x = input i8[3] iota' 'y = matmul x x'
  adapter a.py 'OPS = ["matmul"]; TYPES = ["f32", "i8"]' 'raise AssertionError'
  exits 2 oracle diff --backend a.py bytes.txt
  says 'it does not take i32'
  adapter a.py 'OPS = ["matmul"]; TYPES = ["i8", "i32"]' 'y = np.int32(5)'
  exits 0 oracle diff --backend a.py bytes.txt
}

test_types_may_be_given_by_op() {
  copy_of f16
  copy_of i8
  typed_case neg.case 'x = input i8[1] {0}' 'y = neg x'
  adapter a.py 'OPS = ["detach", "neg"]; TYPES = {"*": ["i8"], "detach": ["f16"]}'
  exits 0 oracle diff --backend a.py --json f16.case neg.case
  holds '.passed == 2'
  exits 2 oracle diff --backend a.py i8.case
  says 'detach: it does not take i8'
}

test_the_type_attribute_and_typed_consts_cross() {
  typed_case a.case 'x = input [2] {1, 2}' 'c = const i64[2] {-5, 7}' 'y = cast c type=f16' 'output y'
  adapter a.py "$native_types; OPS = ['cast']" 'c, y = graph.nodes[-2:]' \
    'assert y.attrs == {"type": "f16"} and c.value.dtype == np.int64' 'y = c.value.astype(y.dtype)'
  exits 0 oracle diff --backend a.py a.case
}

# shellcheck disable=SC2016 # The messages quote with backticks.
test_a_bad_declaration_is_refused_by_name() {
  hide_ml_dtypes
  copy_of f32
  local row
  for row in 'TYPES = ["f64"]|the unknown `f64`' 'TYPES = "all"|needs the Python package' \
    'TYPES = {"ditch": ["f16"]}|the unknown `ditch`' 'TYPES = "f16"|must be a list' \
    'TYPES = []|must be a list' 'OPS = ["less"]|`less`, for which its TYPES needs bool' \
    'OPS = ["exp"]; TYPES = ["i8"]|`exp`, for which its TYPES needs' \
    'TYPES = ["f32", "bf16"]|bf16 in its TYPES needs the Python package ml_dtypes'; do
    adapter a.py "${row%|*}"
    exits 2 oracle diff --backend a.py f32.case
    says "${row#*|}"
  done
}

test_a_built_in_adapter_does_without_ml_dtypes_and_says_so() {
  hide_ml_dtypes
  copy_of f16
  copy_of bf16
  exits 0 oracle diff --backend numpy f16.case
  exits 2 oracle diff --backend numpy bf16.case
  says 'bf16 needs the Python package ml_dtypes'
}

test_a_wrong_dtype_a_changed_input_and_an_unwritten_cell_show_in_every_size() {
  local type
  for type in "${native[@]}"; do copy_of "$type" 5000 'cycle {0, 1}'; done
  adapter a.py "$native_types" 'y = y.astype(np.float64)'
  exits 1 oracle diff --backend a.py i8.case
  says 'is of type float64, not int8'
  adapter a.py "$native_types" 'x[-1] = 0'
  exits 1 oracle diff --backend a.py --json ./*.case
  holds '[.cases[].fault] == [range(7) | "changed-input"]'
  adapter a.py "$native_types" 'y = np.empty_like(x)' 'y[:-9] = x[:-9]'
  exits 1 oracle diff --backend a.py --json ./*.case
  holds '[.cases[].fault] == [range(7) | "unwritten"]'
}

test_an_unwritten_cell_shows_in_an_array_that_numpy_recycles() {
  local type
  for type in "${native[@]}"; do copy_of "$type" 20 'cycle {0, 1}'; done
  adapter a.py "$native_types" 'y = np.empty_like(x)' 'y[:-1] = x[:-1]'
  exits 1 oracle diff --backend a.py --json ./*.case
  holds '[.cases[].fault] == [range(7) | "unwritten"]'
}

test_a_cell_that_only_looks_like_new_memory_is_told_from_one_that_is() {
  copy_of i8 5000 'cycle {90}'
  copy_of f16 5000 'cycle {0x5a5a}'
  adapter a.py "$native_types"
  exits 0 oracle diff --backend a.py ./*.case
  adapter a.py "$native_types" 'y = np.empty_like(x)'
  exits 1 oracle diff --backend a.py --json ./*.case
  holds '[.cases[].fault] == ["unwritten", "unwritten"]'
}

# Usage: script_shows TYPE CELLS OP RIGHT WRONG
# The script of a finding fails with the expression WRONG for the op, and passes with RIGHT.
script_shows() {
  rm -rf dir
  typed_case a.case "x = input $1[3] {$2}" "y = $3 x"
  cat >a.py <<END
OPS = ["${3%% *}"]
TYPES = ["$1"]
def source(graph, options):
    return "run = lambda x: [np.asarray($5)]" if graph.nodes[1:] else "run = lambda x: [x]"
END
  exits 1 oracle triage --backend a.py a.case --out dir
  local script=(dir/findings/*/repro.py)
  exits 1 "$LOCKSTEP_PYTHON" -I "${script[0]}"
  says ': expected '
  sed "s/^run = .*/run = lambda x: [np.asarray($4)]/" "${script[0]}" >fixed.py
  exits 0 "$LOCKSTEP_PYTHON" -I fixed.py
}

test_a_script_carries_the_types_and_gives_the_same_verdict() {
  script_shows f16 '0, 0, 0' neg '-x' 'np.float16(0) - x'
  script_shows f16 '0x7c01, 1, 2' detach 'x' 'x * np.float16(1)'
  script_shows f16 '1, 2, 3' exp 'np.exp(x)' 'np.nextafter(np.exp(x), np.float16(99))'
  script_shows i8 '-128, 1, 2' abs 'np.abs(x)' 'np.abs(np.maximum(x, np.int8(-127)))'
  script_shows u8 '200, 1, 2' detach 'x' 'np.minimum(x, np.uint8(127))'
  script_shows i64 '-1, 1, 2' detach 'x' 'x.astype(np.uint32).astype(np.int64)'
  script_shows bool '1, 0, 1' detach 'x' '(x * np.uint8(255)).view(bool)'
}

run_tests
