#!/usr/bin/env bash
# The report and the script that a finding gets, under Debian's Python.
# shellcheck source=tests/cli/harness.sh
# shellcheck disable=SC2016 # The backticks are Markdown.
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

# Usage: finding_of STATEMENT [DECLARATION]
# Moves the finding of an adapter for `neg` to `found`. Its runner has the statement, marked "bug".
finding_of() {
  rm -rf dir found
  printf '%s\n' 'import lockstep' 'OPS = ["neg"]' 'VERSION = "1.2"' "${2:-}" \
    'def source(graph, options):' \
    '  if len(graph.nodes) != 2: raise lockstep.Declined("only one neg")' \
    '  return open("source.txt").read()' >a.py
  printf '%s\n' 'import os' 'def run(x):' '  y = -x' "  $1 # bug" '  return [y]' >source.txt
  [[ -f a.case ]] || make_case a.case 'x = input [2] {1, 2}' 'y = neg x'
  exits 1 oracle triage --sanitizer none --backend a.py a.case --out dir
  mv dir/findings/* found
}

# Usage: shows STATUS TEXT
shows() {
  exits "$1" "$LOCKSTEP_PYTHON" -I found/repro.py
  says "$2" found/upstream.md
  lacks 'did not fail' found/upstream.md
  sed '/# bug/d' found/repro.py >found/fixed.py
  exits 0 "$LOCKSTEP_PYTHON" -I found/fixed.py
}

test_the_report_has_the_versions_the_script_and_what_it_prints() {
  finding_of 'y = x'
  shows 1 ': expected -1.0, got 1.0'
  says '- Runtime: a 1.2' found/upstream.md
  says "NumPy $("$LOCKSTEP_PYTHON" -c 'import numpy; print(numpy.__version__)')" found/upstream.md
  sed -n '/^```python$/,/^```$/p' found/upstream.md | sed '1d;$d' | cmp - found/repro.py
  (($(grep -c . found/repro.py) <= 18)) || fail "$(cat found/repro.py)"
  says upstream.md dir/report.html
}

test_each_kind_of_failure_shows_and_then_passes() {
  finding_of 'os.abort()'
  shows 134 Aborted
  finding_of 'raise KeyError("oops")'
  shows 1 "KeyError: 'oops'"
  finding_of 'y = y[None]'
  shows 1 'y is float32 (1,'
  finding_of 'x[...] = 9'
  shows 1 'the inputs are intact: False'
  finding_of 'y = np.empty(5000, np.float32)[999:][: x.size].reshape(x.shape)'
  shows 1 'got 1.5365222e+16'
}

test_a_layout_is_kept() {
  make_case a.case 'setup layout=stepped' 'x = input [2] {1, 2}' 'y = neg x'
  finding_of 'y = x if x.strides and x.strides[0] < 0 else y' 'TAKES = ["strides"]'
  shows 1 'np.flip'
}

test_a_script_that_needs_filled_memory_gets_it() {
  finding_of 'y = y + np.float32(np.empty(5000, np.uint8)[999:1099].tobytes() == b"Z" * 100)'
  holds '.kind == "wrong-value"' found/finding.json
  shows 1 mallopt
}

test_a_script_that_does_not_fail_is_not_passed_off() {
  finding_of 'y = x if __name__ != "__main__" else y'
  says 'did not fail'
  says 'This script did not fail' found/upstream.md
  says '| -1 (0xbf800000) | 1 (0x3f800000) |' found/upstream.md
  [[ ! -e found/repro.log ]] || fail 'it has a log'
}

test_a_message_stays_text() {
  finding_of 'raise ValueError("<img src=x> *a* [b](c)\n```\n# d")'
  says 'raises ValueError: \<img src=x\> \*a\* \[b\](c)' found/upstream.md
  # The message's own fence lies inside longer ones.
  sed '/^````[a-z]/,/^````$/d' found/upstream.md >prose
  lacks '```' prose
  lacks '# d' prose
  says 'Found and reduced' prose
}

test_a_backend_without_a_script_has_the_case_in_words() {
  max_nan_tail a.case
  exits 0 oracle reduce --sanitizer none --backend faulty:max-nan-tail a.case --reproducer dir
  says '- `y` is the `max` of `x` and `b`, of type f32 and shape `[17]`.' dir/upstream.md
  says '| `[16]` | nan (0x7fc00000) | 1 (0x3f800000) |' dir/upstream.md
  sed -n '/^```text$/,/^```$/p' dir/upstream.md | sed '1d;$d' >quoted.case
  exits 1 oracle diff --sanitizer none --backend faulty:max-nan-tail quoted.case
  exits 2 oracle reduce --backend faulty:max-nan-tail a.case --reproducer dir
  says 'upstream.md exists'
}

test_reduce_names_the_culprit_of_the_backend_that_is_wrong() {
  local switched=$root/tests/cli/switched.py
  make_case a.case 'x = input [] {1}' 'y = neg x'
  exits 0 oracle reduce --sanitizer none --backend ref --against "$switched:bug=fold" a.case \
    --reproducer dir
  says 'it passes without fold'
  says 'right without fold, as with `fold=False`.' dir/upstream.md
  says 'Runtime: switched:bug=fold' dir/upstream.md
  exits 1 "$LOCKSTEP_PYTHON" -I dir/repro.py
}

run_tests
