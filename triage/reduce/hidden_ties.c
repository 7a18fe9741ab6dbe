#include "triage/reduce/hidden_ties.h"

#include "lib/ref/cell.h"

typedef struct tier {
    ls_node_in_graph at;
    tie_kind kind;
    tie_list ties;
} tier;

static const ls_shape *shape_at(const tier *t, int tensor) {
    return tensor == RESULT ? &t->at.node->shape : ls_operand_shape(&t->at, (size_t)tensor);
}

static int rank_at(const tier *t, int tensor) {
    return shape_at(t, tensor)->rank;
}

static int64_t extent_at(const tier *t, tie_end end) {
    return shape_at(t, end.tensor)->extents[end.axis];
}

/* An optional parent may be missing, and one that broadcasts may lack the axis. */
static bool exists(const tier *t, tie_end end) {
    return end.tensor < (int)t->at.node->parents.length && end.axis >= 0 &&
           end.axis < rank_at(t, end.tensor);
}

static void tie(tier *t, tie_end a, tie_end b) {
    t->ties.items[t->ties.count][0] = a;
    t->ties.items[t->ties.count++][1] = b;
}

/* For axes that play one role, and may or may not be equal. */
static void tie_role(tier *t, tie_end a, tie_end b) {
    if (exists(t, a) && exists(t, b) &&
        (t->kind == TIE_ROLES || extent_at(t, a) == extent_at(t, b)))
        tie(t, a, b);
}

/* For an axis that is always some multiple of another. */
static void tie_multiple(tier *t, tie_end whole, tie_end part) {
    if (t->kind != TIE_EQUAL_EXTENTS)
        tie(t, whole, part);
}

static void tie_axes(tier *t, int first, int second, int from, int end) {
    for (int axis = from; axis < end; axis++)
        tie_role(t, (tie_end){first, axis}, (tie_end){second, axis});
}

/* Ties a parent that broadcasts to the result's axes before `end`. */
static void tie_stretched(tier *t, int parent, int end) {
    for (int axis = 0; parent < (int)t->at.node->parents.length && axis < end; axis++)
        tie_role(t, (tie_end){RESULT, axis},
                 (tie_end){parent, axis + rank_at(t, parent) - rank_at(t, RESULT)});
}

/* Even where such axes happen to be equal, each may shrink by itself. */
static void tie_sliding_axes(tier *t, int tensor, int from) {
    if (t->kind == TIE_ROLES)
        tie_axes(t, 0, tensor, from, rank_at(t, 0));
}

static void tie_windows(tier *t) {
    int rank = rank_at(t, 0);
    int axes = rank_at(t, RESULT) - rank;
    tie_axes(t, 0, RESULT, 0, rank - axes);
    tie_sliding_axes(t, RESULT, rank - axes);
    for (int axis = rank - axes; t->kind == TIE_ROLES && axis < rank; axis++)
        tie(t, (tie_end){0, axis}, (tie_end){RESULT, axis + axes});
}

static void tie_indexed(tier *t) {
    const ls_node *node = t->at.node;
    int rank = rank_at(t, 0);
    int along = ls_ref_axis(node->attrs.of[LS_KEY_AXIS].integer, rank);
    bool scatters = ls_ops[node->op].rule == LS_RULE_SCATTER;
    if (scatters || node->attrs.of[LS_KEY_ELEMENTS].integer) {
        tie_axes(t, scatters ? 0 : 1, RESULT, 0, rank);
        tie_axes(t, 1, 2, 0, rank);
        tie_axes(t, 0, 1, 0, along);
        tie_axes(t, 0, 1, along + 1, rank);
        return;
    }
    for (int axis = 0; axis < rank; axis++)
        if (axis != along)
            tie(t, (tie_end){0, axis},
                (tie_end){RESULT, axis < along ? axis : axis + rank_at(t, 1) - 1});
    for (int axis = 0; axis < rank_at(t, 1); axis++)
        tie(t, (tie_end){1, axis}, (tie_end){RESULT, along + axis});
}

static void tie_conv(tier *t) {
    bool is_transposed = t->at.node->attrs.of[LS_KEY_TRANSPOSED].integer;
    tie_axes(t, 0, RESULT, 0, 1);
    tie(t, (tie_end){is_transposed ? 0 : RESULT, 1}, (tie_end){1, 0});
    tie_multiple(t, (tie_end){is_transposed ? RESULT : 0, 1}, (tie_end){1, 1});
    tie_role(t, (tie_end){RESULT, 1}, (tie_end){2, 0});
    tie_sliding_axes(t, RESULT, 2);
    tie_sliding_axes(t, 1, 2);
}

static void tie_channel_norm(tier *t) {
    tie_axes(t, 0, RESULT, 0, rank_at(t, 0));
    for (int parent = 1; parent < LS_MOST_EXPANDED_PARENTS; parent++)
        tie_role(t, (tie_end){0, 1}, (tie_end){parent, 0});
}

static void tie_attention(tier *t) {
    int last = rank_at(t, 0) - 1;
    tie_axes(t, 0, RESULT, 0, last);
    tie_axes(t, 0, 1, 0, last - 1);
    tie_axes(t, 1, 2, 0, last);
    tie(t, (tie_end){0, last}, (tie_end){1, last});
    tie(t, (tie_end){2, last}, (tie_end){RESULT, last});
    tie_stretched(t, 3, last);
    if (t->at.node->parents.length > 3)
        tie_role(t, (tie_end){1, last - 1}, (tie_end){3, rank_at(t, 3) - 1});
}

static void tie_rope(tier *t) {
    tie_end row = {0, rank_at(t, 0) - 1};
    tie_axes(t, 0, RESULT, 0, row.axis + 1);
    for (int parent = 1; parent <= 2; parent++) {
        tie_end pairs = {parent, rank_at(t, parent) - 1};
        tie_stretched(t, parent, row.axis);
        if (t->kind != TIE_ROLES && exists(t, pairs) &&
            2 * extent_at(t, pairs) == extent_at(t, row))
            tie_multiple(t, row, pairs);
    }
}

static void tie_loss(tier *t) {
    tie_axes(t, 1, RESULT, 0, rank_at(t, 1));
    for (int axis = 0; axis < rank_at(t, 1); axis++)
        tie(t, (tie_end){1, axis}, (tie_end){0, axis + (axis > 0)});
}

static void tie_pad(tier *t) {
    tie_axes(t, 0, RESULT, 0, rank_at(t, 0));
}

static void tie_resize(tier *t) {
    tie_axes(t, 0, RESULT, 0, 2);
    tie_sliding_axes(t, RESULT, 2);
}

tie_list hidden_ties(const ls_graph *graph, const ls_node *node, tie_kind kind) {
    static void (*const rules[LS_OP_TOTAL])(tier *) = {
        [LS_OP_WINDOWS] = tie_windows,
        [LS_OP_PAD] = tie_pad,
        [LS_OP_GATHER] = tie_indexed,
        [LS_OP_SCATTER] = tie_indexed,
        [LS_OP_CONV] = tie_conv,
        [LS_OP_RESIZE] = tie_resize,
        [LS_OP_BATCH_NORM] = tie_channel_norm,
        [LS_OP_GROUP_NORM] = tie_channel_norm,
        [LS_OP_ATTENTION] = tie_attention,
        [LS_OP_ROPE] = tie_rope,
        [LS_OP_CROSS_ENTROPY] = tie_loss,
    };
    tier t = {{graph, node}, kind};
    if (rules[node->op])
        rules[node->op](&t);
    return t.ties;
}
