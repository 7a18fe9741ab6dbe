#!/usr/bin/env bash
# Element types in .npy, .safetensors and raw files, and in ONNX models.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

py() { /usr/bin/python3 "$root/tests/cli/typed_formats.py" "$@"; }
typed_case() { printf '%s\n' 'lockstep 4' "$@" >a.case; }
with_data() { typed_case 'x = input [] {0}' "w = param $1" 'y = detach w' "${@:2}"; }

# The values of the cells that typed_formats.py writes as bits.
declare -A cells=(
  [f32]='0, 1, -2, 1e-45, inf, 0.5'
  [f16]='0, 1, -2, 65504, inf, 0.5'
  [bf16]='0, 1, -2, 256, inf, 0.5'
  [f8e4m3]='0, 1, -2, 448, nan, 0.5'
  [f8e5m2]='0, 1, -2, 57344, inf, 0.5'
  [i8]='0, 1, -2, 127, -128, 5'
  [u8]='0, 1, 2, 255, 128, 5'
  [i32]='0, 1, -2, 2147483647, -2147483648, 5'
  [i64]='0, 1, -2, 2147483647, -2147483647, 5'
  [bool]='0, 1, 1, 0, 0, 1'
)

test_every_type_in_every_kind_of_file() {
  py files
  local type data wanted form
  for type in "${!cells[@]}"; do
    with_data "${type}[2,3] {${cells[$type]}}"
    wanted=$(oracle eval a.case)
    exits 0 oracle eval a.case --save saved
    py loads saved/y.npy "$type"
    for data in "\"$type.npy\"" "\"$type-turned.npy\"" "\"$type.safetensors\"" \
      "\"$type.bin\" offset=3" '"saved/y.npy"'; do
      with_data "${type}[2,3] file $data"
      exits 0 oracle eval a.case
      says "$wanted"
      exits 0 oracle convert a.case listed.case
      exits 0 oracle eval listed.case
      says "$wanted"
    done
    with_data "${type}[2,3] iota"
    for form in "a.case --input w=$type.npy" "$type-input.onnx --input w=$type.npy" \
      "$type-raw.onnx" "$type-listed.onnx"; do
      # shellcheck disable=SC2086
      exits 0 oracle eval $form
      says "$wanted"
    done
  done
}

