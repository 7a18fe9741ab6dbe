#include "lib/ref/terms.h"

bool ls_ref_reduces(ls_op op, const ls_attrs *attrs, int axis, int rank) {
    if (ls_ops[op].rule == LS_RULE_SCALAR)
        return true;
    if (ls_ops[op].rule == LS_RULE_MATMUL)
        return axis == rank - 1;
    if (ls_op_takes(op, LS_KEY_AXIS))
        return axis == ls_ref_axis(attrs->of[LS_KEY_AXIS].integer, rank);
    ls_list axes = attrs->of[LS_KEY_AXES].list;
    for (size_t i = 0; i < axes.length; i++)
        if (axis == ls_ref_axis(axes.items[i], rank))
            return true;
    return ls_attrs_omit(attrs, LS_KEY_AXES);
}

ls_ref_split ls_ref_split_of(ls_op op, const ls_attrs *attrs, const ls_shape *parent) {
    ls_ref_split split = {*parent, *parent, *parent};
    for (int axis = 0; axis < parent->rank; axis++) {
        if (ls_ref_reduces(op, attrs, axis, parent->rank))
            split.kept.extents[axis] = 1;
        else
            split.reduced.extents[axis] = 1;
    }
    return split;
}

int64_t ls_ref_term_index(const ls_ref_split *split, int64_t cell, int64_t term) {
    ls_ref_coordinates coordinates = ls_ref_coordinates_of(&split->kept, cell);
    ls_ref_coordinates within = ls_ref_coordinates_of(&split->reduced, term);
    for (int axis = 0; axis < split->whole.rank; axis++)
        coordinates.at[axis] += within.at[axis];
    return ls_ref_index_of(&split->whole, &coordinates);
}

static ls_shape without_last(const ls_shape *shape, int axes) {
    ls_shape rest = *shape;
    rest.rank = shape->rank > axes ? shape->rank - axes : 0;
    return rest;
}

/* A left vector is a matrix of one row, and a right one a matrix of one column. */
ls_ref_factors ls_ref_factors_of(const ls_shape *left, const ls_shape *right,
                                 const ls_shape *result, int64_t cell) {
    int64_t terms = left->extents[left->rank - 1];
    int64_t rows = left->rank > 1 ? left->extents[left->rank - 2] : 1;
    int64_t columns = right->rank > 1 ? right->extents[right->rank - 1] : 1;

    ls_shape batch = without_last(result, (left->rank > 1) + (right->rank > 1));
    ls_shape left_batch = without_last(left, 2);
    ls_shape right_batch = without_last(right, 2);
    ls_ref_coordinates matrix = ls_ref_coordinates_of(&batch, cell / columns / rows);
    int64_t left_matrix = ls_ref_broadcast_index(&left_batch, &batch, &matrix);
    int64_t right_matrix = ls_ref_broadcast_index(&right_batch, &batch, &matrix);
    return (ls_ref_factors){terms, (left_matrix * rows + cell / columns % rows) * terms,
                            right_matrix * terms * columns + cell % columns, columns};
}
