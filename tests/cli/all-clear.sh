#!/usr/bin/env bash
# No command says "clean" of what it has not looked at, and each still says it of what it has.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

misbehaving=$root/tests/cli/misbehaving.py:how
small=(--out dir --jobs 1 --target bits --seed 1)

one_op() { make_case "$1" "x = input [${3:-4}] uniform 1" "y = $2 x"; }

test_a_case_that_is_not_judged_is_trouble_beside_any_others() {
  printf '%s\n' 'import numpy as np' 'def prepare(graph, options):' \
    '  return lambda *x: [np.zeros(node.shape, np.float32) for node in graph.outputs]' >zeros.py
  make_case zero.case 'x = input [9] uniform 1' 'y = sub x x'
  make_case cancels.case 'x = input [3] {1e30, 1, -1e30}' 'y = reduce_sum x'
  exits 2 oracle diff --backend zeros.py zero.case cancels.case --junit report.xml
  says '1 agree, 0 failed, 1 in trouble (1 not judged)'
  says 'cancels.case:3:1: not judged'
  says '<error type="unjudged"' report.xml
  exits 2 oracle diff --backend numpy --json zero.case cancels.case
  holds '[.cases[] | .outcome, .status] == ["ok", 0, "unjudged", 2] and .unjudged == 1'
  exits 2 oracle triage --backend zeros.py cancels.case --out dir
  exits 1 oracle diff --backend zeros.py "$root/tests/cli/block.case"
  exits 1 oracle triage --backend zeros.py "$root/tests/cli/block.case" --out found
}

test_each_verdict_gives_its_resolution() {
  make_case a.case 'x = input [8,256] uniform 1' 'w = param [256,8] uniform 2' 'y = matmul x w'
  exits 0 oracle diff --backend numpy a.case --junit report.xml
  says 'would notice an error of 0.0044%'
  says 'would notice an error of 0.0044%' report.xml
  exits 0 oracle diff --backend numpy a.case --json
  holds '.cases[0].resolution > 3e-5 and .resolution < 6e-5 and .cases[0].basis == "proved"'
}

test_a_campaign_that_judges_few_cells_is_incomplete() {
  printf '%s\n' 'contract 1' 'allow any-nan' 'bound neg abs absolute=3e38' >blind.contract
  exits 2 oracle fuzz --backend "$misbehaving=not-at-all" --contract blind.contract "${small[@]}" --time 1
  says 'most cells were not judged'
  exits 0 oracle fuzz --backend "$misbehaving=not-at-all" "${small[@]}" --time 1
}

test_a_hang_that_needs_earlier_calls_is_a_finding() {
  exits 1 oracle fuzz --backend "$misbehaving=hang-later" --timeout 1s "${small[@]}" --time 2
  holds '.outcome == "hang"' dir/findings/case-hang-unreproduced/finding.json
}

test_a_hang_is_filed_at_once_and_then_reduced() {
  start --backend "$misbehaving=hang-on-nan" "${small[@]}" --time 1h
  await grep -q 'finding after .*: abs: hang' log
  stop 1
  grep -A 9 'not reproduced so far' log | grep -q 'abs: hang' || fail "not filed first: $(cat log)"
  says 'no result after 5 s' dir/findings/abs-hang*/finding.json
  ! found 'case-hang*' || fail 'the first filing is still there'
}

test_a_backend_that_is_hung_when_time_runs_out() {
  start --backend "$misbehaving=hang-when-told,file=$PWD/now" --timeout 5 "${small[@]}" --time 4
  await jq -e '[.judged[].cases] | min > 0' dir/campaign.json
  touch now
  exits 1 wait "$campaign"
  says 'hang' log
}

test_a_slow_backend_is_not_taken_for_a_hung_one() {
  exits 0 oracle fuzz --backend "$misbehaving=slow" --timeout 2 --out dir --target bits --time 8
  holds '.judged.neg.cells < 1e6' dir/campaign.json
}

test_a_backend_that_stops_answering() {
  exits 2 oracle fuzz --backend "$misbehaving=decline-later" "${small[@]}" --time 1h
  says 'stopped answering'
  says 'the device is lost'
  local size
  for size in 1 2 3 4 5; do one_op $size.case neg $size; done
  exits 2 oracle diff --backend "$misbehaving=decline-later" ./?.case --junit report.xml
  says 'stopped answering'
  says 'errors="1"' report.xml
}

