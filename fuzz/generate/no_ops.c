#include "fuzz/generate/no_ops.h"

#include "fuzz/generate/attributes.h"
#include "fuzz/generate/intent.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"

#include <math.h>

enum {
    NEAR_PERCENT = 20,
    MOST_IDENTITY_SIDE = 23,
};

int64_t add_literal(draft *d, const ls_shape *shape, ls_type type, double number) {
    float *word = draft_new(d, 1, sizeof *word);
    *word = domain_nearest((domain){type}, number);
    int64_t id = add_source(d, shape, (domain){type}, may_be_const(d, shape),
                            (case_data){DATA_CYCLE, .words = {1, word}});
    if (id >= 0)
        d->keeps_data[id] = true;
    return id;
}

/* A node in the making, on a first parent of the shape `x`. */
typedef struct sketch {
    draft *d;
    case_node node;
    int64_t *parents;
    ls_shape x;
} sketch;

static sketch sketch_on(draft *d, ls_op op, int64_t parent) {
    int64_t *parents = draft_new(d, LS_MOST_EXPANDED_PARENTS, sizeof *parents);
    parents[0] = parent;
    return (sketch){d,
                    {.op = op, .parents = {1, parents}, .attrs.omitted = ls_ops[op].optional},
                    parents,
                    d->shapes[parent]};
}

static void set_integer(sketch *s, ls_key key, int64_t value) {
    set_attribute(&s->node.attrs, key, (ls_value){.integer = value});
}

static void set_list(sketch *s, ls_key key, const int64_t *items, int count) {
    set_attribute(&s->node.attrs, key, (ls_value){.list = draft_list(s->d, items, (size_t)count)});
}

static void add_parent(sketch *s, int64_t parent) {
    s->parents[s->node.parents.length++] = parent;
}

/* Makes the first parent the last. */
static void add_parent_in_front(sketch *s, int64_t parent) {
    add_parent(s, s->parents[0]);
    s->parents[0] = parent;
}

static int64_t neutral_operand(sketch *s, double number) {
    dice *d = s->d->dice;
    ls_shape shape = chance(d, 55) ? (ls_shape){0} : narrowed_shape(d, &s->x, s->d->tensor_cells);
    return add_literal(s->d, &shape, s->x.type, number);
}

/* Where two axes are as long, they can change places with no change of shape. */
static void keep_order(sketch *s, int axis, bool is_near) {
    int64_t axes[LS_MAX_RANK];
    for (int i = 0; i < s->x.rank; i++)
        axes[i] = i;
    for (int other = 0; is_near && other < s->x.rank && axes[axis] == axis; other++) {
        if (s->x.extents[other] == s->x.extents[axis]) {
            axes[axis] = other;
            axes[other] = axis;
        }
    }
    set_list(s, LS_KEY_AXES, axes, s->x.rank);
}

static void take_whole_axis(sketch *s, int axis, bool is_near) {
    dice *d = s->d->dice;
    int64_t extent = s->x.extents[axis];
    const int64_t starts[] = {0, 0, 0, -extent, -extent - 1};
    const int64_t stops[] = {extent, extent, extent + 1, INT64_MAX, INT64_MAX, INT32_MAX};
    set_integer(s, LS_KEY_AXIS, chance(d, 30) ? axis - s->x.rank : axis);
    if (is_near && chance(d, 50)) {
        set_integer(s, LS_KEY_STEP, -1);
        return;
    }
    if (chance(d, 65))
        set_integer(s, LS_KEY_START, RANDOM_ITEM(d, starts));
    if (chance(d, 65))
        set_integer(s, LS_KEY_STOP, RANDOM_ITEM(d, stops));
    if (is_near && chance(d, 40))
        set_integer(s, LS_KEY_STOP, -1);
    else if (is_near || chance(d, 30))
        set_integer(s, LS_KEY_STEP, 1 + is_near);
}

/* Cells that are put before an axis and taken off its end keep the shape. */
static void pad_nothing(sketch *s, int axis, bool is_near) {
    int64_t pads[2 * LS_MAX_RANK] = {0};
    pads[axis] = is_near;
    pads[s->x.rank + axis] = -is_near;
    set_list(s, LS_KEY_PADS, pads, 2 * s->x.rank);
    if (!is_near && chance(s->d->dice, 30))
        set_integer(s, LS_KEY_MODE,
                    random_between(s->d->dice, 0, ls_keys[LS_KEY_MODE].choice_count - 1));
}

