#!/usr/bin/env bash
# oracle sweep
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_a_clean_range() {
  exits 0 oracle sweep sigmoid --range -1e-41:1e-41
  says '14274 inputs'
  exits 0 oracle sweep descend lr=2 --range 0x7f7fff00:0x7f8000ff --partners 1,-inf
  says '2048 inputs'
}

test_errors_are_counted_and_saved() {
  exits 1 oracle sweep sigmoid --range -18.00002:-17.9 --backend faulty:sigmoid-clamp
  says '10 differ'
  holds '.differing == 10 and .most_ulp > 100 and .worst[0].x == "0xc190000a"' sweeps/*.json
  exits 1 oracle diff sweeps/*.case --backend faulty:sigmoid-clamp
  says '8 of 8 cells'
}

test_an_error_that_needs_its_place_keeps_its_call() {
  exits 1 oracle sweep neg --range 1:1.001 --backend faulty:past-4096
  says 'the failing call'
  exits 1 oracle diff sweeps/*.case --backend faulty:past-4096
}

test_shards_cover_the_range_once() {
  for shard in 1 2 3; do
    oracle sweep tanh --range 44.3:44.4 --shard $shard/3 --backend faulty:tanh-overflow >out || true
  done
  exits 1 oracle sweep tanh --range 44.3:44.4 --backend faulty:tanh-overflow --out whole
  [[ $(jq -sc '[(map(.inputs) | add), (map(.differing) | add)]' sweeps/*.json) == \
    "$(jq -c '[.inputs, .differing]' whole/*.json)" ]] || fail 'the shards add up to something else'
}

test_a_stopped_sweep_resumes() {
  local sweep=(sweep sigmoid --range -1e9:-17 --backend faulty:sigmoid-clamp --jobs 1)
  "$oracle" "${sweep[@]}" >first 2>&1 &
  until compgen -G 'sweeps/*.json' >/dev/null; do sleep 0.01; done
  kill -9 $!
  wait $! || true
  holds '.finished | not' sweeps/*.json
  exits 1 oracle "${sweep[@]}"
  says 'resuming after'
  holds '.inputs == 216427305 and .finished' sweeps/*.json
}

test_usage() {
  exits 2 oracle sweep matmul
  says 'no elementwise op'
  exits 2 oracle sweep exp --shard 0/4
  exits 2 oracle sweep exp --range 2:1
  exits 2 oracle sweep exp lr=1
}

run_tests
