#!/usr/bin/env bash
# The tutorial, and the rest of what a plugin may do, outside the tree.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

if ! grep -qw avx2 /proc/cpuinfo; then
  echo "The tutorial's kernels need AVX2"
  exit 77
fi

copy_example() { cp "$root"/examples/plugin/* . && ln -s run dir; }

# The first command of the tutorial that starts so.
step() { grep -m 1 -F -- "\$ $1" "$root/docs/plugins.md" | cut -c 3-; }
follow() { eval "$(step "$1") ${*:2}"; }

# Runs a campaign of the tutorial until it has these findings, however long that takes.
hunt() {
  local command=$1 engine=$2 options name
  read -ra options <<<"$(step "$command" | cut -d ' ' -f 3-)"
  start "${options[@]}" --time 1h --jobs 1 --engine "$engine"
  for name in "${@:3}"; do await found "$name"; done
  stop 1
}

test_the_tutorial_on_both_engines() {
  copy_example
  exits 0 follow 'oracle plugin build plugin.c'
  local engine
  for engine in afl libfuzzer; do
    rm -rf run
    hunt 'oracle fuzz --backend ./tutorial.so' $engine softmax-nan-lost '*add_bias*'
  done
  exits 1 follow 'oracle diff --backend ./tutorial.so run'
  says 'NaN lost'
  exits 1 oracle diff --backend ./tutorial.so --sanitizer none run/findings/*add_bias*/repro.case
  says 'crash'
  exits 0 follow 'oracle promote'
  exits 0 follow 'oracle reduce'
  says '= softmax'
  exits 1 follow 'oracle diff --backend ./tutorial.so regressions'

  exits 0 follow patch
  exits 0 follow 'oracle plugin build plugin.c'
  exits 0 follow 'oracle diff --backend ./tutorial.so regressions'
  exits 0 follow 'oracle fuzz --backend ./tutorial.so' --time 3s
  holds '.status == "fixed"' run/findings/softmax-nan-lost/finding.json
}

test_a_fused_kernel_keeps_its_template() {
  copy_example
  ln -sfn fused-run dir
  exits 0 follow 'oracle plugin build fused.c'
  hunt 'oracle fuzz --backend ./fused.so' libfuzzer '*nan-lost*'
  cat dir/findings/*nan-lost*/repro.case >repro
  says '= add' repro
  says '= softmax' repro
  jq -r .title dir/findings/*nan-lost*/finding.json >titles
  lacks broadcast titles
  make_case other.case 'x = input [4] iota' 'y = softmax x axis=0'
  exits 2 oracle diff --backend ./fused.so --template fused.case other.case
}

over_read_of_bias() { make_case "$1" 'x = input [2,3] iota' 'b = param [3] iota' 'y = add x b'; }

test_a_prebuilt_library_and_declined_cases() {
  copy_example
  cc -shared -fPIC -mavx2 -I"$root/lib/include" plugin.c kernels.c -o plain.so -lm
  over_read_of_bias a.case
  exits 1 oracle diff --backend ./plain.so a.case
  make_case declined.case 'x = input [2,3] iota' 'y = add x x'
  exits 2 oracle diff --backend ./plain.so declined.case
  says 'not a row of the left'
  make_case fine.case 'x = input [2,8] uniform 1' 'b = param [8] iota' 'e = add x b' 'y = softmax e axis=1'
  exits 0 oracle diff --backend ./plain.so --json declined.case fine.case
  holds '.declined == 1 and .contract == "ieee" and .cases[0].outcome == "declined"'
  exits 0 oracle eval --backend ./plain.so fine.case
  says 'y [2,8]'
}

