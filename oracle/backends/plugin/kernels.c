/* Running a graph for a plugin that has single kernels. Every call gets buffers of its own, placed
 * as the case's own are, so that a node deep in a graph is watched as closely as a lone one. */
#include "oracle/backends/plugin/program.h"

#include "lib/tensor/error.h"
#include "oracle/case/edit.h"
#include "oracle/support/clock.h"

#include <stdlib.h>
#include <string.h>

typedef struct execution {
    const plugin_program *program;
    const backend_request *request;
    ls_arena arena;
    ls_tensor **values; /* by id */
    bool has_run_a_kernel;
    backend_status skipped; /* Why the plugin did not run a node whose op it declares. */
    ls_error why_not;
    ls_error *error;
} execution;

static const ls_schedule one_thread = {.threads = 1};

static ls_tensor *copy_of(const ls_tensor *tensor) {
    return ls_apply(LS_OP_DETACH, &tensor, 1, NULL, 0, NULL, &one_thread, NULL);
}

static const ls_shape *parent_shape(const void *parents, size_t parent) {
    return &((const ls_tensor *const *)parents)[parent]->shape;
}

/* The buffers of one call: one for each parent, and the last for the result. */
typedef struct kernel_arguments {
    size_t count;
    buffer *buffers;
    uint64_t *digests;
    const ls_tensor **tensors;
} kernel_arguments;

/* Places a kernel's arguments. In place, the result takes the buffer of the first parent that can
 * hold it or, with an odd offset, of the last. */
static bool set_up(execution *e, kernel_arguments *arguments, const ls_node *node,
                   const ls_tensor *const *parents) {
    const int64_t *settings = e->program->c->settings;
    unsigned takes = e->program->owner->declared.of[node->op].takes;
    const int64_t *parent_ids = e->program->c->nodes[node->id].parents.items;
    placing dense = e->request->where;
    dense.arrangement = PLACED_ROW_MAJOR;
    size_t last = arguments->count - 1;
    for (size_t i = 0; i < last; i++) {
        if (i > 0 && parents[i] == parents[0]) {
            arguments->tensors[i] = arguments->tensors[0];
            continue;
        }
        if (!buffer_open(&arguments->buffers[i], &parents[i]->shape,
                         takes & LS_TAKES_STRIDES ? placing_of_source(e->request, parent_ids[i])
                                                  : dense))
            return false;
        buffer_fill(&arguments->buffers[i], parents[i]);
        arguments->digests[i] = buffer_digest(&arguments->buffers[i]);
        const ls_tensor *placed = arguments->tensors[i] = arguments->buffers[i].tensor;
        if (takes & LS_TAKES_IN_PLACE && settings[SETTING_INPLACE] && !placed->strided &&
            ls_shape_equal(&placed->shape, &node->shape) &&
            (!arguments->tensors[last] || settings[SETTING_OFFSET] % 2))
            arguments->tensors[last] = placed;
    }
    if (!arguments->tensors[last] && buffer_open(&arguments->buffers[last], &node->shape, dense))
        arguments->tensors[last] = arguments->buffers[last].tensor;
    return arguments->tensors[last] != NULL;
}

static backend_status inspect(const kernel_arguments *arguments, ls_error *error) {
    size_t last = arguments->count - 1;
    for (size_t i = 0; i <= last; i++) {
        const buffer *placed = &arguments->buffers[i];
        if (!buffer_margins_are_clean(placed))
            return backend_fail(error, BACKEND_DIRTY_PADDING, "the kernel wrote outside its %s",
                                i < last ? "input" : "output");
        if (placed->tensor && placed->tensor != arguments->tensors[last] &&
            buffer_digest(placed) != arguments->digests[i])
            return backend_fail(error, BACKEND_CHANGED_INPUT, "the kernel changed its input %zu",
                                i);
    }
    return BACKEND_DONE;
}

static backend_status call_kernel(execution *e, const ls_node *node,
                                  const ls_tensor *const *parents) {
    const plugin_backend *owner = e->program->owner;
    size_t count = node->parents.length;
    kernel_arguments arguments = {count + 1, ls_arena_new(&e->arena, count + 1, sizeof(buffer)),
                                  ls_arena_new(&e->arena, count + 1, sizeof(uint64_t)),
                                  ls_arena_new(&e->arena, count + 1, sizeof(ls_tensor *))};
    if (!arguments.buffers || !arguments.digests || !arguments.tensors)
        return backend_out_of_memory(e->error);
    const DLTensor *views = set_up(e, &arguments, node, parents)
                                ? view_tensors(&e->arena, arguments.tensors, arguments.count)
                                : NULL;
    backend_status status = views ? BACKEND_DONE : backend_out_of_memory(e->error);
    if (views) {
        ls_plugin_call made = {e->program->view->nodes[node->id],
                               NULL,
                               views,
                               count,
                               views + count,
                               1,
                               view_threads(e->program->c, owner->declared.of[node->op].takes)};
        double started = seconds_now();
        status = view_status(owner->kernels[node->op](&made), &made, e->error);
        if (e->request->watch)
            e->request->watch->seconds += seconds_now() - started;
    }
    if (status == BACKEND_DONE)
        status = inspect(&arguments, e->error);
    if (status == BACKEND_DONE && !(e->values[node->id] = copy_of(arguments.tensors[count])))
        status = backend_out_of_memory(e->error);
    for (size_t i = 0; i < arguments.count; i++)
        buffer_close(&arguments.buffers[i]);
    return status;
}

