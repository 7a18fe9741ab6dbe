#include "fuzz/generate/idioms.h"

#include "fuzz/generate/intent.h"
#include "fuzz/generate/layouts.h"
#include "fuzz/generate/ops.h"
#include "fuzz/generate/shapes.h"
#include "fuzz/generate/sources.h"
#include "fuzz/generate/types.h"
#include "oracle/case/spelling.h"

enum {
    IDIOM_PERCENT = 25, /* The share of the fresh cases that start with idioms. */
    /* A compiler gets more of them, since they have few ops and so compile quickly. */
    SLOW_IDIOM_PERCENT = 55,
    ORDER_PERCENT = 40, /* The share of those whose input has its axes in another order. */
    TRIES = 6,
};

static const ls_op arithmetic[] = {LS_OP_ADD, LS_OP_SUB, LS_OP_MUL, LS_OP_DIV};

/* Each of these returns the new node's id. They return -1 if it, or a parent, was turned away. */
static int64_t add_node(draft *d, case_node node, int64_t first, int64_t second) {
    node.parents = draft_list(d, (int64_t[]){first, second}, (size_t)ls_ops[node.op].arity);
    return first < 0 || second < 0 ? -1 : draft_add(d, &node);
}

static int64_t add_number(draft *d, ls_type type, case_data data) {
    static const spelling words[] = {SPELLED_INT, SPELLED_INT, SPELLED_FLOAT, SPELLED_TENSOR};
    int64_t id = add_source(d, &(ls_shape){0}, (domain){type}, true, data);
    if (id >= 0)
        d->c->nodes[id].spelling = RANDOM_ITEM(d->dice, words);
    return id;
}

static case_data data_of(draft *d, ls_type type, double number) {
    float *word = draft_new(d, 1, sizeof *word);
    *word = domain_nearest((domain){type}, number);
    return (case_data){DATA_CYCLE, .words = {1, word}};
}

/* Mostly one that a program has in its text. */
static int64_t add_any_number(draft *d, ls_type type) {
    static const double usual[] = {0, 0, 1, 1, -1, 2, 2, -2, 3, 0.5, 4, 10, 255, 256};
    return add_number(d, type,
                      chance(d->dice, 70) ? data_of(d, type, RANDOM_ITEM(d->dice, usual))
                                          : identity_data(d, (domain){type}));
}

/* Now and then adds a pointwise op, for a compiler to fuse with what follows. */
static int64_t perhaps_computed(draft *d, int64_t x) {
    bool adds = x >= 0 && chance(d->dice, 35);
    int64_t id = adds ? add_op(d, random_op_among(d, ls_op_rounds), x) : -1;
    return id < 0 ? x : id;
}

/* x * 2, 1 - x or x < 0. A simplifier has a rule for each op with each such number, so the other
 * ops of the family often come beside it. */
static int64_t with_number(draft *d, int64_t x) {
    static const ls_op others[] = {LS_OP_POW,  LS_OP_MAX,        LS_OP_MIN,
                                   LS_OP_LESS, LS_OP_LESS_EQUAL, LS_OP_EQUAL};
    bool is_arithmetic = chance(d->dice, 60);
    const ls_op *family = is_arithmetic ? arithmetic : others;
    size_t size = is_arithmetic ? COUNT_OF(arithmetic) : COUNT_OF(others);
    size_t first = random_index(d->dice, size);
    size_t count = chance(d->dice, 75) ? size : 1;
    int64_t number = add_any_number(d, d->shapes[x].type);
    bool is_on_the_right = chance(d->dice, 75);
    int64_t last = -1;
    for (size_t i = 0; i < count; i++) {
        case_node node = {.op = family[(first + i) % size]};
        int64_t id = is_on_the_right ? add_node(d, node, x, number) : add_node(d, node, number, x);
        last = id >= 0 ? id : last;
    }
    return last;
}

/* where(mask, 0, x). */
static int64_t masked(draft *d, int64_t x) {
    ls_shape shape = narrowed_shape(d->dice, &d->shapes[x], d->tensor_cells);
    int64_t parents[] = {add_typed_source(d, &shape, LS_BOOL), x, -1};
    parents[2] = add_any_number(d, d->shapes[x].type);
    if (parents[0] < 0 || parents[2] < 0)
        return -1;
    shuffle_operands(d, LS_OP_WHERE, parents, 3);
    return add_op_on(d, LS_OP_WHERE, parents, 3);
}

/* x * x or 1 / x. */
static int64_t square_or_reciprocal(draft *d, int64_t x) {
    ls_type type = d->shapes[x].type;
    if (chance(d->dice, 50))
        return add_node(d, (case_node){.op = LS_OP_MUL, .spelling = SPELLED_SQUARE}, x, x);
    return add_node(d, (case_node){.op = LS_OP_DIV, .spelling = SPELLED_RECIPROCAL},
                    add_number(d, type, data_of(d, type, 1)), x);
}

