#!/usr/bin/env bash
# Usage: first-steps.sh ORACLE PREFIX
# The README's three ways in, and the examples that open the pages. The commands are taken from the
# docs, and each example must end in the finding that they show.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export PATH=$2/bin:$PATH LOCKSTEP_PYTHON=$2/bin/python PYTHONDONTWRITEBYTECODE=1
export PYTHONPATH=${oracle%/*}/../python PYTEST_ADDOPTS='-p lockstep.pytest_plugin'

# Turns to a page, in a folder that has the checkout's examples.
open_page() {
  page=$1
  [[ -d examples ]] || cp -r "$root/examples" .
}

# The first command of the page that starts so.
step() { grep -m 1 -F -- "\$ $1" "$root/docs/$page" | cut -c 3-; }

follow() {
  local command
  command=$(step "$1") || fail "$page has no command: $1"
  eval "$command"
}

# Both the page and the last command show this text.
shows() { says "$1" "$root/docs/$page" && says "$1"; }

# Usage: hunt COMMAND FILE...
# Runs a campaign of the page until it has written these files, however long that takes.
# One engine is quicker, and cli/plugin.sh tries both.
hunt() {
  local options file
  read -ra options < <(step "$1" | cut -d ' ' -f 3-)
  start "${options[@]}" --time 1h --jobs 1 --engine libfuzzer
  for file in "${@:2}"; do await compgen -G "$file"; done
  stop 1
  cp log out
}

test_a_python_function() {
  open_page ../README.md
  doc_block_with "$page" lockstep.check\( >test_log_softmax.py
  exits 1 follow pytest
  shows 'Mismatch: kernel differs from its reference: the result is wrong'
  shows 'To repeat it:'
}

test_fuzzing_a_c_kernel() {
  grep -qw avx2 /proc/cpuinfo || skip 'the kernels need AVX2'
  open_page ../README.md
  follow 'cp -r examples/plugin'
  exits 0 follow 'oracle plugin build'
  hunt 'oracle fuzz --backend ./' run/findings/softmax-nan-lost 'run/findings/*add_bias*'
  shows 'softmax: NaN lost'
  says 'in add_bias'
  exits 0 follow 'cat run/'
  shows '= softmax'
}

test_a_model() {
  local name
  for name in ../README.md models.md; do
    open_page "$name"
    rm -rf stem.onnx bug
    exits 0 follow 'python examples/model'
    exits 1 follow 'oracle diff stem.onnx'
    shows 'no node is wrong alone; it takes these together: pad pool'
    exits 0 follow 'oracle reduce stem.onnx'
    shows 'it passes without Pad_Fusion'
  done
  open_page ../README.md
  exits 1 follow 'python bug/'
  shows 'expected 0.0, got -1.0'
  says Pad_Fusion bug/reduced/upstream.md
  open_page models.md
  exits 0 follow 'oracle diff stem.onnx --backend onnxruntime:opt=none'
  shows 'proved: the whole graph is within the contract'
}

test_fuzzing_a_runtime() {
  open_page ../README.md
  hunt 'oracle fuzz --backend onnxruntime' 'ort/findings/*/repro.log'
  says 'The report to send upstream' ort/report.html
}

test_the_bug_in_the_page_on_python() {
  open_page python.md
  doc_block "$page" >test_norm.py
  exits 1 pytest test_norm.py
  shows 'my_kernel differs from its reference'
}

test_a_replay_and_a_sweep() {
  open_page oracle.md
  doc_block "$page" >max.case
  exits 1 follow 'oracle diff max.case'
  shows '1 of 1 cell: NaN lost'
  open_page sweeps.md
  exits 1 follow 'oracle sweep'
  shows 'are outside the contract'
}

run_tests
