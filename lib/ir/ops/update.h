/* The composite that replaces a slice of x. The same slice of the positions on its axis says where
 * each new cell goes. */
#pragma once

#include "lib/ir/expansion.h"

static inline ls_name expand_update(ls_expansion *e) {
    ls_shape part = *e->parent_shapes[0];
    int axis = ls_axis_of(e);
    if (ls_has_refused(e))
        return ls_parent(0);
    ls_shape column = {part.rank, .type = LS_I64};
    for (int each = 0; each < part.rank; each++)
        column.extents[each] = each == axis ? part.extents[each] : 1;
    ls_name positions = ls_emit_table(e, &column, ls_own_position, 0);
    positions = ls_emit(e, LS_OP_SLICE, &positions, 1, e->attrs);
    part.extents[axis] = ls_shape_of(e, positions)->extents[axis];
    ls_check_stretches(e, "update", e->parent_shapes[1], &part);
    ls_name parents[] = {ls_parent(0), ls_emit_shaped(e, LS_OP_BROADCAST_TO, positions, &part), 0};
    parents[2] = ls_emit_shaped(e, LS_OP_BROADCAST_TO, ls_parent(1), &part);
    return ls_emit(e, LS_OP_SCATTER, parents, 3,
                   &(ls_attrs){.of[LS_KEY_AXIS].integer = axis, .omitted = LS_KEY(ADD)});
}

// clang-format off
#define LS_EACH_UPDATE(ROW)                                                                        \
    ROW(UPDATE, update, 2, .types = LS_ALL_TYPES, .keys = LS_KEY(AXIS),                            \
        .optional = LS_KEY(START) | LS_KEY(STOP) | LS_KEY(STEP))
// clang-format on
