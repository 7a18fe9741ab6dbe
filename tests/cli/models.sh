#!/usr/bin/env bash
# ONNX models and .npy arrays, made and judged by ONNX and NumPy themselves.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

py() { /usr/bin/python3 "$root/tests/cli/models.py" "$@"; }

test_a_model_with_its_own_data() {
  py network
  exits 0 oracle diff net.onnx
  says 'sizes: batch=3, then batch=1, then batch=4'
  exits 2 oracle eval net.onnx
  says '--dim batch=N'
  exits 0 oracle diff net.onnx --dim batch=9
  exits 0 oracle eval net.onnx --input input.1=x.npy --save results
  py close results/___out_put.npy wanted.npy
  exits 2 oracle eval net.onnx --input input.1=x.npy --dim batch=9
  says 'batch = 9, but in its data 4'
  exits 2 oracle eval net.onnx --input x=x.npy
  says 'the inputs are: '
  exits 2 oracle eval net.onnx --dim batch=1 --pin
  exits 0 oracle reduce net.onnx --dim batch=9 --backend faulty:tail-13
  says 'op nodes: 2 -> 1'
}

test_recorded_outputs() {
  py network
  exits 1 oracle diff set
  says "output_0.pb differs by more than ONNX's tolerance"
  says '2 cases: 1 agree, 1 failed'
  exits 0 oracle diff set/test_data_set_0/
  exits 0 oracle eval set --save results
  py close results/test_data_set_1/___out_put.npy wanted.npy
  rm set/test_data_set_0/output_0.pb
  exits 2 oracle diff set/test_data_set_0
}

test_external_data_stays_inside_the_folder() {
  py network
  exits 0 oracle eval inner/inside.onnx --input input.1=x.npy --save results
  py close results/___out_put.npy wanted.npy
  for name in up link absolute; do
    exits 2 oracle eval "inner/$name.onnx" --dim batch=1
    says "inside the model's folder"
    grep -qE 'save the model again|cp -rL|move it there' out || fail 'it names no remedy'
  done
  cp -rL inner copy
  exits 0 oracle eval copy/link.onnx --dim batch=1
  exits 2 oracle eval inner/gone.onnx --dim batch=1
  says 'No such file'
}

test_a_hugging_face_cache() {
  py network
  mkdir -p cache/blobs cache/snapshots/main
  cp inner/inside.onnx cache/blobs/1a
  cp weights cache/blobs/2b
  local snapshot=cache/snapshots/main target
  ln -s ../../blobs/1a $snapshot/model.onnx
  ln -s ../../blobs/2b $snapshot/weights
  exits 0 oracle eval $snapshot/model.onnx --input input.1=x.npy --save results
  py close results/___out_put.npy wanted.npy

  mkdir cache/blobs-2
  cp weights cache
  cp weights cache/blobs-2
  ln -s ../../weights cache/blobs/3c
  for target in weights blobs-2/weights blobs/3c; do
    ln -sf ../../$target $snapshot/weights
    exits 2 oracle eval $snapshot/model.onnx --dim batch=1
    says "not inside the model's folder"
  done
}

test_the_newest_opset() {
  py opsets
  exits 0 oracle diff 26.onnx
  exits 2 oracle diff 27.onnx
  says 'one of 7 to 26'
}

test_integers_have_ranks_and_axes() {
  py integer_ops >wanted
  exits 0 oracle eval row.onnx
  says 'y [6,1]'
  local name text
  while read -r name text; do
    exits 0 oracle eval "$name.onnx"
    says "y [0,$text]"
  done <wanted
  while read -r name text; do
    exits 2 oracle eval "wrong-$name.onnx"
    says "$text"
  done <<'END'
axis rank 1 has no axis 1
index index 2 is outside an axis of extent 2
slice rank 1 has no axis 1
concat shapes [2,3] and [1] do not join
broadcast shapes [2,3] and [3,2] do not broadcast
reshape has 6 cells, but [4] has 4
squeeze the extent of axis 0 is not 1
list input 2 must be a list, but has shape [1,2]
END
}

test_models_that_are_out_of_the_ordinary() {
  py oddities
  exits 2 oracle diff unsupported.onnx --json
  holds '.cases[0] | .outcome == "unsupported" and
    (.message | test("opset 6 .*, type double, Atan, Det, com.example.Fused$"))'
  exits 0 oracle eval clamped.onnx
  says 'y [1] {5}'
  exits 0 oracle eval view.onnx --dim n=4
  says 'y [8,3]'
  exits 2 oracle diff view.onnx --dim n=4 --dim m=1
  says 'no input has a symbolic extent'
  exits 2 oracle diff nested.onnx
  says 'nest too deeply'
  head -c 40 clamped.onnx >short.onnx
  exits 2 oracle diff short.onnx
  says 'cut short'
}

test_a_folder_of_cases_leaves_lone_models_alone() {
  py oddities
  mkdir mixed models
  cp unsupported.onnx mixed && make_case mixed/a.case 'x = input [] {1}'
  exits 0 oracle diff mixed
  cp clamped.onnx models
  exits 0 oracle diff models
  says '1 case: 1 agree'
}

test_arrays() {
  py arrays
  make_case a.case 'x = input [2,3,4] iota' 'y = detach x' 'expect y [2,3,4] xxh3=0000000000000000'
  for form in c fortran big-endian version-2; do
    exits 0 oracle eval a.case --input x=$form.npy --save $form
    py same $form/y.npy c.npy
  done
  exits 0 oracle diff a.case --input x=c.npy
  exits 2 oracle diff a.case --input x=doubles.npy
  says 'its dtype is float64, which is not supported; convert it with'
  exits 2 oracle diff a.case --input x=archive.npz
  says 'archive'
  head -c 150 c.npy >short.npy
  exits 2 oracle diff a.case --input x=short.npy
  says 'takes 96 bytes, but 22 follow'
  make_case b.case 'x = input [24] iota'
  exits 2 oracle diff b.case --input x=c.npy
  says 'has shape [24], but its --input has [2,3,4]'
}

# Names change on the way, and a NaN's payload may.
values() { oracle eval "$1" | sed -E 's/^[A-Za-z_0-9]+ //; s/0x[7f]f[0-9a-f]{6}/nan/g'; }

test_every_case_of_the_corpus_goes_there_and_back() {
  local file count=0
  for file in "$root"/corpus/{core,wide}/*.case; do
    if ! oracle convert "$file" "$count.onnx" 2>out; then
      grep -qE 'is refused with|no faithful form of: (sum|matches)' out || fail "$file"
      continue
    fi
    oracle convert "$count.onnx" back.case
    [[ $(values "$file") == "$(values back.case)" ]] || fail "$file comes back as another"
    count=$((count + 1))
  done
  ((count > 90)) || fail "only $count were converted"
  py check ./*.onnx
}

test_a_case_as_a_test_folder() {
  make_case a.case 'x = input [2,3] uniform 1' 'p = param [3] {1, nan, 3}' 'y = descend x p lr=0.5' \
    'output y x y'
  exits 0 oracle convert a.case sent/
  py check sent/model.onnx
  exits 0 oracle diff sent
  exits 2 oracle convert a.case sent/
  says 'not empty'
  exits 2 oracle convert a.case a.case
  exits 2 oracle convert a.case a.txt
}

run_tests
