/* An op spelled as a few steps, each of which is a primitive op or a const. */
#pragma once

#include "lib/ir/key.h"

enum {
    LS_MOST_EXPANDED_PARENTS = 5, /* For an op that has an expansion, and for one step. */
    LS_MOST_EXPANDED_STEPS = 36,
    LS_MOST_TABLE_CELLS = 1 << 24,
};

/* A value in an expansion. Parent i of the op is named i, and step i LS_FIRST_STEP + i. */
typedef int ls_name;
#define LS_FIRST_STEP LS_MOST_EXPANDED_PARENTS

struct ls_expansion;

/* Gives one cell of a *table*: a const that follows from the expanded op's attributes and its
 * parents' shapes. `detail` tells apart the tables that one function makes. */
typedef float ls_table(const struct ls_expansion *e, int detail, int64_t cell);

typedef struct ls_expanded_step {
    ls_op op;
    size_t parent_count;
    ls_name parents[LS_MOST_EXPANDED_PARENTS];
    ls_attrs attrs; /* Its lists point into `items`. */
    float word;     /* The cell of a const that is no table. */
    ls_table *table;
    int detail;
    ls_shape shape;
    int64_t items[2 * LS_MAX_RANK];
} ls_expanded_step;

/* It may point into itself, so it must not be copied. */
typedef struct ls_expansion {
    const ls_attrs *attrs;
    size_t parent_count;
    const ls_shape *parent_shapes[LS_MOST_EXPANDED_PARENTS];
    const ls_shape *result_shape; /* Known beforehand only for an op that is no composite. */

    ls_error error;        /* The first refusal. A step that was refused is the last. */
    bool is_refused_by_op; /* The refusal came from ls_refuse, and not from a step. */
    ls_name result;
    int step_count;
    ls_expanded_step steps[LS_MOST_EXPANDED_STEPS];
} ls_expansion;

/* Emits the steps of one op, and returns the name of its result, which must be a step. */
typedef ls_name ls_expander(ls_expansion *e);

static inline ls_name ls_parent(int index) {
    return index;
}

const ls_shape *ls_shape_of(const ls_expansion *e, ls_name value);

/* Each of these adds a step and returns its name. After a refusal they add nothing, so an expander
 * need not check for one. With NULL for `attrs`, any attribute that the op takes is 0. */
ls_name ls_emit(ls_expansion *e, ls_op op, const ls_name *parents, size_t parent_count,
                const ls_attrs *attrs);
ls_name ls_emit_typed_const(ls_expansion *e, ls_type type, float cell);
ls_name ls_emit_table(ls_expansion *e, const ls_shape *shape, ls_table *table, int detail);

static inline ls_name ls_emit_const(ls_expansion *e, float word) {
    return ls_emit_typed_const(e, LS_F32, word);
}

/* Writes all the cells of a step that is a const. */
void ls_fill_const(const ls_expansion *e, const ls_expanded_step *step, float *cells);

static inline bool ls_has_refused(const ls_expansion *e) {
    return e->error.kind != LS_OK;
}

/* Refuses the op, for a reason that no step would give. */
ls_name ls_refuse(ls_expansion *e, ls_status kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Refuses the op unless ls_check_lengths takes the list. Returns whether there is no refusal. */
bool ls_takes_lengths(ls_expansion *e, ls_key key, int count, int64_t least, int64_t most);

/* Refuses the op unless `shape`, which the message calls `part`, broadcasts to `to`. */
void ls_check_stretches(ls_expansion *e, const char *part, const ls_shape *shape,
                        const ls_shape *to);

/* The op's `axis` in its first parent, counted from the front, or the last if it is left out. A
 * refused one gives 0. */
int ls_axis_of(ls_expansion *e);

static inline ls_name ls_emit_unary(ls_expansion *e, ls_op op, ls_name parent) {
    return ls_emit(e, op, &parent, 1, NULL);
}

static inline ls_name ls_emit_binary(ls_expansion *e, ls_op op, ls_name left, ls_name right) {
    return ls_emit(e, op, (const ls_name[]){left, right}, 2, NULL);
}

/* A const that holds one of the expanded op's own attributes. */
static inline ls_name ls_emit_attribute(ls_expansion *e, ls_key key) {
    return ls_emit_const(e, e->attrs->of[key].word);
}

/* The same for an attribute that may be left out. */
static inline ls_name ls_emit_attribute_or(ls_expansion *e, ls_key key, float usual) {
    return ls_emit_const(e, ls_attrs_omit(e->attrs, key) ? usual : e->attrs->of[key].word);
}

static inline ls_name ls_emit_where(ls_expansion *e, ls_name condition, ls_name then,
                                    ls_name otherwise) {
    return ls_emit(e, LS_OP_WHERE, (const ls_name[]){condition, then, otherwise}, 3, NULL);
}

/* A reduction over the last `axes` axes. */
ls_name ls_emit_reduction(ls_expansion *e, ls_op op, ls_name value, int axes, bool keeps);

/* A reshape or a broadcast_to. */
ls_name ls_emit_shaped(ls_expansion *e, ls_op op, ls_name value, const ls_shape *shape);

/* A cast, or no step at all if the value has that type. */
static inline ls_name ls_emit_as(ls_expansion *e, ls_type type, ls_name value) {
    if (ls_shape_of(e, value)->type == type)
        return value;
    return ls_emit(e, LS_OP_CAST, &value, 1, &(ls_attrs){.of[LS_KEY_TYPE].integer = type});
}

/* A parent in F32. */
static inline ls_name ls_emit_widened(ls_expansion *e, int parent) {
    return ls_emit_as(e, LS_F32, ls_parent(parent));
}

/* A value in the type of the first parent. */
static inline ls_name ls_emit_narrowed(ls_expansion *e, ls_name value) {
    return ls_emit_as(e, e->parent_shapes[0]->type, value);
}

/* The product of the extents from axis `first` on. */
static inline int64_t ls_count_from(const ls_shape *shape, int first) {
    ls_shape rest = {shape->rank - first};
    for (int axis = 0; axis < rest.rank; axis++)
        rest.extents[axis] = shape->extents[first + axis];
    return ls_shape_count(&rest);
}

/* A vector with a cell for each channel, as a shape that broadcasts over a tensor of this rank. */
static inline ls_name ls_emit_per_channel(ls_expansion *e, ls_name vector, int rank) {
    ls_shape column = {rank - 1, {ls_shape_count(ls_shape_of(e, vector))}};
    for (int axis = 1; axis < column.rank; axis++)
        column.extents[axis] = 1;
    return rank == 2 ? vector : ls_emit_shaped(e, LS_OP_RESHAPE, vector, &column);
}

/* The table 0, 1, 2 and so on, of an integer type. */
static inline float ls_own_position(const ls_expansion *e, int detail, int64_t cell) {
    (void)e;
    (void)detail;
    return ls_integer_cell(cell);
}