static backend_status run_node(execution *e, const ls_node *node, ls_list parent_ids) {
    const support *declared = &e->program->owner->declared;
    const ls_tensor **parents = ls_arena_new(&e->arena, parent_ids.length, sizeof(ls_tensor *));
    if (!parents)
        return backend_out_of_memory(e->error);
    for (size_t i = 0; i < parent_ids.length; i++)
        parents[i] = e->values[parent_ids.items[i]];
    const char *lack = support_lacks(declared, node->op, &node->attrs, &node->shape,
                                     parent_ids.length, parent_shape, parents);
    for (size_t i = 0; !lack && i < parent_ids.length; i++)
        lack = supports_words(declared, parents[i]) ? NULL : "those values";

    backend_status status =
        lack ? backend_fail(e->error, BACKEND_LEFT_OUT, "%s: it does not take %s",
                            ls_ops[node->op].name, lack)
             : call_kernel(e, node, parents);
    e->has_run_a_kernel |= status == BACKEND_DONE;
    call_log *log = e->request->log;
    if (status == BACKEND_DONE)
        ops_add(&log->kernels_run, node->op);
    else
        e->error->node = node->id;
    if (status != BACKEND_DECLINED && status != BACKEND_LEFT_OUT)
        return status;
    if (status == BACKEND_DECLINED) {
        ops_add(&log->declined_ops, node->op);
        log->declined = decline_for(true, e->error->message);
    }
    if (ops_have(declared->ops, node->op) && e->skipped != BACKEND_DECLINED) {
        e->skipped = status;
        e->why_not = *e->error;
    }
    ls_attr attrs[LS_KEY_TOTAL];
    size_t attr_count = ls_attrs_pack(&node->attrs, node->op, attrs);
    e->values[node->id] = ls_apply(node->op, parents, parent_ids.length, attrs, attr_count, NULL,
                                   &one_thread, e->error);
    return e->values[node->id] ? BACKEND_DONE : BACKEND_ERROR;
}

static backend_status run_nodes(execution *e, const bool *needed) {
    const test_case *c = e->program->c;
    const ls_tensor *const *input = e->request->inputs;
    backend_status status = BACKEND_DONE;
    for (size_t id = 0; status == BACKEND_DONE && id < c->node_count; id++) {
        const ls_node *node = ls_graph_node(e->program->graph, (int64_t)id);
        ls_tensor payload = ls_tensor_over(&node->shape, (float *)node->cells);
        const ls_tensor *source = ls_op_is_bound(node->op) ? *input++ : &payload;
        if (needed[id] && !ls_op_is_source(node->op))
            status = run_node(e, node, c->nodes[id].parents);
        else if (needed[id] && !(e->values[id] = copy_of(source)))
            status = backend_out_of_memory(e->error);
    }
    if (status == BACKEND_DONE && !e->has_run_a_kernel) {
        *e->error = e->why_not;
        return e->skipped;
    }
    for (size_t i = 0; status == BACKEND_DONE && i < c->outputs.length; i++) {
        const ls_tensor *value = e->values[c->outputs.items[i]];
        if (value->count > 0)
            memcpy(e->request->outputs[i]->cells, value->cells,
                   (size_t)value->count * sizeof(float));
    }
    return status;
}

backend_status run_kernels(const plugin_program *program, const backend_request *request,
                           ls_error *error) {
    execution e = {program, request, .skipped = BACKEND_LEFT_OUT,
                   .why_not = {LS_OK, -1, "it has a kernel for none of the ops"}, .error = error};
    size_t count = program->c->node_count;
    bool *needed = case_needed_nodes(program->c, false);
    e.values = ls_arena_new(&e.arena, count, sizeof(ls_tensor *));
    backend_status status = e.values ? run_nodes(&e, needed) : backend_out_of_memory(error);
    for (size_t id = 0; e.values && id < count; id++)
        ls_tensor_free(e.values[id]);
    free(needed);
    ls_arena_free(&e.arena);
    return status;
}
