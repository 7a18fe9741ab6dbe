/* The kernels as a Lockstep plugin. */
#include "kernels.h"

#include <lockstep/plugin.h>

static ls_plugin_status add(ls_plugin_call *call) {
    const DLTensor *x = &call->inputs[0];
    const DLTensor *bias = &call->inputs[1];
    int64_t columns = x->shape[x->ndim - 1];
    if (bias->ndim != 1 || bias->shape[0] != columns) {
        call->reason = "the right side is not a row of the left";
        return LS_PLUGIN_DECLINED;
    }
    add_bias(call->outputs[0].data, x->data, bias->data, ls_plugin_count(x) / columns, columns);
    return LS_PLUGIN_DONE;
}

static ls_plugin_status softmax(ls_plugin_call *call) {
    const DLTensor *x = &call->inputs[0];
    int64_t columns = x->shape[x->ndim - 1];
    softmax_rows(call->outputs[0].data, x->data, ls_plugin_count(x) / columns, columns);
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {
        {LS_OP_ADD, add, .takes = LS_TAKES_BROADCAST | LS_TAKES_IN_PLACE, .ranks = 1 << 1 | 1 << 2},
        {LS_OP_SOFTMAX, softmax, .takes = LS_TAKES_IN_PLACE, .axes = 1},
    };
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "tutorial", .ops = ops,
                                        .op_count = 2};
    return &plugin;
}
