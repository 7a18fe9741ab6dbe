#!/usr/bin/env bash
# Campaigns on a compiler, whose cases are packed.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3 COMPILES=compiles
compiler=$root/tests/cli/compiler.py

has_checked() { jq -e ".cases >= $1" dir/campaign.json; }
has_found() { for name; do found "$name" || return; done; }

test_many_cases_share_a_compile_and_none_that_is_declined_gets_one() {
  start --backend "$compiler" --jobs 1 --time 1h --seed 1 --out dir
  await has_checked 500
  stop 2
  holds ".cases > 4 * $(grep -c ' .* .* .* ' compiles) and .failures.saved == 0" dir/campaign.json
  holds 'any(.declines[]; .by == "backend" and .reason == "it adds no matrices")' dir/campaign.json
  says add/1 compiles
  lacks add/2 compiles
  says '0 failed as a whole' log
  holds '.backend_features["rank of add"] | has("1") and (has("2") | not)' dir/campaign.json
}

test_no_member_hides_another_and_each_failure_replays_alone() {
  local backend=$compiler:bugs=pair+raise+crash finding
  start --backend "$backend" --jobs 1 --time 1h --seed 1 --out dir
  await has_found '*abs*-wrong-value*' '*relu-wrong-refusal*' 'max-signal*'
  stop 1
  for finding in dir/findings/*; do
    (($(grep -cE '= (neg|abs|relu|add|max) ' "$finding/original.case") <= 2)) || fail "$finding was not cut"
    exits 1 oracle diff --backend "$backend" "$finding/original.case"
    exits 0 oracle diff --backend "$compiler" "$finding/original.case"
  done
}

test_a_bug_that_needs_a_large_graph_is_filed_with_its_pack() {
  start --backend "$compiler:bugs=crowd" --ops neg,abs --jobs 1 --time 1h --seed 1 --out dir
  await compgen -G 'dir/.lockstep/inbox/*wrong-value'
  stop 1
  local samples=(dir/.lockstep/inbox/* dir/findings/*/original.case)
  exits 1 oracle diff --backend "$compiler:bugs=crowd" "${samples[0]}"
}

test_a_template_and_a_rival_are_packed_too() {
  make_case a.case 'x = input [3,5] iota' 'n = neg x' 'y = abs n'
  exits 0 oracle fuzz --backend "$compiler:bugs=pair" --against "$compiler:bugs=pair+" --template a.case \
    --jobs 1 --time 1 --out same
  start --backend "$compiler" --against "$compiler:bugs=pair" --template a.case --jobs 1 --time 1h --out dir
  await found '*wrong-value*'
  stop 1
}

run_tests
