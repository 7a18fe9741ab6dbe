#!/usr/bin/env bash
# An adapter's features, --exclude, and what a campaign says of the failures that it passes over.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3
quickly=(--target shapes --jobs 1 --seed 1 --out dir)

# An adapter for `flatten`, whose runner returns this, and which has any further lines.
adapter() {
  printf '%s\n' 'import numpy as np' 'OPS = ["flatten"]' 'def prepare(graph, options):' \
    '  def run(*inputs):' \
    '    values = {n.name: n.value for n in graph.nodes}' \
    '    values.update(zip([n.name for n in graph.inputs], inputs))' \
    '    for n in graph.nodes:' \
    "      if n.parents: x = values[n.parents[0].name].ravel(); values[n.name] = $1" \
    '    return [values[n.name] for n in graph.outputs]' '  return run' "${@:2}" >a.py
}

has_checked() { jq -e ".cases >= $1" dir/campaign.json; }

test_features_are_reported_as_text_and_keep_cases_in_the_corpus() {
  adapter x 'def features(graph, options, runner):' \
    '  return ["<b>", "shape: [" + ",".join(map(str, graph.inputs[0].shape)) + "]"]'
  start --backend a.py --time 1h "${quickly[@]}"
  await jq -e '.backend_features.shape | length > 400' dir/campaign.json
  stop 2
  says 'features of the backend reached: other (1); shape (' log
  says '<code>&#60;b&#62;</code>' dir/report.html
  # Lockstep's own features tell few shapes apart.
  grep -hoP '= input \K\[[0-9,]*\]' dir/corpus/shapes/* | sort -u >kept
  jq -r '.backend_features.shape | keys[]' dir/campaign.json | sort | comm -23 - kept >out
  # The engine may have been stopped before it saved its last case.
  (($(wc -l <out) <= 1)) || fail 'the corpus lacks the cases that had these new features:'
  oracle merge dir --out all >out || true
  holds '.backend_features.shape | length > 400' all/campaign.json
}

test_features_that_fail_are_said_and_are_no_finding() {
  adapter x 'def features(graph, options, runner): return "one name"'
  exits 0 oracle fuzz --backend a.py --time 1 "${quickly[@]}"
  says "the adapter's features() failed: TypeError: its features() must return a list of names"
}

test_what_is_excluded_is_never_run_and_is_said() {
  adapter 'x if x.size and np.isfinite(x).all() else 1 / 0'
  start --backend a.py --exclude empty,special --time 1h "${quickly[@]}"
  await has_checked 1000
  stop 2
  holds '.excluded == ["empty", "nan", "inf", "subnormal"] and .declined < .cases / 20' dir/campaign.json
  says 'not tested, as --exclude asks: empty nan inf subnormal' log
  says 'not tested, as --exclude asks: empty nan inf subnormal' dir/report.html
  start --backend a.py --exclude special --time 1h "${quickly[@]}"
  await found '*empty*'
  stop 1
  holds '.round == 2 and .failures.saved > 0' dir/campaign.json
  says 'saved for triage' log
  exits 2 oracle fuzz --backend a.py --exclude zeros --time 1 --out other
  says 'choose from: empty nan inf subnormal special'
}

test_reducing_does_not_bring_back_what_is_excluded() {
  cat >a.py <<'END'
import numpy_adapter
OPS, CONTRACT = ["sub", "log"], "numpy"
def source(graph, options):
    if any(n.op == "log" and n.parents[0].op == "sub" for n in graph.nodes):
        raise KeyError("fused")
    return numpy_adapter.source(graph, options)
END
  make_case a.case 'x = input [2] {5, 7}' 'w = param [2] {3, 4}' 'd = sub x w' 'y = log d'
  exits 1 oracle triage --backend a.py a.case --out plain
  exits 0 oracle eval plain/findings/*/repro.case
  says inf
  start --backend a.py --seeds a.case --exclude special --target bits --jobs 1 --time 1h --out dir
  await found '*log*'
  stop 1
  exits 0 oracle eval dir/findings/*log*/repro.case
  lacks inf
  lacks nan
}

run_tests