test_declines_are_counted_by_reason_and_by_party() {
  local size
  for size in 1 2 3; do one_op $size.case neg $size; done
  one_op 4.case exp
  exits 0 oracle diff --backend "$misbehaving=decline-odd" ./?.case --json
  holds '[.declines[] | [.by, .cases, .reason]] ==
    [["backend", 2, "1 cells are odd"], ["lockstep", 1, "exp: it does not take that op"]]'
  exits 0 oracle fuzz --backend "$misbehaving=decline-odd" "${small[@]}" --time 1
  grep -A 1 'declined by the backend' out | grep -q '[0-9]  [0-9]* cells are odd' || fail 'no reason'
  says 'cells are odd' dir/report.html
}

test_an_op_that_is_never_judged() {
  exits 2 oracle fuzz --backend "$misbehaving=decline-abs" "${small[@]}" --time 1
  says 'never judged: abs'
  exits 2 oracle merge dir --out all
  says 'never judged: abs'
  exits 0 oracle fuzz --backend "$misbehaving=decline-abs" "${small[@]}" --time 1 --ops neg
  one_op a.case abs
  one_op b.case neg
  exits 2 oracle diff --backend "$misbehaving=decline-abs" a.case b.case
  says 'never judged: abs'
}

test_declined_is_neither_fixed_nor_passed() {
  one_op a.case abs
  exits 1 oracle triage --backend "$misbehaving=wrong-abs" a.case --out dir
  exits 1 oracle fuzz --backend "$misbehaving=decline-abs" "${small[@]}" --time 1
  holds '.status == "new"' dir/findings/abs-*/finding.json
  exits 2 oracle triage --backend "$misbehaving=decline-abs" a.case --out other
  says 'the abs kernel is not loaded'
  exits 0 oracle fuzz --backend "$misbehaving=not-at-all" "${small[@]}" --time 1
}

