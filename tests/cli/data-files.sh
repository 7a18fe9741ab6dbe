#!/usr/bin/env bash
# Cases whose data lies in files beside them.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

python() { "$LOCKSTEP_PYTHON" -c "import json, struct, numpy as np; $1"; }

# Each file holds the matrix [[0, 1, 2], [3, 4, 5]].
make_files() {
  python '
w = np.arange(6, dtype="<f4").reshape(2, 3)
np.save("w.npy", w)
np.save("odd \"order\".npy", np.asfortranarray(w.astype(">f4")))
np.save("double.npy", w.astype("f8"))
open("w.bin", "wb").write(b"abc" + w.tobytes())
entry = {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}
header = json.dumps({"w": entry, "layer.0/weight": entry, "wide": entry | {"dtype": "F64"}}).encode()
open("w.safetensors", "wb").write(struct.pack("<Q", len(header)) + header + w.tobytes())'
}

with_data() { printf '%s\n' 'lockstep 3' 'x = input [] {0}' "w = ${2:-const [2,3]} $1" 'y = neg w' >a.case; }

test_each_kind_of_file_gives_the_same_cells() {
  make_files
  local data op
  for data in '"w.npy"' '"odd \"order\".npy"' '"w.bin" offset=3' '"w.safetensors"' \
    '"w.safetensors" tensor="layer.0/weight"'; do
    for op in const param; do
      with_data "file $data" "$op [2,3]"
      echo 'expect y [2,3] {-0, -1, -2, -3, -4, -5}' >>a.case
      exits 0 oracle diff a.case
      exits 0 oracle diff "$PWD/a.case" --backend numpy
    done
  done
}

test_pinning_keeps_the_names_of_files() {
  make_files
  with_data 'file "w.npy" at {1: 9}'
  exits 0 oracle eval a.case --pin
  says 'file "w.npy"' a.case
  says '{-0, -9, -2' a.case
  exits 0 oracle diff a.case
}

test_bad_files_are_named() {
  make_files
  head -c 140 w.npy >short.npy
  head -c 40 w.safetensors >short.safetensors
  mkfifo pipe.npy
  local data message
  while IFS='|' read -r data message; do
    with_data "file $data"
    exits 2 oracle diff a.case
    says "a.case:3:"
    says "$message"
  done <<'END'
"gone.npy"|No such file
"short.npy"|short.npy
"double.npy"|float32
"pipe.npy"|not a file
"short.safetensors"|cut short
"w.safetensors" tensor="b"|no tensor called "b"
"w.safetensors" tensor="wide"|is F64, which is not supported
"w.bin"|offset=0
"w.bin" offset=4|ends too soon
"data\w.npy"|joined by /
w.npy|in double quotes
END
  with_data 'file "w.npy"' 'const [3,2]'
  exits 2 oracle diff a.case
  says 'has shape [3,2], but its data in w.npy has [2,3]'
  sed -i 1s/3/2/ a.case
  exits 2 oracle diff a.case
  says 'lockstep 3'
}

test_a_case_reads_only_inside_its_folder() {
  make_files
  mkdir inner
  ln -s ../w.npy inner/link.npy
  local where
  for where in ../w.npy link.npy "$PWD/w.npy"; do
    with_data "file \"$where\""
    mv a.case inner
    exits 2 oracle diff inner/a.case
    says "not inside the case's folder"
  done
}

test_no_output_replaces_data_that_is_read() {
  make_files
  cp w.npy y.npy
  with_data 'file "y.npy"'
  exits 0 oracle convert a.case model.onnx
  sha256sum y.npy model.onnx >sums
  exits 2 oracle eval a.case --save .
  exits 2 oracle eval model.onnx --input w=y.npy --save .
  exits 2 oracle diff a.case --html y.npy
  exits 2 oracle convert a.case y.npy
  local reduce=(oracle reduce --backend "$root/tests/cli/misbehaving.py:how=raise-always")
  exits 2 "${reduce[@]}" a.case --out y.npy
  says 'is not replaced'
  exits 2 "${reduce[@]}" model.onnx --out model.onnx
  exits 2 "${reduce[@]}" model.onnx --reproducer .
  says 'a new folder'
  sha256sum --check --quiet sums
  exits 0 "${reduce[@]}" a.case --out small.case
  exits 0 oracle diff a.case --html page.html
  exits 0 oracle diff a.case --html page.html
}

test_converting_keeps_large_weights_out_of_the_text() {
  python 'np.save("w.npy", np.random.default_rng(1).random((4100, 4100), "f4"))'
  printf '%s\n' 'lockstep 3' 'x = input [1,4100] uniform 1' 'w = const [4100,4100] file "w.npy"' \
    'y = matmul x w' >a.case
  mkdir elsewhere
  exits 0 oracle convert a.case a.onnx
  exits 0 oracle convert a.onnx elsewhere/b.case
  says 'file "b.case.safetensors"' elsewhere/b.case
  exits 0 oracle eval a.case --backend fast --save first
  rm a.onnx w.npy
  exits 0 oracle eval elsewhere/b.case --backend fast --save second
  cmp first/y.npy second/y.npy
}

run_tests
