#include "oracle/contract/sampled.h"

#include <stdlib.h>

#include "lib/ref/denote.h"
#include "lib/ref/folds.h"
#include "lib/ref/indexing.h"
#include "lib/ref/scalar.h"
#include "lib/ref/shape_ops.h"
#include "lib/ref/terms.h"
#include "lib/tensor/error.h"
#include "lib/tensor/word.h"
#include "oracle/case/data.h"

enum {
    SAMPLED_CELLS = 16,
    SAMPLED_PARTIAL_SUMS = 2, /* A node takes many matmuls of some of its terms. */
};

/* An op on its parents, and what the fast runtime made of it. */
typedef struct application {
    ls_op op;
    const ls_attrs *attrs;
    const ls_tensor *const *parents;
    size_t parent_count;
    ls_tensor *result;
} application;

static float cell_at(const ls_tensor *tensor, int64_t index) {
    if (!tensor->strided)
        return tensor->cells[index];
    ls_ref_coordinates cell = ls_ref_coordinates_of(&tensor->shape, index);
    int64_t offset = 0;
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        offset += cell.at[axis] * tensor->strides[axis];
    return tensor->cells[offset];
}

static float elementwise_cell(const application *a, int64_t index) {
    ls_ref_coordinates cell = ls_ref_coordinates_of(&a->result->shape, index);
    float operands[LS_MOST_ELEMENTWISE_PARENTS] = {0};
    for (size_t i = 0; i < a->parent_count; i++)
        operands[i] = cell_at(
            a->parents[i], ls_ref_broadcast_index(&a->parents[i]->shape, &a->result->shape, &cell));
    ls_type type = a->parents[ls_op_typed_parent(a->op)]->shape.type;
    return ls_ref_elementwise(a->op, &(ls_ref_operands){operands, a->attrs, type});
}

static float concat_cell(const application *a, int64_t index) {
    ls_ref_coordinates cell = ls_ref_coordinates_of(&a->result->shape, index);
    int axis = ls_ref_axis(a->attrs->of[LS_KEY_AXIS].integer, a->result->shape.rank);
    const ls_tensor *const *part = a->parents;
    for (; cell.at[axis] >= (*part)->shape.extents[axis]; part++)
        cell.at[axis] -= (*part)->shape.extents[axis];
    return cell_at(*part, ls_ref_index_of(&(*part)->shape, &cell));
}

static float pad_cell(const application *a, int64_t index) {
    int64_t source = ls_ref_pad_source(a->attrs, &a->parents[0]->shape, &a->result->shape, index);
    if (source >= 0)
        return cell_at(a->parents[0], source);
    return a->parent_count > 1 ? cell_at(a->parents[1], 0) : 0;
}

static bool gather_cell(const application *a, int64_t index, float *cell, ls_error *error) {
    ls_ref_lookup lookup = ls_ref_lookup_of(a->op, a->attrs, &a->parents[0]->shape,
                                            &a->parents[1]->shape, &a->result->shape, index);
    int64_t position = ls_integer_of(cell_at(a->parents[1], lookup.index));
    return ls_ref_read(a->parents[0], ls_ref_looked_up(lookup, position), cell, error) == LS_OK;
}

/* Scatters just the cell's own line, as a vector. */
static bool scatter_cell(const application *a, int64_t index, float *cell, ls_error *error) {
    ls_ref_coordinates at = ls_ref_coordinates_of(&a->result->shape, index);
    int along = ls_ref_axis(a->attrs->of[LS_KEY_AXIS].integer, a->result->shape.rank);
    int64_t place = at.at[along];
    bool is_reached = true;
    for (int axis = 0; axis < a->result->shape.rank; axis++)
        is_reached &= axis == along || at.at[axis] < a->parents[1]->shape.extents[axis];
    ls_tensor *lines[4] = {0}; // x, the indices, the updates and the result
    bool is_done = true;
    for (int i = 0; i < 4; i++) {
        const ls_tensor *whole = a->parents[i % 3];
        int64_t length = is_reached || i % 3 == 0 ? whole->shape.extents[along] : 0;
        lines[i] = ls_tensor_allocate(&(ls_shape){1, {length}, whole->shape.type}, error);
        is_done &= lines[i] != NULL;
        for (at.at[along] = 0; lines[i] && at.at[along] < length; at.at[along]++)
            lines[i]->cells[at.at[along]] = cell_at(whole, ls_ref_index_of(&whole->shape, &at));
    }
    ls_attrs attrs = {.of[LS_KEY_ADD] = a->attrs->of[LS_KEY_ADD]};
    is_done = is_done && ls_ref_index(a->op, &attrs, (const ls_tensor *const *)lines, 3, lines[3],
                                      error) == LS_OK;
    if (is_done)
        *cell = lines[3]->cells[place];
    for (int i = 0; i < 4; i++)
        ls_tensor_free(lines[i]);
    return is_done;
}

