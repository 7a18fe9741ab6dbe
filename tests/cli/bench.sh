#!/usr/bin/env bash
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_a_line_for_each_case_and_backend() {
  mkdir cases
  make_case cases/a.case 'x = input [9] iota' 'y = exp x'
  make_case cases/b.case 'x = input [3,4] iota' 'y = swap x depth=0'
  exits 0 oracle bench cases --backend fast --backend ref --backend numpy --python /usr/bin/python3 \
    --time 10ms --threads 1 --json
  jq -s . out >lines
  # shellcheck disable=SC2016
  holds 'map([.case, .backend]) == [("cases/a.case", "cases/b.case") as $case |
    ("fast", "ref", "numpy") | [$case, .]] and all(.median_us > 0 and .threads == 1)' lines
}

test_a_backend_that_fails_is_named_and_the_rest_go_on() {
  crash a.case
  exits 1 oracle bench a.case --backend faulty:crash --backend fast --time 10ms
  says 'crashed'
  grep -q '^  fast .* us ' out || fail 'fast was not timed'
}

test_bound_threads_do_not_cost_the_other_cores() {
  make_case a.case 'x = input [2] iota'
  OMP_PROC_BIND=true exits 0 oracle bench a.case --time 10ms --json
  holds ".threads == $(env -u OMP_NUM_THREADS nproc)"
}

test_a_busy_core_is_reported() {
  make_case a.case 'x = input [2] iota'
  local core
  core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
  taskset -c "$core" timeout 60 sh -c 'while :; do :; done' &
  exits 0 taskset -c "$core" "$oracle" bench a.case --time 10ms --json
  holds .busy
  exits 0 taskset -c "$core" "$oracle" bench a.case --time 10ms
  says 'too busy'
  kill $!
}

test_trouble() {
  make_case a.case 'x = input [2] iota' 'y = swap x depth=0'
  exits 2 oracle bench a.case --time 10ms
  exits 2 oracle bench missing.case
  says missing.case
  exits 2 oracle bench a.case --threads 1024
  says cores
}

test_a_timed_form_that_computes_something_else_is_refused() {
  printf '%s\n' 'def prepare(graph, options): return lambda x: [-x]' \
    'def timed(graph, options, inputs): return lambda: inputs' >cheat.py
  make_case a.case 'x = input [3] iota' 'y = neg x'
  exits 2 oracle bench a.case --backend cheat.py --python /usr/bin/python3 --time 10ms
  says 'gives another'
}

run_tests