/* x.sum() or x.argmax(). */
static int64_t whole_fold(draft *d, int64_t x) {
    static const ls_op folds[] = {LS_OP_REDUCE_SUM, LS_OP_REDUCE_MEAN, LS_OP_REDUCE_MAX,
                                  LS_OP_REDUCE_MIN, LS_OP_ARGMAX,      LS_OP_ARGMIN};
    case_node fold = {.op = RANDOM_ITEM(d->dice, folds), .spelling = SPELLED_NO_AXIS};
    fold.attrs.omitted = ls_ops[fold.op].optional;
    return add_node(d, fold, add_node(d, (case_node){.op = LS_OP_FLATTEN}, x, 0), 0);
}

/* The mean or the maximum of each channel. */
static int64_t global_pool(draft *d, int64_t x) {
    static const int64_t spatial_axes[] = {2, 3, 4};
    if (d->shapes[x].rank < 3 || d->shapes[x].rank > 2 + (int)COUNT_OF(spatial_axes))
        return -1;
    case_node pool = {.op = chance(d->dice, 60) ? LS_OP_REDUCE_MEAN : LS_OP_REDUCE_MAX,
                      .attrs.of[LS_KEY_AXES].list = {(size_t)d->shapes[x].rank - 2, spatial_axes},
                      .attrs.of[LS_KEY_KEEP].integer = 1,
                      .spelling = SPELLED_GLOBAL_POOL};
    return add_node(d, pool, x, 0);
}

