#include "fuzz/shared/tally.h"

#include "fuzz/generate/types.h"
#include "oracle/case/edit.h"
#include "oracle/case/instance.h"
#include "oracle/check/record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FINEST_EXPONENT = -40, /* The exponent of the first bin, which holds the exact cases too. */
};

const char *const layout_kind_names[LAYOUT_KINDS] = {
    "contiguous", "transposed", "channels-last", "permuted", "padded", "stepped", "mixed"};
const char *const size_kind_names[SIZE_KINDS] = {"cells", "extent", "all_extents", "rank"};

static void count(int64_t *counter) {
    if (*counter < COUNT_CEILING)
        ++*counter;
}

static void raise_to(int64_t *most, int64_t value) {
    if (*most < value)
        *most = value;
}

/* Whether the order is the natural one but for one axis, which has gone to the innermost place. */
static bool moves_innermost(const source_layout *given, int rank, int axis) {
    for (int place = 0; place < rank - 1; place++)
        if (layout_axis(given, place) != place + (place >= axis))
            return false;
    return true;
}

unsigned layout_kinds_of(const test_case *c, const case_node *source) {
    const source_layout *given = &source->layout;
    int rank = (int)source->attrs.of[LS_KEY_SHAPE].list.length;
    int64_t common = layout_is_given(given) ? LAYOUT_CONTIGUOUS : c->settings[SETTING_LAYOUT];
    if (common == LAYOUT_STEPPED)
        return 1U << KIND_STEPPED;
    if (rank < 2)
        return 1U << KIND_CONTIGUOUS;
    if (common == LAYOUT_TRANSPOSED)
        return 1U << (rank == 2 ? KIND_TRANSPOSED : KIND_PERMUTED);
    unsigned padded = given->pad > 0 ? 1U << KIND_PADDED : 0;
    if (moves_innermost(given, rank, rank - 1))
        return padded ? padded : 1U << KIND_CONTIGUOUS;
    if (moves_innermost(given, rank, rank - 2))
        return padded | 1U << KIND_TRANSPOSED;
    return padded | 1U << (moves_innermost(given, rank, 1) ? KIND_CHANNELS_LAST : KIND_PERMUTED);
}

static void tally_layouts(op_tally *op, const test_case *c, const case_node *node) {
    unsigned all = 0;
    for (size_t i = 0; i < node->parents.length; i++) {
        const case_node *parent = &c->nodes[node->parents.items[i]];
        unsigned kinds = ls_op_is_bound(parent->op) ? layout_kinds_of(c, parent) : 0;
        bool can_differ = kinds && parent->attrs.of[LS_KEY_SHAPE].list.length > 1;
        all |= can_differ ? kinds | (unsigned)(all && all != kinds) << KIND_MIXED : 0;
    }
    for (; all; all &= all - 1)
        count(&op->layouts[__builtin_ctz(all)]);
}

static int64_t least_extent(const ls_shape *shape, int first_axis) {
    int64_t least = shape->rank < 2 ? 0 : INT64_MAX;
    for (int axis = first_axis; least > 0 && axis < shape->rank; axis++)
        least = shape->extents[axis] < least ? shape->extents[axis] : least;
    return least;
}

static void tally_sizes(op_tally *op, const ls_graph *graph, const ls_node *node) {
    int64_t of_matrices = INT64_MAX;
    for (size_t i = 0; i <= node->parents.length; i++) {
        bool is_operand = i < node->parents.length;
        const ls_shape *shape =
            is_operand ? &graph->nodes[ls_graph_operand(graph, node, i)].shape : &node->shape;
        int64_t cells = ls_shape_count(shape);
        raise_to(&op->sizes[SIZE_CELLS], cells);
        raise_to(&op->sizes[SIZE_RANK], cells >= MANY_CELLS ? shape->rank : 0);
        for (int axis = 0; cells > 0 && axis < shape->rank; axis++)
            raise_to(&op->sizes[SIZE_EXTENT], shape->extents[axis]);
        int64_t least = least_extent(shape, node->op == LS_OP_MATMUL ? shape->rank - 2 : 0);
        if (node->op != LS_OP_MATMUL)
            raise_to(&op->sizes[SIZE_ALL_EXTENTS], least);
        of_matrices = least < of_matrices ? least : of_matrices;
    }
    if (node->op == LS_OP_MATMUL && ls_shape_count(&node->shape) > 0)
        raise_to(&op->sizes[SIZE_ALL_EXTENTS], of_matrices);
}