static bool keeps_its_shape(ls_op fold) {
    return ls_ops[fold].rule == LS_RULE_NORMALISE || ls_ops[fold].rule == LS_RULE_SCAN;
}

/* Copies out the terms that a cell is made from, as vectors. Returns the cell's place in what the
 * fold makes of them. */
static int64_t copy_terms(const application *a, int64_t index, ls_tensor *const *vectors) {
    const ls_tensor *first = a->parents[0];
    if (a->op == LS_OP_MATMUL) {
        ls_ref_factors at =
            ls_ref_factors_of(&first->shape, &a->parents[1]->shape, &a->result->shape, index);
        for (int64_t k = 0; k < at.terms; k++) {
            vectors[0]->cells[k] = cell_at(first, at.left + k);
            vectors[1]->cells[k] = cell_at(a->parents[1], at.right + k * at.right_step);
        }
        return 0;
    }
    ls_ref_split split = ls_ref_split_of(a->op, a->attrs, &first->shape);
    int64_t line = index;
    int64_t place = 0;
    if (keeps_its_shape(a->op)) {
        ls_ref_coordinates cell = ls_ref_coordinates_of(&first->shape, index);
        int axis = ls_ref_axis(a->attrs->of[LS_KEY_AXIS].integer, first->shape.rank);
        place = cell.at[axis];
        cell.at[axis] = 0;
        line = ls_ref_index_of(&split.kept, &cell);
    }
    for (int64_t k = 0; k < vectors[0]->count; k++)
        vectors[0]->cells[k] = cell_at(first, ls_ref_term_index(&split, line, k));
    return place;
}

static bool fold_cell(const application *a, int64_t index, float *cell, ls_error *error) {
    ls_shape line = {
        1, {ls_ref_term_count(a->op, a->attrs, &a->parents[0]->shape)}, a->parents[0]->shape.type};
    ls_node node = {a->op, .parents = {a->parent_count, (int64_t[]){0, 1}},
                    .attrs.omitted = LS_KEY(AXES) | LS_KEY(KEEP)};
    if (keeps_its_shape(a->op))
        node.shape = line;
    node.shape.type = a->result->shape.type;
    ls_tensor *vectors[] = {ls_tensor_allocate(&line, error), ls_tensor_allocate(&line, error)};
    ls_tensor *folded = ls_tensor_allocate(&node.shape, error);
    bool is_done = vectors[0] && vectors[1] && folded;
    int64_t place = is_done ? copy_terms(a, index, vectors) : 0;
    is_done = is_done && ls_ref_fold(&node, vectors, folded, error) == LS_OK;
    if (is_done)
        *cell = folded->cells[place];
    ls_tensor_free(vectors[0]);
    ls_tensor_free(vectors[1]);
    ls_tensor_free(folded);
    return is_done;
}

static bool reference_cell(const application *a, int64_t index, float *cell, ls_error *error) {
    if (ls_op_folds(a->op))
        return fold_cell(a, index, cell, error);
    if (a->op == LS_OP_GATHER || a->op == LS_OP_SCATTER)
        return (a->op == LS_OP_GATHER ? gather_cell : scatter_cell)(a, index, cell, error);
    if (a->op == LS_OP_PAD)
        *cell = pad_cell(a, index);
    else if (ls_op_is_elementwise(a->op))
        *cell = elementwise_cell(a, index);
    else if (a->op == LS_OP_CONCAT)
        *cell = concat_cell(a, index);
    else
        *cell = cell_at(a->parents[0], ls_ref_source_index(a->op, a->attrs, &a->parents[0]->shape,
                                                           &a->result->shape, index));
    return true;
}

/* The last cell is always in the sample, since tails go wrong most. The others vary with the
 * data. */
