/* An op spelled as a few steps, each of which is a primitive op or a const of rank 0. */
#pragma once

#include "lib/ir/key.h"

enum {
    LS_MOST_EXPANDED_PARENTS = 4, /* For an op that has an expansion, and for one step. */
    LS_MOST_EXPANDED_STEPS = 20,
};

/* A value in an expansion. Parent i of the op is named i, and step i LS_FIRST_STEP + i. */
typedef int ls_name;
#define LS_FIRST_STEP LS_MOST_EXPANDED_PARENTS

typedef struct ls_expanded_step {
    ls_op op;
    size_t parent_count;
    ls_name parents[LS_MOST_EXPANDED_PARENTS];
    ls_attrs attrs; /* Its lists may point into the expansion. */
    float word;     /* The cell of a const. */
    ls_shape shape;
    ls_shape written; /* Holds the extents of a `shape` attribute. */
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
ls_name ls_emit_const(ls_expansion *e, float word);

/* Refuses the op, for a reason that no step would give. */
ls_name ls_refuse(ls_expansion *e, ls_status kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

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

/* A reshape or a broadcast_to. */
ls_name ls_emit_shaped(ls_expansion *e, ls_op op, ls_name value, const ls_shape *shape);

/* A cast, or no step at all if the value has that type. */
static inline ls_name ls_emit_as(ls_expansion *e, ls_type type, ls_name value) {
    if (ls_shape_of(e, value)->type == type)
        return value;
    return ls_emit(e, LS_OP_CAST, &value, 1, &(ls_attrs){.of[LS_KEY_TYPE].integer = type});
}
