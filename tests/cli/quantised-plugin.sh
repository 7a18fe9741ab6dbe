#!/usr/bin/env bash
# The example of a quantised kernel, by the commands of the docs.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

if ! grep -qw avx2 /proc/cpuinfo || ! grep -qw f16c /proc/cpuinfo; then
  echo "The example needs AVX2 and F16C"
  exit 77
fi

# Sets `options` to what follows `oracle` in the command of the docs that starts so.
read_step() {
  read -ra options < <(grep -m 1 -F -- "\$ oracle $1" "$root/docs/plugins.md" | cut -d ' ' -f 3-)
}

build() {
  read_step 'plugin build q8_0.c'
  exits 0 oracle "${options[@]}"
  read_step 'fuzz --backend ./q8_0.so'
}

test_it_is_clean() {
  cp "$root"/examples/quantised/* .
  build
  exits 0 oracle diff --backend ./q8_0.so --json q8_0.case
  holds '.passed == 1 and .unjudged_cells == 0'
  exits 0 oracle "${options[@]}" --time 5s --jobs 1 --engine libfuzzer --seed 1
  holds '.cases > 10 * .declined' q8-run/campaign.json
}

test_a_piece_of_its_graph_is_declined_or_blamed_for_the_crash() {
  cp "$root"/examples/quantised/* .
  sed 's/width=64/width=256/; s/blocks=2/blocks=8/' q8_0.case >wide.case
  build
  exits 0 oracle diff --backend ./q8_0.so wide.case
  sed -i 's/if (call->input_count.*/if (false)/' q8_0.c
  build
  exits 1 oracle diff --backend ./q8_0.so wide.case
  says 'It was running a piece of the graph'
}

test_a_scale_that_is_misread_past_1024_columns_is_found() {
  cp "$root"/examples/quantised/* .
  sed -i 's/w_scales\[block\]/w_scales[block % 32]/' q8_0.c
  build
  exits 0 oracle diff --backend ./q8_0.so q8_0.case
  start "${options[@]:1}" --time 1h --jobs 1 --engine libfuzzer --seed 1 --out dir
  await found 'q8_0-*'
  stop 1
}

run_tests