static bool sample_agrees(const application *a, int samples, ls_error *error) {
    int64_t count = a->result->count;
    const float *cells = a->result->cells;
    for (int64_t i = 0; i < samples && i < count; i++) {
        uint64_t random = splitmix64(ls_word_of(cells[count / 2]), (uint64_t)i);
        int64_t index =
            i == 0 || count <= samples ? count - 1 - i : (int64_t)(random % (uint64_t)count);
        float wanted = 0;
        if (!reference_cell(a, index, &wanted, error))
            return false;
        if (ls_word_of(wanted) != ls_word_of(cells[index])) {
            ls_error_set(error, LS_BAD_ARGUMENT,
                         "Lockstep's fast runtime differs from its reference in a %s, so it cannot "
                         "judge at this size; `oracle diff --backend fast` shows how",
                         ls_ops[a->op].name);
            return false;
        }
    }
    return true;
}

static ls_tensor *apply(application a, int samples, ls_error *error) {
    ls_attr attrs[LS_KEY_TOTAL];
    size_t attr_count = ls_attrs_pack(a.attrs, a.op, attrs);
    a.result = ls_apply(a.op, a.parents, a.parent_count, attrs, attr_count, NULL, NULL, error);
    if (!a.result || sample_agrees(&a, samples, error))
        return a.result;
    ls_tensor_free(a.result);
    return NULL;
}

static ls_tensor *value_of(const ls_graph *graph, const ls_node *node, ls_tensor *const *values,
                           int samples, ls_error *error) {
    if (ls_op_is_composite(node->op)) {
        const ls_tensor *result = values[node->result];
        return apply((application){LS_OP_DETACH, &node->attrs, &result, 1}, 0, error);
    }
    const ls_tensor **parents = calloc(node->parents.length, sizeof(ls_tensor *));
    if (!parents) {
        ls_out_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < node->parents.length; i++)
        parents[i] = values[ls_graph_operand(graph, node, i)];
    ls_tensor *value =
        apply((application){node->op, &node->attrs, parents, node->parents.length}, samples, error);
    free(parents);
    if (!value)
        ls_blame(error, node->id, error->kind);
    return value;
}

ls_tensor *sampled_value(const ls_graph *graph, const ls_node *node, ls_tensor *const *values,
                         ls_error *error) {
    return value_of(graph, node, values, SAMPLED_CELLS, error);
}

ls_tensor *unsampled_value(const ls_graph *graph, const ls_node *node, ls_tensor *const *values,
                           ls_error *error) {
    return value_of(graph, node, values, 0, error);
}

static ls_tensor view_of(const ls_tensor *whole, int axis, term_range terms) {
    ls_tensor view = {.shape = whole->shape, .strided = true};
    view.shape.type = LS_F32;
    int64_t stride = 1;
    for (int each = whole->shape.rank - 1; each >= 0; stride *= whole->shape.extents[each--])
        view.strides[each] = stride;
    view.cells = whole->cells + terms.first * view.strides[axis];
    view.strides[axis] *= terms.step;
    view.shape.extents[axis] = (terms.end - terms.first - 1) / terms.step + 1;
    view.count = ls_shape_count(&view.shape);
    return view;
}

ls_tensor *sampled_matmul(const ls_tensor *left, const ls_tensor *right, term_range terms,
                          ls_error *error) {
    static const ls_attrs none;
    ls_tensor rows = view_of(left, left->shape.rank - 1, terms);
    ls_tensor columns = view_of(right, right->shape.rank > 1 ? right->shape.rank - 2 : 0, terms);
    return apply((application){LS_OP_MATMUL, &none, (const ls_tensor *[]){&rows, &columns}, 2},
                 SAMPLED_PARTIAL_SUMS, error);
}

ls_tensor **sampled_denote(const ls_graph *graph, const ls_tensor *const *inputs, ls_error *error) {
    ls_tensor **values = calloc(graph->node_count, sizeof(ls_tensor *));
    if (!values)
        ls_out_of_memory(error);
    for (size_t index = 0; values && index < graph->node_count; index++) {
        const ls_node *node = &graph->nodes[index];
        if (node->implicit)
            continue;
        float *cells = ls_op_is_bound(node->op) ? (*inputs++)->cells : (float *)node->cells;
        values[index] =
            ls_op_is_source(node->op)
                ? ls_tensor_wrap((size_t)node->shape.rank, node->shape.extents, NULL, cells, error)
                : sampled_value(graph, node, values, error);
        if (!values[index]) {
            ls_ref_values_free(graph, values);
            return NULL;
        }
        values[index]->shape.type = node->shape.type;
    }
    return values;
}