/* Folds an axis of one cell, or else no axis. */
static void fold_one_term(sketch *s) {
    int64_t axis = 0;
    while (axis < s->x.rank && s->x.extents[axis] != 1)
        axis++;
    if (ls_op_takes(s->node.op, LS_KEY_AXES))
        set_list(s, LS_KEY_AXES, &axis, axis < s->x.rank);
    else
        set_integer(s, LS_KEY_AXIS, axis);
    if (ls_op_takes(s->node.op, LS_KEY_KEEP))
        set_integer(s, LS_KEY_KEEP, 1);
}

static void gather_in_order(sketch *s, int axis, bool is_near) {
    int64_t extent = s->x.extents[axis];
    set_integer(s, LS_KEY_AXIS, axis);
    int64_t indices = add_source(s->d, &(ls_shape){1, {extent - (is_near && extent > 1)}},
                                 (domain){LS_I64}, true, (case_data){DATA_IOTA});
    if (indices >= 0)
        s->d->keeps_data[indices] = true;
    add_parent(s, indices);
}

static void multiply_by_identity(sketch *s) {
    int64_t side = s->x.extents[s->x.rank - 1];
    int64_t matrix = side > MOST_IDENTITY_SIDE
                         ? -1
                         : add_literal(s->d, &(ls_shape){2, {side, side}}, s->x.type, 1);
    if (matrix >= 0)
        start_cycle(s->d, &s->d->c->nodes[matrix], (size_t)side + 1)[0] =
            domain_nearest((domain){s->x.type}, 1);
    add_parent(s, matrix);
}

