/* A plugin for release 1 that declares every kind of limit, and fails if it is given more. It
 * declines a tensor of 7 cells and fails on one of 11, so that tests see both statuses. */
#include <lockstep/plugin.h>

#include <math.h>

enum {
    ALIGNMENT = 64,
    MOST = 8,
};

static bool is_within_limits(const ls_plugin_call *call) {
    const DLTensor *x = call->inputs;
    if (call->graph->node_count != 2 || call->graph->nodes[1]->axis != 1 || x->ndim != 2 ||
        call->threads != 1 || (uintptr_t)x->data % ALIGNMENT != 0)
        return false;
    const float *cells = x->data;
    for (int64_t i = 0; i < ls_plugin_count(x); i++)
        if (!(fabsf(cells[i]) <= MOST) || fpclassify(cells[i]) == FP_SUBNORMAL)
            return false;
    return true;
}

static ls_plugin_status run(ls_plugin_call *call) {
    int64_t count = ls_plugin_count(call->inputs);
    if (!is_within_limits(call)) {
        call->reason = "the call passes a declared limit";
        return LS_PLUGIN_FAILED;
    }
    if (count == 7 || count == 11) {
        call->reason = "an unlucky size";
        return count == 7 ? LS_PLUGIN_DECLINED : LS_PLUGIN_FAILED;
    }
    const float *x = call->inputs[0].data;
    float *y = call->outputs[0].data;
    int64_t columns = call->inputs[0].shape[1];
    for (int64_t row = 0; row < count; row += columns) {
        double sum = 0;
        for (int64_t i = row; i < row + columns; i++)
            sum += exp((double)x[i]);
        for (int64_t i = row; i < row + columns; i++)
            y[i] = (float)(exp((double)x[i]) / sum);
    }
    return LS_PLUGIN_DONE;
}

const ls_plugin *lockstep_plugin_v1(void) {
    static const ls_plugin_op ops[] = {{LS_OP_SOFTMAX, .ranks = 1 << 2, .axes = 1}};
    static const ls_plugin plugin = {
        .name = "narrow",
        .ops = ops,
        .op_count = 1,
        .alignment = ALIGNMENT,
        .least = -MOST,
        .most = MOST,
        .excludes = LS_NO_NANS | LS_NO_INFINITIES | LS_NO_SUBNORMALS,
        .run = run,
        .only_graph = "lockstep 1\nx = input [2,3] iota\ny = softmax x axis=1\n",
    };
    return &plugin;
}
