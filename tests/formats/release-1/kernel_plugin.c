/* A plugin of single kernels for release 1. */
#include "compute.h"

static ls_plugin_status kernel(ls_plugin_call *call) {
    const DLTensor *out = call->outputs;
    if (call->input_count != call->node->parent_count || call->output_count != 1 ||
        call->threads < 1 || out->dtype.code != kDLFloat || out->dtype.bits != 32 ||
        out->device.device_type != kDLCPU || out->byte_offset != 0) {
        call->reason = "the call is not as the header describes it";
        return LS_PLUGIN_FAILED;
    }
    compute(call->node, call->inputs, out->data);
    return LS_PLUGIN_DONE;
}

const ls_plugin *lockstep_plugin_v1(void) {
    static const ls_plugin_op ops[] = {OPS(kernel)};
    static const ls_plugin plugin = {
        .name = "kernels", .version = "1.0", .ops = ops, .op_count = sizeof ops / sizeof *ops};
    return &plugin;
}
