#!/usr/bin/env bash
# What users' scripts rely on since release 1: the commands and their flags, JSON keys and JUnit.
# Each list in tests/formats/release-1 must be a subset of what this build gives.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3 PYTHONDONTWRITEBYTECODE=1 LC_ALL=C
released=$root/tests/formats/release-1

# Each line of the released list $1 must also be on the standard input.
has_all_of() {
  [[ -s $released/$1 ]] || fail "$1 lists nothing"
  sort -u | comm -13 - <(sort "$released/$1") >lost
  [[ ! -s lost ]] || fail "these lines of $1 no longer hold: $(cat lost)"
}

# Usage: has_keys_of LIST JSON_FILE...
has_keys_of() { jq -r -f "$released/keys.jq" "${@:2}" | has_all_of "json/$1.txt"; }

test_commands_and_flags() {
  local command
  for command in $(oracle --help | awk '/^Commands/ { on = 1 } /^$/ { on = 0 } on && /^  / { print $1 }'); do
    # A flag keeps the `=` that says that it takes a value, and its letter if it has one.
    oracle "$command" --help | sed -nE "s/^  (    |(-.), )(--[a-z-]+=?).*/$command \3\n$command \3 \2/p" |
      sed 's/ $//'
  done | has_all_of commands.txt
}

test_the_names_of_backends_and_contracts() {
  oracle backends --python /bin/false |
    awk '$1 == "contracts:" { for (i = 2; i <= NF; i++) print "--contract", $i; next }
      /^[a-z]/ { print "--backend", $1 }' | has_all_of names.txt
}

# Writes a case for each of several outcomes on the backend in `faults`.
faults=faulty:tail-13+max-nan-tail+crash+fma+flatten-rank-0+wrong-refusal+scratch-input+leak-ftz
faults+=+max-zero-sign+neg-quiets-nan+sqrt-infinity+over-write
write_cases() {
  mkdir cases
  make_case cases/ok.case 'x = input [2] iota' 'y = neg x'
  tail_13 cases/unwritten.case
  max_nan_tail cases/nan-lost.case
  crash cases/crash.case
  make_case cases/together.case 'x = input [] {0x1.001p0}' 'b = param [] {-0.25}' 'p = mul x x' 'y = add p b'
  make_case cases/zero-sign.case 'x = input [] {-0}' 'b = param [] {0}' 'y = max x b'
  make_case cases/payload.case 'x = input [] {0x7f800001}' 'y = neg x'
  make_case cases/nan-made.case 'x = input [32] cycle {inf}' 'y = sqrt x'
  make_case cases/padding.case 'x = input [2,3] iota' 'y = swap x depth=0'
  make_case cases/shape.case 'x = input [] {1}' 'y = flatten x'
  make_case cases/wrong-refusal.case 'x = input [2] iota' 'y = concat x x axis=-3' 'expect error bad-axis'
  make_case cases/changed-input.case 'x = input [9] iota' 'b = param [9] cycle {1}' 'y = mse_grad x b scale=3'
  make_case cases/register.case 'x = input [99] iota' 'y = softmax_grad x x count=3 single=0'
  make_case cases/expect.case 'x = input [] {1}' 'y = neg x' 'expect y [] {1}'
  make_case cases/syntax.case 'x = input ['
  make_case cases/refused.case 'x = input [2] iota' 'y = softmax x axis=1'
  make_case cases/limit.case 'x = input [1000000,1000000] iota'
}

test_diff() {
  write_cases
  exits 2 oracle diff --json --sanitizer none --backend "$faults" cases missing.case
  mv out faults.json
  hang a.case
  exits 1 oracle diff --json --sanitizer none --backend faulty:hang --timeout 1 a.case
  has_keys_of diff faults.json out
}

test_diff_under_a_contract() {
  make_case flushed.case 'x = input [] {-100}' 'y = exp x'
  exits 1 oracle diff --json --sanitizer none --backend faulty:exp-flush --contract ieee --against fast flushed.case
  mv out flushed.json
  make_case neg.case 'x = input [] {1}' 'y = neg x'
  exits 1 oracle diff --json --backend "$released/source_adapter.py:neg=missing" flushed.case neg.case
  has_keys_of diff-contract flushed.json out
  make_case a.case 'x = input [3] {1e8, 1, -1e8}' 's = sum x' 'y = div x s'
  exits 2 oracle diff --json --sanitizer none --contract ieee a.case missing.case
  holds '.cases | any(.unjudged_cells == 3)'
}

test_junit_and_known_findings() {
  write_cases
  exits 1 oracle triage --sanitizer none --backend "$faults" cases/nan-lost.case --out known
  exits 2 oracle diff --json --junit a.xml --sanitizer none --backend "$faults" --known known \
    cases/{ok,unwritten,nan-lost,syntax}.case
  holds '.known == 1 and (.cases | map(.known | strings) == ["max-nan-lost-long"])'
  local path
  for path in 'self::*[@name="oracle diff" and @tests=4 and @failures=1 and @errors=1 and @skipped=1 and @time>=0]' \
    'testcase[@classname="oracle.diff" and @name="cases/ok.case" and @time>=0 and not(*)]' \
    'testcase[@name="cases/unwritten.case"]/failure[@type="divergence" and @message and text()]' \
    'testcase[@name="cases/syntax.case"]/error[@type="syntax-error" and @message and text()]' \
    'testcase[@name="cases/nan-lost.case"]/skipped[@message]'; do
    exits 0 xmllint --xpath "/testsuites/testsuite/$path" a.xml
  done
}

test_bench() {
  make_case a.case 'x = input [2] iota' 'y = neg x'
  exits 0 oracle bench --json --time 10ms a.case
  has_keys_of bench out
}

test_a_sweep_s_progress() {
  exits 1 oracle sweep max --backend faulty:max-zero-sign --contract ieee --without zero-sign \
    --partners 0 --range -1e-44:1e-44 --jobs 1
  has_keys_of sweep sweeps/*.json
  holds '.histogram | length == 38' sweeps/*.json
}

test_findings() {
  write_cases
  make_case flushed.case 'x = input [] {-100}' 'y = exp x'
  exits 1 oracle triage --sanitizer none --backend faulty:tail-13+max-nan-tail+fma+flatten-rank-0 \
    cases/{unwritten,nan-lost,together,shape}.case --out a
  exits 1 oracle triage --sanitizer none --backend faulty:exp-flush --contract loose \
    --without flush-subnormals flushed.case --out b
  exits 1 oracle merge a b --out both
  has_keys_of finding both/findings/*/finding.json
}

test_a_campaign_and_its_merge() {
  tail_13 a.case
  exits 1 oracle triage --backend faulty:tail-13 --contract ieee a.case --out dir
  mkdir seeds
  max_nan_tail seeds/a.case
  exits 1 oracle fuzz --backend faulty:tail-13+max-nan-tail --contract ieee --seeds seeds --target bits \
    --ops max --engine libfuzzer --jobs 1 --seed 1 --time 2 --out dir
  exits 1 oracle merge dir --out merged
  has_keys_of campaign dir/campaign.json
  has_keys_of campaign-merged merged/campaign.json
  has_keys_of campaign-finding dir/findings/*/finding.json
}

run_tests
