/* A tape: the whole backward graph of some ys under their cotangents, as a list of *entries*. The
 * first entries stand for the written nodes, by id. The others become nodes of the graph only when
 * a `gradient` needs them, and then only once. */
#pragma once

#include "lib/ir/graph.h"

/* A position on a tape. */
typedef int64_t ls_var;
#define LS_NO_VAR INT64_C(-1)

typedef struct ls_entry {
    ls_op op;
    ls_list parents; /* Each is an ls_var. */
    const ls_attrs *attrs;
    const float *cells; /* A const's payload. */
    ls_shape shape;
    ls_backward backward; /* Its `extreme` is an ls_var here. */
    ls_var adjoint;       /* The gradient with respect to this entry, or LS_NO_VAR for zeros. */
    int64_t index;        /* Its node in the graph, or -1 while it has none. */
} ls_entry;

typedef struct ls_tape {
    ls_graph *graph;
    ls_list seeds; /* The indices of y1, dy1, y2, dy2 and so on. */
    ls_entry *entries;
    size_t count, written_count;
    int64_t forward_id; /* The written node whose rule is adding entries. */
    ls_error error;     /* The first failure. No entry is added after it. */
    struct ls_tape *next;
} ls_tape;

static inline bool ls_tape_has_failed(const ls_tape *t) {
    return t->error.kind != LS_OK;
}

static inline ls_shape ls_tape_shape(const ls_tape *t, ls_var var) {
    return t->entries[var].shape;
}

/* Memory that lives as long as the graph, or NULL after a failure. */
void *ls_tape_allocate(ls_tape *t, size_t count, size_t size);

/* Each of these adds an entry and returns it. After a failure they return entry 0, so a rule need
 * not check for one. With NULL for `attrs`, any attribute that the op takes is 0. */
ls_var ls_tape_append(ls_tape *t, ls_entry entry);
ls_var ls_tape_add(ls_tape *t, ls_op op, const ls_var *parents, size_t parent_count,
                   const ls_attrs *attrs);
ls_var ls_tape_const(ls_tape *t, const ls_shape *shape, const float *cells);
ls_var ls_tape_scalar(ls_tape *t, ls_type type, float cell);

/* The vector 0, 1, 2 and so on, in i32. */
ls_var ls_tape_positions(ls_tape *t, int64_t count);

/* Each of these adds nothing if the value already has that shape, or that type. */
ls_var ls_tape_reshape(ls_tape *t, ls_var value, ls_shape shape);
ls_var ls_tape_broadcast(ls_tape *t, ls_var value, ls_shape shape);
ls_var ls_tape_cast(ls_tape *t, ls_var value, ls_type type);

/* Undoes a broadcast from `shape`, by adding up the cells that came from each of its own. */
ls_var ls_tape_sum_to(ls_tape *t, ls_var value, ls_shape shape);

/* Adds a term to the adjoint of `to`. The term may be wider in type, and broadcast. */
void ls_tape_give(ls_tape *t, ls_var to, ls_var term);

/* Gives a role to the entry that was added last, and returns it. */
ls_var ls_tape_mark(ls_tape *t, ls_var last, ls_step_role role);

static inline ls_var ls_tape_unary(ls_tape *t, ls_op op, ls_var parent) {
    return ls_tape_add(t, op, &parent, 1, NULL);
}

static inline ls_var ls_tape_binary(ls_tape *t, ls_op op, ls_var left, ls_var right) {
    return ls_tape_add(t, op, (const ls_var[]){left, right}, 2, NULL);
}

static inline ls_var ls_tape_where(ls_tape *t, ls_var condition, ls_var then, ls_var otherwise) {
    return ls_tape_add(t, LS_OP_WHERE, (const ls_var[]){condition, then, otherwise}, 3, NULL);
}

static inline ls_var ls_tape_widen(ls_tape *t, ls_var value) {
    return ls_tape_cast(t, value, LS_F32);
}

/* A scalar in the type of `like`. */
static inline ls_var ls_tape_like(ls_tape *t, ls_var like, float cell) {
    return ls_tape_scalar(t, ls_tape_shape(t, like).type, cell);
}

static inline ls_var ls_tape_zeros(ls_tape *t, ls_shape shape) {
    return ls_tape_broadcast(t, ls_tape_scalar(t, shape.type, 0), shape);
}
