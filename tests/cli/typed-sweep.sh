#!/usr/bin/env bash
# oracle sweep, on other types than F32
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

plant() { cc -O2 -shared -fPIC -I"$root/lib/include" "-DFAULT=$1" "$root/tests/cli/swept_plugin.c" -o swept.so -lm; }
# Sweeps the plugin, and leaves the files of only this sweep.
sweep() { rm -rf sweeps && oracle sweep --backend ./swept.so "$@"; }
terms() { printf '%s\n' 'contract 3' "$@" >my.contract; }

test_fast_is_right_on_every_word_and_pair() {
  local type
  for type in f16 bf16; do
    exits 0 oracle sweep exp --type $type
    says "$type words 0x0000 to 0xffff"
    says '65536 inputs'
  done
  for type in f8e4m3 f8e5m2 i8 u8; do
    exits 0 oracle sweep mul --type $type
    says '65536 inputs'
  done
  exits 0 oracle sweep equal --type bool
  says '4 inputs'
  exits 0 oracle sweep less --range -2:2 --type i32
  says '70 inputs'
}

test_words_are_in_the_type_s_own_terms() {
  exits 0 oracle sweep neg --range 1:2 --type f16
  says '1025 inputs'
  exits 0 oracle sweep neg --range -1:1 --type f8e4m3
  says '114 inputs'
  exits 0 oracle sweep neg --range -500:500 --type f8e4m3
  says '254 inputs'
  exits 0 oracle sweep div --range 0x7c00:0x7c0f --partners 0x0001,inf --type f16 --out raw
  says '64 inputs'
  holds '.sweep | .words.first == "0x7c00" and .partners == ["0x0001", "0x7c00"]' raw/*.json
  exits 2 oracle sweep neg --type f16 --range 0x3f800000:0x40000000
  says 'exactly four hex digits'
  exits 2 oracle sweep add --type u8 --partners -1
  says 'is no u8'
}

test_a_cast_s_errors_count_in_its_result_s_ulp() {
  local cast=(cast type=bf16 --range 0x3f800000:0x3f81ffff)
  plant NONE
  exits 0 sweep "${cast[@]}"
  says '131072 inputs'
  plant TRUNCATES
  exits 1 sweep "${cast[@]}"
  says 'cast type=bf16 on'
  # All above a tie, and one of the two ties.
  holds '.differing == 65535 and .most_ulp == 1 and .histogram[0] == 65535' sweeps/*.json
  holds '.worst[0] | [.x, .expected, .actual] == ["0x3f808001", "0x3f81", "0x3f80"]' sweeps/*.json
  exits 1 oracle diff --backend ./swept.so sweeps/*.case
  says '8 of 8 cells'
}

test_one_wrong_pair_is_found_and_a_typed_bound_judges_it() {
  local add=(add --type bf16 --range 0.99:1.01)
  plant NONE
  exits 0 sweep "${add[@]}"
  plant ONE_PAIR
  exits 1 sweep "${add[@]}"
  holds '.inputs == 5 * 65536 and .differing == 1 and .most_ulp == 3' sweeps/*.json
  holds '.worst[0] | [.x, .y] == ["0x3f80", "0x4040"]' sweeps/*.json
  exits 1 oracle diff --backend ./swept.so sweeps/*.case
  exits 0 sweep add --type bf16 --range 3:3
  exits 1 sweep add --type bf16 --partners 1
  local bound
  for bound in 'ulp=2 for bf16' 'ulp=3 for f16' ulp=3; do
    terms "bound add $bound"
    exits 1 sweep "${add[@]}" --contract my.contract
  done
  terms 'bound add ulp=3 for bf16'
  exits 0 sweep "${add[@]}" --contract my.contract
  says '3 ulp, allowed'
}

test_shards_cover_every_pair_of_integers_once() {
  plant NONE
  exits 0 sweep add --type i8
  plant SATURATES
  local shard
  for shard in 1 2 3; do
    exits 1 oracle sweep add --type i8 --backend ./swept.so --shard $shard/3 --out shards
  done
  jq -s . shards/*.json >all
  # A quarter of all sums overflow.
  holds '(map(.inputs) | add) == 65536 and (map(.outside) | add) == 16384' all
  terms 'allow saturate add for i8'
  exits 0 sweep add --type i8 --contract my.contract
}

test_an_unwritten_cell_is_told_from_every_word() {
  plant NONE
  exits 0 sweep neg --type bf16 --contract strict
  plant SKIPS
  exits 1 sweep neg --type bf16
  says 'left unwritten'
  holds '.differing == 1 and .histogram[37] == 1 and .worst[0].x == "0x3f80"' sweeps/*.json
}

test_a_sweep_of_pairs_resumes_and_keeps_its_failing_call() {
  local add=(sweep add --type bf16 --range 0x3f70:0x4000 --backend ./swept.so --jobs 1)
  plant ONE_LANE
  touch crash
  exits 1 oracle "${add[@]}"
  holds '.failed and (.finished | not) and .differing == 1' sweeps/*.json
  rm crash
  exits 1 oracle "${add[@]}"
  says 'resuming after 8388608 inputs'
  says '4 (0x4080)'
  says 'the failing call'
  holds '.inputs == 145 * 65536 and .finished and .differing == 1' sweeps/*.json
  exits 1 oracle diff --backend ./swept.so sweeps/*.case
  says '1 of 16384 cells'
}

test_typed_lines_of_a_contract_reach_f32() {
  plant CUTS_FACTOR
  local mul=(mul --range 1:1.001 --partners 3 --contract my.contract)
  terms 'allow bf16-operands mul for f16'
  exits 1 sweep "${mul[@]}"
  terms 'allow tf32-operands mul'
  exits 1 sweep mul --range 1.005:1.006 --partners 3 --contract my.contract
  terms 'allow bf16-operands mul for f32'
  exits 0 sweep "${mul[@]}"
}

test_liberties_pass_and_a_step_past_them_does_not() {
  exits 0 oracle sweep tanh --type f16 --backend liberal --contract loose
  exits 1 oracle sweep tanh --type f16 --backend liberal:narrow-flush --contract loose
  exits 0 oracle sweep cast type=i8 --type f16 --backend liberal --contract loose
  exits 1 oracle sweep cast type=i8 --type f16 --backend liberal:undefined-cast --contract loose
}

test_a_result_past_32_bits_is_not_judged() {
  exits 0 oracle sweep cast type=i64 --type f16
  says '2 are declined'
  exits 2 oracle sweep cast type=i64 --range 3e9:4e9
  says 'nothing was judged'
}

test_only_a_typed_sweep_has_the_new_format() {
  exits 1 oracle sweep sigmoid --backend faulty:sigmoid-clamp --range -18.00002:-17.9 --type f32
  holds '.format == 1 and (.sweep | has("type") | not)' sweeps/sigmoid-71bff135.json
  exits 0 oracle sweep less --range 1:1
  holds '.format == 2 and .sweep.type == "f32" and .sweep.result_type == "bool"' sweeps/less-*.json
  exits 0 oracle sweep add --type u8
  holds '.format == 2 and .sweep.all_pairs' sweeps/add-*.json
}

test_what_cannot_be_swept_is_named() {
  exits 2 oracle sweep where
  says 'where has 3 parents'
  exits 2 oracle sweep exp --type i8
  says 'exp takes no i8'
  exits 2 oracle sweep neg --type i64
  says 'i64 has too many words'
  exits 2 oracle sweep neg --type f64
  says 'f64` is no type'
  exits 2 oracle sweep cast type=f64
  says 'f64` is no type'
  plant NONE
  exits 2 sweep neg --type f16
  says 'does not take neg of f16'
  exits 2 sweep cast type=f16
  says 'does not take cast to f16'
  exits 2 sweep cast type=bf16 --type bf16
  says 'nothing was judged: cast: it does not take'
}

run_tests
