#!/usr/bin/env bash
# Usage: own-file.sh ORACLE PREFIX
# A backend that reads ONNX gets the user's own model, even one with ops that Lockstep lacks.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=$2/bin/python
watched=$root/tests/peers/watched_runtime.py
off=$root/bench/exports/one_node_off.py

python() { "$LOCKSTEP_PYTHON" -B "$@"; }
write_models() { python "$root/tests/peers/own_models.py"; }
sessions_of() { grep -c "$(sha256sum <"$1" | cut -d ' ' -f 1)" sessions.json; }

test_the_backend_gets_the_very_file_and_cuts_of_it() {
  write_models
  exits 0 oracle diff --backend "$watched" static.onnx --html page.html
  says "the backend ran the model's own file"
  says '/fc1/Gemm (Gemm)' page.html
  (($(sessions_of static.onnx) == 1)) || fail 'it did not get the file'
  exits 0 jq -se 'length > 1 and all(.[].nodes[]; startswith("/"))' sessions.json
  rm sessions.json
  exits 0 oracle eval --backend "$watched" static.onnx
  (($(sessions_of static.onnx) == 1)) || fail 'eval did not give it the file'
  exits 0 oracle diff --backend "$watched" external.onnx
  exits 0 oracle diff --backend onnxruntime external.onnx
}

test_the_built_in_runtime_opens_a_file_of_any_name() {
  local name
  write_models
  for name in 'modèle "1".onnx' $'not-text-\xff.onnx'; do
    cp static.onnx "$name"
    exits 0 oracle diff --backend onnxruntime "$name"
    says "the backend ran the model's own file"
  done
}

test_a_fault_of_the_importer_is_named_and_reproduced() {
  write_models
  exits 1 oracle diff --backend "$watched:fault=alpha" static.onnx
  says 'faulty: /fc1/Gemm (Gemm), proved'
  exits 1 oracle diff --backend "$watched:fault=alpha" static.onnx --json
  holds '.cases[0] | .original and .node == "/fc1/Gemm" and [.faulty[].onnx_op] == ["Gemm"]'
  exits 0 oracle convert static.onnx static.case
  exits 0 oracle diff --backend "$watched:fault=alpha" static.case
  exits 0 oracle reduce --backend "$watched:fault=alpha" static.onnx --reproducer small
  says "only the model's own nodes fail"
  exits 0 python -c 'import onnx; print([n.name for n in onnx.load("small/model.onnx").graph.node])'
  says "['/fc1/Gemm']"
  exits 1 python small/repro.py
  says '/fc1/out[0, 0]: expected'
  exits 2 oracle reduce --backend "$watched:fault=alpha" static.onnx --out small.case
  [[ ! -e small.case ]] || fail 'it wrote a case that does not fail'
}

test_an_exception_is_traced_to_its_node() {
  write_models
  exits 1 oracle diff --backend "$watched:fault=raises" static.onnx --json
  holds '.cases[0] | .node == "/fc2/MatMul" and (.detail | test("no kernel"))'
}

test_a_crash_fails_the_model_unless_it_takes_a_window() {
  write_models
  exits 0 oracle diff --backend "$watched:fault=crashes-on-window" static.onnx
  says 'the backend did not run 1 piece of the graph: it crashed: SIGABRT'
  exits 1 oracle diff --backend "$watched:fault=crashes-on-file" static.onnx
  says 'crashed: SIGABRT'
  exits 1 oracle diff --backend "$watched:fault=crashes-on-nodes" static.onnx
  says 'It was running a piece of the graph'
}

test_a_fault_that_the_export_shows_is_reduced_too() {
  write_models
  exits 0 oracle reduce --backend "$watched:fault=tanh" external.onnx --reproducer small -o small.case
  exits 1 oracle diff --backend "$watched:fault=tanh" small.case
  exits 1 python small/repro.py
  says 'out:0[0, 0]: expected'
  exits 1 python small/reduced/repro.py
  says expected
}

test_a_known_finding_excuses_only_what_a_case_can_show() {
  write_models
  make_case tanh.case 'x = input [3] uniform 1' 'y = tanh x'
  exits 1 oracle triage --backend "$watched:fault=tanh" tanh.case --out known
  exits 0 oracle diff --backend "$watched:fault=tanh" static.onnx --known known
  says 'known finding'
  exits 1 oracle diff --backend "$watched:fault=tanh+alpha" static.onnx --known known
  says 'faulty: /fc1/Gemm'
}

test_a_dynamic_model_runs_at_several_sizes_in_one_session() {
  write_models
  exits 0 oracle diff --backend "$watched" dynamic.onnx
  says 'sizes, in one session: batch=3, then batch=1, then batch=4'
  (($(sessions_of dynamic.onnx) == 1)) || fail 'it made several sessions'
  exits 1 oracle diff --backend "$watched:fault=batch" dynamic.onnx
  says 'this was at batch=4; the same session had already run batch=3, then batch=1'
  exits 0 oracle diff --backend "$watched:fault=batch" dynamic.onnx --dim batch=4
  exits 0 oracle reduce --backend "$watched:fault=batch" dynamic.onnx --reproducer small
  exits 1 python small/repro.py
  says 'out:0[3, 0]: expected'
}

test_a_size_that_the_model_does_not_take_is_reported() {
  write_models
  exits 0 oracle diff --backend onnxruntime even.onnx --json
  holds '.cases[0] | .sizes == [{rows: 4}] and [.skipped_sizes[].size.rows] == [3, 1]'
}

test_an_unknown_op_is_trusted_and_listed() {
  write_models
  local listed='trusted, and not judged: /act/Op (com.microsoft.QuickGelu)'
  exits 0 oracle diff --backend onnxruntime unknown.onnx static.onnx --junit a.xml --html a.html
  says '2 agree (1 only in part, with trusted nodes)'
  says "$listed"
  says "$listed" a.xml
  says "$listed" a.html
  exits 0 oracle diff --backend onnxruntime --json unknown{-dynamic,-last}.onnx sequence.onnx folder
  holds '.partial == 4 and all(.cases[]; .basis == "partial")'
  holds '[.cases[] | [.trusted[].node]] == [["/act/Op"], ["/act/Op", "/end/Op"], ["/pack", "/join"], ["/act/Op"]]'
  holds '(.cases[0].sizes | length) == 3 and .cases[1].unjudged_cells == 10'
}

test_faults_on_both_sides_of_an_unknown_op_are_found() {
  write_models
  local name
  for name in /fc1/Gemm /fc2/MatMul; do
    exits 1 oracle diff --backend "$off:node=$name" unknown.onnx
    says "faulty: $name"
    says 'trusted, and not judged: /act/Op'
  done
  exits 0 oracle reduce --backend "$off:node=/fc2/MatMul" unknown.onnx --reproducer small
  exits 1 python small/repro.py
  says '/fc2/out[0, 0]: expected'
  exits 1 oracle diff --backend "$off:node=/act/Op" folder
  says "output_0.pb differs"
}

test_an_unknown_op_is_refused_where_nothing_can_be_judged() {
  write_models
  exits 2 oracle diff unknown.onnx
  says 'not supported: com.microsoft.QuickGelu'
  exits 2 oracle diff --backend onnxruntime unknown-to-all.onnx
  says 'nor does the backend give the results'
  exits 2 oracle diff --backend onnxruntime unknown-alone.onnx
  says 'no other node to judge'
}

run_tests
