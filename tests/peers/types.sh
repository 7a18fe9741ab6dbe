#!/usr/bin/env bash
# Usage: types.sh ORACLE PREFIX BACKEND
# The element types of one built-in adapter, against its real library.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
peer=$3

readonly floats=(f32 f16 bf16 f8e4m3 f8e5m2) integers=(i8 u8 i32 i64)

# Makes a case of the statements on the standard input, with every op's result as an output.
case_of() {
  local statements
  statements=$(cat)
  printf '%s\n' 'lockstep 4' "$statements" \
    "output $(awk '$2 == "=" && $3 !~ /^(input|param|const)$/ { printf "%s ", $1 }' <<<"$statements")"
}

# Usage: ops_of TYPE
ops_of() {
  local t=$1 range='' op
  [[ $t != i64 ]] || range='range=[-999,999]'
  echo "x_$t = param ${t}[3,37] $range uniform 1"
  echo "y_$t = param ${t}[37] $range uniform 2"
  for op in abs flatten; do echo "${op}_$t = $op x_$t"; done
  echo "equal_$t = equal x_$t y_$t"
  echo "where_$t = where mask x_$t y_$t"
  echo "cast_$t = cast x_$t type=f32"
  [[ $t != f8* || $peer != torch* ]] || return 0
  for op in neg relu; do echo "${op}_$t = $op x_$t"; done
  for op in add sub mul max min less less_equal; do echo "${op}_$t = $op x_$t y_$t"; done
  for op in reduce_max reduce_min; do echo "${op}_$t = $op x_$t axes=[1]"; done
  [[ $t != *f* ]] || for op in exp tanh floor round; do echo "${op}_$t = $op x_$t"; done
  [[ $peer:$t != jax:f8* ]] || echo "dot_$t = matmul y_$t y_$t"
  [[ $t != f8* ]] || return 0
  echo "sum_$t = reduce_sum x_$t axes=[0]"
  [[ $peer:$t == numpy:bf16 || $peer:$t == torch*:u8 ]] || echo "matmul_$t = matmul x_$t y_$t"
}

test_every_type_agrees_on_ordinary_data() {
  export TORCHINDUCTOR_CACHE_DIR=$PWD/cache
  local type types=("${floats[@]}" "${integers[@]}")
  [[ $peer != torch-compile ]] || types=(bf16 i8) # each output takes it a while
  {
    echo 'mask = input bool[3,37] uniform 3'
    for type in "${types[@]}"; do ops_of "$type"; done
  } | case_of >a.case
  exits 0 oracle diff --backend "$peer" --json a.case
  holds '.passed == 1 and .judged_cells > 100 * .unjudged_cells'
}

if [[ $peer != torch-compile ]]; then
  test_a_typed_case_can_be_timed() {
    {
      echo 'mask = input bool[3,37] uniform 3'
      ops_of bf16
      ops_of i8
    } | case_of >a.case
    exits 0 oracle bench --backend "$peer" --time 10ms --json a.case
    holds '.median_us > 0'
  }
fi