# Its exp is one ulp too large. It aborts on anything that it has not declared.
write_narrow_plugin() {
  cat >narrow.c <<'END'
#include <lockstep/plugin.h>
#include <math.h>
#include <stdlib.h>
static ls_plugin_status kernel(ls_plugin_call *call) {
    const float *x = call->inputs[0].data;
    float *out = call->outputs[0].data;
    if ((uintptr_t)x % 32 || (uintptr_t)out % 32 || call->inputs[0].ndim != 1) abort();
    for (int64_t i = 0; i < ls_plugin_count(call->inputs); i++) {
        if (!(x[i] >= -8 && x[i] <= 8)) abort();
        out[i] = nextafterf((float)exp(x[i]), INFINITY);
    }
    return LS_PLUGIN_DONE;
}
const ls_plugin *lockstep_plugin_v1(void) {
    static const ls_plugin_op ops[] = {{LS_OP_EXP, kernel, .ranks = 1 << 1}};
    static const ls_plugin plugin = {"narrow", "1", ops, 1, .alignment = 32, .least = -8, .most = 8};
    return &plugin;
}
END
  cc -shared -fPIC -I"$root/lib/include" narrow.c -o narrow.so -lm
}

test_declared_limits_probes_and_sweeps() {
  write_narrow_plugin
  exits 0 oracle fuzz --backend ./narrow.so --time 2 --jobs 1 --out run
  make_case a.case 'x = input [3] iota' 'y = exp x'
  exits 1 oracle diff --backend ./narrow.so --contract strict a.case
  says 'bound exp ulp=1'
  exits 0 oracle probe --backend ./narrow.so --time 3 --out drafted.contract
  says 'bound exp ulp=1' drafted.contract
  lacks allow drafted.contract
  exits 0 oracle diff --backend ./narrow.so --contract drafted.contract a.case
  exits 0 oracle sweep exp --backend ./narrow.so --range 1..1.01
  exits 1 oracle sweep exp --backend ./narrow.so --range 1..1.01 --contract strict --out strict
}

test_what_is_no_plugin_is_named() {
  echo 'int nothing;' | cc -shared -x c - -o empty.so
  make_case a.case 'x = input [3] iota'
  exits 2 oracle diff --backend ./empty.so a.case
  says lockstep_plugin_v1
  exits 2 oracle diff --backend ./missing.so a.case
  says missing.so
  exits 2 oracle diff --backend ./kernels.cpp a.case
  says 'plugin build'
}

test_a_template_may_have_ops_that_a_plugin_has_no_kernel_for() {
  write_narrow_plugin
  make_case a.case 'x = input [3] iota' 'n = neg x' 'y = exp n'
  exits 0 oracle fuzz --backend ./narrow.so --template a.case --time 1 --jobs 1 --out run
  make_case rank.case 'x = input [3,2] iota' 'y = exp x'
  exits 2 oracle fuzz --backend ./narrow.so --template rank.case --time 1h --out rank
  says 'does not take its types, shapes or axes'
}

test_builds_belong_to_their_plain_library_whatever_their_times() {
  write_narrow_plugin
  make_case a.case 'x = input [3] iota' 'y = exp x'
  exits 0 oracle plugin build narrow.c
  touch -d 2001-01-01 narrow.*.so
  exits 0 oracle diff --backend ./narrow.so a.case
  lacks 'not used'
  sed 's/exp(x/log(x/' narrow.c >wrong.c
  exits 0 oracle plugin build wrong.c -o narrow.so
  write_narrow_plugin
  touch -d 2001-01-01 narrow.so
  exits 0 oracle diff --backend ./narrow.so a.case
  says 'not used'
}

test_against_tells_two_builds_of_one_plugin_apart() {
  write_narrow_plugin
  sed 's/exp(x/log(x/' narrow.c | cc -shared -fPIC -I"$root/lib/include" -x c - -o wrong.so -lm
  make_case a.case 'x = input [3] iota' 'y = exp x'
  exits 1 oracle diff --backend ./narrow.so --against ./wrong.so a.case
  says 'the one that --backend names is within its contract'
  exits 1 oracle diff --backend ./wrong.so --against ./narrow.so a.case
  says 'the one that --against names is within its contract'
}

run_tests
