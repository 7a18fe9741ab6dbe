#include "lib/ref/indexing.h"

#include "lib/ref/cell.h"
#include "lib/ref/convert.h"
#include "lib/ref/scalar.h"

/* Brings a position onto an axis of this extent. Returns -1 if the mode leaves it outside. */
static int64_t padded_position(ls_pad_mode mode, int64_t position, int64_t extent) {
    if (position >= 0 && position < extent)
        return position;
    switch (mode) {
    case LS_PAD_CONSTANT:
        break;
    case LS_PAD_EDGE:
        return position < 0 ? 0 : extent - 1;
    case LS_PAD_WRAP:
        return (position % extent + extent) % extent;
    case LS_PAD_REFLECT: {
        int64_t period = extent > 1 ? 2 * (extent - 1) : 1;
        int64_t phase = (position % period + period) % period;
        return phase < extent ? phase : period - phase;
    }
    }
    return -1;
}

int64_t ls_ref_pad_source(const ls_attrs *attrs, const ls_shape *from, const ls_shape *to,
                          int64_t index) {
    ls_ref_coordinates cell = ls_ref_coordinates_of(to, index);
    for (int axis = 0; axis < to->rank; axis++) {
        cell.at[axis] = padded_position((ls_pad_mode)attrs->of[LS_KEY_MODE].integer,
                                        cell.at[axis] - attrs->of[LS_KEY_PADS].list.items[axis],
                                        from->extents[axis]);
        if (cell.at[axis] < 0)
            return -1;
    }
    return ls_ref_index_of(from, &cell);
}

ls_ref_lookup ls_ref_lookup_of(ls_op op, const ls_attrs *attrs, const ls_shape *x,
                               const ls_shape *indices, const ls_shape *moved, int64_t cell) {
    int along = ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, x->rank);
    ls_ref_coordinates in_moved = ls_ref_coordinates_of(moved, cell);
    ls_ref_coordinates in_x = in_moved;
    ls_ref_coordinates in_indices = in_moved;
    if (op == LS_OP_GATHER && !attrs->of[LS_KEY_ELEMENTS].integer) {
        for (int axis = 0; axis < indices->rank; axis++)
            in_indices.at[axis] = in_moved.at[along + axis];
        for (int axis = along + 1; axis < x->rank; axis++)
            in_x.at[axis] = in_moved.at[axis - 1 + indices->rank];
    }
    in_x.at[along] = 0;
    int64_t first = ls_ref_index_of(x, &in_x);
    in_x.at[along] = 1;
    return (ls_ref_lookup){ls_ref_index_of(indices, &in_indices), first,
                           ls_ref_index_of(x, &in_x) - first, x->extents[along]};
}

int64_t ls_ref_looked_up(ls_ref_lookup lookup, int64_t position) {
    if (position < -lookup.extent || position >= lookup.extent)
        return -1;
    return lookup.first + (position < 0 ? position + lookup.extent : position) * lookup.step;
}

/* The evaluation of one node. Its reads and writes are checked, and `status` keeps the first
 * failure. */
typedef struct indexing {
    ls_op op;
    const ls_attrs *attrs;
    const ls_tensor *const *parents;
    size_t parent_count;
    ls_tensor *output;
    ls_status status;
    ls_error *error;
} indexing;

static float get(indexing *n, const ls_tensor *tensor, int64_t index) {
    float cell = 0;
    if (n->status == LS_OK)
        n->status = ls_ref_read(tensor, index, &cell, n->error);
    return cell;
}

static void put(indexing *n, int64_t index, float cell) {
    if (n->status == LS_OK)
        n->status = ls_ref_write(n->output, index, cell, n->error);
}

static int64_t cell_of_x(indexing *n, const ls_tensor *moved, int64_t cell) {
    ls_ref_lookup lookup = ls_ref_lookup_of(n->op, n->attrs, &n->parents[0]->shape,
                                            &n->parents[1]->shape, &moved->shape, cell);
    int64_t position = ls_integer_of(get(n, n->parents[1], lookup.index));
    int64_t found = ls_ref_looked_up(lookup, position);
    if (found < 0 && n->status == LS_OK)
        n->status = ls_bad_index(n->error, position, lookup.extent);
    return found;
}

/* ---- NAME_cells for each op ---- */

static void pad_cells(indexing *n) {
    float value = n->parent_count > 1 ? get(n, n->parents[1], 0) : 0;
    for (int64_t cell = 0; cell < n->output->count; cell++) {
        int64_t source =
            ls_ref_pad_source(n->attrs, &n->parents[0]->shape, &n->output->shape, cell);
        put(n, cell, source < 0 ? value : get(n, n->parents[0], source));
    }
}

static void gather_cells(indexing *n) {
    for (int64_t cell = 0; cell < n->output->count; cell++)
        put(n, cell, get(n, n->parents[0], cell_of_x(n, n->output, cell)));
}

/* An i64 that has once been too large stays so. */
static float added(ls_type type, float total, float term) {
    if (ls_is_float(type))
        return ls_ref_scalar(LS_OP_ADD, NULL, total, term);
    if (type == LS_I64 && ls_integer_of(total) == LS_I64_OVERFLOW)
        return total;
    return ls_ref_wrap(type, (int64_t)ls_integer_of(total) + ls_integer_of(term));
}

static void scatter_cells(indexing *n) {
    const ls_tensor *updates = n->parents[2];
    ls_type type = n->output->shape.type;
    bool adds = n->attrs->of[LS_KEY_ADD].integer;
    for (int64_t cell = 0; cell < n->output->count; cell++)
        put(n, cell, get(n, n->parents[0], cell));
    for (int64_t cell = 0; cell < updates->count; cell++) {
        int64_t target = cell_of_x(n, updates, cell);
        float update = get(n, updates, cell);
        put(n, target, adds ? added(type, get(n, n->output, target), update) : update);
    }
    for (int64_t cell = 0; adds && ls_is_narrow_float(type) && cell < n->output->count; cell++)
        put(n, cell, ls_ref_round(type, get(n, n->output, cell)));
}

#define ENTRY(ID, name, ...) [LS_OP_##ID] = name##_cells,
static void (*const functions[LS_OP_TOTAL])(indexing *) = {LS_EACH_INDEXING(ENTRY)};

ls_status ls_ref_index(ls_op op, const ls_attrs *attrs, const ls_tensor *const *parents,
                       size_t parent_count, ls_tensor *output, ls_error *error) {
    indexing n = {op, attrs, parents, parent_count, output, .error = error};
    if (output->count > 0)
        functions[op](&n);
    return n.status;
}
