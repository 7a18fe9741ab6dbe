#!/usr/bin/env bash
# Users' adapters, and the one for NumPy, under Debian's Python.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

# An adapter for `neg`, whose runner has these statements before it returns.
adapter() {
  local file=$1
  shift
  {
    printf '%s\n' 'import os, time' 'import numpy as np' 'import lockstep' 'OPS = ["neg"]' \
      'def prepare(graph, options):' '  def run(x):' '    y = -x'
    printf '    %s\n' "$@" 'return [y]'
    echo '  return run'
  } >"$file"
}

negate() { make_case "$1" "x = input [$2] ${3:-iota}" 'y = neg x'; }

test_numpy_passes_the_corpus_and_the_training_step() {
  exits 0 oracle diff --backend numpy "$root/examples/training-step.case"
  # In four cases an output depends on a NaN's payload or on terms that cancel.
  exits 2 oracle diff --backend numpy --json "$root/corpus/core" "$root/corpus/wide"
  holds '.unjudged == 4 and all(.cases[].outcome; IN("ok", "declined", "unjudged"))'
}

test_words_cross_unchanged_whatever_is_printed() {
  adapter loud.py 'print("noise")' 'os.write(1, bytes(range(256)) * 999)' 'os.write(2, b"more")'
  negate a.case 4 '{0x7f800001, 0xffc12345, 1e-45, -0}'
  exits 0 oracle diff --backend loud.py --contract strict a.case
}

test_a_crash_a_hang_and_an_error_are_findings_and_the_next_case_runs() {
  adapter a.py 'if x.size == 1: os.abort()' 'if x.size == 2: time.sleep(999)' \
    'if x.size == 3: raise KeyError("oops")' 'if x.size == 4: raise lockstep.Declined("no")' \
    'if x.size == 5: y = np.empty(5000, np.float32)[999:1004]' 'if x.size == 6: y = y[1:]' \
    'if x.size == 7: x[0] = 9'
  local size
  for size in 1 2 3 4 5 6 7 8; do negate $size.case $size; done
  exits 1 oracle diff --backend a.py --timeout 3 --json ./?.case
  holds '[.cases[] | .fault // .outcome] == ["crash", "hang", "wrong-refusal", "declined",
    "unwritten", "wrong-shape", "changed-input", "ok"]'
  says oops
}

test_a_campaign_reduces_and_writes_a_script_that_stands_alone() {
  cat >lossy.py <<'END'
from lockstep import Declined
OPS = ["relu"]
def source(graph, options):
    if len(graph.nodes) != 2 or graph.outputs != graph.nodes[1:] or graph.nodes[1].op != "relu":
        raise Declined("only one relu")
    return "run = lambda x: [np.fmax(x, np.float32(0)) if x.size > 6 else np.where(x < 0, np.float32(0), x)]"
END
  start --backend lossy.py --without zero-sign --target bits --jobs 1 --time 1h --out dir
  await found 'relu-nan-lost*'
  stop 1
  exits 1 "$LOCKSTEP_PYTHON" -I dir/findings/relu-nan-lost*/repro.py
  says 'expected nan, got 0.0'
  sed 's/x.size > 6/False/' dir/findings/relu-nan-lost*/repro.py >fixed.py
  exits 0 "$LOCKSTEP_PYTHON" -I fixed.py
}

test_against_says_which_of_two_is_wrong() {
  adapter a.py 'y = y + np.float32(options.get("error", 0))'
  negate a.case 3 '{1, 2, 3}'
  exits 0 oracle diff --backend a.py:error=1 --against a.py:error=1 a.case
  exits 0 oracle diff --backend a.py --against numpy a.case
  says 'a and numpy against ref'
  exits 1 oracle diff --backend a.py --against a.py:error=1 --json a.case
  holds '.cases[0].backend == "a:error=1"'
  exits 1 oracle diff --backend a.py:error=1 --against numpy --json a.case
  holds '.cases[0].backend == "a:error=1"'
}

test_trouble_names_its_cause() {
  negate a.case 3
  echo 'import no_such_runtime' >a.py
  exits 2 oracle diff --backend a.py a.case
  says no_such_runtime
  exits 2 oracle diff --backend numpy:speed=9 a.case
  says 'no option'
  lacks --python
  adapter b.py
  echo 'OPS = "neg"' >>b.py
  exits 2 oracle diff --backend b.py a.case
  says 'OPS must be a list'
  exits 2 oracle diff --backend numpy --python ./nowhere a.case
  says nowhere
  exits 0 oracle backends
  grep -q '^numpy .*version' out || fail 'NumPy is not listed as usable'
}

test_only_its_own_backend_and_graph_can_mark_a_finding_fixed() {
  adapter a.py 'y = x'
  negate a.case '' '{1}'
  exits 1 oracle triage a.case --backend a.py --out dir
  local briefly=(--time 1 --jobs 1 --out dir)
  exits 1 oracle fuzz --backend numpy --ops abs --target bits "${briefly[@]}"
  holds '.status == "new"' dir/findings/neg-*/finding.json
  cat >a.py <<'END'
import numpy as np
OPS = ["neg", "abs"]
def prepare(graph, options):
    return lambda x: [np.abs(x) if graph.outputs[0].op == "abs" else -x]
END
  make_case abs.case 'x = input [3] iota' 'y = abs x'
  exits 1 oracle fuzz --backend a.py --template abs.case "${briefly[@]}"
  holds '.status == "new"' dir/findings/neg-*/finding.json
  exits 0 oracle fuzz --backend a.py --template a.case "${briefly[@]}"
  holds '.status == "fixed"' dir/findings/neg-*/finding.json
}

test_a_template_that_cannot_run_is_refused_at_once() {
  adapter a.py
  make_case a.case 'x = input [3] iota' 'n = neg x' 'y = tanh n'
  exits 2 oracle fuzz --backend a.py --template a.case --time 1h --out dir
  says "does not take the template's tanh"
}

test_a_contract_may_lie_beside_its_adapter() {
  mkdir runtime
  adapter runtime/a.py 'y = np.nextafter(y, np.float32(9))'
  echo 'CONTRACT = "a name of more than thirty-two letters.contract"' >>runtime/a.py
  printf '%s\n' 'contract 1' 'bound neg ulp=1' >'runtime/a name of more than thirty-two letters.contract'
  negate a.case 3 '{1, 2, 3}'
  exits 0 oracle diff --backend runtime/a.py a.case
}

run_tests
