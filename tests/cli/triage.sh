#!/usr/bin/env bash
# reduce, triage, promote, --known and the report.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

two=(--backend faulty:tail-13+max-nan-tail)

test_reduce() {
  tail_13 a.case
  exits 0 oracle reduce a.case --backend faulty:tail-13 -o small.case
  says 'op nodes: 2 -> 1'
  says 'x = input [13]' small.case
  exits 1 oracle diff small.case --backend faulty:tail-13
  exits 2 oracle reduce a.case
  says 'does not fail on fast'
}

test_any_command_can_be_the_test() {
  make_case a.case 'x = input [4,5] bits 1' 'e = exp x' 'l = log e' 'y = add l x'
  mkdir "it's \$(here)"
  export TMPDIR="$PWD/it's \$(here)"
  local check
  for check in 'grep -q "= log"' '! grep -q "= log" {} # either status may mean that it fails'; do
    exits 0 oracle reduce a.case --check "$check"
    says 'e = input [] {1}'
    says 'op nodes: 3 -> 1'
  done
  exits 2 oracle reduce a.case --check true
  says 'sees nothing'
  exits 2 oracle reduce a.case --check ./missing
  says 'cannot run'
  rmdir "$TMPDIR"
}

test_one_finding_for_each_cause() {
  mkdir crashes
  tail_13 crashes/id:1 exp
  tail_13 crashes/id:2 relu
  max_nan_tail crashes/id:3
  over_read crashes/id:4
  exits 1 oracle triage crashes --out dir "${two[@]}"
  says 'crashes/id:4: does not fail'
  [[ $(cd dir/findings && echo *) == 'max-nan-lost-long neg-unwritten-long' ]] || fail 'other findings'
  cmp crashes/id:1 dir/findings/neg-unwritten-long/original.case
  holds '.format == 1 and .signature == "faulty: neg: unwritten: long" and .hits == 2 and
    .picture.rows == ["............x"] and all(.cpu, .compiler, .backend_version; length > 0)' \
    dir/findings/neg-unwritten-long/finding.json
  exits 0 oracle triage crashes --out none
}

test_crashes_hangs_and_flaky_findings() {
  over_read a.case
  hang b.case
  make_case c.case 'schedule threads=4' 'x = input [2] iota' 'y = min x x'
  exits 1 oracle triage ./?.case --out dir --backend faulty:over-read+hang+flaky --timeout 2
  holds '.signature | startswith("faulty: over_read ") and endswith(": heap-buffer-overflow")' \
    dir/findings/over_read*/finding.json
  holds '.outcome == "hang"' dir/findings/concat-hang-empty/finding.json
  holds '.reproduced | .failures > 0 and .failures < .runs' dir/findings/min-*/finding.json
}

# A crash is shrunk without the sanitizer first, which must not turn it into another.
test_a_crash_that_only_the_sanitizer_sees_is_not_lost_to_a_plain_one() {
  make_case a.case 'x = input [7] iota' 'l = log x' 'y = broadcast_to l shape=[1,1,1,1,1,1,1,7]'
  exits 1 oracle triage a.case --out both --backend faulty:over-read+crash --sanitizer address
  says 'log' both/findings/over_read*/repro.case
  exits 1 oracle triage a.case --out plain --backend faulty:crash --sanitizer address
  lacks 'log' plain/findings/*/repro.case
}

test_known_findings_pass_and_new_ones_fail() {
  tail_13 old.case exp
  tail_13 alike.case relu
  max_nan_tail new.case
  exits 1 oracle triage old.case --out dir "${two[@]}"
  exits 0 oracle diff alike.case --known dir "${two[@]}" --junit report.xml
  says 'known finding neg-unwritten-long'
  says '<skipped' report.xml
  exits 1 oracle diff alike.case new.case --known dir/findings "${two[@]}" --json
  holds '.known == 1 and .failed == 1'
  sed -i 's/"new"/"fixed"/' dir/findings/*/finding.json
  exits 1 oracle diff alike.case --known dir "${two[@]}"
  exits 2 oracle diff alike.case --known missing
}

