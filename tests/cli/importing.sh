#!/usr/bin/env bash
# What the ONNX importer makes of a graph, apart from its single ops.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

write_models() { /usr/bin/python3 "$root/tests/cli/importing.py"; }

# Reads lines with a model's name and its complaint. Arguments go to `oracle eval`.
each_is_refused() {
  local name text
  while read -r name text; do
    exits 2 oracle eval "$name.onnx" "$@"
    says "$text"
  done
}

test_local_functions_take_their_callers_attributes() {
  write_models
  exits 0 oracle eval nested.onnx
  says 'y [2] {-1, 2}'
  each_is_refused <<<'endless functions call themselves'
}

test_outputs_are_held_to_their_declarations() {
  write_models
  exits 0 oracle eval declared-right.onnx --dim n=2
  exits 0 oracle eval declared-other-name.onnx --dim n=2
  each_is_refused --dim n=2 <<'END'
declared-extent axis 1 is declared to have extent 4, but its shape is [2,3]
declared-symbol axis 1 is declared to have extent n = 2
declared-rank declared to have rank 1
declared-type declared to be int64, but is float
END
}

test_inputs_without_data_suit_their_readers() {
  write_models
  exits 0 oracle convert lookup.onnx a.case
  says 'ids = input i64[2,4] range=[-2,4]' a.case
  says 'scale = param [8] range=[0.5,2]' a.case
  says 'attention_mask = param i64[8] cycle {1, 1, 1, 1, 1, 1, 0, 0}' a.case
  exits 0 oracle diff lookup.onnx
}

test_an_if_on_a_shape_is_its_branch() {
  write_models
  exits 0 oracle convert if-on-shape.onnx one.case --dim n=1
  says 'y = neg x' one.case
  exits 0 oracle convert if-on-shape.onnx two.case --dim n=2
  says 'y = abs x' two.case
}

test_refusals_name_their_cause() {
  write_models
  each_is_refused <<'END'
if not supported: If on data
loop not supported: Loop
sequence not supported: SequenceConstruct, SequenceAt
string not supported: type string
no-opset names no opset
mixed-norm input 2 cannot be float16
open-shape decides a shape
END
}

run_tests
