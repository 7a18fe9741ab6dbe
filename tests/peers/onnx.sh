#!/usr/bin/env bash
# Usage: onnx.sh ORACLE PREFIX
# ONNX's own tests, and element types against a recent ONNX, ONNX Runtime and ml_dtypes.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python

python() { "$LOCKSTEP_PYTHON" "$@"; }
onnx_data() { python -c 'import onnx; print(onnx.__path__[0] + "/backend/test/data")'; }
typed_case() { printf '%s\n' 'lockstep 4' "${@:2}" >"$1"; }

test_every_node_test_of_onnx_that_imports_passes() {
  local tests
  tests=$(onnx_data)/node
  [[ -d $tests ]] || skip 'this onnx package has no node tests'
  exits 2 oracle diff --json "$tests"
  holds '.passed >= 1165 and all(.cases[] | select(.outcome == "unsupported"); .detail | test("^not supported: ."))'
  # These four record -236 wrapped to 20. The op's definition saturates, as ONNX Runtime does.
  holds '[.cases[] | select(.outcome != "ok" and .outcome != "unsupported") | .path]
    | length == 4 and all(test("test_qlinearmatmul_[23]D_int8_"))'
  exits 0 oracle eval "$tests/test_qlinearmatmul_2D_int8_float32"
  says '{41, -12, -9, 1, -75, -128}'
}

test_the_nine_light_networks_load() {
  local models=("$(onnx_data)"/light/*.onnx) model
  ((${#models[@]} == 9)) || fail "there are ${#models[@]}"
  for model in "${models[@]}"; do
    exits 0 oracle convert "$model" network.case
    says '= conv ' network.case
  done
}

test_single_ops_mean_what_they_do_in_onnx_runtime() {
  python "$root/tests/peers/single_ops.py"
  exits 2 oracle diff --backend onnxruntime --json ./*.onnx
  holds '.passed >= 80 and .partial == 0'
  # Where a place is close to a tie, the contract lets either cell be the nearest.
  holds 'all(.cases[] | select(.unjudged_cells); .path | test("resize-nearest"))'
  holds '[.cases[] | select(.outcome != "ok")] | length == 3 and
    all((.path | test("rounded")) and (.detail | test("a kernel must round")))'
  exits 0 oracle diff rounded-*.onnx
}

# Writes a case for each op on each type that it takes, and its model.
write_every_typed_op() {
  local type op range count=0
  for type in f16 bf16 f8e4m3 f8e5m2 i8 u8 i32 i64 bool; do
    range=
    [[ $type != i64 && $type != i32 ]] || range='range=[-99,99]'
    [[ $type != i8 && $type != u8 ]] || range='range=[0,99]'
    for op in {neg,abs,relu,detach,exp,sqrt,floor,round,flatten,silu,reduce_{sum,mean,max}}' x' \
      {add,sub,mul,div,min,equal,less,less_equal,matmul,linear,keep_left}' x w' 'where c x w' \
      'softmax x axis=1' 'permute x axes=[1,0]' 'slice x axis=0 step=-2' 'concat x w axis=0' \
      'broadcast_to x shape=[2,9,9]' 'cast x type='{f32,bf16,f8e4m3,i32} 'dequantize x s' \
      'quantize x s type='{i8,f8e5m2}; do
      count=$((count + 1))
      typed_case $count.case "x = input ${type}[9,9] $range uniform 1" \
        "w = param ${type}[9,9] $range uniform 2" 'c = const bool[9] uniform 3' \
        's = const [] {0.01}' "y = $op"
      oracle convert $count.case $count.onnx 2>out || { says type-mismatch && rm $count.case; }
    done
  done
}

test_every_export_is_valid_and_every_declared_type_runs() {
  write_every_typed_op
  python -c 'import onnx, sys; [onnx.checker.check_model(f, True) for f in sys.argv[1:]]' ./*.onnx
  oracle diff --backend onnxruntime --json ./*.case >out || true
  holds '([.cases[].outcome] | unique == ["declined", "ok"]) and .passed > 140'
}

test_each_typed_liberty_is_needed() {
  local liberty lines statements
  while IFS='|' read -r liberty lines; do
    IFS=';' read -ra statements <<<"$lines"
    typed_case a.case "${statements[@]}"
    exits 0 oracle diff --backend onnxruntime a.case
    exits 1 oracle diff --backend onnxruntime a.case --without "$liberty"
  done <<'END'
double-rounding|x = input i32[1] {-77332476};y = cast x type=bf16
any-nan|x = input f16[2] {0x7c01, 1};y = abs x
extra-precision|x = input f16[1] {12};e = exp x;y = log e
END
}

test_typed_arrays_can_be_timed() {
  typed_case a.case 'x = input bf16[9] uniform 1' 'y = cast x type=f8e5m2' 'm = cast x type=bool' 'output y m'
  exits 0 oracle bench --backend onnxruntime --time 10ms a.case
}

test_whole_models_sound_and_faulty() {
  python "$root/tests/peers/typed_models.py"
  exits 0 oracle diff --backend onnxruntime half.onnx qdq.onnx
  local altered=$root/tests/peers/altered_model.py
  exits 1 oracle diff --backend "$altered:fault=bf16" half.onnx
  says 'faulty: h3 (Gemm)'
  exits 1 oracle diff --backend "$altered:fault=zero-point" qdq.onnx
  says 'faulty: d3 (DequantizeLinear)'
}

test_arrays_of_ml_dtypes_go_there_and_back() {
  local pair
  for pair in bf16:bfloat16 f8e4m3:float8_e4m3fn f8e5m2:float8_e5m2; do
    local start="import ml_dtypes, numpy as np; dtype = ml_dtypes.${pair#*:}"
    python -c "$start; np.save('x.npy', np.array([1.5, -3], dtype))"
    typed_case a.case "x = input ${pair%:*}[2] iota" 'y = neg x'
    exits 0 oracle eval a.case --input x=x.npy --save .
    python -c "$start; assert np.load('y.npy').view(dtype).tolist() == [-1.5, 3]"
  done
}

run_tests