/*
 * A verdict names the ops that were judged, and not the nodes. So where an op has several nodes,
 * which may differ in type, they count only if nothing in the case was left unjudged.
 */
static bool was_judged(const test_case *c, const verdict *v, size_t id) {
    const case_node *node = &c->nodes[id];
    size_t twins = 0;
    for (size_t other = 0; other < c->node_count; other++)
        twins += other != id && c->nodes[other].op == node->op;
    if (!ops_have(v->judged_ops, node->op) || twins == 0)
        return ops_have(v->judged_ops, node->op);
    if (v->outcome == OUTCOME_DIVERGENCE)
        return strcmp(node->name, v->node) == 0;
    return v->unjudged_cells == 0 && !ops_have(v->declined_ops, node->op);
}

/* A condition, a mask and indices say nothing of the types that an op computes in. */
static ls_type_set types_of_node(const ls_graph *graph, const ls_node *node) {
    ls_type_set types = ls_op_takes(node->op, LS_KEY_TYPE) ? LS_ONLY(node->shape.type) : 0;
    for (size_t i = ls_op_typed_parent(node->op); i < node->parents.length; i++)
        if (!ls_op_has_indices_in(node->op, i) && !ls_op_has_mask_in(node->op, i))
            types |= LS_ONLY(graph->nodes[ls_graph_operand(graph, node, i)].shape.type);
    return types;
}

static void tally_types(campaign_tally *tally, const instance *built, const verdict *v) {
    const test_case *c = built->c;
    bool *is_needed = case_needed_nodes(c, false);
    for (size_t id = 0; id < c->node_count; id++) {
        const ls_node *node = ls_graph_node(built->graph, (int64_t)id);
        if (ls_op_is_source(node->op) || !is_needed[id] || ls_shape_count(&node->shape) == 0 ||
            !was_judged(c, v, id))
            continue;
        ls_type_set types = types_of_node(built->graph, node);
        if (types & ~tally->judged_types) // Test first, since a write slows the other cores.
            tally->judged_types |= types;
        for (; types; types &= types - 1)
            count(&tally->ops[node->op].types[__builtin_ctz(types)]);
    }
    free(is_needed);
}

static void tally_resolution(campaign_tally *tally, double least_error) {
    double bin = least_error > 0 ? ceil(4 * (log2(least_error) - FINEST_EXPONENT)) : 0;
    tally->resolutions[(size_t)fmin(fmax(bin, 0), RESOLUTION_BINS - 1)]++;
}

void tally_case(campaign_tally *tally, const backend_info *info, const test_case *c,
                const verdict *v) {
    if (v->declined.reason[0])
        declines_add(&tally->declines, &v->declined, 1);
    if (v->judged_cells + v->unjudged_cells > 0)
        tally_resolution(tally, v->least_error);
    op_set ops = case_ops(c);
    FOR_OPS_IN (op, ops) {
        count(&tally->ops[op].tried);
        if (ops_have(v->judged_ops, op))
            count(&tally->ops[op].judged);
    }
    ls_type_set tried = case_types(c) & ~auxiliary_types(ops);
    tried |= c->node_count > 0 ? LS_ONLY(c->nodes[0].values.type) : 0;
    for (ls_type_set types = tried; types; types &= types - 1)
        count(&tally->tried_types[__builtin_ctz(types)]);
    instance built = {0};
    bool is_open = (v->judged_cells > 0 || (ops_any(v->judged_ops) && v->refusal == LS_OK)) &&
                   instance_open(&built, c);
    if (is_open)
        tally_types(tally, &built, v);
    for (size_t id = 0; is_open && v->judged_cells > 0 && id < c->node_count; id++) {
        const case_node *node = &c->nodes[id];
        if (!ops_have(v->judged_ops, node->op))
            continue;
        tally_sizes(&tally->ops[node->op], built.graph, ls_graph_node(built.graph, (int64_t)id));
        if (op_takes_layouts(info, node->op))
            tally_layouts(&tally->ops[node->op], c, node);
    }
    instance_close(&built);
}

double tally_median_resolution(const campaign_tally *tally) {
    uint64_t total = 0;
    for (size_t bin = 0; bin < RESOLUTION_BINS; bin++)
        total += tally->resolutions[bin];
    size_t bin = 0;
    for (uint64_t below = tally->resolutions[0]; 2 * below < total && bin + 1 < RESOLUTION_BINS;)
        below += tally->resolutions[++bin];
    return bin == 0 ? 0 : exp2((double)bin / 4 + FINEST_EXPONENT);
}
