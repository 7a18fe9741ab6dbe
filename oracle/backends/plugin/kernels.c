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
    ls_error why_not; /* the last node that it could have run was not */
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
typedef struct workbench {
    size_t count;
    buffer *buffers;
    uint64_t *digests;
    const ls_tensor **tensors;
} workbench;

/* In place, the result takes the buffer of the first parent that can be it or, with an odd offset,
 * of the last. */
static bool set_up(execution *e, workbench *bench, const ls_node *node,
                   const ls_tensor *const *parents) {
    const int64_t *settings = e->program->c->settings;
    unsigned takes = e->program->owner->declared.of[node->op].takes;
    const int64_t *parent_ids = e->program->c->nodes[node->id].parents.items;
    placing dense = e->request->where;
    dense.arrangement = PLACED_ROW_MAJOR;
    size_t last = bench->count - 1;
    for (size_t i = 0; i < last; i++) {
        if (i > 0 && parents[i] == parents[0]) {
            bench->tensors[i] = bench->tensors[0];
            continue;
        }
        if (!buffer_open(&bench->buffers[i], &parents[i]->shape,
                         takes & LS_TAKES_STRIDES ? placing_of_source(e->request, parent_ids[i])
                                                  : dense))
            return false;
        buffer_fill(&bench->buffers[i], parents[i]);
        bench->digests[i] = buffer_digest(&bench->buffers[i]);
        const ls_tensor *placed = bench->tensors[i] = bench->buffers[i].tensor;
        if (takes & LS_TAKES_IN_PLACE && settings[SETTING_INPLACE] && !placed->strided &&
            ls_shape_equal(&placed->shape, &node->shape) &&
            (!bench->tensors[last] || settings[SETTING_OFFSET] % 2))
            bench->tensors[last] = placed;
    }
    if (!bench->tensors[last] && buffer_open(&bench->buffers[last], &node->shape, dense))
        bench->tensors[last] = bench->buffers[last].tensor;
    return bench->tensors[last] != NULL;
}

static ls_status inspect(const workbench *bench, ls_error *error) {
    size_t last = bench->count - 1;
    for (size_t i = 0; i <= last; i++) {
        const buffer *placed = &bench->buffers[i];
        if (!buffer_margins_are_clean(placed))
            return ls_fail(error, BACKEND_DIRTY_PADDING, "the kernel wrote outside its %s",
                           i < last ? "input" : "output");
        if (placed->tensor && placed->tensor != bench->tensors[last] &&
            buffer_digest(placed) != bench->digests[i])
            return ls_fail(error, BACKEND_CHANGED_INPUT, "the kernel changed its input %zu", i);
    }
    return LS_OK;
}

static ls_status call_kernel(execution *e, const ls_node *node, const ls_tensor *const *parents) {
    const plugin_backend *owner = e->program->owner;
    size_t count = node->parents.length;
    workbench bench = {count + 1, ls_arena_new(&e->arena, count + 1, sizeof(buffer)),
                       ls_arena_new(&e->arena, count + 1, sizeof(uint64_t)),
                       ls_arena_new(&e->arena, count + 1, sizeof(ls_tensor *))};
    if (!bench.buffers || !bench.digests || !bench.tensors)
        return ls_out_of_memory(e->error);
    const DLTensor *views = set_up(e, &bench, node, parents)
                                ? view_tensors(&e->arena, bench.tensors, bench.count)
                                : NULL;
    ls_status status = views ? LS_OK : ls_out_of_memory(e->error);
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
    if (status == LS_OK)
        status = inspect(&bench, e->error);
    if (status == LS_OK && !(e->values[node->id] = copy_of(bench.tensors[count])))
        status = ls_out_of_memory(e->error);
    for (size_t i = 0; i < bench.count; i++)
        buffer_close(&bench.buffers[i]);
    return status;
}

static ls_status run_node(execution *e, const ls_node *node, ls_list parent_ids) {
    const support *declared = &e->program->owner->declared;
    const ls_tensor **parents = ls_arena_new(&e->arena, parent_ids.length, sizeof(ls_tensor *));
    if (!parents)
        return ls_out_of_memory(e->error);
    for (size_t i = 0; i < parent_ids.length; i++)
        parents[i] = e->values[parent_ids.items[i]];
    const char *lack = support_lacks(declared, node->op, &node->attrs, &node->shape,
                                     parent_ids.length, parent_shape, parents);
    for (size_t i = 0; !lack && i < parent_ids.length; i++)
        lack =
            supports_words(declared, parents[i]->cells, parents[i]->count) ? NULL : "those values";

    ls_status status = lack ? ls_fail(e->error, BACKEND_LEFT_OUT, "%s: it does not take %s",
                                      ls_ops[node->op].name, lack)
                            : call_kernel(e, node, parents);
    e->has_run_a_kernel |= status == LS_OK;
    call_log *log = e->request->log;
    log->kernels_run |= (uint64_t)(status == LS_OK) << node->op;
    if (status != BACKEND_DECLINED && status != BACKEND_LEFT_OUT)
        return ls_blame(e->error, node->id, status);
    if (status == BACKEND_DECLINED) {
        log->declined_ops |= UINT64_C(1) << node->op;
        log->declined = decline_for(true, e->error->message);
    }
    if (declared->ops >> node->op & 1 && e->why_not.kind != BACKEND_DECLINED)
        e->why_not = *e->error;
    ls_attr attrs[LS_KEY_TOTAL];
    size_t attr_count = ls_attrs_pack(&node->attrs, node->op, attrs);
    e->values[node->id] = ls_apply(node->op, parents, parent_ids.length, attrs, attr_count, NULL,
                                   &one_thread, e->error);
    return e->values[node->id] ? LS_OK : e->error->kind;
}

static ls_status run_nodes(execution *e, const bool *needed) {
    const test_case *c = e->program->c;
    const ls_tensor *const *input = e->request->inputs;
    ls_status status = LS_OK;
    for (size_t id = 0; status == LS_OK && id < c->node_count; id++) {
        const ls_node *node = ls_graph_node(e->program->graph, (int64_t)id);
        ls_tensor payload = ls_tensor_over(&node->shape, (float *)node->cells);
        const ls_tensor *source = ls_op_is_bound(node->op) ? *input++ : &payload;
        if (needed[id] && !ls_op_is_source(node->op))
            status = run_node(e, node, c->nodes[id].parents);
        else if (needed[id] && !(e->values[id] = copy_of(source)))
            status = ls_out_of_memory(e->error);
    }
    if (status == LS_OK && !e->has_run_a_kernel) {
        *e->error = e->why_not;
        return e->why_not.kind;
    }
    for (size_t i = 0; status == LS_OK && i < c->outputs.length; i++) {
        const ls_tensor *value = e->values[c->outputs.items[i]];
        if (value->count > 0)
            memcpy(e->request->outputs[i]->cells, value->cells,
                   (size_t)value->count * sizeof(float));
    }
    return status;
}

ls_status run_kernels(const plugin_program *program, const backend_request *request,
                      ls_error *error) {
    execution e = {program, request,
                   .why_not = {BACKEND_LEFT_OUT, -1, "it has a kernel for none of the ops"},
                   .error = error};
    size_t count = program->c->node_count;
    bool *needed = case_needed_nodes(program->c, false);
    e.values = ls_arena_new(&e.arena, count, sizeof(ls_tensor *));
    ls_status status = e.values ? run_nodes(&e, needed) : ls_out_of_memory(error);
    for (size_t id = 0; e.values && id < count; id++)
        ls_tensor_free(e.values[id]);
    free(needed);
    ls_arena_free(&e.arena);
    return status;
}