test_a_file_must_hold_what_its_source_can() {
  py files
  local source file message
  while IFS='|' read -r source file message; do
    with_data "$source file $file"
    exits 2 oracle eval a.case
    says "$message"
    [[ $file == *.npy\" ]] || continue
    with_data "$source iota"
    exits 2 oracle eval a.case --input "w=${file//\"/}"
    says "${message/data in ${file//\"/}/--input}"
  done <<'END'
f16[2,3]|"bf16.npy"|is f16, but its data in bf16.npy is bf16
[2,3]|"i32.npy"|is f32, but its data in i32.npy is i32
f8e5m2[2,3]|"f8e4m3.npy"|is f8e5m2, but its data in f8e4m3.npy is f8e4m3
u8[2,3]|"i8.safetensors"|is u8, but its data in i8.safetensors is i8
i32[2,3]|"i16.npy"|int16, which is not supported
i64[2,3]|"i32.bin" offset=3|ends too soon
i64[2,3]|"wide.npy"|cell 3 is 4294967299, an i64 past 32 bits
i64[2,3]|"wide-turned.npy"|cell 3 is 4294967299, an i64 past 32 bits
i64[2,3]|"wide.safetensors"|past 32 bits
i64[2,3]|"wide.bin" offset=3|past 32 bits
bool[2,3]|"two.npy"|cell 3 is 2, but a bool is 0 or 1
bool[2,3]|"two.bin" offset=3|a bool is 0 or 1
i8[2,3] range=[-8,7]|"i8.npy"|cell 3 is 127, which is outside range=[-8,7]
i8[2,3] range=[-8,7]|"i8-turned.npy"|outside range=[-8,7]
[2,3] range=[-2,2]|"f32.safetensors"|cell 4 is inf, which is outside range=[-2,2]
END
  with_data 'u8[2,3] range=[0,255] file "u8.npy"'
  exits 0 oracle eval a.case

  while IFS='|' read -r source message; do
    # shellcheck disable=SC2086
    exits 2 oracle eval $source
    says "$message"
  done <<'END'
wide-raw.onnx|past 32 bits
wide-listed.onnx|past 32 bits
i64-input.onnx --input w=wide.npy|past 32 bits
two-raw.onnx|a bool is 0 or 1
no-i8.onnx|stored as 200, which is no i8
f16-input.onnx --input w=f32.npy|it is f16, but its --input is f32
END
}

test_what_the_typed_ops_of_onnx_mean() {
  py ops
  local name text
  while read -r name text; do
    exits 0 oracle eval "$name.onnx"
    says "y $text"
  done <<'END'
saturating f8e4m3[3] {1.5, -2.5, 448}
overflowing f8e4m3[3] {1.5, -2.5, nan}
like i8[2,2] {1, 2,
greater bool[3] {1, 0, 1}
mask bool[3] {0, 1, 0}
where [3] {1.5, 1, 1000}
columns i8[2,2] {3, 0, -128, 3}
rows i8[2,2] {3, 6, -128, 3}
one-scale f16[2] {-0.5, 0.5}
product i32[2,1] {-19995, -280}
centred i32[2,1] {-10495, -90}
gemm f16[1,1] {2050}
both-uses i64[3,2] {3, 4, 9, 8, 15, 12}
extents [2] {0, 1}
END
  while read -r name text; do
    exits 2 oracle eval "$name.onnx"
    says "not supported: $text"
  done <<'END'
no-pow Pow on integers
no-int4 type int4
no-shape an output that follows from shapes alone
no-clamp QuantizeLinear that does not saturate
END
}

test_an_export_has_the_lowest_opset_and_comes_back_the_same() {
  local wanted lines statements
  while IFS='|' read -r wanted lines; do
    IFS=';' read -ra statements <<<"$lines"
    typed_case "${statements[@]}"
    exits 0 oracle convert a.case a.onnx
    exits 0 py describe a.onnx
    [[ $(<out) == "$wanted" ]] || fail "$lines is not exported as $wanted"
    [[ $(oracle eval a.case) == "$(oracle eval a.onnx)" ]] || fail "$lines comes back as another"
  done <<'END'
17 Floor Less Where|x = input f16[9] uniform 1;f = floor x;m = less f x;y = where m f x
17 Cast|x = input i64[9] range=[-999,999] uniform 1;y = cast x type=bf16
17 Add|x = input i32[3] bits 1;c = const i32[3] bits 2;y = add x c
17 Cast ReduceSum Cast|x = input i8[2,9] bits 1;y = reduce_sum x axes=[1]
17 Cast Neg Cast|x = input u8[9] bits 1;y = neg x
17 MatMulInteger|x = input u8[2,9] bits 1;w = const i8[9,2] bits 2;y = matmul x w
17 QuantizeLinear|x = input [9] uniform 1;s = const [] {0.01};y = quantize x s type=i8
17 Cast QuantizeLinear|x = input [9] uniform 1;s = const f16[] {0.01};y = quantize x s type=u8
17 DequantizeLinear|x = input i8[2,3] bits 1;s = param [2] uniform 2;z = param i8[2] bits 3;y = dequantize x s z axis=0
17 Cast Cast Sub Mul|x = input i32[3] bits 1;s = const [] {2};z = const i32[] {7};y = dequantize x s z
17 DequantizeLinear|x = input i32[3] bits 1;s = const [] {2};z = const i32[] {0};y = dequantize x s z
19 DequantizeLinear|x = input i8[9] bits 1;s = const f16[] {0.1};y = dequantize x s
19 Cast|x = input [3] {1.1, 500, -inf};y = cast x type=f8e4m3
19 Cast ReduceMax Cast|x = input f8e5m2[2,9] uniform 1;y = reduce_max x axes=[1]
19 Cast Cast Mul Cast|x = input f8e4m3[2] {3, 300};y = mul x x
21 Transpose|x = input f8e4m3[2,3] uniform 1;y = permute x axes=[1,0]
21 QuantizeLinear|x = input [3] {-0, 1, 999};s = const [] {1};y = quantize x s type=f8e4m3
21 DequantizeLinear|x = input i8[2,5] bits 1;s = param [2,2] uniform 2;y = dequantize x s axis=1 block=3
22 Round|x = input bf16[3] {0.5, 1.5, -2.5};y = round x
END
}

test_a_recorded_integer_must_be_equal() {
  typed_case 'x = input i32[1] {100000}' 'y = abs x'
  exits 0 oracle convert a.case set/
  exits 0 oracle diff set
  py record set/test_data_set_0/output_0.pb 100001 i4
  exits 1 oracle diff set
  py record set/test_data_set_0/output_0.pb 100000 i8
  exits 1 oracle diff set
  says 'the shape is i32[1], but output_0.pb has i64[1]'
  py record set/test_data_set_0/input_0.pb 1 f4
  exits 2 oracle diff set
  says 'it is int32, but input_0.pb is float'
}

test_large_typed_weights_stay_in_files() {
  py large
  exits 0 oracle convert large.onnx a.case
  says 'i8[4100,4100] file "a.case.safetensors"' a.case
  exits 0 oracle eval a.case --backend fast --save results
  py same results/y.npy wanted.npy
}

run_tests
