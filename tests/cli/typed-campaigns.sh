#!/usr/bin/env bash
# Campaigns on element types: which are made, which count as judged, and how a finding names them.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
export LOCKSTEP_PYTHON=/usr/bin/python3

small=(--out dir --jobs 1 --target bits --engine libfuzzer --seed 1 --time 1)

# An adapter for neg and abs in f32 and f16, which declines a node if this Python condition holds.
adapter_that_declines() {
  cat >picky.py <<END
import lockstep
import numpy as np
OPS = ["neg", "abs"]
TYPES = ["f32", "f16"]
def prepare(graph, options):
    node = graph.nodes[-1]
    if len(graph.nodes) != 2 or list(graph.outputs) != [node] or $1:
        raise lockstep.Declined("no kernel")
    return lambda x: [np.asarray(np.abs(x) if node.op == "abs" else -x)]
END
}

test_only_the_chosen_types_are_judged() {
  exits 0 oracle fuzz "${small[@]}" --types f16,BF16 --ops add,cast,mse_grad
  says 'types judged: f16 bf16'
  holds '.judged | keys == ["add", "cast"] and (.add | .f16 > 0 and .bf16 > 0 and .f32 == null)' \
    dir/campaign.json
  says 'Types judged' dir/report.html
}

test_types_that_cannot_be_tested_are_refused() {
  exits 2 oracle fuzz "${small[@]}" --types f64
  says 'there is no type'
  exits 2 oracle fuzz "${small[@]}" --types f16,i8 --ops exp
  says 'has no op for i8'
  adapter_that_declines False
  exits 2 oracle fuzz "${small[@]}" --types f16,bf16 --backend picky.py
  says 'has no op for bf16'
  make_case a.case 'x = input [4] iota' 'y = neg x'
  exits 2 oracle fuzz --out dir --time 1 --types f32 --template a.case
  says 'a template fixes the types'
}

test_a_declared_type_that_is_never_judged_is_a_gap() {
  adapter_that_declines 'node.type == "f16"'
  exits 2 oracle fuzz "${small[@]}" --backend picky.py
  says 'types never judged: f16'
  exits 0 oracle fuzz "${small[@]}" --backend picky.py --types f32
  adapter_that_declines 'node.type == "f16" and node.op == "abs"'
  exits 0 oracle fuzz "${small[@]}" --backend picky.py
  says 'types judged: f32 f16; but not with every op'
  says 'abs:f16'
}

test_a_plugin_must_be_judged_in_each_type_of_each_op() {
  cat >picky.c <<'END'
#include <lockstep/plugin.h>
#include <stdlib.h>
#include <string.h>
static ls_plugin_status copy(ls_plugin_call *call) {
    bool is_half = ls_plugin_is(call->inputs, LS_F16);
    if (is_half && call->node->op == LS_OP_FLATTEN && getenv("PICKY"))
        return LS_PLUGIN_DECLINED;
    memmove(call->outputs->data, call->inputs->data, ls_plugin_count(call->inputs) * (is_half ? 2 : 4));
    return LS_PLUGIN_DONE;
}
const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {{LS_OP_DETACH, copy, .types = LS_TYPE(F32) | LS_TYPE(F16)},
                                          {LS_OP_FLATTEN, copy, .types = LS_TYPE(F32) | LS_TYPE(F16)}};
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "picky", .ops = ops, .op_count = 2};
    return &plugin;
}
END
  cc -shared -fPIC -I"$root/lib/include" picky.c -o picky.so
  exits 0 oracle fuzz "${small[@]}" --target shapes --backend ./picky.so
  PICKY=1 exits 2 oracle fuzz "${small[@]}" --target shapes --backend ./picky.so
  says 'types never judged: flatten:f16'
}

test_an_op_with_several_kernels_gets_only_their_types() {
  cc -shared -fPIC -I"$root/lib/include" "$root/tests/cli/typed_plugin.c" -o typed.so -lm
  exits 0 oracle fuzz "${small[@]}" --backend ./typed.so --ops cast
  says 'types judged: f32 f16 bf16 f8e4m3 f8e5m2 i8 u8 i32 i64 bool'
  lacks 'that mix of types'
}

test_a_finding_names_the_type_that_it_needs() {
  start --out dir --jobs 1 --target bits --engine libfuzzer --seed 1 --time 1h --ops cast \
    --backend faulty:bf16-ties-away
  await found '*'
  stop 1
  holds '.signature == "faulty: cast: rounding: bf16"' dir/findings/cast-rounding-bf16/finding.json
}

run_tests
