#!/usr/bin/env bash
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

small=(--out dir --jobs 1 --target bits --seed 1)
finding=dir/findings/neg-unwritten-long/finding.json

test_a_night_a_known_finding_and_a_fix() {
  start "${small[@]}" --time 1h --engine libfuzzer --backend faulty:tail-13
  await test -f "$finding"
  exits 2 oracle fuzz "${small[@]}" --time 1
  says 'another campaign'
  stop 1
  says 'the same command resumes' log
  holds '.status == "new" and .seed == "1" and .cells == 13' "$finding"

  exits 0 oracle fuzz "${small[@]}" --time 1 --engine libfuzzer --backend faulty:tail-13 --known dir
  holds '.status == "still failing"' "$finding"
  # An input that was still waiting for triage is fixed too, and is no flaky finding.
  tail_13 dir/.lockstep/inbox/0-0123456789abcdef-exp-unwritten
  exits 0 oracle fuzz "${small[@]}" --time 1 --engine libfuzzer
  holds '.status == "fixed"' "$finding"
  says '1 fixed' dir/report.html
  exits 0 oracle diff dir --sanitizer none

  sed -i 's/neg/nag/' "${finding%/*}/repro.case"
  exits 2 oracle fuzz "${small[@]}" --time 1 --engine libfuzzer
  says 'unknown op'
}

test_kill_9_leaves_no_process_and_resumes() {
  start "${small[@]}" --time 1h --backend faulty:tail-13
  await test -f "$finding"
  await compgen -G 'dir/.lockstep/work/*/main/queue/id:000005*'
  local family
  family=$(descendants "$campaign" | paste -sd,)
  kill -9 "$campaign"
  await are_gone "$family"
  start "${small[@]}" --time 1h --backend faulty:tail-13
  await grep -q resuming log
  holds '.round == 1 and .seconds > 0 and .cases > 0' dir/campaign.json
  holds '.status == "new"' "$finding"
}

test_an_engine_that_dies_or_cannot_start_is_trouble() {
  start "${small[@]}" --time 1h --engine libfuzzer
  await jq -e '.cases > 0' dir/campaign.json
  kill -9 "$(pgrep -P "$campaign" -x bits)"
  await grep -q 'libfuzzer bits died' log
  kill "$campaign"
  exits 2 wait "$campaign"
  says TROUBLE log
  holds '.engine_died and .trouble' dir/campaign.json
  rm -r dir
  exits 2 env PATH=/nowhere "$oracle" fuzz "${small[@]}" --time 1h --engine afl
  says 'cannot run afl-fuzz'
}

test_a_stop_that_reaches_triage_first_is_no_trouble() {
  local sample=dir/.lockstep/inbox/0-0123456789abcdef triager
  mkdir -p "${sample%/*}"
  hang "$sample"
  start "${small[@]}" --time 1h --engine libfuzzer --backend faulty:hang --timeout 1h
  await jq -e '.cases > 0' dir/campaign.json
  triager=$(pgrep -n -P "$campaign" -x oracle)
  kill "$triager"
  await test ! -e "/proc/$triager"
  stop 1
  lacks trouble log
  [[ -f $sample ]] || fail 'the input no longer waits for triage'
}

test_a_failed_write_is_trouble_and_loses_nothing() {
  start "${small[@]}" --time 1h --engine libfuzzer --backend faulty:tail-13
  await test -f "$finding"
  prlimit --pid "$campaign" --fsize=100
  exits 2 wait "$campaign"
  holds '.finished == false' dir/campaign.json
  holds '.hits > 0' "$finding"
}

test_a_shallow_crash_hides_nothing() {
  local engine
  for engine in libfuzzer afl; do
    rm -rf dir
    start "${small[@]}" --time 1h --engine "$engine" --ops log,max --backend faulty:over-read+max-nan-tail
    await found 'over_read*'
    await found 'max-nan-lost*'
    kill "$campaign"
    exits 1 wait "$campaign"
    ! grep -rq '= add' dir/corpus || fail 'an op that was not asked for'
  done
}

test_a_failing_seed_is_a_finding() {
  make_case a.case 'x = input [2] iota' 'y = neg x' 'expect error bad-axis'
  exits 1 oracle fuzz "${small[@]}" --time 1 --engine libfuzzer --seeds a.case
}

test_a_model_as_a_seed_gives_windows() {
  printf 'lockstep 5\n%s\n' $'x = input [8,64,64] uniform 1\na = erf x\nb = cumsum a axis=1\nc = sin b' >m.case
  exits 0 oracle convert m.case m.onnx
  start --target motifs --engine libfuzzer --jobs 1 --time 1h --seeds m.onnx --out dir
  await grep -q 'fuzzing fast for' log
  stop 2
  grep -rl 'cumsum n' dir/corpus/motifs | xargs grep -qE '= (erf|sin) ' || fail 'no window of the model'
}

test_a_seed_that_hangs() {
  hang a.case
  start "${small[@]}" --time 1h --engine libfuzzer --backend faulty:hang --seeds a.case --timeout 1
  await found 'concat-hang-empty'
}

test_a_stop_while_the_seeds_are_checked_ends_in_a_summary() {
  hang a.case
  start "${small[@]}" --time 1h --engine libfuzzer --backend faulty:hang --seeds a.case --timeout 1h
  await grep -q 'fuzzing faulty:hang for' log
  stop 2
  says INCOMPLETE log
}

test_bad_requests() {
  make_case a.case 'x = oops'
  exits 2 oracle fuzz "${small[@]}" --time 1 --seeds a.case
  says 'a.case:2:5: unknown op'
  exits 2 oracle fuzz "${small[@]}" --time 1 --ops permute
  says 'no target'
  exits 2 oracle fuzz --out dir
  exits 2 oracle fuzz --out a.case --time 1
}

test_minimize() {
  mkdir cases
  tail_13 cases/a.case
  max_nan_tail cases/b.case
  { cat cases/a.case && echo '# the same'; } >cases/c.case
  exits 0 oracle minimize cases --out few
  says 'kept 2 of 3'
  cmp cases/b.case few/b.case
  exits 2 oracle minimize cases
  exits 2 oracle minimize cases --out few

  exits 0 oracle fuzz "${small[@]}" --time 1 --engine libfuzzer --seeds cases
  local before=(dir/corpus/bits/*)
  exits 0 oracle minimize dir
  local after=(dir/corpus/bits/*)
  ((${#after[@]} > 1 && ${#after[@]} < ${#before[@]})) || fail 'the corpus did not shrink'
}

run_tests
