/* Running a graph for a plugin that has single kernels. Every call gets buffers of its own, placed
 * as the case's own are, so that a node deep in a graph is watched as closely as a lone one. */
#include "oracle/backends/plugin/program.h"

#include "lib/tensor/error.h"
#include "oracle/backends/plugin/packed_call.h"
#include "oracle/case/edit.h"

#include <stdlib.h>
#include <string.h>

typedef struct execution {
    const plugin_program *program;
    const backend_request *request;
    ls_arena arena;
    ls_tensor **values; /* by id */
    /* By id: the value has an unwritten cell, which is no value of its type and cannot be read. */
    bool *is_incomplete;
    bool has_run_a_kernel;
    backend_status skipped; /* Why the plugin did not run a node whose op it declares. */
    ls_error why_not;
    ls_error *error;
} execution;

static const ls_schedule one_thread = {.threads = 1};

static ls_tensor *copy_of(const ls_tensor *tensor) {
    return ls_apply(LS_OP_DETACH, &tensor, 1, NULL, 0, NULL, &one_thread, NULL);
}

/* In place, the result takes the buffer of the first parent that can hold it or, with an odd
 * offset, of the last. */
static void plan_arguments(const execution *e, const ls_node *node, unsigned takes,
                           const ls_tensor *const *parents, argument *arguments) {
    const int64_t *settings = e->program->c->settings;
    const int64_t *parent_ids = e->program->c->nodes[node->id].parents.items;
    placing dense = e->request->where;
    dense.arrangement = PLACED_ROW_MAJOR;
    argument *result = &arguments[node->parents.length];
    *result = (argument){e->values[node->id], dense};
    for (size_t i = 0; i < node->parents.length; i++) {
        const ls_shape *shape = &parents[i]->shape;
        argument *input = &arguments[i];
        *input = (argument){parents[i],
                            takes & LS_TAKES_STRIDES ? placing_of_source(e->request, parent_ids[i])
                                                     : dense,
                            i > 0 && parents[i] == parents[0] ? arguments : NULL};
        if (takes & LS_TAKES_IN_PLACE && settings[SETTING_INPLACE] && !input->host &&
            !placing_is_strided(&input->where) && ls_shape_equal(shape, &node->shape) &&
            shape->type == node->shape.type && (!result->host || settings[SETTING_OFFSET] % 2))
            result->host = input;
    }
}

static backend_status call_kernel(execution *e, const plugin_entry *entry, const ls_node *node,
                                  const ls_tensor *const *parents) {
    size_t count = node->parents.length;
    argument *arguments = ls_arena_new(&e->arena, count + 1, sizeof *arguments);
    ls_tensor **value = &e->values[node->id];
    *value = ls_tensor_new((size_t)node->shape.rank, node->shape.extents, NULL);
    if (!arguments || ls_tensor_set_type(*value, node->shape.type, NULL) != LS_OK)
        return backend_out_of_memory(e->error);
    plan_arguments(e, node, entry->of.takes, parents, arguments);
    packed_call planned = {entry->kernel,
                           {.node = e->program->view->nodes[node->id],
                            .input_count = count,
                            .output_count = 1,
                            .threads = view_threads(e->program->c, entry->of.takes),
                            .size = sizeof(ls_plugin_call)},
                           arguments,
                           e->program->owner->declared.slack,
                           e->request->watch};
    backend_status status = call_packed(&planned, &e->arena, e->error);
    e->is_incomplete[node->id] = planned.left_unwritten;
    if (status != BACKEND_DONE) {
        ls_tensor_free(*value);
        *value = NULL;
    }
    return status;
}

static backend_status run_node(execution *e, const ls_node *node, ls_list parent_ids) {
    const support *declared = &e->program->owner->declared;
    const ls_tensor **parents = ls_arena_new(&e->arena, parent_ids.length, sizeof(ls_tensor *));
    if (!parents)
        return backend_out_of_memory(e->error);
    for (size_t i = 0; i < parent_ids.length; i++) {
        parents[i] = e->values[parent_ids.items[i]];
        if (e->is_incomplete[parent_ids.items[i]]) {
            ls_error_set(e->error, LS_OK, "the kernel left a cell of its output unwritten");
            e->error->node = parent_ids.items[i];
            return BACKEND_UNWRITTEN;
        }
    }
    const plugin_entry *entry = NULL;
    const char *lack = find_entry(e->program->owner, e->program->graph, node, &entry);
    for (size_t i = 0; !lack && i < parent_ids.length; i++)
        lack = supports_words(declared, parents[i]) ? NULL : "those values";

    backend_status status =
        lack ? backend_fail(e->error, BACKEND_LEFT_OUT, "%s: it does not take %s",
                            ls_ops[node->op].name, lack)
             : call_kernel(e, entry, node, parents);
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
    e.is_incomplete = ls_arena_new(&e.arena, count, sizeof(bool));
    backend_status status =
        e.values && e.is_incomplete ? run_nodes(&e, needed) : backend_out_of_memory(error);
    for (size_t id = 0; e.values && id < count; id++)
        ls_tensor_free(e.values[id]);
    free(needed);
    ls_arena_free(&e.arena);
    return status;
}
