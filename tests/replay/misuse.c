#include "tests/replay/misuse.h"

#include "lib/ref/denote.h"
#include "lib/ref/folds.h"
#include "lib/ref/loop.h"
#include "lib/ref/shape_ops.h"
#include "oracle/backends/call.h"

#include <stdlib.h>

static const char *accepted;
static ls_error error;

#define REFUSED(failed, status)                                                                    \
    do {                                                                                           \
        error.kind = LS_OK;                                                                        \
        if ((!(failed) || error.kind != (status)) && !accepted)                                    \
            accepted = #failed;                                                                    \
    } while (0)

static const ls_schedule bad_schedules[] = {
    {.threads = -1}, {.threads = 1025}, {.grain = -1}, {.isa = 99}};

/* The same cells with another rank, or in reverse. */
static ls_tensor misshapen(const ls_tensor *tensor) {
    ls_tensor other = *tensor;
    other.shape = (ls_shape){tensor->shape.rank == 1 ? 2 : 1, {tensor->count, 1}};
    other.strided = false;
    return other;
}

static ls_tensor reversed(const ls_tensor *tensor) {
    ls_tensor other = *tensor;
    other.strided = true;
    for (int axis = 0; axis < other.shape.rank; axis++)
        other.strides[axis] = -1;
    return other;
}

static void misuse_tensors(const ls_program *program, const backend_request *good) {
    const ls_tensor **in = (const ls_tensor **)good->inputs;
    ls_tensor **out = good->outputs;
#define RUN ls_run(program, in, good->input_count, out, good->output_count, NULL, &error)
    for (size_t i = 0; i < good->input_count; i++) {
        const ls_tensor *right = in[i];
        ls_tensor wrong = misshapen(right);
        in[i] = &wrong;
        REFUSED(RUN, LS_SHAPE_MISMATCH);
        in[i] = NULL;
        REFUSED(RUN, LS_BAD_ARGUMENT);
        in[i] = right;
    }
    for (size_t i = 0; i < good->output_count; i++) {
        ls_tensor *right = out[i];
        ls_tensor *first = out[0];
        ls_tensor wrong = misshapen(right);
        out[0] = NULL; // which a failed run must leave so
        out[i] = &wrong;
        REFUSED(RUN && (i == 0 || !out[0]), LS_SHAPE_MISMATCH);
        wrong = reversed(right);
        if (right->count > 1)
            REFUSED(RUN, LS_BAD_ARGUMENT);
        wrong = *right;
        wrong.cells = first->cells;
        out[0] = first;
        if (i > 0 && right->count > 0 && right->count <= first->count)
            REFUSED(RUN, LS_BAD_ARGUMENT);
        out[i] = right;
    }
}

static void misuse_graph(const instance *built, const backend_request *good) {
    ls_list ids = built->c->outputs;
    REFUSED(!ls_lower(NULL, ids.items, ids.length, &error), LS_BAD_ARGUMENT);
    REFUSED(!ls_lower(built->graph, NULL, 1, &error), LS_BAD_ARGUMENT);
    REFUSED(!ls_lower(built->graph, &(int64_t){(int64_t)built->c->node_count}, 1, &error),
            LS_BAD_ARGUMENT);
    ls_program *program = ls_lower(built->graph, ids.items, ids.length, NULL);
    const ls_tensor *const *in = good->inputs;
    size_t ins = good->input_count;
    ls_tensor **out = good->outputs;
    REFUSED(ls_run(NULL, in, ins, out, ids.length, NULL, &error), LS_BAD_ARGUMENT);
    REFUSED(ls_run(program, NULL, ins, out, ids.length, NULL, &error), LS_BAD_ARGUMENT);
    REFUSED(ls_run(program, in, ins, NULL, ids.length, NULL, &error), LS_BAD_ARGUMENT);
    REFUSED(ls_run(program, in, ins - 1, out, ids.length, NULL, &error), LS_BAD_ARGUMENT);
    REFUSED(ls_run(program, in, ins, out, ids.length - 1, NULL, &error), LS_BAD_ARGUMENT);
    for (size_t i = 0; i < sizeof bad_schedules / sizeof *bad_schedules; i++)
        REFUSED(ls_run(program, in, ins, out, ids.length, &bad_schedules[i], &error),
                LS_BAD_ARGUMENT);
    misuse_tensors(program, good);
    ls_program_free(program);

    ls_tensor wrong[] = {misshapen(built->inputs[0]), reversed(built->inputs[0])};
    const ls_tensor *bound[] = {&wrong[0], &wrong[1], NULL};
    for (int i = 0; i < 3; i++)
        REFUSED(!ls_ref_denote(built->graph, &bound[i], &error), LS_SHAPE_MISMATCH);
}