if [[ $peer == numpy || $peer == torch ]]; then
  # ml_dtypes and PyTorch are outside truth here, so only the bits of a NaN may differ.
  test_every_cast_gives_the_same_words() {
    local from to data
    printf '%s\n' 'contract 3' 'allow any-nan cast' >exact.contract
    for from in "${floats[@]}" "${integers[@]}" bool; do
      for to in "${floats[@]}" "${integers[@]}" bool; do
        data='bits 1'
        # C defines a cast to an integer only within its range, and both round a wide one twice.
        [[ $from != *f* || $to != [iu]* ]] || data='range=[0,112] uniform 1'
        [[ $from != i[36]* || $to != bf16 ]] || data='range=[-16777216,16777216] uniform 1'
        printf '%s\n' "x = input ${from}[50000] $data" "y = cast x type=$to" | case_of >"$from-$to.case"
      done
    done
    exits 0 oracle diff --backend "$peer" --contract exact.contract --json ./*.case
    holds '.passed == 100 and .unjudged_cells == 0'
  }

  test_an_i64_from_a_nan_may_be_past_32_bits_only_by_the_liberty() {
    printf '%s\n' 'x = input [3] {nan, 1, 2}' 'y = cast x type=i64' 'z = cast y type=f32' | case_of >a.case
    exits 0 oracle diff --backend "$peer" a.case
    [[ $(uname -m) != x86_64 ]] || exits 1 oracle diff --backend "$peer" --without undefined-cast a.case
  }
fi

# Usage: quantisations TYPE SCALE_TYPE
# With one scale, one for each channel and one for each block, and with ties and saturation.
quantisations() {
  local shape how=('' axis=-1 'axis=1 block=8') i=0 zeros='range=[1,9] uniform 4'
  [[ $1 != f8* ]] || zeros='cycle {0}'
  echo 'x = input [5,37] range=[-300,300] uniform 1'
  echo 'ties = param [5,37] cycle {0.25, 0.75, -0.25, -1.25, 3, 5, 17, 1e6, -1e6}'
  echo "q = param $1[5,37] range=[0,120] uniform 2"
  for shape in '' 37 5,5; do
    echo "scale$i = param $2[$shape] range=[0.1,3] uniform 3"
    echo "half$i = param $2[$shape] cycle {0.5, 2}"
    echo "zero$i = param $1[$shape] $zeros"
    echo "a$i = quantize x scale$i zero$i type=$1 ${how[i]}"
    echo "b$i = quantize ties half$i zero$i type=$1 ${how[i]}"
    echo "c$i = quantize x scale$i type=$1 ${how[i]}"
    echo "d$i = dequantize q scale$i zero$i ${how[i]}"
    echo "e$i = dequantize q scale$i ${how[i]}"
    i=$((i + 1))
  done
}

if [[ $peer == torch ]]; then
  test_quantisation_means_what_it_does_in_pytorch() {
    local type
    for type in i8 u8; do quantisations $type f32 | case_of >$type.case; done
    exits 0 oracle diff --backend torch --json i8.case u8.case
    holds '.passed == 2 and .unjudged_cells == 0'
  }
fi

if [[ $peer == numpy ]]; then
  test_quantisation_means_what_it_does_in_onnx() {
    local type scale truth=$root/tests/peers/onnx_quantisation.py
    for type in i8 u8 f8e4m3 f8e5m2; do
      for scale in f32 f16 bf16; do quantisations $type $scale | case_of >$type-$scale.case; done
    done
    exits 0 oracle diff --backend "$truth" --contract strict --json ./*.case
    holds '.passed == 12'
    exits 1 oracle diff --backend "$truth:shift=1" --contract strict --json ./[iu]8-*.case
    holds '[.cases[].fault] == [range(6) | "wrong-value"]'
  }

  test_a_script_holds_the_types_of_ml_dtypes_in_its_text_and_in_its_data() {
    local type cells script
    cat >a.py <<'END'
OPS = ["detach"]
TYPES = "all"
def source(graph, options):
    is_wrong = graph.nodes[1:] and graph.nodes[0].shape == (int(options["cells"]),)
    return "run = lambda x: [x[::-1]]" if is_wrong else "run = lambda x: [x]"
END
    for type in bf16 f8e4m3 f8e5m2; do
      for cells in 3 600; do
        rm -rf dir
        printf '%s\n' "x = input ${type}[$cells] bits 1" 'y = detach x' | case_of >a.case
        exits 1 oracle triage --backend "a.py:cells=$cells" a.case --out dir
        script=$(echo dir/findings/*/repro.py)
        exits 1 "$LOCKSTEP_PYTHON" -I "$script"
        says ': expected '
        sed -i 's/x\[::-1\]/x/' "$script"
        exits 0 "$LOCKSTEP_PYTHON" -I "$script"
      done
    done
  }

  test_weights_in_a_file_are_mapped_in_their_own_type() {
    "$LOCKSTEP_PYTHON" - <<'END'
import json, struct
import ml_dtypes, numpy as np
cells = {"q": ("I8", np.arange(3, dtype=np.int8)), "w": ("BF16", np.arange(2000).astype(ml_dtypes.bfloat16))}
header, data = {}, b""
for name, (dtype, x) in cells.items():
    header[name] = {"dtype": dtype, "shape": x.shape, "data_offsets": [len(data), len(data) + x.nbytes]}
    data += x.tobytes()
text = json.dumps(header).ljust(256).encode()
open("w.safetensors", "wb").write(struct.pack("<Q", len(text)) + text + data)
END
    printf '%s\n' 'x = input bf16[2000] uniform 1' 'w = const bf16[2000] file "w.safetensors"' \
      'q = const i8[3] file "w.safetensors"' 'y = mul x w' 'z = neg q' | case_of >a.case
    exits 0 oracle diff --backend numpy --contract strict --json a.case
    holds '.passed == 1'
  }
fi

run_tests
