#!/usr/bin/env bash
# One finding for one cause, the order of harm, and what a title says.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3
adapter=$root/tests/cli/causes.py

write() { printf 'lockstep 5\n%s\n' "${2//; /$'\n'}" >"$1"; }
triage() { exits 1 oracle triage --sanitizer none --backend "$@"; }
count() { find "$1" -name finding.json | wc -l; }

# Requires a folder to have this many findings, and this many reproducers in them all.
has() {
  local findings=("$1"/findings/*/finding.json)
  [[ "${#findings[@]} $(count "$1")" == "$2 $3" ]] || fail "$1 has not $2 findings with $3 reproducers"
}

# Each line has a backend, and two cases that reduce to different signatures on it.
each_pair_makes() {
  local backend first second
  while IFS='|' read -r backend first second; do
    write a.case "$first"
    write b.case "$second"
    rm -rf forward backward
    triage "$backend" a.case b.case --out forward
    has forward "$1" 2
    triage "$backend" b.case a.case --out backward
    has backward "$1" 2
  done
}

test_one_cause_makes_one_finding() {
  each_pair_makes 1 <<END
faulty:avg-pool-overhang|x = input [1,1,1] {1}; y = avg_pool x window=[2] stride=[2] ceil=1 count_pads=1|x = input [1,1,3] {1, 1, 1}; y = avg_pool x window=[3] stride=[3] dilation=[2] ceil=1 count_pads=1
faulty:conv-dilated-border|x = input [1,1,1] {1}; w = param [1,1,2] {1, 1}; y = conv x w dilation=[2] pads=[2,0]|x = input [1,1,1] {1}; w = param [1,1,5] cycle {1}; y = conv x w dilation=[2] pads=[4,4]
faulty:rms-norm-eps|x = input [1] {0.05}; y = rms_norm x|x = input [1] {1}; y = rms_norm x eps=1
$adapter:bug=one-pass|x = input [1,1] {1}; y = neg x|x = input [1,1,1,1] {1}; y = neg x
$adapter:bug=one-rewrite|x = input [1] {1}; y = abs x|x = input [3] iota; y = abs x
$adapter:bug=twins|x = input [1] iota; y = reduce_max x|x = input [3] iota; y = reduce_min x
$adapter:bug=one-line|x = input [] {1}; y = abs x|x = input [] {1}; y = sqrt x
END
}

test_two_causes_stay_apart_however_alike_they_are() {
  each_pair_makes 2 <<END
faulty:square-broadcast+alternating-axes|x = input [2] {1, 2}; w = param [2,2] iota; y = add x w|x = input [2,2,2] iota; w = param [2,1,2,1] iota; y = add w x
faulty:conv-pad-order+depthwise-edge|x = input [1,1,3,3] uniform 1; w = param [1,1,1,1] {1}; y = conv x w pads=[0,1,0,0]|x = input [1,2,3,3] uniform 1; w = param [2,1,3,3] uniform 2; y = conv x w groups=2 stride=[2,2] pads=[1,1,1,1]
faulty:exp-early-overflow+exp-flush|x = input [] {88.5}; y = exp x|x = input [] {-100}; y = exp x
faulty:max-nan-tail+max-zero-sign|x = input [20] iota; b = param [] {nan}; y = max x b|x = input [] {-0}; b = param [] {0}; y = max x b
$adapter:bug=two-folds|x = input [1] iota; y = reduce_max x|x = input [3] iota; y = reduce_min x
$adapter:bug=two-passes|x = input [1,1] {1}; y = neg x|x = input [1,1,1,1] {1}; y = neg x
END
  write a.case 'x = input [] {1}; y = abs x'
  write b.case 'x = input [] {1}; y = sqrt x'
  triage "$adapter:bug=two-lines" a.case b.case --out lines
  has lines 2 2
}

kinship=$root/tests/cli/kinship.py
pairs_without_a_culprit() {
  cat <<END
$kinship:bug=$1-trigger|x = input [1,1,1,1,1,1] {1}; y = neg x|x = input [1,1,1,1,1,3] iota; y = neg x
$kinship:bug=$1-pattern|x = input [1,1] {4}; r = sqrt x; y = abs r|x = input [1,1,1,1] {4}; r = sqrt x; y = abs r
$kinship:bug=$1-text|x = input [] {1}; y = abs x|x = input [] {1}; y = sum x
$kinship:bug=$1-clamp|x = input [] {nan}; y = add x x|x = input [] {nan}; y = sum x
$kinship:bug=$1-overflow|x = input [] {nan}; y = add x x|x = input [3] {-3e38, -3e38, inf}; y = reduce_sum x
$kinship:bug=$1-sums|x = input [1] {1}; y = sum x|x = input [3] iota; y = reduce_sum x
END
}

test_a_cause_is_told_without_a_culprit() {
  pairs_without_a_culprit one | each_pair_makes 1
  pairs_without_a_culprit two | each_pair_makes 2
}

test_a_case_is_not_blamed_for_a_process_that_another_has_spoiled() {
  write a.case 'x = input [2] {4, 9}; r = sqrt x; y = neg r'
  write b.case 'x = input [] {1}; y = neg x'
  triage "$kinship:bug=one-spoiler" a.case b.case --out dir
  lacks 'neg: raises'
  says 'a case failed, but only in a process that had run others'
  exits 1 oracle diff --backend "$kinship:bug=one-spoiler" dir/findings/*sqrt*/repro.case
}

test_the_ops_after_a_wrong_gradient_give_way_to_their_cotangent() {
  make_case a.case 'x = input [] {1}' 'w = param [] {3}' 'p = mul x w' 'y = exp p' 'dy = param [] {1}' \
    'dx = gradient x y dy'
  sed -i '1s/1/6/' a.case
  exits 0 oracle reduce a.case --out b.case \
    --check "grep -q gradient {} && grep -q mul {} && '$oracle' eval {} | grep -q 60.25"
  lacks exp b.case
}

rms=faulty:rms-norm-eps
finding='findings/rms_norm-wrong-value-fused'
variant=$finding/variants/rms_norm-wrong-value-fused-eps
two_forms() {
  write a.case 'x = input [1] {0.05}; y = rms_norm x'
  write b.case 'x = input [1] {1}; y = rms_norm x eps=1'
}

test_a_variant_is_whole_and_known_and_promoted() {
  two_forms
  triage $rms a.case --out dir
  cp -r dir before
  triage $rms b.case b.case --out dir
  says "new variant dir/$variant/repro.case"
  says 'also: rms_norm: wrong value; needs the fused form, eps'
  says '(3 hits)'
  says 'Variant: rms_norm: wrong value; needs the fused form, eps' dir/report.html
  cmp b.case dir/$variant/original.case
  holds '.hits == 1 and [.variants[].signature] == ["faulty: rms_norm: wrong-value: fused eps"]' \
    dir/$finding/finding.json
  exits 0 oracle diff --backend $rms a.case b.case --known dir
  exits 0 oracle diff --backend $rms a.case b.case --known dir/$finding
  exits 1 oracle diff --backend $rms b.case --known before
  exits 0 oracle promote dir/$finding --to corpus
  exits 1 oracle diff --backend $rms corpus --json
  holds '.failed == 2'
}

test_a_merge_joins_causes_and_keeps_variants() {
  two_forms
  triage $rms a.case --out a
  triage $rms b.case --out b
  exits 1 oracle merge a b --out both
  has both 1 2
  exits 1 oracle merge both b --out again
  has again 1 2
  holds '.hits == 1' again/$variant/finding.json
  exits 1 oracle merge again --out b
  has b 1 2
}

test_a_finding_is_fixed_only_when_each_variant_is() {
  two_forms
  triage $rms a.case b.case --out dir
  local night=(oracle fuzz --out dir --time 1 --jobs 1 --engine libfuzzer --target bits --ops neg)
  # Under this fault, the variant fails and the finding's own reproducer does not.
  write dir/$variant/repro.case 'x = input [] {-100}; y = exp x'
  exits 1 "${night[@]}" --backend faulty:exp-flush
  says "dir/$variant/repro.case"
  holds '.status == "still failing" and .own_status == "fixed"' dir/$finding/finding.json
  exits 1 oracle diff --backend $rms a.case --known dir
  exits 0 "${night[@]}"
  holds '.status == "fixed" and all(.variants[]; .status == "fixed")' dir/$finding/finding.json
}

test_a_failure_on_ordinary_data_is_sought_and_leads() {
  write a.case 'x = input [] {nan}; y = abs x'
  triage "$adapter:bug=beside" a.case --out dir
  has dir 1 2
  holds '.harm == "wrong-value" and .hits == 0 and .found_beside == "causes: abs: nan-lost"' \
    dir/findings/abs-wrong-value/finding.json
  says '{-10000}' dir/findings/abs-wrong-value/repro.case
  # The reducer alone would end at exp(-100), and so hide the overflow.
  write a.case 'x = input [] {88.5}; y = exp x'
  triage faulty:exp-early-overflow+exp-flush a.case --out both
  has both 2 2
  holds '.harm == "wrong-value"' both/findings/exp-wrong-value/finding.json
}

test_the_gravest_come_first() {
  write 1.case 'x = input [0] {}; y = sum x'
  max_nan_tail 2.case
  tail_13 3.case
  crash 4.case
  write 5.case 'x = input [] {1}; w = param [2] {2, 3}; y = div x w'
  write 6.case 'x = input [32] cycle {inf}; y = sqrt x'
  triage faulty:empty-sum+max-nan-tail+tail-13+crash+scalar-left+sqrt-infinity ./?.case --out dir
  local order='div broadcast_to neg sum max sqrt'
  [[ $(sed -n 's/^new  *\([a-z_]*\):.*/\1/p' out | xargs) == "$order" ]] || fail 'another order'
  [[ $(sed -n 's/.*<h3>\([a-z_]*\):.*/\1/p' dir/report.html | xargs) == "$order" ]] || fail 'another page'
  jq -s 'sort_by(.harm_rank)' dir/findings/*/finding.json >all
  holds 'map(.harm) == ["wrong-value", "crash", "unwritten", "unwritten", "special-values", "special-values"]
    and map(.needs_empty) == [false, false, false, true, false, false]
    and map(.needs_special_values) == [false, false, false, false, true, true]' all
  holds '.title | endswith("needs an infinity")' dir/findings/sqrt-*/finding.json
}

test_the_largest_number_for_infinity_is_no_rounding() {
  write a.case 'x = input [1] {inf}; y = reduce_min x'
  triage faulty:reduce-min-start a.case --out dir
  lacks ulp
  local record=dir/findings/reduce_min-saturated/finding.json
  holds '.harm == "special-values" and .title == "reduce_min: a number for infinity"' $record
  # A true rounding error does not excuse it, but what an earlier release stored for it does.
  sed -i 's/saturated/rounding/' $record
  exits 1 oracle diff --backend faulty:reduce-min-start a.case --known dir
  jq 'del(.needs_empty, .needs_special_values, .evidence)' $record >old && mv old $record
  exits 0 oracle diff --backend faulty:reduce-min-start a.case --known dir

  exits 1 oracle sweep exp --backend faulty:exp-early-overflow --range 88.7:88.8 --jobs 1
  says 'infinity for a number'
  lacks ulp
  holds '.infinities_made == .differing and .differing > 0 and .most_ulp == 0' sweeps/*.json
}

test_a_title_has_the_threshold() {
  tail_13 a.case
  triage faulty:tail-13 a.case --out tail
  holds '.title == "neg: left unwritten; at 13 cells (not at 14)" and
    .thresholds == [{node: "x", axis: 0, least: 13, passes_at: 14}]' tail/findings/*/finding.json
  write a.case 'x = input [6000] iota; y = neg x'
  exits 0 oracle reduce --backend "$adapter:bug=sizes" a.case
  says 'neg: wrong value; from 1,501 cells'
}

test_a_template_names_its_findings_and_joins_its_sizes() {
  write flip.case 'dim rows=2; dim width=3; x = input [rows,width] iota; y = neg x'
  write a.case 'x = input [1,2000] iota; y = neg x'
  write b.case 'x = input [2000,1] iota; y = neg x'
  write c.case 'x = input [1,40] iota; y = neg x'
  triage "$adapter:bug=sizes" --template flip.case a.case --out sizes
  holds '.title == "flip: wrong value; from width = 1,501" and .signature == "causes: neg: wrong-value: large"' \
    sizes/findings/flip-wrong-value-large/finding.json
  triage "$adapter:bug=widths" --template flip.case a.case c.case --out widths
  has widths 1 2
  triage "$adapter:bug=sides" --template flip.case b.case c.case --out sides
  has sides 2 2
}

test_probe_keeps_each_case_that_nothing_excuses() {
  local probe=(oracle probe --time 1ms --backend faulty:tanh-overflow)
  exits 1 "${probe[@]}" --out a.contract
  local kept=(probe-cases/*.case)
  says "No liberty excuses ${#kept[@]} of the cases" a.contract
  says 'tanh: NaN for a number, as in tanh-nan-made-' a.contract
  exits 1 oracle diff --backend faulty:tanh-overflow --sanitizer none --contract a.contract --json probe-cases
  holds ".failed == ${#kept[@]}"
  exits 2 "${probe[@]}" --cases a.contract/under-a-file
  says 'cannot write'
  exits 0 oracle probe --time 1ms --cases none
  [[ ! -e none ]] || fail 'it made a folder for no case'
}

run_tests