static void misuse_direct(const case_node *node, const ls_tensor **parents,
                          const ls_tensor *result) {
    ls_attr attrs[LS_KEY_TOTAL];
    size_t keys = ls_attrs_pack(&node->attrs, node->op, attrs);
    size_t count = node->parents.length;
    ls_tensor wrong = misshapen(result);
    REFUSED(!ls_apply(node->op, parents, count, attrs, keys, &wrong, NULL, &error),
            node->op == LS_OP_GRADIENT ? LS_BAD_ARGUMENT : LS_SHAPE_MISMATCH);
    REFUSED(!ls_apply(node->op, parents, count, attrs, keys, NULL, bad_schedules, &error),
            LS_BAD_ARGUMENT);
    REFUSED(!ls_apply(node->op, parents, count, NULL, 1, NULL, NULL, &error), LS_BAD_ARGUMENT);
    REFUSED(!ls_apply(node->op, NULL, count, attrs, keys, NULL, NULL, &error), LS_BAD_ARGUMENT);
    parents[count - 1] = NULL;
    REFUSED(!ls_apply(node->op, parents, count, attrs, keys, NULL, NULL, &error), LS_BAD_ARGUMENT);
}

/* The reference checks every read and write: a tensor with fewer cells than its shape must stop it.
 */
static void misuse_reference(const case_node *node, const ls_tensor *parent, const ls_tensor *last,
                             ls_tensor *result) {
    ls_tensor shorter = *parent;
    if (shorter.count-- == 0 || result->count == 0)
        return;
    if (ls_op_is_elementwise(node->op))
        REFUSED(ls_ref_loop(&(ls_ref_state){node->op, &node->attrs, {&shorter, last, last}, result},
                            result->count, &error),
                LS_BAD_ARGUMENT);
    else if (node->op == LS_OP_CONCAT)
        REFUSED(ls_ref_concat_part(&node->attrs, parent, &(int64_t){0},
                                   &(ls_tensor){.shape = result->shape}, &error),
                LS_BAD_ARGUMENT);
    else if (ls_op_folds(node->op))
        REFUSED(ls_ref_fold(
                    &(ls_node){node->op, .parents = {2, (int64_t[]){0, 1}}, .attrs = node->attrs},
                    (ls_tensor *[]){&shorter, (ls_tensor *)last}, result, &error),
                LS_BAD_ARGUMENT);
    else if (ls_op_moves(node->op))
        REFUSED(ls_ref_move(node->op, &node->attrs, &(ls_tensor){.shape = parent->shape}, result,
                            &error),
                LS_BAD_ARGUMENT);
}

static void misuse_nodes(const instance *built) {
    const ls_graph *graph = built->graph;
    ls_tensor **values = ls_ref_denote(graph, built->inputs, NULL);
    for (size_t id = 0; values && id < built->c->node_count; id++) {
        const case_node *node = &built->c->nodes[id];
        size_t count = node->parents.length;
        const ls_tensor **parents = count > 0 ? calloc(count, sizeof(ls_tensor *)) : NULL;
        if (!parents)
            continue;
        for (size_t i = 0; i < count; i++)
            parents[i] = values[graph->index_of[node->parents.items[i]]];
        misuse_reference(node, parents[0], parents[count - 1], values[graph->index_of[id]]);
        misuse_direct(node, parents, values[graph->index_of[id]]);
        free(parents);
    }
    ls_ref_values_free(graph, values);
}

const char *first_accepted_misuse(const test_case *c) {
    test_case plain = *c;
    plain.settings[SETTING_INPLACE] = 0;
    accepted = NULL;
    instance built;
    call made;
    if (!instance_open(&built, &plain) || !instance_load(&built, 0) ||
        !call_open(&made, &fast_backend, &built, (call_mode){0, ROUTE_GRAPH}, c->outputs))
        abort();
    misuse_graph(&built, &made.request);
    misuse_nodes(&built);
    call_close(&made);
    instance_close(&built);
    return accepted;
}
