#!/usr/bin/env bash
# Bisecting the switches of an adapter and of a plugin, under Debian's Python.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3
switched=$root/tests/cli/switched.py

# Usage: finding_of OPTIONS FILTER [ARGUMENT...]
finding_of() {
  rm -rf dir
  make_case a.case 'x = input [] {1}' 'y = neg x'
  exits 1 oracle triage --sanitizer none --backend "$switched:$1" a.case --out dir "${@:3}"
  holds "$2" dir/findings/*/finding.json
}

test_the_finest_switch_is_named_in_a_few_runs() {
  finding_of bug=fold '.culprit == "fold" and .switches.within == ["optimiser", "late"] and
    .switches.how == ["fold=False"] and .switches.finished'
  says 'passes without fold' dir/report.html
  finding_of bug=pass13 '.culprit == "pass13" and .switches.other_cures == [] and .switches.runs <= 17'
  finding_of bug=optimiser '.culprit == "optimiser" and .switches.within == []'
}

test_of_two_cures_the_first_is_named_and_of_two_causes_both() {
  finding_of bug=chain '.culprit == "pass3" and .switches.other_cures == ["pass17"]'
  finding_of bug=either '.culprit == "pass3 and pass17"'
}

test_a_crash_and_an_exception_are_bisected() {
  finding_of 'bug=pass7,harm=os.abort()' '.outcome == "crash" and .culprit == "pass7"'
  finding_of 'bug=pass7,harm=1/0' '.kind == "wrong-refusal" and .culprit == "pass7"'
}

test_a_switch_may_need_a_new_process() {
  finding_of bug=vectors '.culprit == "vectors"'
}

test_a_pass_that_must_run_hides_no_other() {
  finding_of bug=required '.culprit == "pass12"'
}

test_only_a_judged_pass_names_a_culprit() {
  finding_of bug=kernel '.culprit == null and .switches.fails_without == ["optimiser", "vectors"]'
  lacks 'passes without' dir/report.html
  finding_of bug=declines '.culprit == null and .switches.fails_without == []'
  finding_of bug=fades '.culprit == null'
}

test_a_result_that_is_not_judged_is_no_pass() {
  make_case a.case 'x = input [] {1e30}' 'y = neg x'
  printf '%s\n' 'contract 1' 'bound neg absolute=1e38' >loose.contract
  exits 2 oracle diff --backend "$switched" --contract loose.contract a.case
  says 'not judged'
  finding_of 'bug=fold,harm=os.abort()' '.outcome == "crash" and .culprit == null' \
    --contract loose.contract
}

test_a_flaky_failure_is_not_cured_by_luck() {
  finding_of bug=flaky '.reproduced.failures < .reproduced.runs and .culprit == "fold"'
}

test_under_against_the_faulty_backend_is_bisected_alone() {
  finding_of bug=none '.culprit == "pass5"' --against "$switched:bug=pass5"
}

test_a_name_stays_text() {
  finding_of bug=odd '.culprit == "<b>odd"'
  says odd dir/report.html
  lacks '<b>odd' dir/report.html
}

test_a_plugin_may_have_switches() {
  cc -shared -fPIC -I"$root/lib/include" "$root/tests/cli/switched_plugin.c" -o a.so
  make_case a.case 'x = input [] {1}' 'y = neg x'
  exits 1 oracle triage --sanitizer none --backend ./a.so a.case --out dir
  holds '.culprit == "folding" and .switches.how == ["FOLD=0"]' dir/findings/*/finding.json
}

# Usage: is_refused SWITCHES MESSAGE
is_refused() {
  printf '%s\n' 'from lockstep import Switch' 'source = None' "switches = lambda options: $1" >a.py
  exits 2 oracle diff --backend a.py a.case
  says "$2"
}

test_bad_switches_are_refused() {
  make_case a.case 'x = input [] {1}' 'y = neg x'
  is_refused '["fold"]' 'must be a lockstep.Switch'
  is_refused '[Switch("a", environment="A")]' NAME=VALUE
  is_refused '[Switch("a" * 64)]' 'at most 63 bytes'
  is_refused '[Switch("a")] * 129' 'at most 128'
}

run_tests
