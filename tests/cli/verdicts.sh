#!/usr/bin/env bash
# Whole models: node by node, in windows and by the spread.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

planted=(--backend "$root/bench/verdicts/planted.py" --sanitizer none)

# Saves a model of bench/verdicts/models.py. Each further argument, such as matmul5__scale, plants a
# fault in that node.
model() {
  PYTHONPATH=$root/python:$root/adapters:$root/bench/verdicts "$LOCKSTEP_PYTHON" -B -c "
import pathlib, sys
from models import *
model = $2
for name in sys.argv[1:]:
    next(node for node in model.nodes if node.name == name.partition('__')[0]).name = name
model.save(pathlib.Path('$1'))" "${@:3}"
}
deep() { model "$1" 'mlp(1, "normal", 6, [48] * 13)' "${@:2}"; }

# Intervals say little about this, and it is small enough to be a template.
attention() {
  make_case "$1" 'x = input [6,64] uniform 1' 'wq = param [64,64] uniform 2' \
    'wk = param [64,64] uniform 3' 'q = matmul x wq' 'k = matmul x wk' 'kt = permute k axes=[1,0]' \
    'scores = matmul q kt' 'scale = const [] {0.02}' 'scaled = mul scores scale' \
    'p = softmax scaled axis=1' 'mixed = matmul p x' 'y = matmul mixed wq'
}

# An adapter that is NumPy, with the statement $2 applied to the list `out` if the condition $1 holds.
tampering() {
  printf '%s\n' 'import numpy as np' 'import numpy_adapter' 'CONTRACT = "numpy"' \
    'def source(graph, options):' "  is_hit = $1" \
    '  return numpy_adapter.source(graph, options) + f"""' 'plain = run' 'def run(*inputs):' \
    '  out = [np.array(each) for each in plain(*inputs)]' "  if {is_hit}: $2" '  return out"""' \
    >tampering.py
}

test_sound_models_pass_and_say_how_sharply() {
  local data
  for data in normal positive constant badly-scaled; do
    model "mlp-$data.case" "mlp(2, '$data', 5, [40] * 13)"
    model "blocks-$data.case" "transformer(2, '$data', 6, 32, 2, '$data' < 'd')"
  done
  exits 0 oracle diff --backend numpy --json .
  holds 'all(.cases[]; .basis == "proved" and .nodes_judged > 30 and .resolution < 1e-3)'
  exits 0 oracle diff --backend liberal --json .
  holds 'all(.cases[]; .resolution < 1e-2) and any(.cases[]; .basis == "estimated" and .share_of_spread > 0)'
  exits 0 oracle diff --backend numpy mlp-normal.case
  says 'judged 35 nodes one by one'
  says 'proved: the whole graph is within the contract'
}

test_every_faulty_node_is_named_and_no_other() {
  deep a.case matmul2__term add19__row matmul32__scale
  exits 1 oracle diff "${planted[@]}" a.case
  says 'faulty: matmul2__term (matmul), proved'
  says 'sound, and only passing the error on: 32 nodes (add4 '
  exits 1 oracle diff "${planted[@]}" a.case --json
  holds '.cases[0] | .basis == "proved" and (.passes_on | length) == 32 and
    [.faulty[].node] == ["matmul2__term", "add19__row", "matmul32__scale"]'
}

test_a_fault_that_needs_fusion() {
  deep a.case relu45__fused
  exits 1 oracle diff "${planted[@]}" a.case --json
  holds '.cases[0] | .together == ["add44", "relu45__fused"] and
    .faulty == [{node: "relu45__fused", op: "relu", basis: "proved", fused: true}]'
}