test_one_exception_does_not_excuse_another() {
  make_case none.case 'x = input [] {1}'
  one_op neg.case neg
  exits 1 oracle triage --backend "$misbehaving=raise-without-ops" none.case --out new
  holds '.signature == "misbehaving: case: wrong-refusal: raises ValueError a model needs an op"' \
    new/findings/*/finding.json
  local known
  for known in new "$root/tests/formats/exception-1"; do
    exits 0 oracle diff --backend "$misbehaving=raise-without-ops" none.case --known "$known"
    exits 1 oracle diff --backend "$misbehaving=raise-always" none.case --known "$known"
    # Nor may the reducer slip from the one to the other.
    exits 1 oracle diff --backend "$misbehaving=raise-both" neg.case --known "$known"
  done
  exits 1 oracle merge new "$root/tests/formats/exception-1" --out both
  says '1 finding;'
}

test_a_dead_runtime_fails_even_when_its_exception_is_known() {
  one_op neg.case neg
  exits 1 oracle triage --backend "$misbehaving=raise-always" neg.case --out dir
  exits 2 oracle fuzz --backend "$misbehaving=raise-always" "${small[@]}" --time 1 --known dir
  says 'never judged: neg abs'
  says '0 new findings'
}

test_a_stopped_campaign_is_not_clean_nor_is_its_merge() {
  start "${small[@]}" --time 8h --engine libfuzzer
  await jq -e '.cases > 0' dir/campaign.json
  stop 2
  says INCOMPLETE log
  says 'Incomplete: stopped with' dir/report.html
  exits 2 oracle merge dir --out all
  exits 2 oracle merge all --out dir
}

test_suspended_time_is_neither_fuzzing_nor_a_hang() {
  start --backend "$misbehaving=slow" --timeout 2 "${small[@]}" --time 1h
  await jq -e '.cases > 0' dir/campaign.json
  local family
  mapfile -t family < <(echo "$campaign" && descendants "$campaign")
  kill -STOP "${family[@]}"
  local before started
  before=$(jq .seconds dir/campaign.json)
  sleep 15
  started=$SECONDS
  kill -CONT "${family[@]}"
  await jq -e ".seconds > $before + 1" dir/campaign.json
  stop 2
  holds ".seconds < $before + 12 + $((SECONDS - started))" dir/campaign.json
  lacks hang log
}

test_a_leak_in_python_is_seen() {
  start --backend "$misbehaving=leak" "${small[@]}" --time 1h
  await grep -q 'restarting .*, which has grown to' log
  stop 2
  says 'the backend may leak' log
}

test_no_child_of_a_backend_outlives_the_campaign_or_holds_its_lock() {
  local backend="$misbehaving=fork,file=$PWD/pids" detached
  exits 0 oracle fuzz --backend "$backend" "${small[@]}" --time 1
  are_gone "$(xargs <pids | tr ' ' ,)" || fail 'a child is left'
  rm pids
  start --backend "$backend" "${small[@]}" --time 1h
  await jq -e '.round == 2 and .cases > 0' dir/campaign.json
  kill -9 "$campaign"
  await are_gone "$(cut -d ' ' -f 1 pids | paste -sd,)"
  mapfile -t detached < <(cut -d ' ' -f 2 pids)
  oracle fuzz --backend "$misbehaving=not-at-all" "${small[@]}" --time 1 >out 2>&1 || true
  kill "${detached[@]}"
  says 'clean:'
}

test_a_large_failing_case_keeps_to_its_memory_and_its_time() {
  make_case big.case 'x = input [10000000] cycle {-0, 1}' 'y = relu x'
  local limited=(--backend faulty:relu-zero-sign --max-memory 500M --sanitizer none big.case)
  exits 1 "$LOCKSTEP_PYTHON" -c 'import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print("{\"mib\": %d}" % (resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10), file=open("peak", "w"))
sys.exit(status)' "$oracle" diff "${limited[@]}"
  holds '.mib > 100 and .mib <= 500' peak

  # Only the case as it is given gets an answer, so the reducer has to give up on a running one.
  printf '%s\n' 'import time' 'import numpy as np' 'def prepare(graph, options):' \
    '  time.sleep(0 if graph.nodes[0].shape == (99,) else 1e6)' '  return lambda x: [x]' >stuck.py
  one_op a.case neg 99
  exits 0 timeout 100 "$oracle" reduce --backend stuck.py --timeout 1h --time 2s a.case
  says 'stopped early'
}

test_the_default_timeout_grows_with_the_work() {
  printf '%s\n' 'import time' 'naps = [62]' 'def prepare(graph, options):' \
    '  time.sleep(naps.pop() if naps else 0)' '  return lambda x, w: [x @ w]' >napping.py
  make_case a.case 'x = input [256,2048] cycle {1, 2, 3}' 'w = param [2048,2048] cycle {1, -1, 2}' \
    'y = matmul x w'
  exits 0 oracle diff --backend napping.py a.case
  exits 1 oracle diff --backend napping.py a.case --timeout 1
  says hung
}

test_what_a_folder_hides_is_named() {
  mkdir -p cases/.old
  one_op cases/a.case neg
  one_op cases/.old/b.case neg
  exits 0 oracle diff cases
  says 'cases/.old is hidden'
  ln -s nowhere cases/more
  exits 2 oracle diff cases
  says 'cases/more: error: it is a link to nothing'
}

test_a_time_may_have_parts() {
  start "${small[@]}" --engine libfuzzer --time 1h30m
  await grep -q 'for 1:30:00' log
  stop 2
  local time
  for time in 30m1h 1h30 1h1h h 1h-5m; do exits 2 oracle fuzz --out dir --time $time && says '--time takes'; done
}

test_sanitized_programs_run_at_fixed_addresses() {
  start "${small[@]}" --time 1h --engine libfuzzer
  await jq -e '.cases > 0' dir/campaign.json
  local pid count=0
  for pid in $(descendants "$campaign"); do
    [[ $(cat "/proc/$pid/comm") =~ ^(bits|worker-address|worker-thread)$ ]] || continue
    ((0x$(cat "/proc/$pid/personality") & 0x40000)) || fail "$(cat "/proc/$pid/comm") is randomised"
    count=$((count + 1))
  done
  stop 2
  ((count > 0)) || fail 'no sanitized program was seen'
}

run_tests