/* An axis of extent 1 comes or goes, or two axes become one. */
static int64_t small_reshape(draft *d, int64_t x) {
    const ls_shape *old = &d->shapes[x];
    int at = (int)random_between(d->dice, 0, old->rank);
    bool merges = at + 1 < old->rank && cells_in(old) > 0 && chance(d->dice, 60);
    if (!merges && old->rank == LS_MAX_RANK)
        return -1;
    ls_shape shape = {old->rank + (merges ? -1 : 1)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = axis == at ? 1 : old->extents[axis - (axis > at) * (merges ? -1 : 1)];
    if (merges)
        shape.extents[at] = old->extents[at] * old->extents[at + 1];
    case_node reshape = {.op = LS_OP_RESHAPE,
                         .attrs.of[LS_KEY_SHAPE].list = draft_extents(d, &shape),
                         .spelling = merges ? SPELLED_FLATTEN : SPELLED_SQUEEZE};
    return add_node(d, reshape, x, 0);
}

/* A slice or an update of `count` places, of which the first is `start`. */
static case_node part_of(ls_op op, int axis, int64_t start, int64_t count, int64_t step) {
    return (case_node){.op = op,
                       .attrs = {.of[LS_KEY_AXIS].integer = axis,
                                 .of[LS_KEY_START].integer = start,
                                 .of[LS_KEY_STOP].integer = start + (count - 1) * step + 1,
                                 .of[LS_KEY_STEP].integer = step,
                                 .omitted = step == 1 ? LS_KEY(STEP) : 0}};
}

/* Mostly picks the first axis, as programs do. An axis of under three cells gives way to a longer
 * one, since two slices of it cannot partly overlap. */
static int axis_to_assign(draft *d, const ls_shape *shape) {
    int axis = chance(d->dice, 60) ? 0 : (int)random_index(d->dice, (size_t)shape->rank);
    for (int other = 0; shape->extents[axis] <= 2 && other < shape->rank; other++)
        axis = shape->extents[other] > shape->extents[axis] ? other : axis;
    return axis;
}

/* x[1:] = x[:-1], x[::2] = f(x[1::2]), x[2:5] += y or x[0:1] = 0. */
static int64_t assignment(draft *d, int64_t x) {
    const ls_shape *shape = &d->shapes[x];
    if (shape->rank == 0 || cells_in(shape) == 0)
        return -1;
    int axis = axis_to_assign(d, shape);
    int64_t step = chance(d->dice, 80) ? 1 : 2;
    int64_t most = (shape->extents[axis] + step - 1) / step;
    int64_t count = most > 1 && chance(d->dice, 65) ? most - 1 : random_between(d->dice, 1, most);
    int64_t room = shape->extents[axis] - (count - 1) * step - 1;
    int64_t to = random_between(d->dice, 0, room);
    case_node update = part_of(LS_OP_UPDATE, axis, to, count, step);
    update.spelling = chance(d->dice, 85) ? SPELLED_IN_PLACE : SPELLED_PLAIN;
    int64_t roll = random_between(d->dice, 0, 99);
    if (roll < 10)
        return add_node(d, update, x, add_any_number(d, shape->type));
    bool is_augmented = roll < 35 || room == 0;
    int64_t from = is_augmented ? to : (to + random_between(d->dice, 1, room)) % (room + 1);
    int64_t value = add_node(d, part_of(LS_OP_SLICE, axis, from, count, step), x, 0);
    if (is_augmented && value >= 0) {
        update.spelling = SPELLED_AUGMENTED;
        int64_t y = chance(d->dice, 40) ? add_any_number(d, shape->type)
                                        : add_typed_source(d, &d->shapes[value], shape->type);
        value = add_node(d, (case_node){.op = RANDOM_ITEM(d->dice, arithmetic)}, value, y);
    } else {
        value = perhaps_computed(d, value);
    }
    return add_node(d, update, x, value);
}

/* One op on each of several tensors, as in a step of an optimiser. */
static int64_t for_each_tensor(draft *d, int64_t x) {
    case_node node = {.op = random_op_among(d, ls_op_rounds),
                      .spelling = chance(d->dice, 50) ? SPELLED_FOREACH : SPELLED_FOREACH_IN_PLACE};
    if (!ls_op_rounds(node.op))
        return -1;
    ls_type type = d->shapes[x].type;
    bool is_binary = ls_ops[node.op].arity == 2;
    int64_t number = is_binary && chance(d->dice, 50) ? add_any_number(d, type) : -1;
    int64_t last = -1;
    for (int64_t count = random_between(d->dice, 2, 4); x >= 0 && count > 0; count--) {
        bool is_paired = is_binary && number < 0;
        last = add_node(d, node, x,
                        is_paired ? add_typed_source(d, &d->shapes[x], type)
                                  : (is_binary ? number : 0));
        ls_shape shape =
            chance(d->dice, 50) ? d->shapes[x] : random_shape(d->dice, d->tensor_cells);
        x = count > 1 ? add_typed_source(d, &shape, type) : -1;
    }
    return last;
}

static const struct idiom {
    int64_t (*add)(draft *d, int64_t x);
    ls_op op; /* It is drawn for a backend that has this spelling of this op. */
    spelling word;
    int weight;
    bool writes; /* It writes to its operand, so that is mostly left as the graph's input. */
} idioms[] = {
    {with_number, LS_OP_CONST, SPELLED_INT, 6},
    {masked, LS_OP_CONST, SPELLED_INT, 1},
    {square_or_reciprocal, LS_OP_MUL, SPELLED_SQUARE, 1},
    {whole_fold, LS_OP_ARGMAX, SPELLED_NO_AXIS, 3},
    {global_pool, LS_OP_REDUCE_MEAN, SPELLED_GLOBAL_POOL, 2},
    {small_reshape, LS_OP_RESHAPE, SPELLED_SQUEEZE, 2},
    {assignment, LS_OP_UPDATE, SPELLED_INDEX, 5, true},
    {for_each_tensor, LS_OP_ADD, SPELLED_FOREACH, 2},
};

/* NULL if the backend has none. */
static const struct idiom *random_idiom(draft *d) {
    const support *s = d->profile->supports;
    const struct idiom *drawn = NULL;
    int total = 0;
    for (const struct idiom *each = idioms; s && each < idioms + COUNT_OF(idioms); each++) {
        if (!(s->spellings[each->op] >> each->word & 1))
            continue;
        total += each->weight;
        drawn = random_between(d->dice, 1, total) <= each->weight ? each : drawn;
    }
    return drawn;
}

/* Returns the node that the idiom ends in, or x if none fits. */
static int64_t add_idiom(draft *d, int64_t x) {
    for (int try = 0; try < TRIES; try++) {
        draft_mark mark = draft_mark_of(d);
        const struct idiom *drawn = random_idiom(d);
        int64_t last =
            drawn->add(d, drawn->writes && chance(d->dice, 60) ? x : perhaps_computed(d, x));
        if (last >= 0)
            return last;
        draft_go_back(d, mark);
    }
    return x;
}

bool start_with_idioms(draft *d) {
    if (d->profile->is_about || is_large(d) || !random_idiom(d) ||
        !chance(d->dice, d->profile->supports->is_slow ? SLOW_IDIOM_PERCENT : IDIOM_PERCENT))
        return false;
    ls_shape shape = random_shape(d->dice, d->tensor_cells);
    int64_t last = add_random_source(d, &shape);
    if (last < 0)
        return false;
    if (shape.rank > 1 && chance(d->dice, ORDER_PERCENT))
        d->c->nodes[last].layout = random_order(d->dice, shape.rank);
    do
        last = add_idiom(d, last);
    while (chance(d->dice, 35));
    add_random_ops(d, chance(d->dice, 40));
    return true;
}