test_the_spread_from_both_sides() {
  deep a.case
  # No window is as long as this, so only the whole graph shows the error.
  local whole='len(graph.nodes) > 50 and len(graph.outputs) == 1' share
  tampering "$whole" 'out[0] *= np.float32(1.000004)'
  exits 0 oracle diff --backend tampering.py a.case --json
  holds '.cases[0] | .basis == "estimated" and .resolution < 5e-4'
  share=$(jq .cases[0].share_of_spread out)
  tampering "$whole" "out[0] *= np.float32(1 + 0.000004 * 0.7 / $share)"
  exits 0 oracle diff --backend tampering.py a.case
  says 'estimated: the whole graph is within its spread'
  tampering "$whole" "out[0] *= np.float32(1 + 0.000004 * 1.5 / $share)"
  exits 1 oracle diff --backend tampering.py a.case
  says 'estimated, not proved'
  says 'it takes these together: (the whole case)'
}

test_zeros_noise_and_nan_never_pass() {
  model a.case 'transformer(3, "normal", 6, 32, 3, True)'
  local answer
  for answer in 0 np.nan 'np.random.default_rng(1).standard_normal(out[0].shape)'; do
    tampering 'len(graph.nodes) > 99 and len(graph.outputs) == 1' "out[0][...] = $answer"
    exits 1 oracle diff --backend tampering.py --sanitizer none a.case
  done
}

test_an_infinity_in_a_large_model_is_judged_too() {
  model a.case 'mlp(1, "normal", 128, [256] * 7)'
  printf '%s\n' 'mask = const [256] cycle {0, 0, 0, -inf}' 'y = add add29 mask' >>a.case
  local whole='len(graph.nodes) > 31 and len(graph.outputs) == 1'
  tampering "$whole" 'out[0] *= np.float32(1.0000002)'
  exits 0 oracle diff --backend tampering.py a.case --json
  holds '.cases[0].basis == "estimated" and .unjudged_cells == 0'
  tampering "$whole" 'out[0][0, 3] = np.inf'
  exits 1 oracle diff --backend tampering.py a.case
}

test_large_cells_do_not_blind_the_check_of_the_others() {
  local mask whole='len(graph.nodes) > 50 and len(graph.outputs) == 1'
  for mask in '0, 0, 0, -1e9' '0, -1e9, -1e9, -1e9' '0, 0, 0, 0, 0, 0, 0, 1e5'; do
    deep a.case
    printf '%s\n' "mask = const [48] cycle {$mask}" 'y = add add59 mask' >>a.case
    tampering "$whole" 'out[0][:, 0] *= np.float32(1.01)'
    exits 1 oracle diff --backend tampering.py a.case
    exits 0 oracle diff --backend numpy a.case --json
    holds '.resolution > 1e-6'

    make_case b.case 'x = input [4,4096] uniform 1' 'w = param [4096,16] uniform 2' \
      'm__scale = matmul x w' "mask = const [16] cycle {$mask}" 'y = add m__scale mask'
    exits 1 oracle diff "${planted[@]}" b.case
  done
}

test_a_cell_behind_a_cliff_must_be_as_its_node_gave_it() {
  model a.case 'transformer(3, "normal", 6, 32, 3, True)'
  local last whole='len(graph.nodes) > 99 and len(graph.outputs) == 1'
  last=$(awk 'END { print $1 }' a.case)
  printf '%s\n' 'shift = const [] {2}' "shifted = add $last shift" 'cut = relu shifted' \
    'y = sqrt cut' >>a.case
  tampering "$whole" 'out[0] *= np.float32(1.0000002)'
  exits 0 oracle diff --backend tampering.py a.case --json
  holds '.unjudged_cells == 0'
  tampering "$whole" 'out[0].flat[out[0].argmin()] = 10'
  exits 2 oracle diff --backend tampering.py a.case
  says 'differs from its nodes run one by one'
}

test_the_rival_has_its_faulty_nodes_listed() {
  deep a.case matmul2__term matmul32__scale
  exits 1 oracle diff --backend numpy --against "${planted[1]}" a.case --json
  holds '[.cases[0].faulty[].node] == ["matmul2__term", "matmul32__scale"]'
}

