/* Both kernels as one fused op, for any extents of one graph. */
#include "kernels.h"

#include <lockstep/plugin.h>

static ls_plugin_status run(ls_plugin_call *call) {
    const int64_t *shape = call->inputs[0].shape;
    float *out = call->outputs[0].data;
    add_bias(out, call->inputs[0].data, call->inputs[1].data, shape[0], shape[1]);
    softmax_rows(out, out, shape[0], shape[1]);
    return LS_PLUGIN_DONE;
}

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const ls_plugin_op_v2 ops[] = {{LS_OP_ADD, .takes = LS_TAKES_BROADCAST},
                                          {LS_OP_SOFTMAX}};
    static const ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "fused", .ops = ops, .op_count = 2,
                                        .run = run};
    return &plugin;
}
