#include "lib/ir/gradient/tape.h"

#include "lib/tensor/error.h"

#include <inttypes.h>

enum {
    MOST_ENTRIES = 1 << 20, /* On all the tapes of a graph. */
};

void *ls_tape_allocate(ls_tape *t, size_t count, size_t size) {
    if (ls_tape_has_failed(t))
        return NULL;
    void *room = ls_arena_new(&t->graph->arena, count, size);
    if (!room)
        ls_out_of_memory(&t->error);
    return room;
}

static bool own_list(ls_tape *t, ls_list *list) {
    int64_t *items = ls_tape_allocate(t, list->length, sizeof *items);
    for (size_t i = 0; items && i < list->length; i++)
        items[i] = list->items[i];
    list->items = items;
    return items != NULL;
}

ls_var ls_tape_append(ls_tape *t, ls_entry entry) {
    if (!own_list(t, &entry.parents))
        return 0;
    if (++t->graph->entry_count > MOST_ENTRIES) {
        ls_error_set(&t->error, LS_TOO_LARGE, "the backward graphs would have over 2^20 nodes");
        return 0;
    }
    ls_entry *entries = ls_arena_grow(&t->graph->arena, t->entries, t->count, sizeof *entries);
    if (!entries) {
        ls_out_of_memory(&t->error);
        return 0;
    }
    entry.backward.forward_id = t->forward_id;
    entry.adjoint = LS_NO_VAR;
    t->entries = entries;
    entries[t->count] = entry;
    return (ls_var)t->count++;
}

static const ls_attrs *own_attrs(ls_tape *t, ls_op op, const ls_attrs *attrs) {
    static const ls_attrs none;
    ls_attrs *copy = attrs ? ls_tape_allocate(t, 1, sizeof *copy) : NULL;
    if (!copy)
        return &none;
    *copy = *attrs;
    for (ls_key key = 0; (int)key < LS_KEY_TOTAL; key++)
        if (ls_op_takes(op, key) && ls_key_is_list(key))
            own_list(t, &copy->of[key].list);
    return copy;
}

typedef struct family {
    const ls_tape *tape;
    const ls_var *parents;
} family;

static const ls_shape *parent_shape(const void *context, size_t parent) {
    const family *of = context;
    return &of->tape->entries[of->parents[parent]].shape;
}

ls_var ls_tape_add(ls_tape *t, ls_op op, const ls_var *parents, size_t parent_count,
                   const ls_attrs *attrs) {
    ls_entry entry = {op, {parent_count, parents}, own_attrs(t, op, attrs), .index = -1};
    ls_application application = {op, entry.attrs, parent_count, parent_shape,
                                  &(family){t, parents}};
    if (!ls_tape_has_failed(t) && ls_check_written_shapes(op, entry.attrs, &t->error) == LS_OK)
        ls_infer(&application, &entry.shape, &t->error);
    return ls_tape_append(t, entry);
}

ls_var ls_tape_const(ls_tape *t, const ls_shape *shape, const float *cells) {
    ls_var made = ls_tape_add(t, LS_OP_CONST, NULL, 0,
                              &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape),
                                          .of[LS_KEY_TYPE].integer = shape->type});
    if (!ls_tape_has_failed(t))
        t->entries[made].cells = cells;
    return made;
}

ls_var ls_tape_scalar(ls_tape *t, ls_type type, float cell) {
    float *cells = ls_tape_allocate(t, 1, sizeof *cells);
    if (cells)
        *cells = cell;
    return ls_tape_const(t, &(ls_shape){.type = type}, cells);
}

ls_var ls_tape_positions(ls_tape *t, int64_t count) {
    if (count > LS_MOST_TABLE_CELLS && !ls_tape_has_failed(t))
        ls_error_set(&t->error, LS_TOO_LARGE,
                     "it needs a table of %" PRId64 " positions, which is over 2^24", count);
    float *cells = ls_tape_allocate(t, (size_t)count, sizeof *cells);
    for (int64_t i = 0; cells && i < count; i++)
        cells[i] = ls_integer_cell(i);
    return ls_tape_const(t, &(ls_shape){1, {count}, LS_I32}, cells);
}

static ls_var shaped(ls_tape *t, ls_op op, ls_var value, const ls_shape *shape) {
    if (ls_shape_equal(&t->entries[value].shape, shape))
        return value;
    return ls_tape_add(t, op, &value, 1,
                       &(ls_attrs){.of[LS_KEY_SHAPE].list = ls_shape_as_list(shape)});
}

ls_var ls_tape_reshape(ls_tape *t, ls_var value, ls_shape shape) {
    return shaped(t, LS_OP_RESHAPE, value, &shape);
}

ls_var ls_tape_broadcast(ls_tape *t, ls_var value, ls_shape shape) {
    return shaped(t, LS_OP_BROADCAST_TO, value, &shape);
}

ls_var ls_tape_cast(ls_tape *t, ls_var value, ls_type type) {
    if (t->entries[value].shape.type == type)
        return value;
    return ls_tape_add(t, LS_OP_CAST, &value, 1, &(ls_attrs){.of[LS_KEY_TYPE].integer = type});
}

ls_var ls_tape_sum_to(ls_tape *t, ls_var value, ls_shape shape) {
    ls_shape from = ls_tape_shape(t, value);
    int64_t axes[LS_MAX_RANK];
    size_t count = 0;
    for (int axis = 0; axis < from.rank; axis++) {
        int own = axis + shape.rank - from.rank;
        if (from.extents[axis] != (own < 0 ? 1 : shape.extents[own]))
            axes[count++] = axis;
    }
    if (count > 0)
        value = ls_tape_add(t, LS_OP_REDUCE_SUM, &value, 1,
                            &(ls_attrs){.of[LS_KEY_AXES].list = {count, axes},
                                        .of[LS_KEY_KEEP].integer = from.rank == shape.rank});
    return ls_tape_reshape(t, value, shape);
}

/* A term is rounded before it is added up, as in PyTorch and JAX. */
void ls_tape_give(ls_tape *t, ls_var to, ls_var term) {
    ls_shape shape = ls_tape_shape(t, to);
    if (!ls_is_float(shape.type))
        return;
    term = ls_tape_sum_to(t, ls_tape_cast(t, term, shape.type), shape);
    if (t->entries[to].adjoint != LS_NO_VAR)
        term = ls_tape_mark(t, ls_tape_binary(t, LS_OP_ADD, t->entries[to].adjoint, term),
                            LS_STEP_TOTAL);
    t->entries[to].adjoint = term;
}

ls_var ls_tape_mark(ls_tape *t, ls_var last, ls_step_role role) {
    if (!ls_tape_has_failed(t))
        t->entries[last].backward.role = role;
    return last;
}
