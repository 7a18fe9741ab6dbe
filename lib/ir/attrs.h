/* Converting a node's attributes between the public API's list and the table indexed by key. */
#pragma once

#include "lib/ir/op.h"

static inline bool ls_attrs_hold(const ls_attrs *attrs, ls_op op, ls_key key) {
    return ls_op_takes(op, key) && !ls_attrs_omit(attrs, key);
}

/* Checks the op and the attributes that a caller of the public API gave, and files them by key.
 * Sources are refused: they have entry points of their own. */
ls_status ls_attrs_unpack(ls_attrs *attrs, ls_op op, const ls_attr *given, size_t count,
                          ls_error *error);

/* Turns the table back into the public API's list. Returns how many entries of `packed` it
 * filled. */
size_t ls_attrs_pack(const ls_attrs *attrs, ls_op op, ls_attr packed[LS_KEY_TOTAL]);