/* The forms that need an axis. Returns false if the op has none. */
static bool draw_along_axis(sketch *s, int axis, bool is_near) {
    static const int64_t ones[LS_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    int spatial = s->x.rank > 2 ? s->x.rank - 2 : 0;
    switch (s->node.op) {
    case LS_OP_PERMUTE:
        keep_order(s, axis, is_near);
        return true;
    case LS_OP_UPDATE:
        add_parent_in_front(s, add_typed_source(s->d, &s->x, s->x.type));
        // fall through
    case LS_OP_SLICE:
        take_whole_axis(s, axis, is_near);
        return true;
    case LS_OP_PAD:
        pad_nothing(s, axis, is_near);
        return true;
    case LS_OP_CONCAT:
        set_integer(s, LS_KEY_AXIS, axis);
        return true;
    case LS_OP_GATHER:
        gather_in_order(s, axis, is_near);
        return true;
    case LS_OP_MATMUL:
    case LS_OP_LINEAR:
        multiply_by_identity(s);
        return true;
    case LS_OP_MAX_POOL:
    case LS_OP_AVG_POOL:
        set_list(s, LS_KEY_WINDOW, ones, spatial);
        return true;
    case LS_OP_RESIZE:
        s->node.attrs = random_attrs(s->d, LS_OP_RESIZE, &s->x);
        set_list(s, LS_KEY_SIZES, s->x.extents + 2, spatial);
        return true;
    default:
        if (!ls_op_folds(s->node.op) || s->node.op == LS_OP_SUM)
            return false;
        fold_one_term(s);
        return true;
    }
}

static bool draw_no_op(sketch *s) {
    dice *d = s->d->dice;
    switch (s->node.op) {
    case LS_OP_DETACH:
        return true;
    case LS_OP_RESHAPE:
    case LS_OP_BROADCAST_TO:
        set_list(s, LS_KEY_SHAPE, s->x.extents, s->x.rank);
        return true;
    case LS_OP_CAST:
        set_integer(s, LS_KEY_TYPE, s->x.type);
        return true;
    case LS_OP_ADD:
    case LS_OP_SUB:
        (chance(d, 70) ? add_parent : add_parent_in_front)(s, neutral_operand(s, 0));
        return true;
    case LS_OP_MUL:
    case LS_OP_DIV:
    case LS_OP_POW:
        (chance(d, 70) ? add_parent : add_parent_in_front)(s, neutral_operand(s, 1));
        return true;
    case LS_OP_CLIP:
        add_parent(s, neutral_operand(s, -INFINITY));
        // fall through
    case LS_OP_MIN:
        add_parent(s, neutral_operand(s, INFINITY));
        return true;
    case LS_OP_MAX:
        add_parent(s, neutral_operand(s, -INFINITY));
        return true;
    case LS_OP_WHERE:
        add_parent_in_front(s,
                            add_literal(s->d, chance(d, 50) ? &s->x : &(ls_shape){0}, LS_BOOL, 1));
        add_parent(s, add_typed_source(s->d, &s->x, s->x.type));
        return true;
    default:
        return s->x.rank > 0 && draw_along_axis(s, (int)random_between(d, 0, s->x.rank - 1),
                                                chance(d, NEAR_PERCENT));
    }
}

int64_t add_no_op(draft *d, ls_op op, int64_t parent) {
    sketch s = sketch_on(d, op, parent);
    return draft_has_room_for(d, op) && draw_no_op(&s) ? draft_add(d, &s.node) : -1;
}

/* The op that undoes each of these, where that is another. */
static ls_op inverse_op(ls_op op) {
    static const ls_op opposites[][2] = {{LS_OP_EXP, LS_OP_LOG},
                                         {LS_OP_ADD, LS_OP_SUB},
                                         {LS_OP_MUL, LS_OP_DIV},
                                         {LS_OP_QUANTIZE, LS_OP_DEQUANTIZE}};
    for (size_t i = 0; i < COUNT_OF(opposites); i++)
        if (op == opposites[i][0] || op == opposites[i][1])
            return opposites[i][op == opposites[i][0]];
    if (op == LS_OP_FLATTEN)
        return LS_OP_RESHAPE;
    return op == LS_OP_CONCAT ? LS_OP_SLICE : op;
}

static void invert_list(sketch *s, ls_key key, ls_list old, int rank) {
    int64_t items[2 * LS_MAX_RANK] = {0};
    for (size_t i = 0; i < old.length; i++) {
        if (key == LS_KEY_PADS)
            items[i] = -old.items[i];
        else
            items[(old.items[i] + rank) % rank] = (int64_t)i;
    }
    set_list(s, key, items, (int)old.length);
}

int64_t add_inverse(draft *d, int64_t id, int64_t value) {
    const case_node done = d->c->nodes[id];
    ls_shape before = d->shapes[done.parents.items[0]];
    int64_t axis = done.attrs.of[LS_KEY_AXIS].integer;
    sketch s = sketch_on(d, inverse_op(done.op), value);
    switch (done.op) {
    case LS_OP_PERMUTE:
        invert_list(&s, LS_KEY_AXES, done.attrs.of[LS_KEY_AXES].list, before.rank);
        break;
    case LS_OP_PAD:
        invert_list(&s, LS_KEY_PADS, done.attrs.of[LS_KEY_PADS].list, before.rank);
        break;
    case LS_OP_RESHAPE:
    case LS_OP_FLATTEN:
        set_list(&s, LS_KEY_SHAPE, before.extents, before.rank);
        break;
    case LS_OP_CONCAT:
        set_integer(&s, LS_KEY_AXIS, axis);
        set_integer(&s, LS_KEY_STOP, before.extents[axis < 0 ? axis + before.rank : axis]);
        break;
    default: // The inverse has the same attributes and the same other parents.
        s.node.attrs = done.attrs;
        for (size_t i = 1; i < done.parents.length; i++)
            add_parent(&s, done.parents.items[i]);
        if (ls_op_takes(s.node.op, LS_KEY_TYPE))
            set_integer(&s, LS_KEY_TYPE, before.type);
    }
    return draft_add(d, &s.node);
}

int64_t add_detour(draft *d, int64_t parent) {
    static const ls_op alone[] = {LS_OP_PERMUTE, LS_OP_PERMUTE, LS_OP_RESHAPE,      LS_OP_SLICE,
                                  LS_OP_SLICE,   LS_OP_PAD,     LS_OP_BROADCAST_TO, LS_OP_CONCAT,
                                  LS_OP_CAST,    LS_OP_DETACH,  LS_OP_ADD,          LS_OP_SUB,
                                  LS_OP_MUL,     LS_OP_DIV,     LS_OP_POW,          LS_OP_GATHER,
                                  LS_OP_UPDATE,  LS_OP_WHERE,   LS_OP_CLIP,         LS_OP_MAX};
    static const ls_op undone[] = {LS_OP_PERMUTE, LS_OP_PERMUTE,  LS_OP_SWAP, LS_OP_RESHAPE,
                                   LS_OP_CAST,    LS_OP_QUANTIZE, LS_OP_NEG,  LS_OP_PAD};
    if (chance(d->dice, 70))
        return add_no_op(d, RANDOM_ITEM(d->dice, alone), parent);
    ls_op op = RANDOM_ITEM(d->dice, undone);
    int64_t there = add_op(d, op, parent);
    return there >= 0 && draft_reads(d, there, parent) ? add_inverse(d, there, there) : -1;
}