test_a_known_fault_is_not_listed_beside_a_new_one() {
  make_case known.case 'x = input [4] iota' 'relu5__scale = relu x'
  exits 1 oracle triage "${planted[@]}" known.case --out known
  deep a.case relu5__scale
  exits 0 oracle diff "${planted[@]}" a.case --known known
  make_case a.case 'n0__scale = input [2,2] {1, 2, 3, 4}'
  local i
  for i in {1..70}; do echo "n${i}__scale = relu n$((i - 1))__scale"; done >>a.case
  printf '%s\n' 'last__term = matmul n70__scale n70__scale' 'y = neg last__term' >>a.case
  exits 1 oracle diff "${planted[@]}" a.case --known known --json
  holds '[.cases[0].faulty[].node] == ["last__term"]'
}

test_a_known_fault_does_not_excuse_what_cannot_be_judged() {
  make_case known.case 'x = input [4] iota' 'relu5__scale = relu x'
  exits 1 oracle triage "${planted[@]}" known.case --out known
  cp known.case a.case
  printf '%s\n' 'terms = param [3] {1, 2, 3}' 'y = reduce_sum terms' 'output relu5__scale y' >>a.case
  exits 0 oracle diff "${planted[@]}" a.case --known known
  sed -i 's/{1, 2, 3}/{1e30, 1, -1e30}/' a.case
  exits 2 oracle diff "${planted[@]}" a.case --known known
  says 'a.case:5:1: not judged'
}

test_an_unbounded_resolution_is_still_json() {
  make_case a.case 'x = input [3] {1e-40, 0, 0}' 'y = log x'
  exits 0 oracle diff --backend liberal a.case --json
  holds '.resolution > 1e38 and .cases[0].resolution > 1e38'
}

test_a_backend_that_takes_only_the_whole_graph_gets_the_spread() {
  deep a.case
  printf '%s\n' 'import numpy_adapter' 'from lockstep import Declined' 'def source(graph, options):' \
    '  if len(graph.outputs) > 1 or len(graph.nodes) < 50: raise Declined("it is not the model")' \
    '  return numpy_adapter.source(graph, options)' >whole.py
  exits 0 oracle diff --backend whole.py a.case --json
  holds '.cases[0] | .basis == "estimated" and .resolution < 5e-4 and .refused_pieces == 1'
  exits 0 oracle diff --backend whole.py a.case
  says 'did not run 1 piece of the graph: it is not the model'
}

test_a_template_gets_the_spread() {
  attention a.case
  exits 0 oracle diff --backend numpy --template a.case a.case --json
  holds '.cases[0] | .basis == "estimated" and .resolution < 1e-3 and (has("nodes_judged") | not)'
  tampering True 'out[0] *= np.float32(1.0002)'
  exits 1 oracle diff --backend tampering.py --template a.case a.case
  says 'estimated, not proved'
}

test_a_norm_of_a_constant_row_is_not_judged_by_its_spread() {
  make_case a.case 'x = input [2,24] cycle {100000.1}' 'mean = reduce_mean x axes=[1] keep=1' \
    'd = sub x mean' 'square = mul d d' 'variance = reduce_mean square axes=[1] keep=1' \
    'tiny = const [] {1e-5}' 'padded = add variance tiny' 'root = sqrt padded' 'y = div d root'
  exits 2 oracle diff --backend numpy --template a.case a.case
  says 'not judged'
}

test_a_model_is_reduced_to_a_script_with_the_same_verdict() {
  local fault
  for fault in matmul32__scale relu45__fused; do
    deep a.case "$fault"
    exits 0 oracle reduce "${planted[@]}" a.case -o "$fault.case" --reproducer "$fault"
    grep -qE 'op nodes: 35 -> [12]; cells in the largest tensor: 2304 -> [12]$' out || fail 'too large'
    rm a.bin
    exits 1 oracle diff "${planted[@]}" "$fault.case"
    exits 1 "$LOCKSTEP_PYTHON" "$fault/repro.py"
    sed -i 's/np.float32(1.001)/np.float32(1)/' "$fault/repro.py"
    exits 0 "$LOCKSTEP_PYTHON" "$fault/repro.py"
  done
}

