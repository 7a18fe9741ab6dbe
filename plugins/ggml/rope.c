/* ggml's rotary embedding, as a plugin for one graph, which graph.inc holds.
 *
 * ggml works out the angles itself. With a base of 1, an angle is a position divided by the
 * frequency factor of its pair. */
#include "plugins/ggml/compute.h"

enum {
    TENSORS = 12,
};

static ls_plugin_status run(ls_plugin_call *call) {
    size_t bytes = 2 * (size_t)ls_plugin_count(&call->inputs[0]) * sizeof(float) +
                   TENSORS * (ggml_tensor_overhead() + GGML_MEM_ALIGN) +
                   ggml_graph_overhead_custom(TENSORS, false);
    struct ggml_context *context = ggml_init((struct ggml_init_params){bytes, NULL, false});
    call->reason = "out of memory";
    if (!context)
        return LS_PLUGIN_DECLINED;
    tensor x =
        ggml_concat(context, over(context, &call->inputs[0]), over(context, &call->inputs[1]), 0);
    tensor positions = ggml_reshape_1d(context, over(context, &call->inputs[2]), x->ne[2]);
    tensor factors = over(context, &call->inputs[3]);
    struct ggml_cgraph *work = ggml_new_graph_custom(context, TENSORS, false);
    ggml_set_no_alloc(context, true);
    const int modes[] = {GGML_ROPE_TYPE_NEOX, GGML_ROPE_TYPE_NORMAL};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        tensor y = ggml_rope_ext(context, x, positions, factors, (int)x->ne[0], modes[i], 0, 1, 1,
                                 0, 1, 0, 0);
        y->data = call->outputs[i].data;
        ggml_build_forward_expand(work, y);
    }
    ls_plugin_status status = compute(work, call);
    ggml_free(context);
    return status;
}

#define TAKES (LS_TAKES_BROADCAST | LS_TAKES_THREADS)

static const ls_plugin_op_v2 ops[] = {
    {LS_OP_CONCAT, NULL, TAKES}, {LS_OP_CAST, NULL, TAKES, .parent_types = {LS_TYPE(I32)}},
    {LS_OP_DIV, NULL, TAKES},    {LS_OP_COS, NULL, TAKES},
    {LS_OP_SIN, NULL, TAKES},    {LS_OP_ROPE, NULL, TAKES},
};

const ls_plugin_v2 *lockstep_plugin_v2(void) {
    static const char graph[] = {
#include "graph.inc"
    };
    static ls_plugin_v2 plugin = {LS_PLUGIN_SIZES, .name = "ggml",
                                  .ops = ops,      .op_count = sizeof ops / sizeof *ops,
                                  .run = run,      .only_graph = graph};
    plugin.version = start_ggml();
    return &plugin;
}
