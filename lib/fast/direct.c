/* The direct tensor calls: one op, planned and run at once on the caller's own strides. */
#include "lib/fast/pass.h"
#include "lib/fast/region.h"
#include "lib/ir/infer.h"
#include "lib/tensor/error.h"

#include <string.h>

typedef struct call {
    ls_op op;
    ls_attrs attrs;
    const ls_tensor *const *parents;
    size_t parent_count;
    ls_machine machine;
    ls_shape shape; /* of the result */
} call;

static const ls_shape *parent_shape(const void *parents, size_t parent) {
    return &((const ls_tensor *const *)parents)[parent]->shape;
}

static ls_status infer_shape(call *c, ls_error *error) {
    for (size_t i = 0; i < c->parent_count; i++)
        if (!c->parents || !c->parents[i])
            return ls_fail(error, LS_BAD_ARGUMENT, "parent %zu is NULL", i + 1);
    if (c->op == LS_OP_GRADIENT)
        return ls_fail(error, LS_BAD_ARGUMENT, "a gradient needs the graph that made its ys");
    if (c->op == LS_OP_CONCAT && c->parent_count == 0) {
        c->shape = (ls_shape){1, {0}};
        return LS_OK;
    }
    ls_application application = {c->op, &c->attrs, c->parent_count, parent_shape, c->parents};
    ls_status status = ls_check_arity(c->op, c->parent_count, error);
    if (status == LS_OK)
        status = ls_check_written_shapes(c->op, &c->attrs, error);
    return status == LS_OK ? ls_infer(&application, &c->shape, error) : status;
}

/* Plans the single pass that computes the call. The op must not be concat. */
static ls_pass single_pass(const call *c) {
    ls_view left = ls_view_of(c->parents[0]);
    if (ls_op_moves(c->op)) {
        // Where a reshape has no view, packing the parent gives the same cells.
        ls_view_apply(&left, c->op, &c->attrs, &c->shape);
        return ls_pass_pack(&left);
    }
    ls_view right = c->parent_count > 1 ? ls_view_of(c->parents[1]) : left;
    if (ls_op_is_elementwise(c->op)) {
        left = ls_view_broadcast(&left, &c->shape);
        right = ls_view_broadcast(&right, &c->shape);
    }
    return ls_pass_for(c->op, &c->attrs, LS_F32, &left, c->parent_count > 1 ? &right : NULL,
                       &c->shape);
}

static void concatenate(const call *c, float *out) {
    int64_t start = 0;
    for (size_t i = 0; i < c->parent_count; i++) {
        if (c->parents[i]->count == 0)
            continue;
        ls_view part = ls_view_of(c->parents[i]);
        ls_pass pass =
            ls_pass_concat_part(&c->shape, c->attrs.of[LS_KEY_AXIS].integer, &part, &start);
        ls_pass_run(&pass, out, (const float *[]){c->parents[i]->cells, NULL}, &c->machine);
    }
}

/* Whether writing `into` could change a parent's cell before it is read. `pass` is NULL for a
 * concat. */
static bool clobbers(const call *c, const ls_pass *pass, const ls_tensor *into) {
    ls_region written = ls_region_of(into);
    for (size_t i = 0; i < c->parent_count; i++) {
        bool in_place =
            pass && c->parents[i]->cells == into->cells && ls_pass_works_in_place(pass, (int)i);
        if (!in_place && ls_regions_overlap(written, ls_region_of(c->parents[i])))
            return true;
    }
    return false;
}

static ls_tensor *compute(const call *c, ls_tensor *into, ls_error *error) {
    if (ls_shape_count(&c->shape) == 0)
        return into ? into : ls_tensor_allocate(&c->shape, error);

    bool single = c->op != LS_OP_CONCAT;
    ls_pass pass = single ? single_pass(c) : (ls_pass){0};
    ls_tensor *result = into;
    if (!into || clobbers(c, single ? &pass : NULL, into))
        result = ls_tensor_allocate(&c->shape, error);
    if (!result)
        return NULL;

    if (single)
        ls_pass_run(&pass, result->cells,
                    (const float *[]){c->parents[0]->cells,
                                      c->parent_count > 1 ? c->parents[1]->cells : NULL},
                    &c->machine);
    else
        concatenate(c, result->cells);

    if (!into || result == into)
        return result;
    memcpy(into->cells, result->cells, (size_t)into->count * sizeof(float));
    ls_tensor_free(result);
    return into;
}

/* Whether the call takes more than one pass, or one that only a program knows how to run. */
static bool needs_a_graph(const call *c) {
    if (ls_op_moves(c->op))
        return false;
    return ls_op_is_composite(c->op) || ls_op_indexes(c->op) || c->shape.type != LS_F32 ||
           c->parents[0]->shape.type != LS_F32;
}

/* Lowers a graph of that one node. Returns NULL only for lack of memory. */
static ls_program *lower_call(const call *c, const ls_attr *attrs, size_t attr_count,
                              ls_error *error) {
    ls_graph *graph = ls_graph_new(error);
    int64_t ids[LS_MOST_EXPANDED_PARENTS];
    int64_t last = graph ? 0 : -1;
    for (size_t i = 0; last >= 0 && i < c->parent_count; i++)
        last = ids[i] =
            ls_graph_source(graph, i == 0 ? LS_OP_INPUT : LS_OP_PARAM, c->parents[i], error);
    if (last >= 0)
        last = ls_graph_add(graph, c->op, ids, c->parent_count, attrs, attr_count, error);
    ls_program *program = last >= 0 ? ls_lower(graph, &last, 1, error) : NULL;
    ls_graph_free(graph);
    return program;
}

ls_tensor *ls_apply(ls_op op, const ls_tensor *const *parents, size_t parent_count,
                    const ls_attr *attrs, size_t attr_count, ls_tensor *into,
                    const ls_schedule *schedule, ls_error *error) {
    call c = {.op = op, .parents = parents, .parent_count = parent_count};
    if (ls_attrs_unpack(&c.attrs, op, attrs, attr_count, error) != LS_OK ||
        ls_machine_from(&c.machine, schedule, error) != LS_OK || infer_shape(&c, error) != LS_OK ||
        (into && ls_check_destination(into, &c.shape, error) != LS_OK))
        return NULL;
    if (!needs_a_graph(&c)) {
        ls_tensor *result = compute(&c, into, error);
        if (result)
            result->shape.type = c.shape.type;
        return result;
    }
    ls_program *program = lower_call(&c, attrs, attr_count, error);
    bool has_run =
        program && ls_run(program, parents, parent_count, &into, 1, schedule, error) == LS_OK;
    ls_program_free(program);
    return has_run ? into : NULL;
}

ls_tensor *ls_binary(ls_op op, const ls_tensor *left, const ls_tensor *right, ls_tensor *into,
                     const ls_schedule *schedule, ls_error *error) {
    const ls_tensor *parents[] = {left, right};
    return ls_apply(op, parents, 2, NULL, 0, into, schedule, error);
}