test_an_estimate_goes_into_the_script_too() {
  attention a.case
  tampering True 'out[0] *= np.float32(1.0002)'
  exits 0 oracle reduce --backend tampering.py --template a.case a.case --time 1s --reproducer dir
  exits 1 "$LOCKSTEP_PYTHON" dir/repro.py
  sed -i 's/np.float32(1.0002)/np.float32(1)/' dir/repro.py
  exits 0 "$LOCKSTEP_PYTHON" dir/repro.py
}

test_a_layer_of_over_2_to_the_24_cells() {
  model a.case 'mlp(1, "normal", 8, [4100, 4100])' matmul2__term
  exits 1 oracle diff "${planted[@]}" a.case
  says 'matmul2__term'
  exits 0 oracle diff --backend numpy --sanitizer none a.case
  exits 2 oracle diff --backend numpy --sanitizer none a.case --max-memory 100M
  says '--max-memory is 100 MiB'
}

test_a_long_check_draws_a_bar_on_a_terminal_only() {
  make_case a.case 'x = input [4] iota' 'y = neg x'
  tampering True 'import time; time.sleep(3)'
  exits 0 script -qec "$(printf '%q' "$oracle") diff --backend tampering.py a.case" /dev/null
  grep -qE '\[[#.]{30}\] 0:00:0. the whole graph' out || fail 'no bar'
  exits 0 oracle diff --backend tampering.py a.case
  lacks 'the whole graph'
}

test_excluded_values_are_left_out_and_counted() {
  printf '%s\n' 'contract 2' 'EXCLUDE nan relu' >a.contract
  tampering True 'out[0][np.isnan(out[0])] = 0'
  local backend=(--backend tampering.py --sanitizer none)
  make_case nan.case 'x = input [2] {-1, 4}' 'root = sqrt x' 'y = relu root'
  make_case infinity.case 'x = input [2] {inf, 4}' 'y = relu x'
  make_case other-op.case 'x = input [2] {nan, 4}' 'y = abs x'
  exits 1 oracle diff "${backend[@]}" nan.case
  exits 0 oracle diff "${backend[@]}" --contract a.contract nan.case infinity.case --json
  holds '.passed == 1 and .declines == [{by: "lockstep", reason: "relu: the contract excludes NaN", cases: 1}]'
  exits 2 oracle diff "${backend[@]}" --contract a.contract nan.case
  exits 1 oracle diff "${backend[@]}" --contract a.contract other-op.case
  sed -i 1s/2/1/ a.contract
  exits 2 oracle diff "${backend[@]}" --contract a.contract nan.case
  says 'contract 2'
}

test_a_campaign_files_nothing_that_is_excluded() {
  printf '%s\n' 'contract 2' 'allow zero-sign relu' 'exclude nan relu' >a.contract
  tampering True 'out[0][np.isnan(out[0])] = 0'
  local campaign=(--backend tampering.py --ops relu --target bits --jobs 1 --time 3 --seed 1)
  exits 0 oracle fuzz "${campaign[@]}" --contract a.contract --out clean
  says 'relu: the contract excludes NaN'
  exits 1 oracle fuzz "${campaign[@]}" --out found
}

test_the_picture_in_a_browser() {
  local name='<img src=x>.case'
  deep "$name" matmul32__scale
  deep sound.case
  exits 1 oracle diff "${planted[@]}" "$name" sound.case --html nodes.html
  dump_dom nodes.html
  says '&lt;img src=x&gt;.case' dom
  lacks '<img' dom
  bars() { xmllint --html --xpath "count(//article[$1]/figure[1]//path[@class='$2'])" dom 2>/dev/null; }
  [[ "$(bars 1 sound) $(bars 1 faulty) $(bars 1 passes-on) $(bars 2 sound)" == '18 1 16 35' ]] ||
    fail 'the bars are not those of the nodes'
  exits 2 oracle diff sound.case --html sound.case
  says 'would overwrite'
}

run_tests