test_a_known_failure_hides_no_other() {
  max_nan_tail a.case
  exits 1 oracle triage a.case --out dir "${two[@]}"
  printf '%s\n' 'again = max y b' 'p = param [13] iota' 'n = neg p' 'l = log b' 'output again n l' >>a.case
  exits 0 oracle diff a.case --known dir --backend faulty:max-nan-tail
  exits 1 oracle diff a.case --known dir "${two[@]}"
  says 'a.case:7: faulty:tail-13+max-nan-tail differs from ref at  n = neg p'
}

test_wrong_pins_are_told_apart_and_not_promoted() {
  make_case a.case 'x = input [] {1}' 'y = neg x' 'z = exp x' 'expect y [] {5}'
  make_case b.case 'x = input [] {2}' 'y = neg x' 'expect y [] {5}'
  exits 1 oracle triage a.case --out dir
  exits 0 oracle diff a.case --known dir
  exits 1 oracle diff b.case --known dir
  exits 2 oracle promote dir/findings/neg-* --to corpus
  exits 0 oracle reduce a.case --check "'$oracle' diff --sanitizer none '{}'"
  says 'op nodes: 2 -> 1'
}

test_a_long_graph_reduces() {
  make_case a.case 'n0 = input [17] iota' 'b = param [] {nan}'
  seq 20000 | awk '{ print "n" $1 " = " ($1 == 9999 ? "max" : "keep_left") " n" $1 - 1 " b" }' >>a.case
  exits 0 oracle reduce a.case "${two[@]}"
  says 'op nodes: 20000 -> 1'
  exits 0 oracle reduce a.case "${two[@]}" --time 1ms
  says 'stopped early'
}

test_promote_pins_the_reference() {
  max_nan_tail a.case
  exits 1 oracle triage a.case --out dir "${two[@]}"
  mkdir corpus
  over_read corpus/max-nan-lost-long.case
  exits 0 oracle promote dir/findings/max-nan-lost-long --to corpus
  says 'log x' corpus/max-nan-lost-long.case
  says 'expect y [17] {' corpus/max-nan-lost-long-2.case
  exits 0 oracle promote dir/findings/max-nan-lost-long/repro.case --to corpus
  says 'already there'
  exits 2 oracle promote missing dir/findings/max-nan-lost-long/repro.case --to corpus
  says 'already there'
  exits 0 oracle promote dir/findings/* --to corpus
  exits 0 oracle diff corpus
  exits 1 oracle diff corpus "${two[@]}"
}

test_format_1_opens_and_a_newer_one_is_refused() {
  cp -r "$root/tests/formats/campaign-1" dir
  tail_13 a.case
  exits 0 oracle diff a.case --known dir "${two[@]}"
  exits 1 oracle triage a.case --out dir "${two[@]}"
  says 'same as'
  says 'Never reached' dir/report.html
  exits 0 oracle promote dir/findings/neg-unwritten-long --to corpus
  sed -i 's/"format": 1/"format": 2/' dir/findings/*/finding.json
  exits 2 oracle diff a.case --known dir
  says 'newer'
}

test_the_report_keeps_text_as_text_in_a_browser() {
  local dir="it's <img src=x>"
  cp -r "$root/tests/formats/campaign-1" "$dir"
  echo '# </pre><script>document.title = "ran"</script>' >>"$dir/findings/neg-unwritten-long/repro.case"
  sed -i 's|"title": "|&<iframe>|' "$dir"/findings/*/finding.json
  over_read a.case
  exits 0 oracle triage a.case --out "$dir"
  dump_dom "$dir/report.html"
  says '&lt;/pre&gt;&lt;script&gt;' dom
  says '<path class="differs" d="M12 0' dom
  says '<polyline' dom
  local tag
  for tag in script img iframe link; do lacks "<$tag" dom; done
  # The replay command works as it is shown.
  exits 1 env PATH="$(dirname "$oracle"):$PATH" sh -c \
    "$(xmllint --html --xpath 'string(//pre[@class="replay"])' dom 2>/dev/null)"
  says 'left unwritten'
}

run_tests
