#include "plugins/ggml/compute.h"

#include <stdlib.h>

extents extents_of(const DLTensor *shape) {
    extents e = {{1, 1, 1, 1}};
    for (int axis = 0; axis < shape->ndim; axis++)
        e.ne[axis] = shape->shape[shape->ndim - 1 - axis];
    return e;
}

enum ggml_type type_of(const DLTensor *cells) {
    if (ls_plugin_is(cells, LS_I32) || ls_plugin_is(cells, LS_I64))
        return GGML_TYPE_I32;
    if (ls_plugin_is(cells, LS_BOOL))
        return GGML_TYPE_I8;
    if (ls_plugin_is(cells, LS_F16))
        return GGML_TYPE_F16;
    return ls_plugin_is(cells, LS_BF16) ? GGML_TYPE_BF16 : GGML_TYPE_F32;
}

tensor over(struct ggml_context *context, const DLTensor *cells) {
    bool was_without = ggml_get_no_alloc(context);
    ggml_set_no_alloc(context, true);
    tensor t = ggml_new_tensor(context, type_of(cells), AXES, extents_of(cells).ne);
    ggml_set_no_alloc(context, was_without);
    t->data = cells->data;
    return t;
}

ls_plugin_status compute(struct ggml_cgraph *work, ls_plugin_call *call) {
    struct ggml_cplan plan = ggml_graph_plan(work, call->threads, NULL);
    plan.work_data = malloc(plan.work_size + 1);
    enum ggml_status status =
        plan.work_data ? ggml_graph_compute(work, &plan) : GGML_STATUS_ALLOC_FAILED;
    free(plan.work_data);
    call->reason = ggml_status_to_string(status);
    return status == GGML_STATUS_SUCCESS ? LS_PLUGIN_DONE : LS_PLUGIN_FAILED;
}

/* ggml prints a backtrace by starting a debugger, which would take seconds for each failed
 * assertion. */
const char *start_ggml(void) {
    setenv("GGML_NO_BACKTRACE", "1", 0);
    ggml_cpu_init();
    return ggml_version();
}
